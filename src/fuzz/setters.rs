//! Checks how `apply-setters` reads markers and splits a field's text, against a search of every split.

use std::collections::BTreeMap;

use serde_json::json;

use super::run;
use crate::krm::Image;
use crate::schema::{is_placeholder, is_version_name};
use crate::yaml::Tree;

/// The most setters in a pattern that is checked. The search is exponential in this and in the text's
/// length.
const MAX_SETTERS: usize = 5;
const MAX_TEXT: usize = 24;

/// Checks an input whose lines are a pattern, the field's old text, and the value of the setter `a`. The
/// pattern is also tried as a comment, and as an image policy that gives `n:p` that value.
pub fn setters(data: &[u8]) {
    let Some(text) = super::printable(data) else { return };
    let mut lines = text.lines();
    let [pattern, old, value] = [(); 3].map(|()| lines.next().unwrap_or(""));
    let config = json!({"kind": "ApplySetters", "setters": {"a": value}});
    let is_any_comment_safe = run(&format!("f: x #{pattern}\n"), &config).is_none_or(|(new, _)| {
        new.ends_with(&format!(" #{pattern}\n")) && (pattern.contains("kpt-set") || field(&new) == "x")
    });
    assert!(is_any_comment_safe, "{pattern:?}");
    check_policy(pattern, value);
    check_policy(&format!(r#" {{"$imagepolicy": "{pattern}"}}"#), value);

    // Such a text may be a document with markers of its own.
    if old.contains("kpt-set") {
        return;
    }
    let document = format!("f: {} # kpt-set: {pattern}\n", json!(old));
    let outcome = run(&document, &config);
    let Some((texts, names)) = parts(pattern.trim()).filter(|(_, names)| names.contains(&"a")) else {
        return assert_eq!(outcome.map(|(new, _)| new), Some(document));
    };
    // Quotes around a pattern, and a second comment, may be left out of the value.
    let has_yaml_syntax = pattern.contains('#') || pattern.trim().starts_with(['"', '\'']);
    if has_yaml_syntax || names.len() > MAX_SETTERS || old.len() > MAX_TEXT {
        return;
    }
    let reads_old = names.iter().any(|name| *name != "a");
    let of_image = reads_old.then(|| splits_of_image(&texts, &names, old)).flatten();
    let lacks_tag = of_image.iter().flatten().any(|split| split.last() == Some(&""));
    let fill = |split: &Vec<&str>| -> String {
        let values = names.iter().zip(split).map(|(name, old)| if *name == "a" { value } else { old });
        let new: String = texts.iter().zip(values.chain([""])).flat_map(|(text, value)| [*text, value]).collect();
        new.strip_suffix(':').filter(|_| lacks_tag).unwrap_or(&new).into()
    };
    let splits = if reads_old { of_image.unwrap_or_else(|| splits(&texts, old)) } else { vec![vec![""; names.len()]] };
    let allowed: Vec<String> = splits.iter().map(fill).collect();
    let Some((new, report)) = outcome else { return assert!(splits.len() != 1, "{document} has one split") };
    let new = field(&new);
    assert!(allowed.contains(&new), "{document} gave {new:?}");
    let has_warned = report.iter().any(|result| result.code == crate::diagnostic::Code::AmbiguousSetterValue);
    assert!(has_warned || allowed.iter().all(|other| *other == new), "{document} gave {new:?} in silence");
    assert!(splits.len() > 1 || !has_warned, "{document} has one split");
    // With no other marker, only the given value or a repeated setter can decide between splits.
    let has_repeats = names.iter().enumerate().any(|(at, name)| names[..at].contains(name));
    assert!(
        has_repeats || old.contains(value) || allowed.iter().all(|other| *other == new),
        "{document} gave {new:?} by a guess"
    );
}

/// Checks that a field changes exactly if `serde_json` reads its comment as Flux's marker for the
/// setter.
fn check_policy(comment: &str, image: &str) {
    if comment.contains("kpt-set") {
        return;
    }
    let marker: BTreeMap<String, String> = serde_json::from_str(comment.trim_start_matches('#')).unwrap_or_default();
    let policy = marker.get("$imagepolicy").filter(|_| marker.len() == 1);
    let parts = Image::split(image);
    let expected = match policy.map(String::as_str) {
        Some("n:p") => Some(image),
        Some("n:p:name") => Some(parts.name),
        Some("n:p:tag") => parts.tag,
        Some("n:p:digest") => Some(parts.digest.unwrap_or("")),
        _ => Some("x"),
    };
    let Some((new, _)) =
        run(&format!("f: x #{comment}\n"), &json!({"kind": "ApplySetters", "setters": {"n:p": image}}))
    else {
        let is_partial = (parts.tag.is_none() && parts.digest.is_none()) || parts.name == "sha256";
        return assert!(
            expected.is_none() || is_partial || parts.validation_error().is_some(),
            "{comment:?} refuses {image:?}"
        );
    };
    assert!(new.ends_with(&format!(" #{comment}\n")), "{new}");
    // JSON that no tool writes need not count as a marker, and other white space may count as spaces.
    let is_odd = comment.contains('\\') || comment.matches('"').count() > 4;
    let has_odd_space = comment.contains(|c: char| c.is_whitespace() && c != ' ');
    let new = field(&new);
    assert!(Some(&*new) == expected || (is_odd && new == "x") || has_odd_space, "{comment:?} gave {new:?}");
}

fn field(document: &str) -> String {
    let mut tree = Tree::default();
    let source = tree.parse(document.into()).unwrap();
    let root = tree.documents(source).next().unwrap();
    tree.text(tree.get(root, "f").unwrap()).unwrap().into()
}

/// Returns a pattern's fixed texts, and the setters' names between them.
fn parts(pattern: &str) -> Option<(Vec<&str>, Vec<&str>)> {
    let mut pieces = pattern.split("${");
    let mut texts = vec![pieces.next()?];
    let mut names = Vec::new();
    for piece in pieces {
        let (name, text) = piece.split_once('}').filter(|(name, _)| !name.trim().is_empty())?;
        names.push(name);
        texts.push(text);
    }
    Some((texts, names))
}

/// Returns every way to read `text` as values between the fixed `texts`, the longest first.
fn splits<'t>(texts: &[&str], text: &'t str) -> Vec<Vec<&'t str>> {
    let Some(rest) = text.strip_prefix(texts[0]) else { return Vec::new() };
    if texts.len() == 1 {
        return if rest.is_empty() { vec![Vec::new()] } else { Vec::new() };
    }
    let cuts = (0..=rest.len()).rev().filter_map(|at| rest.split_at_checked(at));
    cuts.flat_map(|(value, after)| splits(&texts[1..], after).into_iter().map(move |tail| [vec![value], tail].concat()))
        .collect()
}

