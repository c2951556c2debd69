//! `inlay render` and `inlay eval`.

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use super::render_args::{Eval, Render, Running};
use crate::cli::commands::load::{load, named};
use crate::cli::input::{InputFile, Inputs};
use crate::cli::options::OutputArgs;
use crate::cli::output::finish;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result, plural};
use crate::edit::Editor;
use crate::kpt::{self, File, Files, Function, Image, Launcher, Runner, StepConfig};
use crate::krm::{Config, ConfigFolder};
use crate::report;
use crate::system::{FileSystem, STDIN, print_stderr, progress};

pub(in crate::cli) fn render(arguments: &Render, editor: &mut Editor) -> Result<ExitCode> {
    let Render { set, allow_exec, running, output_args, package } = arguments;
    let mut runner = runner(running);
    let files = progress::during("rendering", || kpt::render(editor, &mut runner, package, set, *allow_exec))?;
    let workspace = Inputs::of_package(&*editor.file_system(), package, files.all.into_iter().map(input).collect())?;
    conclude(&workspace, &runner, output_args, editor)
}

pub(in crate::cli) fn eval(arguments: &Eval, editor: &mut Editor) -> Result<ExitCode> {
    let Eval { exec, image, config, running, options, pairs } = arguments;
    let title = exec.as_ref().or(image.as_ref()).map_or("", String::as_str);
    let function = if exec.is_some() { Function::exec(title)? } else { Function::Image(Image::new(title, "")?) };
    let mut workspace = load("eval", &options.paths, editor)?;
    let config = match config {
        Some(path) => StepConfig::Document(read_config(path, &workspace, editor)?.into()),
        None => StepConfig::Pairs(pairs.clone()),
    };
    let (mut runner, mut files) = (runner(running), files_of(&*editor.file_system(), &workspace, &options.paths.given));
    progress::during("rendering", || kpt::eval(editor, &mut runner, &mut files, (title, function), config))?;
    let mut files = files.all.into_iter();
    workspace.inputs.iter_mut().zip(&mut files).for_each(|(input, file)| input.source = file.source);
    workspace.inputs.extend(files.map(input));
    conclude(&workspace, &runner, &options.output_args, editor)
}

fn runner(Running { no_builtin, timeout, image_pull_policy }: &Running) -> Runner {
    Runner::new(Launcher { timeout: *timeout, pull: image_pull_policy.as_engines_say() }, !no_builtin)
}

fn input(File { name, real, source, read, .. }: File) -> InputFile {
    InputFile { name, real, source, read, is_named: false }
}

fn conclude(workspace: &Inputs, runner: &Runner, output_args: &OutputArgs, editor: &mut Editor) -> Result<ExitCode> {
    report::print_diagnostics(editor);
    print_stderr(runner.summary());
    finish(workspace, output_args, editor)
}

fn read_config(path: &Path, workspace: &Inputs, editor: &mut Editor) -> Result<Config> {
    let is_piped = path == Path::new("-");
    if is_piped && workspace.stream().is_some() {
        return Err(Diagnostic::new(Code::InvalidArgument, "stdin cannot hold both the manifests and the config")
            .hint("name files for one"));
    }
    let (name, location) = (if is_piped { STDIN.into() } else { path.display().to_string() }, named(path, editor)?);
    match editor.workspace().documents(&location)?[..] {
        [root] => Config::new(editor.tree(), ConfigLocation::new(&name, root), ConfigFolder::of_file(path)),
        ref roots => Err(Diagnostic::new(
            Code::InvalidConfig,
            format!("{name} must hold one config, but holds {}", plural(roots.len(), "document")),
        )),
    }
}

/// Each file's path starts at the first folder that was named and holds it, or else at its own.
fn files_of(fs: &dyn FileSystem, workspace: &Inputs, paths: &[PathBuf]) -> Files {
    let mut files = Files::default();
    let folders =
        paths.iter().filter(|path| fs.is_dir(path)).filter_map(|path| Some((&**path, fs.canonicalize(path).ok()?)));
    let folders: Vec<(&Path, PathBuf)> = folders.collect();
    for InputFile { name, real, source, .. } in &workspace.inputs {
        let path = real.as_deref().unwrap_or(Path::new(""));
        let own = || [Path::new(name), path].map(|file| file.parent().unwrap_or(Path::new("")));
        let holder = folders.iter().find(|(_, folder)| path.starts_with(folder));
        let [shown, folder] = holder.map_or_else(own, |(shown, folder)| [shown, folder]);
        let home = files.add_home(shown, folder, 0);
        files.add(home, path.strip_prefix(folder).unwrap_or(path), real.clone(), *source);
    }
    files
}
