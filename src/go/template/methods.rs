//! The methods of the version that the function `semver` returns.

use semver::{BuildMetadata, Prerelease};

use super::context::Context;
use super::{Datum, Result};
use crate::go::semver::Version;

const METHODS: &str = "use Major, Minor, Patch, Prerelease, Metadata, Original, IncMajor, IncMinor or IncPatch; \
    with a version, Compare, Equal, LessThan, LessThanEqual, GreaterThan or GreaterThanEqual; \
    with a string, SetPrerelease or SetMetadata";

impl Version {
    pub fn call(&self, method: &str, arguments: &[Datum], context: &Context) -> Result<Datum> {
        context.spend(self.original.len() + arguments.iter().map(Datum::text_len).sum::<usize>())?;
        let semver::Version { major, minor, patch, pre, build } = &self.parts;
        let next = |number: &u64| number.checked_add(1).ok_or("the version's number is too large to raise");
        let invalid = |_| format!("`{method}` takes letters, digits and hyphens, in parts that dots separate");
        let parts = match (method, arguments) {
            ("Major", []) => return Ok(Datum::int(*major)),
            ("Minor", []) => return Ok(Datum::int(*minor)),
            ("Patch", []) => return Ok(Datum::int(*patch)),
            ("Prerelease", []) => return context.text(pre),
            ("Metadata", []) => return context.text(build),
            ("Original", []) => return context.text(&self.parsed()?.original),
            ("String" | "Value", []) => return context.text(&self.to_string()),
            ("IncMajor", []) => semver::Version::new(next(major)?, 0, 0),
            ("IncMinor", []) => semver::Version::new(*major, next(minor)?, 0),
            // The version after a prerelease is its release.
            ("IncPatch", []) => {
                semver::Version::new(*major, *minor, if pre.is_empty() { next(patch)? } else { *patch })
            }
            ("SetPrerelease", [Datum::Text(text)]) => {
                semver::Version { pre: Prerelease::new(text).map_err(invalid)?, ..self.parts.clone() }
            }
            ("SetMetadata", [Datum::Text(text)]) => {
                semver::Version { build: BuildMetadata::new(text).map_err(invalid)?, ..self.parts.clone() }
            }
            (_, [Datum::Version(other)]) => return self.parsed()?.compare_by(method, other.parsed()?),
            _ => return Err(no_method(method)),
        };
        Ok(Datum::Version(Self { original: parts.to_string(), parts, is_derived: true }.into()))
    }

    /// Returns the version, unless a method made it: Go has no pointer to such a one.
    fn parsed(&self) -> Result<&Self> {
        if self.is_derived {
            return Err("a version that a method gave cannot be compared and has no `Original`; \
                        pass it through `toString | semver` first"
                .into());
        }
        Ok(self)
    }

    fn compare_by(&self, method: &str, other: &Self) -> Result<Datum> {
        let order = self.parts.cmp_precedence(&other.parts);
        match method {
            "Compare" => Ok(Datum::int(order as i8)),
            "LessThan" => Ok(Datum::Bool(order.is_lt())),
            "LessThanEqual" => Ok(Datum::Bool(order.is_le())),
            "GreaterThan" => Ok(Datum::Bool(order.is_gt())),
            "GreaterThanEqual" => Ok(Datum::Bool(order.is_ge())),
            "Equal" => Ok(Datum::Bool(order.is_eq())),
            _ => Err(no_method(method)),
        }
    }
}

fn no_method(method: &str) -> String {
    format!("a version has no method `{method}` for these arguments; {METHODS}")
}
