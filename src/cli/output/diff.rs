//! Changes as a unified diff, which `git apply` and `patch -p1` take.
//!
//! It has no `diff --git` lines. With them, git takes names from the top of the work tree, and in
//! any other folder skips the files without a word.

use std::io::IsTerminal;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::time::Duration;

use similar::{ChangeTag, DiffableStr, TextDiff};

use crate::diagnostic::{Code, Diagnostic, Result};
use crate::system::{Change, Disk, FileSystem, env_var, print_stderr, print_text, progress};

/// After this, a diff is still right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(2);
const MAX_LINES: usize = 6_000_000;

const HIDDEN: &str = "<hidden>";
/// Both programs refuse a hunk with this line, which keeps them from writing `<hidden>` into a file.
const NOT_A_PATCH: &str = "! values are hidden here; leave out --check for a diff that applies\n";

/// The bytes of a change's two texts that are not to be shown, in order of their starts.
#[derive(Default)]
pub(in crate::cli) struct Secrets {
    pub old: Vec<Range<usize>>,
    pub new: Vec<Range<usize>>,
}

pub(in crate::cli) fn print(changes: &[Change]) -> Result<()> {
    print_hiding(changes, &[])
}

/// `secrets` has one entry for each change, or none at all.
pub(in crate::cli) fn print_hiding(changes: &[Change], secrets: &[Secrets]) -> Result<()> {
    let is_long = |text: &str| memchr::memchr_iter(b'\n', text.as_bytes()).count() > MAX_LINES;
    if let Some(long) = changes.iter().find(|it| it.old.into_iter().chain(it.new.as_deref()).any(is_long)) {
        let message = format!("{} goes past the limit of {MAX_LINES} lines for --diff", long.name);
        return Err(Diagnostic::new(Code::SizeLimit, message).hint("use --check with --explain"));
    }
    Ok(print_text(&progress::during("comparing", || text(changes, secrets)))?)
}

fn text(changes: &[Change], secrets: &[Secrets]) -> String {
    let here = Disk.canonicalize(Path::new(".")).unwrap_or_default();
    let base = base(changes, &here);
    if base != here {
        let note = format!("note: a file lies outside this folder, so the diff is to be applied in {base:?}");
        print_stderr([note]);
    }
    let is_coloured = std::io::stdout().is_terminal() && env_var("NO_COLOR").is_none_or(|value| value.is_empty());
    let mut out = String::new();
    for (index, change) in changes.iter().enumerate() {
        let text = of_file(change, secrets.get(index).unwrap_or(&Secrets::default()), &base);
        for (number, line) in text.split_inclusive('\n').enumerate() {
            match colour(number, line).filter(|_| is_coloured) {
                Some(code) => out.extend(["\x1b[", code, "m", line.trim_end_matches(['\r', '\n']), "\x1b[0m\n"]),
                None => out.push_str(line),
            }
        }
    }
    out
}

/// The folder that names start from. Neither program takes a name with `..`, so for files outside
/// the working directory it is the top of their work tree, or else the nearest that holds them all.
fn base(changes: &[Change], here: &Path) -> PathBuf {
    let mut files = changes.iter().map(|change| &change.path).filter(|path| path.is_absolute());
    let all = files.clone();
    let holds_all = |folder: &&Path| all.clone().all(|path| path.starts_with(folder));
    let Some(first) = files.next().filter(|_| !holds_all(&here)) else { return here.into() };
    let work_tree = first.ancestors().filter(holds_all).find(|folder| Disk.exists(&folder.join(".git")));
    work_tree.or_else(|| here.ancestors().find(holds_all)).unwrap_or(here).into()
}

fn of_file(change: &Change, secrets: &Secrets, base: &Path) -> String {
    let (old, new) = (change.old, change.new.as_deref());
    let name = change.path.strip_prefix(base).unwrap_or(&change.path);
    let header = |side, text: Option<&str>| text.map_or_else(|| "/dev/null".into(), |_| spelt(side, name));
    let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(old.unwrap_or(""), new.unwrap_or(""));
    if secrets.old.is_empty() && secrets.new.is_empty() {
        return diff.unified_diff().header(&header('a', old), &header('b', new)).to_string();
    }
    let (old_cuts, new_cuts) = (cuts(old.unwrap_or(""), &secrets.old), cuts(new.unwrap_or(""), &secrets.new));
    let mut out = format!("--- {}\n+++ {}\n", header('a', old), header('b', new));
    for hunk in diff.unified_diff().iter_hunks() {
        let (mut lines, mut hides_added, mut hides_other) = (String::new(), false, false);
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
        // A hidden line that must be found in the file stops the hunk by itself.
        out += &format!("{}\n{}{lines}", hunk.header(), if hides_added && !hides_other { NOT_A_PATCH } else { "" });
    }
    out
}

/// For each line with something secret on it, the offset from which the rest of the line is hidden.
fn cuts(text: &str, secrets: &[Range<usize>]) -> Vec<Option<usize>> {
    let (mut secrets, mut start, mut cuts) = (secrets.iter().peekable(), 0, Vec::new());
    for line in text.tokenize_lines() {
        while secrets.next_if(|secret| secret.end <= start).is_some() {}
        let indent = line.len() - line.trim_start().len();
        let cut = secrets.peek().map(|secret| secret.start.saturating_sub(start).max(indent));
        cuts.push(cut.filter(|&cut| cut < line.trim_end().len()));
        start += line.len();
    }
    cuts
}

/// A name as a header has it: bare where that is safe, or else quoted as in C.
fn spelt(side: char, name: &Path) -> String {
    let is_odd = |c: char| c.is_control() || c == '"' || c == '\\';
    if let Some(name) = name.to_str().filter(|name| !name.contains(is_odd) && !name.ends_with(' ')) {
        // A tab tells `patch` where a name with spaces ends.
        return format!("{side}/{name}{}", if name.contains(' ') { "\t" } else { "" });
    }
    let escaped = name.as_os_str().as_encoded_bytes().iter().map(|&byte| match char::from(byte) {
        c if c.is_ascii() && !is_odd(c) => c.into(),
        _ => format!("\\{byte:03o}"),
    });
    format!("\"{side}/{}\"", escaped.collect::<String>())
}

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
    fn a_new_file_comes_from_nothing() {
        let change = Change { name: String::new(), path: "/p/a b".into(), old: None, new: Some("a\n".into()) };
        assert_eq!(
            of_file(&change, &Secrets::default(), Path::new("/p")),
            "--- /dev/null\n+++ b/a b\t\n@@ -0,0 +1 @@\n+a\n"
        );
    }
}
