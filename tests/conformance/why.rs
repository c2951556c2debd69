//! `inlay why` on real repositories, with kustomize as the judge: a change at the line that it names changes the field.
//!
//! Each seed takes one build and a few of its fields. `INLAY_CASES` sets the number of seeds, and `INLAY_FIRST_SEED`
//! the first.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Mutex;

use regex::Regex;
use serde_json::Value;

use crate::generated::{for_seeds, pick};
use crate::support::{Outcome, Sandbox, command, documents, read, run, shared};

const SEEDS: u64 = 80;
const FIELDS_PER_SEED: usize = 5;
/// kustomize takes seconds for a larger output, and runs once for each field.
const MAX_OUTPUT: usize = 60_000;

#[derive(Debug)]
enum Verdict {
    /// The field has changed. The text is the `by` of its newest write.
    Changed(String),
    /// The changed text breaks the build, as when a patch no longer finds its resource.
    BreaksBuild,
    Wrong(String),
}

#[test]
fn a_change_at_the_named_line_changes_the_field() {
    let number = |variable, default| std::env::var(variable).map_or(default, |text| text.parse().unwrap());
    let (first, count) = (number("INLAY_FIRST_SEED", 0), number("INLAY_CASES", SEEDS));
    let table = read(shared("kustomizations/builds.tsv"));
    let rows = table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>());
    let builds: Vec<(&str, &str)> = rows.filter(|row| row[2] != "fails").map(|row| (row[0], row[1])).collect();
    // Each thread changes files in a copy of its own, and puts them back.
    let copies = Mutex::new(Vec::new());
    let verdicts = for_seeds(count, |offset| {
        let spare = copies.lock().unwrap().pop();
        let copy = spare.unwrap_or_else(|| {
            let copy = Sandbox::new();
            run(command("cp").arg("-R").arg(shared("kustomizations").join(".")).arg(copy.path()), "").ok();
            run(command("chmod").args(["-R", "u+w"]).arg(copy.path()), "").ok();
            copy
        });
        let verdicts = check_seed(copy.path(), &builds, first + offset);
        copies.lock().unwrap().push(copy);
        verdicts
    });
    let (mut changed, mut broken, mut faults) = (BTreeMap::new(), 0, Vec::new());
    for verdict in verdicts.into_iter().flatten() {
        match verdict {
            Verdict::Changed(by) => *changed.entry(by).or_insert(0) += 1,
            Verdict::BreaksBuild => broken += 1,
            Verdict::Wrong(how) => faults.push(how),
        }
    }
    println!("changed: {changed:?}; the change broke the build: {broken}");
    assert!(faults.is_empty(), "{} are wrong:\n{}", faults.len(), faults.join("\n"));
    assert!(changed.values().sum::<u64>() >= 300 * count / SEEDS, "{changed:?}");
}

struct Build<'b> {
    root: &'b Path,
    folder: &'b str,
    restrictor: &'b str,
}

impl Build<'_> {
    fn run(&self, program: &str, arguments: &[&str]) -> Outcome {
        let mut command = command(program);
        // These two settings halve the time of kustomize's start.
        command.envs([("GOGC", "off"), ("GOMAXPROCS", "1")]).current_dir(self.root).args(arguments);
        run(command.args([self.folder, "--load-restrictor", self.restrictor]), "")
    }
}

/// A scalar of a built resource.
struct Leaf<'l> {
    resource: &'l serde_yaml::Value,
    path: Vec<serde_yaml::Value>,
    value: &'l serde_yaml::Value,
}

impl Leaf<'_> {
    /// Whether a file has text for the value. A generator implies its resource's `apiVersion`, `kind` and `type`.
    fn is_spelled_out(&self) -> bool {
        let may_be_implied =
            self.path.len() == 1 && ["ConfigMap", "Secret"].contains(&&*text_of(&self.resource["kind"]));
        !may_be_implied && text_of(self.value).contains(char::is_alphanumeric)
    }
}

