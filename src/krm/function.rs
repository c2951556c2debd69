//! What a function is.

use super::{Config, Package, Report, Result};

pub trait Function: Sized {
    /// Checks the whole config, and reads the files that it names. It edits nothing.
    fn from_config(config: Option<&Config>, package: &mut Package) -> Result<Self>;

    /// After an error the package is thrown away, so edits need not be undone.
    fn apply(&self, package: &mut Package, report: &mut Report) -> Result<()>;
}
