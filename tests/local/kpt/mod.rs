//! `inlay render` and `inlay eval`.

mod comments;
mod documents;
mod failures;
mod fields;
mod pairing;
mod properties;
mod render;
mod steps;
mod types;
