//! Finds what is lost when a patch's list takes the place of a list that has no merge key.

use rustc_hash::{FxHashMap, FxHashSet};

use super::directive::{Directive, asks_for_merge, is_directive, is_list_directive, replaces_list};
use crate::diagnostic::Result;
use crate::edit::Editor;
use crate::schema::Schema;
use crate::yaml::{Shape, Value};

/// The most entries that one entry is compared with. In a longer list, it must be there unchanged to count as kept.
const MAX_COMPARED: usize = 64;
/// The most keys of an entry that are tried as the merge key of its list.
const MAX_KEYS_TRIED: usize = 8;
const NAME_KEYS: [&str; 2] = ["name", "metadata.name"];

/// A part of a named entry that the patch's entry of that name lacks.
pub(super) struct Loss<'v> {
    /// The name of the entry in the replaced list.
    pub entry: &'v str,
    /// The missing key, or the identifying value of a missing entry in a nested list.
    pub missing: &'v str,
    /// Whether the patch only leaves something out. Otherwise it has put another entry in its place.
    pub is_omission: bool,
    /// The keys from the entry down to the loss, innermost first, each with a merge key if it holds a list.
    pub path: Vec<(&'v str, Option<&'v str>)>,
}

/// Returns what the patch's named entries lose of the old entries with their names. An omission goes first.
pub(super) fn in_named_entries<'v>(
    editor: &mut Editor,
    list: Schema,
    old: &'v Value,
    patch: &'v Value,
) -> Result<Option<Loss<'v>>> {
    let index = index_by_name(old);
    let pairs = patch.items().iter().filter_map(|entry| {
        let (&name, namesakes) = index.get_key_value(name_of(entry)?)?;
        Some((name, entry, namesakes.as_slice()))
    });
    in_pairs(editor, list, pairs)
}

/// Compares each of a patch's entries with the old entries that have the same identifying value.
fn in_pairs<'v: 'p, 'p>(
    editor: &mut Editor,
    list: Schema,
    pairs: impl Iterator<Item = (&'v str, &'v Value, &'p [&'v Value])>,
) -> Result<Option<Loss<'v>>> {
    let item = editor.schemas().item(list)?;
    let mut worst = None;
    for (name, entry, namesakes) in pairs {
        let mut losses = Vec::new();
        for old in namesakes.iter().take(MAX_COMPARED) {
            losses.push(in_value(editor, item, old, entry)?);
        }
        // Several entries may share a name, as the rules for one service do, and the patch may repeat any of them.
        let mildest = losses.into_iter().min_by_key(severity).flatten();
        worst = worse(worst, mildest.map(|loss| Loss { entry: name, ..loss }));
    }
    Ok(worst)
}

fn severity(loss: &Option<Loss>) -> Option<bool> {
    loss.as_ref().map(|loss| loss.is_omission)
}

fn worse<'v>(first: Option<Loss<'v>>, second: Option<Loss<'v>>) -> Option<Loss<'v>> {
    if severity(&second) > severity(&first) { second } else { first }
}

fn in_value<'v>(editor: &mut Editor, schema: Schema, old: &'v Value, patch: &'v Value) -> Result<Option<Loss<'v>>> {
    editor.tree().budget.charge(1 + old.items().len() + patch.items().len())?;
    if patch.shape() == Shape::List {
        return in_nested_list(editor, schema, old, patch);
    }
    if patch.shape() == Shape::Scalar || Directive::of(patch) != Directive::Merge {
        return Ok(None);
    }
    let mut worst = None;
    for (key, old) in old.entries() {
        let Some(new) = patch.get(key) else {
            return Ok(Some(Loss { entry: "", missing: key, is_omission: true, path: Vec::new() }));
        };
        let field = editor.schemas().field(schema, key)?;
        if let Some(mut loss) = in_value(editor, field, old, new)? {
            loss.path.push((key, merge_key(old, new)));
            worst = worse(worst, Some(loss));
        }
    }
    Ok(worst)
}

/// A list within a named entry is replaced along with it, so its entries and their keys can be lost too.
fn in_nested_list<'v>(editor: &mut Editor, list: Schema, old: &'v Value, patch: &'v Value) -> Result<Option<Loss<'v>>> {
    if patch.items().is_empty() || replaces_list(patch) || editor.schemas().is_replaced_by_hint(list) {
        return Ok(None);
    }
    let key = merge_key(old, patch);
    let identify = |entry: &'v Value| match key {
        Some(key) => Some((key, text_at(entry, key)?)),
        None => name_of(entry).map(|name| ("name", name)).or_else(|| first_scalar(entry)),
    };
    let old_index = index_by(old, identify);
    let patch_index = index_by(patch, identify);
    let pairs = patch.items().iter().filter_map(|entry| {
        let identity = identify(entry)?;
        let namesakes = old_index.get(&identity)?;
        // A value that is no name identifies an entry only if no other entry has it.
        let is_unique = namesakes.len() == 1 && patch_index.get(&identity).is_some_and(|same| same.len() == 1);
        (is_unique || NAME_KEYS.contains(&identity.0)).then_some((identity.1, entry, namesakes.as_slice()))
    });
    let changed = in_pairs(editor, list, pairs)?;

    // A list that has neither names nor a key to merge by can only be meant as a whole.
    let mut identified =
        old.items().iter().filter(|entry| key.is_some() || name_of(entry).is_some()).filter_map(identify);
    let dropped = identified.find(|identity| !patch_index.contains_key(identity)).map(|(_, missing)| {
        let is_shorter = entries_of(patch).count() < old.items().len();
        let is_omission = is_shorter || patch.items().iter().any(asks_for_merge);
        Loss { entry: "", missing, is_omission, path: Vec::new() }
    });
    Ok(worse(changed, dropped))
}

