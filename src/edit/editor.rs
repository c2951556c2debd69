//! The state of a run: its steps, the cause that is at work, and what it has to say.

use std::num::IntErrorKind;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tracing::span::EnteredSpan;

use super::Cause;
use super::guards::ApiServerChecks;
use super::journal::{Entry, Journal};
use super::query::InternedPath;
use super::run_setters::RunSetters;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result, Severity};
use crate::krm::{ResourceId, Resources};
use crate::schema::{SchemaSources, Schemas};
use crate::system::{FileSystem, env_var};
use crate::yaml::{NodeId, Tree};

pub trait Function {
    /// After an error all edits are thrown away, so none need be undone.
    fn apply(&self, editor: &mut Editor) -> Result<()>;
}

pub struct Editor {
    pub setters: RunSetters,
    /// The edited documents are printed, and no file is written.
    pub prints_only: bool,
    pub(super) resources: Resources,
    pub(super) schemas: Schemas,
    pub(super) journal: Journal,
    pub(super) api_server: ApiServerChecks,
    pub(super) cause: Rc<Cause>,
    /// The empty path, from which shared ones lead.
    pub(super) top: InternedPath,
    /// Every warning is an error.
    strict: bool,
    /// Counts the changes, after any of which a path may lead to another node.
    pub(super) version: usize,
    /// Counts the changes after which a path may have another schema.
    pub(super) schema_version: usize,
    /// The roots of the resources that hold values which were read in a Secret.
    pub(super) tainted: FxHashSet<NodeId>,
    /// The last patch that renamed something, and what.
    pub(super) last_rename: Option<(Rc<str>, ResourceId)>,
    /// What an edit would have reached, but for its role.
    pub(super) passed_over: FxHashSet<ResourceId>,
    /// The encrypted resources that the last selector asked for by name.
    pub(super) named_sealed: FxHashSet<ResourceId>,
    /// Those that this step has warned of.
    pub(super) warned_sealed: FxHashSet<ResourceId>,
}

impl Default for Editor {
    fn default() -> Self {
        Self {
            setters: RunSetters::default(),
            prints_only: false,
            resources: Resources::new(),
            schemas: Schemas::default(),
            journal: Journal::default(),
            api_server: ApiServerChecks::default(),
            cause: Rc::new(Cause::new("the command", "changed")),
            top: InternedPath::top(),
            strict: false,
            version: 0,
            schema_version: 0,
            tainted: FxHashSet::default(),
            last_rename: None,
            passed_over: FxHashSet::default(),
            named_sealed: FxHashSet::default(),
            warned_sealed: FxHashSet::default(),
        }
    }
}

impl Editor {
    /// Honours `INLAY_STRICT`, `INLAY_LOG` and `INLAY_WORK_LIMIT`.
    pub fn read_environment(&mut self) -> Result<()> {
        let is_on =
            |name| env_var(name).is_some_and(|value| !["", "0", "false", "off"].iter().any(|off| value == *off));
        if is_on("INLAY_LOG") {
            super::trace::start();
        }
        self.enable_strict(is_on("INLAY_STRICT"));
        if let Some(given) = env_var("INLAY_WORK_LIMIT").filter(|given| !given.is_empty()) {
            let error = || {
                Diagnostic::new(
                    Code::InvalidArgument,
                    format!("INLAY_WORK_LIMIT is {given:?}, which is not a number of steps"),
                )
            };
            let limit = given.to_str().and_then(|given| match given.parse::<usize>() {
                Err(error) if *error.kind() == IntErrorKind::PosOverflow => Some(usize::MAX),
                parsed => parsed.ok(),
            });
            self.resources.tree.budget.limit = Some(limit.ok_or_else(|| error().hint("write only digits"))?);
        }
        Ok(())
    }

    /// Creates an editor that reads its files from `file_system`. The default editor reads the disk.
    pub fn with_file_system(file_system: Arc<dyn FileSystem>) -> Self {
        let mut editor = Self::default();
        editor.resources.sources.file_system = file_system;
        editor
    }

    /// Returns the file system that every file of the run is read from.
    pub fn file_system(&self) -> Arc<dyn FileSystem> {
        self.resources.sources.file_system.clone()
    }

    /// An empty editor with the same file system and work limit.
    pub fn sibling(&self) -> Self {
        let mut sibling = Self::with_file_system(self.file_system());
        sibling.resources.tree.budget.limit = self.tree().budget.limit;
        sibling
    }

