//! Functions that read base64, JSON and YAML. Bad input is an error, where sprig returns the complaint as a value.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::call::{Call, Function};
use crate::go::template::{Datum, Dialect, Result};
use crate::yaml::Tree;

/// The bytes of values that one byte of a document may become.
const PARSING_COST: usize = 64;

pub const FUNCTIONS: &[Function] = &[
    Function("b64dec", 1..=1, |call| {
        let bytes = STANDARD.decode(call.text(0)?.replace(['\r', '\n'], "")).map_err(|_| "the string is not base64")?;
        call.new_text(String::from_utf8(bytes).map_err(|_| "the decoded bytes are not UTF-8 text")?)
    }),
    Function("fromYaml", 1..=1, from_yaml),
    Function("fromYamlArray", 1..=1, from_yaml),
    Function("fromJson", 1..=1, from_json),
    Function("fromJsonArray", 1..=1, from_json),
];

/// Checks that the text is JSON, and then reads it as YAML, which keeps the spelling of its numbers.
fn from_json(call: &Call) -> Result<Datum> {
    serde_json::from_str::<serde::de::IgnoredAny>(call.text(0)?)
        .map_err(|error| format!("the string is not JSON, at its line {}, column {}", error.line(), error.column()))?;
    from_yaml(call).map(|datum| if call.context.dialect == Dialect::ClusterApi { datum.with_floats() } else { datum })
}

fn from_yaml(call: &Call) -> Result<Datum> {
    let text = call.text(0)?;
    call.context.spend(text.len().saturating_mul(PARSING_COST))?;
    let mut tree = Tree::default();
    let source = tree.parse(text.to_owned()).map_err(|error| {
        format!("the string is not YAML, at its line {}, column {}", error.position.line, error.position.column)
    })?;
    match tree.documents(source).collect::<Vec<_>>()[..] {
        [] => call.context.map(Default::default()),
        [root] => Datum::of(&tree.bare_value(root).map_err(|error| error.to_string())?).deep_copy(call.context, 0),
        _ => Err("the string holds several documents; split it first".into()),
    }
}
