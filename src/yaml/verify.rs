//! A second look at what the writer made, for callers that can afford to parse it again.

use super::{NodeId, Shape, SourceId, Tree};

impl Tree {
    /// Gives `text` back if, read afresh, it holds the same documents as the edited source.
    pub fn if_it_reads_back(&self, source: SourceId, text: String) -> Option<String> {
        let (length, mut reread) = (text.len(), Self::default());
        let copy = reread.parse(text).ok()?;
        let is_same = pairwise(self.documents(source), reread.documents(copy), |ours, theirs| {
            self.is_written_as(ours, &reread, theirs)
        });
        reread.text.truncate(length);
        is_same.then_some(reread.text)
    }

    #[cfg(any(test, fuzzing))]
    pub fn reads_back(&self, source: SourceId, text: &str) -> bool {
        self.if_it_reads_back(source, text.into()).is_some()
    }

    /// Aliases are not followed, which keeps this linear: what they refer to is compared in its place.
    fn is_written_as(&self, ours: NodeId, other: &Self, theirs: NodeId) -> bool {
        let same = |ours, theirs| self.is_written_as(ours, other, theirs);
        let same_key =
            |ours, theirs| self.text(ours).map_or_else(|| same(ours, theirs), |key| Some(key) == other.text(theirs));
        match self.shape(ours) {
            shape if shape != other.shape(theirs) || self.is_alias(ours) != other.is_alias(theirs) => false,
            _ if self.is_alias(ours) => true,
            // JSON has no spelling for `.inf` or a tag, so those may come back as strings.
            Shape::Scalar => {
                (self.text(ours) == other.text(theirs) && (!self.is_string(ours) || other.is_string(theirs)))
                    || self.scalar(ours) == other.scalar(theirs)
            }
            Shape::List => pairwise(self.items(ours), other.items(theirs), same),
            Shape::Map => pairwise(self.written_entries(ours), other.written_entries(theirs), |a, b| {
                same_key(a.0, b.0) && same(a.1, b.1)
            }),
        }
    }
}

fn pairwise<T>(mut a: impl Iterator<Item = T>, mut b: impl Iterator<Item = T>, same: impl Fn(T, T) -> bool) -> bool {
    a.all(|a| b.next().is_some_and(|b| same(a, b))) && b.next().is_none()
}
