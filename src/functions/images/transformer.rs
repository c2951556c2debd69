//! `ImageTagTransformer` and the kpt catalog's config, which follow kustomize's rules: a name is a regex, and only
//! containers, image volumes and the fields that the config lists hold images.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::not_found::{Inventory, already_renamed, missing_tag, not_found};
use super::plan::{SkipReason, is_in_place};
use super::reference::{ImageChange, Reference, is_placeholder};
use super::search::ImageFinder;
use super::write::{report_dropped_digest, set_marked};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Cause, Editor, Field, Function, WalkAction};
use crate::go::Regexp;
use crate::krm::{CRD, Identity, Image, ResourceId, Role};
use crate::yaml::{Shape, Step, Tree};

const CONTAINERS: [&str; 2] = ["containers", "initContainers"];

/// A test of an image's whole text.
type IsWanted<'w> = &'w dyn Fn(&Tree, &str) -> Result<bool>;

/// The function that applies one change to the images that match a regex.
pub(super) struct Transformer {
    pub name: String,
    /// The regex for `name`, extended to match an image's whole text with its version.
    pub pattern: Regexp,
    pub change: ImageChange,
    /// The fields that hold images, apart from those of containers.
    pub fields: Vec<FieldSpec>,
    pub cause: Rc<Cause>,
    /// Whether to end with a count of the changes, as the catalog's function does.
    pub has_summary: bool,
}

/// A path of keys in the resources of one type, as in kustomize's `fieldSpecs`. A list on the way stands for each of
/// its items, and an empty `group`, `version` or `kind` matches any.
#[derive(Default)]
pub(super) struct FieldSpec {
    pub group: String,
    pub version: String,
    pub kind: String,
    pub keys: Vec<String>,
}

impl FieldSpec {
    fn is_for(&self, identity: &Identity) -> bool {
        let pairs =
            [(&self.group, identity.group()), (&self.version, identity.version()), (&self.kind, &identity.kind)];
        pairs.iter().all(|(wanted, given)| wanted.is_empty() || wanted == given)
    }

    /// Returns the fields that the path leads to in a resource, in document order.
    fn find(&self, editor: &Editor, id: ResourceId) -> Result<Vec<Field>> {
        let tree = editor.tree();
        let mut level = vec![(Field::root(id), editor.resources().root(id))];
        for key in &self.keys {
            let mut pending = level;
            let mut next = Vec::new();
            while let Some((field, node)) = pending.pop() {
                tree.budget.charge(2)?;
                // Through aliases, a few lines can hold more fields than memory does.
                if tree.is_shared(node) {
                    tree.spend(size_of::<Field>() + size_of_val(&*field.path))?;
                }
                pending
                    .extend(tree.items(node).enumerate().map(|(index, item)| (field.child(Step::Index(index)), item)));
                next.extend(tree.get_unique(node, key)?.map(|child| (field.child(Step::key(key)), child)));
            }
            level = next;
        }
        level.sort_by_key(|&(_, node)| node);
        Ok(level.into_iter().map(|(field, node)| field.pinned_to(node)).collect())
    }
}

impl Function for Transformer {
    fn apply(&self, editor: &mut Editor) -> Result<()> {
        editor.set_cause(&self.cause);
        // All images are read before any is set, since an alias shows what its anchor is set to.
        let is_wanted = |tree: &Tree, text: &str| {
            tree.budget.charge(self.pattern.effort(text))?;
            Ok(self.pattern.is_match(text))
        };
        let found = self.images(editor, &is_wanted)?;
        let mut count = 0;
        for (field, old) in &found {
            let _span = editor.enter_resource(field.resource);
            count += usize::from(self.set(editor, field, old).map_err(|error| editor.locate(error, field))?);
        }
        if found.is_empty() {
            self.report_miss(editor);
        }
        if self.has_summary {
            editor.info(Diagnostic::new(Code::ImageSummary, format!("summary: updated a total of {count} image(s)")));
        }
        Ok(())
    }
}

impl Transformer {
    /// Returns each image field whose text is wanted, with that text.
    fn images(&self, editor: &mut Editor, is_wanted: IsWanted) -> Result<Vec<(Field, String)>> {
        let mut found = Vec::new();
        let mut seen = FxHashSet::default();
        let ids: Vec<_> = editor.resources().ids().filter(|&id| editor.resources().identity(id).kind != CRD).collect();
        for id in ids {
            editor.tree().budget.charge(self.fields.len())?;
            let mut fields = containers(editor, id, is_wanted)?;
            for spec in self.fields.iter().filter(|spec| spec.is_for(editor.resources().identity(id))) {
                fields.extend(spec.find(editor, id).map_err(|error| editor.locate(error, &Field::root(id)))?);
            }
            for field in fields {
                let Some(node) = editor.node(&field).filter(|&node| seen.insert(node)) else { continue };
                match editor.tree().text(node) {
                    Some(text) if is_wanted(editor.tree(), &text)? => found.push((field, text.into_owned())),
                    Some(_) => {}
                    None if editor.tree().is_template_action(node) => {}
                    None => {
                        let error = Diagnostic::new(
                            Code::TypeMismatch,
                            format!("this is {}, not an image", editor.tree().describe(node)),
                        );
                        return Err(editor.locate(error.hint("end the path at the field that holds the image"), &field));
                    }
                }
            }
        }
        Ok(found)
    }

