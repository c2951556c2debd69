//! Checksums, and base32.

use sha2::Digest;

use crate::go::template::functions::call::{Call, Function};
use crate::go::template::{Datum, Result};

const BASE32: &[u8; 32] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZ234567";
const ADLER_MODULUS: u32 = 65521;

pub const FUNCTIONS: &[Function] = &[
    Function("sha1sum", 1..=1, digest::<sha1::Sha1>),
    Function("sha256sum", 1..=1, digest::<sha2::Sha256>),
    Function("sha512sum", 1..=1, digest::<sha2::Sha512>),
    Function("adler32sum", 1..=1, |call| {
        let (low, high) = call.text(0)?.bytes().fold((1, 0), |(low, high), byte| {
            let low = (low + u32::from(byte)) % ADLER_MODULUS;
            (low, (high + low) % ADLER_MODULUS)
        });
        call.new_text((high << 16 | low).to_string())
    }),
    Function("b32enc", 1..=1, |call| {
        let text = call.text(0)?;
        let digits = regroup(text.bytes().chain([0]), 8, 5).into_iter().take((text.len() * 8).div_ceil(5));
        let digits: String = digits.map(|digit| char::from(BASE32[usize::from(digit)])).collect();
        call.new_text(digits.clone() + &"=".repeat(digits.len().next_multiple_of(8) - digits.len()))
    }),
    Function("b32dec", 1..=1, |call| {
        let text = call.text(0)?;
        let digit = |byte| BASE32.iter().zip(0..).find_map(|(&known, digit)| (known == byte).then_some(digit));
        let digits: Option<Vec<u8>> = text.trim_end_matches('=').bytes().map(digit).collect();
        let digits = digits.filter(|_| text.len().is_multiple_of(8)).ok_or("the string is not base32")?;
        call.new_text(String::from_utf8(regroup(digits, 5, 8)).map_err(|_| "the decoded bytes are not UTF-8 text")?)
    }),
];

fn digest<D: Digest>(call: &Call) -> Result<Datum> {
    call.new_text(D::digest(call.text(0)?).iter().map(|byte| format!("{byte:02x}")).collect::<String>())
}

/// Returns the same bits in groups of another width, without those that are left over.
fn regroup(groups: impl IntoIterator<Item = u8>, from: u32, to: u32) -> Vec<u8> {
    let mut out = Vec::new();
    let mut bits = 0u32;
    let mut held = 0;
    for group in groups {
        (bits, held) = (bits << from | u32::from(group), held + from);
        while held >= to {
            held -= to;
            out.push((bits >> held & ((1 << to) - 1)) as u8);
        }
    }
    out
}