/// Returns the splits that leave a registry's port in the image's name. Returns `None` unless the
/// setters' names say that the text is an image, and it has a port.
fn splits_of_image<'t>(texts: &[&str], names: &[&str], text: &'t str) -> Option<Vec<Vec<&'t str>>> {
    let ([others @ .., before_tag, ""], [name_setters @ .., tag_setter]) = (texts, names) else { return None };
    let name_texts = [others, &[before_tag.strip_suffix(':')?]].concat();
    let has = |text: &str, words: &[&str]| words.iter().any(|word| text.to_ascii_lowercase().contains(word));
    let is_image = name_texts.iter().chain(name_setters).any(|text| has(text, &["image", "repo"]))
        || has(tag_setter, &["tag"])
        || is_version_name(tag_setter);
    let ((_, port), image) = (text.split_once('/')?.0.rsplit_once(':')?, Image::split(text));
    let is_port = is_placeholder(port) || (!port.is_empty() && port.chars().all(|c| c.is_ascii_digit()));
    let mut found = splits(&name_texts, image.name);
    for split in &mut found {
        split.push(image.tag.unwrap_or(""));
    }
    (is_image && is_port && !text.contains('@') && !found.is_empty()).then_some(found)
}

#[test]
fn an_image_splits_as_a_full_search_finds() {
    let pattern = ["${a}", "${a}:${tag}", "${a}:${tag}", "${image}", ":${a}", ":${b}", ":", "/"];
    super::sample(setters, 5000, &[&pattern, &["r:5/w", "r:5/w", ":", "/", "x", "5", "@"], &["x", "1", "", ":"]]);
}

#[test]
fn a_split_is_one_that_a_full_search_finds() {
    let pattern = ["${a}", "${a}", "${b}", "${c}", "-", "-", "x", "é", "$", "}"];
    super::sample(setters, 5000, &[&pattern, &["x", "-", "-", "é"], &["x", "1", "", "${b}"]]);
}

#[test]
fn the_colon_of_a_port_is_no_place_to_split() {
    let config = json!({"kind": "ApplySetters", "setters": {"a": "new"}});
    let (new, _) = run("f: old:5000/web # kpt-set: ${a}:${tag}\n", &config).unwrap();
    assert_eq!(field(&new), "new");
    setters(b"${a}:${tag}\nold:5000/web\nnew");
}

#[test]
fn a_policy_gives_its_part_of_the_image() {
    let policy = ["n:p", "n:p", "n:p", ":name", ":tag", ":digest", ":", "\"", " "];
    super::sample(setters, 1000, &[&policy, &[""], &["web", "web", ":1.20", ":5000/", "@", "${b}"]]);
}
