//! Runs one program to its end, within limits of time and output. Nothing that it starts in its
//! process group is left running.

use std::io::{self, Read, Write};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, SyncSender};
use std::time::{Duration, Instant};

use super::signals;

/// After this long, the user is told what is running.
const SLOW: Duration = Duration::from_secs(1);
/// Once a program has exited, how long its children may go without adding to its stdout.
const GRACE: Duration = Duration::from_secs(1);
/// How often the clock and signals are looked at.
const TICK: Duration = Duration::from_millis(20);
/// Of a longer stderr, the end is kept.
const KEPT_STDERR: usize = 64 << 10;

pub struct Limits {
    pub time: Duration,
    /// In bytes, for stdout and stderr together.
    pub output: usize,
    /// A signal to Inlay ends the program, unless it is there to clean up.
    pub heeds_signals: bool,
}

pub enum End {
    Exited(ExitStatus),
    TimedOut,
    Overflowed,
    Interrupted,
}

pub struct Outcome {
    pub end: End,
    pub stdout: Vec<u8>,
    pub stderr: Vec<u8>,
}

enum Event {
    Stdout(Vec<u8>),
    Stderr(Vec<u8>),
}

/// Call it within [`signals::deferring`]. `on_slow` is called once at most.
pub fn run(command: &mut Command, input: String, limits: &Limits, on_slow: &dyn Fn()) -> io::Result<Outcome> {
    let mut child = Group::spawn(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()))?;
    let (sender, events) = mpsc::sync_channel(16);
    // No thread is waited for, since a process that has left the group may hold its pipe for ever.
    if let Some(mut stdin) = child.0.stdin.take() {
        std::thread::Builder::new().spawn(move || stdin.write_all(input.as_bytes()))?;
    }
    forward(child.0.stdout.take(), sender.clone(), Event::Stdout)?;
    forward(child.0.stderr.take(), sender, Event::Stderr)?;

    let (mut stdout, mut stderr, mut printed) = (Vec::new(), Vec::new(), 0usize);
    let (started, mut on_slow, mut exited, mut pause) =
        (Instant::now(), Some(on_slow), None::<Instant>, Duration::from_micros(50));
    let end = loop {
        let (mut is_drained, mut is_quiet) = (false, false);
        match events.recv_timeout(TICK) {
            Ok(Event::Stdout(bytes)) => {
                printed += bytes.len();
                stdout.extend(bytes);
                exited = exited.map(|_| Instant::now());
            }
            Ok(Event::Stderr(bytes)) => {
                printed += bytes.len();
                stderr.extend(bytes);
                stderr.drain(..stderr.len().saturating_sub(KEPT_STDERR));
            }
            Err(mpsc::RecvTimeoutError::Disconnected) => is_drained = true,
            Err(mpsc::RecvTimeoutError::Timeout) => is_quiet = true,
        }
        if exited.is_none() && child.has_exited()? {
            exited = Some(Instant::now());
        }
        // While other events come, some of stdout may still wait behind them.
        let grace = if is_quiet { GRACE } else { 2 * GRACE };
        match () {
            () if limits.heeds_signals && signals::is_pending() => break End::Interrupted,
            () if printed > limits.output => break End::Overflowed,
            () if exited.is_some_and(|at| is_drained || at.elapsed() > grace) => break End::Exited(child.end()?),
            () if exited.unwrap_or_else(Instant::now) - started > limits.time => break End::TimedOut,
            () if is_drained => {
                std::thread::sleep(pause);
                pause = TICK.min(2 * pause);
            }
            () => {}
        }
        if let Some(on_slow) = on_slow.take_if(|_| started.elapsed() > SLOW) {
            on_slow();
        }
    };
    Ok(Outcome { end, stdout, stderr })
}

fn forward(
    pipe: Option<impl Read + Send + 'static>,
    sender: SyncSender<Event>,
    event: fn(Vec<u8>) -> Event,
) -> io::Result<()> {
    let Some(mut pipe) = pipe else { return Ok(()) };
    let mut buffer = vec![0; 64 << 10];
    let work = move || loop {
        match pipe.read(&mut buffer) {
            Ok(length @ 1..) if sender.send(event(buffer[..length].to_vec())).is_ok() => {}
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => break,
        }
    };
    std::thread::Builder::new().spawn(work).map(drop)
}

/// A child with all that it starts, and whether it has been ended. Dropping it ends it.
struct Group(Child, bool);

impl Group {
    fn spawn(command: &mut Command) -> io::Result<Self> {
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(command, 0);
        Ok(Self(command.spawn()?, false))
    }

    /// The child is not reaped, so that its number cannot pass to another group before it is killed.
    #[cfg(unix)]
    fn has_exited(&mut self) -> io::Result<bool> {
        use rustix::process::{Pid, WaitId, WaitIdOptions, waitid};
        let options = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
        Ok(waitid(WaitId::Pid(Pid::from_child(&self.0)), options)?.is_some())
    }

    #[cfg(not(unix))]
    fn has_exited(&mut self) -> io::Result<bool> {
        Ok(self.0.try_wait()?.is_some())
    }

    fn end(&mut self) -> io::Result<ExitStatus> {
        if !std::mem::replace(&mut self.1, true) {
            #[cfg(unix)]
            let _ = rustix::process::kill_process_group(
                rustix::process::Pid::from_child(&self.0),
                rustix::process::Signal::KILL,
            );
            let _ = self.0.kill();
        }
        self.0.wait()
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = self.end();
    }
}
