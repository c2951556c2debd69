//! `images`, and the builtin `ImageTagTransformer`.

use std::collections::BTreeSet;

use super::usage;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::go::Regexp;
use crate::krm::kustomization::{ImageEntry, Text};
use crate::krm::{CRD, needs_regex, strip_dotted};
use crate::kustomize::context::Context;
use crate::kustomize::field_spec::{Create, FieldSpec};
use crate::kustomize::model::{By, Cause, Location, ResourceSet, scalar};
use crate::yaml::{Data, Origin, Value};

/// What may follow a name, as a regex.
const VERSION: &str = "(:[a-zA-Z0-9_.{}-]*)?(@sha256:[a-zA-Z0-9_.{}-]*)?";

/// Applies the entries in order. Each makes two passes: over every list of containers, and over the field specs.
pub fn set(context: &Context, resources: &mut ResourceSet, entries: &[ImageEntry], specs: &[FieldSpec]) -> Result<()> {
    if entries.is_empty() {
        return Ok(());
    }
    let matchers = entries.iter().map(|entry| Matcher::new(context, &entry.name)).collect::<Result<Vec<_>>>()?;
    let mut has_matched = vec![false; entries.len()];
    let mut names = BTreeSet::new();
    for resource in resources.iter_mut(context)?.filter(|resource| resource.id.gvk.kind != CRD) {
        let mut by_specs = Vec::new();
        for spec in specs {
            by_specs.extend(spec.locate(resource, Create::Nothing)?);
        }
        let mut locations = Vec::new();
        find_containers(&resource.root, &Location::default(), &mut locations)?;
        locations.extend(by_specs);
        context.charge(resource.size + entries.len() * locations.len())?;
        if context.options.lints && !resource.is_tainted() {
            let images = locations.iter().filter_map(|location| location.get(&resource.root)?.text());
            names.extend(images.map(|image| split(image).0.to_owned()));
        }
        for ((entry, matcher), has_matched) in entries.iter().zip(&matchers).zip(&mut has_matched) {
            let mut written: Vec<&Location> = Vec::new();
            for location in &locations {
                let Some(field) = location.get(&resource.root) else { continue };
                let Some(old) = field.text() else {
                    let error = Diagnostic::new(Code::TypeMismatch, format!("this image is {}", field.describe()));
                    return Err(error.at_origin(field.origin).about_built(&resource.id).hint("write it as one string"));
                };
                if !matcher.matches(old) {
                    continue;
                }
                if let Some(hazard) = hazard_of(entry, matcher, old, written.contains(&location)) {
                    context.hazard(hazard.in_field(location.path(&resource.root)).about_built(&resource.id));
                }
                let new = new_image(entry, old, field.origin);
                context.charge(new.text().map_or(0, str::len))?;
                if let Some(field) = location.get_mut(&mut resource.root) {
                    scalar::assign(field, new);
                }
                written.push(location);
            }
            if !written.is_empty() {
                *has_matched = true;
                resource.record(Cause::new(By::Images, entry.name.origin));
            }
        }
    }
    for (entry, has_matched) in entries.iter().zip(has_matched) {
        usage::record(context, entry.name.origin, has_matched, || usage::unused_image(entry, &names));
    }
    Ok(())
}

/// Finds the `image` of each item of every list named `containers` or `initContainers`, at any depth.
fn find_containers(value: &Value, location: &Location, found: &mut Vec<Location>) -> Result<()> {
    for (position, child) in value.children().enumerate().filter(|(_, child)| child.as_scalar().is_none()) {
        let location = location.child(position);
        find_containers(child, &location, found)?;
        if !value.as_map().is_some_and(|entries| matches!(&*entries[position].0.text, "containers" | "initContainers"))
        {
            continue;
        }
        for (index, container) in child.items().iter().enumerate().filter(|(_, container)| !container.is_null()) {
            let Data::Map(entries) = &container.data else {
                let message = format!("this container is {}, so `images` cannot look into it", container.describe());
                return Err(Diagnostic::new(Code::TypeMismatch, message).at_origin(container.origin));
            };
            if let Some(image) = entries.iter().position(|(key, _)| key.text == "image") {
                found.push(location.child(index).child(image));
            }
        }
    }
    Ok(())
}

