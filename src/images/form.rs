//! The ways in which the fields of one mapping spell an image.

use std::borrow::Cow;

use super::reference::Reference;
use crate::krm::image::Image;
use crate::yaml::{NodeId, Shape, Tree};

/// In the order of the fields that [`Form::of`] takes apart.
pub(super) const KEYS: [&str; 12] = [
    "image",
    "repository",
    "registry",
    "tag",
    "imageTag",
    "version",
    "digest",
    "sha",
    "name",
    "newName",
    "newTag",
    "reference",
];

/// A field that holds an image, or a part of one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Part {
    pub key: &'static str,
    pub node: NodeId,
    /// Where it is the `value` of a JSON patch: the position of that operation.
    pub operation: Option<u32>,
}

pub(super) type Parts = [Option<Part>; KEYS.len()];

#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    Whole(Part),
    Split(Split),
    Entry(Entry),
}

/// As in Helm's values.
#[derive(Clone, Copy, Debug)]
pub(super) struct Split {
    pub registry: Option<Part>,
    pub name: Part,
    pub tag: Option<Part>,
    pub digest: Option<Part>,
    /// A sha256 digest without its algorithm.
    pub sha: Option<Part>,
}

/// An item of a kustomization's `images`.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub name: Part,
    pub new_name: Option<Part>,
    pub new_tag: Option<Part>,
    pub digest: Option<Part>,
}

/// Empty where it is missing or null.
pub(super) fn text(tree: &Tree, part: impl Into<Option<Part>>) -> Cow<'_, str> {
    part.into().and_then(|part| tree.text_unless_null(part.node)).unwrap_or_default()
}

impl Form {
    /// A mapping may have both an `image` and a `repository`. `under` gives the key that it stands under.
    pub fn of(tree: &Tree, parts: &Parts, in_kustomization: bool, under: &dyn Fn() -> String) -> [Option<Self>; 2] {
        let [image, repository, registry, tag, image_tag, version, digest, sha, name, new_name, new_tag, reference] =
            *parts;
        let tag = tag.or(image_tag);
        let may_be_named = in_kustomization || [tag, digest, new_name, new_tag].iter().any(Option::is_some);
        let has_no_image = image.is_none() && repository.is_none() && reference.is_none();
        if has_no_image && name.is_none_or(|name| !may_be_named && !text(tree, name).contains(':')) {
            return [None; 2];
        }
        let scalar = |part: Option<Part>| part.filter(|part| tree.shape(part.node) == Shape::Scalar);
        let filled = |part: Option<Part>| part.filter(|&part| !text(tree, part).is_empty());
        let has_version = |part: Part| Reference::of(&text(tree, part)).has_version();
        let is_under_image = || under().to_ascii_lowercase().ends_with("image");
        let split = |registry, name, tag: Option<Part>| {
            // `tag: {{ .Values.tag }}` is no text that could be replaced.
            let is_text = tag.is_none() || scalar(tag).is_some();
            let (registry, digest, sha) = (scalar(registry), scalar(digest), scalar(sha));
            is_text.then_some(Self::Split(Split { registry, name, tag, digest, sha }))
        };

        if let Some(name) = filled(name).filter(|_| has_no_image && tag.is_none()) {
            let is_listed = || ["images", "imageTag"].contains(&under().as_str());
            if new_tag.is_some() || (may_be_named && is_listed()) {
                return [Some(Self::Entry(Entry { name, new_name, new_tag, digest })), None];
            }
        }
        let of_image = filled(image).and_then(|image| {
            let prefix = scalar(registry).or(scalar(repository));
            let tag = tag.or(version.filter(|_| prefix.is_some()));
            if has_version(image) || tag.is_none() { Some(Self::Whole(image)) } else { split(prefix, image, tag) }
        });
        let other = match (filled(repository), filled(reference).or(filled(name))) {
            _ if matches!(of_image, Some(Self::Split(_))) => None,
            (Some(_), _) if tag.is_none() && digest.is_none() && !is_under_image() => None,
            (Some(name), _) if has_version(name) => Some(Self::Whole(name)),
            (Some(name), _) => split(registry, name, tag),
            (None, Some(name)) if of_image.is_none() && is_under_image() => match tag {
                _ if name.key == "reference" || has_version(name) => Some(Self::Whole(name)),
                Some(_) => split(registry, name, tag),
                None => None,
            },
            (None, _) => None,
        };
        [of_image, other]
    }

    pub fn read(&self, tree: &Tree) -> Reference {
        match *self {
            Self::Whole(part) => Reference::of(&text(tree, part)),
            Self::Split(Split { registry, name, tag, digest, sha }) => {
                let name = match (text(tree, registry), text(tree, name)) {
                    (registry, name) if registry.is_empty() => name,
                    (registry, name) => format!("{}/{name}", registry.trim_end_matches('/')).into(),
                };
                let digest = match (text(tree, digest), text(tree, sha)) {
                    (digest, sha) if sha.is_empty() || !digest.is_empty() => digest,
                    (_, sha) => format!("sha256:{}", sha.trim_start_matches("sha256:")).into(),
                };
                Reference::of_parts(&name, &text(tree, tag), &digest)
            }
            Self::Entry(Entry { name, new_name, new_tag, digest }) => {
                let new_name = Reference::of(&text(tree, new_name));
                let old_name = text(tree, name);
                let name = if new_name.name.is_empty() { Image::split(&old_name).name } else { &new_name.name };
                let own = Reference::of_parts(name, &text(tree, new_tag), &text(tree, digest));
                if own.has_version() || !new_name.has_version() { own } else { new_name }
            }
        }
    }

    pub fn parts(&self) -> impl Iterator<Item = Part> {
        let parts = match *self {
            Self::Whole(part) => [Some(part), None, None, None, None],
            Self::Split(Split { registry, name, tag, digest, sha }) => [tag, Some(name), registry, digest, sha],
            Self::Entry(Entry { name, new_name, new_tag, digest }) => [new_tag, Some(name), new_name, digest, None],
        };
        parts.into_iter().flatten()
    }
}
