//! The comment that marks a field, and the pattern in it.

use smol_str::SmolStr;

use super::flux::{self, ImagePart};
use crate::edit::Cursor;
use crate::krm::Image;
use crate::schema::{is_placeholder, is_version_name};
use crate::yaml::Tree;

const WORD: &str = "kpt-set";
/// The most `#` in one pattern that are tried as the start of a comment, since each takes a search of the field's text.
const MAX_COMMENTS: usize = 8;

/// The text of a marker, such as `shop/web:${tag}`. It has at least one `${name}`.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    text: SmolStr,
    /// For Flux's marker, the part of the image that the field takes. The text is then one setter alone.
    pub image_part: Option<ImagePart>,
    /// Whether the field is known to hold an image, whatever its setters are called.
    is_on_image: bool,
}

/// A piece of a pattern: fixed text, or the name in a `${name}`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PatternPart<'p> {
    Text(&'p str),
    Setter(&'p str),
}

impl Pattern {
    /// Reads a pattern, or says why the text is none.
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let mut rest = text;
        while let Some((_, inner)) = split_at_opening(rest) {
            let (name, after) = split_at_closing(inner).ok_or("a `${` is never closed")?;
            if name.trim().is_empty() || split_at_opening(name).is_some() {
                return Err("a `${}` needs a setter's name in it");
            }
            rest = after;
        }
        if rest.len() == text.len() { Err("it has no `${name}`") } else { Ok(Self::of(text)) }
    }

    fn of(text: &str) -> Self {
        Self { text: text.into(), image_part: None, is_on_image: false }
    }

    /// Reads the pattern of a marker. Returns `None` for any other comment, and the reason for a malformed marker.
    pub fn in_comment(comment: &str) -> Option<Result<Self, &'static str>> {
        let text = comment.strip_prefix('#')?.trim();
        if let Some(rest) = text.strip_prefix(WORD).filter(|rest| !rest.starts_with(char::is_alphanumeric)) {
            return match rest.trim_start().strip_prefix(':') {
                Some(pattern) => Some(Self::parse(pattern.trim_start())),
                None => rest.contains('$').then_some(Err("`kpt-set` needs a `:` after it")),
            };
        }
        if let Some((setter, part)) = flux::read(comment) {
            let pattern = Self::parse(&format!("${{{setter}}}")).ok().filter(|pattern| pattern.whole().is_some())?;
            return Some(Ok(Self { image_part: Some(part), ..pattern }));
        }
        if text.starts_with('{') && text.contains("$kpt-set") {
            return Some(
                kpt_v0_setter(text)
                    .ok_or("it is not of the form {\"$kpt-set\":\"name\"}")
                    .and_then(|name| Self::parse(&format!("${{{name}}}"))),
            );
        }
        (text.contains("kpt-set:") && text.contains("${")).then_some(Err("`kpt-set:` must come first in its comment"))
    }

    /// Returns the marker for this pattern, such as `# kpt-set: ${tag}`.
    pub fn comment(&self) -> String {
        format!("# {WORD}: {}", self.text)
    }

    pub fn parts(&self) -> impl Iterator<Item = PatternPart<'_>> {
        let mut rest = self.text.as_str();
        std::iter::from_fn(move || {
            let (part, after) = match split_at_opening(rest) {
                _ if rest.is_empty() => return None,
                Some(("", inner)) => split_at_closing(inner).map(|(name, after)| (PatternPart::Setter(name), after))?,
                Some((text, _)) => (PatternPart::Text(text), &rest[text.len()..]),
                None => (PatternPart::Text(rest), ""),
            };
            rest = after;
            Some(part)
        })
    }

    /// Returns the names of the setters in order, each as often as it occurs.
    pub fn setters(&self) -> impl Iterator<Item = &str> {
        self.parts().filter_map(|part| if let PatternPart::Setter(name) = part { Some(name) } else { None })
    }

    /// Returns the setter's name if the pattern is one `${name}` and nothing else.
    pub fn whole(&self) -> Option<&str> {
        self.text.strip_prefix("${")?.strip_suffix('}').filter(|name| !name.contains('}'))
    }

    /// Returns a copy that is known to be on an image, if the field's key says so and its text has a registry with a
    /// port. The colon of that port is then never taken for the one before the tag.
    pub fn for_image(&self, tree: &Tree, cursor: &Cursor, text: &str) -> Option<Self> {
        let is_image = |key| tree.text(key).is_some_and(|key| key == "image" || key.ends_with("Image"));
        (image_with_port(text).is_some() && cursor.key().is_some_and(is_image))
            .then(|| Self { is_on_image: true, ..self.clone() })
    }

    /// Splits an image's pattern, such as `${image}:${tag}`, into the pattern of the name and the setter of the tag.
    pub fn name_and_tag(&self) -> Option<(Self, &str)> {
        let (name, tag) = self.text.strip_suffix('}')?.rsplit_once(":${").filter(|(_, tag)| !tag.contains('}'))?;
        let has = |text: &str, word| text.to_ascii_lowercase().contains(word);
        let is_image =
            self.is_on_image || is_version_name(tag) || has(tag, "tag") || has(name, "image") || has(name, "repo");
        is_image.then(|| (Self::of(name), tag))
    }

    /// Returns whether the pattern has quotes around it or a second comment, which may have been meant as YAML.
    pub fn has_yaml_syntax(&self) -> bool {
        unquoted(&self.text).is_some() || comment_starts(&self.text).next().is_some()
    }

    /// Returns the pattern as it is written, and then without such quotes and comments, the longest first.
    pub fn readings(&self) -> Vec<Self> {
        let mut ends: Vec<usize> = comment_starts(&self.text).take(MAX_COMMENTS).collect();
        ends.push(self.text.len());
        let texts = ends.into_iter().rev().map(|end| self.text[..end].trim_end());
        texts.flat_map(|text| [Some(text), unquoted(text)]).flatten().filter_map(|it| Self::parse(it).ok()).collect()
    }

    /// Returns the text with each setter replaced. `value` gets the setter's position among the pattern's setters, and
    /// its name.
    pub fn fill<'v, E>(&self, mut value: impl FnMut(usize, &str) -> Result<&'v str, E>) -> Result<String, E> {
        let mut text = String::with_capacity(self.text.len() + 16);
        let mut position = 0;
        for part in self.parts() {
            match part {
                PatternPart::Text(part) => text.push_str(part),
                PatternPart::Setter(name) => {
                    text.push_str(value(position, name)?);
                    position += 1;
                }
            }
        }
        Ok(text)
    }
}

