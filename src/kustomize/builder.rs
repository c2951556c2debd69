//! Builds any number of kustomizations from one set of files. Each file is parsed once, and each base runs once.

use std::path::Path;
use std::sync::Arc;

use super::context::{Context, lock};
use super::model::Resource;
use super::output::{self, Document};
use super::shared::Shared;
use super::{Options, Source, SourceMap, build};
use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::system::{FileSystem, relative_to};
use crate::yaml::{Origin, Value};

/// The outcome of one build. Its origins and diagnostics refer to the [`SourceMap`] of its [`Builder`].
#[derive(Clone)]
pub struct Built {
    /// The resources in their final order, with the values that kustomize would print, or what stopped the build.
    pub resources: Result<Vec<Resource>>,
    /// The warnings, and the errors that did not stop the build: the hazards that are not allowed.
    pub findings: Vec<Diagnostic>,
}

impl Built {
    /// Returns what `inlay build` reports.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let Err(error) = &self.resources else { return self.findings.clone() };
        // What a skipped function would have made may be just what the failed step lacks.
        let skipped = self.findings.iter().filter(|finding| finding.code == Code::FunctionSkipped);
        skipped.chain([error]).cloned().collect()
    }

    /// Returns the reason if the build needs what it may not use or cannot know, such as a remote, a chart or a plugin.
    pub fn skip_reason(&self) -> Option<&Diagnostic> {
        let is_reason = |it: &&Diagnostic| {
            it.severity == Severity::Error
                && matches!(
                    it.code,
                    Code::NeedsFlag | Code::NeedsWorkTree | Code::FunctionSkipped | Code::TargetSkipped
                )
        };
        self.findings.iter().chain(self.resources.as_ref().err()).find(is_reason)
    }
}

/// One view of the files, and all that its builds share. Files must not change while it lives.
pub struct Builder {
    options: Options,
    shared: Arc<Shared>,
}

impl Builder {
    pub fn new(options: Options) -> Self {
        Self { options, shared: Arc::new(Shared::keeping_bases()) }
    }

    /// Returns a builder for just one build, which frees each base once it has been included.
    pub fn for_one_build(options: Options) -> Self {
        Self { options, shared: Arc::default() }
    }

    /// Returns a builder for another version of the files, which starts with the parsed files and the finished bases
    /// that are the same in both. The tests take canonical paths. Either builder's sources know the origins of both.
    pub fn fork(
        &self,
        files: Arc<dyn FileSystem>,
        keeps_file: impl Fn(&Path) -> bool,
        keeps_base: impl Fn(&Path) -> bool,
    ) -> Self {
        let options = Options { file_system: files, ..self.options.clone() };
        Self { options, shared: Arc::new(self.shared.fork(keeps_file, keeps_base)) }
    }

    /// Returns a builder for the same files, which starts with all that this one has parsed and built.
    pub fn duplicate(&self) -> Self {
        self.fork(self.options.file_system.clone(), |_| true, |_| true)
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn sources(&self) -> &SourceMap {
        &self.shared.sources
    }

    /// Builds the kustomization in `folder`.
    pub fn build(&self, folder: &Path) -> Built {
        self.build_with(folder, &self.options)
    }

    /// Builds with options that may differ from the builder's in `dialect`, `amendment`, `restricts_loading` and
    /// `keeps_order`, and in `file_system` if that is a view of the same files.
    pub fn build_with(&self, folder: &Path, options: &Options) -> Built {
        let context = Context::sharing(options, self.shared.clone());
        let resources = build::run(&context, folder).and_then(|resources| output::as_printed(&context, resources));
        Built { resources, findings: context.take_findings() }
    }

    /// Prints built resources as kustomize does.
    pub fn print(&self, resources: &[Resource]) -> Vec<Document> {
        output::documents(&self.context(), resources)
    }

    /// Maps the items on all cores, for work that builds. The results keep the items' order.
    pub fn map_in_parallel<T: Send, R: Send>(&self, items: Vec<T>, work: impl Fn(T) -> R + Send + Sync) -> Vec<R> {
        self.shared.map_builds(items, work)
    }

    /// Whether the patch or the `images` entry at this origin has matched anything in any build so far.
    pub fn was_used(&self, entry: Origin) -> bool {
        lock(&self.shared.used_entries).contains(&entry)
    }

    /// Reads the file at a canonical path, so that its origins are those that a build gives it.
    pub fn read(&self, real: &Path) -> Result<Arc<Source>> {
        let files = &self.options.file_system;
        self.sources().file(real, None, || {
            let name = self.name_of(real);
            let bytes = files.read(real).map_err(|error| crate::system::cannot_read(&name, &error))?;
            Ok((name, bytes))
        })
    }

    /// Returns the documents of a file, less the empty ones.
    pub fn documents<'s>(&self, source: &'s Source) -> Result<&'s [Value]> {
        super::load::documents(&self.context(), source)
    }

    /// Spells a canonical path from the working directory.
    pub fn name_of(&self, real: &Path) -> String {
        let name = match self.shared.working_directory(&*self.options.file_system) {
            Ok(here) => relative_to(real, &here),
            Err(_) => real.into(),
        };
        name.to_string_lossy().into_owned()
    }

    /// Returns a context for work on built resources, such as making a [`Resource`].
    pub fn context(&self) -> Context<'_> {
        Context::sharing(&self.options, self.shared.clone())
    }
}