fn check_seed(root: &Path, builds: &[(&str, &str)], seed: u64) -> Vec<Verdict> {
    let rng = &mut fastrand::Rng::with_seed(seed);
    let comment = Regex::new(r"(?m) # ([^\s:]+):(\d+)$").unwrap();
    let overriding = Regex::new(r"kustomization\.ya?ml|patch|\.env").unwrap();
    loop {
        let &(folder, restrictor) = pick(rng, builds);
        let build = Build { root, folder, restrictor };
        let blamed = build.run("inlay", &["build", "--blame", "--allow", "all"]).ok().stdout;
        if blamed.is_empty() || comment.replace_all(&blamed, "").len() > MAX_OUTPUT {
            continue;
        }
        let resources = documents(&build.run("kustomize", &["build"]).ok().stdout);
        let mut leaves = Vec::new();
        for resource in &resources {
            collect_leaves(resource, resource, &mut Vec::new(), &mut leaves);
        }
        let comments: Vec<_> = comment.captures_iter(&blamed).collect();
        // The annotations of `buildMetadata` have no line, so the comments cannot be paired with the values.
        if comments.len() != leaves.len() {
            continue;
        }
        let blames = comments.iter().map(|comment| comment.get(0).unwrap().as_str().trim_start_matches(" # "));
        let fields = leaves.iter().zip(blames).filter(|(leaf, _)| leaf.is_spelled_out());
        // Most values are a base's own, so those that a patch or a kustomization decides are taken more often.
        let (mut overridden, mut own): (Vec<_>, Vec<_>) = fields.partition(|(_, blame)| overriding.is_match(blame));
        if overridden.is_empty() && rng.u8(..4) > 0 {
            continue;
        }
        let mut verdicts = Vec::new();
        while verdicts.len() < FIELDS_PER_SEED && !(overridden.is_empty() && own.is_empty()) {
            let takes_own = overridden.is_empty() || (!own.is_empty() && rng.u8(..3) == 0);
            let fields = if takes_own { &mut own } else { &mut overridden };
            let (leaf, blame) = fields.swap_remove(rng.usize(..fields.len()));
            let verdict = check_field(&build, &resources, leaf, blame);
            verdicts.push(verdict.unwrap_or_else(|how| Verdict::Wrong(format!("seed {seed}, {folder}: {how}"))));
        }
        return verdicts;
    }
}

fn collect_leaves<'l>(
    resource: &'l serde_yaml::Value,
    value: &'l serde_yaml::Value,
    path: &mut Vec<serde_yaml::Value>,
    leaves: &mut Vec<Leaf<'l>>,
) {
    let entries = value.as_mapping().into_iter().flatten().map(|(key, child)| (key.clone(), child));
    let items = value.as_sequence().into_iter().flatten().enumerate().map(|(index, item)| (index.into(), item));
    let children: Vec<_> = entries.chain(items).collect();
    if children.is_empty() {
        leaves.push(Leaf { resource, path: path.clone(), value });
    }
    for (step, child) in children {
        path.push(step);
        collect_leaves(resource, child, path, leaves);
        path.pop();
    }
}

/// Returns a scalar's text. A null and an empty collection have none.
fn text_of(value: &serde_yaml::Value) -> String {
    match serde_json::to_value(value).unwrap_or_default() {
        Value::String(text) => text,
        other @ (Value::Bool(_) | Value::Number(_)) => other.to_string(),
        _ => String::new(),
    }
}

/// Returns a resource as `why` names it.
fn identity(resource: &serde_yaml::Value) -> String {
    let namespace = resource["metadata"]["namespace"].as_str().filter(|name| !name.is_empty());
    let prefix = namespace.map(|name| format!("{name}/")).unwrap_or_default();
    let [version, kind, name] =
        [&resource["apiVersion"], &resource["kind"], &resource["metadata"]["name"]].map(text_of);
    format!("{version} {kind} {prefix}{name}")
}

