//! Finding the YAML and JSON files in a folder.

mod excludes;
mod tracked;

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, mpsc};

use ignore::{DirEntry, WalkBuilder};
use rustc_hash::FxHashSet;

use super::input::cannot_read;
use super::{Diagnostic, Result};
pub use excludes::Excludes;
use tracked::tracked_despite_rules;

pub struct Manifest {
    /// Starts with the folder as it was given.
    pub path: PathBuf,
    /// Absolute, with no link in it.
    pub real: PathBuf,
}

impl Manifest {
    /// Orders as paths do, a part at a time, but far more quickly.
    fn rank(&self) -> Vec<u8> {
        let bytes = self.path.as_os_str().as_encoded_bytes();
        bytes.iter().map(|&byte| if std::path::is_separator(byte.into()) { 0 } else { byte }).collect()
    }
}

#[derive(Default)]
pub struct Walked {
    /// In order of their paths.
    pub manifests: Vec<Manifest>,
    /// One for each folder that cannot be read.
    pub errors: Vec<Diagnostic>,
    /// About a file that was skipped though it may be tracked.
    pub doubt: Option<Diagnostic>,
}

/// The paths of [`walk`], or its first error.
pub fn manifests_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let Walked { manifests, errors, .. } = walk(folder, &Excludes::default())?;
    errors.into_iter().next().map_or_else(|| Ok(manifests.into_iter().map(|file| file.path).collect()), Err)
}

/// Skips what git ignores, what `.krmignore` or `excludes` names, and hidden folders. It follows
/// no link that leaves `folder`.
pub fn walk(folder: &Path, excludes: &Excludes) -> Result<Walked> {
    let real = folder.canonicalize().map_err(|error| cannot_read(&folder.display().to_string(), &error))?;
    let is_in_work_tree = real.ancestors().any(|folder| folder.join(".git").exists());
    let walker = Walker { folder, real, excludes, is_in_work_tree };
    let (mut walked, ignored) = walker.by_git_rules();
    let (mut missed, mut refusal) = (Vec::new(), None);
    let folders: BTreeSet<&Path> = ignored.iter().filter_map(|path| path.parent()).collect();
    for work_tree in folders.into_iter().filter_map(|folder| walker.work_tree_of(folder)).collect::<BTreeSet<_>>() {
        match tracked_despite_rules(work_tree) {
            Ok(paths) => missed.extend(paths.into_iter().filter(|path| is_manifest(path))),
            Err(why) => refusal = Some(why),
        }
    }
    if !missed.is_empty() {
        walked.manifests.extend(walker.only(&missed));
    }
    walked.manifests.sort_by_cached_key(Manifest::rank);
    walked.manifests.dedup_by(|a, b| a.path.as_os_str() == b.path.as_os_str());
    walked.doubt = refusal.and_then(|why| walker.doubt(&walked.manifests, &why));
    Ok(walked)
}

struct Walker<'w> {
    folder: &'w Path,
    real: PathBuf,
    excludes: &'w Excludes,
    is_in_work_tree: bool,
}

