//! The two dialects of template, and the entry point of each.
//!
//! Each has a type of its own, so that a binary that runs only one does not link the other's functions.

use std::rc::Rc;

use super::context::Context;
use super::syntax::Program;
use super::{Datum, Placeholder, Remark, Result, evaluate, functions};
use crate::yaml::SharedCounter;

/// The rules by which a template treats missing values, numbers and faults.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// The rules of `ApplyPatches`: printing a missing value is an error, and numbers keep their spelling.
    Strict,
    /// Go's and sprig's rules, as Cluster API has them: `<no value>` is printed, and every number in a
    /// variable is a float.
    ClusterApi,
}

/// A parsed template in [`Dialect::Strict`].
#[derive(Clone, Debug)]
pub struct Template {
    program: Program,
}

impl Template {
    /// Parses a template, and checks every name in it, also in branches that never run.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self { program: Program::parse(text, functions::find)? })
    }

    /// Renders the template with `dot` as `.`. `run_steps` is the run's `template_steps`.
    pub fn render(&self, dot: &Datum, run_steps: &SharedCounter) -> Result<String> {
        evaluate::run(&self.program, dot, &Context::new(Dialect::Strict, Rc::default(), run_steps)?)
    }
}

/// The variables that a [`ClusterApiTemplate`] reads, and the placeholders among their values.
pub struct TemplateInput {
    dot: Datum,
    placeholders: Rc<[Placeholder]>,
}

impl TemplateInput {
    pub fn new(dot: &Datum, placeholders: &[Placeholder]) -> Self {
        Self { dot: dot.with_floats(), placeholders: placeholders.into() }
    }
}

/// A parsed template in [`Dialect::ClusterApi`].
#[derive(Clone, Debug)]
pub struct ClusterApiTemplate {
    program: Program,
}

impl ClusterApiTemplate {
    /// Parses a template, and checks every name in it, as Cluster API's webhook does.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self { program: Program::parse(text, functions::find_cluster_api)? })
    }

    /// Renders the template, and returns its text with the remarks on it. `run_steps` is the run's `template_steps`.
    pub fn render(&self, input: &TemplateInput, run_steps: &SharedCounter) -> Result<(String, Vec<Remark>)> {
        let context = Context::new(Dialect::ClusterApi, Rc::clone(&input.placeholders), run_steps)?;
        let text = evaluate::run(&self.program, &input.dot, &context)?;
        Ok((text, context.remarks.take()))
    }
}
