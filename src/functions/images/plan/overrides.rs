//! Refuses a version that an override would give to another image.

use super::ImagePlan;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Editor;
use crate::functions::images::reference::{Reference, last_segment};
use crate::functions::images::updates::Update;

/// Refuses to give one image's version to another. An entry may put a stub in the place of the image
/// that it names; a mirror keeps the last part of the name, and so the versions too.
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
    let (sensitivity, wanted) = (editor.sensitivity(&field), &update.wanted.name);
    let (target, version) = (sensitivity.show(&plan.new.name), Reference { name: "".into(), ..plan.new.clone() });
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
