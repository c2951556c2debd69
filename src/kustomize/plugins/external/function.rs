//! Runs a KRM function on a ResourceList, as a program or in a container.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use super::spec::{ContainerSpec, ExecSpec, FunctionSpec, Mount};
use super::{ensure_on_disk, exchange, read_output};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kpt::{ContainerOptions, RawOutput};
use crate::krm::LOCAL_CONFIG;
use crate::krm::kustomization::Text;
use crate::kustomize::context::Context;
use crate::kustomize::load::Folder;
use crate::kustomize::model::{Resource, scalar};
use crate::system::normalize;
use crate::yaml::{Origin, Value, canonical};

const HEADER: &str = "apiVersion: config.kubernetes.io/v1\nkind: ResourceList\n";
/// The annotations that number the items, each with its first number.
const COUNTERS: [(&str, usize); 5] = [
    ("config.kubernetes.io/index", 0),
    ("internal.config.kubernetes.io/index", 0),
    ("internal.config.kubernetes.io/annotations-migration-resource-id", 0),
    ("internal.config.kubernetes.io/id", 1),
    ("config.k8s.io/id", 1),
];
const PATHS: [&str; 2] = ["internal.config.kubernetes.io/path", "config.kubernetes.io/path"];
/// The variables that every container gets.
const CONTAINER_VARIABLES: [&str; 2] = ["LOG_TO_STDERR=true", "STRUCTURED_RESULTS=true"];

/// Runs the function, and returns its items, or none if it prints nothing.
pub fn run(
    context: &Context,
    folder: &Folder,
    config: &Resource,
    spec: &FunctionSpec,
    mut items: Vec<Value>,
) -> Result<Option<Vec<Value>>> {
    let mut function_config = exchange::document_of(context, config.clone())?;
    annotate(&mut function_config, LOCAL_CONFIG, "true");
    if items.is_empty() {
        items.push(function_config.clone());
    }
    // An exec function gets only the items whose paths start with the folder of its config's path.
    let scope = if spec.container.is_none() { folder_of(&function_config) } else { String::new() };
    let (items, out_of_scope): (Vec<Value>, Vec<Value>) =
        items.into_iter().partition(|item| folder_of(item).starts_with(&scope));
    if items.is_empty() {
        let message = format!("kustomize gives this function no resources, since its config has a path in {scope}");
        let hazard = Diagnostic::new(Code::FunctionSkipped, message).at_origin(config.origin());
        context.hazard(hazard.hint("remove the config's `config.kubernetes.io/path` annotations"));
    }
    let input = || resource_list(&items, &function_config);
    let output = match (&spec.container, &spec.exec) {
        (Some(container), _) => run_container(context, folder, container, input())?,
        (None, Some(exec)) if context.options.plugins.allows_exec => run_exec(context, folder, exec, input())?,
        (None, exec) => {
            let (message, hint) = match exec {
                Some(_) => ("kustomize skips this exec function, for lack of --enable-exec", "pass --enable-exec"),
                None => ("kustomize skips this function, which names nothing to run", "give an `image` or a `path`"),
            };
            context.hazard(Diagnostic::new(Code::FunctionSkipped, message).at_origin(config.origin()).hint(hint));
            passed_through(input())
        }
    };
    let mut documents = read_output(context, config, output)?;
    if !out_of_scope.is_empty() {
        let others = read_output(context, config, passed_through(resource_list(&out_of_scope, &function_config)))?;
        documents.get_or_insert_default().extend(others.unwrap_or_default());
    }
    for document in documents.iter_mut().flatten() {
        replace_counters_by_path(document);
    }
    Ok(documents)
}

/// Stands in for a function's output. Items that no function gets are still printed and read, which decides their quotes.
fn passed_through(list: String) -> RawOutput {
    RawOutput { stdout: list.into_bytes(), stderr: String::new(), failure: None }
}

fn path_of(document: &Value) -> Option<&str> {
    PATHS.into_iter().find_map(|key| document.get("metadata")?.get("annotations")?.get_text(key))
}

/// Returns the folder of a document's path annotation, less a final `functions`. It is empty for the top.
fn folder_of(document: &Value) -> String {
    let mut folder = normalize(Path::new(path_of(document).unwrap_or_default()));
    folder.pop();
    if folder.ends_with("functions") {
        folder.pop();
    }
    folder.to_string_lossy().into_owned()
}

fn annotate(document: &mut Value, key: &str, text: &str) {
    let origin = document.origin;
    if let Some(annotations) = document.get_mut("metadata").and_then(|it| scalar::map_under(it, "annotations", origin))
    {
        annotations.insert(key, scalar::string(text, Origin::UNKNOWN));
    }
}

fn resource_list(items: &[Value], function_config: &Value) -> String {
    let mut items = items.to_vec();
    for (index, item) in items.iter_mut().enumerate() {
        for (key, first) in COUNTERS {
            annotate(item, key, &(first + index).to_string());
        }
    }
    let mut text = HEADER.to_owned();
    canonical::write_unfolded(&Value::map([("items", Value::list(items))]), &mut text);
    canonical::write_unfolded(&Value::map([("functionConfig", function_config.clone())]), &mut text);
    text
}

