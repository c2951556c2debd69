//! Edits with `--in`.
