//! One schema within an OpenAPI document. It is compiled when a value first needs it, since resources use only a
//! small part of their schemas.

use std::sync::{LazyLock, OnceLock};

use kube::core::GroupVersionKind;
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::{Definition, choices};
use crate::go::NfaRegexp;
use crate::schema::builtin::{self, RawDefinition};
use crate::schema::validation::Validator;
use crate::schema::{Format, Rule, ValueKind, openapi};
use crate::yaml::{Tree, Value};

/// The keywords that limit a value by themselves, and that [`Validator`] checks. `minProperties` is not among them,
/// since defaults may yet add properties.
const BOUNDS: [&str; 12] = [
    "enum",
    "minimum",
    "maximum",
    "exclusiveMinimum",
    "exclusiveMaximum",
    "multipleOf",
    "minLength",
    "maxLength",
    "minItems",
    "maxItems",
    "maxProperties",
    "uniqueItems",
];

static DEFINITIONS: LazyLock<FxHashMap<&str, Definition>> = LazyLock::new(|| {
    let define = |(name, raw)| {
        let node = Node { name: SmolStr::new_static(name), ..Node::of(Source::Table(raw), Dialect::Builtin) };
        (name, Definition(node.into()))
    };
    builtin::definitions().map(define).collect()
});
static KINDS: LazyLock<FxHashMap<GroupVersionKind, &str>> = LazyLock::new(|| builtin::kinds().collect());

pub fn builtin_definition(name: &str) -> Option<&'static Definition> {
    DEFINITIONS.get(name)
}

pub fn builtin_kind(of: &GroupVersionKind) -> Option<&'static Definition> {
    builtin_definition(KINDS.get(of)?)
}

pub fn builtin_kinds() -> impl Iterator<Item = &'static GroupVersionKind> {
    KINDS.keys()
}

/// How the API server reads the values of a schema.
#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// They are Go types. An empty string counts as absent, and `required` in their OpenAPI is not enforced as such.
    Builtin,
    /// They are custom resources, which lose the fields that the schema does not list.
    Pruned,
    /// They are custom resources that keep those fields.
    Preserved,
}

enum Source {
    Table(RawDefinition),
    Document(Value),
}

pub struct Node {
    source: Source,
    dialect: Dialect,
    /// The name of the definition, if the schema is a whole one.
    name: SmolStr,
    /// The values that a field of a built-in type may have.
    pub choices: &'static [&'static str],
    compiled: OnceLock<Box<Compiled>>,
}

#[derive(Default)]
pub struct Compiled {
    /// The name of the definition that holds in place of this schema.
    pub reference: Option<SmolStr>,
    pub kind: Option<ValueKind>,
    pub format: Option<Format>,
    pub properties: FxHashMap<SmolStr, Node>,
    pub other_properties: Option<Node>,
    pub items: Option<Node>,
    /// Whether the mapping has no keys but `properties`.
    pub is_closed: bool,
    /// Whether the mapping has `apiVersion`, `kind` and `metadata`, even if the schema does not list them.
    pub is_embedded_resource: bool,
    /// The required properties that have no default.
    pub required: Vec<SmolStr>,
    /// The key that each item of a built-in list has.
    pub merge_key: Option<SmolStr>,
    pub bounds: Option<Validator>,
    pub pattern: Option<(SmolStr, NfaRegexp)>,
    /// The last part of a built-in definition's name, such as `PodSpec`.
    pub type_name: SmolStr,
    pub rules: &'static [Rule],
}

impl Node {
    pub fn new(schema: &Value, dialect: Dialect) -> Self {
        Self::of(Source::Document(schema.clone()), dialect)
    }

    fn of(source: Source, dialect: Dialect) -> Self {
        Self { source, dialect, name: SmolStr::default(), choices: &[], compiled: OnceLock::new() }
    }

    pub fn named(self, name: &str) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Whether both are from one place in a file, and still say the same.
    pub fn is_copy_of(&self, other: &Self) -> bool {
        let (Source::Document(a), Source::Document(b)) = (&self.source, &other.source) else { return false };
        self.dialect == other.dialect && a.origin == b.origin && a == b
    }

