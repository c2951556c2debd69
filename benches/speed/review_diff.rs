//! The section `diff`.

use std::path::Path;

pub fn run(_: &Path) {}
