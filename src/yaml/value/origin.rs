//! Where a value or a key was written.

use std::num::NonZeroU32;

/// The place where a value or a key was written, as a byte offset in all the texts of a run laid end to
/// end. The tree that holds those texts turns it into a file and a line. The default is unknown, as for
/// a value from the command line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin(Option<NonZeroU32>);

impl Origin {
    pub const UNKNOWN: Self = Self(None);

    pub fn at(position: usize) -> Self {
        Self(u32::try_from(position + 1).ok().and_then(NonZeroU32::new))
    }

    pub fn position(self) -> Option<usize> {
        self.0.map(|position| position.get() as usize - 1)
    }
}
