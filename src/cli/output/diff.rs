//! Prints changes as a unified diff, which `git apply` and `patch -p1` take.
//!
//! The diff has no `diff --git` lines. With them, git takes names from the top of the work tree, and in
//! any other folder skips the files without a word.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use similar::{ChangeTag, DiffableStr, TextDiff};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::system::{Disk, FileChange, FileSystem, print_stderr, print_text, progress, stdout_takes_colour};

/// After this long, the search for the shortest diff stops. The diff is still correct.
const DIFF_TIMEOUT: Duration = Duration::from_secs(2);
const MAX_LINES: usize = 6_000_000;

const HIDDEN: &str = "<hidden>";
/// `git apply` and `patch` refuse a hunk with this line, which keeps them from writing `<hidden>` into a file.
const NOT_A_PATCH: &str = "! values are hidden here; leave out --check for a diff that applies\n";

/// The bytes of a change's two texts that are not to be shown, in order of their starts.
#[derive(Default)]
pub struct Secrets {
    pub old: Vec<Range<usize>>,
    pub new: Vec<Range<usize>>,
}

/// Prints a diff that applies.
pub fn print(changes: &[FileChange]) -> Result<()> {
    print_redacted(changes, &[])
}

/// Prints a diff with `<hidden>` in place of secret values. `secrets` has one entry for each change, or none at all.
pub fn print_redacted(changes: &[FileChange], secrets: &[Secrets]) -> Result<()> {
    let is_long = |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).count() > MAX_LINES;
    if let Some(long) = changes.iter().find(|it| it.old.into_iter().chain(it.new.as_deref()).any(is_long)) {
        let message = format!("{} goes past the limit of {MAX_LINES} lines for --diff", long.name);
        return Err(Diagnostic::new(Code::SizeLimit, message).hint("use --check with --explain"));
    }
    Ok(print_text(&progress::during("comparing", || format_all(changes, secrets)))?)
}

fn format_all(changes: &[FileChange], secrets: &[Secrets]) -> String {
    let cwd = Disk.canonicalize(Path::new(".")).unwrap_or_default();
    let base = base_folder(changes, &cwd);
    if base != cwd {
        let note = format!("note: a file lies outside this folder, so the diff is to be applied in {base:?}");
        print_stderr([note]);
    }
    let is_coloured = stdout_takes_colour();
    let mut out = String::new();
    for (index, change) in changes.iter().enumerate() {
        let text = format_file(change, secrets.get(index).unwrap_or(&Secrets::default()), &base);
        for (number, line) in text.split_inclusive('\n').enumerate() {
            match colour(number, line).filter(|_| is_coloured) {
                Some(code) => out.extend(["\x1b[", code, "m", line.trim_end_matches(['\r', '\n']), "\x1b[0m\n"]),
                None => out.push_str(line),
            }
        }
    }
    out
}

/// Returns the folder that the diff's names start from. A name cannot have `..`, so for files outside the
/// working directory this is the top of their work tree, or else the nearest folder that holds them all.
fn base_folder(changes: &[FileChange], cwd: &Path) -> PathBuf {
    let mut files = changes.iter().map(|change| &change.path).filter(|path| path.is_absolute());
    let all = files.clone();
    let holds_all = |folder: &&Path| all.clone().all(|path| path.starts_with(folder));
    let Some(first) = files.next().filter(|_| !holds_all(&cwd)) else { return cwd.into() };
    let work_tree = first.ancestors().filter(holds_all).find(|folder| Disk.exists(&folder.join(".git")));
    work_tree.or_else(|| cwd.ancestors().find(holds_all)).unwrap_or(cwd).into()
}

