//! Runs one step, in-process or outside.

mod external;
mod in_process;
mod input;
mod output;
mod package_context;
mod results;

use std::collections::BTreeSet;
use std::rc::Rc;

use super::files::{Item, Reach};
use super::kptfile::Step;
use super::{Files, Function, StepConfig, package, reconcile};
use crate::diagnostic::{Diagnostic, Result, Severity, listing, plural};
use crate::edit::{Cause, Editor};
use crate::functions::registry::{Maker, makers_of_image};
use crate::schema::SchemaSources;
use crate::system::tell;
use crate::yaml::{NodeId, Value};
use external::Printed;
use output::Answer;

pub use external::Launcher;
pub use input::Sent;

pub struct Runner {
    launcher: Launcher,
    uses_builtins: bool,
    /// The function of each step that ran in-process, and of each that did not.
    ran: [Vec<String>; 2],
}

enum Way {
    Ours(Vec<Maker>),
    PackageContext,
    Foreign,
}

impl Runner {
    pub fn new(launcher: Launcher, uses_builtins: bool) -> Self {
        Self { launcher, uses_builtins, ran: Default::default() }
    }

    /// Which functions ran, and where.
    pub fn summary(&self) -> impl Iterator<Item = String> {
        self.ran.iter().zip(["in-process", "outside Inlay"]).filter(|(ran, _)| !ran.is_empty()).map(|(ran, place)| {
            let names: BTreeSet<&String> = ran.iter().collect();
            format!("ran {} {place}: {}", plural(ran.len(), "step"), listing(names).replace('"', ""))
        })
    }

    fn way(&self, function: &Function) -> Way {
        match function {
            Function::Image(image) if image.repository() == package_context::IMAGE => Way::PackageContext,
            Function::Image(image) if self.uses_builtins && image.allows_builtin() => {
                makers_of_image(function.name()).map_or(Way::Foreign, Way::Ours)
            }
            _ => Way::Foreign,
        }
    }

    pub(super) fn run(&mut self, editor: &mut Editor, files: &mut Files, reach: &Reach, step: &Step) -> Result<()> {
        let _span = tracing::debug_span!("function", run = %step.title).entered();
        let mut items = Vec::new();
        for item in files.items(editor.package(), reach) {
            editor.tree().check_work(4).map_err(|error| step.blame(error.into()))?;
            items.extend(step.choice.takes(editor.package(), &item).then_some(item));
        }
        let (way, ids) = (self.way(&step.function), items.iter().map(|item| item.id).collect::<Vec<_>>());
        self.ran[usize::from(matches!(way, Way::Foreign))].push(step.function.name().into());
        let outcome = editor.among(&ids, |editor| {
            editor.step(false, &SchemaSources::default(), |editor| match way {
                Way::Ours(makers) if !step.is_validator => in_process::mutate(editor, files, reach, step, &makers),
                Way::Foreign => {
                    // The function's own time has no bound, so each has the whole work limit to itself.
                    let before = editor.tree().work.take();
                    self.exchange(editor, files, reach, step, Way::Foreign, items)?;
                    editor.tree().check_work(0)?;
                    editor.tree().work.take();
                    Ok(editor.tree().check_work(before)?)
                }
                way => self.exchange(editor, files, reach, step, way, items),
            })
        });
        match outcome.and_then(|()| files.insist_on_own(editor.package())) {
            Ok(()) if !editor.has_failed() => return Ok(()),
            Ok(()) => {}
            Err(error) if error.cause().0.is_none() => return Err(step.blame(error)),
            Err(error) => editor.fail(error),
        }
        Err(step.blame(Diagnostic::new("the step failed")))
    }

    /// For a function that works on a copy of the items.
    fn exchange(
        &self,
        editor: &mut Editor,
        files: &mut Files,
        reach: &Reach,
        step: &Step,
        way: Way,
        items: Vec<Item>,
    ) -> Result<()> {
        input::check_size(editor.tree(), "the input")?;
        let sent = items.into_iter().map(|item| Sent::new(editor.package(), item)).collect::<Result<Vec<_>>>()?;
        let config = config(editor, files, reach.own, step)?;
        let input = || input::resource_list(editor.package(), &sent, config.clone());
        let answered = match way {
            Way::Ours(makers) => return input().and_then(|input| in_process::validate(editor, step, &makers, input)),
            Way::PackageContext => Some(package_context::answer(&sent)),
            Way::Foreign => {
                let on_slow = || tell([format!("running {}{}", step.title, step.place())]);
                hear(editor, step, self.launcher.run(&step.function, input()?, &on_slow)?)?
            }
        };
        if step.is_validator || (answered.is_none() && sent.is_empty()) {
            return Ok(());
        }
        let answered = answered.ok_or_else(|| Diagnostic::new("the function's ResourceList has no `items`"))?;
        let cause = Cause::new(step.title.as_str(), "changed by the function").spared_by(if step.site.is_some() {
            "the step's `exclude`"
        } else {
            "--exclude"
        });
        let _span = editor.begin(&Rc::new(step.site.clone().map_or(cause.clone(), |site| cause.at(site))));
        reconcile::lay_back(editor, files, reach, &sent, config.as_ref(), answered)
    }
}

fn config(editor: &Editor, files: &Files, home: usize, step: &Step) -> Result<Option<Value>> {
    let in_file = |(file, root): (usize, NodeId)| {
        let index = files.documents(editor.package(), file).iter().position(|&own| own == root);
        input::config_of_document(editor.tree(), root, Some(&files.place(file, index.unwrap_or(0)))).map(Some)
    };
    match &step.config {
        StepConfig::None => Ok(None),
        StepConfig::Pairs(pairs) => Ok(Some(input::config_of_pairs(pairs))),
        StepConfig::Document(config) => input::config_of_document(editor.tree(), config.site.node, None).map(Some),
        StepConfig::File(path) => in_file(package::document(editor.package(), files, home, path)?),
        StepConfig::Reference(wanted) => in_file(package::referenced(editor.package(), files, home, wanted)?),
    }
}

/// Passes on what a function said, and gives the items of its answer.
fn hear(editor: &mut Editor, step: &Step, Printed { stdout, stderr, failure }: Printed) -> Result<Option<Vec<Value>>> {
    let answer = Answer::read(stdout);
    let results = answer.iter().flatten().next().map_or(&[][..], |answer| &answer.results);
    let lines = results::without_repeats(&stderr, results).into_iter();
    tell(lines.map(|line| format!("{}: {}", step.function.name(), line.replace('\t', "    "))));
    for result in results {
        let message = Diagnostic::new(format!("{}: {result}", step.title));
        match result.severity {
            Severity::Info | Severity::Note if failure.is_none() => editor.note(message),
            Severity::Error if failure.is_some() => editor.fail(message),
            _ => editor.warn(message),
        }
    }
    match (failure, answer) {
        (Some(error), _) | (None, Err(error)) => Err(error),
        (None, Ok(None)) if !step.is_validator => Err(Diagnostic::new("the function printed nothing")
            .hint("a function prints the ResourceList that it was sent, with its changes")),
        (None, Ok(answer)) => Ok(answer.and_then(|answer| answer.items)),
    }
}
