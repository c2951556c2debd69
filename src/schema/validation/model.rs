//! The rules of an OpenAPI schema, in the form in which they are checked.

use std::collections::BTreeMap;

use super::budget::StepCounter;
use crate::go::NfaRegexp;
use crate::yaml::{Scalar, Value};

/// A `minimum` or a `maximum`.
#[derive(Default)]
pub struct Bound {
    pub(super) limit: Option<Scalar>,
    pub(super) exclusive: bool,
}

/// The bounds on a length, such as `minItems` and `maxItems`.
#[derive(Default)]
pub struct CountRange {
    pub(super) min: Option<usize>,
    pub(super) max: Option<usize>,
}

/// An OpenAPI schema that has been read and found sound.
#[derive(Default)]
pub struct Validator {
    pub(super) steps: StepCounter,
    pub(super) type_name: Option<&'static str>,
    pub(super) int_or_string: bool,
    pub(super) nullable: bool,
    /// The `default`, with the defaults of its own parts applied.
    pub(super) default: Option<Value>,
    /// The `enum`.
    pub(super) allowed: Option<Vec<Value>>,
    pub(super) minimum: Bound,
    pub(super) maximum: Bound,
    pub(super) multiple_of: Option<Scalar>,
    pub(super) length: CountRange,
    /// The `pattern`, as it is written and compiled.
    pub(super) pattern: Option<(String, NfaRegexp)>,
    pub(super) item_count: CountRange,
    pub(super) unique_items: bool,
    pub(super) items: Option<Box<Self>>,
    pub(super) property_count: CountRange,
    pub(super) required: Vec<String>,
    pub(super) properties: BTreeMap<String, Self>,
    pub(super) other_properties: Option<Box<Self>>,
    /// Whether properties that are not listed are allowed or refused. If the schema says neither, they get a
    /// warning.
    pub(super) allows_others: Option<bool>,
    pub(super) all_of: Vec<Self>,
    pub(super) any_of: Vec<Self>,
    pub(super) one_of: Vec<Self>,
    pub(super) not: Option<Box<Self>>,
}

impl Validator {
    pub(super) fn of_property(&self, name: &str) -> Option<&Self> {
        self.properties.get(name).or(self.other_properties.as_deref())
    }
}
