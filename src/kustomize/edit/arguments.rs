//! The arguments of `kustomize edit`, and what they mean for the [model](crate::krm::kustomization::Kustomization).
//! Argo CD's options mean the same, since it passes them to that command.

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::image::Image;
use crate::krm::kustomization::{ImageEntry, Labels, Pair, Replicas, Text};

/// In an image argument, this stands for the part that the kustomization has now.
const KEEP: &str = "*";

fn invalid(argument: &Text, problem: &str, hint: &str) -> Diagnostic {
    Diagnostic::new(Code::InvalidArgument, format!("{:?} {problem}", &**argument)).at_origin(argument.origin).hint(hint)
}

/// Parses `KEY:VALUE` or a bare `KEY`. The value loses one pair of double quotes around it.
pub(super) fn parse_pair(argument: &Text) -> Result<Pair> {
    let (key, value) = argument.split_once(':').unwrap_or((argument, ""));
    if key.is_empty() {
        return Err(invalid(argument, "has no key", "write KEY:VALUE"));
    }
    let value = value.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(value);
    Ok(Pair { key: Text::new(key, argument.origin), value: Text::new(value, argument.origin) })
}

/// Parses `NAME=COUNT`.
pub fn parse_replicas(argument: &Text) -> Result<Replicas> {
    let parts = argument.split_once('=').filter(|(name, _)| !name.is_empty());
    let (name, count) = (parts.and_then(|(name, count)| Some((name, count.parse::<i64>().ok()?))))
        .ok_or_else(|| invalid(argument, "is not a name with a count", "write NAME=COUNT, as in web=3"))?;
    Ok(Replicas { name: Text::new(name, argument.origin), count: Text::new(count.to_string(), argument.origin) })
}

/// Parses `[OLD=]NAME[:TAG][@DIGEST]`. Any part of the result but its `name` may be [`KEEP`].
pub(super) fn parse_image(argument: &Text) -> Result<ImageEntry> {
    let (old, new) = argument.split_once('=').map_or((None, &**argument), |(old, new)| (Some(old), new));
    let image = Image::split(new);
    let hint = "write NAME:TAG, NAME@DIGEST or OLD=NEW[:TAG][@DIGEST]";
    // An empty part is what a shell variable that is not set leaves, and kustomize would clear the entry for it.
    if [old.or(Some(image.name)), Some(new), image.tag, image.digest].contains(&Some("")) {
        return Err(invalid(argument, "has an empty part", hint));
    }
    if old.or(image.tag).or(image.digest).is_none() {
        return Err(invalid(argument, "gives no new name, tag or digest", hint));
    }
    let text = |part: Option<&str>| Text::new(part.unwrap_or_default(), argument.origin);
    Ok(ImageEntry {
        name: text(old.or(Some(image.name))),
        new_name: text(old.and(Some(image.name))),
        new_tag: text(image.tag),
        digest: text(image.digest),
        tag_suffix: Text::default(),
    })
}

/// Returns `images` as `edit set image` leaves it. An argument replaces the whole entry of its name.
pub fn set_images(images: &[ImageEntry], arguments: &[Text]) -> Result<Vec<ImageEntry>> {
    let mut given = arguments.iter().map(parse_image).collect::<Result<Vec<_>>>()?;
    for entry in &mut given {
        let old = images.iter().find(|old| *old.name == *entry.name).cloned().unwrap_or_default();
        let parts =
            [(&mut entry.new_name, old.new_name), (&mut entry.new_tag, old.new_tag), (&mut entry.digest, old.digest)];
        for (part, old) in parts.into_iter().filter(|(part, _)| part.text == KEEP) {
            *part = old;
        }
    }
    Ok(merge_by_name(images, &given, |entry| &entry.name))
}

/// Returns `replicas` as `edit set replicas` leaves it.
pub fn set_replicas(replicas: &[Replicas], given: &[Replicas]) -> Vec<Replicas> {
    merge_by_name(replicas, given, |entry| &entry.name)
}

/// Sorts the entries by name, and keeps one for each: the last that is given, or else the first old one.
fn merge_by_name<T: Clone>(old: &[T], given: &[T], name: fn(&T) -> &str) -> Vec<T> {
    let mut entries: Vec<T> = given.iter().rev().chain(old).cloned().collect();
    entries.sort_by(|a, b| name(a).cmp(name(b)));
    entries.dedup_by(|a, b| name(a) == name(b));
    entries
}

/// Returns the index of the `labels` entry that `edit add label --without-selector` writes to, if there is one.
pub fn labels_entry(labels: &[Labels], includes_templates: bool) -> Option<usize> {
    labels.iter().position(|entry| !entry.includes_selectors && entry.includes_templates == includes_templates)
}
