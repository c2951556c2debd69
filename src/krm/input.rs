//! Reading bytes as text, within the size limit.

use std::io::Read;
use std::path::Path;

use super::{Diagnostic, Result};
use crate::yaml::{MAX_INPUT, Position};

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

pub fn cannot_read(name: &str, why: &dyn std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("cannot read {name}: {why}"))
}

fn too_large(name: &str) -> Diagnostic {
    cannot_read(name, &format!("it is larger than the limit of {} MiB", MAX_INPUT >> 20))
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
        let Position { line, column, .. } = Position::in_text(&valid, valid.len());
        cannot_read(name, &format!("line {line}, column {column}: the bytes here are not UTF-8"))
            .hint("save it as UTF-8")
    })
}
