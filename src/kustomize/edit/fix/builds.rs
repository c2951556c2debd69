//! Builds, in memory, every kustomization that reads the files which `fix` changes.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::kustomize::{Builder, Built, Options, Repository};
use crate::system::EditedFiles;

/// The new texts of files, by canonical path.
pub type Texts = BTreeMap<PathBuf, String>;

/// The builds that must keep their bytes.
pub struct Baseline {
    options: Options,
    /// Each folder that builds, with its output.
    outputs: Vec<(PathBuf, Vec<String>)>,
    /// Why the builds cannot vouch for a change, if they cannot.
    pub gap: Option<Diagnostic>,
}

impl Baseline {
    /// Builds the kustomization of the working directory, and all that include it or read one of `files`.
    pub fn new(options: &Options, files: &[PathBuf]) -> Result<Self> {
        let options = unrestricted(options);
        let builder = Builder::new(options.clone());
        let here = Path::new(".");
        let own = options.file_system.canonicalize(here).map_err(|error| crate::system::cannot_read(".", &error))?;
        let repository = Repository::load(&builder, Repository::search_root(&*options.file_system, &own))?;
        let readers = repository.readers_of(files).into_iter().map(|index| &repository.kustomizations[index].folder);
        let others = readers.filter(|folder| **folder != own).cloned();
        let folders: Vec<PathBuf> = [own.clone()].into_iter().chain(others).collect();
        let builds = builder.map_in_parallel(folders.clone(), |folder| builder.build(&folder));

        let (mut outputs, mut skipped, mut failed) = (Vec::new(), None, None);
        for (folder, built) in folders.into_iter().zip(builds) {
            let gap = |error: &Diagnostic| {
                let name = if folder == own { "the kustomization".into() } else { builder.name_of(&folder) };
                let message = format!("{name} cannot be built here to check the change: {}", error.message);
                Diagnostic::new(Code::NotFixed, message).optional_hint(error.hint_text())
            };
            match (built.skip_reason(), &built.resources) {
                (Some(reason), _) => skipped = skipped.or_else(|| Some(gap(reason))),
                (None, Err(error)) => failed = failed.or_else(|| Some(gap(error))),
                (None, Ok(_)) => outputs.extend(output(&builder, &built).map(|output| (folder, output))),
            }
        }
        // A component may build only within others, and an includer that is broken has no bytes to keep.
        let gap = skipped.or(failed.filter(|_| outputs.is_empty()));
        Ok(Self { options, outputs, gap })
    }

    /// Fails, and says why, if a build would change with these texts.
    pub fn ensure_unchanged(&self, texts: &Texts) -> Result<()> {
        let (builder, builds) = self.rebuild(texts);
        let mut builds = self.outputs.iter().zip(&builds);
        let Some(((folder, _), built)) = builds.find(|((_, old), new)| output(&builder, new).as_ref() != Some(old))
        else {
            return Ok(());
        };
        let name = Some(builder.name_of(folder)).filter(|name| name != ".").unwrap_or("the kustomization".into());
        let effect = match (built.skip_reason(), &built.resources) {
            (Some(reason), _) => format!("{name} cannot be built in memory to check the change: {}", reason.message),
            (None, Ok(_)) => format!("{name} would build to other bytes"),
            (None, Err(error)) => format!("{name} would no longer build: {}", error.message),
        };
        Err(Diagnostic::new(Code::NotFixed, effect).hint("make the change by hand, and review it with `inlay diff`"))
    }

    /// Returns the file and the line of each JSON `replace` that creates its key in some build with these texts.
    pub fn missing_key_replacements(&self, texts: &Texts) -> Vec<(PathBuf, usize)> {
        let (builder, builds) = self.rebuild(texts);
        let hazards = builds.iter().flat_map(|built| &built.findings).filter(|it| it.code == Code::ReplaceMissingKey);
        let locations = hazards.filter_map(|hazard| builder.sources().locate(hazard.origin()));
        locations.filter_map(|location| Some((location.file.real.clone()?, location.line))).collect()
    }

    fn rebuild(&self, texts: &Texts) -> (Builder, Vec<Built>) {
        let contents = texts.iter().map(|(path, text)| (path.clone(), text.clone().into_bytes()));
        let file_system = Arc::new(EditedFiles::new(self.options.file_system.clone(), contents));
        let builder = Builder::new(Options { file_system, ..self.options.clone() });
        let builds = builder.map_in_parallel(self.outputs.iter().collect(), |(folder, _)| builder.build(folder));
        (builder, builds)
    }
}

/// The loosest rule lets the most kustomizations build, and what two rules both build has the same bytes.
fn unrestricted(options: &Options) -> Options {
    Options { restricts_loading: false, allowed: Vec::new(), ..options.clone() }
}

/// Returns a note for each `replace` of a missing key that the working directory's build has outside `own` files.
pub fn included_replacements(options: &Options, own: &[PathBuf]) -> Vec<Diagnostic> {
    let builder = Builder::for_one_build(unrestricted(options));
    let is_included = |hazard: &Diagnostic| {
        let file = builder.sources().locate(hazard.origin()).and_then(|location| location.file.real.clone());
        hazard.code == Code::ReplaceMissingKey && file.is_some_and(|file| !own.contains(&file))
    };
    let note = |hazard: Diagnostic| {
        Diagnostic::new(Code::NotFixed, "left a `replace` of a missing key, since the patch is not this file's own")
            .hint("run `inlay edit fix` in the folder of the base or the component, or write `op: add`")
            .at_origin(hazard.origin())
            .with_severity(Severity::Note)
    };
    let findings = builder.build(Path::new(".")).findings;
    builder.sources().locate_all(findings.into_iter().filter(is_included).map(note).collect())
}

fn output(builder: &Builder, built: &Built) -> Option<Vec<String>> {
    Some(builder.print(built.resources.as_ref().ok()?).into_iter().map(|document| document.text).collect())
}
