//! Lays a function's answer back onto the documents that it was sent, with the smallest edits.

mod fields;
mod items;
mod plan;
mod read;
mod resources;
mod respelt;

#[cfg(any(test, fuzzing))]
pub use fields::lay_back as lay_back_document;
pub(super) use read::Answer;

use super::bookkeeping::{self, Claim};
use super::files::{Files, Item, Reach};
use super::kptfile::KPTFILE;
use super::placing::{Placing, default_path};
use super::request::Sent;
use super::resource;
use crate::edit::{Editor, Field};
use crate::krm::{Diagnostic, Identity, Result};
use crate::yaml::{Style, Value};

pub(super) fn lay_back(
    editor: &mut Editor,
    files: &mut Files,
    reach: &Reach,
    sent: &[Sent],
    answered: Vec<Value>,
) -> Result<()> {
    let answered: Vec<(Claim, Value)> =
        answered.into_iter().map(|mut value| (bookkeeping::take(&mut value), value)).collect();
    let pairs = resources::pair(sent, &answered);
    let (mut placing, mut is_back) = (Placing::default(), vec![false; sent.len()]);
    for (position, ((claim, mut value), pair)) in answered.into_iter().zip(pairs).enumerate() {
        let old = pair.map(|pair| &sent[pair]);
        let path = claim.path(old.map(|old| &old.item.place))?;
        let name = path.or(old.map(|old| &*old.item.place.path)).unwrap_or_default();
        if let Some(flaw) =
            resource::flaw(&value, name).filter(|_| old.is_none_or(|old| resource::flaw(&old.value, name).is_none()))
        {
            return Err(Diagnostic::new(format!(
                "items[{position}] of the function's answer is not a resource: {flaw}"
            )));
        }
        let Some((pair, Sent { item, value: old })) = pair.zip(old) else {
            let home = files.claimed_home(reach, &claim)?.unwrap_or(reach.own);
            let file = files.destination(editor, home, path.unwrap_or(&default_path(&identity_of(&value))))?;
            placing.add(editor, files, file, claim.index(None), &plan::adopted(&value))?;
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
        if file != item.file && files.is_json(file) && old.style != Style::Flow {
            placing.add(editor, files, file, claim.index(Some(&item.place)), &value)?;
            continue;
        }
        is_back[pair] = true;
        bookkeeping::restore(old, &mut value);
        fields::lay_back(editor, item.id, old, &value)?;
        if !is_pinned(editor, item) {
            placing.put(item, file, claim.index(Some(&item.place)));
        }
    }
    for (Sent { item, .. }, _) in sent.iter().zip(is_back).filter(|(_, is_back)| !is_back) {
        if is_kptfile(item) { stays(editor, item, "deleted") } else { placing.delete(item.id) }
    }
    placing.finish(editor, files)
}

fn is_kptfile(item: &Item) -> bool {
    item.place.path.rsplit('/').next() == Some(KPTFILE)
}

/// A Kptfile makes its folder a package, and an item of a `List` is no document of its own.
fn is_pinned(editor: &Editor, item: &Item) -> bool {
    is_kptfile(item) || editor.package().resource(item.id).is_member
}

fn stays(editor: &mut Editor, item: &Item, verb: &str) {
    let what = if is_kptfile(item) { "a Kptfile" } else { "an item of a List" };
    let warning = Diagnostic::new(format!("the function {verb} {what}, which stays where it is"));
    editor.warn_at(warning.hint("exclude it from the step"), &Field::root(item.id));
}

fn identity_of(resource: &Value) -> Identity {
    let metadata = |key| resource.get("metadata").and_then(|metadata| metadata.get_text(key)).unwrap_or_default();
    let kind = resource.get_text("kind").unwrap_or_default().into();
    Identity { kind, name: metadata("name").into(), namespace: metadata("namespace").into(), ..Identity::default() }
}
