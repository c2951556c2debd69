//! One patch at work on one resource: edits that are checked against the schema, and recorded.

use crate::krm::{Diagnostic, Package, Report, ResourceId, Result, Site};
use crate::schema::{Schema, Schemas};
use crate::yaml::{Item, NodeId, Path, Step, Tree, Value};

pub(super) struct Editor<'e> {
    pub package: &'e mut Package,
    pub id: ResourceId,
    pub schemas: &'e mut Schemas,
    pub report: &'e mut Report,
    /// The patch, or the operation, that is running.
    pub site: &'e Site,
    /// The field that holds all the changes so far.
    pub changed: Option<Path>,
}

/// Cuts `path` down to what it shares with `other`.
pub(super) fn narrow(path: &mut Path, other: &[Step]) {
    let shared = path.iter().zip(other).take_while(|(a, b)| a == b).count();
    path.0.truncate(shared);
}

impl<'e> Editor<'e> {
    pub fn new(
        package: &'e mut Package,
        id: ResourceId,
        schemas: &'e mut Schemas,
        report: &'e mut Report,
        site: &'e Site,
    ) -> Self {
        Self { package, id, schemas, report, site, changed: None }
    }

    pub fn tree(&self) -> &Tree {
        &self.package.tree
    }

    pub fn root(&self) -> NodeId {
        self.package.root(self.id)
    }

    /// The node at `path` now, where `known` was before: an edit may have expanded an alias above it.
    pub fn current(&self, path: &[Step], known: NodeId) -> Option<NodeId> {
        if self.changed.is_some() { self.tree().find(self.root(), path) } else { Some(known) }
    }

    pub fn is_secret(&self) -> bool {
        self.package.is_secret(self.id)
    }

    pub fn locate(&self, diagnostic: Diagnostic, path: &Path) -> Diagnostic {
        diagnostic.in_resource(self.package, self.id, path).caused_by(self.site)
    }

    pub fn warn(&mut self, warning: Diagnostic, path: &Path) {
        self.report.warn(self.locate(warning, path));
    }

    pub fn schema_at(&mut self, path: &[Step]) -> Result<Schema> {
        self.schemas.at(self.package, self.id, path)
    }

    pub fn check(&mut self, schema: Schema, path: &mut Path, value: &Value) -> Result<()> {
        let mut warnings = Vec::new();
        self.schemas.check(schema, value, path, &mut warnings)?;
        warnings.into_iter().for_each(|warning| self.warn(warning, path));
        Ok(())
    }

    pub fn record(&mut self, path: &[Step]) {
        self.report
            .trace(|| format!("{} changes {} in {}", self.site, Path(path.to_vec()), self.package.identity(self.id)));
        match &mut self.changed {
            Some(changed) => narrow(changed, path),
            None => self.changed = Some(Path(path.to_vec())),
        }
    }

    pub fn set(&mut self, schema: Schema, path: &mut Path, value: &Value) -> Result<()> {
        self.check(schema, path, value)?;
        let root = self.root();
        if self.package.tree.set_at(root, path, value)? {
            self.record(path);
        }
        Ok(())
    }

    /// `schema` is that of the list's items.
    pub fn insert(&mut self, schema: Schema, list: &Path, index: usize, items: &[Value]) -> Result<()> {
        for (offset, item) in items.iter().enumerate() {
            self.check(schema, &mut list.join(Step::Index(index + offset)), item)?;
        }
        let root = self.root();
        self.package.tree.insert_at(root, list, index, items)?;
        if !items.is_empty() {
            self.record(list);
        }
        Ok(())
    }

    pub fn remove(&mut self, path: &[Step]) -> Result<()> {
        let root = self.root();
        self.package.tree.remove_at(root, path)?;
        self.record(path);
        Ok(())
    }

    pub fn arrange(&mut self, list: &[Step], items: &[Item]) -> Result<()> {
        let root = self.root();
        if self.package.tree.arrange_at(root, list, items)? {
            self.record(list);
        }
        Ok(())
    }
}
