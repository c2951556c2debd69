//! The table of the forms that an image takes among named values, such as `image` alone or `repository` with `tag`.

use super::named_values::{NamedValue, NamedValues, Notation, fold_key};
use crate::functions::images::reference::{Reference, is_address};

pub const OCI_SCHEME: &str = "oci://";

/// One set of keys that together hold an image.
pub struct Form {
    pub syntax: Syntax,
    /// The keys that may hold the name. A leading `*` matches any prefix, and then case and punctuation are ignored.
    pub name: &'static [&'static str],
    /// The keys of the other parts, in order of precedence. A `*` stands for the prefix that the name's key has.
    pub parts: &'static [(FieldRole, &'static [&'static str])],
    pub without_tag: WithoutTag,
    /// A further condition on the values, and on the one among them that holds the name.
    pub applies: fn(&NamedValues, &NamedValue) -> bool,
}

impl Form {
    /// Returns whether the form's keys have no `*`.
    pub fn has_fixed_keys(&self) -> bool {
        !self.name.iter().any(|key| key.starts_with('*'))
    }
}

/// The convention that a form follows, which decides how its parts are read and written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// One string, or several that a Helm chart or an operator joins.
    Values,
    /// An item of a kustomization's `images`, or a config of the same shape.
    KustomizeEntry,
    /// `[OLD=]NEW`, as `kustomize edit set image` takes it.
    ArgoOverride,
    /// Flux's OCIRepository.
    OciRepository,
    /// Flux's ImageRepository, which lists an image's tags and refuses an image that has one.
    ImageRepository,
    /// A Kptfile's step, whose `tag` replaces the tag and the digest in its `image`.
    KptStep,
}

/// The part of an image that a field holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FieldRole {
    Name,
    Registry,
    NewName,
    Tag,
    TagSuffix,
    Digest,
    /// A switch that tells the chart to print the digest.
    UseDigest,
    /// A digest under a key that the table lacks.
    UnknownDigest,
    /// A field that repeats the tag of a whole image, and does not decide what runs.
    RepeatedTag,
}

/// The meaning of a name that has no tag, either in its own text or in a field beside it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WithoutTag {
    /// The value is not an image of this form.
    NoImage,
    /// A new tag goes after the name, in the same string.
    Append,
    /// A new tag gets a field of its own.
    AddField,
    /// The tag is given elsewhere, so only the name can change.
    NameOnly,
}

const TAG: &[&str] = &["tag", "imageTag", "version"];
const DIGEST: &[&str] = &["digest", "imageDigest", "sha", "sha256"];
const USE_DIGEST: &[&str] = &["useDigest"];
/// The keys of the tag for a name such as `workerImage`, whose stem `worker` takes the place of the `*`.
const STEM_TAG: &[&str] = &["*imagetag", "*imageversion", "*defaultimageversion", "*tag", "*version"];
const STEM_DIGEST: &[&str] = &["*imagedigest", "*imagesha"];

