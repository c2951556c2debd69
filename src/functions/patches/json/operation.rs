//! Reads and checks one operation of a JSON patch.

use std::cell::RefCell;
use std::rc::Rc;

use serde::Deserialize;

use crate::diagnostic::{Code, ConfigLocation, Result, did_you_mean, nearest};
use crate::edit::{Cause, Query, TypoCheck};
use crate::functions::patches::config::read_value;
use crate::functions::variables::{VariablePath, Variables};
use crate::go::template::Template;
use crate::yaml::{Shape, Tree, Value};

/// The values of `op`.
pub(super) const NAMES: [&str; 7] = ["add", "addAll", "remove", "replace", "move", "copy", "test"];
/// The keys that an operation may have.
const MEMBERS: [&str; 8] = ["op", "path", "from", "value", "valueFrom", "createParents", "optional", "ifAbsent"];

/// What an operation does, with its value or its `from`.
pub(super) enum Action {
    Add(Operand),
    AddAll(Operand),
    Remove,
    Replace(Operand),
    Move(Query),
    Copy(Query),
    Test(Operand),
}

/// The `value` or `valueFrom` of an operation.
pub(super) struct Operand {
    /// The value, or why it cannot be computed. That is an error only once some resource needs it.
    pub value: Result<Value>,
    /// Whether the value comes from `valueFrom`.
    pub is_computed: bool,
}

/// One operation of a JSON patch, ready to run.
pub struct Operation {
    pub(super) cause: Rc<Cause>,
    /// The `op`, for messages.
    pub(super) name: &'static str,
    pub(super) action: Action,
    pub(super) path: Query,
    pub(super) creates_parents: bool,
    pub(super) is_optional: bool,
    pub(super) if_absent: bool,
    /// The typo checks of an optional operation: one for its `path`, and one for its `from`.
    pub(super) typo_checks: RefCell<[TypoCheck; 2]>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ValueFrom {
    variable: Option<String>,
    template: Option<String>,
}

impl Operation {
    pub fn read(tree: &Tree, location: ConfigLocation, patch: &Cause, variables: &Variables) -> Result<Self> {
        if tree.shape(location.node) != Shape::Map {
            return Err(location.diagnostic(
                Code::InvalidPatch,
                format!("an operation is a mapping with `op` and `path`, not {}", tree.describe(location.node)),
            ));
        }
        let members = Members { tree, location: &location };
        members.ensure_no_typo()?;
        let (name, action, path) = members.action(variables)?;
        let flag = |name| members.get(name)?.map_or(Ok(false), |location| location.parse::<bool>(tree));
        let creates_parents = flag("createParents")?;
        let is_optional = flag("optional")?;
        let if_absent = flag("ifAbsent")?;
        if if_absent && !matches!(action, Action::Add(_) | Action::AddAll(_)) {
            return Err(location
                .diagnostic(Code::InvalidPatch, format!("`ifAbsent` is for add and addAll, not for {name}"))
                .hint("drop it; `optional: true` skips a path that is missing"));
        }
        let cause = Rc::new(patch.at(location));
        let typo_checks = RefCell::default();
        Ok(Self { cause, name, action, path, creates_parents, is_optional, if_absent, typo_checks })
    }

    /// Returns the operation's `path`, and its `from` if it has one.
    pub(super) fn queries(&self) -> impl Iterator<Item = &Query> {
        let from = if let Action::Move(from) | Action::Copy(from) = &self.action { Some(from) } else { None };
        [&self.path].into_iter().chain(from)
    }
}

/// Reads the members of the mapping that is an operation.
struct Members<'m> {
    tree: &'m Tree,
    location: &'m ConfigLocation,
}

