//! Writes an image back in the form in which it was found.

mod field_writer;
mod kustomization;
mod marker;

pub use kustomization::{ChangedContainers, add_entry};
pub use marker::set_marked;

use self::field_writer::FieldWriter;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Field};
use crate::functions::images::plan::{ImagePlan, has_semver, is_exact_version};
use crate::functions::images::reference::{Reference, is_placeholder, split_registry};
use crate::functions::images::search::{FieldRole, NamedValue, Notation, Syntax};
use crate::yaml::Step;

/// The registry of a name that has none.
const DEFAULT_REGISTRY: &str = "docker.io";

/// Writes the planned image into the fields of its occurrence.
///
/// ```yaml
/// image: {repository: shop/web, tag: "1.4", digest: "sha256:..."} # before
/// image: {repository: shop/web, tag: "1.5", digest: ""}           # after shop/web:1.5
/// ```
pub fn write(editor: &mut Editor, plan: &ImagePlan) -> Result<()> {
    let occurrence = plan.occurrence;
    if !plan.sets_version && plan.new == occurrence.image {
        return Ok(());
    }
    let mut writer = FieldWriter { editor, occurrence, has_changed: false };
    match (occurrence.syntax(), occurrence.fields.get(FieldRole::Name)) {
        (Syntax::Values | Syntax::ImageRepository, Some(name)) if occurrence.fields.is_whole => {
            write_whole(&mut writer, name, plan)?
        }
        (Syntax::OciRepository, Some(url)) => write_oci_repository(&mut writer, url, plan)?,
        (Syntax::KptStep, Some(image)) => write_kpt_step(&mut writer, image, plan)?,
        (Syntax::ArgoOverride, Some(item)) => write_argo_override(&mut writer, item, plan)?,
        (Syntax::KustomizeEntry, _) => write_kustomize_entry(&mut writer, plan)?,
        _ => write_split(&mut writer, plan)?,
    }
    if writer.has_changed {
        report_dropped_digest(editor, &occurrence.image, &plan.new, &|| occurrence.main_field());
    }
    Ok(())
}

/// Adds a note at `field` if the new tag has cost the image its digest.
pub fn report_dropped_digest(editor: &mut Editor, old: &Reference, new: &Reference, field: &dyn Fn() -> Field) {
    if !old.digest.is_empty() && new.digest.is_empty() && old.tag != new.tag {
        let note = Diagnostic::new(
            Code::ImageSideEffect,
            "the old digest is dropped, since it would go on deciding what runs",
        );
        editor.note_at(note.hint("give a digest with the tag to keep the image pinned"), &field());
    }
}

/// Writes an image that is one string, as in `image: shop/web:1.4`.
fn write_whole(writer: &mut FieldWriter, name: &NamedValue, plan: &ImagePlan) -> Result<()> {
    let occurrence = plan.occurrence;
    let tree = writer.editor.tree();
    let mut inline = plan.new.clone();
    if occurrence.fields.digest_field(tree, &inline.digest).is_some() && !occurrence.fields.has_digest_in_tag {
        inline.digest = "".into();
        if inline.tag.is_empty() {
            inline.tag.clone_from(&occurrence.image.tag);
        }
    }
    if occurrence.image.has_version() {
        writer.set_at_anchor(name, &inline.to_string())?;
    } else {
        // A bare name may share its anchor with what is no image, such as a container's name.
        writer.set(name, &inline.to_string())?;
        let is_item = occurrence.fields.notation == Notation::Patch
            || matches!(occurrence.parent.path.last(), Some(Step::Index(_)));
        if writer.has_changed && inline.has_version() && !(is_item && name.key == "image") {
            let note =
                Diagnostic::new(Code::ImageSideEffect, "this field held only a name, and now holds a version too");
            writer
                .editor
                .note_at(note.hint("check that what reads it adds no tag of its own"), &occurrence.field(name));
        }
    }
    if let Some(repeated) = occurrence.fields.get(FieldRole::RepeatedTag).filter(|_| inline.tag != occurrence.image.tag)
    {
        let note = Diagnostic::new(
            Code::ImageSideEffect,
            format!("`{}` still has the old version of the image beside it", repeated.key),
        );
        writer
            .editor
            .note_at(note.hint("if the two must agree, change it with `inlay set`"), &occurrence.field(repeated));
    }
    write_digest_fields(writer, plan, !inline.digest.is_empty())
}

