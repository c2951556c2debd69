//! Gives a type to the text that a setter or a replacement writes. The rules stand in `docs/reference/schemas.md`.

use super::ValueKind;
use crate::yaml::{NodeId, Path, Scalar, ScalarKind, Shape, Step, Style, Tree, Value};

const VERSION_KEYS: [&str; 3] = ["tag", "version", "revision"];
const STRING_MAP_KEYS: [&str; 3] = ["annotations", "labels", "nodeSelector"];
const ENV_KEYS: [&str; 3] = ["env", "envs", "envVars"];
const MODE_KEYS: [&str; 3] = ["mode", "umask", "permissions"];

/// What writes a text, and so what is known of its type where no schema describes the field.
#[derive(Clone, Copy)]
pub enum TypeSource {
    /// A setter or `inlay set`, whose text has no type.
    Setter,
    /// A setter with a declared type.
    Typed(ValueKind),
    /// A replacement, with the type of its source. That is a string once it was cut or joined.
    Replacement(ScalarKind),
}

/// A field that text is about to be written to.
pub struct TextTarget<'t> {
    pub tree: &'t Tree,
    pub path: &'t [Step],
    /// The type that the schema gives the field.
    pub kind: Option<ValueKind>,
    /// The value that is overwritten.
    pub old: Option<NodeId>,
}

/// Why a text cannot be written to a field.
pub enum TypeError {
    /// The text is not of the field's type.
    Not(ValueKind),
    /// The text has a leading zero, so Kubernetes would read this other number.
    Octal(i128),
    /// The field holds a string and the text reads as this other type, and nothing says which is meant.
    Ambiguous(ScalarKind),
}

