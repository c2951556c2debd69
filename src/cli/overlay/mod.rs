//! Runs `set`, `unset` and `set-image` on files, or with `--in` on what overlays build.

mod folders;
pub mod promotion;

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;
use rustc_hash::FxHashSet;

use super::args::SelectArgs;
use super::input::{Inputs, PathArgs};
use super::output::{OutputArgs, finish, overlay};
use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::edit::Editor;
use crate::kustomize::Builder;
use crate::kustomize::write_back::{self, BuiltOverlay, Request};
use crate::review::plan_edits;
use crate::system::progress;

#[derive(Args)]
pub struct InArgs {
    /// Changes what this kustomization builds, and nothing in one that does not include it. It may be repeated
    #[arg(long = "in", value_name = "DIR", conflicts_with_all = ["given", "exclude", "stdout"])]
    pub folders: Vec<PathBuf>,
}

/// An editing command in its two forms.
pub struct Edit<'e> {
    pub overlays: &'e InArgs,
    pub paths: &'e PathArgs,
    pub select: &'e SelectArgs,
    pub output: &'e OutputArgs,
    /// Loads the paths, and edits the files.
    pub on_files: &'e dyn Fn(&PathArgs, &mut Editor) -> Result<Inputs>,
    /// Edits the resources that an overlay builds.
    pub on_build: &'e dyn Fn(&mut Editor, &Builder, &BuiltOverlay) -> Result<()>,
    /// Whether an overlay among the paths means `--in` even if its own files match.
    pub prefers_builds: bool,
}

impl Edit<'_> {
    /// Runs the command. The caller has called [`OutputArgs::run`].
    pub fn run(&self, editor: &mut Editor) -> Result<ExitCode> {
        // The command is about to exit, so it need not wait for the builds to be freed.
        let builder = ManuallyDrop::new(write_back::builder(editor.file_system()));
        if self.overlays.folders.is_empty() {
            return self.run_on_paths(&builder, editor);
        }
        let requests = self.overlays.folders.iter().map(|folder| self.request(&builder, folder));
        self.write_back(&builder, requests.collect::<Result<_>>()?, editor)
    }

    fn request(&self, builder: &Builder, folder: &Path) -> Result<Request> {
        let selector = self.select.selector()?;
        let overlay = progress::during("building", || BuiltOverlay::new(builder, folder))?;
        overlay.request(builder, &selector, &|editor, overlay| (self.on_build)(editor, builder, overlay))
    }

    fn write_back(&self, builder: &Builder, mut requests: Vec<Request>, editor: &mut Editor) -> Result<ExitCode> {
        let mut seen = FxHashSet::default();
        requests.retain(|it| seen.insert(it.overlay.folder.clone()));
        for request in &requests {
            let name = builder.name_of(&request.overlay.folder);
            let named = |it: Diagnostic| if requests.len() > 1 { it.prefixed(&format!("in {name}, ")) } else { it };
            editor.report_all(request.diagnostics().into_iter().map(named).collect());
        }
        if editor.has_failed() {
            return Ok(ExitCode::FAILURE);
        }
        let requests = ManuallyDrop::new(requests);
        let outcome = progress::during("checking the edits", || plan_edits(builder, &requests))?;
        overlay::finish(&requests, outcome, self.output, editor)
    }

    /// Edits the files, unless an overlay's folder among the paths has no match of its own and so means `--in`.
    fn run_on_paths(&self, builder: &Builder, editor: &mut Editor) -> Result<ExitCode> {
        let on_files = (self.on_files)(self.paths, editor);
        let given = self.paths.given.iter().filter(|_| !self.output.stdout && self.paths.exclude.is_empty());
        let has_missed = is_miss(&on_files, editor);
        let may_matter = has_missed || (on_files.is_ok() && (self.prefers_builds || self.paths.given.len() > 1));
        let overlays = given.filter(|_| may_matter).map(|path| folders::overlay_at(builder, path, self.prefers_builds));
        let overlays: Vec<PathBuf> =
            if has_missed { overlays.flatten().collect() } else { overlays.collect::<Option<_>>().unwrap_or_default() };

        let prefers_builds = self.prefers_builds && folders::name_all_changed_files(builder, &overlays, editor);
        let means_in = |folder: &PathBuf| has_missed || prefers_builds || self.misses_in(folder, editor.sibling());
        let (inheriting, matching): (Vec<_>, Vec<_>) = overlays.into_iter().partition(means_in);
        let (mut requests, mut errors) = (Vec::new(), Vec::new());
        for folder in &inheriting {
            match self.request(builder, folder) {
                Ok(request) => requests.push(request),
                Err(error) => errors.push(error),
            }
        }
        // As among files, it is enough that one of the paths has a match.
        let has_match = requests.iter().any(|request| !is_miss(&Ok(()), &request.editor));
        if has_match {
            requests.retain(|request| !is_miss(&Ok(()), &request.editor));
        }
        if requests.is_empty() || !errors.is_empty() || !(has_match || has_missed) {
            editor.report_all(if has_missed { errors } else { Vec::new() });
            return finish(&on_files?, self.output, editor);
        }
        for folder in &matching {
            requests.push(self.request(builder, folder)?);
        }
        *editor = editor.restarted();
        self.write_back(builder, requests, editor)
    }

    fn misses_in(&self, folder: &Path, mut editor: Editor) -> bool {
        let paths = PathArgs { exclude: Vec::new(), given: vec![folder.into()] };
        is_miss(&(self.on_files)(&paths, &mut editor), &editor)
    }
}

/// Whether an edit has failed only because nothing matched.
fn is_miss<T>(outcome: &Result<T>, editor: &Editor) -> bool {
    let reported = if editor.has_failed() { editor.journal().diagnostics() } else { Vec::new() };
    let mut errors = reported.into_iter().chain(outcome.as_ref().err()).filter(|it| it.severity == Severity::Error);
    (editor.has_failed() || outcome.is_err())
        && errors.all(|error| matches!(error.code, Code::NoResource | Code::MissingField | Code::ImageNotFound))
}
