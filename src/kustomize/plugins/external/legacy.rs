//! Runs a legacy plugin: a program in the plugin folder that reads and prints a plain stream of resources.

use std::path::{Component, Path, PathBuf};
use std::process::Command;

use super::{ensure_on_disk, exchange, read_output};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::{Reader, Strictness};
use crate::kustomize::context::Context;
use crate::kustomize::load::Folder;
use crate::kustomize::model::Resource;
use crate::system::{Disk, FileSystem, TemporaryFolder, env_var, signals};
use crate::yaml::{Value, canonical};

/// Each variable that can lead to the plugin folder, with the path from it. The first folder that exists counts.
const HOMES: [(&str, &str); 4] = [
    ("KUSTOMIZE_PLUGIN_HOME", ""),
    ("XDG_CONFIG_HOME", "kustomize/plugin"),
    ("HOME", ".config/kustomize/plugin"),
    ("HOME", "kustomize/plugin"),
];
const CONFIG_VARIABLE: &str = "KUSTOMIZE_PLUGIN_CONFIG_STRING";
/// The most bytes that Linux takes in one variable, with its name.
const MAX_VARIABLE: usize = 128 << 10;

/// Runs the plugin, and returns its documents, or none if it prints nothing.
pub fn run(context: &Context, folder: &Folder, config: &Resource, items: &[Value]) -> Result<Option<Vec<Value>>> {
    let program = find_program(config)?;
    ensure_on_disk(context, folder, "this plugin")?;
    let config_text = stream(&[exchange::document_of(context, config.clone())?]);
    let arguments = arguments(context, folder, config)?;
    let mut command = Command::new(&program);
    command.current_dir(&folder.real).env("PWD", &folder.real).env("KUSTOMIZE_PLUGIN_CONFIG_ROOT", &folder.real);
    if CONFIG_VARIABLE.len() + "=".len() + config_text.len() < MAX_VARIABLE {
        command.env(CONFIG_VARIABLE, &config_text);
    }
    // The deferral lets the temporary copy of the config be removed after a signal.
    let output = signals::deferring(|| {
        let scratch = TemporaryFolder::new()?;
        command.arg(scratch.write("config.yaml", config_text.as_bytes())?).args(arguments);
        context.options.plugins.launcher.run_program(&mut command, stream(items), &|| ()).map_err(|error| {
            Diagnostic::new(Code::FunctionNotStarted, format!("cannot run {}: {error}", program.display()))
                .hint("the file must be executable")
        })
    })?;
    read_output(context, config, output)
}

/// Returns the program at `GROUP/VERSION/kind/Kind` in the plugin folder.
fn find_program(config: &Resource) -> Result<PathBuf> {
    let gvk = config.original_id().gvk;
    let relative: PathBuf = [&*gvk.group, &gvk.version, &gvk.kind.to_lowercase(), &gvk.kind].into_iter().collect();
    if !relative.components().all(|component| matches!(component, Component::Normal(_))) {
        return Err(Diagnostic::new(Code::PathOutsideRoot, "this apiVersion and kind lead out of the plugin folder")
            .hint("write a group, a version and a kind that are no paths"));
    }
    let home = |(variable, path): (&str, &str)| {
        let folder = Path::new(&env_var(variable).filter(|folder| !folder.is_empty())?).join(path);
        Disk.absolute(&folder).ok().filter(|folder| Disk.exists(folder))
    };
    let not_found = |message: String| {
        Diagnostic::new(Code::FunctionNotStarted, message).hint(
            "install it, set KUSTOMIZE_PLUGIN_HOME, or name a function in the annotation config.kubernetes.io/function",
        )
    };
    let Some(home) = HOMES.into_iter().find_map(home) else {
        return Err(not_found(format!("there is no plugin folder to hold {}", relative.display())));
    };
    let program = home.join(relative);
    if Disk.is_file(&program) {
        Ok(program)
    } else if Disk.is_file(&program.with_extension("so")) {
        Err(Diagnostic::new(Code::FunctionNotStarted, format!("{}.so is a Go plugin", program.display()))
            .hint("only the kustomize that it was compiled with can load it, so build it as a program"))
    } else {
        Err(not_found(format!("there is no plugin at {}", program.display())))
    }
}

/// Returns the words of `argsOneLiner`, and then the lines of `argsFromFile`.
fn arguments(context: &Context, folder: &Folder, config: &Resource) -> Result<Vec<String>> {
    let (line, path) =
        Reader::read(Strictness::Plugin, &config.root, |it| (it.text("argsOneLiner"), it.text("argsFromFile")))?;
    let mut arguments = shlex::split(&line).ok_or_else(|| {
        Diagnostic::new(Code::InvalidConfig, "`argsOneLiner` ends within quotes")
            .at_origin(line.origin)
            .hint("close the quotes")
    })?;
    if !path.is_empty() {
        let file = folder.read(context, &path)?;
        let lines = file.text()?.split('\n').map(|line| line.trim_start_matches(' '));
        arguments.extend(lines.filter(|line| !line.is_empty()).map(String::from));
    }
    Ok(arguments)
}

fn stream(documents: &[Value]) -> String {
    let mut text = String::new();
    for document in documents {
        if !text.is_empty() {
            text.push_str("---\n");
        }
        canonical::write(document, &mut text);
    }
    text
}
