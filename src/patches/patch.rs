//! Patches that are ready to run, and the resources that each is for.

use std::rc::Rc;

use super::cluster_class::Roles;
use super::json::Operation;
use super::merge::{MergePatch, find_named};
use crate::edit::{Cause, Editor, Function};
use crate::krm::{Diagnostic, Identity, ResourceId, Result, Selector};

pub struct ApplyPatches {
    pub(super) patches: Vec<Patch>,
    /// What reading the config found to say.
    pub(super) warnings: Vec<Diagnostic>,
}

pub(super) struct Patch {
    pub cause: Rc<Cause>,
    pub target: Target,
    pub body: Body,
}

pub(super) enum Target {
    Selected(Box<Selector>, Option<Roles>),
    /// By the merge patch's own kind and name.
    Named(Identity),
}

pub(super) enum Body {
    Json(Box<[Operation]>),
    Merge(MergePatch),
}

impl Function for ApplyPatches {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        self.warnings.iter().for_each(|warning| editor.warn(warning.clone()));
        for patch in &self.patches {
            let _span = editor.begin(&patch.cause);
            for id in patch.select(editor).map_err(|error| editor.blame(error))? {
                let _span = editor.visit(id);
                match &patch.body {
                    Body::Json(operations) => {
                        operations.iter().try_for_each(|operation| operation.apply(editor, id))?
                    }
                    Body::Merge(patch) => patch.apply(editor, id)?,
                }
            }
        }
        Ok(())
    }
}

impl Patch {
    fn select(&self, editor: &mut Editor) -> Result<Vec<ResourceId>> {
        let (selector, roles) = match &self.target {
            Target::Named(identity) => return Ok(vec![find_named(editor, identity)?]),
            Target::Selected(selector, roles) => (selector, roles),
        };
        let mut ids = editor.select(selector)?;
        if ids.is_empty() {
            editor.warn(selector.explain_miss(editor.package(), "the target"));
        } else if let Some(roles) = roles {
            roles.narrow(editor.package(), &mut ids).into_iter().for_each(|warning| editor.warn(warning));
        }
        Ok(ids)
    }
}
