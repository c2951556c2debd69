//! The files that functions work on, each in the package that its path is relative to.

use std::ops::Range;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use super::annotations::{DocumentPlace, OutputAnnotations};
use super::item::{PackageItem, defect_at};
use super::paths;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::krm::{FileRef, Resources};
use crate::yaml::{NodeId, SourceId};

/// One file of a package, or the stream that `eval` works on.
pub struct PackageFile {
    /// The path as the user would write it.
    pub name: String,
    /// The canonical path. A stream has none.
    pub real: Option<PathBuf>,
    /// The text that the file is to hold.
    pub source: SourceId,
    /// The text that the file held. A new file has none.
    pub original: Option<SourceId>,
    /// The index of the file's package.
    pub(super) package: usize,
    /// The path from the package's folder.
    pub(super) path: String,
}

/// A package, or a folder that `eval` treats as one.
struct PackageFolder {
    /// The folder as the user would write it.
    name: PathBuf,
    /// The folder's canonical path.
    real: PathBuf,
    /// The indexes of the package's own files.
    files: Vec<usize>,
    /// The indexes of this package and of the packages within it.
    with_subpackages: Range<usize>,
}

/// The packages that a step works on.
pub(super) struct PackageScope {
    pub packages: Range<usize>,
    /// The package whose Kptfile has the step. New resources go there.
    pub own: usize,
}

/// The packages of a run and their files. Both are referred to by their index.
#[derive(Default)]
pub struct PackageFiles {
    pub all: Vec<PackageFile>,
    /// The files that are links to somewhere outside the root package.
    pub(super) outside: Vec<usize>,
    packages: Vec<PackageFolder>,
    /// The index of each file, by its canonical path.
    by_path: FxHashMap<PathBuf, usize>,
    packages_by_path: FxHashMap<PathBuf, usize>,
    /// The folders that new files need, each with one such file.
    new_folders: FxHashMap<PathBuf, usize>,
}

impl PackageFiles {
    /// Adds a package unless it is known, and returns its index. The last `descendants` packages added lie within it.
    pub fn add_package(&mut self, name: &Path, real: &Path, descendants: usize) -> usize {
        let number = self.packages.len();
        *self.packages_by_path.entry(real.into()).or_insert_with(|| {
            let with_subpackages = number - descendants..number + 1;
            self.packages.push(PackageFolder {
                name: name.into(),
                real: real.into(),
                files: Vec::new(),
                with_subpackages,
            });
            number
        })
    }

    /// Adds a file to a package, and returns the file's index. The caller gives its documents to the editor.
    pub fn add(&mut self, package: usize, path: &Path, real: Option<PathBuf>, source: SourceId) -> usize {
        let number = self.all.len();
        let name = self.name_of(package, path);
        if let Some(real) = &real {
            self.by_path.insert(real.clone(), number);
        }
        self.packages[package].files.push(number);
        let path = path.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/");
        self.all.push(PackageFile { name, real, source, original: Some(source), package, path });
        number
    }

    /// Returns the name that messages give to a path from a package's folder.
    pub(super) fn name_of(&self, package: usize, path: &Path) -> String {
        let name = self.packages[package].name.join(path);
        name.strip_prefix(".").unwrap_or(&name).display().to_string()
    }

    /// Returns the canonical path of a package's folder.
    pub(super) fn folder(&self, package: usize) -> &Path {
        &self.packages[package].real
    }

    /// Returns a package's folder as the user would write it.
    pub(super) fn folder_as_named(&self, package: usize) -> &Path {
        &self.packages[package].name
    }

    pub(super) fn package_of(&self, file: usize) -> usize {
        self.all[file].package
    }

    /// Returns the package whose folder has this canonical path.
    pub(super) fn package_at(&self, folder: &str) -> Option<usize> {
        self.packages_by_path.get(Path::new(folder)).copied()
    }

    /// Returns the file that has this canonical path.
    pub(super) fn at(&self, real: &Path) -> Option<usize> {
        self.by_path.get(real).copied()
    }

    pub(super) fn is_json(&self, file: usize) -> bool {
        self.all[file].path.ends_with(".json")
    }

    /// Returns the scope of a step in this package's Kptfile.
    pub(super) fn with_subpackages(&self, package: usize) -> PackageScope {
        PackageScope { packages: self.packages[package].with_subpackages.clone(), own: package }
    }

    /// Returns the scope of the function that `eval` runs.
    pub(super) fn all_packages(&self) -> PackageScope {
        PackageScope { packages: 0..self.packages.len(), own: 0 }
    }

