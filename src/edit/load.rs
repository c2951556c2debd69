//! Texts into the run, and out of it. None of this is an edit.

use std::path::Path;
use std::sync::Arc;

use super::Editor;
use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::krm::{
    Config, ConfigFolder, Disposition, FileRef, HelmAnnotations, ResolvedPath, ResourceId, ResourceList, Resources,
    Role,
};
use crate::yaml::{NodeId, NotEmbedded, SourceId};

impl Editor {
    /// Parses a text that diagnostics may point into, by `name`.
    pub fn parse(&mut self, name: &str, text: String) -> Result<SourceId> {
        self.resources.parse(name, text)
    }

    /// Parses a text whose lines mean nothing to the user.
    pub fn parse_unnamed(&mut self, name: &str, text: String) -> Result<SourceId> {
        self.resources.parse_unnamed(name, text)
    }

    /// Makes room for that many files at once, which spares growing step by step.
    pub fn expect_files(&mut self, count: usize) {
        self.resources.expect_files(count);
    }

    /// Parses a file once, however often it is named. `real` has no links in it.
    pub fn open(&mut self, name: &str, real: &Path) -> Result<SourceId> {
        self.resources.open(name, real)
    }

    /// The same, for a file whose text may have been read already.
    pub fn open_with(&mut self, name: &str, real: &Path, text: Option<String>) -> Result<SourceId> {
        self.resources.open_with(name, real, text)
    }

    pub fn documents(&mut self, location: &ResolvedPath) -> Result<Vec<NodeId>> {
        self.resources.documents(location)
    }

    /// The mapping or list that a string holds. Several documents come as a list of them.
    pub fn embedded(&mut self, node: NodeId) -> std::result::Result<NodeId, NotEmbedded> {
        self.resources.tree.embedded(node)
    }

    /// Takes a document as one that is written back where it was.
    pub fn add_item(&mut self, root: NodeId, role: Role, file: Option<FileRef>) -> ResourceId {
        let id = self.take_in(root, role, Disposition::Item);
        self.resources.set_file(id, file.map(Arc::new));
        id
    }

    /// For an item whose file was named on the command line, and so is meant whatever its role.
    pub fn set_named(&mut self, id: ResourceId) {
        self.resources.set_named(id);
    }

    /// Takes a document as a resource that goes after all others.
    pub fn add_generated(&mut self, root: NodeId) -> ResourceId {
        self.take_in(root, Role::Ordinary, Disposition::Generated)
    }

    fn take_in(&mut self, root: NodeId, role: Role, disposition: Disposition) -> ResourceId {
        let id = self.resources.add(root, role, disposition);
        self.resources.with_members(id).into_iter().for_each(|id| self.invalidate_schema(id));
        id
    }

    /// Gives a document a role, and takes it as one that is never written if it is not yet known.
    pub fn add_support(&mut self, root: NodeId, role: Role) {
        self.resources.add_support(root, role);
    }

    /// The documents of a file that is part of a config. Setters reach them like any others.
    pub fn support_file(&mut self, folder: &ConfigFolder, path: &str, role: Role) -> Result<Vec<NodeId>> {
        self.resources.support_file(folder, path, role)
    }

    /// Leaves an item out of the answer, though no edit has deleted it.
    pub fn omit(&mut self, id: ResourceId) {
        self.resources.delete(id);
    }

    /// The built-in types and the schemas in force, as one OpenAPI document.
    pub fn merged_openapi(&mut self) -> Result<String> {
        crate::schema::merged_openapi(&mut self.schemas, &mut self.resources)
    }

    /// Makes the tree hold all that was done, so that it can be written.
    pub fn finish(&mut self) -> Result<()> {
        self.refresh_lists();
        self.report_violations();
        self.resources.resolve_roles();
        self.version += 1;
        self.resources.sweep()
    }

    /// Ends each text with a line break, so that its documents can follow one another.
    pub fn terminate_all(&mut self) {
        self.resources.tree.terminate_all();
    }

    pub fn read_list(&mut self, input: String) -> Result<ResourceList> {
        ResourceList::read(input, &mut self.resources)
    }

    pub fn config_of(&mut self, list: &ResourceList) -> Result<Option<Config>> {
        list.config(&mut self.resources)
    }

    /// Makes the items fit to go back to the orchestrator.
    pub fn finish_list(&mut self, list: &ResourceList) -> Result<()> {
        self.report_violations();
        if let Some(passed_over) = self.passed_over() {
            self.info(Diagnostic::new(Code::SkippedResource, passed_over));
        }
        self.hand_back(|resources, messages| list.finish(resources, messages))
    }

    pub fn hide_helm_annotations(&mut self, stream: SourceId) -> HelmAnnotations {
        HelmAnnotations::hide(&mut self.resources, stream)
    }

    pub fn restore_helm_annotations(&mut self, hidden: &HelmAnnotations) -> Result<()> {
        self.hand_back(|resources, messages| hidden.restore(resources, messages))
    }

    fn hand_back(&mut self, restore: impl FnOnce(&mut Resources, &mut Vec<Diagnostic>) -> Result<()>) -> Result<()> {
        let mut messages = Vec::new();
        let outcome = restore(&mut self.resources, &mut messages);
        for message in messages {
            if message.severity == Severity::Warning { self.warn(message) } else { self.info(message) }
        }
        outcome
    }
}
