//! Runs one step, in this process or in an external one.

mod external;
mod in_process;
mod input;
mod output;
mod package_context;
mod results;

use std::collections::BTreeSet;
use std::rc::Rc;

use super::files::PackageScope;
use super::item::{PackageItem, SentItem};
use super::pipeline::PipelineStep;
use super::{PackageFiles, StepConfig, StepFunction, package, reconcile};
use crate::diagnostic::{Code, Diagnostic, Result, Severity, listing, plural};
use crate::edit::{Cause, Editor, Exclusion};
use crate::functions::registry::{FunctionSpec, specs_of_image};
use crate::schema::SchemaSources;
use crate::system::print_stderr;
use crate::yaml::{NodeId, Value};
use output::FunctionOutput;

pub(super) use external::Launcher;
pub use external::{ContainerOptions, ProcessLauncher, RawOutput};

/// Runs steps, and records which functions ran.
pub struct Runner<'l> {
    launcher: Box<dyn Launcher + 'l>,
    /// Whether an image that has a built-in function runs as that function.
    uses_builtins: bool,
    /// The function's name for each step that ran in this process.
    ran_in_process: Vec<String>,
    /// The function's name for each step that ran outside it.
    ran_externally: Vec<String>,
}

/// How a step's function is run.
enum Runtime {
    /// As one of Inlay's own functions. The step's config picks among the specs.
    Builtin(Vec<FunctionSpec>),
    /// As Inlay's version of kpt's `builtins/gen-pkg-context`.
    PackageContext,
    /// As a program or a container.
    External,
}

impl<'l> Runner<'l> {
    pub fn new(launcher: impl Launcher + 'l, uses_builtins: bool) -> Self {
        Self { launcher: Box::new(launcher), uses_builtins, ran_in_process: Vec::new(), ran_externally: Vec::new() }
    }

    /// Returns the lines that say which functions ran, and where.
    pub fn summary(&self) -> impl Iterator<Item = String> {
        let groups = [(&self.ran_in_process, "in-process"), (&self.ran_externally, "outside Inlay")];
        groups.into_iter().filter(|(ran, _)| !ran.is_empty()).map(|(ran, place)| {
            let names: BTreeSet<&String> = ran.iter().collect();
            format!("ran {} {place}: {}", plural(ran.len(), "step"), listing(names).replace('"', ""))
        })
    }

    fn runtime(&self, function: &StepFunction) -> Runtime {
        match function {
            StepFunction::Image(image) if image.repository() == package_context::IMAGE => Runtime::PackageContext,
            StepFunction::Image(image) if self.uses_builtins && image.allows_builtin() => {
                specs_of_image(function.name()).map_or(Runtime::External, Runtime::Builtin)
            }
            _ => Runtime::External,
        }
    }

    /// Runs one step on the resources in `scope` that its filter accepts, and applies its changes.
    pub(super) fn run(
        &mut self,
        editor: &mut Editor,
        files: &mut PackageFiles,
        scope: &PackageScope,
        step: &PipelineStep,
    ) -> Result<()> {
        let _span = tracing::debug_span!("function", run = %step.title).entered();
        let mut items = Vec::new();
        for item in files.items(editor.resources(), scope) {
            editor.tree().budget.charge(4 + step.filter.effort()).map_err(|error| step.add_context(error.into()))?;
            if step.filter.accepts(editor.resources(), &item) {
                items.push(item);
            }
        }
        let runtime = self.runtime(&step.function);
        let ids: Vec<_> = items.iter().map(|item| item.id).collect();
        let ran =
            if matches!(runtime, Runtime::External) { &mut self.ran_externally } else { &mut self.ran_in_process };
        ran.push(step.function.name().into());
        let outcome = editor.with_scope(&ids, |editor| {
            editor.step(false, &SchemaSources::default(), |editor| match runtime {
                Runtime::Builtin(specs) if !step.is_validator => in_process::mutate(editor, files, scope, step, &specs),
                Runtime::External => {
                    // The work limit does not bound an external function, so each such step gets the whole limit.
                    let before = editor.tree().budget.used();
                    editor.tree().budget.reset_to(0);
                    self.run_on_copy(editor, files, scope, step, Runtime::External, items)?;
                    editor.tree().budget.reset_to(before);
                    Ok(())
                }
                runtime => self.run_on_copy(editor, files, scope, step, runtime, items),
            })
        });
        match outcome.and_then(|()| files.ensure_no_outside_file_changes(editor.resources())) {
            Ok(()) if !editor.has_failed() => return Ok(()),
            Ok(()) => {}
            Err(error) if error.config_location().is_none() => return Err(step.add_context(error)),
            Err(error) => editor.fail(error),
        }
        Err(step.add_context(Diagnostic::new(Code::FunctionFailed, "the step failed")))
    }

