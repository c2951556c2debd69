//! Which operations a use gets, and the value of each.

use std::cell::OnceCell;

use super::builtins::Builtins;
use super::variables::Values;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::functions::cluster_api::admission::parse_template;
use crate::functions::cluster_api::expand::LastItems;
use crate::functions::cluster_api::json::{as_json, read_rendered};
use crate::functions::cluster_api::model::{Class, Operation, Patch, Reference, Source, Text};
use crate::functions::cluster_api::roles::Role;
use crate::functions::variables::{VariablePath, Variables};
use crate::go::template::{ClusterApiTemplate, Placeholder, Remark, Scope};
use crate::yaml::{NodeId, Value};

/// An operation that is to run on one copy.
pub struct Edit<'c> {
    pub operation: &'c Operation,
    /// None for `remove`.
    pub value: Option<Value>,
}

/// What the patches read for one group of uses.
pub struct Inputs<'b> {
    variables: Variables,
    placeholders: &'b [Placeholder],
    scope: OnceCell<Scope>,
}

impl<'b> Inputs<'b> {
    pub fn new(mut values: Values, builtins: &'b Builtins) -> Self {
        values.insert("builtin".into(), builtins.value.clone());
        let variables = Variables::of(values, "in the Cluster's topology");
        Self { variables, placeholders: &builtins.placeholders, scope: OnceCell::new() }
    }
}

pub struct Operands<'c> {
    class: &'c Class,
    last_items: &'c LastItems,
    templates: rustc_hash::FxHashMap<NodeId, ClusterApiTemplate>,
    pub warnings: Vec<Diagnostic>,
}

impl<'c> Operands<'c> {
    pub fn new(class: &'c Class, last_items: &'c LastItems) -> Self {
        Self { class, last_items, templates: Default::default(), warnings: Vec::new() }
    }

    pub fn edits(&mut self, role: Role, reference: &Reference, inputs: &Inputs) -> Result<Vec<Edit<'c>>> {
        let mut edits = Vec::new();
        for patch in &self.class.patches {
            let mut definitions =
                patch.definitions.iter().filter(|definition| definition.selector.reaches(role, reference)).peekable();
            if definitions.peek().is_none() || !self.is_enabled(patch, inputs)? {
                continue;
            }
            for operation in definitions.flat_map(|definition| &definition.operations) {
                if let Some(last) = self.last_items.get(&(patch.site.node, operation.site.node)) {
                    let length = inputs.variables.get(&last.variable).map_or(0, |list| list.items().len());
                    if length > last.count {
                        return Err(last.shortfall(&format!("has {length} items")));
                    }
                }
                let value = operation.source.as_ref().map(|source| self.value(source, inputs)).transpose()?;
                edits.push(Edit { operation, value });
            }
        }
        Ok(edits)
    }

    /// Real classes rely on `<no value>` being false, so that is no warning here.
    fn is_enabled(&mut self, patch: &Patch, inputs: &Inputs) -> Result<bool> {
        patch.enabled_if.as_ref().map_or(Ok(true), |condition| Ok(self.render(condition, inputs)?.0.is_true()))
    }

    fn value(&mut self, source: &Source, inputs: &Inputs) -> Result<Value> {
        match source {
            Source::Literal(value, site) => {
                as_json(value).map_err(|why| site.diagnostic(Code::InvalidClusterClass, why))
            }
            Source::Variable(variable) => {
                self.look_up(variable, inputs).map_err(|why| variable.site.diagnostic(Code::InvalidVariable, why))
            }
            Source::Template(template) => {
                let (value, wrong) = self.render(template, inputs)?;
                self.warnings.extend(wrong.into_iter().map(|why| template.site.diagnostic(Code::InvalidTemplate, why)));
                Ok(value)
            }
        }
    }

    fn look_up(&mut self, Text { text, site }: &Text, inputs: &Inputs) -> std::result::Result<Value, String> {
        if text.contains("][") {
            return Err("Cluster API takes one index after each name; use a `template` with `index`".into());
        }
        let value =
            inputs.variables.get(&VariablePath::parse(text)?).map_err(|why| match text.starts_with("builtin.") {
                true => format!(
                    "`{text}` has no value for this use; a group other than `cluster` exists only for its own \
                 templates, and what the Cluster does not set is absent"
                ),
                false => why,
            })?;
        let is_read = |live: &&Placeholder| {
            live.path.strip_prefix(text).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.warnings.extend(inputs.placeholders.iter().filter(is_read).map(|live| stands_in(live, site)));
        as_json(&value)
    }

    /// Also gives what Go carried on from.
    fn render(&mut self, text: &Text, inputs: &Inputs) -> Result<(Value, Vec<String>)> {
        let template = match self.templates.entry(text.site.node) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(new) => new.insert(parse_template(text)?),
        };
        let scope = inputs.scope.get_or_init(|| Scope::new(inputs.variables.dot(), inputs.placeholders));
        let (rendered, remarks) =
            template.render(scope).map_err(|why| text.site.diagnostic(Code::InvalidTemplate, why))?;
        let mut wrong = Vec::new();
        for remark in remarks {
            match remark {
                Remark::Read(live) => self.warnings.push(stands_in(&live, &text.site)),
                Remark::Wrong(why) => wrong.push(why),
            }
        }
        let value = read_rendered(rendered)
            .map_err(|why| wrong.iter().fold(text.site.diagnostic(Code::InvalidTemplate, why), Diagnostic::hint))?;
        Ok((value, wrong))
    }
}

fn stands_in(live: &Placeholder, site: &ConfigLocation) -> Diagnostic {
    site.diagnostic(
        Code::NeedsCluster,
        format!("only a live cluster knows `{}`, so a placeholder stands for it", live.path),
    )
    .hint(format!("what is made from {:?} will differ there", live.text))
}
