//! The paths in git's index, whose format `gitformat-index(5)` gives: versions 2 to 4, split or sparse.

use std::io;
use std::path::Path;

use super::config::Config;
use crate::system::FileSystem;

/// An entry starts with ten 32-bit numbers from `stat`.
const STAT_LENGTH: usize = 40;
const HAS_MORE_FLAGS: u8 = 0x40;

/// The paths that git tracks.
pub(super) struct Index {
    /// The paths, sorted. A folder of a sparse index ends with a slash.
    paths: Vec<Vec<u8>>,
    ignores_case: bool,
}

impl Index {
    pub fn read(fs: &dyn FileSystem, git_dir: &Path, config: &Config) -> io::Result<Self> {
        let damaged = || io::Error::other("it is damaged, or in a format that inlay does not know");
        let hash_length = if config.uses_sha256 { 32 } else { 20 };
        let mut paths = Vec::new();
        // A new repository has no index until a file is added.
        if let Some(bytes) = fs.read_if_present(&git_dir.join("index"))? {
            let file = parse(&bytes, hash_length).ok_or_else(damaged)?;
            paths = file.paths;
            if let Some((hash, deletions)) = file.link {
                let hash: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
                let shared = fs.read_if_present(&git_dir.join(format!("sharedindex.{hash}")))?.ok_or_else(damaged)?;
                let mut shared = parse(&shared, hash_length).ok_or_else(damaged)?.paths;
                clear_deleted(&mut shared, deletions).ok_or_else(damaged)?;
                paths.append(&mut shared);
            }
        }
        if config.ignores_case {
            for path in &mut paths {
                path.make_ascii_lowercase();
            }
        }
        paths.sort();
        Ok(Self { paths, ignores_case: config.ignores_case })
    }

    /// Whether the path is in the index, holds a path that is, or lies in one of its sparse folders.
    pub fn tracks(&self, mut path: Vec<u8>) -> bool {
        if self.ignores_case {
            path.make_ascii_lowercase();
        }
        let has = |path: &[u8]| self.paths.binary_search_by(|known| known[..].cmp(path)).is_ok();
        if has(&path) || memchr::memchr_iter(b'/', &path).any(|slash| has(&path[..=slash])) {
            return true;
        }
        path.push(b'/');
        let next = self.paths.partition_point(|known| *known < path);
        self.paths.get(next).is_some_and(|known| known.starts_with(&path))
    }
}

struct IndexFile<'b> {
    paths: Vec<Vec<u8>>,
    /// A split index has the hash of its shared part, and a bitmap of the entries that are deleted from that.
    link: Option<(&'b [u8], &'b [u8])>,
}

fn parse(bytes: &[u8], hash_length: usize) -> Option<IndexFile<'_>> {
    // The file ends with its checksum.
    let mut rest = bytes.get(..bytes.len().checked_sub(hash_length)?)?.strip_prefix(b"DIRC")?;
    let version = take_u32(&mut rest).filter(|version| (2..=4).contains(version))?;
    let mut file = IndexFile { paths: Vec::new(), link: None };
    for _ in 0..take_u32(&mut rest)? {
        let start = rest.len();
        let flags = rest.split_off(..STAT_LENGTH + hash_length + 2)?[STAT_LENGTH + hash_length];
        if flags & HAS_MORE_FLAGS != 0 {
            rest.split_off(..2)?;
        }
        let mut path = Vec::new();
        if version == 4 {
            // Version 4 gives a path as the one before, less some bytes, and a new ending.
            path = file.paths.last().cloned().unwrap_or_default();
            path.truncate(path.len().checked_sub(take_varint(&mut rest)?)?);
        }
        path.extend(rest.split_off(..memchr::memchr(0, rest)?)?);
        let padding = if version == 4 { 1 } else { 8 - (start - rest.len()) % 8 };
        rest.split_off(..padding)?;
        file.paths.push(path);
    }
    while !rest.is_empty() {
        let (name, length) = (rest.split_off(..4)?, take_u32(&mut rest)?);
        let data = rest.split_off(..length)?;
        if name == b"link" {
            file.link =
                Some(data.split_at_checked(hash_length)?).filter(|(hash, _)| hash.iter().any(|&byte| byte != 0));
        } else if name != b"sdir" && !name[0].is_ascii_uppercase() {
            // A reader may pass over an extension only if its name starts with a capital.
            return None;
        }
    }
    Some(file)
}

/// Empties the paths whose bits are set in an EWAH bitmap. That is a list of 64-bit words, in which
/// each marker word gives a run of equal words and then a number of literal ones.
fn clear_deleted(paths: &mut [Vec<u8>], mut bitmap: &[u8]) -> Option<()> {
    if bitmap.is_empty() {
        return Some(());
    }
    let (_bit_count, word_count) = (take_u32(&mut bitmap)?, take_u32(&mut bitmap)?);
    let mut words = bitmap.as_chunks().0.get(..word_count)?.iter().map(|&word| u64::from_be_bytes(word));
    let mut groups = paths.chunks_mut(64);
    while let Some(marker) = words.next() {
        let run = std::iter::repeat_n(if marker & 1 == 1 { u64::MAX } else { 0 }, (marker >> 1) as u32 as usize);
        for word in run.chain(words.by_ref().take((marker >> 33) as usize)) {
            for (bit, path) in groups.next().unwrap_or_default().iter_mut().enumerate() {
                if word >> bit & 1 == 1 {
                    path.clear();
                }
            }
        }
    }
    Some(())
}

fn take_u32(rest: &mut &[u8]) -> Option<usize> {
    Some(u32::from_be_bytes(rest.split_off(..4)?.try_into().ok()?) as usize)
}

/// Reads a number in git's offset encoding: seven bits a byte, and one added for each byte that continues.
fn take_varint(rest: &mut &[u8]) -> Option<usize> {
    let mut number = 0usize;
    loop {
        let byte = *rest.split_off_first()?;
        number = number.checked_mul(128)? | usize::from(byte & 0x7f);
        if byte & 0x80 == 0 {
            return Some(number);
        }
        number = number.checked_add(1)?;
    }
}