    pub fn compiled(&self) -> &Compiled {
        self.compiled.get_or_init(|| self.compile().into())
    }

    fn compile(&self) -> Compiled {
        let mut compiled = match &self.source {
            Source::Document(schema) => self.read(schema),
            Source::Table(raw) => {
                let (json, properties) = raw.parts();
                let field = |(name, raw)| (SmolStr::new_static(name), Self::of(Source::Table(raw), self.dialect));
                let properties: FxHashMap<_, _> = properties.map(field).collect();
                let own = parse(json).map(|schema| self.read(&schema)).unwrap_or_default();
                Compiled { is_closed: !properties.is_empty(), properties, ..own }
            }
        };
        if self.name == builtin::QUANTITY {
            (compiled.kind, compiled.format) = (Some(ValueKind::Quantity), Some(Format::Quantity));
        }
        if self.dialect == Dialect::Builtin && !self.name.is_empty() {
            compiled.type_name = self.name.rsplit('.').next().unwrap_or_default().into();
            compiled.rules = Rule::for_type(&self.name).unwrap_or_default();
            for (field, choices) in choices::of_type(&compiled.type_name) {
                if let Some(property) = compiled.properties.get_mut(field) {
                    property.choices = choices;
                }
            }
        }
        compiled
    }

    /// Reads a schema's keywords. One that is malformed says nothing.
    fn read(&self, schema: &Value) -> Compiled {
        let part = |schema: &Value| Self::new(schema, self.dialect);
        let subschema = |key| schema.get(key).filter(|value| value.as_map().is_some()).map(part);
        let flag = |key| schema.get(key).is_some_and(Value::is_true);
        let listed = schema.get("properties");
        let properties: FxHashMap<_, _> =
            listed.into_iter().flat_map(Value::entries).map(|(name, schema)| (name.into(), part(schema))).collect();
        let all_of = schema.get("allOf").map_or(&[][..], Value::items);
        let inherited = all_of.iter().find_map(|branch| branch.get_text("$ref"));
        let reference = schema.get_text("$ref").or(inherited.filter(|_| all_of.len() == 1 && properties.is_empty()));
        let preserves = flag("x-kubernetes-preserve-unknown-fields");
        // The flag on a list holds for its items.
        let item_dialect = if preserves && self.dialect == Dialect::Pruned { Dialect::Preserved } else { self.dialect };
        let is_open = self.dialect == Dialect::Preserved
            || properties.is_empty()
            || inherited.is_some()
            || flag("additionalProperties")
            || preserves;
        let mut compiled = Compiled {
            reference: reference.and_then(|path| path.rsplit('/').next()).map(SmolStr::new),
            kind: openapi::kind_of(schema).ok().flatten(),
            format: openapi::format_of(schema).filter(|&format| format == Format::Base64),
            other_properties: subschema("additionalProperties"),
            items: subschema("items").map(|items| Self { choices: self.choices, dialect: item_dialect, ..items }),
            is_closed: !is_open,
            is_embedded_resource: flag("x-kubernetes-embedded-resource"),
            properties,
            ..Compiled::default()
        };
        if self.dialect == Dialect::Builtin {
            compiled.merge_key = schema.get_text("x-kubernetes-patch-merge-key").map(SmolStr::new);
            return compiled;
        }
        let has_default = |name: &str| listed.and_then(|listed| listed.get(name)?.get("default")).is_some();
        let required = schema.get("required").map_or(&[][..], Value::items).iter().filter_map(Value::text);
        compiled.required = required.filter(|name| !has_default(name)).map(SmolStr::new).collect();
        compiled.pattern = schema.get_text("pattern").and_then(|text| Some((text.into(), NfaRegexp::new(text).ok()?)));
        for (keyword, value) in schema.entries().filter(|(keyword, _)| BOUNDS.contains(keyword)) {
            let _ = compiled.bounds.get_or_insert_default().read_rule(keyword, value);
        }
        compiled
    }
}

fn parse(json: String) -> Option<Value> {
    let mut tree = Tree::default();
    let source = tree.parse(json).ok()?;
    let root = tree.documents(source).next()?;
    tree.bare_value(root).ok()
}
