//! The state that all parts of one build share, on any thread.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rayon::iter::{IntoParallelIterator, ParallelIterator};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::Options;
use super::load::{Setters, SourceMap};
use super::model::OpenApi;
use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::yaml::SharedCounter;

/// The most steps in one build. A step is about one look at a key or a value.
const MAX_STEPS: usize = 400_000_000;
/// More findings than this would not be read.
const MAX_FINDINGS: usize = 10_000;
/// Fewer files or resources than this do not pay for starting threads.
const MIN_PARALLEL: usize = 24;
const MAX_THREADS: usize = 8;
/// Each thread has the stack that a main thread usually has, since values nest as deeply on either.
const STACK_SIZE: usize = 8 << 20;

pub struct Context<'o> {
    pub options: &'o Options,
    pub sources: SourceMap,
    /// The memory of the compiled regexes.
    pub regex_bytes: SharedCounter,
    /// The build's `openapi` file, once the graph is loaded.
    pub openapi: OnceLock<OpenApi>,
    /// The setters that every file is read through, if the command line gives any.
    pub setters: OnceLock<Arc<Setters>>,
    /// How many entries have run again on all resources, to explain why they select none.
    pub explained_misses: SharedCounter,
    steps: SharedCounter,
    /// The threads, which start only once there is enough work for them. There are none if they cannot start.
    pool: OnceLock<Option<ThreadPool>>,
    findings: Mutex<Vec<Diagnostic>>,
}

impl<'o> Context<'o> {
    pub fn new(options: &'o Options) -> Self {
        Self {
            options,
            sources: SourceMap::default(),
            regex_bytes: SharedCounter::default(),
            openapi: OnceLock::new(),
            setters: OnceLock::new(),
            explained_misses: SharedCounter::default(),
            steps: SharedCounter::default(),
            pool: OnceLock::new(),
            findings: Mutex::default(),
        }
    }

    pub fn setters(&self) -> Option<&Setters> {
        self.setters.get().map(Arc::as_ref)
    }

    /// Reports a hazard, which fails the build at its end unless its code is allowed.
    pub fn hazard(&self, hazard: Diagnostic) {
        if !self.options.allowed.contains(&hazard.code) {
            self.add_finding(hazard);
        }
    }

    pub fn warn(&self, warning: Diagnostic) {
        self.add_finding(warning.with_severity(Severity::Warning));
    }

    /// Reports the warnings and notes of Inlay's own functions, each with the severity that it has.
    pub fn report_all(&self, diagnostics: Vec<Diagnostic>) {
        let mut findings = lock(&self.findings);
        let room = MAX_FINDINGS.saturating_sub(findings.len());
        findings.extend(diagnostics.into_iter().take(room));
    }

    fn add_finding(&self, finding: Diagnostic) {
        let mut findings = lock(&self.findings);
        let repeats = |last: &Diagnostic| last.code == finding.code && last.origin() == finding.origin();
        if findings.len() < MAX_FINDINGS && !findings.last().is_some_and(repeats) {
            findings.push(finding);
        }
    }

    pub fn take_findings(&self) -> Vec<Diagnostic> {
        std::mem::take(&mut lock(&self.findings))
    }

    /// Maps the items, on several threads if there are enough of them. The results keep the items' order.
    pub fn map_in_parallel<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
        let start = || {
            let threads = std::thread::available_parallelism().map_or(1, usize::from).min(MAX_THREADS);
            (threads > 1).then(|| ThreadPoolBuilder::new().num_threads(threads).stack_size(STACK_SIZE).build().ok())?
        };
        let pool = if items.len() >= MIN_PARALLEL { Some(self.pool.get_or_init(start)) } else { self.pool.get() };
        match pool.and_then(Option::as_ref).filter(|_| items.len() > 1) {
            Some(pool) => pool.install(|| items.into_par_iter().map(work).collect()),
            None => items.into_iter().map(work).collect(),
        }
    }

    /// Counts work that is about to be done, and fails once the build has done too much.
    pub fn charge(&self, steps: usize) -> Result<()> {
        if self.steps.add(steps) > MAX_STEPS {
            let message = format!("the build goes past the work limit of {MAX_STEPS} steps");
            return Err(Diagnostic::new(Code::WorkLimit, message)
                .hint("look for bases or components that are included many times over"));
        }
        Ok(())
    }
}

/// Locks a mutex. A panic ends the process, so no lock is left poisoned.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
