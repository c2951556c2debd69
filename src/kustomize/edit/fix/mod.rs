//! `edit fix`: moves deprecated fields to their successors, and turns a JSON `replace` of a missing key into `add`.
//!
//! A change is kept only if every build that reads the file keeps its bytes.

mod builds;
mod draft;
mod moves;
mod operations;

use std::path::{Path, PathBuf};

use super::document::read_model;
use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::krm::kustomization::Kustomization;
use crate::kustomize::Options;
use crate::system::{FileSystem, cannot_read, normalize};
use crate::yaml::{self, NodeId};
use builds::{Baseline, Texts};
use draft::Draft;
use moves::Move;
use operations::Replace;

/// A file that `fix` may change.
pub struct FixedFile {
    /// The path from the working directory.
    pub name: String,
    /// The canonical path.
    pub real: PathBuf,
    pub old: String,
    /// What each change has replaced, and with what.
    pub changes: Vec<(&'static str, &'static str)>,
    draft: Draft,
}

impl FixedFile {
    fn read(files: &dyn FileSystem, path: &Path) -> Result<Self> {
        let name = normalize(path).to_string_lossy().into_owned();
        let real = files.canonicalize(path).map_err(|error| cannot_read(&name, &error))?;
        let old = files.read_text(&name, &real)?;
        Ok(Self { draft: Draft::parse(&name, old.clone())?, name, real, old, changes: Vec::new() })
    }

    pub fn new_text(&self) -> &str {
        self.draft.text()
    }

    /// Points a note at a node of the present text.
    fn note_at(&self, note: Diagnostic, node: NodeId) -> Diagnostic {
        let note = note.with_severity(Severity::Note).hide_source_line(true);
        match self.draft.tree.position(self.draft.tree.key_of(node).unwrap_or(node)) {
            Some((_, position)) => note.at_position(&self.name, position),
            None => note,
        }
    }
}

/// Fixes the kustomization file `name` of the working directory, and the patch files that it lists. Returns the files,
/// of which that one is the first, and a note for each thing that is left. `wants_vars` makes the note on `vars` a
/// warning.
pub fn fix(options: &Options, name: &str, wants_vars: bool) -> Result<(Vec<FixedFile>, Vec<Diagnostic>)> {
    let own = FixedFile::read(&*options.file_system, Path::new(name))?;
    let model = read_model(&own.draft.tree, own.draft.root, name)?;
    let mut run = Fix { options, files: vec![own], baseline: None, left: Vec::new() };
    run.read_patch_files(&model);
    let mut notes = Vec::new();
    for index in 0..run.files.len() {
        notes.extend(run.fix_operations(index)?);
    }
    for step in &moves::TOP_LEVEL {
        run.try_move(step, yaml::Path::default())?;
    }
    for entry in ["configMapGenerator", "secretGenerator"].map(|key| run.files[0].draft.items(key)).concat() {
        run.try_move(&moves::ENV, entry)?;
    }

    notes.extend(builds::included_replacements(options, &run.paths()));
    let own = &run.files[0];
    for (map, key, note) in run.left {
        notes.extend(own.draft.entry(&map, key).map(|(_, node)| own.note_at(note, node)));
    }
    if let Some((_, vars)) = own.draft.entry(&yaml::Path::default(), "vars") {
        let note = Diagnostic::new(Code::NotFixed, "left `vars`, since `replacements` cannot do all that they do");
        let note = own.note_at(note.hint("write a replacement for each, and check it with `inlay diff`"), vars);
        notes.push(note.with_severity(if wants_vars { Severity::Warning } else { Severity::Note }));
    }
    Ok((run.files, notes))
}

struct Fix<'o> {
    options: &'o Options,
    files: Vec<FixedFile>,
    /// The builds, once a change needs them.
    baseline: Option<Baseline>,
    /// The fields that stay, each with the path of its mapping and its note.
    left: Vec<(yaml::Path, &'static str, Diagnostic)>,
}

