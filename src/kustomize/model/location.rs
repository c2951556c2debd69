//! The address of a value in a resource.

use smallvec::SmallVec;

use crate::yaml::{Data, Key, Path, Step, Value};

/// The position of each child on the way from a root to a value.
///
/// A search returns these in place of references, so that only a write copies shared collections.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Location(SmallVec<[u32; 12]>);

impl Location {
    pub fn child(&self, position: usize) -> Self {
        let mut child = self.clone();
        child.0.push(position as u32);
        child
    }

    pub fn parent(&self) -> Self {
        let mut parent = self.clone();
        parent.0.pop();
        parent
    }

    pub fn get<'v>(&self, root: &'v Value) -> Option<&'v Value> {
        self.0.iter().try_fold(root, |value, &position| value.child(position as usize))
    }

    pub fn get_mut<'v>(&self, root: &'v mut Value) -> Option<&'v mut Value> {
        self.0.iter().try_fold(root, |value, &position| value.child_mut(position as usize))
    }

    /// Returns the value's key, if the value is in a mapping.
    pub fn key<'v>(&self, root: &'v Value) -> Option<&'v Key> {
        self.parent().get(root)?.as_map()?.get(*self.0.last()? as usize).map(|(key, _)| key)
    }

    /// Spells the location as a field path, for a message.
    pub fn path(&self, root: &Value) -> String {
        self.steps(root).to_string()
    }

    pub fn steps(&self, root: &Value) -> Path {
        let mut steps = Vec::new();
        let mut value = Some(root);
        for position in self.0.iter().map(|&position| position as usize) {
            steps.push(match value.map(|value| &value.data) {
                Some(Data::Map(entries)) if position < entries.len() => Step::Key(entries[position].0.text.clone()),
                _ => Step::Index(position),
            });
            value = value.and_then(|value| value.child(position));
        }
        Path(steps)
    }
}
