//! One place where a document has an image.

use smol_str::SmolStr;

use super::forms::{FieldRole, Syntax};
use super::image_fields::ImageFields;
use super::named_values::NamedValue;
use crate::edit::Field;
use crate::functions::images::reference::Reference;
use crate::yaml::{NodeId, Step};

/// An image in a document, with the fields that hold its parts.
pub struct Occurrence {
    /// The mapping or list that holds the parts.
    pub parent: Field,
    pub fields: ImageFields,
    pub image: Reference,
    /// The image that a kustomization's entry or an Argo CD override looks for.
    pub selector: Option<Box<Reference>>,
    pub layering: Layering,
}

/// How an image in Helm's values relates to the other values of an Argo CD Application.
#[derive(Default)]
pub struct Layering {
    /// Whether values of lower precedence have a field for the tag.
    pub inherits_tag: bool,
    /// Whether values of lower precedence have a field for the digest.
    pub inherits_digest: bool,
    /// Whether values of higher precedence give another version.
    pub is_overridden: bool,
    /// The other names that values of higher precedence give the image, one for each Application that does so.
    pub name_overrides: Vec<NameOverride>,
}

/// A Helm value or parameter that replaces an image's name, and may leave its version to the values below.
pub struct NameOverride {
    pub name: SmolStr,
    pub field: Field,
    pub node: NodeId,
    /// Whether the name is that of a copy of the image, which has the same versions.
    pub is_mirror: bool,
    /// Whether the override comes with a tag of its own, in its layer or a later one.
    pub has_tag: bool,
    /// Whether the override comes with a digest field of its own, in its layer or a later one.
    pub has_digest: bool,
}

impl Occurrence {
    pub fn syntax(&self) -> Syntax {
        self.fields.form.syntax
    }

    /// Returns the name that the image's entry looks for, if it is in one, and then the image's own name.
    pub fn names(&self) -> impl Iterator<Item = &SmolStr> {
        self.selector.iter().map(|selector| &selector.name).chain([&self.image.name])
    }

    /// Returns the field of a part. A write to that field reaches the part's aliases.
    pub fn field(&self, part: &NamedValue) -> Field {
        part.field_in(&self.parent)
    }

    /// Returns the field that messages point to: the tag's, or else the name's.
    pub fn main_field(&self) -> Field {
        let part =
            [FieldRole::Tag, FieldRole::Name, FieldRole::Digest].into_iter().find_map(|role| self.fields.get(role));
        part.map_or_else(|| self.parent.clone(), |part| self.field(part))
    }

    /// Returns whether this is an entry of its document's own `images`.
    pub fn is_top_level_entry(&self) -> bool {
        self.syntax() == Syntax::KustomizeEntry && self.parent.path.len() == 2
    }

    /// Returns whether this is a container's `image`, which a kustomization's entry can override.
    pub fn is_container(&self) -> bool {
        let [.., Step::Key(list), Step::Index(_)] = &self.parent.path[..] else { return false };
        (list == "containers" || list == "initContainers")
            && self.fields.is_whole
            && self.fields.get(FieldRole::Name).is_some_and(|name| name.key == "image")
            && !self.parent.path.contains(&Step::Inside)
    }
}
