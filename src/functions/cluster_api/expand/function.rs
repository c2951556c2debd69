//! `ExpandClusterClass`: its config, and which operations it rewrites.

use std::rc::Rc;

use rustc_hash::FxHashSet;
use schemars::JsonSchema;
use serde::Deserialize;

use super::additions::{Addition, additions, is_list};
use super::bounds::Bounds;
use super::last_items;
use super::layout::PatchLayout;
use super::target::{TargetShape, targets};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Cause, Editor, Field, Function};
use crate::functions::cluster_api::admission::{self, MAX_PATCHES, check_path};
use crate::functions::cluster_api::crd::Crds;
use crate::functions::cluster_api::model::{Class, Cluster, PatchDefinition, PatchOperation, find_all};
use crate::krm::{Config, ResourceId};
use crate::yaml::{Path, Step, Tree, Value};

/// Rewrites the list appends and prepends of each ClusterClass into operations that stock Cluster API admits.
#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase", deny_unknown_fields)]
pub struct ExpandClusterClassConfig {
    /// Written as `maxItems` into the schema of a list variable that has none.
    #[schemars(range(min = 1))]
    max_items: Option<i64>,
}

/// The function that expands every ClusterClass among the resources.
pub struct ExpandClusterClass {
    pub max_items: Option<usize>,
}

impl ExpandClusterClass {
    pub fn from_config(config: &Config, tree: &Tree) -> Result<Self> {
        let ExpandClusterClassConfig { max_items } = config.parse(tree)?;
        let positive = |count: i64| usize::try_from(count).ok().filter(|&count| count > 0);
        let max_items =
            max_items.map(|count| positive(count).ok_or_else(|| config.location.error("`maxItems` must be 1 or more")));
        Ok(Self { max_items: max_items.transpose()? })
    }

    fn expand(&self, editor: &mut Editor, id: ResourceId) -> Result<()> {
        let class = Class::read(editor.resources(), id)?;
        let clusters = if self.max_items.is_some() { clusters_of(editor, id) } else { Vec::new() };
        let mut bounds = Bounds { max_items: self.max_items, clusters: &clusters, unbounded: Vec::new() };
        let last_items = last_items(editor.tree(), &class)?;
        let mut layouts = Vec::new();
        let mut count = 0;
        let mut crds = Crds::default();
        for patch in &class.patches {
            let mut layout = PatchLayout::new(patch);
            for (number, definition) in patch.definitions.iter().enumerate() {
                for (index, operation) in definition.operations.iter().enumerate() {
                    let planned = match last_items.get(&(patch.location.node, operation.location.node)) {
                        Some(last) => last
                            .missing(&class, &mut bounds)
                            .and_then(|additions| layout.extend(editor.tree(), (number, index), operation, additions)),
                        None => {
                            rewrite(editor, &class, definition, operation, &mut bounds, &mut crds).and_then(|new| {
                                match new {
                                    Some(additions) => layout.replace(editor.tree(), number, operation, additions),
                                    None => layout.keep(number, index, operation),
                                }
                            })
                        }
                    };
                    let prefix = || format!("cannot expand {} {}: ", operation.op.text, operation.path.text);
                    planned.map_err(|error| error.prefixed(&prefix()).caused_by(&operation.location))?;
                }
            }
            count += layout.count();
            if count > MAX_PATCHES.max(class.patches.len()) {
                let message =
                    format!("the class would have more than the {MAX_PATCHES} patches that Cluster API takes");
                return Err(patch
                    .location
                    .diagnostic(Code::CannotExpand, message)
                    .hint("give its list variables a lower `maxItems`"));
            }
            layouts.push(layout);
        }
        write(editor, &class, layouts)?;
        editor.set_cause(&Rc::new(Cause::new("--max-items", "bounded the list")));
        for (schema, max) in bounds.unbounded.into_iter().zip(self.max_items.iter().cycle()) {
            editor.set(&Field::new(id, schema.join(Step::key("maxItems"))), &Value::plain(&max.to_string()))?;
        }
        let class = Class::read(editor.resources(), id)?;
        for fault in admission::faults(&class) {
            editor.warn(fault.prefixed("Cluster API will still refuse the class: ").about(editor.resources(), id));
        }
        Ok(())
    }
}

/// Returns the Clusters that use a class. One that cannot be read is left for `render` to refuse.
fn clusters_of(editor: &Editor, class: ResourceId) -> Vec<Cluster> {
    let resources = editor.resources();
    let identity = editor.resources().identity(class);
    let clusters = find_all(resources, "Cluster").into_iter().filter_map(|id| Cluster::read(resources, id).ok());
    let is_near = |namespace: &str| namespace.is_empty() || ["", namespace].contains(&identity.namespace.as_str());
    clusters.filter(|cluster| cluster.class.text == identity.name && is_near(&cluster.class_namespace)).collect()
}

