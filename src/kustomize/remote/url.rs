//! Splits the URL of a remote base into a repository, a folder and a ref, by kustomize's rules.

use std::path::Path;
use std::time::Duration;

use super::redact;

/// How long each `git` command may take, unless the URL says otherwise.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(27);
const FILE: &str = "file://";
const SSH: &str = "ssh://";
const GITHUB: &str = "github.com";

/// A folder in a git repository.
#[derive(Debug)]
pub struct GitUrl {
    /// What `git` fetches from. It starts with a scheme or a letter, so it can never be read as an option.
    pub repository: String,
    /// The path in the repository, which is empty for its root.
    pub folder: String,
    /// The branch, tag or commit, which is empty for the default branch.
    pub reference: String,
    pub timeout: Duration,
    pub has_submodules: bool,
    /// The whole URL without its credentials, for messages.
    pub name: String,
}

/// Whether a path is a URL that a file can be fetched from.
pub fn is_http(path: &str) -> bool {
    ["http://", "https://"].iter().any(|scheme| strip_prefix_in_any_case(path, scheme).is_some())
}

/// Whether the folder to build is the URL of one in a git repository.
pub fn is_remote(folder: &Path) -> bool {
    folder.to_str().and_then(GitUrl::parse).is_some()
}

impl GitUrl {
    /// Returns none for a text that names no repository, such as a local path.
    pub fn parse(text: &str) -> Option<Self> {
        let (address, query) = text.split_once('?').unwrap_or((text, ""));
        let (host, path) = split_host(strip_prefix_in_any_case(address, "git::").unwrap_or(address))?;
        let (repository, folder) = split_path(path, host == FILE).filter(|(repository, _)| !repository.is_empty())?;
        let parameter = |name: &str| {
            let (_, value) = form_urlencoded::parse(query.as_bytes()).find(|(key, _)| key == name)?;
            Some(value.into_owned()).filter(|value| !value.is_empty())
        };
        let is_false = |word: String| ["0", "f", "F", "false", "False", "FALSE"].contains(&word.as_str());
        Some(Self {
            repository: host + repository,
            folder: folder.trim_start_matches('/').into(),
            reference: parameter("ref").or_else(|| parameter("version")).unwrap_or_default(),
            timeout: parameter("timeout").and_then(|time| parse_timeout(&time)).unwrap_or(DEFAULT_TIMEOUT),
            has_submodules: !parameter("submodules").is_some_and(is_false),
            name: redact(text),
        })
    }

    /// Whether the ref is a whole commit hash, so that the files can never change.
    pub fn is_pinned(&self) -> bool {
        [40, 64].contains(&self.reference.len()) && self.reference.bytes().all(|byte| byte.is_ascii_hexdigit())
    }

    /// Whether the repository is on this machine.
    pub fn is_local(&self) -> bool {
        self.repository.starts_with(FILE)
    }
}

fn strip_prefix_in_any_case<'t>(text: &'t str, prefix: &str) -> Option<&'t str> {
    text.split_at_checked(prefix.len()).filter(|(start, _)| start.eq_ignore_ascii_case(prefix)).map(|(_, rest)| rest)
}

/// Splits an address after its scheme, its user, its host and the separator that follows them.
fn split_host(address: &str) -> Option<(String, &str)> {
    let (scheme, rest) = [SSH, "https://", "http://", FILE]
        .into_iter()
        .find_map(|scheme| Some((scheme, strip_prefix_in_any_case(address, scheme)?)))
        .unwrap_or(("", address));
    if scheme == FILE {
        return Some((FILE.into(), rest));
    }
    let is_user = |name: &str| {
        name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-')
    };
    let (user, rest) = rest.split_at(rest.find('@').filter(|&at| is_user(&rest[..at])).map_or(0, |at| at + 1));
    let is_github = strip_prefix_in_any_case(rest, GITHUB).is_some_and(|path| path.starts_with(['/', ':']));
    if scheme.is_empty() && user.is_empty() && !is_github {
        return None;
    }
    let separator = rest.find(|c| c == '/' || (c == ':' && scheme.is_empty()))?;
    let (host, path) = rest.split_at(separator + 1);
    // To git, `NAME::` names a helper program to run.
    if path.starts_with(':') {
        return None;
    }
    let prefix = if !is_github {
        format!("{scheme}{user}{host}")
    } else if scheme == SSH || !user.is_empty() {
        format!("{user}{GITHUB}:")
    } else {
        format!("https://{GITHUB}/")
    };
    Some((prefix, path))
}

