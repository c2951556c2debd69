//! Compares the two builds of one target.

use rustc_hash::FxHashMap;

use super::causes::Causes;
use super::fields::{self, FieldChange, Node};
use super::resources::{self, ObjectKey, identity};
use super::{Cause, Change, Op, ResourceDiff, Risk, redact, risks};
use crate::edit::HIDDEN;
use crate::kustomize::model::Resource;
use crate::yaml::{Step, Value};

/// The old and the new version of a resource that may have changed.
struct Versions<'r> {
    resources: [Option<&'r Resource>; 2],
    /// The same without their secrets.
    shown: [Option<Value>; 2],
}

impl Versions<'_> {
    fn changes(&self) -> Vec<FieldChange<'_>> {
        let [old, new] = [0, 1].map(|side| Some(Node::root(&self.resources[side]?.root, self.shown[side].as_ref()?)));
        fields::compare(old, new)
    }
}

/// Returns the resources that differ between two builds.
pub fn compare([old, new]: &[Vec<Resource>; 2], causes: &Causes) -> Vec<ResourceDiff> {
    let pairs = resources::pair(old, new).into_iter().map(|[a, b]| [a.map(|at| &old[at]), b.map(|at| &new[at])]);
    let pairs =
        pairs.filter(|pair| !matches!(pair, [Some(old), Some(new)] if fields::is_identical(&old.root, &new.root)));
    let all: Vec<Versions> =
        pairs.map(|resources| Versions { resources, shown: redact::versions(resources) }).collect();
    let changes: Vec<Vec<FieldChange>> = all.iter().map(Versions::changes).collect();
    let hashes = causes_of_hashes(&all, &changes, causes);
    let renames = causes.of_renames(all.iter().map(|versions| versions.resources));
    let own_cause = |versions: &Versions, change: &FieldChange, referent: &dyn Fn() -> Option<Cause>| {
        let known = match versions.resources {
            [Some(only), None] | [None, Some(only)] => renames.get(&causes.place_of(only)),
            _ => texts(change).and_then(|names| hashes.get(&names)),
        };
        known.cloned().or_else(|| causes.of_change(versions.resources, change, referent))
    };
    let changed_names = changed_names(&all, &changes);
    let describe = |(versions, changes): (&Versions, &Vec<FieldChange>)| {
        let describe = |change: &FieldChange| {
            let referent = || {
                let mut values = [change.old, change.new].into_iter().flatten().map(|node| node.real);
                let (versions, change) = values.find_map(|it| changed_names.get(it.text().or(it.get_text("name"))?))?;
                own_cause(versions, change, &|| None)
            };
            let is_new_hash = texts(change).is_some_and(|names| hashes.contains_key(&names));
            describe_change(change, own_cause(versions, change, &referent), is_new_hash)
        };
        let described: Vec<Change> = changes.iter().map(describe).collect();
        let [old, new] = versions.resources.map(|resource| resource.map(|resource| &resource.root));
        let risk = |risks::Finding { code, message, change }| Risk {
            code,
            message,
            cause: described.get(change).and_then(|change| change.cause.clone()),
        };
        let risks = risks::find(old, new, changes).into_iter().map(risk).collect();
        let identity = identity(versions.shown.iter().flatten().next_back()?);
        let source_name = versions.resources.iter().flatten().next_back()?.original_id().name;
        (!described.is_empty()).then_some(ResourceDiff { identity, source_name, changes: described, risks })
    };
    all.iter().zip(&changes).filter_map(describe).collect()
}

/// Returns the old and the new text of a scalar that is replaced.
fn texts<'v>(change: &FieldChange<'v>) -> Option<(&'v str, &'v str)> {
    change.old?.real.text().zip(change.new?.real.text())
}

/// Returns, by each name that only one version of a resource has, the change that adds, removes or renames it.
fn changed_names<'v>(
    all: &'v [Versions<'v>],
    changes: &'v [Vec<FieldChange<'v>>],
) -> FxHashMap<&'v str, (&'v Versions<'v>, &'v FieldChange<'v>)> {
    let mut names = FxHashMap::default();
    for (versions, changes) in all.iter().zip(changes) {
        if let Some(change) = changes.iter().find(|it| it.segments.is_empty() || it.keys().eq(["metadata", "name"])) {
            let resources = versions.resources.into_iter().flatten();
            names.extend(resources.map(|resource| (ObjectKey::of(&resource.root).name, (versions, change))));
        }
    }
    names
}

/// Returns, by the old and the new name of each resource that has a new hash, the cause of the change to its content.
fn causes_of_hashes<'v>(
    all: &'v [Versions],
    changes: &[Vec<FieldChange>],
    causes: &Causes,
) -> FxHashMap<(&'v str, &'v str), Cause> {
    let cause = |(versions, changes): (&'v Versions, &Vec<FieldChange>)| {
        let [old, new] = versions.resources.map(|resource| resource.map(|it| ObjectKey::of(&it.root).name));
        let names = old.zip(new).filter(|(old, new)| old != new && old.len() == new.len())?;
        let content = changes.iter().find(|change| change.keys().next() != Some("metadata"))?;
        Some((names, causes.of_change(versions.resources, content, &|| None)?))
    };
    all.iter().zip(changes).filter_map(cause).collect()
}

fn describe_change(change: &FieldChange, cause: Option<Cause>, is_new_hash: bool) -> Change {
    let nodes = [change.old, change.new];
    // A value that takes the place of a secret one, or gives its place to one, is likely to be secret too.
    let is_secret = nodes.iter().flatten().any(|node| node.shown.text() == Some(HIDDEN));
    let shown = |node: Node| if is_secret { Value::string(HIDDEN) } else { node.shown.clone() };
    let [old, new] = nodes.map(|node| node.filter(|_| change.op != Op::Move).map(shown));
    let positions = match (change.op, change.segments.last().map(|segment| &segment.steps)) {
        (Op::Move, Some([Some(Step::Index(old)), Some(Step::Index(new))])) => Some([*old, *new]),
        _ => None,
    };
    let (pointer, from) = change.pointers();
    Change { op: change.op, field: change.field(), old, new, positions, is_new_hash, cause, pointer, from }
}
