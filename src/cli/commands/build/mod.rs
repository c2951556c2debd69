//! `inlay build`: builds a kustomization, with the flags and the output of `kustomize build`.

mod editing_args;
mod target;

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use clap::{Args, ValueEnum};
use rustc_hash::FxHashSet;

use crate::cli::repository::RepositoryArgs;
use crate::cli::switch::with_optional_value;
use crate::diagnostic::{Code, Diagnostic, Result, did_you_mean};
use crate::edit::Editor;
use crate::kustomize::{Builder, Document, HAZARDS, Options, is_remote};
use crate::review::folder_in_name;
use crate::system::transaction::{self, FileChange, Moves};
use crate::system::{FileSystem, Revision, env_var, normalize, print_text, progress};
pub(super) use editing_args::EditingArgs;

#[derive(Args)]
#[command(
    after_help = "Examples:\n  inlay build overlays/prod\n  inlay build clusters/prod:flux-system/apps\n  inlay build --allow replace-missing-key -o out.yaml .",
    args_override_self = true,
    mut_args = with_optional_value
)]
pub struct BuildArgs {
    /// The folder that holds the kustomization, the URL of one in a git repository, or a target from `inlay list`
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
    /// Reads the files of this git revision, and not those of the work tree
    #[arg(long, value_name = "REV")]
    rev: Option<String>,
    #[arg(long, value_enum, default_value = "legacy", hide = true)]
    reorder: Reorder,
    #[arg(long, hide = true)]
    enable_managedby_label: bool,
    #[arg(long, hide = true)]
    stack_trace: bool,
    #[command(flatten)]
    repository: RepositoryArgs,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Reorder {
    Legacy,
    None,
}

impl BuildArgs {
    /// Returns the files that `folder` is built from: those of the revision, or else `work_tree`.
    fn file_system(&self, folder: &Path, work_tree: Arc<dyn FileSystem>) -> Result<Arc<dyn FileSystem>> {
        let Some(revision) = &self.rev else { return Ok(work_tree) };
        if is_remote(folder) {
            return Err(Diagnostic::new(Code::InvalidArgument, "--rev is for a folder in a local repository")
                .hint("end the URL with ?ref=REV"));
        }
        Ok(Arc::new(Revision::open(folder, revision, self.repository.may_fetch())?))
    }
}

pub fn run(args: &BuildArgs, editor: &mut Editor) -> Result<ExitCode> {
    let name = args.folder.to_string_lossy();
    let cluster = folder_in_name(&name).filter(|_| !is_remote(&args.folder));
    let files = args.file_system(cluster.unwrap_or(&args.folder), editor.file_system())?;
    let cluster = cluster.filter(|_| !files.exists(&args.folder));
    let options = Options {
        allowed: allowed_hazards(&args.allow)?,
        keeps_order: args.reorder == Reorder::None,
        adds_managed_by_label: args.enable_managedby_label
            || env_var("KUSTOMIZE_ENABLE_MANAGEDBY_LABEL").is_some_and(|value| value == "on"),
        blames: args.blame,
        editing: args.editing.read(editor)?,
        ..args.repository.options(files)?
    };
    let build = || match cluster {
        Some(folder) => target::build(&args.repository, options, &name, folder),
        None if args.repository.has_variables() => {
            Err(Diagnostic::new(Code::InvalidArgument, "--var and --with are for a Flux target, and not for a folder")
                .hint("name the target as `inlay list` does, as in :apps"))
        }
        None => {
            let builder = Builder::for_one_build(options);
            let built = builder.build(&args.folder);
            Ok((builder, built))
        }
    };
    // The command is about to exit, so it need not wait for all that it has read to be freed.
    let (builder, built) = &*ManuallyDrop::new(progress::during("building", build)?);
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
    // Before Flux's controller refused an undefined variable, it left the value empty.
    let hazards: Vec<Code> = HAZARDS.into_iter().chain([Code::UndefinedVariable]).collect();
    let mut allowed = Vec::new();
    for name in names.filter(|name| !name.is_empty()) {
        match hazards.iter().find(|code| code.name() == name) {
            Some(code) => allowed.push(*code),
            None if name == "all" => allowed.extend(&hazards),
            None => {
                let error = Diagnostic::new(Code::InvalidArgument, format!("there is no hazard {name:?} to allow"));
                let names: Vec<&str> = hazards.iter().map(|code| code.name()).collect();
                return Err(error.hint(did_you_mean(name, &names, "hazards")));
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
