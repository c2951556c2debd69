//! An image as a name, a tag and a digest; a change to those; and the rules for comparing names.

use std::fmt;

use smol_str::SmolStr;

use crate::krm::{Image, digest_error, tag_error};

/// The prefixes by which a name can spell out Docker Hub.
const DOCKER_HUB: [&str; 3] = ["docker.io/", "index.docker.io/", "registry-1.docker.io/"];

/// An image's name, tag and digest. A part that is not there is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Reference {
    pub name: SmolStr,
    pub tag: SmolStr,
    pub digest: SmolStr,
}

impl Reference {
    /// Splits `NAME[:TAG][@DIGEST]`. Any text is accepted, so that one with a placeholder has a name too.
    pub fn parse(text: &str) -> Self {
        let Image { name, tag, digest } = Image::split(text);
        Self { name: name.into(), tag: tag.unwrap_or("").into(), digest: digest.unwrap_or("").into() }
    }

    /// Returns an image with that name and no version.
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// Builds an image from separate fields. `tag` may be `TAG@DIGEST`, since a chart just puts it after the name.
    pub fn from_parts(name: &str, tag: &str, digest: &str) -> Self {
        let (tag, in_tag) = tag.split_once('@').unwrap_or((tag, ""));
        Self { name: name.into(), tag: tag.into(), digest: if digest.is_empty() { in_tag } else { digest }.into() }
    }

    /// Returns whether the image has a tag or a digest.
    pub fn has_version(&self) -> bool {
        !(self.tag.is_empty() && self.digest.is_empty())
    }

    /// Returns whether both images have the same tag and the same digest.
    pub fn has_version_of(&self, other: &Self) -> bool {
        self.tag == other.tag && self.digest == other.digest
    }

    /// Returns whether `other` has this tag and this digest. One that is empty here matches any.
    pub fn selects_version_of(&self, other: &Self) -> bool {
        (self.tag.is_empty() || self.tag == other.tag) && (self.digest.is_empty() || self.digest == other.digest)
    }

    /// Returns why the tag or the digest is malformed, if one is.
    pub fn version_error(&self) -> Option<&'static str> {
        let tag = (!self.tag.is_empty()).then(|| tag_error(&self.tag)).flatten();
        tag.or_else(|| (!self.digest.is_empty()).then(|| digest_error(&self.digest)).flatten())
    }

    /// Returns whether the tag has a wildcard, as a policy's `web:*` does.
    pub fn is_pattern(&self) -> bool {
        self.tag.contains(['*', '?']) && !self.has_placeholder_version()
    }

    /// Returns whether another tool is yet to fill in the tag or the digest.
    pub fn has_placeholder_version(&self) -> bool {
        is_placeholder(&self.tag) || is_placeholder(&self.digest)
    }
}

/// Returns whether the text has a variable or a template action, such as `${TAG}`, `$(TAG)` or `{{ .tag }}`.
pub(super) fn is_placeholder(text: &str) -> bool {
    text.contains(['$', '{'])
}

/// Returns whether a word such as `redis:6379` is more likely a host and a port than an image.
pub(super) fn is_address(image: &Reference) -> bool {
    !image.name.contains('/') && image.digest.is_empty() && image.tag.bytes().all(|byte| byte.is_ascii_digit())
}

/// Returns the name without Docker Hub's host and `library/`, which a container runtime adds by itself.
pub(super) fn canonical_name(name: &str) -> &str {
    let path = DOCKER_HUB.iter().find_map(|hub| name.strip_prefix(hub)).unwrap_or(name);
    path.strip_prefix("library/").unwrap_or(path)
}

/// Returns what follows the last `/` of a name. A mirror keeps that segment.
pub(super) fn last_segment(name: &str) -> &str {
    name.rsplit('/').next().unwrap_or(name)
}

/// Splits a name into its registry's host and its path, if it starts with a host.
pub(super) fn split_registry(name: &str) -> Option<(&str, &str)> {
    name.split_once('/').filter(|(first, _)| first.contains(['.', ':']) || *first == "localhost")
}

/// Joins a chart's `registry`, which may be empty, and the name that follows it.
pub(super) fn join_registry(registry: &str, name: &str) -> String {
    if registry.is_empty() { name.into() } else { format!("{}/{name}", registry.trim_end_matches('/')) }
}

/// Returns whether `name` is `original`, or has its last segment on another registry. On the same registry,
/// another path is a fork, whose versions are its own.
pub(super) fn is_mirror_of(name: &str, original: &str) -> bool {
    let [name, original] = [name, original].map(canonical_name);
    let [host, original_host] = [name, original].map(|name| split_registry(name).map(|(host, _)| host));
    name == original
        || (last_segment(name) == last_segment(original) && (host != original_host || is_placeholder(name)))
}

/// Returns the path after the last placeholder in a name: `shop/web` for `${REGISTRY}/shop/web`.
pub(super) fn path_after_placeholder(name: &str) -> Option<&str> {
    Some(name[name.rfind(['$', '{', '}'])?..].split_once('/')?.1)
}

/// Returns whether the name `long` is `short` after a registry or a path.
pub(super) fn ends_with_path(long: &str, short: &str) -> bool {
    long.strip_suffix(short).is_some_and(|rest| rest.ends_with('/'))
}

impl fmt::Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [tag, digest] = [&self.tag, &self.digest].map(|part| Some(part.as_str()).filter(|part| !part.is_empty()));
        Image { name: &self.name, tag, digest }.fmt(out)
    }
}

/// A new name, version or tag suffix for an image.
#[derive(Clone, Debug, Default)]
pub(super) struct ImageChange {
    /// The new parts. An empty name keeps the old name. A tag or a digest replaces both the old tag and the old digest.
    pub new: Reference,
    /// The text to append to the old tag. It is ignored if `new` has a version.
    pub tag_suffix: SmolStr,
    /// Whether the old digest is dropped even if the tag stays the same.
    pub unpins: bool,
}

impl ImageChange {
    pub fn apply(&self, image: &mut Reference) {
        // A digest still belongs to the tag that it was pinned for, also in a mirror.
        let is_same_image = self.new.name.is_empty() || last_segment(&self.new.name) == last_segment(&image.name);
        let keeps_digest = is_same_image && self.new.tag == image.tag && self.new.digest.is_empty() && !self.unpins;
        if !self.new.name.is_empty() {
            image.name.clone_from(&self.new.name);
        }
        if self.new.has_version() {
            image.tag.clone_from(&self.new.tag);
            if !keeps_digest {
                image.digest.clone_from(&self.new.digest);
            }
        } else if !self.tag_suffix.is_empty() && !image.tag.is_empty() {
            image.tag = smol_str::format_smolstr!("{}{}", image.tag, self.tag_suffix);
            image.digest = SmolStr::default();
        }
    }

    pub fn is_empty(&self) -> bool {
        self.new.name.is_empty() && !self.new.has_version() && self.tag_suffix.is_empty()
    }

    /// Returns whether the change has a tag suffix, and `image` has no tag to append it to.
    pub fn lacks_tag(&self, image: &Reference) -> bool {
        !self.tag_suffix.is_empty() && !self.new.has_version() && image.tag.is_empty()
    }
}
