//! Converts values to what they are in JSON, which is how Cluster API holds them.

use crate::yaml::{Data, Key, Scalar, ScalarKind, Tree, Value};

/// Parses the output of a template. Empty output is null, and only the first document counts.
pub fn read_rendered(text: String) -> Result<Value, String> {
    let unreadable = |reason: &dyn std::fmt::Display| {
        format!(
            "what the template renders is not YAML ({reason}); pass text through `quote`, and collections through `toJson`"
        )
    };
    let mut tree = Tree::default();
    let source = tree.parse(text).map_err(|error| unreadable(&error))?;
    let root = tree.documents(source).next();
    as_json(&root.map_or(Ok(Value::plain("null")), |root| tree.bare_value(root)).map_err(|error| unreadable(&error))?)
}

/// Parses as [`read_rendered`] does, but keeps comments and spellings, for writing into a class.
pub fn read_as_written(text: String) -> Result<Value, String> {
    let meant = read_rendered(text.clone())?;
    let mut tree = Tree::default();
    let written = tree.parse(text).ok().and_then(|source| tree.value(tree.documents(source).next()?).ok());
    Ok(written.filter(|written| *written == meant && written.repeated_key().is_none()).unwrap_or(meant))
}

/// Returns the value without comments or spellings: `0644` is 420, `1e+06` is 1000000, and of two equal keys the
/// last counts.
pub fn as_json(value: &Value) -> Result<Value, String> {
    Ok(match &value.data {
        Data::Scalar(scalar) if scalar.kind == ScalarKind::String => Value::string(&scalar.text),
        Data::Scalar(scalar) if scalar.as_float().is_some_and(|float| !float.is_finite()) => {
            return Err("the value holds `.inf` or `.nan`, which JSON lacks; put it in quotes".into());
        }
        Data::Scalar(scalar) => Value::plain(&scalar.canonical()),
        Data::List(items) => Value::list(items.iter().map(as_json).collect::<Result<Vec<_>, _>>()?),
        Data::Map(entries) => {
            let mut seen = rustc_hash::FxHashSet::default();
            let last = entries.iter().rev().filter(|(key, _)| seen.insert(key.canonical()));
            let entry = |(key, value): &(Key, Value)| Ok((Scalar::string(&key.canonical()).into(), as_json(value)?));
            let mut entries = last.map(entry).collect::<Result<Vec<_>, String>>()?;
            entries.reverse();
            Data::Map(entries.into()).into()
        }
    })
}
