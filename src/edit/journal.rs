//! All that a run has done and said, in order.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::Cause;
use super::cause::Wording;
use super::explain::to_json;
use super::query::{Address, InternedPath};
use crate::diagnostic::{Code, Diagnostic, Severity};
use crate::krm::ResourceId;
use crate::yaml::{NodeId, Origin, Path, Step, Value};

const MAX_MESSAGES: usize = 1_000_000;
/// The memory that an address takes, apart from its steps and its text.
const ADDRESS_COST: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Op {
    Add,
    Replace,
    Remove,
    Comment,
    /// Of a whole document, whose old and new values are places.
    Move,
}

/// A value that is kept for a report. As JSON text it takes a tenth of the memory.
pub(super) struct Snapshot(Box<str>);

impl Snapshot {
    pub fn of(value: &Value) -> Self {
        Self(to_json(value).to_string().into())
    }

    pub fn of_text(text: &str) -> Self {
        Self::of(&Value::string(text))
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn to_json(&self) -> serde_json::Value {
        let mut reader = serde_json::Deserializer::from_str(&self.0);
        // The tree has a depth limit of its own, which is higher than serde's.
        reader.disable_recursion_limit();
        serde::Deserialize::deserialize(&mut reader).unwrap_or_default()
    }
}

pub(super) struct Change {
    pub resource: ResourceId,
    /// For its line.
    pub node: NodeId,
    /// Empty for a whole resource.
    pub field: Rc<Address>,
    pub op: Op,
    /// Where the new value was written, if it came from a file.
    pub origin: Origin,
    pub is_hidden: bool,
    pub cause: Rc<Cause>,
    /// The old and the new value as they may be shown, if a view has asked for them.
    pub values: Option<Box<[Option<Snapshot>; 2]>>,
}

impl Change {
    /// None for a patch's change, which is told with the others to its resource.
    pub fn message(&self, is_hidden: bool) -> Option<&str> {
        match &self.cause.wording {
            Wording::Each { result, fuller } => Some(fuller.as_deref().filter(|_| !is_hidden).unwrap_or(result)),
            Wording::Patch => None,
        }
    }
}

pub(super) enum Entry {
    Change(Change),
    Message(Diagnostic),
    EndOfStep,
}

#[derive(Default)]
pub(super) struct Journal {
    pub entries: Vec<Entry>,
    pub keeps_values: bool,
    pub has_failed: bool,
    /// How many entries stderr has been told of.
    pub told: usize,
    /// The memory of new addresses, which has yet to count against the growth limit.
    pub uncounted: usize,
    said: usize,
    /// Of the routes that are not shared. Resources of one kind change in much the same fields.
    addresses: FxHashMap<Vec<Step>, Rc<Address>>,
}

impl Journal {
    pub fn address(&mut self, route: &InternedPath) -> Rc<Address> {
        route.address().unwrap_or_else(|| self.own_address(route))
    }

    fn own_address(&mut self, path: &[Step]) -> Rc<Address> {
        if let Some(known) = self.addresses.get(path) {
            return known.clone();
        }
        let path = Path(path.to_vec());
        let address = Address::of(path.clone());
        self.uncounted += ADDRESS_COST + 2 * size_of_val(&*path.0) + address.text.len();
        self.addresses.insert(path.0, address.clone());
        address
    }

    pub fn say(&mut self, diagnostic: Diagnostic) {
        if self.said > MAX_MESSAGES {
            return;
        }
        // A long one counts once more for each kB.
        let texts = diagnostic.message.len() + diagnostic.field.as_deref().map_or(0, str::len);
        self.said += 1 + (texts + diagnostic.resource.as_ref().map_or(0, |it| it.excess())) / 1024;
        let diagnostic = match self.said > MAX_MESSAGES {
            true => Diagnostic::new(Code::SizeLimit, format!("the run goes past the limit of {MAX_MESSAGES} messages")),
            false => diagnostic,
        };
        self.has_failed |= diagnostic.severity == Severity::Error;
        self.entries.push(Entry::Message(diagnostic));
    }

    pub fn changes(&self) -> impl Iterator<Item = &Change> {
        self.entries.iter().filter_map(|entry| if let Entry::Change(change) = entry { Some(change) } else { None })
    }

    /// From an entry on. After a failure only the problems count, the errors first.
    pub fn messages(&self, from: usize) -> Vec<&Diagnostic> {
        let entries = self.entries.iter().skip(from);
        let mut messages: Vec<&Diagnostic> = entries
            .filter_map(|entry| if let Entry::Message(message) = entry { Some(message) } else { None })
            .collect();
        if self.has_failed {
            messages.retain(|message| matches!(message.severity, Severity::Warning | Severity::Error));
            messages.sort_by_key(|message| message.severity != Severity::Error);
        }
        messages
    }
}
