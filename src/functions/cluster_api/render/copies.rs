//! Makes the copy for one use, from its template to the last check.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::apply::{apply, is_map, provide_metadata, put};
use super::filter::{ChangeFilter, controlled_fields};
use super::operands::ResolvedOperation;
use super::resolved_cluster::ResolvedCluster;
use super::uses::TemplateUse;
use crate::diagnostic::{Diagnostic, Result};
use crate::edit::{Cause, Destination, Editor, Field};
use crate::functions::cluster_api::crd::{Crds, write_defaults};
use crate::functions::cluster_api::model::TemplateRef;
use crate::functions::cluster_api::roles::{USE, find_template, is_copy};
use crate::krm::{FileRef, LOCAL_CONFIG, ResourceId};
use crate::yaml::{NodeId, Path, SourceId, Value};

/// The older name and the newer, which kpt wants to agree.
const PATH_ANNOTATIONS: [&str; 2] = ["config.kubernetes.io/path", "internal.config.kubernetes.io/path"];

/// Makes the patched copies for one Cluster.
pub struct CopyRenderer<'s> {
    resolved: &'s ResolvedCluster,
    /// The template behind each reference, by the reference's node.
    templates: FxHashMap<NodeId, ResourceId>,
    crds: Crds,
    /// The folder that the copies go to, if the Cluster's file is in a package.
    folder: Option<FileRef>,
    /// Whether the copies' paths must be written as annotations, for the orchestrator to read.
    is_orchestrated: bool,
    /// Whether the copies will stand beside their templates, under the same names.
    is_added_to_items: bool,
    cause: Rc<Cause>,
}

impl<'s> CopyRenderer<'s> {
    /// Prepares a rendering, and deletes the copies that an earlier one left in the package.
    pub fn new(editor: &mut Editor, resolved: &'s ResolvedCluster, is_added_to_items: bool) -> Result<Self> {
        let cause = Rc::new(Cause::new("the rendering", "rendered for one use of the template"));
        editor.set_cause(&Rc::new(Cause::new("the rendering", "removed an earlier rendering")));
        let resources = editor.resources();
        let file = |id| resources.resource(id).file.as_deref();
        let is_orchestrated = editor.destination() == Destination::Orchestrator;
        let folder = file(resolved.cluster.id).filter(|file| is_orchestrated || !file.package.is_empty()).map(|file| {
            let parent = &file.path[..file.path.rfind('/').map_or(0, |slash| slash + 1)];
            FileRef { path: format!("{parent}rendered/{}/", resolved.cluster.name).into(), index: 0, ..file.clone() }
        });
        let is_stale = |&id: &ResourceId| {
            let is_within = |(file, folder): (&FileRef, &FileRef)| file.path.starts_with(folder.path.as_str());
            file(id).zip(folder.as_ref()).is_some_and(is_within) && is_copy(resources, id)
        };
        for id in resources.ids().filter(is_stale).collect::<Vec<_>>() {
            editor.delete(id)?;
        }
        Ok(Self {
            resolved,
            templates: FxHashMap::default(),
            crds: Crds::default(),
            folder,
            is_orchestrated,
            is_added_to_items,
            cause,
        })
    }

    pub fn template(&mut self, editor: &Editor, reference: &TemplateRef) -> Result<ResourceId> {
        if let Some(&known) = self.templates.get(&reference.location.node) {
            return Ok(known);
        }
        let id = find_template(editor.resources(), reference, &self.resolved.template_namespace)?;
        self.templates.insert(reference.location.node, id);
        Ok(id)
    }

    /// Copies a template, gives it its defaults, patches it and checks it. Returns the copy's text.
    pub fn make(
        &mut self,
        editor: &mut Editor,
        template_use: &TemplateUse,
        edits: &[ResolvedOperation],
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<SourceId> {
        let template = self.template(editor, template_use.reference)?;
        editor.set_cause(&self.cause);
        let stored = self.crds.stored_spec(editor, template)?;
        let (copy, source) = editor.duplicate(
            template,
            &template_use.name,
            self.file(&template_use.name).filter(|_| !self.is_orchestrated),
        )?;
        if let Some(stored) = stored {
            editor.set_cause(&Rc::new(Cause::new("the CRD", "gave the field its default")));
            write_defaults(editor, &Field::new(copy, Path::of_keys(&["spec"])), &stored)?;
            editor.set_cause(&self.cause);
        }
        self.annotate(editor, copy, &template_use.name)?;
        if let Some(generated) = &template_use.generated {
            provide_metadata(editor, copy, generated, edits)?;
        }
        for edit in edits {
            apply(editor, copy, edit, warnings)?;
        }
        editor.set_cause(&self.cause);
        let controlled = if template_use.is_control_plane { controlled_fields(self.resolved) } else { Vec::new() };
        ChangeFilter { editor, template, copy, edits, warnings }.run(&template_use.restored, &controlled)?;
        self.crds.check_copy(editor, template, copy, &Vec::from_iter(edits.iter().map(|edit| edit.operation)))?;
        Ok(source)
    }

    /// Returns the file of the copy for one use.
    fn file(&self, name: &str) -> Option<FileRef> {
        let folder = self.folder.as_ref()?;
        Some(FileRef { path: format!("{}{name}.yaml", folder.path).into(), ..folder.clone() })
    }

    /// Marks a copy with its use and its path. All annotations go in one write, so that they give one result.
    fn annotate(&self, editor: &mut Editor, copy: ResourceId, name: &str) -> Result<()> {
        if !self.is_added_to_items {
            return put(editor, copy, &["metadata", "annotations", USE], Value::string(name)).map(drop);
        }
        let field = Field::new(copy, Path::of_keys(&["metadata", "annotations"]));
        let own = editor.node(&field).filter(|_| is_map(editor, &field));
        let mut annotations = own.map_or(Ok(Value::map([])), |node| editor.tree().value(node))?;
        annotations.insert(USE, Value::string(name));
        // A copy has its template's name, so it must never be deployed.
        annotations.insert(LOCAL_CONFIG, Value::string("true"));
        if let Some(file) = self.file(name).filter(|_| self.is_orchestrated) {
            for key in PATH_ANNOTATIONS {
                annotations.insert(key, Value::string(&file.path));
            }
        }
        editor.set(&field, &annotations).map(drop)
    }
}
