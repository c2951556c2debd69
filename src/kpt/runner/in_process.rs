//! Runs Inlay's own functions in this process, in place of their images and the catalog's.

use super::input;
use crate::diagnostic::{ConfigLocation, Diagnostic, Result, Severity};
use crate::edit::Editor;
use crate::functions::registry::{self, FunctionSpec};
use crate::kpt::files::PackageScope;
use crate::kpt::pipeline::PipelineStep;
use crate::kpt::reconcile::{Placement, default_path};
use crate::kpt::{PackageFiles, StepConfig, package};
use crate::krm::{Config, ConfigFolder, KPTFILE, Role};
use crate::yaml::{Error, NodeId};

/// Runs a mutator directly on the tree, and gives a file to each resource that it generates.
pub(super) fn mutate(
    editor: &mut Editor,
    files: &mut PackageFiles,
    scope: &PackageScope,
    step: &PipelineStep,
    specs: &[FunctionSpec],
) -> Result<()> {
    let config = config(editor, files, scope.own, step)?;
    if let Some(config) = &config {
        editor.workspace().add_support(config.location.node, Role::Tooling);
    }
    registry::Step::new(specs, config.as_ref(), editor)?.apply(editor)?;

    // A pipeline's `resources` get files, as any new resource does. A Cluster's copies come with a path.
    let mut placement = Placement::default();
    for id in editor.resources().generated().filter_map(|root| editor.resources().id_of(root)).collect::<Vec<_>>() {
        let (package, path) = match &editor.resources().resource(id).file {
            Some(file) => (files.package_at(&file.package).unwrap_or(scope.own), file.path.to_string()),
            None => (scope.own, default_path(editor.resources().identity(id))),
        };
        let file = files.destination(editor, package, &path)?;
        editor.keep_document(id)?;
        placement.arrive(id, file, None);
    }
    placement.finish(editor, files)
}

/// Returns the step's config as a built-in function reads it.
fn config(editor: &mut Editor, files: &PackageFiles, package: usize, step: &PipelineStep) -> Result<Option<Config>> {
    let in_file = |(file, root): (usize, NodeId)| {
        let folder = ConfigFolder::in_package(files.folder_as_named(package), &files.reference(file, 0));
        (ConfigLocation::new(&files.all[file].name, root), folder)
    };
    let (location, folder) = match &step.config {
        StepConfig::None => return Ok(None),
        StepConfig::Document(config) => return Ok(Some(Config::clone(config))),
        StepConfig::File(path) => in_file(package::document(editor.resources(), files, package, path)?),
        StepConfig::Reference(wanted) => in_file(package::referenced(editor.resources(), files, package, wanted)?),
        StepConfig::Pairs(pairs) => {
            let source = editor.workspace().parse_unnamed(KPTFILE, input::config_of_pairs(pairs).to_yaml()?)?;
            let root = editor.tree().documents(source).next().ok_or(Error::NoSuchPath)?;
            let location = step
                .location
                .as_ref()
                .map_or(ConfigLocation::new("the command", root), |location| location.part("configMap", root));
            (location, ConfigFolder::default())
        }
    };
    Config::new(editor.tree(), location, folder).map(Some)
}

/// Runs a validator on `input`, a ResourceList that holds a copy of the resources, and keeps only its diagnostics.
pub(super) fn validate(editor: &mut Editor, step: &PipelineStep, specs: &[FunctionSpec], input: String) -> Result<()> {
    let mut copy = editor.sibling();
    let list = copy.workspace().read_resource_list(input)?;
    let outcome = copy
        .workspace()
        .function_config(&list)
        .and_then(|config| registry::Step::new(specs, config.as_ref(), &mut copy));
    if let Err(error) = outcome.and_then(|function| function.apply(&mut copy)) {
        copy.fail(error);
    }
    editor.tree().budget.charge(copy.tree().budget.used())?;
    for diagnostic in copy.journal().diagnostics() {
        // The diagnostic points to nodes of the copy, so it is rebuilt without them.
        let mut message = Diagnostic::new(diagnostic.code, format!("{}: {}", step.title, diagnostic.one_line()));
        message.resource.clone_from(&diagnostic.resource);
        message.file.clone_from(&diagnostic.file);
        message.field.clone_from(&diagnostic.field);
        match diagnostic.severity {
            Severity::Error => editor.fail(message),
            Severity::Warning => editor.warn(message),
            Severity::Info | Severity::Note => editor.note(message),
        }
    }
    Ok(())
}
