//! Runs the plugins that are programs: exec functions, container functions and legacy plugins.

mod exchange;
mod function;
mod legacy;
mod spec;

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kpt::RawOutput;
use crate::krm::kustomization::Text;
use crate::kustomize::context::Context;
use crate::kustomize::load::{Folder, documents, resource_documents};
use crate::kustomize::model::absorb_generator_annotations;
use crate::kustomize::model::{Resource, ResourceSet};
use crate::system::print_stderr;
use crate::yaml::Value;
use exchange::Request;
pub use spec::FunctionSpec;

pub fn generate(context: &Context, folder: &Folder, config: &Resource) -> Result<Vec<Resource>> {
    let documents = run(context, folder, config, Vec::new())?.unwrap_or_default();
    let mut resources = Vec::new();
    for document in documents {
        let mut resource = exchange::receive(context, document, None, config.origin())?;
        absorb_generator_annotations(context, &mut resource)?;
        resources.push(resource);
    }
    Ok(resources)
}

/// Replaces the resources by what the plugin makes of them. Only a validator may print nothing.
pub fn transform(
    context: &Context,
    folder: &Folder,
    config: &Resource,
    resources: &mut ResourceSet,
    is_validator: bool,
) -> Result<()> {
    let request = Request::new(context, resources)?;
    let documents = run(context, folder, config, request.documents())?;
    if documents.is_none() && !is_validator && resources.iter().next().is_some() {
        let hazard =
            Diagnostic::new(Code::InputDropped, "this plugin prints nothing, so kustomize drops every resource");
        context.hazard(hazard.at_origin(config.origin()).hint("print the input again, or list it under `validators`"));
    }
    request.apply(context, documents.unwrap_or_default(), config.origin(), resources)
}

/// Runs the plugin on `items`, and returns its documents, or none if it prints nothing at all.
fn run(context: &Context, folder: &Folder, config: &Resource, items: Vec<Value>) -> Result<Option<Vec<Value>>> {
    let spec = FunctionSpec::of(context, config)?;
    if !context.options.plugins.allows_plugins {
        let message = format!("{} is a plugin, which needs --enable-alpha-plugins", config.id.gvk.kind);
        return Err(Diagnostic::new(Code::NeedsFlag, message).hint(match &spec {
            Some(spec) if spec.container.is_none() => "pass --enable-alpha-plugins --enable-exec",
            Some(_) => "pass --enable-alpha-plugins",
            None => "pass --enable-alpha-plugins, or write `apiVersion: builtin` for one of kustomize's own",
        }));
    }
    match spec {
        Some(spec) => function::run(context, folder, config, &spec, items),
        None => legacy::run(context, folder, config, &items),
    }
}

/// Passes on a plugin's stderr, and returns the documents of its stdout, or none if that has no document.
fn read_output(context: &Context, config: &Resource, output: RawOutput) -> Result<Option<Vec<Value>>> {
    print_stderr(output.stderr.lines());
    let source = context.sources.generated("the plugin's output", output.stdout, &Text::new("", config.origin()));
    if let Some(failure) = output.failure {
        // Some functions give their reasons only in the ResourceList.
        let printed = source.as_ref().ok().and_then(|source| documents(context, source).ok()).unwrap_or_default();
        let results = printed.iter().filter_map(|list| list.get("results")).flat_map(Value::items);
        let messages = results.filter_map(|result| result.get_text("message")).flat_map(str::lines);
        print_stderr(messages.filter(|line| !output.stderr.contains(line)));
        return Err(failure.about_built(&config.id));
    }
    let source = source?;
    match documents(context, &source).map_err(invalid_output)? {
        [] => Ok(None),
        [list] if list.get_text("kind") == Some("ResourceList") && list.get("items").is_none() => {
            if list.get("functionConfig").is_none() {
                return Err(invalid_output(Diagnostic::new(Code::NotAResource, "its ResourceList has no `items`")));
            }
            Ok(Some(Vec::new()))
        }
        _ => resource_documents(context, &source).map(Some).map_err(invalid_output),
    }
}

/// Blames the plugin for a problem with what it has printed.
fn invalid_output(error: Diagnostic) -> Diagnostic {
    if ![Code::InvalidYaml, Code::NotAResource, Code::NotUtf8].contains(&error.code) {
        return error;
    }
    Diagnostic::new(Code::InvalidFunctionOutput, format!("the plugin does not print resources: {}", error.message))
        .hint("a plugin prints resources on stdout, and anything else on stderr")
}

/// Fails if the folder's files are those of a revision, where `what` would see the work tree's.
fn ensure_on_disk(context: &Context, folder: &Folder, what: &str) -> Result<()> {
    if folder.files(context).is_disk() {
        return Ok(());
    }
    Err(Diagnostic::new(Code::NeedsWorkTree, format!("{what} would read the work tree, and not the revision"))
        .hint("check the revision out, as with `git worktree add`, and build it there without --rev"))
}
