//! A template under the rules of `ApplyPatches`, where a wrong value is an error.

use super::Datum;
use super::context::Context;
use super::error::Result;
use super::syntax::Program;
use super::{evaluate, functions};

#[derive(Clone, Debug)]
pub struct Template {
    program: Program,
}

impl Template {
    /// Checks the syntax and every name, also in branches that never run.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self { program: Program::parse(text, functions::find)? })
    }

    pub fn render(&self, dot: &Datum) -> Result<String> {
        evaluate::run(&self.program, dot, &Context::default())
    }
}
