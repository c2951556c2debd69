//! What the steps of one run know of each other's setters.

use rustc_hash::FxHashSet;
use smol_str::SmolStr;

/// A step may stand deep in a pipeline, and is read anew when its config is edited, so this is kept with the run.
#[derive(Default)]
pub struct RunSetters {
    /// The names that the run's configs declare, in order and as a set.
    declared: (Vec<SmolStr>, FxHashSet<SmolStr>),
    /// The command line's values for those.
    pub given: Vec<(String, String)>,
}

impl RunSetters {
    pub fn declare(&mut self, name: &SmolStr) {
        let (in_order, set) = &mut self.declared;
        in_order.extend(set.insert(name.clone()).then(|| name.clone()));
    }

    pub fn declared(&self) -> &[SmolStr] {
        &self.declared.0
    }

    pub fn declares(&self, name: &str) -> bool {
        self.declared.1.contains(name)
    }
}
