//! Reading bytes as text, within the size limit.

use std::io::Read;
use std::path::Path;

use crate::system::{Error, ErrorKind, Result};

/// The size of the largest file or stream that is read.
pub const MAX_INPUT: usize = 512 << 20;
pub const STDIN: &str = "<stdin>";

pub fn read_stdin() -> Result<String> {
    // Large enough to be mapped on its own, so that growing it copies nothing.
    read(STDIN, std::io::stdin().lock(), 1 << 20)
}

pub fn read_file(name: &str, path: &Path) -> Result<String> {
    let file = std::fs::File::open(path).map_err(|error| cannot_read(name, &error))?;
    let size = file.metadata().map_or(0, |metadata| metadata.len());
    if size > MAX_INPUT as u64 {
        return Err(too_large(name));
    }
    read(name, file, size as usize + 2)
}

/// None for a file that is large, or that [`read_file`] would have something to say about.
pub fn read_if_small(path: &Path) -> Option<String> {
    let (mut file, mut buffer, mut length) = (std::fs::File::open(path).ok()?, [0; 16 << 10], 0);
    loop {
        match file.read(buffer.get_mut(length..).filter(|room| !room.is_empty())?).ok()? {
            0 => return str::from_utf8(&buffer[..length]).ok().map(String::from),
            more => length += more,
        }
    }
}

/// The bytes of an optional file, such as a `.gitignore`. Anything but a regular file counts as absent.
pub fn read_if_present(path: &Path) -> std::io::Result<Option<Vec<u8>>> {
    path.is_file().then(|| std::fs::read(path)).transpose()
}

pub fn cannot_read(name: &str, why: &dyn std::fmt::Display) -> Error {
    Error::new(ErrorKind::Read, format!("cannot read {name}: {why}"))
}

fn too_large(name: &str) -> Error {
    Error::new(
        ErrorKind::TooLarge,
        format!("cannot read {name}: it is larger than the limit of {} MiB", MAX_INPUT >> 20),
    )
}

fn read(name: &str, reader: impl Read, capacity: usize) -> Result<String> {
    let mut bytes = Vec::with_capacity(capacity);
    let mut reader = reader.take(MAX_INPUT as u64);
    reader.read_to_end(&mut bytes).map_err(|error| cannot_read(name, &error))?;
    if reader.limit() == 0 && reader.into_inner().read(&mut [0]).is_ok_and(|more| more > 0) {
        return Err(too_large(name));
    }
    // Stdin's buffer may have grown to twice its text.
    bytes.shrink_to(bytes.len() + 2);
    String::from_utf8(bytes).map_err(|error| {
        let valid = String::from_utf8_lossy(&error.as_bytes()[..error.utf8_error().valid_up_to()]);
        let line = valid.matches('\n').count() + 1;
        let column = valid.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}').chars().count() + 1;
        Error::new(
            ErrorKind::NotUtf8,
            format!("cannot read {name}: line {line}, column {column}: the bytes here are not UTF-8"),
        )
        .hint("save it as UTF-8")
    })
}
