//! Ends what a program started outside its process group. Only Linux hands such orphans to us.

#[cfg(target_os = "linux")]
pub use linux::OrphanReaper;

#[cfg(not(target_os = "linux"))]
pub struct OrphanReaper;

#[cfg(not(target_os = "linux"))]
impl OrphanReaper {
    pub fn adopt() -> Self {
        Self
    }
}

#[cfg(target_os = "linux")]
mod linux {
    use rustix::process::{Pid, Signal, WaitId, WaitIdOptions, getpid, kill_process, set_child_subreaper, waitid};

    /// While it lives, orphans become our children. Drop it once the program has been reaped.
    pub struct OrphanReaper {
        /// Children that are not the program's, such as those that a shell left us by `exec`.
        spared: Vec<Pid>,
    }

    impl OrphanReaper {
        pub fn adopt() -> Self {
            let spared = children();
            let _ = set_child_subreaper(Some(getpid()));
            Self { spared }
        }
    }

    impl Drop for OrphanReaper {
        /// Each one that dies leaves its own children to us.
        fn drop(&mut self) {
            loop {
                let (killed, out_of_reach): (Vec<Pid>, Vec<Pid>) = (children().into_iter())
                    .filter(|pid| !self.spared.contains(pid))
                    .partition(|&pid| kill_process(pid, Signal::KILL).is_ok());
                if killed.is_empty() {
                    break;
                }
                self.spared.extend(out_of_reach);
                for pid in killed {
                    let _ = waitid(WaitId::Pid(pid), WaitIdOptions::EXITED);
                }
            }
            let _ = set_child_subreaper(None);
        }
    }

    /// Only a child can be waited for, and its number is not reused until it has been.
    #[allow(clippy::disallowed_methods)]
    fn children() -> Vec<Pid> {
        let is_child = |id| waitid(id, WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT).is_ok();
        if !is_child(WaitId::All) {
            return Vec::new();
        }
        let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
        let pids = entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?));
        pids.filter(|&pid| is_child(WaitId::Pid(pid))).collect()
    }
}
