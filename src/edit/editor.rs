//! The editor's state, its steps, and how it takes diagnostics.
//!
//! Its other methods are in `select`, `query`, `write`, `guards` and `redact`.

use std::any::Any;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use tracing::span::EnteredSpan;

use super::guards::ApiServerChecks;
use super::query::InternedPath;
use super::redact::SecretSetters;
use super::{Cause, Destination, Journal, Workspace};
use crate::diagnostic::{ConfigLocation, Diagnostic, Result, Severity};
use crate::krm::{ResourceId, Resources};
use crate::schema::{SchemaSources, Schemas};
use crate::system::FileSystem;
use crate::yaml::{NodeId, NotEmbedded, Tree};

/// A KRM function whose config has been read.
pub trait Function {
    /// Makes the function's edits. After an error all edits are thrown away, so none needs to be undone.
    fn apply(&self, editor: &mut Editor) -> Result<()>;
}

/// Selects resources in a [`Workspace`], finds, reads and writes their fields, and keeps a [`Journal`] of it all.
pub struct Editor {
    pub(super) workspace: Workspace,
    pub(super) journal: Journal,
    /// The cause of the changes and diagnostics that are being made now.
    pub(super) cause: Rc<Cause>,
    /// Whether every warning is an error.
    is_strict: bool,
    /// The empty path, which is the root of the run's interned paths.
    pub(super) root_path: InternedPath,
    /// Counts the changes. A node that a `Field` has cached is valid only until the next one.
    pub(super) version: usize,
    /// Counts the changes of identity. A schema that a `Field` has cached is valid only until the next one.
    pub(super) schema_version: usize,
    pub(super) api_server: ApiServerChecks,
    pub(super) secret_setters: SecretSetters,
    /// The name of the last patch that renamed a resource, and that resource.
    pub(super) last_rename: Option<(Rc<str>, ResourceId)>,
    /// The resources that matched a selector, but were not edited because of their role or their encryption.
    pub(super) skipped: FxHashSet<ResourceId>,
    /// The encrypted resources whose name or file the last selector spelled out.
    pub(super) encrypted_selected_by_name: FxHashSet<ResourceId>,
    /// The encrypted resources that this step has skipped with a warning.
    pub(super) encrypted_warned_of: FxHashSet<ResourceId>,
    /// What functions keep from one step to the next, with at most one value of each type.
    extensions: Vec<Box<dyn Any>>,
}

impl Default for Editor {
    fn default() -> Self {
        Self::new(Workspace::default())
    }
}

impl Editor {
    fn new(workspace: Workspace) -> Self {
        Self {
            workspace,
            journal: Journal::default(),
            cause: Rc::new(Cause::new("the command", "changed")),
            is_strict: false,
            root_path: InternedPath::root(),
            version: 0,
            schema_version: 0,
            api_server: ApiServerChecks::default(),
            secret_setters: SecretSetters::default(),
            last_rename: None,
            skipped: FxHashSet::default(),
            encrypted_selected_by_name: FxHashSet::default(),
            encrypted_warned_of: FxHashSet::default(),
            extensions: Vec::new(),
        }
    }

    /// Creates an editor that reads its files from `file_system`. The default editor reads the disk.
    pub fn with_file_system(file_system: Arc<dyn FileSystem>) -> Self {
        let mut workspace = Workspace::default();
        workspace.resources.sources.file_system = file_system;
        Self::new(workspace)
    }

    /// Returns the file system that every file of the run is read from.
    pub fn file_system(&self) -> Arc<dyn FileSystem> {
        self.resources().sources.file_system.clone()
    }

    /// Returns an empty editor with the same file system and work limit.
    pub fn sibling(&self) -> Self {
        let mut sibling = Self::with_file_system(self.file_system());
        sibling.workspace.resources.tree.budget.limit = self.tree().budget.limit;
        sibling
    }

    /// Does the same as [`Self::sibling`], and keeps the editor's strictness.
    pub fn restarted(&self) -> Self {
        Self { is_strict: self.is_strict, ..self.sibling() }
    }

    /// Returns the workspace, for loading more texts.
    pub fn workspace(&mut self) -> &mut Workspace {
        &mut self.workspace
    }

    pub fn journal(&self) -> &Journal {
        &self.journal
    }

    /// Borrows the workspace and the journal at once, for writing a report.
    pub fn parts(&mut self) -> (&mut Workspace, &mut Journal) {
        (&mut self.workspace, &mut self.journal)
    }

    pub fn tree(&self) -> &Tree {
        self.workspace.tree()
    }

    pub fn resources(&self) -> &Resources {
        &self.workspace.resources
    }

    pub fn schemas(&mut self) -> &mut Schemas {
        &mut self.workspace.schemas
    }

    pub fn destination(&self) -> Destination {
        self.workspace.destination
    }

    /// Returns the mapping or list that a string holds as YAML or JSON. Several documents come as a list.
    pub fn embedded(&mut self, node: NodeId) -> std::result::Result<NodeId, NotEmbedded> {
        self.workspace.resources.tree.embedded(node)
    }

    /// Returns the state of type `T` that a function has stored for the rest of the run, if there is any.
    pub fn extension<T: Any>(&self) -> Option<&T> {
        self.extensions.iter().find_map(|extension| extension.downcast_ref())
    }

