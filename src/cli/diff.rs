//! Changes as a unified diff, which `git apply` and `patch -p1` take.

use std::io::IsTerminal;
use std::time::Duration;

use similar::TextDiff;

use super::edit::Change;
use super::workspace::Input;

/// After this, a diff is still right, but may not be the shortest.
const PATIENCE: Duration = Duration::from_secs(2);

pub(super) fn render(changes: &[Change]) -> String {
    let is_coloured =
        std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
    let mut out = String::new();
    for Change { input, old, new } in changes {
        let name = name_in_diff(input);
        let to = if new.is_some() { format!("b/{name}") } else { "/dev/null".into() };
        // A tab tells `patch` where a name with spaces ends.
        let end = if name.contains(' ') { "\t" } else { "" };
        let diff = TextDiff::configure().timeout(PATIENCE).diff_lines(*old, new.as_deref().unwrap_or(""));
        let text = diff.unified_diff().header(&format!("a/{name}{end}"), &format!("{to}{end}")).to_string();
        for (number, line) in text.split_inclusive('\n').enumerate() {
            match colour(number, line).filter(|_| is_coloured) {
                Some(code) => out.extend(["\x1b[", code, "m", line.trim_end_matches(['\r', '\n']), "\x1b[0m\n"]),
                None => out.push_str(line),
            }
        }
    }
    out
}

/// From the working directory, with no link or `..`, which `git apply` refuses.
fn name_in_diff(input: &Input) -> String {
    let here = std::env::current_dir().and_then(|here| here.canonicalize()).ok();
    let below = input.real.as_deref().zip(here).and_then(|(real, here)| real.strip_prefix(here).ok());
    below.map_or_else(|| input.name.trim_start_matches('/').into(), |path| path.display().to_string())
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
