//! The flags that say what a build may run and fetch.

use std::ffi::OsString;
use std::sync::Arc;

use clap::Args;

use crate::cli::args::LauncherArgs;
use crate::kustomize::{HelmOptions, PluginOptions, Remotes};
use crate::system::env_var;

#[derive(Args)]
pub struct ExternalArgs {
    /// Fetches remote bases, files and charts, as INLAY_FETCH=1 does
    #[arg(long, help_heading = "Building")]
    fetch: bool,
    #[command(flatten, next_help_heading = "Charts")]
    helm: HelmArgs,
    #[command(flatten, next_help_heading = "Functions and plugins")]
    functions: FunctionArgs,
}

#[derive(Args)]
struct HelmArgs {
    /// Renders charts with helm
    #[arg(long)]
    enable_helm: bool,
    /// The helm program
    #[arg(long, value_name = "PATH", default_value = "helm")]
    helm_command: OsString,
    /// An API version for the charts' Capabilities.APIVersions; may be repeated
    #[arg(long, value_name = "VERSION")]
    helm_api_versions: Vec<String>,
    /// The charts' Capabilities.KubeVersion
    #[arg(long, value_name = "VERSION")]
    helm_kube_version: Option<String>,
    /// Passes --debug to helm, and shows what it says
    #[arg(long)]
    helm_debug: bool,
}

#[derive(Args)]
struct FunctionArgs {
    /// Runs container functions, legacy plugins and charts
    #[arg(long)]
    enable_alpha_plugins: bool,
    /// With --enable-alpha-plugins, also runs exec functions, which may be any program
    #[arg(long)]
    enable_exec: bool,
    /// Gives the host's network to a container that asks for it
    #[arg(long)]
    network: bool,
    /// Has no effect, as under kustomize
    #[arg(long, value_name = "NAME")]
    network_name: Option<String>,
    /// Gives every container a mount, as in type=bind,src=PATH,dst=PATH
    #[arg(long, value_name = "MOUNT")]
    mount: Vec<String>,
    /// Gives every function a variable
    #[arg(short, long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// Runs containers as this user, and not as nobody
    #[arg(long)]
    as_current_user: bool,
    #[command(flatten)]
    launcher: LauncherArgs,
}

impl ExternalArgs {
    pub fn may_fetch(&self) -> bool {
        self.fetch || env_var("INLAY_FETCH").is_some_and(|value| value == "1")
    }

    pub fn remotes(&self) -> Arc<Remotes> {
        Arc::new(Remotes::new(self.may_fetch()))
    }

    pub fn plugins(&self) -> Arc<PluginOptions> {
        let Self { helm, functions, .. } = self;
        Arc::new(PluginOptions {
            helm: HelmOptions {
                command: (helm.enable_helm || functions.enable_alpha_plugins).then(|| helm.helm_command.clone()),
                api_versions: helm.helm_api_versions.clone(),
                kube_version: helm.helm_kube_version.clone().unwrap_or_default(),
                is_debug: helm.helm_debug,
                ..HelmOptions::default()
            },
            allows_plugins: functions.enable_alpha_plugins,
            allows_exec: functions.enable_exec,
            allows_network: functions.network,
            runs_as_current_user: functions.as_current_user,
            mounts: functions.mount.clone(),
            variables: functions.env.clone(),
            launcher: functions.launcher.launcher(),
        })
    }
}
