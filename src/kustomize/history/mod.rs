//! The writes that decided each built value.
