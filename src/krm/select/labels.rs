//! Kubernetes' label selectors, which kustomize uses for annotations too. Values may also hold
//! `/`, `:` and the like, since annotations do.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::collections::BTreeSet;

use kube::core::{Expression, SelectorExt};

use super::typos::strip_anchors;
use crate::yaml::{NodeId, Tree};

#[derive(Debug, Default)]
pub struct LabelSelector {
    text: Box<str>,
    requirements: Box<[(String, Test)]>,
    /// The keys and values that were written between `^` and `$`, to say that they are no typos.
    anchored: Box<[String]>,
}

#[derive(Debug, PartialEq)]
enum Test {
    Holds(Expression),
    /// Kubernetes parses `<` and `>` too, though no API type has them.
    Compares(Ordering, i64),
}

impl Test {
    fn values(&self) -> Vec<&String> {
        match self {
            Self::Holds(Expression::Equal(_, value) | Expression::NotEqual(_, value)) => vec![value],
            Self::Holds(Expression::In(_, values) | Expression::NotIn(_, values)) => values.iter().collect(),
            _ => Vec::new(),
        }
    }
}

impl LabelSelector {
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.trim().is_empty() {
            return Ok(Self::default());
        }
        let mut in_set = false;
        let parts = text.split(|c| {
            in_set = (in_set || c == '(') && c != ')';
            c == ',' && !in_set
        });
        let read = |part: &str| {
            requirement(part.trim()).ok_or_else(|| {
                format!("{:?} is none of key, !key, key=value, key!=value, key in (a,b) and key notin (a,b), with no spaces in a value", part.trim())
            })
        };
        let anchored = text.split(is_special).filter_map(strip_anchors).map(String::from).collect();
        Ok(Self { text: text.into(), requirements: parts.map(read).collect::<Result<_, _>>()?, anchored })
    }

    pub fn is_anchored(&self, word: &str) -> bool {
        self.anchored.iter().any(|anchored| anchored == word)
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn is_empty(&self) -> bool {
        self.requirements.is_empty()
    }

    /// Returns the steps of work that [`Self::matches`] takes.
    pub fn effort(&self) -> usize {
        6 * self.requirements.len() + self.text.len() / 64
    }

    /// Returns the keys and values that a resource must have.
    pub fn equalities(&self) -> impl Iterator<Item = (&str, &str)> {
        self.requirements.iter().filter_map(|(key, test)| match test {
            Test::Holds(Expression::Equal(_, value)) => Some((key.as_str(), value.as_str())),
            _ => None,
        })
    }

    /// Returns the key and the values of each requirement that is `negated`, or of each that is not.
    pub fn requirements(&self, negated: bool) -> impl Iterator<Item = (&str, Vec<&String>)> {
        self.requirements.iter().filter_map(move |(key, test)| {
            let is_negated = matches!(
                test,
                Test::Holds(Expression::NotEqual(..) | Expression::NotIn(..) | Expression::DoesNotExist(_))
            );
            (is_negated == negated).then(|| (key.as_str(), test.values()))
        })
    }

    /// Returns the keys and values that Kubernetes would refuse. For annotations, a value counts only if it starts
    /// with a quote.
    pub fn invalid_texts(&self, are_labels: bool) -> impl Iterator<Item = &str> {
        self.requirements.iter().flat_map(move |(key, test)| {
            let is_odd =
                move |value: &&str| if are_labels { !is_label_text(value) } else { value.starts_with(['"', '\'']) };
            let (prefix, name) = key.split_once('/').unwrap_or(("a", key));
            let is_key = !name.is_empty()
                && is_label_text(name)
                && prefix.split('.').all(|part| !part.is_empty() && is_label_text(part));
            test.values().into_iter().map(String::as_str).filter(is_odd).chain((!is_key).then_some(key.as_str()))
        })
    }

    /// Tests a mapping of labels. Hidden entries count too, so that an orchestrator's annotations can select a file.
    pub fn matches(&self, tree: &Tree, map: Option<NodeId>) -> bool {
        self.matches_with(|name| {
            let hidden = |map| {
                tree.written_entries(map)
                    .find(|&(key, _)| tree.is_hidden(key) && tree.text(key).is_some_and(|key| key == name))
            };
            map.and_then(|map| tree.get(map, name).or_else(|| Some(hidden(map)?.1))).and_then(|value| tree.text(value))
        })
    }

    /// Tests the labels that `value_of` looks up by key.
    pub fn matches_with<'v>(&self, value_of: impl Fn(&str) -> Option<Cow<'v, str>>) -> bool {
        self.requirements.iter().all(|(name, test)| {
            let value = value_of(name);
            // An annotation's value may itself be `^word$`, which the same spelling in a selector has to match.
            let value = value
                .as_deref()
                .map(|value| strip_anchors(value).filter(|word| self.is_anchored(word)).unwrap_or(value));
            match test {
                Test::Holds(expression) => {
                    expression.matches(&value.map(|value| (name.clone(), value.into())).into_iter().collect())
                }
                Test::Compares(order, bound) => {
                    value.and_then(|value| value.parse::<i64>().ok()).is_some_and(|value| value.cmp(bound) == *order)
                }
            }
        })
    }
}

