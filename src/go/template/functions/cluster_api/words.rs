//! Sprig's functions on the words of a string.

use crate::go::template::functions::call::{Call, Function};
use crate::go::template::{Datum, Result};

const OUTSIDE: &str = "the cut is in the middle of a character";

pub const FUNCTIONS: &[Function] = &[
    Function("abbrev", 2..=2, |call| abbreviate(call, call.text(1)?, 0, call.int(0)?)),
    Function("abbrevboth", 3..=3, |call| abbreviate(call, call.text(2)?, call.int(0)?, call.int(1)?)),
    Function("initials", 1..=1, |call| {
        call.new_text(call.text(0)?.split_whitespace().filter_map(|word| word.chars().next()).collect::<String>())
    }),
    Function("swapcase", 1..=1, |call| {
        let swap = |c: char| if c.is_uppercase() { c.to_lowercase().to_string() } else { c.to_uppercase().to_string() };
        call.new_text(call.text(0)?.chars().map(swap).collect::<String>())
    }),
    Function("snakecase", 1..=1, |call| call.new_text(joined_by(call.text(0)?, '_'))),
    Function("kebabcase", 1..=1, |call| call.new_text(joined_by(call.text(0)?, '-'))),
    Function("camelcase", 1..=1, |call| call.new_text(camel_case(call.text(0)?))),
    Function("wrap", 2..=2, |call| wrap(call, call.text(1)?, "\n", false)),
    Function("wrapWith", 3..=3, |call| {
        wrap(call, call.text(2)?, Some(call.text(1)?).filter(|text| !text.is_empty()).unwrap_or("\n"), true)
    }),
];

/// Returns at most `width` bytes from about `start` on, with dots for what is cut.
fn abbreviate(call: &Call, text: &str, start: i64, width: i64) -> Result<Datum> {
    let [start, width] = [start, width].map(|number| usize::try_from(number).unwrap_or(0));
    if width < 4 || (start > 0 && width < 7) || text.len() <= width {
        return call.new_text(text);
    }
    let (before, start, kept) = match start.min(text.len() - (width - 3)) {
        ..=4 => ("", 0, width - 3),
        start if start + width - 3 < text.len() => ("...", start, width.saturating_sub(6)),
        start => ("...", start, width - 3),
    };
    let after = if start + kept < text.len() { "..." } else { "" };
    call.new_text(format!("{before}{}{after}", text.get(start..start + kept).ok_or(OUTSIDE)?))
}

fn is_connector(c: char) -> bool {
    c == '-' || c == '_' || c.is_whitespace()
}

/// Whether sprig groups the character with lower-case letters, as it does symbols such as `+` and `=`.
fn is_small(c: char) -> bool {
    !c.is_uppercase() && !c.is_numeric() && !is_connector(c) && (!c.is_ascii_punctuation() || is_symbol(c))
}

fn is_symbol(c: char) -> bool {
    "$+<=>^`|~".contains(c)
}

/// Lower-cases the words and joins them. Digits end the word before them, unless small letters follow:
/// `Bld4Floor3rd` gives `bld4_floor_3rd`.
fn joined_by(text: &str, connector: char) -> String {
    let chars: Vec<char> = text.chars().collect();
    let mut out = String::new();
    let mut has_digits = false;
    for (index, &c) in chars.iter().enumerate() {
        let before = index.checked_sub(1).map(|before| chars[before]);
        let before = before.filter(|&c| c.is_alphanumeric() || is_small(c));
        let is_before_small = || {
            chars[index + 1..]
                .iter()
                .find(|next| !(c.is_numeric() && next.is_numeric()))
                .is_some_and(|next| next.is_lowercase())
        };
        let starts_word = before.is_some_and(|before| match c {
            _ if is_symbol(c) || is_symbol(before) => {
                is_symbol(c) != is_symbol(before) && !c.is_numeric() && (c.is_alphabetic() || is_small(c))
            }
            _ if c.is_uppercase() => !before.is_uppercase() || is_before_small(),
            _ => c.is_numeric() && !has_digits && is_before_small(),
        });
        has_digits = c.is_numeric() || (has_digits && c.is_lowercase());
        if starts_word {
            out.push(connector);
        }
        out.extend(if is_connector(c) { connector } else { c }.to_lowercase());
    }
    out
}

/// Joins the words with a capital at the start of each. Further capitals right after that one become lower case.
fn camel_case(text: &str) -> String {
    let words = text.trim_start_matches(is_connector);
    let mut out = text[..text.len() - words.len()].to_owned();
    let mut chars = words.chars().peekable();
    let mut starts_word = true;
    let mut is_shouting = false;
    while let Some(c) = chars.next() {
        if is_connector(c) {
            starts_word = true;
            if chars.peek().is_none_or(|&next| is_connector(next)) {
                out.push(c);
            }
        } else if std::mem::take(&mut starts_word) {
            is_shouting = c.is_uppercase();
            out.extend(c.to_uppercase());
        } else {
            is_shouting &= c.is_uppercase();
            if is_shouting { out.extend(c.to_lowercase()) } else { out.push(c) }
        }
    }
    out
}

fn wrap(call: &Call, mut rest: &str, line_end: &str, cuts_words: bool) -> Result<Datum> {
    let width = usize::try_from(call.int(0)?).unwrap_or(0).max(1);
    let mut out = String::new();
    while rest.len() > width {
        if let Some(after) = rest.strip_prefix(' ') {
            rest = after;
            continue;
        }
        let space = rest.as_bytes()[..=width].iter().rposition(|&byte| byte == b' ');
        let Some(end) = space.or_else(|| if cuts_words { Some(width) } else { rest.find(' ') }) else { break };
        let (line, after) = rest.split_at_checked(end).ok_or(OUTSIDE)?;
        call.context.push(&mut out, line)?;
        call.context.push(&mut out, line_end)?;
        rest = after.strip_prefix(' ').unwrap_or(after);
    }
    call.new_text(out + rest)
}
