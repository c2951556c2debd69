//! Random edits of the kinds that a pull request makes.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;

use fastrand::Rng;

use crate::generated::pick;
use crate::support::{Sandbox, files_under};

const EDITS_PER_ROUND: usize = 5;
const ADDITIONS: [&str; 6] = [
    "nameSuffix: -b",
    "namespace: elsewhere",
    "commonAnnotations: {reviewed: 'yes'}",
    "labels: [{pairs: {tier: gold}, includeSelectors: true}]",
    "configMapGenerator: [{name: extra, literals: [LEVEL=debug]}]",
    "secretGenerator: [{name: extra, literals: [token=hunter2]}]",
];

/// Returns the files in the targets' folders, and beside those that their values come from.
pub fn inputs(sandbox: &Sandbox, targets: &[String]) -> Vec<String> {
    let mut folders: BTreeSet<String> = targets.iter().cloned().collect();
    for target in targets {
        let blamed = sandbox.sh(&format!("inlay build --allow all --blame '{target}'")).ok().stdout;
        let files = blamed.lines().filter_map(|line| Some(line.rsplit_once(" # ")?.1.rsplit_once(':')?.0));
        folders.extend(files.filter_map(|file| Some(file.rsplit_once('/')?.0.into())));
    }
    let all = files_under(sandbox.path());
    let names = all.iter().map(|file| file.strip_prefix(sandbox.path()).unwrap());
    let is_input = |name: &&Path| folders.contains(name.parent().unwrap().to_str().unwrap());
    names.filter(is_input).map(|name| name.to_str().unwrap().into()).collect()
}

/// Edits some of the files, and returns their names.
pub fn make(sandbox: &Sandbox, files: &[String], seed: u64) -> BTreeSet<String> {
    let rng = &mut Rng::with_seed(seed);
    let kustomizations: Vec<String> = files.iter().filter(|it| it.ends_with("kustomization.yaml")).cloned().collect();
    let mut edited = BTreeSet::new();
    for _ in 0..EDITS_PER_ROUND {
        let is_kustomization = rng.usize(..3) == 0;
        let name = pick(rng, if is_kustomization { &kustomizations } else { files });
        let mut lines: Vec<String> = sandbox.read(name).lines().map(String::from).collect();
        let addition = *pick(rng, &ADDITIONS);
        let has_key = lines.iter().any(|line| line.split(':').next() == addition.split(':').next());
        if lines.is_empty() || (is_kustomization && !has_key && rng.bool()) {
            lines.push(addition.into());
        } else {
            edit_lines(&mut lines, rng);
        }
        sandbox.write(name, lines.join("\n") + "\n");
        edited.insert(name.clone());
    }
    edited
}

fn edit_lines(lines: &mut Vec<String>, rng: &mut Rng) {
    let at = rng.usize(..lines.len());
    let own = block(lines, at);
    match rng.usize(..8) {
        0 => lines.insert(at, "# A remark.".into()),
        1 | 2 => drop(lines.drain(own)),
        3 if own.end < lines.len() && indent(&lines[own.end]) == indent(&lines[at]) => {
            let next = block(lines, own.end);
            lines[at..next.end].rotate_left(own.len());
        }
        4 if is_item(&lines[at]) => {
            let copy: Vec<String> = lines[own].to_vec();
            lines.splice(at..at, copy);
            change_value(&mut lines[at..]);
        }
        _ => change_value(&mut lines[at..]),
    }
}

/// Adds a digit to the first value that ends in a letter or a digit.
fn change_value(lines: &mut [String]) {
    if let Some(line) = lines.iter_mut().find(|line| line.ends_with(char::is_alphanumeric) && !line.contains('#')) {
        line.push('7');
    }
}

fn indent(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// Returns a line with those that are nested under it.
fn block(lines: &[String], at: usize) -> Range<usize> {
    let own = &lines[at];
    let is_nested =
        |line: &&String| indent(line) > indent(own) || (indent(line) == indent(own) && is_item(line) && !is_item(own));
    at..at + 1 + lines[at + 1..].iter().take_while(is_nested).count()
}

fn is_item(line: &str) -> bool {
    line.trim_start().starts_with("- ")
}
