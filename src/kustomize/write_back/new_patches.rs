//! Collects the inline patches that a draft adds: one for all the changes to a resource, and one for all the resources
//! of a kind that change alike.

use rustc_hash::FxHashMap;

use super::Place;
use super::change::Change;
use super::draft::Draft;
use super::json_patch::{self, Stage};
use super::merge_patch::Fragment;
use crate::diagnostic::Result;
use crate::kustomize::model::{Id, NO_NAMESPACE};
use crate::yaml::{Data, Error, NodeId, Style, Tree, Value};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Form {
    Merge,
    Json(Stage),
}

struct NewPatch {
    form: Form,
    resource: usize,
    /// The identity by which the patch names the resource.
    id: Id,
    /// The patch without its header, in the draft's tree.
    body: NodeId,
}

#[derive(Default)]
pub struct NewPatches {
    patches: Vec<NewPatch>,
    by_resource: FxHashMap<(Form, usize, usize), NodeId>,
}

impl NewPatches {
    /// Adds a change to a new patch. `rank` picks one of the identities that the resource has had.
    pub fn add(&mut self, draft: &mut Draft, change: &Change, form: Form, rank: usize) -> Result<Option<Place>> {
        let overlay = draft.overlay;
        let id = overlay.names().unique_ids(change.resource).nth(rank);
        let (Some(id), Some(root)) = (id, draft.kustomization()) else { return Ok(None) };
        let known = self.by_resource.get(&(form, change.resource, rank)).copied();
        let body = match known {
            Some(body) => body,
            None => {
                let empty = if form == Form::Merge { "{}" } else { "[]" };
                let source = draft.tree.parse(empty.into()).map_err(|_| Error::NoSuchPath)?;
                draft.tree.documents(source).next().ok_or(Error::NoSuchPath)?
            }
        };
        let is_written = match form {
            Form::Merge => match Fragment::of(overlay.resource(change), change) {
                Some(fragment) => fragment.write(draft, body, 0)?.is_some(),
                None => false,
            },
            Form::Json(stage) => {
                let operations = json_patch::operations(overlay, change, stage);
                operations.map(|operations| json_patch::append(draft, body, operations)).transpose()?.is_some()
            }
        };
        if is_written && known.is_none() {
            self.by_resource.insert((form, change.resource, rank), body);
            self.patches.push(NewPatch { form, resource: change.resource, id, body });
        }
        let list = draft.tree.get(root, stage_of(form).key());
        Ok(is_written.then(|| draft.place_of(list.unwrap_or(root))))
    }

    /// Appends the patches to the overlay's kustomization.
    pub fn write(self, draft: &mut Draft) -> Result<()> {
        let mut groups: Vec<(Value, Value, Vec<NewPatch>)> = Vec::new();
        let mut positions = FxHashMap::default();
        for patch in self.patches {
            let mut body = draft.tree.bare_value(patch.body)?;
            body.forget_style();
            let target = draft.overlay.names().target(patch.resource, &patch.id);
            // A null in the labels of a merge patch with a target would become a string.
            let is_alone = patch.form == Form::Merge && has_null(&body);
            let key = (patch.form, target.clone(), body.clone(), is_alone.then_some(patch.resource));
            match *positions.entry(key).or_insert(groups.len()) {
                position if position < groups.len() => groups[position].2.push(patch),
                _ => groups.push((body, target, vec![patch])),
            }
        }
        for (body, mut target, patches) in groups {
            let NewPatch { form, id, .. } = &patches[0];
            let names: Vec<String> = patches.iter().map(|patch| name_as_regex(&patch.id.name)).collect();
            let of_kind = || draft.overlay.resources.iter().filter(|it| it.id.gvk.kind == id.gvk.kind).count();
            // An entry of `patchesJson6902` must have a name.
            if names.len() == 1 || names.len() < of_kind() || stage_of(*form) == Stage::PatchesJson6902 {
                target.insert("name", Value::string(&names.join("|")));
            }
            let target = Some(("target", target)).filter(|_| *form != Form::Merge || patches.len() > 1);
            let document = if *form == Form::Merge { with_header(&body, id) } else { body };
            let root = draft.kustomization().ok_or(Error::NoSuchPath)?;
            let entry = Value::map(target.into_iter().chain([("patch", as_string(document, &draft.tree, root)?)]));
            draft.append(root, stage_of(*form).key(), entry)?;
        }
        Ok(())
    }
}

fn stage_of(form: Form) -> Stage {
    if let Form::Json(stage) = form { stage } else { Stage::Patches }
}

fn has_null(value: &Value) -> bool {
    value.is_null() || value.children().any(has_null)
}

/// A dot is left bare, as people write it. It can only match too much, which the rebuild would show.
fn name_as_regex(name: &str) -> String {
    regex::escape(name).replace(r"\-", "-").replace(r"\.", ".")
}

fn with_header(body: &Value, id: &Id) -> Value {
    let mut metadata = Value::map([("name", Value::string(&id.name))]);
    if !matches!(id.effective_namespace(), "default" | NO_NAMESPACE) {
        metadata.insert("namespace", Value::string(&id.namespace));
    }
    for (key, value) in body.get("metadata").into_iter().flat_map(Value::entries) {
        metadata.insert(key, value.clone());
    }
    let header = [
        ("apiVersion", Value::string(&id.gvk.api_version())),
        ("kind", Value::string(&id.gvk.kind)),
        ("metadata", metadata),
    ];
    let header = header.into_iter().filter(|(_, value)| value.text() != Some(""));
    let rest = body.entries().filter(|(key, _)| *key != "metadata").map(|(key, value)| (key, value.clone()));
    Value::map(header.chain(rest))
}

/// Returns a patch as the block of text for its entry, indented as the kustomization is.
fn as_string(mut document: Value, tree: &Tree, kustomization: NodeId) -> Result<Value> {
    // kustomize trims an inline patch, so a text that ends in white space must not come last.
    fn ends_in_space(value: &Value) -> bool {
        value.children().last().map_or(value.text().is_some_and(|it| it.ends_with(char::is_whitespace)), ends_in_space)
    }
    if ends_in_space(&document) {
        let ends_in_metadata = document.entries().last().is_some_and(|(key, _)| key == "metadata");
        let (last, key) = match &mut document.data {
            Data::List(operations) => (operations.last_mut(), "path"),
            _ => (Some(&mut document), if ends_in_metadata { "kind" } else { "metadata" }),
        };
        if let Some(map) = last
            && let Some(value) = map.remove(key)
        {
            map.insert(key, value);
        }
    }
    let mut string = Value::string(document.to_indented_yaml(tree.indent_near(kustomization))?.trim_end());
    string.style = Style::Literal;
    Ok(string)
}
