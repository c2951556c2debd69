//! Trims a value by a glob, as `${V#glob}` and `${V%glob}` do.

use std::iter::Peekable;
use std::ops::RangeInclusive;

enum Token {
    /// `*`, which also crosses a `/`.
    Star,
    /// One character. A literal is a class of one, and `?` is a negated class of none.
    Class { ranges: Vec<RangeInclusive<char>>, is_negated: bool },
}

/// Removes the shortest or the longest match that is not empty. A malformed glob matches nothing.
pub fn trim<'v>(value: &'v str, glob: &str, is_suffix: bool, is_longest: bool) -> &'v str {
    if is_suffix {
        // Flux reverses the glob's text too, so a class or an escape in it is read backwards.
        &value[..value.len() - matched_bytes(value.chars().rev(), glob.chars().rev(), is_longest)]
    } else {
        &value[matched_bytes(value.chars(), glob.chars(), is_longest)..]
    }
}

/// Returns the length of the match at the start of the text, in one pass over it.
fn matched_bytes(text: impl Iterator<Item = char>, glob: impl Iterator<Item = char>, is_longest: bool) -> usize {
    let Some(tokens) = tokens(&mut glob.peekable()) else { return 0 };
    // Whether the text so far matches the tokens before each position.
    let mut is_reached = vec![true];
    for (position, token) in tokens.iter().enumerate() {
        is_reached.push(is_reached[position] && matches!(token, Token::Star));
    }
    let (mut read, mut matched) = (0, 0);
    for c in text {
        let mut was_reached = std::mem::take(&mut is_reached[0]);
        for (position, token) in tokens.iter().enumerate() {
            let now = match token {
                Token::Star => is_reached[position] || is_reached[position + 1],
                Token::Class { ranges, is_negated } => {
                    was_reached && ranges.iter().any(|range| range.contains(&c)) != *is_negated
                }
            };
            was_reached = std::mem::replace(&mut is_reached[position + 1], now);
        }
        read += c.len_utf8();
        if is_reached[tokens.len()] {
            matched = read;
            if !is_longest {
                break;
            }
        }
    }
    matched
}

fn tokens(glob: &mut Peekable<impl Iterator<Item = char>>) -> Option<Vec<Token>> {
    let literal = |c: char| Token::Class { ranges: vec![c..=c], is_negated: false };
    let mut tokens = Vec::new();
    while let Some(c) = glob.next() {
        tokens.push(match c {
            '*' => Token::Star,
            '?' => Token::Class { ranges: Vec::new(), is_negated: true },
            '[' => class(glob)?,
            '\\' => literal(glob.next()?),
            _ => literal(c),
        });
    }
    Some(tokens)
}

fn class<I: Iterator<Item = char>>(glob: &mut Peekable<I>) -> Option<Token> {
    let member = |glob: &mut Peekable<I>| {
        if glob.next_if_eq(&'\\').is_some() { glob.next() } else { glob.next_if(|c| !matches!(c, '-' | ']')) }
    };
    let is_negated = glob.next_if_eq(&'^').is_some();
    let mut ranges = Vec::new();
    while ranges.is_empty() || glob.next_if_eq(&']').is_none() {
        let low = member(glob)?;
        ranges.push(low..=if glob.next_if_eq(&'-').is_some() { member(glob)? } else { low });
    }
    Some(Token::Class { ranges, is_negated })
}
