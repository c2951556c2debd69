//! The state that all parts of one build share, on any thread.

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use super::Options;
use super::load::{Setters, SourceMap};
use super::model::OpenApi;
use super::shared::Shared;
use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::yaml::{Origin, SharedCounter};

/// The most steps in one build. A step is about one look at a key or a value.
const MAX_STEPS: usize = 400_000_000;
/// More findings than this would not be read.
const MAX_FINDINGS: usize = 10_000;

pub struct Context<'o> {
    pub options: &'o Options,
    pub shared: Arc<Shared>,
    pub sources: Arc<SourceMap>,
    /// The memory of the compiled regexes.
    pub regex_bytes: SharedCounter,
    /// The build's `openapi` file, once the graph is loaded.
    pub openapi: Arc<OnceLock<OpenApi>>,
    /// The setters that every file is read through, if the command line gives any.
    pub setters: OnceLock<Arc<Setters>>,
    /// How many entries have run again on all resources, to explain why they select none.
    pub explained_misses: SharedCounter,
    steps: SharedCounter,
    findings: Mutex<Vec<Diagnostic>>,
}

impl<'o> Context<'o> {
    /// Returns a context that shares nothing with any other.
    pub fn new(options: &'o Options) -> Self {
        Self::sharing(options, Arc::default())
    }

    pub fn sharing(options: &'o Options, shared: Arc<Shared>) -> Self {
        Self {
            options,
            sources: shared.sources.clone(),
            shared,
            regex_bytes: SharedCounter::default(),
            openapi: Arc::default(),
            setters: OnceLock::new(),
            explained_misses: SharedCounter::default(),
            steps: SharedCounter::default(),
            findings: Mutex::default(),
        }
    }

    /// Returns a context of the same build that collects its findings apart.
    pub fn with_own_findings(&self) -> Self {
        Self {
            options: self.options,
            shared: self.shared.clone(),
            sources: self.sources.clone(),
            regex_bytes: self.regex_bytes.clone(),
            openapi: self.openapi.clone(),
            setters: self.setters.clone(),
            explained_misses: self.explained_misses.clone(),
            steps: self.steps.clone(),
            findings: Mutex::default(),
        }
    }

    /// Records that the patch or the `images` entry at this origin has matched something.
    pub fn mark_used(&self, entry: Origin) {
        lock(&self.shared.used_entries).insert(entry);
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

    /// Reports findings that were collected elsewhere, each with the severity that it has.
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
        self.shared.map(items, work)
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
