//! A source of the type `directory`: the manifests in a folder, as they are.

use std::path::{Path, PathBuf};

use globset::{Glob, GlobMatcher};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::GROUP;
use crate::kustomize::history::{By, Cause};
use crate::kustomize::model::{Resource, RoundTrip, json_value, reencode};
use crate::kustomize::{Builder, Built};
use crate::review::gitops::{Scan, contains, flattened, metadata_text, skipped, text_at};
use crate::system::{FileType, cannot_read};
use crate::yaml::{Origin, Value};

/// Returns the canonical path of each file that the source reads. `origin` is the line of its `path`.
pub fn files(scan: &Scan, folder: &Path, options: &Value, origin: Origin) -> Result<Vec<PathBuf>> {
    let (include, exclude) = (glob(options, "include")?, glob(options, "exclude")?);
    let recurses = options.get("recurse").is_some_and(Value::is_true);
    let mut files = Vec::new();
    let mut pending = vec![(folder.to_owned(), FileType::Directory)];
    while let Some((path, file_type)) = pending.pop() {
        let name = || scan.builder.name_of(&path);
        if file_type == FileType::Directory {
            if path == folder || (recurses && !path.ends_with(".git")) {
                let entries = scan.files().read_dir(&path).map_err(|error| cannot_read(&name(), &error))?;
                pending.extend(entries.into_iter().rev().map(|entry| (path.join(entry.name), entry.file_type)));
            }
            continue;
        }
        let relative = path.strip_prefix(folder).unwrap_or(&path);
        let is_chosen = include.as_ref().is_none_or(|glob| glob.is_match(relative))
            && exclude.as_ref().is_none_or(|glob| !glob.is_match(relative));
        match path.extension().and_then(|extension| extension.to_str()).filter(|_| is_chosen) {
            Some("jsonnet") => {
                return Err(skipped(format!("Inlay does not evaluate Jsonnet, as in {}", name()), origin));
            }
            Some("yaml" | "yml" | "json") if !scan.is_untracked(&path) => match scan.files().canonicalize(&path) {
                Ok(real) if real.starts_with(&scan.root) => {
                    files.extend(Some(real).filter(|it| scan.files().is_file(it)))
                }
                Ok(_) => {
                    let message = format!("{} is a link that leads out of the repository", name());
                    return Err(Diagnostic::new(Code::PathOutsideRoot, message).at_origin(origin));
                }
                // Argo CD passes over a broken link.
                Err(_) => {}
            },
            _ => {}
        }
    }
    Ok(files)
}

fn glob(options: &Value, key: &str) -> Result<Option<GlobMatcher>> {
    let text = text_at(options, key);
    let invalid = |error| Diagnostic::new(Code::InvalidConfig, format!("{error}")).at_origin(text.origin);
    // Here `*` crosses a `/`, so `**` means no more than it does.
    let compile = || Glob::new(&text.replace("**", "*")).map(|glob| glob.compile_matcher()).map_err(invalid);
    (!text.is_empty()).then(compile).transpose()
}

pub fn build(builder: &Builder, files: &[PathBuf]) -> Built {
    let resources = files.iter().map(|file| resources_in(builder, file)).collect::<Result<Vec<_>>>();
    Built { resources: resources.map(|lists| lists.concat()), findings: Vec::new() }
}

fn resources_in(builder: &Builder, file: &Path) -> Result<Vec<Resource>> {
    let source = builder.read(file)?;
    if contains(&source.bytes, "+argocd:skip-file-rendering") {
        return Ok(Vec::new());
    }
    // Argo CD passes over a file that it cannot read, unless the file looks like a manifest.
    let is_manifest = ["apiVersion:", "kind:", "metadata:"].iter().all(|word| contains(&source.bytes, word))
        || ["\"apiVersion\"", "\"kind\"", "\"metadata\""].iter().all(|word| contains(&source.bytes, word));
    let documents = match builder.documents(&source) {
        Ok(documents) => documents,
        Err(error) => return if is_manifest { Err(error) } else { Ok(Vec::new()) },
    };
    let mut resources = Vec::new();
    for document in documents.iter().flat_map(flattened) {
        if document.get_text("kind").is_none() {
            if !is_manifest && resources.is_empty() {
                break;
            }
            return Err(Diagnostic::new(Code::NotAResource, "this document has no `kind`")
                .at_origin(document.origin)
                .hint("add one, or leave the file out with `directory.exclude`"));
        }
        if !document.get_text("apiVersion").unwrap_or(GROUP).starts_with(GROUP) {
            resources.push(resource(builder, document)?);
        }
    }
    Ok(resources)
}

fn resource(builder: &Builder, document: &Value) -> Result<Resource> {
    let context = builder.context();
    let data = json_value(document);
    let root = reencode(&context, &data, RoundTrip::Output)?.unwrap_or(data);
    // A hook may have only a `generateName`, which then stands for its name.
    let mut named = root.clone();
    if metadata_text(&root, "name").is_empty()
        && let Some(metadata) = named.get_mut("metadata")
        && let Some(prefix) = metadata.get("generateName").cloned()
    {
        metadata.insert("name", prefix);
    }
    let mut resource = Resource::new(&context, named)?;
    resource.root = root;
    resource.start_history(&context, Cause::new(By::Resource, document.origin));
    Ok(resource)
}
