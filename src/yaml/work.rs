//! The work limit.
//!
//! Many edits over many resources take the product of the two, which no limit on sizes bounds. So
//! each loop that can multiply charges its steps to the run's [`Budget`], and stops at the error.
//! Steps are counted and not timed, so that a run ends alike on every machine.

use std::cell::Cell;

use super::{Error, NodeId, SharedCounter, Tree};

/// The steps that a run may take, before any input is counted.
const BASE_STEPS: usize = 100_000_000;
const STEPS_PER_BYTE: usize = 4;
const MAX_STEPS: usize = 400_000_000;
/// Passing over this much text takes about as long as a look at one field, which is one step.
const BYTES_IN_STEP: usize = 32;

/// Returns the steps that one pass over that many bytes of text takes.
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
    /// Counts steps that are about to be taken. Fails if they take the run past its limit.
    pub fn charge(&self, steps: usize) -> Result<(), Error> {
        self.used.set(self.used.get().saturating_add(steps));
        let limit = self.limit.unwrap_or(BASE_STEPS + self.allowance);
        if self.used.get() <= limit { Ok(()) } else { Err(Error::TooMuchWork(limit)) }
    }

    /// Raises the default limit for that many bytes of input.
    pub(super) fn allow_for_input(&mut self, bytes: usize) {
        let allowance = self.allowance.saturating_add(bytes.saturating_mul(STEPS_PER_BYTE));
        self.allowance = allowance.min(MAX_STEPS - BASE_STEPS);
    }

    /// The steps that have been charged so far.
    pub fn used(&self) -> usize {
        self.used.get()
    }

    /// Sets the count of steps, for work that has the whole limit to itself.
    pub fn reset_to(&self, steps: usize) {
        self.used.set(steps);
    }
}

impl Tree {
    /// Returns the length of the text that a node, or the anchor of an alias, was parsed from.
    pub fn parsed_len(&self, id: NodeId) -> usize {
        self.node(self.resolve(id)).span().len()
    }
}
