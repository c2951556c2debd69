//! The path of a field, shared between resources.
//!
//! Resources are much alike, so the first paths that a run takes are interned in a trie. Each node of the trie caches
//! its path's text and schemas. Once the trie is full, a path is an ordinary vector of steps.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::ops::Deref;
use std::rc::{Rc, Weak};

use crate::schema::Schema;
use crate::yaml::{Path, Step};

const MAX_INTERNED: usize = 1024;
/// The most children of one trie node, and the most schemas that it caches. Both are searched linearly.
const MAX_BRANCHES: usize = 16;

/// A path with its text, as reports print it.
#[derive(Debug, Default)]
pub struct PrintedPath {
    pub path: Path,
    pub text: String,
}

impl PrintedPath {
    pub fn of(path: Path) -> Rc<Self> {
        Rc::new(Self { text: path.to_string(), path })
    }
}

/// One interned path.
#[derive(Debug, Default)]
struct TrieNode {
    printed: Rc<PrintedPath>,
    parent: Weak<Self>,
    children: RefCell<Vec<(Step, Rc<Self>)>>,
    /// The schema of a whole resource, paired with the schema of this path in such a resource.
    schemas: RefCell<Vec<(Schema, Schema)>>,
    /// The number of nodes in the whole trie.
    count: Rc<Cell<usize>>,
}

#[derive(Clone, Debug)]
enum Storage {
    Interned(Rc<TrieNode>),
    Owned(Path),
}

/// A path that is cheap to clone and to extend while it is interned. It dereferences to a [`Path`].
#[derive(Clone, Debug)]
pub struct InternedPath(Storage);

impl InternedPath {
    /// Returns the empty path as the root of a new trie. The paths that extend it stay interned while it lives.
    pub(in crate::edit) fn root() -> Self {
        Self(Storage::Interned(Rc::default()))
    }

    pub fn push(&mut self, step: Step) {
        let is_known = match &step {
            Step::Key(key) => self.step_to_key(key),
            _ => self.step_to_child(|known| *known == step),
        };
        if !is_known {
            self.add_child(step);
        }
    }

    pub(super) fn push_key(&mut self, key: &str) {
        if !self.step_to_key(key) {
            self.add_child(Step::key(key));
        }
    }

    pub fn pop(&mut self) {
        match &mut self.0 {
            Storage::Interned(node) if let Some(parent) = node.parent.upgrade() => *node = parent,
            _ => self.change_owned(|path| drop(path.pop())),
        }
    }

    fn step_to_key(&mut self, key: &str) -> bool {
        self.step_to_child(|known| matches!(known, Step::Key(known) if known == key))
    }

    /// Moves to the child whose step passes the test, and returns whether there is one.
    #[inline(always)]
    fn step_to_child(&mut self, is_wanted: impl Fn(&Step) -> bool) -> bool {
        let Storage::Interned(node) = &mut self.0 else { return false };
        let mut found = None;
        // `find` is not inlined, which doubles the time.
        for (step, child) in &*node.children.borrow() {
            if is_wanted(step) {
                found = Some(child.clone());
                break;
            }
        }
        let Some(child) = found else { return false };
        *node = child;
        true
    }

    /// Extends the path by a step that the trie does not have, and interns the result if there is room.
    fn add_child(&mut self, step: Step) {
        if let Storage::Interned(node) = &mut self.0
            && node.count.get() < MAX_INTERNED
            && node.children.borrow().len() < MAX_BRANCHES
            && let path = node.printed.path.join(step.clone())
            && path.excess() == 0
        {
            node.count.update(|count| count + 1);
            let printed = PrintedPath::of(path);
            let parent = Rc::downgrade(node);
            let count = node.count.clone();
            let child =
                Rc::new(TrieNode { printed, parent, children: RefCell::default(), schemas: RefCell::default(), count });
            node.children.borrow_mut().push((step, child.clone()));
            *node = child;
        } else {
            self.change_owned(|path| path.push(step));
        }
    }

    fn change_owned(&mut self, change: impl FnOnce(&mut Path)) {
        match &mut self.0 {
            Storage::Owned(path) => change(path),
            Storage::Interned(node) => {
                let mut path = Path(Vec::with_capacity(node.printed.path.len() + 2));
                path.0.extend_from_slice(&node.printed.path);
                change(&mut path);
                self.0 = Storage::Owned(path);
            }
        }
    }

    /// Returns [`Path::excess`], which is zero for every interned path.
    pub fn excess(&self) -> usize {
        if let Storage::Owned(path) = &self.0 { path.excess() } else { 0 }
    }

    /// Returns the path with its text, or `None` if it is not interned.
    pub(in crate::edit) fn printed(&self) -> Option<Rc<PrintedPath>> {
        if let Storage::Interned(node) = &self.0 { Some(node.printed.clone()) } else { None }
    }

    /// Returns the cached schema of this path in a resource that has `root_schema`.
    pub(super) fn schema_in(&self, root_schema: Schema) -> Option<Schema> {
        let Storage::Interned(node) = &self.0 else { return None };
        node.schemas.borrow().iter().find(|known| known.0 == root_schema).map(|known| known.1)
    }

    pub(super) fn remember_schema_in(&self, root_schema: Schema, schema: Schema) {
        if let Storage::Interned(node) = &self.0
            && node.schemas.borrow().len() < MAX_BRANCHES
        {
            node.schemas.borrow_mut().push((root_schema, schema));
        }
    }
}

impl From<Path> for InternedPath {
    fn from(path: Path) -> Self {
        Self(Storage::Owned(path))
    }
}

impl Deref for InternedPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        match &self.0 {
            Storage::Interned(node) => &node.printed.path,
            Storage::Owned(path) => path,
        }
    }
}

impl fmt::Display for InternedPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (**self).fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_interned_path_equals_the_plain_path_of_the_same_steps() {
        let (top, mut random, mut counts) = (InternedPath::root(), fastrand::Rng::with_seed(1), [0; 2]);
        for _ in 0..2_000 {
            let (mut interned, mut path) = (top.clone(), Path::default());
            for _ in 0..30 {
                let step = match random.u8(..40) {
                    0..16 => None,
                    16 => Some(Step::Inside),
                    17 => Some(Step::key(&"long".repeat(100))),
                    18..28 => Some(Step::Index(random.usize(..12))),
                    _ => Some(Step::key(&random.usize(..12).to_string())),
                };
                match step.clone() {
                    Some(Step::Key(key)) if random.bool() => interned.push_key(&key),
                    Some(step) => interned.push(step),
                    None => interned.pop(),
                }
                match step {
                    Some(step) => path.push(step),
                    None => drop(path.pop()),
                }
                assert_eq!((&*interned, interned.excess()), (&path, path.excess()));
                assert!(interned.printed().is_none_or(|printed| printed.text == path.to_string()));
                counts[usize::from(interned.printed().is_some())] += 1;
            }
        }
        assert!(counts.iter().all(|&count| count > 1_000), "{counts:?}");
    }
}