fn format_file(change: &FileChange, secrets: &Secrets, base: &Path) -> String {
    let old = change.old;
    let new = change.new.as_deref();
    let name = change.path.strip_prefix(base).unwrap_or(&change.path);
    let header = |side, text: Option<&str>| text.map_or_else(|| "/dev/null".into(), |_| header_name(side, name));
    let diff = TextDiff::configure().timeout(DIFF_TIMEOUT).diff_lines(old.unwrap_or(""), new.unwrap_or(""));
    if secrets.old.is_empty() && secrets.new.is_empty() {
        return diff.unified_diff().header(&header('a', old), &header('b', new)).to_string();
    }
    let (old_cuts, new_cuts) =
        (hidden_from(old.unwrap_or(""), &secrets.old), hidden_from(new.unwrap_or(""), &secrets.new));
    let mut out = format!("--- {}\n+++ {}\n", header('a', old), header('b', new));
    for hunk in diff.unified_diff().iter_hunks() {
        let mut lines = String::new();
        let mut hides_added = false;
        let mut hides_other = false;
        for line in hunk.iter_changes() {
            let sides = [(&old_cuts, line.old_index()), (&new_cuts, line.new_index())];
            let Some(cut) = sides.into_iter().filter_map(|(cuts, index)| *cuts.get(index?)?).min() else {
                let end = if line.missing_newline() { "\n\\ No newline at end of file\n" } else { "" };
                lines += &format!("{}{}{end}", line.tag(), line.value());
                continue;
            };
            let shown = line.value().get(..cut).unwrap_or_default();
            lines += &format!("{}{shown}{}{HIDDEN}\n", line.tag(), if shown.ends_with('#') { " " } else { "" });
            hides_added |= line.tag() == ChangeTag::Insert;
            hides_other |= line.tag() != ChangeTag::Insert;
        }
        // A hidden context or removed line does not match the file, so such a hunk fails without the marker.
        out += &format!("{}\n{}{lines}", hunk.header(), if hides_added && !hides_other { NOT_A_PATCH } else { "" });
    }
    out
}

/// Returns for each line the offset from which it is hidden, or none if it has nothing secret.
fn hidden_from(text: &str, secrets: &[Range<usize>]) -> Vec<Option<usize>> {
    let mut secrets = secrets.iter().peekable();
    let mut start = 0;
    let mut cuts = Vec::new();
    for line in text.tokenize_lines() {
        while secrets.next_if(|secret| secret.end <= start).is_some() {}
        let indent = line.len() - line.trim_start().len();
        let cut = secrets.peek().map(|secret| secret.start.saturating_sub(start).max(indent));
        cuts.push(cut.filter(|&cut| cut < line.trim_end().len()));
        start += line.len();
    }
    cuts
}

/// Formats a file's name for a `---` or `+++` line: bare where that is safe, or else quoted as in C.
fn header_name(side: char, name: &Path) -> String {
    let needs_escape = |c: char| c.is_control() || c == '"' || c == '\\';
    if let Some(name) = name.to_str().filter(|name| !name.contains(needs_escape) && !name.ends_with(' ')) {
        // A tab tells `patch` where a name with spaces ends.
        return format!("{side}/{name}{}", if name.contains(' ') { "\t" } else { "" });
    }
    let escaped = name.as_os_str().as_encoded_bytes().iter().map(|&byte| match char::from(byte) {
        c if c.is_ascii() && !needs_escape(c) => c.into(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{side}/{}\"", escaped.collect::<String>())
}

/// Returns the ANSI colour code for a line of one file's diff, counted from 0.
fn colour(number: usize, line: &str) -> Option<&'static str> {
    match line.as_bytes().first()? {
        _ if number < 2 => Some("1"),
        b'@' => Some("36"),
        b'-' => Some("31"),
        b'+' => Some("32"),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_file_is_compared_with_dev_null() {
        let change = FileChange { name: String::new(), path: "/p/a b".into(), old: None, new: Some("a\n".into()) };
        assert_eq!(
            format_file(&change, &Secrets::default(), Path::new("/p")),
            "--- /dev/null\n+++ b/a b\t\n@@ -0,0 +1 @@\n+a\n"
        );
    }
}
