//! Seeded properties of the reports: their paths can be read back, their changes can be replayed, and they show no
//! secret.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox, command, documents, resource_list, run};

const RUNS: u64 = 24;
const KEYS: [&str; 22] = [
    "a", "b", "a.b", "a/b", "/a", "*", "-", "0", "", " a", "a b", "a[0]x", "[a=b]", "a=b", "a.b=c", "]", "\"", "'a'",
    "a\\", "a\\.b", "é\n", "<",
];

fn data(random: &mut Rng, depth: usize) -> Value {
    let size = random.usize(1..4);
    match random.usize(..if depth < 3 { 6 } else { 2 }) {
        0 => json!(random.u8(..)),
        1 => json!(format!("text{}", random.u8(..))),
        2 => (0..size).map(|_| data(random, depth + 1)).collect(),
        _ => (0..size).map(|_| (KEYS[random.usize(..KEYS.len())], data(random, depth + 1))).collect(),
    }
}

/// Returns the pointer to each value under `at`.
fn pointers(value: &Value, at: &str) -> Vec<String> {
    let children: Vec<(String, &Value)> = match value {
        Value::Array(items) => items.iter().enumerate().map(|(index, item)| (index.to_string(), item)).collect(),
        Value::Object(map) => {
            map.iter().map(|(key, value)| (key.replace('~', "~0").replace('/', "~1"), value)).collect()
        }
        _ => Vec::new(),
    };
    let below = children.into_iter().flat_map(|(token, child)| pointers(child, &format!("{at}/{token}")));
    [at.to_string()].into_iter().chain(below).collect()
}

fn config(kind: &str, key: &str, entries: Vec<Value>) -> String {
    json!({"kind": kind, key: entries}).to_string()
}

fn read_json(text: &str) -> Value {
    serde_json::to_value(&documents(text)[0]).unwrap()
}

#[test]
fn a_printed_path_names_its_field_in_a_config() {
    for seed in 0..RUNS {
        let random = &mut Rng::with_seed(seed);
        let spec: Value = KEYS.iter().map(|key| (*key, data(random, 1))).collect();
        let document = json!({"kind": "K", "spec": spec});
        let mut leaves = pointers(&document["spec"], "/spec");
        leaves.retain(|pointer| document.pointer(pointer).is_some_and(|value| !value.is_array() && !value.is_object()));
        let patch: Vec<_> =
            leaves.iter().map(|path| json!({"op": "replace", "path": path, "value": format!("new {path}")})).collect();
        let patches = config("ApplyPatches", "patches", vec![json!({"target": {"kind": "K"}, "patch": patch})]);
        let text = document.to_string();
        let sandbox = Sandbox::with(&[("a.json", &text), ("b.json", &text), ("patches.json", &patches)]);
        let report: Value =
            serde_json::from_str(&sandbox.sh("inlay apply -c patches.json -o json a.json").ok().stdout).unwrap();
        let changes = report["changes"].as_array().unwrap();
        assert_eq!(changes.len(), leaves.len(), "seed {seed}");

        let again = |change: &Value| json!({"sourceValue": change["new"], "targets": [{"select": {}, "fieldPaths": [change["field"]]}]});
        sandbox.write("again.json", config("ApplyReplacements", "replacements", changes.iter().map(again).collect()));
        sandbox.sh("inlay apply -c again.json b.json").ok();
        assert_eq!(sandbox.read("a.json"), sandbox.read("b.json"), "seed {seed}");
    }
}

/// Generates data with plain keys only, so that the test need not parse quoted paths.
fn simple_data(random: &mut Rng, depth: usize) -> Value {
    match random.usize(..if depth < 3 { 5 } else { 2 }) {
        0 | 1 => json!(random.u8(..9)),
        2 => (0..random.usize(..4)).map(|_| simple_data(random, depth + 1)).collect(),
        _ => (0..3).map(|_| (["a", "b", "c", "d"][random.usize(..4)], simple_data(random, depth + 1))).collect(),
    }
}

fn containers(random: &mut Rng, directives: bool) -> Value {
    let mut names = ["p", "q", "r", "s"];
    random.shuffle(&mut names);
    let container = |name: &str| match random.usize(..4) {
        0 if directives => json!({"name": name, "$patch": "delete"}),
        _ => {
            json!({"name": name, "image": format!("i{}", random.u8(..3)), "args": (&["u", "v", "w"][..random.usize(..4)])})
        }
    };
    names[..3].iter().copied().map(container).collect()
}

