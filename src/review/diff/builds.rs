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
    let describe = |(versions, changes): (&Versions, &Vec<FieldChange>)| {
        let cause = |change: &FieldChange| {
            let known = match versions.resources {
                [Some(only), None] | [None, Some(only)] => renames.get(&causes.place_of(only)),
                _ => change.new.and_then(|new| hashes.get(new.real.text()?)),
            };
            causes.of_change(versions.resources, change, known)
        };
        let described: Vec<Change> = changes.iter().map(|change| describe_change(change, cause(change))).collect();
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

/// Returns, for each generated name that has a new hash, the cause of the change to its content.
fn causes_of_hashes<'v>(
    all: &'v [Versions],
    changes: &[Vec<FieldChange>],
    causes: &Causes,
) -> FxHashMap<&'v str, Cause> {
    let cause = |(versions, changes): (&'v Versions, &Vec<FieldChange>)| {
        let [old, new] = versions.resources.map(|resource| resource.map(|it| ObjectKey::of(&it.root).name));
        let name = new.filter(|_| old.is_some() && old != new)?;
        let content = changes.iter().find(|change| change.keys().next() != Some("metadata"))?;
        Some((name, causes.of_change(versions.resources, content, None)?))
    };
    all.iter().zip(changes).filter_map(cause).collect()
}

fn describe_change(change: &FieldChange, cause: Option<Cause>) -> Change {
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
    Change { op: change.op, field: change.field(), old, new, positions, cause, pointer, from }
}