fn check_field(build: &Build, resources: &[serde_yaml::Value], leaf: &Leaf, blame: &str) -> Result<Verdict, String> {
    let spell = |step: &serde_yaml::Value| match step.as_str() {
        Some(key) => format!(".[{}]", Value::from(key)),
        None => format!("[{}]", text_of(step)),
    };
    let field = leaf.path.iter().map(spell).collect::<String>().split_off(1);
    let name = regex::escape(&text_of(&leaf.resource["metadata"]["name"]));
    let asked = build.run("inlay", &["why", "-o", "json", "--name", &name, &field]);
    let answers: Vec<Value> = serde_json::from_str(&asked.stdout).map_err(|_| format!("{field}: {}", asked.stderr))?;
    let own = identity(leaf.resource);
    let answer =
        answers.iter().find(|answer| answer["resource"] == own).ok_or(format!("no answer for {own} {field}"))?;
    let fault = |how: &str| Err(format!("{how}: {answer}"));
    let is_hidden = answer["value"] == "<hidden>";
    if !is_hidden && answer["value"] != serde_json::to_value(leaf.value).unwrap() {
        return fault("kustomize has another value");
    }
    let write = &answer["writes"][0];
    let place = |place: &Value| Some((place["file"].as_str()?.to_owned(), place["line"].as_u64()? as usize));
    if ![write, &write["from"]].into_iter().filter_map(place).any(|(file, line)| format!("{file}:{line}") == blame) {
        return fault(&format!("--blame names {blame}"));
    }
    let Some((file, line)) = place(&write["from"]).or_else(|| place(write)) else { return fault("there is no line") };
    let path = build.root.join(file);
    let original = read(&path);
    let Some(changed) =
        change_line(&original, line, (!is_hidden && !leaf.value.is_number()).then(|| text_of(leaf.value)))
    else {
        return fault("the line has no part of the value");
    };
    std::fs::write(&path, changed).unwrap();
    let rebuilt = build.run("kustomize", &["build"]);
    std::fs::write(&path, original).unwrap();
    if rebuilt.status != Some(0) {
        return Ok(Verdict::BreaksBuild);
    }
    let has_old_value = |resource: &&serde_yaml::Value| {
        leaf.path.iter().try_fold(*resource, |value, step| match step.as_u64() {
            Some(index) => value.get(index as usize),
            None => value.get(step),
        }) == Some(leaf.value)
    };
    // The change may rename the resource, so fewer resources must have the old value, and this one must not.
    let after = documents(&rebuilt.stdout);
    let keepers: Vec<_> = after.iter().filter(has_old_value).map(identity).collect();
    if keepers.contains(&own) || keepers.len() >= resources.iter().filter(has_old_value).count() {
        return fault("the field stays as it was");
    }
    Ok(Verdict::Changed(write["by"].as_str().unwrap().into()))
}

/// Changes the last word of a line that is a part of `value`. A secret has none, nor has a number, which may be octal.
fn change_line(text: &str, number: usize, value: Option<String>) -> Option<String> {
    let mut lines: Vec<String> = text.split('\n').map(String::from).collect();
    // A block scalar's text starts below its header, and a whole file may start with lines that have no word.
    let is_header = Regex::new(r"(:|^\s*-)\s+[|>][-+0-9]*\s*(#.*)?$").unwrap().is_match(lines.get(number - 1)?);
    let line =
        lines[number - 1 + usize::from(is_header)..].iter_mut().find(|line| line.contains(char::is_alphanumeric))?;
    let code = line.split(" #").next().filter(|code| !code.trim().is_empty()).unwrap_or(line);
    let words = Regex::new(r"[[:alnum:]]+").unwrap();
    let is_part = |word: &regex::Match| {
        value.as_ref().is_none_or(|value| value.to_lowercase().contains(&word.as_str().to_lowercase()))
    };
    let word = words.find_iter(code).filter(is_part).last()?;
    let new = match (word.as_str(), word.as_str().parse::<u64>()) {
        ("true" | "True", _) => "false".into(),
        ("false" | "False", _) => "true".into(),
        (_, Ok(number)) => (number + 1).to_string(),
        (word, _) => format!("{word}x"),
    };
    let range = word.range();
    line.replace_range(range, &new);
    Some(lines.join("\n"))
}