/// All forms, each below an example. A name belongs to the first form that fits it.
pub static FORMS: &[Form] = &[
    // image: shop/web, in an ImageRepository
    Form {
        syntax: Syntax::ImageRepository,
        name: &["image"],
        parts: &[],
        without_tag: WithoutTag::NameOnly,
        applies: |values, _| values.is_in_kind("ImageRepository"),
    },
    // {image: shop/fn, tag: v1}, in a Kptfile
    Form {
        syntax: Syntax::KptStep,
        name: &["image"],
        parts: &[(FieldRole::Tag, &["tag"])],
        without_tag: WithoutTag::NoImage,
        applies: |values, _| {
            values.get("tag").is_some_and(|tag| !tag.text(values.tree).is_empty())
                && ["mutators", "validators"].contains(&values.parent_key())
        },
    },
    // image: shop/web:1.4, or {registry: shop, image: web, tag: "1.4"}
    Form {
        syntax: Syntax::Values,
        name: &["image"],
        parts: &[
            (FieldRole::Registry, &["registry", "repository", "repo"]),
            (FieldRole::Tag, &["tag", "imageTag", "imageVersion", "defaultImageVersion", "image_tag", "version"]),
            (FieldRole::Digest, DIGEST),
            (FieldRole::UseDigest, USE_DIGEST),
        ],
        without_tag: WithoutTag::Append,
        applies: |_, _| true,
    },
    // image: {repository: shop/web, version: "1.4"}
    Form {
        syntax: Syntax::Values,
        name: &["repository", "repo"],
        parts: &[
            (FieldRole::Registry, &["registry"]),
            (FieldRole::Tag, TAG),
            (FieldRole::Digest, DIGEST),
            (FieldRole::UseDigest, USE_DIGEST),
        ],
        without_tag: WithoutTag::AddField,
        applies: |values, _| is_under_image(values),
    },
    // {repository: shop/web, tag: "1.4"}
    Form {
        syntax: Syntax::Values,
        name: &["repository", "repo"],
        parts: &[
            (FieldRole::Registry, &["registry"]),
            (FieldRole::Tag, &["tag", "imageTag"]),
            (FieldRole::Digest, DIGEST),
            (FieldRole::UseDigest, USE_DIGEST),
        ],
        without_tag: WithoutTag::AddField,
        applies: |values, _| values.has_any(&["tag", "imageTag", "digest"]),
    },
    // image: {reference: shop/web:1.4}, as in an image volume
    Form {
        syntax: Syntax::Values,
        name: &["reference"],
        parts: &[],
        without_tag: WithoutTag::Append,
        applies: |values, _| is_under_image(values),
    },
    // {name: web, newName: shop/web, newTag: "1.4"}
    Form {
        syntax: Syntax::KustomizeEntry,
        name: &["name"],
        parts: &[
            (FieldRole::NewName, &["newName"]),
            (FieldRole::Tag, &["newTag"]),
            (FieldRole::Digest, &["digest"]),
            (FieldRole::TagSuffix, &["tagSuffix"]),
        ],
        without_tag: WithoutTag::AddField,
        applies: is_entry,
    },
    // image: {name: shop/web, tag: "1.4"}. Charts differ on whether `name` goes after a `repository`,
    // so the repository may be an image by a form above too.
    Form {
        syntax: Syntax::Values,
        name: &["name"],
        parts: &[
            (FieldRole::Registry, &["repository", "repo", "registry"]),
            (FieldRole::Tag, TAG),
            (FieldRole::Digest, DIGEST),
            (FieldRole::UseDigest, USE_DIGEST),
        ],
        without_tag: WithoutTag::NoImage,
        applies: |values, name| {
            let name = name.text(values.tree);
            let repeats_name = |repository: &NamedValue| repository.text(values.tree).rsplit('/').next() == Some(&name);
            (name.contains(':') || values.has_any(TAG))
                && is_under_image(values)
                && !values.get("repository").or(values.get("repo")).is_some_and(repeats_name)
        },
    },
    // {url: oci://example.com/charts/web, ref: {tag: 1.4.0}}. Flux prefers `semver` to `tag`.
    Form {
        syntax: Syntax::OciRepository,
        name: &["url"],
        parts: &[(FieldRole::Tag, &["ref.semver", "ref.tag"]), (FieldRole::Digest, &["ref.digest"])],
        without_tag: WithoutTag::AddField,
        applies: |values, url| {
            url.text(values.tree).starts_with(OCI_SCHEME)
                && (values.has_any(&["ref.semver", "ref.tag", "ref.digest"]) || values.is_in_kind("OCIRepository"))
        },
    },
    // kustomize: {images: [web=shop/web:1.4]}, in Argo CD
    Form {
        syntax: Syntax::ArgoOverride,
        name: &["images"],
        parts: &[],
        without_tag: WithoutTag::Append,
        applies: |values, _| values.notation == Notation::ArgoOverride,
    },
    // initImage: busybox, beside a `tag` that may be its own or another image's
    Form {
        syntax: Syntax::Values,
        name: &["*image"],
        parts: &[(FieldRole::Tag, STEM_TAG), (FieldRole::Digest, STEM_DIGEST)],
        without_tag: WithoutTag::NameOnly,
        applies: |values, name| values.has_any(TAG) && is_current_key(name),
    },
    // --helper-image=shop/web:1.4, WORKER_IMAGE or sidecarImage
    Form {
        syntax: Syntax::Values,
        name: &["*image"],
        parts: &[(FieldRole::Tag, STEM_TAG), (FieldRole::Digest, STEM_DIGEST)],
        without_tag: WithoutTag::Append,
        // REDIS_FOR_IMAGE names a service for images, and not an image.
        applies: |values, name| {
            is_current_key(name) && !(fold_key(&name.key).ends_with("forimage") && holds_address(values, name))
        },
    },
    // imageName: shop/web:1.4, or {imageName: shop/web, imageTag: "1.4"}
    Form {
        syntax: Syntax::Values,
        name: &["*imagename", "*imagerepository", "*imagerepo"],
        parts: &[
            (FieldRole::Registry, &["*imageregistry", "*imagerepository"]),
            (FieldRole::Tag, STEM_TAG),
            (FieldRole::Digest, STEM_DIGEST),
        ],
        without_tag: WithoutTag::NameOnly,
        applies: |_, name| is_current_key(name),
    },
    // imageRef: shop/web:1.4
    Form {
        syntax: Syntax::Values,
        name: &["*imageref", "*imagereference", "*imageurl", "*imageuri"],
        parts: &[],
        without_tag: WithoutTag::NoImage,
        applies: |values, name| is_current_key(name) && !holds_address(values, name),
    },
    // RELATED_IMAGE_WEB=shop/web:1.4, but not IMAGE_SERVER=web:8080
    Form {
        syntax: Syntax::Values,
        name: &["*"],
        parts: &[],
        without_tag: WithoutTag::NoImage,
        applies: |values, name| {
            (values.notation == Notation::Variables || name.key.contains("IMAGE"))
                && is_current_key(name)
                && !holds_address(values, name)
        },
    },
];

