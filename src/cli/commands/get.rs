//! `inlay get`: prints the values of a field.

use std::process::ExitCode;

use clap::Args;

use super::{load_inputs, print_result};
use crate::cli::args::SelectArgs;
use crate::cli::input::PathArgs;
use crate::cli::output::ReportFormat;
use crate::diagnostic::Result;
use crate::edit::{Editor, Field};
use crate::report;
use crate::schema::SchemaSources;
use crate::system::progress;

#[derive(Args)]
#[command(after_help = "Example:\n  inlay get 'spec.template.spec.containers[*].image' --kind Deployment deploy/")]
pub struct GetArgs {
    /// A path such as spec.replicas or 'spec.containers[name=app].image'. It goes on into strings that hold YAML or JSON
    field: String,
    /// Prints each value with its file, line, resource and field, for a program to read
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<ReportFormat>,
    #[command(flatten)]
    paths: PathArgs,
    #[command(flatten)]
    select: SelectArgs,
}

pub fn run(GetArgs { field, output, paths, select }: &GetArgs, editor: &mut Editor) -> Result<ExitCode> {
    let selection = select.fields(field)?;
    load_inputs("get", paths, editor)?.note_skipped(editor);
    let read = |editor: &mut Editor| {
        let fields = selection.read(editor)?;
        match output {
            Some(ReportFormat::Json) => report::values_as_json(editor, &fields),
            None => values_as_text(&fields, editor),
        }
    };
    print_result(&progress::during("searching", || editor.step(false, &SchemaSources::default(), read))?)
}

/// Formats each scalar bare on a line, and each list or mapping as a YAML document.
fn values_as_text(fields: &[Field], editor: &Editor) -> Result<String> {
    let tree = editor.tree();
    let mut out = String::new();
    let mut follows_document = false;
    for node in fields.iter().filter_map(|field| editor.node(field)) {
        let scalar = tree.text(node).map(|text| if tree.is_null(node) { "null".into() } else { text });
        let is_document = scalar.is_none();
        if follows_document || (is_document && !out.is_empty()) {
            out.push_str("---\n");
        }
        follows_document = is_document;
        let text = match scalar {
            Some(text) => text,
            None => tree.value(node)?.to_yaml()?.into(),
        };
        // Aliases can repeat a long text very often.
        tree.spend(text.len())?;
        out.push_str(&text);
        if !text.ends_with('\n') {
            out.push('\n');
        }
    }
    Ok(out)
}
