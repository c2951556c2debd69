//! Changes fields of what an overlay builds, by edits to the source files.
//!
//! The rule is that an edit changes just those fields in the overlay, and nothing in a kustomization that does not
//! include it. Hashes and references may follow. No strategy is trusted to keep that rule: each is built in memory,
//! and the first that keeps it is taken.
//!
//! `request` learns the changes, `planner` tries each `strategy` on a `draft`, and `trial` and `compare` judge it.

mod change;
mod compare;
mod controllers;
mod deciding_line;
mod draft;
mod entries;
mod generators;
mod identity;
mod json_patch;
mod merge_patch;
mod new_patches;
mod notes;
mod overlay;
mod planner;
mod refusal;
mod renamed_images;
mod request;
mod strategy;
mod trial;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Arc;

use super::{Builder, Repository, Source, SourceMap};
use crate::diagnostic::{Diagnostic, Result};
use crate::yaml::{self, Origin};
use planner::Planner;
use trial::Snapshot;

pub use controllers::{ControllerBuild, Controllers};
pub use renamed_images::renamed_images;
pub use request::{BuiltOverlay, Request, builder, read_kustomization};
pub use trial::Effect;

/// A line of a file.
#[derive(Clone, Default)]
pub struct Place {
    pub file: String,
    pub line: usize,
}

impl Place {
    fn of(sources: &SourceMap, origin: Origin) -> Option<Self> {
        sources.locate(origin).map(|location| Self { file: location.file.name.clone(), line: location.line })
    }
}

/// Where the change to one field of one built resource has been written.
pub struct Placement {
    /// The canonical path of the overlay.
    pub folder: PathBuf,
    pub resource: usize,
    pub path: yaml::Path,
    pub place: Place,
}

/// The edits that make the requested changes. Nothing has been saved.
#[derive(Default)]
pub struct Outcome {
    /// Each edited file as it was, with its new text.
    pub files: Vec<(Arc<Source>, String)>,
    pub placements: Vec<Placement>,
    /// The name of each other kustomization or target that includes an edited overlay, with the effect on it.
    pub includers: Vec<(String, Effect)>,
    pub notes: Vec<Diagnostic>,
    /// Whether any file of the builds mentions a Secret.
    pub may_hold_secrets: bool,
}

/// Finds the edits for all requests, which must have been built with `builder`.
pub fn plan(
    builder: &Builder,
    repository: &Repository,
    controllers: &dyn Controllers,
    requests: &[Request],
) -> Result<Outcome> {
    let may_hold_secrets = builder.sources().may_hold_secrets();
    let mut snapshot = Snapshot::new(builder.duplicate());
    let (mut planned, mut originals) = (Vec::new(), BTreeMap::new());
    for (request, index) in requests.iter().filter_map(|it| Some((it, repository.index_of(&it.overlay.folder)?))) {
        snapshot.remember(index, request.overlay.built.clone());
        planned.push((index, request.changes.clone()));
        originals.insert(index, request.overlay.resources());
    }
    // A base comes before its overlays, which may then need no edit of their own.
    planned.sort_by_cached_key(|(index, _)| repository.with_included([*index]).len());

    let mut planner = Planner {
        repository,
        controllers,
        overlays: planned.iter().map(|(index, _)| *index).collect(),
        snapshot,
        texts: BTreeMap::new(),
        effects: BTreeMap::new(),
        outcome: Outcome::default(),
    };
    for (position, (index, changes)) in planned.iter().enumerate() {
        let edited = planner.edit(*index, originals[index], changes.clone(), &planned[position + 1..]);
        edited.map_err(|error| located(builder, error))?;
    }

    let Planner { texts, effects, mut outcome, .. } = planner;
    for (real, text) in texts {
        let file = builder.read(&real)?;
        if file.bytes != text.as_bytes() {
            outcome.files.push((file, text));
        }
    }
    let others = effects.into_iter().filter(|(index, _)| planned.iter().all(|(own, _)| own != index));
    let others = others.map(|(at, effect)| (builder.name_of(&repository.kustomizations[at].folder), effect));
    outcome.includers.splice(..0, others);
    Ok(Outcome { may_hold_secrets, ..outcome })
}

/// Gives an error of a build its file and line.
fn located(builder: &Builder, error: Diagnostic) -> Diagnostic {
    builder.sources().locate_all(vec![error.clone()]).pop().unwrap_or(error)
}
