//! What several builds of the same files share: the texts, the finished bases and the threads.

use std::io;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock};

use rayon::iter::{IndexedParallelIterator, IntoParallelIterator, ParallelIterator};
use rayon::{ThreadPool, ThreadPoolBuilder};
use rustc_hash::FxHashSet;

use super::build::BaseCache;
use super::load::SourceMap;
use crate::system::FileSystem;
use crate::yaml::Origin;

/// Fewer files or resources than this do not pay for starting threads.
const MIN_PARALLEL: usize = 24;
/// Each thread has the stack that a main thread usually has, since values nest as deeply on either.
const STACK_SIZE: usize = 8 << 20;

#[derive(Default)]
pub struct Shared {
    pub sources: Arc<SourceMap>,
    /// The finished bases, unless there is just one build.
    pub bases: Option<BaseCache>,
    /// The origins of the patches and the `images` entries that have matched anything.
    pub used_entries: Mutex<FxHashSet<Origin>>,
    working_directory: OnceLock<Arc<Path>>,
    /// The threads, which start only once there is enough work for them. There are none if they cannot start.
    pool: Arc<OnceLock<Option<ThreadPool>>>,
    /// How many calls are running whole builds side by side.
    parallel_calls: Arc<AtomicUsize>,
}

impl Shared {
    pub fn keeping_bases() -> Self {
        Self { bases: Some(BaseCache::default()), ..Self::default() }
    }

    /// Returns the state for another version of the files, with the same threads.
    pub fn fork(&self, keeps_file: impl Fn(&Path) -> bool, keeps_base: impl Fn(&Path) -> bool) -> Self {
        Self {
            sources: Arc::new(self.sources.fork(keeps_file)),
            bases: self.bases.as_ref().map(|bases| bases.fork(keeps_base)),
            working_directory: self.working_directory.clone(),
            pool: self.pool.clone(),
            parallel_calls: self.parallel_calls.clone(),
            ..Self::default()
        }
    }

    /// Returns the canonical working directory, from which messages spell paths.
    pub fn working_directory(&self, files: &dyn FileSystem) -> io::Result<Arc<Path>> {
        if let Some(known) = self.working_directory.get() {
            return Ok(known.clone());
        }
        // A revision may lack the working directory.
        let real = files.canonicalize(Path::new(".")).or_else(|_| files.current_dir())?;
        Ok(self.working_directory.get_or_init(|| real.into()).clone())
    }

    /// Maps the parts of one build, on several threads if there are enough of them.
    pub fn map<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
        match self.pool_for(items.len(), MIN_PARALLEL) {
            Some(pool) => pool.install(|| items.into_par_iter().map(work).collect()),
            None => items.into_iter().map(work).collect(),
        }
    }

    /// Runs whole builds side by side, each on one thread.
    ///
    /// A thread that split a base's work could steal another build, and then wait for the base that it has yet to finish.
    pub fn map_builds<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
        let Some(pool) = self.pool_for(items.len(), 2) else { return items.into_iter().map(work).collect() };
        self.parallel_calls.fetch_add(1, Ordering::SeqCst);
        let results = pool.install(|| items.into_par_iter().with_max_len(1).map(work).collect());
        self.parallel_calls.fetch_sub(1, Ordering::SeqCst);
        results
    }

    /// Returns the threads for this many items, and starts them if there are at least `worth_starting`.
    fn pool_for(&self, items: usize, worth_starting: usize) -> Option<&ThreadPool> {
        if items < 2 || self.parallel_calls.load(Ordering::SeqCst) > 0 {
            return None;
        }
        let start = || {
            let threads = std::thread::available_parallelism().map_or(1, usize::from);
            (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE).build().ok())?
        };
        if items >= worth_starting { self.pool.get_or_init(start).as_ref() } else { self.pool.get()?.as_ref() }
    }
}
