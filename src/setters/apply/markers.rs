//! What markers come to under the given values. Most markers stand on many fields, so each is
//! worked out once.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::edit::{Cause, Editor};
use crate::krm::{Diagnostic, nearest};
use crate::schema::Writer;
use crate::setters::marker::Pattern;
use crate::setters::values::Values;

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
    pub likely_slip: Option<&'static str>,
    /// If it lacks no values, once a scalar has needed it.
    pub filled: OnceCell<Filled>,
    /// Of the field that it was last met on.
    pub last_text: RefCell<Option<SmolStr>>,
}

/// A scalar's new text, and what is said of it.
#[derive(Clone)]
pub(super) struct Filled {
    pub text: String,
    pub cause: Rc<Cause>,
    pub writer: Writer,
}

impl Marker {
    /// The same marker, for one field that reads its pattern in its own way.
    pub fn with_pattern(&self, pattern: Pattern) -> Self {
        Self { pattern, filled: OnceCell::new(), last_text: RefCell::new(None), ..*self }
    }
}

pub(super) struct Markers<'v> {
    values: &'v Values,
    /// By their comments.
    known: FxHashMap<Box<str>, Rc<Marker>>,
    is_used: Vec<bool>,
    /// Those in markers that were not given.
    other_setters: FxHashSet<SmolStr>,
}

impl<'v> Markers<'v> {
    pub fn new(values: &'v Values) -> Self {
        let is_used = vec![false; values.all.len()];
        Self { values, known: FxHashMap::default(), is_used, other_setters: FxHashSet::default() }
    }

    /// As [`Pattern::in_comment`].
    pub fn read(&mut self, comment: &str) -> Option<Result<Rc<Marker>, &'static str>> {
        if let Some(known) = self.known.get(comment) {
            return Some(Ok(known.clone()));
        }
        Some(Pattern::in_comment(comment)?.map(|pattern| self.add(comment, pattern)))
    }

    fn add(&mut self, comment: &str, pattern: Pattern) -> Rc<Marker> {
        let (mut last_given, mut lacks_values, mut count) = (None, false, 0);
        for name in pattern.setters() {
            count += 1;
            match self.values.position(name) {
                Some(position) => (self.is_used[position], last_given) = (true, Some(position)),
                None => {
                    self.other_setters.insert(name.into());
                    lacks_values = true;
                }
            }
        }
        let (has_values, only) = (last_given.is_some(), last_given.filter(|_| count == 1));
        let (likely_slip, filled, last_text) = (pattern.likely_slip(), OnceCell::new(), RefCell::new(None));
        let marker = Rc::new(Marker { pattern, has_values, lacks_values, only, likely_slip, filled, last_text });
        if self.known.len() < MAX_KNOWN {
            self.known.insert(comment.into(), marker.clone());
        }
        marker
    }

    pub fn warn_of_unused(&self, editor: &mut Editor) {
        let used =
            self.values.all.iter().zip(&self.is_used).filter(|(_, is_used)| **is_used).map(|(given, _)| &given.name);
        let mut in_markers: Vec<&SmolStr> = self.other_setters.iter().chain(used).collect();
        in_markers.sort_unstable();
        let unused = self.values.all.iter().zip(&self.is_used).filter(|(_, is_used)| !**is_used);
        for (count, (given, _)) in unused.enumerate() {
            // Each search is a pass over all the names.
            let near = (count < 100).then(|| nearest(&given.name, &in_markers)).flatten();
            let hint = near.map_or_else(
                || format!("mark a field with `# kpt-set: ${{{}}}`, or drop the setter", given.name),
                |near| format!("did you mean {near:?}?"),
            );
            let message = Diagnostic::new(format!("no marker uses the setter {:?}", given.name)).hint(hint);
            // One config may serve folders of which each needs only some of its defaults.
            if given.is_default { editor.note(message) } else { editor.warn(message) }
        }
    }
}
