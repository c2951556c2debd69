//! The deprecated fields, and how each moves to its successor.
//!
//! The tree's edits say what data a move must give. Block collections then get there by moving their lines, which
//! keeps their layout.

use super::draft::Draft;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::Text;
use crate::yaml::{NodeId, Origin, Path, Shape, Step, Style, TextEdit, Value};

type Reshape = fn(&Draft, &Path, NodeId) -> Result<Draft>;

pub struct Move {
    pub from: &'static str,
    pub to: &'static str,
    /// kustomize makes the same move whenever it reads the file, so no build can change.
    pub is_synonym: bool,
    /// The moved entries must run before those that the successor has.
    goes_in_front: bool,
    /// Gives the field's value the shape of its successor's.
    reshape: Option<Reshape>,
}

const fn synonym(from: &'static str, to: &'static str) -> Move {
    Move { from, to, is_synonym: true, goes_in_front: false, reshape: None }
}

pub const TOP_LEVEL: [Move; 6] = [
    synonym("bases", "resources"),
    synonym("imageTags", "images"),
    Move { reshape: Some(rename_chart_keys), ..synonym("helmChartInflationGenerator", "helmCharts") },
    Move { is_synonym: false, reshape: Some(nest_labels), ..synonym("commonLabels", "labels") },
    Move { is_synonym: false, ..synonym("patchesJson6902", "patches") },
    Move {
        is_synonym: false,
        goes_in_front: true,
        reshape: Some(nest_patches),
        ..synonym("patchesStrategicMerge", "patches")
    },
];

/// The move within an entry of `configMapGenerator` or `secretGenerator`.
pub const ENV: Move = Move { reshape: Some(nest_env), ..synonym("env", "envs") };

/// The keys of a deprecated chart, each with its key in `helmCharts`.
const CHART_KEYS: [(&str, &str); 7] = [
    ("chartName", "name"),
    ("chartVersion", "version"),
    ("chartRepoUrl", "repo"),
    ("values", "valuesFile"),
    ("valuesLocal", "valuesInline"),
    ("valuesMerge", "valuesMerge"),
    ("releaseName", "releaseName"),
];
/// The keys of a deprecated chart that hold for all charts, each with its key in `helmGlobals`.
const GLOBAL_CHART_KEYS: [(&str, &str); 2] = [("chartHome", "chartHome"), ("helmHome", "configHome")];

impl Move {
    /// Makes the move in the mapping at `map`. An error says why it cannot be made.
    pub fn apply(&self, draft: &Draft, map: &Path) -> Result<Draft> {
        let (path, node) = draft.entry(map, self.from).ok_or(crate::yaml::Error::NoSuchPath)?;
        let moved = match self.reshape {
            _ if is_empty(draft, node) => remove_empty(draft, &path)?,
            Some(reshape) => self.move_list(&reshape(draft, &path, node)?, map)?,
            None => self.move_list(draft, map)?,
        };
        if !moved.has_comments_of(draft) {
            return Err(
                refusal("a comment would have no place").hint("write the field in block style, or move it by hand")
            );
        }
        Ok(moved)
    }

    fn move_list(&self, draft: &Draft, map: &Path) -> Result<Draft> {
        let (from_path, from) = draft.entry(map, self.from).ok_or(crate::yaml::Error::NoSuchPath)?;
        let Some((to_path, to)) = draft.entry(map, self.to) else { return rename(draft, &from_path, self.to) };
        if is_empty(draft, to) {
            return rename(&remove_empty(draft, &to_path)?, &from_path, self.to);
        }
        let is_flow = |node| draft.tree.style(node) == Style::Flow;
        // Only a block list has room for comments.
        if is_flow(to) && !is_flow(draft.root) && (!is_flow(from) || draft.tree.has_comments(from)) {
            let unfolded = as_block(draft, &to_path, to)?;
            if unfolded.text() != draft.text() {
                return self.move_list(&unfolded, map);
            }
        }
        let mut items = draft.tree.item_values(from)?;
        if let (Some(first), Ok(list)) = (items.first_mut(), draft.tree.entry_value(from)) {
            first.add_comments_above(list.comments_above().iter().cloned().chain(list.comment().map(String::from)));
        }
        let index = if self.goes_in_front { 0 } else { draft.tree.len(to) };
        let joined = draft.edited(&[TextEdit::Insert(to_path, index, items), TextEdit::Remove(from_path)])?;
        Ok(joined.or_spelt_as(draft.tree.with_lists_joined(from, to, self.goes_in_front)))
    }
}

