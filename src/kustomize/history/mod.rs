//! The writes that decided each built value.
//!
//! A build that keeps its history records each resource after every step that touches it. The writes to a field are
//! found afterwards, by comparing those revisions. A write moves the value's origin, so one of an equal value shows too.

mod difference;
mod embedded;
mod items;
mod removal;

use super::context::Context;
use super::load::SourceMap;
use super::model::{Method, Resource, ResourceSet, Revision};
use crate::diagnostic::Result;
use crate::yaml::{Origin, Path, Step, Value};
use difference::{Change, Comparison};

pub use super::model::{By, Cause};
pub use difference::is_placeholder;
pub use embedded::value_at;

/// What one step has done to one field.
pub struct Write {
    pub by: By,
    /// The line of the value, or of the instruction that has copied or removed it.
    pub origin: Origin,
    /// The line of the value that was copied.
    pub from: Option<Origin>,
    /// The field's value afterwards, or none if the step has removed it.
    pub value: Option<Value>,
    /// The whole resource afterwards, and the field's path in it.
    place: (Value, Path),
}

impl Write {
    /// Returns the value with its secret parts hidden. `resource` is the one that was written to.
    pub fn redacted(&self, resource: &Resource) -> Option<Value> {
        let (root, path) = &self.place;
        self.value.as_ref().map(|value| resource.redacted_in(root, path, value))
    }
}

/// Records a step that may have changed or added any resource. A step that visits only some records each of those.
pub(super) fn record_step(context: &Context, resources: &mut ResourceSet, cause: &Cause) -> Result<()> {
    if context.options.keeps_history {
        for resource in resources.iter_mut(context)? {
            resource.start_history(context, cause.clone());
        }
    }
    Ok(())
}

/// Returns the writes to a path of a built resource, newest first. There are none unless the build kept its history.
pub fn writes(sources: &SourceMap, resource: &Resource, path: &Path) -> Vec<Write> {
    let revisions: Vec<&Revision> = resource.lineage.revisions().collect();
    trace(sources, &revisions, path.clone(), value_at(sources, &resource.root, path))
}

/// Returns the writes to a field that is gone, from its removal on. It was last at `path`, `age` revisions ago.
pub fn writes_to_removed(sources: &SourceMap, resource: &Resource, age: usize, path: &Path) -> Vec<Write> {
    let revisions: Vec<&Revision> = resource.lineage.revisions().collect();
    let Some((&[.., remover], earlier @ &[last, ..])) = revisions.split_at_checked(age) else { return Vec::new() };
    let origin = removal::origin(&remover.cause, &last.root, path);
    let mut writes = vec![write(sources, remover, path, (origin, None), None)];
    writes.extend(trace(sources, earlier, path.clone(), value_at(sources, &last.root, path)));
    writes
}

/// Follows a field from the first of the revisions to the last. `value` is the one that it has in the first.
fn trace(sources: &SourceMap, revisions: &[&Revision], mut path: Path, mut value: Option<Value>) -> Vec<Write> {
    let mut writes = Vec::new();
    for (age, revision) in revisions.iter().enumerate() {
        let older = revisions.get(age + 1).map(|older| &older.root);
        let Comparison { change, earlier } = difference::compare(sources, revision, older, &path);
        if let Some((change, before)) = change {
            let lines = match (change, older) {
                (Change::Written(new), _) => lines_of(&revision.cause, &new),
                (Change::Removed(path), Some(older)) => (removal::origin(&revision.cause, older, &path), None),
                (Change::Removed(_), None) => (revision.cause.origin, None),
            };
            writes.push(write(sources, revision, &path, lines, std::mem::replace(&mut value, before)));
        }
        let Some(earlier) = earlier else { break };
        path = earlier;
    }
    writes
}

fn write(
    sources: &SourceMap,
    Revision { cause, root }: &Revision,
    path: &[Step],
    (origin, from): (Origin, Option<Origin>),
    value: Option<Value>,
) -> Write {
    // The command line's setters change a file's text before any step reads it.
    let is_set = from.is_none() && !matches!(cause.by, By::Hash) && sources.is_changed_by_setter(origin);
    let by = if is_set { By::Setter } else { cause.by };
    Write { by, origin, from, value, place: (root.clone(), Path(path.into())) }
}

/// Returns the line to show for a value that a step has written, and the line that it was copied from.
fn lines_of(cause: &Cause, new: &Value) -> (Origin, Option<Origin>) {
    let own = if new.origin == Origin::UNKNOWN { cause.origin } else { new.origin };
    match (&cause.method, cause.by) {
        (_, By::Var | By::Reference) => (own, Some(own)),
        // A value within a copied collection, or one that a JSON patch has moved, still has the origin of its source.
        (Method::Copy(_), By::Patch | By::Replacement) if own != cause.origin => (cause.origin, Some(own)),
        _ => (own, source_of(cause, new).map(|source| source.origin).filter(|&origin| origin != Origin::UNKNOWN)),
    }
}

/// Returns the copied value that a written one stems from: an equal one, else one that is a part of it.
fn source_of<'c>(cause: &'c Cause, new: &Value) -> Option<&'c Value> {
    let is_part = |source: &&Value| {
        new.text().zip(source.text()).is_some_and(|(new, part)| !part.is_empty() && new.contains(part))
    };
    match cause.sources() {
        [only] if cause.by == By::Replacement => Some(only),
        sources => sources.iter().find(|source| *source == new).or_else(|| sources.iter().find(is_part)),
    }
}
