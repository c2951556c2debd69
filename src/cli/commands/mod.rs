//! From the arguments to the command that they name.

pub mod apply;
pub mod args;
pub mod cluster;
pub mod cluster_args;
pub mod fields;
pub mod load;
pub mod render;
pub mod render_args;
pub mod set_image;
pub mod set_image_args;

use std::io::IsTerminal;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::fields::{Get, Set, Unset, reach};
use crate::cli::commands::args::{Arguments, Command, Create, SchemaCommand};
use crate::cli::commands::load::{load, load_schemas};
use crate::cli::input::Inputs;
use crate::cli::options::Options;
use crate::cli::output::finish;
use crate::cli::output::table;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::functions::registry::{self, CREATE_SETTERS, LIST_SETTERS, Step};
use crate::functions::setters::{CreateSetters, ListSetters, SetterValues};
use crate::report;
use crate::schema::SchemaSources;
use crate::system::{print_stderr, print_text, progress};

pub fn main() -> ExitCode {
    // A function's run should not pay for building the argument parser.
    if std::env::args_os().len() <= 1 && !std::io::stdin().is_terminal() {
        return registry::serve(&registry::specs());
    }
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(help) if !help.use_stderr() => help.exit(),
        Err(error) => {
            print_stderr(error.to_string().lines());
            return ExitCode::from(registry::USAGE_ERROR);
        }
    };
    let mut editor = Editor::default();
    let status = registry::read_environment(&mut editor)
        .and_then(|()| run(arguments.command, &mut editor))
        .unwrap_or_else(|error| {
            editor.fail(error);
            ExitCode::FAILURE
        });
    report::print_diagnostics(&mut editor);
    let status = if editor.has_failed() { ExitCode::FAILURE } else { status };
    // The process is about to end, which frees this far sooner.
    std::mem::forget(editor);
    status
}

fn run(command: Option<Command>, editor: &mut Editor) -> Result<ExitCode> {
    let text = match command {
        Some(Command::Apply(arguments)) => {
            return arguments.options.output_args.run(editor, |editor| apply::run(&arguments, editor));
        }
        Some(Command::Render(arguments)) => {
            return arguments.output_args.run(editor, |editor| render::render(&arguments, editor));
        }
        Some(Command::Eval(arguments)) => {
            return arguments.options.output_args.run(editor, |editor| render::eval(&arguments, editor));
        }
        Some(Command::CreateSetters(arguments)) => {
            return arguments.options.output_args.run(editor, |editor| create_setters(&arguments, editor));
        }
        Some(Command::SetImage(arguments)) => {
            return arguments.options.output_args.run(editor, |editor| set_image::run(&arguments, editor));
        }
        Some(Command::Get(Get { field, output, paths, select_args })) => {
            let reach = reach(&field, &select_args)?;
            load("get", &paths, editor)?.note_passed_over(editor);
            let read = |editor: &mut Editor| fields::values(&reach, output, editor);
            progress::during("searching", || editor.step(false, &SchemaSources::default(), read))?
        }
        Some(Command::Set(arguments)) => {
            let Set { schema, options, .. } = &arguments;
            return edit("set", options, schema, editor, |workspace, editor| {
                if options.paths.given.is_empty() && editor.resources().ids().next().is_none() {
                    let error = Diagnostic::new(
                        Code::InvalidArgument,
                        "no path follows the field and its value, and stdin is empty",
                    );
                    return Err(error.hint("write FIELD VALUE PATH, with no `=`"));
                }
                arguments.run(workspace, editor)
            });
        }
        Some(Command::Unset(Unset { field, schema, options, select_args })) => {
            return edit("unset", &options, &schema, editor, |_, editor| {
                crate::functions::fields::unset(editor, &reach(&field, &select_args)?)
            });
        }
        Some(Command::Cluster(command)) => return cluster::run(&command, editor),
        Some(Command::ListSetters(arguments)) => {
            load("list-setters", &arguments.paths, editor)?.note_passed_over(editor);
            let setters =
                progress::during("searching", || editor.step(false, &SchemaSources::default(), ListSetters::find));
            let setters = setters.map_err(|error| error.prefixed(LIST_SETTERS.spec.error_prefix))?;
            table::render(&setters, arguments.output)
        }
        Some(Command::Schema(SchemaCommand::Merge { files })) => {
            let schemas = load_schemas(&files, editor)?;
            editor.step(false, &schemas, |editor| editor.workspace().merged_openapi())?
        }
        Some(Command::Schema(SchemaCommand::Config { kind })) => registry::config_schema(kind.as_deref()),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "inlay", &mut script);
            String::from_utf8_lossy(&script).into_owned()
        }
        None => Arguments::command().render_help().to_string(),
    };
    print_text(&text)?;
    Ok(ExitCode::SUCCESS)
}

/// Reads the paths and the schemas, does `work` as one step, and writes what has changed.
fn edit(
    command: &str,
    options: &Options,
    schemas: &[PathBuf],
    editor: &mut Editor,
    work: impl FnOnce(&Inputs, &mut Editor) -> Result<()>,
) -> Result<ExitCode> {
    options.output_args.run(editor, |editor| {
        let workspace = load(command, &options.paths, editor)?;
        let schemas = load_schemas(schemas, editor)?;
        progress::during("editing", || editor.step(false, &schemas, |editor| work(&workspace, editor)))?;
        finish(&workspace, &options.output_args, editor)
    })
}

fn create_setters(Create { set, options }: &Create, editor: &mut Editor) -> Result<ExitCode> {
    let spec = CREATE_SETTERS.spec;
    let function =
        CreateSetters::new(&SetterValues::from_pairs(set)).map_err(|error| error.prefixed(spec.error_prefix))?;
    let workspace = load(spec.name, &options.paths, editor)?;
    progress::during("editing", || Step::of(spec, function, SchemaSources::default()).apply(editor))?;
    finish(&workspace, &options.output_args, editor)
}
