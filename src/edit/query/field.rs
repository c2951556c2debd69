//! A place in a resource, and how to read it and name it in a diagnostic.

use std::rc::Rc;

use smol_str::SmolStr;

use super::InternedPath;
use crate::diagnostic::{Diagnostic, Result};
use crate::edit::Editor;
use crate::krm::ResourceId;
use crate::schema::Schema;
use crate::yaml::{NodeId, Path, Step, Value};

/// A path in one resource, which need not hold a value yet. After edits, it names whatever is then at that path.
#[derive(Clone, Debug)]
pub struct Field {
    pub resource: ResourceId,
    pub path: InternedPath,
    pub(in crate::edit) lookups: Lookups,
    /// The missing ancestors that a write to this field has to create first.
    pub(in crate::edit) plan: Option<Rc<CreationPlan>>,
}

/// The results of looking a field up, so that reading it again need not start at the root.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::edit) struct Lookups {
    /// The field's node, with the editor's `version` at which it was found.
    pub node: Option<(Option<NodeId>, usize)>,
    /// The field's schema, with the editor's `schema_version` at which it was found.
    pub schema: Option<(Schema, usize)>,
    /// A node that stands for the field whatever its path leads to. A write goes to this node, and so to its aliases.
    pub pinned: Option<NodeId>,
}

/// What has to be created before a missing field can be written.
#[derive(Debug, Default)]
pub struct CreationPlan {
    /// The length of the shortest prefix of the path that is missing or null.
    pub first_missing: usize,
    /// The new list items that `[key=value]` names, each with the length of the path to it.
    pub items: Vec<(usize, Value)>,
    /// The text of a final `[=text]` segment.
    pub initial_text: SmolStr,
    /// The hint to give if the schema does not allow the ancestors.
    pub hint: Option<&'static str>,
}

impl Field {
    pub fn new(resource: ResourceId, path: impl Into<InternedPath>) -> Self {
        Self { resource, path: path.into(), lookups: Lookups::default(), plan: None }
    }

    /// Returns the field that is the whole resource.
    pub fn root(resource: ResourceId) -> Self {
        Self::new(resource, Path::default())
    }

    pub fn child(&self, step: Step) -> Self {
        let mut path = self.path.clone();
        path.push(step);
        Self::new(self.resource, path)
    }

    /// Ties the field to an existing node, so that a write changes that node and its aliases with it.
    pub fn pinned_to(mut self, node: NodeId) -> Self {
        self.lookups.pinned = Some(node);
        self
    }

    /// Returns the mapping, list or string that holds this field.
    pub fn parent(&self) -> Self {
        let mut path = self.path.clone();
        path.pop();
        Self::new(self.resource, path)
    }

    /// Returns the `text` of a path that ends in `[=text]` and names an item that does not exist yet.
    pub fn initial_text(&self) -> &str {
        self.plan.as_ref().map_or("", |plan| &plan.initial_text)
    }
}

impl Editor {
    /// Does the same as [`Field::root`], but the paths that lead on from the result are interned, and so faster.
    pub fn root_field(&self, id: ResourceId) -> Field {
        Field::new(id, self.root_path.clone())
    }

    /// Returns the node that the field holds now, or `None` if the field is missing.
    pub fn node(&self, field: &Field) -> Option<NodeId> {
        match field.lookups {
            Lookups { pinned: Some(node), .. } => Some(node),
            Lookups { node: Some((node, version)), .. } if version == self.version => node,
            _ => self.tree().find(self.resources().root(field.resource), &field.path),
        }
    }

    /// Returns the field's node, or else that of its nearest ancestor that exists.
    pub(in crate::edit) fn nearest_node(&self, field: &Field) -> NodeId {
        let root = self.resources().root(field.resource);
        let above = || (0..field.path.len()).rev().find_map(|length| self.tree().find(root, &field.path[..length]));
        self.node(field).or_else(above).unwrap_or(root)
    }

    /// Moves `field` one step down, runs `work` on it, and moves it back. An error is located at the inner field.
    ///
    /// Unlike [`Field::child`], this copies no path and looks nothing up from the root.
    pub fn within<T>(
        &mut self,
        field: &mut Field,
        step: Step,
        work: impl FnOnce(&mut Self, &mut Field) -> Result<T>,
    ) -> Result<T> {
        self.tree().budget.charge(4)?;
        let node = self.node(field);
        let schema = self.schema(field)?;
        field.lookups.node = Some((node, self.version));
        field.lookups.schema = Some((schema, self.schema_version));
        let outer = field.lookups;
        let schema = self.schema_within(field)?;
        field.path.push(step);
        let outcome = self.enter(field, node, schema).and_then(|()| work(self, field));
        let outcome = outcome.map_err(|error| self.locate(error, field));
        field.path.pop();
        field.lookups = outer;
        outcome
    }

    /// Looks up the last step of the field's path in `parent`, and caches the node and the schema.
    fn enter(&mut self, field: &mut Field, parent: Option<NodeId>, schema: Schema) -> Result<()> {
        field.lookups = Lookups::default();
        let tree = &mut self.workspace.resources.tree;
        let (node, schema) = match field.path.last() {
            Some(Step::Key(key)) => (
                parent.map(|map| tree.get_unique(map, key)).transpose()?.flatten(),
                self.workspace.schemas.field(schema, key)?,
            ),
            Some(Step::Index(index)) => {
                (parent.and_then(|list| tree.item(list, *index)), self.workspace.schemas.item(schema)?)
            }
            _ => (parent.and_then(|string| tree.embedded(string).ok()), Schema::UNKNOWN),
        };
        field.lookups =
            Lookups { node: Some((node, self.version)), schema: Some((schema, self.schema_version)), pinned: None };
        Ok(())
    }

    /// Adds to a diagnostic the resource, the field, its line and the current cause.
    #[cold]
    pub fn locate(&self, diagnostic: Diagnostic, field: &Field) -> Diagnostic {
        let located = diagnostic.about(&self.workspace.resources, field.resource).at(self.nearest_node(field));
        let located = if field.path.is_empty() { located } else { located.in_field(field.path.to_string()) };
        self.blame(located.hide_source_line(self.sensitivity(field).is_secret))
    }

    pub fn warn_at(&mut self, warning: Diagnostic, field: &Field) {
        self.warn(self.locate(warning, field));
    }

    pub fn note_at(&mut self, note: Diagnostic, field: &Field) {
        self.note(self.locate(note, field));
    }
}
