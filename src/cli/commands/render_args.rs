//! The grammar of `inlay render` and `inlay eval`.

use std::path::PathBuf;
use std::time::Duration;

use clap::{ArgGroup, Args, ValueEnum};

use crate::cli::options::{Options, OutputArgs, setter};

#[derive(Args)]
#[command(after_help = "Examples:
  inlay render --set tag=1.5 shop/
  inlay render --check --diff shop/

Nothing is written unless every step succeeds.")]
pub(in crate::cli) struct Render {
    /// A setter's value, which is first written into the package's apply-setters config
    #[arg(long, value_name = "NAME=VALUE", value_parser = setter)]
    pub set: Vec<(String, String)>,
    /// Lets `exec` steps run programs on this machine
    #[arg(long)]
    pub allow_exec: bool,
    #[command(flatten)]
    pub running: Running,
    #[command(flatten)]
    pub output_args: OutputArgs,
    /// The folder of the Kptfile
    #[arg(value_name = "PKG", default_value = ".")]
    pub package: PathBuf,
}

#[derive(Args)]
#[command(group = ArgGroup::new("function").required(true), after_help = "Examples:
  inlay eval --image set-namespace:v0.4 deploy/ -- namespace=shop
  inlay eval --exec 'python3 fn.py' -c config.yaml --diff deploy/")]
pub(in crate::cli) struct Eval {
    /// A program with its arguments. No shell runs it
    #[arg(long, value_name = "CMD", group = "function")]
    pub exec: Option<String>,
    /// An image, which runs with no network
    #[arg(long, group = "function")]
    pub image: Option<String>,
    /// A file that holds the function's config
    #[arg(short, long, value_name = "CONFIG", conflicts_with = "pairs")]
    pub config: Option<PathBuf>,
    #[command(flatten)]
    pub running: Running,
    #[command(flatten)]
    pub options: Options,
    /// The `data` of a ConfigMap that is the function's config
    #[arg(last = true, value_name = "K=V", value_parser = setter)]
    pub pairs: Vec<(String, String)>,
}

#[derive(Args)]
pub(in crate::cli) struct Running {
    /// Runs every image in a container, even one whose function Inlay has
    #[arg(long)]
    pub no_builtin: bool,
    /// How long each foreign function may take, as in 90s, 10m or 1h
    #[arg(long, value_name = "TIME", default_value = "5m", value_parser = duration)]
    pub timeout: Duration,
    /// When the container engine pulls an image
    #[arg(long, value_name = "WHEN", default_value = "IfNotPresent", ignore_case = true)]
    pub image_pull_policy: Pull,
}

#[derive(Clone, Copy, ValueEnum)]
#[value(rename_all = "verbatim")]
pub(in crate::cli) enum Pull {
    IfNotPresent,
    Always,
    Never,
}

impl Pull {
    pub fn as_engines_say(self) -> &'static str {
        match self {
            Self::IfNotPresent => "missing",
            Self::Always => "always",
            Self::Never => "never",
        }
    }
}

/// A bare number is seconds.
fn duration(text: &str) -> Result<Duration, &'static str> {
    let units = [("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0), ("", 1.0)];
    let seconds = units.into_iter().find_map(|(unit, size)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * size));
    let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).filter(|time| !time.is_zero());
    time.ok_or("expected a time above zero, such as 90s, 10m or 1h")
}
