//! `images` and `replicas`, whose entries are found by name.
//!
//! kustomize also sorts these lists, and drops all but one entry of a name. We do either only where the build would
//! otherwise differ from kustomize's.

use super::KustomizationEditor;
use super::arguments::{parse_image, parse_replicas, set_images, set_replicas};
use super::document::{string_map, texts};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::Field;
use crate::krm::image::Image;
use crate::yaml::{ArrangedItem, Value};

/// One of the two lists.
struct NamedList<'a> {
    /// The list's key, and then the deprecated key whose entries kustomize joins to its end.
    keys: &'a [&'a str],
    /// The keys of an entry, besides `name`.
    settings: &'a [&'a str],
    /// Whether an entry, given with its `newName`, may act on what the entry of another name acts on.
    may_overlap: &'a dyn Fn(&Entry, &str) -> bool,
}

/// An entry as it is in the file.
struct Entry {
    field: Field,
    name: String,
    /// The values of the list's settings, in their order.
    settings: Vec<String>,
}

impl KustomizationEditor<'_> {
    /// Writes `[OLD=]NAME[:TAG][@DIGEST]` arguments.
    pub fn set_images(&mut self, arguments: &[String]) -> Result<()> {
        let arguments = texts(arguments);
        let given = arguments.iter().map(parse_image).collect::<Result<Vec<_>>>()?;
        let images = set_images(&self.model.images, &arguments)?;
        let changed = images.iter().filter(|entry| given.iter().any(|given| *given.name == *entry.name));
        let changed = changed.map(|entry| {
            let (name, new_name) = (("name", &*entry.name), ("newName", &*entry.new_name));
            string_map([name, new_name, ("newTag", &entry.new_tag), ("digest", &entry.digest)])
        });
        let may_overlap = |entry: &Entry, other: &str| {
            // A name is a regex, and it may have a tag.
            entry.name.contains(['*', '+', '?', '|', '[', '(', '\\'])
                || [&entry.name, &entry.settings[0]].iter().any(|it| Image::split(it).name == Image::split(other).name)
        };
        let settings = &["newName", "newTag", "digest", "tagSuffix"];
        self.set_entries(&NamedList { keys: &["images", "imageTags"], settings, may_overlap: &may_overlap }, changed)
    }

    /// Writes `NAME=COUNT` arguments.
    pub fn set_replicas(&mut self, arguments: &[String]) -> Result<()> {
        let given = texts(arguments).iter().map(parse_replicas).collect::<Result<Vec<_>>>()?;
        let changed = (set_replicas(&[], &given).into_iter())
            .map(|entry| Value::map([("name", Value::string(&entry.name)), ("count", Value::plain(&entry.count))]));
        // A workload answers to its name with and without the prefix and the suffix.
        let (prefix, suffix) = (self.model.name_prefix.to_string(), self.model.name_suffix.to_string());
        let may_overlap = |entry: &Entry, other: &str| {
            let rest = other.strip_prefix(&prefix).unwrap_or(other);
            [rest, rest.strip_suffix(&suffix).unwrap_or(rest)].contains(&entry.name.as_str())
        };
        self.set_entries(&NamedList { keys: &["replicas"], settings: &["count"], may_overlap: &may_overlap }, changed)
    }

    fn set_entries(&mut self, list: &NamedList, changed: impl Iterator<Item = Value>) -> Result<()> {
        for entry in changed {
            self.set_entry(list, &entry)?;
        }
        self.drop_repeated_names(list)?;
        self.sort_if_order_matters(list)
    }

    fn set_entry(&mut self, list: &NamedList, new: &Value) -> Result<()> {
        let name = new.get_text("name").unwrap_or_default();
        let Some(old) = self.named_entries(list, list.keys).into_iter().find(|entry| entry.name == name) else {
            let names: Vec<String> = self.named_entries(list, &list.keys[..1]).into_iter().map(|it| it.name).collect();
            let index = if names.is_sorted() { names.partition_point(|other| **other < *name) } else { names.len() };
            return self.insert(&self.top(list.keys[0]), index, new.clone());
        };
        for key in list.settings {
            let field = self.child(&old.field, key);
            match new.get(key) {
                Some(value) => self.put(&field, value.clone())?,
                None => self.put_text(&field, "")?,
            }
        }
        Ok(())
    }

    /// Removes each entry that has the name of an earlier one, and other settings.
    fn drop_repeated_names(&mut self, list: &NamedList) -> Result<()> {
        let entries = self.named_entries(list, list.keys);
        for entry in entries.iter().rev() {
            let first = entries.iter().find(|first| first.name == entry.name);
            if first.is_some_and(|first| first.settings != entry.settings) {
                let message = format!("removed a second entry for {:?}, as kustomize does", entry.name);
                let warning = Diagnostic::new(Code::EntryExists, message).hint("join what it set into the first entry");
                self.editor.warn(self.point_at(warning, &entry.field));
                self.editor.remove(&entry.field)?;
            }
        }
        Ok(())
    }

    fn sort_if_order_matters(&mut self, list: &NamedList) -> Result<()> {
        let entries = self.named_entries(list, list.keys);
        let pairs = entries.iter().enumerate().flat_map(|(at, a)| entries[at..].iter().map(move |b| (a, b)));
        let overlap = |a: &Entry, b: &Entry| (list.may_overlap)(a, &b.name) || (list.may_overlap)(b, &a.name);
        let Some((first, second)) = pairs.into_iter().find(|(a, b)| a.name > b.name && overlap(a, b)) else {
            return Ok(());
        };
        let field = self.top(list.keys[0]);
        for deprecated in self.named_entries(list, &list.keys[1..]) {
            let Some(node) = self.node(&deprecated.field) else { continue };
            self.append(&field, self.editor.tree().entry_value(node)?)?;
        }
        for key in &list.keys[1..] {
            self.remove_children(&self.items(&self.top(key)))?;
        }
        let mut order: Vec<usize> = (0..entries.len()).collect();
        order.sort_by_key(|&index| &entries[index].name);
        self.editor.arrange(&field, &order.into_iter().map(ArrangedItem::Keep).collect::<Vec<_>>())?;
        let (key, first, second) = (list.keys[0], &first.name, &second.name);
        let message = format!("sorted `{key}` by name, as kustomize does, so {second:?} now acts before {first:?}");
        self.editor.note(self.point_at(Diagnostic::new(Code::OverriddenField, message), &field));
        Ok(())
    }

    fn named_entries(&self, list: &NamedList, keys: &[&str]) -> Vec<Entry> {
        let entry = |field: Field| {
            let text = |key: &str| self.text(&self.child(&field, key));
            Entry { name: text("name"), settings: list.settings.iter().map(|key| text(key)).collect(), field }
        };
        keys.iter().flat_map(|key| self.items(&self.top(key))).map(entry).collect()
    }
}
