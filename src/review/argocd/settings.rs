//! The settings of `argocd-cm` that change what an Application deploys.
//!
//! A repository may give them in the ConfigMap, in a patch or a generator for it, or in the values of Argo CD's chart.
//! So they are found by their keys, wherever those stand.

use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::review::gitops::{Object, Scan, contains, metadata_text, nearest_to};
use crate::yaml::{Origin, Value};

const BUILD_OPTIONS: &str = "kustomize.buildOptions";
const TRACKING_METHOD: &str = "application.resourceTrackingMethod";
const LABEL_KEY: &str = "application.instanceLabelKey";
const KEYS: [&str; 3] = [BUILD_OPTIONS, TRACKING_METHOD, LABEL_KEY];

struct Setting {
    file: PathBuf,
    key: String,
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
                for (key, value) in settings_in(&document) {
                    settings.push(Setting {
                        file: file.clone(),
                        key: key.into(),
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
        let value = |key: &str| nearest(key).map(|setting| setting.value.clone());
        let mut namespaces = KEYS.into_iter().filter_map(nearest).map(|setting| &setting.namespace);
        let options = self.0.iter().filter(|setting| setting.key.starts_with(BUILD_OPTIONS));
        Settings {
            build_options: options.filter_map(|it| Some((it.key.clone(), value(&it.key)?))).collect(),
            tracking_method: value(TRACKING_METHOD).unwrap_or_default(),
            label_key: value(LABEL_KEY),
            namespace: namespaces.find(|namespace| !namespace.is_empty()).cloned(),
            files: self.0.iter().map(|setting| setting.file.clone()).collect(),
        }
    }
}

/// Finds each `KEY: VALUE`, or a generator's literal `KEY=VALUE`, at any depth.
fn settings_in(value: &Value) -> Vec<(&str, &str)> {
    let literal =
        value.text().and_then(|text| text.split_once('=')).map(|(key, it)| (key, it.trim_matches(['"', '\''])));
    let own = value.entries().filter_map(|(key, value)| Some((key, value.text()?))).chain(literal);
    let own = own.filter(|(key, _)| KEYS.iter().any(|known| key.starts_with(known)));
    own.chain(value.children().flat_map(settings_in)).collect()
}

/// Returns the key of the build options for a version of kustomize. The default version has an empty name.
fn build_options_key(version: &str) -> String {
    if version.is_empty() { BUILD_OPTIONS.into() } else { format!("{BUILD_OPTIONS}.{version}") }
}

pub struct Settings {
    /// The build options of each version of kustomize, by their key.
    build_options: FxHashMap<String, String>,
    tracking_method: String,
    label_key: Option<String>,
    namespace: Option<String>,
    /// The files that may give a setting.
    pub files: Vec<PathBuf>,
}

impl Settings {
    pub fn lifts_load_restrictor(&self, version: &str) -> bool {
        self.build_options
            .get(&build_options_key(version))
            .is_some_and(|options| options.contains("LoadRestrictionsNone"))
    }

    /// Fails for a chart that Argo CD is known not to render. A repository cannot allow Inlay to run `helm`.
    pub fn ensure_charts_allowed(&self, version: &str, chart: Option<Origin>) -> Result<()> {
        let key = build_options_key(version);
        let forbids =
            |options: &String| !options.contains("--enable-helm") && !options.contains("--enable-alpha-plugins");
        let Some(chart) = chart.filter(|_| self.build_options.get(&key).is_some_and(forbids)) else { return Ok(()) };
        Err(Diagnostic::new(Code::BuildFailed, "Argo CD is not set to render `helmCharts`")
            .at_origin(chart)
            .hint(format!("add --enable-helm to `{key}` in argocd-cm")))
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
