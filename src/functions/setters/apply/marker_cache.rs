//! Reads markers against the given values. Most markers stand on many fields, so each is parsed and filled once.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::edit::Cause;
use crate::functions::setters::find_markers::MarkerReader;
use crate::functions::setters::{Pattern, SetterValues};
use crate::schema::TypeSource;

/// The most markers that are cached. A common marker shows up early, so the first ones are enough.
const MAX_KNOWN: usize = 256;

/// A marker's pattern, and how the given values relate to it.
pub(super) struct Marker {
    pub pattern: Pattern,
    /// Whether any of its setters has a value.
    pub has_values: bool,
    /// Whether any of its setters has no value.
    pub lacks_values: bool,
    /// The position of its setter among the values, if it has just one setter and that has a value.
    pub only: Option<usize>,
    /// The result of [`Pattern::has_yaml_syntax`].
    pub has_yaml_syntax: bool,
    /// The filled pattern, cached at its first use if every setter has a value.
    pub filled: OnceCell<NewScalar>,
    /// The old text of the last field that had this marker.
    pub last_text: RefCell<Option<SmolStr>>,
}

/// A scalar's new text, with the cause of the change and the source of its type.
#[derive(Clone)]
pub(super) struct NewScalar {
    pub text: String,
    pub cause: Rc<Cause>,
    pub writer: TypeSource,
}

impl Marker {
    pub fn new(pattern: Pattern, values: &SetterValues) -> Self {
        let mut last_given = None;
        let mut lacks_values = false;
        let mut count = 0;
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

/// The markers read so far, and the setters that they name.
pub(super) struct MarkerCache<'v> {
    values: &'v SetterValues,
    /// The markers by their comments.
    known: FxHashMap<Box<str>, Rc<Marker>>,
    /// For each given value, whether a marker names it.
    is_used: Vec<bool>,
    /// The setters that markers name, and that have no value.
    other_setters: FxHashSet<SmolStr>,
    /// The positions of the given image policies, by their names without a namespace.
    policies: FxHashMap<&'v str, usize>,
}

impl<'v> MarkerCache<'v> {
    pub fn new(values: &'v SetterValues) -> Self {
        let is_used = vec![false; values.all.len()];
        let policies =
            values.all.iter().enumerate().filter_map(|(index, it)| Some((it.name.split_once(':')?.1, index))).collect();
        Self { values, known: FxHashMap::default(), is_used, other_setters: FxHashSet::default(), policies }
    }

    fn add(&mut self, comment: &str, pattern: Pattern) -> Rc<Marker> {
        for name in pattern.setters() {
            match self.values.position(name) {
                Some(position) => self.is_used[position] = true,
                None => {
                    self.other_setters.insert(name.into());
                }
            }
        }
        let marker = Rc::new(Marker::new(pattern, self.values));
        if self.known.len() < MAX_KNOWN {
            self.known.insert(comment.into(), marker.clone());
        }
        marker
    }

    /// Returns whether a marker names the value at this position.
    pub fn is_used(&self, position: usize) -> bool {
        self.is_used[position]
    }

    /// Returns the setters of all markers so far, sorted by name.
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

    /// Also marks the setters that the comment names as used, so that one mistake gets one warning.
    fn is_relevant(&mut self, comment: &str) -> bool {
        let in_pattern = comment.split("${").skip(1).filter_map(|rest| Some(rest.split_once('}')?.0));
        let words = comment.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        let mut is_given = false;
        // Where a pattern can be made out, its fixed text names no setter.
        let names: Vec<&str> = if in_pattern.clone().next().is_some() { in_pattern.collect() } else { words.collect() };
        for name in names {
            if let Some(position) = self.values.position(name).or_else(|| self.policies.get(name).copied()) {
                self.is_used[position] = true;
                is_given = true;
            }
        }
        is_given
    }
}
