//! The defaults and checks that the API server takes from a template's CRD.

use std::fmt::Display;

use rustc_hash::FxHashMap;

use super::model::PatchOperation;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::krm::ResourceId;
use crate::schema::validation::{ValidationBudget, Validator};
use crate::yaml::{NodeId, Path, Step, Value};

/// A cache of the validator for `spec` in each CRD's schema. One that cannot be read has none.
#[derive(Default)]
pub struct Crds(FxHashMap<NodeId, Option<Validator>>);

impl Crds {
    /// Returns the template's `spec` with its defaults, as the API server stores it, or none if no CRD is known.
    pub fn stored_spec(&mut self, editor: &mut Editor, template: ResourceId) -> Result<Option<Value>> {
        self.admit(editor, template, template, &[])
    }

    /// Checks the copy that the operations have made of a template.
    pub fn check_copy(
        &mut self,
        editor: &mut Editor,
        template: ResourceId,
        copy: ResourceId,
        operations: &[&PatchOperation],
    ) -> Result<()> {
        self.admit(editor, template, copy, operations).map(drop)
    }

    /// Checks the `spec` of `id`, which is the template or a copy of it, and returns it with its defaults.
    fn admit(
        &mut self,
        editor: &mut Editor,
        template: ResourceId,
        id: ResourceId,
        operations: &[&PatchOperation],
    ) -> Result<Option<Value>> {
        let Some(node) = editor.crd_schema(template)? else { return Ok(None) };
        let Some(schema) = self.0.entry(node).or_insert_with(|| read(editor, node)) else { return Ok(None) };
        let spec = editor.node(&Field::new(id, Path::of_keys(&["spec"])));
        let spec = spec.map(|spec| editor.tree().bare_value(spec)).transpose()?;
        let refusal = |editor: &Editor, reason: &dyn Display| {
            let subject = if id == template { "the template itself, before any patch" } else { "the result" };
            Diagnostic::new(Code::InvalidField, format!("the CRD refuses {subject}: {reason}"))
                .about(editor.resources(), template)
        };
        let spec = schema.with_defaults(spec, &mut ValidationBudget::new(editor.tree()));
        let Some(spec) = spec.map_err(|reason| refusal(editor, &reason))? else { return Ok(None) };
        let Err(violation) = schema.check_listed(&spec, "spec").and_then(|()| schema.check(&spec, "spec", None)) else {
            return Ok(Some(spec));
        };
        // The path stops at the first list, because an item may have moved since its operation.
        let keys: Vec<&str> = ["spec"].into_iter().chain(violation.path().iter().map_while(Step::as_key)).collect();
        let error = refusal(editor, &violation);
        Err(match operations.iter().rfind(|operation| operation.meets(&keys)) {
            Some(operation) => error.caused_by(&operation.location),
            None => editor.locate(error, &Field::new(template, Path::of_keys(&keys))),
        })
    }
}

fn read(editor: &mut Editor, root: NodeId) -> Option<Validator> {
    let tree = editor.tree();
    let node = tree.find(root, &Path::of_keys(&["properties", "spec"]))?;
    let source = tree.bare_value(node).map_err(|error| error.to_string());
    let schema = source.and_then(|source| Validator::read(&source, "spec", &mut ValidationBudget::new(tree)));
    let warn = |reason| {
        editor.warn(
            Diagnostic::new(
                Code::InvalidSchema,
                format!("the CRD's rules and defaults are not applied, because {reason}"),
            )
            .at(node),
        )
    };
    schema.map_err(warn).ok()
}

/// Writes the parts of `stored` that are missing or null at the field.
pub fn write_defaults(editor: &mut Editor, field: &Field, stored: &Value) -> Result<()> {
    if editor.node(field).is_none_or(|node| editor.tree().is_null(node)) {
        let mut default = stored.clone();
        default.forget_style();
        return editor.set_as_given(field, &default);
    }
    for (index, item) in stored.items().iter().enumerate() {
        write_defaults(editor, &field.child(Step::Index(index)), item)?;
    }
    for (key, value) in stored.entries() {
        write_defaults(editor, &field.child(Step::key(key)), value)?;
    }
    Ok(())
}