fn unquoted(text: &str) -> Option<&str> {
    ['"', '\''].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote))
}

fn comment_starts(text: &str) -> impl Iterator<Item = usize> {
    text.match_indices('#').map(|(offset, _)| offset).filter(|&offset| text[..offset].ends_with([' ', '\t']))
}

/// Returns the text as an image if it has a registry with a port, and no digest.
pub fn image_with_port(text: &str) -> Option<Image<'_>> {
    let (_, port) = text.split_once('/')?.0.rsplit_once(':')?;
    let is_port = is_placeholder(port) || (!port.is_empty() && port.bytes().all(|byte| byte.is_ascii_digit()));
    is_port.then(|| Image::split(text)).filter(|image| image.digest.is_none())
}

/// Returns the text before the first `${`, and the text after it.
fn split_at_opening(text: &str) -> Option<(&str, &str)> {
    let offset = text.as_bytes().windows(2).position(|pair| pair == b"${")?;
    Some((&text[..offset], &text[offset + 2..]))
}

/// Returns the text before the first `}`, and the text after it.
fn split_at_closing(text: &str) -> Option<(&str, &str)> {
    let offset = text.bytes().position(|byte| byte == b'}')?;
    Some((&text[..offset], &text[offset + 1..]))
}

/// Returns the name in the marker of kpt v0, `{"$kpt-set":"name"}`.
fn kpt_v0_setter(text: &str) -> Option<&str> {
    let (key, name) = text.strip_prefix('{')?.strip_suffix('}')?.split_once(':')?;
    name.trim()
        .strip_prefix('"')?
        .strip_suffix('"')
        .filter(|name| key.trim() == "\"$kpt-set\"" && !name.contains(['"', '}']))
}

/// Returns whether a string has a comment in it that is meant as a marker.
pub fn holds_marker(text: &str) -> bool {
    memchr::memmem::find_iter(text.as_bytes(), WORD).any(|offset| {
        let before = text[..offset].trim_end_matches([' ', '\t', '{', '"', '$']);
        before.ends_with('#')
            && text[offset + WORD.len()..].trim_start_matches([' ', '\t', '"']).starts_with([':', '$'])
    })
}

/// Returns the comments in YAML text that have a line to themselves.
pub fn lone_comments(text: &str) -> impl Iterator<Item = &str> {
    memchr::memchr_iter(b'#', text.as_bytes()).filter_map(|offset| {
        let before = text.as_bytes()[..offset].iter().rfind(|byte| !matches!(byte, b' ' | b'\t'));
        before.is_none_or(|&byte| byte == b'\n').then(|| text[offset..].lines().next())?
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markers_are_read_in_any_spacing_and_both_spellings() {
        for comment in [
            "# kpt-set: ${a}",
            "#kpt-set:${a}",
            "#\tkpt-set :  ${a} ",
            r#"# {"$kpt-set":"a"}"#,
            r#"#{ "$kpt-set": "a" }"#,
        ] {
            assert_eq!(Pattern::in_comment(comment).unwrap().unwrap().whole(), Some("a"), "{comment}");
        }
    }

    #[test]
    fn other_comments_are_no_markers() {
        for comment in ["# note", "# kpt-setters are fine", "# kpt-set is a marker", r#"# {"$imagepolicy": a:b}"#] {
            assert_eq!(Pattern::in_comment(comment), None, "{comment}");
        }
    }

    #[test]
    fn near_misses_are_malformed() {
        for comment in [
            "# kpt-set: a",
            "# kpt-set: ${a",
            "# kpt-set: ${}",
            "# kpt-set ${a}",
            "# why # kpt-set: ${a}",
            r#"# {"$kpt-set": a}"#,
        ] {
            assert!(Pattern::in_comment(comment).unwrap().is_err(), "{comment}");
        }
    }

    #[test]
    fn a_value_is_never_scanned_again() {
        let pattern = Pattern::parse("$${a}-${b}}").unwrap();
        assert_eq!(pattern.fill(|_, name| Ok::<_, ()>(if name == "a" { "${b}" } else { "x" })).unwrap(), "$${b}-x}");
    }
}
