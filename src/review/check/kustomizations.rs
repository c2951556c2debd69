//! The faults that show in the kustomizations themselves: missing files, deprecated keys and cycles.
//!
//! A build stops at its first missing file, so each path is looked up here.

use std::path::Path;

use rustc_hash::FxHashSet;

use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::krm::Use;
use crate::krm::kustomization::{FILE_NAMES, Text, inputs_of_plugin};
use crate::kustomize::{Builder, KustomizationFile, NamedPath, Repository, is_remote, missing_file, no_kustomization};
use crate::system::{FileType, normalize};

/// Each key that kustomize has deprecated, with its successor.
const DEPRECATED: [(&str, &str); 7] = [
    ("bases", "resources"),
    ("commonLabels", "labels"),
    ("helmChartInflationGenerator", "helmCharts"),
    ("imageTags", "images"),
    ("patchesJson6902", "patches"),
    ("patchesStrategicMerge", "patches"),
    ("vars", "replacements"),
];

pub fn faults(builder: &Builder, repository: &Repository, file: &KustomizationFile) -> Vec<Diagnostic> {
    // A path in a config that is written in place is reported at its own line, with those of the other configs.
    let is_own = |path: &&NamedPath| file.model.inline_plugins().all(|config| config.origin != path.text.origin);
    let named = file.paths.iter().filter(is_own).filter_map(|path| missing(builder, repository, file, path));
    named.chain(missing_plugin_inputs(builder, file)).chain(deprecated_keys(file)).collect()
}

/// Returns an error for each cycle among these kustomizations. Each has an includer, so none of them is a target.
pub fn cycles<'i>(
    builder: &Builder,
    repository: &Repository,
    indexes: impl Iterator<Item = &'i usize>,
) -> Vec<Diagnostic> {
    let (mut errors, mut seen) = (Vec::new(), FxHashSet::default());
    for index in indexes {
        let file = &repository.kustomizations[*index];
        if seen.contains(index) || file.included_by.is_empty() {
            continue;
        }
        let included = repository.with_included(file.includes.iter().copied());
        if included.contains(index) {
            errors.extend(builder.build(&file.folder).resources.err().filter(|error| error.code != Code::NeedsFlag));
            seen.extend(included);
        }
    }
    errors
}

fn missing(
    builder: &Builder,
    repository: &Repository,
    file: &KustomizationFile,
    path: &NamedPath,
) -> Option<Diagnostic> {
    let error = match &path.found {
        None if is_pulled(file, &path.absolute) || path.text.contains("://") => return None,
        None => missing_path(builder, file, &path.absolute)?,
        Some((real, FileType::Directory)) if path.role == Use::Resource && repository.index_of(real).is_none() => {
            let files = &builder.options().file_system;
            let has_none = !FILE_NAMES.iter().any(|name| files.exists(&real.join(name)));
            has_none.then(|| no_kustomization(&builder.name_of(real)))?
        }
        Some(_) => return None,
    };
    Some(error.at_origin(path.text.origin))
}

/// Returns the error for a path, unless something is there. A path that may not be read fails the build instead.
fn missing_path(builder: &Builder, file: &KustomizationFile, absolute: &Path) -> Option<Diagnostic> {
    let files = &*builder.options().file_system;
    files.file_type(absolute).err().filter(|error| error.kind() != std::io::ErrorKind::PermissionDenied)?;
    Some(missing_file(files, &file.folder, absolute, &builder.name_of(absolute)))
}

/// Whether the path is in the folder into which a build pulls a chart.
fn is_pulled(file: &KustomizationFile, path: &Path) -> bool {
    file.model.helm_charts.iter().filter(|chart| !chart.repo.is_empty()).any(|chart| {
        let home = if chart.chart_home.is_empty() { "charts" } else { &chart.chart_home };
        path.starts_with(normalize(&file.folder.join(home)))
    })
}

/// Looks up the paths in the plugins' configs. They start at the kustomization's folder.
fn missing_plugin_inputs(builder: &Builder, file: &KustomizationFile) -> Vec<Diagnostic> {
    let files = file.paths.iter().filter(|path| path.role == Use::Config).filter_map(|path| match &path.found {
        Some((real, FileType::File)) => builder.read(real).ok(),
        _ => None,
    });
    let inline = file.model.inline_plugins().filter_map(|text| builder.sources().inline("the config", text).ok());
    let mut inputs: Vec<Text> = Vec::new();
    for source in files.chain(inline) {
        let configs = builder.documents(&source).unwrap_or_default().iter();
        // A chart's values file may come with the chart.
        let configs = configs.filter(|config| config.get_text("kind") != Some("HelmChartInflationGenerator"));
        inputs.extend(configs.flat_map(inputs_of_plugin));
    }
    let local = inputs.iter().filter(|path| !path.contains("://") && !is_remote(Path::new(&***path)));
    let look_up = |path: &Text| missing_path(builder, file, &normalize(&file.folder.join(&**path)));
    local.filter_map(|path| Some(look_up(path)?.at_origin(path.origin))).collect()
}

fn deprecated_keys(file: &KustomizationFile) -> impl Iterator<Item = Diagnostic> {
    file.model.keys.iter().filter_map(|key| {
        let (old, new) = DEPRECATED.iter().find(|(old, _)| old.eq_ignore_ascii_case(&key.name))?;
        let hint = match *old {
            "commonLabels" => "write `labels` with `includeSelectors: true`, as `inlay edit fix` does".into(),
            "vars" | "helmChartInflationGenerator" => format!("write `{new}`"),
            _ => format!("write `{new}`, as `inlay edit fix` does"),
        };
        let warning = Diagnostic::new(Code::DeprecatedField, format!("kustomize has deprecated `{old}`"));
        Some(warning.with_severity(Severity::Warning).at_origin(key.name.origin).hint(hint))
    })
}
