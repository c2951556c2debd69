//! A running total that several parts of one run add to.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

/// A total that saturates instead of overflowing. Clones share it, so an object that outlives a
/// call, such as a compiled regex, can count against the limit of its run.
#[derive(Clone, Debug, Default)]
pub struct SharedCounter(Arc<AtomicUsize>);

impl SharedCounter {
    pub fn get(&self) -> usize {
        self.0.load(Relaxed)
    }

    /// Adds to the total, and returns the new total.
    pub fn add(&self, amount: usize) -> usize {
        let _ = self.0.fetch_update(Relaxed, Relaxed, |total| Some(total.saturating_add(amount)));
        self.get()
    }

    pub fn subtract(&self, amount: usize) {
        let _ = self.0.fetch_update(Relaxed, Relaxed, |total| Some(total.saturating_sub(amount)));
    }
}