/// Writes an image with a field for each part, as in `{registry: example.com, repository: shop/web, tag: "1.4"}`.
fn write_split(writer: &mut FieldWriter, plan: &ImagePlan) -> Result<()> {
    let ImagePlan { occurrence, new, .. } = plan;
    let old = &occurrence.image;
    let fields = &occurrence.fields;
    if let Some(name) = fields.get(FieldRole::Name).filter(|_| old.name != new.name) {
        let registry = fields.text(writer.editor.tree(), FieldRole::Registry).into_owned();
        match fields.get(FieldRole::Registry).filter(|_| !registry.is_empty()) {
            Some(part) => {
                let (registry, path) = split_at_registry(&new.name, &registry);
                writer.set(part, registry)?;
                writer.set(name, path)?;
            }
            None => writer.set(name, &new.name)?,
        }
    }
    if !plan.sets_version {
        return Ok(());
    }
    // A chart falls back on its own tag where the field is emptied, so a digest alone keeps the old tag.
    let tag = if new.tag.is_empty() { &old.tag } else { &new.tag };
    let has_digest_field = fields.digest_field(writer.editor.tree(), &new.digest).is_some()
        || (occurrence.layering.inherits_digest && !fields.has_digest_in_tag);
    let is_in_tag = !new.digest.is_empty() && !has_digest_field;
    if is_in_tag && tag.is_empty() && !occurrence.layering.inherits_tag {
        return Err(Diagnostic::new(
            Code::ImageNotSet,
            "this image has no field for a digest, and no tag to put one after",
        )
        .hint("give a tag too, as in NAME:TAG@DIGEST, or first add the key that the chart reads"));
    }
    if fields.get(FieldRole::Tag).is_some() || !occurrence.layering.inherits_tag {
        let text = if is_in_tag { format!("{tag}@{}", new.digest) } else { tag.to_string() };
        writer.set_or_add(FieldRole::Tag, "tag", &text)?;
    }
    if let Some(part) = fields.get(FieldRole::UnknownDigest)
        && !new.has_version_of(old)
        && part.text(writer.editor.tree()) != new.digest.as_str()
    {
        let error = Diagnostic::new(
            Code::ImageOverride,
            format!("`{}` would keep a digest that may go on deciding what runs", part.key),
        )
        .hint("first empty it, or give it the new digest, with `inlay set`");
        return Err(writer.editor.locate(error, &occurrence.field(part)));
    }
    write_digest_fields(writer, plan, is_in_tag)
}

/// Gives the new digest to the field that has a place for it, and empties the others. A chart falls
/// back on its own digest for a key that is missing, so none is removed.
fn write_digest_fields(
    writer: &mut FieldWriter,
    ImagePlan { occurrence, new, sets_version, .. }: &ImagePlan,
    is_in_tag: bool,
) -> Result<()> {
    if !sets_version {
        return Ok(());
    }
    let target = occurrence.fields.digest_field(writer.editor.tree(), &new.digest).filter(|_| !new.digest.is_empty());
    let changes_version = !new.has_version_of(&occurrence.image);
    for part in occurrence.fields.all(FieldRole::Digest) {
        match target {
            Some((target, digest)) if target.node == part.node => writer.set(part, digest)?,
            _ if changes_version => writer.set(part, "")?,
            _ => {}
        }
    }
    match occurrence.fields.get(FieldRole::UseDigest).filter(|_| changes_version) {
        Some(switch) => writer.set_switch(switch, !new.digest.is_empty() && !is_in_tag),
        None => Ok(()),
    }
}

/// Writes Flux's `{url: oci://example.com/charts/web, ref: {tag: 1.4.0}}`.
fn write_oci_repository(writer: &mut FieldWriter, url: &NamedValue, plan: &ImagePlan) -> Result<()> {
    let ImagePlan { occurrence, new, .. } = plan;
    if new.name != occurrence.image.name {
        if split_registry(&new.name).is_none() && !is_placeholder(&new.name) {
            return Err(Diagnostic::new(
                Code::InvalidImage,
                "an OCIRepository's `url` needs a registry, and the new name has none",
            )
            .hint(format!("write it, as in {DEFAULT_REGISTRY}/{}", new.name)));
        }
        writer.set(url, &new.name)?;
    }
    if !plan.sets_version {
        return Ok(());
    }
    if has_semver(occurrence) && !new.tag.is_empty() && !is_exact_version(&new.tag) && !is_placeholder(&new.tag) {
        return Err(Diagnostic::new(
            Code::InvalidImage,
            "`semver` decides this artifact's version, and the new tag is no semantic version",
        )
        .hint("first remove it with `inlay unset spec.ref.semver`"));
    }
    let tag = if new.tag.is_empty() { &occurrence.image.tag } else { &new.tag };
    let digest = occurrence.fields.get(FieldRole::Digest);
    if occurrence.fields.has_digest_in_tag && digest.is_none() && !new.digest.is_empty() {
        return writer.set_or_add(FieldRole::Tag, "ref.tag", &format!("{tag}@{}", new.digest));
    }
    writer.set_or_add(FieldRole::Tag, "ref.tag", tag)?;
    match digest {
        Some(digest) if new.digest.is_empty() => writer.remove(digest),
        _ => writer.set_or_add(FieldRole::Digest, "ref.digest", &new.digest),
    }
}

