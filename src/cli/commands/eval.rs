//! `inlay eval`: runs one KRM function, an image or a program, on files.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{ArgGroup, Args};

use super::load_inputs_to_edit;
use crate::cli::args::{EditArgs, RunnerArgs, parse_assignment};
use crate::cli::input::{InputFile, Inputs, is_stdin, load_config_documents};
use crate::cli::output::finish;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result, plural};
use crate::edit::Editor;
use crate::kpt::{self, FunctionImage, PackageFiles, StepConfig, StepFunction};
use crate::krm::{Config, ConfigFolder};
use crate::report;
use crate::system::{FileSystem, print_stderr, progress};

#[derive(Args)]
#[command(group = ArgGroup::new("function").required(true), after_help = "Examples:
  inlay eval --image set-namespace:v0.4 deploy/ -- namespace=shop
  inlay eval --exec 'python3 fn.py' -c config.yaml --diff deploy/")]
pub struct EvalArgs {
    /// A program with its arguments. No shell runs it
    #[arg(long, value_name = "CMD", group = "function")]
    exec: Option<String>,
    /// An image, which runs with no network
    #[arg(long, group = "function")]
    image: Option<String>,
    /// A file that holds the function's config
    #[arg(short, long, value_name = "CONFIG", conflicts_with = "pairs")]
    config: Option<PathBuf>,
    #[command(flatten)]
    runner: RunnerArgs,
    #[command(flatten)]
    edit: EditArgs,
    /// The `data` of a ConfigMap that is the function's config
    #[arg(last = true, value_name = "K=V", value_parser = parse_assignment)]
    pairs: Vec<(String, String)>,
}

pub fn run(args: &EvalArgs, editor: &mut Editor) -> Result<ExitCode> {
    args.edit.output.run(editor, |editor| eval(args, editor))
}

fn eval(EvalArgs { exec, image, config, runner, edit, pairs }: &EvalArgs, editor: &mut Editor) -> Result<ExitCode> {
    let title = exec.as_ref().or(image.as_ref()).map_or("", String::as_str);
    let function =
        if exec.is_some() { StepFunction::exec(title)? } else { StepFunction::Image(FunctionImage::new(title, "")?) };
    let mut inputs = load_inputs_to_edit("eval", &edit.paths, &edit.output, editor)?;
    let config = match config {
        Some(path) => StepConfig::Document(read_config(path, &inputs, editor)?.into()),
        None => StepConfig::Pairs(pairs.clone()),
    };
    let mut runner = runner.runner();
    let mut files = as_packages(&*editor.file_system(), &inputs, &edit.paths.given);
    progress::during("rendering", || kpt::eval(editor, &mut runner, &mut files, title, function, config))?;

    // The inputs come first and in order, followed by the files that the function has created.
    let mut files = files.all.into_iter();
    for (input, file) in inputs.files.iter_mut().zip(&mut files) {
        input.source = file.source;
    }
    inputs.files.extend(files.map(InputFile::from));
    report::print_diagnostics(editor);
    print_stderr(runner.summary());
    finish(&inputs, &edit.output, editor)
}

fn read_config(path: &Path, inputs: &Inputs, editor: &mut Editor) -> Result<Config> {
    if is_stdin(path) && inputs.stream().is_some() {
        return Err(Diagnostic::new(Code::InvalidArgument, "stdin cannot hold both the manifests and the config")
            .hint("name files for one"));
    }
    let (name, roots) = load_config_documents(path, editor)?;
    let [root] = roots[..] else {
        let message = format!("{name} must hold one config, but holds {}", plural(roots.len(), "document"));
        return Err(Diagnostic::new(Code::InvalidConfig, message));
    };
    Config::new(editor.tree(), ConfigLocation::new(&name, root), ConfigFolder::of_file(path))
}

/// Groups the inputs into packages, from which the paths that a function sees start. A file's package is
/// the first folder among `paths` that holds it, or else its own folder.
fn as_packages(fs: &dyn FileSystem, inputs: &Inputs, paths: &[PathBuf]) -> PackageFiles {
    let folders = paths.iter().filter(|path| fs.is_dir(path));
    let folders: Vec<(&Path, PathBuf)> =
        folders.filter_map(|path| Some((&**path, fs.canonicalize(path).ok()?))).collect();
    let mut files = PackageFiles::default();
    for InputFile { name, real, source, .. } in &inputs.files {
        let path = real.as_deref().unwrap_or(Path::new(""));
        let [folder_name, folder] = match folders.iter().find(|(_, folder)| path.starts_with(folder)) {
            Some((folder_name, folder)) => [folder_name, folder.as_path()],
            None => [Path::new(name), path].map(|file| file.parent().unwrap_or(Path::new(""))),
        };
        let package = files.add_package(folder_name, folder, 0);
        files.add(package, path.strip_prefix(folder).unwrap_or(path), real.clone(), *source);
    }
    files
}
