//! Works out what an operation adds to, as far as the templates, their CRDs and the earlier operations tell.

use super::bounds::{is_array, part_of};
use crate::diagnostic::Result;
use crate::edit::{Editor, Field};
use crate::functions::cluster_api::crd::Crds;
use crate::functions::cluster_api::model::{Class, OperationValue, PatchDefinition, PatchOperation, TemplateRef};
use crate::functions::cluster_api::roles::{TemplateRole, find_template};
use crate::functions::variables::VariablePath;
use crate::schema::ValueKind;
use crate::yaml::{Path, Shape, Step, Value};

/// What stands at an operation's path, less its last token.
#[derive(Clone, Copy, PartialEq)]
pub enum TargetShape {
    List,
    ListOfLists,
    /// A mapping with a key such as `0`.
    Other,
    Missing,
    /// The template is not among the resources.
    NoTemplate,
}

/// Returns the shape of the target in each template that the definition selects.
pub fn targets<'c>(
    editor: &mut Editor,
    crds: &mut Crds,
    class: &'c Class,
    definition: &PatchDefinition,
    operation: &PatchOperation,
) -> Result<Vec<(TargetShape, &'c TemplateRef)>> {
    let selected = class.references().filter(|&(role, reference)| definition.selector.selects(role, reference));
    selected
        .map(|(role, reference)| Ok((target(editor, crds, class, role, reference, operation)?, reference)))
        .collect()
}

fn target(
    editor: &mut Editor,
    crds: &mut Crds,
    class: &Class,
    role: TemplateRole,
    reference: &TemplateRef,
    operation: &PatchOperation,
) -> Result<TargetShape> {
    let keys = operation.tokens.split_last().map_or(&[][..], |(_, keys)| keys);
    let mut target = TargetShape::NoTemplate;
    if let Ok(id) = find_template(editor.resources(), reference, &editor.resources().identity(class.id).namespace) {
        target = in_value(&editor.tree().bare_value(editor.resources().root(id))?, keys);
        // The list may be a default of the CRD. A template that the CRD refuses is for `render` to report.
        if target == TargetShape::Missing
            && let Ok(Some(spec)) = crds.stored_spec(editor, id)
        {
            target = in_value(&Value::map([("spec", spec)]), keys);
        }
        let steps = keys.iter().map(|key| if key == "0" { Step::Index(0) } else { Step::key(key) });
        if editor.kind(&Field::new(id, Path(steps.chain([Step::Index(0)]).collect())))? == Some(ValueKind::List) {
            return Ok(TargetShape::ListOfLists);
        }
    }
    for patch in &class.patches {
        if patch.external.is_some() && target == TargetShape::Missing {
            target = TargetShape::List;
        }
        let definitions = patch.definitions.iter().filter(|definition| definition.selector.selects(role, reference));
        for earlier in definitions.flat_map(|definition| &definition.operations) {
            if std::ptr::eq(earlier, operation) {
                // An item on the way may have been appended.
                let is_sure = target != TargetShape::Missing || !keys.iter().any(|key| key == "0");
                return Ok(if is_sure { target } else { TargetShape::List });
            }
            let Some(rest) = keys.get(earlier.tokens.len()..).filter(|_| earlier.covers(keys)) else { continue };
            let after = earlier.source.as_ref().map_or(TargetShape::Missing, |source| in_source(class, source, rest));
            // A patch that may be off takes nothing away for certain.
            if after != TargetShape::Missing || patch.enabled_if.is_none() {
                target = after;
            }
        }
    }
    Ok(target)
}

fn in_value(value: &Value, keys: &[String]) -> TargetShape {
    let found =
        keys.iter().try_fold(value, |value, key| value.get(key).or(value.items().first().filter(|_| key == "0")));
    match found.filter(|value| !value.is_null()).map(Value::as_list) {
        None => TargetShape::Missing,
        Some(None) if found.is_some_and(|value| value.shape() == Shape::Scalar) => TargetShape::List,
        Some(None) => TargetShape::Other,
        Some(Some(items)) if items.iter().any(|item| item.shape() == Shape::List) => TargetShape::ListOfLists,
        Some(Some(_)) => TargetShape::List,
    }
}

fn in_source(class: &Class, source: &OperationValue, keys: &[String]) -> TargetShape {
    match source {
        OperationValue::Literal(value, _) => in_value(value, keys),
        OperationValue::Variable(variable) => {
            let path = VariablePath::parse(&variable.text).ok();
            let top = path.as_ref().and_then(|path| class.schema_at(path)).map(|found| found.schema);
            let schema = keys.iter().fold(top, |schema, key| Some(part_of(schema?, (key != "0").then_some(key))?.0));
            if schema.and_then(|schema| schema.get("items")).is_some_and(is_array) {
                TargetShape::ListOfLists
            } else {
                TargetShape::List
            }
        }
        OperationValue::Template(_) => TargetShape::List,
    }
}
