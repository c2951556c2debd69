//! Finds, for each change to one overlay, the first strategy that keeps the rule.
//!
//! All changes are tried at once, so that the usual run takes one rebuild. After a failure, the changes that are to
//! blame go on to their next strategy. Where it is unclear which those are, half of them are tried alone.

use std::collections::BTreeMap;
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use super::change::{Change, get};
use super::compare::{Comparison, Progress, Tolerance, compare};
use super::controllers::{self, Controllers, Verdict};
use super::draft::Draft;
use super::new_patches::NewPatches;
use super::overlay::{Overlay, files_of_bases};
use super::refusal::{Obstacle, Obstacles};
use super::strategy::{STRATEGIES, Strategy};
use super::trial::{Effect, Snapshot, Trial};
use super::{Outcome, Place, Placement, entries, generators, notes};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kustomize::Repository;
use crate::kustomize::model::Resource;
use crate::yaml::{Origin, Step};

struct Task {
    change: Change,
    /// The position of its present strategy among all.
    attempt: usize,
    /// The line that the present strategy has edited.
    place: Option<Place>,
    obstacles: Obstacles,
}

impl Task {
    fn strategy(&self) -> Option<Strategy> {
        STRATEGIES.get(self.attempt).copied()
    }

    fn reject(&mut self, obstacle: Obstacle) {
        self.obstacles.add(obstacle, self.strategy().is_some_and(Strategy::edits_line));
        self.attempt += 1;
    }
}

/// The state of one command across its overlays.
pub struct Planner<'p> {
    pub repository: &'p Repository,
    pub controllers: &'p dyn Controllers,
    /// The indexes of all the overlays that the command edits.
    pub overlays: Vec<usize>,
    /// The files with the edits that have been accepted.
    pub snapshot: Snapshot,
    pub texts: BTreeMap<PathBuf, String>,
    pub effects: BTreeMap<usize, Effect>,
    pub outcome: Outcome,
}

/// The work on one overlay.
struct Run<'r> {
    index: usize,
    files_of_bases: Vec<PathBuf>,
    later: &'r [(usize, Vec<Change>)],
    tasks: Vec<Task>,
    /// Whether each of several resources is to get the same label or namespace.
    changes_all_alike: bool,
    /// How many tasks, from the first, the next trial takes.
    batch: usize,
}

