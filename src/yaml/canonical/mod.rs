//! Canonical output: data written afresh, in the layout that Kubernetes' Go tools print.
//!
//! Keys are sorted, a list sits at its key's indentation, and long strings are folded at 80 columns.
//! Comments and styles play no part. A number is written as its text stands.

mod key_order;
mod string;
mod timestamp;

use smallvec::SmallVec;

use super::{Data, Key, Origin, Scalar, ScalarKind, Value};

pub use string::{needs_quotes, needs_single_quotes};
pub use timestamp::rfc3339;

const INDENT: usize = 2;
/// A longer key is written after a `?`.
const MAX_SIMPLE_KEY: usize = 128;

/// Appends one document in whole lines.
pub fn write(value: &Value, out: &mut String) {
    write_with_comments(value, &|_| None, out);
}

/// Does the same as [`write`], and puts the comment for each scalar's origin beside it.
///
/// A string that has a comment is not folded, so that its one line can end with the comment.
pub fn write_with_comments(value: &Value, comment_for: &dyn Fn(Origin) -> Option<String>, out: &mut String) {
    Writer { line_start: out.len(), out, comment_for, comment: None, may_fold: true }.document(value);
}

/// Does the same as [`write`], but keeps each long string on one line.
pub fn write_unfolded(value: &Value, out: &mut String) {
    Writer { line_start: out.len(), out, comment_for: &|_| None, comment: None, may_fold: false }.document(value);
}

/// Spells a finite number as Go's `%g` does, with the fewest digits that read back the same.
pub fn float_text(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ => number.to_string(),
    }
}

struct Writer<'o> {
    out: &'o mut String,
    line_start: usize,
    comment_for: &'o dyn Fn(Origin) -> Option<String>,
    /// The comment that the line being written is to end with.
    comment: Option<String>,
    may_fold: bool,
}

impl Writer<'_> {
    fn document(mut self, value: &Value) {
        self.value(value, 0);
        self.end_line();
    }

    /// Writes a value that starts at the cursor, which is at the column `indent`.
    fn value(&mut self, value: &Value, indent: usize) {
        if value.child(0).is_none() {
            self.comment = (self.comment_for)(value.origin);
        }
        match &value.data {
            Data::Scalar(scalar) => self.scalar(scalar, indent.max(INDENT)),
            Data::List(items) if items.is_empty() => self.out.push_str("[]"),
            Data::Map(entries) if entries.is_empty() => self.out.push_str("{}"),
            Data::List(items) => {
                for (position, item) in items.iter().enumerate() {
                    if position > 0 {
                        self.new_line(indent);
                    }
                    self.out.push_str("- ");
                    self.value(item, indent + INDENT);
                }
            }
            Data::Map(entries) => {
                let mut sorted: SmallVec<[&(Key, Value); 16]> = entries.iter().collect();
                key_order::sort(&mut sorted, |(key, _)| &key.text);
                for (position, (key, value)) in sorted.into_iter().enumerate() {
                    if position > 0 {
                        self.new_line(indent);
                    }
                    self.entry(&key.text, value, indent);
                }
            }
        }
    }

    fn entry(&mut self, key: &str, value: &Value, indent: usize) {
        let inner = indent + INDENT;
        if key.len() > MAX_SIMPLE_KEY || key.contains(string::is_break) {
            self.out.push_str("? ");
            self.string(key, inner, true);
            self.new_line(indent);
            self.out.push_str(": ");
            return self.value(value, inner);
        }
        self.string(key, inner, false);
        self.out.push(':');
        match &value.data {
            Data::List(items) if !items.is_empty() => {
                self.new_line(indent);
                self.value(value, indent);
            }
            Data::Map(entries) if !entries.is_empty() => {
                self.new_line(inner);
                self.value(value, inner);
            }
            _ => {
                self.out.push(' ');
                self.value(value, inner);
            }
        }
    }

    fn scalar(&mut self, scalar: &Scalar, indent: usize) {
        match scalar.kind {
            ScalarKind::String => self.string(&scalar.text, indent, self.may_fold && self.comment.is_none()),
            ScalarKind::Null | ScalarKind::Bool => self.out.push_str(&scalar.canonical()),
            ScalarKind::Int | ScalarKind::Float => self.out.push_str(&scalar.text),
        }
    }

    /// Ends the line, unless a block scalar already has.
    fn end_line(&mut self) {
        if let Some(comment) = self.comment.take() {
            self.out.extend([" # ", &comment]);
        }
        if self.out.len() > self.line_start {
            self.out.push('\n');
            self.line_start = self.out.len();
        }
    }

    fn new_line(&mut self, indent: usize) {
        const SPACES: &str = "                                                                ";
        self.end_line();
        let mut left = indent;
        while left > 0 {
            let count = left.min(SPACES.len());
            self.out.push_str(&SPACES[..count]);
            left -= count;
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn canonical(text: &str) -> String {
        let mut out = String::new();
        write(&Value::from_yaml(text), &mut out);
        out
    }

    #[test]
    fn sorts_keys_and_keeps_a_list_at_its_keys_indentation() {
        let expected = "_: {}\na2: []\na10:\n- - 1\n  - null\n- k: true\n  l: x\nb:\n  c: 1.5\n";
        assert_eq!(canonical("{b: {c: 1.5}, a10: [[1, ~], {l: x, k: True}], a2: [], _: {}}"), expected);
    }

    #[test]
    fn quotes_a_string_only_as_far_as_it_must() {
        for (given, written) in [
            (r#""""#, r#""""#),
            ("'on'", r#""on""#),
            ("'1:30'", r#""1:30""#),
            ("'1:60'", "1:60"),
            ("'2001-1-2'", r#""2001-1-2""#),
            ("'2001-13-2'", "2001-13-2"),
            (r#""a\tb\U0001F600é""#, r#""a\tb\U0001F600é""#),
            (r#""a: 'b'""#, "'a: ''b'''"),
            ("'-'", "'-'"),
            ("'-a'", "-a"),
            (r#""a \nb""#, r#""a \nb""#),
            (r#""a\n\nb""#, "|-\n  a\n\n  b"),
            (r#"" a\n\n""#, "|2+\n   a\n"),
        ] {
            assert_eq!(canonical(&format!("k: {given}")), format!("k: {written}\n"));
        }
    }

    #[test]
    fn folds_a_long_string_at_a_single_space() {
        let long = "x".repeat(78);
        assert_eq!(canonical(&format!("k: {long}  a b")), format!("k: {long}  a\n  b\n"));
        assert_eq!(canonical(&format!("k: \"{long}  \\t\"")), format!("k: \"{long}\n  \\ \\t\"\n"));
    }

    #[test]
    fn spells_floats_as_go_does() {
        let texts = [0.0001, 0.00001, 123456.5, 1234567.5, 1e100].map(float_text);
        assert_eq!(texts, ["0.0001", "1e-05", "123456.5", "1.2345675e+06", "1e+100"]);
    }
}