impl Fix<'_> {
    /// Reads the local patch files that have a `replace`. What cannot be read is for the build to report.
    fn read_patch_files(&mut self, model: &Kustomization) {
        for entry in model.patches.iter().chain(&model.patches_json_6902).filter(|entry| entry.target.is_some()) {
            if let Ok(file) = FixedFile::read(&*self.options.file_system, Path::new(&*entry.path))
                && !operations::in_patch_file(&file.draft).is_empty()
                && self.files.iter().all(|known| known.real != file.real)
            {
                self.files.push(file);
            }
        }
    }

    fn paths(&self) -> Vec<PathBuf> {
        self.files.iter().map(|file| file.real.clone()).collect()
    }

    fn baseline(&mut self) -> Result<&Baseline> {
        let baseline = self.baseline.take().map_or_else(|| Baseline::new(self.options, &self.paths()), Ok)?;
        Ok(self.baseline.insert(baseline))
    }

    /// Returns the present texts, with `draft` in the place of one file.
    fn texts_with(&self, index: usize, draft: &Draft) -> Texts {
        let text = |at: usize| if at == index { draft.text() } else { self.files[at].new_text() };
        (0..self.files.len()).map(|at| (self.files[at].real.clone(), text(at).into())).collect()
    }

    fn try_move(&mut self, step: &Move, map: yaml::Path) -> Result<()> {
        if self.files[0].draft.entry(&map, step.from).is_none() {
            return Ok(());
        }
        let mut outcome = step.apply(&self.files[0].draft, &map);
        if let Ok(draft) = &outcome {
            let (texts, keys) = (self.texts_with(0, draft), Kustomization::in_tree(&draft.tree, draft.root).0.keys);
            // kustomize refuses a file that has lost its last key, so even a synonym then needs the builds.
            if !step.is_synonym || keys.is_empty() {
                let baseline = self.baseline()?;
                outcome = baseline.gap.clone().map_or_else(|| baseline.ensure_unchanged(&texts), Err).and(outcome);
            }
        }
        match outcome {
            Ok(draft) => {
                self.files[0].draft = draft;
                self.files[0].changes.push((step.from, step.to));
            }
            Err(reason) => self.left.push((map, step.from, left(&format!("`{}`", step.from), &reason))),
        }
        Ok(())
    }

    /// Turns each `replace` of a missing key in one file into `add`. Returns the note if they must stay.
    fn fix_operations(&mut self, index: usize) -> Result<Option<Diagnostic>> {
        let draft = &mut self.files[index].draft;
        let all = if index == 0 { operations::in_kustomization(draft) } else { operations::in_patch_file(draft) };
        if all.is_empty() {
            return Ok(None);
        }
        let lines = self.reported_lines(index, &[])?;
        let mut wrong = Vec::new();
        for (position, operation) in all.iter().enumerate().filter(|(_, it)| lines.contains(&it.line)) {
            // A build reports only a line. If others share it, this one is at fault if it is reported without them.
            let others = all.iter().enumerate().filter(|(at, it)| *at != position && it.line == operation.line);
            let others: Vec<&Replace> = others.map(|(_, other)| other).collect();
            let keys: Vec<&Replace> = others.iter().copied().filter(|other| !other.may_be_item).collect();
            if others.is_empty()
                || (!operation.may_be_item && self.reported_lines(index, &keys)?.contains(&operation.line))
            {
                wrong.push(operation);
            }
        }
        if wrong.is_empty() {
            return Ok(None);
        }
        let draft = operations::with_adds(&self.files[index].draft, wrong.iter().copied())?;
        let texts = self.texts_with(index, &draft);
        if let Err(reason) = self.baseline()?.ensure_unchanged(&texts) {
            let note = left(&format!("a `replace` of a missing key in {}", self.files[index].name), &reason);
            return Ok(Some(note.with_severity(Severity::Note)));
        }
        self.files[index].draft = draft;
        self.files[index].changes.extend(wrong.iter().map(|_| ("op: replace", "op: add")));
        Ok(None)
    }

    /// Returns the lines of a file at which the builds find a `replace` of a missing key, once `fixed` are `add`.
    fn reported_lines(&mut self, index: usize, fixed: &[&Replace]) -> Result<Vec<usize>> {
        let texts = self.texts_with(index, &operations::with_adds(&self.files[index].draft, fixed.iter().copied())?);
        let places = self.baseline()?.missing_key_replacements(&texts);
        Ok(places.into_iter().filter(|(file, _)| *file == self.files[index].real).map(|(_, line)| line).collect())
    }
}

fn left(what: &str, reason: &Diagnostic) -> Diagnostic {
    Diagnostic::new(Code::NotFixed, format!("left {what}, since {}", reason.message)).optional_hint(reason.hint_text())
}
