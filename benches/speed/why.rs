//! The section `why`.

use std::path::Path;

pub fn run(_: &Path) {}
