//! Reproduces kustomize's sharing of one value among the fields that a label step adds to a resource.
//!
//! A later write to one of those fields changes them all. Fields share a value if their keys have one origin.

use crate::diagnostic::{Code, Diagnostic};
use crate::kustomize::context::Context;
use crate::kustomize::model::{Location, Resource};
use crate::yaml::{Data, Key, Origin, Value};

/// The writes of one step to the shared fields of one resource.
#[derive(Default)]
pub struct SharedWrites(Vec<(Origin, Value)>);

impl SharedWrites {
    /// Notes a write under `key`, if the key is one of the `shared` ones.
    pub fn record(&mut self, shared: &[Origin], key: &Key, value: &Value) {
        if shared.contains(&key.origin) {
            self.0.retain(|(origin, _)| *origin != key.origin);
            self.0.push((key.origin, value.clone()));
        }
    }

    /// Gives every shared field the last value that was written to any field of its group.
    pub fn spread(self, context: &Context, resource: &mut Resource) {
        for (origin, value) in self.0 {
            let mut stale = Vec::new();
            find_stale(&resource.root, &Location::default(), (origin, &value), &mut stale);
            for location in stale {
                let path = location.path(&resource.root);
                if path.contains("selector") || path.contains("Selector") {
                    let added = context.sources.file_and_line(origin).unwrap_or_default();
                    let message =
                        format!("kustomize also changes a selector here, because {added} added both labels as one");
                    let hint =
                        "give the label `includeSelectors: true` if that is meant; if not, change it with a JSON patch";
                    let hazard = Diagnostic::new(Code::SelectorChanged, message).at_origin(value.origin).hint(hint);
                    context.hazard(hazard.in_field(path).about_built(&resource.id));
                }
                if let Some(field) = location.get_mut(&mut resource.root) {
                    *field = value.clone();
                }
            }
        }
    }
}

fn find_stale(value: &Value, location: &Location, write: (Origin, &Value), stale: &mut Vec<Location>) {
    for (position, child) in value.children().enumerate() {
        if value.as_map().is_some_and(|entries| entries[position].0.origin == write.0) {
            if child != write.1 {
                stale.push(location.child(position));
            }
        } else if child.as_scalar().is_none() {
            find_stale(child, &location.child(position), write, stale);
        }
    }
}

/// Returns a copy of a value in which no key is one of the `shared` ones.
pub fn unshared(value: &Value, shared: &[Origin]) -> Value {
    let entry = |(key, child): &(Key, Value)| {
        let origin = if shared.contains(&key.origin) { Origin::UNKNOWN } else { key.origin };
        (Key { scalar: key.scalar.clone(), origin }, unshared(child, shared))
    };
    match &value.data {
        Data::Map(entries) if !shared.is_empty() => value.with_data(Data::Map(entries.iter().map(entry).collect())),
        Data::List(items) if !shared.is_empty() => {
            value.with_data(Data::List(items.iter().map(|item| unshared(item, shared)).collect()))
        }
        _ => value.clone(),
    }
}
