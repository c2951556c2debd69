//! What the steps of one run know of each other's setters.

use std::sync::LazyLock;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::edit::Editor;

/// The setters that all configs of a run declare and give.
///
/// The editor keeps this as an extension, because a step may stand deep in a pipeline and is read
/// again when its config is edited.
#[derive(Default)]
pub struct KnownSetters {
    /// The names that the run's configs declare, in order.
    declared: Vec<SmolStr>,
    declared_set: FxHashSet<SmolStr>,
    /// The values that the run's configs give. The last one read wins.
    pub configured: FxHashMap<SmolStr, String>,
    /// The command line's values, which take the place of a config's.
    pub given: Vec<(String, String)>,
}

impl KnownSetters {
    /// Returns the state that the editor keeps, which is empty until a step updates it.
    pub fn of(editor: &Editor) -> &Self {
        static EMPTY: LazyLock<KnownSetters> = LazyLock::new(KnownSetters::default);
        editor.extension().unwrap_or(&EMPTY)
    }

    pub fn update(editor: &mut Editor, update: impl FnOnce(&mut Self)) {
        editor.update_extension(update);
    }

    pub fn declare(&mut self, name: &SmolStr) {
        if self.declared_set.insert(name.clone()) {
            self.declared.push(name.clone());
        }
    }

    pub fn declared(&self) -> &[SmolStr] {
        &self.declared
    }

    /// Returns every name that is given, configured or declared, in sorted order.
    pub fn names(&self) -> Vec<SmolStr> {
        let given = self.given.iter().map(|(name, _)| name.into());
        let mut names: Vec<SmolStr> = self.configured.keys().chain(&self.declared).cloned().chain(given).collect();
        names.sort_unstable();
        names.dedup();
        names
    }

    pub fn declares(&self, name: &str) -> bool {
        self.declared_set.contains(name)
    }
}
