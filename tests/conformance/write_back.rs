//! `inlay set --in` on random fields of real kustomizations, with kustomize as the judge.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::support::{Sandbox, Value, command, documents, files_under, read, run, shared};

/// Larger builds take kustomize seconds.
const MAX_INPUT_BYTES: u64 = 150_000;
const FIELDS_PER_BUILD: usize = 2;

/// A copy of one repository, with what each of its listed kustomizations reads.
struct Repository {
    sandbox: Sandbox,
    inputs: BTreeMap<PathBuf, BTreeSet<PathBuf>>,
    original_builds: BTreeMap<PathBuf, String>,
}

impl Repository {
    fn copy(name: &str, folders: &[&str]) -> Self {
        let sandbox = Sandbox::new();
        sandbox.copy(&shared("kustomizations").join(name), ".");
        let root = sandbox.path().canonicalize().unwrap();
        let with_inputs = |folder: &&str| {
            let (folder, mut inputs) = (root.join(folder).canonicalize().unwrap(), BTreeSet::new());
            add_inputs(&folder, &mut inputs);
            (folder, inputs)
        };
        Self { inputs: folders.iter().map(with_inputs).collect(), sandbox, original_builds: BTreeMap::new() }
    }

    fn original_build(&mut self, folder: &Path) -> String {
        self.original_builds.entry(folder.into()).or_insert_with(|| kustomize(folder)).clone()
    }

    /// Sets a random field. Returns the refusal, if there is one, and leaves the files as they were.
    fn set_and_judge(&mut self, folder: &Path, random: &mut fastrand::Rng) -> Option<Option<String>> {
        let mut expected = documents(&self.original_build(folder));
        let position = random.choice(0..expected.len())?;
        let resource = &mut expected[position];
        let mut fields = Vec::new();
        scalar_paths(resource, &mut Vec::new(), &mut fields);
        let path = random.choice(fields)?;
        let mut inlay = command("inlay");
        inlay.current_dir(self.sandbox.path()).arg("set").args(selector_of(resource)).arg("--in").arg(folder);
        let is_base64 = resource["kind"] == "Secret" && path[0] == "data";
        let field = path.iter().fold(resource, |value, step| match step.as_u64() {
            Some(index) => &mut value[index as usize],
            None => &mut value[step],
        });
        let text = change(field, is_base64);
        inlay.args(field.is_string().then_some("--string")).args(["--", &spell(&path), &text]);
        let case = format!("{:?}", inlay.get_args().collect::<Vec<_>>());

        let files: Vec<&PathBuf> = self.inputs[folder].iter().filter(|path| path.is_file()).collect();
        let old: Vec<(PathBuf, Vec<u8>)> =
            files.into_iter().map(|it| (it.clone(), std::fs::read(it).unwrap())).collect();
        let outcome = run(&mut inlay, "");
        let edited: Vec<_> = old.into_iter().filter(|(file, bytes)| std::fs::read(file).unwrap() != *bytes).collect();
        if outcome.status != Some(0) {
            assert!(outcome.status == Some(1) && edited.is_empty(), "{case}: {}", outcome.stderr);
            return Some(Some(format!("{case}: {}", outcome.stderr)));
        }
        assert!(!edited.is_empty(), "{case} changed none of the build's files");
        assert_only_hashes_differ(&expected, &documents(&kustomize(folder)), &case);

        // One stranger that reads none of the edited files would show a fault in this test's idea of who reads what.
        let strangers = self.inputs.iter().filter(|(_, inputs)| !inputs.contains(folder));
        let (readers, others): (Vec<_>, Vec<_>) =
            strangers.partition(|(_, inputs)| edited.iter().any(|(file, _)| inputs.contains(file)));
        let related = others.into_iter().filter(|(_, it)| is_small(it) && !it.is_disjoint(&self.inputs[folder]));
        let judged = readers.into_iter().chain(random.choice(related.collect::<Vec<_>>()));
        let builds: Vec<(PathBuf, String)> = judged.map(|(other, _)| (other.clone(), kustomize(other))).collect();
        for (file, bytes) in edited {
            std::fs::write(file, bytes).unwrap();
        }
        for (other, build) in builds {
            assert!(build == self.original_build(&other), "{case} changed {}", other.display());
        }
        Some(None)
    }
}

