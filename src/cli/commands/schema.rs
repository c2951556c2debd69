//! `inlay schema`: prints schemas for kustomize, editors and validators.

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Subcommand;

use super::print_result;
use crate::cli::input::load_schemas;
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::functions::registry;

#[derive(Subcommand)]
pub enum SchemaCommand {
    /// Prints one OpenAPI file, built-in types included, for kustomize's `openapi.path`
    #[command(after_help = "Example:\n  inlay schema merge crds/*.yaml > openapi.json")]
    Merge {
        /// CRDs, OpenAPI v2 or v3, or hints; `-` is stdin
        #[arg(value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
    },
    /// Prints the JSON Schema of the config kinds, for editors and validators
    Config {
        /// Just this kind
        #[arg(value_parser = registry::config_kinds())]
        kind: Option<String>,
    },
}

pub fn run(command: &SchemaCommand, editor: &mut Editor) -> Result<ExitCode> {
    match command {
        SchemaCommand::Merge { files } => {
            let schemas = load_schemas(files, editor)?;
            print_result(&editor.step(false, &schemas, |editor| editor.workspace().merged_openapi())?)
        }
        SchemaCommand::Config { kind } => print_result(&registry::config_schema(kind.as_deref())),
    }
}
