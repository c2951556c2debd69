//! The ResourceList protocol, apart from what any one function does.

use serde_json::{Value, json};

use crate::support::{command, documents, resource_list, run};

const MARKED: &str = "kind: K\ntag: old # kpt-set: ${tag}\n";

fn json_list(path: &str) -> Value {
    let patches = json!([{"target": {"kind": "K"}, "patch": [{"op": "replace", "path": path, "value": "new"}]}]);
    json!({
        "apiVersion": "config.kubernetes.io/v1", "kind": "ResourceList",
        "items": [{"kind": "K", "tag": "old"}], "functionConfig": {"kind": "ApplyPatches", "patches": patches},
    })
}

#[test]
fn json_in_gives_json_out() {
    for (path, status, tag, severity) in [("/tag", 0, "new", "info"), ("/missing", 1, "old", "error")] {
        for input in [json_list(path).to_string(), format!("{:#}\n", json_list(path))] {
            let outcome = run(&mut command("inlay"), input);
            let output: Value = serde_json::from_str(&outcome.stdout).unwrap();
            assert_eq!(outcome.status, Some(status));
            assert_eq!(output["items"], json!([{"kind": "K", "tag": tag}]));
            assert_eq!(output["results"][0]["severity"], severity);
        }
    }
}

#[test]
fn earlier_results_are_kept() {
    let list = resource_list(MARKED, "kind: ConfigMap\ndata: {tag: new}");
    for (results, count) in [("\n- message: earlier\n", 2), (" [{message: earlier}]\n", 2), (" []\n", 1), ("\n", 1)] {
        for input in [format!("{list}results:{results}"), format!("results:{results}{list}")] {
            let output = documents(&run(&mut command("apply-setters"), input).ok().stdout).remove(0);
            let results = output["results"].as_sequence().unwrap();
            assert_eq!(results.len(), count);
            assert_eq!(results[count - 1]["message"], "set field value to \"new\"");
        }
    }
}

#[test]
fn a_failed_run_returns_its_input_and_only_the_problems() {
    let input = resource_list(MARKED, "kind: ConfigMap\ndata: {tag: new, other: x}");
    let outcome = run(command("apply-setters").env("INLAY_STRICT", "1"), &input).fails_with(&["error: no marker uses"]);
    let results = outcome.stdout.strip_prefix(&input).unwrap();
    assert!(results.contains("severity: error") && !results.contains("severity: info"), "{results}");
}

#[test]
fn unreadable_input_gives_no_output() {
    let inputs: [(&[u8], &str); 9] = [
        (b"", "the input is empty"),
        (b"# only this\n", "the input is empty"),
        (b"kind: ResourceList\nitems:\n- a: \"cut", "line 3, column"),
        (b"{\"kind\": \"ResourceList\", \"items\": [{", "line 1, column"),
        (b"kind: ResourceList\n", "has no `items`"),
        (b"kind: ResourceList\nitems: [a]\n", "items[0] is a string"),
        (b"kind: Deployment\n", "inlay apply"),
        (b"kind: ResourceList\nitems: caf\xe9\n", "line 2, column 11: the bytes here are not UTF-8"),
        (b"\xff\xfek\0i\0", "not UTF-8"),
    ];
    for (input, expected) in inputs {
        assert_eq!(run(&mut command("list-setters"), input).fails_with(&[expected]).stdout, "");
    }
}

#[test]
fn the_trace_is_on_stderr_and_only_when_asked_for() {
    let spans = "trace: step{run=ConfigMap}:resource{id=K}";
    let input = resource_list(MARKED, "kind: ConfigMap\ndata: {tag: new}");
    let [quiet, traced] = ["0", "1"].map(|value| run(command("apply-setters").env("INLAY_LOG", value), &input).ok());
    assert_eq!(
        (quiet.stderr.as_str(), traced.stderr.as_str()),
        ("", &*format!("{spans}: selected\n{spans}: tag: set field value to \"new\"\n"))
    );
    assert_eq!(quiet.stdout, traced.stdout);
}
