//! The order of keys in canonical output, in which runs of digits compare as numbers.

use std::cmp::Ordering;

/// Sorts by key. The order is circular for keys such as `a2`, `a10` and `a1b`, where the standard
/// library's sort may panic. So this sorts by bytes first, which makes the result one fixed order,
/// and then merges by the real order.
pub(super) fn sort<T: Copy>(items: &mut [T], key: impl Fn(&T) -> &str) {
    if items.len() < 2 {
        return;
    }
    items.sort_unstable_by(|a, b| key(a).cmp(key(b)));
    merge_sort(items, &|a, b| compare(key(a), key(b)).is_le());
}

fn merge_sort<T: Copy>(items: &mut [T], is_in_order: &impl Fn(&T, &T) -> bool) {
    if items.is_sorted_by(is_in_order) {
        return;
    }
    let middle = items.len() / 2;
    merge_sort(&mut items[..middle], is_in_order);
    merge_sort(&mut items[middle..], is_in_order);
    let left = items[..middle].to_vec();
    let mut right = middle;
    let mut next = 0;
    for item in left {
        while right < items.len() && !is_in_order(&item, &items[right]) {
            items[next] = items[right];
            right += 1;
            next += 1;
        }
        items[next] = item;
        next += 1;
    }
}

fn compare(a: &str, b: &str) -> Ordering {
    let shared = a.floor_char_boundary(a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count());
    let (before, a, b) = (&a[..shared], &a[shared..], &b[shared..]);
    let (Some(first_a), Some(first_b)) = (a.chars().next(), b.chars().next()) else { return a.len().cmp(&b.len()) };
    match (first_a.is_alphabetic(), first_b.is_alphabetic()) {
        (true, true) => return first_a.cmp(&first_b),
        (true, false) => return Ordering::Greater,
        (false, true) => return Ordering::Less,
        (false, false) => {}
    }
    // A zero that continues a number is significant, while one that starts a number is padding.
    let continues_number = (first_a == '0' || first_b == '0')
        && before.bytes().rev().take_while(u8::is_ascii_digit).any(|digit| digit != b'0');
    let number = |text: &str| {
        let digits = text.bytes().take_while(u8::is_ascii_digit);
        digits.fold((i64::from(continues_number), 0), |(number, length), digit| {
            (number.wrapping_mul(10).wrapping_add(i64::from(digit - b'0')), length + 1)
        })
    };
    number(a).cmp(&number(b)).then(first_a.cmp(&first_b))
}