/// Removes an item's numbers, and gives it the path that later functions see under kustomize.
fn replace_counters_by_path(document: &mut Value) {
    let metadata = |key: &str| document.get("metadata")?.get(key);
    let path = path_of(document).map(str::to_owned).unwrap_or_else(|| {
        let [namespace, name] =
            ["namespace", "name"].map(|key| metadata(key).and_then(Value::text).unwrap_or_default());
        let kind = document.get_text("kind").unwrap_or_default().to_lowercase();
        format!("{namespace}{}{kind}_{name}.yaml", if namespace.is_empty() { "" } else { "/" })
    });
    for key in PATHS {
        annotate(document, key, &path);
    }
    if let Some(annotations) = document.get_mut("metadata").and_then(|metadata| metadata.get_mut("annotations")) {
        for (key, _) in COUNTERS {
            annotations.remove(key);
        }
    }
}

fn run_exec(context: &Context, folder: &Folder, exec: &ExecSpec, input: String) -> Result<RawOutput> {
    ensure_on_disk(context, folder, "this exec function")?;
    let options = &context.options.plugins;
    let is_path = exec.path.contains(std::path::is_separator);
    let mut command = Command::new(if is_path { folder.real.join(&*exec.path) } else { (*exec.path).into() });
    command.args(exec.arguments.iter().map(|argument| &**argument)).current_dir(&folder.real).env("PWD", &folder.real);
    let from_flags = options.variables.iter().map(|variable| Text::new(variable, exec.path.origin));
    for variable in exec.variables.iter().cloned().chain(from_flags) {
        match variable.split_once('=') {
            Some((name, value)) if value.contains('=') => {
                let message = format!("kustomize does not pass {name} to this function, because its value holds a `=`");
                let hazard = Diagnostic::new(Code::InputDropped, message).at_origin(variable.origin);
                // The value may be a credential.
                context.hazard(hazard.hide_source_line(true).hint("pass it in `args`, or export it before the build"));
            }
            Some((name, value)) => drop(command.env(name, value)),
            None => {}
        }
    }
    options.launcher.run_program(&mut command, input, &|| ()).map_err(|error| {
        Diagnostic::new(Code::FunctionNotStarted, format!("cannot run {:?}: {error}", &*exec.path))
            .at_origin(exec.path.origin)
            .hint("a path starts at the kustomization's folder, and the file must be executable")
    })
}

fn run_container(context: &Context, folder: &Folder, container: &ContainerSpec, input: String) -> Result<RawOutput> {
    let options = &context.options.plugins;
    let image = &container.image;
    if image.starts_with('-') {
        let error = Diagnostic::new(Code::InvalidConfig, "the container engine would take this image for an option");
        return Err(error.at_origin(image.origin).hint("remove the `-`"));
    }
    if container.needs_network && !options.allows_network {
        let error = Diagnostic::new(Code::NeedsFlag, "this function asks for the network, which needs --network");
        return Err(error.at_origin(image.origin).hint("pass --network"));
    }
    let mut arguments = Vec::new();
    for mount in &container.mounts {
        check_mount(context, folder, mount)?;
        arguments.extend(["--mount".into(), mount_argument(context, folder, mount)?]);
    }
    for flag in &options.mounts {
        arguments.extend(["--mount".into(), mount_argument(context, folder, &Mount::parse(flag)?)?]);
    }
    for variable in container_variables(&container.variables, &options.variables) {
        arguments.extend(["-e".into(), variable.to_owned()]);
    }
    let container = ContainerOptions {
        has_network: container.needs_network,
        runs_as_current_user: options.runs_as_current_user,
        arguments,
    };
    options.launcher.run_image(image, &container, input, &|| (), &str::to_owned)
}

/// Fails if a config's mount would show the container more than the kustomization's folder.
fn check_mount(context: &Context, folder: &Folder, mount: &Mount) -> Result<()> {
    // The engine reads a mount as comma-separated values, so these characters could add another source.
    let parts = [&mount.kind, &mount.source, &mount.target];
    if let Some(part) = parts.into_iter().find(|part| part.contains([',', '"', '\n'])) {
        let error = Diagnostic::new(Code::InvalidConfig, "a mount cannot hold a comma, a quote or a line break");
        return Err(error.at_origin(part.origin).hint("rename the folder"));
    }
    let source = normalize(Path::new(&*mount.source));
    if source.has_root() || source.starts_with("..") {
        return Err(Diagnostic::new(Code::PathOutsideRoot, format!("this mount is not in or below {}", folder.name()))
            .at_origin(mount.source.origin)
            .hint("write it from the kustomization's folder, or pass it with --mount"));
    }
    if folder.checkout.is_some() {
        folder.resolve(context, &mount.source)?;
    }
    Ok(())
}

fn mount_argument(context: &Context, folder: &Folder, mount: &Mount) -> Result<String> {
    if !Path::new(&*mount.source).has_root() {
        ensure_on_disk(context, folder, "this function's mount")?;
    }
    let source = normalize(&folder.real.join(&*mount.source));
    let mode = if mount.is_writable { "" } else { ",readonly" };
    Ok(format!("type={},source={},target={}{mode}", &*mount.kind, source.display(), &*mount.target))
}

/// Returns the variables that have values, sorted and with the last of each name, and then those that are passed on.
fn container_variables<'v>(own: &'v [Text], from_flags: &'v [String]) -> Vec<&'v str> {
    let mut assignments = BTreeMap::new();
    let mut names = Vec::new();
    let all = own.iter().map(|text| &**text).chain(CONTAINER_VARIABLES).chain(from_flags.iter().map(String::as_str));
    for variable in all {
        if let Some((name, _)) = variable.split_once('=') {
            assignments.insert(name, variable);
        } else if !names.contains(&variable) {
            names.push(variable);
        }
    }
    assignments.into_values().chain(names).collect()
}
