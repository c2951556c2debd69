//! `inlay cluster`: renders a ClusterClass for a Cluster, or rewrites its list appends for Cluster API.

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Subcommand};

use super::{load_inputs, load_inputs_to_edit};
use crate::cli::args::{EditArgs, parse_assignment};
use crate::cli::input::{Inputs, PathArgs, is_stdin, load_schemas};
use crate::cli::output::{diff, document_separator, finish};
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::edit::{Editor, Function};
use crate::functions::cluster_api::{ExpandClusterClass, RenderCluster};
use crate::report;
use crate::schema::SchemaSources;
use crate::system::{FileChange, print, print_stderr, progress};
use crate::yaml::{SourceId, Tree};

#[derive(Subcommand)]
pub enum ClusterCommand {
    /// Prints a patched copy of each template for each use that a Cluster makes of it, and writes no file
    #[command(after_help = "Examples:
  inlay cluster render class.yaml templates.yaml cluster.yaml
  inlay cluster render --cluster east --set 'ports=[80, 443]' --diff clusters/")]
    Render(ClusterRenderArgs),
    /// Rewrites a ClusterClass's list appends and prepends into operations that stock Cluster API accepts
    #[command(after_help = "Example:\n  inlay cluster expand --max-items 5 class.yaml templates.yaml")]
    Expand(ClusterExpandArgs),
}

#[derive(Args)]
pub struct ClusterRenderArgs {
    /// The Cluster's name, or NAMESPACE/NAME. Needed if there are several
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// A variable's value, in place of the Cluster's own
    #[arg(long, value_name = "NAME=YAML", value_parser = parse_assignment)]
    set: Vec<(String, String)>,
    /// CRDs that the copies must satisfy
    #[arg(long, value_name = "FILE")]
    schema: Vec<PathBuf>,
    /// Makes every warning an error
    #[arg(long)]
    strict: bool,
    /// Prints each copy as a diff against its template
    #[arg(long)]
    diff: bool,
    /// Tells each change on stderr: use and line, field, old and new value, and the patch and its line
    #[arg(long)]
    explain: bool,
    #[command(flatten)]
    paths: PathArgs,
}

#[derive(Args)]
pub struct ClusterExpandArgs {
    /// Writes this as `maxItems` into the schema of a list variable that has none
    #[arg(long, value_name = "N")]
    max_items: Option<NonZeroUsize>,
    /// CRDs, which tell a list of lists from a list
    #[arg(long, value_name = "FILE")]
    schema: Vec<PathBuf>,
    #[command(flatten)]
    edit: EditArgs,
}

pub fn run(command: &ClusterCommand, editor: &mut Editor) -> Result<ExitCode> {
    match command {
        ClusterCommand::Render(args) => render(args, editor),
        ClusterCommand::Expand(args) => args.edit.output.run(editor, |editor| expand(args, editor)),
    }
}

fn expand(args: &ClusterExpandArgs, editor: &mut Editor) -> Result<ExitCode> {
    let inputs = load_inputs_to_edit("cluster expand", &args.edit.paths, &args.edit.output, editor)?;
    let schemas = load_schemas_beside(&inputs, &args.schema, editor)?;
    let function = ExpandClusterClass { max_items: args.max_items.map(NonZeroUsize::get) };
    progress::during("editing", || editor.step(false, &schemas, |editor| function.apply(editor)))?;
    finish(&inputs, &args.edit.output, editor)
}

fn render(args: &ClusterRenderArgs, editor: &mut Editor) -> Result<ExitCode> {
    editor.enable_strict(args.strict);
    editor.keep_values(args.explain);
    let inputs = load_inputs("cluster render", &args.paths, editor)?;
    let schemas = load_schemas_beside(&inputs, &args.schema, editor)?;
    let values = args.set.iter().map(|(name, text)| Ok((name.clone(), parse_value(name, text, editor)?)));
    let function = RenderCluster::new(args.cluster.clone(), values.collect::<Result<_>>()?);
    let copies = progress::during("rendering", || editor.step(false, &schemas, |editor| function.render(editor)))?;
    editor.finish()?;
    report::print_diagnostics(editor);
    if editor.has_failed() {
        return Ok(ExitCode::FAILURE);
    }
    let changes = copies.into_iter().map(|(name, source)| template_to_copy(name, source, editor.tree()));
    let changes = changes.collect::<Result<Vec<_>>>()?;
    if args.diff {
        diff::print(&changes)?;
    } else {
        print(|sink| {
            for text in changes.iter().filter_map(|change| change.new.as_deref()) {
                // Kubernetes takes a stream that starts with a brace for JSON, so the first has its `---` too.
                sink(document_separator(text));
                sink(text);
            }
            Result::Ok(())
        })?;
    }
    if args.explain {
        print_stderr(report::explain(editor));
    }
    Ok(ExitCode::SUCCESS)
}

/// Loads the files of `--schema`, which cannot come from stdin if the manifests did.
fn load_schemas_beside(inputs: &Inputs, schemas: &[PathBuf], editor: &mut Editor) -> Result<SchemaSources> {
    if inputs.stream().is_some() && schemas.iter().any(|path| is_stdin(path)) {
        return Err(Diagnostic::new(Code::InvalidArgument, "stdin cannot hold both the manifests and a schema")
            .hint("name files for one"));
    }
    load_schemas(schemas, editor)
}

/// Parses the YAML of `--set NAME=YAML`. An empty text is an empty string.
fn parse_value(name: &str, text: &str, editor: &mut Editor) -> Result<ConfigLocation> {
    let flag = format!("--set {name}");
    let yaml = if text.trim().is_empty() { "\"\"" } else { text };
    let source = editor.workspace().parse(&flag, yaml.into()).map_err(|error| error.hide_source_line(true))?;
    match editor.tree().documents(source).collect::<Vec<_>>()[..] {
        [root] => Ok(ConfigLocation::new(&flag, root)),
        _ => {
            Err(Diagnostic::new(Code::InvalidArgument, format!("{flag} is not one YAML value"))
                .hint("put text in quotes"))
        }
    }
}

/// Returns the change from a template's text to that of its patched copy.
fn template_to_copy(name: String, source: SourceId, tree: &Tree) -> Result<FileChange<'_>> {
    let Some(new) = tree.write_checked(source) else {
        let message = format!("the copy for {name} would not read back as it was meant");
        return Err(Diagnostic::new(Code::ReadBackFailed, message)
            .hint("this is a fault in inlay; please report it, with the files"));
    };
    Ok(FileChange { path: name.clone().into(), name, old: Some(tree.source_text(source)), new: Some(new) })
}
