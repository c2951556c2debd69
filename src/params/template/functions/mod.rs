//! The functions of Go and sprig. None reads the clock, randomness or the environment.

mod call;
mod decode;
mod encode;
mod lists;
mod logic;
mod maps;
mod numbers;
mod patterns;
mod printing;
mod strings;
mod table;

#[cfg(test)]
pub use self::table::names;
pub use self::table::{changes_maps, find};
