//! Flux's comment `# {"$imagepolicy": "ns:name:tag"}`, which marks a field as part of an image.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::{Image, digest_error, name_error, tag_error};

pub const WORD: &str = "$imagepolicy";

/// The part of its setter's image that a marked field takes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImagePart {
    Whole,
    Name,
    Tag,
    Digest,
    /// The marker has a suffix that Flux does not know, so Flux ignores the marker.
    Unknown,
}

/// Returns the setter that Flux's marker names, and the part of its image. As in Flux, any number of `#` may start the
/// comment, and bad JSON is no marker.
pub fn read(comment: &str) -> Option<(&str, ImagePart)> {
    let text = comment.trim_start_matches('#').trim();
    let (key, value) = text.strip_prefix('{')?.strip_suffix('}')?.split_once(':')?;
    let key = unquoted(key)?;
    let policy = unquoted(value)?;
    let (namespace, rest) = policy.split_once(':').filter(|_| key == WORD)?;
    let (name, suffix) = rest.split_once(':').map_or((rest, None), |(name, suffix)| (name, Some(suffix)));
    let part = match suffix {
        None => ImagePart::Whole,
        Some("name") => ImagePart::Name,
        Some("tag") => ImagePart::Tag,
        Some("digest") => ImagePart::Digest,
        Some(_) => ImagePart::Unknown,
    };
    Some((&policy[..namespace.len() + 1 + name.len()], part))
}

/// Returns whether a comment was meant as Flux's marker, even if it is malformed.
pub fn looks_like_marker(comment: &str) -> bool {
    comment.trim_start_matches('#').trim_start().starts_with('{') && comment.contains(WORD)
}

/// Returns the warning for a malformed marker. `marker` is the subject of its sentence.
pub fn malformed(marker: &str) -> Diagnostic {
    Diagnostic::new(Code::InvalidMarker, format!("{marker} is malformed, and changes nothing"))
        .hint(r#"write it as `# {"$imagepolicy": "NAMESPACE:NAME"}`, with nothing after it"#)
}

fn unquoted(text: &str) -> Option<&str> {
    text.trim().strip_prefix('"')?.strip_suffix('"').filter(|inner| !inner.contains(['"', '\\']))
}

impl ImagePart {
    /// Returns this part of the image `text`, which is the value of `setter`. The error does not quote the image.
    pub fn of<'t>(self, setter: &str, text: &'t str) -> Result<&'t str> {
        let refuse = |reason: &str| {
            Diagnostic::new(
                Code::InvalidSetterValue,
                format!("the setter {setter:?} is an image policy, so its value must be an image: {reason}"),
            )
            .hint("write NAME:TAG or NAME:TAG@sha256:DIGEST, as in registry.example:5000/shop/web:1.5")
        };
        let image = Image::split(text);
        // A part with a `${...}` cannot be checked, since Flux fills it in later.
        let error = |part: Option<&str>, of: fn(&str) -> _| part.filter(|part| !part.contains("${")).and_then(of);
        let errors =
            [error(Some(image.name), name_error), error(image.tag, tag_error), error(image.digest, digest_error)];
        // A lone tag such as `1.5` is also a well-formed name, and so is the `sha256` of a lone digest.
        let has_version = image.tag.is_some() || image.digest.is_some() || text.contains("${");
        let is_repository = self == Self::Name && image.name.contains('/');
        match (self, errors.into_iter().flatten().next()) {
            _ if image.name == "sha256" => Err(refuse("it is only a digest")),
            (_, Some(error)) => Err(refuse(error)),
            (Self::Tag, _) => image.tag.ok_or_else(|| refuse("this field takes its tag, and it has none")),
            _ if !has_version && !is_repository => Err(refuse("it is only a tag, or a name with no tag or digest")),
            (Self::Name, _) => Ok(image.name),
            (Self::Digest, _) => Ok(image.digest.unwrap_or("")),
            (Self::Whole | Self::Unknown, _) => Ok(text),
        }
    }
}
