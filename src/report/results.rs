//! The `results` of a ResourceList: every diagnostic, and a line for each change.

use std::rc::Rc;

use smallvec::SmallVec;

use crate::diagnostic::Result;
use crate::edit::{Change, ChangeKind, Editor, Journal, JournalEntry};
use crate::krm::{ResourceList, Resources, Results};
use crate::system::print;
use crate::yaml::{Path, Step};

/// The most patches that one result names.
const MAX_NAMED: usize = 8;

/// Prints the ResourceList with its results. After a failure, its items are printed as they came in.
pub fn print_resource_list(editor: &mut Editor, list: &ResourceList) -> Result<()> {
    let (workspace, journal) = editor.parts();
    if journal.has_failed() {
        return print(|sink| list.write_unedited(workspace.tree(), &journal.diagnostics(), sink));
    }
    print(|sink| {
        workspace.write_resource_list(list, &|resources, results| add_results(journal, resources, results), sink)
    })
}

fn add_results(journal: &Journal, resources: &Resources, results: &mut Results) {
    let mut patch_changes = Vec::new();
    for entry in journal.entries() {
        match entry {
            JournalEntry::Diagnostic(diagnostic) => results.diagnostic(diagnostic),
            JournalEntry::Change(change) => {
                let resource = resources.resource(change.resource);
                match change.cause.message(change.is_secret || resource.is_tainted) {
                    Some(message) => results.change(message, resource, &change.field.text),
                    None => patch_changes.push(change),
                }
            }
            JournalEntry::EndOfStep => add_patch_results(std::mem::take(&mut patch_changes), resources, results),
        }
    }
}

/// Adds one result for each resource that the patches of one step have changed.
fn add_patch_results(mut changes: Vec<&Change>, resources: &Resources, results: &mut Results) {
    // Most resources change in the same field as the one before, so its text is kept.
    let mut field: &[Step] = &[];
    let mut field_text = String::new();
    changes.sort_by_key(|change| change.resource);
    for changes in changes.chunk_by(|a, b| a.resource == b.resource) {
        let mut summary = PatchSummary::default();
        for change in changes {
            summary.add(change);
        }
        if !std::ptr::eq(field, summary.field) && field != summary.field {
            field = summary.field;
            field_text = Path(field.to_vec()).to_string();
        }
        results.change(&summary.message(), resources.resource(changes[0].resource), &field_text);
    }
}

/// What the patches of one step did to one resource.
#[derive(Default)]
struct PatchSummary<'j> {
    patch_names: SmallVec<[&'j Rc<str>; 2]>,
    /// The innermost field that holds all the changes.
    field: &'j [Step],
    is_deleted: bool,
}

impl<'j> PatchSummary<'j> {
    fn add(&mut self, change: &'j Change) {
        let field = match &change.field.path[..] {
            [list @ .., Step::Index(_)] if change.kind != ChangeKind::Replace => list,
            whole => whole,
        };
        let common = field.iter().zip(self.field).take_while(|(a, b)| a == b).count();
        self.field = if self.patch_names.is_empty() { field } else { &field[..common] };
        self.is_deleted |= change.kind == ChangeKind::Remove && change.field.path.is_empty();
        if self.patch_names.last().is_none_or(|last| !Rc::ptr_eq(last, change.cause.name())) {
            self.patch_names.push(change.cause.name());
        }
    }

    fn message(&self) -> String {
        let mut message = String::with_capacity(64);
        message.push_str(if self.is_deleted { "deleted by" } else { "patched by" });
        for (position, name) in self.patch_names.iter().take(MAX_NAMED).enumerate() {
            message.extend([if position > 0 { ", " } else { " " }, name]);
        }
        if self.patch_names.len() > MAX_NAMED {
            message += &format!(" and {} more", self.patch_names.len() - MAX_NAMED);
        }
        message
    }
}
