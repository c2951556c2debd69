//! Two views of the journal: the messages on stderr, and the results of a ResourceList.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Editor;
use super::journal::{Change, Entry, Journal, Op};
use crate::diagnostic::{Diagnostic, Result, Severity, plural};
use crate::krm::{Disposition, ResourceList, Resources, Results};
use crate::system::{print, print_stderr};
use crate::yaml::{Path, Step};

/// Finding a diagnostic's line takes a pass over its file, and nobody reads thousands.
const MAX_SHOWN: usize = 200;
/// A result names this many of the patches that changed a resource.
const NAMED: usize = 8;

impl Editor {
    /// Prints the errors, warnings and notes that are new. Notes of one cause are printed once.
    pub fn print_messages(&mut self) {
        let (mut shown, mut notes) = (Vec::<(&Diagnostic, usize)>::new(), FxHashMap::default());
        for message in self.journal.messages(self.journal.told).into_iter().filter(|it| it.severity != Severity::Info) {
            let (location, hint) = (message.config_location(), message.hint_text());
            let cause = (location.map(|location| location.node), hint.unwrap_or(&message.message));
            let first = (message.severity == Severity::Note).then(|| *notes.entry(cause).or_insert(shown.len()));
            match first.and_then(|first| shown.get_mut(first)) {
                Some((_, more)) => *more += 1,
                None => shown.push((message, 0)),
            }
        }
        let mut lines = Vec::new();
        for &(message, more) in shown.iter().take(MAX_SHOWN) {
            lines.extend(self.render(message));
            lines.extend((more > 0).then(|| format!("  and the like in {}", plural(more, "more place"))));
        }
        lines.extend(shown.len().checked_sub(MAX_SHOWN + 1).map(|more| format!("and {} more like these", more + 1)));
        print_stderr(lines);
        self.journal.told = self.journal.entries.len();
    }

    /// How many documents were changed, added, moved or deleted. A `List` counts by its items.
    pub fn changed_count(&self) -> usize {
        let resources = self.resources.ids().map(|id| self.resources.resource(id));
        let written = resources.filter(|resource| resource.disposition != Disposition::Support && !resource.is_list);
        let placed = self.placed();
        let changed =
            written.filter(|resource| self.tree().is_edited(resource.root) || placed.contains(&resource.root));
        changed.count() + self.resources.deleted_count()
    }

    /// For a person.
    pub fn render(&self, diagnostic: &Diagnostic) -> Vec<String> {
        diagnostic.render(&|node| self.place_of(node))
    }

    /// All that was said, but for the changes. After a failure, only the problems.
    pub fn messages(&self) -> Vec<&Diagnostic> {
        self.journal.messages(0)
    }

    /// Prints the ResourceList with its results; after a failure, with its items as they came in.
    pub fn answer(&mut self, list: &ResourceList) -> Result<()> {
        let Self { resources, journal, tainted, .. } = self;
        if journal.has_failed {
            return print(|sink| list.write_unedited(&resources.tree, &journal.messages(0), sink));
        }
        let is_hidden = |resources: &Resources, change: &Change| {
            change.is_hidden || tainted.contains(&resources.root(change.resource))
        };
        print(|sink| {
            list.write(resources, &|resources, results| write_results(journal, resources, &is_hidden, results), sink)
        })
    }
}

fn write_results(
    journal: &Journal,
    resources: &Resources,
    is_hidden: &dyn Fn(&Resources, &Change) -> bool,
    results: &mut Results,
) {
    let mut by_patches: Vec<&Change> = Vec::new();
    for entry in &journal.entries {
        match entry {
            Entry::Message(message) => results.diagnostic(message),
            Entry::Change(change) => match change.message(is_hidden(resources, change)) {
                Some(message) => results.change(message, resources.resource(change.resource), &change.field.text),
                None => by_patches.push(change),
            },
            Entry::EndOfStep => {
                let mut last = (&[][..], String::new());
                by_patches.sort_by_key(|change| change.resource);
                for changes in std::mem::take(&mut by_patches).chunk_by(|a, b| a.resource == b.resource) {
                    let mut patched = Patched::default();
                    changes.iter().for_each(|change| patched.add(change));
                    if !std::ptr::eq(last.0, patched.field) && last.0 != patched.field {
                        last = (patched.field, Path(patched.field.to_vec()).to_string());
                    }
                    results.change(&patched.message(), resources.resource(changes[0].resource), &last.1);
                }
            }
        }
    }
}

/// What the patches of one step did to one resource.
#[derive(Default)]
struct Patched<'j> {
    patches: SmallVec<[&'j Rc<str>; 2]>,
    /// The field that holds all the changes.
    field: &'j [Step],
    is_deleted: bool,
}

impl<'j> Patched<'j> {
    fn add(&mut self, change: &'j Change) {
        let field = match &change.field.path[..] {
            [list @ .., Step::Index(_)] if change.op != Op::Replace => list,
            whole => whole,
        };
        let shared = field.iter().zip(self.field).take_while(|(a, b)| a == b).count();
        self.field = if self.patches.is_empty() { field } else { &field[..shared] };
        self.is_deleted |= change.op == Op::Remove && change.field.path.is_empty();
        if self.patches.last().is_none_or(|last| !Rc::ptr_eq(last, &change.cause.name)) {
            self.patches.push(&change.cause.name);
        }
    }

    fn message(&self) -> String {
        let mut message = String::with_capacity(64);
        message.push_str(if self.is_deleted { "deleted by" } else { "patched by" });
        for (position, name) in self.patches.iter().take(NAMED).enumerate() {
            message.extend([if position > 0 { ", " } else { " " }, name]);
        }
        if self.patches.len() > NAMED {
            message += &format!(" and {} more", self.patches.len() - NAMED);
        }
        message
    }
}
