//! Adds entries to a kustomization's `images`, also for containers that an existing entry no longer matches.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::functions::images::plan::ImagePlan;
use crate::functions::images::reference::Reference;
use crate::functions::images::search::{FieldRole, Notation, Occurrence, Syntax, ValuePosition};
use crate::krm::ResourceId;
use crate::yaml::{Shape, Step, Style, Value};

/// Returns an entry that turns the image `name` into `new`.
fn entry(name: &str, new: &Reference) -> Value {
    let new_name = if new.name == name { "" } else { &new.name };
    let fields = [("name", name), ("newName", new_name), ("newTag", &new.tag), ("digest", &new.digest)];
    Value::map(fields.into_iter().filter(|(_, text)| !text.is_empty()).map(|(key, text)| (key, Value::string(text))))
}

/// Adds an entry to a kustomization's `images`, and makes that list if it is missing.
///
/// ```yaml
/// resources: [../base] # before
///
/// resources: [../base] # after
/// images:
/// - name: shop/web
///   newTag: "1.5"
/// ```
pub fn add_entry(editor: &mut Editor, id: ResourceId, name: &str, new: &Reference) -> Result<()> {
    let list = Field::root(id).child(Step::key("images"));
    append(editor, &list, entry(name, new)).map_err(|error| editor.locate(error, &list))
}

/// Appends an item to a list, which may be missing or null.
pub fn append(editor: &mut Editor, list: &Field, item: Value) -> Result<()> {
    let tree = editor.tree();
    match editor.node(list).filter(|&node| !tree.is_null(node)) {
        Some(node) if tree.shape(node) == Shape::List => {
            editor.insert(&list.child(Step::Index(tree.len(node))), &[item])
        }
        Some(node) => {
            Err(Diagnostic::new(Code::TypeMismatch, format!("`images` is {}, not a list", tree.describe(node)))
                .hint("write its entries as `- name: IMAGE`"))
        }
        None => editor.set(list, &in_block(Value::list([in_block(item)]))).map(drop),
    }
}

/// Gives a new collection block style. It would otherwise copy the style of a short `resources: [a]`.
fn in_block(mut value: Value) -> Value {
    value.style = Style::Block;
    value
}

/// The containers that a run changes. An entry that matched their old image may not match the new one.
#[derive(Default)]
pub struct ChangedContainers<'p> {
    /// The old image names of the containers that are renamed.
    renamed: FxHashSet<&'p str>,
    /// Each container's new image, by its old one.
    new_images: FxHashMap<&'p Reference, &'p Reference>,
}

impl<'p> ChangedContainers<'p> {
    pub fn new(plans: &'p [ImagePlan]) -> Self {
        let mut containers = Self::default();
        if plans.iter().any(|plan| plan.occurrence.selector.is_some()) {
            for ImagePlan { occurrence, new, .. } in plans.iter().filter(|plan| plan.occurrence.is_container()) {
                containers.new_images.insert(&occurrence.image, new);
                if occurrence.image.name != new.name {
                    containers.renamed.insert(&occurrence.image.name);
                }
            }
        }
        containers
    }

    /// Adds a second entry if the changed containers would lose the name or version that the plan's entry gave them.
    ///
    /// The first entry keeps the name that it looks for, since a base that was not read may still need it.
    pub fn keep_entry_effective(&self, editor: &mut Editor, plan: &ImagePlan) -> Result<()> {
        let Some(selector) = plan.occurrence.selector.as_deref() else { return Ok(()) };
        match self.new_images.get(selector).filter(|_| selector.has_version()) {
            Some(&now) if now == selector || now.name == plan.new.name => Ok(()),
            Some(now) => add_entry_for_new_version(editor, plan, now),
            None if self.renamed.contains(&*selector.name) => add_entry_for_new_name(editor, plan, &selector.name),
            None => Ok(()),
        }
    }
}

/// Gives renamed containers the version of the entry that matched their old name.
fn add_entry_for_new_name(
    editor: &mut Editor,
    ImagePlan { occurrence, new, sets_version, .. }: &ImagePlan,
    old_name: &str,
) -> Result<()> {
    let lead = "the containers that this entry looks for are renamed too";
    let suffix = occurrence.fields.text(editor.tree(), FieldRole::TagSuffix).into_owned();
    if *sets_version || (!new.has_version() && suffix.is_empty()) {
        let hint = "if they are all that it is for, give its `name` the new name, or it no longer finds them";
        editor.note_at(Diagnostic::new(Code::ImageOverride, lead).hint(hint), &occurrence.main_field());
    } else if new.has_version() && add_second_entry(editor, occurrence, &new.name, new)? {
        let note = Diagnostic::new(Code::ImageOverride, format!("{lead}, so a second entry gives them its version"));
        editor.note_at(note.hint("remove the first if nothing has the old name any more"), &occurrence.main_field());
    } else {
        let argument = format!("{old_name}={}:TAG{suffix}", new.name);
        let argument = editor.sensitivity(&occurrence.main_field()).show(&argument);
        return Err(Diagnostic::new(Code::ImageOverride, format!("{lead}, so they would lose its version")).hint(
            format!("give the tag with the new name, as in {argument}, or leave the entry's file out with --exclude"),
        ));
    }
    Ok(())
}

/// Gives containers the `newName` of an entry that matched only their old version. `now` is their new image.
fn add_entry_for_new_version(
    editor: &mut Editor,
    ImagePlan { occurrence, new, .. }: &ImagePlan,
    now: &Reference,
) -> Result<()> {
    let lead = "the containers that this entry looks for get another version";
    if !add_second_entry(editor, occurrence, &now.to_string(), new)? {
        return Err(Diagnostic::new(Code::ImageOverride, format!("{lead}, so they would lose its new name"))
            .hint("first drop the version from the name that it looks for"));
    }
    let note = Diagnostic::new(Code::ImageOverride, format!("{lead}, so a second entry gives them its name"));
    editor.note_at(note.hint("remove the first if nothing has the old version any more"), &occurrence.main_field());
    Ok(())
}

/// Appends an entry to the list that holds `first`. Returns false if `first` is in no list.
fn add_second_entry(editor: &mut Editor, first: &Occurrence, name: &str, new: &Reference) -> Result<bool> {
    let is_item = matches!(first.parent.path.last(), Some(Step::Index(_)));
    match (first.syntax(), first.fields.get(FieldRole::Name).map(|part| part.position)) {
        (Syntax::KustomizeEntry, _) if is_item && first.fields.notation == Notation::Mapping => {
            append(editor, &first.parent.parent(), entry(name, new))?;
        }
        (Syntax::ArgoOverride, Some(ValuePosition::Item(_))) => {
            let text = if name == new.name { new.to_string() } else { format!("{name}={new}") };
            append(editor, &first.parent, Value::string(&text))?;
        }
        _ => return Ok(false),
    }
    Ok(true)
}
