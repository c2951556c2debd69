//! One place where a document has an image.

use smol_str::SmolStr;

use super::forms::{Role, Syntax};
use super::image_fields::Spelling;
use super::named_values::{Address, Part};
use crate::edit::Field;
use crate::functions::images::reference::Reference;
use crate::yaml::Step;

/// A place that spells an image.
pub struct Occurrence {
    /// The mapping or list that has the parts.
    pub holder: Field,
    pub spelling: Spelling,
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
        self.spelling.form.syntax
    }

    /// The image's name, after the one that its entry looks for.
    pub fn names(&self) -> impl Iterator<Item = &SmolStr> {
        self.selector.iter().map(|selector| &selector.name).chain([&self.image.name])
    }

    /// The field of a part. A write to it reaches the part's aliases.
    pub fn field(&self, part: &Part) -> Field {
        match part.address {
            Address::Key => self.field_for_key(&part.key),
            Address::Value => self.holder.child(Step::key("value")),
            Address::Item(index) => self.holder.child(Step::Index(index)),
            Address::ValueOfItem(index) => self.holder.child(Step::Index(index)).child(Step::key("value")),
        }
        .pinned_to(part.node)
    }

    /// A field of the mapping, which need not exist.
    pub fn field_for_key(&self, key: &str) -> Field {
        match key.strip_prefix("ref.") {
            Some(inner) => self.holder.child(Step::key("ref")).child(Step::key(inner)),
            None => self.holder.child(Step::key(key)),
        }
    }

    /// The field that messages point to.
    pub fn main_field(&self) -> Field {
        let part = [Role::Tag, Role::Name, Role::Digest].into_iter().find_map(|role| self.spelling.get(role));
        part.map_or_else(|| self.holder.clone(), |part| self.field(part))
    }

    /// Whether it is a container's image, which a kustomization's entry would reach.
    pub fn is_container(&self) -> bool {
        let [.., Step::Key(list), Step::Index(_)] = &self.holder.path[..] else { return false };
        (list == "containers" || list == "initContainers")
            && self.spelling.is_whole
            && self.spelling.get(Role::Name).is_some_and(|name| name.key == "image")
            && !self.holder.path.contains(&Step::Inside)
    }
}
