//! The work limit. Many edits over many resources take the product of the two, which no limit on
//! sizes bounds. Steps are counted, not timed, so that a run ends alike on every machine.

use std::cell::Cell;

use super::{Error, NodeId, SharedCounter, Tree};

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

/// The steps of work that a run has taken, and how many it may take.
#[derive(Default)]
pub struct Budget {
    used: Cell<usize>,
    /// The steps that the size of the input adds to the default limit.
    allowance: usize,
    /// The limit that the user has set in place of the default one.
    pub limit: Option<usize>,
    /// The memory of the run's live regexes. This total and the next two have fixed limits of their own.
    pub regex_bytes: SharedCounter,
    /// The steps of the run's Go templates, beyond what an ordinary template takes.
    pub template_steps: SharedCounter,
    /// The steps of the run's checks of values against OpenAPI schemas.
    pub validation_steps: SharedCounter,
}

impl Budget {
    /// Counts steps that are about to be taken. Once it has failed, it always does.
    pub fn charge(&self, steps: usize) -> Result<(), Error> {
        self.add(steps);
        let limit = self.limit.unwrap_or(BASE_STEPS + self.allowance);
        if self.used.get() <= limit { Ok(()) } else { Err(Error::TooMuchWork(limit)) }
    }

    /// Raises the default limit for that many bytes of input.
    pub(super) fn allow_for_input(&mut self, bytes: usize) {
        let allowance = self.allowance.saturating_add(bytes.saturating_mul(STEPS_PER_BYTE));
        self.allowance = allowance.min(MAX_STEPS - BASE_STEPS);
    }

    pub fn add(&self, steps: usize) {
        self.used.set(self.used.get().saturating_add(steps));
    }

    pub fn add_bytes(&self, bytes: usize) {
        self.add(steps_in(bytes));
    }

    /// Gives the steps so far, and counts from none again.
    pub fn take(&self) -> usize {
        self.used.take()
    }
}

impl Tree {
    /// Counts a pass over the text that a node was parsed from.
    pub fn add_pass_over(&self, id: NodeId) {
        self.budget.add_bytes(self.node(self.resolve(id)).span().len());
    }
}