    /// Sends a function a copy of the items. For a mutator, it then reconciles the output with the originals.
    fn run_on_copy(
        &self,
        editor: &mut Editor,
        files: &mut PackageFiles,
        scope: &PackageScope,
        step: &PipelineStep,
        runtime: Runtime,
        items: Vec<PackageItem>,
    ) -> Result<()> {
        input::check_size(editor.tree(), "the input")?;
        let sent = items.into_iter().map(|item| SentItem::new(editor.resources(), item)).collect::<Result<Vec<_>>>()?;
        let config = config_value(editor, files, scope.own, step)?;
        let input = || input::resource_list(editor.resources(), &sent, config.clone());
        let returned = match runtime {
            Runtime::Builtin(specs) => {
                return input().and_then(|input| in_process::validate(editor, step, &specs, input));
            }
            Runtime::PackageContext => Some(package_context::output(&sent)),
            Runtime::External => {
                let on_slow = || print_stderr([format!("running {}", step.title_with_location())]);
                read_output(editor, step, self.launcher.run(&step.function, input()?, &on_slow)?)?
            }
        };
        if step.is_validator || (returned.is_none() && sent.is_empty()) {
            return Ok(());
        }
        let returned = returned.ok_or_else(|| {
            Diagnostic::new(Code::InvalidFunctionOutput, "the function's ResourceList has no `items`")
        })?;
        let cause = Cause::new(step.title.as_str(), "changed by the function")
            .with_exclusion(if step.location.is_some() { Exclusion::KptfileStep } else { Exclusion::FileOnly });
        let _span =
            editor.enter_cause(&Rc::new(step.location.clone().map_or(cause.clone(), |location| cause.at(location))));
        reconcile::apply_output(editor, files, scope, &sent, config.as_ref(), returned)
    }
}

/// Returns the step's `functionConfig` as an external function is to get it.
fn config_value(editor: &Editor, files: &PackageFiles, package: usize, step: &PipelineStep) -> Result<Option<Value>> {
    let in_file = |(file, root): (usize, NodeId)| {
        let index = files.documents(editor.resources(), file).iter().position(|&own| own == root);
        input::config_of_document(editor.tree(), root, Some(&files.place(file, index.unwrap_or(0)))).map(Some)
    };
    match &step.config {
        StepConfig::None => Ok(None),
        StepConfig::Pairs(pairs) => Ok(Some(input::config_of_pairs(pairs))),
        StepConfig::Document(config) => input::config_of_document(editor.tree(), config.location.node, None).map(Some),
        StepConfig::File(path) => in_file(package::document(editor.resources(), files, package, path)?),
        StepConfig::Reference(wanted) => in_file(package::referenced(editor.resources(), files, package, wanted)?),
    }
}

/// Reports a function's stderr and results, and returns the items of its output.
fn read_output(
    editor: &mut Editor,
    step: &PipelineStep,
    RawOutput { stdout, stderr, failure }: RawOutput,
) -> Result<Option<Vec<Value>>> {
    let output = FunctionOutput::read(stdout);
    let results = output.iter().flatten().next().map_or(&[][..], |output| &output.results);
    let lines = results::without_repeats(&stderr, results).into_iter();
    print_stderr(lines.map(|line| format!("{}: {}", step.function.name(), line.replace('\t', "    "))));
    for result in results {
        let message = Diagnostic::new(Code::FunctionResult, format!("{}: {result}", step.title));
        match result.severity {
            Severity::Info | Severity::Note if failure.is_none() => editor.note(message),
            Severity::Error if failure.is_some() => editor.fail(message),
            _ => editor.warn(message),
        }
    }
    match (failure, output) {
        (Some(error), _) | (None, Err(error)) => Err(error),
        (None, Ok(None)) if !step.is_validator => {
            Err(Diagnostic::new(Code::InvalidFunctionOutput, "the function printed nothing")
                .hint("a function prints the ResourceList that it was sent, with its changes"))
        }
        (None, Ok(output)) => Ok(output.and_then(|output| output.items)),
    }
}
