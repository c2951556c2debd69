//! `ifAbsent`, `reject` and `optional` in patches.

use super::*;

fn pod(container: &str) -> String {
    format!("{{kind: Pod, metadata: {{name: a}}, spec: {{containers: [{{name: app, {container}}}]}}}}\n")
}

/// Asserts that the patch makes `new` of `old`, and that a second run changes nothing.
#[track_caller]
fn assert_idempotent(old: &str, patch: &str, new: &str) {
    for input in [old, new] {
        let outcome = apply(input, patch).ok();
        outcome.assert_reports(&[]);
        assert_eq!(outcome.text, new, "{patch}");
    }
}

#[test]
fn if_absent_adds_only_what_is_not_there() {
    for (old, op, path, value, new) in [
        ("image: a", "add", "image", "b", "image: a"),
        ("image: null", "add", "image", "b", "image: b"),
        ("image: a", "add", "workingDir", "b", "image: a, workingDir: b"),
        ("args: [a]", "add", "args/0", "b", "args: [b, a]"),
        ("args: [a]", "addAll", "args/-", "[b, a, c]", "args: [a, b, c]"),
        ("image: a", "addAll", "args/-", "[b]", "image: a, args: [b]"),
        ("env: [{name: A, value: own}]", "add", "env/-", "{name: A, value: other}", "env: [{name: A, value: own}]"),
        ("envFrom: [{prefix: a}]", "add", "envFrom/-", "{prefix: b}", "envFrom: [{prefix: a}, {prefix: b}]"),
        (
            "ports: [{containerPort: 53, protocol: UDP}]",
            "add",
            "ports/-",
            "{containerPort: 53}",
            "ports: [{containerPort: 53, protocol: UDP}, {containerPort: 53}]",
        ),
    ] {
        let operation = format!("{{op: {op}, path: '/spec/containers/*/{path}', value: {value}, ifAbsent: true}}");
        assert_idempotent(&pod(old), &format!("{{target: {{}}, patch: [{operation}]}}"), &pod(new));
    }
}

#[test]
fn if_absent_merges_only_what_is_missing() {
    for (old, patch, new) in [
        ("image: a, args: [a]", "image: b, args: [b], tty: true", "image: a, args: [a], tty: true"),
        ("image: a", "image: null", "image: a"),
        ("resources: null", "resources: {limits: {cpu: 1}}", "resources: {limits: {cpu: 1}}"),
        (
            "resources: {limits: {cpu: 2}}",
            "resources: {limits: {cpu: 1, memory: 1Gi}}",
            "resources: {limits: {cpu: 2, memory: 1Gi}}",
        ),
        (
            "env: [{name: A}, {name: B}]",
            "env: [{name: B}, {name: A}, {name: C}]",
            "env: [{name: A}, {name: B}, {name: C}]",
        ),
        ("env: [{name: A, valueFrom: {}}]", "env: [{name: A, value: b}]", "env: [{name: A, valueFrom: {}}]"),
    ] {
        let patch = format!("{{patch: {}, options: {{ifAbsent: true}}}}", pod(patch).trim());
        assert_idempotent(&pod(old), &patch, &pod(new));
    }
    let patch = "{target: {}, patch: {data: {a: {b: 2, c: 2}}}, options: {ifAbsent: true}}";
    assert_idempotent(
        "{kind: ConfigMap, data: {a: '{b: 1}'}}\n",
        patch,
        "{kind: ConfigMap, data: {a: '{b: 1, c: 2}'}}\n",
    );
}

#[test]
fn a_condition_in_the_wrong_place_is_an_error() {
    for (patch, code, hint) in [
        ("target: {}, patch: [{op: remove, path: /spec, ifAbsent: true}]", Code::InvalidPatch, "optional: true"),
        (
            "target: {}, patch: [{op: add, path: /a, value: 1}], options: {ifAbsent: true}",
            Code::InvalidConfig,
            "in each add",
        ),
        (
            "target: {}, patch: {spec: {$patch: replace}}, options: {ifAbsent: true}",
            Code::InvalidPatch,
            "a patch of its own",
        ),
        ("reject: [{name: b}], patch: {kind: Pod, metadata: {name: a}}", Code::InvalidConfig, "target: {}"),
    ] {
        apply(&pod("image: a"), &format!("{{{patch}}}")).fails_with(code, &[hint]);
    }
}

