//! The paths to marked fields. Resources of one kind mark much the same ones, so they are shared.

use std::collections::VecDeque;
use std::rc::Rc;

use crate::setters::visit::Place;
use crate::yaml::{Path, Tree};

/// Each search goes through them all.
const MAX_RECENT: usize = 8;

pub(super) struct Route {
    pub path: Path,
    /// As results spell it.
    pub name: Rc<str>,
}

#[derive(Default)]
pub(super) struct Routes {
    recent: VecDeque<Rc<Route>>,
}

impl Routes {
    pub fn to(&mut self, place: &Place, tree: &Tree) -> Rc<Route> {
        if let Some(known) = self.recent.iter().find(|route| place.is_at(tree, &route.path)) {
            return known.clone();
        }
        let path = place.path(tree);
        let route = Rc::new(Route { name: path.to_string().into(), path });
        self.recent.truncate(MAX_RECENT - 1);
        self.recent.push_front(route.clone());
        route
    }
}
