//! `unused-file`: a manifest that lies beside a kustomization, and that nothing names.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use memchr::memmem;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::krm::{API_VERSION, KPTFILE, LOCAL_CONFIG, Use, is_kustomization_file};
use crate::kustomize::{Builder, KustomizationFile, Source};
use crate::review::{Controller, Deployments, Target};
use crate::system::FileType;
use crate::yaml::Value;

/// The parts of a file's name that say that it is there to be copied.
const SAMPLE_WORDS: [&str; 5] = ["example", "sample", "template", "tmpl", "dist"];
/// The API groups of tools that keep their configs beside manifests.
const TOOL_GROUPS: &[&str] = &[
    "backstage.io",
    "chainsaw.kyverno.io",
    "cli.kyverno.io",
    "config.kubernetes.io",
    "ctlptl.dev",
    "deploy.cloud.google.com",
    "eksctl.io",
    "fn.kpt.dev",
    "k3d.io",
    "kind.x-k8s.io",
    "kpt.dev",
    "kustomize.config.k8s.io",
    "kuttl.dev",
    "meta.pkg.crossplane.io",
    "score.dev",
    "skaffold",
];

/// Returns each warning with the index of its kustomization, which is one of `in_scope`.
pub fn find(deployments: &Deployments, in_scope: &[usize]) -> Result<Vec<(usize, Diagnostic)>> {
    let (builder, repository) = (&deployments.builder, deployments.repository()?);
    let paths = repository.kustomizations.iter().flat_map(|file| &file.paths);
    let mut named: FxHashSet<&Path> = paths.filter_map(|path| Some(path.found.as_ref()?.0.as_path())).collect();
    let targets = deployments.targets()?;
    let inputs = targets.iter().flat_map(|target| target.inputs.manifests.iter().chain(&target.inputs.paths));
    named.extend(inputs.map(PathBuf::as_path));
    // An object that deploys the folder in which it lies is applied by hand.
    let own_file = |target: &Target| {
        let file = builder.sources().locate(target.origin())?.file.real.clone()?;
        file.starts_with(&target.folder).then_some(file)
    };
    let own_files: Vec<PathBuf> = targets.iter().filter_map(own_file).collect();
    named.extend(own_files.iter().map(PathBuf::as_path));
    let mut unnamed: FxHashMap<usize, Vec<&Path>> = FxHashMap::default();
    for manifest in repository.manifests.iter().filter(|it| !it.is_link && !named.contains(&*it.real)) {
        let index = manifest.real.parent().and_then(|folder| repository.index_of(folder));
        if let Some(index) =
            index.filter(|it| in_scope.binary_search(it).is_ok() && !is_kustomization_file(&manifest.real))
        {
            unnamed.entry(index).or_default().push(&manifest.real);
        }
    }
    let mut warnings = Vec::new();
    for (index, files) in unnamed {
        let kustomization = &repository.kustomizations[index];
        // It is not known what a kustomization that cannot be read was meant to name, and Flux's names no files.
        let model = &kustomization.model;
        if model.keys.is_empty() || model.api_version.starts_with(Controller::Flux.group()) {
            continue;
        }
        let texts = texts_that_name_files(deployments, index)?;
        for file in files {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            if is_sample(&name) || texts.iter().any(|text| mentions(&text.bytes, &name)) {
                continue;
            }
            if let Some(source) = builder.read(file).ok().filter(|source| is_manifest(builder, source)) {
                let warning = Diagnostic::new(Code::UnusedFile, "no kustomization names this file")
                    .hint("list it in the kustomization beside it, or delete it");
                warnings.push((index, warning.with_severity(Severity::Warning).at_origin(source.origin_at(0))));
            }
        }
    }
    Ok(warnings)
}

/// Returns a kustomization's text, where a comment may have switched an entry off, and the Kptfiles and the configs
/// of the plugins that may read its folder, which name their inputs in their own ways.
fn texts_that_name_files(deployments: &Deployments, index: usize) -> Result<Vec<Arc<Source>>> {
    let repository = deployments.repository()?;
    let own = &repository.kustomizations[index];
    let above = own.folder.ancestors().filter_map(|folder| repository.index_of(folder));
    let mut texts = Vec::from_iter(own.source.clone());
    let packages = own.folder.ancestors().take_while(|folder| folder.starts_with(&repository.root));
    texts.extend(packages.filter_map(|folder| deployments.builder.read(&folder.join(KPTFILE)).ok()));
    for file in above.map(|index| &repository.kustomizations[index]) {
        let configs = file.paths.iter().filter(|path| path.role == Use::Config).filter_map(|path| path.found.as_ref());
        for (real, file_type) in configs {
            let listed = repository.index_of(real).into_iter().flat_map(|it| repository.with_included([it]));
            let listed = listed.flat_map(|it| named_files(&repository.kustomizations[it]));
            let files = listed.chain((*file_type == FileType::File).then_some(real.as_path()));
            texts.extend(files.filter_map(|file| deployments.builder.read(file).ok()));
        }
    }
    Ok(texts)
}

fn named_files(file: &KustomizationFile) -> impl Iterator<Item = &Path> {
    let found = file.paths.iter().filter_map(|path| path.found.as_ref());
    found.filter(|(_, file_type)| *file_type == FileType::File).map(|(real, _)| real.as_path())
}

fn is_sample(name: &str) -> bool {
    name.starts_with('.') || name.split('.').skip(1).any(|part| SAMPLE_WORDS.contains(&part))
}

/// Whether a text has a file's name as a whole word.
fn mentions(text: &[u8], name: &str) -> bool {
    let is_part_of_name = |at: usize| text.get(at).is_some_and(|it| it.is_ascii_alphanumeric() || b"-_.".contains(it));
    let is_in_other_folder = |before: &[u8]| {
        let path = before.rsplit(u8::is_ascii_whitespace).next().unwrap_or_default();
        memmem::find(path, b"../").is_some()
    };
    memmem::find_iter(text, name).any(|at| {
        let is_whole = !is_part_of_name(at + name.len()) && !at.checked_sub(1).is_some_and(is_part_of_name);
        is_whole && !is_in_other_folder(&text[..at])
    })
}

/// Whether the file holds a resource or a JSON patch, and is neither a build's output nor a tool's config.
fn is_manifest(builder: &Builder, source: &Source) -> bool {
    let first_line = source.bytes.split(|&byte| byte == b'\n').next().unwrap_or_default().to_ascii_lowercase();
    let is_generated = first_line.starts_with(b"#") && memmem::find(&first_line, b"do not edit").is_some();
    let is_operation = |item: &Value| item.get("op").is_some() && item.get("path").is_some();
    let is_deployable = |document: &Value| is_resource(document) || document.items().first().is_some_and(is_operation);
    !is_generated && builder.documents(source).unwrap_or_default().iter().any(is_deployable)
}

fn is_resource(document: &Value) -> bool {
    let Some((api_version, kind)) = document.get_text("apiVersion").zip(document.get_text("kind")) else {
        return false;
    };
    let group = api_version.split('/').next().unwrap_or_default();
    let metadata = |key| document.get("metadata")?.get(key);
    (metadata("name").is_some() || kind == "List")
        && api_version != API_VERSION
        && !TOOL_GROUPS.contains(&group)
        && metadata("annotations").and_then(|annotations| annotations.get(LOCAL_CONFIG)).is_none()
}
