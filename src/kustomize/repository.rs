//! Finds every kustomization of a repository, and the paths that each names. It builds nothing.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::load::kustomization_in;
use super::remote::{GitUrl, is_http};
use super::{Builder, Source};
use crate::diagnostic::Result;
use crate::krm::kustomization::{FILE_NAMES, Kustomization, Text, Use, is_kustomization_file};
use crate::system::{
    DirEntry, Excludes, FileSystem, FileType, Manifest, SkipReason, Walked, env_var, hidden_folders, normalize, walk,
};

/// Outside a git work tree, includers are looked for at most this many folders further up.
const MAX_LEVELS_UP: usize = 3;

pub struct Repository {
    /// The canonical path of the git work tree, or else of the working directory.
    pub root: PathBuf,
    /// The YAML and JSON files below the root, but for hidden folders and what git or `.krmignore` ignores.
    pub manifests: Vec<Manifest>,
    /// The kustomizations among those files in the order of their paths, and then any others that they include.
    pub kustomizations: Vec<KustomizationFile>,
    by_folder: FxHashMap<PathBuf, usize>,
    /// The files and folders below the root that the walk has left out.
    left_out: Vec<PathBuf>,
}

pub struct KustomizationFile {
    /// The canonical path of its folder.
    pub folder: PathBuf,
    /// Its text, unless it cannot be read.
    pub source: Option<Arc<Source>>,
    /// All that can be read of it. A build reports the rest.
    pub model: Arc<Kustomization>,
    /// The local files and folders that it names.
    pub paths: Vec<NamedPath>,
    /// The indexes of the kustomizations that it names as bases, as components or for plugins.
    pub includes: Vec<usize>,
    pub included_by: Vec<usize>,
}

pub struct NamedPath {
    pub role: Use,
    pub text: Text,
    /// The absolute path, which may go through links.
    pub absolute: PathBuf,
    /// The canonical path and the type, if there is anything at that path.
    pub found: Option<(PathBuf, FileType)>,
}

impl Repository {
    /// Loads the git work tree that holds `path`. Outside one, it loads the working directory, or else `path` itself.
    ///
    /// A hidden folder is searched only if it holds `path` or one of the absolute paths `named`.
    pub fn around(builder: &Builder, path: &Path, named: &[PathBuf]) -> Result<Self> {
        let files = &*builder.options().file_system;
        let cannot_read = |error| crate::system::cannot_read(&path.to_string_lossy(), &error);
        let real = files.canonicalize(path).map_err(cannot_read)?;
        let here = files.canonicalize(Path::new(".")).ok().filter(|here| real.starts_with(here));
        let work_tree = real.ancestors().find(|folder| files.exists(&folder.join(".git")));
        let own_folder = real.ancestors().find(|folder| files.is_dir(folder)).unwrap_or(&real);
        let root = work_tree.or(here.as_deref()).unwrap_or(own_folder);
        let hidden = named.iter().chain([&real]).flat_map(|path| hidden_folders(root, path));
        Self::load_with(builder, root, hidden.filter(|folder| files.is_dir(folder)).collect())
    }