fn replay(document: &mut Value, change: &Value) {
    let pointer = format!("/{}", change["field"].as_str().unwrap().replace(']', "").replace(['[', '.'], "/"));
    let (parent, last) = pointer.rsplit_once('/').unwrap();
    if change["op"] != "add" {
        assert_eq!(document.pointer(&pointer), Some(&change["old"]), "{change}");
    }
    match (change["op"].as_str().unwrap(), document.pointer_mut(parent).unwrap()) {
        ("add", Value::Array(items)) => items.insert(last.parse().unwrap(), change["new"].clone()),
        ("remove", Value::Array(items)) => drop(items.remove(last.parse().unwrap())),
        ("remove", Value::Object(map)) => drop(map.remove(last)),
        ("add", map) => map[last] = change["new"].clone(),
        _ => *document.pointer_mut(&pointer).unwrap() = change["new"].clone(),
    }
}

#[test]
fn replaying_the_journal_on_the_input_gives_the_output() {
    let mut replayed = 0;
    for seed in 0..3 * RUNS {
        let random = &mut Rng::with_seed(seed);
        let free: Value = ["a", "b", "c"].into_iter().map(|key| (key, simple_data(random, 0))).collect();
        let mut document =
            json!({"apiVersion": "v1", "kind": "Pod", "spec": {"containers": containers(random, false)}, "free": free});
        let places = pointers(&document["free"], "/free");
        let mut operation = || {
            let [path, from] = [(); 2].map(|()| places[random.usize(1..places.len())].clone());
            let (op, tail) = [
                ("replace", ""),
                ("remove", ""),
                ("add", ""),
                ("add", "/e/f"),
                ("addAll", "/-"),
                ("copy", ""),
                ("remove", "/*"),
            ][random.usize(..7)];
            let value = if op == "addAll" { json!([1, 2]) } else { simple_data(random, 2) };
            json!({"op": op, "path": path + tail, "from": from, "value": value, "optional": true, "createParents": true})
        };
        let operations: Vec<Value> = (0..3).map(|_| operation()).collect();
        let merge =
            json!({"spec": {"containers": containers(random, true)}, "free": {"d": simple_data(random, 1), "a": null}});
        let target = json!({"select": {}, "fieldPaths": ["spec.containers[name=t].env[name=A].value", "spec.containers.*.image"], "options": {"create": true}});
        let steps = vec![
            json!({"kind": "ApplyPatches", "patches": [{"target": {}, "patch": operations}, {"target": {}, "patch": merge}]}),
            json!({"kind": "ApplyReplacements", "replacements": [{"sourceValue": "v", "targets": [target]}]}),
        ];
        let sandbox = Sandbox::with(&[
            ("a.yaml", &serde_yaml::to_string(&document).unwrap()),
            ("c.json", &config("Pipeline", "steps", steps)),
        ]);
        let outcome = sandbox.sh("inlay apply -c c.json --output json a.yaml");
        let report: Value = serde_json::from_str(&outcome.stdout).unwrap();
        for change in report["changes"].as_array().unwrap() {
            replay(&mut document, change);
        }
        assert_eq!(document, read_json(&sandbox.read("a.yaml")), "seed {seed}: {report}");
        replayed += u64::from(outcome.status == Some(0));
    }
    assert!(replayed > RUNS, "only {replayed} runs made changes");
}

const PLANTED: &str = "hunter2";

