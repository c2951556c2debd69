//! Owned values: what an edit writes, and what is copied out of a tree.

mod from_tree;
mod shared_vec;
mod to_text;

use std::hash::{BuildHasher, Hash, Hasher};
use std::num::NonZeroU32;
use std::ops::Deref;

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::scalar::quote;
use super::{Scalar, ScalarKind, Shape};
use shared_vec::SharedVec;

pub use from_tree::own_cost;
pub use shared_vec::SharedId;

/// The preferred spelling of a value. The writer departs from it where it cannot spell the value.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Style {
    /// The value takes the style of its neighbours.
    #[default]
    Auto,
    Plain,
    Single,
    Double,
    Literal,
    Folded,
    Block,
    Flow,
    /// The scalar's text is YAML syntax, such as an alias, and is written without quotes or escapes.
    Verbatim,
}

impl Style {
    pub fn is_quoted(self) -> bool {
        matches!(self, Self::Single | Self::Double)
    }

    pub fn is_block_scalar(self) -> bool {
        matches!(self, Self::Literal | Self::Folded)
    }
}

/// The comments and the tag that are written with a value. Comments include their `#`.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Trivia {
    pub above: Vec<String>,
    pub beside: Option<String>,
    pub tag: Option<String>,
    /// Whether the value's key is a real `<<`, and not a string with that text, which would get quotes.
    pub is_merged: bool,
}

/// The place where a value or a key was written, as a byte offset in all the texts of a run laid end to
/// end. The tree that holds those texts turns it into a file and a line. The default is unknown, as for
/// a value from the command line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Origin(Option<NonZeroU32>);

impl Origin {
    pub const UNKNOWN: Self = Self(None);

    pub fn at(position: usize) -> Self {
        Self(u32::try_from(position + 1).ok().and_then(NonZeroU32::new))
    }

    pub fn position(self) -> Option<usize> {
        self.0.map(|position| position.get() as usize - 1)
    }
}

/// The content of a [`Value`].
#[derive(Clone, Debug)]
pub enum Data {
    Scalar(Scalar),
    List(SharedVec<Value>),
    Map(SharedVec<(Key, Value)>),
}

/// The key of a mapping's entry.
#[derive(Clone, Debug)]
pub struct Key {
    pub scalar: Scalar,
    pub origin: Origin,
}

impl From<Scalar> for Key {
    fn from(scalar: Scalar) -> Self {
        Self { scalar, origin: Origin::UNKNOWN }
    }
}

impl Deref for Key {
    type Target = Scalar;

    fn deref(&self) -> &Scalar {
        &self.scalar
    }
}

/// A YAML value that belongs to no tree, with its style, its comments and its origin. Clones share their
/// collections.
#[derive(Clone, Debug)]
pub struct Value {
    pub data: Data,
    pub style: Style,
    pub origin: Origin,
    pub(super) trivia: Option<Box<Trivia>>,
}

impl From<Data> for Value {
    fn from(data: Data) -> Self {
        Self { data, style: Style::Auto, origin: Origin::UNKNOWN, trivia: None }
    }
}

impl From<Scalar> for Value {
    fn from(scalar: Scalar) -> Self {
        Data::Scalar(scalar).into()
    }
}

impl Value {
    pub fn string(text: &str) -> Self {
        Scalar::string(text).into()
    }

    /// Returns the scalar that `text` means when it is written without quotes.
    pub fn plain(text: &str) -> Self {
        Scalar::plain(text).into()
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Data::List(items.into_iter().collect()).into()
    }