/// Returns whether any form may take its name from this key.
pub fn may_hold_name(key: &str) -> bool {
    contains_image_word(key) || FORMS.iter().any(|form| form.name.contains(&key))
}

/// Returns whether the key has the word "image", as every key must that a `*` is to match.
pub fn contains_image_word(key: &str) -> bool {
    key.as_bytes().windows(5).any(|word| word.eq_ignore_ascii_case(b"image"))
}

/// Returns whether the values stand under a key such as `image` or `initImage`, and have no `image` of their own.
fn is_under_image(values: &NamedValues) -> bool {
    values.get("image").is_none() && values.parent_key().to_ascii_lowercase().ends_with("image")
}

/// Returns whether the values have the shape of an item of a kustomization's `images`.
fn is_entry(values: &NamedValues, _name: &NamedValue) -> bool {
    let may_be_entry = values.in_kustomization || values.has_any(&["newName", "digest"]);
    (values.get("newTag").is_some() || (may_be_entry && is_kustomize_entry(values)))
        && !values.has_any(&["image", "repository", "repo", "reference"])
        && !values.has_any(TAG)
}

/// Returns whether an entry is kustomize's, rather than a config of the kpt catalog's function.
pub fn is_kustomize_entry(values: &NamedValues) -> bool {
    ["images", "imageTag"].contains(&values.parent_key())
}

/// Returns false for a key such as OpenShift's `lastTriggeredImage`, which records the past and does not decide what
/// runs.
fn is_current_key(name: &NamedValue) -> bool {
    let key = fold_key(name.key.rsplit('/').next().unwrap_or_default());
    !["last", "previous", "old", "original"].iter().any(|word| key.starts_with(word))
}

/// Returns whether the value is more likely a host with a port, as in `redis:6379` or `redis:grpc`, than an image.
fn holds_address(values: &NamedValues, name: &NamedValue) -> bool {
    let image = Reference::parse(&name.text(values.tree));
    let is_version = image.tag == "latest"
        || image.tag.contains('.')
        || image.tag.trim_start_matches('v').starts_with(|first: char| first.is_ascii_digit());
    // By the Operator Framework's convention, a RELATED_IMAGE variable always holds an image.
    let has_port_name =
        !is_version && !image.name.contains('/') && image.digest.is_empty() && !name.key.starts_with("RELATED_IMAGE");
    is_address(&image) || (has_port_name && !image.has_placeholder_version())
}
