//! The type of a template function, and the arguments of one call.

use std::ops::RangeInclusive;

use crate::go::template::context::Context;
use crate::go::template::datum::Map;
use crate::go::template::{Datum, Dialect, Result};

/// The upper bound of a function that takes any number of arguments.
pub const ANY: usize = usize::MAX;

/// The advice for an error that is due to Cluster API's numbers being floats.
pub const FLOATS: &str = "in Cluster API every number in a variable is a float, so write `(int .name)`";

/// A template function: its name, how many arguments it takes, and its body.
pub struct Function(pub &'static str, pub RangeInclusive<usize>, pub fn(&Call) -> Result<Datum>);

/// Returns the function that has a name, or says why there is none.
pub type FunctionLookup = fn(&str) -> Result<&'static Function>;

impl Function {
    pub fn call(&self, args: &[Datum], context: &Context) -> Result<Datum> {
        let Self(name, arity, body) = self;
        if !arity.contains(&args.len()) {
            let wanted = match (*arity.start(), *arity.end()) {
                (least, ANY) => format!("{least} or more"),
                (least, limit) if least == limit => least.to_string(),
                (least, limit) => format!("{least} to {limit}"),
            };
            return Err(format!("the number of arguments to `{name}` must be {wanted}, but is {}", args.len()));
        }
        context.spend(args.iter().map(Datum::text_len).sum())?;
        body(&Call { args, context })
            .inspect(|result| context.track_placeholder(result))
            .map_err(|reason| format!("`{name}` failed: {reason}"))
    }
}

/// The arguments of a call. Their number is checked before a function indexes them.
pub struct Call<'c> {
    pub args: &'c [Datum],
    pub context: &'c Context,
}

impl Call<'_> {
    pub fn text(&self, index: usize) -> Result<&str> {
        match &self.args[index] {
            Datum::Text(text) => Ok(text),
            other => Err(other.not_a_string()),
        }
    }

    pub fn int(&self, index: usize) -> Result<i64> {
        let int = if let Datum::Number(number) = &self.args[index] { number.as_int() } else { None };
        int.and_then(|int| int.try_into().ok()).ok_or_else(|| match &self.args[index] {
            Datum::Number(_) if self.context.dialect == Dialect::ClusterApi => {
                format!("an integer is needed; {FLOATS}")
            }
            other => other.type_error("an integer of 64 bits"),
        })
    }

    pub fn count(&self, index: usize) -> Result<usize> {
        usize::try_from(self.int(index)?).map_err(|_| "a count or an index must not be negative".into())
    }

    pub fn list(&self, index: usize) -> Result<&[Datum]> {
        match &self.args[index] {
            Datum::List(list) => Ok(&list.items),
            other => Err(other.type_error("a list")),
        }
    }

    pub fn map(&self, index: usize) -> Result<&Map> {
        match &self.args[index] {
            Datum::Map(map) => Ok(map),
            other => Err(other.type_error("a mapping")),
        }
    }

    pub fn printed(&self, index: usize) -> Result<String> {
        self.args[index].printed(self.context)
    }

    pub fn new_text(&self, text: impl AsRef<str>) -> Result<Datum> {
        self.context.text(text.as_ref())
    }

    pub fn new_text_list<T: AsRef<str>>(&self, texts: impl IntoIterator<Item = T>) -> Result<Datum> {
        self.context.list(texts.into_iter().map(|text| self.new_text(text)))
    }

    pub fn new_list<'d>(&self, items: impl IntoIterator<Item = &'d Datum>) -> Result<Datum> {
        self.context.list(items.into_iter().cloned().map(Ok))
    }

    pub fn new_joined(&self, parts: impl IntoIterator<Item = Result<String>>, separator: &str) -> Result<Datum> {
        let mut out = String::new();
        for (index, part) in parts.into_iter().enumerate() {
            self.context.push(&mut out, if index > 0 { separator } else { "" })?;
            self.context.push(&mut out, &part?)?;
        }
        self.new_text(out)
    }
}
