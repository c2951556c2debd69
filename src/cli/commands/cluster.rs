//! `inlay cluster`: what a Cluster gets from its class, and appends that stock Cluster API takes.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::cluster_args::{ClusterCommand, Expand, Render};
use crate::cli::commands::load::{load, load_schemas};
use crate::cli::input::Inputs;
use crate::cli::input::paths::Paths;
use crate::cli::output::diff;
use crate::cli::output::finish;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::edit::{Editor, Function};
use crate::functions::cluster_api::{ExpandClusterClass, RenderCluster};
use crate::report;
use crate::schema::SchemaSources;
use crate::system::{Change, print, print_stderr, progress};
use crate::yaml::{SourceId, Tree};

pub(in crate::cli) fn run(command: &ClusterCommand, editor: &mut Editor) -> Result<ExitCode> {
    match command {
        ClusterCommand::Render(arguments) => render(arguments, editor),
        ClusterCommand::Expand(Expand { max_items, schema, options }) => options.output_args.run(editor, |editor| {
            let (workspace, schemas) = load_with_schemas("cluster expand", &options.paths, schema, editor)?;
            let function = ExpandClusterClass { max_items: max_items.map(NonZeroUsize::get) };
            progress::during("editing", || editor.step(false, &schemas, |editor| function.apply(editor)))?;
            finish(&workspace, &options.output_args, editor)
        }),
    }
}

fn load_with_schemas(
    command: &str,
    paths: &Paths,
    schemas: &[PathBuf],
    editor: &mut Editor,
) -> Result<(Inputs, SchemaSources)> {
    let workspace = load(command, paths, editor)?;
    if workspace.stream().is_some() && schemas.iter().any(|file| file == Path::new("-")) {
        return Err(Diagnostic::new(Code::InvalidArgument, "stdin cannot hold both the manifests and a schema")
            .hint("name files for one"));
    }
    Ok((workspace, load_schemas(schemas, editor)?))
}

fn render(arguments: &Render, editor: &mut Editor) -> Result<ExitCode> {
    editor.enable_strict(arguments.strict);
    editor.keep_values(arguments.explain);
    let (_, schemas) = load_with_schemas("cluster render", &arguments.paths, &arguments.schema, editor)?;
    let values = arguments.set.iter().map(|(name, text)| Ok((name.clone(), parse_value(name, text, editor)?)));
    let function = RenderCluster::new(arguments.cluster.clone(), values.collect::<Result<_>>()?);
    let copies = progress::during("rendering", || editor.step(false, &schemas, |editor| function.render(editor)))?;
    editor.finish()?;
    report::print_diagnostics(editor);
    if editor.has_failed() {
        return Ok(ExitCode::FAILURE);
    }
    let changes =
        copies.into_iter().map(|(name, source)| change(name, source, editor.tree())).collect::<Result<Vec<_>>>()?;
    if arguments.diff {
        diff::print(&changes)?;
    } else {
        // Kubernetes takes a stream that starts with a brace for JSON, so the first has its `---` too.
        let documents = changes.iter().filter_map(|change| change.new.as_deref());
        let documents = documents.flat_map(|text| [if text.ends_with("\r\n") { "---\r\n" } else { "---\n" }, text]);
        print(|sink| {
            documents.for_each(sink);
            Result::Ok(())
        })?;
    }
    if arguments.explain {
        print_stderr(report::explain(editor));
    }
    Ok(ExitCode::SUCCESS)
}

fn parse_value(name: &str, text: &str, editor: &mut Editor) -> Result<ConfigLocation> {
    let origin = format!("--set {name}");
    let source = editor.workspace().parse(&origin, if text.trim().is_empty() { "\"\"".into() } else { text.into() });
    match editor.tree().documents(source.map_err(|error| error.hide_source_line(true))?).collect::<Vec<_>>()[..] {
        [root] => Ok(ConfigLocation::new(&origin, root)),
        _ => Err(Diagnostic::new(Code::InvalidArgument, format!("{origin} is not one YAML value"))
            .hint("put text in quotes")),
    }
}

/// From the template's text to the copy's.
fn change(name: String, source: SourceId, tree: &Tree) -> Result<Change<'_>> {
    let Some(new) = tree.write_checked(source) else {
        let message = format!("the copy for {name} would not read back as it was meant");
        return Err(Diagnostic::new(Code::ReadBackFailed, message)
            .hint("this is a fault in inlay; please report it, with the files"));
    };
    Ok(Change { path: name.clone().into(), name, old: Some(tree.source_text(source)), new: Some(new) })
}
