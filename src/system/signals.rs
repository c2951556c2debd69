//! Defers SIGINT, SIGQUIT, SIGTERM and SIGHUP while any thread has something to clean up: files that are
//! half in place, or a child process. At any other time these signals end the process at once.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

#[derive(Default)]
struct SignalState {
    /// The number of calls of [`deferring`] that are under way, on all threads.
    deferrals: Mutex<usize>,
    /// Whether a signal ends the process at once. It changes only while `deferrals` is locked.
    is_fatal: Arc<AtomicBool>,
    /// The number of the signal that has come, or 0.
    pending: Arc<AtomicUsize>,
}

static STATE: LazyLock<SignalState> = LazyLock::new(|| {
    let state = SignalState { is_fatal: Arc::new(true.into()), ..SignalState::default() };
    #[cfg(unix)]
    unix::install_handlers(&state);
    state
});

impl SignalState {
    fn begin_deferral(&self) {
        let mut deferrals = self.deferrals.lock().unwrap_or_else(PoisonError::into_inner);
        *deferrals += 1;
        self.is_fatal.store(false, SeqCst);
    }

    /// If this was the last deferral and a signal has come, calls `die` before another deferral can begin.
    fn end_deferral(&self, die: impl FnOnce(usize)) {
        let mut deferrals = self.deferrals.lock().unwrap_or_else(PoisonError::into_inner);
        *deferrals -= 1;
        if *deferrals == 0 {
            self.is_fatal.store(true, SeqCst);
            if let signal @ 1.. = self.pending.load(SeqCst) {
                die(signal);
            }
        }
    }
}

/// Runs `work`, which should check [`is_pending`] often and then stop early. If a signal has come, the process
/// dies of it when the last such call on any thread ends, so that a shell sees the usual exit status.
pub fn deferring<T>(work: impl FnOnce() -> T) -> T {
    STATE.begin_deferral();
    let outcome = work();
    STATE.end_deferral(|_signal| {
        #[cfg(unix)]
        let _ = signal_hook::low_level::emulate_default_handler(_signal as i32);
    });
    outcome
}

/// Whether a signal has come and is being deferred.
pub fn is_pending() -> bool {
    STATE.pending.load(SeqCst) != 0
}

#[cfg(unix)]
mod unix {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    use signal_hook::flag;

    use crate::system::{Disk, FileSystem};

    pub(super) fn install_handlers(state: &super::SignalState) {
        let ignored = ignored_signals().unwrap_or(0);
        for signal in [SIGHUP, SIGINT, SIGQUIT, SIGTERM] {
            if ignored & (1 << (signal - 1)) == 0 {
                // Registering fails only for signals that cannot be caught.
                let _ = flag::register_usize(signal, state.pending.clone(), signal as usize);
                let _ = flag::register_conditional_default(signal, state.is_fatal.clone());
            }
        }
    }

    /// Returns a bit for each signal that must stay ignored, as under `nohup`. Safe code can learn this only on Linux.
    fn ignored_signals() -> Option<u64> {
        let status = String::from_utf8(Disk.read("/proc/self/status".as_ref()).ok()?).ok()?;
        u64::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16).ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signal_waits_for_the_last_of_two_overlapping_deferrals() {
        let state = SignalState::default();
        let mut died_of = None;
        state.begin_deferral();
        state.begin_deferral();
        state.pending.store(15, SeqCst);
        state.end_deferral(|signal| died_of = Some(signal));
        assert_eq!((died_of, state.is_fatal.load(SeqCst)), (None, false));
        state.end_deferral(|signal| died_of = Some(signal));
        assert_eq!((died_of, state.is_fatal.load(SeqCst)), (Some(15), true));
    }
}
