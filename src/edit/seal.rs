//! Keeps every edit from a document that would no longer decrypt after it.

use std::rc::Rc;

use super::editor::Editor;
use super::field::Field;
use super::journal::{Entry, Op};
use crate::krm::{Diagnostic, ResourceId, Result, Seal};
use crate::yaml::{NodeId, Step, Value};

impl Editor {
    /// Does the work on one resource. If that fails on an encrypted one, it is passed over as well.
    pub fn work_on(&mut self, id: ResourceId, work: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let _span = self.visit(id);
        match work(self) {
            Err(_) if self.package.resource(id).seal == Some(Seal::Whole) => self.pass_over(&Field::root(id)),
            outcome => outcome,
        }
    }

    /// Whether `new` may take the place of `old`. If not, that is a warning, or an error where the
    /// user has named the document.
    pub(super) fn admits(&mut self, field: &Field, old: Option<NodeId>, new: &[Value]) -> Result<bool> {
        let own = self.package.resource(field.resource).seal.map(|seal| (seal, &field.path[..]));
        let Some((seal, path)) = own.or_else(|| self.seal_in_string(field)) else { return Ok(true) };
        let tree = self.tree();
        if matches!((old, new), (Some(old), [new]) if tree.holds(old, new)) {
            return Ok(false);
        }
        let old = old.map(|old| tree.bare_value(old)).transpose()?;
        if seal.admits(tree, path, old.as_ref(), new) { Ok(true) } else { self.pass_over(field).map(|()| false) }
    }

    /// Of an encrypted document in a string on the way to the field, with the path from that document on.
    pub(super) fn seal_in_string<'f>(&self, field: &'f Field) -> Option<(Seal, &'f [Step])> {
        let first = field.path.iter().position(|step| matches!(step, Step::Inside))?;
        let (tree, root) = (self.tree(), self.package.root(field.resource));
        // Several documents in a string are a list of them.
        let starts = (first + 1..=field.path.len())
            .filter(|&at| matches!(field.path[..at], [.., Step::Inside] | [.., Step::Inside, Step::Index(_)]));
        starts.filter_map(|at| Some((Seal::of(tree, tree.find(root, &field.path[..at])?)?, &field.path[at..]))).next()
    }

    /// One MAC covers all the documents of a file, so only the last one can go.
    pub(super) fn admits_deleting(&mut self, id: ResourceId) -> Result<bool> {
        let (package, tree) = (&self.package, self.tree());
        let mac = |id| tree.under(package.root(id), "sops.mac").and_then(|mac| tree.text(mac));
        let is_shared =
            || mac(id).is_none() || package.ids_beyond_focus().any(|other| other != id && mac(other) == mac(id));
        if package.resource(id).seal.is_some() && is_shared() {
            self.pass_over(&Field::root(id)).map(|()| false)
        } else {
            Ok(true)
        }
    }

    fn pass_over(&mut self, field: &Field) -> Result<()> {
        let resource = self.package.resource(field.resource);
        let what = match resource.seal {
            Some(Seal::Whole) => "this document is",
            Some(Seal::Values(_)) => "this field is, or would have to be,",
            None => "the document in this string is",
        };
        let why = format!("{what} encrypted with SOPS, and would no longer decrypt after an edit");
        let hint = format!("change it with `sops edit` or `sops set`, or leave it out with {}", self.cause.spared_by);
        // Passing over the second half of a `move` would lose the value.
        let is_half_done = matches!(self.journal.entries.last(), Some(Entry::Change(last))
            if last.op == Op::Remove && last.resource == field.resource && Rc::ptr_eq(&last.cause.name, &self.cause.name) && last.message(true).is_none());
        if is_half_done || resource.is_named || self.named_sealed.contains(&field.resource) {
            return Err(self.locate(Diagnostic::new(why).hint(hint), field));
        }
        self.passed_over.extend(resource.seal.map(|_| field.resource));
        if self.warned_sealed.insert(field.resource) {
            self.warn_at(Diagnostic::new(format!("{why}, so it is passed over")).hint(hint), field);
        }
        Ok(())
    }
}
