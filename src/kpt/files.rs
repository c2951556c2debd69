//! The files that functions work on, each in the package that its path is relative to.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::annotations::{Claim, Place};
use super::paths;
use super::resource::flaw_at;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::krm::{FileRef, ResourceId, Resources};
use crate::yaml::{NodeId, SourceId};

pub struct File {
    /// As the user would write it.
    pub name: String,
    /// With no links in it; none for a stream.
    pub real: Option<PathBuf>,
    /// What it is to hold.
    pub source: SourceId,
    /// What it held; none for a new file.
    pub read: Option<SourceId>,
    pub(super) home: usize,
    /// From its package's folder.
    pub(super) path: String,
}

/// A package, or a folder that `eval` treats as one.
struct Home {
    name: PathBuf,
    real: PathBuf,
    files: Vec<usize>,
    /// Itself, and the packages within it.
    family: Range<usize>,
}

/// A resource that a function may be given.
#[derive(Clone)]
pub(super) struct Item {
    pub id: ResourceId,
    pub file: usize,
    pub place: Place,
}

/// The packages that a step works on.
pub(super) struct PackageScope {
    pub homes: Range<usize>,
    /// The one that new resources go to.
    pub own: usize,
}

#[derive(Default)]
pub struct Files {
    pub all: Vec<File>,
    /// Those that are links to somewhere outside the root package.
    pub(super) outside: Vec<usize>,
    homes: Vec<Home>,
    by_path: FxHashMap<PathBuf, usize>,
    homes_by_path: FxHashMap<PathBuf, usize>,
    /// The folders that new files need.
    new_folders: FxHashMap<PathBuf, usize>,
}

impl Files {
    /// Gives the package's number. The last `descendants` packages are within it.
    pub fn add_home(&mut self, name: &Path, real: &Path, descendants: usize) -> usize {
        let number = self.homes.len();
        *self.homes_by_path.entry(real.into()).or_insert_with(|| {
            let family = number - descendants..number + 1;
            self.homes.push(Home { name: name.into(), real: real.into(), files: Vec::new(), family });
            number
        })
    }

    /// Takes a file whose documents the editor knows, or is about to.
    pub fn add(&mut self, home: usize, path: &Path, real: Option<PathBuf>, source: SourceId) -> usize {
        let (number, name) = (self.all.len(), self.name_of(home, path));
        self.by_path.extend(real.clone().map(|real| (real, number)));
        self.homes[home].files.push(number);
        let path = path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
        self.all.push(File { name, real, source, read: Some(source), home, path });
        number
    }

    pub(super) fn name_of(&self, home: usize, path: &Path) -> String {
        let name = self.homes[home].name.join(path);
        name.strip_prefix(".").unwrap_or(&name).display().to_string()
    }

    pub(super) fn folder(&self, home: usize) -> &Path {
        &self.homes[home].real
    }

    pub(super) fn folder_as_named(&self, home: usize) -> &Path {
        &self.homes[home].name
    }

    pub(super) fn home_of(&self, file: usize) -> usize {
        self.all[file].home
    }

    pub(super) fn home_at(&self, folder: &str) -> Option<usize> {
        self.homes_by_path.get(Path::new(folder)).copied()
    }

    pub(super) fn at(&self, real: &Path) -> Option<usize> {
        self.by_path.get(real).copied()
    }

    pub(super) fn is_json(&self, file: usize) -> bool {
        self.all[file].path.ends_with(".json")
    }

    pub(super) fn family(&self, home: usize) -> PackageScope {
        PackageScope { homes: self.homes[home].family.clone(), own: home }
    }

    pub(super) fn everything(&self) -> PackageScope {
        PackageScope { homes: 0..self.homes.len(), own: 0 }
    }

    /// A file's documents, less those that have been deleted.
    pub(super) fn documents(&self, package: &Resources, file: usize) -> Vec<NodeId> {
        let is_present = |&root: &NodeId| package.id_of(root).is_none_or(|id| !package.resource(id).is_removed());
        package.tree.documents(self.all[file].source).filter(is_present).collect()
    }

    pub(super) fn place(&self, file: usize, index: usize) -> Place {
        let File { home, path, .. } = &self.all[file];
        Place { package: self.folder(*home).to_string_lossy().into(), path: path.clone(), index }
    }

