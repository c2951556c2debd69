//! Shows a status line on a terminal once a run has taken a second.

use std::io::{IsTerminal, stderr};
use std::sync::LazyLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread;
use std::time::{Duration, Instant};

use super::env_var;
use super::stdio::show_status;

/// How long a run may take before the line appears.
const DELAY: Duration = Duration::from_secs(1);
const TICK: Duration = Duration::from_millis(100);

/// The time at which the first activity began.
static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);

/// The number of files that an activity has finished.
pub struct Progress {
    done: AtomicUsize,
}

impl Progress {
    pub fn count_file(&self) {
        self.done.fetch_add(1, Relaxed);
    }
}

/// Runs `work` while the status line shows `activity`. The line is gone when this returns.
pub fn during<T>(activity: &str, work: impl FnOnce() -> T) -> T {
    counting(activity, 0, |_| work())
}

/// Does the same as [`during`], and also shows how many of `files` are done.
pub fn counting<T>(activity: &str, files: usize, work: impl FnOnce(&Progress) -> T) -> T {
    let progress = &Progress { done: AtomicUsize::new(0) };
    let is_plain = env_var("TERM").is_some_and(|name| name == "dumb");
    if !stderr().is_terminal() || is_plain || env_var("INLAY_LOG").is_some() {
        return work(progress);
    }
    let started = *STARTED;
    thread::scope(|scope| {
        let (_sender, ended) = channel();
        let _ = thread::Builder::new().spawn_scoped(scope, move || {
            draw_until(&ended, started, || match files {
                0 | 1 => activity.into(),
                _ => format!("{activity} {} of {files} files", progress.done.load(Relaxed)),
            });
        });
        work(progress)
    })
}

/// Redraws the line until the sender of `ended` is dropped, and then erases it.
fn draw_until(ended: &Receiver<()>, started: Instant, text: impl Fn() -> String) {
    while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
        if started.elapsed() >= DELAY {
            show_status(&format!("{} ({} s)", text(), started.elapsed().as_secs()));
        }
    }
    show_status("");
}