    pub fn tree(&self) -> &Tree {
        &self.resources.tree
    }

    pub fn resources(&self) -> &Resources {
        &self.resources
    }

    pub fn schemas(&mut self) -> &mut Schemas {
        &mut self.schemas
    }

    /// From now on, every warning is an error.
    pub fn enable_strict(&mut self, strict: bool) {
        self.strict |= strict;
    }

    /// Makes the journal keep old and new values, for `--explain` and `--output json`.
    pub fn keep_values(&mut self, keeps: bool) {
        self.journal.keeps_values |= keeps;
    }

    /// Runs a step, under its own `strict` and `schemas` and those of the steps around it.
    pub fn step<T>(
        &mut self,
        strict: bool,
        schemas: &SchemaSources,
        run: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let (was_strict, cause) = (self.strict, self.cause.clone());
        self.strict |= strict;
        self.schemas.push(schemas);
        self.resources.resolve_roles();
        self.find_secret_setters();
        self.named_sealed.clear();
        self.warned_sealed.clear();
        let outcome = run(self);
        self.refresh_lists();
        self.resources.end_step().into_iter().for_each(|id| self.invalidate_schema(id));
        self.journal.entries.push(Entry::EndOfStep);
        self.schemas.pop(schemas);
        (self.strict, self.cause) = (was_strict, cause);
        self.unless_cut_short(outcome)
    }

    /// A search that the work limit has cut short finds nothing, so neither an answer nor an error
    /// that rests on it can be trusted.
    pub fn unless_cut_short<T>(&self, outcome: Result<T>) -> Result<T> {
        let Err(limit) = self.tree().budget.charge(0) else { return outcome };
        let located = outcome.err().filter(|error| error.code == Code::WorkLimit);
        Err(located.unwrap_or_else(|| limit.into()))
    }

    /// The changes and messages that follow are due to `cause`.
    pub fn set_cause(&mut self, cause: &Rc<Cause>) {
        self.cause.clone_from(cause);
    }

    /// As [`Self::set_cause`], for a patch or a target, which has a span in the trace while the guard lives.
    pub fn enter_cause(&mut self, cause: &Rc<Cause>) -> EnteredSpan {
        self.set_cause(cause);
        tracing::debug_span!("patch", at = %cause.location().map_or(&*cause.name, ConfigLocation::short)).entered()
    }

    /// The trace's span for the work on one resource.
    pub fn enter_resource(&self, id: ResourceId) -> EnteredSpan {
        self.tree().read_ahead(self.resources.root(id));
        self.tree().budget.add(2);
        let span = tracing::debug_span!("resource", id = %self.resources.identity(id)).entered();
        tracing::debug!("selected");
        span
    }

    pub(super) fn refresh_lists(&mut self) {
        self.resources.refresh_lists().into_iter().for_each(|id| self.invalidate_schema(id));
    }

    /// After an edit to what may be a CRD, or a schema that a config names.
    pub(super) fn invalidate_schema(&mut self, id: ResourceId) {
        self.schemas.invalidate_source(self.resources.root(id));
        if let Some((kind, _)) = self.resources.defined_by(id) {
            self.schemas.invalidate_kind(&kind);
        }
    }

    /// A result that is not printed.
    pub fn info(&mut self, diagnostic: Diagnostic) {
        tracing::debug!("{}", diagnostic.one_line());
        self.journal.say(diagnostic.with_severity(Severity::Info));
    }

    /// For a result that may be meant, but surprises. It never fails a run.
    pub fn note(&mut self, diagnostic: Diagnostic) {
        self.journal.say(self.blame(diagnostic).with_severity(Severity::Note));
    }

    /// For a miss, where nothing wrong is written. Under `strict` it fails the run.
    pub fn warn(&mut self, diagnostic: Diagnostic) {
        let severity = if self.strict { Severity::Error } else { Severity::Warning };
        self.journal.say(self.blame(diagnostic).with_severity(severity));
    }

    /// Fails the run, which may still go on to find more.
    pub fn fail(&mut self, error: Diagnostic) {
        self.journal.say(error.with_severity(Severity::Error));
    }

    pub fn has_failed(&self) -> bool {
        self.journal.has_failed
    }

    /// Names the part of a config that is at work, unless the diagnostic names one.
    pub fn blame(&self, diagnostic: Diagnostic) -> Diagnostic {
        self.cause.location.iter().fold(diagnostic, Diagnostic::caused_by)
    }
}
