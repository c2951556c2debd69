//! The settings that decide what git ignores, and the remotes, from the files and variables that `git-config(1)` lists.

use std::iter::Peekable;
use std::path::{Path, PathBuf};
use std::str::Chars;

use gix_ignore::glob::wildmatch;

use super::Repository;
use crate::system::{FileSystem, env_var};

/// git follows includes to this depth.
const MAX_INCLUDE_DEPTH: usize = 10;

#[derive(Default)]
pub(super) struct Config {
    /// The value of `core.excludesFile`. A relative path starts at the top of the work tree.
    pub excludes_file: Option<PathBuf>,
    pub ignores_case: bool,
    pub uses_sha256: bool,
    pub remote_urls: Vec<String>,
    has_worktree_config: bool,
}

impl Config {
    pub fn read(fs: &dyn FileSystem, repository: &Repository) -> Self {
        let xdg = path_from_env("XDG_CONFIG_HOME").or_else(|| expand_home("~/.config")).map(|xdg| xdg.join("git"));
        let mut files = Vec::new();
        if !text_from_env("GIT_CONFIG_NOSYSTEM").is_some_and(|value| is_true(&value)) {
            files.push(path_from_env("GIT_CONFIG_SYSTEM").unwrap_or_else(|| "/etc/gitconfig".into()));
        }
        if let Some(global) = env_var("GIT_CONFIG_GLOBAL") {
            files.push(global.into());
        } else {
            files.extend(xdg.as_ref().map(|xdg| xdg.join("config")));
            files.extend(expand_home("~/.gitconfig"));
        }
        files.push(repository.common_dir.join("config"));

        let mut config = Self { excludes_file: xdg.map(|xdg| xdg.join("ignore")), ..Self::default() };
        for file in files {
            config.read_file(fs, &file, repository, 0);
        }
        if config.has_worktree_config {
            config.read_file(fs, &repository.git_dir.join("config.worktree"), repository, 0);
        }
        for number in 0..text_from_env("GIT_CONFIG_COUNT").and_then(|count| count.parse().ok()).unwrap_or(0usize) {
            let part = |part| text_from_env(&format!("GIT_CONFIG_{part}_{number}"));
            let (Some(key), Some(value)) = (part("KEY"), part("VALUE")) else { break };
            config.set(&key.to_ascii_lowercase(), &value);
        }
        config
    }

    fn read_file(&mut self, fs: &dyn FileSystem, file: &Path, repository: &Repository, depth: usize) {
        let Ok(Some(bytes)) = fs.read_if_present(file) else { return };
        let folder = file.parent().unwrap_or(file);
        for (key, value) in settings(&String::from_utf8_lossy(&bytes)) {
            let condition = key.strip_prefix("includeif.").and_then(|rest| rest.strip_suffix(".path"));
            if key != "include.path"
                && !condition.is_some_and(|condition| is_condition_met(fs, condition, folder, repository))
            {
                self.set(&key, &value);
            } else if let Some(included) = expand_home(&value).filter(|_| depth < MAX_INCLUDE_DEPTH) {
                self.read_file(fs, &folder.join(included), repository, depth + 1);
            }
        }
    }

    fn set(&mut self, key: &str, value: &str) {
        match key {
            "core.excludesfile" => self.excludes_file = expand_home(value),
            "core.ignorecase" => self.ignores_case = is_true(value),
            "extensions.objectformat" => self.uses_sha256 = value == "sha256",
            "extensions.worktreeconfig" => self.has_worktree_config = is_true(value),
            _ if key.starts_with("remote.") && key.ends_with(".url") => self.remote_urls.push(value.into()),
            _ => {}
        }
    }
}

fn text_from_env(name: &str) -> Option<String> {
    env_var(name)?.into_string().ok()
}

