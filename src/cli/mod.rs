//! The `inlay` command: the functions on plain streams and on files.

mod commands;
mod input;
mod options;
mod output;
mod select;

pub use commands::main;
