//! Renames, and the references that follow them.
