//! The fields and methods of the value that `semver` gives.

use super::budget::Budget;
use super::fault::Result;
use crate::params::datum::Datum;
use crate::params::version::Version;

impl Version {
    pub fn field(&self, name: &str, budget: &Budget) -> Result<Datum> {
        match name {
            "Major" => Ok(Datum::int(self.parts.major)),
            "Minor" => Ok(Datum::int(self.parts.minor)),
            "Patch" => Ok(Datum::int(self.parts.patch)),
            "Prerelease" => budget.text(&self.parts.pre),
            "Metadata" => budget.text(&self.parts.build),
            "Original" => budget.text(&self.original),
            "String" => budget.text(&self.to_string()),
            _ => Err(format!(
                "a version has no field `{name}`; use Major, Minor, Patch, Prerelease, Metadata or Original"
            )),
        }
    }

    pub fn compare_by(&self, method: &str, other: &Self) -> Result<Datum> {
        let order = self.parts.cmp_precedence(&other.parts);
        match method {
            "Compare" => Ok(Datum::int(order as i8)),
            "LessThan" => Ok(Datum::Bool(order.is_lt())),
            "GreaterThan" => Ok(Datum::Bool(order.is_gt())),
            "Equal" => Ok(Datum::Bool(order.is_eq())),
            _ => Err(format!("a version has no method `{method}`; use Compare, LessThan, GreaterThan or Equal")),
        }
    }
}
