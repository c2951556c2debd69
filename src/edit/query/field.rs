//! A place in a resource, which need not hold anything yet.

use std::rc::Rc;

use smol_str::SmolStr;

use super::InternedPath;
use crate::diagnostic::{Diagnostic, Result};
use crate::edit::Editor;
use crate::krm::ResourceId;
use crate::schema::Schema;
use crate::yaml::{NodeId, Path, Step, Value};

/// It stays right after edits, as long as its path means the same.
#[derive(Clone, Debug)]
pub struct Field {
    pub resource: ResourceId,
    pub path: InternedPath,
    pub(in crate::edit) lookups: Lookups,
    /// What is to be made on the way here, once a value is written.
    pub(in crate::edit) plan: Option<Rc<CreationPlan>>,
}

/// What was looked up, each with the editor's version at the time.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::edit) struct Lookups {
    pub node: Option<(Option<NodeId>, usize)>,
    pub schema: Option<(Schema, usize)>,
    /// The field is this node wherever it is shown, so a write reaches its aliases too.
    pub pinned: Option<NodeId>,
}

#[derive(Debug, Default)]
pub struct CreationPlan {
    /// The length of the shortest part of the path that is missing or null.
    pub first_missing: usize,
    /// The new list items that `[key=value]` names, by the length of the path to each.
    pub items: Vec<(usize, Value)>,
    pub initial_text: SmolStr,
    /// For a schema that does not let the way be made.
    pub hint: Option<&'static str>,
}

impl Field {
    pub fn new(resource: ResourceId, path: impl Into<InternedPath>) -> Self {
        Self { resource, path: path.into(), lookups: Lookups::default(), plan: None }
    }

    pub fn root(resource: ResourceId) -> Self {
        Self::new(resource, Path::default())
    }

    pub fn child(&self, step: Step) -> Self {
        let mut path = self.path.clone();
        path.push(step);
        Self::new(self.resource, path)
    }

    /// The same place, held to a node that is there, so that a write reaches that node's aliases too.
    pub fn pinned_to(mut self, node: NodeId) -> Self {
        self.lookups.pinned = Some(node);
        self
    }

    /// The mapping or list that holds it.
    pub fn parent(&self) -> Self {
        let mut path = self.path.clone();
        path.pop();
        Self::new(self.resource, path)
    }

    /// The text that a path which ends in `[=text]` gives to an item that is yet to be made.
    pub fn initial_text(&self) -> &str {
        self.plan.as_ref().map_or("", |plan| &plan.initial_text)
    }
}

impl Editor {
    /// As [`Field::root`], but quicker to go down from.
    pub fn root_field(&self, id: ResourceId) -> Field {
        Field::new(id, self.root_path.clone())
    }

    /// What is there now.
    pub fn node(&self, field: &Field) -> Option<NodeId> {
        match field.lookups {
            Lookups { pinned: Some(node), .. } => Some(node),
            Lookups { node: Some((node, version)), .. } if version == self.version => node,
            _ => self.tree().find(self.resources().root(field.resource), &field.path),
        }
    }

    /// The field's node, or else that of the nearest field above it that has one.
    pub(in crate::edit) fn nearest_node(&self, field: &Field) -> NodeId {
        let root = self.resources().root(field.resource);
        let above = || (0..field.path.len()).rev().find_map(|length| self.tree().find(root, &field.path[..length]));
        self.node(field).or_else(above).unwrap_or(root)
    }

    /// Runs `work` one step further down, and says where any error happened. Unlike
    /// [`Field::child`], this copies no path and looks nothing up from the root.
    pub fn within<T>(
        &mut self,
        field: &mut Field,
        step: Step,
        work: impl FnOnce(&mut Self, &mut Field) -> Result<T>,
    ) -> Result<T> {
        self.tree().budget.charge(4)?;
        let (node, schema) = (self.node(field), self.schema(field)?);
        field.lookups.node = Some((node, self.version));
        field.lookups.schema = Some((schema, self.schema_version));
        let (outer, schema) = (field.lookups, self.schema_within(field)?);
        field.path.push(step);
        let outcome = self.enter(field, node, schema).and_then(|()| work(self, field));
        let outcome = outcome.map_err(|error| self.locate(error, field));
        field.path.pop();
        field.lookups = outer;
        outcome
    }

    /// Looks up the last step of the field's path in what holds it.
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

    /// Names the resource, the field, its line and the cause.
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
