//! A field's path. Resources are much alike, so the first paths that a run takes are kept once for
//! all, each with its spelling and its schemas. Any others are each their field's own.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::ops::Deref;
use std::rc::{Rc, Weak};

use crate::schema::Schema;
use crate::yaml::{Path, Step};

const MAX_INTERNED: usize = 1024;
/// The most steps from one shared path, and the most kinds of resource for it. Both are searched in turn.
const MAX_BRANCHES: usize = 16;

/// A path and its spelling.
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

#[derive(Debug, Default)]
struct TrieNode {
    printed: Rc<PrintedPath>,
    parent: Weak<Self>,
    children: RefCell<Vec<(Step, Rc<Self>)>>,
    /// That of a whole resource, and that of this field in it.
    schemas: RefCell<Vec<(Schema, Schema)>>,
    /// Of all that lead from the same top.
    count: Rc<Cell<usize>>,
}

#[derive(Clone, Debug)]
enum Storage {
    TrieNode(Rc<TrieNode>),
    Owned(Path),
}

/// Reads as a [`Path`].
#[derive(Clone, Debug)]
pub struct InternedPath(Storage);

impl InternedPath {
    /// An empty path. Those that lead from it or its clones are shared while it lives.
    pub(in crate::edit) fn root() -> Self {
        Self(Storage::TrieNode(Rc::default()))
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
            Storage::TrieNode(shared) if let Some(parent) = shared.parent.upgrade() => *shared = parent,
            _ => self.change_owned(|path| drop(path.pop())),
        }
    }

    fn step_to_key(&mut self, key: &str) -> bool {
        self.step_to_child(|known| matches!(known, Step::Key(known) if known == key))
    }

    fn step_to_child(&mut self, is_it: impl Fn(&Step) -> bool) -> bool {
        let Storage::TrieNode(shared) = &mut self.0 else { return false };
        let mut found = None;
        // `find` is not inlined, which doubles the time.
        for (step, children) in &*shared.children.borrow() {
            if is_it(step) {
                found = Some(children.clone());
                break;
            }
        }
        found.map(|children| *shared = children).is_some()
    }

    fn add_child(&mut self, step: Step) {
        if let Storage::TrieNode(shared) = &mut self.0
            && shared.count.get() < MAX_INTERNED
            && shared.children.borrow().len() < MAX_BRANCHES
            && let path = shared.printed.path.join(step.clone())
            && path.excess() == 0
        {
            shared.count.update(|count| count + 1);
            let (printed, parent, count) = (PrintedPath::of(path), Rc::downgrade(shared), shared.count.clone());
            let children =
                Rc::new(TrieNode { printed, parent, children: RefCell::default(), schemas: RefCell::default(), count });
            shared.children.borrow_mut().push((step, children.clone()));
            *shared = children;
        } else {
            self.change_owned(|path| path.push(step));
        }
    }

    fn change_owned(&mut self, change: impl FnOnce(&mut Path)) {
        match &mut self.0 {
            Storage::Owned(path) => change(path),
            Storage::TrieNode(shared) => {
                let mut path = Path(Vec::with_capacity(shared.printed.path.len() + 2));
                path.0.extend_from_slice(&shared.printed.path);
                change(&mut path);
                self.0 = Storage::Owned(path);
            }
        }
    }

    /// As [`Path::excess`].
    pub fn excess(&self) -> usize {
        if let Storage::Owned(path) = &self.0 { path.excess() } else { 0 }
    }

    /// None unless it is shared.
    pub(in crate::edit) fn printed(&self) -> Option<Rc<PrintedPath>> {
        if let Storage::TrieNode(shared) = &self.0 { Some(shared.printed.clone()) } else { None }
    }

    /// The field's schema in a resource that has the schema `root_schema`, if that was remembered.
    pub(super) fn schema_in(&self, root_schema: Schema) -> Option<Schema> {
        let Storage::TrieNode(shared) = &self.0 else { return None };
        shared.schemas.borrow().iter().find(|known| known.0 == root_schema).map(|known| known.1)
    }

    pub(super) fn remember_schema_in(&self, root_schema: Schema, schema: Schema) {
        if let Storage::TrieNode(shared) = &self.0
            && shared.schemas.borrow().len() < MAX_BRANCHES
        {
            shared.schemas.borrow_mut().push((root_schema, schema));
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
            Storage::TrieNode(shared) => &shared.printed.path,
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
        let (top, mut random, mut shared) = (InternedPath::root(), fastrand::Rng::with_seed(1), [0; 2]);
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
                shared[usize::from(interned.printed().is_some())] += 1;
            }
        }
        assert!(shared.iter().all(|&count| count > 1_000), "{shared:?}");
    }
}
