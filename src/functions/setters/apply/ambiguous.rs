//! Sets the fields whose old text splits in several ways, by what else is known of their setters.

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::write::{MarkedField, write};
use crate::diagnostic::{Code, Diagnostic, Result, listing};
use crate::edit::Editor;
use crate::functions::setters::KnownSetters;
use crate::functions::setters::packages::Packages;
use crate::functions::setters::split::{KnownValues, SplitBasis, Splits};
use crate::functions::setters::{Pattern, SetterValues};
use crate::krm::ResourceId;

/// Sets the fields, or fails if nothing decides how one of them splits. `old_texts` has the pattern and old text of
/// every marked scalar.
pub(super) fn set_all(
    editor: &mut Editor,
    fields: &[MarkedField],
    values: &SetterValues,
    old_texts: &[(Pattern, SmolStr)],
) -> Result<()> {
    if fields.is_empty() {
        return Ok(());
    }
    let mut known_values = KnownValues::default();
    for (pattern, text) in old_texts {
        known_values.add(pattern, text);
    }
    let mut kptfiles = KptfileValues { packages: Packages::find(editor.resources()), values: FxHashMap::default() };
    for marked in fields {
        let pattern = &marked.marker.pattern;
        let old = marked.old.as_deref().unwrap_or("");
        // What a config or a Kptfile gives is likely what the field holds now, and so is tried first.
        let mut likely: Vec<(&str, String)> = Vec::new();
        for name in pattern.setters().take(KnownValues::MAX_SETTERS) {
            let configured = KnownSetters::of(editor).configured.get(name).cloned();
            let texts = configured.into_iter().chain(kptfiles.value(editor, marked.field.resource, name));
            likely.extend(texts.map(|text| (name, text)));
        }
        let given = pattern.setters().filter_map(|name| Some((name, values.get(name)?.text.as_str())));
        let likely = likely.iter().map(|(name, text)| (*name, text.as_str())).chain(given);
        let is_missing = |name: &str| values.get(name).is_none();
        let is_decided = |splits: &Splits| splits.agree_on(pattern.setters().map(is_missing));
        let (splits, reason) = match known_values.choose_split(pattern, old, is_decided, likely) {
            Some((splits, SplitBasis::OtherMarkers)) => (splits, "the old values at other markers"),
            Some((splits, SplitBasis::GivenValues)) => (splits, "the given values"),
            Some((_, SplitBasis::Guess)) | None => return Err(editor.locate(refusal(pattern, values), &marked.field)),
        };
        let sensitivity = editor.sensitivity(&marked.field);
        let read = pattern.setters().enumerate().filter(|(_, name)| is_missing(name));
        let read: Vec<_> =
            read.map(|(index, name)| format!("{name} = {}", sensitivity.quote(splits.value(index)))).collect();
        let message =
            format!("the field's text splits in several ways; read {}, which agrees with {reason}", read.join(", "));
        editor.info(editor.locate(Diagnostic::new(Code::AmbiguousSetterValue, message), &marked.field));
        let _span = editor.enter_resource(marked.field.resource);
        write(editor, marked, values, Some(&splits))?;
    }
    Ok(())
}

/// Returns the error for a split that nothing decides, which asks for the missing values.
fn refusal(pattern: &Pattern, values: &SetterValues) -> Diagnostic {
    let mut missing: Vec<&str> = pattern.setters().filter(|name| values.get(name).is_none()).collect();
    missing.sort_unstable();
    missing.dedup();
    let first = missing.first().copied().unwrap_or_default();
    let missing = listing(&missing);
    Diagnostic::new(
        Code::AmbiguousSetterValue,
        format!("the field's text splits in several ways, so the value of {missing} cannot be read from it"),
    )
    .hint(format!("give {missing} too, in the config or as in --set {first}=VALUE"))
}

/// The values that each package's pipeline gives, read on demand.
struct KptfileValues {
    packages: Packages,
    values: FxHashMap<ResourceId, SetterValues>,
}

impl KptfileValues {
    /// Returns the value that the pipelines around a resource give a setter. The outermost package wins, since it
    /// renders last.
    fn value(&mut self, editor: &Editor, resource: ResourceId, name: &str) -> Option<String> {
        let resources = editor.resources();
        self.packages.enclosing_kptfiles(resources, resource).into_iter().rev().find_map(|kptfile| {
            let read = || self.packages.given(resources, kptfile, &mut Vec::new()).unwrap_or_default();
            Some(self.values.entry(kptfile).or_insert_with(read).get(name)?.text.clone())
        })
    }
}
