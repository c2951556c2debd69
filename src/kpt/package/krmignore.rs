//! A `.krmignore` as kpt reads it, which is not as git reads a `.gitignore`: a line with a slash inside
//! matches at any depth, a `!` line wins wherever it stands, and `**` is the same as `*`.

use std::path::Path;

use regex::Regex;

use crate::diagnostic::Result;
use crate::system::{FileSystem, cannot_read};

/// The rules of one `.krmignore` file.
#[derive(Default)]
pub(super) struct Krmignore {
    ignored: Vec<Rule>,
    /// The lines that start with `!`.
    kept: Vec<Rule>,
}

impl Krmignore {
    /// Reads the rules. A missing file ignores nothing.
    pub fn read(fs: &dyn FileSystem, file: &Path) -> Result<Self> {
        let bytes = fs.read_if_present(file).map_err(|error| cannot_read(&file.display().to_string(), &error))?;
        let mut rules = Self::default();
        for line in String::from_utf8_lossy(&bytes.unwrap_or_default()).trim_start_matches('\u{feff}').lines() {
            let line = line.trim_matches(' ');
            if let Some(pattern) = line.strip_prefix('!') {
                rules.kept.extend(Rule::parse(pattern));
            } else if !line.starts_with('#') {
                rules.ignored.extend(Rule::parse(if line.starts_with("\\#") { &line[1..] } else { line }));
            }
        }
        Ok(rules)
    }

    /// Whether the rules ignore `path`, which starts at the package's folder.
    pub fn ignores(&self, path: &Path, is_folder: bool) -> bool {
        let names: Vec<_> = path.iter().map(|name| name.to_string_lossy()).collect();
        let matches = |rule: &Rule| {
            let Some(extra) = names.len().checked_sub(rule.depth) else { return false };
            (is_folder || !rule.only_folders)
                && (extra == 0 || !rule.is_anchored)
                && rule.pattern.is_match(&names[extra..].join("/"))
        };
        self.ignored.iter().any(matches) && !self.kept.iter().any(matches)
    }
}

struct Rule {
    /// The pattern is compared with this many names at the end of a path.
    depth: usize,
    pattern: Regex,
    is_anchored: bool,
    only_folders: bool,
}

impl Rule {
    /// Parses one line. Returns none for a malformed pattern, which matches nothing under kpt.
    fn parse(line: &str) -> Option<Self> {
        let glob = line.trim_matches('/');
        // Without a wildcard, a backslash is an ordinary character.
        let regex = if glob.contains(['*', '?', '[']) { glob_to_regex(glob)? } else { regex::escape(glob) };
        Some(Self {
            depth: glob.split('/').count(),
            pattern: Regex::new(&format!("^{regex}$")).ok()?,
            is_anchored: line.starts_with('/'),
            only_folders: line.ends_with('/'),
        })
    }
}

/// Translates a pattern of Go's `filepath.Match`, in which only `^` negates a class.
fn glob_to_regex(glob: &str) -> Option<String> {
    let literal = |c: char| format!("\\x{{{:x}}}", u32::from(c));
    let mut chars = glob.chars().peekable();
    let mut regex = String::new();
    while let Some(c) = chars.next() {
        match c {
            '*' => regex += "[^/]*",
            '?' => regex += "[^/]",
            '\\' => regex += &literal(chars.next()?),
            '[' => {
                // No name holds a NUL, which keeps the class from being empty.
                regex += if chars.next_if_eq(&'^').is_some() { "[^\\x00" } else { "[\\x00" };
                loop {
                    let low = class_member(&mut chars)?;
                    let high = if chars.next_if_eq(&'-').is_some() { class_member(&mut chars)? } else { low };
                    if low <= high {
                        regex += &format!("{}-{}", literal(low), literal(high));
                    }
                    if chars.next_if_eq(&']').is_some() {
                        break;
                    }
                }
                regex.push(']');
            }
            _ => regex += &literal(c),
        }
    }
    Some(regex)
}

fn class_member(chars: &mut impl Iterator<Item = char>) -> Option<char> {
    match chars.next()? {
        '-' | ']' => None,
        '\\' => chars.next(),
        other => Some(other),
    }
}
