//! The parser's innermost loops, sixteen bytes at a time. Words and indentation are too short
//! for a call to `memchr` to pay.

use wide::u8x16;

/// `flag` gives a bit for each byte of a window, and must flag NUL, which stands for the end.
#[inline(always)]
fn first_flagged(bytes: &[u8], at: usize, flag: impl Fn(u8x16) -> u32) -> usize {
    // One window is nearly always enough, and a loop here would cost each caller its registers.
    match bytes.get(at..).and_then(<[u8]>::first_chunk).map(|window| flag(u8x16::from_array(*window))) {
        Some(flags @ 1..) => at + flags.trailing_zeros() as usize,
        _ => first_flagged_further(bytes, at, flag),
    }
}

#[inline(never)]
fn first_flagged_further(bytes: &[u8], mut at: usize, flag: impl Fn(u8x16) -> u32) -> usize {
    while let Some(window) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        match flag(u8x16::from_array(*window)) {
            0 => at += 16,
            flags => return at + flags.trailing_zeros() as usize,
        }
    }
    let last = std::array::from_fn(|offset| bytes.get(at + offset).copied().unwrap_or(0));
    at + flag(u8x16::from_array(last)).trailing_zeros() as usize
}

/// The first byte from `at` on that is no space.
#[inline(always)]
pub(in crate::yaml) fn skip_spaces(bytes: &[u8], at: usize) -> usize {
    first_flagged(bytes, at, |window| window.simd_eq(u8x16::splat(b' ')).to_bitmask() ^ 0xffff)
}

/// The first byte from `at` on that is `:`, `#`, white space or the end; or else `!` or `"`, which
/// lie among those in ASCII.
#[inline(always)]
pub(super) fn skip_word(bytes: &[u8], at: usize) -> usize {
    first_flagged(bytes, at, |window| {
        (window.min(u8x16::splat(b'#')).simd_eq(window) | window.simd_eq(u8x16::splat(b':'))).to_bitmask()
    })
}

/// The first byte from `at` on that starts a line break, or else the end. Other control
/// characters have been refused by now.
#[inline(always)]
pub(super) fn skip_to_break(bytes: &[u8], at: usize) -> usize {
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
            if byte >= b' ' || b"\t\n\r".contains(&byte) {
                assert_eq!(skip_to_break(&after(b'x'), 0), offset + usize::from(!b"\n\r".contains(&byte)));
            }
        }
    }
}
