//! Writes an image into a field that may have a `# kpt-set:` marker, and rewrites the marker's fixed text to match.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::krm::Image;
use crate::yaml::Value;

/// The character that stands for each byte of a `${name}` while a pattern is searched for its fixed text.
const SETTER: char = '\0';

/// Writes a string, and returns whether that is a change. `holds_name` is false for a tag or a digest.
///
/// ```yaml
/// image: shop/web:1.4 # kpt-set: shop/web:${tag}      # before
/// image: mirror/web:1.4 # kpt-set: mirror/web:${tag}  # after
/// ```
pub fn set_marked(editor: &mut Editor, field: &Field, new: &str, holds_name: bool) -> Result<bool> {
    let Some(hint) = editor.marker_hint(field) else { return editor.set(field, &Value::string(new)) };
    let tree = editor.tree();
    let node = editor.node(field);
    let old = node.and_then(|node| tree.text(node)).unwrap_or_default().into_owned();
    let comment = node.and_then(|node| tree.comment(node)).unwrap_or_default().to_string();
    if !editor.set(field, &Value::string(new))? {
        return Ok(false);
    }
    let mut needs_new_value = true;
    if let Some((before, pattern, after)) = pattern_in(&comment) {
        let rewrite =
            Rewrite::new(pattern, &old, new, holds_name).map_err(|mismatch| editor.locate(mismatch.error(), field))?;
        if rewrite.pattern != pattern {
            let comment = format!("{before}{}{after}", rewrite.pattern);
            if editor.with_aliases_following(|editor| editor.comment(field, &comment))?.is_err() {
                return Err(editor.locate(Mismatch::NotWritable.error(), field));
            }
        }
        needs_new_value = rewrite.needs_new_value;
    }
    if needs_new_value {
        editor.note_at(Diagnostic::new(Code::MarkedField, "a marker governs this image too").hint(hint), field);
    }
    Ok(true)
}

/// The reason why a marker cannot follow the new image.
enum Mismatch {
    /// The name changes both in fixed text and in a setter.
    Name,
    /// The tag or the digest lacks the fixed text around its setter, as `2` does for `${tag}-alpine`.
    Version,
    /// The image gains a digest. As fixed text, that digest would go on deciding what runs under each later tag.
    NewDigest,
    /// The comment stands where it cannot be replaced, as in a flow collection with other comments.
    NotWritable,
}

impl Mismatch {
    fn error(&self) -> Diagnostic {
        let write_name = "first write the new name into the marker, or remove the marker";
        let (reason, hint) = match self {
            Self::Name => ("the new name does not fit this field's marker", write_name),
            Self::Version => (
                "the new version does not fit this field's marker",
                "first make the marker fit the new tag and digest, or remove the marker",
            ),
            Self::NewDigest => (
                "this field's marker has no place for a digest",
                "first add `@${digest}` to the marker, or instead give the tag's setter TAG@DIGEST",
            ),
            Self::NotWritable => ("this field's marker cannot be rewritten where it stands", write_name),
        };
        Diagnostic::new(Code::MarkedField, format!("{reason}, so the next render would undo the change")).hint(hint)
    }
}

/// Splits a `# kpt-set:` comment around its pattern. Quotes and a second comment are no part of the pattern.
fn pattern_in(comment: &str) -> Option<(&str, &str, &str)> {
    let rest = comment.strip_prefix('#')?.trim_start().strip_prefix("kpt-set")?.trim_start().strip_prefix(':')?;
    let rest = rest.trim_start().trim_start_matches(['"', '\'']);
    let pattern = rest.split(" #").next()?.trim_end().trim_end_matches(['"', '\'']);
    Some((&comment[..comment.len() - rest.len()], pattern, &rest[pattern.len()..]))
}

/// A marker's pattern for a new image.
struct Rewrite {
    pattern: String,
    /// Whether the pattern gives the new image only once a setter has a new value.
    needs_new_value: bool,
}

