//! The only writers of stdout and stderr.

use std::io::Write;

use super::{Diagnostic, Result};

/// Gives `write` a sink for stdout, and reports the first failure to write there.
pub fn print(write: impl FnOnce(&mut dyn FnMut(&str)) -> Result<()>) -> Result<()> {
    let mut stdout = std::io::stdout().lock();
    let mut outcome = Ok(());
    write(&mut |text| {
        if outcome.is_ok() {
            outcome = stdout.write_all(text.as_bytes());
        }
    })?;
    outcome.and_then(|()| stdout.flush()).map_err(|error| Diagnostic::new(format!("cannot write to stdout: {error}")))
}

pub fn print_text(text: &str) -> Result<()> {
    print(|sink| {
        sink(text);
        Ok(())
    })
}

/// Writes lines to stderr, and appends them to the file that `INLAY_MESSAGES` names. Control
/// characters are escaped, so that a user's text can neither repaint a terminal nor forge a line.
pub fn tell(lines: impl IntoIterator<Item: AsRef<str>>) {
    let mut text = String::new();
    for line in lines {
        for c in line.as_ref().chars() {
            if is_disruptive(c) { text.extend(c.escape_default()) } else { text.push(c) }
        }
        text.push('\n');
    }
    if let Some(file) = std::env::var_os("INLAY_MESSAGES").filter(|file| !file.is_empty() && !text.is_empty()) {
        let opened = std::fs::File::options().create(true).append(true).open(&file);
        if let Err(error) = opened.and_then(|mut file| file.write_all(text.as_bytes())) {
            text += &format!("note: cannot append to {file:?}, which INLAY_MESSAGES names: {error}\n");
        }
    }
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// Besides control characters: Unicode's line breaks, and what turns the direction of text.
fn is_disruptive(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
