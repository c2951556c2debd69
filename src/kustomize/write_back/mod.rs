//! Changes one field of what an overlay builds, by an edit to the source files.
