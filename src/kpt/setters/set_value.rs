//! Checks that no step of a render overwrites a value of `--set`.

use regex::Regex;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::functions::setters::{Pattern, PatternPart};
use crate::kpt::StepConfig;
use crate::kpt::pipeline::PipelineStep;
use crate::yaml::{NodeId, Tree, Value};

/// One value of `--set`, with the fields that must still hold it when the render ends.
pub(in crate::kpt) struct SetValue {
    pub(super) name: String,
    text: String,
    /// The position of the root pipeline's last step that reads the value.
    last_step: usize,
    /// The fields of configs that the value was written to, each with the value as it is spelt there.
    written: Vec<(Field, Value)>,
    /// The marked fields that have taken the value, each with its text at that time.
    marked: Vec<(NodeId, String)>,
}

impl SetValue {
    pub(super) fn new(name: &str, text: &str) -> Self {
        Self { name: name.into(), text: text.into(), last_step: 0, written: Vec::new(), marked: Vec::new() }
    }

    /// Writes the value into the mapping of `values` that the step at `position` reads.
    pub(super) fn write(&mut self, editor: &mut Editor, position: usize, values: &Field) -> Result<()> {
        self.written.push(super::write_value(editor, values, &self.name, &self.text)?);
        self.last_step = position;
        Ok(())
    }

    /// Fails if the step that has just run overwrote the value. `position` is that step's place in the root's
    /// pipeline, and none for a step of a subpackage.
    pub fn check(&mut self, editor: &mut Editor, step: &PipelineStep, position: Option<usize>) -> Result<()> {
        let tree = editor.tree();
        let name = &self.name;
        let config = match &step.config {
            StepConfig::File(path) => format!(", by its config {path},"),
            StepConfig::Reference(wanted) => format!(", by its config {wanted},"),
            _ => String::new(),
        };
        let overwrites = |place: &str| {
            let error = Diagnostic::new(
                Code::OverriddenSetter,
                format!("the step{config} would overwrite the value of --set {name} in {place}"),
            );
            step.add_context(error.hint("change what that step takes its value from"))
        };
        let holds = |(field, value): &(Field, Value)| {
            let is_same = |node| tree.has_value(node, value) || tree.text(node).is_some_and(|text| text == self.text);
            editor.node(field).is_some_and(is_same) && !editor.resources().resource(field.resource).is_removed()
        };
        if !self.written.iter().all(holds) {
            return Err(overwrites("the setters' config"));
        }
        let is_intact = |(node, was): &(NodeId, String)| {
            let is_filled =
                |text: &str| tree.comment(*node).is_some_and(|marker| fills(marker, name, &self.text, text));
            tree.text(*node).is_some_and(|text| text == *was || is_filled(&text))
        };
        let before = self.marked.len();
        self.marked.retain(is_intact);
        if position == Some(self.last_step) {
            let marker = format!("${{{name}}}");
            let mut nodes = Vec::new();
            for id in editor.resources().ids() {
                find_marked(tree, editor.resources().root(id), &marker, &mut nodes);
            }
            let texts = nodes.into_iter().filter_map(|node| Some((node, tree.text(node)?.into_owned())));
            self.marked = texts.filter(|(_, text)| text.contains(&self.text)).collect();
        } else if self.marked.len() < before && self.marked.is_empty() {
            return Err(overwrites("every field that takes it"));
        } else if self.marked.len() < before {
            editor.warn(overwrites("some of the fields that take it"));
        }
        Ok(())
    }
}

/// Whether `text` is the marker's pattern with this value, as after a step that gave only its other setters.
fn fills(marker: &str, name: &str, value: &str, text: &str) -> bool {
    let Some(Ok(pattern)) = Pattern::in_comment(marker) else { return false };
    pattern.readings().iter().any(|pattern| fills_pattern(pattern, name, value, text))
}

fn fills_pattern(pattern: &Pattern, name: &str, value: &str, text: &str) -> bool {
    let parts = pattern.parts().map(|part| match part {
        PatternPart::Text(text) => regex::escape(text),
        PatternPart::Setter(setter) if setter == name => regex::escape(value),
        PatternPart::Setter(_) => ".*".into(),
    });
    pattern.setters().any(|setter| setter == name)
        && Regex::new(&format!("(?s)^{}$", parts.collect::<String>())).is_ok_and(|form| form.is_match(text))
}

/// Adds to `found` each node at or below `node` whose comment contains `marker`.
fn find_marked(tree: &Tree, node: NodeId, marker: &str, found: &mut Vec<NodeId>) {
    if tree.comment(node).is_some_and(|comment| comment.contains(marker)) {
        found.push(node);
    }
    if !tree.is_alias(node) {
        let children = tree.items(node).chain(tree.written_entries(node).map(|(_, value)| value));
        for child in children {
            find_marked(tree, child, marker, found);
        }
    }
}
