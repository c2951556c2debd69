//! Versions and constraints as Masterminds' semver reads them, which is more loosely than Cargo does.

use std::cmp::Ordering;
use std::fmt;

use semver::{BuildMetadata, Prerelease};

/// The operators of a constraint. Longer ones come first, as each is tried as a prefix.
const OPERATORS: [&str; 11] = ["!=", ">=", "=>", "<=", "=<", "~>", ">", "<", "=", "~", "^"];

/// A parsed version, with the text that it was parsed from.
pub struct Version {
    pub original: String,
    pub parts: semver::Version,
    /// Whether a method such as `IncMinor` returned it. Go returns those by value, so they lack a pointer's methods.
    pub is_derived: bool,
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.parts.fmt(f)
    }
}

impl Version {
    pub fn parse(text: &str) -> Result<Self, String> {
        let (parts, _) = parse_parts(text, &[]).ok_or("the text is not a version such as v1.2.3")?;
        Ok(Self { original: text.to_owned(), parts, is_derived: false })
    }

    /// Whether the version meets a constraint such as `>= 1.2, < 2`.
    pub fn satisfies(&self, constraint: &str) -> Result<bool, String> {
        let mut satisfied = false;
        for alternative in constraint.split("||") {
            let terms =
                parse_terms(alternative).ok_or("the first argument is not a constraint such as \">= 1.2, < 2\"")?;
            // A prerelease counts only where the constraint itself names one.
            let counts = self.parts.pre.is_empty() || terms.iter().any(|term| !term.version.pre.is_empty());
            satisfied |= counts && terms.iter().all(|term| term.admits(&self.parts));
        }
        Ok(satisfied)
    }
}

/// Whether the text is a constraint that is not just one version, such as `v0.2.x` or `~1.2`.
pub fn is_version_range(text: &str) -> bool {
    Version::parse(text).is_err() && text.split("||").all(|alternative| parse_terms(alternative).is_some())
}

/// Parses a version, and counts the numbers that are given before a wildcard or the end.
fn parse_parts(text: &str, wildcards: &[&str]) -> Option<(semver::Version, usize)> {
    fn split_off(text: &str, mark: char) -> Option<(&str, &str)> {
        text.split_once(mark).map_or(Some((text, "")), |parts| (!parts.1.is_empty()).then_some(parts))
    }
    let (text, build) = split_off(text.strip_prefix('v').unwrap_or(text), '+')?;
    let (core, pre) = split_off(text, '-')?;
    let mut numbers = [0; 3];
    let mut given = 0;
    for (index, part) in core.split('.').enumerate() {
        let slot = numbers.get_mut(index)?;
        if !wildcards.contains(&part) {
            let number = part.parse().ok()?;
            if given == index {
                (*slot, given) = (number, index + 1);
            }
        }
    }
    let [major, minor, patch] = numbers;
    let pre = Prerelease::new(pre).ok()?;
    let build = BuildMetadata::new(build).ok()?;
    Some((semver::Version { major, minor, patch, pre, build }, given))
}

/// One comparison in a constraint, such as `>= 1.2`.
struct Term {
    operator: &'static str,
    version: semver::Version,
    /// How many of the version's three numbers are written out.
    given: usize,
}

fn parse_terms(text: &str) -> Option<Vec<Term>> {
    let is_separator = |c: char| c == ',' || c.is_ascii_whitespace();
    let mut terms: Vec<Term> = Vec::new();
    let mut rest = text.trim();
    while !rest.is_empty() {
        let mut operator = OPERATORS.into_iter().find(|operator| rest.starts_with(operator)).unwrap_or("");
        rest = &rest[operator.len()..];
        if let Some(upper) = rest.strip_prefix("- ").filter(|_| operator.is_empty()) {
            terms.last_mut().filter(|lower| lower.operator.is_empty())?.operator = ">=";
            (operator, rest) = ("<=", upper);
        }
        rest = rest.trim_start();
        let (version, after) = rest.split_at(rest.find(is_separator).unwrap_or(rest.len()));
        let (version, given) = parse_parts(version, &["x", "X", "*"])?;
        terms.push(Term { operator, version, given });
        rest = after.trim_start_matches(is_separator);
    }
    (!terms.is_empty()).then_some(terms)
}

impl Term {
    fn admits(&self, version: &semver::Version) -> bool {
        let own = &self.version;
        let order = version.cmp_precedence(own);
        let numbers = |version: &semver::Version| [version.major, version.minor, version.patch];
        let order_of_first = |count: usize| numbers(version)[..count].cmp(&numbers(own)[..count]);
        let shares = |count: usize| order.is_ge() && order_of_first(count) == Ordering::Equal;
        match (self.operator, self.given) {
            (">=" | "=>", _) => order.is_ge(),
            ("<", _) => order.is_lt(),
            (">", 1 | 2) => order_of_first(self.given).is_gt(),
            (">", _) => order.is_gt(),
            ("<=" | "=<", 3) => order.is_le(),
            ("<=" | "=<", given) => order_of_first(if given == 1 { 1 } else { 2 }).is_le(),
            ("!=", 1) => order_of_first(1).is_ne(),
            ("!=", 2) => order_of_first(2).is_ne() || version.pre != own.pre,
            ("!=", _) => order.is_ne(),
            ("^", given) if own.major > 0 || given == 1 => shares(1),
            ("^", given) => shares(if own.minor > 0 || given == 2 { 2 } else { 3 }),
            ("" | "=", 3) => order.is_eq(),
            // What is left is `~`, or a version with a wildcard, which means the same.
            (_, 0 | 3) if numbers(own) == [0; 3] => order.is_ge(),
            (_, given) => shares(given.min(2)),
        }
    }
}
