//! Texts on whose type YAML libraries disagree.

use super::{TestPackage, Value, config_map, yaml};

const QUOTED: &str = r#"{a: "12345e6", b: "08", "y": "y"}"#;
const BARE: &str = "{a: 12345e6, b: 08, y: y}";

fn pod(spec: &str) -> String {
    format!("apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n  labels: {QUOTED}\nspec:\n{spec}")
}

/// A function that prints the labels bare, as PyYAML does, and replaces some text.
fn rendered(before: &str, old: &str, new: &str) -> TestPackage {
    let package = TestPackage::with(&[("pkg/a.yaml", before)]);
    package
        .render_text(|sent| {
            assert!(sent.contains(old), "{sent}");
            sent.replace(QUOTED, BARE).replace(old, new)
        })
        .ok();
    package
}

#[test]
fn a_string_that_is_copied_bare_stays_a_string() {
    for key in ["nodeSelector", "unknown"] {
        let package = rendered(&pod("  x: z\n"), "x: z", &format!("{key}: {BARE}"));
        assert_eq!(
            package.read("pkg/a.yaml"),
            pod(&format!("  {key}:\n    a: \"12345e6\"\n    b: \"08\"\n    \"y\": \"y\"\n"))
        );
    }
    let package = rendered(&pod("  x: [z]\n"), "[z]", "[{v: 08}, z]");
    assert_eq!(package.read("pkg/a.yaml"), pod("  x: [{v: \"08\"}, z]\n"));
}

#[test]
fn the_old_value_and_the_schema_tell_a_string_too() {
    for (before, returned, after) in [
        ("x: word", "x: no", "x: \"no\""),
        ("x: z", "hostname: 1e3", "hostname: \"1e3\""),
        ("x: z", "hostNetwork: y", "hostNetwork: y"),
        ("x: 1", "x: 0644", "x: 0644"),
    ] {
        let package = rendered(&pod(&format!("  {before}\n")), before, returned);
        assert_eq!(package.read("pkg/a.yaml"), pod(&format!("  {after}\n")));
    }
}

#[test]
fn new_and_converted_files_keep_their_strings() {
    let package = rendered(&pod("  x: 22:22\n"), "path: a.yaml", "path: a.json");
    let json = |package: &TestPackage, file| serde_json::from_str::<Value>(&package.read(file)).unwrap();
    assert_eq!(json(&package, "pkg/a.json"), yaml(&pod("  x: '22:22'\n")));

    for file in ["new.yaml", "new.json"] {
        let metadata = format!("{{name: new, annotations: {{config.kubernetes.io/path: {file}}}}}");
        let new =
            format!("items:\n- {{apiVersion: v1, kind: ConfigMap, metadata: {metadata}, data: {{k: off}}, x: 08}}\n");
        let text = rendered(&pod("  x: z\n"), "items:\n", &new).read(format!("pkg/{file}"));
        assert!(text.contains(": \"off\"") && text.contains(": \"08\""), "{text}");
    }
}

#[test]
fn added_quotes_count_where_the_schema_says_string() {
    let rest = "data:\n  a: yes # one\n  b: 0644\nother: yes\n";
    let package = TestPackage::with(&[("pkg/a.yaml", &config_map("a", rest))]);
    package.render_text(|sent| sent.replace("yes", "'yes'").replace(" 0644", " '0644'")).ok();
    assert_eq!(package.read("pkg/a.yaml"), config_map("a", "data:\n  a: \"yes\" # one\n  b: \"0644\"\nother: yes\n"));
}

#[test]
fn a_quoted_merge_key_is_a_merge_only_if_one_was_sent() {
    let spec = "  base: &base {cpu: 1}\n  big:\n    <<: *base\n    disk: 2\n  text: {\"<<\": {cpu: 9}}\n  x: {a: 1}\n";
    let package = TestPackage::with(&[("pkg/a.yaml", &pod(spec))]);
    // This library knows no merge keys, so it prints each of the three as an ordinary key.
    package.render_text(|sent| serde_json::to_string(&yaml(&sent)).unwrap().replace("\"x\"", "\"<<\"")).ok();
    assert_eq!(package.read("pkg/a.yaml"), pod(&spec.replace("x: {a: 1}", "\"<<\":\n    a: 1")));
}

#[test]
fn a_bare_text_stays_a_string_when_its_document_becomes_json() {
    let package = TestPackage::with(&[("pkg/a.yaml", &pod("  x: z\n"))]);
    package.render_text(|sent| sent.replace("path: a.yaml", "path: a.json").replace("x: z", "w: off")).ok();
    assert!(package.read("pkg/a.json").contains(r#""w": "off""#));
}
