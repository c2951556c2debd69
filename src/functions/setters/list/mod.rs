//! `list-setters`: the setters of each package, with their values and how often they are used.

mod run;
mod tally;

pub use run::ListSetters;
pub use tally::Setter;