impl Members<'_> {
    /// Refuses an unknown member that is near a known one. RFC 6902 wants any other ignored.
    fn ensure_no_typo(&self) -> Result<()> {
        let names = self.tree.entries(self.location.node).filter_map(|(key, _)| self.tree.text(key));
        for name in names.filter(|name| !MEMBERS.contains(&name.as_ref())) {
            if let Some(meant) = nearest(&name, MEMBERS) {
                let error =
                    self.location.diagnostic(Code::InvalidPatch, format!("the operation's member {name:?} is unknown"));
                return Err(error.hint(format!("did you mean {meant:?}?")).hide_source_line(true));
            }
        }
        Ok(())
    }

    fn node(&self, name: &str) -> Result<Option<crate::yaml::NodeId>> {
        self.tree
            .get_unique(self.location.node, name)
            .map_err(|error| self.location.diagnostic(Code::InvalidPatch, error.to_string()))
    }

    fn get(&self, name: &str) -> Result<Option<ConfigLocation>> {
        Ok(self.node(name)?.map(|node| self.location.part(name, node)))
    }

    fn text(&self, name: &str) -> Result<std::borrow::Cow<'_, str>> {
        let node = self
            .node(name)?
            .ok_or_else(|| self.location.diagnostic(Code::InvalidPatch, format!("the operation has no `{name}`")))?;
        let text = self.tree.text(node).filter(|_| !self.tree.is_null(node));
        text.ok_or_else(|| {
            self.location
                .diagnostic(Code::InvalidPatch, format!("`{name}` must be a string, not {}", self.tree.describe(node)))
        })
    }

    fn pointer(&self, name: &str) -> Result<Query> {
        Query::pointer(&self.text(name)?).map_err(|error| error.caused_by(self.location))
    }

    fn action(&self, variables: &Variables) -> Result<(&'static str, Action, Query)> {
        let given = self.text("op")?;
        let Some(name) = NAMES.into_iter().find(|name| *name == given) else {
            return Err(self
                .location
                .diagnostic(Code::InvalidPatch, format!("there is no operation {given:?}"))
                .hint(did_you_mean(&given, &NAMES, "operations")));
        };
        let path = self.pointer("path")?;
        let action = match name {
            "add" => Action::Add(self.operand(variables)?),
            "addAll" => Action::AddAll(self.operand(variables)?),
            "replace" => Action::Replace(self.operand(variables)?),
            "test" => Action::Test(self.operand(variables)?),
            "move" => Action::Move(self.pointer("from")?),
            "copy" => Action::Copy(self.pointer("from")?),
            _ => Action::Remove,
        };
        Ok((name, action, path))
    }

    fn operand(&self, variables: &Variables) -> Result<Operand> {
        let location = match (self.node("value")?, self.get("valueFrom")?) {
            (Some(node), None) => {
                return Ok(Operand {
                    value: Ok(read_value(self.tree, node).map_err(|error| error.caused_by(self.location))?),
                    is_computed: false,
                });
            }
            (None, Some(location)) => location,
            (None, None) => {
                return Err(self
                    .location
                    .diagnostic(Code::InvalidPatch, "the operation has no `value` or `valueFrom`"));
            }
            (Some(_), Some(_)) => {
                return Err(self
                    .location
                    .diagnostic(Code::InvalidPatch, "the operation has both `value` and `valueFrom`; drop one"));
            }
        };
        let value = match location.parse(self.tree)? {
            ValueFrom { variable: Some(path), template: None } => {
                let invalid = |reason| location.diagnostic(Code::InvalidVariable, reason);
                variables.get(&VariablePath::parse(&path).map_err(invalid)?).map_err(invalid)
            }
            ValueFrom { variable: None, template: Some(text) } => {
                let invalid = |reason| location.diagnostic(Code::InvalidTemplate, reason);
                variables.mark_used_in(&text);
                let template = Template::parse(&text).map_err(invalid)?;
                let rendered = template.render(variables.dot(), &self.tree.budget.template_steps);
                rendered.and_then(read_rendered).map_err(invalid)
            }
            _ => {
                return Err(
                    location.diagnostic(Code::InvalidPatch, "`valueFrom` needs just one of `variable` and `template`")
                );
            }
        };
        Ok(Operand { value, is_computed: true })
    }
}

/// Parses the output of a template as one YAML value. Empty output is null.
fn read_rendered(text: String) -> std::result::Result<Value, String> {
    let mut tree = Tree::default();
    let unreadable = |reason: &dyn std::fmt::Display| {
        format!(
            "what the template renders is not one YAML value ({reason}); pass text through `quote`, and collections through `toJson`"
        )
    };
    let source = tree.parse(text).map_err(|error| unreadable(&error))?;
    match tree.documents(source).collect::<Vec<_>>()[..] {
        [] => Ok(Value::plain("null")),
        [root] => read_value(&tree, root).map_err(|error| unreadable(&error.message)),
        _ => Err(unreadable(&"it has several documents")),
    }
}
