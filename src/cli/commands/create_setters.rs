//! `inlay create-setters`: adds `# kpt-set:` markers to the fields that hold given values.

use std::process::ExitCode;

use clap::Args;

use super::load_inputs_to_edit;
use crate::cli::args::{EditArgs, parse_assignment};
use crate::cli::output::finish;
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::functions::registry::{CREATE_SETTERS, Step};
use crate::functions::setters::{CreateSetters, SetterValues};
use crate::schema::SchemaSources;
use crate::system::progress;

#[derive(Args)]
#[command(after_help = "Example:\n  inlay create-setters --set tag=1.4 --set 'zones=[a, b]' deploy/")]
pub struct CreateSettersArgs {
    /// A setter's name, and the value that its fields hold now
    #[arg(long, value_name = "NAME=VALUE", value_parser = parse_assignment, required = true)]
    set: Vec<(String, String)>,
    #[command(flatten)]
    edit: EditArgs,
}

pub fn run(CreateSettersArgs { set, edit }: &CreateSettersArgs, editor: &mut Editor) -> Result<ExitCode> {
    edit.output.run(editor, |editor| {
        let spec = CREATE_SETTERS.spec;
        let function =
            CreateSetters::new(&SetterValues::from_pairs(set)).map_err(|error| error.prefixed(spec.error_prefix))?;
        let inputs = load_inputs_to_edit(spec.name, &edit.paths, &edit.output, editor)?;
        progress::during("editing", || Step::of(spec, function, SchemaSources::default()).apply(editor))?;
        finish(&inputs, &edit.output, editor)
    })
}
