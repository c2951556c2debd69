//! A field's path. Resources are much alike, so the first paths that a run takes are kept once for
//! all, each with its spelling and its schemas. Any others are each their field's own.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::ops::Deref;
use std::rc::{Rc, Weak};

use crate::schema::Schema;
use crate::yaml::{Path, Step};

const MAX_SHARED: usize = 1024;
/// The most steps from one shared path, and the most kinds of resource for it. Both are searched in turn.
const MAX_CHOICES: usize = 16;

/// A path and its spelling.
#[derive(Debug, Default)]
pub struct Address {
    pub path: Path,
    pub text: String,
}

impl Address {
    pub fn of(path: Path) -> Rc<Self> {
        Rc::new(Self { text: path.to_string(), path })
    }
}

#[derive(Debug, Default)]
struct Shared {
    address: Rc<Address>,
    shorter: Weak<Self>,
    longer: RefCell<Vec<(Step, Rc<Self>)>>,
    /// That of a whole resource, and that of this field in it.
    schemas: RefCell<Vec<(Schema, Schema)>>,
    /// Of all that lead from the same top.
    count: Rc<Cell<usize>>,
}

#[derive(Clone, Debug)]
enum Steps {
    Shared(Rc<Shared>),
    Own(Path),
}

/// Reads as a [`Path`].
#[derive(Clone, Debug)]
pub struct InternedPath(Steps);

impl InternedPath {
    /// An empty path. Those that lead from it or its clones are shared while it lives.
    pub(in crate::edit) fn top() -> Self {
        Self(Steps::Shared(Rc::default()))
    }

    pub fn push(&mut self, step: Step) {
        let is_known = match &step {
            Step::Key(key) => self.take_known_key(key),
            _ => self.take_known(|known| *known == step),
        };
        if !is_known {
            self.take_new(step);
        }
    }

    #[inline]
    pub(super) fn push_key(&mut self, key: &str) {
        if !self.take_known_key(key) {
            self.take_new(Step::key(key));
        }
    }

    #[inline]
    pub fn pop(&mut self) {
        match &mut self.0 {
            Steps::Shared(shared) if let Some(shorter) = shared.shorter.upgrade() => *shared = shorter,
            _ => self.change_own(|path| drop(path.pop())),
        }
    }

    #[inline(always)]
    fn take_known_key(&mut self, key: &str) -> bool {
        self.take_known(
            #[inline(always)]
            |known| matches!(known, Step::Key(known) if known == key),
        )
    }

    #[inline(always)]
    fn take_known(&mut self, is_it: impl Fn(&Step) -> bool) -> bool {
        let Steps::Shared(shared) = &mut self.0 else { return false };
        let mut found = None;
        // `find` is not inlined, which doubles the time.
        for (step, longer) in &*shared.longer.borrow() {
            if is_it(step) {
                found = Some(longer.clone());
                break;
            }
        }
        found.map(|longer| *shared = longer).is_some()
    }

    #[inline(never)]
    fn take_new(&mut self, step: Step) {
        if let Steps::Shared(shared) = &mut self.0
            && shared.count.get() < MAX_SHARED
            && shared.longer.borrow().len() < MAX_CHOICES
            && let path = shared.address.path.join(step.clone())
            && path.excess() == 0
        {
            shared.count.update(|count| count + 1);
            let (address, shorter, count) = (Address::of(path), Rc::downgrade(shared), shared.count.clone());
            let longer =
                Rc::new(Shared { address, shorter, longer: RefCell::default(), schemas: RefCell::default(), count });
            shared.longer.borrow_mut().push((step, longer.clone()));
            *shared = longer;
        } else {
            self.change_own(|path| path.push(step));
        }
    }

    fn change_own(&mut self, change: impl FnOnce(&mut Path)) {
        match &mut self.0 {
            Steps::Own(path) => change(path),
            Steps::Shared(shared) => {
                let mut path = Path(Vec::with_capacity(shared.address.path.len() + 2));
                path.0.extend_from_slice(&shared.address.path);
                change(&mut path);
                self.0 = Steps::Own(path);
            }
        }
    }

    /// As [`Path::excess`].
    #[inline]
    pub fn excess(&self) -> usize {
        if let Steps::Own(path) = &self.0 { path.excess() } else { 0 }
    }

    /// None unless it is shared.
    pub(in crate::edit) fn address(&self) -> Option<Rc<Address>> {
        if let Steps::Shared(shared) = &self.0 { Some(shared.address.clone()) } else { None }
    }

    /// The field's schema in a resource that has the schema `whole`, if that was remembered.
    pub(super) fn schema_in(&self, whole: Schema) -> Option<Schema> {
        let Steps::Shared(shared) = &self.0 else { return None };
        shared.schemas.borrow().iter().find(|known| known.0 == whole).map(|known| known.1)
    }

    pub(super) fn remember_schema_in(&self, whole: Schema, schema: Schema) {
        if let Steps::Shared(shared) = &self.0
            && shared.schemas.borrow().len() < MAX_CHOICES
        {
            shared.schemas.borrow_mut().push((whole, schema));
        }
    }
}

impl From<Path> for InternedPath {
    fn from(path: Path) -> Self {
        Self(Steps::Own(path))
    }
}

impl Deref for InternedPath {
    type Target = Path;

    #[inline]
    fn deref(&self) -> &Path {
        match &self.0 {
            Steps::Shared(shared) => &shared.address.path,
            Steps::Own(path) => path,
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
    fn a_route_reads_as_the_path_of_the_same_steps_whether_it_is_shared_or_not() {
        let (top, mut random, mut shared) = (InternedPath::top(), fastrand::Rng::with_seed(1), [0; 2]);
        for _ in 0..2_000 {
            let (mut route, mut path) = (top.clone(), Path::default());
            for _ in 0..30 {
                let step = match random.u8(..40) {
                    0..16 => None,
                    16 => Some(Step::Inside),
                    17 => Some(Step::key(&"long".repeat(100))),
                    18..28 => Some(Step::Index(random.usize(..12))),
                    _ => Some(Step::key(&random.usize(..12).to_string())),
                };
                match step.clone() {
                    Some(Step::Key(key)) if random.bool() => route.push_key(&key),
                    Some(step) => route.push(step),
                    None => route.pop(),
                }
                match step {
                    Some(step) => path.push(step),
                    None => drop(path.pop()),
                }
                assert_eq!((&*route, route.excess()), (&path, path.excess()));
                assert!(route.address().is_none_or(|address| address.text == path.to_string()));
                shared[usize::from(route.address().is_some())] += 1;
            }
        }
        assert!(shared.iter().all(|&count| count > 1_000), "{shared:?}");
    }
}
