//! The flags of the commands that build a repository's targets.

use std::path::Path;
use std::sync::Arc;

use clap::Args;

use crate::diagnostic::Result;
use crate::kustomize::{Builder, Options};
use crate::review::Deployments;
use crate::system::FileSystem;

#[derive(Args, Default)]
pub struct RepositoryArgs {}

impl RepositoryArgs {
    /// Returns the options that the flags give, for a build of these files.
    pub fn options(&self, files: Arc<dyn FileSystem>) -> Result<Options> {
        Ok(Options::new(files))
    }

    /// Returns the targets of the repository that holds `start`.
    pub fn deployments(&self, options: Options, start: &Path) -> Result<Deployments> {
        Ok(Deployments::new(Builder::new(options), start))
    }
}
