//! Reads the objects of a git repository through one long-lived `git cat-file --batch`.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Stdio};
use std::sync::{Mutex, PoisonError};

use super::FileType;
use crate::system::MAX_INPUT;
use crate::system::process::git;

/// One entry of a git tree.
#[derive(Clone)]
pub struct TreeEntry {
    pub file_type: FileType,
    /// The object's hash in hex. For a submodule it is a commit of another repository.
    pub hash: String,
    pub is_submodule: bool,
}

/// The objects of one repository. Several threads may read them.
pub struct GitObjects(Mutex<BatchProcess>);

struct BatchProcess {
    child: Child,
    stdout: BufReader<ChildStdout>,
    has_failed_read: bool,
}

impl GitObjects {
    /// Opens the repository that holds `folder`. With `may_fetch`, a partial clone fetches the objects that it lacks.
    pub fn open(folder: &Path, may_fetch: bool) -> io::Result<Self> {
        let mut command = git(folder, ["cat-file", "--batch"]);
        if !may_fetch {
            command.env("GIT_NO_LAZY_FETCH", "1");
        }
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let stdout = BufReader::new(child.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        Ok(Self(Mutex::new(BatchProcess { child, stdout, has_failed_read: false })))
    }

    /// Returns the content of the object that `name` resolves to, unless it has more than `limit` bytes.
    pub fn read(&self, name: &str, limit: usize) -> io::Result<Vec<u8>> {
        let mut process = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (_, size) = process.request(name).inspect_err(|_| process.has_failed_read = true)?;
        process.content(size, limit)
    }

    /// Whether git has lacked an object that [`Self::read`] asked for.
    pub fn has_failed_read(&self) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).has_failed_read
    }

    /// Returns the hash of the object that a user's revision resolves to.
    pub fn hash(&self, name: &str) -> Option<String> {
        // A line break would end the request, and start another.
        if name.contains(char::is_control) {
            return None;
        }
        let mut process = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (hash, size) = process.request(name).ok()?;
        process.content(size, MAX_INPUT).ok().map(|_| hash)
    }

    /// Returns the entries of a tree, or of a commit's tree, by name.
    pub fn tree(&self, hash: &str) -> io::Result<BTreeMap<OsString, TreeEntry>> {
        let bytes = self.read(&format!("{hash}^{{tree}}"), MAX_INPUT)?;
        parse_tree(&bytes, hash.len() / 2).ok_or_else(|| io::Error::other("git gave a malformed tree"))
    }
}

impl BatchProcess {
    /// Asks for an object, and returns its hash and its size. Its content must be read next.
    fn request(&mut self, name: &str) -> io::Result<(String, usize)> {
        self.child.stdin.as_mut().ok_or(io::ErrorKind::BrokenPipe)?.write_all(format!("{name}\n").as_bytes())?;
        let mut header = String::new();
        self.stdout.read_line(&mut header)?;
        // The answer for an unknown name ends in a word.
        let mut words = header.split_whitespace().map(String::from);
        let found = words.next().zip(words.next_back().and_then(|size| size.parse().ok()));
        found.ok_or_else(|| io::Error::other("git does not have it; in a partial clone, pass --fetch"))
    }

    fn content(&mut self, size: usize, limit: usize) -> io::Result<Vec<u8>> {
        let stdout = &mut self.stdout;
        // A line break follows the content. Both must be consumed, or the next header would be misread.
        if size > limit {
            io::copy(&mut stdout.take(size as u64 + 1), &mut io::sink())?;
            return Err(io::ErrorKind::FileTooLarge.into());
        }
        let mut bytes = vec![0; size + 1];
        stdout.read_exact(&mut bytes)?;
        bytes.pop();
        Ok(bytes)
    }
}

impl Drop for BatchProcess {
    fn drop(&mut self) {
        // Waiting closes git's stdin, which ends it.
        let _ = self.child.wait();
    }
}

/// Parses entries that each are a mode, a space, a name, a zero byte and a binary hash.
fn parse_tree(mut bytes: &[u8], hash_size: usize) -> Option<BTreeMap<OsString, TreeEntry>> {
    let mut entries = BTreeMap::new();
    while !bytes.is_empty() {
        let (head, rest) = bytes.split_at(memchr::memchr(0, bytes)?);
        let (hash, rest) = rest[1..].split_at_checked(hash_size)?;
        let head = String::from_utf8_lossy(head);
        let (mode, name) = head.split_once(' ')?;
        // git checks out no such name, and a copy of the folder must not be led elsewhere by one.
        if ["", ".", ".."].contains(&name) || name.contains(std::path::is_separator) {
            return None;
        }
        let mode = mode.trim_start_matches('0');
        let file_type = match mode {
            "40000" | "160000" => FileType::Directory,
            "120000" => FileType::Symlink,
            _ => FileType::File,
        };
        let hash = hash.iter().map(|byte| format!("{byte:02x}")).collect();
        entries.insert(name.into(), TreeEntry { file_type, hash, is_submodule: mode == "160000" });
        bytes = rest;
    }
    Some(entries)
}
