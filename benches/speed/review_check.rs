//! The section `check`.

use std::path::Path;

pub fn run(_: &Path) {}
