//! Does the same work for many files on several threads, and hands over the results in order as they come.
//!
//! rayon is not used here, because it gives results in order only once it has them all. The loader would then hold
//! every parsed file twice, and could not add one file to the tree while the next are read.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::mpsc::sync_channel;
use std::thread;

/// The number of items that a thread takes at once. Neighbouring files share a folder, for whose lock two threads
/// would only wait, and fewer items do not pay for a thread.
const BATCH: usize = 32;
/// The number of finished batches that may wait for each extra thread. A small number lets their memory be reused.
const AHEAD: usize = 3;

/// Returns the results of `work`, in the order of the items.
pub(super) fn map<T: Send, R: Send>(threads: usize, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let mut results = Vec::with_capacity(items.len());
    for_each(threads, items, work, |result| results.push(result));
    results
}

/// Gives each result of `work` to `take`, in order and on this thread, while up to `threads - 1` others work ahead.
pub fn for_each<T: Send, R: Send>(
    threads: usize,
    items: Vec<T>,
    work: impl Fn(T) -> R + Sync,
    mut take: impl FnMut(R),
) {
    let helpers = threads.min(items.len().div_ceil(BATCH)).saturating_sub(1);
    let queue = Mutex::new(items.into_iter().enumerate());
    let do_batch = &|| {
        let batch: Vec<_> = queue.lock().ok()?.by_ref().take(BATCH).collect();
        Some((batch.first()?.0, batch.into_iter().map(|(_, item)| work(item)).collect::<Vec<_>>()))
    };
    thread::scope(|scope| {
        let (sender, done) = sync_channel(AHEAD * helpers);
        for sender in std::iter::repeat_n(sender, helpers) {
            // If a thread cannot start, the others do its share.
            let run = move || std::iter::from_fn(do_batch).try_for_each(|batch| sender.send(batch)).is_ok();
            let _ = thread::Builder::new().spawn_scoped(scope, run);
        }
        // A batch that is finished before its turn waits here, under the index of its first item.
        let mut early = BTreeMap::new();
        let mut next = 0;
        while let Some((first, results)) = done.try_recv().ok().or_else(do_batch).or_else(|| done.recv().ok()) {
            early.insert(first, results);
            while let Some(results) = early.remove(&next) {
                next += BATCH;
                for result in results {
                    take(result);
                }
            }
        }
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn results_keep_the_order_of_the_items() {
        for count in [0, 1, 32, 33, 1000] {
            let doubled: Vec<usize> = (0..count).map(|n| 2 * n).collect();
            assert_eq!(super::map(4, (0..count).collect(), |n| 2 * n), doubled);
        }
    }
}
