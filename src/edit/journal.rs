//! The changes and diagnostics of a run, in order.

use std::cell::RefCell;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Cause;
use super::query::{InternedPath, PrintedPath};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::krm::ResourceId;
use crate::yaml::{Data, NodeId, Origin, Path, ScalarKind, Step, Value};

const MAX_DIAGNOSTICS: usize = 1_000_000;
/// The memory that a printed path takes, apart from its steps and its text.
const PRINTED_PATH_COST: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ChangeKind {
    Add,
    Replace,
    Remove,
    Comment,
    /// A whole document has moved. The old and the new value name its two places.
    Move,
}

/// A value that is kept for a report. It is held as JSON text, which takes a tenth of the memory.
pub struct Snapshot(Box<str>);

impl Snapshot {
    pub(super) fn of(value: &Value) -> Self {
        Self(to_json(value).to_string().into())
    }

    pub(super) fn of_text(text: &str) -> Self {
        Self::of(&Value::string(text))
    }

    pub(super) fn size(&self) -> usize {
        self.0.len()
    }

    pub fn to_json(&self) -> serde_json::Value {
        let mut reader = serde_json::Deserializer::from_str(&self.0);
        // The tree has a depth limit of its own, which is higher than serde's.
        reader.disable_recursion_limit();
        serde::Deserialize::deserialize(&mut reader).unwrap_or_default()
    }
}

/// Converts a value to JSON with the types that Kubernetes reads. A number that JSON cannot hold stays text.
pub fn to_json(value: &Value) -> serde_json::Value {
    match &value.data {
        Data::List(items) => items.iter().map(to_json).collect(),
        Data::Map(_) => value.entries().map(|(key, value)| (key, to_json(value))).collect(),
        Data::Scalar(scalar) => {
            let typed = match scalar.kind {
                ScalarKind::Null => Some(serde_json::Value::Null),
                ScalarKind::Bool => scalar.as_bool().map(Into::into),
                ScalarKind::Int => scalar.as_int().and_then(serde_json::Number::from_i128).map(Into::into),
                ScalarKind::Float => scalar.as_float().and_then(serde_json::Number::from_f64).map(Into::into),
                ScalarKind::String => None,
            };
            typed.unwrap_or_else(|| scalar.text.as_str().into())
        }
    }
}

/// One edit to a field, a comment or a whole resource.
pub struct Change {
    pub resource: ResourceId,
    /// The node whose line a report gives for the change.
    pub node: NodeId,
    /// The path of the field, which is empty for a whole resource.
    pub field: Rc<PrintedPath>,
    pub kind: ChangeKind,
    /// Where the new value was written, if it came from a file.
    pub origin: Origin,
    pub is_secret: bool,
    pub cause: Rc<Cause>,
    /// The old and the new value with secrets hidden. They are kept only if a report will show them.
    pub values: Option<Box<[Option<Snapshot>; 2]>>,
}

pub enum JournalEntry {
    Change(Change),
    Diagnostic(Diagnostic),
    EndOfStep,
}

/// Everything that a run has changed and diagnosed. Every report is a view of it.
#[derive(Default)]
pub struct Journal {
    entries: Vec<JournalEntry>,
    /// Whether changes keep their old and new values.
    pub(super) keeps_values: bool,
    has_failed: bool,
    /// How many entries there were at the last [`Self::mark_printed`].
    printed: usize,
    /// The memory of new printed paths, which has yet to count against the growth limit.
    pub(super) uncounted: usize,
    /// The number of diagnostics, in which a long one counts once more for each kB.
    diagnostic_count: usize,
    /// The printed forms of the paths that are not interned. Resources of one kind change in much the same fields.
    printed_paths: FxHashMap<Vec<Step>, Rc<PrintedPath>>,
    /// The nodes that `Editor::copy` has read.
    pub(super) copied: RefCell<Vec<NodeId>>,
}

impl Journal {
    /// Returns the nodes whose values have been copied so far, in that order.
    pub fn copied_nodes(&self) -> Vec<NodeId> {
        self.copied.borrow().clone()
    }

    /// Returns a path with its text. All changes to equal paths share one.
    pub(super) fn printed(&mut self, interned: &InternedPath) -> Rc<PrintedPath> {
        interned.printed().unwrap_or_else(|| self.print_new(interned))
    }

    fn print_new(&mut self, path: &[Step]) -> Rc<PrintedPath> {
        if let Some(known) = self.printed_paths.get(path) {
            return known.clone();
        }
        let path = Path(path.to_vec());
        let printed = PrintedPath::of(path.clone());
        self.uncounted += PRINTED_PATH_COST + 2 * size_of_val(&*path.0) + printed.text.len();
        self.printed_paths.insert(path.0, printed.clone());
        printed
    }

    pub(super) fn add_change(&mut self, change: Change) {
        self.entries.push(JournalEntry::Change(change));
    }

    pub(super) fn end_step(&mut self) {
        self.entries.push(JournalEntry::EndOfStep);
    }

    /// Adds a diagnostic. The one that passes the limit becomes an error, and later ones are dropped.
    pub(super) fn add_diagnostic(&mut self, mut diagnostic: Diagnostic) {
        if self.diagnostic_count > MAX_DIAGNOSTICS {
            return;
        }
        let bytes = diagnostic.message.len()
            + diagnostic.field.as_deref().map_or(0, str::len)
            + diagnostic.resource.as_ref().map_or(0, |identity| identity.excess());
        self.diagnostic_count += 1 + bytes / 1024;
        if self.diagnostic_count > MAX_DIAGNOSTICS {
            let message = format!("the run goes past the limit of {MAX_DIAGNOSTICS} messages");
            diagnostic = Diagnostic::new(Code::SizeLimit, message);
        }
        self.has_failed |= diagnostic.severity == Severity::Error;
        self.entries.push(JournalEntry::Diagnostic(diagnostic));
    }

    pub fn has_failed(&self) -> bool {
        self.has_failed
    }

    pub fn entries(&self) -> &[JournalEntry] {
        &self.entries
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.entries.iter().filter_map(|entry| match entry {
            JournalEntry::Change(change) => Some(change),
            _ => None,
        })
    }

    /// Returns the diagnostics in order. After a failure it returns only the errors and then the warnings.
    pub fn diagnostics(&self) -> Vec<&Diagnostic> {
        self.diagnostics_from(0)
    }

    /// Returns those of [`Self::diagnostics`] that came after the last [`Self::mark_printed`].
    pub fn unprinted_diagnostics(&self) -> Vec<&Diagnostic> {
        self.diagnostics_from(self.printed)
    }

    pub fn mark_printed(&mut self) {
        self.printed = self.entries.len();
    }

    fn diagnostics_from(&self, first_entry: usize) -> Vec<&Diagnostic> {
        let mut diagnostics = Vec::new();
        for entry in self.entries.iter().skip(first_entry) {
            if let JournalEntry::Diagnostic(diagnostic) = entry {
                diagnostics.push(diagnostic);
            }
        }
        if self.has_failed {
            diagnostics.retain(|diagnostic| matches!(diagnostic.severity, Severity::Warning | Severity::Error));
            diagnostics.sort_by_key(|diagnostic| diagnostic.severity != Severity::Error);
        }
        diagnostics
    }
}
