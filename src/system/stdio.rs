//! The only writers of stdout and stderr.

use std::io::{IsTerminal, Write};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use crate::system::{Error, ErrorKind, Result, env_var};

const ERASE: &str = "\r\x1b[K";
const FLUSH_SIZE: usize = 64 << 10;

/// Whether the terminal shows a status line. A thread holds this lock while it prints, so that no status is drawn
/// meanwhile.
static HAS_STATUS: Mutex<bool> = Mutex::new(false);

/// Shows a status line that the next output erases. An empty text only erases the last one.
pub(super) fn show_status(text: &str) {
    let mut has_status = erase_status();
    *has_status = !text.is_empty();
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// Erases the status line, and returns the lock that keeps a new one away.
fn erase_status() -> MutexGuard<'static, bool> {
    let mut has_status = HAS_STATUS.lock().unwrap_or_else(PoisonError::into_inner);
    if std::mem::take(&mut *has_status) {
        let _ = std::io::stderr().write_all(ERASE.as_bytes());
    }
    has_status
}

/// Gives `write` a sink for stdout, and reports the first failure to write there.
pub fn print<E: From<Error>>(write: impl FnOnce(&mut dyn FnMut(&str)) -> Result<(), E>) -> Result<(), E> {
    let mut stdout = std::io::stdout().lock();
    let mut outcome = Ok(());
    write(&mut |text| {
        if outcome.is_ok() {
            let _lock = erase_status();
            outcome = stdout.write_all(text.as_bytes());
        }
    })?;
    outcome
        .and_then(|()| stdout.flush())
        .map_err(|error| Error::new(ErrorKind::Write, format!("cannot write to stdout: {error}")).into())
}

/// Whether stdout is a terminal on which the user wants colour.
pub fn stdout_takes_colour() -> bool {
    std::io::stdout().is_terminal()
        && env_var("NO_COLOR").is_none_or(|value| value.is_empty())
        && env_var("TERM").is_none_or(|name| name != "dumb")
}

pub fn print_text(text: &str) -> Result<()> {
    print(|sink| {
        sink(text);
        Ok(())
    })
}

/// Writes lines to stderr, and appends them to the file that `INLAY_MESSAGES` names. Control
/// characters are escaped, so that a user's text can neither repaint a terminal nor forge a line.
pub fn print_stderr(lines: impl IntoIterator<Item: AsRef<str>>) {
    let mut text = String::new();
    for line in lines {
        text += &escape_controls(line.as_ref());
        text.push('\n');
        if text.len() > FLUSH_SIZE {
            write_stderr(std::mem::take(&mut text));
        }
    }
    if !text.is_empty() {
        write_stderr(text);
    }
}

/// Escapes each character of a line that could disturb a terminal or start another line.
pub fn escape_controls(line: &str) -> String {
    let mut text = String::with_capacity(line.len());
    for c in line.chars() {
        if is_disruptive(c) { text.extend(c.escape_default()) } else { text.push(c) }
    }
    text
}

fn write_stderr(mut text: String) {
    if let Some(file) = env_var("INLAY_MESSAGES").filter(|file| !file.is_empty()) {
        let opened = std::fs::File::options().create(true).append(true).open(&file);
        if let Err(error) = opened.and_then(|mut file| file.write_all(text.as_bytes())) {
            static NOTED: Once = Once::new();
            NOTED.call_once(|| {
                text += &format!("note: cannot append to {file:?}, which INLAY_MESSAGES names: {error}\n")
            });
        }
    }
    let _lock = erase_status();
    let _ = std::io::stderr().write_all(text.as_bytes());
}

/// Whether a character could disturb a terminal: a control character, one of Unicode's line breaks, or a change of
/// text direction.
pub fn is_disruptive(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