fn kustomize(folder: &Path) -> String {
    let mut kustomize = command("kustomize");
    run(kustomize.args(["build", "--load-restrictor", "LoadRestrictionsNone"]).arg(folder), "").ok().stdout
}

/// Adds a folder, its kustomization, and each file or kustomization that any string in that names.
fn add_inputs(folder: &Path, inputs: &mut BTreeSet<PathBuf>) {
    fn strings<'v>(value: &'v Value, all: &mut Vec<&'v str>) {
        all.extend(value.as_str().and_then(|text| text.rsplit('=').next()).filter(|text| !text.is_empty()));
        for child in
            value.as_sequence().into_iter().flatten().chain(value.as_mapping().into_iter().flat_map(|it| it.values()))
        {
            strings(child, all);
        }
    }
    let names = ["kustomization.yaml", "kustomization.yml", "Kustomization"];
    let Some(file) = names.iter().map(|name| folder.join(name)).find(|file| file.is_file()) else { return };
    if !inputs.insert(folder.into()) {
        return;
    }
    let text = read(&file);
    // A repeated key is an error to this parser, and such a kustomization names its paths as the items of lists.
    let items = || Value::Sequence(text.lines().filter_map(|it| Some(it.trim().strip_prefix("- ")?.into())).collect());
    let kustomization = serde_yaml::from_str(&text).unwrap_or_else(|_| items());
    inputs.insert(file);
    let mut named = Vec::new();
    strings(&kustomization, &mut named);
    for path in named.into_iter().filter_map(|text| folder.join(text).canonicalize().ok()) {
        if path.is_file() {
            inputs.insert(path);
        } else {
            add_inputs(&path, inputs);
        }
    }
}

fn is_small(inputs: &BTreeSet<PathBuf>) -> bool {
    inputs.iter().filter(|path| path.is_file()).map(|file| file.metadata().unwrap().len()).sum::<u64>()
        <= MAX_INPUT_BYTES
}

/// Collects the path of each scalar but those that say which resource this is.
fn scalar_paths(value: &Value, path: &mut Vec<Value>, paths: &mut Vec<Vec<Value>>) {
    let children: Vec<(Value, &Value)> = match value {
        Value::Mapping(map) => {
            map.iter().filter(|(key, _)| key.is_string()).map(|(key, it)| (key.clone(), it)).collect()
        }
        Value::Sequence(items) => items.iter().enumerate().map(|(index, item)| (index.into(), item)).collect(),
        Value::Null | Value::Tagged(_) => return,
        _ => {
            let keys: Vec<_> = path.iter().filter_map(Value::as_str).collect();
            let is_identity = matches!(keys[..], ["apiVersion" | "kind"] | ["metadata", "name" | "namespace"]);
            return paths.extend((!is_identity).then(|| path.clone()));
        }
    };
    for (step, child) in children {
        path.push(step);
        scalar_paths(child, path, paths);
        path.pop();
    }
}

fn spell(path: &[Value]) -> String {
    let step = |step: &Value| match step.as_str() {
        Some(key) => format!(".[{}]", serde_json::Value::from(key)),
        None => format!("[{}]", step.as_u64().unwrap()),
    };
    path.iter().map(step).collect::<String>()[1..].into()
}

fn selector_of(resource: &Value) -> Vec<String> {
    let metadata = &resource["metadata"];
    let group = resource["apiVersion"].as_str().and_then(|it| Some(it.split_once('/')?.0));
    let flags = [("--kind", resource["kind"].as_str()), ("--group", group), ("-n", metadata["namespace"].as_str())];
    let mut flags: Vec<String> = flags.into_iter().filter_map(|(flag, it)| Some(format!("{flag}={}", it?))).collect();
    // `--name` would also match a resource that had this name earlier.
    flags.push(format!("--field-selector=metadata.name={}", metadata["name"].as_str().unwrap()));
    flags
}

