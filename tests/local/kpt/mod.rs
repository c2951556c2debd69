//! `inlay render` and `inlay eval`.

mod documents;
mod failures;
mod fields;
mod pairing;
mod properties;
mod render;
mod types;