fn path_from_env(name: &str) -> Option<PathBuf> {
    env_var(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn expand_home(path: &str) -> Option<PathBuf> {
    path.strip_prefix("~/").map_or_else(|| Some(path.into()), |rest| Some(path_from_env("HOME")?.join(rest)))
}

fn is_true(value: &str) -> bool {
    !["", "0", "false", "no", "off"].iter().any(|word| value.eq_ignore_ascii_case(word))
}

/// Whether the condition of an `includeIf` holds, for a config file in `folder`.
fn is_condition_met(fs: &dyn FileSystem, condition: &str, folder: &Path, repository: &Repository) -> bool {
    let Some((kind, pattern)) = condition.split_once(':') else { return false };
    let pattern = if pattern.ends_with('/') { format!("{pattern}**") } else { pattern.into() };
    let matches = |pattern: &[u8], text: &[u8]| {
        let case = if kind == "gitdir/i" { wildmatch::Mode::IGNORE_CASE } else { wildmatch::Mode::empty() };
        wildmatch(pattern.into(), text.into(), wildmatch::Mode::NO_MATCH_SLASH_LITERAL | case)
    };
    match kind {
        "gitdir" | "gitdir/i" => {
            let pattern = pattern.strip_prefix("./").map(|rest| folder.join(rest)).or_else(|| expand_home(&pattern));
            // An absolute pattern replaces the `**`.
            let pattern = Path::new("**").join(pattern.unwrap_or_default());
            let git_dir = fs.canonicalize(&repository.git_dir).unwrap_or_default();
            matches(pattern.as_os_str().as_encoded_bytes(), git_dir.as_os_str().as_encoded_bytes())
        }
        "onbranch" => {
            let head = fs.read_if_present(&repository.git_dir.join("HEAD")).ok().flatten().unwrap_or_default();
            let branch = head.trim_ascii_end().strip_prefix(b"ref: refs/heads/");
            branch.is_some_and(|branch| matches(pattern.as_bytes(), branch))
        }
        _ => false,
    }
}

/// Returns each `section.subsection.name` with its value. Only the subsection keeps its case.
fn settings(text: &str) -> Vec<(String, String)> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let mut chars = text.chars().peekable();
    let mut section = String::new();
    let mut settings = Vec::new();
    loop {
        while chars.next_if(char::is_ascii_whitespace).is_some() {}
        if chars.peek().is_none() {
            return settings;
        }
        if chars.next_if_eq(&'[').is_some() {
            section = take_name(&mut chars);
            let subsection = take_value(&mut chars, ']');
            if !subsection.is_empty() {
                section = format!("{section}.{subsection}");
            }
            continue;
        }
        let name = take_name(&mut chars);
        while chars.next_if(|&c| c == ' ' || c == '\t').is_some() {}
        let has_value = chars.next_if_eq(&'=').is_some();
        let value = take_value(&mut chars, '\n');
        if !name.is_empty() {
            settings.push((format!("{section}.{name}"), if has_value { value } else { "true".into() }));
        }
    }
}

fn take_name(chars: &mut Peekable<Chars>) -> String {
    let name = std::iter::from_fn(|| chars.next_if(|&c| c.is_ascii_alphanumeric() || c == '-' || c == '.'));
    name.collect::<String>().to_ascii_lowercase()
}

/// Reads through `end` or the line's end. Quotes, escapes, a comment and the space around the value are taken out.
fn take_value(chars: &mut Peekable<Chars>, end: char) -> String {
    let mut value = String::new();
    // The length of the value without its trailing space.
    let mut length = 0;
    let mut is_quoted = false;
    while let Some(c) = chars.next().filter(|&c| c != '\n' && (c != end || is_quoted)) {
        match c {
            '"' => is_quoted = !is_quoted,
            '#' | ';' if !is_quoted => {
                while chars.next_if(|&c| c != '\n').is_some() {}
                continue;
            }
            ' ' | '\t' if !is_quoted => {
                if !value.is_empty() {
                    value.push(c);
                }
                continue;
            }
            '\\' => match chars.next() {
                Some('\n') | None => {}
                Some('n') => value.push('\n'),
                Some('t') => value.push('\t'),
                Some(other) => value.push(other),
            },
            _ => value.push(c),
        }
        length = value.len();
    }
    value.truncate(length);
    value
}
