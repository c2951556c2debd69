//! Parses the ResourceList that an external function printed.

use super::input::check_size;
use super::results::FunctionResult;
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::yaml::{Error, Shape, Tree, Value};

/// The items and results of a function's ResourceList.
pub(super) struct FunctionOutput {
    /// The items, or none if the list is missing, which is not the same as empty.
    pub items: Option<Vec<Value>>,
    pub results: Vec<FunctionResult>,
}

impl FunctionOutput {
    /// Parses stdout. Returns none if it holds no document. No error quotes the output, which may hold a Secret.
    pub fn read(stdout: Vec<u8>) -> Result<Option<Self>> {
        let invalid = |reason: &dyn std::fmt::Display| {
            Diagnostic::new(
                Code::InvalidFunctionOutput,
                format!("the function's output is not a ResourceList: {reason}"),
            )
            .hint("a function prints one ResourceList on stdout, and anything else on stderr")
        };
        let text = String::from_utf8(stdout).map_err(|_| invalid(&"it is not UTF-8"))?;
        let mut tree = Tree::default();
        let source = tree.parse(text).map_err(|error| invalid(&error))?;
        check_size(&tree, "the output")?;
        let roots: Vec<_> = tree.documents(source).collect();
        let root = match roots[..] {
            [] => return Ok(None),
            [root] if tree.get_text(root, "kind").is_some_and(|kind| kind == "ResourceList") => root,
            [_] => return Err(invalid(&"it has no `kind: ResourceList`")),
            _ => return Err(invalid(&"it holds several documents")),
        };
        let find = |key| Ok(tree.get_unique(root, key)?.filter(|&node| !tree.is_null(node)));
        let unreadable = |error: Error| invalid(&error);
        let items = match find("items").map_err(unreadable)? {
            Some(list) if tree.shape(list) == Shape::List => Some(tree.item_values(list).map_err(unreadable)?),
            Some(_) => return Err(invalid(&"its `items` is not a list")),
            None => None,
        };
        let results = find("results").and_then(|node| node.map(|node| tree.value(node)).transpose());
        let results = results.map_err(unreadable)?.unwrap_or_else(|| Value::list([]));
        // Early functions put the list under `items`.
        let results = results.get("items").unwrap_or(&results).items().iter().map(FunctionResult::read).collect();
        Ok(Some(Self { items, results }))
    }
}
