//! The `results` of an external function, and the lines of its stderr that only repeat them.

use std::fmt;

use crate::diagnostic::Severity;
use crate::yaml::Value;

/// One entry of a ResourceList's `results`.
pub(super) struct FunctionResult {
    pub severity: Severity,
    message: String,
    /// The resource, the field and the file, as far as the result names them.
    subject: String,
}

impl FunctionResult {
    pub fn read(result: &Value) -> Self {
        let severity = match result.get_text("severity").map(str::to_ascii_lowercase).as_deref() {
            Some("error") => Severity::Error,
            Some("warning" | "warn") => Severity::Warning,
            _ => Severity::Info,
        };
        let part = |map: &str, key: &str| result.get(map)?.get_text(key).filter(|text| !text.is_empty());
        let name: Vec<&str> = ["namespace", "name"].iter().filter_map(|key| part("resourceRef", key)).collect();
        let name = name.join("/");
        let subject = [part("resourceRef", "kind"), Some(&*name), part("field", "path"), part("file", "path")];
        let subject: Vec<&str> = subject.into_iter().flatten().filter(|part| !part.is_empty()).collect();
        let message = result.get_text("message").or(result.text()).unwrap_or("a result with no message").trim_end();
        Self { severity, message: message.into(), subject: subject.join(" ") }
    }

    /// Whether the line is the message, perhaps after a label such as `warning:` or `[error]`, or is the
    /// first clause of a message that goes on with a hint.
    fn is_repeated_by(&self, line: &str) -> bool {
        // Inlay's own functions end the line with a code, which a result has no place for.
        let coded = line.strip_suffix(']').and_then(|line| line.rsplit_once(" ["));
        self.has_same_text(line) || coded.is_some_and(|(line, _)| self.has_same_text(line))
    }

    fn has_same_text(&self, line: &str) -> bool {
        let unlabelled = line.split_once(": ").map_or(line, |(_, rest)| rest);
        self.message.lines().filter(|own| !own.is_empty()).any(|own| {
            let before = line.strip_suffix(own);
            let after = own.strip_prefix(unlabelled);
            before.is_some_and(|label| label.is_empty() || label.ends_with(": ") || label.ends_with("] "))
                || after.is_some_and(|rest| rest.starts_with("; ") || rest.starts_with(" ("))
        })
    }

    /// Whether an indented line under the message gives a detail that the result has too.
    fn has_detail(&self, line: &str) -> bool {
        let last_word = line.split_whitespace().next_back().unwrap_or_default().trim_matches(['(', ')']);
        self.message.contains(last_word) || self.subject.contains(last_word)
    }
}

impl fmt::Display for FunctionResult {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { message, subject, .. } = self;
        if subject.is_empty() { f.write_str(message) } else { write!(f, "{message} ({subject})") }
    }
}

/// Returns the lines of stderr that do not repeat a result. Many functions print their results there too, because
/// kustomize shows nothing else.
pub(super) fn without_repeats<'s>(stderr: &'s str, results: &[FunctionResult]) -> Vec<&'s str> {
    let mut lines = Vec::new();
    // The results that the last unindented line repeated.
    let mut repeated = Vec::new();
    for line in stderr.trim_end().lines() {
        let is_new = if line.starts_with([' ', '\t']) && !repeated.is_empty() {
            !repeated.iter().any(|result: &&FunctionResult| result.has_detail(line))
        } else {
            repeated = results.iter().filter(|result| result.is_repeated_by(line.trim())).collect();
            repeated.is_empty()
        };
        if is_new {
            lines.push(line);
        }
    }
    lines
}
