//! A template under the rules of `ApplyPatches`, where a wrong value is an error.

use super::budget::Budget;
use super::fault::Result;
use super::syntax::Program;
use super::{functions, run};
use crate::params::variables::Variables;

#[derive(Clone, Debug)]
pub struct Template {
    program: Program,
}

impl Template {
    /// Checks the syntax and every name, also in branches that never run.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self { program: Program::parse(text, functions::find)? })
    }

    pub fn render(&self, variables: &Variables) -> Result<String> {
        run::run(&self.program, variables.dot(), &Budget::default())
    }
}