    pub fn map<'k>(entries: impl IntoIterator<Item = (&'k str, Self)>) -> Self {
        Data::Map(entries.into_iter().map(|(key, value)| (Scalar::string(key).into(), value)).collect()).into()
    }

    /// Returns a value that has other data, but this value's style, origin and comments.
    pub fn with_data(&self, data: Data) -> Self {
        Self { data, style: self.style, origin: self.origin, trivia: self.trivia.clone() }
    }

    /// Returns the comment beside the value, from its `#` on.
    pub fn comment(&self) -> Option<&str> {
        self.trivia.as_ref()?.beside.as_deref()
    }

    /// Returns the comment lines above the value's entry.
    pub fn comments_above(&self) -> &[String] {
        self.trivia.as_ref().map_or(&[], |trivia| &trivia.above)
    }

    /// Returns the value's tag, if it has one that says more than its type does.
    pub fn tag(&self) -> Option<&str> {
        self.trivia.as_ref()?.tag.as_deref()
    }

    /// Adds comment lines, each with its `#`, after those that are above the value's entry.
    pub fn add_comments_above(&mut self, lines: impl IntoIterator<Item = String>) {
        for line in lines {
            self.trivia.get_or_insert_default().above.push(line);
        }
    }

    /// Drops the comments above and beside the value, but not those within it.
    pub fn forget_own_comments(&mut self) {
        let tag = self.trivia.take().and_then(|trivia| trivia.tag);
        self.trivia = tag.map(|tag| Box::new(Trivia { tag: Some(tag), ..Trivia::default() }));
    }

    /// Drops the comments for which `keeps` is false, at any depth.
    pub fn retain_comments(&mut self, keeps: &mut dyn FnMut(&str) -> bool) {
        if let Some(trivia) = &mut self.trivia {
            trivia.above.retain(|line| keeps(line));
            trivia.beside.take_if(|comment| !keeps(comment));
        }
        self.trivia.take_if(|trivia| **trivia == Trivia::default());
        match &mut self.data {
            Data::Scalar(_) => {}
            Data::List(items) => {
                for item in items {
                    item.retain_comments(keeps);
                }
            }
            Data::Map(entries) => {
                for (_, value) in entries {
                    value.retain_comments(keeps);
                }
            }
        }
    }

    pub fn shape(&self) -> Shape {
        match self.data {
            Data::Scalar(_) => Shape::Scalar,
            Data::List(_) => Shape::List,
            Data::Map(_) => Shape::Map,
        }
    }

    /// Returns the name of the value's type with its article, for messages.
    pub fn describe(&self) -> &'static str {
        self.as_scalar().map_or(self.shape().describe(), |scalar| scalar.kind.describe())
    }

    pub fn as_scalar(&self) -> Option<&Scalar> {
        if let Data::Scalar(scalar) = &self.data { Some(scalar) } else { None }
    }

    pub fn as_list(&self) -> Option<&[Self]> {
        if let Data::List(items) = &self.data { Some(items) } else { None }
    }

    pub fn as_map(&self) -> Option<&[(Key, Self)]> {
        if let Data::Map(entries) = &self.data { Some(entries) } else { None }
    }

    /// Returns a scalar's text, whatever its type.
    pub fn text(&self) -> Option<&str> {
        self.as_scalar().map(|scalar| scalar.text.as_str())
    }

    pub fn is_null(&self) -> bool {
        self.as_scalar().is_some_and(|scalar| scalar.kind == ScalarKind::Null)
    }

    pub fn is_true(&self) -> bool {
        self.as_scalar().and_then(Scalar::as_bool) == Some(true)
    }

    /// Returns a list's items. Any other value has none.
    pub fn items(&self) -> &[Self] {
        self.as_list().unwrap_or_default()
    }

    /// Returns a mapping's entries. Any other value has none.
    pub fn entries(&self) -> impl Iterator<Item = (&str, &Self)> {
        self.as_map().unwrap_or_default().iter().map(|(key, value)| (key.text.as_str(), value))
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.as_map()?.iter().rfind(|(name, _)| name.text == key).map(|(_, value)| value)
    }

    pub fn get_text(&self, key: &str) -> Option<&str> {
        self.get(key).filter(|value| !value.is_null())?.text()
    }

    pub fn get_mut(&mut self, key: &str) -> Option<&mut Self> {
        let Data::Map(entries) = &mut self.data else { return None };
        // A key that is missing must not cost a copy of a shared mapping.
        let position = entries.iter().rposition(|(name, _)| name.text == key)?;
        Some(&mut entries[position].1)
    }

    /// Sets a key of a mapping. It does nothing to any other value.
    pub fn insert(&mut self, key: &str, value: Self) {
        if let Some(old) = self.get_mut(key) {
            *old = value;
        } else if let Data::Map(entries) = &mut self.data {
            entries.push((Scalar::string(key).into(), value));
        }
    }

    pub fn remove(&mut self, key: &str) -> Option<Self> {
        let Data::Map(entries) = &mut self.data else { return None };
        let position = entries.iter().position(|(name, _)| name.text == key)?;
        Some(entries.remove(position).1)
    }

    /// Appends an entry to a mapping, without looking for its key.
    pub fn push_entry(&mut self, key: Key, value: Self) {
        if let Data::Map(entries) = &mut self.data {
            entries.push((key, value));
        }
    }

    /// Returns a list's item, or the value of a mapping's entry, by its position.
    pub fn child(&self, position: usize) -> Option<&Self> {
        match &self.data {
            Data::Scalar(_) => None,
            Data::List(items) => items.get(position),
            Data::Map(entries) => entries.get(position).map(|(_, value)| value),
        }
    }

    pub fn child_mut(&mut self, position: usize) -> Option<&mut Self> {
        match &mut self.data {
            Data::Scalar(_) => None,
            Data::List(items) => items.get_mut(position),
            Data::Map(entries) => entries.get_mut(position).map(|(_, value)| value),
        }
    }

    pub fn set_child(&mut self, position: usize, value: Self) {
        if let Some(child) = self.child_mut(position) {
            *child = value;
        }
    }

    /// Whether both are clones of one value that neither has written to.
    pub fn is_shared_with(&self, other: &Self) -> bool {
        match (&self.data, &other.data) {
            (Data::Scalar(a), Data::Scalar(b)) => a.text == b.text && self.origin == other.origin,
            (Data::List(a), Data::List(b)) => a.is_shared_with(b),
            (Data::Map(a), Data::Map(b)) => a.is_shared_with(b),
            _ => false,
        }
    }

    /// Returns the identity of a collection that another value shares.
    pub fn shared_id(&self) -> Option<SharedId> {
        match &self.data {
            Data::Scalar(_) => None,
            Data::List(items) => items.shared_id(),
            Data::Map(entries) => entries.shared_id(),
        }
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.items().iter().chain(self.entries().map(|(_, value)| value))
    }

    /// Returns whether the text of any scalar, at any depth, passes the test. Keys do not count.
    pub fn any_text(&self, test: &impl Fn(&str) -> bool) -> bool {
        self.text().is_some_and(test) || self.children().any(|child| child.any_text(test))
    }

    /// Returns a key that occurs twice in one mapping, at any depth.
    pub fn repeated_key(&self) -> Option<&str> {
        let mut keys: Vec<&str> = self.entries().map(|(key, _)| key).collect();
        keys.sort_unstable();
        let here = keys.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0]);
        here.or_else(|| self.children().find_map(Self::repeated_key))
    }

    pub(super) fn has_trivia(&self) -> bool {
        self.trivia.is_some() || self.children().any(Self::has_trivia)
    }

    /// Resets the value's styles, so that it takes the style of the place where it is written.
    pub fn forget_style(&mut self) {
        let keep = match &mut self.data {
            // Quotes around a placeholder decide its type once another tool fills it in.
            Data::Scalar(Scalar { text, .. }) => {
                self.style.is_quoted()
                    && !text.contains('\n')
                    && (text.contains("${") || !quote::can_be_plain(text, false))
            }
            Data::List(items) => {
                for item in items {
                    item.forget_style();
                }
                false
            }
            Data::Map(entries) => {
                for (_, value) in entries {
                    value.forget_style();
                }
                false
            }
        };
        if !keep {
            self.style = Style::Auto;
        }
    }
}

/// Values compare as in JSON: style, comments and the order of keys do not count.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (&self.data, &other.data) {
            (Data::Scalar(a), Data::Scalar(b)) => a == b,
            (Data::List(a), Data::List(b)) => a.is_shared_with(b) || a == b,
            (Data::Map(a), Data::Map(b)) if a.is_shared_with(b) => true,
            (Data::Map(_), Data::Map(_)) => {
                self.entries().collect::<FxHashMap<_, _>>() == other.entries().collect::<FxHashMap<_, _>>()
            }
            _ => false,
        }
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        match &self.data {
            Data::Scalar(scalar) => scalar.canonical().hash(state),
            Data::List(items) => items.hash(state),
            Data::Map(_) => {
                let entries: FxHashMap<_, _> = self.entries().collect();
                entries.iter().fold(0, |sum: u64, entry| sum.wrapping_add(FxBuildHasher.hash_one(entry))).hash(state);
            }
        }
    }
}
