//! Finds the images of a resource, at any depth and in the documents in its strings.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::form::{Form, KEYS, Part, Parts, text};
use super::mention::{names_in, split_names_in};
use super::reference::Reference;
use crate::edit::{Editor, Field, Next, Place};
use crate::krm::image::Image;
use crate::krm::{ResourceId, Result};
use crate::yaml::{NodeId, NotEmbedded, Shape, Step, Style, Tree, Words};

/// A label may be called `image`, and cannot hold a tag.
const LABELS: [&str; 6] = ["labels", "selector", "matchLabels", "commonLabels", "podLabels", "nodeSelector"];
/// Prose, and a record of the past.
const NO_DOCUMENTS: [&str; 2] = ["description", "kubectl.kubernetes.io/last-applied-configuration"];

/// A place that spells an image.
pub(super) struct Spot {
    /// The mapping that has the form's fields, or the JSON patch whose operations do.
    pub holder: Field,
    pub form: Form,
    pub image: Reference,
    /// What a kustomization's entry looks for.
    pub entry_name: Option<SmolStr>,
}

impl Spot {
    /// A write there reaches the part's aliases.
    pub fn field(&self, part: Part) -> Field {
        match part.operation {
            Some(index) => self.holder.child(Step::Index(index as usize)).child(Step::key("value")),
            None => self.holder.child(Step::key(part.key)),
        }
        .pinned_to(part.node)
    }

    /// For messages.
    pub fn main_field(&self) -> Field {
        self.form.parts().next().map_or_else(|| self.holder.clone(), |part| self.field(part))
    }
}

pub(super) struct Finder<'w> {
    is_wanted: &'w dyn Fn(&str) -> bool,
    /// Every wanted name holds one of these.
    pub words: Rc<Words<'w>>,
    /// A config's entries say what to do; they are not for another config to change.
    pub skips_configs: bool,
    pub spots: Vec<Spot>,
    /// The other strings that name a wanted image.
    pub mentions: Vec<Field>,
}

impl<'w> Finder<'w> {
    /// `is_wanted` is asked about each image's name.
    pub fn new(is_wanted: &'w dyn Fn(&str) -> bool) -> Self {
        Self { is_wanted, words: Rc::default(), skips_configs: false, spots: Vec::new(), mentions: Vec::new() }
    }

    pub fn search(&mut self, editor: &mut Editor, id: ResourceId) -> Result<()> {
        let in_kustomization = editor.package().resource(id).is_kustomizes_own();
        let words = self.words.clone();
        let may_hold_one = |tree: &Tree, node| {
            tree.may_hold(node, &words) && tree.text(node).is_none_or(|text| text.contains([':', '/']))
        };
        editor.walk(id, may_hold_one, |editor, place| {
            let tree = editor.tree();
            match tree.shape(place.node) {
                _ if tree.is_alias(place.node) => Ok(Next::Skip),
                Shape::Map => self.in_map(tree, place, in_kustomization),
                Shape::List => self.in_patch(tree, place).map(|()| Next::Children),
                Shape::Scalar => self.in_string(editor, place),
            }
        })
    }

    fn in_map(&mut self, tree: &Tree, place: &Place, in_kustomization: bool) -> Result<Next> {
        let map = place.node;
        let [kind, names @ ..] = tree.get_each(map, ["kind", "image", "repository", "repo", "reference", "name"]);
        if self.skips_configs && kind.and_then(|kind| tree.text(kind)).is_some_and(|kind| kind == "SetImages") {
            return Ok(Next::Skip);
        }
        if names.iter().any(Option::is_some) {
            let nodes = tree.get_each(map, KEYS);
            let parts: Parts =
                std::array::from_fn(|at| Some(Part { key: KEYS[at], node: nodes[at]?, operation: None }));
            self.take(tree, place, &parts, in_kustomization, &|| key_above(tree, map))?;
        }
        Ok(Next::Children)
    }