/// Returns the additions that take an operation's place, in the order in which they must run, or none if it stays.
fn rewrite(
    editor: &mut Editor,
    class: &Class,
    definition: &PatchDefinition,
    operation: &PatchOperation,
    bounds: &mut Bounds,
    crds: &mut Crds,
) -> Result<Option<Vec<Addition>>> {
    let splices = operation.op.text == "addAll";
    let stays = |reason: &str, hint: &str| {
        if splices { Err(Diagnostic::new(Code::CannotExpand, reason).hint(hint)) } else { Ok(None) }
    };
    let Some(source) = operation.source.as_ref().filter(|_| splices || operation.op.text == "add") else {
        return Ok(None);
    };
    let Some(position) = operation.tokens.last().filter(|last| *last == "-" || last.parse::<i64>().is_ok()) else {
        return stays(
            "the path does not end at a position in a list",
            "end it with `/-` to append, or `/0` to prepend",
        );
    };
    if !is_list(editor.tree(), class, source) {
        return stays(
            "nothing shows that the value is a list",
            "use `add` for one item; a list variable needs `type: array`",
        );
    }
    let targets = targets(editor, crds, class, definition, operation)?;
    let first =
        |wanted: TargetShape| targets.iter().find(|(target, _)| *target == wanted).map(|(_, reference)| reference);
    let takes_whole =
        |target: TargetShape| target == TargetShape::Other || (target == TargetShape::ListOfLists && !splices);
    if targets.iter().any(|(target, _)| takes_whole(*target)) {
        return match first(TargetShape::List) {
            None => stays("the path ends at a key of a mapping", "use `add`"),
            Some(flat) => Err(Diagnostic::new(
                Code::CannotExpand,
                format!("the list is one item for some templates, but not for {}", flat.name),
            )
            .hint("give them a definition each")),
        };
    }
    check_path(&operation.path, true)?;
    let mut additions = additions(editor.tree(), class, source, bounds)?;
    if additions.iter().any(|addition| addition.is_list) && first(TargetShape::ListOfLists).is_none() {
        return Err(Diagnostic::new(
            Code::NestedList,
            "an item is a list itself, and nothing shows that the template has a list of lists",
        )
        .hint("give the template, and its CRD with --schema"));
    }
    if let Some(reference) = first(TargetShape::Missing).filter(|_| !additions.is_empty()) {
        return Err(Diagnostic::new(
            Code::CannotExpand,
            format!("{} {} has no such list, and Cluster API makes none", reference.kind, reference.name),
        )
        .hint("put an empty list in the template, or add one in an earlier operation"));
    }
    if let Some(reference) = first(TargetShape::NoTemplate) {
        let note = reference
            .location
            .diagnostic(Code::NoResource, format!("the template {} is not among the resources", reference.name));
        editor.note(note.hint("it is taken to have the lists that are added to, and no lists in them"));
    }
    if position != "-" {
        additions.reverse();
    }
    Ok(Some(additions))
}

/// Writes the changed patches, from the last to the first, so that no index moves before it is used.
fn write(editor: &mut Editor, class: &Class, layouts: Vec<PatchLayout>) -> Result<()> {
    let mut names: FxHashSet<String> = class.patches.iter().map(|patch| patch.name.text.clone()).collect();
    let is_emptied = !layouts.is_empty() && layouts.iter().all(|layout| layout.count() == 0);
    let changed = layouts.into_iter().enumerate().filter(|(_, layout)| layout.is_changed);
    let changed = changed.map(|(index, layout)| Ok((index, layout.later_patches(editor.tree(), &mut names)?, layout)));
    let list = Field::new(class.id, Path::of_keys(&["spec", "patches"]));
    for (index, later, layout) in changed.collect::<Result<Vec<_>>>()?.into_iter().rev() {
        layout.write(editor, &list, index, &later)?;
    }
    if is_emptied { editor.remove(&list) } else { Ok(()) }
}

impl Function for ExpandClusterClass {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        let classes = find_all(editor.resources(), "ClusterClass");
        if classes.is_empty() {
            return Err(Diagnostic::new(Code::NoResource, "no ClusterClass is among the resources")
                .hint("name the file that holds it"));
        }
        for id in classes {
            self.expand(editor, id).map_err(|error| error.about(editor.resources(), id))?;
        }
        Ok(())
    }
}
