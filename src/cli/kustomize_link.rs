//! Under the name `kustomize`, the binary takes kustomize's `build`, `edit` and `version`, as Argo CD calls them.

use std::ffi::OsString;
use std::path::Path;

use clap::{Parser, ValueEnum};

use crate::system::env_var;

/// The release of kustomize whose bytes a build gives. Argo CD decides by this number which features it may use.
const KUSTOMIZE_VERSION: &str = "v5.8.1";
const PROVIDER: &str = concat!("inlay ", env!("CARGO_PKG_VERSION"));

/// Inlay, in the place of kustomize. It builds to the same bytes, and its edits keep comments and layout.
#[derive(Parser)]
#[command(name = "kustomize", no_binary_name = true, bin_name = "kustomize")]
enum Link {
    /// Does the same as `inlay build --fetch`
    Build,
    /// Does the same as `inlay edit`
    Edit,
    /// Prints the release of kustomize that this stands in for
    Version {
        /// Prints the version for a program to read
        #[arg(short, long, value_name = "FORMAT", conflicts_with = "short")]
        output: Option<Format>,
        #[arg(long, hide = true)]
        short: bool,
    },
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    Json,
    Yaml,
}

/// What a command line asks for.
pub enum Request {
    /// `inlay` is to run with these arguments, of which the first is the program's name.
    Inlay(Vec<OsString>),
    Print(String),
}

/// Translates the command line if the program's name is `kustomize`, and otherwise leaves it as it is.
pub fn translate(mut arguments: Vec<OsString>) -> Result<Request, clap::Error> {
    if !is_link(&arguments) {
        return Ok(Request::Inlay(arguments));
    }
    if arguments.get(1).is_some_and(|flag| flag == "--stack-trace") {
        arguments.remove(1);
    }
    // `inlay` parses the arguments of its own commands.
    let is_own = arguments.get(1).is_some_and(|command| command == "build" || command == "edit");
    match Link::try_parse_from(&arguments[1..if is_own { 2 } else { arguments.len() }])? {
        Link::Build if env_var("INLAY_FETCH").is_none_or(|value| value != "0") => arguments.insert(2, "--fetch".into()),
        Link::Build | Link::Edit => {}
        Link::Version { output, short } => return Ok(Request::Print(version(output, short))),
    }
    Ok(Request::Inlay(arguments))
}

pub fn is_link(arguments: &[OsString]) -> bool {
    arguments.first().and_then(|program| Path::new(program).file_name()).is_some_and(|name| name == "kustomize")
}

/// Callers take the first version number in the text, so Inlay's own comes second.
fn version(format: Option<Format>, is_short: bool) -> String {
    match format {
        Some(Format::Json) => {
            format!("{{\n  \"version\": \"{KUSTOMIZE_VERSION}\",\n  \"provider\": \"{PROVIDER}\"\n}}\n")
        }
        Some(Format::Yaml) => format!("version: {KUSTOMIZE_VERSION}\nprovider: {PROVIDER}\n"),
        None if is_short => format!("{{{KUSTOMIZE_VERSION}  {PROVIDER}   }}\n"),
        None => format!("{KUSTOMIZE_VERSION}\n"),
    }
}
