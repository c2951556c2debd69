//! Kills the processes that a program leaves behind outside its process group.
//!
//! Only Linux can hand such orphans to this process, and it does not say which program an orphan came from.
//! So they are killed only when no program is running on any thread.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// What becomes of the processes that a program starts outside its process group.
#[derive(Clone, Copy, PartialEq)]
pub enum Orphans {
    Kill,
    /// They stay, as the helpers of a container engine must.
    Keep,
}

/// The programs that are running, on all threads.
struct Running {
    killing: usize,
    keeping: usize,
    /// Present while any program with [`Orphans::Kill`] runs.
    adoption: Option<Adoption>,
}

/// A period in which orphans become children of this process.
struct Adoption {
    /// The children from before the period, such as those that a shell left by `exec`.
    earlier_children: Vec<os::Pid>,
    /// A program with [`Orphans::Keep`] ran in the period. Any orphan may be its own, so none is killed.
    keeps_all: bool,
}

static RUNNING: Mutex<Running> = Mutex::new(Running { killing: 0, keeping: 0, adoption: None });

fn running() -> MutexGuard<'static, Running> {
    RUNNING.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Counts one program as running. Create it before the program starts, and drop it once that has been waited for.
pub(super) struct OrphanReaper(Orphans);

impl OrphanReaper {
    pub fn new(orphans: Orphans) -> Self {
        let mut running = running();
        match orphans {
            Orphans::Kill => running.killing += 1,
            Orphans::Keep => running.keeping += 1,
        }
        if running.killing > 0 {
            let is_any_kept = running.keeping > 0;
            let start = || Adoption { earlier_children: os::start_adopting(), keeps_all: false };
            running.adoption.get_or_insert_with(start).keeps_all |= is_any_kept;
        }
        Self(orphans)
    }
}

impl Drop for OrphanReaper {
    fn drop(&mut self) {
        // The lock is held while orphans are killed, so that no other thread starts a program meanwhile.
        let mut running = running();
        match self.0 {
            Orphans::Kill => running.killing -= 1,
            Orphans::Keep => running.keeping -= 1,
        }
        if running.killing == 0
            && let Some(adoption) = running.adoption.take()
        {
            if !adoption.keeps_all {
                os::kill_orphans(adoption.earlier_children);
            }
            os::stop_adopting();
        }
    }
}

#[cfg(target_os = "linux")]
mod os {
    pub use rustix::process::Pid;
    use rustix::process::{
        Signal, WaitId, WaitIdOptions, getpgid, getpgrp, getpid, kill_process, set_child_subreaper, waitid,
    };

    /// Makes orphans become children of this process. Returns the children that it has so far.
    pub fn start_adopting() -> Vec<Pid> {
        let children = children();
        let _ = set_child_subreaper(Some(getpid()));
        children
    }

    pub fn stop_adopting() {
        let _ = set_child_subreaper(None);
    }

    /// Kills and waits for the children that are not `spared`, and then for the children that those leave.
    pub fn kill_orphans(mut spared: Vec<Pid>) {
        loop {
            // A child in our own process group was started directly by some other thread, and is no orphan.
            let is_orphan = |pid: &Pid| !spared.contains(pid) && getpgid(Some(*pid)) != Ok(getpgrp());
            let (killed, unkillable): (Vec<Pid>, Vec<Pid>) =
                children().into_iter().filter(is_orphan).partition(|&pid| kill_process(pid, Signal::KILL).is_ok());
            if killed.is_empty() {
                return;
            }
            spared.extend(unkillable);
            for pid in killed {
                let _ = waitid(WaitId::Pid(pid), WaitIdOptions::EXITED);
            }
        }
    }

    /// Returns the children of this process. A child's id is not reused until it has been waited for.
    // `FileSystem::read_dir` would fail as a whole if a process ended during the listing.
    #[allow(clippy::disallowed_methods)]
    fn children() -> Vec<Pid> {
        // Only a child can be waited for.
        let is_child = |id| waitid(id, WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT).is_ok();
        if !is_child(WaitId::All) {
            return Vec::new();
        }
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let pids = entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?));
        pids.filter(|&pid| is_child(WaitId::Pid(pid))).collect()
    }
}

#[cfg(not(target_os = "linux"))]
mod os {
    pub type Pid = u32;

    pub fn start_adopting() -> Vec<Pid> {
        Vec::new()
    }

    pub fn stop_adopting() {}

    pub fn kill_orphans(_spared: Vec<Pid>) {}
}
