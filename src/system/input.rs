//! Turns a file's or stdin's bytes into text, within the size limit.

use std::io::{self, Read};

use crate::system::{Error, ErrorKind, Result};

/// The size of the largest file or stream that is read.
pub const MAX_INPUT: usize = 512 << 20;
/// The name that messages give to standard input.
pub const STDIN: &str = "<stdin>";

/// Reads all of standard input as UTF-8 text.
pub fn read_stdin() -> Result<String> {
    // A buffer of this size gets a memory mapping of its own, so that growing it copies nothing.
    let bytes = read_to_limit(io::stdin().lock(), 1 << 20, MAX_INPUT);
    decode(STDIN, bytes.map_err(|error| read_error(STDIN, &error))?)
}

/// Returns the error for a file or folder that cannot be read.
pub fn cannot_read(name: &str, reason: &dyn std::fmt::Display) -> Error {
    Error::new(ErrorKind::Read, format!("cannot read {name}: {reason}"))
}

/// Converts the failure of a read that was limited to [`MAX_INPUT`].
pub(super) fn read_error(name: &str, error: &io::Error) -> Error {
    if error.kind() != io::ErrorKind::FileTooLarge {
        return cannot_read(name, error);
    }
    let message = format!("cannot read {name}: it is larger than the limit of {} MiB", MAX_INPUT >> 20);
    Error::new(ErrorKind::TooLarge, message)
}

/// Reads to the end, or fails with [`io::ErrorKind::FileTooLarge`] after `limit` bytes.
///
/// `expected_size` only says how much memory to reserve.
pub(super) fn read_to_limit(reader: impl Read, expected_size: usize, limit: usize) -> io::Result<Vec<u8>> {
    // The parser may append a line ending, which must not make a large buffer double.
    const SPARE: usize = 2;
    let mut bytes = Vec::with_capacity(expected_size + SPARE);
    let mut reader = reader.take(limit as u64);
    reader.read_to_end(&mut bytes)?;
    if reader.limit() == 0 && reader.into_inner().read(&mut [0]).is_ok_and(|more| more > 0) {
        return Err(io::ErrorKind::FileTooLarge.into());
    }
    // The buffer of a stream may have grown to twice the size of its text.
    bytes.shrink_to(bytes.len() + SPARE);
    Ok(bytes)
}

/// Checks that the bytes are UTF-8. The error gives the line and column of the first that is not.
pub(super) fn decode(name: &str, bytes: Vec<u8>) -> Result<String> {
    String::from_utf8(bytes).map_err(|error| {
        let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        let line = valid.matches('\n').count() + 1;
        let column = valid.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}').chars().count() + 1;
        let message = format!("cannot read {name}: line {line}, column {column}: the bytes here are not UTF-8");
        Error::new(ErrorKind::NotUtf8, message).hint("save it as UTF-8")
    })
}
