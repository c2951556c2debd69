//! The ways in which the fields of one mapping spell an image.

use std::borrow::Cow;

use super::reference::Reference;
use crate::krm::image::Image;
use crate::yaml::{NodeId, Shape, Tree};

/// In the order of the fields that [`Form::of`] takes apart.
pub(super) const KEYS: [&str; 13] = [
    "image",
    "repository",
    "repo",
    "reference",
    "name",
    "registry",
    "tag",
    "imageTag",
    "version",
    "digest",
    "sha",
    "newName",
    "newTag",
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
    /// A mapping may spell two images. `under` gives the key that it stands under.
    pub fn of(tree: &Tree, parts: &Parts, in_kustomization: bool, under: &dyn Fn() -> String) -> [Option<Self>; 2] {
        let [image, repository, repo, reference, name, rest @ ..] = *parts;
        let [registry, tag, image_tag, version, digest, sha, new_name, new_tag] = rest;
        let (repository, tag) = (repository.or(repo), tag.or(image_tag));
        let scalar = |part: Option<Part>| part.filter(|part| tree.shape(part.node) == Shape::Scalar);
        let filled = |part: Option<Part>| part.filter(|&part| !text(tree, part).is_empty());
        let has_version = |part: Part| Reference::of(&text(tree, part)).has_version();

        // Most mappings that come here only have a `name`.
        if image.is_none() && repository.is_none() && reference.is_none() && tag.or(version).is_none() {
            let may_be_entry = in_kustomization || new_name.is_some() || digest.is_some();
            let is_entry = new_tag.is_some() || (may_be_entry && ["images", "imageTag"].contains(&under().as_str()));
            match filled(name) {
                Some(name) if is_entry => return [Some(Self::Entry(Entry { name, new_name, new_tag, digest })), None],
                Some(name) if text(tree, name).contains(':') => {}
                _ => return [None; 2],
            }
        }
        // A shorter one is a commit's.
        let sha = scalar(sha).filter(|&sha| matches!(text(tree, sha).len(), 0 | 64..));
        let form = |registry, name, tag| match has_version(name) {
            true => Self::Whole(name),
            false => Self::Split(Split { registry: scalar(registry), name, tag, digest: scalar(digest), sha }),
        };
        let [image, repository, reference, name] = [image, repository, reference, name].map(filled);
        if let Some(image) = image {
            let prefix = scalar(registry).or(repository);
            return match (tag.or(version.filter(|_| prefix.is_some())), repository) {
                (Some(tag), _) if !has_version(image) => [Some(form(prefix, image, Some(tag))), None],
                (_, Some(other)) if tag.is_some() => [Some(Self::Whole(image)), Some(form(registry, other, tag))],
                _ => [Some(Self::Whole(image)), None],
            };
        }
        if !under().to_ascii_lowercase().ends_with("image") {
            return [repository.filter(|_| tag.or(digest).is_some()).map(|name| form(registry, name, tag)), None];
        }
        let tag = tag.or(version);
        // Charts differ on whether a `name` goes after the `repository`, so either reading is offered.
        let is_last_part = |name| text(tree, repository).rsplit('/').next() == Some(&text(tree, name));
        let name = name.filter(|&name| has_version(name) || (tag.is_some() && !is_last_part(name)));
        let own = repository.map(|name| form(registry, name, tag)).or(reference.map(Self::Whole));
        [own, name.map(|name| form(repository.or(registry), name, tag))]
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
