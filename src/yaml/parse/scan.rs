//! The parser's two innermost loops, eight bytes at a time.

const ONES: u64 = u64::from_le_bytes([1; 8]);
const HIGH_BITS: u64 = ONES << 7;

/// The bytes at `at`, with NUL for those past the end.
#[inline(always)]
fn eight_bytes(bytes: &[u8], at: usize) -> u64 {
    match bytes.get(at..at + 8).and_then(<[u8]>::first_chunk) {
        Some(chunk) => u64::from_le_bytes(*chunk),
        None => last_bytes(bytes, at),
    }
}

#[cold]
fn last_bytes(bytes: &[u8], at: usize) -> u64 {
    bytes.iter().skip(at).rev().fold(0, |word, &byte| word << 8 | u64::from(byte))
}

#[inline(always)]
fn first_flagged(bytes: &[u8], mut at: usize, flag: impl Fn(u64) -> u64) -> usize {
    loop {
        let flags = flag(eight_bytes(bytes, at));
        if flags != 0 {
            return at + flags.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
}

/// The first byte from `at` on that is no space.
#[inline(always)]
pub(super) fn skip_spaces(bytes: &[u8], at: usize) -> usize {
    first_flagged(bytes, at, |word| word ^ (ONES * u64::from(b' ')))
}

/// The first byte from `at` on that is `:`, `#`, white space or the end; or else `!` or `"`, which
/// lie among those in ASCII.
#[inline(always)]
pub(super) fn skip_word(bytes: &[u8], at: usize) -> usize {
    // A subtraction sets the high bit of the first ASCII byte that is too small, and of none before it.
    first_flagged(bytes, at, |word| {
        let low = word.wrapping_sub(ONES * u64::from(b'#' + 1));
        let colon = (word ^ (ONES * u64::from(b':'))).wrapping_sub(ONES);
        (low | colon) & !word & HIGH_BITS
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_byte_at_each_offset_is_found_as_a_plain_loop_finds_it() {
        for (offset, byte) in (0..20).flat_map(|offset| (0..=u8::MAX).map(move |byte| (offset, byte))) {
            let after = |filler| [vec![filler; offset], vec![byte]].concat();
            assert_eq!(skip_spaces(&after(b' '), 0), offset + usize::from(byte == b' '));
            assert_eq!(skip_word(&after(0xc3), 0), offset + usize::from(byte > b'#' && byte != b':'));
        }
    }
}