impl Planner<'_> {
    /// Makes the changes to the `original` build of the overlay at `index`. `later` has those that other overlays are
    /// yet to get.
    pub fn edit(
        &mut self,
        index: usize,
        original: &[Resource],
        changes: Vec<Change>,
        later: &[(usize, Vec<Change>)],
    ) -> Result<()> {
        self.snapshot.build(self.repository, &[index]);
        let changes = self.remaining(index, original, changes)?;
        let changes_all_alike = entries::change_all_alike(&changes, self.resources(index)?);
        let task = |change| Task { change, attempt: 0, place: None, obstacles: Obstacles::default() };
        let tasks: Vec<Task> = changes.into_iter().map(task).collect();
        let mut run = Run {
            index,
            files_of_bases: files_of_bases(self.repository, index),
            later,
            changes_all_alike,
            batch: tasks.len(),
            tasks,
        };
        let resources = self.resources(index)?;
        for Task { change, .. } in &run.tasks {
            generators::ensure_not_encrypted(&resources[change.resource], change)?;
        }
        while !run.tasks.is_empty() {
            run.batch = run.batch.clamp(1, run.tasks.len());
            if let Some(texts) = self.draft(&mut run)? {
                self.try_out(&mut run, texts)?;
            }
        }
        Ok(())
    }

    /// Returns the changes that the edits to earlier overlays have not made already.
    fn remaining(&self, index: usize, original: &[Resource], changes: Vec<Change>) -> Result<Vec<Change>> {
        let resources = self.resources(index)?;
        let tolerant: Vec<_> = changes.iter().map(|change| (change, Tolerance::AnyPosition)).collect();
        let progress = compare(original, resources, &tolerant).ok_or_else(|| self.lost(index))?.progress;
        let pending = changes.into_iter().zip(progress).filter(|(_, progress)| *progress != Progress::Done);
        let pending: Vec<Change> = pending.map(|(change, _)| change).collect();
        // An index means another item once its list has grown or shrunk.
        let has_moved = |change: &Change| {
            let length = |all: &[Resource], list| get(&all[change.resource].root, list).map(|it| it.items().len());
            let items = (0..change.path.len()).filter(|&depth| matches!(change.path[depth], Step::Index(_)));
            items.map(|depth| &change.path[..depth]).any(|list| length(original, list) != length(resources, list))
        };
        if pending.iter().any(has_moved) { Err(self.lost(index)) } else { Ok(pending) }
    }

    fn resources(&self, index: usize) -> Result<&[Resource]> {
        self.snapshot.resources(index).ok_or_else(|| self.lost(index))
    }

    fn lost(&self, index: usize) -> Diagnostic {
        let name = self.snapshot.builder.name_of(&self.repository.kustomizations[index].folder);
        Diagnostic::new(Code::CannotEditOverlay, format!("the edit to another overlay changes what {name} consists of"))
            .hint("edit each overlay with a command of its own")
    }

    fn overlay<'o>(&'o self, index: usize, files_of_bases: &'o [PathBuf]) -> Result<Overlay<'o>> {
        Ok(Overlay::new(&self.snapshot.builder, self.repository, index, self.resources(index)?, files_of_bases))
    }

    /// Applies the present strategy of each task in the batch. Returns none if that has to start again.
    fn draft(&self, run: &mut Run) -> Result<Option<BTreeMap<PathBuf, String>>> {
        let overlay = self.overlay(run.index, &run.files_of_bases)?;
        let (mut draft, mut patches) = (Draft::new(&overlay), NewPatches::default());
        // A line that serves several of the fields is edited once.
        let mut edited_lines = FxHashMap::default();
        for task in &mut run.tasks[..run.batch] {
            task.place = None;
            while task.place.is_none() {
                let Some(strategy) = task.strategy() else {
                    return Err(task.obstacles.explain(&overlay, &task.change));
                };
                if strategy == Strategy::ForAll && !run.changes_all_alike {
                    task.attempt += 1;
                    continue;
                }
                if strategy.moves_value()
                    && let Err(error) = generators::ensure_not_ignored(&overlay, &task.change)
                {
                    task.reject(Obstacle::Error(error));
                    continue;
                }
                let origin = deciding_origin(overlay.resources, &task.change);
                let line = origin.filter(|_| strategy.edits_line() && strategy != Strategy::FromAbove);
                let key = line.map(|origin| (origin, task.change.new_value().cloned()));
                let known = key.as_ref().and_then(|key| edited_lines.get(key)).cloned();
                match known.map_or_else(|| strategy.apply(&mut draft, &mut patches, &task.change), |it| Ok(Some(it))) {
                    Ok(None) => task.attempt += 1,
                    Ok(Some(place)) => {
                        edited_lines.extend(key.map(|key| (key, place.clone())));
                        task.place = Some(place);
                    }
                    // The draft may hold half of the edit.
                    Err(error) => {
                        task.reject(Obstacle::Error(error));
                        return Ok(None);
                    }
                }
            }
        }
        let texts = patches.write(&mut draft).and_then(|()| draft.into_texts());
        Ok(texts.map_err(|error| run.reject_or_halve(Obstacle::Error(error))).ok())
    }

    /// Builds the edited texts, and either accepts them or moves the run on.
    fn try_out(&mut self, run: &mut Run, texts: BTreeMap<PathBuf, String>) -> Result<()> {
        let mut trial = Trial::new(self.repository, &self.snapshot, texts);
        trial.after.build(self.repository, &[run.index]);
        let before = self.resources(run.index)?;
        let error = trial.after.new_error(&self.snapshot, run.index);
        let after = trial.after.resources(run.index).filter(|_| error.is_none());
        let Some(comparison) = after.and_then(|after| compare(before, after, &run.changes(run.batch))) else {
            run.reject_or_halve(error.map_or(Obstacle::ResourcesChange, Obstacle::Error));
            return Ok(());
        };
        if run.reject_failures(before, &comparison) {
            return Ok(());
        }
        let verdict = match trial.check_others(&mut self.snapshot, run.index, run.later) {
            Ok(effects) => self.check_controllers(&trial)?.map(|deployers| (effects, deployers)),
            Err(objection) => Err(objection),
        };
        match verdict {
            Err(objection) => run.reject_or_halve(Obstacle::Other(objection)),
            Ok((effects, deployers)) => {
                self.record(run, &comparison.progress, &trial.after)?;
                for (index, effect) in effects {
                    self.effects.entry(index).and_modify(|known| *known = effect.max(*known)).or_insert(effect);
                }
                self.outcome.includers = deployers;
                self.texts.extend(trial.texts);
                self.snapshot = trial.after;
            }
        }
        Ok(())
    }

    /// Judges the accepted edits together with a trial's, since the controllers' builds start from the saved files.
    fn check_controllers(&self, trial: &Trial) -> Result<Verdict> {
        let edited: Vec<PathBuf> = self.texts.keys().chain(trial.texts.keys()).cloned().collect();
        let builds = self.controllers.builds_reading(&edited, &trial.after.builder)?;
        Ok(controllers::check(self.repository, &builds, &self.overlays, &edited))
    }

    /// Takes the finished tasks out of the run, and notes where each has been written.
    fn record(&mut self, run: &mut Run, progress: &[Progress], after: &Snapshot) -> Result<()> {
        let overlay = self.overlay(run.index, &run.files_of_bases)?;
        let (mut placements, mut remarks) = (Vec::new(), Vec::new());
        for (position, (mut task, &progress)) in std::mem::take(&mut run.tasks).into_iter().zip(progress).enumerate() {
            if progress == Progress::Uncovered {
                task.attempt = 0;
            }
            if progress != Progress::Done {
                run.tasks.push(task);
                continue;
            }
            let strategy = task.strategy().filter(|_| position < run.batch);
            remarks.extend(strategy.and_then(|strategy| notes::about(&overlay, &task.change, strategy)));
            let deciding = || Place::of(overlay.builder.sources(), deciding_origin(overlay.resources, &task.change)?);
            // A line that has been added is known only from the new build.
            let added = || {
                let new = get(&after.resources(run.index)?[task.change.resource].root, &task.change.path)?;
                Place::of(after.builder.sources(), Some(new).filter(|&it| task.change.new_value() == Some(it))?.origin)
            };
            let added = strategy.filter(|strategy| !strategy.edits_line()).and_then(|_| added());
            let place = added.or(strategy.and(task.place.take())).or_else(deciding).unwrap_or_default();
            let Change { resource, path, .. } = task.change;
            placements.push(Placement { folder: overlay.folder().into(), resource, path, place });
        }
        let remarks = overlay.builder.sources().locate_all(remarks);
        self.outcome.placements.extend(placements);
        self.outcome.notes.extend(remarks);
        run.batch = run.batch.saturating_mul(2);
        Ok(())
    }
}

