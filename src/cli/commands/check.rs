//! `inlay check`: builds every target, and reports what is wrong with them.

use std::io::IsTerminal;
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueEnum};

use crate::cli::input::load_config_documents;
use crate::cli::repository::RepositoryArgs;
use crate::diagnostic::{Code, Diagnostic, Result, Severity, did_you_mean};
use crate::edit::Editor;
use crate::functions::registry::is_strict_by_environment;
use crate::kustomize::Options;
use crate::review::check::{self, Report, output};
use crate::schema::validation::Catalog;
use crate::system::{cannot_read, print_text, progress, stdout_takes_colour};

#[derive(Args)]
#[command(after_help = "Examples:\n  inlay check\n  inlay check --strict --ignore deprecated-field -o github apps")]
pub struct CheckArgs {
    /// Checks only the targets that lie under these paths or read from them
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Drops the findings that have these codes
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    ignore: Vec<String>,
    /// Exits with status 1 for a warning too
    #[arg(long)]
    strict: bool,
    /// A file of CRDs or OpenAPI to check fields against; may be repeated
    #[arg(long, value_name = "FILE")]
    schema: Vec<PathBuf>,
    /// The form of the report
    #[arg(short, long, value_enum, value_name = "FORM", default_value = "text")]
    output: Form,
    #[command(flatten)]
    repository: RepositoryArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Form {
    Text,
    /// Annotations for a GitHub Actions workflow
    Github,
    Json,
}

pub fn run(args: &CheckArgs, editor: &mut Editor) -> Result<ExitCode> {
    let ignored = args.ignore.iter().map(|name| code_named(name.trim())).collect::<Result<Vec<_>>>()?;
    let catalog = ManuallyDrop::new(load_catalog(&args.schema, editor)?);
    let files = editor.file_system();
    let resolve = |path: &Path| files.canonicalize(path).map_err(|error| cannot_read(&path.to_string_lossy(), &error));
    let here = resolve(Path::new("."))?;
    let paths = args.paths.iter().map(|path| Ok(resolve(path)?)).collect::<Result<Vec<_>>>()?;
    let options = Options { lints: true, ..args.repository.options(files.clone())? };
    let report = progress::during("checking", || check_all(args, &options, paths, &here, &catalog, &ignored))?;

    print_text(&match args.output {
        Form::Text => text(&report),
        Form::Json => output::json(&report),
        Form::Github => {
            let root = here.ancestors().find(|folder| files.exists(&folder.join(".git")));
            output::github(&report, &here, root.unwrap_or(&here))
        }
    })?;
    let is_strict = args.strict || is_strict_by_environment();
    let has_failed = report.count(Severity::Error) > 0 || (is_strict && !report.findings.is_empty());
    Ok(if has_failed { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Checks each repository that the paths lie in. With no path, it checks all of the one around `here`.
fn check_all(
    args: &CheckArgs,
    options: &Options,
    mut paths: Vec<PathBuf>,
    here: &Path,
    catalog: &Catalog,
    ignored: &[Code],
) -> Result<Report> {
    let mut report = Report::default();
    paths.sort();
    loop {
        let start = paths.first().map_or(here, PathBuf::as_path);
        // Exiting frees the memory far sooner than dropping the builder would.
        let deployments = ManuallyDrop::new(args.repository.deployments(options.clone(), start)?.naming(paths.clone()));
        let root = &deployments.repository()?.root;
        let (mut within, rest): (Vec<_>, Vec<_>) = paths.into_iter().partition(|path| path.starts_with(root));
        if within.is_empty() {
            within.push(root.clone());
        }
        report.append(check::run(&deployments, &within, catalog, ignored)?);
        if rest.is_empty() {
            return Ok(report);
        }
        paths = rest;
    }
}

fn text(report: &Report) -> String {
    let is_terminal = std::io::stdout().is_terminal();
    let findings = output::text(report, stdout_takes_colour());
    if findings.is_empty() && !is_terminal && report.targets > 0 {
        findings
    } else {
        findings + &output::summary(report)
    }
}

fn code_named(name: &str) -> Result<Code> {
    check::codes().find(|code| code.name() == name).ok_or_else(|| {
        Diagnostic::new(Code::InvalidArgument, format!("there is no code {name:?} to ignore")).hint(did_you_mean(
            name,
            &check::codes().map(Code::name).collect::<Vec<_>>(),
            "codes",
        ))
    })
}

fn load_catalog(paths: &[PathBuf], editor: &mut Editor) -> Result<Catalog> {
    let mut catalog = Catalog::default();
    for path in paths {
        let (name, roots) = load_config_documents(path, editor)?;
        let mut holds_schema = false;
        for root in roots {
            holds_schema |= catalog.add_given(&editor.tree().bare_value(root)?);
        }
        if !holds_schema {
            return Err(Diagnostic::new(Code::InvalidSchema, format!("{name} holds no schema"))
                .hint("give CustomResourceDefinitions, or OpenAPI with `definitions` or `components.schemas`"));
        }
    }
    Ok(catalog)
}
