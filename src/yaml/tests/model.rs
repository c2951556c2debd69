//! A reference model: values with no text behind them, on which edits are too simple to get wrong. Two
//! readers compare a text with the model, ours and `serde_yaml`.

use serde::Deserialize;

use crate::yaml::{Data, Scalar, ScalarKind, Step, Tree, Value};

#[derive(Clone, Debug)]
pub enum Plain {
    Scalar(Scalar),
    List(Vec<Plain>),
    Map(Vec<(String, Plain)>),
    /// A string that an edit went into. Any text that parses as this one document matches.
    Document(Box<Plain>),
    /// A string like `Document` that holds a list of several documents.
    Documents(Box<Plain>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reader {
    Ours,
    Serde,
}

impl Reader {
    pub fn read(self, text: &str) -> Result<Vec<Value>, String> {
        if self == Self::Serde {
            // libyaml takes a byte order mark for a column of the first line.
            let documents = serde_yaml::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
            let read = |document: serde_yaml::Deserializer| {
                serde_yaml::Value::deserialize(document).map_err(|error| error.to_string())
            };
            return documents.map(|document| from_serde(&read(document)?)).collect();
        }
        let mut tree = Tree::default();
        let source = tree.parse(text.into()).map_err(|error| error.to_string())?;
        tree.items(tree.stream(source)).map(|root| tree.bare_value(root).map_err(|error| error.to_string())).collect()
    }

    /// Fails unless `text` holds the `wanted` documents. Empty documents do not count.
    pub fn finds(self, wanted: &[Plain], text: &str) -> Result<(), String> {
        let wanted: Vec<&Plain> = wanted.iter().filter(|plain| !plain.is_null()).collect();
        let found: Vec<Value> = self.read(text)?.into_iter().filter(|value| !value.is_null()).collect();
        if wanted.len() != found.len() {
            return Err(format!("{} documents, not {}", found.len(), wanted.len()));
        }
        wanted.iter().zip(&found).try_for_each(|(plain, value)| self.compare(plain, value))
    }

    pub fn compare(self, wanted: &Plain, found: &Value) -> Result<(), String> {
        match (wanted, &found.data) {
            (Plain::Scalar(a), Data::Scalar(b)) if a == b => Ok(()),
            // YAML 1.2 has fewer spellings for booleans and numbers.
            (Plain::Scalar(a), Data::Scalar(b))
                if self == Self::Serde && a.text == b.text && a.kind != ScalarKind::String && is_1_1_only(a) =>
            {
                Ok(())
            }
            (Plain::List(a), Data::List(b)) if a.len() == b.len() => {
                a.iter().zip(b).try_for_each(|(a, b)| self.compare(a, b))
            }
            (Plain::Map(a), Data::Map(b)) if a.len() == b.len() => a.iter().try_for_each(|(key, a)| {
                let b = found.get(key).ok_or_else(|| format!("{key:?} is missing"))?;
                self.compare(a, b).map_err(|difference| format!("{key:?}: {difference}"))
            }),
            (Plain::Document(root), Data::Scalar(b)) => self.finds(std::slice::from_ref(root), &b.text),
            (Plain::Documents(list), Data::Scalar(b)) => self.finds(list.items(), &b.text),
            _ => Err(format!("wanted {wanted:?}, found {:?}", Plain::from(found))),
        }
    }
}

/// Returns the documents in `text`, if both readers find the same ones and Kubernetes would accept them.
pub fn agreed_documents(text: &str) -> Option<Vec<Plain>> {
    let documents: Vec<Plain> = Reader::Ours.read(text).ok()?.iter().map(Plain::from).collect();
    (Reader::Serde.finds(&documents, text).is_ok() && !documents.iter().any(merges_a_scalar)).then_some(documents)
}

fn merges_a_scalar(plain: &Plain) -> bool {
    match plain {
        Plain::Map(entries) => entries.iter().any(|(key, value)| key == "<<" || merges_a_scalar(value)),
        _ => plain.items().iter().any(merges_a_scalar),
    }
}

fn is_1_1_only(scalar: &Scalar) -> bool {
    serde_yaml::from_str::<serde_yaml::Value>(&scalar.text).is_ok_and(|value| value.is_string())
}

fn from_serde(value: &serde_yaml::Value) -> Result<Value, String> {
    use serde_yaml::Value::*;
    Ok(match value {
        Null => Value::plain("null"),
        Bool(truth) => Value::plain(&truth.to_string()),
        Number(number) => Value::plain(&number.to_string()),
        String(text) => Value::string(text),
        Sequence(items) => Value::list(items.iter().map(from_serde).collect::<Result<Vec<_>, _>>()?),
        Tagged(tagged) => from_serde(&tagged.value)?,
        Mapping(entries) => {
            let mut own = Vec::new();
            let mut merged = Vec::new();
            for (key, value) in entries {
                let key = from_serde(key)?;
                let value = from_serde(value)?;
                match key.text().ok_or("a key is a collection")? {
                    "<<" if value.text().is_none() => merged = value.items().iter().chain([&value]).cloned().collect(),
                    key => own.push((Scalar::string(key), value)),
                }
            }
            for (key, value) in merged.iter().flat_map(Value::entries) {
                if own.iter().all(|(name, _)| name.text != key) {
                    own.push((Scalar::string(key), value.clone()));
                }
            }
            Data::Map(own.into_iter().map(|(key, value)| (key.into(), value)).collect()).into()
        }
    })
}

impl From<&Value> for Plain {
    fn from(value: &Value) -> Self {
        match &value.data {
            Data::Scalar(scalar) => Self::Scalar(scalar.clone()),
            Data::List(items) => Self::List(items.iter().map(Self::from).collect()),
            Data::Map(_) => {
                let counts =
                    |(key, entry): &(&str, &Value)| value.get(key).is_some_and(|last| std::ptr::eq(last, *entry));
                Self::Map(value.entries().filter(counts).map(|(key, value)| (key.into(), value.into())).collect())
            }
        }
    }
}

impl Plain {
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Scalar(scalar) if scalar.kind == ScalarKind::Null)
    }

    pub fn is_collection(&self) -> bool {
        matches!(self, Self::List(_) | Self::Map(_))
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self { items } else { &[] }
    }

    /// Turns a string into the documents that it holds, if both readers find the same ones.
    pub fn open(&mut self) {
        let Self::Scalar(Scalar { kind: ScalarKind::String, text }) = self else { return };
        let mut roots = agreed_documents(text).unwrap_or_default();
        if !roots.is_empty() && roots.iter().all(Self::is_collection) {
            *self = match roots.len() {
                1 => Self::Document(Box::new(roots.remove(0))),
                _ => Self::Documents(Box::new(Self::List(roots))),
            };
        }
    }

    pub fn at(&mut self, path: &[Step]) -> &mut Self {
        path.iter().fold(self, |plain, step| match (plain, step) {
            (Self::List(items), Step::Index(index)) => &mut items[*index],
            (Self::Map(entries), Step::Key(key)) => &mut entries.iter_mut().find(|(name, _)| name == key).unwrap().1,
            (Self::Document(inner) | Self::Documents(inner), Step::Inside) => inner,
            (plain, _) => panic!("no {step:?} in {plain:?}"),
        })
    }
}
