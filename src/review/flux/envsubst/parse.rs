//! Splits a text into literal parts and `${...}` expressions.

use std::borrow::Cow;
use std::ops::Range;

use super::Error;

/// The most expressions within one another.
const MAX_DEPTH: usize = 100;

pub enum Part<'t> {
    Text(Cow<'t, str>),
    Expression(Expression<'t>),
}

pub struct Expression<'t> {
    pub name: &'t str,
    pub operator: Operator,
    pub arguments: Vec<Part<'t>>,
    pub span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Operator {
    Plain,
    /// `${V^,}` and `${V,^}`, which Flux accepts and which change nothing.
    Identity,
    Default,
    Length,
    Case {
        case: Case,
        is_all: bool,
    },
    Substring,
    Trim {
        is_suffix: bool,
        is_longest: bool,
    },
    Replace(Scope),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    Upper,
    Lower,
}

/// The occurrences that a replacement applies to.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    First,
    All,
    Prefix,
    Suffix,
}

/// The spelling of each operator. One that starts another comes after it.
const OPERATORS: [(&str, Operator); 20] = [
    (":=", Operator::Default),
    (":-", Operator::Default),
    (":+", Operator::Default),
    (":?", Operator::Default),
    ("=", Operator::Default),
    (":", Operator::Substring),
    ("^^", Operator::Case { case: Case::Upper, is_all: true }),
    (",,", Operator::Case { case: Case::Lower, is_all: true }),
    ("^,", Operator::Identity),
    (",^", Operator::Identity),
    ("^", Operator::Case { case: Case::Upper, is_all: false }),
    (",", Operator::Case { case: Case::Lower, is_all: false }),
    ("##", Operator::Trim { is_suffix: false, is_longest: true }),
    ("#", Operator::Trim { is_suffix: false, is_longest: false }),
    ("%%", Operator::Trim { is_suffix: true, is_longest: true }),
    ("%", Operator::Trim { is_suffix: true, is_longest: false }),
    ("//", Operator::Replace(Scope::All)),
    ("/#", Operator::Replace(Scope::Prefix)),
    ("/%", Operator::Replace(Scope::Suffix)),
    ("/", Operator::Replace(Scope::First)),
];

/// The pairs that stand for their second character, in plain text and in a replacement.
const TEXT_ESCAPES: &[&str] = &["$$"];
const REPLACEMENT_ESCAPES: &[&str] = &["$$", "\\/", "\\\\"];

pub fn template(text: &str) -> Result<Vec<Part<'_>>, Error> {
    let mut parser = Parser { text, at: 0 };
    let mut parts = Vec::new();
    while !parser.rest().is_empty() {
        parts.push(parser.part(&[], TEXT_ESCAPES, 0)?);
    }
    Ok(parts)
}

struct Parser<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Parser<'t> {
    fn rest(&self) -> &'t str {
        &self.text[self.at..]
    }

    fn eat(&mut self, wanted: &str) -> bool {
        let is_there = self.rest().starts_with(wanted);
        self.at += if is_there { wanted.len() } else { 0 };
        is_there
    }

    /// Reads past each repetition of a separator. Returns whether there was one.
    fn eat_all(&mut self, separator: &str) -> bool {
        std::iter::from_fn(|| self.eat(separator).then_some(())).count() > 0
    }

    /// Reads one expression, or else the text up to the next one or up to one of `ends`.
    fn part(&mut self, ends: &[char], escapes: &[&str], depth: usize) -> Result<Part<'t>, Error> {
        if self.rest().starts_with("${") {
            return self.expression(depth).map(Part::Expression);
        }
        let (mut text, mut start) = (Cow::Borrowed(""), self.at);
        loop {
            let is_special = |c: char| c == '$' || c == '\\' || ends.contains(&c);
            self.at += self.rest().find(is_special).unwrap_or(self.rest().len());
            let rest = self.rest();
            if escapes.iter().any(|escape| rest.starts_with(escape)) {
                text += &self.text[start..self.at];
                start = self.at + 1;
                self.at += 2;
            } else if rest.is_empty() || rest.starts_with("${") || rest.starts_with(ends) {
                return Ok(Part::Text(text + &self.text[start..self.at]));
            } else {
                self.at += 1;
            }
        }
    }

    fn expression(&mut self, depth: usize) -> Result<Expression<'t>, Error> {
        let start = self.at;
        let fail = |reason| Error { offset: start, reason };
        if depth >= MAX_DEPTH {
            return Err(fail("it nests past the limit of 100 levels"));
        }
        self.at += "${".len();
        let is_length = self.eat("#");
        let rest = self.rest();
        let name = &rest[..rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len())];
        if name.is_empty() {
            return Err(fail("it does not start with a variable's name"));
        }
        self.at += name.len();
        let operator = if is_length {
            Operator::Length
        } else {
            OPERATORS.iter().find(|(spelling, _)| self.eat(spelling)).map_or(Operator::Plain, |(_, operator)| *operator)
        };
        let arguments = self.arguments(operator, start, depth + 1)?;
        if self.eat("}") {
            Ok(Expression { name, operator, arguments, span: start..self.at })
        } else if operator == Operator::Plain && self.rest().contains('}') {
            Err(fail("the variable's name is followed by neither `}` nor an operator that Flux knows"))
        } else {
            Err(fail("its `}` is missing, or an argument joins text and a variable"))
        }
    }

    fn arguments(&mut self, operator: Operator, start: usize, depth: usize) -> Result<Vec<Part<'t>>, Error> {
        let fail = |reason| Error { offset: start, reason };
        let argument = |parser: &mut Self, ends: &[char], escapes: &[&str]| {
            if parser.rest().is_empty() || parser.rest().starts_with(ends) {
                return Err(fail("an argument or its `}` is missing"));
            }
            parser.part(ends, escapes, depth)
        };
        let mut arguments = Vec::new();
        match operator {
            Operator::Default => {
                while !self.rest().starts_with('}') {
                    arguments.push(argument(self, &['}'], &[])?);
                }
            }
            Operator::Substring => {
                arguments.push(argument(self, &[':', '}'], &[])?);
                if self.eat_all(":") {
                    arguments.push(argument(self, &['}'], &[])?);
                }
            }
            Operator::Trim { .. } => arguments.push(argument(self, &['}'], &[])?),
            Operator::Replace(_) => {
                arguments.push(argument(self, &['/'], REPLACEMENT_ESCAPES)?);
                if !self.eat_all("/") {
                    return Err(fail("a `/` must follow the text to replace"));
                }
                if !self.rest().starts_with('}') {
                    arguments.push(argument(self, &['}'], REPLACEMENT_ESCAPES)?);
                }
            }
            Operator::Plain | Operator::Identity | Operator::Length | Operator::Case { .. } => {}
        }
        Ok(arguments)
    }
}
