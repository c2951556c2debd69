//! Merges that a cluster would refuse, that lose data, or that go on into a string.

use super::*;

/// Makes a `spec` around some fields.
type Spec<'s> = &'s dyn Fn(&str) -> String;

fn container(fields: &str) -> String {
    format!("{{containers: [{{name: app, {fields}}}]}}")
}

#[test]
fn a_conflict_is_an_error_whose_hint_mends_it() {
    let env = |fields: &str| container(&format!("env: [{{name: A, {fields}}}]"));
    let source = |fields: &str| container(&format!("env: [{{name: A, valueFrom: {{{fields}}}}}]"));
    let probe = |fields: &str| container(&format!("livenessProbe: {{{fields}}}"));
    let volume = |fields: &str| format!("{{volumes: [{{name: v, {fields}}}]}}");
    let strategy = |fields: &str| format!("{{strategy: {{{fields}}}}}");
    let budget = |fields: &str| format!("{{{fields}}}");
    let ports = |entries: &str| format!("{{ports: [{entries}]}}");
    let pod_ports = |entries: &str| container(&format!("ports: [{entries}]"));
    let cases: [(_, Spec, _, _, _); 10] = [
        ("Pod", &env, "valueFrom: {fieldRef: {fieldPath: a}}", "value: b", "valueFrom: null"),
        ("Pod", &env, "value: b", "valueFrom: {fieldRef: {fieldPath: a}}", "value: null"),
        ("Pod", &source, "configMapKeyRef: {key: a}", "secretKeyRef: {key: a}", "configMapKeyRef: null"),
        ("Pod", &probe, "exec: {command: [a]}, periodSeconds: 1", "httpGet: {port: 80}", "exec: null"),
        ("Pod", &volume, "emptyDir: {}", "nfs: {path: /}", "emptyDir: null"),
        ("Deployment", &strategy, "rollingUpdate: {maxSurge: 1}", "type: Recreate", "rollingUpdate: null"),
        ("PodDisruptionBudget", &budget, "minAvailable: 1", "maxUnavailable: 1", "minAvailable: null"),
        ("Service", &ports, "{name: http, port: 8080}", "{name: http, port: 80}", "{port: 8080, $patch: delete}"),
        ("Service", &ports, "{port: 8080}", "{port: 80}", "{port: 8080, $patch: delete}"),
        (
            "Pod",
            &pod_ports,
            "{name: a, containerPort: 1}",
            "{name: a, containerPort: 2}",
            "{containerPort: 1, $patch: delete}",
        ),
    ];
    for (kind, spec, old, new, mend) in cases {
        merge(kind, &spec(old), &spec(new)).assert_reports(&["error:", "API server refuses", mend]);
        merge(kind, &spec(old), &spec(&format!("{new}, {mend}"))).quiet();
        // It was there before, a later patch mends it, or the kind is not Kubernetes' own.
        merge(kind, &spec(&format!("{old}, {new}")), &spec(new)).quiet();
        let both = [new, mend].map(|patch| format!("{{target: {{}}, patch: {{spec: {}}}}}", spec(patch)));
        apply(&resource(kind, &spec(old)), &both.join(", ")).quiet();
        assert!(!merge("Custom", &spec(old), &spec(new)).messages.contains("API server"));
    }
    merge("Pod", &env("value: ''"), &env("valueFrom: {fieldRef: {fieldPath: a}}")).quiet();
    merge("Pod", &pod_ports("{containerPort: 1}"), &pod_ports("{containerPort: 2}")).quiet();
}

#[test]
fn a_conflict_is_found_after_its_entry_has_moved_or_left_an_alias() {
    let old = "{containers: [{name: a, env: &env [{name: A, value: b}]}, {name: app, env: *env}]}";
    let patch = container("env: [{name: NEW, value: c}, {name: A, valueFrom: {}}]");
    merge("Pod", old, &patch).assert_reports(&["error:", "value: null"]);
}

#[test]
fn entries_that_a_list_with_no_key_loses_are_a_note() {
    let old = "{tolerations: [{key: a}, {key: b}]}";
    merge("Pod", old, "{tolerations: [{key: b}]}").ok().assert_reports(&[
        "note:",
        "1 of its 2 entries is lost",
        "[key]",
    ]);
    for patch in ["[{key: c}, {key: b, effect: NoSchedule}, {key: a}]", "[{key: c}, {$patch: replace}]", "[]"] {
        merge("Pod", old, &format!("{{tolerations: {patch}}}")).quiet();
    }
    merge("Pod", &container("args: [a]"), &container("args: [b]")).quiet();
}

