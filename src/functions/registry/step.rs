//! Constructs a function from its config, and runs it.

use super::spec::{Constructor, choose};
use super::{APPLY_SETTERS, FunctionSpec};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::edit::{Editor, Function};
use crate::functions::setters::{ApplySetters, KnownSetters};
use crate::krm::Config;
use crate::schema::SchemaSources;
use crate::yaml::{NodeId, steps_in};

/// A function with its config, ready to run.
pub struct Step {
    spec: FunctionSpec,
    function: Box<dyn Function>,
    config: Option<Config>,
    is_strict: bool,
    pub schemas: SchemaSources,
    /// The documents of the config and of the files that it names. Setters in an earlier step may change them.
    inputs: Vec<NodeId>,
}

impl Step {
    /// Constructs the first of `specs` that takes the config's kind.
    pub fn new(specs: &[FunctionSpec], config: Option<&Config>, editor: &mut Editor) -> Result<Self> {
        let error_prefix = if let [only] = specs { only.error_prefix } else { "" };
        Self::read(specs, config, editor).map_err(|error: Diagnostic| error.prefixed(error_prefix))
    }

    /// Wraps a function that a command has constructed without a config.
    pub fn of(spec: FunctionSpec, function: impl Function + 'static, schemas: SchemaSources) -> Self {
        Self { spec, function: Box::new(function), config: None, is_strict: false, schemas, inputs: Vec::new() }
    }

    /// Gives the values of `--set` to the steps that declare them, and puts a step for the other values first.
    pub fn with_given_setters(mut steps: Vec<Self>, given: &[(String, String)], editor: &mut Editor) -> Vec<Self> {
        // A declared setter gets its value in the step that declares it, where the value is checked.
        let undeclared: Vec<_> =
            given.iter().filter(|(name, _)| !KnownSetters::of(editor).declares(name)).cloned().collect();
        KnownSetters::update(editor, |setters| setters.given = given.to_vec());
        if !undeclared.is_empty() {
            let schemas = steps.iter().map(|step| step.schemas.clone()).collect();
            steps.insert(0, Self::of(APPLY_SETTERS.spec, ApplySetters::of_command_line(&undeclared), schemas));
        }
        steps
    }

    pub fn applies_setters(&self) -> bool {
        self.spec.name == APPLY_SETTERS.spec.name
    }

    fn read(specs: &[FunctionSpec], config: Option<&Config>, editor: &mut Editor) -> Result<Self> {
        let first_named = editor.resources().sources.named_documents.len();
        let regex_bytes = editor.tree().budget.regex_bytes.get();
        let has_data =
            |config: &Config| !config.kind().is_empty() && editor.tree().get(config.location.node, "data").is_some();
        let (spec, config) = match specs {
            [only] if only.kinds.is_empty() || (only.takes_any_data && config.is_some_and(has_data)) => (*only, config),
            _ => choose(specs, config).map(|(spec, config)| (spec, Some(config)))?,
        };
        let is_strict = config.map_or(Ok(false), |config| config.is_strict(editor.tree()))?;
        let (function, schemas) = match (spec.constructor, config) {
            (Constructor::FromConfig(constructor), Some(config)) => {
                (constructor(config, editor)?, SchemaSources::from_config(config, editor.resources())?)
            }
            (Constructor::FromConfig(_), None) => {
                return Err(Diagnostic::new(Code::InvalidConfig, "the function has no config"));
            }
            (Constructor::WithoutConfig(constructor), _) => (constructor(), SchemaSources::default()),
        };
        let named = editor.resources().sources.named_documents[first_named..].iter().copied();
        let inputs: Vec<NodeId> = named.chain(config.map(|config| config.location.node)).collect();
        // Many steps may name one large config, so reading it and compiling its regexes count as work.
        let tree = editor.tree();
        tree.budget.charge(steps_in(tree.budget.regex_bytes.get().saturating_sub(regex_bytes)))?;
        tree.budget.charge(inputs.iter().map(|&input| tree.parsed_lines(input).len() / 2).sum())?;
        Ok(Self { spec, function, config: config.cloned(), is_strict, schemas, inputs })
    }

    /// Runs the function. If an earlier step has edited its config, it is first constructed again.
    pub fn apply(&self, editor: &mut Editor) -> Result<()> {
        if self.inputs.iter().any(|&input| editor.tree().is_edited(input)) {
            return Self::new(&[self.spec], self.config.as_ref(), editor)?.run(editor);
        }
        self.run(editor)
    }

    fn run(&self, editor: &mut Editor) -> Result<()> {
        let _span =
            tracing::debug_span!("step", run = %self.config.as_ref().map_or(self.spec.name, Config::kind)).entered();
        let outcome = editor.step(self.is_strict, &self.schemas, |editor| self.function.apply(editor));
        outcome.map_err(|error| error.prefixed(self.spec.error_prefix))
    }
}
