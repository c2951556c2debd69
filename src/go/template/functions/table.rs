//! Finds a function by its name.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::call::Function;
use super::{decode, encode, lists, logic, maps, numbers, patterns, printing, strings};
use crate::diagnostic::inline_suggestion;
use crate::go::template::Result;

fn all() -> impl Iterator<Item = &'static Function> {
    let groups = [
        logic::FUNCTIONS,
        printing::FUNCTIONS,
        strings::FUNCTIONS,
        numbers::FUNCTIONS,
        lists::FUNCTIONS,
        maps::FUNCTIONS,
        patterns::FUNCTIONS,
        encode::FUNCTIONS,
        decode::FUNCTIONS,
    ];
    groups.into_iter().flatten()
}

pub fn names() -> impl Iterator<Item = &'static str> {
    all().map(|function| function.0)
}

pub fn find(name: &str) -> Result<&'static Function> {
    static BY_NAME: LazyLock<FxHashMap<&str, &Function>> = LazyLock::new(|| names().zip(all()).collect());
    BY_NAME.get(&*without_must(name)).copied().ok_or_else(|| {
        let hint = inline_suggestion(name, names());
        format!(
            "there is no function `{name}`{hint}; docs/reference/templates.md lists them, and a variable is written `.{name}`"
        )
    })
}

/// Whether the function changes a mapping in place.
pub fn changes_maps(name: &str) -> bool {
    matches!(&*without_must(name), "set" | "unset" | "merge" | "mergeOverwrite")
}

/// Turns `mustToJson` into `toJson`. Every function here reports its errors, so the two are the same.
pub fn without_must(name: &str) -> std::borrow::Cow<'_, str> {
    let rest = name.strip_prefix("must").filter(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase()));
    rest.map_or(name.into(), |rest| (rest[..1].to_lowercase() + &rest[1..]).into())
}
