//! For doing just what another program would: its pointers, and a CRD's rules as they are written.

use super::query::spell;
use super::{Editor, Query};
use crate::diagnostic::Result;
use crate::krm::{ResourceId, Role, Segment};
use crate::yaml::NodeId;

impl Query {
    /// A pointer in which each token is a key or a position, `*` and `[key=value]` too.
    pub fn literal(tokens: &[String]) -> Result<Self> {
        let segments: Box<[Segment]> = tokens.iter().map(|token| Segment::Name(token.into())).collect();
        let mut query = Self::pointer(&spell(&segments))?;
        query.path.segments = segments;
        Ok(query)
    }
}

impl Editor {
    /// The `openAPIV3Schema` of the CRD in force for a resource.
    pub fn crd_schema(&mut self, id: ResourceId) -> Result<Option<NodeId>> {
        self.workspace.schemas.load_sources(&mut self.workspace.resources)?;
        let identity = self.resources().identity(id);
        let crds = self.resources().crds_of(identity).map(|(id, _)| self.resources().resource(id));
        let crds = crds.filter(|crd| crd.identity.is_crd() && crd.role() == Role::Ordinary).map(|crd| crd.root);
        Ok(self.workspace.schemas.crd_schema(&self.workspace.resources.tree, &identity.gvk(), crds))
    }
}
