//! Runs one program to its end, within limits of time and output, and leaves nothing of it running.
//!
//! Several threads may run programs at once.

mod orphans;
mod tool;

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, SyncSender};
use std::time::{Duration, Instant};

use super::signals;
use orphans::OrphanReaper;

pub use orphans::Orphans;
pub use tool::{ToolError, git, run_tool};

/// After this long, the user is told what is running.
const SLOW: Duration = Duration::from_secs(1);
/// Once a program has exited, how long its children may keep its stdout open without adding to it.
const GRACE: Duration = Duration::from_secs(1);
/// How often the clock and signals are checked.
const TICK: Duration = Duration::from_millis(20);
/// Only this many bytes at the end of stderr are kept.
const KEPT_STDERR: usize = 64 << 10;

/// When a program is stopped, and what is stopped with it.
pub struct ProcessLimits {
    pub time: Duration,
    /// The most bytes of stdout and stderr together.
    pub output: usize,
    /// Whether a signal to this process stops the program. It should not stop one that cleans up.
    pub stops_on_signal: bool,
    pub orphans: Orphans,
}

/// How a program's run ended.
pub enum Termination {
    Exited(ExitStatus),
    TimedOut,
    TooMuchOutput,
    Interrupted,
}

/// What a program printed, and how it ended.
pub struct ProcessOutput {
    pub termination: Termination,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

/// Some bytes from one of the program's pipes.
enum Chunk {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
}

/// Runs a program with `input` on its stdin, and calls `on_slow` once if that takes over a second.
/// Call it within [`signals::deferring`], so that a signal cannot leave the program running.
pub fn run(
    command: &mut Command,
    input: String,
    limits: &ProcessLimits,
    on_slow: &dyn Fn(),
) -> io::Result<ProcessOutput> {
    // The reaper is declared first so that it is dropped after the group.
    let _reaper = OrphanReaper::new(limits.orphans);
    let mut group = ProcessGroup::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let (sender, chunks) = mpsc::sync_channel(16);
    // No thread is waited for, since a process that has left the group may hold its pipe for ever.
    if let Some(mut stdin) = group.leader.stdin.take() {
        std::thread::Builder::new().spawn(move || stdin.write_all(input.as_bytes()))?;
    }
    forward(group.leader.stdout.take(), sender.clone(), Chunk::Stdout)?;
    forward(group.leader.stderr.take(), sender, Chunk::Stderr)?;

    let mut stdout = Vec::new();
    let mut stderr = Vec::new();
    let mut printed = 0usize;
    let started = Instant::now();
    let mut on_slow = Some(on_slow);
    // When the program exited, or when its children last wrote to stdout after that.
    let mut exited: Option<Instant> = None;
    let mut pause = Duration::from_micros(50);
    let termination = loop {
        let mut are_pipes_closed = false;
        let mut is_quiet = false;
        match chunks.recv_timeout(TICK) {
            Ok(Chunk::Stdout(bytes)) => {
                printed += bytes.len();
                stdout.extend(bytes);
                exited = exited.map(|_| Instant::now());
            }
            Ok(Chunk::Stderr(bytes)) => {
                printed += bytes.len();
                stderr.extend(bytes);
                stderr.drain(..stderr.len().saturating_sub(KEPT_STDERR));
            }
            Err(mpsc::RecvTimeoutError::Disconnected) => are_pipes_closed = true,
            Err(mpsc::RecvTimeoutError::Timeout) => is_quiet = true,
        }
        if exited.is_none() && group.has_exited()? {
            exited = Some(Instant::now());
        }
        if limits.stops_on_signal && signals::is_pending() {
            break Termination::Interrupted;
        }
        if printed > limits.output {
            break Termination::TooMuchOutput;
        }
        // While chunks of stderr keep coming, some of stdout may still wait behind them.
        let grace = if is_quiet { GRACE } else { 2 * GRACE };
        if exited.is_some_and(|at| are_pipes_closed || at.elapsed() > grace) {
            break Termination::Exited(group.kill_and_wait()?);
        }
        if exited.unwrap_or_else(Instant::now) - started > limits.time {
            break Termination::TimedOut;
        }
        if are_pipes_closed {
            std::thread::sleep(pause);
            pause = TICK.min(2 * pause);
        }
        if let Some(on_slow) = on_slow.take_if(|_| started.elapsed() > SLOW) {
            on_slow();
        }
    };
    Ok(ProcessOutput { termination, stdout, stderr })
}

/// Returns the ids of this process's user and group as `UID:GID`, on a system that has them.
pub fn current_user() -> Option<String> {
    #[cfg(unix)]
    return Some(format!("{}:{}", rustix::process::getuid().as_raw(), rustix::process::getgid().as_raw()));
    #[cfg(not(unix))]
    None
}

/// Starts a thread that sends all that comes from the pipe to `sender`.
fn forward(
    pipe: Option<impl Read + Send + 'static>,
    sender: SyncSender<Chunk>,
    chunk: fn(Vec<u8>) -> Chunk,
) -> io::Result<()> {
    let Some(mut pipe) = pipe else { return Ok(()) };
    let mut buffer = vec![0; 64 << 10];
    let work = move || loop {
        match pipe.read(&mut buffer) {
            Ok(length @ 1..) if sender.send(chunk(buffer[..length].to_vec())).is_ok() => {}
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => break,
        }
    };
    std::thread::Builder::new().spawn(work).map(drop)
}

/// A child in a process group of its own, with all that it starts there. Dropping it kills the group.
struct ProcessGroup {
    leader: Child,
    is_killed: bool,
}

impl ProcessGroup {
    fn spawn(command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        Ok(Self { leader: command.spawn()?, is_killed: false })
    }

