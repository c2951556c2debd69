//! Builds a kustomization to the same bytes as kustomize 5.8.1.
//!
//! The engine computes just one result, which is kustomize's. Where that result is one that nobody can
//! have meant, it also reports a hazard, and the caller decides whether to go on.
//!
//! It does not run on the editor, because one base must serve many overlays. Resources are
//! [`Value`](crate::yaml::Value)s that share their collections, and each value keeps the origin of the
//! line that decided it.

mod additions;
mod build;
mod context;
mod field_spec;
mod load;
mod model;
mod options;
mod output;
mod plugins;
mod remote;
mod transformers;

use std::path::Path;

use crate::diagnostic::{Code, Diagnostic, Severity};
use context::Context;
use load::SourceMap;

pub use options::{ConfigFile, Editing, HAZARDS, Options};
pub use output::Document;
pub use plugins::{HelmOptions, PluginOptions};
pub use remote::{Remotes, is_remote};

/// The result of a build.
pub struct Build {
    /// The built resources in their final order. There are none if the build failed.
    pub documents: Vec<Document>,
    /// The errors, the hazards that are not allowed, and the warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// All that the build has read. It is kept so that a command that is about to exit need not wait for it to be freed.
    _sources: SourceMap,
}

impl Build {
    pub fn has_failed(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error)
    }
}

/// Builds the kustomization in `folder`.
pub fn build(folder: &Path, options: &Options) -> Build {
    let context = Context::new(options);
    let outcome = build::run(&context, folder).and_then(|resources| output::documents(&context, resources));
    let (documents, diagnostics) = match outcome {
        Ok(documents) => (documents, context.take_findings()),
        Err(error) => {
            // What a skipped function would have made may be just what the failed step lacks.
            let skipped = context.take_findings().into_iter().filter(|finding| finding.code == Code::FunctionSkipped);
            (Vec::new(), skipped.chain([error]).collect())
        }
    };
    let mut build =
        Build { documents, diagnostics: context.sources.locate_all(diagnostics), _sources: context.sources };
    if build.has_failed() {
        build.documents.clear();
    }
    build
}