fn refusal(reason: &str) -> Diagnostic {
    Diagnostic::new(Code::NotFixed, reason)
}

fn is_empty(draft: &Draft, node: NodeId) -> bool {
    let tree = &draft.tree;
    match tree.shape(node) {
        Shape::Scalar => tree.text_unless_null(node).is_none_or(|text| text.is_empty()),
        _ => tree.items(node).next().is_none() && tree.entries(node).next().is_none(),
    }
}

fn remove_empty(draft: &Draft, path: &Path) -> Result<Draft> {
    draft.edited(&[TextEdit::RemoveLine(path.clone())])
}

fn as_block(draft: &Draft, path: &Path, list: NodeId) -> Result<Draft> {
    let mut block = draft.tree.value(list)?;
    block.style = Style::Block;
    block.forget_own_comments();
    // Writing an equal value would change nothing.
    draft.edited(&[TextEdit::Set(path.clone(), Value::plain("null")), TextEdit::Set(path.clone(), block)])
}

fn rename(draft: &Draft, path: &Path, key: &'static str) -> Result<Draft> {
    let renamed = draft.edited(&[TextEdit::Rename(path.clone(), key)])?;
    if renamed.text() == draft.text() {
        return Err(refusal("its key stands twice, has an anchor, or comes from `<<`"));
    }
    Ok(renamed)
}

fn nest_labels(draft: &Draft, path: &Path, map: NodeId) -> Result<Draft> {
    let mut pairs = draft.tree.value(map)?;
    pairs.forget_own_comments();
    let mut list = Value::list([Value::map([("pairs", pairs), ("includeSelectors", Value::plain("true"))])]);
    list.style = Style::Block;
    let nested = draft.edited(&[TextEdit::Set(path.clone(), list)])?;
    Ok(nested.or_spelt_as(draft.tree.with_map_nested_in_list(map, "pairs", "includeSelectors: true")))
}

fn nest_patches(draft: &Draft, path: &Path, list: NodeId) -> Result<Draft> {
    fn key_for(entry: &str) -> &str {
        if Text::new(entry, Origin::UNKNOWN).is_document() { "patch" } else { "path" }
    }
    let nest = |(index, item)| {
        let item = draft.tree.bare_value(item)?;
        let entry = Value::map([(key_for(item.text().unwrap_or_default()), item.clone())]);
        Ok(TextEdit::Set(path.join(Step::Index(index)), entry))
    };
    let nested = draft.edited(&draft.tree.items(list).enumerate().map(nest).collect::<Result<Vec<_>>>()?)?;
    Ok(nested.or_spelt_as(draft.tree.with_items_nested(list, key_for)))
}

fn nest_env(draft: &Draft, path: &Path, file: NodeId) -> Result<Draft> {
    let mut list = Value::list([draft.tree.bare_value(file)?]);
    list.style = Style::Block;
    draft.edited(&[TextEdit::Set(path.clone(), list)])
}

fn rename_chart_keys(draft: &Draft, path: &Path, list: NodeId) -> Result<Draft> {
    let mut result = draft.edited(&[])?;
    for (index, chart) in draft.tree.items(list).enumerate() {
        for (key, value) in draft.tree.entries(chart) {
            let key = draft.tree.text(key).unwrap_or_default();
            let path = path.join(Step::Index(index)).join(Step::key(&key));
            let successor = |keys: &[(&str, &'static str)]| Some(keys.iter().find(|(old, _)| *old == key)?.1);
            result = match (successor(&CHART_KEYS), successor(&GLOBAL_CHART_KEYS)) {
                (Some(new), _) if new == key => continue,
                (Some(new), _) => rename(&result, &path, new)?,
                (_, Some(_)) if is_empty(draft, value) => remove_empty(&result, &path)?,
                (_, Some(new)) => move_to_globals(&result, &path, new, draft.tree.entry_value(value)?)?,
                _ => return Err(refusal(&format!("`helmCharts` has no place for `{key}`")).hint("move it by hand")),
            };
        }
    }
    Ok(result)
}

fn move_to_globals(draft: &Draft, path: &Path, key: &str, value: Value) -> Result<Draft> {
    let write = match draft.entry(&Path::default(), "helmGlobals") {
        Some((globals, node)) if !is_empty(draft, node) => TextEdit::Set(globals.join(Step::key(key)), value),
        _ => TextEdit::Set(Path::of_keys(&["helmGlobals"]), Value::map([(key, value)])),
    };
    draft.edited(&[write, TextEdit::Remove(path.clone())])
}