    /// The operations of a JSON patch that write the fields of one mapping stand for that mapping.
    fn in_patch(&mut self, tree: &Tree, place: &Place) -> Result<()> {
        if tree.items(place.node).next().is_none_or(|first| tree.get(first, "op").is_none()) {
            return Ok(());
        }
        let (mut maps, mut latest) = (Vec::<(String, Parts)>::new(), FxHashMap::default());
        for (index, operation) in (0..).zip(tree.items(place.node)) {
            let (Some(path), Some(node)) = (tree.get_text(operation, "path"), tree.get(operation, "value")) else {
                continue;
            };
            let (parent, key) = path.rsplit_once('/').unwrap_or_default();
            let Some(at) = KEYS.iter().position(|known| *known == key) else { continue };
            let is_test = tree.get_text(operation, "op").is_some_and(|op| op == "test");
            let position = latest.entry((parent.to_string(), is_test)).or_insert(maps.len());
            if maps.get(*position).is_none_or(|(_, parts)| parts[at].is_some()) {
                *position = maps.len();
                maps.push((last_key(parent).into(), Parts::default()));
            }
            maps[*position].1[at] = Some(Part { key: KEYS[at], node, operation: Some(index) });
        }
        maps.iter().try_for_each(|(under, parts)| self.take(tree, place, parts, false, &|| under.clone()))
    }

    fn take(
        &mut self,
        tree: &Tree,
        place: &Place,
        parts: &Parts,
        in_kustomization: bool,
        under: &dyn Fn() -> String,
    ) -> Result<()> {
        for form in Form::of(tree, parts, in_kustomization, under).into_iter().flatten() {
            let image = form.read(tree);
            let entry_name = match form {
                Form::Entry(entry) => Some(SmolStr::from(Image::split(&text(tree, entry.name)).name)),
                _ => None,
            };
            let is_wanted = (self.is_wanted)(&image.name) || entry_name.as_deref().is_some_and(self.is_wanted);
            if is_wanted && (image.has_version() || !LABELS.contains(&under().as_str())) {
                place.insist_on_unique_keys(tree)?;
                for part in form.parts().filter(|part| part.operation.is_none()) {
                    tree.get_unique(place.node, part.key)?;
                }
                self.spots.push(Spot { holder: place.field(tree), form, image, entry_name });
            }
        }
        Ok(())
    }

    fn in_string(&mut self, editor: &mut Editor, place: &Place) -> Result<Next> {
        let (tree, node) = (editor.tree(), place.node);
        let is_under = |keys: &[&str]| place.key().is_some_and(|key| keys.iter().any(|name| tree.is_named(key, name)));
        let (Some(text), false) = (tree.text(node), is_under(&NO_DOCUMENTS)) else { return Ok(Next::Skip) };
        let is_image = is_under(&["image"]) && !text.contains([' ', '\n', '"']);
        let is_annotation = || place.field(tree).path.iter().any(|step| step.as_key() == Some("annotations"));
        let is_name =
            text.contains('/') && !text.contains([':', ' ', '\n']) && (self.is_wanted)(&text) && !is_annotation();
        let is_mentioned = !is_image && (is_name || names_in(&text).any(|image| (self.is_wanted)(image.name)));
        let may_be_document = tree.style(node) != Style::Plain
            && (is_mentioned || ["mage", "repo", "newTag"].iter().any(|word| text.contains(word)));
        let is_split = may_be_document && split_names_in(&text).any(self.is_wanted);
        match may_be_document.then(|| editor.embedded(node)) {
            Some(Ok(root)) => return Ok(Next::Inside(root)),
            Some(Err(NotEmbedded::Limit(error))) if is_mentioned => return Err(error.into()),
            _ if is_mentioned || is_split => self.mentions.push(place.field(editor.tree())),
            _ => {}
        }
        Ok(Next::Skip)
    }
}

/// The key that a mapping, or its list, stands under; for a patch's value, the key that it goes to.
fn key_above(tree: &Tree, map: NodeId) -> String {
    let mut steps = tree.holders(map).zip(tree.holders(map).skip(1));
    let Some((key, holder)) = steps.find_map(|(child, holder)| Some((tree.text(tree.key_of(child)?)?, holder))) else {
        return String::new();
    };
    match (key == "value").then(|| tree.get_text(holder, "path")).flatten() {
        Some(path) => last_key(&path).into(),
        None => key.into(),
    }
}

fn last_key(pointer: &str) -> &str {
    pointer.rsplit('/').find(|token| *token != "-" && token.parse::<usize>().is_err()).unwrap_or_default()
}
