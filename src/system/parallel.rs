//! The same work for many files, on threads.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::sync::mpsc::sync_channel;
use std::thread;

/// Neighbours share a folder, whose lock two threads would only wait for. Fewer items than this do
/// not pay for a thread.
const BATCH: usize = 32;
/// How many batches of each helper may wait to be used. With few, their memory is used again.
const AHEAD: usize = 3;

/// The results are in the order of the items.
pub(super) fn map<T: Send, R: Send>(threads: usize, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let mut results = Vec::with_capacity(items.len());
    for_each(threads, items, work, |result| results.push(result));
    results
}

/// Gives each result to `take`, in order and on this thread, while the others work ahead.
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
            // What a thread that cannot start leaves in the queue, the others do.
            let run = move || std::iter::from_fn(do_batch).try_for_each(|batch| sender.send(batch)).is_ok();
            let _ = thread::Builder::new().spawn_scoped(scope, run);
        }
        let (mut early, mut next) = (BTreeMap::new(), 0);
        while let Some((first, results)) = done.try_recv().ok().or_else(do_batch).or_else(|| done.recv().ok()) {
            early.insert(first, results);
            while let Some(results) = early.remove(&next) {
                next += BATCH;
                results.into_iter().for_each(&mut take);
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
