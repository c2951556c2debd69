//! What an operation adds to, as far as the templates, their CRDs and the earlier operations tell.

use super::bounds::{is_array, part_of};
use crate::diagnostic::Result;
use crate::edit::{Editor, Field};
use crate::functions::cluster_api::crd::Crds;
use crate::functions::cluster_api::model::{Class, Definition, Operation, Reference, Source};
use crate::functions::cluster_api::roles::{Role, find_template};
use crate::functions::variables::VariablePath;
use crate::schema::ValueKind;
use crate::yaml::{Path, Shape, Step, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    List,
    ListOfLists,
    /// A mapping with a key such as `0`.
    Other,
    Missing,
    /// Its template is not among the resources.
    Unseen,
}

/// One for each reference that the definition's selector reaches.
pub fn targets<'c>(
    editor: &mut Editor,
    crds: &mut Crds,
    class: &'c Class,
    definition: &Definition,
    operation: &Operation,
) -> Result<Vec<(Target, &'c Reference)>> {
    let reached = class.references().filter(|&(role, reference)| definition.selector.reaches(role, reference));
    reached.map(|(role, reference)| Ok((target(editor, crds, class, role, reference, operation)?, reference))).collect()
}

fn target(
    editor: &mut Editor,
    crds: &mut Crds,
    class: &Class,
    role: Role,
    reference: &Reference,
    operation: &Operation,
) -> Result<Target> {
    let keys = operation.tokens.split_last().map_or(&[][..], |(_, keys)| keys);
    let mut target = Target::Unseen;
    if let Ok(id) = find_template(editor.resources(), reference, &editor.resources().identity(class.id).namespace) {
        target = in_value(&editor.tree().bare_value(editor.resources().root(id))?, keys);
        // The list may be a default of the CRD. A template that the CRD refuses is for `render` to report.
        if target == Target::Missing
            && let Ok(Some(spec)) = crds.stored_spec(editor, id)
        {
            target = in_value(&Value::map([("spec", spec)]), keys);
        }
        let steps = keys.iter().map(|key| if key == "0" { Step::Index(0) } else { Step::key(key) });
        if editor.kind(&Field::new(id, Path(steps.chain([Step::Index(0)]).collect())))? == Some(ValueKind::List) {
            return Ok(Target::ListOfLists);
        }
    }
    for patch in &class.patches {
        if patch.external.is_some() && target == Target::Missing {
            target = Target::List;
        }
        let definitions = patch.definitions.iter().filter(|definition| definition.selector.reaches(role, reference));
        for earlier in definitions.flat_map(|definition| &definition.operations) {
            if std::ptr::eq(earlier, operation) {
                // An item on the way may have been appended.
                let is_sure = target != Target::Missing || !keys.iter().any(|key| key == "0");
                return Ok(if is_sure { target } else { Target::List });
            }
            let Some(rest) = keys.get(earlier.tokens.len()..).filter(|_| earlier.covers(keys)) else { continue };
            let after = earlier.source.as_ref().map_or(Target::Missing, |source| in_source(class, source, rest));
            // A patch that may be off takes nothing away for certain.
            if after != Target::Missing || patch.enabled_if.is_none() {
                target = after;
            }
        }
    }
    Ok(target)
}

fn in_value(value: &Value, keys: &[String]) -> Target {
    let found =
        keys.iter().try_fold(value, |value, key| value.get(key).or(value.items().first().filter(|_| key == "0")));
    match found.filter(|value| !value.is_null()).map(Value::as_list) {
        None => Target::Missing,
        Some(None) if found.is_some_and(|value| value.shape() == Shape::Scalar) => Target::List,
        Some(None) => Target::Other,
        Some(Some(items)) if items.iter().any(|item| item.shape() == Shape::List) => Target::ListOfLists,
        Some(Some(_)) => Target::List,
    }
}

fn in_source(class: &Class, source: &Source, keys: &[String]) -> Target {
    match source {
        Source::Literal(value, _) => in_value(value, keys),
        Source::Variable(variable) => {
            let path = VariablePath::parse(&variable.text).ok();
            let top = path.as_ref().and_then(|path| class.schema_at(path)).map(|found| found.schema);
            let schema = keys.iter().fold(top, |schema, key| Some(part_of(schema?, (key != "0").then_some(key))?.0));
            if schema.and_then(|schema| schema.get("items")).is_some_and(is_array) {
                Target::ListOfLists
            } else {
                Target::List
            }
        }
        Source::Template(_) => Target::List,
    }
}
