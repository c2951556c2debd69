//! A serde deserializer that reads configs straight from the tree.
//!
//! A string is a scalar's text, so `1.10` and `no` stay as written. Null is an empty value. No error quotes a value.

use std::fmt;

use serde::de::value::StrDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, IntoDeserializer, Visitor};

use super::located::MARK;
use crate::diagnostic::{ConfigLocation, Diagnostic, did_you_mean};
use crate::yaml::{NodeId, Path, Scalar, Shape, Step, Tree};

/// The bytes that reading one node counts against the growth limit, which aliases could otherwise evade.
const READ_COST: usize = 64;

/// Deserializes the value at `location`, and ignores its top-level keys in `skipped`.
pub(super) fn read<T: DeserializeOwned>(
    tree: &Tree,
    location: &ConfigLocation,
    skipped: &'static [&'static str],
) -> Result<T, Diagnostic> {
    T::deserialize(Reader { tree, node: location.node, skipped }).map_err(|error| {
        let ErrorDetail { message, hint, mut steps, node } = *error.0;
        steps.reverse();
        let node = node.unwrap_or(location.node);
        let error = if steps.is_empty() { location.at(node) } else { location.part(Path(steps), node) }.error(message);
        error.optional_hint(hint)
    })
}

#[derive(Debug, Default)]
struct ErrorDetail {
    message: String,
    hint: Option<String>,
    /// The path to the wrong value, innermost step first.
    steps: Vec<Step>,
    node: Option<NodeId>,
}

#[derive(Debug)]
struct Error(Box<ErrorDetail>);

impl Error {
    /// Adds the step by which a parent reached the value that is wrong.
    fn within(mut self, step: Step, node: NodeId) -> Self {
        self.0.steps.push(step);
        self.0.node.get_or_insert(node);
        self
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.message)
    }
}

impl std::error::Error for Error {}

impl de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self(Box::new(ErrorDetail { message: message.to_string(), ..ErrorDetail::default() }))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::custom(format!("the key `{field}` is missing"))
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::custom(crate::yaml::Error::RepeatedKey(field.into()))
    }
}

#[derive(Clone, Copy)]
struct Reader<'t> {
    tree: &'t Tree,
    node: NodeId,
    skipped: &'static [&'static str],
}

impl Reader<'_> {
    fn child(self, node: NodeId) -> Result<Self, Error> {
        self.tree.spend(READ_COST).map_err(de::Error::custom)?;
        Ok(Self { node, skipped: &[], ..self })
    }

    fn expected(self, what: &str) -> Error {
        de::Error::custom(format!("expected {what}, but found {}", self.tree.describe(self.node)))
    }

    fn ensure(self, shape: Shape) -> Result<(), Error> {
        let fits = self.tree.shape(self.node) == shape || self.tree.is_null(self.node);
        if fits { Ok(()) } else { Err(self.expected(shape.describe())) }
    }

    /// Returns the scalar as if it had no quotes, since kpt's `configMap` and setters may add them.
    fn unquoted(self) -> Option<Scalar> {
        self.tree.text(self.node).map(|text| Scalar::plain(&text))
    }
}

