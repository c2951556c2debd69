//! Checks against public data, which is kept beside the repository rather than in it.

mod files;
mod suite;

use std::path::{Path, PathBuf};

fn data() -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/data");
    assert!(folder.is_dir(), "{} is missing", folder.display());
    folder
}

fn json_list(name: &str) -> Vec<serde_json::Value> {
    serde_json::from_str(&std::fs::read_to_string(data().join(name)).unwrap()).unwrap()
}
