//! Spells a scalar on one line, so that YAML 1.1 and 1.2 both read it back unchanged.

use std::fmt::Write;

use wide::u8x16;

use super::{Scalar, ScalarKind, is_json_number, may_read_as_other_type};
use crate::yaml::Style;
use crate::yaml::json_comments;

const CONTROL: u8 = 1;
const ENDS_IN_FLOW: u8 = 2;
const COLON: u8 = 4;
const HASH: u8 = 8;
const WIDE: u8 = 16;

/// The class of each byte, which says how it could break an unquoted scalar. One pass over this table
/// clears most texts.
static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < classes.len() {
        classes[byte] = match byte as u8 {
            0..0x20 | 0x7f => CONTROL,
            // go-yaml also ends a plain scalar at `?` in a flow collection.
            b',' | b'[' | b']' | b'{' | b'}' | b'?' => ENDS_IN_FLOW,
            b':' => COLON,
            b'#' => HASH,
            0x80.. => WIDE,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

/// Returns whether a character can only be written as an escape. That includes YAML 1.1's three extra
/// line breaks.
fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Returns whether `text` can stand unescaped in a scalar of several lines.
pub(in crate::yaml) fn is_printable(text: &str) -> bool {
    !text.chars().any(|c| needs_escape(c) && c != '\n' && c != '\t')
}

/// Returns true only for printable ASCII that has no `#`, and no `:` that could end a key. It may also
/// return false for such a text.
fn is_safe_ascii(bytes: &[u8]) -> bool {
    // `next` has the byte after each of `window`.
    let is_safe_ascii = |window: [u8; 16], next: [u8; 16]| {
        let window = u8x16::from_array(window);
        let all = u8x16::splat;
        let is_printable = window.max(all(b' ')).min(all(b'~')).simd_eq(window);
        let ends_key = window.simd_eq(all(b':')) & u8x16::from_array(next).simd_eq(all(b' '));
        (is_printable & !ends_key & !window.simd_eq(all(b'#'))).to_bitmask() == 0xffff
    };
    let is_safe_ascii_at = |at: usize| {
        bytes[at..]
            .first_chunk()
            .zip(bytes[at + 1..].first_chunk())
            .is_some_and(|(window, next)| is_safe_ascii(*window, *next))
    };
    match bytes.first_chunk::<8>().zip(bytes.last_chunk::<8>()) {
        None => classes_in(bytes) & !ENDS_IN_FLOW == 0,
        Some((first, last)) if bytes.len() <= 16 => {
            is_safe_ascii(std::array::from_fn(|at| if at < 8 { first[at] } else { last[at - 8] }), [b' '; 16])
        }
        Some((_, [.., last])) => {
            let end = bytes.len() - 17;
            CLASSES[usize::from(*last)] & !ENDS_IN_FLOW == 0
                && is_safe_ascii_at(end)
                && (0..end).step_by(16).all(is_safe_ascii_at)
        }
    }
}

fn classes_in(bytes: &[u8]) -> u8 {
    bytes.iter().fold(0, |seen, &byte| seen | CLASSES[usize::from(byte)])
}

/// Returns whether `text` reads back as the same string when it is written without quotes.
pub(in crate::yaml) fn can_be_plain(text: &str, in_flow: bool) -> bool {
    let bytes = text.as_bytes();
    let seen = if in_flow { classes_in(bytes) } else { classes_in(bytes) & !ENDS_IN_FLOW };
    let has_pair = |class: u8, pair: &[u8]| {
        seen & class != 0 && memchr::memchr_iter(pair[0], bytes).any(|at| bytes[at..].starts_with(pair))
    };
    let is_one_scalar = || {
        seen & (CONTROL | ENDS_IN_FLOW) == 0
            && !(has_pair(COLON, b": ") || has_pair(HASH, b" #") || bytes.ends_with(b":"))
            && (seen & WIDE == 0 || !text.chars().any(needs_escape))
    };
    let starts_well = match bytes {
        [first, ..] if first.is_ascii_alphanumeric() => true,
        [] | [b'-' | b'?'] | [b'-' | b'?', b' ', ..] => false,
        [b'-', b'-', b'-'] | [b'-', b'-', b'-', b' ', ..] | [b'.', b'.', b'.', ..] => false,
        [b':', ..] => !in_flow,
        [first, ..] => !b" ,[]{}#&*!|>'\"%@`".contains(first),
    };
    starts_well && (seen == 0 || is_one_scalar()) && !bytes.ends_with(b" ") && !may_read_as_other_type(text)
}

/// Appends `text` as it stands between double quotes, using only the escapes that JSON has too.
pub(in crate::yaml) fn push_escaped(out: &mut String, text: &str) {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~') && !matches!(byte, b'"' | b'\\')) {
        return out.push_str(text);
    }
    let mut copied = 0;
    for (at, c) in text.char_indices().filter(|&(_, c)| matches!(c, '"' | '\\') || needs_escape(c)) {
        out.push_str(&text[copied..at]);
        copied = at + c.len_utf8();
        match c {
            '"' => out.push_str("\\\""),
            '\\' => out.push_str("\\\\"),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ => drop(write!(out, "\\u{:04x}", u32::from(c))),
        }
    }
    out.push_str(&text[copied..]);
}

/// Appends `text` in double quotes, which makes it a string in both JSON and YAML.
pub fn push_json_string(out: &mut String, text: &str) {
    out.push('"');
    push_escaped(out, text);
    out.push('"');
}

/// Appends `text` as a one-line string for a block collection, in quotes only if it needs them.
pub fn push_string(out: &mut String, text: &str) {
    let bytes = text.as_bytes();
    let is_wordy = matches!(bytes, [first, .., last] if first.is_ascii_alphabetic() && *last != b' ');
    // No word of six or more letters is null or a boolean.
    if is_wordy && is_safe_ascii(bytes) && (bytes.len() > 5 || ScalarKind::of_plain(text) == ScalarKind::String) {
        out.push_str(text);
    } else {
        push_styled(out, text, Style::Auto, false);
    }
}

fn push_styled(out: &mut String, text: &str, style: Style, in_flow: bool) {
    if !style.is_quoted() && can_be_plain(text, in_flow) && !(in_flow && json_comments::may_hold_comment(text)) {
        out.push_str(text);
    } else if style == Style::Single && !text.chars().any(needs_escape) {
        out.push('\'');
        out.push_str(&text.replace('\'', "''"));
        out.push('\'');
    } else {
        push_json_string(out, text);
    }
}

/// Appends a scalar on one line, in `style` if that style can spell it.
pub(in crate::yaml) fn push_yaml(out: &mut String, scalar: &Scalar, style: Style, in_flow: bool) {
    match scalar.kind {
        _ if style == Style::Verbatim => out.push_str(&scalar.text),
        ScalarKind::String if !in_flow && !style.is_quoted() => push_string(out, &scalar.text),
        ScalarKind::String => push_styled(out, &scalar.text, style, in_flow),
        ScalarKind::Null if scalar.text.is_empty() => out.push_str("null"),
        _ => out.push_str(&scalar.text),
    }
}

pub(in crate::yaml) fn push_json(out: &mut String, scalar: &Scalar) {
    if scalar.kind.is_number() && is_json_number(&scalar.text) {
        out.push_str(&scalar.text);
    } else if scalar.kind == ScalarKind::String || scalar.as_float().is_some_and(|float| !float.is_finite()) {
        push_json_string(out, &scalar.text);
    } else {
        out.push_str(&scalar.canonical());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_fast_path_for_strings_agrees_with_the_general_code() {
        for (length, odd) in (0..40).flat_map(|length| ('\0'..='\u{a0}').map(move |odd| (length, odd))) {
            for at in 0..=length {
                let text = format!("{}{odd}{}", "a".repeat(at), " b".repeat(length - at).split_at(length - at).0);
                for text in [text.replace(' ', "c"), text] {
                    let mut short = String::new();
                    let mut general = String::new();
                    push_string(&mut short, &text);
                    push_styled(&mut general, &text, Style::Auto, false);
                    assert_eq!(short, general);
                }
            }
        }
    }
}
