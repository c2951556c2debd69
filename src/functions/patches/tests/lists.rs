//! Lists that have no merge key: what replacing one may lose, and the hints that merge it.

use super::*;

const RULES: &str = "{groups: [{name: g, rules: [{alert: A, expr: x, for: 5m}, {alert: B, expr: z}]}]}";
const POOLS: &str = "{pools: [{name: p, template: {containers: [{name: app, image: a}, {name: proxy, image: b}]}}]}";

fn rules(entries: &str) -> String {
    format!("{{groups: [{{name: g, rules: [{entries}]}}]}}")
}

fn pools(containers: &str) -> String {
    format!("{{pools: [{{name: p, template: {{containers: [{containers}]}}}}]}}")
}

#[test]
fn a_nested_list_that_would_lose_something_is_refused_with_a_hint_that_merges_it() {
    for (old, patch, missing, merged) in [
        (RULES, rules("{alert: A, for: 10m}"), "\"expr\"", RULES.replace("5m", "10m")),
        (RULES, rules("{alert: A, expr: x, for: 10m}"), "\"B\"", RULES.replace("5m", "10m")),
        (RULES, rules("{alert: A, for: 10m}, {alert: B, expr: z}"), "\"expr\"", RULES.replace("5m", "10m")),
        (POOLS, pools("{name: app, image: c}"), "\"proxy\"", POOLS.replace("image: a", "image: c")),
        (POOLS, pools("{name: proxy, $patch: delete}"), "\"app\"", pools("{name: app, image: a}")),
    ] {
        let refused = merge("Custom", old, &patch).fails_with(Code::PartialListEntry, &["would lose", missing]);
        let outcome = merge_with(refused.hinted_schemas(), "Custom", old, &patch).quiet();
        assert_eq!(outcome.text, resource("Custom", &merged), "{patch}");
    }
}

#[test]
fn a_nested_list_is_replaced_if_it_is_restated_or_the_patch_says_so() {
    let restated = rules("{alert: A, expr: w, for: 1m}, {alert: B, expr: z}, {alert: C, expr: v}");
    let app = pools("{name: app, image: c}");
    for (old, patch, new) in [
        (RULES, &restated, &restated),
        (RULES, &rules(""), &rules("")),
        (POOLS, &pools("{name: app, image: c}, {$patch: replace}"), &app),
        (POOLS, &pools("{name: app, image: c}, {name: proxy, $patch: delete}"), &app),
        (POOLS, &app.replace("name: p,", "name: p, $patch: replace,"), &app),
        (POOLS, &app.replace("pools: [", "pools: [{$patch: replace}, "), &app),
    ] {
        assert_eq!(merge("Custom", old, patch).quiet().text, resource("Custom", new), "{patch}");
    }
    let schemas = "schemas: [{kind: Custom, fields: {spec.pools.template.containers: {mergeKeys: []}}}]";
    assert_eq!(merge_with(schemas, "Custom", POOLS, &app).quiet().text, resource("Custom", &app));
}

#[test]
fn an_entry_that_is_swapped_for_another_in_a_nested_list_is_a_warning() {
    let patch = pools("{name: app, image: a}, {name: logger, image: c}");
    let outcome = merge("Custom", POOLS, &patch).ok();
    outcome.assert_reports(&["warning:", "the entry \"p\" loses \"proxy\""]);
    let merged = merge_with(outcome.hinted_schemas(), "Custom", POOLS, &patch).quiet();
    assert_eq!(merged.text.matches("image:").count(), 3);
}

#[test]
fn a_list_whose_entries_no_key_tells_apart_is_replaced_quietly() {
    let steps = |entries: &str| format!("{{strategy: {{canary: {{steps: [{entries}]}}}}}}");
    let old = steps("{setWeight: 10}, {pause: {duration: 1h}}, {setWeight: 50}");
    let rollout = "Rollout, apiVersion: argoproj.io/v1alpha1";
    for (kind, new) in [
        (rollout, steps("{setWeight: 20}, {pause: {}}")),
        (rollout, steps("{setWeight: 20}")),
        ("Custom", steps("{setWeight: 20}, {pause: {}}")),
    ] {
        assert_eq!(merge(kind, &old, &new).quiet().text, resource(kind, &new));
    }
}

#[test]
fn a_hint_names_only_a_key_that_the_list_can_merge_by() {
    let old = "{routes: [{match: {a: b}, kind: web, host: a}, {kind: web, host: b}]}";
    let patch = "{routes: [{match: {}, kind: web, host: c}]}";
    let outcome = merge("Custom", old, patch).ok().mentions(&["mergeKeys: [host]"]);
    assert_eq!(merge_with(outcome.hinted_schemas(), "Custom", old, patch).quiet().text.matches("host").count(), 3);

    let old = "{rules: [{alert: A, expr: x}, {record: R}]}";
    let outcome = merge("Custom", old, "{rules: [{alert: A, for: 1m}, {record: R}]}").ok();
    outcome.assert_reports(&["warning:", "1 of its 2 entries is lost", "only a JSON patch"]);
}