/// Writes a Kptfile's `{image: example.com/fn, tag: v1}`.
fn write_kpt_step(
    writer: &mut FieldWriter,
    image: &NamedValue,
    ImagePlan { occurrence, new, .. }: &ImagePlan,
) -> Result<()> {
    let mut inline = Reference { name: new.name.clone(), ..Reference::parse(&image.text(writer.editor.tree())) };
    match occurrence.fields.get(FieldRole::Tag).filter(|_| !new.has_version_of(&occurrence.image)) {
        // kpt takes no digest in `tag`, and drops that of the image for it.
        Some(tag) if !new.digest.is_empty() => {
            inline = new.clone();
            writer.remove(tag)?;
        }
        Some(tag) => {
            if inline.has_version_of(&occurrence.image) {
                inline = new.clone();
            }
            writer.set(tag, &new.tag)?;
        }
        None => {}
    }
    writer.set(image, &inline.to_string())
}

/// Writes an item of Argo CD's `kustomize.images`, such as `web=shop/web:1.4`.
fn write_argo_override(
    writer: &mut FieldWriter,
    item: &NamedValue,
    ImagePlan { occurrence, new, .. }: &ImagePlan,
) -> Result<()> {
    let old = item.text(writer.editor.tree()).into_owned();
    let text = match old.split_once('=') {
        // The name after `=` may be `*` or empty, which stands for the one before it.
        Some((selector, image)) if new.name == occurrence.image.name => {
            format!("{selector}={}", Reference { name: Reference::parse(image).name, ..new.clone() })
        }
        Some((selector, _)) => format!("{selector}={new}"),
        None if new.name == occurrence.image.name => new.to_string(),
        None => format!("{}={new}", occurrence.image.name),
    };
    writer.set(item, &text)
}

/// Writes a kustomization's `{name: web, newName: shop/web, newTag: "1.4"}`.
fn write_kustomize_entry(
    writer: &mut FieldWriter,
    ImagePlan { occurrence, new, sets_version, .. }: &ImagePlan,
) -> Result<()> {
    let tree = writer.editor.tree();
    let old = &occurrence.image;
    let fields = &occurrence.fields;
    let was_in_name = Reference::parse(&fields.text(tree, FieldRole::NewName)).has_version();
    let suffix = fields.text(tree, FieldRole::TagSuffix).into_owned();
    let is_in_tag = fields.has_digest_in_tag && !new.tag.is_empty() && !new.digest.is_empty();
    if old.name != new.name || was_in_name {
        writer.set_or_add(FieldRole::NewName, "newName", &new.name)?;
    }
    if !sets_version && !was_in_name {
        return Ok(());
    }
    let mut unused = Vec::new();
    if !suffix.is_empty() && !old.has_version() {
        if !new.tag.ends_with(&suffix) {
            let suffix = writer.editor.sensitivity(&occurrence.main_field()).show(&suffix);
            return Err(Diagnostic::new(
                Code::ImageOverride,
                "kustomize would ignore this entry's `tagSuffix` once the entry has a version",
            )
            .hint(format!(
                "to keep the entry as it is, leave its file out with --exclude; or first remove `tagSuffix`; \
                 or, if every place is to have the suffix, give it with the tag, as in NAME:TAG{suffix}"
            )));
        }
        unused.extend(fields.get(FieldRole::TagSuffix));
    }
    let tag_and_digest = format!("{}@{}", new.tag, new.digest);
    let (tag, digest) = if is_in_tag { (&*tag_and_digest, "") } else { (&*new.tag, &*new.digest) };
    // New fields are written first, so that they can take the style of those that go.
    for (role, key, text) in [(FieldRole::Tag, "newTag", tag), (FieldRole::Digest, "digest", digest)] {
        if text.is_empty() {
            unused.extend(fields.get(role));
        } else {
            writer.set_or_add(role, key, text)?;
        }
    }
    for part in unused {
        writer.remove(part)?;
    }
    Ok(())
}

/// Splits a name into a `registry` and what follows it. The old registry stays if it can, since it may hold a path.
fn split_at_registry<'n>(name: &'n str, old: &'n str) -> (&'n str, &'n str) {
    match name.strip_prefix(old.trim_end_matches('/')).and_then(|rest| rest.strip_prefix('/')) {
        Some(path) => (old, path),
        None => split_registry(name).unwrap_or((DEFAULT_REGISTRY, name)),
    }
}
