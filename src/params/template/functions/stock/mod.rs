//! The functions of Cluster API: sprig's hermetic set, without Helm's.

mod addresses;
mod arithmetic;
mod digests;
mod table;
mod words;

pub use self::table::find;
#[cfg(test)]
pub use self::table::names;
