//! The work limit. Many edits over many resources take the product of the two, which no limit on
//! sizes bounds. Steps are counted, not timed, so that a run ends alike on every machine.

use std::cell::Cell;

use super::{Error, NodeId, Tree};

/// The steps that a run may take, before any input is counted.
const BASE_STEPS: usize = 100_000_000;
const STEPS_PER_BYTE: usize = 4;
const MAX_STEPS: usize = 400_000_000;
/// Passing over this much text takes about as long as a look at one field, which is one step.
const BYTES_IN_STEP: usize = 32;

/// The steps of a pass over that much text.
#[inline]
pub fn steps_in(bytes: usize) -> usize {
    bytes / BYTES_IN_STEP
}

#[derive(Default)]
pub struct Work {
    steps: Cell<usize>,
    /// The user's own, in place of ours.
    pub limit: Option<usize>,
}

impl Work {
    /// For code that cannot fail. The next [`Tree::check_work`] does.
    #[inline]
    pub fn add(&self, steps: usize) {
        self.steps.set(self.steps.get().saturating_add(steps));
    }

    #[inline]
    pub fn add_bytes(&self, bytes: usize) {
        self.add(steps_in(bytes));
    }

    /// Gives the steps so far, and counts from none again.
    pub fn take(&self) -> usize {
        self.steps.take()
    }
}

impl Tree {
    /// Counts steps that are about to be taken. Once it has failed, it always does.
    #[inline]
    pub fn check_work(&self, steps: usize) -> Result<(), Error> {
        self.work.add(steps);
        if self.work.steps.get() <= self.work.limit.unwrap_or(BASE_STEPS) { Ok(()) } else { self.check_long_work() }
    }

    #[inline(never)]
    fn check_long_work(&self) -> Result<(), Error> {
        let ours = || self.used.input.saturating_mul(STEPS_PER_BYTE).saturating_add(BASE_STEPS).min(MAX_STEPS);
        let limit = self.work.limit.unwrap_or_else(ours);
        if self.work.steps.get() > limit { Err(Error::TooMuchWork(limit)) } else { Ok(()) }
    }

    /// Counts a pass over the text that a node was parsed from.
    #[inline]
    pub fn add_pass_over(&self, id: NodeId) {
        self.work.add_bytes(self.node(self.resolve(id)).span().len());
    }
}
