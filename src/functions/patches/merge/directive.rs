//! Directives: the keys of a merge patch, such as `$patch`, that say how to merge. None of them reaches the output.

use crate::diagnostic::{Code, Diagnostic, Result, did_you_mean};
use crate::yaml::{Data, Shape, Value};

const PATCH: &str = "$patch";
pub(super) const RETAIN_KEYS: &str = "$retainKeys";
pub(super) const SET_ORDER: &str = "$setElementOrder/";
pub(super) const DELETE_FROM: &str = "$deleteFromPrimitiveList/";

/// The value of a mapping's `$patch`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Directive {
    Merge,
    Replace,
    Delete,
}

impl Directive {
    pub fn of(map: &Value) -> Self {
        match map.get_text(PATCH) {
            Some("replace") => Self::Replace,
            Some("delete") => Self::Delete,
            _ => Self::Merge,
        }
    }
}

pub(super) fn is_directive(key: &str) -> bool {
    key.starts_with('$')
        && (key == PATCH || key == RETAIN_KEYS || key.starts_with(SET_ORDER) || key.starts_with(DELETE_FROM))
}

/// Whether a list's entry has only a `$patch`, which then applies to the whole list.
pub(super) fn is_list_directive(entry: &Value) -> bool {
    matches!(entry.as_map(), Some([(key, _)]) if key.text == PATCH)
}

/// Whether a patch's list has the entry `- $patch: replace`.
pub(super) fn replaces_list(list: &Value) -> bool {
    list.items().iter().any(|entry| is_list_directive(entry) && Directive::of(entry) == Directive::Replace)
}

/// Whether a mapping spells out the default, `$patch: merge`.
pub(super) fn asks_for_merge(entry: &Value) -> bool {
    entry.get_text(PATCH) == Some("merge")
}

/// Returns the first directive, at any depth, that removes or reorders something.
pub(super) fn first_destructive(patch: &Value) -> Option<&str> {
    let changes = |key: &str| is_directive(key) && !(key == PATCH && asks_for_merge(patch));
    let mut entries = patch.entries();
    let here = entries.find_map(|(key, value)| if changes(key) { Some(key) } else { first_destructive(value) });
    here.or_else(|| patch.items().iter().find_map(first_destructive))
}

/// Returns the directive that a key differs from only in case or slash. Other keys, such as `$ref`, are data.
fn misspelt(key: &str) -> Option<&'static str> {
    let word = key.split('/').next().filter(|_| key.starts_with('$') && !is_directive(key))?;
    [PATCH, RETAIN_KEYS, SET_ORDER, DELETE_FROM]
        .into_iter()
        .find(|known| known.trim_end_matches('/').eq_ignore_ascii_case(word))
}

/// Checks the form of every directive in a patch.
pub(super) fn check(patch: &Value) -> Result<()> {
    const CHOICES: [&str; 3] = ["delete", "replace", "merge"];
    for (key, value) in patch.entries() {
        let text = value.text().unwrap_or("");
        if key == PATCH && !CHOICES.contains(&text) {
            return Err(Diagnostic::new(Code::InvalidPatch, format!("`$patch: {text}` is no directive"))
                .hint(did_you_mean(text, &CHOICES, "choices")));
        }
        if key != PATCH && is_directive(key) && value.shape() != Shape::List {
            return Err(Diagnostic::new(
                Code::InvalidPatch,
                format!("`{key}` must be a list, not {}", value.describe()),
            ));
        }
        if let Some(meant) = misspelt(key) {
            let list = if meant.ends_with('/') { "LIST, with the list's key" } else { "" };
            return Err(Diagnostic::new(Code::InvalidPatch, format!("`{key}` is no directive"))
                .hint(format!("write {meant}{list}")));
        }
        check(value)?;
    }
    if let Some(retained) = patch.get(RETAIN_KEYS) {
        let is_retained = |key: &str| retained.items().iter().any(|name| name.text() == Some(key));
        let is_identity = |key: &str| ["apiVersion", "kind", "metadata"].contains(&key);
        if let Some((key, _)) = patch
            .entries()
            .find(|(key, value)| !(is_directive(key) || value.is_null() || is_retained(key) || is_identity(key)))
        {
            return Err(Diagnostic::new(
                Code::InvalidPatch,
                format!("the patch sets {key:?}, but the `$retainKeys` beside it would drop it"),
            )
            .hint("add it to that list"));
        }
    }
    patch.items().iter().try_for_each(check)
}

/// Adds `key` to a mapping's `$retainKeys`, if it has one.
pub(super) fn retain(map: &mut Value, key: &str) {
    if let Some(Value { data: Data::List(keys), .. }) = map.get_mut(RETAIN_KEYS) {
        keys.push(Value::string(key));
    }
}

/// What becomes of a patch's nulls when a part of it is written as a value.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Nulls {
    /// Nulls are left out, since they ask for a removal and there is nothing to remove.
    Drop,
    /// Nulls are written, as Kubernetes does in a list that replaces another.
    Keep,
}

/// Returns a part of a patch without its directives, for writing where there is nothing to merge it into.
pub(super) fn as_value(patch: &Value, nulls: Nulls) -> Value {
    let is_kept = |value: &Value| Directive::of(value) != Directive::Delete;
    match &patch.data {
        Data::Scalar(_) => patch.clone(),
        Data::List(items) => {
            let items = items.iter().filter(|item| is_kept(item) && !is_list_directive(item));
            patch.with_data(Data::List(items.map(|item| as_value(item, nulls)).collect()))
        }
        Data::Map(entries) => {
            let entries = entries.iter().filter(|(key, value)| {
                !is_directive(&key.text) && is_kept(value) && !(value.is_null() && nulls == Nulls::Drop)
            });
            patch.with_data(Data::Map(entries.map(|(key, value)| (key.clone(), as_value(value, nulls))).collect()))
        }
    }
}