impl Rewrite {
    /// Rewrites the pattern's name, tag and digest in turn. `old` and `new` are the texts of the field.
    fn new(pattern: &str, old: &str, new: &str, holds_name: bool) -> std::result::Result<Self, Mismatch> {
        let [name_pattern, tag_pattern, digest_pattern] = segments(pattern, &mask(pattern), holds_name);
        if name_pattern == pattern && fits(pattern, new) {
            return Ok(Self { pattern: pattern.into(), needs_new_value: true });
        }
        let [old_name, old_tag, old_digest] = segments(old, old, holds_name);
        let [new_name, new_tag, new_digest] = segments(new, new, holds_name);
        let mut rewrite = Self::for_name(name_pattern, old_name, new_name).ok_or(Mismatch::Name)?;
        rewrite.push_version(tag_pattern, old_tag, new_tag)?;
        if tag_pattern.contains("${") && digest_pattern.is_empty() && old_digest.is_empty() && !new_digest.is_empty() {
            return Err(Mismatch::NewDigest);
        }
        rewrite.push_version(digest_pattern, old_digest, new_digest)?;
        Ok(rewrite)
    }

    /// Appends the pattern for a tag or a digest. Each argument starts with its `:` or `@`, or is empty.
    fn push_version(&mut self, pattern: &str, old: &str, new: &str) -> std::result::Result<(), Mismatch> {
        let is_in_previous_setter = pattern.is_empty() && mask(&self.pattern).ends_with(SETTER);
        if old == new {
            self.pattern.push_str(pattern);
        } else if !pattern.contains("${") && !is_in_previous_setter {
            self.pattern.push_str(new);
        } else if is_in_previous_setter || fits(pattern, new) {
            self.pattern.push_str(pattern);
            self.needs_new_value = true;
        } else {
            return Err(Mismatch::Version);
        }
        Ok(())
    }

    /// Returns the pattern for a new name, or `None` if the name changes both in fixed text and in a setter.
    fn for_name(pattern: &str, old: &str, new: &str) -> Option<Self> {
        if old == new || fits(pattern, new) {
            return Some(Self { pattern: pattern.into(), needs_new_value: old != new && pattern.contains("${") });
        }
        let masked = mask(pattern);
        let (Some(first), Some(last)) = (masked.find(SETTER), masked.rfind(SETTER)) else {
            return Some(Self { pattern: new.into(), needs_new_value: false });
        };
        let head = &pattern[..first];
        let tail = &pattern[last + 1..];
        let new_head = old.strip_prefix(head).and_then(|rest| new.strip_suffix(rest));
        let new_tail = old.strip_suffix(tail).and_then(|rest| new.strip_prefix(rest));
        let pattern = match (new_head, new_tail) {
            (Some(head), _) => format!("{head}{}", &pattern[first..]),
            (None, Some(tail)) => format!("{}{tail}", &pattern[..=last]),
            (None, None) => return None,
        };
        Some(Self { pattern, needs_new_value: false })
    }
}

/// Returns the pattern with [`SETTER`] for each byte of its setters, whose names may hold a `:` or a `/`.
fn mask(pattern: &str) -> String {
    let mut masked = String::new();
    let mut rest = pattern;
    while let Some((text, setter)) = rest.split_once("${")
        && let Some((name, after)) = setter.split_once('}')
    {
        masked.push_str(text);
        masked.extend(std::iter::repeat_n(SETTER, name.len() + "${}".len()));
        rest = after;
    }
    masked + rest
}

/// Cuts `text` into its name, `:tag` and `@digest`, at the positions that these have in `masked`.
fn segments<'t>(text: &'t str, masked: &str, holds_name: bool) -> [&'t str; 3] {
    let tag_start = if holds_name { Image::split(masked).name.len() } else { 0 };
    let digest_start = masked.find('@').unwrap_or(masked.len());
    [&text[..tag_start], &text[tag_start..digest_start], &text[digest_start..]]
}

/// Returns whether some values of its setters make the pattern give the text.
fn fits(pattern: &str, text: &str) -> bool {
    let masked = mask(pattern);
    let mut pieces = masked.split(SETTER);
    let Some(rest) = pieces.next().and_then(|head| text.strip_prefix(head)) else { return false };
    let Some(tail) = pieces.next_back() else { return rest.is_empty() };
    let Some(rest) = rest.strip_suffix(tail) else { return false };
    pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
}