impl TextTarget<'_> {
    /// Returns the scalar to write for a text.
    pub fn typed(&self, text: &str, source: TypeSource) -> Result<Scalar, TypeError> {
        let kind = match (self.kind, source) {
            // One setter may feed a count and a label, and without a schema only quotes tell them apart.
            (None, TypeSource::Typed(_)) if self.is_quoted() || self.is_string_by_convention() => {
                Some(ValueKind::String)
            }
            (None, TypeSource::Typed(kind)) => Some(kind),
            (None, _) if self.is_string_by_convention() => Some(ValueKind::String),
            (kind, _) => kind,
        };
        if kind == Some(ValueKind::String) || self.has_string_tag(kind) {
            return Ok(Scalar::string(text));
        }
        let bare = Scalar::plain(text);
        let Some(kind) = kind else { return self.without_schema(bare, source) };
        // The same text again is no edit, unless the field's type is wrong as it stands.
        if let Some(same) = self.old_if_it_is(text).filter(|same| kind.admits(same.kind)) {
            return Ok(same);
        }
        match kind {
            // `007` may be a name, and YAML would take it for an octal number.
            ValueKind::IntOrString | ValueKind::Quantity => {
                let is_number = bare.kind.is_number() && kind.admits(bare.kind) && is_decimal(text);
                Ok(if is_number { bare } else { Scalar::string(text) })
            }
            ValueKind::List | ValueKind::Map => Err(TypeError::Not(kind)),
            _ if bare.kind == ScalarKind::String && is_placeholder(text) => Ok(bare),
            _ if bare.kind == ScalarKind::Null || !kind.admits(bare.kind) => Err(TypeError::Not(kind)),
            _ if bare.as_float().is_some_and(|float| !float.is_finite()) => Err(TypeError::Not(kind)),
            _ => match has_leading_zero(text).then(|| bare.as_int()).flatten() {
                Some(reading) if !self.takes_octal() => Err(TypeError::Octal(reading)),
                _ => Ok(portable(bare)),
            },
        }
    }

    /// Chooses between the bare reading of a text and a string, by the old value and the key.
    fn without_schema(&self, bare: Scalar, source: TypeSource) -> Result<Scalar, TypeError> {
        if matches!(bare.kind, ScalarKind::String | ScalarKind::Null) {
            return Ok(Scalar::string(&bare.text));
        }
        let old = self.old.and_then(|old| self.tree.scalar(old));
        let reads_back = || bare.canonical() == bare.text.as_str();
        let is_bare = match (&old, source) {
            _ if bare.kind.is_number() && self.is_version() && !reads_back() => false,
            (Some(old), _) if old.text == bare.text => return Ok(old.clone()),
            (Some(old), _) if keeps_type(old, &bare) => return Ok(portable(bare)),
            (Some(Scalar { kind: ScalarKind::String, .. }), TypeSource::Replacement(_)) => false,
            (Some(Scalar { kind: ScalarKind::String, .. }), _) if self.is_quoted() || self.is_version() => false,
            (Some(Scalar { kind: ScalarKind::String, text }), _)
                if reads_back() && !self.looks_like_placeholder(text) =>
            {
                return Err(TypeError::Ambiguous(bare.kind));
            }
            (None | Some(Scalar { kind: ScalarKind::Null, .. }), _) if bare.kind.is_number() && self.is_version() => {
                false
            }
            (None, TypeSource::Replacement(source)) => source == bare.kind,
            _ => reads_back(),
        };
        Ok(if is_bare { bare } else { Scalar::string(&bare.text) })
    }

    /// Whether the old text only holds the place of a value: `REPLICAS`, `<count>`, `${N}`, or the setter's name.
    fn looks_like_placeholder(&self, text: &str) -> bool {
        let is_in_capitals = text.starts_with(|c: char| c.is_ascii_uppercase() || c == '_')
            && text.chars().all(|c| c.is_ascii_uppercase() || c.is_ascii_digit() || "_-".contains(c));
        // A commit hash may be written in capitals too.
        let is_hash = text.len() >= 7 && text.chars().all(|c| c.is_ascii_hexdigit());
        let letters = |text: &str| text.replace(['-', '_', '.'], "").to_lowercase();
        let marker = self.old.and_then(|old| self.tree.comment(old)).unwrap_or_default();
        (is_in_capitals && !is_hash)
            || text.starts_with(['$', '<'])
            || is_placeholder(text)
            || letters(marker).contains(&format!("${{{}}}", letters(text)))
    }

    /// Whether the field is a label, an annotation or an environment variable, as charts and custom
    /// resources pass them on to Kubernetes. One that holds another type already is left to the other rules.
    fn is_string_by_convention(&self) -> bool {
        let is_conventional = match self.path {
            [.., Step::Key(map), Step::Key(_)] => is_string_map_key(map),
            [.., Step::Key(list), Step::Index(_), Step::Key(key)] => key == "value" && ends_in(list, &ENV_KEYS),
            _ => false,
        };
        is_conventional && self.old.is_none_or(|old| self.tree.is_string(old) || self.tree.is_null(old))
    }

    /// Returns the old scalar if it has this very text.
    fn old_if_it_is(&self, text: &str) -> Option<Scalar> {
        let same = self.old.filter(|&old| self.tree.text(old).is_some_and(|old| old == text))?;
        self.tree.scalar(same).filter(|same| same.kind != ScalarKind::Null)
    }

    fn is_quoted(&self) -> bool {
        self.old
            .is_some_and(|old| self.tree.is_string(old) && !matches!(self.tree.style(old), Style::Plain | Style::Auto))
    }

    /// Whether the old value's tag keeps the field a string. A tag such as `!Sub` always does, but `!!str` gives way
    /// to a schema.
    fn has_string_tag(&self, kind: Option<ValueKind>) -> bool {
        self.old.is_some_and(|old| {
            self.tree.is_string_by_tag(old)
                && (kind.is_none_or(|kind| kind.admits(ScalarKind::String)) || self.tree.custom_tag(old).is_some())
        })
    }

    fn is_version(&self) -> bool {
        self.key_ends_in(&VERSION_KEYS)
    }

    /// Whether a leading zero is meant: the key is a file mode's, or the old value had one.
    fn takes_octal(&self) -> bool {
        let is_octal = |old: Scalar| old.kind == ScalarKind::Int && has_leading_zero(&old.text);
        self.key_ends_in(&MODE_KEYS) || self.old.and_then(|old| self.tree.scalar(old)).is_some_and(is_octal)
    }

    /// Whether the field's key has one of the endings. A list's items go by the list's key, and the `value` of a
    /// JSON patch by its `path`.
    fn key_ends_in(&self, endings: &[&str]) -> bool {
        let Some(Step::Key(key)) = self.path.iter().rfind(|step| !matches!(step, Step::Index(_))) else { return false };
        let parent = self.old.filter(|_| key == "value").and_then(|old| self.tree.ancestors(old).nth(1));
        let pointer = parent.and_then(|it| self.tree.get(it, "op").and_then(|_| self.tree.get_text(it, "path")));
        ends_in(pointer.as_deref().unwrap_or(key), endings)
    }
}

