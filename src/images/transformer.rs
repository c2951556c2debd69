//! kustomize's rules, which the catalog's function borrows: a name is a regex, and only
//! containers, image volumes and the fields that the config lists are images.

use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::nowhere::{Known, already_renamed, lacks_tag, nowhere};
use super::reference::{Change, Reference, is_placeholder};
use super::write::{set_marked, tell_of_losses};
use crate::edit::{Cause, Editor, Field, Function, Next};
use crate::krm::go_pattern::Compiled;
use crate::krm::image::Image;
use crate::krm::{CRD, Diagnostic, Identity, ResourceId, Result};
use crate::yaml::{Shape, Step, Tree};

const CONTAINERS: [&str; 2] = ["containers", "initContainers"];

/// Is asked about each image's text.
type IsWanted<'w> = &'w dyn Fn(&Tree, &str) -> bool;

pub(super) struct Transformer {
    pub name: String,
    /// Matches the whole of an image's text.
    pub pattern: Compiled,
    pub change: Change,
    pub fields: Vec<FieldSpec>,
    pub cause: Rc<Cause>,
    /// The catalog's function ends with a count.
    pub has_summary: bool,
}

/// Keys from the root of the resources of some type. Any list on the way stands for its items.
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

    fn find(&self, editor: &Editor, id: ResourceId) -> Result<Vec<Field>> {
        let (tree, mut level) = (editor.tree(), vec![(Field::root(id), editor.package().root(id))]);
        for key in &self.keys {
            let (mut pending, mut next) = (level, Vec::new());
            while let Some((field, node)) = pending.pop() {
                tree.check_work(2)?;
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
        editor.resume(&self.cause);
        // All are read before any is set, since an alias shows what its anchor is set to.
        let is_wanted =
            |tree: &Tree, text: &str| tree.check_work(self.pattern.effort(text)).is_ok() && self.pattern.is_match(text);
        let found = self.images(editor, &is_wanted)?;
        let mut count = 0;
        for (field, old) in &found {
            let _span = editor.visit(field.resource);
            count += usize::from(self.set(editor, field, old).map_err(|error| editor.locate(error, field))?);
        }
        if found.is_empty() {
            self.tell_of_miss(editor);
        }
        if self.has_summary {
            editor.inform(Diagnostic::new(format!("summary: updated a total of {count} image(s)")));
        }
        Ok(())
    }
}

impl Transformer {
    fn images(&self, editor: &mut Editor, is_wanted: IsWanted) -> Result<Vec<(Field, String)>> {
        let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
        let ids: Vec<_> = editor.package().ids().filter(|&id| editor.package().identity(id).kind != CRD).collect();
        for id in ids {
            editor.tree().check_work(self.fields.len())?;
            let mut fields = containers(editor, id, is_wanted)?;
            for spec in self.fields.iter().filter(|spec| spec.is_for(editor.package().identity(id))) {
                fields.extend(spec.find(editor, id).map_err(|error| editor.locate(error, &Field::root(id)))?);
            }
            for field in fields {
                let Some(node) = editor.node(&field).filter(|&node| seen.insert(node)) else { continue };
                match editor.tree().text(node) {
                    Some(text) => found.extend(is_wanted(editor.tree(), &text).then(|| (field, text.into_owned()))),
                    None if editor.tree().is_template_action(node) => {}
                    None => {
                        let error = Diagnostic::new(format!("this is {}, not an image", editor.tree().describe(node)));
                        return Err(editor.locate(error.hint("end the path at the field that holds the image"), &field));
                    }
                }
            }
        }
        Ok(found)
    }

    fn set(&self, editor: &mut Editor, field: &Field, text: &str) -> Result<bool> {
        let old = Reference::of(text);
        let mut new = old.clone();
        self.change.apply(&mut new);
        if self.change.lacks_tag(&old) {
            editor.warn_at(lacks_tag(), field);
        }
        let written = new.to_string();
        if !set_marked(editor, field, &written)? {
            return Ok(false);
        }
        tell_of_losses(editor, &old, &Reference::of(&written), &|| field.clone());
        let fault = Image::split(&written).fault().filter(|_| !is_placeholder(&written));
        if let Some(fault) = fault.filter(|_| Image::split(text).fault().is_none()) {
            let warning = format!("{} is not an image: {fault}", editor.veil(field).quote(&written));
            editor.warn_at(Diagnostic::new(warning).hint("check `newName`, `newTag` and `digest`"), field);
        }
        Ok(true)
    }

    fn tell_of_miss(&self, editor: &mut Editor) {
        let mut known = Known::default();
        for (field, text) in self.images(editor, &|_, text| !text.is_empty()).unwrap_or_default() {
            if !editor.veil(&field).hides() {
                known.add(Image::split(&text).name, &Reference::of(&text));
            }
        }
        match known.has_result(&self.change.new) {
            true => editor.note(already_renamed(&self.name, &self.change.new)),
            false => editor.warn(nowhere(&self.name).hint(known.hint(Image::split(&self.name).name))),
        }
    }
}

/// The `image` of each item of any list of containers, at any depth.
fn containers(editor: &mut Editor, id: ResourceId, is_wanted: IsWanted) -> Result<Vec<Field>> {
    let mut fields = Vec::new();
    let is_collection = |tree: &Tree, node| tree.shape(node) != Shape::Scalar;
    editor.walk(id, is_collection, |editor, place| {
        let tree = editor.tree();
        if place.key().is_some_and(|key| CONTAINERS.iter().any(|name| tree.is_named(key, name))) {
            for (index, item) in tree.items(place.node).enumerate() {
                let image =
                    tree.get(item, "image").filter(|&node| tree.text(node).is_some_and(|text| is_wanted(tree, &text)));
                if let Some(node) = image {
                    place.insist_on_unique_keys(tree)?;
                    tree.get_unique(item, "image")?;
                    fields.push(place.field(tree).child(Step::Index(index)).child(Step::key("image")).pinned_to(node));
                }
            }
        }
        Ok(Next::Children)
    })?;
    Ok(fields)
}