    /// Whether the leader has exited. It is not reaped, so its id cannot pass to another group before the kill.
    #[cfg(unix)]
    fn has_exited(&mut self) -> io::Result<bool> {
        use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(Pid::from_child(&self.leader)), options)?.is_some())
    }

    #[cfg(not(unix))]
    fn has_exited(&mut self) -> io::Result<bool> {
        Ok(self.leader.try_wait()?.is_some())
    }

    /// Kills whatever is left of the group, and returns the leader's exit status.
    fn kill_and_wait(&mut self) -> io::Result<ExitStatus> {
        if !std::mem::replace(&mut self.is_killed, true) {
            #[cfg(unix)]
            let _ = rustix::process::kill_process_group(
                rustix::process::Pid::from_child(&self.leader),
                rustix::process::Signal::KILL,
            );
            let _ = self.leader.kill();
        }
        self.leader.wait()
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let _ = self.kill_and_wait();
    }
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use std::path::Path;

    use super::*;

    /// Starts an orphan in a session of its own, and prints its id once it is there.
    const LEAVE_ORPHAN: &str = "setsid sh -c 'echo $$; exec sleep 60 >&- 2>&-' &";

    /// Runs a shell script in `folder`, and returns its stdout.
    fn run_script(script: &str, folder: &Path, orphans: Orphans) -> String {
        let limits = ProcessLimits { time: Duration::from_secs(60), output: 1 << 20, stops_on_signal: false, orphans };
        let script = format!("await() {{ until [ -e $1 ]; do sleep 0.01; done; }}; {script}");
        let output = run(Command::new("sh").args(["-c", &script]).current_dir(folder), String::new(), &limits, &|| ());
        let output = output.unwrap();
        assert!(matches!(output.termination, Termination::Exited(status) if status.success()), "{script}");
        String::from_utf8(output.stdout).unwrap()
    }

    fn is_running(pid: &str) -> bool {
        let stat = std::fs::read_to_string(format!("/proc/{}/stat", pid.trim()));
        stat.is_ok_and(|stat| !stat.contains(") Z "))
    }

    /// The cases share one test, because the orphans of a process are shared by all its threads.
    #[test]
    fn one_threads_program_ends_without_harming_those_of_others() {
        for slow_orphans in [Orphans::Kill, Orphans::Keep] {
            let folder = tempfile::tempdir().unwrap();
            let folder = folder.path();
            let (quick_orphan, slow_orphan, mut direct_child) = std::thread::scope(|scope| {
                let quick = scope
                    .spawn(|| run_script(&format!("touch first; await second; {LEAVE_ORPHAN}"), folder, Orphans::Kill));
                while !folder.join("first").exists() {
                    std::thread::sleep(TICK);
                }
                let direct_child = Command::new("sleep").arg("60").spawn().unwrap();
                let slow = scope
                    .spawn(|| run_script(&format!("{LEAVE_ORPHAN} touch second; await third"), folder, slow_orphans));
                let quick_orphan = quick.join().unwrap();
                std::fs::write(folder.join("third"), "").unwrap();
                (quick_orphan, slow.join().unwrap(), direct_child)
            });
            assert_eq!(direct_child.try_wait().unwrap(), None);
            direct_child.kill().unwrap();
            direct_child.wait().unwrap();
            for orphan in [slow_orphan, quick_orphan] {
                assert_eq!(is_running(&orphan), slow_orphans == Orphans::Keep);
                if slow_orphans == Orphans::Keep {
                    let pid = rustix::process::Pid::from_raw(orphan.trim().parse().unwrap()).unwrap();
                    rustix::process::kill_process(pid, rustix::process::Signal::KILL).unwrap();
                }
            }
        }
    }
}