/// Splits a path into the repository's part and the folder in the repository.
fn split_path(path: &str, is_local: bool) -> Option<(&str, &str)> {
    let segment_end = |start: usize| path[start..].find('/').map_or(path.len(), |length| start + length);
    let end = if let Some(marker) = path.find("_git/") {
        segment_end(marker + "_git/".len())
    } else if let Some(marker) = path.find("//") {
        marker
    } else if let Some(marker) = path.find(".git") {
        marker + ".git".len()
    } else if is_local {
        path.len()
    } else {
        segment_end(path.find('/')? + 1)
    };
    Some(path.split_at(end))
}

/// Parses a number of seconds, or a Go duration such as `1m30s`.
fn parse_timeout(text: &str) -> Option<Duration> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut seconds = 0.0;
    let mut rest = text;
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c)).unwrap_or(rest.len()));
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let units = [("", 1.0), ("ms", 0.001), ("s", 1.0), ("m", 60.0), ("h", 3600.0)];
        seconds += number.parse::<f64>().ok()? * units.iter().find(|(name, _)| *name == unit)?.1;
        rest = after;
    }
    Duration::try_from_secs_f64(seconds).ok().filter(|time| !time.is_zero())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_url_is_split() {
        for (text, repository, folder, reference) in [
            ("https://h.test/a/b/c/d?ref=v1", "https://h.test/a/b", "c/d", "v1"),
            ("https://h.test/a/b/c//d?version=a%2Fb", "https://h.test/a/b/c", "d", "a/b"),
            ("git::HTTPS://h.test/a/b/c.git/d", "https://h.test/a/b/c.git", "d", ""),
            ("https://h.test/a/b/_git/c/d", "https://h.test/a/b/_git/c", "d", ""),
            ("ssh://git@h.test:22/a/b", "ssh://git@h.test:22/a/b", "", ""),
            ("git@h.test:a/b.git//c", "git@h.test:a/b.git", "c", ""),
            ("github.com/a/b/c", "https://github.com/a/b", "c", ""),
            ("ssh://git@github.com/a/b", "git@github.com:a/b", "", ""),
            ("file:///srv/a/b/c?version=1&ref=2", "file:///srv/a/b/c", "", "2"),
        ] {
            let url = GitUrl::parse(text).unwrap();
            assert_eq!([url.repository, url.folder, url.reference], [repository, folder, reference]);
        }
    }

    #[test]
    fn a_path_or_an_option_is_no_url() {
        for text in [
            "../a/b",
            "a/b@c/d",
            "/a/b.git",
            "-u@h.test:a/b",
            "ext::a/b/c",
            "ssh://github.com/:a/b",
            "https://h.test/a",
            "é",
        ] {
            assert!(GitUrl::parse(text).is_none(), "{text}");
        }
    }

    #[test]
    fn the_query_sets_the_timeout_and_the_submodules() {
        for (query, seconds, has_submodules) in
            [("timeout=1m30s", 90, true), ("timeout=5&submodules=false", 5, false), ("timeout=soon", 27, true)]
        {
            let url = GitUrl::parse(&format!("file:///a?{query}")).unwrap();
            assert_eq!((url.timeout.as_secs(), url.has_submodules), (seconds, has_submodules));
        }
    }
}
