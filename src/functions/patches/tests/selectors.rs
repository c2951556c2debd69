//! Which resources a selector takes, in a patch and in a replacement alike.

use super::*;

const RESOURCES: &str = "\
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {tier: web}, annotations: {repo: a/b}}}
---
{apiVersion: apps/v1, kind: Deployment, metadata: {name: web-2, namespace: shop, labels: {tier: db}}}
---
{apiVersion: v1, kind: Service, metadata: {name: svc, namespace: default}}
---
{apiVersion: v1, kind: Namespace, metadata: {name: shop}}
---
{apiVersion: kpt.dev/v1, kind: Kptfile, metadata: {name: package}}
";

fn patch(selector: &str) -> Outcome {
    let patches = format!("patches: [{{target: {{{selector}}}, patch: {{hit: x}}}}]");
    run(RESOURCES, &format!("apiVersion: inlay.krm/v1\nkind: ApplyPatches\n{patches}"))
}

fn replace(source: &str, selector: &str) -> Outcome {
    let target = format!("{{select: {{{selector}}}, fieldPaths: [hit], options: {{create: true}}}}");
    let replacements = format!("replacements: [{{source: {{{source}}}, targets: [{target}]}}]");
    run(RESOURCES, &format!("apiVersion: inlay.krm/v1\nkind: ApplyReplacements\n{replacements}"))
}

fn hits(outcome: &Outcome) -> String {
    let documents = outcome.documents();
    let hit = documents.iter().filter(|item| item.get("hit").is_some());
    hit.map(|item| item["metadata"]["name"].as_str().unwrap()).collect::<Vec<_>>().join(" ")
}

#[test]
fn a_selector_takes_what_all_its_fields_hold_for() {
    for (selector, expected) in [
        ("", "web web-2 svc shop"),
        ("name: web", "web"),
        ("name: 'web.*'", "web web-2"),
        ("name: eb", ""),
        ("kind: deployment", ""),
        ("kind: Service|Namespace", "svc shop"),
        ("group: apps, version: v1, namespace: shop", "web-2"),
        ("namespace: default", "web svc"),
        ("labelSelector: 'tier in (web, db),tier!=db'", "web"),
        ("labelSelector: '!tier'", "svc shop"),
        ("annotationSelector: repo=a/b", "web"),
        ("name: package", ""),
        ("kind: Kptfile", "package"),
    ] {
        for outcome in [patch(selector).ok(), replace("kind: Service", selector).ok()] {
            assert_eq!(hits(&outcome), expected, "{selector}");
            assert_eq!(outcome.messages.contains("selects no resource"), expected.is_empty(), "{selector}");
        }
    }
}

#[test]
fn a_source_may_go_by_labels_but_not_by_regex() {
    let outcome = replace("labelSelector: tier=db", "kind: Service").ok();
    assert_eq!(outcome.documents()[2]["hit"], "web-2");
    replace("name: 'sv.'", "kind: Service").fails_with(Code::NoResource, &["selects no resource"]);
}