/// A document with a Secret somewhere in it, and the tokens of the path to the planted value.
fn planted(random: &mut Rng) -> (Value, Vec<String>) {
    let secret =
        |key: &str, value| json!({"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "s"}, key: {"k": value}});
    let (mut value, path) = match random.usize(..5) {
        0 => (secret("data", json!(PLANTED)), "data/k"),
        1 => (secret("stringData", json!(PLANTED)), "stringData/k"),
        2 => (secret("data", json!(format!("list:\n- name: {PLANTED}\n"))), "data/k/list/0/name"),
        3 => (secret("other", json!([{"id": PLANTED}])), "other/k/0/id"),
        _ => (json!({"kind": "K", "secretGenerator": [{"literals": [PLANTED]}]}), "secretGenerator/0/literals/0"),
    };
    let mut path = path.to_string();
    for _ in 0..random.usize(..4) {
        let (outer, lead) = match random.usize(..3) {
            0 => (json!({"apiVersion": "v1", "kind": "List", "items": [value]}), "items/0"),
            1 => (json!({"kind": "Bundle", "spec": {"objects": [value]}}), "spec/objects/0"),
            _ => (json!({"kind": "Holder", "text": serde_yaml::to_string(&value).unwrap()}), "text"),
        };
        (value, path) = (outer, format!("{lead}/{path}"));
    }
    (value, path.split('/').map(String::from).collect())
}

fn configs_that_read_the_secret(random: &mut Rng, kind: &Value, path: &[String]) -> Vec<Value> {
    let (above, whole) = (&path[..random.usize(1..=path.len())], format!("/{}", path.join("/")));
    let list = &path[..path.iter().rposition(|token| token == "0").unwrap_or(0)];
    let within = path[(list.len() + 1).min(path.len())..].join(".");
    let [above_pointer, list_pointer] = [above, list].map(|tokens| format!("/{}", tokens.join("/")));
    let patches = [
        json!([{"op": "test", "path": whole, "value": "x"}]),
        json!([{"op": "test", "path": above_pointer, "value": "x"}]),
        json!([{"op": "replace", "path": whole, "value": "x"}]),
        json!([{"op": "remove", "path": above_pointer}]),
        json!([{"op": "remove", "path": format!("{list_pointer}/[{within}=hunter]")}]),
        json!([{"op": "remove", "path": format!("{list_pointer}/9")}]),
        json!([{"op": "move", "from": above_pointer, "path": "/moved"}, {"op": "test", "path": "/moved", "value": "x"}]),
        json!([{"op": "copy", "from": above_pointer, "path": "/copied"}, {"op": "remove", "path": "/copied"}]),
        json!([{"op": "replace", "path": "/kind", "value": "Other"}, {"op": "replace", "path": whole, "value": "x"}]),
        json!({"$patch": "delete"}),
    ];
    let patches =
        patches.map(|patch| json!({"kind": "ApplyPatches", "patches": [{"target": {"kind": kind}, "patch": patch}]}));
    let alike = format!("{}.[{within}=hunter]", list.join("."));
    let to_plain = json!([{"select": {"kind": "Plain"}, "fieldPaths": ["a"]}]);
    let replacements = [
        json!({"source": {"kind": kind, "fieldPath": above.join(".")}, "targets": to_plain}),
        json!({"sourceValue": "x", "targets": [{"select": {"kind": kind}, "fieldPaths": [alike]}]}),
    ];
    let later = json!({"kind": "ApplyPatches", "patches": [{"target": {"kind": "Plain"}, "patch": {"a": null}}]});
    let pipelines = replacements
        .map(|it| json!({"kind": "Pipeline", "steps": [{"kind": "ApplyReplacements", "replacements": [it]}, later]}));
    patches.into_iter().chain(pipelines).collect()
}

#[test]
fn a_value_planted_in_a_secret_is_in_no_message_trace_or_report() {
    for seed in 0..RUNS {
        let random = &mut Rng::with_seed(seed);
        let (document, path) = planted(random);
        let text = format!("{}---\nkind: Plain\na: b\n", serde_yaml::to_string(&document).unwrap());
        let sandbox = Sandbox::with(&[("a.yaml", &text)]);
        for config in configs_that_read_the_secret(random, &document["kind"], &path).iter().map(Value::to_string) {
            let arguments = "apply -c - --check --explain --output json a.yaml".split(' ');
            let Outcome { stdout, stderr, .. } =
                run(command("inlay").args(arguments).current_dir(sandbox.path()).env("INLAY_LOG", "1"), &config);
            let function = run(command("inlay").env("INLAY_LOG", "1"), resource_list(&text, &config));
            let results = function.stdout.split_once("\nresults:").map_or("", |(_, results)| results);
            let printed = [&stdout, &stderr, &function.stderr, results].concat();
            assert!(printed.contains("trace: ") || printed.contains("error: "), "seed {seed}: {config}\n{printed}");
            assert!(!printed.contains(PLANTED), "seed {seed}: {config}\n{text}\n{printed}");
        }
    }
}

#[test]
fn explain_names_the_line_of_each_value_in_a_patch() {
    let config = "\
kind: ApplyPatches
patches:
- target: {kind: K}
  patch: |
    spec:
      a: 2
      b: 3
- target: {kind: K}
  patch:
  - op: add
    path: /spec/c
    value: 4
  - op: copy
    from: /spec/a
    path: /spec/d
";
    let sandbox = Sandbox::with(&[("a.yaml", "kind: K\nspec:\n  a: 1\n"), ("patches.yaml", config)]);
    let stderr = sandbox.sh("inlay apply -c patches.yaml --explain a.yaml").ok().stderr;
    for (field, line) in [("a", 6), ("b", 7), ("c", 12), ("d", 13)] {
        let explained = stderr.lines().find(|it| it.contains(&format!("spec.{field}:"))).unwrap();
        assert!(explained.contains(&format!("(patches.yaml:{line},")), "{explained}");
    }
}
