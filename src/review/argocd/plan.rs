//! Works out which of an Application's sources are in this repository, and the type of each.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::environment::Environment;
use super::kustomize::KustomizeSource;
use super::{Plan, Settings, Source, directory};
use crate::diagnostic::{Code, Diagnostic, Result, Severity};
use crate::krm::kustomization::{FILE_NAMES, Text};
use crate::review::gitops::{
    Inputs, Object, Ownership, Resolved, Scan, is_default_branch, items_at, missing_path, path_in, skipped, text_at,
    value_at,
};
use crate::system::{FileSystem, normalize};
use crate::yaml::Value;

/// The keys of a source that an `.argocd-source.yaml` cannot change.
const FIXED_KEYS: [&str; 4] = ["repoURL", "path", "chart", "targetRevision"];

/// `confined` is the repository's files with all else hidden, for a build that has no load restrictor.
pub fn plan(
    scan: &Scan,
    ownership: &Ownership,
    settings: Settings,
    confined: &Arc<dyn FileSystem>,
    object: &Object,
) -> Resolved<Plan> {
    let inputs = Inputs { paths: settings.files.clone(), ..Inputs::default() };
    let mut planner = Planner { scan, settings: &settings, confined, object, inputs };
    let (mut first_folder, mut sources, mut notes, mut missing) = (None, Vec::new(), Vec::new(), None);
    for source in object.application_sources() {
        let (url, path) = (text_at(source, "repoURL"), text_at(source, "path"));
        if path.is_empty() && source.get("chart").is_none() {
            continue;
        }
        let folder = scan.files().canonicalize(&path_in(&scan.root, &path)).ok();
        let folder = folder.filter(|it| it.starts_with(&scan.root) && scan.files().is_dir(it) && !path.is_empty());
        if folder.is_none() && !path.is_empty() && !path.contains('{') && ownership.is_known(&url) {
            missing = Some(missing_path(object, &path, is_default_branch(&text_at(source, "targetRevision"))));
        }
        let own = folder.filter(|folder| ownership.is_own(&url, *folder == scan.root));
        match own.and_then(|folder| Some((planner.source(source, &folder).transpose()?, folder))) {
            Some((planned, folder)) => {
                first_folder.get_or_insert(folder);
                sources.push(planned);
            }
            None => {
                let message = "this source is left out, as it is a chart, has a plugin or is not in this repository";
                notes.push(skipped(message.into(), source.origin).with_severity(Severity::Note));
            }
        }
    }
    let inputs = planner.inputs;
    let Some(folder) = first_folder else { return missing.map_or(Resolved::Elsewhere, Resolved::Missing) };
    notes.extend(missing);
    let plan = sources.into_iter().collect::<Result<_>>().map(|sources| Plan { sources, settings, notes });
    Resolved::Target { folder, inputs, plan }
}

struct Planner<'p> {
    scan: &'p Scan<'p>,
    settings: &'p Settings,
    confined: &'p Arc<dyn FileSystem>,
    object: &'p Object,
    inputs: Inputs,
}

impl Planner<'_> {
    /// Returns none for a chart or a plugin.
    fn source(&mut self, written: &Value, folder: &Path) -> Result<Option<Source>> {
        ensure_relative(&text_at(written, "path"))?;
        let source = self.with_overrides(written, folder)?;
        let has_file = |name: &str| self.scan.files().is_file(&folder.join(name));
        let mut types =
            ["kustomize", "helm", "directory", "plugin"].into_iter().filter(|key| value_at(&source, key).is_some());
        let kind = match (types.next(), types.next()) {
            (Some(first), Some(second)) => {
                let message = format!("Argo CD takes no source that has both `{first}` and `{second}`");
                return Err(Diagnostic::new(Code::InvalidConfig, message).at_origin(source.origin).hint("remove one"));
            }
            (Some(kind), None) => kind,
            (None, _) if FILE_NAMES.into_iter().any(has_file) => "kustomize",
            (None, _) if has_file("Chart.yaml") => "helm",
            (None, _) => "directory",
        };
        let options = source.get(kind).cloned().unwrap_or(Value::map([]));
        let origin = text_at(written, "path").origin;
        match kind {
            "kustomize" if !FILE_NAMES.into_iter().any(has_file) => {
                self.inputs.paths.push(folder.into());
                let message = format!("{} has no kustomization.yaml", self.scan.builder.name_of(folder));
                Err(Diagnostic::new(Code::MissingFile, message)
                    .at_origin(origin)
                    .hint("add one, or remove `kustomize`"))
            }
            "kustomize" => {
                let environment = Environment::new(self.object, self.settings, written);
                let version = text_at(&options, "version");
                let files = self.settings.lifts_load_restrictor(&version).then(|| self.confined.clone());
                let planned =
                    KustomizeSource::new(self.scan, folder, origin, options, environment, files, &mut self.inputs);
                self.settings.ensure_charts_allowed(&version, self.inputs.first_chart(self.scan.repository))?;
                Ok(Some(Source::Kustomize(Box::new(planned))))
            }
            "directory" => {
                self.inputs.paths.push(folder.into());
                let files = directory::files(self.scan, folder, &options, origin)?;
                self.inputs.manifests.extend_from_slice(&files);
                Ok(Some(Source::Directory(files)))
            }
            _ => Ok(None),
        }
    }

    fn with_overrides(&mut self, written: &Value, folder: &Path) -> Result<Value> {
        let mut source = written.clone();
        // Argo CD drops empty options from a single source, so `directory: {recurse: false}` does not decide its type.
        for key in ["kustomize", "helm", "directory"] {
            if items_at(&self.object.root, "spec.sources").is_empty() && source.get(key).is_some_and(is_empty) {
                source.remove(key);
            }
        }
        let own_name = format!(".argocd-source-{}.yaml", self.settings.instance_name(self.object));
        let files: [PathBuf; 2] = [".argocd-source.yaml", &own_name].map(|name| folder.join(name));
        self.inputs.paths.extend_from_slice(&files);
        for real in files.iter().filter_map(|file| self.confined.canonicalize(file).ok()) {
            if !self.confined.is_file(&real) {
                continue;
            }
            if let Some(mut patch) = self.scan.documents(&real)?.into_iter().next() {
                for key in FIXED_KEYS {
                    patch.remove(key);
                }
                merge_patch(&mut source, &patch);
            }
        }
        Ok(source)
    }
}

fn ensure_relative(path: &Text) -> Result<()> {
    if matches!(normalize(Path::new(&**path)).components().next(), Some(Component::RootDir | Component::ParentDir)) {
        return Err(Diagnostic::new(Code::PathOutsideRoot, "Argo CD takes no path that starts with `/` or `..`")
            .at_origin(path.origin)
            .hint("write it from the root of the repository, as in apps/web"));
    }
    Ok(())
}

fn is_empty(options: &Value) -> bool {
    options.is_null()
        || options.text().map_or_else(|| options.children().all(is_empty), |it| matches!(it, "" | "false"))
}

/// Applies a JSON merge patch, in which a null removes a key and a list replaces a list.
fn merge_patch(target: &mut Value, patch: &Value) {
    for (key, new) in patch.entries() {
        match target.get_mut(key) {
            _ if new.is_null() => drop(target.remove(key)),
            Some(old) if old.as_map().is_some() && new.as_map().is_some() => merge_patch(old, new),
            _ => target.insert(key, new.clone()),
        }
    }
}
