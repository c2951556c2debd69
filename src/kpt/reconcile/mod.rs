//! Reconciles an external function's output with the documents that it was sent, using the smallest edits.
//!
//! `pair_documents` finds which output item is which document. For each pair, `plan` lists the edits and `document`
//! makes them. `placement` then adds, moves and deletes documents.

mod ambiguous;
mod anchors;
mod document;
mod flags;
mod markers;
mod merge_keys;
mod pair_documents;
mod pair_items;
mod placement;
mod plan;
mod scalar_eq;

use super::PackageFiles;
use super::annotations::{self, OutputAnnotations};
use super::files::PackageScope;
use super::item::{PackageItem, SentItem, defect};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::krm::{Identity, KPTFILE, Role};
use crate::yaml::{Style, Value};
use ambiguous::AmbiguousTexts;
use merge_keys::MergeKeys;

pub use placement::{Placement, default_path};

/// Makes the documents that were `sent` mean what the `returned` items mean. It edits, adds, moves and deletes
/// documents as needed.
pub(super) fn apply_output(
    editor: &mut Editor,
    files: &mut PackageFiles,
    scope: &PackageScope,
    sent: &[SentItem],
    config: Option<&Value>,
    mut returned: Vec<Value>,
) -> Result<()> {
    let all_sent = || sent.iter().map(|sent| &sent.value).chain(config);
    let mut ambiguous = AmbiguousTexts::of(all_sent());
    if let Some(merge_keys) = MergeKeys::of(editor.tree(), all_sent()) {
        for value in &mut returned {
            merge_keys.resolve(value);
        }
    }
    for value in &mut returned {
        ambiguous.resolve_keys(value);
    }
    let returned: Vec<(OutputAnnotations, Value)> =
        returned.into_iter().map(|mut value| (annotations::take(&mut value), value)).collect();
    let pairs = pair_documents::pair(sent, &returned);
    let mut placement = Placement::default();
    let mut is_kept = vec![false; sent.len()];
    for (position, ((annotated, mut value), pair)) in returned.into_iter().zip(pairs).enumerate() {
        let old = pair.map(|pair| &sent[pair]);
        let path = annotated.path(old.map(|old| &old.item.place))?;
        let name = path.or(old.map(|old| &*old.item.place.path)).unwrap_or_default();
        if let Some(defect) = defect(&value, name).filter(|_| old.is_none_or(|old| defect(&old.value, name).is_none()))
        {
            return Err(Diagnostic::new(
                Code::InvalidFunctionOutput,
                format!("items[{position}] of the function's output is not a resource: {defect}"),
            ));
        }
        let Some((pair, SentItem { item, value: old })) = pair.zip(old) else {
            let package = files.annotated_package(scope, &annotated)?.unwrap_or(scope.own);
            let file = files.destination(editor, package, path.unwrap_or(&default_path(&identity_of(&value))))?;
            let id = placement.add(editor, files, file, annotated.index(None), &plan::without_style(&value))?;
            ambiguous.writes_json = files.is_json(file);
            // The types come from the schema, which is known only once the resource has been added.
            for (path, string) in ambiguous.restore_strings(editor, &Field::root(id), &mut value, None) {
                editor.set_as_given(&Field::new(id, path), &string)?;
            }
            continue;
        };
        let file = match path {
            Some(_) if is_pinned(editor, item) => {
                warn_not_moved(editor, item, "moved");
                item.file
            }
            Some(path) => {
                let package = files.annotated_package(scope, &annotated)?.unwrap_or(files.package_of(item.file));
                files.destination(editor, package, path)?
            }
            None => item.file,
        };
        // A YAML document that moves to a JSON file is deleted, and written anew as JSON.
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
        ambiguous.writes_json = files.is_json(file) || editor.tree().is_json_document(editor.resources().root(item.id));
        let was_edited = is_edited(editor, item);
        document::apply_output(editor, item.id, old, &value, &ambiguous)?;
        if !was_edited && is_edited(editor, item) {
            note_if_not_a_resource(editor, item);
        }
        if is_converted {
            let value = editor.tree().bare_value(editor.resources().root(item.id))?;
            placement.add(editor, files, file, annotated.index(Some(&item.place)), &value)?;
            continue;
        }
        is_kept[pair] = true;
        if !is_pinned(editor, item) {
            placement.put(item, file, annotated.index(Some(&item.place)));
        }
    }
    for (SentItem { item, .. }, _) in sent.iter().zip(is_kept).filter(|(_, is_kept)| !is_kept) {
        if is_kptfile(item) { warn_not_moved(editor, item, "deleted") } else { placement.delete(item.id) }
    }
    placement.finish(editor, files)
}

/// Makes one document, whose value is `old`, mean `new`.
#[cfg(any(test, fuzzing))]
pub fn reconcile_document(editor: &mut Editor, id: crate::krm::ResourceId, old: &Value, new: &Value) -> Result<()> {
    document::apply_output(editor, id, old, new, &AmbiguousTexts::of([old]))
}

fn is_edited(editor: &Editor, item: &PackageItem) -> bool {
    editor.tree().is_edited(editor.resources().root(item.id))
}

/// Notes that a function has changed a kustomization or a patch file. A function is sent these too, as under kpt, and
/// cannot tell them from resources.
fn note_if_not_a_resource(editor: &mut Editor, item: &PackageItem) {
    let what = match editor.resources().resource(item.id).role() {
        Role::Kustomize => "one of kustomize's own documents",
        Role::Fragment => "a document that kustomize takes as a patch or an input",
        _ => return,
    };
    let note = Diagnostic::new(Code::FunctionChange, format!("the function changes {what}"));
    editor.note_at(note.hint("if that is not meant, exclude it from the step"), &Field::root(item.id));
}

fn is_kptfile(item: &PackageItem) -> bool {
    item.place.path.rsplit('/').next() == Some(KPTFILE)
}

/// Whether the item cannot move: a Kptfile makes its folder a package, and an item of a `List` is not a document.
fn is_pinned(editor: &Editor, item: &PackageItem) -> bool {
    is_kptfile(item) || editor.resources().resource(item.id).is_member
}

fn warn_not_moved(editor: &mut Editor, item: &PackageItem, verb: &str) {
    let what = if is_kptfile(item) { "a Kptfile" } else { "an item of a List" };
    let warning = Diagnostic::new(Code::ChangeDropped, format!("the function {verb} {what}, which stays where it is"));
    editor.warn_at(warning.hint("exclude it from the step"), &Field::root(item.id));
}

fn identity_of(resource: &Value) -> Identity {
    let metadata = |key| resource.get("metadata").and_then(|metadata| metadata.get_text(key)).unwrap_or_default();
    let kind = resource.get_text("kind").unwrap_or_default().into();
    Identity { kind, name: metadata("name").into(), namespace: metadata("namespace").into(), ..Identity::default() }
}
