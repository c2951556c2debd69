//! Runs the examples in the docs. Each page gets a scratch folder with a copy of `examples/` and
//! `functions/`, and its fenced blocks are taken in order, by what follows the backticks:
//!
//! | Fence | Meaning |
//! |---|---|
//! | `yaml file=NAME` | Is written to that file, which a later command must name, alone or by its folder |
//! | `yaml shows=PATH` | Must be that file of the project, or a stretch of it |
//! | `console` | `$ ` lines are run, and must print the lines below them; `...` is any lines |
//! | `console e2e` | The same for commands that need other tools; `make e2e` runs them |
//! | `sh` | Commands that CI runs: each must stand in `.ci/run` or the Makefile |
//! | `text` | A format or a diagram, not an example |
//!
//! A command must exit with status 0, unless its output ends in a line such as `[exit 1]`.
//! A `cd` on a line of its own holds for the later commands of the page.

use std::path::{Path, PathBuf};

use super::{Sandbox, files_under, project, read};

/// Lets an example run `git commit` on a machine that has no git config.
const GIT_IDENTITY: &str = "export GIT_{AUTHOR,COMMITTER}_{NAME=reader,EMAIL=reader@example.test}";

#[derive(Clone, Copy, PartialEq)]
pub enum Tools {
    OursOnly,
    All,
}

pub fn all() -> Vec<PathBuf> {
    let mut pages = ["README.md", "CONTRIBUTING.md", "CHANGELOG.md"].map(|name| project().join(name)).to_vec();
    pages.extend(
        ["docs", "functions", "examples", "integrations"]
            .map(|name| project().join(name))
            .iter()
            .filter(|folder| folder.exists())
            .flat_map(files_under),
    );
    pages.retain(|page| page.extension().is_some_and(|extension| extension == "md"));
    pages
}

/// Gives the number of commands that were run.
pub fn check(page: &Path, tools: Tools) -> usize {
    let (text, sandbox) = (read(page), Sandbox::new());
    let name = page.strip_prefix(project()).unwrap().display();
    let blocks = blocks(&text);
    if tools == Tools::All && !blocks.iter().any(|(fence, _)| *fence == "console e2e") {
        return 0;
    }
    for folder in ["examples", "functions", "integrations"].into_iter().filter(|folder| project().join(folder).exists())
    {
        sandbox.copy(&project().join(folder), folder);
    }
    // The README's reader is in a clone, where `inlay diff` has a commit to compare with.
    if tools == Tools::All && page == project().join("README.md") {
        sandbox.sh(&format!("{GIT_IDENTITY}; git init -q; git add .; git commit -qm clone")).ok();
    }
    let (mut commands, mut is_in_step, mut folder) = (0, true, PathBuf::from("."));
    for (position, (fence, body)) in blocks.iter().enumerate() {
        match fence.split_once(' ').map(|(_, rest)| rest.split_once('=').unwrap_or((rest, ""))) {
            Some(("file", file)) => {
                let top = file.split('/').next().unwrap();
                let is_used = blocks[position + 1..].iter().any(|(_, later)| later.contains(top));
                assert!(is_used, "{name}: nothing uses {file}");
                sandbox.write(file, body);
            }
            Some(("shows", file)) => assert!(read(project().join(file)).contains(body), "{name}: {file} has changed"),
            // What follows may depend on this block, so it too waits for the other tools.
            _ if *fence == "console e2e" && tools == Tools::OursOnly => is_in_step = false,
            _ if fence.starts_with("console") && is_in_step => {
                commands += transcript(&sandbox, &mut folder, body, &name.to_string())
            }
            _ if *fence == "sh" => {
                let scripts = read(project().join(".ci/run")) + &read(project().join("Makefile"));
                for line in body.lines().map(|line| line.split(" #").next().unwrap().trim()) {
                    assert!(scripts.contains(line), "{name}: CI does not run `{line}`");
                }
            }
            _ => assert!(
                ["text", "console", "console e2e"].contains(fence),
                "{name}: no test runs a block fenced as {fence:?}"
            ),
        }
    }
    commands
}

fn blocks(page: &str) -> Vec<(&str, String)> {
    let mut lines = page.lines();
    let mut blocks = Vec::new();
    while let Some(fence) = lines.by_ref().find_map(|line| line.strip_prefix("```")) {
        blocks.push((fence, lines.by_ref().take_while(|line| *line != "```").flat_map(|line| [line, "\n"]).collect()));
    }
    blocks
}

fn transcript(sandbox: &Sandbox, folder: &mut PathBuf, body: &str, page: &str) -> usize {
    let body = format!("\n{}", body.replace("\\\n", ""));
    let steps: Vec<&str> = body.split("\n$ ").skip(1).collect();
    assert!(!steps.is_empty(), "{page}: a console block has no command");
    for step in &steps {
        let (script, expected) = step.split_once('\n').unwrap_or((step, ""));
        let outcome = sandbox.sh(&format!("exec 2>&1; {GIT_IDENTITY}; cd {}; {script}", folder.display()));
        folder.extend(script.strip_prefix("cd ").filter(|rest| !rest.contains(' ')));
        let status =
            if outcome.status == Some(0) { String::new() } else { format!("[exit {}]", outcome.status.unwrap_or(-1)) };
        let printed = outcome.stdout + &status;
        let lines = |text: &str| text.trim_end().lines().map(|line| line.trim_end().to_string()).collect::<Vec<_>>();
        let is_status_shown = status.is_empty() || expected.contains(&status);
        assert!(is_status_shown && fits(&lines(expected), &lines(&printed)), "{page}: `{script}` printed:\n{printed}");
    }
    steps.len()
}

fn fits(expected: &[String], printed: &[String]) -> bool {
    match expected.split_first() {
        None => printed.is_empty(),
        Some((first, rest)) if first == "..." => (0..=printed.len()).any(|skipped| fits(rest, &printed[skipped..])),
        Some((first, rest)) => printed.first() == Some(first) && fits(rest, &printed[1..]),
    }
}
