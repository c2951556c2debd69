//! Works out what a Flux Kustomization builds, without building it: its source, its folder and its entries.

use std::path::{Path, PathBuf};

use super::Plan;
use super::amend::Amendments;
use super::source::{Resolver, Source, SourceRef};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::{FILE_NAMES, Reader, Strictness, Text};
use crate::review::gitops::{Inputs, Object, Resolved, Scan, missing_path, path_in, skipped, text_at, value_at};
use crate::system::{FileType, cannot_read, normalize};
use crate::yaml::{Origin, Value};

pub fn plan(resolver: &mut Resolver, object: &Object) -> Resolved<Plan> {
    let scan = resolver.scan;
    let path = text_at(&object.root, "spec.path").or(&Text::new("", object.origin())).clone();
    let (Some(spec), Some(source)) = (object.root.get("spec"), resolver.resolve(SourceRef::of(object), &path)) else {
        return Resolved::Elsewhere;
    };
    let mut inputs = Inputs { paths: source.copied.clone(), ..Inputs::default() };
    // The part of the path before its first variable must exist.
    let known = path.find("${").map_or(&*path, |at| path[..at].rsplit_once('/').unwrap_or_default().0);
    let folder = source.files.canonicalize(&path_in(&source.root, known)).ok();
    let folder =
        folder.filter(|it| it.starts_with(&source.root) && (scan.files().is_dir(it) || source.files.is_dir(it)));
    let Some((real, folder)) = folder.and_then(|folder| Some((source.real_folder(&folder)?, folder))) else {
        let is_fault = source.is_certain && !source.includes_others;
        let finding = missing_path(object, &path, source.follows_default_branch);
        return if is_fault { Resolved::Missing(finding) } else { Resolved::Elsewhere };
    };
    let plan = if let Err(error) = ensure_types(spec) {
        Err(error)
    } else if let Some(obstacle) = &source.obstacle {
        Err(obstacle.clone())
    } else if known.len() < path.len() {
        Err(skipped("its path has a variable whose value is not known".into(), path.origin)
            .hint("only the parent's `postBuild` fills a path; --var NAME=VALUE and --with FILE add to its variables"))
    } else {
        let mut planner = Planner { scan, source: &source, folder: &folder, origin: path.origin, inputs: &mut inputs };
        planner.amendments(spec).map(|amendments| Plan {
            files: source.files.clone(),
            folder,
            origin: path.origin,
            amendments,
            includes_others: source.includes_others,
        })
    };
    Resolved::Target { folder: real, inputs, plan }
}

/// Fails for a field of the wrong shape, which would otherwise count as absent.
fn ensure_types(spec: &Value) -> Result<()> {
    Reader::read(Strictness::Plugin, spec, |spec| {
        spec.text("path");
        spec.nested("commonMetadata", |metadata| (metadata.pairs("labels"), metadata.pairs("annotations")));
        spec.nested("postBuild", |post_build| {
            post_build.pairs("substitute");
            post_build.list("substituteFrom", |source| (source.text("kind"), source.text("name")));
        });
    })
}

struct Planner<'p> {
    scan: &'p Scan<'p>,
    source: &'p Source,
    folder: &'p Path,
    origin: Origin,
    inputs: &'p mut Inputs,
}

impl Planner<'_> {
    fn amendments(&mut self, spec: &Value) -> Result<Amendments> {
        let resources = if self.add_kustomization(self.folder) { Vec::new() } else { self.generated_entries()? };
        let mut amendments = Amendments::read(spec)?;
        amendments.resources = resources;
        let may_be_missing = value_at(spec, "ignoreMissingComponents").is_some_and(Value::is_true);
        for component in std::mem::take(&mut amendments.components) {
            if component.contains("${") {
                return Err(skipped(
                    "a component's path has a variable whose value is not known".into(),
                    component.origin,
                ));
            }
            let folder = normalize(&self.folder.join(&*component));
            if !self.add_kustomization(&folder) {
                self.inputs.paths.push(folder.clone());
            }
            if !may_be_missing || self.source.files.exists(&folder) {
                amendments.components.push(component);
            }
        }
        if value_at(spec, "decryption").is_some() {
            self.ensure_patches_readable()?;
        }
        self.ensure_no_chart().map(|()| amendments)
    }

    /// Adds the folder's kustomization to the inputs. Returns whether it has one.
    fn add_kustomization(&mut self, folder: &Path) -> bool {
        let files = &self.source.files;
        let Some(file) = FILE_NAMES.iter().map(|name| folder.join(name)).find(|file| files.is_file(file)) else {
            return false;
        };
        // An artifact's folders are not the repository's, but its files are.
        let real = self
            .scan
            .files()
            .canonicalize(folder)
            .or_else(|_| files.canonicalize(&file).map(|it| normalize(&it.join(".."))));
        self.inputs.add_kustomization(self.scan.repository, &real.unwrap_or_default());
        true
    }

    /// Returns each YAML file and each folder with a kustomization, in the order of their paths.
    fn generated_entries(&mut self) -> Result<Vec<Text>> {
        self.inputs.paths.push(self.folder.into());
        let mut entries = Vec::new();
        let mut pending: Vec<(PathBuf, FileType)> = vec![(self.folder.into(), FileType::Directory)];
        while let Some((path, file_type)) = pending.pop() {
            let is_entry =
                if file_type == FileType::Directory { self.add_kustomization(&path) } else { self.add_file(&path) };
            if is_entry {
                // Without `./`, a folder's name could be taken for a URL.
                let relative = path.strip_prefix(self.folder).unwrap_or(&path);
                entries.push(Text::new(format!("./{}", relative.display()), self.origin));
            } else if file_type == FileType::Directory {
                let unreadable = |error| cannot_read(&self.scan.builder.name_of(&path), &error);
                let children = self.source.files.read_dir(&path).map_err(unreadable)?;
                pending.extend(children.into_iter().rev().map(|child| (path.join(child.name), child.file_type)));
            }
        }
        Ok(entries)
    }

    /// Adds a file to the inputs if Flux would list it. Returns whether it would.
    fn add_file(&mut self, path: &Path) -> bool {
        let is_yaml = path.extension().is_some_and(|extension| extension == "yaml" || extension == "yml");
        if !is_yaml || self.scan.is_untracked(path) {
            return false;
        }
        self.inputs.manifests.push(self.source.files.canonicalize(path).unwrap_or_else(|_| path.into()));
        true
    }

    /// Skips the target if SOPS has encrypted even what says which resource a patch is for. Flux decrypts that first.
    fn ensure_patches_readable(&self) -> Result<()> {
        let repository = self.scan.repository;
        for index in repository.with_included(self.inputs.kustomizations.iter().copied()) {
            let file = &repository.kustomizations[index];
            for path in file.model.patches.iter().map(|patch| &patch.path).filter(|path| !path.is_empty()) {
                let real = self.source.files.canonicalize(&file.folder.join(&**path));
                let documents = real.ok().and_then(|real| self.scan.documents(&real).ok()).unwrap_or_default();
                if documents.iter().any(|patch| text_at(patch, "kind").starts_with("ENC[")) {
                    return Err(skipped("this patch is encrypted, down to its kind".into(), path.origin));
                }
            }
        }
        Ok(())
    }

    fn ensure_no_chart(&self) -> Result<()> {
        let Some(chart) = self.inputs.first_chart(self.scan.repository) else { return Ok(()) };
        Err(Diagnostic::new(Code::BuildFailed, "Flux does not render `helmCharts`")
            .at_origin(chart)
            .hint("deploy the chart with a HelmRelease"))
    }
}
