//! Writes an image into a field that may have a marker, and keeps the marker's fixed text true.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::krm::Image;
use crate::yaml::Value;

/// Stands for each byte of a `${name}` while a pattern is searched for its fixed text.
const SETTER: char = '\0';

/// Writes a string, and returns whether that is a change. `holds_name` is false for a tag or a digest.
///
/// ```yaml
/// image: shop/web:1.4 # kpt-set: shop/web:${tag}      # before
/// image: mirror/web:1.4 # kpt-set: mirror/web:${tag}  # after
/// ```
pub fn set_marked(editor: &mut Editor, field: &Field, new: &str, holds_name: bool) -> Result<bool> {
    let Some(hint) = editor.marker_hint(field) else { return editor.set(field, &Value::string(new)) };
    let (tree, node) = (editor.tree(), editor.node(field));
    let old = node.and_then(|node| tree.text(node)).unwrap_or_default().into_owned();
    let comment = node.and_then(|node| tree.comment(node)).unwrap_or_default().to_string();
    if !editor.set(field, &Value::string(new))? {
        return Ok(false);
    }
    let mut needs_new_value = true;
    if let Some((before, pattern, after)) = pattern_in(&comment).filter(|_| holds_name) {
        let Some(rewrite) = Rewrite::new(pattern, &old, new) else {
            return Err(stale_marker(editor, field, "the new name does not fit this field's marker"));
        };
        if rewrite.pattern != pattern {
            let comment = format!("{before}{}{after}", rewrite.pattern);
            if editor.with_aliases_following(|editor| editor.comment(field, &comment))?.is_err() {
                return Err(stale_marker(editor, field, "this field's marker cannot be rewritten where it stands"));
            }
        }
        needs_new_value = rewrite.needs_new_value;
    }
    if needs_new_value {
        editor.note_at(Diagnostic::new(Code::MarkedField, "a marker governs this image too").hint(hint), field);
    }
    Ok(true)
}

fn stale_marker(editor: &Editor, field: &Field, reason: &str) -> Diagnostic {
    let error = Diagnostic::new(Code::MarkedField, format!("{reason}, so the next render would undo the change"));
    editor.locate(error.hint("first write the new name into the marker, or remove the marker"), field)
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
    /// The pattern gives the new image only once a setter has a new value.
    needs_new_value: bool,
}

impl Rewrite {
    /// None if the name changes both in fixed text and in a setter.
    fn new(pattern: &str, old: &str, new: &str) -> Option<Self> {
        let (name_pattern, version_pattern) = pattern.split_at(version_start(&mask(pattern)));
        if version_pattern.is_empty() && fits(pattern, new) {
            return Some(Self { pattern: pattern.into(), needs_new_value: true });
        }
        let (old_name, old_version) = old.split_at(version_start(old));
        let (new_name, new_version) = new.split_at(version_start(new));
        let name = Self::of_name(name_pattern, old_name, new_name)?;
        let is_version_fixed = !version_pattern.is_empty() && !version_pattern.contains("${");
        let changes_version = old_version != new_version;
        let version = if is_version_fixed && changes_version { new_version } else { version_pattern };
        Some(Self {
            pattern: name.pattern + version,
            needs_new_value: name.needs_new_value || (changes_version && !is_version_fixed),
        })
    }

    fn of_name(pattern: &str, old: &str, new: &str) -> Option<Self> {
        if old == new || fits(pattern, new) {
            return Some(Self { pattern: pattern.into(), needs_new_value: old != new && pattern.contains("${") });
        }
        let masked = mask(pattern);
        let (Some(first), Some(last)) = (masked.find(SETTER), masked.rfind(SETTER)) else {
            return Some(Self { pattern: new.into(), needs_new_value: false });
        };
        let (head, tail) = (&pattern[..first], &pattern[last + 1..]);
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

/// The pattern with [`SETTER`] for each byte of its setters, whose names may hold a `:` or a `/`.
fn mask(pattern: &str) -> String {
    let (mut masked, mut rest) = (String::new(), pattern);
    while let Some((text, setter)) = rest.split_once("${")
        && let Some((name, after)) = setter.split_once('}')
    {
        masked.push_str(text);
        masked.extend(std::iter::repeat_n(SETTER, name.len() + "${}".len()));
        rest = after;
    }
    masked + rest
}

/// The position of the `:` or `@` that ends an image's name.
fn version_start(text: &str) -> usize {
    Image::split(text).name.len()
}

/// Whether some values of its setters make the pattern give the text.
fn fits(pattern: &str, text: &str) -> bool {
    let masked = mask(pattern);
    let mut pieces = masked.split(SETTER);
    let Some(rest) = pieces.next().and_then(|head| text.strip_prefix(head)) else { return false };
    let Some(tail) = pieces.next_back() else { return rest.is_empty() };
    let Some(rest) = rest.strip_suffix(tail) else { return false };
    pieces.try_fold(rest, |rest, piece| Some(rest.split_once(piece)?.1)).is_some()
}
