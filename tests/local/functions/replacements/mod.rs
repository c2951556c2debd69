//! Replacements.

mod options;
mod types;