#[test]
fn a_merge_that_is_asked_for_keeps_the_entries_of_a_list_with_no_key() {
    let outcome = merge("Ingress", "{rules: [{host: a}]}", "{rules: [{host: b}, {$patch: merge}]}").ok();
    outcome.assert_reports(&[]);
    assert_eq!(outcome.text, resource("Ingress", "{rules: [{host: a}, {host: b}]}"));
    merge("Ingress", "{rules: [{host: a}]}", "{rules: [{host: b, $patch: merge}]}")
        .fails_with(Code::MissingMergeKey, &["mergeKeys: [host]"]);
    merge("A", "{pools: [{name: a, size: 1}, {name: b}]}", "{pools: [{name: a, size: 2}, {$patch: merge}]}")
        .fails_with(Code::MissingMergeKey, &["no merge key"]);
    merge("Ingress", "{rules: [{host: a}]}", "{rules: [{host: b}, {host: a}, {$patch: merge}]}").quiet();
}

#[test]
fn a_spread_constraint_with_no_skew_is_about_the_one_that_is_there() {
    let spec = |fields: &str| format!("{{topologySpreadConstraints: [{{topologyKey: zone, {fields}}}]}}");
    let old = spec("maxSkew: 1, whenUnsatisfiable: DoNotSchedule");
    let outcome = merge("Pod", &old, &spec("whenUnsatisfiable: ScheduleAnyway")).ok();
    outcome.assert_reports(&[]);
    assert_eq!(outcome.text, resource("Pod", &old.replace("DoNotSchedule", "ScheduleAnyway")));
    let outcome = merge("Pod", &old, &spec("maxSkew: 2, whenUnsatisfiable: ScheduleAnyway")).ok();
    outcome.assert_reports(&["note:", "adds an entry"]);
    assert_eq!(outcome.documents()[0]["spec"]["topologySpreadConstraints"][1]["maxSkew"], 1);
}

#[test]
fn a_name_or_namespace_that_is_not_written_is_refused_where_it_was_meant() {
    let pods =
        "{kind: Pod, metadata: {name: a, namespace: old}}\n---\n{kind: Pod, metadata: {name: b, namespace: old}}\n";
    for (patch, expected) in [
        ("metadata: {namespace: new}", &["error:", "/metadata/namespace"][..]),
        ("metadata: {namespace: new, labels: {a: b}}", &["error:"]),
        ("kind: Pod, metadata: {name: any, namespace: new}", &["error:"]),
        ("kind: Pod, metadata: {name: b, namespace: new}, spec: {hostname: a}", &[]),
        ("kind: Pod, metadata: {name: any, namespace: any}, spec: {hostname: a}", &[]),
        ("kind: Pod, metadata: {name: any, namespace: old}, spec: {hostname: a}", &[]),
        ("kind: Pod, metadata: {name: any, namespace: any}, $patch: delete", &[]),
        ("metadata: {name: new}", &["error:", "allowNameChange"]),
    ] {
        apply(pods, &format!("{{target: {{}}, patch: {{{patch}}}}}")).assert_reports(expected);
    }
}

#[test]
fn the_items_of_a_list_are_patches() {
    let old = resource("Pod", "{hostname: a}");
    let item = resource("Pod", "{hostname: b}");
    for target in ["", "target: {kind: Pod}, "] {
        for kind in ["List", "PodList"] {
            assert_eq!(
                apply(&old, &format!("{{{target}patch: {{kind: {kind}, items: [{}]}}}}", item.trim())).ok().text,
                item
            );
        }
    }
    let allowed = "{kind: AllowList, metadata: {name: a}, items: [b]}";
    assert_eq!(apply(&allowed.replace("[b]", "[a]"), &format!("{{patch: {allowed}}}")).ok().text.trim(), allowed);
}

