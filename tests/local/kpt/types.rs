//! Texts on whose type YAML libraries disagree.

use crate::support::foreign::{config_map, render_text, yaml};
use crate::support::{Sandbox, Value};

const QUOTED: &str = r#"{a: "12345e6", b: "08", "y": "y"}"#;
const BARE: &str = "{a: 12345e6, b: 08, y: y}";

fn pod(spec: &str) -> String {
    format!("apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n  labels: {QUOTED}\nspec:\n{spec}")
}

/// A function that prints the labels bare, as PyYAML does, and replaces some text.
fn answer(before: &str, old: &str, new: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("pkg/a.yaml", before)]);
    render_text(&sandbox, |sent| {
        assert!(sent.contains(old), "{sent}");
        sent.replace(QUOTED, BARE).replace(old, new)
    })
    .ok();
    sandbox
}

#[test]
fn a_string_that_is_copied_bare_stays_a_string() {
    for key in ["nodeSelector", "unknown"] {
        let sandbox = answer(&pod("  x: z\n"), "x: z", &format!("{key}: {BARE}"));
        assert_eq!(
            sandbox.read("pkg/a.yaml"),
            pod(&format!("  {key}:\n    a: \"12345e6\"\n    b: \"08\"\n    \"y\": \"y\"\n"))
        );
    }
    let sandbox = answer(&pod("  x: [z]\n"), "[z]", "[{v: 08}, z]");
    assert_eq!(sandbox.read("pkg/a.yaml"), pod("  x: [{v: \"08\"}, z]\n"));
}

#[test]
fn the_old_value_and_the_schema_tell_a_string_too() {
    for (before, answered, after) in [
        ("x: word", "x: no", "x: \"no\""),
        ("x: z", "hostname: 1e3", "hostname: \"1e3\""),
        ("x: z", "hostNetwork: y", "hostNetwork: y"),
        ("x: 1", "x: 0644", "x: 0644"),
    ] {
        let sandbox = answer(&pod(&format!("  {before}\n")), before, answered);
        assert_eq!(sandbox.read("pkg/a.yaml"), pod(&format!("  {after}\n")));
    }
}

#[test]
fn new_and_converted_files_keep_their_strings() {
    let sandbox = answer(&pod("  x: 22:22\n"), "path: a.yaml", "path: a.json");
    let json = |sandbox: &Sandbox, file| serde_json::from_str::<Value>(&sandbox.read(file)).unwrap();
    assert_eq!(json(&sandbox, "pkg/a.json"), yaml(&pod("  x: '22:22'\n")));

    for file in ["new.yaml", "new.json"] {
        let metadata = format!("{{name: new, annotations: {{config.kubernetes.io/path: {file}}}}}");
        let new =
            format!("items:\n- {{apiVersion: v1, kind: ConfigMap, metadata: {metadata}, data: {{k: off}}, x: 08}}\n");
        let text = answer(&pod("  x: z\n"), "items:\n", &new).read(format!("pkg/{file}"));
        assert!(text.contains(": \"off\"") && text.contains(": \"08\""), "{text}");
    }

    let sandbox = Sandbox::with(&[("a.yaml", &config_map("a", "x: 1\n"))]);
    sandbox.sh("inlay eval --exec \"sed 's/x: 1/x: 12345e6/'\" a.yaml -- tag=12345e6").ok();
    assert_eq!(sandbox.read("a.yaml"), config_map("a", "x: \"12345e6\"\n"));
}

#[test]
fn added_quotes_count_where_the_schema_says_string() {
    let rest = "data:\n  a: yes # one\n  b: 0644\nother: yes\n";
    let sandbox = Sandbox::with(&[("pkg/a.yaml", &config_map("a", rest))]);
    render_text(&sandbox, |sent| sent.replace("yes", "'yes'").replace(" 0644", " '0644'")).ok();
    assert_eq!(sandbox.read("pkg/a.yaml"), config_map("a", "data:\n  a: \"yes\" # one\n  b: \"0644\"\nother: yes\n"));
}

#[test]
fn in_json_a_bare_text_stays_a_string_unless_something_gives_its_type() {
    let before = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}, "spec": {"x": 1, "flag": true}}"#;
    for (old, new, expected) in [
        ("x: 1", "x: 1, a: y, b: [no, 08], c: 1_000", "{x: 1, flag: true, a: 'y', b: ['no', '08'], c: '1_000'}"),
        ("x: 1", "x: 1e3, small: 1e-05, hostNetwork: y", "{x: 1000, flag: true, small: 0.00001, hostNetwork: true}"),
        ("x: 1, flag: true", "x: y, flag: no", "{x: 'y', flag: false}"),
    ] {
        let sandbox = Sandbox::with(&[("a.json", before), ("fn.sed", &format!("s/{old}/{new}/"))]);
        let piped = sandbox.sh("inlay eval --strict --exec 'sed -f fn.sed' < a.json").ok().stdout;
        sandbox.sh("inlay eval --strict --exec 'sed -f fn.sed' a.json").ok();
        assert_eq!(piped, sandbox.read("a.json"));
        let found: Value = serde_json::from_str(&piped.replace("1e3", "1000")).unwrap();
        assert_eq!(found["spec"], yaml(expected), "{piped}");
    }
    let sandbox = Sandbox::with(&[("pkg/a.yaml", &pod("  x: z\n"))]);
    render_text(&sandbox, |sent| sent.replace("path: a.yaml", "path: a.json").replace("x: z", "w: off")).ok();
    assert!(sandbox.read("pkg/a.json").contains(r#""w": "off""#));
}

#[test]
fn a_quoted_merge_key_is_a_merge_only_if_one_was_sent() {
    let spec = "  base: &base {cpu: 1}\n  big:\n    <<: *base\n    disk: 2\n  text: {\"<<\": {cpu: 9}}\n  x: {a: 1}\n";
    let sandbox = Sandbox::with(&[("pkg/a.yaml", &pod(spec))]);
    // This library knows no merge keys, so it prints each of the three as an ordinary key.
    render_text(&sandbox, |sent| serde_json::to_string(&yaml(&sent)).unwrap().replace("\"x\"", "\"<<\"")).ok();
    assert_eq!(sandbox.read("pkg/a.yaml"), pod(&spec.replace("x: {a: 1}", "\"<<\":\n    a: 1")));
}
