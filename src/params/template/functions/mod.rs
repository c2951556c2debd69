//! The functions of Go and sprig. None reads the clock, randomness or the environment.

mod decode;
mod encode;
mod lists;
mod logic;
mod maps;
mod numbers;
mod patterns;
mod printing;
mod strings;

use std::ops::RangeInclusive;
use std::sync::LazyLock;

use rustc_hash::FxHashMap;

use super::super::nearest::did_you_mean;
use super::datum::Map;
use super::{Budget, Datum, Result};

/// No upper bound on the number of arguments.
const ANY: usize = usize::MAX;

/// A name, how many arguments it takes, and what it does with them.
pub struct Function(&'static str, RangeInclusive<usize>, fn(&Call) -> Result<Datum>);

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
        let hint = did_you_mean(name, names());
        format!(
            "there is no function `{name}`{hint}; docs/templates.md lists them, and a variable is written `.{name}`"
        )
    })
}

pub fn changes_maps(name: &str) -> bool {
    matches!(&*without_must(name), "set" | "unset" | "merge" | "mergeOverwrite")
}

/// Every function here reports its faults, so sprig's `mustToJson` is `toJson`.
fn without_must(name: &str) -> std::borrow::Cow<'_, str> {
    let rest = name.strip_prefix("must").filter(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase()));
    rest.map_or(name.into(), |rest| (rest[..1].to_lowercase() + &rest[1..]).into())
}

impl Function {
    pub fn call(&self, args: &[Datum], budget: &Budget) -> Result<Datum> {
        let Self(name, arity, body) = self;
        if !arity.contains(&args.len()) {
            let wanted = match (*arity.start(), *arity.end()) {
                (least, ANY) => format!("{least} or more"),
                (least, most) if least == most => least.to_string(),
                (least, most) => format!("{least} to {most}"),
            };
            return Err(format!("the number of arguments to `{name}` must be {wanted}, but is {}", args.len()));
        }
        budget.spend(args.iter().map(Datum::text_len).sum())?;
        body(&Call { args, budget }).map_err(|why| format!("`{name}` failed: {why}"))
    }
}

/// The arguments of a call. Their number is checked before a function indexes them.
struct Call<'c> {
    args: &'c [Datum],
    budget: &'c Budget,
}

impl Call<'_> {
    fn text(&self, index: usize) -> Result<&str> {
        match &self.args[index] {
            Datum::Text(text) => Ok(text),
            other => Err(other.is_not("a string")),
        }
    }

    fn int(&self, index: usize) -> Result<i64> {
        let int = if let Datum::Number(number) = &self.args[index] { number.as_int() } else { None };
        int.and_then(|int| int.try_into().ok()).ok_or_else(|| self.args[index].is_not("an integer of 64 bits"))
    }

    fn count(&self, index: usize) -> Result<usize> {
        usize::try_from(self.int(index)?).map_err(|_| "a count or an index must not be negative".into())
    }

    fn list(&self, index: usize) -> Result<&[Datum]> {
        match &self.args[index] {
            Datum::List(list) => Ok(&list.items),
            other => Err(other.is_not("a list")),
        }
    }

    fn map(&self, index: usize) -> Result<&Map> {
        match &self.args[index] {
            Datum::Map(map) => Ok(map),
            other => Err(other.is_not("a mapping")),
        }
    }

    fn printed(&self, index: usize) -> Result<String> {
        self.args[index].printed(self.budget)
    }

    fn give_text(&self, text: impl AsRef<str>) -> Result<Datum> {
        self.budget.text(text.as_ref())
    }

    fn give_texts<T: AsRef<str>>(&self, texts: impl IntoIterator<Item = T>) -> Result<Datum> {
        self.budget.list(texts.into_iter().map(|text| self.give_text(text)))
    }

    fn give_list<'d>(&self, items: impl IntoIterator<Item = &'d Datum>) -> Result<Datum> {
        self.budget.list(items.into_iter().cloned().map(Ok))
    }

    fn give_joined(&self, parts: impl IntoIterator<Item = Result<String>>, separator: &str) -> Result<Datum> {
        let mut out = String::new();
        for (index, part) in parts.into_iter().enumerate() {
            self.budget.push(&mut out, if index > 0 { separator } else { "" })?;
            self.budget.push(&mut out, &part?)?;
        }
        self.give_text(out)
    }
}