    /// Returns the folder that holds whatever may include the canonical folder `own`.
    ///
    /// That is the git work tree. Without one, it is the highest folder nearby with other kustomizations near its top.
    pub fn search_root<'p>(files: &dyn FileSystem, own: &'p Path) -> &'p Path {
        if let Some(work_tree) = own.ancestors().find(|folder| files.exists(&folder.join(".git"))) {
            return work_tree;
        }
        let shared = [env_var("HOME").map(PathBuf::from), Some(std::env::temp_dir())];
        let shared: Vec<PathBuf> = shared.iter().flatten().filter_map(|it| files.canonicalize(it).ok()).collect();
        let is_private = |folder: &&Path| folder.parent().is_some() && shared.iter().all(|it| !it.starts_with(folder));
        let above = own.ancestors().skip(1).take(MAX_LEVELS_UP).take_while(is_private);
        above.fold(own, |root, folder| if has_kustomization_within(files, folder, 2, root) { folder } else { root })
    }

    /// Loads all that is below the canonical path `root`.
    pub fn load(builder: &Builder, root: &Path) -> Result<Self> {
        Self::load_with(builder, root, BTreeSet::new())
    }

    fn load_with(builder: &Builder, root: &Path, hidden: BTreeSet<&Path>) -> Result<Self> {
        let files = &*builder.options().file_system;
        let (mut manifests, mut left_out) = (Vec::new(), Vec::new());
        for folder in [root].into_iter().chain(hidden) {
            let Walked { manifests: found, skipped, ignored, unvisited, .. } =
                walk(files, folder, &Excludes::default())?;
            let unread = skipped.iter().map(|it| it.location.clone()).chain(ignored.into_iter().map(|it| it.location));
            left_out.extend(unread.chain(unvisited));
            // A revision has no index to consult, but all its files are tracked, whatever a `.gitignore` says.
            let tracked = skipped.into_iter().filter(|it| it.reason == SkipReason::MayBeTracked && !files.is_disk());
            let tracked = tracked.filter(|it| files.entry_type(&it.location).is_ok_and(|it| it == FileType::File));
            manifests.extend(tracked.map(|it| Manifest { path: it.path, real: it.location, is_link: false }));
            manifests.extend(found);
        }
        manifests.sort_by(|a, b| a.path.cmp(&b.path));
        let folders = kustomization_folders(&manifests);
        let mut repository = Self {
            root: root.into(),
            manifests,
            kustomizations: Vec::new(),
            by_folder: FxHashMap::default(),
            left_out,
        };
        repository.add(builder, folders);
        Ok(repository)
    }

    /// Reads the same kustomizations from another version of the files, with no walk. The result has no `manifests`.
    pub fn reread(&self, builder: &Builder) -> Self {
        let (root, by_folder, left_out) = (self.root.clone(), FxHashMap::default(), Vec::new());
        let mut repository = Self { root, manifests: Vec::new(), kustomizations: Vec::new(), by_folder, left_out };
        repository.add(builder, kustomization_folders(&self.manifests));
        repository
    }

    /// Does the same as [`Self::around`] for the first of these canonical folders, and adds the hidden and the ignored
    /// kustomizations, which an edit must spare too. A folder outside that root comes with those beside it.
    pub fn around_all(builder: &Builder, folders: &[&Path]) -> Result<Self> {
        let files = &*builder.options().file_system;
        let mut repository = Self::around(builder, folders.first().copied().unwrap_or(Path::new(".")), &[])?;
        repository.add(builder, kustomizations_below(files, repository.left_out.clone()));
        let mut skipped = Vec::new();
        for &folder in folders.iter().filter(|folder| repository.index_of(folder).is_none()) {
            let parent = folder.parent().unwrap_or(folder);
            let siblings = files.read_dir(parent).unwrap_or_default().into_iter().map(|entry| parent.join(&entry.name));
            skipped.extend(siblings.filter_map(|path| files.canonicalize(&path).ok()).chain([folder.into()]));
        }
        skipped.retain(|folder| file_in(files, folder).is_some());
        repository.add(builder, skipped);
        Ok(repository)
    }

    /// Adds the kustomizations in these canonical folders, and all that they include.
    fn add(&mut self, builder: &Builder, mut folders: Vec<PathBuf>) {
        let files = &*builder.options().file_system;
        let first = self.kustomizations.len();
        while !folders.is_empty() {
            folders.retain(|folder| {
                let index = self.by_folder.len();
                *self.by_folder.entry(folder.clone()).or_insert(index) == index
            });
            let read = builder.context().map_in_parallel(folders, |folder| KustomizationFile::read(builder, folder));
            let is_new = |folder: &&Path| !self.by_folder.contains_key(*folder) && file_in(files, folder).is_some();
            folders =
                read.iter().flat_map(KustomizationFile::named_folders).filter(is_new).map(PathBuf::from).collect();
            self.kustomizations.extend(read);
        }
        for index in first..self.kustomizations.len() {
            let named = self.kustomizations[index].named_folders();
            let includes: Vec<usize> = named.filter_map(|folder| self.index_of(folder)).collect();
            for &included in &includes {
                self.kustomizations[included].included_by.push(index);
            }
            self.kustomizations[index].includes = includes;
        }
    }

    /// Returns the index of the kustomization in a canonical folder.
    pub fn index_of(&self, folder: &Path) -> Option<usize> {
        self.by_folder.get(folder).copied()
    }

    /// Returns these kustomizations and all that they include, at any depth.
    pub fn with_included(&self, indexes: impl IntoIterator<Item = usize>) -> Vec<usize> {
        self.reachable(indexes, |file| &file.includes)
    }

    /// Returns these kustomizations and all that include them, at any depth.
    pub fn with_includers(&self, indexes: impl IntoIterator<Item = usize>) -> Vec<usize> {
        self.reachable(indexes, |file| &file.included_by)
    }

    /// Returns the kustomizations whose builds may read any of these absolute paths, which need not exist.
    pub fn readers_of(&self, paths: &[PathBuf]) -> Vec<usize> {
        let files: FxHashSet<&Path> = paths.iter().map(PathBuf::as_path).collect();
        let folders: FxHashSet<&Path> = paths.iter().flat_map(|path| path.ancestors()).collect();
        let readers = self.kustomizations.iter().enumerate().filter(|(_, file)| file.may_read(&files, &folders));
        self.with_includers(readers.map(|(index, _)| index))
    }

    fn reachable(&self, from: impl IntoIterator<Item = usize>, next: fn(&KustomizationFile) -> &[usize]) -> Vec<usize> {
        let mut seen = FxHashSet::default();
        let mut pending: Vec<usize> = from.into_iter().collect();
        while let Some(index) = pending.pop() {
            if seen.insert(index) {
                pending.extend(next(&self.kustomizations[index]));
            }
        }
        let mut reached: Vec<usize> = seen.into_iter().collect();
        reached.sort_unstable();
        reached
    }
}

