//! The `inlay` command: the functions on plain streams and on files.

mod args;
mod change;
mod config_schema;
mod diff;
mod edit;
mod interrupt;
mod parallel;
mod save;
mod setter_table;
mod staged;
mod workspace;

use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::krm::{
    self, Config, Diagnostic, Folder, Function, Location, Package, Report, Result, Role, STDIN, Site, print_text,
};
use crate::pipeline::Step;
use crate::setters::{ApplySetters, CreateSetters, ListSetters, Values};
use args::{Apply, Arguments, Command, SchemaCommand};
use workspace::Workspace;

pub fn main() -> ExitCode {
    // A function's run should not pay for building the argument parser.
    if std::env::args_os().len() <= 1 && !std::io::stdin().is_terminal() {
        return krm::serve::<Step>();
    }
    let (mut package, mut report) = (Package::default(), Report::from_env());
    let outcome = run(Arguments::parse().command, &mut package, &mut report);
    let status = outcome.unwrap_or_else(|error| {
        report.error(error);
        ExitCode::FAILURE
    });
    let has_failed = flush(&package, &mut report);
    // The process is about to end, which frees this far sooner.
    std::mem::forget(package);
    if has_failed { ExitCode::FAILURE } else { status }
}

/// Shows the warnings and errors so far, and tells whether there are errors among them.
fn flush(package: &Package, report: &mut Report) -> bool {
    let has_failed = report.settle();
    let _ = std::io::stderr().write_all(report.render(package).as_bytes());
    report.diagnostics.clear();
    has_failed
}

fn run(command: Option<Command>, package: &mut Package, report: &mut Report) -> Result<ExitCode> {
    let text = match command {
        Some(Command::Apply(arguments)) => return apply(&arguments, package, report),
        Some(Command::CreateSetters(arguments)) => {
            report.strict |= arguments.files.strict;
            let function = CreateSetters::new(&Values::from_pairs(&arguments.set))?;
            let workspace = load("create-setters", &arguments.files.paths, package)?;
            function.apply(package, report)?;
            return edit::finish(&workspace, &arguments.files, package, report);
        }
        Some(Command::ListSetters(arguments)) => {
            load("list-setters", &arguments.paths, package)?;
            setter_table::render(&ListSetters::find(package, report)?, arguments.output)
        }
        Some(Command::Schema(SchemaCommand::Merge { files })) => {
            add_schemas(&files, package)?;
            crate::schema::merged_openapi(package)?
        }
        Some(Command::Schema(SchemaCommand::Config { kind })) => config_schema::render(kind.as_deref()),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "inlay", &mut script);
            String::from_utf8_lossy(&script).into_owned()
        }
        None => Arguments::command().render_help().to_string(),
    };
    print_text(&text).map(|()| ExitCode::SUCCESS)
}

/// With no paths and nothing piped in, this prints the command's help and exits.
fn load(command: &str, paths: &[PathBuf], package: &mut Package) -> Result<Workspace> {
    if paths.is_empty() && std::io::stdin().is_terminal() {
        Arguments::parse_from(["inlay", command, "-h"]);
    }
    Workspace::load(paths, package)
}

fn apply(arguments: &Apply, package: &mut Package, report: &mut Report) -> Result<ExitCode> {
    report.strict |= arguments.files.strict;
    let workspace = load("apply", &arguments.files.paths, package)?;
    if workspace.stream().is_some() && arguments.schema.iter().any(|file| file == Path::new("-")) {
        return Err(
            Diagnostic::new("stdin cannot hold both the manifests and a schema").hint("name files for one of them")
        );
    }
    add_schemas(&arguments.schema, package)?;
    let mut steps = Vec::new();
    for path in &arguments.config {
        let (name, folder) = (path.display().to_string(), Folder::of_file(path));
        let roots = package.documents(&named(path))?;
        if roots.is_empty() {
            return Err(Diagnostic::new(format!("{name} holds no config")));
        }
        for root in roots {
            package.add_support(root, Role::Tooling);
            let config = Config::new(&package.tree, Site::new(&name, root), folder.clone())?;
            steps.push(Step::from_config(Some(&config), package)?);
        }
    }
    if !arguments.set.is_empty() {
        let schemas = steps.iter().map(|step| step.schemas(package)).collect::<Result<_>>()?;
        ApplySetters::new(Values::from_pairs(&arguments.set), schemas).apply(package, report)?;
    }
    steps.iter().try_for_each(|step| step.apply(package, report))?;
    edit::finish(&workspace, &arguments.files, package, report)
}

fn add_schemas(files: &[PathBuf], package: &mut Package) -> Result<()> {
    for file in files {
        let location = if file == Path::new("-") {
            let source = package.parse(STDIN, krm::read_stdin()?)?;
            Location::Items(package.tree.documents(source).collect())
        } else {
            std::fs::metadata(file).map_err(|error| krm::cannot_read(&file.display().to_string(), &error))?;
            named(file)
        };
        package.schema_files.push(location);
    }
    Ok(())
}

/// A file that the user named, which may be anywhere, and may be a pipe such as `<(...)`.
fn named(path: &Path) -> Location {
    Location::Disk { name: path.display().to_string(), real: path.canonicalize().unwrap_or_else(|_| path.into()) }
}
