//! Checks a finished copy against its kind's CRD, as the API server would.

use rustc_hash::FxHashMap;

use super::operands::Edit;
use crate::edit::{Editor, Field};
use crate::krm::{Diagnostic, ResourceId, Result};
use crate::params::{Growth, Schema};
use crate::yaml::{NodeId, Path, Value};

/// The rules for `spec`, by the CRD's schema; none where they cannot be read.
#[derive(Default)]
pub struct Crds(FxHashMap<NodeId, Option<Schema>>);

impl Crds {
    pub fn check(&mut self, editor: &mut Editor, template: ResourceId, copy: ResourceId, edits: &[Edit]) -> Result<()> {
        let Some(node) = editor.crd_schema(template)? else { return Ok(()) };
        let Some(schema) = self.0.entry(node).or_insert_with(|| read(editor, node)) else { return Ok(()) };
        let Some(spec) = editor.node(&Field::new(copy, Path::of_keys(&["spec"]))) else { return Ok(()) };
        let Err(why) = check(schema, editor.tree().bare_value(spec)?) else { return Ok(()) };
        let error = Diagnostic::new(format!("the CRD refuses the result: {why}")).about(editor.package(), template);
        // The message starts with the place. An index may have moved since the operation.
        let place = why.split('`').nth(1).unwrap_or_default();
        let place = format!("{}.", place.split('[').next().unwrap_or_default());
        let property = why.split("has the property `").nth(1).and_then(|rest| rest.split('`').next());
        let place = property.filter(|_| !why.contains('[')).map_or(place.clone(), |name| format!("{place}{name}."));
        let is_behind = |edit: &&Edit| {
            let path = edit.operation.tokens.join(".") + ".";
            path.starts_with(&place) || place.starts_with(&path)
        };
        Err(match edits.iter().rfind(is_behind) {
            Some(edit) => error.caused_by(&edit.operation.site),
            None => editor
                .locate(error, &Field::new(template, Path::of_keys(&place.split_terminator('.').collect::<Vec<_>>()))),
        })
    }
}

fn read(editor: &mut Editor, root: NodeId) -> Option<Schema> {
    let tree = editor.tree();
    let node = tree.find(root, &Path::of_keys(&["properties", "spec"]))?;
    let source = tree.bare_value(node).map_err(|error| error.to_string());
    let schema = source.and_then(|source| Schema::read(&source, "spec", &mut Growth::default()));
    let warn = |why| editor.warn(Diagnostic::new(format!("only the CRD's types are checked, because {why}")).at(node));
    schema.map_err(warn).ok()
}

fn check(schema: &Schema, spec: Value) -> std::result::Result<(), String> {
    let Some(spec) = schema.with_defaults(Some(spec), &mut Growth::default())? else { return Ok(()) };
    schema.check_listed(&spec, "spec")?;
    schema.check(&spec, "spec", None)
}