    pub(super) fn reference(&self, file: usize, index: usize) -> FileRef {
        let Place { package, path, index } = self.place(file, index);
        FileRef { path: path.into(), index, package: package.into() }
    }

    /// The resources of some packages. A `List` with no name is only a wrapper around its items.
    pub(super) fn items(&self, package: &Resources, reach: &PackageScope) -> Vec<Item> {
        let is_resource = |id, file: usize| {
            !package.identity(id).kind.is_empty()
                || flaw_at(&package.tree, package.root(id), &self.all[file].path).is_none()
        };
        let mut items = Vec::new();
        for &file in self.homes[reach.homes.clone()].iter().flat_map(|home| &home.files) {
            for (index, root) in self.documents(package, file).into_iter().enumerate() {
                let Some(id) = package.id_of(root).filter(|&id| is_resource(id, file)) else { continue };
                let is_wrapper = |id| package.resource(id).is_list && package.identity(id).name.is_empty();
                let mut ids = if is_wrapper(id) { package.with_members(id) } else { [id].into() };
                ids.retain(|id| !is_wrapper(*id) && !package.resource(*id).is_removed());
                items.extend(ids.into_iter().map(|id| Item { id, file, place: self.place(file, index) }));
            }
        }
        items
    }

    /// The package that an answer names, if it names one. That must be within the step's reach.
    pub(super) fn claimed_home(&self, reach: &PackageScope, claim: &Claim) -> Result<Option<usize>> {
        let Some(folder) = &claim.package else { return Ok(None) };
        let home = self.home_at(folder).filter(|home| reach.homes.contains(home));
        let leaves = || format!("the function's answer has the package-path {folder:?}, which leaves the package");
        home.map(Some).ok_or_else(|| Diagnostic::new(Code::PathOutsideRoot, leaves()))
    }

    /// Fails once a step has changed a file that a link brings in from outside the package.
    pub(super) fn ensure_own(&self, package: &Resources) -> Result<()> {
        for &number in &self.outside {
            let (tree, File { name, source, read, .. }) = (&package.tree, &self.all[number]);
            let has_all = tree.documents(*source).eq(self.documents(package, number));
            if Some(*source) != *read || tree.is_edited(tree.stream(*source)) || !has_all {
                return Err(Diagnostic::new(
                    Code::PathOutsideRoot,
                    format!("{name} would change, but is a link that leaves the package"),
                )
                .hint("put a copy in its place, or exclude it from the step"));
            }
        }
        Ok(())
    }

    /// The file that an answer's path names from a package. It is made if it is new.
    pub(super) fn destination(&mut self, editor: &mut Editor, home: usize, path: &str) -> Result<usize> {
        if self.all.first().is_some_and(|file| file.real.is_none()) {
            return Ok(0);
        }
        let fs = editor.file_system();
        let real = paths::resolve(&*fs, self.folder(home), path)?;
        if let Some(file) = self.at(&real) {
            return Ok(file);
        }
        let refuse = |why: String| {
            Diagnostic::new(Code::InvalidFunctionOutput, format!("the function's answer has the path {path:?}, {why}"))
        };
        if fs.entry_type(&real).is_ok() {
            return Err(refuse("which exists and is not one of the package's manifests".into()).hint(
                "only a file that was read is written; name it to `eval` or stop ignoring it, or use another path",
            ));
        }
        if let Some(other) =
            real.ancestors().find_map(|folder| self.at(folder)).or(self.new_folders.get(&real).copied())
        {
            return Err(refuse(format!("and {} too, so one name would be a file and a folder", self.all[other].name)));
        }
        // A path into a subpackage's folder is that package's.
        let home = real.ancestors().find_map(|folder| self.homes_by_path.get(folder)).copied().unwrap_or(home);
        let path = real.strip_prefix(self.folder(home)).unwrap_or(&real).to_path_buf();
        let source = editor.workspace().parse(&self.name_of(home, &path), String::new())?;
        self.new_folders.extend(real.ancestors().skip(1).map(|folder| (folder.into(), self.all.len())));
        let file = self.add(home, &path, Some(real), source);
        self.all[file].read = None;
        Ok(file)
    }
}