/// An entry's `name`, which kustomize takes for a regex.
enum Matcher<'e> {
    /// A name whose only special characters are dots, which needs no regex engine.
    Dotted(&'e str),
    Regex(Box<Regexp>),
}

impl<'e> Matcher<'e> {
    fn new(context: &Context, name: &'e Text) -> Result<Self> {
        if !needs_regex(name) {
            return Ok(Self::Dotted(name));
        }
        let regexp = Regexp::new(&format!("^{}{VERSION}$", &**name), &context.regex_bytes)
            .map_err(|why| Diagnostic::new(Code::InvalidConfig, format!("`name` {why}")).at_origin(name.origin))?;
        Ok(Self::Regex(Box::new(regexp)))
    }

    fn matches(&self, image: &str) -> bool {
        let is_word = |text: &str| text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_.{}-".contains(&byte));
        match self {
            Self::Regex(regexp) => regexp.is_match(image),
            Self::Dotted(name) => strip_dotted(image, name).is_some_and(|version| {
                let (tag, digest) = version.split_once("@sha256:").unwrap_or((version, ""));
                (tag.is_empty() || tag.strip_prefix(':').is_some_and(is_word)) && is_word(digest)
            }),
        }
    }
}

fn hazard_of(entry: &ImageEntry, matcher: &Matcher, image: &str, is_second_write: bool) -> Option<Diagnostic> {
    if is_second_write && entry.new_tag.is_empty() && entry.digest.is_empty() && !entry.tag_suffix.is_empty() {
        let hazard = Diagnostic::new(Code::WrongImage, "kustomize adds this `tagSuffix` twice");
        return Some(hazard.at_origin(entry.tag_suffix.origin).hint("write the whole tag as `newTag`"));
    }
    let Matcher::Dotted(name) = matcher else { return None };
    if image.starts_with(name) || is_second_write {
        return None;
    }
    let message =
        format!("kustomize takes each `.` in this name for any character, so it also changes {}", split(image).0);
    Some(
        Diagnostic::new(Code::WrongImage, message)
            .at_origin(entry.name.origin)
            .hint(format!("write '{}'", name.replace('.', r"\."))),
    )
}

/// Returns the image that an entry makes of `old`. An entry that has only a `name` decides nothing, so the origin stays.
fn new_image(entry: &ImageEntry, old: &str, old_origin: Origin) -> Value {
    let (name, tag, digest) = split(old);
    let name = if entry.new_name.is_empty() { name } else { &entry.new_name };
    let (tag, digest) = match entry {
        _ if !entry.new_tag.is_empty() || !entry.digest.is_empty() => (entry.new_tag.to_string(), &*entry.digest),
        _ if !entry.tag_suffix.is_empty() => ([tag, &entry.tag_suffix].concat(), ""),
        _ => (tag.into(), digest),
    };
    let separator = |part: &str, sign| if part.is_empty() { "" } else { sign };
    let image = [name, separator(&tag, ":"), &tag, separator(digest, "@"), digest].concat();
    let deciding = entry.digest.or(&entry.new_tag).or(&entry.tag_suffix).or(&entry.new_name);
    scalar::untagged(&image, if deciding.is_empty() { old_origin } else { deciding.origin })
}

/// Returns an image's name, tag and digest. To kustomize, the tag starts at the first `:` after the first `/`.
fn split(image: &str) -> (&str, &str, &str) {
    let path_start = image.find('/').unwrap_or(0);
    let (path, digest) = image[path_start..].split_once('@').unwrap_or((&image[path_start..], ""));
    let (path, tag) = path.split_once(':').unwrap_or((path, ""));
    (&image[..path_start + path.len()], tag, digest)
}
