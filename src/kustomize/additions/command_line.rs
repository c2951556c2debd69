//! Runs `--set` and `-c`. Setters act on each file as the build reads it, and all other configs act on the result.

use std::sync::Arc;

use super::session::{Outcome, Session, edited_resource};
use super::values::as_printed;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::edit::{Destination, Editor};
use crate::functions::registry::{APPLY_SETTERS, Step, specs};
use crate::functions::setters::SplitRun;
use crate::krm::{Config, Role};
use crate::kustomize::context::Context;
use crate::kustomize::load::{SetterConfig, Setters};
use crate::kustomize::model::{By, Cause, KnownSecrets, Resource, ResourceSet};
use crate::kustomize::options::Editing;
use crate::yaml::Value;

/// Checks the configs, and has the build apply their setters and those of `--set` to every file that it reads.
pub fn prepare_setters(context: &Context) -> Result<()> {
    let editing = &context.options.editing;
    if editing.is_empty() {
        return Ok(());
    }
    let mut session = Session::of_command_line(context);
    let mut configs = Vec::new();
    let outcome = setter_configs(editing, &mut session.editor).map(|found| configs = found);
    // The run on the result reads the configs again, and reports their warnings.
    session.finish(outcome)?;
    if !configs.is_empty() || !editing.setters.is_empty() {
        context.setters.get_or_init(|| Arc::new(Setters::new(editing, configs)));
    }
    Ok(())
}

/// Returns the configs of setters, also those within pipelines, after the markers in them have been set.
fn setter_configs(editing: &Editing, editor: &mut Editor) -> Result<Vec<SetterConfig>> {
    editor.update_extension(|_: &mut SplitRun| {});
    read_steps(editing, editor)?;
    let configs = editor.extension::<SplitRun>().map(|run| run.configs.clone()).unwrap_or_default();
    let step = |config| Step::new(&[APPLY_SETTERS.spec], Some(config), editor);
    let steps = configs.iter().map(step).collect::<Result<_>>()?;
    for step in Step::with_given_setters(steps, &editing.setters, editor) {
        step.apply(editor)?;
    }
    configs.iter().map(|config| SetterConfig::new(config, editor.tree())).collect()
}

fn read_steps(editing: &Editing, editor: &mut Editor) -> Result<Vec<Step>> {
    let specs = specs();
    let mut steps = Vec::new();
    for file in &editing.configs {
        let source = editor.workspace().open_with(&file.name, &file.real, Some(file.text.clone().into()))?;
        let roots: Vec<_> = editor.tree().documents(source).collect();
        if roots.is_empty() {
            return Err(Diagnostic::new(Code::InvalidConfig, format!("{} holds no config", file.name)));
        }
        for root in roots {
            editor.workspace().add_support(root, Role::Tooling);
            let config = Config::new(editor.tree(), ConfigLocation::new(&file.name, root), file.folder.clone())?;
            steps.push(Step::new(&specs, Some(&config), editor)?);
        }
    }
    Ok(steps)
}

/// Runs the configs on the finished resources, and reports the setters that no marker of the build has used.
pub fn run_on_result(context: &Context, mut resources: Vec<Resource>) -> Result<Vec<Resource>> {
    let editing = &context.options.editing;
    if editing.is_empty() {
        return Ok(resources);
    }
    let (marked, warnings) = context.setters().map(Setters::take_findings).unwrap_or_default();
    context.report_all(warnings);
    if context.options.keeps_history {
        // A setter that fills a Secret is as secret in any other field.
        let secrets = KnownSecrets::of(&resources);
        for resource in &mut resources {
            secrets.taint_history(resource, |origin| context.sources.is_changed_by_setter(origin));
        }
    }
    let mut roots: Vec<Value> = Vec::new();
    let mut session = Session::of_command_line(context);
    session.editor.update_extension(|run: &mut SplitRun| *run = SplitRun::last(marked));
    let steps = read_steps(editing, &mut session.editor);
    if steps.as_ref().is_ok_and(|steps| !steps.iter().all(Step::applies_setters)) {
        for resource in &mut resources {
            resource.root = as_printed(context, &resource.root).map_err(|error| error.about_built(&resource.id))?;
            roots.push(resource.root.clone());
        }
    }
    let outcome = steps.and_then(|steps| {
        session.load(&roots, roots.clone())?;
        session.editor.workspace().set_destination(Destination::Stdout);
        for step in Step::with_given_setters(steps, &editing.setters, &mut session.editor) {
            step.apply(&mut session.editor)?;
        }
        Ok(())
    });
    context.report_all(session.finish_with_all_errors(outcome));
    if session.editor.has_failed() {
        return Ok(Vec::new());
    }
    let mut outcomes = session.outcomes()?.into_iter();
    let secrets = KnownSecrets::of(resources.iter().take(roots.len()));
    let mut result = ResourceSet::default();
    for resource in resources {
        match outcomes.next() {
            None | Some(Outcome::Unchanged) => result.push(resource)?,
            Some(Outcome::Edited(edit)) => {
                result.push(edited_resource(context, &resource, edit, By::Function, &secrets)?)?
            }
            Some(Outcome::Deleted) => {}
        }
    }
    for mut resource in session.generated(&secrets)? {
        resource.start_history(context, Cause::new(By::Function, resource.root.origin));
        result.push(resource)?;
    }
    result.ensure_unique(context, |_, resource| resource.metadata("name").map_or(resource.origin(), |it| it.origin))?;
    Ok(result.into_resources().collect())
}
