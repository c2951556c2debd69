//! One place where a document has an image.

use smol_str::SmolStr;

use super::forms::{FieldRole, Syntax};
use super::image_fields::ImageFields;
use super::named_values::{NamedValue, ValuePosition};
use crate::edit::Field;
use crate::functions::images::reference::Reference;
use crate::yaml::Step;

/// A place that spells an image.
pub struct Occurrence {
    /// The mapping or list that has the parts.
    pub parent: Field,
    pub fields: ImageFields,
    pub image: Reference,
    /// The image that a kustomization's entry or an Argo CD override looks for.
    pub selector: Option<Box<Reference>>,
    pub layering: Layering,
}

/// How an image in Helm's values relates to the other values of an Argo CD Application.
#[derive(Clone, Copy, Default)]
pub struct Layering {
    /// Values of lower precedence have a field for the tag.
    pub inherits_tag: bool,
    /// Values of lower precedence have a field for the digest.
    pub inherits_digest: bool,
    /// Values of higher precedence give another version.
    pub is_overridden: bool,
}

impl Occurrence {
    pub fn syntax(&self) -> Syntax {
        self.fields.form.syntax
    }

    /// The image's name, after the one that its entry looks for.
    pub fn names(&self) -> impl Iterator<Item = &SmolStr> {
        self.selector.iter().map(|selector| &selector.name).chain([&self.image.name])
    }

    /// The field of a part. A write to it reaches the part's aliases.
    pub fn field(&self, part: &NamedValue) -> Field {
        match part.position {
            ValuePosition::Key => self.field_for_key(&part.key),
            ValuePosition::Value => self.parent.child(Step::key("value")),
            ValuePosition::Item(index) => self.parent.child(Step::Index(index)),
            ValuePosition::ValueOfItem(index) => self.parent.child(Step::Index(index)).child(Step::key("value")),
        }
        .pinned_to(part.node)
    }

    /// A field of the mapping, which need not exist.
    pub fn field_for_key(&self, key: &str) -> Field {
        match key.strip_prefix("ref.") {
            Some(inner) => self.parent.child(Step::key("ref")).child(Step::key(inner)),
            None => self.parent.child(Step::key(key)),
        }
    }

    /// The field that messages point to.
    pub fn main_field(&self) -> Field {
        let part =
            [FieldRole::Tag, FieldRole::Name, FieldRole::Digest].into_iter().find_map(|role| self.fields.get(role));
        part.map_or_else(|| self.parent.clone(), |part| self.field(part))
    }

    /// Whether it is a container's image, which a kustomization's entry would reach.
    pub fn is_container(&self) -> bool {
        let [.., Step::Key(list), Step::Index(_)] = &self.parent.path[..] else { return false };
        (list == "containers" || list == "initContainers")
            && self.fields.is_whole
            && self.fields.get(FieldRole::Name).is_some_and(|name| name.key == "image")
            && !self.parent.path.contains(&Step::Inside)
    }
}
