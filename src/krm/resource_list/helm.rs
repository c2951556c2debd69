//! The annotation by which Helm 4 finds each document's template again after a post-renderer.

use super::bookkeeping::Bookkeeping;
use crate::diagnostic::{Diagnostic, Result};
use crate::krm::{ResourceId, Resources};
use crate::yaml::SourceId;

const FILE_NAME: &str = "postrenderer.helm.sh/postrender-filename";

/// The documents of a stream that have it.
#[derive(Default)]
pub struct HelmAnnotations(Vec<(ResourceId, Bookkeeping)>);

impl HelmAnnotations {
    /// Keeps it from every edit, in all documents so far, which are those of `stream`.
    pub fn hide(resources: &mut Resources, stream: SourceId) -> Self {
        let is_from_helm =
            memchr::memmem::find(resources.tree.source_text(stream).as_bytes(), FILE_NAME.as_bytes()).is_some();
        let ids: Vec<ResourceId> = resources.ids().filter(|_| is_from_helm).collect();
        let hide = |id| Some((id, Bookkeeping::hide_only(resources, id, FILE_NAME)?));
        Self(ids.into_iter().filter_map(hide).collect())
    }

    /// Puts it back where an edit replaced or removed what held it.
    pub fn restore(&self, resources: &mut Resources, messages: &mut Vec<Diagnostic>) -> Result<()> {
        for (id, bookkeeping) in &self.0 {
            if resources.tree.is_edited(resources.root(*id)) && !resources.resource(*id).is_removed() {
                bookkeeping.put_back(resources, *id, messages).map_err(|error| error.about(resources, *id))?;
            }
        }
        Ok(())
    }
}
