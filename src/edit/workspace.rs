//! Loads texts into a run, and prepares them to be written again. Nothing here is an edit, so
//! nothing here goes into the journal.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::diagnostic::{Diagnostic, Result};
use crate::krm::{
    Config, ConfigFolder, Disposition, FileRef, HelmAnnotations, ResolvedPath, ResourceId, ResourceList, Resources,
    Results, Role,
};
use crate::schema::Schemas;
use crate::yaml::{NodeId, SourceId, SourceText, Tree};

/// Where the edited documents go at the end of a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Destination {
    /// Each goes back to the file or the stream that it came from.
    #[default]
    InPlace,
    /// They are printed, and no file is written.
    Stdout,
    /// They go back in a ResourceList to an orchestrator, such as kpt or kustomize.
    Orchestrator,
}

/// The texts of a run, the resources in them, and the schemas that describe those resources.
pub struct Workspace {
    pub(super) resources: Resources,
    pub(super) schemas: Schemas,
    pub(super) destination: Destination,
}

impl Default for Workspace {
    fn default() -> Self {
        Self { resources: Resources::new(), schemas: Schemas::default(), destination: Destination::default() }
    }
}

impl Workspace {
    pub fn tree(&self) -> &Tree {
        &self.resources.tree
    }

    pub fn set_destination(&mut self, destination: Destination) {
        self.destination = destination;
    }

    /// Replaces the default work limit, which grows with the input, by a fixed number of steps.
    pub fn set_work_limit(&mut self, steps: usize) {
        self.resources.tree.budget.limit = Some(steps);
    }

    /// Parses a text. Diagnostics refer to its lines by `name`.
    pub fn parse(&mut self, name: &str, text: String) -> Result<SourceId> {
        self.resources.parse(name, text)
    }

    /// Parses a text whose lines mean nothing to the user. Only a syntax error mentions `name`.
    pub fn parse_unnamed(&mut self, name: &str, text: String) -> Result<SourceId> {
        self.resources.parse_unnamed(name, text)
    }

    /// Reserves memory for that many more files.
    pub fn expect_files(&mut self, count: usize) {
        self.resources.expect_files(count);
    }

    /// Hides all values of a file that a `secretGenerator` reads. Call it before the file is loaded.
    pub fn add_secret_file(&mut self, real: PathBuf) {
        self.resources.sources.add_secret_file(real);
    }

    /// Reads and parses a file, unless it is loaded already. `real` is its canonical path.
    pub fn open(&mut self, name: &str, real: &Path) -> Result<SourceId> {
        self.resources.open(name, real)
    }

    /// Does the same as [`Self::open`], but uses `text` if the caller has read the file already.
    pub fn open_with(&mut self, name: &str, real: &Path, text: Option<SourceText>) -> Result<SourceId> {
        self.resources.open_with(name, real, text)
    }

    /// Returns the documents at a path from a config, and loads its file if necessary.
    pub fn documents(&mut self, path: &ResolvedPath) -> Result<Vec<NodeId>> {
        self.resources.documents(path)
    }

    /// Registers a document as a resource that is written back where it came from.
    pub fn add_item(&mut self, root: NodeId, role: Role, file: Option<FileRef>) -> ResourceId {
        let id = self.add(root, role, Disposition::Item);
        self.resources.set_file(id, file.map(Arc::new));
        id
    }

    /// Records that the user named the resource's file, so selectors reach the resource whatever its role.
    pub fn set_named(&mut self, id: ResourceId) {
        self.resources.set_named(id);
    }

    /// Registers a document as a new resource, which is written after all others.
    pub fn add_generated(&mut self, root: NodeId) -> ResourceId {
        self.add(root, Role::Ordinary, Disposition::Generated)
    }

    fn add(&mut self, root: NodeId, role: Role, disposition: Disposition) -> ResourceId {
        let id = self.resources.add(root, role, disposition);
        for id in self.resources.with_list_items(id) {
            self.invalidate_schema(id);
        }
        id
    }

    /// Gives a document a role. If it is not yet a resource, it becomes one that is never written.
    pub fn add_support(&mut self, root: NodeId, role: Role) {
        self.resources.add_support(root, role);
    }

    /// Loads a file that a config names, such as a patch, and returns its documents. Setters reach them too.
    pub fn support_file(&mut self, folder: &ConfigFolder, path: &str, role: Role) -> Result<Vec<NodeId>> {
        self.resources.support_file(folder, path, role)
    }

    /// Keeps a resource's values out of every message, because some may have been copied from a Secret.
    pub fn taint(&mut self, id: ResourceId) {
        self.resources.taint(id);
    }

    /// Leaves a resource out of the output, without reporting that as a change.
    pub fn omit(&mut self, id: ResourceId) {
        self.resources.delete(id);
    }

    /// Returns the built-in types and the schemas in force as one OpenAPI document.
    pub fn merged_openapi(&mut self) -> Result<String> {
        crate::schema::merged_openapi(&mut self.schemas, &mut self.resources)
    }

    /// Ends each text with a line break, so that the texts can be printed one after another.
    pub fn terminate_all(&mut self) {
        self.resources.tree.terminate_all();
    }

    /// Updates the resources that are items of edited `List`s.
    pub(super) fn refresh_lists(&mut self) -> Result<()> {
        for id in self.resources.refresh_lists()? {
            self.invalidate_schema(id);
        }
        Ok(())
    }

    /// Drops the schemas that were read from this resource, which may be a CRD or a schema that a config names.
    pub(super) fn invalidate_schema(&mut self, id: ResourceId) {
        self.schemas.invalidate_source(self.resources.root(id));
        if let Some((kind, _)) = self.resources.defined_by(id) {
            self.schemas.invalidate_kind(&kind);
        }
    }
}

/// The formats of kpt, kustomize and Helm, which wrap or annotate the documents that they send.
impl Workspace {
    /// Parses a ResourceList and registers its items.
    pub fn read_resource_list(&mut self, input: String) -> Result<ResourceList> {
        self.destination = Destination::Orchestrator;
        ResourceList::read(input, &mut self.resources)
    }

    /// Returns the list's `functionConfig`, if it has one.
    pub fn function_config(&mut self, list: &ResourceList) -> Result<Option<Config>> {
        list.config(&mut self.resources)
    }

    /// Restores the orchestrator's annotations and adds the generated items. Returns the diagnostics that this raises.
    pub fn finish_resource_list(&mut self, list: &ResourceList) -> Result<Vec<Diagnostic>> {
        let mut diagnostics = Vec::new();
        list.finish(&mut self.resources, &mut diagnostics)?;
        Ok(diagnostics)
    }

    /// Writes the edited list to `sink`, with the results that `add_results` gives.
    pub fn write_resource_list(
        &mut self,
        list: &ResourceList,
        add_results: &dyn Fn(&Resources, &mut Results),
        sink: &mut dyn FnMut(&str),
    ) -> Result<()> {
        list.write(&mut self.resources, add_results, sink)
    }

    /// Hides from all edits the annotation that Helm adds to the documents of a post-renderer's input.
    pub fn hide_helm_annotations(&mut self, stream: SourceId) -> HelmAnnotations {
        HelmAnnotations::hide(&mut self.resources, stream)
    }

    /// Puts Helm's annotation back where an edit has removed it. Returns the diagnostics that this raises.
    pub fn restore_helm_annotations(&mut self, hidden: &HelmAnnotations) -> Result<Vec<Diagnostic>> {
        let mut diagnostics = Vec::new();
        hidden.restore(&mut self.resources, &mut diagnostics)?;
        Ok(diagnostics)
    }
}
