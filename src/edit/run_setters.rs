//! What the steps of one run know of each other's setters.

use smol_str::SmolStr;

/// A step may stand deep in a pipeline, and is read anew when its config is edited, so this is kept with the run.
#[derive(Default)]
pub struct RunSetters {
    /// The names that the run's configs declare.
    pub declared: Vec<SmolStr>,
    /// The command line's values for those.
    pub given: Vec<(String, String)>,
}

impl RunSetters {
    pub fn declares(&self, name: &str) -> bool {
        self.declared.iter().any(|declared| declared == name)
    }
}
