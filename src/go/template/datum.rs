//! The values that a template works on.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use crate::diagnostic::inline_suggestion;
use crate::go::semver::Version;
use crate::yaml::{Data, Scalar, ScalarKind, Value};

pub type Entries = BTreeMap<Rc<str>, Datum>;
/// A mapping. It is shared, because sprig's `set` and `merge` change it for all who hold it.
pub type Map = Rc<RefCell<Entries>>;

/// A value as a template sees it.
#[derive(Clone)]
pub enum Datum {
    /// The result of a failed lookup. It acts as Go's nil until it would be printed.
    Missing(Rc<MissingValue>),
    Null,
    Bool(bool),
    /// A number with its spelling, so that `1.10` is printed as `1.10`.
    Number(Scalar),
    Text(Rc<str>),
    List(Rc<List>),
    Map(Map),
    Version(Rc<Version>),
}

pub struct List {
    pub items: Vec<Datum>,
    /// Whether this is Go's nil slice, which is empty but is written as `null` in JSON and YAML.
    pub is_nil_slice: bool,
    /// How deeply lists are nested directly in this one. It is bounded, because dropping a list recurses that far.
    depth: usize,
}

/// What an error needs to say about a failed lookup.
pub struct MissingValue {
    /// The expression that found nothing, as the template spells it.
    pub expression: String,
    /// The field that was asked for, and the mapping that lacks it.
    pub lookup: Option<(String, Map)>,
}

impl Datum {
    pub fn of_variables<'v>(variables: impl Iterator<Item = (&'v str, &'v Value)>) -> Self {
        Self::Map(Rc::new(RefCell::new(variables.map(|(name, value)| (name.into(), Self::of(value))).collect())))
    }

    pub fn of(value: &Value) -> Self {
        match &value.data {
            Data::List(items) => Self::list(items.iter().map(Self::of).collect()),
            Data::Map(_) => Self::of_variables(value.entries()),
            Data::Scalar(scalar) => match scalar.kind {
                ScalarKind::Null => Self::Null,
                ScalarKind::Bool => Self::Bool(value.is_true()),
                ScalarKind::Int | ScalarKind::Float => Self::Number(scalar.clone()),
                ScalarKind::String => Self::Text(scalar.text.as_str().into()),
            },
        }
    }

    /// Returns a copy in which every number is a float, as when Go reads JSON.
    pub fn with_floats(&self) -> Self {
        match self {
            Self::Number(number) => Self::float(number.as_float().unwrap_or(f64::NAN)).unwrap_or(Self::Null),
            Self::List(list) => Self::list(list.items.iter().map(Self::with_floats).collect()),
            Self::Map(map) => {
                let entry = |(key, value): (&Rc<str>, &Self)| (Rc::clone(key), value.with_floats());
                Self::Map(Rc::new(RefCell::new(map.borrow().iter().map(entry).collect())))
            }
            other => other.clone(),
        }
    }

    pub fn int(int: impl Into<i128>) -> Self {
        Self::Number(Scalar { kind: ScalarKind::Int, text: smol_str::format_smolstr!("{}", int.into()) })
    }

    pub fn float(float: f64) -> Result<Self, String> {
        if !float.is_finite() {
            return Err("the result is not a finite number; use smaller numbers".into());
        }
        Ok(Self::Number(Scalar { kind: ScalarKind::Float, text: float.to_string().into() }))
    }

    pub fn list(items: Vec<Self>) -> Self {
        let depth = 1 + items.iter().map(Self::list_depth).max().unwrap_or(0);
        Self::List(Rc::new(List { items, is_nil_slice: false, depth }))
    }

    pub fn nil_slice() -> Self {
        Self::List(Rc::new(List { items: Vec::new(), is_nil_slice: true, depth: 1 }))
    }

    /// Returns the list, or the nil slice if it is empty, as when Go appends nothing to a slice that it only
    /// declared.
    pub fn or_nil_slice(self) -> Self {
        if self.is_true() { self } else { Self::nil_slice() }
    }

    /// Returns the missing value of a function that finds nothing. The evaluator fills in the expression.
    pub fn nothing() -> Self {
        Self::Missing(Rc::new(MissingValue { expression: String::new(), lookup: None }))
    }

    pub fn list_depth(&self) -> usize {
        if let Self::List(list) = self { list.depth } else { 0 }
    }

    /// Returns the length of a scalar's text, which is what reading it costs.
    pub fn text_len(&self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Number(number) => number.text.len(),
            Self::Version(version) => version.original.len(),
            _ => 0,
        }
    }

    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Missing(_) | Self::Null)
    }

    pub fn is_true(&self) -> bool {
        match self {
            Self::Missing(_) | Self::Null => false,
            Self::Bool(flag) => *flag,
            Self::Number(number) => number.as_float() != Some(0.0),
            Self::Text(text) => !text.is_empty(),
            Self::List(list) => !list.items.is_empty(),
            Self::Map(map) => !map.borrow().is_empty(),
            Self::Version(_) => true,
        }
    }

    pub fn describe(&self) -> &'static str {
        match self {
            Self::Missing(_) => "a missing value",
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(number) => number.kind.describe(),
            Self::Text(_) => "a string",
            Self::List(_) => "a list",
            Self::Map(_) => "a mapping",
            Self::Version(_) => "a version",
        }
    }

    /// Returns the error for finding this value where `wanted` is needed.
    pub fn type_error(&self, wanted: &str) -> String {
        match self {
            Self::Missing(miss) => {
                let hint = |(key, map): &(String, Map)| inline_suggestion(key, map.borrow().keys().map(|key| &**key));
                let hint = miss.lookup.as_ref().map(hint).unwrap_or_default();
                format!("`{}` has no value{hint}; set it, test it with `if`, or give it a `default`", miss.expression)
            }
            Self::Null => {
                format!("{wanted} is needed, but the value is null; test it with `if`, or give it a `default`")
            }
            _ => format!("{wanted} is needed, not {}", self.describe()),
        }
    }

    /// Returns the error for finding this value where a string is needed.
    pub fn not_a_string(&self) -> String {
        match self {
            Self::Number(_) | Self::Bool(_) => {
                format!("a string is needed, not {}; convert it with `toString`", self.describe())
            }
            _ => self.type_error("a string"),
        }
    }
}
