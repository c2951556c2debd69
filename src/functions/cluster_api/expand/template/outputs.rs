//! Works out what an action prints, as far as its text tells.

use crate::functions::cluster_api::actions::{Token, outside_strings};

const ENCODERS: [&str; 7] =
    ["toJson", "toRawJson", "toPrettyJson", "mustToJson", "mustToRawJson", "mustToPrettyJson", "toYaml"];
const LIST_MAKERS: &str = "list tuple concat append push prepend splitList regexSplit regexFindAll uniq compact without \
    rest initial reverse sortAlpha keys values pluck until untilStep toStrings slice chunk";

#[derive(Clone, Debug, PartialEq)]
pub enum Printed {
    /// A list variable, as JSON or YAML.
    Variable(String),
    /// A list whose length nothing bounds.
    List,
    Unknown,
}

/// Classifies an action. `dot` is the path that `.` stands for, if known, and `is_list` says whether a variable is a
/// list.
pub fn printed(action: &Token, dot: Option<&str>, is_list: &dyn Fn(&str) -> bool) -> Printed {
    let mut stages = stages(action.body);
    let encoded = match stages.last().and_then(|last| last.split_once(char::is_whitespace).or(Some((last, "")))) {
        Some((name, argument)) if ENCODERS.contains(&name) => Some(argument.trim()),
        _ => None,
    };
    match encoded {
        Some("") => drop(stages.pop()),
        Some(argument) => stages = self::stages(argument),
        None => {}
    }
    // An unset list adds nothing anyway.
    stages.retain(|stage| !["default list", "default (list)"].contains(stage));
    let is_made = |stage: &&str| {
        let name = stage.split_whitespace().next().unwrap_or_default();
        LIST_MAKERS.split(' ').any(|spec| spec.eq_ignore_ascii_case(name.trim_start_matches("must")))
    };
    let variable = stages.first().and_then(|first| path_of(first, dot)).filter(|path| is_list(path));
    match (variable, &stages[..]) {
        (Some(path), [_]) if encoded.is_some() => Printed::Variable(path),
        (Some(_), [_, rest @ ..]) if rest.iter().all(|stage| stage.starts_with("default ")) => Printed::List,
        _ if stages.last().is_some_and(is_made) => Printed::List,
        _ => Printed::Unknown,
    }
}

/// Returns the commands of a pipeline, without any parentheses around the whole.
fn stages(pipeline: &str) -> Vec<&str> {
    let mut depth = 0usize;
    let mut start = 0;
    let mut stages = Vec::new();
    let mut first_close = None;
    for (at, c) in outside_strings(pipeline) {
        match c {
            '(' => depth += 1,
            ')' => {
                depth = depth.saturating_sub(1);
                first_close = first_close.or((depth == 0).then_some(at));
            }
            '|' if depth == 0 => stages.push(pipeline[std::mem::replace(&mut start, at + 1)..at].trim()),
            _ => {}
        }
    }
    if pipeline.starts_with('(') && first_close == Some(pipeline.len() - 1) {
        return self::stages(pipeline[1..pipeline.len() - 1].trim());
    }
    stages.push(pipeline[start..].trim());
    stages
}

/// Returns the variable path of `.a.b`, `$.a` or `index . "a-b"`.
pub fn path_of(expression: &str, dot: Option<&str>) -> Option<String> {
    let mut words =
        expression.strip_prefix("index ").map_or(vec![expression], |rest| rest.split_whitespace().collect());
    let fields = (!words.is_empty()).then(|| words.remove(0))?;
    let (start, fields) = fields.strip_prefix('$').map_or((dot, fields), |fields| (Some(""), fields));
    let is_fields = |text: &str| text.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
    let fields = fields.strip_prefix('.').or(fields.is_empty().then_some("")).filter(|fields| is_fields(fields))?;
    let keys = words
        .into_iter()
        .map(|word| word.strip_prefix('"')?.strip_suffix('"').filter(|key| !key.contains(['.', '[', '\\'])));
    let parts: Vec<&str> = [start, Some(fields)].into_iter().chain(keys).collect::<Option<_>>()?;
    Some(parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("."))
}
