//! `inlay diff`: shows what a change does to every target.

mod json;
mod layout;
mod markdown;
mod patch;
mod range;
mod text;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Args, ValueEnum};

use crate::cli::repository::RepositoryArgs;
use crate::diagnostic::{Code, Diagnostic, Result, bare_listing, plural};
use crate::edit::Editor;
use crate::kustomize::Options;
use crate::review::diff::{self, Comparison, TargetDiff};
use crate::system::{Disk, FileSystem, GitRepository, print_stderr, print_text, progress, stdout_takes_colour};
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
    let Comparison { targets, warnings } = progress::during("comparing", || compare(args))?;
    editor.report_all(warnings);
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

fn compare(args: &DiffArgs) -> Result<Comparison> {
    let git = GitRepository::open(Path::new("."), args.repository.may_fetch())?;
    let (snapshots, paths) = range::resolve(&git, &args.revisions, &args.paths)?;
    let options = Options { keeps_history: true, ..args.repository.options(snapshots.new.clone())? };
    if snapshots.changed.iter().next().is_none() {
        return Ok(Comparison::default());
    }
    let named = paths.iter().cloned().chain(Disk.canonicalize(Path::new(".")).ok()).collect();
    let deployments = args.repository.deployments(options, &git.root)?.naming(named);
    let comparison = diff::compare(&deployments, &snapshots, &paths);
    git.check_reads()?;
    comparison
}

fn print(targets: &[TargetDiff], format: Format) -> Result<()> {
    let painter = Painter { is_coloured: stdout_takes_colour() };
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