    /// Returns a file's documents, without those that have been deleted.
    pub(super) fn documents(&self, resources: &Resources, file: usize) -> Vec<NodeId> {
        let is_present = |&root: &NodeId| resources.id_of(root).is_none_or(|id| !resources.resource(id).is_removed());
        resources.tree.documents(self.all[file].source).filter(is_present).collect()
    }

    pub(super) fn place(&self, file: usize, index: usize) -> DocumentPlace {
        let PackageFile { package, path, .. } = &self.all[file];
        DocumentPlace { package: self.folder(*package).to_string_lossy().into(), path: path.clone(), index }
    }

    pub(super) fn reference(&self, file: usize, index: usize) -> FileRef {
        let DocumentPlace { package, path, index } = self.place(file, index);
        FileRef { path: path.into(), index, package: package.into() }
    }

    /// Returns the resources of the packages in `scope`. For a `List` with no name, it returns the items instead.
    pub(super) fn items(&self, resources: &Resources, scope: &PackageScope) -> Vec<PackageItem> {
        let is_resource = |id, file: usize| {
            !resources.identity(id).kind.is_empty()
                || defect_at(&resources.tree, resources.root(id), &self.all[file].path).is_none()
        };
        let mut items = Vec::new();
        for &file in self.packages[scope.packages.clone()].iter().flat_map(|package| &package.files) {
            for (index, root) in self.documents(resources, file).into_iter().enumerate() {
                let Some(id) = resources.id_of(root).filter(|&id| is_resource(id, file)) else { continue };
                let is_wrapper = |id| resources.resource(id).is_list && resources.identity(id).name.is_empty();
                let mut ids = if is_wrapper(id) { resources.with_list_items(id) } else { [id].into() };
                ids.retain(|id| !is_wrapper(*id) && !resources.resource(*id).is_removed());
                items.extend(ids.into_iter().map(|id| PackageItem { id, file, place: self.place(file, index) }));
            }
        }
        items
    }

    /// Returns the package that an output item's annotations name, if any. It must be in the step's scope.
    pub(super) fn annotated_package(
        &self,
        scope: &PackageScope,
        annotated: &OutputAnnotations,
    ) -> Result<Option<usize>> {
        let Some(folder) = &annotated.package else { return Ok(None) };
        let package = self.package_at(folder).filter(|package| scope.packages.contains(package));
        let leaves = || format!("the function's output has the package-path {folder:?}, which leaves the package");
        package.map(Some).ok_or_else(|| Diagnostic::new(Code::PathOutsideRoot, leaves()))
    }

    /// Fails once a step has changed a file that a link brings in from outside the package.
    pub(super) fn ensure_no_outside_file_changes(&self, resources: &Resources) -> Result<()> {
        for &number in &self.outside {
            let tree = &resources.tree;
            let PackageFile { name, source, original, .. } = &self.all[number];
            let has_all = tree.documents(*source).eq(self.documents(resources, number));
            if Some(*source) != *original || tree.is_edited(tree.stream(*source)) || !has_all {
                return Err(Diagnostic::new(
                    Code::PathOutsideRoot,
                    format!("{name} would change, but is a link that leaves the package"),
                )
                .hint("put a copy in its place, or exclude it from the step"));
            }
        }
        Ok(())
    }

    /// Returns the file at a path from a function's output, which starts at `package`. A new file is added if the
    /// path is free.
    pub(super) fn destination(&mut self, editor: &mut Editor, package: usize, path: &str) -> Result<usize> {
        if self.all.first().is_some_and(|file| file.real.is_none()) {
            return Ok(0);
        }
        let fs = editor.file_system();
        let real = paths::resolve(&*fs, self.folder(package), path)?;
        if let Some(file) = self.at(&real) {
            return Ok(file);
        }
        let refuse = |reason: String| {
            Diagnostic::new(
                Code::InvalidFunctionOutput,
                format!("the function's output has the path {path:?}, {reason}"),
            )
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
        // A file in a subpackage's folder belongs to that subpackage.
        let package = real.ancestors().find_map(|folder| self.packages_by_path.get(folder)).copied().unwrap_or(package);
        let path = real.strip_prefix(self.folder(package)).unwrap_or(&real).to_path_buf();
        let source = editor.workspace().parse(&self.name_of(package, &path), String::new())?;
        self.new_folders.extend(real.ancestors().skip(1).map(|folder| (folder.into(), self.all.len())));
        let file = self.add(package, &path, Some(real), source);
        self.all[file].original = None;
        Ok(file)
    }
}
