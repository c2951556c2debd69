//! The groups of flags that several commands share.

use std::time::Duration;

use clap::{Args, ValueEnum};

use super::input::PathArgs;
use super::output::OutputArgs;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Query;
use crate::functions::fields::FieldSelection;
use crate::kpt::{ProcessLauncher, Runner};
use crate::krm::{Matching, Selector, SelectorConfig};

/// The paths and output flags of every command that edits files.
#[derive(Args)]
pub struct EditArgs {
    #[command(flatten)]
    pub output: OutputArgs,
    #[command(flatten)]
    pub paths: PathArgs,
}

/// The flags that select the resources which a command works on.
#[derive(Args)]
#[command(next_help_heading = "Selecting resources")]
pub struct SelectArgs {
    /// Their kind. Like the group, name and namespace, it is a regex that must match the whole text
    #[arg(long)]
    kind: Option<String>,
    /// Their API group, such as apps
    #[arg(long)]
    group: Option<String>,
    /// Their name
    #[arg(long)]
    name: Option<String>,
    /// Their namespace, which is the one that the kustomizations give them
    #[arg(short, long)]
    namespace: Option<String>,
    /// Their labels, such as 'app=web,tier in (a,b)'
    #[arg(short = 'l', long, value_name = "LABELS")]
    selector: Vec<String>,
    /// Their fields, such as 'spec.replicas=1,!spec.paused'
    #[arg(long, value_name = "FIELDS")]
    field_selector: Vec<String>,
    /// Their file or a folder above it, such as 'apps/*/web.yaml' or '**/web.yaml'
    #[arg(long, value_name = "GLOB")]
    file: Option<String>,
}

impl SelectArgs {
    /// Returns each flag with the values that it was given.
    fn flags(&self) -> [(&'static str, &[String]); 7] {
        [
            ("--kind", self.kind.as_slice()),
            ("--group", self.group.as_slice()),
            ("--name", self.name.as_slice()),
            ("--namespace", self.namespace.as_slice()),
            ("--selector", &self.selector),
            ("--field-selector", &self.field_selector),
            ("--file", self.file.as_slice()),
        ]
    }

    /// Whether any of the flags is on the command line.
    pub fn is_given(&self) -> bool {
        self.flags().iter().any(|(_, values)| !values.is_empty())
    }

    /// Combines the flags with a field path, as `get`, `set` and `unset` take it.
    pub fn fields(&self, field_path: &str) -> Result<FieldSelection> {
        Ok(FieldSelection { query: Query::field_path(field_path)?, selector: self.selector()? })
    }

    /// Builds the selector that the flags describe. With no flags, it selects every resource.
    pub fn selector(&self) -> Result<Selector> {
        for (flag, values) in self.flags() {
            // A shell variable that is not set must not select everything.
            if values.iter().any(|value| value.trim().is_empty()) {
                return Err(Diagnostic::new(Code::InvalidArgument, format!("{flag} is empty"))
                    .hint("give it a value, or leave it out to select all"));
            }
        }
        let [kind, group, name, namespace, label_selector, field_selector, file] =
            self.flags().map(|(_, values)| values.join(","));
        let config = SelectorConfig {
            kind,
            group,
            name,
            namespace,
            label_selector,
            field_selector,
            file,
            ..SelectorConfig::default()
        };
        Selector::new(&config, Matching::PatchTarget).map_err(|reason| Diagnostic::new(Code::InvalidArgument, reason))
    }
}

/// The flags that say how `render` and `eval` run a function.
#[derive(Args)]
pub struct RunnerArgs {
    /// Runs every image in a container, even one whose function Inlay has
    #[arg(long)]
    no_builtin: bool,
    #[command(flatten)]
    launcher: LauncherArgs,
}

/// The flags that say how a program or a container is run.
#[derive(Args)]
pub struct LauncherArgs {
    /// How long each external function may take, as in 90s, 10m or 1h
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = parse_duration)]
    timeout: Duration,
    /// When the container engine pulls an image
    #[arg(long, value_name = "WHEN", default_value = "IfNotPresent", ignore_case = true)]
    image_pull_policy: PullPolicy,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "verbatim")]
enum PullPolicy {
    IfNotPresent,
    Always,
    Never,
}

impl RunnerArgs {
    /// Builds the runner of functions that the flags describe.
    pub fn runner(&self) -> Runner<'static> {
        Runner::new(self.launcher.launcher(), !self.no_builtin)
    }
}

impl LauncherArgs {
    pub fn launcher(&self) -> ProcessLauncher {
        let pull = match self.image_pull_policy {
            PullPolicy::IfNotPresent => "missing",
            PullPolicy::Always => "always",
            PullPolicy::Never => "never",
        };
        ProcessLauncher { timeout: self.timeout, pull }
    }
}

/// Parses a time such as `90s` or `10m`. A bare number is seconds.
fn parse_duration(text: &str) -> std::result::Result<Duration, &'static str> {
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = units.into_iter().find_map(|(unit, size)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * size));
    let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).filter(|time| !time.is_zero());
    time.ok_or("expected a time above zero, such as 90s, 10m or 1h")
}

/// Parses `NAME=VALUE`. The value may be empty.
pub fn parse_assignment(text: &str) -> std::result::Result<(String, String), &'static str> {
    let pair = text.split_once('=').filter(|(name, _)| !name.is_empty());
    pair.map(|(name, value)| (name.into(), value.into())).ok_or("expected NAME=VALUE")
}
