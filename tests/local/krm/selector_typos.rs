//! A typo in a test that is to spare resources is an error, and `^...$` says that a spelling is meant.

use crate::support::{Outcome, Sandbox};

const DATABASE: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: database-1\n  \
    labels: {team: app}\n  annotations: {rule: ^abc$}\nspec: {replicas: 1, paused: true}\n";
const SERVICE: &str = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n";

/// Patches the Deployment in `live/db-main.yaml`. `keys` are further keys of the patch's entry.
fn patch(keys: &str) -> Outcome {
    let config = format!("{{kind: ApplyPatches, patches: [{{{keys}, patch: {{spec: {{replicas: 9}}}}}}]}}");
    let files =
        [("live/db-main.yaml", DATABASE), ("live/web.yaml", SERVICE), ("live/db-mains.yaml", ""), ("c.yaml", &config)];
    Sandbox::with(&files).sh("inlay apply -c c.yaml --diff live")
}

fn reject(key: &str, text: &str) -> Outcome {
    patch(&format!("target: {{kind: Deployment}}, reject: [{{{key}: '{text}'}}]"))
}

#[track_caller]
fn assert_edited(outcome: Outcome) {
    let outcome = outcome.ok();
    assert!(outcome.stdout.contains("replicas: 9") && !outcome.stderr.contains("warning"), "{}", outcome.stderr);
}

#[test]
fn a_typo_in_any_field_of_a_reject_is_refused_and_the_hint_works() {
    for (key, text, typed, corrected) in [
        ("name", "databse-1", "databse-1", "database-1"),
        ("name", "databse.*", "databse.*", "database.*"),
        ("name", "(web|databse).*", "(web|databse).*", "(web|database).*"),
        ("group", "aps", "aps", "apps"),
        ("file", "live/db-main.yml", "live/db-main.yml", "live/db-main.yaml"),
        ("file", "**/db-mian*", "**/db-mian*", "**/db-main*"),
        ("file", "liev", "liev", "live"),
        ("labelSelector", "team=api", "api", "app"),
        ("labelSelector", "tema", "tema", "team"),
        ("labelSelector", "team in (ops,api)", "api", "app"),
        ("fieldSelector", "spec.pasued=true", "spec.pasued", "paused"),
    ] {
        reject(key, text).fails_with(&["[likely-typo]", &format!("did you mean {corrected:?}"), &format!("^{typed}$")]);
        assert_edited(reject(key, &text.replace(typed, &format!("^{typed}$"))));
    }
}

#[test]
fn a_negated_label_that_is_meant_can_be_written() {
    for test in ["team notin (api)", "team!=api"] {
        let select = |test: &str| patch(&format!("target: {{kind: Deployment, labelSelector: '{test}'}}"));
        select(test).fails_with(&["[likely-typo]", "^api$"]);
        assert_edited(select(&test.replace("api", "^api$")));
    }
}

#[test]
fn an_anchored_word_still_matches() {
    for (key, text) in [
        ("labelSelector", "^team$=^app$"),
        ("annotationSelector", "rule=^abc$"),
        ("fieldSelector", "^spec.paused$=true"),
        ("file", "^live/db-main.yaml$"),
    ] {
        assert_eq!(reject(key, text).ok().stdout, "", "{text}");
    }
}

#[test]
fn a_reject_that_merely_matches_nothing_is_quiet() {
    for (key, text) in [
        ("name", "cache.*"),
        ("name", "database-2"),
        ("name", "database-[2-9]"),
        // The similar name is that of a resource that is not selected.
        ("name", "wbe"),
        ("file", "test/**"),
        // This file exists, but holds no resource.
        ("file", "live/db-mains.yaml"),
    ] {
        assert_edited(reject(key, text));
    }
}
