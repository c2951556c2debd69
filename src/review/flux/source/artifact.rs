//! An ExternalArtifact that an ArtifactGenerator copies together.
//!
//! The artifact is a folder that exists only in memory. Each of its files is a link to the file that it copies, so a
//! build follows the artifact's layout, and its messages name the files that people edit.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use globset::{GlobBuilder, GlobMatcher};
use rustc_hash::FxHashSet;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::review::gitops::{items_at, new_view_id, path_in, text_at};
use crate::system::{DirEntry, FileSystem, FileType, normalize};
use crate::yaml::{Origin, Value};

const GLOB_SIGNS: [char; 4] = ['*', '?', '[', '{'];

pub struct Artifact {
    id: usize,
    inner: Arc<dyn FileSystem>,
    root: PathBuf,
    /// The canonical path behind each file's path in the artifact.
    links: BTreeMap<PathBuf, PathBuf>,
    copied: FxHashSet<PathBuf>,
}

impl Artifact {
    pub fn new(inner: Arc<dyn FileSystem>, root: PathBuf) -> Self {
        Self { id: new_view_id(), inner, root, links: BTreeMap::new(), copied: FxHashSet::default() }
    }

    /// Runs one entry of `copy`, whose `from` is `pattern` in the source at `source_root`. Returns the path that it reads.
    pub fn copy(
        &mut self,
        source: &dyn FileSystem,
        source_root: &Path,
        pattern: &str,
        entry: &Value,
    ) -> Result<PathBuf> {
        let (origin, to) = (text_at(entry, "from").origin, text_at(entry, "to"));
        let destination = path_in(&self.root, to.strip_prefix("@artifact").unwrap_or(&to));
        let sign = pattern.find(GLOB_SIGNS);
        let literal = sign.map_or(pattern, |sign| pattern[..sign].rsplit_once('/').unwrap_or_default().0);
        let from = path_in(source_root, literal);
        let glob = sign.map(|_| matcher(pattern.trim_start_matches("./"), origin)).transpose()?;
        let excludes = items_at(entry, "exclude").iter().map(|it| matcher(it.text().unwrap_or_default(), it.origin));
        let excludes = excludes.collect::<Result<Vec<_>>>()?;
        // As with `cp`, a glob gives what it matches, and a folder gives itself.
        let base = if glob.is_some() || from == source_root { &from } else { from.parent().unwrap_or(&from) };
        let is_renamed = glob.is_none() && source.is_file(&from) && !to.ends_with('/') && !self.is_folder(&destination);
        for file in files_in(source, &from) {
            let [in_source, relative] = [source_root, base].map(|folder| file.strip_prefix(folder).unwrap_or(&file));
            let spellings = [in_source, relative, Path::new(file.file_name().unwrap_or_default())];
            let is_excluded = excludes.iter().any(|exclude| spellings.iter().any(|path| exclude.is_match(path)));
            if glob.as_ref().is_none_or(|glob| in_source.ancestors().any(|path| glob.is_match(path))) && !is_excluded {
                let link = if is_renamed { destination.clone() } else { destination.join(relative) };
                self.copied.insert(file.clone());
                self.links.insert(link, file);
            }
        }
        Ok(from)
    }

    /// Returns the folder of the repository that a folder of the artifact mostly comes from.
    pub fn real_folder(&self, folder: &Path) -> Option<PathBuf> {
        let depth = |link: &Path| link.components().count() - folder.components().count();
        let (link, real) = self.below(folder).min_by_key(|(link, _)| depth(link))?;
        real.ancestors().nth(depth(link)).map(PathBuf::from)
    }

    fn below<'a>(&'a self, folder: &'a Path) -> impl Iterator<Item = (&'a PathBuf, &'a PathBuf)> {
        let later = self.links.range(folder.to_owned()..).filter(move |(link, _)| *link != folder);
        later.take_while(move |(link, _)| link.starts_with(folder))
    }

    fn is_folder(&self, path: &Path) -> bool {
        path == self.root || self.below(path).next().is_some()
    }
}

fn matcher(glob: &str, origin: Origin) -> Result<GlobMatcher> {
    let invalid = |error| Diagnostic::new(Code::InvalidConfig, format!("{error}")).at_origin(origin);
    Ok(GlobBuilder::new(glob).literal_separator(true).build().map_err(invalid)?.compile_matcher())
}

/// Returns the regular files at or below a path.
fn files_in(source: &dyn FileSystem, path: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    let mut pending: Vec<_> =
        source.entry_type(path).map(|file_type| (path.to_owned(), file_type)).into_iter().collect();
    while let Some((path, file_type)) = pending.pop() {
        if file_type == FileType::Directory {
            let entries = source.read_dir(&path).unwrap_or_default();
            pending.extend(entries.into_iter().map(|entry| (path.join(entry.name), entry.file_type)));
        } else if file_type == FileType::File {
            files.push(path);
        }
    }
    files
}

impl FileSystem for Artifact {
    fn read_at_most(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        self.inner.read_at_most(&self.canonicalize(path)?, limit)
    }

    fn read_dir(&self, path: &Path) -> io::Result<Vec<DirEntry>> {
        let entry = |(link, _): (&PathBuf, _)| {
            let mut names = link.strip_prefix(path).ok()?.iter();
            let name = names.next()?.to_owned();
            Some(DirEntry { name, file_type: names.next().map_or(FileType::Symlink, |_| FileType::Directory) })
        };
        let mut entries: Vec<DirEntry> = self.below(path).filter_map(entry).collect();
        entries.dedup();
        Ok(entries)
    }

    fn read_link(&self, path: &Path) -> io::Result<PathBuf> {
        self.links.get(path).cloned().ok_or(io::ErrorKind::NotFound.into())
    }

    fn entry_type(&self, path: &Path) -> io::Result<FileType> {
        if self.links.contains_key(path) {
            Ok(FileType::Symlink)
        } else if self.copied.contains(path) {
            Ok(FileType::File)
        } else if self.is_folder(path) {
            Ok(FileType::Directory)
        } else {
            Err(io::ErrorKind::NotFound.into())
        }
    }

    fn current_dir(&self) -> io::Result<PathBuf> {
        self.inner.current_dir()
    }

    fn view_id(&self) -> usize {
        self.id
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        let path = normalize(&self.absolute(path)?);
        self.read_link(&path).or_else(|_| self.entry_type(&path).map(|_| path))
    }
}
