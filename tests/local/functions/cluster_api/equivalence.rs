//! For generated classes and values, rendering the expanded class gives what `ApplyPatches` gives by splicing.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::support::{Sandbox, documents};

const LISTS: [&str; 4] = ["names", "odd-name", "box.inner", "rows[0]"];
const CONDITIONS: [&str; 6] = ["$.a", "$.b", "not $.a", "and $.a $.b", "eq $.word \"x\"", "gt (len $.names) 1"];
const ENABLED_IF: [&str; 4] =
    ["{{ .a }}", "{{ if .b }}true{{ end }}", "{{ not .b }}\n", "{{ if .a }}false{{ else }}true{{ end }}"];
const WORDS: [&str; 7] = ["x", "1.10", "no", "a: b", "- c", "it's", ""];

fn pick<'a>(random: &mut Rng, choices: &[&'a str]) -> &'a str {
    choices[random.usize(..choices.len())]
}

fn words(random: &mut Rng, least: usize) -> Value {
    (0..random.usize(least..=3)).map(|_| pick(random, &WORDS)).collect()
}

fn block_item(random: &mut Rng, indent: &str) -> String {
    let item = pick(
        random,
        &[
            "- plain",
            "- 12",
            "- '{{ `{{` }} kept'",
            "- {{ $.word | quote }}",
            "- pre-{{ $size }}-post",
            "- name: {{ $size | quote }}\n  args: {{ toJson $.names }}",
            "- name: m\n  {{- if $.b }}\n  more: true\n  {{- end }}",
            "- args:\n  - one\n  {{- range $.names }}\n  - {{ quote . }}\n  {{- end }}",
            "- |\n  line {{ $.word }}.\n  # no comment",
            "- text: |{{ \"a\\nb\" | nindent 8 }}",
            "- {a: 1,\n   b: {{ $.a }}}",
            "-\n  late: {{ $.b }}",
            "# a comment\n- after",
        ],
    );
    item.lines().map(|line| format!("\n{indent}{line}")).collect()
}

fn block_items(random: &mut Rng, indent: &str, depth: usize) -> String {
    let part = |random: &mut Rng| {
        let condition = pick(random, &CONDITIONS);
        let form = if depth < 2 { random.usize(..7) } else { 0 };
        let mut inner = || block_items(random, indent, depth + 1);
        match form {
            1 => format!("\n{{{{- if {condition} }}}}{}\n{{{{- end }}}}", inner()),
            2 => format!("\n{{{{ if {condition} }}}}{}\n{{{{ else }}}}{}\n{{{{ end }}}}", inner(), inner()),
            3 => format!("\n{{{{- if $.a }}}}{}\n{{{{- else if {condition} }}}}{}\n{{{{- end }}}}", inner(), inner()),
            4 => format!("\n{{{{- with $.word }}}}\n{indent}- {{{{ quote . }}}}{}\n{{{{- end }}}}", inner()),
            _ => block_item(random, indent),
        }
    };
    (0..random.usize(1..=3 - depth)).map(|_| part(random)).collect()
}

fn source(random: &mut Rng) -> (&'static str, &'static str, Value) {
    let template = |text: String| json!({"template": text});
    match random.usize(..7) {
        0 => ("add", "value", json!(pick(random, &WORDS))),
        1 => ("addAll", "value", words(random, 0)),
        2 | 3 => (pick(random, &["add", "addAll"]), "valueFrom", json!({"variable": pick(random, &LISTS)})),
        4 => {
            let forms = [
                "[a, {{ quote .word }}{{ if .a }}, \"b, c\"{{ end }}]",
                "[{{ if .b }}{k: [1, 2]}, {{ end }}'it''s']",
                "{{ toJson .names }}",
                "{{ with .box.inner }}{{ . | toJson }}{{ end }}",
                "{{ if .a }}{{ toJson .names }}{{ else }}[none]{{ end }}",
            ];
            ("add", "valueFrom", template(pick(random, &forms).into()))
        }
        _ => {
            let indent = pick(random, &["", "  "]);
            let items = block_items(random, indent, 0);
            ("add", "valueFrom", template(format!("{{{{- $size := len .word }}}}{items}\n")))
        }
    }
}

fn patches(random: &mut Rng) -> Vec<Value> {
    let operation = |random: &mut Rng| {
        let (op, key, value) = source(random);
        let path = format!("/spec/template/spec/{}/{}", pick(random, &["one", "two"]), pick(random, &["-", "0"]));
        json!({"op": op, "path": path, key: value})
    };
    let definition = |random: &mut Rng| {
        let (kind, role) =
            [("NetTemplate", "infrastructureCluster"), ("PlaneTemplate", "controlPlane")][random.usize(..2)];
        let operations: Vec<Value> = (0..random.usize(1..=3)).map(|_| operation(random)).collect();
        json!({"selector": {"apiVersion": "a.test/v1", "kind": kind, "matchResources": {role: true}}, "jsonPatches": operations})
    };
    let patch = |number: usize| {
        let definitions: Vec<Value> = (0..random.usize(1..=2)).map(|_| definition(random)).collect();
        // The second has a name that splitting the first would take.
        let mut patch = json!({"name": (["p", "p-2", "q"][number]), "definitions": definitions});
        if random.bool() {
            patch["enabledIf"] = pick(random, &ENABLED_IF).into();
        }
        patch
    };
    (0..3).map(patch).collect()
}

