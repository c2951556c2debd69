//! A template under the rules of `ApplyPatches`, where a wrong value is an error.

use super::budget::Budget;
use super::fault::Result;
use super::run;
use super::syntax::Program;
use crate::params::variables::Variables;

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
        let dot =
            if self.program.changes_maps { variables.dot().deep_copy(&budget, 0)? } else { variables.dot().clone() };
        run::run(&self.program, &dot, &budget)
    }
}
