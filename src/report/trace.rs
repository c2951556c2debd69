//! `INLAY_LOG`: the spans and events of `tracing`, as lines on stderr.

use std::io::{self, Write};

use crate::system::print_stderr;

/// Prints every later span and event on stderr.
pub fn start_tracing() {
    let format = tracing_subscriber::fmt().without_time().with_level(false).with_target(false);
    let _ = format.with_max_level(tracing::Level::DEBUG).with_writer(|| Stderr).try_init();
}

/// Prints each write as one line of the trace. The subscriber writes an event in one call.
struct Stderr;

impl Write for Stderr {
    fn write(&mut self, event: &[u8]) -> io::Result<usize> {
        print_stderr([format!("trace: {}", String::from_utf8_lossy(event).trim())]);
        Ok(event.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