#[test]
fn reject_spares_what_all_the_fields_of_an_entry_hold_for() {
    let things = "{kind: A, metadata: {name: web, labels: {tier: x}}}\n---\n{kind: A, metadata: {name: jobs}}\n";
    for (reject, hits, expected) in [
        ("{name: 'w.*'}", [false, true], &[][..]),
        ("{labelSelector: '!tier'}", [true, false], &[]),
        ("{name: jobs, labelSelector: tier}", [true, true], &[]),
        ("{fieldSelector: metadata.labels.tier=x}", [false, true], &[]),
        ("{name: jobs, fieldSelector: metadata.labels}", [true, true], &[]),
        ("{name: database}, {name: ^wbe$}", [true, true], &[]),
        ("{name: web}, {name: jobs}", [false, false], &["warning:", "lets through"]),
    ] {
        for patch in ["{hit: 1}", "[{op: add, path: /hit, value: 1}]"] {
            let outcome = apply(things, &format!("{{target: {{kind: A}}, reject: [{reject}], patch: {patch}}}")).ok();
            outcome.assert_reports(expected);
            assert_eq!(outcome.text.split("---").map(|text| text.contains("hit")).collect::<Vec<_>>(), hits);
        }
    }
}

#[test]
fn an_optional_path_is_a_typo_only_if_nothing_says_that_it_is_meant() {
    let resources = "{kind: Service, spec: {clusterIP: a, selector: {tier: a, name: b}}}\n---\n{kind: A, spec: {selector: {names: b}}}\n";
    let remove = |path: &str| format!("{{op: remove, path: {path}, optional: true}}");
    for (operations, expected) in [
        (remove("/spec/selector/teir"), &["warning:", "\"tier\""][..]),
        (remove("/spec/slector/tier") + ", " + &remove("/spec/selector/name"), &["warning:", "\"selector\""]),
        ("{op: copy, from: /spec/selector/teir, path: /a, optional: true}".into(), &["warning:"]),
        (remove("/spec/selector/other"), &[]),
        (remove("/spec/selector/names"), &[]),
        (remove("/spec/clusterIPs"), &[]),
        ("{op: move, from: /spec/selector/teir, path: /spec/selector/tier, optional: true}".into(), &[]),
    ] {
        apply(resources, &format!("{{target: {{}}, patch: [{operations}]}}")).ok().assert_reports(expected);
    }
}

#[test]
fn a_label_selector_sees_each_edit_to_the_labels() {
    let resource = |n| format!("kind: K\nid: &id a{n}\nmetadata: {{name: k{n}, labels: {{app: *id}}}}\n---\n");
    let config = "kind: Pipeline\nsteps:\n- kind: ApplyPatches\n  patches:\n\
        \x20 - {target: {labelSelector: app=a1}, patch: {metadata: {labels: {app: b}}}}\n\
        \x20 - {target: {name: k2}, patch: [{op: replace, path: /metadata, value: {name: k2, labels: {app: b}}}]}\n\
        - {kind: ApplySetters, setters: {id: b}}\n\
        - {kind: ApplyPatches, patches: [{target: {labelSelector: app=b}, patch: {hit: true}}]}\n";
    let all = (0..40).map(resource).collect::<String>().replace("a3\n", "a3 # kpt-set: ${id}\n");
    let documents = run(&all, config).quiet().documents();
    let hits = documents.iter().filter(|document| document["hit"] == true).map(|hit| &hit["metadata"]["name"]);
    assert_eq!(Vec::from_iter(hits), ["k1", "k2", "k3"]);
}

#[test]
fn a_typo_in_what_is_to_be_spared_is_refused() {
    let things = "{kind: Thing, metadata: {name: web, namespace: shop, labels: {tier: front}}, paused: true}\n";
    for (selection, meant) in [
        ("target: {}, reject: [{name: wbe}]", "web"),
        ("target: {}, reject: [{name: 'db|Web'}]", "web"),
        ("target: {}, reject: [{kind: Things}]", "Thing"),
        ("target: {}, reject: [{namespace: shpo}]", "shop"),
        ("target: {}, reject: [{labelSelector: teir}]", "tier"),
        ("target: {}, reject: [{labelSelector: tier=fornt}]", "front"),
        ("target: {}, reject: [{fieldSelector: pasued}]", "paused"),
        ("target: {labelSelector: tier!=fornt}", "front"),
        ("target: {fieldSelector: '!pasued'}", "paused"),
    ] {
        apply(things, &format!("{{{selection}, patch: {{hit: 1}}}}"))
            .fails_with(Code::LikelyTypo, &[&format!("did you mean {meant:?}?")]);
    }
}

#[test]
fn only_an_unknown_member_that_is_near_one_of_ours_is_refused() {
    let add = |member: &str| {
        apply("kind: A\na: 1\n", &format!("{{target: {{}}, patch: [{{op: add, path: /a, value: 2, {member}}}]}}"))
    };
    for member in ["ifAbsnt: true", "if_absent: true", "options: {ifAbsent: true}"] {
        add(member).fails_with(Code::InvalidPatch, &["is unknown", "did you mean"]);
    }
    add("comment: why").quiet();
}
