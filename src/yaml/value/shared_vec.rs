//! The collection inside a [`Value`](super::Value).

use std::hash::{Hash, Hasher};
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Weak};

/// A copy-on-write `Vec`. One base can thus serve many overlays, and an overlay copies only the
/// collections on the path to what it changes.
#[derive(Clone, Debug, PartialEq)]
pub struct SharedVec<T>(Arc<Vec<T>>);

impl<T> SharedVec<T> {
    /// Returns whether both are clones of one vector that neither has written to.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl<T: Send + Sync + 'static> SharedVec<T> {
    /// Returns the vector's identity, if it has a clone.
    pub fn shared_id(&self) -> Option<SharedId> {
        (Arc::strong_count(&self.0) > 1).then(|| SharedId(Arc::<Vec<T>>::downgrade(&self.0)))
    }
}

/// The identity of a collection that several values share. It is a key for caches: it keeps none of the content
/// alive, and no other content can ever have it.
pub struct SharedId(Weak<dyn Send + Sync>);

impl PartialEq for SharedId {
    fn eq(&self, other: &Self) -> bool {
        self.0.ptr_eq(&other.0)
    }
}

impl Eq for SharedId {}

impl Hash for SharedId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.as_ptr().addr().hash(state);
    }
}

impl<T> Deref for SharedVec<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.0
    }
}

impl<T: Clone> DerefMut for SharedVec<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        Arc::make_mut(&mut self.0)
    }
}

impl<T> Default for SharedVec<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T> From<Vec<T>> for SharedVec<T> {
    fn from(items: Vec<T>) -> Self {
        Self(Arc::new(items))
    }
}

impl<T> FromIterator<T> for SharedVec<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T: Clone> IntoIterator for SharedVec<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        Arc::unwrap_or_clone(self.0).into_iter()
    }
}

impl<'v, T> IntoIterator for &'v SharedVec<T> {
    type Item = &'v T;
    type IntoIter = std::slice::Iter<'v, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.iter()
    }
}

impl<'v, T: Clone> IntoIterator for &'v mut SharedVec<T> {
    type Item = &'v mut T;
    type IntoIter = std::slice::IterMut<'v, T>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_write_to_a_clone_leaves_the_original_alone() {
        let original = SharedVec::from(vec![1, 2]);
        let mut clone = original.clone();
        assert!(clone.is_shared_with(&original));
        clone.push(3);
        assert_eq!((&**original, &**clone), (&[1, 2][..], &[1, 2, 3][..]));
    }

    #[test]
    fn a_write_by_the_last_owner_gives_the_vector_another_identity() {
        let mut original = SharedVec::from(vec![1, 2]);
        assert!(original.shared_id().is_none());
        let before = original.clone().shared_id();
        assert!(before.is_some() && before == original.clone().shared_id());
        original.push(3);
        assert!(before != original.clone().shared_id());
    }
}
