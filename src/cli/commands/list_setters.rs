//! `inlay list-setters`: prints the setters in files, as a table or as JSON.

use std::process::ExitCode;

use clap::{Args, ValueEnum};

use super::{load_inputs, print_result};
use crate::cli::input::PathArgs;
use crate::cli::output::table::Table;
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::functions::registry::LIST_SETTERS;
use crate::functions::setters::{ListSetters, Setter};
use crate::schema::SchemaSources;
use crate::system::progress;

#[derive(Args)]
pub struct ListSettersArgs {
    /// The form of the list
    #[arg(short, long, value_enum, default_value_t = ListFormat::Table)]
    output: ListFormat,
    #[command(flatten)]
    paths: PathArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum ListFormat {
    Table,
    Json,
}

pub fn run(ListSettersArgs { output, paths }: &ListSettersArgs, editor: &mut Editor) -> Result<ExitCode> {
    load_inputs("list-setters", paths, editor)?.note_skipped(editor);
    let setters = progress::during("searching", || editor.step(false, &SchemaSources::default(), ListSetters::find));
    let setters = setters.map_err(|error| error.prefixed(LIST_SETTERS.spec.error_prefix))?;
    print_result(&match output {
        ListFormat::Json => format!("{:#}\n", serde_json::json!(setters)),
        ListFormat::Table => table(&setters),
    })
}

fn table(setters: &[Setter]) -> String {
    let one_line = |text: &String| text.lines().collect::<Vec<_>>().join(" ");
    Table::new(setters)
        .column("NAME", |setter| setter.name.clone())
        .column("VALUE", |setter| setter.value.clone())
        .column("TYPE", |setter| setter.r#type.into())
        .column("COUNT", |setter| setter.count.to_string())
        .optional_column("PACKAGE", |setter| setter.package.clone())
        .optional_column("REQUIRED", |setter| Some(if setter.required? { "yes" } else { "no" }.into()))
        .optional_column("DEFAULT", |setter| setter.default.clone())
        .optional_column("DESCRIPTION", |setter| setter.description.as_ref().map(one_line))
        .into_text()
}
