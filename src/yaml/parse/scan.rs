//! The parser's innermost loops, sixteen bytes at a time. Words and indentation are too short
//! for a call to `memchr` to pay.

use wide::u8x16;

/// The bytes at `at`, with NUL for those past the end.
#[inline(always)]
fn window(bytes: &[u8], at: usize) -> u8x16 {
    match bytes.get(at..at + 16).and_then(<[u8]>::first_chunk) {
        Some(chunk) => u8x16::from_array(*chunk),
        None => last_window(bytes, at),
    }
}

#[cold]
fn last_window(bytes: &[u8], at: usize) -> u8x16 {
    u8x16::from_array(std::array::from_fn(|offset| bytes.get(at + offset).copied().unwrap_or(0)))
}

/// `flag` gives a bit for each byte of a window, and must flag NUL.
#[inline(always)]
fn first_flagged(bytes: &[u8], mut at: usize, flag: impl Fn(u8x16) -> u32) -> usize {
    loop {
        let flags = flag(window(bytes, at));
        if flags != 0 {
            return at + flags.trailing_zeros() as usize;
        }
        at += 16;
    }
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
