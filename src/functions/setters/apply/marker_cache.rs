//! What markers come to under the given values. Most markers stand on many fields, so each is
//! worked out once.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::edit::Cause;
use crate::functions::setters::find_markers::MarkerReader;
use crate::functions::setters::{Pattern, SetterValues};
use crate::schema::TypeSource;

/// A marker that is common shows up early, so only the first ones are remembered.
const MAX_KNOWN: usize = 256;

pub(super) struct Marker {
    pub pattern: Pattern,
    /// Some of its setters are given.
    pub has_values: bool,
    /// Some of its setters are not.
    pub lacks_values: bool,
    /// The position among the values of its one setter, if it has just one and that is given.
    pub only: Option<usize>,
    /// See [`Pattern::has_yaml_syntax`].
    pub has_yaml_syntax: bool,
    /// If it lacks no values, once a scalar has needed it.
    pub filled: OnceCell<NewScalar>,
    /// Of the field that it was last met on.
    pub last_text: RefCell<Option<SmolStr>>,
}

/// A scalar's new text, and what is said of it.
#[derive(Clone)]
pub(super) struct NewScalar {
    pub text: String,
    pub cause: Rc<Cause>,
    pub writer: TypeSource,
}

impl Marker {
    pub fn new(pattern: Pattern, values: &SetterValues) -> Self {
        let (mut last_given, mut lacks_values, mut count) = (None, false, 0);
        for name in pattern.setters() {
            count += 1;
            match values.position(name) {
                Some(position) => last_given = Some(position),
                None => lacks_values = true,
            }
        }
        Self {
            has_values: last_given.is_some(),
            lacks_values,
            only: last_given.filter(|_| count == 1),
            has_yaml_syntax: pattern.has_yaml_syntax(),
            pattern,
            filled: OnceCell::new(),
            last_text: RefCell::new(None),
        }
    }
}

pub(super) struct MarkerCache<'v> {
    values: &'v SetterValues,
    /// By their comments.
    known: FxHashMap<Box<str>, Rc<Marker>>,
    is_used: Vec<bool>,
    /// Those in markers that were not given.
    other_setters: FxHashSet<SmolStr>,
    /// The positions of the given image policies, by their names without a namespace.
    policies: FxHashMap<&'v str, usize>,
}

impl<'v> MarkerCache<'v> {
    pub fn new(values: &'v SetterValues) -> Self {
        let is_used = vec![false; values.all.len()];
        let policies =
            values.all.iter().enumerate().filter_map(|(at, it)| Some((it.name.split_once(':')?.1, at))).collect();
        Self { values, known: FxHashMap::default(), is_used, other_setters: FxHashSet::default(), policies }
    }

    fn add(&mut self, comment: &str, pattern: Pattern) -> Rc<Marker> {
        for name in pattern.setters() {
            match self.values.position(name) {
                Some(position) => self.is_used[position] = true,
                None => drop(self.other_setters.insert(name.into())),
            }
        }
        let marker = Rc::new(Marker::new(pattern, self.values));
        if self.known.len() < MAX_KNOWN {
            self.known.insert(comment.into(), marker.clone());
        }
        marker
    }

    /// Whether a marker names the value at this position.
    pub fn is_used(&self, position: usize) -> bool {
        self.is_used[position]
    }

    /// The setters of all markers so far, in order of their names.
    pub fn setters(&self) -> Vec<&SmolStr> {
        let used = self.values.all.iter().zip(&self.is_used).filter(|(_, is_used)| **is_used);
        let mut names: Vec<&SmolStr> = self.other_setters.iter().chain(used.map(|(given, _)| &given.name)).collect();
        names.sort_unstable();
        names
    }
}

impl MarkerReader for MarkerCache<'_> {
    type Marker = Rc<Marker>;

    fn read(&mut self, comment: &str) -> Option<Result<Rc<Marker>, &'static str>> {
        if let Some(known) = self.known.get(comment) {
            return Some(Ok(known.clone()));
        }
        Some(Pattern::in_comment(comment)?.map(|pattern| self.add(comment, pattern)))
    }

    /// A setter that such a marker names counts as used, so that the one slip gets one warning.
    fn is_relevant(&mut self, comment: &str) -> bool {
        let in_pattern = comment.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        let words = comment.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        let mut is_given = false;
        // Where a pattern can be made out, its fixed text names no setter.
        let names: Vec<&str> = if in_pattern.clone().next().is_some() { in_pattern.collect() } else { words.collect() };
        for name in names {
            if let Some(position) = self.values.position(name).or_else(|| self.policies.get(name).copied()) {
                (self.is_used[position], is_given) = (true, true);
            }
        }
        is_given
    }
}
