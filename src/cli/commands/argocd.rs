//! `inlay argocd`: the `generate` command of the Argo CD plugin, which prints the manifests of the working directory.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use serde::Deserialize;

use super::Cli;
use crate::diagnostic::{Code, Diagnostic, Result, did_you_mean};
use crate::edit::Editor;
use crate::krm::{ConfigFolder, FILE_NAMES, GROUP};
use crate::system::{FileSystem, env_var};
use crate::yaml::Tree;

/// The config by which the plugin recognises an application's folder.
const CONFIG: &str = "inlay.yaml";
/// The variable in which Argo CD passes an application's parameters, as JSON.
const PARAMETERS: &str = "ARGOCD_APP_PARAMETERS";

/// An entry of `spec.source.plugin.parameters`.
#[derive(Deserialize)]
struct Parameter {
    name: String,
    string: Option<String>,
    array: Option<Vec<String>>,
    map: Option<BTreeMap<String, String>>,
}

impl Parameter {
    /// Returns the values in whichever form they are given. A map's entry is spelt `KEY=VALUE`.
    fn values(self) -> impl Iterator<Item = String> {
        let pairs = self.map.into_iter().flatten().map(|(key, value)| format!("{key}={value}"));
        self.string.filter(|text| !text.is_empty()).into_iter().chain(self.array.into_iter().flatten()).chain(pairs)
    }
}

/// Runs `inlay build` if the folder has a kustomization, and else `inlay apply --stdout`.
pub fn run(editor: &mut Editor) -> Result<ExitCode> {
    let files = editor.file_system();
    let builds = FILE_NAMES.iter().any(|name| is_kustomization(&*files, name));
    let command: &[&str] = if builds { &["inlay", "build", "."] } else { &["inlay", "apply", "--stdout", "."] };
    let mut words: Vec<String> = command.iter().map(ToString::to_string).collect();
    if files.exists(Path::new(CONFIG)) {
        // A file with no document only opts the folder in.
        let text = files.read_text(CONFIG, Path::new(CONFIG))?;
        if !text.lines().map(str::trim).all(|line| line.is_empty() || line.starts_with('#')) {
            words.push(format!("--config={CONFIG}"));
        }
    }
    for parameter in parameters()? {
        let name = parameter.name.clone();
        for value in parameter.values() {
            match name.as_str() {
                "set" => {}
                "allow" if builds => {}
                "allow" => continue,
                // Whoever writes an Application must not read the sidecar's other files.
                "config" => drop(ConfigFolder::default().on_disk(&*files, &value)?),
                _ => {
                    let error = Diagnostic::new(Code::InvalidArgument, format!("the plugin has no parameter {name:?}"));
                    return Err(error.hint(did_you_mean(&name, &["set", "config", "allow"], "parameters")));
                }
            }
            words.push(format!("--{name}={value}"));
        }
    }
    let invalid = |_| {
        Diagnostic::new(Code::InvalidArgument, "the parameter `set` has an entry that is not NAME=VALUE")
            .hint("give it as a `map` of setters to values")
    };
    Cli::try_parse_from(words).map_err(invalid)?.run(editor)
}

/// Whether the file is there and is kustomize's. A file of that name may hold Flux's Kustomization instead.
fn is_kustomization(files: &dyn FileSystem, name: &str) -> bool {
    let api_version = || {
        let mut tree = Tree::default();
        let source = tree.parse(files.read_text(name, Path::new(name)).ok()?).ok()?;
        let root = tree.documents(source).next()?;
        tree.get_text(root, "apiVersion").map(String::from)
    };
    files.exists(Path::new(name))
        && api_version().is_none_or(|version| version.is_empty() || version.starts_with(GROUP))
}

fn parameters() -> Result<Vec<Parameter>> {
    let Some(text) = env_var(PARAMETERS).filter(|text| !text.is_empty()) else { return Ok(Vec::new()) };
    let parsed: Option<Vec<Parameter>> = serde_json::from_str(&text.to_string_lossy()).map_err(|_| {
        Diagnostic::new(Code::InvalidArgument, format!("{PARAMETERS} is not a JSON list of parameters"))
    })?;
    Ok(parsed.unwrap_or_default())
}
