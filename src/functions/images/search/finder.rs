//! Finds the images of a resource, at any depth and in the documents in its strings.

use std::rc::Rc;

use super::forms::may_hold_name;
use super::image_fields::ImageFields;
use super::mentions::{PROSE_KEYS, images_in, split_names_in};
use super::named_values::NamedValues;
use super::occurrence::{Layering, Occurrence};
use crate::diagnostic::Result;
use crate::edit::{Cursor, Editor, Field, WalkAction};
use crate::functions::images::reference::is_address;
use crate::krm::ResourceId;
use crate::yaml::{NotEmbedded, Shape, Style, Tree, WordFilter};

/// The keys of mappings of labels. A label may be called `image`, but cannot hold a tag.
const LABELS: [&str; 6] = ["labels", "selector", "matchLabels", "commonLabels", "podLabels", "nodeSelector"];

/// A search for the images with wanted names, which collects its results over any number of resources.
pub struct ImageFinder<'w> {
    is_wanted: &'w dyn Fn(&str) -> bool,
    /// Words of which every wanted name holds one. A subtree whose text has none of them is skipped.
    pub words: Rc<WordFilter<'w>>,
    /// Whether to skip `SetImages` configs, so that one config does not rewrite the entries of another.
    pub skips_configs: bool,
    pub found: Vec<Occurrence>,
    /// The strings that may name a wanted image.
    pub mentions: Vec<Field>,
}

impl<'w> ImageFinder<'w> {
    /// Starts a search for the images whose name passes `is_wanted`.
    pub fn new(is_wanted: &'w dyn Fn(&str) -> bool) -> Self {
        Self { is_wanted, words: Rc::default(), skips_configs: false, found: Vec::new(), mentions: Vec::new() }
    }

    /// Adds the images of one resource to `found`, and the other strings that name one to `mentions`.
    pub fn search(&mut self, editor: &mut Editor, id: ResourceId) -> Result<()> {
        let in_kustomization = editor.resources().resource(id).is_kustomization();
        let words = self.words.clone();
        let may_hold_one = |tree: &Tree, node| {
            tree.may_contain(node, &words) && tree.text(node).is_none_or(|text| text.contains([':', '/']))
        };
        editor.walk(id, may_hold_one, |editor, cursor| {
            let tree = editor.tree();
            match tree.shape(cursor.node) {
                _ if tree.is_alias(cursor.node) => Ok(WalkAction::Skip),
                Shape::Map => self.in_mapping(tree, cursor, in_kustomization),
                Shape::List => {
                    for values in NamedValues::all_in_list(tree, cursor.node) {
                        self.in_named_values(&values, cursor)?;
                    }
                    Ok(WalkAction::Children)
                }
                Shape::Scalar => self.in_string(editor, cursor),
            }
        })
    }

    fn in_mapping(&mut self, tree: &Tree, cursor: &Cursor, in_kustomization: bool) -> Result<WalkAction> {
        if self.skips_configs && tree.get_text(cursor.node, "kind").is_some_and(|kind| kind == "SetImages") {
            return Ok(WalkAction::Skip);
        }
        // Through `<<`, a short mapping can have any number of fields.
        if tree.may_have_merge_keys() {
            tree.budget.charge(tree.entries(cursor.node).count())?;
        }
        // Most mappings only lie on the way to an image, so a cheap test comes before their values are read.
        let may_name_one = |(key, value)| {
            tree.shape(value) == Shape::Scalar
                && tree.may_contain(value, &self.words)
                && tree.text(key).is_some_and(|key| may_hold_name(&key) || key == "newName")
        };
        if tree.entries(cursor.node).any(may_name_one) {
            let mut values = NamedValues::of_mapping(tree, cursor.node);
            values.in_kustomization = in_kustomization;
            self.in_named_values(&values, cursor)?;
        }
        if cursor.key().is_some_and(|key| tree.is_named(key, "value"))
            && let Some(variable) = NamedValues::of_variable(tree, cursor.node)
        {
            self.in_named_values(&variable, cursor)?;
        }
        Ok(WalkAction::Children)
    }

    fn in_named_values(&mut self, values: &NamedValues, cursor: &Cursor) -> Result<()> {
        let tree = values.tree;
        for fields in ImageFields::find_all(values) {
            let image = fields.read(tree);
            let selector = fields.selector(tree);
            let is_wanted = selector.iter().chain([&image]).any(|image| (self.is_wanted)(&image.name));
            if !is_wanted || (!image.has_version() && LABELS.contains(&values.parent_key())) {
                continue;
            }
            cursor.ensure_unique_keys(tree)?;
            for (_, part) in &fields.parts {
                if let (Some(key), Some(map)) = (tree.key_of(part.node), tree.ancestors(part.node).nth(1)) {
                    tree.ensure_unique(map, key)?;
                }
            }
            let parent = cursor.field(tree);
            let selector = selector.map(Box::new);
            self.found.push(Occurrence { parent, fields, image, selector, layering: Layering::default() });
        }
        Ok(())
    }

    /// Descends into a string that holds a document, or else records the string if it mentions a wanted image.
    fn in_string(&mut self, editor: &mut Editor, cursor: &Cursor) -> Result<WalkAction> {
        let tree = editor.tree();
        let node = cursor.node;
        let is_under = |keys: &[&str]| cursor.key().is_some_and(|key| keys.iter().any(|name| tree.is_named(key, name)));
        let Some(text) = tree.text(node) else { return Ok(WalkAction::Skip) };
        if is_under(&["image"]) && !text.contains([' ', '\n', '"']) {
            return Ok(WalkAction::Skip);
        }
        let mut may_name_one = false;
        let mut names_one = false;
        for image in images_in(&text).filter(|image| (self.is_wanted)(&image.name)) {
            may_name_one = true;
            names_one |= image.has_version() && !is_address(&image);
        }
        let may_be_document = tree.style(node) != Style::Plain
            && !is_under(&PROSE_KEYS)
            && (may_name_one || ["mage", "MAGE", "repo", "newTag"].iter().any(|word| text.contains(word)));
        may_name_one |= may_be_document && split_names_in(&text).any(self.is_wanted);
        match may_be_document.then(|| editor.embedded(node)) {
            Some(Ok(root)) => return Ok(WalkAction::Inside(root)),
            Some(Err(NotEmbedded::Limit(error))) if names_one => return Err(error.into()),
            _ if may_name_one => self.mentions.push(cursor.field(editor.tree())),
            _ => {}
        }
        Ok(WalkAction::Skip)
    }
}
