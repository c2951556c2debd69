//! The table of the ways in which named values spell an image.

use super::named_values::{Part, Record, Source, fold};
use crate::functions::images::reference::{Reference, is_address};

pub const OCI_SCHEME: &str = "oci://";

/// One way to spell an image.
pub struct Form {
    pub syntax: Syntax,
    /// The keys of the name. A `*` stands for any start, and makes case and punctuation not count.
    pub name: &'static [&'static str],
    /// The keys of the other parts, in order of precedence. A `*` stands for the start of the name's key.
    pub parts: &'static [(Role, &'static [&'static str])],
    pub without_tag: WithoutTag,
    /// What else must hold of the record and of the part that has the name.
    pub applies: fn(&Record, &Part) -> bool,
}

impl Form {
    /// Whether its keys have no `*`.
    pub fn has_fixed_keys(&self) -> bool {
        !self.name.iter().any(|key| key.starts_with('*'))
    }
}

/// Decides how the parts are read and written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// One string, or several that a Helm chart or an operator joins.
    Values,
    /// An item of a kustomization's `images`, or a config of the same shape.
    Entry,
    /// `[OLD=]NEW`, as `kustomize edit set image` takes it.
    Override,
    /// Flux's OCIRepository.
    Artifact,
    /// Flux's ImageRepository, which lists an image's tags and refuses an image that has one.
    Scan,
    /// A Kptfile's step, whose `tag` replaces the tag and the digest in its `image`.
    Step,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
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

/// What a name means if neither its own text nor a field beside it has a tag.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WithoutTag {
    /// It is no image of this form.
    NoImage,
    /// A tag goes after the name.
    Append,
    /// A tag gets a field of its own.
    AddField,
    /// The tag is given elsewhere, so only the name can change.
    NameOnly,
}

const TAG: &[&str] = &["tag", "imageTag", "version"];
const DIGEST: &[&str] = &["digest", "imageDigest", "sha", "sha256"];
const USE_DIGEST: &[&str] = &["useDigest"];
const STEM_TAG: &[&str] = &["*imagetag", "*imageversion", "*defaultimageversion", "*tag", "*version"];
const STEM_DIGEST: &[&str] = &["*imagedigest", "*imagesha"];

