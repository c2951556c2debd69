//! Go templates with sprig's functions.
//!
//! `gotmpl` parses them and formats `printf`'s verbs. They run here, because its executor cannot keep
//! a number's spelling, name a missing value, give the line of a fault or keep values out of messages.

mod budget;
mod datum;
mod functions;
mod run;
mod syntax;
mod version;
mod written;

use self::budget::Budget;
pub use self::datum::Datum;
use self::syntax::Program;
use super::Variables;

type Result<T> = std::result::Result<T, String>;

#[derive(Clone, Debug)]
pub struct Template {
    program: Program,
}

impl Template {
    /// Checks the syntax and every name, also in branches that never run.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self { program: Program::parse(text)? })
    }

    pub fn render(&self, variables: &Variables) -> Result<String> {
        let budget = Budget::default();
        // What one template does to a mapping must not reach the next.
        let dot = if self.program.changes_maps { variables.dot.deep_copy(&budget, 0)? } else { variables.dot.clone() };
        run::run(&self.program, &dot, &budget)
    }
}

#[cfg(test)]
mod tests;
