//! Decides which scalars mean the same. A function reads and writes with a YAML library of its own, which
//! may give a value that it never touched another spelling, or even another type.

use std::hash::{Hash, Hasher};
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHasher;

use crate::yaml::{Data, Scalar, ScalarKind, Style, Value};

/// Whether `new` is the scalar `old`, perhaps respelt.
pub(super) fn is_same(old: &Value, new: &Value) -> bool {
    let (Some(sent), Some(returned)) = (old.as_scalar(), new.as_scalar()) else { return false };
    if old.tag().is_some() && new.tag().is_none_or(|tag| Some(tag) == old.tag()) {
        let packed = |scalar: &Scalar| scalar.text.split_whitespace().collect::<String>();
        return sent.text == returned.text || (old.tag() == Some("!!binary") && packed(sent) == packed(returned));
    }
    old.tag() == new.tag() && (sent == returned || is_respelt(sent, returned, old.style == Style::Plain))
}

/// Whether the two differ only in that `new` has quotes, which make it a string.
pub(super) fn adds_quotes(old: &Value, new: &Value) -> bool {
    let is_string = |value: &Value| value.as_scalar().is_some_and(|scalar| scalar.kind == ScalarKind::String);
    old.tag().is_none() && old.text() == new.text() && !is_string(old) && is_string(new)
}

/// Whether some YAML or JSON library would print `new` for `old` without meaning to change it.
fn is_respelt(old: &Scalar, new: &Scalar, was_bare: bool) -> bool {
    if old.text == new.text {
        return has_ambiguous_type(&old.text);
    }
    match old.kind {
        ScalarKind::String if was_bare => {
            let is_same_time =
                Timestamp::read(&old.text).zip(Timestamp::read(&new.text)).is_some_and(|(old, new)| old.is_same(&new));
            is_same_time || base_60(&old.text).is_some_and(|number| Some(number) == new.as_float())
        }
        // JSON libraries round a long integer, and YAML 1.2 reads `0644` as decimal.
        ScalarKind::Int | ScalarKind::Float if new.kind.is_number() => {
            let is_rounded = old.as_float().is_some_and(|float| float.to_string() == new.canonical());
            is_rounded || old.text.parse::<i128>().is_ok_and(|decimal| Some(decimal) == new.as_int())
        }
        _ => false,
    }
}

/// Whether some libraries read the bare text as a string, and others do not.
pub(super) fn has_ambiguous_type(text: &str) -> bool {
    let digits = text.trim_start_matches(['+', '-']).as_bytes();
    match ScalarKind::of_plain(text) {
        ScalarKind::Bool => !text.eq_ignore_ascii_case("true") && !text.eq_ignore_ascii_case("false"),
        ScalarKind::Int | ScalarKind::Float => {
            text.contains(['_', 'e', 'E'])
                || matches!(digits, [b'0', next, ..] if *next != b'.')
                || matches!(text.as_bytes(), [b'+' | b'-', b'.', b'0'..=b'9', ..])
        }
        _ => false,
    }
}

/// Returns the number that YAML 1.1 makes of a bare `1:30`.
fn base_60(text: &str) -> Option<f64> {
    let digits = text.trim_start_matches(['+', '-']);
    if !digits.contains(':') || !digits.bytes().all(|byte| byte.is_ascii_digit() || b":.".contains(&byte)) {
        return None;
    }
    let size = digits.split(':').try_fold(0.0, |sum, part| Some(sum * 60.0 + part.parse::<f64>().ok()?))?;
    Some(if text.starts_with('-') { -size } else { size })
}

/// A YAML timestamp.
struct Timestamp<'t> {
    seconds: i64,
    fraction: &'t str,
}

impl<'t> Timestamp<'t> {
    fn read(text: &'t str) -> Option<Self> {
        static FORM: LazyLock<Option<Regex>> = LazyLock::new(|| {
            let clock = r"(\d\d?):(\d\d):(\d\d)(?:\.(\d*))? *(?:Z|([-+])(\d\d?)(?::(\d\d))?)?";
            Regex::new(&format!(r"(?-u)^(\d{{4}})-(\d\d?)-(\d\d?)(?:(?:[Tt]| +){clock})?$")).ok()
        });
        if !matches!(text.as_bytes(), [b'0'..=b'9', _, _, _, b'-', ..]) {
            return None;
        }
        let parts = FORM.as_ref()?.captures(text)?;
        let part = |index| parts.get(index).map_or("", |part| part.as_str());
        let [year, month, day, hour, minute, second, zone_hour, zone_minute] =
            [1, 2, 3, 4, 5, 6, 9, 10].map(|index| part(index).parse::<i64>().unwrap_or(0));
        // With March as the first month, a leap day is a year's last.
        let (year, month) = if month > 2 { (year, month - 3) } else { (year - 1, month + 9) };
        let days = 365 * year + year / 4 - year / 100 + year / 400 + (153 * month + 2) / 5 + day;
        let zone = (60 * zone_hour + zone_minute) * if part(8) == "-" { -1 } else { 1 };
        Some(Self { seconds: ((24 * days + hour) * 60 + minute - zone) * 60 + second, fraction: part(7) })
    }

    /// Whether `new` is this time, perhaps with fewer digits. Python keeps six digits of a second, and JavaScript
    /// three.
    fn is_same(&self, new: &Self) -> bool {
        let kept = |digits| self.fraction.get(..digits).unwrap_or(self.fraction).trim_end_matches('0');
        self.seconds == new.seconds && [usize::MAX, 6, 3].map(kept).contains(&new.fraction.trim_end_matches('0'))
    }
}

/// Returns a hash that stays the same when a value is respelt. Values that differ may share one.
pub(super) fn loose_hash(value: &Value) -> u64 {
    match &value.data {
        Data::Scalar(scalar) => loose_text_hash(&scalar.text),
        Data::List(items) => items.iter().fold(1, |sum, item| hash((sum, loose_hash(item)))),
        Data::Map(_) => value
            .entries()
            .fold(2, |sum, (key, value)| sum.wrapping_add(hash((loose_text_hash(key), loose_hash(value))))),
    }
}

pub(super) fn loose_text_hash(text: &str) -> u64 {
    let bare = Scalar::plain(text);
    let number = bare.as_float().or_else(|| base_60(text)).or_else(|| Some(Timestamp::read(text)?.seconds as f64));
    number.map_or_else(|| hash(bare.canonical()), |number| hash(number.to_bits()))
}

/// Returns a hash that is mixed well enough for sums of hashes not to collide.
pub(super) fn hash(value: impl Hash) -> u64 {
    let mut hasher = FxHasher::with_seed(0x9e37_79b9);
    value.hash(&mut hasher);
    let bits = hasher.finish();
    (bits ^ (bits >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9).rotate_left(29)
}