/// A name belongs to the first form that fits it.
pub static FORMS: &[Form] = &[
    // image: shop/web, in an ImageRepository
    Form {
        syntax: Syntax::Scan,
        name: &["image"],
        parts: &[],
        without_tag: WithoutTag::NameOnly,
        applies: |record, _| record.is_in_kind("ImageRepository"),
    },
    // {image: shop/fn, tag: v1}, in a Kptfile
    Form {
        syntax: Syntax::Step,
        name: &["image"],
        parts: &[(Role::Tag, &["tag"])],
        without_tag: WithoutTag::NoImage,
        applies: |record, _| {
            record.get("tag").is_some_and(|tag| !tag.text(record.tree).is_empty())
                && ["mutators", "validators"].contains(&record.parent_key())
        },
    },
    // image: shop/web:1.4, or {registry: shop, image: web, tag: "1.4"}
    Form {
        syntax: Syntax::Values,
        name: &["image"],
        parts: &[
            (Role::Registry, &["registry", "repository", "repo"]),
            (Role::Tag, &["tag", "imageTag", "imageVersion", "defaultImageVersion", "image_tag", "version"]),
            (Role::Digest, DIGEST),
            (Role::UseDigest, USE_DIGEST),
        ],
        without_tag: WithoutTag::Append,
        applies: |_, _| true,
    },
    // image: {repository: shop/web, version: "1.4"}
    Form {
        syntax: Syntax::Values,
        name: &["repository", "repo"],
        parts: &[
            (Role::Registry, &["registry"]),
            (Role::Tag, TAG),
            (Role::Digest, DIGEST),
            (Role::UseDigest, USE_DIGEST),
        ],
        without_tag: WithoutTag::AddField,
        applies: |record, _| is_under_image(record),
    },
    // {repository: shop/web, tag: "1.4"}
    Form {
        syntax: Syntax::Values,
        name: &["repository", "repo"],
        parts: &[
            (Role::Registry, &["registry"]),
            (Role::Tag, &["tag", "imageTag"]),
            (Role::Digest, DIGEST),
            (Role::UseDigest, USE_DIGEST),
        ],
        without_tag: WithoutTag::AddField,
        applies: |record, _| record.has_any(&["tag", "imageTag", "digest"]),
    },
    // image: {reference: shop/web:1.4}, as in an image volume
    Form {
        syntax: Syntax::Values,
        name: &["reference"],
        parts: &[],
        without_tag: WithoutTag::Append,
        applies: |record, _| is_under_image(record),
    },
    // {name: web, newName: shop/web, newTag: "1.4"}
    Form {
        syntax: Syntax::Entry,
        name: &["name"],
        parts: &[
            (Role::NewName, &["newName"]),
            (Role::Tag, &["newTag"]),
            (Role::Digest, &["digest"]),
            (Role::TagSuffix, &["tagSuffix"]),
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
            (Role::Registry, &["repository", "repo", "registry"]),
            (Role::Tag, TAG),
            (Role::Digest, DIGEST),
            (Role::UseDigest, USE_DIGEST),
        ],
        without_tag: WithoutTag::NoImage,
        applies: |record, name| {
            let name = name.text(record.tree);
            let repeats_name = |repository: &Part| repository.text(record.tree).rsplit('/').next() == Some(&name);
            (name.contains(':') || record.has_any(TAG))
                && is_under_image(record)
                && !record.get("repository").or(record.get("repo")).is_some_and(repeats_name)
        },
    },
    // {url: oci://example.com/charts/web, ref: {tag: 1.4.0}}. Flux prefers `semver` to `tag`.
    Form {
        syntax: Syntax::Artifact,
        name: &["url"],
        parts: &[(Role::Tag, &["ref.semver", "ref.tag"]), (Role::Digest, &["ref.digest"])],
        without_tag: WithoutTag::AddField,
        applies: |record, url| {
            url.text(record.tree).starts_with(OCI_SCHEME)
                && (record.has_any(&["ref.semver", "ref.tag", "ref.digest"]) || record.is_in_kind("OCIRepository"))
        },
    },
    // kustomize: {images: [web=shop/web:1.4]}, in Argo CD
    Form {
        syntax: Syntax::Override,
        name: &["images"],
        parts: &[],
        without_tag: WithoutTag::Append,
        applies: |record, _| record.source == Source::Override,
    },
    // initImage: busybox, beside a `tag` that may be its own or another image's
    Form {
        syntax: Syntax::Values,
        name: &["*image"],
        parts: &[(Role::Tag, STEM_TAG), (Role::Digest, STEM_DIGEST)],
        without_tag: WithoutTag::NameOnly,
        applies: |record, name| record.has_any(TAG) && is_current(name),
    },
    // --helper-image=shop/web:1.4, WORKER_IMAGE or sidecarImage
    Form {
        syntax: Syntax::Values,
        name: &["*image"],
        parts: &[(Role::Tag, STEM_TAG), (Role::Digest, STEM_DIGEST)],
        without_tag: WithoutTag::Append,
        applies: |_, name| is_current(name),
    },
    // imageName: shop/web:1.4, or {imageName: shop/web, imageTag: "1.4"}
    Form {
        syntax: Syntax::Values,
        name: &["*imagename", "*imagerepository", "*imagerepo"],
        parts: &[
            (Role::Registry, &["*imageregistry", "*imagerepository"]),
            (Role::Tag, STEM_TAG),
            (Role::Digest, STEM_DIGEST),
        ],
        without_tag: WithoutTag::NameOnly,
        applies: |_, name| is_current(name),
    },
    // imageRef: shop/web:1.4
    Form {
        syntax: Syntax::Values,
        name: &["*imageref", "*imagereference", "*imageurl", "*imageuri"],
        parts: &[],
        without_tag: WithoutTag::NoImage,
        applies: |record, name| is_current(name) && !holds_address(record, name),
    },
    // RELATED_IMAGE_WEB=shop/web:1.4, but not IMAGE_SERVER=web:8080
    Form {
        syntax: Syntax::Values,
        name: &["*"],
        parts: &[],
        without_tag: WithoutTag::NoImage,
        applies: |record, name| {
            (record.source == Source::Variables || name.key.contains("IMAGE"))
                && is_current(name)
                && !holds_address(record, name)
        },
    },
];

/// Whether any form may take its name from this key.
pub fn may_hold_name(key: &str) -> bool {
    says_image(key) || FORMS.iter().any(|form| form.name.contains(&key))
}

/// Whether the key is one that a `*` may match. Every such key has the word "image".
pub fn says_image(key: &str) -> bool {
    key.as_bytes().windows(5).any(|word| word.eq_ignore_ascii_case(b"image"))
}

fn is_under_image(record: &Record) -> bool {
    record.get("image").is_none() && record.parent_key().to_ascii_lowercase().ends_with("image")
}

fn is_entry(record: &Record, _name: &Part) -> bool {
    let may_be_entry = record.in_kustomization || record.has_any(&["newName", "digest"]);
    (record.get("newTag").is_some() || (may_be_entry && is_kustomize_entry(record)))
        && !record.has_any(&["image", "repository", "repo", "reference"])
        && !record.has_any(TAG)
}

/// Whether an entry is kustomize's, rather than a config of the kpt catalog's function.
pub fn is_kustomize_entry(record: &Record) -> bool {
    ["images", "imageTag"].contains(&record.parent_key())
}

/// A key such as OpenShift's `lastTriggeredImage` records the past, and does not decide what runs.
fn is_current(name: &Part) -> bool {
    let key = fold(name.key.rsplit('/').next().unwrap_or_default());
    !["last", "previous", "old", "original"].iter().any(|word| key.starts_with(word))
}

fn holds_address(record: &Record, name: &Part) -> bool {
    is_address(&Reference::of(&name.text(record.tree)))
}