    /// Applies the change to a field that holds `text`, and returns whether the field changed.
    fn set(&self, editor: &mut Editor, field: &Field, text: &str) -> Result<bool> {
        let old = Reference::parse(text);
        let mut new = old.clone();
        self.change.apply(&mut new);
        if self.change.lacks_tag(&old) {
            missing_tag(editor, &self.change, field)?;
        }
        self.ensure_valid_result(editor, field, &old, &new)?;
        if old.has_placeholder_version()
            && self.change.new.has_version()
            && !new.has_version_of(&old)
            && !Reference::parse(&self.name).has_version()
            && is_in_place(editor, field.resource)
        {
            let miss = SkipReason::Placeholder.explain(editor, "this image keeps its version", field, &old, false);
            if new.name != old.name {
                return Err(miss);
            }
            editor.warn_at(miss, field);
            return Ok(false);
        }
        let written = new.to_string();
        if !set_marked(editor, field, &written, true)? {
            return Ok(false);
        }
        report_dropped_digest(editor, &old, &Reference::parse(&written), &|| field.clone());
        Ok(true)
    }

    /// Refuses a change that makes an image invalid. A part that was invalid before does not count.
    fn ensure_valid_result(&self, editor: &Editor, field: &Field, old: &Reference, new: &Reference) -> Result<()> {
        let mut sample = old.clone();
        if Image::split(&old.to_string()).validation_error().is_some() {
            sample = Reference::parse(if old.has_version() { "image:1" } else { "image" });
        }
        self.change.apply(&mut sample);
        let sample = sample.to_string();
        let Some(reason) = Image::split(&sample).validation_error().filter(|_| !is_placeholder(&sample)) else {
            return Ok(());
        };
        Err(Diagnostic::new(
            Code::InvalidImage,
            format!("{} would not be an image: {reason}", editor.sensitivity(field).quote(&new.to_string())),
        )
        .hint("write only the name in `newName`, the tag in `newTag`, and the digest in `digest`"))
    }

    /// Reports that no image matched, unless an earlier run has renamed the image already.
    fn report_miss(&self, editor: &mut Editor) {
        let mut inventory = Inventory::default();
        for (field, text) in self.images(editor, &|_, text| Ok(!text.is_empty())).unwrap_or_default() {
            if !editor.sensitivity(&field).is_secret() {
                inventory.add(Image::split(&text).name, &Reference::parse(&text), false);
            }
        }
        let name = Image::split(&self.name).name;
        if inventory.has_result(&self.change.new) {
            editor.info(already_renamed(&self.name, &self.change.new));
        } else if let Some(miss) = self.miss_in_other_field(editor, name).filter(|_| !inventory.has_name(name)) {
            editor.warn(miss);
        } else {
            editor.warn(not_found(&self.name).hint(inventory.hint(name)));
        }
    }

    /// Returns a diagnostic that points to the image, if it stands in a field that kustomize's rules ignore.
    fn miss_in_other_field(&self, editor: &mut Editor, name: &str) -> Option<Diagnostic> {
        let is_wanted = |given: &str| given == name;
        let mut finder = ImageFinder::new(&is_wanted);
        finder.skips_configs = true;
        let resources = editor.resources();
        let ids: Vec<_> = resources.ids().filter(|&id| resources.resource(id).role() != Role::Tooling).collect();
        for id in ids {
            finder.search(editor, id).ok()?;
        }
        // A config of this kind names the image too, under `name`.
        let in_form = finder
            .found
            .iter()
            .find(|occurrence| occurrence.selector.is_none())
            .map(|occurrence| occurrence.main_field());
        let in_string = finder.mentions.into_iter().find(|it| it.path.last().and_then(Step::as_key) != Some("name"));
        let (field, hint) = match (in_form, in_string) {
            (Some(field), _) => (field, "a SetImages config reaches this field"),
            (None, Some(field)) => (field, "it is no image field; a setter or a replacement can change it"),
            (None, None) => return None,
        };
        let miss = Diagnostic::new(
            Code::ImageNotFound,
            format!("the image {name:?} is in no field that this config reaches, only here"),
        );
        Some(editor.locate(miss.hint(hint), &field))
    }
}

/// Returns the wanted `image` fields of every list of containers in a resource, at any depth.
fn containers(editor: &mut Editor, id: ResourceId, is_wanted: IsWanted) -> Result<Vec<Field>> {
    let mut fields = Vec::new();
    let is_collection = |tree: &Tree, node| tree.shape(node) != Shape::Scalar;
    editor.walk(id, is_collection, |editor, cursor| {
        let tree = editor.tree();
        if cursor.key().is_some_and(|key| CONTAINERS.iter().any(|name| tree.is_named(key, name))) {
            for (index, item) in tree.items(cursor.node).enumerate() {
                if let Some(node) = tree.get(item, "image")
                    && let Some(text) = tree.text(node)
                    && is_wanted(tree, &text)?
                {
                    cursor.ensure_unique_keys(tree)?;
                    tree.get_unique(item, "image")?;
                    fields.push(cursor.field(tree).child(Step::Index(index)).child(Step::key("image")).pinned_to(node));
                }
            }
        }
        Ok(WalkAction::Children)
    })?;
    Ok(fields)
}