    /// Changes the run's state of type `T`, which starts as its default.
    pub fn update_extension<T: Any + Default>(&mut self, update: impl FnOnce(&mut T)) {
        if let Some(state) = self.extensions.iter_mut().find_map(|extension| extension.downcast_mut()) {
            return update(state);
        }
        let mut state = T::default();
        update(&mut state);
        self.extensions.push(Box::new(state));
    }

    /// If `is_strict`, makes every later warning an error.
    pub fn enable_strict(&mut self, is_strict: bool) {
        self.is_strict |= is_strict;
    }

    /// If `keeps`, makes the journal keep old and new values, for `--explain` and `--output json`.
    pub fn keep_values(&mut self, keeps: bool) {
        self.journal.keeps_values |= keeps;
    }

    /// Runs one step of a pipeline. Its `strict` and its schemas add to those of the steps around it.
    pub fn step<T>(
        &mut self,
        is_strict: bool,
        schemas: &SchemaSources,
        run: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        let was_strict = self.is_strict;
        let outer_cause = self.cause.clone();
        self.is_strict |= is_strict;
        self.workspace.schemas.push(schemas);
        self.workspace.resources.resolve_roles();
        self.encrypted_selected_by_name.clear();
        self.encrypted_warned_of.clear();

        let outcome = self.find_secret_setters().and_then(|()| run(self));
        let outcome = outcome.and_then(|value| self.workspace.refresh_lists().map(|()| value));

        for id in self.workspace.resources.end_step() {
            self.workspace.invalidate_schema(id);
        }
        self.journal.end_step();
        self.workspace.schemas.pop(schemas);
        self.is_strict = was_strict;
        self.cause = outer_cause;
        outcome
    }

    /// Ends the run's edits: reports what the API server would refuse, and takes deleted resources out of the text.
    pub fn finish(&mut self) -> Result<()> {
        self.workspace.refresh_lists()?;
        self.report_violations();
        self.workspace.resources.resolve_roles();
        self.version += 1;
        self.workspace.resources.sweep()
    }

    /// Attributes the changes and diagnostics that follow to `cause`.
    pub fn set_cause(&mut self, cause: &Rc<Cause>) {
        self.cause.clone_from(cause);
    }

    /// Calls [`Self::set_cause`], and opens a span in the trace that lasts as long as the returned guard.
    pub fn enter_cause(&mut self, cause: &Rc<Cause>) -> EnteredSpan {
        self.set_cause(cause);
        tracing::debug_span!("patch", at = %cause.location().map_or(&**cause.name(), ConfigLocation::short)).entered()
    }

    /// Calls `run` with all resources but `ids` hidden from it. Hidden CRDs give no schemas either.
    pub fn with_scope<T>(&mut self, ids: &[ResourceId], run: impl FnOnce(&mut Self) -> T) -> T {
        self.workspace.resources.resolve_roles();
        self.workspace.resources.enter_scope(ids);
        for &id in ids {
            self.workspace.invalidate_schema(id);
        }
        let outcome = run(self);
        for id in self.resources().ids().collect::<Vec<_>>() {
            self.workspace.invalidate_schema(id);
        }
        self.workspace.resources.leave_scope();
        outcome
    }

    /// Runs `work` on one resource, within its span of the trace.
    pub fn with_resource(&mut self, id: ResourceId, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let _span = self.enter_resource(id);
        work(self).map_err(|error| self.blame_encryption(id, error))
    }

    /// Opens the trace's span for the work on one resource.
    pub fn enter_resource(&self, id: ResourceId) -> EnteredSpan {
        self.tree().prefetch(self.resources().root(id));
        let span = tracing::debug_span!("resource", id = %self.resources().identity(id)).entered();
        tracing::debug!("selected");
        span
    }

    /// Reports a result that appears in a ResourceList and in JSON, but not on stderr.
    pub fn info(&mut self, diagnostic: Diagnostic) {
        tracing::debug!("{}", diagnostic.one_line());
        self.journal.add_diagnostic(diagnostic.with_severity(Severity::Info));
    }

    /// Reports a result that is right, but may surprise. A note never fails a run.
    pub fn note(&mut self, diagnostic: Diagnostic) {
        self.journal.add_diagnostic(self.blame(diagnostic).with_severity(Severity::Note));
    }

    /// Reports a miss after which nothing wrong is written. Under `strict` it fails the run.
    pub fn warn(&mut self, diagnostic: Diagnostic) {
        let severity = if self.is_strict { Severity::Error } else { Severity::Warning };
        self.journal.add_diagnostic(self.blame(diagnostic).with_severity(severity));
    }

    /// Reports an error. The run has then failed, but may go on to find more errors.
    pub fn fail(&mut self, error: Diagnostic) {
        self.journal.add_diagnostic(error.with_severity(Severity::Error));
    }

    /// Reports each diagnostic with the severity that it already has.
    pub fn report_all(&mut self, diagnostics: Vec<Diagnostic>) {
        for diagnostic in diagnostics {
            match diagnostic.severity {
                Severity::Info => self.info(diagnostic),
                Severity::Note => self.note(diagnostic),
                Severity::Warning => self.warn(diagnostic),
                Severity::Error => self.fail(diagnostic),
            }
        }
    }

    pub fn has_failed(&self) -> bool {
        self.journal.has_failed()
    }

    /// Adds the current cause's place in its config to a diagnostic, unless the diagnostic has one.
    pub fn blame(&self, diagnostic: Diagnostic) -> Diagnostic {
        match self.cause.location() {
            Some(location) => diagnostic.caused_by(location),
            None => diagnostic,
        }
    }
}
