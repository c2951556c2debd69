//! The parser's innermost loops, which test sixteen bytes at a time with SIMD. Words and indentation are
//! too short for a call to `memchr` to pay.

use wide::u8x16;

/// Returns the first offset from `at` on whose bit `flag` sets. `flag` must set the bit of a NUL, which
/// stands for the end of the text.
#[inline(always)]
fn first_flagged(bytes: &[u8], at: usize, flag: impl Fn(u8x16) -> u32) -> usize {
    // One window is nearly always enough, and a loop here would cost each caller its registers.
    match window(bytes, at).map(&flag) {
        Some(flags @ 1..) => at + flags.trailing_zeros() as usize,
        Some(_) => first_flagged_further(bytes, at + 16, flag),
        None => first_flagged_further(bytes, at, flag),
    }
}

#[inline(always)]
fn window(bytes: &[u8], at: usize) -> Option<u8x16> {
    // Every offset fits in 32 bits, and saying so saves the compiler an overflow check.
    let at = at as u32 as usize;
    Some(u8x16::from_array(bytes.get(at..at + 16)?.try_into().ok()?))
}

#[inline(never)]
fn first_flagged_further(bytes: &[u8], mut at: usize, flag: impl Fn(u8x16) -> u32) -> usize {
    while let Some(window) = window(bytes, at) {
        match flag(window) {
            0 => at += 16,
            flags => return at + flags.trailing_zeros() as usize,
        }
    }
    let last = std::array::from_fn(|offset| bytes.get(at + offset).copied().unwrap_or(0));
    at + flag(u8x16::from_array(last)).trailing_zeros() as usize
}

/// Returns the offset of the first byte from `at` on that is not a space.
#[inline(always)]
pub fn skip_spaces(bytes: &[u8], at: usize) -> usize {
    first_flagged(bytes, at, |window| window.simd_eq(u8x16::splat(b' ')).to_bitmask() ^ 0xffff)
}

/// Returns the offset of the first `:`, `#` or white space from `at` on, or the end. It also stops at
/// `!` and `"`, which lie between those in ASCII.
#[inline(always)]
pub fn skip_word(bytes: &[u8], at: usize) -> usize {
    first_flagged(bytes, at, |window| may_end_word(window).to_bitmask())
}

/// Returns the same as [`skip_word`], but also stops at a comma or a bracket.
#[inline(always)]
pub fn skip_flow_word(bytes: &[u8], at: usize) -> usize {
    first_flagged(bytes, at, |window| (may_end_word(window) | any_of(window, *b",[]{}")).to_bitmask())
}

#[inline(always)]
fn may_end_word(window: u8x16) -> u8x16 {
    window.min(u8x16::splat(b'#')).simd_eq(window) | window.simd_eq(u8x16::splat(b':'))
}

#[inline(always)]
fn any_of<const N: usize>(window: u8x16, wanted: [u8; N]) -> u8x16 {
    wanted.into_iter().fold(u8x16::ZERO, |found, byte| found | window.simd_eq(u8x16::splat(byte)))
}

/// Returns the offset of the first line break from `at` on, or the end. The text must have no control
/// characters but tabs and line breaks.
#[inline(always)]
pub fn skip_to_break(bytes: &[u8], at: usize) -> usize {
    first_flagged(bytes, at, |window| {
        (window.min(u8x16::splat(b'\r')).simd_eq(window) & !window.simd_eq(u8x16::splat(b'\t'))).to_bitmask()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_byte_at_each_offset_is_found_as_a_plain_loop_finds_it() {
        for (offset, byte) in (0..40).flat_map(|offset| (0..=u8::MAX).map(move |byte| (offset, byte))) {
            let after = |filler| [vec![filler; offset], vec![byte]].concat();
            assert_eq!(skip_spaces(&after(b' '), 0), offset + usize::from(byte == b' '));
            assert_eq!(skip_word(&after(0xc3), 0), offset + usize::from(byte > b'#' && byte != b':'));
            let ends_flow_word = byte <= b'#' || b":,[]{}".contains(&byte);
            assert_eq!(skip_flow_word(&after(0xc3), 0), offset + usize::from(!ends_flow_word));
            if byte >= b' ' || b"\t\n\r".contains(&byte) {
                assert_eq!(skip_to_break(&after(b'x'), 0), offset + usize::from(!b"\n\r".contains(&byte)));
            }
        }
    }
}
