//! The texts of a run, by the names and the files that they came from.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::{Arc, LazyLock};

use memchr::memmem::Finder;
use rustc_hash::{FxHashMap, FxHashSet};

use super::Resources;
use crate::diagnostic::{Diagnostic, Result};
use crate::system::{Disk, FileSystem, cannot_read};
use crate::yaml::{self, MAX_DOCUMENTS, NodeId, SourceId, SourceText, Tree};

/// Where each parsed text came from.
pub struct Sources {
    /// The file system that every file of the run is read from.
    pub file_system: Arc<dyn FileSystem>,
    /// The names of the texts that a person can open.
    names: FxHashMap<SourceId, Rc<str>>,
    /// The files that were read, by their real paths.
    files: FxHashMap<OsString, SourceId>,
    /// The number of documents that have been counted, including the items of `List`s.
    documents: usize,
    /// The sources whose documents have not been counted yet.
    uncounted: Vec<SourceId>,
    /// Whether any text mentions a Secret, so that the lines of configs and patches may hold its values.
    pub may_hold_secrets: bool,
    /// The canonical paths of the files that become Secrets through a kustomization which is not loaded.
    secret_files: Vec<PathBuf>,
    /// The documents of the files that configs have named so far.
    pub named_documents: Vec<NodeId>,
}

impl Default for Sources {
    fn default() -> Self {
        Self {
            file_system: Arc::new(Disk),
            names: FxHashMap::default(),
            files: FxHashMap::default(),
            documents: 0,
            uncounted: Vec::new(),
            may_hold_secrets: false,
            secret_files: Vec::new(),
            named_documents: Vec::new(),
        }
    }
}

impl Sources {
    /// Returns whether `path` is the canonical path of a file that was read.
    pub(super) fn has_file(&self, path: &Path) -> bool {
        self.files.contains_key(path.as_os_str())
    }

    /// Records that a `secretGenerator` reads a file, before that file is loaded. `real` is its canonical path.
    pub fn add_secret_file(&mut self, real: PathBuf) {
        self.may_hold_secrets = true;
        self.secret_files.push(real);
    }

    /// Whether the document is in a file from [`Self::add_secret_file`].
    pub(super) fn is_in_secret_file(&self, tree: &Tree, root: NodeId) -> bool {
        let mut sources = self.secret_files.iter().filter_map(|real| self.files.get(real.as_os_str()));
        sources.any(|&source| tree.document_of(root).is_some_and(|root| tree.document_span(root).0 == source))
    }

    pub fn name(&self, source: SourceId) -> Option<&str> {
        self.names.get(&source).map(|name| &**name)
    }

    /// Returns the canonical paths of the files that these sources were read from.
    pub fn files_of(&self, sources: &FxHashSet<SourceId>) -> impl Iterator<Item = &Path> {
        self.files.iter().filter(|(_, source)| sources.contains(source)).map(|(path, _)| Path::new(path))
    }

    /// Returns whether any text has a name, without which no position means anything to the user.
    pub fn any_has_name(&self) -> bool {
        !self.names.is_empty()
    }
}

impl Resources {
    /// Returns the file system that every file of the run is read from.
    pub fn file_system(&self) -> &dyn FileSystem {
        &*self.sources.file_system
    }

    /// Parses a text. Diagnostics refer to its lines by `name`.
    pub fn parse(&mut self, name: &str, text: String) -> Result<SourceId> {
        self.add_named_text(name, text.into())
    }

    fn add_named_text(&mut self, name: &str, text: SourceText) -> Result<SourceId> {
        let source = self.add_text(name, text)?;
        self.sources.names.insert(source, name.into());
        Ok(source)
    }

    /// Parses a text whose lines mean nothing to the user. Only a syntax error mentions `name`.
    pub fn parse_unnamed(&mut self, name: &str, text: String) -> Result<SourceId> {
        self.add_text(name, text.into())
    }

    fn add_text(&mut self, name: &str, text: SourceText) -> Result<SourceId> {
        self.sources.may_hold_secrets = self.sources.may_hold_secrets || mentions_secrets(text.as_str());
        let may_hold_secrets = self.sources.may_hold_secrets;
        let source = self.tree.add(text).map_err(|error| Diagnostic::syntax(name, error, may_hold_secrets))?;
        self.count_items(source).map_err(|error| cannot_read(name, &error))?;
        Ok(source)
    }

    /// Enforces the limit on documents. An item of a `List` or a `ResourceList` counts too, since it takes as much
    /// memory.
    fn count_items(&mut self, source: SourceId) -> std::result::Result<(), yaml::Error> {
        let tree = &self.tree;
        self.sources.uncounted.push(source);
        // Each document takes at least one node, so most runs are spared the pass.
        if tree.node_count() <= MAX_DOCUMENTS {
            return Ok(());
        }
        let sources = self.sources.uncounted.drain(..);
        let mut pending: Vec<_> = sources.flat_map(|source| tree.all_items(tree.stream(source))).collect();
        while let Some(root) = pending.pop() {
            self.sources.documents += 1;
            let is_list = |_: &NodeId| tree.get_text(root, "kind").is_some_and(|kind| kind.ends_with("List"));
            if let Some(items) = tree.get(root, "items").filter(is_list) {
                pending.extend(tree.all_items(items));
            }
            if self.sources.documents + pending.len() > MAX_DOCUMENTS {
                return Err(yaml::Error::TooManyDocuments);
            }
        }
        Ok(())
    }

    /// Reserves memory for that many more files, taking each to be a short manifest.
    pub fn expect_files(&mut self, count: usize) {
        self.sources.names.reserve(count);
        self.sources.files.reserve(count);
        self.tree.expect_bytes(count.min(10_000) << 10);
        self.reserve(count);
    }

    /// Reads and parses a file, unless it is loaded already. `real` is its canonical path.
    pub fn open(&mut self, name: &str, real: &Path) -> Result<SourceId> {
        self.open_with(name, real, None)
    }

    /// Does the same as [`Self::open`], but uses `text` if the caller has read the file already.
    pub fn open_with(&mut self, name: &str, real: &Path, text: Option<SourceText>) -> Result<SourceId> {
        if let Some(&source) = self.sources.files.get(real.as_os_str()) {
            return Ok(source);
        }
        let text = match text {
            Some(text) => text,
            None => self.file_system().read_text(name, real)?.into(),
        };
        let source = self.add_named_text(name, text)?;
        self.sources.files.insert(real.into(), source);
        Ok(source)
    }
}

/// Returns whether a text has the word `Secret`, `secretGenerator` or `stringData`, and so may hold a Secret's values.
pub fn mentions_secrets(text: &str) -> bool {
    static ECRET: LazyLock<Finder> = LazyLock::new(|| Finder::new("ecret"));
    static STRING_DATA: LazyLock<Finder> = LazyLock::new(|| Finder::new("stringData"));
    let bytes = text.as_bytes();
    let is_word = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_alphanumeric);
    let is_named = ECRET.find_iter(bytes).any(|at| match at.checked_sub(1).map(|at| bytes[at]) {
        Some(b'S') => !is_word(at + 5) && !at.checked_sub(2).is_some_and(is_word),
        _ => bytes[at..].starts_with(b"ecretGenerator"),
    });
    is_named || STRING_DATA.find(bytes).is_some()
}