fn is_label_text(text: &str) -> bool {
    let is_inner = |c: char| "-_.".contains(c);
    text.len() <= 63
        && text.trim_matches(is_inner) == text
        && text.chars().all(|c| c.is_ascii_alphanumeric() || is_inner(c))
}

/// Returns whether a mapping has the text as a key or as a value.
pub(super) fn contains(tree: &Tree, map: NodeId, text: &str) -> bool {
    tree.entries(map).any(|(key, value)| [key, value].iter().any(|&node| tree.text(node).is_some_and(|it| it == text)))
}

fn is_special(c: char) -> bool {
    c.is_whitespace() || "=!<>(),".contains(c)
}

fn word(text: &str) -> Option<String> {
    Some(text.trim()).filter(|word| !word.contains(is_special)).map(|word| strip_anchors(word).unwrap_or(word).into())
}

fn requirement(text: &str) -> Option<(String, Test)> {
    if let Some(key) = text.strip_prefix('!') {
        let key = word(key).filter(|key| !key.is_empty())?;
        return Some((key.clone(), Test::Holds(Expression::DoesNotExist(key))));
    }
    let (key, rest) = text.split_at(text.find(is_special).unwrap_or(text.len()));
    let key = strip_anchors(key).unwrap_or(key);
    let rest = rest.trim_start();
    let set = |values: &str| {
        values.trim().strip_prefix('(')?.strip_suffix(')')?.split(',').map(word).collect::<Option<BTreeSet<_>>>()
    };
    let operator =
        ["!=", "==", "=", "<", ">", "notin", "in", ""].into_iter().find(|operator| rest.starts_with(operator))?;
    let operand = &rest[operator.len()..];
    let test = match operator {
        "" if operand.is_empty() => Test::Holds(Expression::Exists(key.into())),
        "==" | "=" => Test::Holds(Expression::Equal(key.into(), word(operand)?)),
        "!=" => Test::Holds(Expression::NotEqual(key.into(), word(operand)?)),
        "in" => Test::Holds(Expression::In(key.into(), set(operand)?)),
        "notin" => Test::Holds(Expression::NotIn(key.into(), set(operand)?)),
        "<" => Test::Compares(Ordering::Less, operand.trim().parse().ok()?),
        ">" => Test::Compares(Ordering::Greater, operand.trim().parse().ok()?),
        _ => return None,
    };
    (!key.is_empty()).then(|| (key.into(), test))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_operator_selects_as_in_kubernetes() {
        let mut tree = Tree::default();
        let source = tree.parse("app: web\nsize: 3\nfile: a/b.yaml\nblank: ''\n".into()).unwrap();
        let labels = tree.documents(source).next();
        let holds = |text| LabelSelector::parse(text).unwrap().matches(&tree, labels);
        for text in [
            "",
            "app",
            "!tier",
            "app=web",
            "app == web",
            "tier!=a",
            "app in (db, web),size>2",
            "tier notin (a)",
            "file=a/b.yaml",
            "blank=",
        ] {
            assert!(holds(text), "{text}");
        }
        for text in ["tier", "!app", "app=db", "app!=web", "app notin (web)", "size<3", "app,tier", "tier="] {
            assert!(!holds(text), "{text}");
        }
    }

    #[test]
    fn malformed_selectors_are_refused() {
        for text in ["a=b c", "a in b", "a in (b", "=b", "a,", "!", "a: b", "a>x"] {
            assert!(LabelSelector::parse(text).is_err(), "{text}");
        }
    }
}
