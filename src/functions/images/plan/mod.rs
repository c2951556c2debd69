//! Decides what becomes of each image that was found, before any is written.

mod overrides;

pub use overrides::{ensure_no_inherited_version, ensure_same_image};

use crate::diagnostic::{Code, Diagnostic};
use crate::edit::{Destination, Editor, Field};
use crate::functions::images::Updates;
use crate::functions::images::reference::Reference;
use crate::functions::images::search::{FieldRole, Occurrence, Syntax};
use crate::functions::images::updates::{UpdateIndexes, UpdateResult};
use crate::krm::{ResourceId, tag_error};

/// The decision on one occurrence of an image.
pub struct ImagePlan<'o> {
    pub occurrence: &'o Occurrence,
    /// The updates that match the image.
    pub applied: UpdateIndexes,
    /// The image to write.
    pub new: Reference,
    /// Whether a tag or a digest is to be written, even one that equals the old one.
    pub sets_version: bool,
    /// The reason why the image keeps its version although a new one is given, if there is one.
    pub skip: Option<SkipReason>,
}

/// A reason to leave a version as it is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum SkipReason {
    /// The tag stands for many images, as in a policy's `web:*`.
    Pattern,
    /// The tag is a range, from which Flux or kpt picks a version.
    Range,
    /// Another tool fills the version in, and would stop doing so if the file lost the placeholder.
    Placeholder,
    /// Another tool fills in the start of the name, so the image may or may not be the wanted one.
    PlaceholderName,
    /// The field holds a name, and no field is known to hold its tag.
    NameOnly,
    /// Flux's ImageRepository never has a version.
    ImageRepository,
}

impl<'o> ImagePlan<'o> {
    /// Decides what the updates make of an occurrence. Returns `None` if no update applies to it.
    pub fn new(editor: &Editor, updates: &Updates, occurrence: &'o Occurrence) -> Option<Self> {
        let old = &occurrence.image;
        let UpdateResult { applied, image: mut new } =
            updates.apply(old, occurrence.selector.as_ref().map(|it| &*it.name));
        let Some(&first) = applied.first() else { return Self::for_placeholder_name(updates, occurrence) };
        let gives_version = applied.iter().any(|&index| updates.all[index].change.new.has_version());
        let changes_version = !new.has_version_of(old);
        let skip = if occurrence.fields.is_name_only(old) {
            let skip = if occurrence.syntax() == Syntax::ImageRepository {
                SkipReason::ImageRepository
            } else {
                SkipReason::NameOnly
            };
            changes_version.then_some(skip)
        } else if updates.all[first].wanted.has_version() {
            // A user who names the old version means to replace it, even if it is a placeholder or a range.
            None
        } else if is_range(occurrence) {
            changes_version.then_some(SkipReason::Range)
        } else if old.is_pattern() {
            new.name.clone_from(&old.name);
            Some(SkipReason::Pattern)
        } else {
            let loses_placeholder = old.has_placeholder_version() && gives_version && changes_version;
            (loses_placeholder && is_in_place(editor, occurrence.parent.resource)).then_some(SkipReason::Placeholder)
        };
        if skip.is_some() {
            new = Reference { name: new.name, ..old.clone() };
        }
        let sets_version = skip.is_none() && (gives_version || changes_version);
        Some(Self { occurrence, applied, new, sets_version, skip })
    }

    /// Plans to leave and report an image such as `${REGISTRY}/shop/web:1`, if an update might have changed it.
    fn for_placeholder_name(updates: &Updates, occurrence: &'o Occurrence) -> Option<Self> {
        let old = &occurrence.image;
        let candidate = Reference { name: updates.name_behind_placeholder(&old.name)?.clone(), ..old.clone() };
        let UpdateResult { applied, image } = updates.apply(&candidate, None);
        let skip = Some(SkipReason::PlaceholderName);
        (image != candidate).then(|| Self { occurrence, applied, new: old.clone(), sets_version: false, skip })
    }

    /// Returns whether the occurrence gets all that its updates ask for.
    pub fn is_complete(&self) -> bool {
        match self.skip {
            None => true,
            Some(SkipReason::ImageRepository) => self.new.name != self.occurrence.image.name,
            Some(_) => false,
        }
    }
}

/// Returns whether edits to the resource go back to its file, rather than to a stream.
pub fn is_in_place(editor: &Editor, id: ResourceId) -> bool {
    editor.resources().resource(id).file.is_some() && editor.destination() != Destination::Stdout
}

/// Returns whether the tag is a range of versions, from which Flux or kpt picks one.
pub fn is_range(occurrence: &Occurrence) -> bool {
    let tag = &occurrence.image.tag;
    !occurrence.image.has_placeholder_version()
        && match occurrence.syntax() {
            Syntax::OciRepository => has_semver(occurrence) && !is_exact_version(tag),
            Syntax::KptStep => tag_error(tag).is_some() || tag.ends_with(".x") || tag.ends_with(".X"),
            _ => false,
        }
}

/// Returns whether an OCIRepository's version is in `ref.semver`.
pub fn has_semver(occurrence: &Occurrence) -> bool {
    occurrence.fields.get(FieldRole::Tag).is_some_and(|part| part.key == "ref.semver")
}

pub fn is_exact_version(text: &str) -> bool {
    semver::Version::parse(text.strip_prefix('v').unwrap_or(text)).is_ok()
}

impl SkipReason {
    /// Returns a diagnostic that says why the version in `field` stays, and how to change it anyway. The message starts
    /// with `lead`.
    pub fn explain(self, editor: &Editor, lead: &str, field: &Field, old: &Reference, is_command: bool) -> Diagnostic {
        let old_text = old.to_string();
        let shown = editor.sensitivity(field).show(&old_text);
        let name = editor.sensitivity(field).show(&old.name);
        let overwrite = if is_command {
            format!("to overwrite it, name it too, as in '{shown}={name}:TAG'")
        } else {
            format!("to overwrite it, use a SetImages entry with `name: '{shown}'`")
        };
        let (reason, hint) = match self {
            Self::Pattern => ("its tag is a pattern", overwrite),
            Self::Range if field.path.last().is_some_and(|step| step.as_key() == Some("semver")) => (
                "Flux picks its version from this range",
                "to pin a version, first remove the range with `inlay unset spec.ref.semver`".into(),
            ),
            Self::Range => ("its tag is a range", overwrite),
            Self::Placeholder => ("its version is a placeholder that another tool fills in", overwrite),
            Self::PlaceholderName => (
                "its name starts with a placeholder, so it may be another image",
                if is_command {
                    format!("if it is the same image, name it too, as in '{name}=:TAG'")
                } else {
                    format!("if it is the same image, add a SetImages entry with `name: '{name}'`")
                },
            ),
            Self::NameOnly => (
                "this field holds only its name, and no field is known to hold its tag",
                "change the field that has the tag with `inlay set`".into(),
            ),
            Self::ImageRepository => (
                "an ImageRepository takes a name, but never a version",
                "give the paths of the manifests that run the image".into(),
            ),
        };
        Diagnostic::new(Code::ImageNotSet, format!("{lead}: {reason}")).hint(hint)
    }
}