/// Whether a key or a setter is named as one that holds a tag or a version.
pub fn is_version_name(name: &str) -> bool {
    ends_in(name, &VERSION_KEYS)
}

/// Whether a key is named as one that holds labels, annotations or a node selector.
pub fn is_string_map_key(key: &str) -> bool {
    ends_in(key, &STRING_MAP_KEYS)
}

/// Whether writing `new` over `old` would discard a string, a list or a mapping that is not empty, by
/// being of another shape. A null is written to clear a field, so it never counts.
pub fn discards_other_shape(tree: &Tree, old: NodeId, new: &Value) -> bool {
    match (tree.shape(old), new.shape()) {
        (old, new) if old == new => false,
        (Shape::Scalar, _) => tree.is_string(old) && tree.text(old).is_some_and(|text| !text.trim().is_empty()),
        // A bare `{{ name }}` parses as a mapping, but stands for a scalar.
        (_, Shape::Scalar) if new.is_null() || tree.is_template_action(old) => false,
        _ => tree.len(old) > 0 || tree.entries(old).next().is_some(),
    }
}

/// Whether a leading zero changes a number that is no file mode.
pub(super) fn is_unintended_octal(scalar: &Scalar, path: &dyn Fn() -> Path) -> bool {
    scalar.kind == ScalarKind::Int
        && has_leading_zero(&scalar.text)
        && scalar.as_int().is_some_and(|reading| reading.abs() > 7)
        // As `0644`.
        && scalar.text.len() != 4
        && !path().iter().rev().find_map(Step::as_key).is_some_and(|key| ends_in(key, &MODE_KEYS))
}

fn ends_in(name: &str, endings: &[&str]) -> bool {
    let tail = |length| name.get(name.len().checked_sub(length)?..);
    endings.iter().any(|ending| tail(ending.len()).is_some_and(|tail| tail.eq_ignore_ascii_case(ending)))
}

/// Whether Flux or envsubst may yet make a number or a boolean of the text: it has `${...}`, and
/// beside that only what a number is made of.
pub fn is_placeholder(text: &str) -> bool {
    let mut depth = 0_usize;
    let mut has_one = false;
    let mut rest = text.as_bytes();
    loop {
        rest = match rest {
            [] => return has_one && depth == 0,
            [b'$', b'{', first, ..] if *first != b'}' => {
                (depth, has_one) = (depth + 1, true);
                &rest[2..]
            }
            [b'}', after @ ..] if depth > 0 => {
                depth -= 1;
                after
            }
            [byte, after @ ..] if depth > 0 || byte.is_ascii_digit() || b".-".contains(byte) => after,
            _ => return false,
        };
    }
}

/// Whether both scalars are booleans, or both are numbers.
fn keeps_type(old: &Scalar, new: &Scalar) -> bool {
    match old.kind {
        ScalarKind::Bool => new.kind == ScalarKind::Bool,
        // A leading zero is octal only beside another, as in file modes.
        ScalarKind::Int | ScalarKind::Float => {
            new.kind.is_number() && (is_decimal(&new.text) || !is_decimal(&old.text))
        }
        _ => false,
    }
}

/// Spells a boolean as `true` or `false`, since YAML 1.2 has no `yes` or `off`.
fn portable(scalar: Scalar) -> Scalar {
    if scalar.kind == ScalarKind::Bool { Scalar::plain(&scalar.canonical()) } else { scalar }
}

fn has_leading_zero(number: &str) -> bool {
    matches!(number.trim_start_matches(['-', '+']).as_bytes(), [b'0', b'0'..=b'9' | b'_', ..])
}

/// Whether a number means what a person would read: no radix, underscore or leading zero.
fn is_decimal(number: &str) -> bool {
    !has_leading_zero(number) && number.bytes().all(|byte| byte.is_ascii_digit() || b".eE+-".contains(&byte))
}
