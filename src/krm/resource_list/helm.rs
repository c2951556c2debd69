//! The annotation by which Helm 4 finds each document's template again after a post-renderer.

use super::bookkeeping::Bookkeeping;
use crate::diagnostic::{Diagnostic, Result};
use crate::krm::{ResourceId, Resources};
use crate::yaml::SourceId;

const FILE_NAME: &str = "postrenderer.helm.sh/postrender-filename";

/// The resources that came with Helm's annotation, each with that annotation.
#[derive(Default)]
pub struct HelmAnnotations(Vec<(ResourceId, Bookkeeping)>);

impl HelmAnnotations {
    /// Hides the annotation from edits. Call it when the documents of `stream` are the only resources.
    pub fn hide(resources: &mut Resources, stream: SourceId) -> Self {
        let is_from_helm =
            memchr::memmem::find(resources.tree.source_text(stream).as_bytes(), FILE_NAME.as_bytes()).is_some();
        let ids: Vec<ResourceId> = resources.ids().filter(|_| is_from_helm).collect();
        let hide = |id| Some((id, Bookkeeping::hide_only(resources, id, FILE_NAME)?));
        Self(ids.into_iter().filter_map(hide).collect())
    }

    /// Puts the annotation back wherever an edit has removed or overwritten it.
    pub fn restore(&self, resources: &mut Resources, diagnostics: &mut Vec<Diagnostic>) -> Result<()> {
        for (id, bookkeeping) in &self.0 {
            if resources.tree.is_edited(resources.root(*id)) && !resources.resource(*id).is_removed() {
                bookkeeping.put_back(resources, *id, diagnostics).map_err(|error| error.about(resources, *id))?;
            }
        }
        Ok(())
    }
}
