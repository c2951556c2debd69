//! An image's parts, wherever they were read, and a change to them.

use std::fmt;

use smol_str::SmolStr;

use crate::krm::image::{Image, digest_fault, tag_fault};

/// A part that is not there is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Reference {
    pub name: SmolStr,
    pub tag: SmolStr,
    pub digest: SmolStr,
}

impl Reference {
    pub fn of(text: &str) -> Self {
        let Image { name, tag, digest } = Image::split(text);
        Self { name: name.into(), tag: tag.unwrap_or("").into(), digest: digest.unwrap_or("").into() }
    }

    /// A `tag` field may hold `TAG@DIGEST`, since whoever reads it puts it after the name.
    pub fn of_parts(name: &str, tag: &str, digest: &str) -> Self {
        let (tag, in_tag) = tag.split_once('@').unwrap_or((tag, ""));
        Self { name: name.into(), tag: tag.into(), digest: if digest.is_empty() { in_tag } else { digest }.into() }
    }

    pub fn has_version(&self) -> bool {
        !(self.tag.is_empty() && self.digest.is_empty())
    }

    pub fn has_version_of(&self, other: &Self) -> bool {
        self.tag == other.tag && self.digest == other.digest
    }

    /// What is wrong with its tag or its digest, if anything.
    pub fn version_fault(&self) -> Option<&'static str> {
        let tag = (!self.tag.is_empty()).then(|| tag_fault(&self.tag)).flatten();
        tag.or_else(|| (!self.digest.is_empty()).then(|| digest_fault(&self.digest)).flatten())
    }

    /// Whether it stands for many images, as in a policy.
    pub fn is_pattern(&self) -> bool {
        self.tag.contains(['*', '?']) && !self.has_open_version()
    }

    /// Whether another tool is yet to fill in its version.
    pub fn has_open_version(&self) -> bool {
        is_placeholder(&self.tag) || is_placeholder(&self.digest)
    }
}

pub(super) fn is_placeholder(text: &str) -> bool {
    text.contains(['$', '{'])
}

impl fmt::Display for Reference {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let [tag, digest] = [&self.tag, &self.digest].map(|part| Some(part.as_str()).filter(|part| !part.is_empty()));
        Image { name: &self.name, tag, digest }.fmt(out)
    }
}

/// What is to become of an image.
#[derive(Clone, Debug, Default)]
pub(super) struct Change {
    /// An empty name keeps the old one. A tag or a digest takes the place of both old ones.
    pub new: Reference,
    /// Counts only where `new` has no version.
    pub tag_suffix: SmolStr,
}

impl Change {
    pub fn apply(&self, image: &mut Reference) {
        if !self.new.name.is_empty() {
            image.name.clone_from(&self.new.name);
        }
        if self.new.has_version() {
            (image.tag, image.digest) = (self.new.tag.clone(), self.new.digest.clone());
        } else if !self.tag_suffix.is_empty() && !image.tag.is_empty() {
            (image.tag, image.digest) = (smol_str::format_smolstr!("{}{}", image.tag, self.tag_suffix), "".into());
        }
    }

    pub fn is_empty(&self) -> bool {
        self.new.name.is_empty() && !self.new.has_version() && self.tag_suffix.is_empty()
    }

    /// Whether it has a suffix for an image that has no tag to put it after.
    pub fn lacks_tag(&self, image: &Reference) -> bool {
        !self.tag_suffix.is_empty() && !self.new.has_version() && image.tag.is_empty()
    }
}
