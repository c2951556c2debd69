//! Chooses the operations for one use of a template, and computes the value of each.

use std::cell::OnceCell;

use super::builtins::Builtins;
use super::variables::VariableValues;
use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result};
use crate::functions::cluster_api::admission::parse_template;
use crate::functions::cluster_api::expand::LastItems;
use crate::functions::cluster_api::json::{as_json, read_rendered};
use crate::functions::cluster_api::model::{
    Class, ClassPatch, LocatedText, OperationValue, PatchOperation, TemplateRef,
};
use crate::functions::cluster_api::roles::TemplateRole;
use crate::functions::variables::{VariablePath, Variables};
use crate::go::template::{ClusterApiTemplate, Placeholder, Remark, TemplateInput};
use crate::yaml::{NodeId, SharedCounter, Tree, Value};

/// An operation that is to run on one copy.
pub struct ResolvedOperation<'c> {
    pub operation: &'c PatchOperation,
    /// The value to write. A `remove` has none.
    pub value: Option<Value>,
}

/// The variables that the patches read for one group of uses.
pub struct PatchInputs<'b> {
    variables: Variables,
    placeholders: &'b [Placeholder],
    input: OnceCell<TemplateInput>,
}

impl<'b> PatchInputs<'b> {
    pub fn new(mut values: VariableValues, builtins: &'b Builtins) -> Self {
        values.insert("builtin".into(), builtins.value.clone());
        let variables = Variables::of(values, "in the Cluster's topology");
        Self { variables, placeholders: &builtins.placeholders, input: OnceCell::new() }
    }
}

/// Evaluates the conditions and values of a class's patches.
pub struct OperationResolver<'c> {
    class: &'c Class,
    last_items: &'c LastItems,
    /// The parsed Go templates, by their nodes.
    templates: rustc_hash::FxHashMap<NodeId, ClusterApiTemplate>,
    template_steps: SharedCounter,
    pub warnings: Vec<Diagnostic>,
}

impl<'c> OperationResolver<'c> {
    pub fn new(tree: &Tree, class: &'c Class, last_items: &'c LastItems) -> Self {
        Self {
            class,
            last_items,
            templates: Default::default(),
            template_steps: tree.budget.template_steps.clone(),
            warnings: Vec::new(),
        }
    }

    /// Returns the operations of the enabled patches that select the reference in that role.
    pub fn edits(
        &mut self,
        role: TemplateRole,
        reference: &TemplateRef,
        inputs: &PatchInputs,
    ) -> Result<Vec<ResolvedOperation<'c>>> {
        let mut edits = Vec::new();
        for patch in &self.class.patches {
            let mut definitions =
                patch.definitions.iter().filter(|definition| definition.selector.selects(role, reference)).peekable();
            if definitions.peek().is_none() || !self.is_enabled(patch, inputs)? {
                continue;
            }
            for operation in definitions.flat_map(|definition| &definition.operations) {
                if let Some(last) = self.last_items.get(&(patch.location.node, operation.location.node)) {
                    let length = inputs.variables.get(&last.variable).map_or(0, |list| list.items().len());
                    if length > last.count {
                        return Err(last.too_few_patches(&format!("has {length} items")));
                    }
                }
                let value = operation.source.as_ref().map(|source| self.value(source, inputs)).transpose()?;
                edits.push(ResolvedOperation { operation, value });
            }
        }
        Ok(edits)
    }

    /// Evaluates a patch's `enabledIf`. Real classes rely on `<no value>` being false, so that is no warning here.
    fn is_enabled(&mut self, patch: &ClassPatch, inputs: &PatchInputs) -> Result<bool> {
        patch.enabled_if.as_ref().map_or(Ok(true), |condition| Ok(self.render(condition, inputs)?.0.is_true()))
    }

    fn value(&mut self, source: &OperationValue, inputs: &PatchInputs) -> Result<Value> {
        match source {
            OperationValue::Literal(value, location) => {
                as_json(value).map_err(|reason| location.diagnostic(Code::InvalidClusterClass, reason))
            }
            OperationValue::Variable(variable) => self
                .look_up(variable, inputs)
                .map_err(|reason| variable.location.diagnostic(Code::InvalidVariable, reason)),
            OperationValue::Template(template) => {
                let (value, tolerated) = self.render(template, inputs)?;
                self.warnings.extend(
                    tolerated.into_iter().map(|reason| template.location.diagnostic(Code::ClusterApiQuirk, reason)),
                );
                Ok(value)
            }
        }
    }

    fn look_up(
        &mut self,
        LocatedText { text, location }: &LocatedText,
        inputs: &PatchInputs,
    ) -> std::result::Result<Value, String> {
        if text.contains("][") {
            return Err("Cluster API takes one index after each name; use a `template` with `index`".into());
        }
        let value = inputs.variables.get(&VariablePath::parse(text)?).map_err(|reason| {
            if text.starts_with("builtin.") {
                format!(
                    "`{text}` has no value for this use; a group other than `cluster` exists only for its own \
                 templates, and what the Cluster does not set is absent"
                )
            } else {
                reason
            }
        })?;
        let is_read = |placeholder: &&Placeholder| {
            placeholder.path.strip_prefix(text).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
        };
        self.warnings.extend(
            inputs.placeholders.iter().filter(is_read).map(|placeholder| placeholder_warning(placeholder, location)),
        );
        as_json(&value)
    }

    /// Renders a template as a value. Also returns the faults that Go went on from.
    fn render(&mut self, text: &LocatedText, inputs: &PatchInputs) -> Result<(Value, Vec<String>)> {
        let template = match self.templates.entry(text.location.node) {
            std::collections::hash_map::Entry::Occupied(known) => known.into_mut(),
            std::collections::hash_map::Entry::Vacant(new) => new.insert(parse_template(text)?),
        };
        let input = inputs.input.get_or_init(|| TemplateInput::new(inputs.variables.dot(), inputs.placeholders));
        let (rendered, remarks) = template
            .render(input, &self.template_steps)
            .map_err(|reason| text.location.diagnostic(Code::InvalidTemplate, reason))?;
        let mut tolerated = Vec::new();
        for remark in remarks {
            match remark {
                Remark::ReadPlaceholder(placeholder) => {
                    self.warnings.push(placeholder_warning(&placeholder, &text.location))
                }
                Remark::Tolerated(reason) => tolerated.push(reason),
            }
        }
        let value = read_rendered(rendered).map_err(|reason| {
            let error = text.location.diagnostic(Code::InvalidTemplate, reason);
            match tolerated.first() {
                Some(cause) => error.hint(cause),
                None => error,
            }
        })?;
        Ok((value, tolerated))
    }
}

fn placeholder_warning(placeholder: &Placeholder, location: &ConfigLocation) -> Diagnostic {
    location
        .diagnostic(
            Code::NeedsCluster,
            format!("only a live cluster knows `{}`, so a placeholder stands for it", placeholder.path),
        )
        .hint(format!("what is made from {:?} will differ there", placeholder.text))
}
