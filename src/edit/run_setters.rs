//! What the steps of one run know of each other's setters.

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::krm::ResourceId;

/// A step may stand deep in a pipeline, and is read anew when its config is edited, so this is kept with the run.
#[derive(Default)]
pub struct RunSetters {
    /// The names that the run's configs declare, in order and as a set.
    declared: (Vec<SmolStr>, FxHashSet<SmolStr>),
    /// The values that the run's configs give. The last one read wins.
    pub configured: FxHashMap<SmolStr, String>,
    /// The command line's values, which take the place of a config's.
    pub given: Vec<(String, String)>,
    /// The setters that fill a Secret.
    pub(super) secret: FxHashSet<SmolStr>,
    /// The newest resource that has been searched for such setters.
    pub(super) last_searched: Option<ResourceId>,
}

impl RunSetters {
    pub fn declare(&mut self, name: &SmolStr) {
        let (in_order, set) = &mut self.declared;
        if set.insert(name.clone()) {
            in_order.push(name.clone());
        }
    }

    pub fn declared(&self) -> &[SmolStr] {
        &self.declared.0
    }

    pub fn declares(&self, name: &str) -> bool {
        self.declared.1.contains(name)
    }

    /// Keeps the setter's value out of every message from now on.
    pub fn mark_secret(&mut self, name: &str) {
        self.secret.insert(name.into());
    }
}
