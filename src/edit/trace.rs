//! `INLAY_LOG`: the spans and events of `tracing`, as lines on stderr.

use std::io::{self, Write};

use crate::system::print_stderr;

pub(super) fn start() {
    let format = tracing_subscriber::fmt().without_time().with_level(false).with_target(false);
    let _ = format.with_max_level(tracing::Level::DEBUG).with_writer(|| Stderr).try_init();
}

/// Is given each event whole.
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
