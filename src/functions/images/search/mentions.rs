//! Images in strings that are no image fields, such as scripts. They are reported, and never changed.

use super::forms::OCI_SCHEME;
use crate::diagnostic::{Code, Diagnostic};
use crate::edit::{Editor, Field};
use crate::functions::images::Updates;
use crate::functions::images::reference::{Reference, is_address};
use crate::functions::images::updates::UpdateIndexes;
use crate::yaml::Step;

/// The keys that hold prose or a record of the past, so that an old version under them needs no note.
pub const PROSE_KEYS: [&str; 2] = ["description", "kubectl.kubernetes.io/last-applied-configuration"];

/// A string that names a wanted image.
pub struct Mention {
    pub field: Field,
    /// The updates that would apply to the image.
    pub applied: UpdateIndexes,
    /// The note to print, if the string is likely to hold a version that is now out of date.
    pub note: Option<Diagnostic>,
}

/// Returns the words of a text that may be images: those with a version or a `/`.
pub fn images_in(text: &str) -> impl Iterator<Item = Reference> {
    let words = text.split(|c: char| !(c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-' | '/' | ':' | '@')));
    let words = words.map(|word| word.trim_end_matches(['.', ':']).trim_start_matches(OCI_SCHEME));
    words.filter(|word| word.contains([':', '/'])).map(Reference::parse)
}

/// Returns the names in lines such as `repository: shop/web`, for a text that does not parse as YAML.
pub fn split_names_in(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let (key, rest) = line.split_once(": ")?;
        let is_name = ["repository", "repo", "image"].contains(&key.trim_matches([' ', '-', '"']));
        Some(rest.split_whitespace().next().filter(|_| is_name)?.trim_matches(['"', '\'', ',']))
    })
}

impl Mention {
    pub fn read(editor: &Editor, updates: &Updates, field: Field) -> Self {
        let text = editor.node(&field).and_then(|node| editor.tree().text(node)).unwrap_or_default();
        let mut applied = UpdateIndexes::new();
        let mut note = None;
        for image in images_in(&text) {
            let result = updates.apply(&image, None);
            if note.is_none() && result.image != image && image.has_version() && !is_address(&image) {
                let image = editor.sensitivity(&field).quote(&image.to_string());
                let stale = Diagnostic::new(
                    Code::ImageInText,
                    format!("this string names the image {image} too, and is left as it is"),
                );
                note = Some(stale.hint("it is no image field; a setter or a replacement can keep it in step"));
            }
            applied.extend(result.applied);
        }
        for name in split_names_in(&text).filter(|name| updates.has_name(name)) {
            applied.extend(updates.apply(&Reference::named(name), None).applied);
            note.get_or_insert_with(|| {
                let name = editor.sensitivity(&field).quote(name);
                Diagnostic::new(
                    Code::NotEmbedded,
                    format!("this string names the image {name}, but does not parse as YAML"),
                )
                .hint("it is left as it is, so change its version by hand")
            });
        }
        // An annotation that holds only a name is usually that of a source repository.
        if updates.has_name(&text) && !field.path.iter().any(|step| step.as_key() == Some("annotations")) {
            let bare = Diagnostic::new(
                Code::ImageInText,
                "this string is the image's name, in no form that shows where its version is",
            );
            note = Some(bare.hint("if a field beside it has the version, change that with `inlay set`"));
        }
        let is_prose = field.path.last().and_then(Step::as_key).is_some_and(|key| PROSE_KEYS.contains(&key));
        Self { field, applied, note: note.filter(|_| !is_prose) }
    }
}
