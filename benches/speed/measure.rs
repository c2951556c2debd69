//! Runs and times whole processes.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

pub struct Program {
    path: PathBuf,
    arguments: Vec<String>,
    stdin: Option<PathBuf>,
}

impl Program {
    pub fn ours(binary: &str, arguments: &[&str]) -> Self {
        Self::at(Path::new(env!("CARGO_BIN_EXE_inlay")).with_file_name(binary), arguments)
    }

    /// Finds another program on the PATH now, so that no timed run pays for the search.
    pub fn other(name: &str, arguments: &[&str]) -> Self {
        let folders = std::env::var_os("PATH").unwrap_or_default();
        let found = std::env::split_paths(&folders).map(|folder| folder.join(name)).find(|path| path.is_file());
        Self::at(found.unwrap_or_else(|| panic!("{name} is not on the PATH")), arguments)
    }

    fn at(path: PathBuf, arguments: &[&str]) -> Self {
        Self { path, arguments: arguments.iter().map(ToString::to_string).collect(), stdin: None }
    }

    pub fn reading(self, folder: &Path, name: &str, text: &str) -> Self {
        std::fs::write(folder.join(name), text).unwrap();
        Self { stdin: Some(folder.join(name)), ..self }
    }

    pub fn reading_as(self, other: &Self) -> Self {
        Self { stdin: other.stdin.clone(), ..self }
    }

    pub fn input_size(&self) -> f64 {
        self.stdin.as_ref().map_or(0, |path| path.metadata().unwrap().len()) as f64
    }

    fn command(&self) -> Command {
        let mut command = Command::new(&self.path);
        // Cargo sets this, and the loader would search each of its folders for every library.
        command.env_remove("LD_LIBRARY_PATH");
        command
            .args(&self.arguments)
            .stdin(self.stdin.as_ref().map_or(Stdio::null(), |path| File::open(path).unwrap().into()));
        command
    }

    pub fn output(&self) -> String {
        let output = self.command().output().unwrap();
        assert!(output.status.success(), "{}: {}", self.path.display(), String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Returns the time from start to exit, with the output thrown away.
    pub fn seconds(&self) -> f64 {
        let mut command = self.command();
        command.stdout(Stdio::null()).stderr(Stdio::null());
        let started = Instant::now();
        assert!(command.status().unwrap().success());
        started.elapsed().as_secs_f64()
    }

    /// Returns the largest resident set, in bytes.
    pub fn peak_memory(&self) -> f64 {
        let timed = Self::other("time", &["-f", "%M", self.path.to_str().unwrap()]).reading_as(self);
        let stderr = timed.command().args(&self.arguments).stdout(Stdio::null()).output().unwrap().stderr;
        String::from_utf8(stderr).unwrap().lines().last().unwrap().parse::<f64>().unwrap() * 1024.0
    }
}

/// Returns each program's median time. The programs take turns, each with its number of runs in a round,
/// so that a busy spell of the machine slows all of them.
pub fn medians<const N: usize>(programs: [(&Program, usize); N], rounds: usize) -> [f64; N] {
    let mut times = [const { Vec::new() }; N];
    for _ in 0..rounds {
        for ((program, runs), times) in programs.iter().zip(&mut times) {
            times.extend((0..*runs).map(|_| program.seconds()));
        }
    }
    times.map(median)
}

pub fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

pub fn milliseconds(seconds: f64) -> String {
    let decimals = if seconds < 0.002 { 2 } else { usize::from(seconds < 0.1) };
    format!("{:.decimals$} ms", seconds * 1e3)
}
