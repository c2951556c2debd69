//! Reads the fields of kustomize's configs by kustomize's rules: keys match in any letter case, the
//! last of two equal keys wins, and a null counts as absent.

use std::cell::RefCell;
use std::ops::Deref;

use smol_str::SmolStr;

use crate::diagnostic::{Code, Diagnostic, Result, did_you_mean};
use crate::yaml::{Origin, Scalar, ScalarKind, Shape, Style, Value};

/// A string from a config, with the place where it was written. An absent one is empty.
#[derive(Clone, Debug, Default)]
pub struct Text {
    pub text: SmolStr,
    pub origin: Origin,
    /// The string is a `|` block, so its lines are lines of the file.
    pub is_literal: bool,
}

impl Text {
    pub fn new(text: impl Into<SmolStr>, origin: Origin) -> Self {
        Self { text: text.into(), origin, is_literal: false }
    }

    /// Whether the string is a YAML document and not a path, in a list that takes both.
    pub fn is_document(&self) -> bool {
        self.contains('\n') || self.trim_start().starts_with('{')
    }

    /// Returns this string, or `fallback` if it is empty.
    pub fn or<'t>(&'t self, fallback: &'t Self) -> &'t Self {
        if self.is_empty() { fallback } else { self }
    }
}

impl Deref for Text {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

/// One entry of a mapping of strings, such as a label.
#[derive(Clone, Debug)]
pub struct Pair {
    pub key: Text,
    pub value: Text,
}

/// How exactly a config must fit its type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Strictness {
    /// An unknown key, and a number where a string belongs, are errors, as in a kustomization.
    Kustomization,
    /// An unknown key is an error, but a number may stand for a string, as in `configurations`.
    KnownKeys,
    /// An unknown key is ignored, and a number may stand for a string, as in a plugin's config.
    Plugin,
}

/// Collects the problems of one config while reading as much of it as it can.
pub struct Reader {
    strictness: Strictness,
    problems: RefCell<Vec<Diagnostic>>,
}

impl Reader {
    pub fn new(strictness: Strictness) -> Self {
        Self { strictness, problems: RefCell::default() }
    }

    /// Reads one mapping, and fails at its first problem. A repeated key is no problem here.
    pub fn read<T>(strictness: Strictness, map: &Value, read: impl FnOnce(&Fields) -> T) -> Result<T> {
        let reader = Self::new(strictness);
        let typed = reader.map(map, read);
        reader.into_problems().into_iter().find(|problem| problem.code != Code::RepeatedKey).map_or(Ok(typed), Err)
    }

    pub fn into_problems(self) -> Vec<Diagnostic> {
        self.problems.into_inner()
    }

    /// Reads a mapping through `read`, and then reports the keys that `read` did not ask for.
    pub fn map<T>(&self, map: &Value, read: impl FnOnce(&Fields) -> T) -> T {
        self.has_shape(map, Shape::Map, "this entry");
        let fields = Fields { reader: self, map, known_keys: RefCell::default() };
        let typed = read(&fields);
        let known_keys = fields.known_keys.into_inner();
        for (key, _) in map.as_map().unwrap_or_default().iter().filter(|_| self.strictness != Strictness::Plugin) {
            if !known_keys.iter().any(|known| known.eq_ignore_ascii_case(&key.text)) {
                let error = Diagnostic::new(Code::InvalidConfig, format!("unknown key {:?}", key.text));
                self.report(error.at_origin(key.origin).hint(did_you_mean(&key.text, &known_keys, "keys")));
            }
        }
        self.report_repeated_keys(map, str::to_ascii_lowercase);
        typed
    }

    fn report(&self, problem: Diagnostic) {
        self.problems.borrow_mut().push(problem);
    }

    /// Two keys are equal if they have one `spelling`.
    fn report_repeated_keys(&self, map: &Value, spelling: fn(&str) -> String) {
        let mut entries: Vec<_> = map.as_map().unwrap_or_default().iter().collect();
        entries.sort_by_cached_key(|(key, _)| spelling(&key.text));
        for pair in entries.windows(2) {
            let ((key, first), (again, second)) = (pair[0], pair[1]);
            if key.text.len() == again.text.len()
                && spelling(&key.text) == spelling(&again.text)
                && first != second
                && !first.is_null()
            {
                let message = format!("the key {:?} stands twice, and kustomize ignores one of them", key.text);
                let hint = "join the two into one";
                self.report(Diagnostic::new(Code::RepeatedKey, message).at_origin(key.origin).hint(hint));
            }
        }
    }

    fn has_shape(&self, value: &Value, shape: Shape, what: &str) -> bool {
        if value.shape() != shape && !value.is_null() {
            self.report(mismatch(value, what, shape.describe()));
        }
        value.shape() == shape
    }

