//! `inlay diff`: shows what a change does to every target.

mod json;
mod layout;
mod markdown;
mod patch;
mod range;
mod text;

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueEnum};

use crate::cli::repository::RepositoryArgs;
use crate::diagnostic::{Code, Diagnostic, Result, Severity, bare_listing, plural};
use crate::edit::Editor;
use crate::kustomize::Options;
use crate::review::diff::{self, TargetDiff};
use crate::system::{GitRepository, env_var, print_stderr, print_text, progress};
use text::Painter;

#[derive(Args)]
#[command(after_help = "Examples:\n  inlay diff\n  inlay diff HEAD~1 -- overlays/prod\n  \
    inlay diff origin/main...HEAD --output markdown")]
pub struct DiffArgs {
    /// What to compare the work tree with, or two revisions, or A..B, or A...B to start at their merge base [default: HEAD]
    #[arg(value_name = "REV")]
    revisions: Vec<String>,
    /// Shows only the targets under these paths
    #[arg(value_name = "PATH", last = true)]
    paths: Vec<PathBuf>,
    /// The form of the result
    #[arg(short, long, value_name = "FORMAT", value_enum, default_value = "text")]
    output: Format,
    /// Exits with status 1 if any target has changed
    #[arg(long)]
    exit_code: bool,
    #[command(flatten)]
    repository: RepositoryArgs,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// Changes by resource and field, each with its source line
    Text,
    /// The same for a comment on a pull request
    Markdown,
    /// A unified diff of the built YAML
    Patch,
    /// The changes and the risks for a program to read
    Json,
}

pub fn run(args: &DiffArgs, editor: &mut Editor) -> Result<ExitCode> {
    let compared = progress::during("comparing", || compare(args))?;
    if compared.is_none() {
        let place = if args.paths.is_empty() && args.revisions.is_empty() { "in the repository" } else { "to compare" };
        let miss = Diagnostic::new(Code::UnknownTarget, format!("there is no target {place}"))
            .hint("a path picks the targets under it, and not those that read it; `inlay list` shows them");
        editor.report_all(vec![miss.with_severity(Severity::Warning)]);
    }
    let targets = compared.unwrap_or_default();
    print(&targets, args.output)?;
    let broken: Vec<&TargetDiff> = targets.iter().filter(|target| target.is_broken).collect();
    if !broken.is_empty() {
        let names = bare_listing(broken.iter().map(|target| target.name.clone()));
        let message = format!("the change breaks the build of {}: {names}", plural(broken.len(), "target"));
        return Err(Diagnostic::new(Code::BuildFailed, message)
            .hint("the diff gives each reason; `inlay build` shows its line"));
    }
    Ok(if args.exit_code && !targets.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS })
}

/// Returns the targets that have changed, or none if there was no target to compare.
fn compare(args: &DiffArgs) -> Result<Option<Vec<TargetDiff>>> {
    let git = GitRepository::open(Path::new("."), false)?;
    let (snapshots, paths) = range::resolve(&git, &args.revisions, &args.paths)?;
    let options = Options { keeps_history: true, ..args.repository.options(snapshots.new.clone())? };
    if snapshots.changed.iter().next().is_none() {
        return Ok(Some(Vec::new()));
    }
    diff::compare(&args.repository.deployments(options, &git.root)?, &snapshots, &paths)
}

fn print(targets: &[TargetDiff], format: Format) -> Result<()> {
    let is_coloured = std::io::stdout().is_terminal()
        && env_var("NO_COLOR").is_none_or(|value| value.is_empty())
        && env_var("TERM").is_none_or(|name| name != "dumb");
    let painter = Painter { is_coloured };
    print_text(&match format {
        Format::Text => text::format(&layout::sections(targets), painter),
        Format::Markdown => markdown::format(&layout::sections(targets), &layout::summary(targets)),
        Format::Patch => patch::format(targets, layout::sections(targets), painter),
        Format::Json => json::format(targets),
    })?;
    if matches!(format, Format::Text) && !targets.is_empty() {
        print_stderr([layout::summary(targets)]);
    }
    Ok(())
}
