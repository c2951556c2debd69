//! Decides whether an entry of a kustomization names a remote file, a remote base, or neither.

use std::path::Path;

use super::{Folder, resource_documents};
use crate::diagnostic::Result;
use crate::krm::kustomization::Text;
use crate::kustomize::context::Context;
use crate::kustomize::model::Resource;
use crate::kustomize::remote::{Checkout, GitUrl, is_http};
use crate::system::FileType;

/// What a URL names.
pub enum RemoteEntry {
    File,
    Base(Box<Folder>),
}

/// Fetches what `path` names, or returns none if it is a local path.
///
/// An HTTP URL may name either. As under kustomize, it is a file if it serves resources, and else a repository.
pub fn fetch(context: &Context, folder: &Folder, path: &Text, may_be_file: bool) -> Result<Option<RemoteEntry>> {
    let Some(url) = GitUrl::parse(path) else {
        return Ok((may_be_file && is_http(path)).then_some(RemoteEntry::File));
    };
    let is_file = || {
        if is_http(path) {
            has_manifest_extension(path) || (Checkout::cached(&url).is_none() && serves_resources(context, path))
        } else {
            matches!(folder.resolve(context, path), Ok((_, FileType::File)))
        }
    };
    if may_be_file && is_file() {
        return Ok(is_http(path).then_some(RemoteEntry::File));
    }
    let base = folder.remote_child(context, &url).map_err(|error| error.at_origin(path.origin))?;
    Ok(Some(RemoteEntry::Base(base.into())))
}

fn has_manifest_extension(url: &str) -> bool {
    let address = url.split('?').next().unwrap_or_default();
    Path::new(address).extension().is_some_and(|extension| ["yaml", "yml", "json"].iter().any(|it| extension == *it))
}

fn serves_resources(context: &Context, url: &Text) -> bool {
    // The body may be any web page, so its hazards and its text stay out of the build's own context.
    let trial = Context::new(context.options);
    let load = || -> Result<()> {
        let source = trial.sources.generated("the body", context.options.remotes.file(url)?.to_vec(), url)?;
        for document in resource_documents(&trial, &source)? {
            Resource::new(&trial, document)?;
        }
        Ok(())
    };
    load().is_ok()
}