impl Run<'_> {
    /// Returns all changes. Those past the first `tried` may come about through an edit that is made for another.
    fn changes(&self, tried: usize) -> Vec<(&Change, Tolerance)> {
        let tolerance = |position, task: &Task| match task.strategy() {
            Some(strategy) if position < tried => strategy.tolerance(&task.change),
            _ => Tolerance::Exact,
        };
        self.tasks.iter().enumerate().map(|(position, task)| (&task.change, tolerance(position, task))).collect()
    }

    fn reject_or_halve(&mut self, obstacle: Obstacle) {
        match &mut self.tasks[..self.batch] {
            [only] => only.reject(obstacle),
            _ => self.batch /= 2,
        }
    }

    /// Moves the run on, and returns true, if a trial has missed a change or has changed something else.
    fn reject_failures(&mut self, before: &[Resource], Comparison { progress, side_effects }: &Comparison) -> bool {
        let batch = &mut self.tasks[..self.batch];
        let obstacle = |(resource, path): &(usize, _)| Obstacle::SideEffect(*resource, Clone::clone(path));
        let by_resource: FxHashMap<usize, _> = side_effects.iter().map(|effect| (effect.0, effect)).collect();
        let by_origin: FxHashMap<Origin, _> =
            side_effects.iter().filter_map(|it| Some((get(&before[it.0].root, &it.1)?.origin, it))).collect();
        let mut seen = FxHashSet::default();
        let has_several: FxHashSet<usize> =
            batch.iter().map(|it| it.change.resource).filter(|&it| !seen.insert(it)).collect();
        let is_patch = |task: &Task| matches!(task.strategy(), Some(Strategy::MergePatch(_) | Strategy::NewPatch(..)));
        let are_all_patches = batch.iter().all(is_patch);
        let mut has_rejected = false;
        for (task, &progress) in batch.iter_mut().zip(progress) {
            let resource = task.change.resource;
            let of_line = deciding_origin(before, &task.change).and_then(|origin| by_origin.get(&origin));
            let of_resource =
                by_resource.get(&resource).filter(|_| are_all_patches && !has_several.contains(&resource));
            match of_line.filter(|_| task.strategy() == Some(Strategy::Line)).or(of_resource) {
                _ if progress == Progress::Missed => task.reject(Obstacle::Overridden),
                Some(effect) => task.reject(obstacle(effect)),
                None => continue,
            }
            has_rejected = true;
        }
        if let Some(first) = side_effects.first().filter(|_| !has_rejected) {
            self.reject_or_halve(obstacle(first));
        }
        has_rejected || !side_effects.is_empty()
    }
}

fn deciding_origin(resources: &[Resource], change: &Change) -> Option<Origin> {
    change.old_value(&resources[change.resource]).map(|old| old.origin).filter(|&origin| origin != Origin::UNKNOWN)
}