#[test]
fn a_mapping_merges_into_the_document_in_a_string() {
    let map = |text: &str| format!("kind: ConfigMap\ndata:\n  app: |\n    {}\n", text.replace('\n', "\n    "));
    for (old, patch, new) in [
        ("a: 1 # one\nb: {c: 2}\nd: 3", "{a: 2, b: {e: x}, d: null}", "a: 2 # one\nb: {c: 2, e: x}"),
        (r#"{"a": 1, "b": {"c": 2}}"#, "{b: {e: x}}", r#"{"a": 1, "b": {"c": 2, "e": "x"}}"#),
        (r#"{"a": 1}"#, "{b: x, $patch: replace}", r#"{"b": "x"}"#),
        (r#"in: '{"a": 1}'"#, "{in: {a: 2}}", r#"in: '{"a": 2}'"#),
    ] {
        let outcome = apply(&map(old), &format!("{{target: {{}}, patch: {{data: {{app: {patch}}}}}}}")).ok();
        outcome.assert_reports(&[]);
        assert_eq!(outcome.text, map(new));
    }
    for old in ["a: [", "A=1", "- a", "a: 1\n---\nb: 2"] {
        apply(&map(old), "{target: {}, patch: {data: {app: {a: 2}}}}")
            .fails_with(Code::NotEmbedded, &["cannot merge into data.app"]);
    }
}

#[test]
fn a_mapping_takes_the_place_of_a_string_only_if_that_is_empty_or_the_patch_says_so() {
    let merge =
        |old: &str, patch: &str| merge("Custom", &format!("{{values: {old}}}"), &format!("{{values: {patch}}}"));
    let replaced = resource("Custom", "{values: {a: 2}}");
    for old in ["web:1", "'{{ .Values.x }}'", r#""b: [\nc: 1\n""#] {
        merge(old, "{a: 2}").fails_with(Code::NotEmbedded, &["cannot merge into spec.values", "$patch: replace"]);
        assert_eq!(merge(old, "{a: 2, $patch: replace}").ok().text, replaced);
    }
    let outcome = merge("''", "{a: 2}").ok();
    outcome.assert_reports(&[]);
    assert_eq!(outcome.text, replaced);
}

#[test]
fn a_leading_zero_that_changes_a_number_is_refused() {
    merge("Deployment, apiVersion: apps/v1", "{}", "{replicas: 010}").assert_reports(&["error", "octal"]);
    merge("Deployment, apiVersion: apps/v1", "{}", "{replicas: 07}").quiet();
    merge("Pod, apiVersion: v1", "{}", "{volumes: [{name: a, secret: {defaultMode: 0644}}]}").quiet();
}

#[test]
fn a_value_gets_the_type_of_its_field() {
    let env = |value: &str| container(&format!("env: [{{name: A, value: {value}}}]"));
    for (given, written) in [("8080", "\"8080\""), ("1.10", "\"1.10\""), ("010", "\"010\""), ("yes", "\"yes\"")] {
        for old in [env("a"), container("env: []"), container("")] {
            let outcome = merge("Pod", &old, &env(given)).ok();
            outcome.assert_reports(&[]);
            assert!(outcome.text.contains(&format!("value: {written}")), "{}", outcome.text);
        }
    }
    assert_eq!(merge("Deployment", "{}", "{replicas: '3'}").ok().text, resource("Deployment", "{replicas: 3}"));
    for given in ["many", "1.5", "'010'"] {
        merge("Deployment", "{}", &format!("{{replicas: {given}}}")).assert_reports(&["error:", "spec.replicas"]);
    }
}

#[test]
fn pod_templates_of_rollouts_and_knative_merge_with_no_schema() {
    let pod = |containers: &str| format!("{{template: {{spec: {{containers: [{containers}]}}}}}}");
    let rollout = "Rollout, apiVersion: argoproj.io/v1alpha1";
    let knative = "Service, apiVersion: serving.knative.dev/v1";
    let two = "{name: app, image: a}, {name: proxy, image: b}";
    for (kind, old, patch, new) in [
        (rollout, two, "{name: app, image: c}", &*two.replace("image: a", "image: c")),
        (knative, two, "{name: proxy, image: c}", &two.replace("image: b", "image: c")),
        (knative, "{image: a, tty: true}", "{image: c}", "{image: c, tty: true}"),
        (knative, "{name: app, image: a}", "{image: c}", "{name: app, image: c}"),
        (knative, "{image: a}", "{name: app, tty: true}", "{image: a, name: app, tty: true}"),
    ] {
        let outcome = merge(kind, &pod(old), &pod(patch)).ok();
        outcome.assert_reports(&[]);
        assert_eq!(outcome.text, resource(kind, &pod(new)));
    }
    merge(knative, &pod(two), &pod("{image: c}")).fails_with(Code::MissingMergeKey, &["merge key"]);
    merge(knative, &pod("{image: a}"), &pod("{name: proxy, image: c}"))
        .fails_with(Code::AmbiguousListEntry, &["that one or a second one"]);
}

#[test]
fn a_partial_entry_does_not_replace_a_list() {
    let claims = |spec: &str| format!("{{volumeClaimTemplates: [{{metadata: {{name: data}}, spec: {{{spec}}}}}]}}");
    let old_claims = claims("storageClassName: a, volumeMode: Block");
    merge("StatefulSet", &old_claims, &claims("storageClassName: b"))
        .fails_with(Code::PartialListEntry, &["would lose \"volumeMode\"", "[metadata.name]"]);
    let old = "{pools: [{name: a, size: 1, zone: north}]}";
    merge("Farm", old, "{pools: [{name: a, size: 2}]}")
        .fails_with(Code::PartialListEntry, &["would lose \"zone\"", "$patch: replace", "mergeKeys"]);
    for (schemas, entries, new) in [
        ("[]", "{name: a, size: 2}, {$patch: replace}", "{name: a, size: 2}"),
        ("[]", "{name: a, size: 2, zone: north}", "{name: a, size: 2, zone: north}"),
        ("[{kind: Farm, fields: {spec.pools: {mergeKeys: []}}}]", "{name: a, size: 2}", "{name: a, size: 2}"),
        (
            "[{kind: Farm, fields: {spec.pools: {mergeKeys: [name]}}}]",
            "{name: a, size: 2}",
            "{name: a, size: 2, zone: north}",
        ),
    ] {
        let config = format!(
            "{{kind: ApplyPatches, schemas: {schemas}, patches: [{{target: {{}}, patch: {{spec: {{pools: [{entries}]}}}}}}]}}"
        );
        let outcome = run(&resource("Farm", old), &config).ok();
        outcome.assert_reports(&[]);
        assert_eq!(outcome.text, resource("Farm", &format!("{{pools: [{new}]}}")));
    }
}

#[test]
fn every_entry_with_the_key_is_patched() {
    let env = |values: &[&str]| {
        let entries: Vec<_> = values.iter().map(|value| format!("{{name: A, value: {value}}}")).collect();
        container(&format!("env: [{}]", entries.join(", ")))
    };
    let outcome = merge("Pod", &env(&["a", "b"]), &env(&["c"])).ok();
    outcome.assert_reports(&[]);
    assert_eq!(outcome.text, resource("Pod", &env(&["c", "c"])));
}

#[test]
fn a_value_of_another_shape_is_refused_unless_the_old_one_is_empty_or_the_patch_says_so() {
    let spec = |value: &str| format!("{{ini: {value}}}");
    for (old, patch, forced) in [
        (r#""a=1\nb=2\n""#, "[a]", "[a, {$patch: replace}]"),
        ("word", "[a]", "[a, {$patch: replace}]"),
        ("{b: c}", "[a]", "[a, {$patch: replace}]"),
        ("[b]", "{a: 1}", "{a: 1, $patch: replace}"),
    ] {
        merge("Custom", &spec(old), &spec(patch)).fails_with(Code::TypeMismatch, &["spec.ini is", "$patch: replace"]);
        assert_eq!(merge("Custom", &spec(old), &spec(forced)).quiet().text, resource("Custom", &spec(patch)));
    }
    for old in ["[b]", "{b: c}"] {
        merge("Custom", &spec(old), &spec("a")).fails_with(Code::TypeMismatch, &["op: replace"]);
        let replace = "{target: {}, patch: [{op: replace, path: /spec/ini, value: a}]}";
        assert_eq!(apply(&resource("Custom", &spec(old)), replace).quiet().text, resource("Custom", &spec("a")));
    }
    for (old, patch) in
        [("''", "[a]"), ("null", "[a]"), ("{}", "[a]"), ("[]", "{a: 1}"), ("{}", "a"), ("false", "{a: 1}")]
    {
        assert_eq!(merge("Custom", &spec(old), &spec(patch)).quiet().text, resource("Custom", &spec(patch)));
    }
    // A schema shows that it is the old value that is wrong.
    assert_eq!(
        merge("Pod", &container("args: a"), &container("args: [a]")).quiet().text,
        resource("Pod", &container("args: [a]"))
    );
}

#[test]
fn the_counts_and_flags_of_a_rollout_have_their_types() {
    let rollout = "Rollout, apiVersion: argoproj.io/v1alpha1";
    let outcome = merge(rollout, "{replicas: 2, paused: false}", "{replicas: '3', paused: 'true'}").quiet();
    assert_eq!(outcome.text, resource(rollout, "{replicas: 3, paused: true}"));
    let replace = "{target: {}, patch: [{op: replace, path: /spec/replicas, value: '3'}]}";
    assert_eq!(apply(&resource(rollout, "{replicas: 2}"), replace).quiet().text, resource(rollout, "{replicas: 3}"));
    merge(rollout, "{replicas: 2}", "{replicas: many}").fails_with(Code::TypeMismatch, &["an integer"]);
}
