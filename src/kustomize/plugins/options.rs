//! Which programs a build may run, and how.

use std::ffi::OsString;
use std::time::Duration;

use super::helm::HelmCache;
use crate::kpt::ProcessLauncher;

/// kustomize's flags for charts, functions and legacy plugins. By default none of them may run.
pub struct PluginOptions {
    pub helm: HelmOptions,
    /// Container functions and legacy plugins may run.
    pub allows_plugins: bool,
    /// Exec functions may run too.
    pub allows_exec: bool,
    /// A container that asks for the network gets it.
    pub allows_network: bool,
    /// A container runs as this user, and not as `nobody`.
    pub runs_as_current_user: bool,
    /// The mounts that every container gets, as in `type=bind,src=a,dst=/b`.
    pub mounts: Vec<String>,
    /// The variables that every function gets, as `NAME=VALUE` or `NAME`.
    pub variables: Vec<String>,
    pub launcher: ProcessLauncher,
}

impl Default for PluginOptions {
    fn default() -> Self {
        Self {
            helm: HelmOptions::default(),
            allows_plugins: false,
            allows_exec: false,
            allows_network: false,
            runs_as_current_user: false,
            mounts: Vec::new(),
            variables: Vec::new(),
            launcher: ProcessLauncher { timeout: Duration::from_secs(300), pull: "never" },
        }
    }
}

/// How `helm` is run. A chart's own keys come before these.
#[derive(Default)]
pub struct HelmOptions {
    /// The program, or none if charts may not be built.
    pub command: Option<OsString>,
    pub api_versions: Vec<String>,
    pub kube_version: String,
    pub is_debug: bool,
    /// What the builds of one run share.
    pub cache: HelmCache,
}
