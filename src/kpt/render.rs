//! A package's pipelines in their order, and one function on its own.

use rustc_hash::FxHashSet;

use super::kptfile::{Choice, Step};
use super::{Files, Function, PackageLayout, Runner, StepConfig, package, setters};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::krm::ResourceId;

/// Gives the package's files, with what they are to hold. `values` are those of `--set`.
pub fn render(
    editor: &mut Editor,
    runner: &mut Runner,
    package: &PackageLayout,
    values: &[(String, String)],
    allows_exec: bool,
) -> Result<Files> {
    let mut files = Files::default();
    let (mut pipelines, root) = package::package(editor, &mut files, package)?;
    let mut steps = pipelines.iter().flat_map(|pipeline| &pipeline.kptfile.steps);
    if let Some(step) = steps.find(|step| !allows_exec && matches!(step.function, Function::Exec { .. })) {
        let error =
            Diagnostic::new(Code::ExecNotAllowed, "the step would run a program on this machine, outside any sandbox");
        return Err(step.blame(error.hint("if you trust the package, add --allow-exec")));
    }
    let mut settings = setters::write(editor, &files, &mut pipelines[root], values)?;
    for (number, pipeline) in pipelines.iter().enumerate() {
        let reach = files.family(pipeline.home);
        for (position, step) in pipeline.kptfile.steps.iter().enumerate() {
            runner.run(editor, &mut files, &reach, step)?;
            settings
                .iter_mut()
                .try_for_each(|setting| setting.check(editor, step, (number == root).then_some(position)))?;
        }
    }
    Ok(files)
}

/// `title` is the function as the user wrote it.
pub fn eval(
    editor: &mut Editor,
    runner: &mut Runner,
    files: &mut Files,
    title: &str,
    function: Function,
    config: StepConfig,
) -> Result<()> {
    let step =
        Step { site: None, title: title.into(), function, config, choice: Choice::default(), is_validator: false };
    let (package, reach) = (editor.resources(), files.everything());
    let items: FxHashSet<_> = files.items(package, &reach).into_iter().map(|item| item.id).collect();
    let is_left_out = |id: &ResourceId| {
        let resource = package.resource(*id);
        resource.is_named
            && !resource.is_list
            && !resource.is_member
            && !items.contains(id)
            && !package.tree.is_null(resource.root)
    };
    for id in package.ids().filter(is_left_out).collect::<Vec<_>>() {
        editor.warn_at(
            Diagnostic::new(Code::NotAResource, "this document has no `kind`, so the function does not get it"),
            &Field::root(id),
        );
    }
    runner.run(editor, files, &reach, &step)
}
