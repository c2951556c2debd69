//! `inlay eval`, on what a package cannot hold: named files, streams and nameless `List`s.

use super::render::{marked, set};
use crate::support::external::{config_map, kptfile, yaml};
use crate::support::{Sandbox, Value};

#[test]
fn an_edit_to_one_item_of_a_list_reaches_no_other_through_an_anchor() {
    let item = |name, rest| format!("- {{apiVersion: v1, kind: Pod, metadata: {{name: {name}}}, {rest}}}\n");
    let list = format!("apiVersion: v1\nkind: List\nitems:\n{}{}", item("a", "x: &v old, y: *v"), item("b", "z: *v"));
    let sandbox = Sandbox::with(&[("list.yaml", &list)]);
    sandbox.sh("inlay eval --exec \"sed '/name: a,/s/old/new/'\" list.yaml").ok();
    let items = &yaml(&sandbox.read("list.yaml"))["items"];
    assert_eq!([&items[0]["x"], &items[0]["y"], &items[1]["z"]], ["new", "new", "old"]);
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
}

#[test]
fn a_value_from_the_command_line_that_is_copied_bare_stays_a_string() {
    let sandbox = Sandbox::with(&[("a.yaml", &config_map("a", "x: 1\n"))]);
    sandbox.sh("inlay eval --exec \"sed 's/x: 1/x: 12345e6/'\" a.yaml -- tag=12345e6").ok();
    assert_eq!(sandbox.read("a.yaml"), config_map("a", "x: \"12345e6\"\n"));
}

#[test]
fn eval_runs_one_function_on_files_and_folders() {
    let sandbox = Sandbox::with(&[
        ("app/Kptfile", &kptfile(&[&set("never")])),
        ("app/sub/a.yaml", &marked("a", "old")),
        ("app/values.yaml", "k: old\n"),
        ("other/b.yaml", &marked("b", "old")),
        ("other/c.yaml", &marked("c", "old")),
        (
            "fn.sh",
            "tee sent | sed 's/k: old/k: new/; s/^items:/&\\\n- {apiVersion: v1, kind: Pod, metadata: {name: p}}/'",
        ),
    ]);
    sandbox.sh("inlay eval --exec 'bash fn.sh' app other/b.yaml").ok();
    assert!(sandbox.read("sent").contains("path: sub/a.yaml\n"));
    assert_eq!(yaml(&sandbox.read("sent"))["functionConfig"]["data"], yaml("{}"));
    assert_eq!(
        [sandbox.read("app/sub/a.yaml"), sandbox.read("other/b.yaml")],
        [marked("a", "new"), marked("b", "new")]
    );
    assert_eq!(
        [sandbox.read("app/values.yaml"), sandbox.read("other/c.yaml")],
        ["k: old\n".into(), marked("c", "old")]
    );
    assert_eq!(yaml(&sandbox.read("app/pod_p.yaml"))["kind"], "Pod");

    let printed = sandbox.sh("inlay eval --exec 'bash fn.sh' < other/c.yaml").ok().stdout;
    assert_eq!(printed, marked("c", "new") + "---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: p\n");
    sandbox.sh("inlay eval --image apply-setters other -- k=set").ok();
    assert_eq!(sandbox.read("other/c.yaml"), marked("c", "set"));
    sandbox.sh("inlay eval --strict --exec cat app/values.yaml").fails_with(&["no `kind`", "app/values.yaml"]);
    for usage in
        ["other", "--exec a --image b other", "--exec cat -c other/c.yaml other -- a=b", "--exec cat other -- a"]
    {
        assert_eq!(sandbox.sh(&format!("inlay eval {usage}")).status, Some(2), "{usage}");
    }
}
