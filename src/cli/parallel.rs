//! The same work for many files, on threads.

use std::sync::Mutex;
use std::thread;

/// Neighbours share a folder, whose lock two threads would only wait for. Fewer items than this do
/// not pay for a thread.
const BATCH: usize = 32;

/// The results are in the order of the items.
pub(super) fn map<T: Send, R: Send>(threads: usize, items: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let helpers = threads.min(items.len().div_ceil(BATCH)).saturating_sub(1);
    let queue = Mutex::new(items.into_iter().enumerate());
    let take = || Some(queue.lock().ok()?.by_ref().take(BATCH).collect::<Vec<_>>()).filter(|batch| !batch.is_empty());
    let run = || std::iter::from_fn(take).flatten().map(|(at, item)| (at, work(item))).collect::<Vec<_>>();
    let mut results = thread::scope(|scope| {
        // What a thread that cannot start leaves in the queue, the others do.
        let helpers: Vec<_> = (0..helpers).flat_map(|_| thread::Builder::new().spawn_scoped(scope, run)).collect();
        let mut results = run();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_by_key(|&(at, _)| at);
    results.into_iter().map(|(_, result)| result).collect()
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
