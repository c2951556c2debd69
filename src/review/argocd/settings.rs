//! The settings of `argocd-cm` that change what an Application deploys.
//!
//! A repository may give them in the ConfigMap, in a patch or a generator for it, or in the values of Argo CD's chart.
//! So they are found by their keys, wherever those stand.

use std::path::{Path, PathBuf};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::review::gitops::{Object, Scan, contains, metadata_text, nearest_to};
use crate::yaml::{Origin, Value};

const BUILD_OPTIONS: &str = "kustomize.buildOptions";
const TRACKING_METHOD: &str = "application.resourceTrackingMethod";
const LABEL_KEY: &str = "application.instanceLabelKey";
const KEYS: [&str; 3] = [BUILD_OPTIONS, TRACKING_METHOD, LABEL_KEY];

struct Setting {
    file: PathBuf,
    key: &'static str,
    value: String,
    /// The namespace of the ConfigMap, which is that of Argo CD itself. It may be empty.
    namespace: String,
}

/// Every setting in the repository, for whichever cluster.
pub struct SettingsFiles(Vec<Setting>);

impl SettingsFiles {
    pub fn find(scan: &Scan) -> Self {
        let mut settings = Vec::new();
        for file in scan.manifests_where(|text| KEYS.iter().any(|key| contains(text, key))) {
            for document in scan.documents(&file).unwrap_or_default() {
                let is_own = metadata_text(&document, "name") == "argocd-cm";
                let namespace = if is_own { metadata_text(&document, "namespace") } else { "" };
                for (key, value) in KEYS.into_iter().filter_map(|key| Some((key, value_of(&document, key)?))) {
                    settings.push(Setting {
                        file: file.clone(),
                        key,
                        value: value.into(),
                        namespace: namespace.into(),
                    });
                }
            }
        }
        Self(settings)
    }

    /// Returns the settings that lie nearest to a cluster's folder.
    pub fn for_cluster(&self, folder: &Path) -> Settings {
        let nearest = |key: &str| nearest_to(folder, self.0.iter().filter(|it| it.key == key), |it| &it.file);
        let value = |key| nearest(key).map(|setting| setting.value.clone());
        let mut namespaces = KEYS.into_iter().filter_map(nearest).map(|setting| &setting.namespace);
        Settings {
            build_options: value(BUILD_OPTIONS),
            tracking_method: value(TRACKING_METHOD).unwrap_or_default(),
            label_key: value(LABEL_KEY),
            namespace: namespaces.find(|namespace| !namespace.is_empty()).cloned(),
            files: self.0.iter().map(|setting| setting.file.clone()).collect(),
        }
    }
}

/// Finds `KEY: VALUE`, or a generator's literal `KEY=VALUE`, at any depth.
fn value_of<'v>(value: &'v Value, key: &str) -> Option<&'v str> {
    let literal = || Some(value.text()?.strip_prefix(key)?.strip_prefix('=')?.trim_matches(['"', '\'']));
    value.get_text(key).or_else(literal).or_else(|| value.children().find_map(|child| value_of(child, key)))
}

pub struct Settings {
    build_options: Option<String>,
    tracking_method: String,
    label_key: Option<String>,
    namespace: Option<String>,
    /// The files that may give a setting.
    pub files: Vec<PathBuf>,
}

impl Settings {
    pub fn lifts_load_restrictor(&self) -> bool {
        self.build_options.as_ref().is_some_and(|options| options.contains("LoadRestrictionsNone"))
    }

    /// Fails for a chart that Argo CD is known not to render. A repository cannot allow Inlay to run `helm`.
    pub fn ensure_charts_allowed(&self, chart: Option<Origin>) -> Result<()> {
        let forbids =
            |options: &String| !options.contains("--enable-helm") && !options.contains("--enable-alpha-plugins");
        let Some(chart) = chart.filter(|_| self.build_options.as_ref().is_some_and(forbids)) else { return Ok(()) };
        Err(Diagnostic::new(Code::BuildFailed, "Argo CD is not set to render `helmCharts`")
            .at_origin(chart)
            .hint(format!("add --enable-helm to `{BUILD_OPTIONS}` in argocd-cm")))
    }

    pub fn tracks_by_annotation(&self) -> bool {
        self.tracking_method != "label"
    }

    pub fn tracking_label(&self) -> Option<&str> {
        self.tracking_method
            .ends_with("label")
            .then(|| self.label_key.as_deref().unwrap_or("app.kubernetes.io/instance"))
    }

    /// Returns the Application's name, after its namespace if that is not Argo CD's own.
    pub fn instance_name(&self, object: &Object) -> String {
        match (self.namespace.as_deref(), object.own_namespace()) {
            (Some(own), namespace) if own != namespace && !namespace.is_empty() => {
                format!("{namespace}_{}", object.name())
            }
            _ => object.name().into(),
        }
    }
}
