//! Merges the lists that have merge keys, and the sets of scalars. What the patch names moves to the front.

use smallvec::SmallVec;

use super::hazards;
use super::merge::{DIRECTIVE, Directive, Merger, Old, Outcome, restyled};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kustomize::model::Schema;
use crate::yaml::{Data, Value};

/// The texts of an entry's merge keys. One that the entry lacks is empty.
type KeyValues<'v> = SmallVec<[&'v str; 2]>;
/// Merge keys, each with a text to look for.
type Wanted<'v> = SmallVec<[(&'v str, &'v str); 2]>;

impl<'m> Merger<'m> {
    pub fn merge_list(
        &mut self,
        old: Old,
        patch: Option<&Value>,
        keys: &[&str],
        schema: Schema<'m>,
    ) -> Result<Outcome> {
        let mut added = patch.map_or(&[][..], Value::items).to_vec();
        let mut directive = Directive::Merge;
        // kustomize looks for no directive in a list that is new under an old mapping.
        // Elsewhere only the first entry with a directive counts, and only if it has nothing else.
        let first = added.iter().find(|item| item.get(DIRECTIVE).is_some());
        let alone = first.filter(|item| item.children().count() == 1).and_then(|item| item.get(DIRECTIVE));
        if let Some(word) = alone.filter(|_| !matches!(old, Old::Missing)).cloned() {
            directive = Directive::read(&word)?;
            // It removes every entry that has the same directive, whatever else the entry has.
            for entry in added.extract_if(.., |item| item.get(DIRECTIVE) == Some(&word)) {
                if entry.children().count() > 1 && directive == Directive::Replace {
                    hazards::report_ignored_entry(self.context, self.id, &entry);
                }
            }
        }
        let own = if let Old::Value(own) = old { Some(own) } else { None };
        let kept = match directive {
            Directive::Delete => return Ok(Outcome::Remove),
            Directive::Replace => None,
            Directive::Merge => own.map(Value::items),
        };
        let count = added.len() + kept.map_or(0, <[_]>::len);
        self.context.charge(count * count / 4)?;
        let items = if keys.is_empty() {
            merge_sets(&added, kept.unwrap_or_default())?
        } else {
            let items = self.merge_entries(kept, &added, keys, schema)?;
            hazards::check_merge_keys(self.context, self.id, keys[0], [kept.unwrap_or_default(), &added], &items);
            hazards::check_second_key(self.context, self.id, keys, &added, &items);
            items
        };
        let Some(template) = patch.or(own) else { return Ok(Outcome::Keep) };
        let is_same =
            |kept: &[Value]| kept.len() == items.len() && kept.iter().zip(&items).all(|(a, b)| a.is_shared_with(b));
        if patch.is_none() && kept.is_some_and(is_same) {
            return Ok(Outcome::Keep);
        }
        Ok(Outcome::Set(restyled(own, template.with_data(Data::List(items.into())))))
    }

