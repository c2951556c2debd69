//! The section `set-in`.

use std::path::Path;

pub fn run(_: &Path) {}
