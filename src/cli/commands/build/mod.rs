//! `inlay build`: builds a kustomization, with the flags and the output of `kustomize build`.

mod editing_args;
mod external_args;

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::builder::BoolishValueParser;
use clap::{Arg, ArgAction, Args, ValueEnum};
use rustc_hash::FxHashSet;

use crate::diagnostic::{Code, Diagnostic, Result, did_you_mean};
use crate::edit::Editor;
use crate::kustomize::{Builder, Document, HAZARDS, Options};
use crate::system::transaction::{self, FileChange, Moves};
use crate::system::{FileSystem, env_var, normalize, print_text, progress};
use editing_args::EditingArgs;
use external_args::ExternalArgs;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  inlay build overlays/prod\n  inlay build --allow replace-missing-key -o out.yaml .",
    args_override_self = true,
    mut_args = with_optional_value
)]
pub struct BuildArgs {
    /// The folder that holds the kustomization, or the URL of one in a git repository
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Writes to this file, or one file for each resource into this existing folder
    #[arg(short, long, value_name = "PATH")]
    output: Option<PathBuf>,
    /// Builds as kustomize does despite these hazards, or `all`; INLAY_ALLOW adds more
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    allow: Vec<String>,
    #[command(flatten)]
    editing: EditingArgs,
    /// Ends each value's line with the file and line that decided it
    #[arg(long)]
    blame: bool,
    /// Says whether a kustomization may name files outside its folder
    #[arg(long, value_enum, default_value = "LoadRestrictionsRootOnly")]
    load_restrictor: LoadRestrictor,
    #[arg(long, value_enum, default_value = "legacy", hide = true)]
    reorder: Reorder,
    #[arg(long, hide = true)]
    enable_managedby_label: bool,
    #[arg(long, hide = true)]
    stack_trace: bool,
    #[command(flatten)]
    external: ExternalArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum LoadRestrictor {
    #[value(name = "LoadRestrictionsRootOnly")]
    RootOnly,
    #[value(name = "LoadRestrictionsNone")]
    None,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Reorder {
    Legacy,
    None,
}

/// Lets a switch take a value, as in `--enable-helm=false`, since kustomize's switches do.
fn with_optional_value(argument: Arg) -> Arg {
    if !matches!(argument.get_action(), ArgAction::SetTrue) {
        return argument;
    }
    let switch = argument.action(ArgAction::Set).value_parser(BoolishValueParser::new()).value_name("BOOL");
    let switch = switch.num_args(0..=1).require_equals(true).default_value("false").default_missing_value("true");
    switch.hide_default_value(true).hide_possible_values(true)
}

pub fn run(args: &BuildArgs, editor: &mut Editor) -> Result<ExitCode> {
    let options = Options {
        allowed: allowed_hazards(&args.allow)?,
        restricts_loading: args.load_restrictor == LoadRestrictor::RootOnly,
        keeps_order: args.reorder == Reorder::None,
        adds_managed_by_label: args.enable_managedby_label
            || env_var("KUSTOMIZE_ENABLE_MANAGEDBY_LABEL").is_some_and(|value| value == "on"),
        blames: args.blame,
        editing: args.editing.read(editor)?,
        plugins: args.external.plugins(),
        remotes: args.external.remotes(),
        ..Options::new(args.external.file_system(&args.folder, editor.file_system())?)
    };
    // The command is about to exit, so it need not wait for all that it has read to be freed.
    let builder = ManuallyDrop::new(Builder::for_one_build(options));
    let built = ManuallyDrop::new(progress::during("building", || builder.build(&args.folder)));
    editor.report_all(builder.sources().locate_all(built.diagnostics()));
    let Some(resources) = built.resources.as_ref().ok().filter(|_| !editor.has_failed()) else {
        return Ok(ExitCode::FAILURE);
    };
    let documents = builder.print(resources);
    match args.output.as_deref().filter(|path| *path != Path::new("/dev/stdout")) {
        Some(path) => save(&*editor.file_system(), path, &documents)?,
        None => print_text(&joined(&documents))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn allowed_hazards(given: &[String]) -> Result<Vec<Code>> {
    let from_environment = env_var("INLAY_ALLOW").unwrap_or_default().to_string_lossy().into_owned();
    let names = given.iter().map(String::as_str).chain(from_environment.split(',')).map(str::trim);
    let mut allowed = Vec::new();
    for name in names.filter(|name| !name.is_empty()) {
        match HAZARDS.iter().find(|code| code.name() == name) {
            Some(code) => allowed.push(*code),
            None if name == "all" => allowed.extend(HAZARDS),
            None => {
                let error = Diagnostic::new(Code::InvalidArgument, format!("there is no hazard {name:?} to allow"));
                return Err(error.hint(did_you_mean(name, &HAZARDS.map(Code::name), "hazards")));
            }
        }
    }
    Ok(allowed)
}

fn joined(documents: &[Document]) -> String {
    documents.iter().map(|document| document.text.as_str()).collect::<Vec<_>>().join("---\n")
}

/// Writes one file, or a file for each document if `path` is a folder. After an error no file has changed.
fn save(files: &dyn FileSystem, path: &Path, documents: &[Document]) -> Result<()> {
    let outputs: Vec<(PathBuf, String)> = if files.is_dir(path) {
        let names = Document::file_names(documents);
        let mut seen = FxHashSet::default();
        if let Some(name) = names.iter().find(|name| !seen.insert(*name) || name.contains(['/', '\\'])) {
            let message = format!("the file name {name:?} is that of two resources, or is a path");
            return Err(Diagnostic::new(Code::UnwritableFile, message).hint("give -o a file, not a folder"));
        }
        names.iter().zip(documents).map(|(name, document)| (path.join(name), document.text.clone())).collect()
    } else {
        vec![(path.into(), joined(documents))]
    };
    let old_text =
        |(path, _): &(PathBuf, String)| files.exists(path).then(|| files.read_text(&path.to_string_lossy(), path));
    let old_texts =
        outputs.iter().map(|output| old_text(output).transpose()).collect::<std::result::Result<Vec<_>, _>>()?;
    let mut changes = Vec::new();
    for ((path, text), old) in outputs.into_iter().zip(&old_texts) {
        let real = files.canonicalize(&path).or_else(|_| files.absolute(&path)).unwrap_or_else(|_| path.clone());
        let name = path.to_string_lossy().into_owned();
        changes.push(FileChange { name, path: normalize(&real), old: old.as_deref(), new: Some(text) });
    }
    transaction::commit_all(&changes, &Moves::default())?;
    Ok(())
}
