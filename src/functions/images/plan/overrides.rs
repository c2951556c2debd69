//! Refuses a version that an override would give to another image.

use rustc_hash::FxHashSet;

use super::ImagePlan;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::functions::images::reference::{Reference, last_segment};
use crate::functions::images::search::FieldRole;
use crate::functions::images::updates::Update;

/// Refuses a version for `shop/web` if an entry replaces that image with another, such as `tools/stub`.
///
/// A mirror passes: it keeps the last segment of the name, and has the same versions.
pub fn ensure_same_image(editor: &Editor, plan: &ImagePlan, update: &Update) -> Result<()> {
    let source = update.replacement.as_ref().unwrap_or(&update.wanted.name);
    // A name with no `/` in an entry, such as `controller`, is usually an alias for its `newName`.
    let is_alias = update.replacement.is_none() && !source.contains('/');
    if last_segment(source) == last_segment(&plan.new.name)
        || is_alias
        || !update.change.new.name.is_empty()
        || plan.new.has_version_of(&plan.occurrence.image)
    {
        return Ok(());
    }
    let field = plan.occurrence.main_field();
    let sensitivity = editor.sensitivity(&field);
    let wanted = &update.wanted.name;
    let target = sensitivity.show(&plan.new.name);
    let version = Reference { name: "".into(), ..plan.new.clone() };
    let version = version.to_string();
    let version = sensitivity.show(&version);
    let error = Diagnostic::new(
        Code::ImageOverride,
        format!(
            "the version of {source:?} would go to {target:?}, but an entry only puts the one in the other's place"
        ),
    );
    let hint = format!(
        "say which image is to run, as in {wanted}={source}{version} or {wanted}={target}:TAG, \
         or leave the entry's file out with --exclude"
    );
    Err(editor.locate(error.hint(hint), &field))
}

/// Refuses a new version in Helm's values if an Argo CD Application overrides only the image's name, since the
/// version would then go to that other image.
pub fn ensure_no_inherited_version(editor: &Editor, plans: &[ImagePlan]) -> Result<()> {
    let with_version = || plans.iter().filter(|plan| plan.sets_version);
    let names_with_version: FxHashSet<_> =
        with_version().filter_map(|plan| Some(plan.occurrence.fields.get(FieldRole::Name)?.node)).collect();
    for ImagePlan { occurrence, new, .. } in with_version() {
        let old = &occurrence.image;
        let has_digest_field =
            occurrence.fields.get(FieldRole::Digest).is_some() || occurrence.layering.inherits_digest;
        let pins = !new.digest.is_empty() && new.digest != old.digest;
        let changes_tag_field = (!new.tag.is_empty() && new.tag != old.tag) || (pins && !has_digest_field);
        for other in occurrence.layering.name_overrides.iter().filter(|other| other.name != new.name) {
            let gets_own_version = names_with_version.contains(&other.node);
            let hint = if other.is_mirror && !gets_own_version {
                if last_segment(&other.name) == last_segment(&new.name) || new.has_version_of(old) {
                    continue;
                }
                "first change or remove this override"
            } else if changes_tag_field && !other.has_tag && !gets_own_version {
                "first give that image a `tag` of its own, beside this name"
            } else if pins && has_digest_field && !other.has_digest && !other.is_mirror {
                "first give that image a `digest` of its own, which may be empty, beside this name"
            } else {
                continue;
            };
            let source = editor.sensitivity(&occurrence.main_field()).quote(&new.name);
            let target = editor.sensitivity(&other.field).quote(&other.name);
            let message =
                format!("the version of {source} would go to {target}, which this override puts in its place");
            return Err(editor.locate(Diagnostic::new(Code::ImageOverride, message).hint(hint), &other.field));
        }
    }
    Ok(())
}