impl Walker<'_> {
    /// With all rules but git's. `goes_to` is told whether the path is a folder.
    fn builder(&self, goes_to: impl Fn(&Path, bool) -> bool + Send + Sync + 'static) -> WalkBuilder {
        let (folder, excludes) = (self.folder.to_path_buf(), self.excludes.clone());
        let mut builder = WalkBuilder::new(self.folder);
        // Outside a work tree, only the ignore files within the folder count.
        builder.standard_filters(false).parents(self.is_in_work_tree).add_custom_ignore_filename(".krmignore");
        builder.filter_entry(move |entry| {
            let (path, is_folder) = (entry.path(), entry.file_type().is_some_and(|kind| kind.is_dir()));
            let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
            let is_candidate = if is_folder { !is_hidden && !is_chart_templates(path) } else { is_manifest(path) };
            is_candidate && !excludes.skips(path, is_folder, &folder) && goes_to(path, is_folder)
        });
        builder
    }

    /// Also gives what those rules kept out, so that git is run only if there is any.
    fn by_git_rules(&self) -> (Walked, Vec<PathBuf>) {
        let (has_git, mut rules) = (self.is_in_work_tree, self.builder(|_, _| true));
        rules.git_ignore(true).git_exclude(has_git).git_global(has_git).require_git(has_git);
        let (rules, (sender, ignored)) = (Mutex::new(rules.build_matchers()), mpsc::channel());
        let is_ignored = move |path: &Path, is_folder| {
            let mut rules = rules.lock().ok()?;
            let rules = rules.first_mut()?;
            let is_ignored = rules.matched(below(rules.root(), path)?, is_folder).is_ignore();
            is_ignored.then(|| sender.send(path.to_path_buf()))
        };
        let mut walked = Walked::default();
        for entry in self.builder(move |path, is_folder| is_ignored(path, is_folder).is_none()).build() {
            match entry {
                Ok(entry) => walked.manifests.extend(self.manifest(entry)),
                Err(error) => walked.errors.push(self.unreadable(&error)),
            }
        }
        (walked, ignored.try_iter().collect())
    }

    /// Where git is to be asked about a folder of the walk: at the top, or in a submodule.
    fn work_tree_of<'p>(&self, folder: &'p Path) -> Option<&'p Path> {
        let mut within = folder.ancestors().take_while(|way| way.starts_with(self.folder));
        within.find(|&way| if way == self.folder { self.is_in_work_tree } else { way.join(".git").exists() })
    }

    fn unreadable(&self, error: &ignore::Error) -> Diagnostic {
        let path = if let ignore::Error::WithPath { path, .. } = error { path } else { self.folder };
        // The walker's own message has the path twice more.
        let why = error.io_error().map_or_else(|| error.to_string(), |error| error.kind().to_string());
        cannot_read(&path.display().to_string(), &why).hint("skip it with --exclude or a .krmignore")
    }

    /// Those of `paths` that only git's rules keep out.
    fn only(&self, paths: &[PathBuf]) -> impl Iterator<Item = Manifest> {
        let ways: FxHashSet<PathBuf> = paths.iter().flat_map(|path| path.ancestors()).map(PathBuf::from).collect();
        self.builder(move |path, _| ways.contains(path)).build().flatten().filter_map(|entry| self.manifest(entry))
    }

    fn doubt(&self, found: &[Manifest], why: &str) -> Option<Diagnostic> {
        let mut all = self.builder(|_, _| true).build().flatten().filter_map(|entry| self.manifest(entry));
        let skipped = all.find(|file| found.binary_search_by_key(&file.rank(), Manifest::rank).is_err())?;
        let message = format!(
            "files that git's ignore rules name, such as {}, are skipped even if they are tracked: {why}",
            skipped.path.display()
        );
        Some(Diagnostic::new(message).hint("name a tracked file as a path, or make git work here"))
    }

    fn manifest(&self, entry: DirEntry) -> Option<Manifest> {
        let kind = entry.file_type()?;
        let real = if kind.is_symlink() {
            entry.path().canonicalize().ok().filter(|target| target.starts_with(&self.real) && target.is_file())?
        } else {
            self.real.join(below(self.folder, entry.path()).filter(|_| kind.is_file())?)
        };
        Some(Manifest { path: entry.into_path(), real })
    }
}

/// As `strip_prefix`, for a path that a walk has made by adding names. Going a part at a time is far slower.
fn below<'p>(folder: &Path, path: &'p Path) -> Option<&'p Path> {
    let by_text = || path.to_str()?.strip_prefix(folder.to_str()?)?.strip_prefix('/').map(Path::new);
    by_text().or_else(|| path.strip_prefix(folder).ok())
}

fn is_manifest(path: &Path) -> bool {
    let is_yaml = |extension: &OsStr| ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known));
    path.extension().is_some_and(is_yaml)
        || path.file_name().is_some_and(|name| name == "Kptfile" || name == "Kustomization")
}

/// A chart's templates are Go templates, not YAML.
fn is_chart_templates(path: &Path) -> bool {
    path.ends_with("templates") && path.with_file_name("Chart.yaml").is_file()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_below_a_folder_is_what_strip_prefix_gives() {
        for folder in ["", ".", "./", "/", "a", "a/", "a//", "./a/.", "../a", "/é"].map(Path::new) {
            for name in ["x.yaml", ".x.yaml", "a/x.yaml"].map(Path::new) {
                assert_eq!(below(folder, &folder.join(name)), Some(name), "{folder:?}");
            }
        }
        assert_eq!(below(Path::new("a"), Path::new("ab/x.yaml")), None);
    }
}
