//! `set` and `unset`, run in memory.

use super::{FieldSelection, SetMode, ValueArgument, set, unset};
use crate::diagnostic::Code;
use crate::edit::Query;
use crate::functions::testing::{Outcome, run_command};
use crate::krm::Selector;

/// Runs `set FIELD VALUE` or `unset FIELD` on every document. `--create` may stand anywhere.
fn edit(input: &str, arguments: &[&str]) -> Outcome {
    let mode = if arguments.contains(&"--create") { SetMode::Create } else { SetMode::WhereItExists };
    let words: Vec<&str> = arguments.iter().copied().filter(|word| *word != "--create").collect();
    run_command(input, None, |editor| {
        let selection = FieldSelection { selector: Selector::default(), query: Query::field_path(words[1])? };
        match words[..] {
            ["set", _, value] => set(editor, &selection, &ValueArgument::new(value, false), mode),
            ["unset", _] => unset(editor, &selection),
            _ => panic!("unknown command {words:?}"),
        }
    })
}

#[track_caller]
fn edited(input: &str, arguments: &[&str]) -> String {
    edit(input, arguments).ok().text
}

fn create(input: &str, field: &str, value: &str) -> Outcome {
    edit(input, &["set", "--create", field, value])
}

#[test]
fn aliases_follow_their_anchor_but_an_anchor_does_not_follow_its_alias() {
    let input = "a: &a\n  b: 1\n  c: 2\nd: *a\n";
    for (arguments, expected) in [
        (&["set", "a.b", "3"][..], "a: &a\n  b: 3\n  c: 2\nd: *a\n"),
        (&["set", "*.b", "3"], "a: &a\n  b: 3\n  c: 2\nd: *a\n"),
        (&["set", "a.e", "3", "--create"], "a: &a\n  b: 1\n  c: 2\n  e: 3\nd: *a\n"),
        (&["set", "*.e.f", "3", "--create"], "a: &a\n  b: 1\n  c: 2\n  e:\n    f: 3\nd: *a\n"),
        (&["unset", "*.b"], "a: &a\n  c: 2\nd: *a\n"),
        (&["set", "d.b", "3"], "a: &a\n  b: 1\n  c: 2\nd:\n  b: 3\n  c: 2\n"),
    ] {
        assert_eq!(edited(input, arguments), expected, "{arguments:?}");
    }
    let lists = "a: &a\n- {id: p}\n- {id: q}\nd: *a\n";
    assert_eq!(edited(lists, &["unset", "*[id=p]"]), "a: &a\n- {id: q}\nd: *a\n");
    assert_eq!(edited(lists, &["set", "*[id=r].v", "1", "--create"]).matches("id: r").count(), 1);
}

#[test]
fn a_new_field_gets_the_type_that_it_would_have_kept() {
    let application = "{apiVersion: argoproj.io/v1alpha1, kind: Application}";
    let flux = "{apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization}";
    for (input, field, expected) in [
        ("a: 1", "image.tag", "\"42\""),
        ("a: 1", "podAnnotations.port", "\"42\""),
        ("a: 1", "replicas", "42"),
        (application, "spec.source.helm.parameters[name=a].value", "\"42\""),
        (flux, "spec.postBuild.substitute.port", "\"42\""),
    ] {
        let output = edited(input, &["set", "--create", field, "42"]);
        assert!(output.contains(&format!(": {expected}")), "{field}: {output}");
    }
}

#[test]
fn the_hint_for_a_new_item_keeps_the_value() {
    let input = "env: [{name: A, value: b}]";
    for (field, refused, says, hinted) in [
        ("env[name=X]", "{value: a}", "give \"{name: X, value: a}\"", "{name: X, value: a}"),
        ("env[name=X]", "{}", "give \"{name: X}\"", "{name: X}"),
        ("env[name=X]", "{name: Z, value: a}", "the same name in the path and in the value", "{name: X, value: a}"),
        ("env[name=X]", "a.yaml", "give a mapping as the value, with \"X\" as its name", "{name: X}"),
        ("env[name=X].name", "Z", "the same name in the path and in the value", "X"),
    ] {
        create(input, field, refused).fails_with(Code::CannotCreate, &[says]);
        assert_eq!(create(input, field, hinted).quiet().documents()[0]["env"][1]["name"], "X");
    }
}

#[test]
fn a_key_that_is_nearly_its_neighbour_is_made_only_in_quotes() {
    let rollout = "{apiVersion: argoproj.io/v1alpha1, kind: Rollout, spec: {replicas: 2}}";
    for input in [rollout, "{kind: Custom, spec: {replicas: 2}}", "spec: {replicas: 2}"] {
        let says = ["did you mean \"replicas\"?", "[\"replics\"]"];
        create(input, "spec.replics", "3").fails_with(Code::LikelyTypo, &says);
        create(input, "sepc.replicas", "3").fails_with(Code::LikelyTypo, &["did you mean \"spec\"?"]);
        assert_eq!(create(input, "spec[\"replics\"]", "3").quiet().documents()[0]["spec"]["replics"], 3);
    }
    create("{apiVersion: v1, kind: Service, spec: {clusterIP: a}}", "spec.clusterIPs", "[a]").quiet();
    create("zones: {zone-a: 1}", "zones.zone-b", "2").quiet();
}

#[test]
fn an_operator_of_yq_makes_no_key() {
    for field in [".image.tag?", ".a | .b"] {
        create("image: {}", field, "x").fails_with(Code::InvalidPath, &["operator of yq", "[\"a?\"]"]);
    }
    assert_eq!(create("image: {}", "image[\"tag?\"]", "x").quiet().documents()[0]["image"]["tag?"], "x");
}
