//! Runs compiled patches on the resources that each selects.

use std::rc::Rc;

use super::json::Operation;
use super::match_resources::MatchResources;
use super::merge::{MergeContext, MergePatch, find_named};
use crate::diagnostic::{Diagnostic, Result};
use crate::edit::{Cause, Editor, Function, Rejects};
use crate::krm::{Identity, ResourceId, Selector};

/// The function that applies a config's patches in order.
pub struct ApplyPatches {
    pub(super) patches: Vec<Patch>,
    /// The warnings that were found in the config, which are reported when it runs.
    pub(super) warnings: Vec<Diagnostic>,
}

/// One patch, with the resources that it is for.
pub(super) struct Patch {
    pub cause: Rc<Cause>,
    pub target: PatchTarget,
    pub body: PatchBody,
}

pub(super) enum PatchTarget {
    /// The resources that a selector takes, less those that `reject` or `matchResources` leaves out.
    Selected(Box<Selector>, Rejects, Option<MatchResources>),
    /// The one resource that has the merge patch's own kind and name.
    Named(Identity),
}

pub(super) enum PatchBody {
    Json(Box<[Operation]>),
    Merge(MergePatch),
}

impl Function for ApplyPatches {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        for warning in &self.warnings {
            editor.warn(warning.clone());
        }
        for patch in &self.patches {
            let _span = editor.enter_cause(&patch.cause);
            let mut context = MergeContext::default();
            for id in patch.select(editor).map_err(|error| editor.blame(error))? {
                editor.with_resource(id, |editor| match &patch.body {
                    PatchBody::Json(operations) => {
                        operations.iter().try_for_each(|operation| operation.apply(editor, id))
                    }
                    PatchBody::Merge(patch) => patch.apply(editor, &mut context, id),
                })?;
            }
            if let PatchBody::Json(operations) = &patch.body {
                Operation::report_typos(operations, editor);
            }
        }
        Ok(())
    }
}

impl Patch {
    fn select(&self, editor: &mut Editor) -> Result<Vec<ResourceId>> {
        let (selector, rejects, roles) = match &self.target {
            PatchTarget::Named(identity) => return Ok(vec![find_named(editor, identity)?]),
            PatchTarget::Selected(selector, rejects, roles) => (selector, rejects, roles),
        };
        let mut ids = rejects.select(editor, selector)?;
        if let Some(roles) = roles.as_ref().filter(|_| !ids.is_empty()) {
            roles.filter(editor, &mut ids)?;
        }
        Ok(ids)
    }
}
