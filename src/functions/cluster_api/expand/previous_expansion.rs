//! Finds the patches that an earlier run of `expand` wrote for the items of a list variable.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::additions::{Addition, item_source};
use super::bounds::Bounds;
use super::guard::{Guard, variable_of};
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::functions::cluster_api::model::{Class, OperationValue, PatchOperation};
use crate::functions::variables::VariablePath;
use crate::yaml::{NodeId, Tree};

/// The last item of each expanded list, by the nodes of its patch and its operation.
pub type LastItems = BTreeMap<(NodeId, NodeId), LastItem>;

/// The operation that adds the last item that the patches for one list cover.
pub struct LastItem {
    name: String,
    pub variable: VariablePath,
    /// How many items the patches cover.
    pub count: usize,
    pub max_items: Option<usize>,
    location: ConfigLocation,
}

impl LastItem {
    /// Returns the diagnostic for a list that outgrows its patches. `state` is such as "has 3 items".
    pub fn too_few_patches(&self, state: &str) -> Diagnostic {
        let Self { name, count, .. } = self;
        let first = if self.max_items.is_none() { "give the list a `maxItems`; then " } else { "" };
        let error = self
            .location
            .diagnostic(Code::TooFewPatches, format!("`{name}` {state}, but its patches add only the first {count}"));
        error.hint(format!("{first}run `inlay cluster expand` to add the missing patches"))
    }

    /// Returns the additions for the items that the patches do not cover yet, in the order of the list.
    pub(super) fn missing(&self, class: &Class, bounds: &mut Bounds) -> Result<Vec<Addition>> {
        let Self { name, variable, count, .. } = self;
        let Some(found) = class.schema_at(variable) else { return Ok(Vec::new()) };
        let own = Guard::of_item(variable, count - 1);
        let addition =
            |index| Addition::of_item(Guard::of_item(variable, index).replacing(&own), name, variable, index);
        Ok((*count..bounds.of(name, variable, &found)?).map(addition).collect())
    }
}

/// Finds the lists that were expanded before. The patches for one list differ only in the index, and cover each item
/// from the first on.
pub fn last_items(tree: &Tree, class: &Class) -> Result<LastItems> {
    let mut series: FxHashMap<_, BTreeMap<usize, Vec<_>>> = FxHashMap::default();
    for patch in &class.patches {
        let Some(condition) = &patch.enabled_if else { continue };
        for definition in &patch.definitions {
            for operation in &definition.operations {
                let Some((name, variable, index)) = added_item(operation) else { continue };
                let Some(around) = Guard::of_item(&variable, index).split(&condition.text) else { continue };
                let Some(found) = class.schema_at(&variable) else { continue };
                let max_items = found.count("maxItems");
                let location = operation.location.clone();
                let key =
                    (name.clone(), around, &operation.path.text, tree.bare_value(definition.selector.location.node)?);
                let last = LastItem { name, variable, count: index.saturating_add(1), max_items, location };
                series
                    .entry(key)
                    .or_default()
                    .entry(index)
                    .or_default()
                    .push(((patch.location.node, operation.location.node), last));
            }
        }
    }
    let whole = series.into_values().filter(|items| items.keys().copied().eq(0..items.len()));
    Ok(whole.filter_map(|items| items.into_values().next_back()).flatten().collect())
}

/// Returns the list and the index, if the operation appends or prepends one item as `expand` would write that.
fn added_item(operation: &PatchOperation) -> Option<(String, VariablePath, usize)> {
    operation.tokens.last().filter(|last| operation.op.text == "add" && (*last == "-" || last.parse() == Ok(0)))?;
    let (item, text) = match operation.source.as_ref()? {
        OperationValue::Variable(variable) => (variable.text.clone(), &variable.text),
        OperationValue::Template(template) => {
            (variable_of(template.text.strip_suffix(" | toJson }}")?), &template.text)
        }
        OperationValue::Literal(..) => return None,
    };
    let (name, index) = item.strip_suffix(']')?.rsplit_once('[')?;
    let variable = VariablePath::parse(name).ok()?;
    let index = index.parse().ok()?;
    (item_source(name, &variable, index).1 == *text).then(|| (name.into(), variable, index))
}
