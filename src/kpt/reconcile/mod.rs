//! Lays a function's answer back onto the documents that it was sent, with the smallest edits.

mod anchors;
mod apply;
mod fields;
mod flags;
mod items;
mod markers;
mod merges;
mod placement;
mod plan;
mod resources;
mod scalar_eq;
mod strings;

use super::annotations::{self, Claim};
use super::files::{Item, PackageScope};
use super::kptfile::KPTFILE;
use super::sent::Sent;
use super::{Files, resource};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::krm::{Identity, Role};
use crate::yaml::{Style, Value};
use merges::MergeKeys;
use strings::Strings;

pub use placement::{Placing, default_path};

pub(super) fn apply_output(
    editor: &mut Editor,
    files: &mut Files,
    reach: &PackageScope,
    sent: &[Sent],
    config: Option<&Value>,
    mut answered: Vec<Value>,
) -> Result<()> {
    let all_sent = || sent.iter().map(|sent| &sent.value).chain(config);
    let mut strings = Strings::of(all_sent());
    if let Some(merge_keys) = MergeKeys::of(editor.tree(), all_sent()) {
        for value in &mut answered {
            merge_keys.resolve(value);
        }
    }
    answered.iter_mut().for_each(|value| strings.resolve_keys(value));
    let answered: Vec<(Claim, Value)> =
        answered.into_iter().map(|mut value| (annotations::take(&mut value), value)).collect();
    let pairs = resources::pair(sent, &answered);
    let (mut placing, mut is_back) = (Placing::default(), vec![false; sent.len()]);
    for (position, ((claim, mut value), pair)) in answered.into_iter().zip(pairs).enumerate() {
        let old = pair.map(|pair| &sent[pair]);
        let path = claim.path(old.map(|old| &old.item.place))?;
        let name = path.or(old.map(|old| &*old.item.place.path)).unwrap_or_default();
        if let Some(flaw) =
            resource::flaw(&value, name).filter(|_| old.is_none_or(|old| resource::flaw(&old.value, name).is_none()))
        {
            return Err(Diagnostic::new(
                Code::InvalidFunctionOutput,
                format!("items[{position}] of the function's answer is not a resource: {flaw}"),
            ));
        }
        let Some((pair, Sent { item, value: old })) = pair.zip(old) else {
            let home = files.claimed_home(reach, &claim)?.unwrap_or(reach.own);
            let file = files.destination(editor, home, path.unwrap_or(&default_path(&identity_of(&value))))?;
            let id = placing.add(editor, files, file, claim.index(None), &plan::adopted(&value))?;
            strings.writes_json = files.is_json(file);
            // Only now has the resource a schema.
            for (path, string) in strings.settle(editor, &Field::root(id), &mut value, None) {
                editor.set_as_given(&Field::new(id, path), &string)?;
            }
            continue;
        };
        let file = match path {
            Some(_) if is_pinned(editor, item) => {
                stays(editor, item, "moved");
                item.file
            }
            Some(path) => {
                let home = files.claimed_home(reach, &claim)?.unwrap_or(files.home_of(item.file));
                files.destination(editor, home, path)?
            }
            None => item.file,
        };
        // YAML's text has no place in a JSON file.
        let is_converted =
            file != item.file && files.is_json(file) && !(files.is_json(item.file) && old.style == Style::Flow);
        if is_converted && editor.resources().resource(item.id).sops_mode.is_some() {
            let name = &files.all[file].name;
            let error = Diagnostic::new(
                Code::Encrypted,
                format!("a document that SOPS has encrypted cannot be rewritten as {name}"),
            );
            return Err(editor.locate(error.hint("give it a path that ends in .yaml"), &Field::root(item.id)));
        }
        annotations::restore(old, &mut value);
        strings.writes_json = files.is_json(file) || editor.tree().is_json_document(editor.resources().root(item.id));
        let was_edited = is_edited(editor, item);
        fields::apply_output(editor, item.id, old, &value, &strings)?;
        if !was_edited && is_edited(editor, item) {
            report_role(editor, item);
        }
        if is_converted {
            let value = editor.tree().bare_value(editor.resources().root(item.id))?;
            placing.add(editor, files, file, claim.index(Some(&item.place)), &value)?;
            continue;
        }
        is_back[pair] = true;
        if !is_pinned(editor, item) {
            placing.put(item, file, claim.index(Some(&item.place)));
        }
    }
    for (Sent { item, .. }, _) in sent.iter().zip(is_back).filter(|(_, is_back)| !is_back) {
        if is_kptfile(item) { stays(editor, item, "deleted") } else { placing.delete(item.id) }
    }
    placing.finish(editor, files)
}

/// One document alone, with `old` as it is now.
#[cfg(any(test, fuzzing))]
pub fn reconcile_document(editor: &mut Editor, id: crate::krm::ResourceId, old: &Value, new: &Value) -> Result<()> {
    fields::apply_output(editor, id, old, new, &Strings::of([old]))
}

fn is_edited(editor: &Editor, item: &Item) -> bool {
    editor.tree().is_edited(editor.resources().root(item.id))
}

/// A function is sent all that kpt would send it, and cannot tell a patch file from a resource.
fn report_role(editor: &mut Editor, item: &Item) {
    let what = match editor.resources().resource(item.id).role() {
        Role::Kustomize => "one of kustomize's own documents",
        Role::Fragment => "a document that kustomize takes as a patch or an input",
        _ => return,
    };
    let note = Diagnostic::new(Code::FunctionChange, format!("the function changes {what}"));
    editor.note_at(note.hint("if that is not meant, exclude it from the step"), &Field::root(item.id));
}

fn is_kptfile(item: &Item) -> bool {
    item.place.path.rsplit('/').next() == Some(KPTFILE)
}

/// A Kptfile makes its folder a package, and an item of a `List` is no document of its own.
fn is_pinned(editor: &Editor, item: &Item) -> bool {
    is_kptfile(item) || editor.resources().resource(item.id).is_member
}

fn stays(editor: &mut Editor, item: &Item, verb: &str) {
    let what = if is_kptfile(item) { "a Kptfile" } else { "an item of a List" };
    let warning = Diagnostic::new(Code::ChangeDropped, format!("the function {verb} {what}, which stays where it is"));
    editor.warn_at(warning.hint("exclude it from the step"), &Field::root(item.id));
}

fn identity_of(resource: &Value) -> Identity {
    let metadata = |key| resource.get("metadata").and_then(|metadata| metadata.get_text(key)).unwrap_or_default();
    let kind = resource.get_text("kind").unwrap_or_default().into();
    Identity { kind, name: metadata("name").into(), namespace: metadata("namespace").into(), ..Identity::default() }
}