    fn text(&self, value: &Value, key: &str) -> Text {
        let text = match value.as_scalar() {
            Some(Scalar { kind: ScalarKind::Null, .. }) => SmolStr::default(),
            Some(Scalar { kind: ScalarKind::String, text }) => text.clone(),
            Some(scalar) if self.strictness != Strictness::Kustomization => scalar.canonical().into(),
            Some(scalar) => {
                self.report(mismatch(value, &format!("`{key}`"), "a string").hint("put it in quotes"));
                scalar.text.clone()
            }
            None => {
                self.report(mismatch(value, &format!("`{key}`"), "a string"));
                SmolStr::default()
            }
        };
        Text { text, origin: value.origin, is_literal: value.style == Style::Literal }
    }
}

fn mismatch(value: &Value, what: &str, wanted: &str) -> Diagnostic {
    Diagnostic::new(Code::InvalidConfig, format!("{what} must be {wanted}, not {}", value.describe()))
        .at_origin(value.origin)
}

/// The fields of one mapping. Each getter gives a default for a field that is absent or malformed.
pub struct Fields<'r> {
    reader: &'r Reader,
    map: &'r Value,
    known_keys: RefCell<Vec<&'static str>>,
}

impl<'r> Fields<'r> {
    pub fn value(&self) -> &'r Value {
        self.map
    }

    pub fn origin(&self) -> Origin {
        self.map.origin
    }

    pub fn raw(&self, key: &'static str) -> Option<&'r Value> {
        self.known_keys.borrow_mut().push(key);
        let entries = self.map.as_map()?.iter().filter(|(name, _)| name.text.eq_ignore_ascii_case(key));
        // kustomize sorts the keys before it reads them, so of two spellings the lower-case one wins.
        let entry = entries.max_by_key(|(name, _)| &name.text);
        entry.map(|(_, value)| value).filter(|value| !value.is_null())
    }

    pub fn text(&self, key: &'static str) -> Text {
        self.raw(key).map(|value| self.reader.text(value, key)).unwrap_or_default()
    }

    pub fn texts(&self, key: &'static str) -> Vec<Text> {
        self.items(key).iter().map(|item| self.reader.text(item, key)).collect()
    }

    pub fn flag(&self, key: &'static str) -> bool {
        self.scalar(key, "true or false", Scalar::as_bool)
    }

    pub fn integer(&self, key: &'static str) -> i64 {
        self.scalar(key, "an integer", |scalar| scalar.canonical().parse().ok().filter(|_| scalar.kind.is_number()))
    }

    fn scalar<T: Default>(&self, key: &'static str, wanted: &str, read: impl Fn(&Scalar) -> Option<T>) -> T {
        let Some(value) = self.raw(key) else { return T::default() };
        value.as_scalar().and_then(read).unwrap_or_else(|| {
            self.reader.report(mismatch(value, &format!("`{key}`"), wanted));
            T::default()
        })
    }

    /// Returns a mapping of strings, sorted by key.
    pub fn pairs(&self, key: &'static str) -> Vec<Pair> {
        let Some(map) = self.raw(key).filter(|map| self.reader.has_shape(map, Shape::Map, &format!("`{key}`"))) else {
            return Vec::new();
        };
        self.reader.report_repeated_keys(map, str::to_owned);
        let is_plugin = self.reader.strictness == Strictness::Plugin;
        let entries = map.as_map().unwrap_or_default().iter().rev();
        let mut pairs: Vec<Pair> = entries
            .map(|(name, value)| Pair {
                // A plugin's config is a resource, in which a key such as `n` is no boolean.
                key: Text::new(if is_plugin { name.text.as_str().into() } else { name.canonical() }, name.origin),
                value: self.reader.text(value, &name.text),
            })
            .collect();
        pairs.sort_by(|a, b| a.key.text.cmp(&b.key.text));
        pairs.dedup_by(|a, b| a.key.text == b.key.text);
        pairs
    }

    pub fn items(&self, key: &'static str) -> &'r [Value] {
        let is_list = |list: &&Value| {
            list.shape() == Shape::List || self.reader.has_shape(list, Shape::List, &format!("`{key}`"))
        };
        self.raw(key).filter(is_list).map_or(&[], Value::items)
    }

    /// Reads a list of mappings.
    pub fn list<T>(&self, key: &'static str, read: impl Fn(&Fields) -> T) -> Vec<T> {
        self.items(key).iter().map(|item| self.reader.map(item, &read)).collect()
    }

    /// Reads a nested mapping.
    pub fn nested<T>(&self, key: &'static str, read: impl FnOnce(&Fields) -> T) -> Option<T> {
        self.raw(key).map(|map| self.reader.map(map, read))
    }

    /// Accepts every key of this mapping, because another reader will check them.
    pub fn accept_all(&self, keys: &[&'static str]) {
        self.known_keys.borrow_mut().extend(keys);
    }
}