/// Gives a scalar another value of its type and format, and returns that as an argument.
fn change(field: &mut Value, is_base64: bool) -> String {
    *field = match &*field {
        Value::Bool(old) => (!old).into(),
        Value::Number(old) => old.as_i64().map_or(2.5.into(), |old| (old + 1).into()),
        _ if is_base64 => BASE64_STANDARD.encode("it's \"new\" # here").into(),
        _ => {
            let mut text = field.as_str().unwrap().to_owned();
            match text.rfind(|it: char| it.is_ascii_digit()) {
                Some(at) => text.replace_range(at..=at, if &text[at..=at] == "7" { "8" } else { "7" }),
                None => text.push('x'),
            }
            text.into()
        }
    };
    field.as_str().map_or_else(|| serde_yaml::to_string(field).unwrap().trim().into(), String::from)
}

#[track_caller]
fn assert_only_hashes_differ(expected: &[Value], actual: &[Value], case: &str) {
    assert_eq!(expected.len(), actual.len(), "{case}");
    let name = |resource: &Value| resource["metadata"]["name"].as_str().unwrap_or_default().to_owned();
    let stem = |name: &str| name.rsplit_once('-').filter(|(_, hash)| hash.len() == 10).map(|(stem, _)| stem.to_owned());
    let mut names: Vec<_> = expected.iter().zip(actual).map(|(old, new)| (name(old), name(new))).collect();
    names.retain(|(old, new)| old != new && stem(old).is_some() && stem(old) == stem(new));
    for (expected, actual) in expected.iter().zip(actual) {
        let [expected, actual] = [expected, actual].map(|it| serde_json::to_value(it).unwrap().to_string());
        assert_eq!(names.iter().fold(expected, |text, (old, new)| text.replace(old, new)), actual, "{case}");
    }
}

#[test]
fn set_in_changes_one_field_of_one_overlay() {
    let number = |name: &str, default| std::env::var(name).map_or(default, |text| text.parse().unwrap());
    let (count, mut random) = (number("INLAY_CASES", 300), fastrand::Rng::with_seed(number("INLAY_SEED", 25) as u64));
    let table = read(shared("kustomizations/builds.tsv"));
    let mut folders = BTreeMap::<&str, Vec<&str>>::new();
    for row in table.lines().skip(1).map(|row| row.split('\t').collect::<Vec<_>>()).filter(|row| row[2] != "fails") {
        let (repository, folder) = row[0].split_once('/').unwrap_or((row[0], "."));
        folders.entry(repository).or_default().push(folder);
    }
    let mut repositories: Vec<_> = folders.iter().map(|(name, folders)| Repository::copy(name, folders)).collect();
    let mut builds = Vec::new();
    for (index, repository) in repositories.iter().enumerate() {
        for (folder, inputs) in repository.inputs.iter().filter(|(_, inputs)| is_small(inputs)) {
            // An overlay counts three times, since most of the ways to write are for overlays.
            let is_overlay = inputs.iter().any(|input| input != folder && input.is_dir());
            builds.extend(std::iter::repeat_n((index, folder.clone()), if is_overlay { 3 } else { 1 }));
        }
    }
    let (mut tried, mut refusals) = (0, Vec::new());
    while tried < count {
        let (index, folder) = random.choice(&builds).unwrap();
        for _ in 0..FIELDS_PER_BUILD {
            let Some(refusal) = repositories[*index].set_and_judge(folder, &mut random) else { continue };
            refusals.extend(refusal);
            tried += 1;
        }
    }
    println!("{} of {tried} were refused:\n{}", refusals.len(), refusals.concat());
    assert!(20 * refusals.len() <= tried);
    for (repository, name) in repositories.iter().zip(folders.keys()) {
        let original = shared("kustomizations").join(name);
        for file in files_under(&original) {
            let copy = repository.sandbox.path().join(file.strip_prefix(&original).unwrap());
            assert!(std::fs::read(&copy).unwrap() == std::fs::read(&file).unwrap(), "{} has changed", copy.display());
        }
    }
}