/// Returns a key that the two lists could merge by: each of the patch's entries has a value of its own for it.
pub(super) fn merge_key<'v>(old: &Value, patch: &'v Value) -> Option<&'v str> {
    let first = entries_of(patch).next()?;
    let is_in_all = |key: &str| entries_of(patch).all(|entry| text_at(entry, key).is_some());
    let is_unique = |list: &Value, key: &str| {
        let mut seen = FxHashSet::default();
        list.items().iter().filter_map(|entry| text_at(entry, key)).all(|text| seen.insert(text))
    };
    let is_in_old = |key: &str| old.items().is_empty() || old.items().iter().any(|entry| text_at(entry, key).is_some());
    let mut others = first.entries().map(|(key, _)| key).filter(|key| !is_directive(key)).take(MAX_KEYS_TRIED);
    let name = NAME_KEYS.into_iter().find(|key| is_in_all(key));
    name.or_else(|| others.find(|key| is_in_all(key) && is_in_old(key) && is_unique(patch, key) && is_unique(old, key)))
}

/// Whether the patch may have been written to merge into the list: its entries can be told apart, or
/// one is a part of an old entry.
pub(super) fn could_merge(old: &Value, patch: &Value) -> bool {
    let old_index = index_by(old, first_scalar);
    let is_partial = |entry: &Value| match first_scalar(entry).and_then(|identity| old_index.get(&identity)) {
        Some(same) => same.iter().take(MAX_COMPARED).all(|old| !has_all_keys(entry, old)),
        None => false,
    };
    merge_key(old, patch).is_some()
        || old.items().iter().any(|entry| name_of(entry).is_some())
        || entries_of(patch).any(is_partial)
}

/// Counts the old entries that the patch neither repeats nor restates under their name. `new` is the
/// patch without its directives.
pub(super) fn count_lost_entries(old: &Value, patch: &Value, new: &Value) -> usize {
    let equal: FxHashSet<&Value> = new.items().iter().collect();
    let named = index_by_name(patch);
    let is_kept = |old: &Value| {
        let namesakes = name_of(old).and_then(|name| named.get(name)).map_or(&[][..], Vec::as_slice);
        equal.contains(old)
            || namesakes.iter().take(MAX_COMPARED).any(|entry| has_all_keys(entry, old))
            || new.items().iter().take(MAX_COMPARED).any(|new| covers(new, old))
    };
    old.items().iter().filter(|old| !is_kept(old)).count()
}

/// Whether a patch's mapping has every key of an old one at every depth, or a directive that drops the rest.
fn has_all_keys(patch: &Value, old: &Value) -> bool {
    patch.shape() != Shape::Map
        || Directive::of(patch) != Directive::Merge
        || old.entries().all(|(key, old)| patch.get(key).is_some_and(|new| has_all_keys(new, old)))
}

/// Whether `new` holds all that `old` does, and maybe more.
fn covers(new: &Value, old: &Value) -> bool {
    match (new.shape(), old.shape()) {
        (Shape::Map, Shape::Map) => old.entries().all(|(key, old)| new.get(key).is_some_and(|new| covers(new, old))),
        (Shape::List, Shape::List) => {
            old.items().len() <= new.items().len()
                && new.items().iter().zip(old.items()).all(|(new, old)| covers(new, old))
        }
        _ => new == old,
    }
}

/// Returns an entry's `name` or `metadata.name`.
pub(super) fn name_of(entry: &Value) -> Option<&str> {
    NAME_KEYS.into_iter().find_map(|key| text_at(entry, key))
}

fn text_at<'v>(entry: &'v Value, key: &str) -> Option<&'v str> {
    let value = if key == "metadata.name" { entry.get("metadata")?.get("name") } else { entry.get(key) };
    value.filter(|value| !value.is_null())?.text()
}

/// Returns an entry's first key that holds a scalar, with its text. Authors put what identifies an entry first.
fn first_scalar(entry: &Value) -> Option<(&str, &str)> {
    entry.entries().filter(|(key, _)| !is_directive(key)).find_map(|(key, value)| Some((key, value.text()?)))
}

/// Returns a patch's entries, without those that are only a directive.
fn entries_of(patch: &Value) -> impl Iterator<Item = &Value> {
    patch.items().iter().filter(|entry| !is_list_directive(entry))
}

pub(super) fn index_by_name(list: &Value) -> FxHashMap<&str, Vec<&Value>> {
    index_by(list, name_of)
}

fn index_by<'v, K: Eq + std::hash::Hash>(
    list: &'v Value,
    identify: impl Fn(&'v Value) -> Option<K>,
) -> FxHashMap<K, Vec<&'v Value>> {
    let mut index: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for entry in list.items() {
        if let Some(identity) = identify(entry) {
            index.entry(identity).or_default().push(entry);
        }
    }
    index
}
