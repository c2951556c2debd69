//! The entry points: run a package's pipelines in their order, or run one function.

use rustc_hash::FxHashSet;

use super::pipeline::{PipelineStep, ResourceFilter};
use super::{PackageFiles, PackageLayout, Runner, StepConfig, StepFunction, package, setters};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::krm::ResourceId;

/// Loads a package and runs the pipelines of it and its subpackages. Returns the files with their new texts, and
/// writes nothing. `values` are those of `--set`.
pub fn render(
    editor: &mut Editor,
    runner: &mut Runner,
    layout: &PackageLayout,
    values: &[(String, String)],
    allows_exec: bool,
) -> Result<PackageFiles> {
    let mut files = PackageFiles::default();
    let (mut pipelines, root) = package::load(editor, &mut files, layout)?;
    let mut steps = pipelines.iter().flat_map(|current| &current.pipeline.steps);
    if let Some(step) = steps.find(|step| !allows_exec && matches!(step.function, StepFunction::Exec { .. })) {
        let error =
            Diagnostic::new(Code::ExecNotAllowed, "the step would run a program on this machine, outside any sandbox");
        return Err(step.add_context(error.hint("if you trust the package, add --allow-exec")));
    }
    let mut set_values = setters::write(editor, &files, &mut pipelines[root], values)?;
    for (number, current) in pipelines.iter().enumerate() {
        let scope = files.with_subpackages(current.package);
        for (position, step) in current.pipeline.steps.iter().enumerate() {
            runner.run(editor, &mut files, &scope, step)?;
            for set_value in &mut set_values {
                set_value.check(editor, step, (number == root).then_some(position))?;
            }
        }
    }
    Ok(files)
}

/// Runs one function on files that are already loaded. `title` is the function as the user wrote it.
pub fn eval(
    editor: &mut Editor,
    runner: &mut Runner,
    files: &mut PackageFiles,
    title: &str,
    function: StepFunction,
    config: StepConfig,
) -> Result<()> {
    let step = PipelineStep {
        location: None,
        title: title.into(),
        function,
        config,
        filter: ResourceFilter::default(),
        is_validator: false,
    };
    let resources = editor.resources();
    let scope = files.all_packages();
    let items: FxHashSet<_> = files.items(resources, &scope).into_iter().map(|item| item.id).collect();
    let is_left_out = |id: &ResourceId| {
        let resource = resources.resource(*id);
        resource.is_named
            && !resource.is_list
            && !resource.is_member
            && !items.contains(id)
            && !resources.tree.is_null(resource.root)
    };
    for id in resources.ids().filter(is_left_out).collect::<Vec<_>>() {
        editor.warn_at(
            Diagnostic::new(Code::NotAResource, "this document has no `kind`, so the function does not get it"),
            &Field::root(id),
        );
    }
    runner.run(editor, files, &scope, &step)
}
