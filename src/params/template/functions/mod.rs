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
mod stock;
mod strings;
mod table;

pub use self::call::Find;
pub use self::stock::find as find_stock;
#[cfg(test)]
pub use self::stock::names as stock_names;
#[cfg(test)]
pub use self::table::names;
pub use self::table::{changes_maps, find};
