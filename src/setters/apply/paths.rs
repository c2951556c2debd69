//! The paths to marked fields. Resources of one kind mark much the same ones, so they are shared.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::setters::visit::Place;
use crate::yaml::{Path, Tree};

/// Each search goes through them all.
const MAX_RECENT: usize = 8;

pub(super) struct SharedPath {
    pub steps: Path,
    /// As results spell it.
    pub name: Rc<str>,
}

#[derive(Default)]
pub(super) struct SharedPaths {
    recent: VecDeque<Rc<SharedPath>>,
}

impl SharedPaths {
    pub fn to(&mut self, place: &Place, tree: &Tree) -> Rc<SharedPath> {
        if let Some(known) = self.recent.iter().find(|known| place.is_at(tree, &known.steps)) {
            return known.clone();
        }
        let steps = place.path(tree);
        let path = Rc::new(SharedPath { name: steps.to_string().into(), steps });
        self.recent.truncate(MAX_RECENT - 1);
        self.recent.push_front(path.clone());
        path
    }
}
