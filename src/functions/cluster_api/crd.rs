//! The defaults and checks that the API server takes from a template's CRD.

use rustc_hash::FxHashMap;

use super::model::PatchOperation;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::krm::ResourceId;
use crate::schema::validation::{ValidationBudget, Validator};
use crate::yaml::{NodeId, Path, Step, Tree, Value};

/// The rules for `spec`, by the CRD's schema; none where they cannot be read.
#[derive(Default)]
pub struct Crds(FxHashMap<NodeId, Option<Validator>>);

impl Crds {
    /// The template's `spec` as the API server stores it, with its defaults. None if no CRD is known.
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

    /// Gives the `spec` of `id`, which is the template or a copy of it, with its defaults.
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
        let reason = match check(editor.tree(), schema, spec.map(|spec| editor.tree().bare_value(spec)).transpose()?) {
            Ok(spec) => return Ok(spec),
            Err(reason) => reason,
        };
        let subject = if id == template { "the template itself, before any patch" } else { "the result" };
        let error = Diagnostic::new(Code::InvalidField, format!("the CRD refuses {subject}: {reason}"))
            .about(editor.resources(), template);
        // The message starts with the place. An index may have moved since the operation.
        let place = reason.split('`').nth(1).unwrap_or_default();
        let place = format!("{}.", place.split('[').next().unwrap_or_default());
        let property = reason.split("has the property `").nth(1).and_then(|rest| rest.split('`').next());
        let place = property.filter(|_| !reason.contains('[')).map_or(place.clone(), |name| format!("{place}{name}."));
        let is_behind = |operation: &&&PatchOperation| {
            let path = operation.tokens.join(".") + ".";
            path.starts_with(&place) || place.starts_with(&path)
        };
        Err(match operations.iter().rfind(is_behind) {
            Some(operation) => error.caused_by(&operation.location),
            None => editor
                .locate(error, &Field::new(template, Path::of_keys(&place.split_terminator('.').collect::<Vec<_>>()))),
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

fn check(tree: &Tree, schema: &Validator, spec: Option<Value>) -> std::result::Result<Option<Value>, String> {
    let Some(spec) = schema.with_defaults(spec, &mut ValidationBudget::new(tree))? else { return Ok(None) };
    schema.check_listed(&spec, "spec")?;
    schema.check(&spec, "spec", None)?;
    Ok(Some(spec))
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
