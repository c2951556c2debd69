//! Adds entries to a kustomization's `images`, and keeps them in step with the containers that they are for.

use rustc_hash::FxHashMap;

use super::find::Spot;
use super::form::{Entry, Form, text};
use super::reference::Reference;
use super::update::Update;
use crate::edit::{Editor, Field};
use crate::krm::{Diagnostic, ResourceId, Result};
use crate::yaml::{Shape, Step, Style, Value};

fn entry(name: &str, new: &Reference) -> Value {
    let fields = [("name", name), ("newName", &new.name), ("newTag", &new.tag), ("digest", &new.digest)];
    Value::map(fields.into_iter().filter(|(_, text)| !text.is_empty()).map(|(key, text)| (key, Value::string(text))))
}

pub(super) fn add_entry(editor: &mut Editor, id: ResourceId, name: &str, new: &Reference) -> Result<()> {
    let list = Field::root(id).child(Step::key("images"));
    append(editor, &list, entry(name, new)).map_err(|error| editor.locate(error, &list))
}

fn append(editor: &mut Editor, list: &Field, entry: Value) -> Result<()> {
    let tree = editor.tree();
    match editor.node(list).filter(|&node| !tree.is_null(node)) {
        Some(node) if tree.shape(node) == Shape::List => {
            editor.insert(&list.child(Step::Index(tree.len(node))), &[entry])
        }
        Some(node) => Err(Diagnostic::new(format!("`images` is {}, not a list", tree.describe(node)))
            .hint("write its entries as `- name: IMAGE`")),
        None => editor.set(list, &in_block(Value::list([in_block(entry)]))).map(drop),
    }
}

/// Else it would take the look of a short `resources: [a]`.
fn in_block(mut value: Value) -> Value {
    value.style = Style::Block;
    value
}

/// The containers that an entry looks for have a new name now, so it may find none. It stays, since
/// it may be there for a base that was not read; and if they would lose its version, it gets a twin.
pub(super) fn follow_rename(editor: &mut Editor, spot: &Spot, new: &Reference, sets_version: bool) -> Result<()> {
    let is_item = matches!(spot.holder.path.last(), Some(Step::Index(_)));
    let is_patch = spot.form.parts().any(|part| part.operation.is_some());
    let lead = "the containers that this entry looks for are renamed too";
    if sets_version || !new.has_version() {
        let hint = "if they are all that it is for, give its `name` the new name, or it no longer finds them";
        editor.note_at(Diagnostic::new(lead).hint(hint), &spot.holder);
    } else if is_item && !is_patch {
        append(editor, &spot.holder.parent(), entry(&new.name, &Reference { name: "".into(), ..new.clone() }))?;
        let note = Diagnostic::new(format!("{lead}, so a second entry gives them its version"));
        editor.note_at(note.hint("remove the first if nothing has the old name any more"), &spot.holder);
    } else {
        let warning = Diagnostic::new(format!("{lead}, so they lose its version"));
        editor.warn_at(warning.hint("give the tag with the new name"), &spot.holder);
    }
    Ok(())
}

/// An entry whose `name` has a version finds only that one. It stays, since it may be there for a base
/// that was not read; and if its containers would lose its new name, it gets a twin. `moved` has their
/// new images by their old. Tells whether the entry is such.
pub(super) fn follow_version(
    editor: &mut Editor,
    spot: &Spot,
    new: &Reference,
    moved: &FxHashMap<String, &Reference>,
) -> Result<bool> {
    let Form::Entry(Entry { name, .. }) = spot.form else { return Ok(false) };
    let sought = Reference::of(&text(editor.tree(), name));
    let Some(&now) = moved.get(&sought.to_string()).filter(|_| sought.has_version()) else { return Ok(false) };
    if *now == sought || now.name == new.name {
        return Ok(true);
    }
    let lead = "the containers that this entry looks for have another version now";
    if matches!(spot.holder.path.last(), Some(Step::Index(_))) && name.operation.is_none() {
        append(editor, &spot.holder.parent(), entry(&now.to_string(), new))?;
        let note = Diagnostic::new(format!("{lead}, so a second entry gives them its name"));
        editor.note_at(note.hint("remove the first if nothing has the old version any more"), &spot.holder);
    } else {
        let warning = Diagnostic::new(format!("{lead}, so they lose its name"));
        editor.warn_at(warning.hint("drop the version from its `name`"), &spot.holder);
    }
    Ok(true)
}

/// An entry may put quite another image in the place of the one that it names. A version of the one
/// then means nothing to the other; but a mirror keeps the last part of the name.
pub(super) fn tell_of_stand_in(editor: &mut Editor, spot: &Spot, update: &Update, new: &Reference) {
    let source = update.stand_in.as_ref().unwrap_or(&update.wanted.name);
    let is_alike = source.rsplit('/').next() == new.name.rsplit('/').next();
    // A bare name in an entry is mostly a placeholder, and whoever gives it knows that.
    let is_placeholder = update.stand_in.is_none() && !source.contains('/');
    if is_alike || is_placeholder || !update.change.new.name.is_empty() || new.has_version_of(&spot.image) {
        return;
    }
    let field = spot.main_field();
    let message = format!("the version of {source:?} goes to {}", editor.veil(&field).quote(&new.name));
    let doubt = Diagnostic::new(message)
        .hint("an entry puts the one in the other's place; check that they share their versions");
    if update.stand_in.is_some() { editor.warn_at(doubt, &field) } else { editor.note_at(doubt, &field) }
}