impl KustomizationFile {
    fn read(builder: &Builder, folder: PathBuf) -> Self {
        let files = &*builder.options().file_system;
        let source = file_in(files, &folder).and_then(|real| builder.read(&real).ok());
        let model = source.as_ref().and_then(|source| kustomization_in(source).ok()).unwrap_or_default().0;
        let schemas = model.crds.iter().chain(model.openapi.iter().filter(|it| &*it.key == "path").map(|it| &it.value));
        let paths = (model.paths().into_iter().chain(schemas.map(|path| (Use::Config, path.clone()))))
            .filter(|(_, text)| !text.is_document())
            .filter_map(|(role, text)| {
                let absolute = normalize(&folder.join(&*text));
                let found = resolve(files, &folder, &absolute);
                let is_remote = found.is_none() && (is_http(&text) || GitUrl::parse(&text).is_some());
                (!is_remote).then_some(NamedPath { role, text, absolute, found })
            })
            .collect();
        Self { folder, source, model, paths, includes: Vec::new(), included_by: Vec::new() }
    }

    fn named_folders(&self) -> impl Iterator<Item = &Path> {
        self.paths.iter().filter_map(|path| match &path.found {
            Some((real, FileType::Directory)) => Some(real.as_path()),
            _ => None,
        })
    }

    /// Whether its own steps may read one of `files`. `folders` holds those files and every folder above them.
    fn may_read(&self, files: &FxHashSet<&Path>, folders: &FxHashSet<&Path>) -> bool {
        let model = &self.model;
        // Plugins and charts name their inputs in their own ways, and a link on the way may have changed.
        let has_other_inputs = !model.helm_charts.is_empty()
            || [&model.generators, &model.transformers, &model.validators].iter().any(|list| !list.is_empty());
        let is_changed = |path: &Path| path.ancestors().any(|ancestor| files.contains(ancestor));
        let is_named = |path: &NamedPath| match &path.found {
            Some((real, _)) => is_changed(&path.absolute) || files.contains(real.as_path()),
            None => folders.contains(path.absolute.as_path()),
        };
        let has_kustomization = |folder: &Path| {
            folders.contains(folder) && FILE_NAMES.iter().any(|name| files.contains(folder.join(name).as_path()))
        };
        let chart_homes = model.helm_charts.iter().map(|chart| normalize(&self.folder.join(&*chart.chart_home)));
        has_kustomization(&self.folder)
            || self.source.as_ref().and_then(|source| source.real.as_deref()).is_some_and(|real| files.contains(real))
            || self.paths.iter().any(is_named)
            || self.named_folders().any(has_kustomization)
            || (has_other_inputs && folders.contains(self.folder.as_path()))
            || chart_homes.into_iter().any(|home| folders.contains(home.as_path()))
    }
}

fn kustomization_folders(manifests: &[Manifest]) -> Vec<PathBuf> {
    let found = manifests.iter().filter(|file| is_kustomization_file(&file.path));
    found.filter_map(|file| Some(file.path.parent()?.into())).collect()
}

/// Returns, sorted, the folder of each kustomization at or below these paths. It enters no link and no other work tree.
fn kustomizations_below(files: &dyn FileSystem, mut pending: Vec<PathBuf>) -> Vec<PathBuf> {
    let mut folders = Vec::new();
    while let Some(path) = pending.pop() {
        if files.entry_type(&path).is_ok_and(|it| it == FileType::Directory) {
            let entries = files.read_dir(&path).unwrap_or_default();
            if entries.iter().all(|entry| entry.name != ".git") {
                let may_lead =
                    |it: &&DirEntry| it.file_type == FileType::Directory || is_kustomization_file(Path::new(&it.name));
                pending.extend(entries.iter().filter(may_lead).map(|entry| path.join(&entry.name)));
            }
        } else if is_kustomization_file(&path) {
            folders.extend(path.parent().map(PathBuf::from));
        }
    }
    folders.sort_unstable();
    folders
}

/// Whether there is a kustomization in `folder` or at most `depth` folders below it, other than within `known`.
fn has_kustomization_within(files: &dyn FileSystem, folder: &Path, depth: usize, known: &Path) -> bool {
    let children = || files.read_dir(folder).unwrap_or_default().into_iter().map(|entry| folder.join(entry.name));
    let has_one = |child: PathBuf| files.is_dir(&child) && has_kustomization_within(files, &child, depth - 1, known);
    folder != known && (file_in(files, folder).is_some() || (depth > 0 && children().any(has_one)))
}

/// Returns the canonical path of the kustomization file in a canonical folder.
fn file_in(files: &dyn FileSystem, folder: &Path) -> Option<PathBuf> {
    FILE_NAMES.iter().find_map(|name| match resolve(files, folder, &folder.join(name))? {
        (real, FileType::File) => Some(real),
        _ => None,
    })
}

fn resolve(files: &dyn FileSystem, folder: &Path, path: &Path) -> Option<(PathBuf, FileType)> {
    super::load::without_links(files, folder, path).ok()
}
