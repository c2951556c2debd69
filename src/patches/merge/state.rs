//! What the merges of one patch share.

#[derive(Default)]
pub(in crate::patches) struct Merging {
    /// The patch writes only what is missing.
    pub(super) if_absent: bool,
    /// The patch has said that it does not write its name or namespace.
    pub(super) has_told: bool,
}
