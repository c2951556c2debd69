//! Puts off SIGINT, SIGQUIT, SIGTERM and SIGHUP while there is something to clean up: files that are
//! half in place, or a child process. At any other time they end the process at once.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};

struct State {
    is_fatal: Arc<AtomicBool>,
    /// The signal that has come, or 0.
    pending: Arc<AtomicUsize>,
}

static STATE: LazyLock<State> = LazyLock::new(|| {
    let state = State { is_fatal: Arc::new(true.into()), pending: Arc::default() };
    #[cfg(unix)]
    unix::watch(&state);
    state
});

/// Runs `work`, which should ask [`is_pending`] often and then wind up. If a signal has come, the
/// process dies of it when the outermost call ends, so that a shell sees what it would have seen.
pub fn deferring<T>(work: impl FnOnce() -> T) -> T {
    let was_fatal = STATE.is_fatal.swap(false, SeqCst);
    let outcome = work();
    STATE.is_fatal.store(was_fatal, SeqCst);
    #[cfg(unix)]
    if was_fatal && is_pending() {
        let _ = signal_hook::low_level::emulate_default_handler(STATE.pending.load(SeqCst) as i32);
    }
    outcome
}

pub fn is_pending() -> bool {
    STATE.pending.load(SeqCst) != 0
}

#[cfg(unix)]
mod unix {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use signal_hook::flag;

    use crate::system::{Disk, FileSystem};

    pub(super) fn watch(state: &super::State) {
        let ignored = ignored_signals().unwrap_or(0);
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM].into_iter().filter(|signal| ignored & (1 << (signal - 1)) == 0)
        {
            // These fail only for signals that cannot be caught.
            let _ = flag::register_usize(signal, state.pending.clone(), signal as usize);
            let _ = flag::register_conditional_default(signal, state.is_fatal.clone());
        }
    }

    /// A bit for each signal that must stay ignored, as under `nohup`. Only Linux tells safe code.
    fn ignored_signals() -> Option<u64> {
        let status = Disk.read_text("", "/proc/self/status".as_ref()).ok()?;
        u64::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16).ok()
    }
}