    /// `kept` is none if the patch's entries take the place of the old ones.
    fn merge_entries(
        &mut self,
        kept: Option<&[Value]>,
        added: &[Value],
        keys: &[&str],
        schema: Schema<'m>,
    ) -> Result<Vec<Value>> {
        let identities = identities(added.iter().chain(kept.unwrap_or_default()), keys);
        // A key that no entry has plays no part, unless no entry has any.
        let mut used: SmallVec<[usize; 2]> =
            (0..keys.len()).filter(|&at| identities.iter().any(|values| !values[at].is_empty())).collect();
        if used.is_empty() {
            used.extend(0..keys.len());
        }
        let mut rest = kept.unwrap_or(added).to_vec();
        let mut merged = Vec::new();
        for values in &identities {
            let wanted: Wanted = used.iter().map(|&at| (keys[at], values[at])).collect();
            let mut given = wanted.clone();
            if given.iter().any(|(_, value)| !value.is_empty()) {
                given.retain(|(_, value)| !value.is_empty());
            }
            let is_entry = |entry: &Value| given.iter().all(|(key, value)| entry.get_text(key) == Some(value));
            let position = rest.iter().position(is_entry);
            let patch = added.iter().find(|entry| is_entry(entry));
            let old = match position {
                Some(_) if kept.is_none() => Old::Patch,
                Some(position) => Old::Value(&rest[position]),
                None => Old::Missing,
            };
            let entry = match self.merge(old, patch, schema)? {
                Outcome::Set(entry) => Some(entry),
                Outcome::Keep => position.map(|position| rest[position].clone()),
                Outcome::Remove => None,
            };
            // An entry's own `$patch: replace` has no effect, because the old entry is put back below.
            let is_replaced = kept.is_some() && patch.is_some_and(|patch| patch.get_text(DIRECTIVE) == Some("replace"));
            if let Some(patch) = patch.filter(|_| is_replaced && position.is_some()) {
                hazards::report_ignored_entry(self.context, self.id, patch);
            }
            if let (Some(position), Some(entry), false) = (position, &entry, is_replaced) {
                rest[position] = entry.clone();
            }
            match entry {
                Some(entry) => put(&mut merged, &wanted, Some(entry)),
                None => put(&mut rest, &wanted, None),
            }
        }
        for entry in &rest {
            let texts = used.iter().filter_map(|&at| entry.get(keys[at])).map(|value| value.text().unwrap_or_default());
            // kustomize pairs the texts that an entry has with the keys from the first on, whichever it lacks.
            let wanted: Wanted = used.iter().map(|&at| keys[at]).zip(texts).collect();
            if wanted.is_empty() {
                // An entry with no key at all takes the place of every entry before it.
                merged = vec![entry.clone()];
                continue;
            }
            if used.len() > 1 {
                put(&mut merged, &wanted, None);
            }
            put(&mut merged, &wanted, Some(entry.clone()));
        }
        Ok(merged)
    }
}

/// Returns the key values of each distinct entry. Two that differ only where one has none count as the fuller one.
fn identities<'v>(entries: impl Iterator<Item = &'v Value>, keys: &[&str]) -> Vec<KeyValues<'v>> {
    let mut all: Vec<KeyValues> = Vec::new();
    for entry in entries {
        let values = keys.iter().map(|key| entry.get_text(key).unwrap_or_default()).collect();
        if !all.contains(&values) {
            all.push(values);
        }
    }
    for first in (0..all.len()).filter(|_| keys.len() > 1) {
        let own = all[first].clone();
        for second in 0..all.len() {
            let pairs = || own.iter().zip(&all[second]);
            if pairs().any(|(a, b)| a == b) && pairs().all(|(a, b)| a == b || a.is_empty() || b.is_empty()) {
                let fuller: KeyValues = pairs().map(|(&a, &b)| if a.is_empty() { b } else { a }).collect();
                all[first] = fuller.clone();
                all[second] = fuller;
            }
        }
    }
    all
}

/// Puts `new` in the place of every entry with the wanted keys, or else at the end. With none, it removes those.
///
/// An empty text fits any entry that has the key, which is how one entry with no key empties a list.
fn put(entries: &mut Vec<Value>, wanted: &Wanted, new: Option<Value>) {
    let fits = |entry: &Value| {
        wanted.iter().all(|(key, text)| entry.get(key).is_some_and(|own| text.is_empty() || own.text() == Some(text)))
    };
    entries.retain(|entry| !entry.is_null() && entry.as_map().is_none_or(|keys| !keys.is_empty()));
    let Some(new) = new else { return entries.retain(|entry| !fits(entry)) };
    if entries.iter().any(fits) {
        for entry in entries.iter_mut().filter(|entry| fits(entry)) {
            *entry = new.clone();
        }
    } else {
        entries.push(new);
    }
}

fn merge_sets(added: &[Value], kept: &[Value]) -> Result<Vec<Value>> {
    let mut merged: Vec<Value> = Vec::new();
    for item in added.iter().chain(kept).filter(|item| !item.is_null()) {
        if item.as_scalar().is_none() {
            let message = format!("this list is a set of scalars, but this entry is {}", item.describe());
            return Err(Diagnostic::new(Code::TypeMismatch, message).at_origin(item.origin));
        }
        match merged.iter_mut().find(|known| known.text() == item.text()) {
            Some(known) => *known = item.clone(),
            None => merged.push(item.clone()),
        }
    }
    Ok(merged)
}