impl<'de> de::Deserializer<'de> for Reader<'_> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let text = self.tree.text(self.node).ok_or_else(|| self.expected("a string"))?;
        self.tree.spend(text.len()).map_err(de::Error::custom)?;
        visitor.visit_str(if self.tree.is_null(self.node) { "" } else { &text })
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let value =
            self.unquoted().and_then(|scalar| scalar.as_bool()).or(self.tree.is_null(self.node).then_some(false));
        visitor.visit_bool(value.ok_or_else(|| self.expected("true or false"))?)
    }

    fn deserialize_i64<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        let value = self.unquoted().and_then(|scalar| i64::try_from(scalar.as_int()?).ok());
        visitor.visit_i64(value.ok_or_else(|| self.expected("an integer"))?)
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        if self.tree.is_null(self.node) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, name: &'static str, visitor: V) -> Result<V::Value, Error> {
        if name == MARK {
            visitor.visit_seq(NodeThenValue { reader: self, has_node: true })
        } else {
            visitor.visit_newtype_struct(self)
        }
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.ensure(Shape::List)?;
        visitor.visit_seq(Items {
            reader: self,
            items: self.tree.items(self.node).enumerate(),
            length: self.tree.len(self.node),
        })
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_struct("", &[], visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.ensure(Shape::Map)?;
        let fields = (!name.is_empty()).then_some(fields);
        visitor.visit_map(Entries { reader: self, entries: self.tree.entries(self.node), fields, current: None })
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let text = self.tree.text(self.node).ok_or_else(|| self.expected("a string"))?;
        if !variants.contains(&text.as_ref()) {
            let hint = Some(did_you_mean(&text, variants, "choices"));
            return Err(Error(Box::new(ErrorDetail {
                message: format!("{text:?} is not one of the choices here"),
                hint,
                ..ErrorDetail::default()
            })));
        }
        visitor.visit_enum(StrDeserializer::new(&text))
    }

    serde::forward_to_deserialize_any! {
        i8 i16 i32 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct tuple tuple_struct identifier
    }
}

/// Presents a node's id and then its value as a sequence, from which a `Located` is built.
struct NodeThenValue<'t> {
    reader: Reader<'t>,
    has_node: bool,
}

impl<'de> de::SeqAccess<'de> for NodeThenValue<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        if std::mem::take(&mut self.has_node) {
            seed.deserialize(self.reader.node.to_bits().into_deserializer()).map(Some)
        } else {
            seed.deserialize(self.reader).map(Some)
        }
    }
}

struct Items<'t, I> {
    reader: Reader<'t>,
    items: I,
    length: usize,
}

impl<'de, I: Iterator<Item = (usize, NodeId)>> de::SeqAccess<'de> for Items<'_, I> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        let Some((index, node)) = self.items.next() else { return Ok(None) };
        seed.deserialize(self.reader.child(node)?).map(Some).map_err(|error| error.within(Step::Index(index), node))
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.length)
    }
}

struct Entries<'t, I> {
    reader: Reader<'t>,
    entries: I,
    /// The struct's fields, or `None` for a mapping that takes any keys.
    fields: Option<&'static [&'static str]>,
    current: Option<(NodeId, NodeId)>,
}

impl<'de, I: Iterator<Item = (NodeId, NodeId)>> de::MapAccess<'de> for Entries<'_, I> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Error> {
        let Reader { tree, skipped, .. } = self.reader;
        for (key, value) in self.entries.by_ref() {
            let name = tree.text(key).ok_or_else(|| de::Error::custom(crate::yaml::Error::CollectionAsKey))?;
            if skipped.contains(&name.as_ref()) {
                continue;
            }
            self.current = Some((key, value));
            let Some(fields) = self.fields else { return seed.deserialize(StrDeserializer::new(&name)).map(Some) };
            // kustomize ignores case, so `fieldpath` is found in the wild.
            if let Some(field) = fields.iter().find(|field| field.eq_ignore_ascii_case(&name)) {
                return seed.deserialize(StrDeserializer::new(field)).map(Some);
            }
            // The nearest key is `version`, but `version: apps/v1` would select nothing.
            let hint = Some(if name == "apiVersion" && fields.contains(&"group") {
                "write apps/v1 as `group: apps` and `version: v1`, or give just the kind".into()
            } else {
                did_you_mean(&name, &[fields, skipped].concat(), "keys here")
            });
            return Err(Error(Box::new(ErrorDetail {
                message: format!("unknown key {name:?}"),
                hint,
                steps: Vec::new(),
                node: Some(key),
            })));
        }
        Ok(None)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let (key, value) = self.current.take().ok_or_else(|| de::Error::custom("a value has no key"))?;
        let name = || Step::key(&self.reader.tree.text(key).unwrap_or_default());
        seed.deserialize(self.reader.child(value)?).map_err(|error| error.within(name(), value))
    }
}