fn class(patches: &[Value]) -> Value {
    let list = json!({"type": "array", "maxItems": 3, "items": {"type": "string"}});
    let variables = [
        ("a", json!({"type": "boolean"})),
        ("b", json!({"type": "boolean"})),
        ("word", json!({"type": "string"})),
        ("names", json!({"type": "array", "items": {"type": "string"}})),
        ("odd-name", list.clone()),
        ("box", json!({"type": "object", "properties": {"inner": list}})),
        ("rows", json!({"type": "array", "items": list})),
    ];
    let variables =
        variables.map(|(name, schema)| json!({"name": name, "required": true, "schema": {"openAPIV3Schema": schema}}));
    let reference = |kind: &str| json!({"templateRef": {"apiVersion": "a.test/v1", "kind": kind, "name": "t"}});
    json!({
        "apiVersion": "cluster.x-k8s.io/v1beta2",
        "kind": "ClusterClass",
        "metadata": {"name": "c"},
        "spec": {
            "infrastructure": reference("NetTemplate"),
            "controlPlane": reference("PlaneTemplate"),
            "variables": variables,
            "patches": patches,
        },
    })
}

fn specs(stream: &str) -> Vec<serde_yaml::Value> {
    let templates = documents(stream).into_iter().filter(|document| document["apiVersion"] == "a.test/v1");
    templates.map(|document| document["spec"]["template"]["spec"].clone()).collect()
}

#[test]
fn rendering_the_expanded_class_equals_splicing() {
    let template = |kind| {
        format!(
            "---\napiVersion: a.test/v1\nkind: {kind}\nmetadata: {{name: t}}\nspec:\n  template:\n    spec: {{one: [old], two: []}}\n"
        )
    };
    let templates = template("NetTemplate") + &template("PlaneTemplate");
    let cases = std::env::var("INLAY_CASES").map_or(40, |count| count.parse().unwrap());
    for seed in 0..cases {
        let random = &mut Rng::with_seed(seed);
        let patches = patches(random);
        let class = class(&patches);
        // As JSON and as block YAML, in which Kubernetes would take a bare `no` for false.
        let text = if seed % 2 == 0 {
            // JSON has no room for a comment from between the items.
            format!("{class:#}\n").replace("# a comment", "")
        } else {
            serde_yaml::to_string(&class).unwrap().replace(" no\n", " 'no'\n")
        };
        let sandbox = Sandbox::with(&[("class.yaml", &text), ("templates.yaml", &templates)]);
        let run = |script: &str| {
            let outcome = sandbox.sh(script);
            assert_eq!(outcome.status, Some(0), "seed {seed}: {}\n{}", outcome.stderr, sandbox.read("class.yaml"));
            outcome.stdout
        };
        run("cp class.yaml before.yaml
            inlay cluster expand --strict --max-items 3 class.yaml templates.yaml
            inlay cluster expand --check class.yaml templates.yaml");
        assert_eq!(serde_json::from_str::<Value>(&sandbox.read("class.yaml")).is_ok(), seed % 2 == 0, "seed {seed}");
        for _ in 0..3 {
            let values = json!({
                "a": random.bool(),
                "b": random.bool(),
                "word": pick(random, &WORDS),
                "names": words(random, 0),
                "odd-name": words(random, 0),
                "box": {"inner": words(random, 0)},
                "rows": [words(random, 0)],
            });
            let variables: Vec<Value> =
                values.as_object().unwrap().iter().map(|(name, value)| json!({"name": name, "value": value})).collect();
            let topology = json!({"classRef": {"name": "c"}, "version": "v1.33.0", "variables": variables});
            let cluster = json!({"apiVersion": class["apiVersion"], "kind": "Cluster", "metadata": {"name": "k"}, "spec": {"topology": topology}});
            sandbox.write("cluster.yaml", cluster.to_string());
            sandbox.write(
                "splice.yaml",
                json!({"kind": "ApplyPatches", "values": values, "patches": patches}).to_string(),
            );
            let rendered = run("inlay cluster render --strict class.yaml templates.yaml cluster.yaml");
            let spliced = run("inlay apply --strict -c splice.yaml --stdout before.yaml templates.yaml");
            assert_eq!(specs(&rendered).len(), 2);
            assert_eq!(
                specs(&rendered),
                specs(&spliced),
                "seed {seed}: {values}\n{text}\n{}",
                sandbox.read("class.yaml")
            );
        }
    }
}
