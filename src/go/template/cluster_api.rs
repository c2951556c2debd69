//! A template under the rules of stock Cluster API, which are Go's and sprig's as they come.

use std::rc::Rc;

use super::context::Context;
use super::error::Result;
use super::remarks::Remarks;
use super::syntax::Program;
use super::{Datum, Placeholder, Remark, evaluate, functions};

/// What such a template reads.
pub struct TemplateInput {
    dot: Datum,
    placeholders: Rc<[Placeholder]>,
}

impl TemplateInput {
    pub fn new(dot: &Datum, placeholders: &[Placeholder]) -> Self {
        Self { dot: dot.with_floats(), placeholders: placeholders.into() }
    }
}

#[derive(Clone, Debug)]
pub struct ClusterApiTemplate {
    program: Program,
}

impl ClusterApiTemplate {
    /// Checks the syntax and every name, as Cluster API's webhook does.
    pub fn parse(text: &str) -> Result<Self> {
        Ok(Self { program: Program::parse(text, functions::find_cluster_api)? })
    }

    pub fn render(&self, input: &TemplateInput) -> Result<(String, Vec<Remark>)> {
        let mut context = Context::default();
        context.remarks = Some(Remarks::new(Rc::clone(&input.placeholders)));
        let text = evaluate::run(&self.program, &input.dot, &context)?;
        Ok((text, context.remarks.take().map(Remarks::into_list).unwrap_or_default()))
    }
}
