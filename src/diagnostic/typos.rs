//! Decides whether one word is a misspelling of another.
//!
//! These tests are stricter than [`nearest`](super::nearest), because they raise errors and not just hints.

/// The length below which keys differ by a letter on purpose, as `cpu` and `gpu` do.
const MIN_KEY_LENGTH: usize = 4;

/// Returns whether two keys differ only in case, or by one letter that is added, dropped, changed or swapped with the next.
pub fn is_typo(typed: &str, key: &str) -> bool {
    typed.len().max(key.len()) >= MIN_KEY_LENGTH && is_one_edit_apart(typed, key)
}

/// Does the same as [`is_typo`] for names and label values, which are often as short as `web`.
pub fn is_typo_in_name(typed: &str, name: &str) -> bool {
    typed.len().min(name.len()) > 2 && is_one_edit_apart(typed, name)
}

fn is_one_edit_apart(typed: &str, key: &str) -> bool {
    if typed.len().abs_diff(key.len()) > 1 {
        return false;
    }
    let (a, b) = (typed.as_bytes(), key.as_bytes());
    let same = |(a, b): &(&u8, &u8)| a.eq_ignore_ascii_case(b);
    let start = a.iter().zip(b).take_while(same).count();
    let end = a[start..].iter().rev().zip(b[start..].iter().rev()).take_while(same).count();
    let is_near = match (&a[start..a.len() - end], &b[start..b.len() - end]) {
        ([] | [_], [] | [_]) => true,
        ([a, b], [c, d]) => a.eq_ignore_ascii_case(d) && b.eq_ignore_ascii_case(c),
        _ => false,
    };
    is_near && counters(typed).eq(counters(key))
}

/// Returns the parts that number the keys of a series, such as the digit in `node1` and the lone letter in `zone-a`.
fn counters(key: &str) -> impl Iterator<Item = &str> {
    let letters = key.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() == 1);
    key.matches(char::is_numeric).chain(letters)
}

#[cfg(test)]
mod tests {
    use super::is_typo;

    #[test]
    fn a_typo_is_one_letter_that_does_not_number_a_series() {
        for typed in ["replicsa", "replica", "repplicas", "replikas", "Replicas"] {
            assert!(is_typo(typed, "replicas"), "{typed}");
        }
        for (typed, key) in [("cpu", "gpu"), ("node1", "node2"), ("zone-a", "zone-b"), ("host", "port"), ("é", "éé")]
        {
            assert!(!is_typo(typed, key), "{typed}");
        }
    }
}
