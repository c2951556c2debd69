//! The grammar and help of `inlay cluster`.

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Subcommand};

use crate::cli::input::paths::Paths;
use crate::cli::options::{Options, setter};

#[derive(Subcommand)]
pub(in crate::cli) enum ClusterCommand {
    /// Prints a patched copy of each template for each use that a Cluster makes of it, and writes no file
    #[command(after_help = "Examples:
  inlay cluster render class.yaml templates.yaml cluster.yaml
  inlay cluster render --cluster east --set 'ports=[80, 443]' --diff clusters/")]
    Render(Render),
    /// Rewrites a ClusterClass's list appends and prepends into operations that stock Cluster API accepts
    #[command(after_help = "Example:\n  inlay cluster expand --max-items 5 class.yaml templates.yaml")]
    Expand(Expand),
}

#[derive(Args)]
pub(in crate::cli) struct Render {
    /// The Cluster's name, or NAMESPACE/NAME. Needed if there are several
    #[arg(long, value_name = "NAME")]
    pub cluster: Option<String>,
    /// A variable's value, in place of the Cluster's own
    #[arg(long, value_name = "NAME=YAML", value_parser = setter)]
    pub set: Vec<(String, String)>,
    /// CRDs that the copies must satisfy
    #[arg(long, value_name = "FILE")]
    pub schema: Vec<PathBuf>,
    /// Makes every warning an error
    #[arg(long)]
    pub strict: bool,
    /// Prints each copy as a diff against its template
    #[arg(long)]
    pub diff: bool,
    /// Tells each change on stderr: use and line, field, old and new value, and the patch and its line
    #[arg(long)]
    pub explain: bool,
    #[command(flatten)]
    pub paths: Paths,
}

#[derive(Args)]
pub(in crate::cli) struct Expand {
    /// Writes this as `maxItems` into the schema of a list variable that has none
    #[arg(long, value_name = "N")]
    pub max_items: Option<NonZeroUsize>,
    /// CRDs, which tell a list of lists from a list
    #[arg(long, value_name = "FILE")]
    pub schema: Vec<PathBuf>,
    #[command(flatten)]
    pub options: Options,
}
