//! Running the binaries as a user would. Each test binary uses a part of this.
#![allow(dead_code)]

pub mod external;
pub mod pages;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde::Deserialize;
pub use serde_yaml::Value;

pub fn project() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub fn bin_dir() -> &'static Path {
    Path::new(env!("CARGO_BIN_EXE_inlay")).parent().unwrap()
}

/// A path in the public test data. Missing data fails the test.
pub fn shared(path: &str) -> PathBuf {
    let path = project().join("../shared").join(path);
    assert!(path.exists(), "{} is missing", path.display());
    path
}

pub fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.as_ref().display()))
}

/// Every file under `folder`, in order.
pub fn files_under(folder: impl AsRef<Path>) -> Vec<PathBuf> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).sort_by_file_name(Ord::cmp).build();
    walk.map(|entry| entry.unwrap().into_path()).filter(|path| path.is_file()).collect()
}

#[derive(Debug)]
pub struct Outcome {
    /// None if a signal ended it.
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Outcome {
    /// Insists on exit status 0.
    #[track_caller]
    pub fn ok(self) -> Self {
        assert_eq!(self.status, Some(0), "{}{}", self.stderr, self.stdout);
        self
    }

    /// Insists on exit status 1, and on each of `texts` in stderr.
    #[track_caller]
    pub fn fails_with(self, texts: &[&str]) -> Self {
        assert_eq!(self.status, Some(1), "{}", self.stderr);
        for text in texts {
            assert!(self.stderr.contains(text), "{text:?} is not in: {}", self.stderr);
        }
        self
    }
}

/// One of our binaries, or any other program. Ours come first on its `PATH`.
pub fn command(program: &str) -> Command {
    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let path = std::env::join_paths([bin_dir().into()].into_iter().chain(std::env::split_paths(&inherited))).unwrap();
    let mut command = Command::new(program);
    command.env("PATH", path).env_remove("INLAY_STRICT").env_remove("INLAY_LOG").env_remove("INLAY_ROOT");
    command.env_remove("INLAY_WORK_LIMIT");
    // A step that unexpectedly needs a container must fail, not pull an image.
    if env!("CARGO_CRATE_NAME") != "e2e" {
        command.env("KRM_FN_RUNTIME", "false");
    }
    command
}

pub fn run(command: &mut Command, stdin: impl AsRef<[u8]>) -> Outcome {
    let piped = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = piped.spawn().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let (mut pipe, input) = (child.stdin.take().unwrap(), stdin.as_ref());
    let output = std::thread::scope(|scope| {
        // A program may exit without reading it all.
        scope.spawn(move || pipe.write_all(input));
        child.wait_with_output().unwrap()
    });
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    Outcome { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}

/// Wraps documents that `---` lines separate, and a config, comments and all.
pub fn resource_list(documents: &str, config: &str) -> String {
    let indent = |text: &str| -> String {
        text.lines().map(|line| if line.is_empty() { "\n".into() } else { format!("  {line}\n") }).collect()
    };
    let documents = format!("\n{documents}");
    let items = documents.split("\n---\n").map(|text| text.trim_start_matches('\n')).filter(|text| !text.is_empty());
    let items: String = items.map(|text| format!("-{}", &indent(text)[1..])).collect();
    let config = if config.is_empty() { String::new() } else { format!("functionConfig:\n{}", indent(config)) };
    format!("apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n{items}{config}")
}

/// Runs a function on documents.
pub fn call(function: &str, documents: &str, config: &str) -> Outcome {
    run(&mut command(function), resource_list(documents, config))
}

/// The documents of a stream as another parser reads them, less the empty ones.
pub fn documents(text: &str) -> Vec<Value> {
    let all = serde_yaml::Deserializer::from_str(text).map(|document| Value::deserialize(document).unwrap());
    all.filter(|document| !document.is_null()).collect()
}

pub fn diff(old: &str, new: &str) -> String {
    similar::TextDiff::from_lines(old, new).unified_diff().context_radius(2).to_string()
}

/// Returns the shell command that caps a script's memory. macOS has no such cap.
pub fn cap_memory(kilobytes: usize) -> String {
    if cfg!(target_os = "linux") { format!("ulimit -v {kilobytes}") } else { "true".into() }
}

/// A scratch folder.
pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        // On macOS the temporary folder is reached through a link, and messages name real paths.
        let parent = std::env::temp_dir().canonicalize().unwrap();
        Self(tempfile::Builder::new().prefix("inlay").tempdir_in(parent).unwrap())
    }

    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self::new();
        for (name, text) in files {
            sandbox.write(name, text);
        }
        sandbox
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn write(&self, name: impl AsRef<Path>, text: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }

    pub fn read(&self, name: impl AsRef<Path>) -> String {
        read(self.path().join(name))
    }

    /// Copies the files under `from` into the folder `to`.
    pub fn copy(&self, from: &Path, to: &str) {
        for file in files_under(from) {
            self.write(Path::new(to).join(file.strip_prefix(from).unwrap()), std::fs::read(&file).unwrap());
        }
    }

    /// Runs a bash script here.
    pub fn sh(&self, script: &str) -> Outcome {
        run(command("bash").args(["-eo", "pipefail", "-c", script]).current_dir(self.path()), "")
    }
}
