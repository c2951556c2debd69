//! Reads files into the editor's tree, and fields from it as kustomize does: in any letter case, and a null as absent.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::edit::Editor;
use crate::krm::FILE_NAMES;
use crate::system::{FileSystem, normalize, relative_to};
use crate::yaml::{NodeId, Shape, SourceId, Tree};

pub struct Files<'f> {
    pub editor: &'f mut Editor,
    pub file_system: Arc<dyn FileSystem>,
    working_directory: PathBuf,
    by_path: FxHashMap<Rc<Path>, SourceId>,
    paths: FxHashMap<SourceId, Rc<Path>>,
    /// The files that some build reads.
    read: FxHashSet<SourceId>,
}

impl<'f> Files<'f> {
    pub fn new(editor: &'f mut Editor, inputs: &[(&Path, SourceId)]) -> Self {
        let file_system = editor.file_system();
        let working_directory = file_system.canonicalize(Path::new(".")).unwrap_or_default();
        let paths: FxHashMap<SourceId, Rc<Path>> = inputs.iter().map(|&(path, source)| (source, path.into())).collect();
        let by_path = paths.iter().map(|(&source, path)| (path.clone(), source)).collect();
        Self { editor, file_system, working_directory, by_path, paths, read: FxHashSet::default() }
    }

    pub fn tree(&self) -> &Tree {
        self.editor.tree()
    }

    /// Returns the canonical path of what a kustomization in `folder` names, if there is anything.
    pub fn resolve(&self, folder: &Path, path: &str) -> Option<PathBuf> {
        let joined = normalize(&folder.join(Some(path).filter(|path| !path.is_empty())?));
        if self.is_loaded(&joined) { Some(joined) } else { self.file_system.canonicalize(&joined).ok() }
    }

    pub fn is_folder(&self, real: &Path) -> bool {
        !self.is_loaded(real) && self.file_system.is_dir(real)
    }

    fn is_loaded(&self, real: &Path) -> bool {
        self.by_path.contains_key(real)
    }

    /// Returns the documents of a file if its text has one of the words. It does not count as read by a build.
    pub fn documents_if_mentioning(&mut self, real: &Path, words: &[&str]) -> Vec<NodeId> {
        let has_word = |text: &[u8]| words.iter().any(|word| memchr::memmem::find(text, word.as_bytes()).is_some());
        let is_wanted = match self.by_path.get(real) {
            Some(&source) => has_word(self.tree().source_text(source).as_bytes()),
            None => self.file_system.read(real).is_ok_and(|bytes| has_word(&bytes)),
        };
        let source = is_wanted.then(|| self.open(real)).flatten();
        source.map(|source| self.flattened(self.tree().documents(source).collect())).unwrap_or_default()
    }

    /// Returns the documents of a file, with each list and each `List` replaced by its items.
    pub fn documents(&mut self, real: &Path) -> Vec<NodeId> {
        let Some(source) = self.open(real) else { return Vec::new() };
        self.read.insert(source);
        self.flattened(self.tree().documents(source).collect())
    }

    /// Does the same for the file that a scalar names.
    pub fn documents_at(&mut self, folder: &Path, path: NodeId) -> Vec<NodeId> {
        self.resolve(folder, &self.text_of(path)).map(|real| self.documents(&real)).unwrap_or_default()
    }

    /// Does the same for documents that are written in place, in a string or not.
    pub fn documents_in(&mut self, node: NodeId) -> Vec<NodeId> {
        let root = if self.tree().shape(node) == Shape::Scalar { self.editor.embedded(node).ok() } else { Some(node) };
        self.flattened(Vec::from_iter(root))
    }

    /// Whether an entry that may be a path or a document is the latter.
    pub fn is_inline(&self, entry: NodeId) -> bool {
        self.tree().text(entry).is_none_or(|text| text.contains('\n') || text.trim_start().starts_with('{'))
    }

    pub fn kustomization_in(&mut self, folder: &Path) -> Option<NodeId> {
        let real = FILE_NAMES.iter().find_map(|name| self.resolve(folder, name))?;
        self.documents(&real).first().copied()
    }

    fn open(&mut self, real: &Path) -> Option<SourceId> {
        if let Some(&source) = self.by_path.get(real) {
            return Some(source);
        }
        let name = relative_to(real, &self.working_directory);
        let source = self
            .file_system
            .is_file(real)
            .then(|| self.editor.workspace().open(&name.to_string_lossy(), real))?
            .ok()?;
        let real: Rc<Path> = real.into();
        self.by_path.insert(real.clone(), source);
        self.paths.insert(source, real);
        Some(source)
    }

    fn flattened(&self, mut pending: Vec<NodeId>) -> Vec<NodeId> {
        let tree = self.tree();
        let mut documents = Vec::new();
        let mut lists = FxHashSet::default();
        pending.reverse();
        while let Some(node) = pending.pop() {
            let is_list_kind = |_: &NodeId| tree.get_text(node, "kind").is_some_and(|kind| kind.ends_with("List"));
            let list = tree.get(node, "items").filter(is_list_kind).unwrap_or(node);
            match tree.shape(list) {
                // Aliases can repeat a list any number of times.
                Shape::List if lists.insert(tree.resolve(list)) => pending.extend(tree.all_items(list).iter().rev()),
                Shape::Map => documents.push(node),
                _ => {}
            }
        }
        documents
    }

    /// Returns the command's resources that no build reads.
    pub fn unread_resources(&self) -> Vec<NodeId> {
        let resources = self.editor.resources();
        let all = resources.ids().map(|id| resources.resource(id)).filter(|resource| resource.role().is_resource());
        let is_unread = |root: &NodeId| self.source_of(*root).is_none_or(|source| !self.read.contains(&source));
        all.map(|resource| resource.root).filter(is_unread).collect()
    }

    fn source_of(&self, node: NodeId) -> Option<SourceId> {
        Some(self.tree().document_span(self.tree().document_of(node)?).0)
    }

    /// Returns the canonical path of the file that holds a node. That of a stream is empty.
    pub fn path_of(&self, node: NodeId) -> Rc<Path> {
        self.source_of(node).and_then(|source| self.paths.get(&source).cloned()).unwrap_or_else(|| Path::new("").into())
    }

    /// Returns the value at keys that dots separate.
    pub fn get(&self, map: NodeId, keys: &str) -> Option<NodeId> {
        let tree = self.tree();
        keys.split('.').try_fold(map, |map, wanted| {
            let is_wanted =
                |(key, _): &(NodeId, NodeId)| tree.text(*key).is_some_and(|key| key.eq_ignore_ascii_case(wanted));
            tree.entries(map).filter(is_wanted).last().map(|(_, value)| value).filter(|&value| !tree.is_null(value))
        })
    }

    /// Returns the text at those keys, which is empty if there is none.
    pub fn text(&self, map: NodeId, keys: &str) -> SmolStr {
        self.get(map, keys).map(|node| self.text_of(node)).unwrap_or_default()
    }

    pub fn text_of(&self, node: NodeId) -> SmolStr {
        self.tree().text(node).map(SmolStr::new).unwrap_or_default()
    }

    pub fn items(&self, map: NodeId, keys: &str) -> Vec<NodeId> {
        self.get(map, keys).map(|list| self.tree().items(list).collect()).unwrap_or_default()
    }
}
