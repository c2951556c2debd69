//! Runs an edit with `--in`.
