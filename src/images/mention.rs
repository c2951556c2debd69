//! Images in strings that are no image fields, such as arguments. They are left, and told of.

use super::reference::Reference;
use super::update::Updates;
use crate::edit::{Editor, Field};
use crate::krm::Diagnostic;
use crate::krm::image::Image;

/// The words that may be images with a version. `redis:6379` is more likely an address.
pub(super) fn names_in(text: &str) -> impl Iterator<Item = Image<'_>> {
    let words = text.split(|c: char| !(c.is_ascii_alphanumeric() || matches!(c, '.' | '_' | '-' | '/' | ':' | '@')));
    words.filter(|word| word.contains(':')).map(|word| Image::split(word.trim_end_matches(['.', ':']))).filter(
        |image| {
            let is_tag = |tag: &str| image.name.contains('/') || !tag.bytes().all(|byte| byte.is_ascii_digit());
            image.digest.is_some() || image.tag.is_some_and(is_tag)
        },
    )
}

/// The names that lines such as `repository: shop/web` give, in a text that does not parse.
pub(super) fn split_names_in(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter_map(|line| {
        let (key, rest) = line.split_once(": ")?;
        let is_name = ["repository", "repo", "image"].contains(&key.trim_matches([' ', '-', '"']));
        Some(rest.split_whitespace().next().filter(|_| is_name)?.trim_matches(['"', '\'', ',']))
    })
}

pub(super) fn tell_of_stale(editor: &mut Editor, updates: &Updates, mentions: &[Field]) {
    for field in mentions {
        let text = editor.node(field).and_then(|node| editor.tree().text(node)).unwrap_or_default();
        if updates.knows(&text) {
            let note = Diagnostic::new("this string is the image's name, in no form that shows where its version is");
            editor.note_at(note.hint("if a field beside it has the version, change that with `inlay set`"), field);
            continue;
        }
        let is_stale = |image: &Reference| updates.apply(image, None).image != *image;
        let stale = names_in(&text).map(|image| Reference::of(&image.to_string())).find(is_stale);
        let Some(image) = stale else {
            let name = split_names_in(&text).find(|name| updates.knows(name));
            if let Some(name) = name.map(|name| editor.veil(field).quote(name)) {
                let note = Diagnostic::new(format!("this string names the image {name}, but does not parse as YAML"));
                editor.note_at(note.hint("it is left as it is, so change its version by hand"), field);
            }
            continue;
        };
        updates.apply(&image, None).applied.iter().for_each(|&index| editor.resume(&updates.all[index].cause));
        let image = editor.veil(field).quote(&image.to_string());
        let note = Diagnostic::new(format!("this string names the image {image} too, and is left as it is"));
        editor.note_at(note.hint("it is no image field; a setter or a replacement can keep it in step"), field);
    }
}
