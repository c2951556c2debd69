//! Each hazard is refused at its line, is built once allowed, and goes away when its hint is followed.

use crate::support::Sandbox;

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  template:
    spec:
      containers: [{name: app, image: 'a.b/web:1'}, {name: other, image: 'axb/web:1'}]
      tolerations: [{key: a}]
";
const WIDGET: &str = "kind: Widget\nmetadata: {name: w}\nspec:\n  parts: [{name: p, size: 1, zone: north}]\n  empty:\n";

/// `kustomization` follows the line `resources: [r.yaml]`. `mend` replaces one text by another in both files.
#[track_caller]
fn assert_hazard(code: &str, place: &str, resource: &str, kustomization: &str, mend: (&str, &str)) {
    let kustomization = format!("resources: [r.yaml]\n{kustomization}\n");
    let sandbox = Sandbox::with(&[("r.yaml", resource), ("kustomization.yaml", &kustomization)]);
    let refused = sandbox.sh("inlay build").fails_with(&[&format!("[{code}]"), &format!("--> {place}:"), "hint:"]);
    assert_eq!((refused.stdout.as_str(), refused.stderr.matches("error:").count()), ("", 1), "{}", refused.stderr);
    let allowed = sandbox.sh(&format!("inlay build --allow {code}")).ok();
    assert_eq!(sandbox.sh("INLAY_ALLOW=all inlay build").ok().stdout, allowed.stdout);
    sandbox.write("r.yaml", resource.replace(mend.0, mend.1));
    sandbox.write("kustomization.yaml", kustomization.replace(mend.0, mend.1));
    assert_eq!(sandbox.sh("inlay build").ok().stderr, "");
}

fn patch(kind: &str, text: &str) -> String {
    format!("patches:\n- target: {{kind: {kind}}}\n  patch: |\n    {}", text.replace('\n', "\n    "))
}

fn merge(kind: &str, spec: &str) -> String {
    patch(kind, &format!("kind: Any\nmetadata: {{name: any}}\nspec: {spec}"))
}

#[test]
fn patches() {
    let replace = patch("Deployment", "- op: replace\n  path: /spec/paused\n  value: true");
    assert_hazard("replace-missing-key", "kustomization.yaml:5", WEB, &replace, ("op: replace", "op: add"));
    let keyless = merge("Deployment", "{template: {spec: {containers: [{tty: true}]}}}");
    assert_hazard("missing-merge-key", "kustomization.yaml:7", WEB, &keyless, ("{tty", "{name: app, tty"));
    let partial = merge("Widget", "{parts: [{name: p, size: 2}]}");
    assert_hazard("partial-list-entry", "kustomization.yaml:7", WIDGET, &partial, ("size: 2", "size: 2, zone: north"));
    let directive = merge("Deployment", "{template: {spec: {tolerations: [{key: b}, {$patch: replace}]}}}");
    assert_hazard("directive-in-output", "kustomization.yaml:7", WEB, &directive, (", {$patch: replace}", ""));
}

#[test]
fn a_list_that_can_only_be_meant_as_a_replacement_is_no_hazard() {
    let kustomization = format!("resources: [r.yaml]\n{}\n", merge("Widget", "{parts: [{name: p, size: 1}]}"));
    let built = Sandbox::with(&[("r.yaml", WIDGET), ("kustomization.yaml", &kustomization)]).sh("inlay build").ok();
    assert!(!built.stdout.contains("zone"), "{}", built.stdout);
}

#[test]
fn dropped_input() {
    assert_hazard("repeated-key", "kustomization.yaml:2", WEB, "namespace: a\nnamespace: b", ("namespace: a", ""));
    assert_hazard("input-dropped", "r.yaml:10", &format!("{WEB}...\n{WIDGET}"), "", ("...", "---"));
    assert_hazard("input-dropped", "kustomization.yaml:3", WEB, "---\nnamespace: a", ("---", ""));
    let env = format!("A=1\nB={}\nC=1\n", "x".repeat(70_000));
    let sandbox = Sandbox::with(&[("e", &env), ("kustomization.yaml", "secretGenerator: [{name: s, envs: [e]}]\n")]);
    let refused = sandbox.sh("inlay build").fails_with(&["[input-dropped]", "--> e:2:"]);
    assert!(!refused.stderr.contains("xxx"), "{}", refused.stderr);
}

#[test]
fn lost_fields() {
    let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\ntype: kubernetes.io/tls\n";
    let merge = "secretGenerator: [{name: s, behavior: merge}]";
    assert_hazard("field-lost", "kustomization.yaml:2", secret, merge, ("merge", "merge, type: kubernetes.io/tls"));
    let fields = ", fields: [{kind: Widget, path: metadata/labels, create: true}]";
    assert_hazard(
        "field-lost",
        "kustomization.yaml:2",
        WEB,
        &format!("labels: [{{pairs: {{a: b}}{fields}}}]"),
        (fields, ""),
    );
    let create = "replacements: [{sourceValue: x, targets: [{select: {}, fieldPaths: [spec.empty.a], options: {create: true}}]}]";
    assert_hazard("field-lost", "kustomization.yaml:2", WIDGET, create, ("empty:", "empty: {}"));
}

#[test]
fn wrong_targets() {
    let binding = "apiVersion: rbac.authorization.k8s.io/v1\nkind: RoleBinding\nmetadata: {name: b}\nsubjects:\n\
                   - {kind: User, name: ann}\n---\n{apiVersion: v1, kind: ServiceAccount, metadata: {name: ann }}\n";
    assert_hazard("wrong-reference", "r.yaml:5", binding, "namePrefix: p-", ("ann }", "robot}"));
    assert_hazard(
        "wrong-image",
        "kustomization.yaml:2",
        WEB,
        "images: [{name: a.b/web, newTag: v2}]",
        ("name: a.b", r"name: a\.b"),
    );
    assert_hazard(
        "wrong-image",
        "kustomization.yaml:2",
        WEB,
        "images: [{name: axb/web, tagSuffix: -s}]",
        ("tagSuffix: ", "newTag: 1"),
    );
    let labels = "labels:\n- {pairs: {app: a}, includeSelectors: true}\n- {pairs: {app: b}}";
    assert_hazard(
        "selector-changed",
        "kustomization.yaml:4",
        WEB,
        labels,
        ("{app: b}", "{app: b}, includeSelectors: true"),
    );
}

#[test]
fn a_blank_line_in_an_expression_is_no_hazard() {
    let with = |text: &str| format!("{WIDGET}  expression: >-\n{text}");
    let files = [("kustomization.yaml", "resources: [r.yaml]\n"), ("r.yaml", &with("    a.exists(b,\n      b > 1)\n"))];
    let sandbox = Sandbox::with(&files);
    assert!(sandbox.sh("inlay build").ok().stdout.contains("a.exists(b,\n\n      b > 1)"));
    sandbox.write("r.yaml", with("    a == '''b\n      c'''\n"));
    sandbox.sh("inlay build").fails_with(&["value-changed"]);
}

#[test]
fn changed_values() {
    for (old, new) in [
        ("2001-01-02", "'2001-01-02'"),
        ("99999999999999999999", "'99999999999999999999'"),
        (">\n    a\n     b", "|\n    a\n     b"),
        ("\"a\\Nb\"", "ab"),
    ] {
        assert_hazard("value-changed", "r.yaml:6", &format!("{WIDGET}  value: {old}\n"), "", (old, new));
    }
    let annotated = "kind: Widget\nmetadata:\n  name: w\n  annotations:\n    a: {b: c}\n";
    assert_hazard("value-changed", "r.yaml:5", annotated, "", ("{b: c}", "'{b: c}'"));
}

#[test]
fn an_unknown_code_is_an_error() {
    Sandbox::new()
        .sh("inlay build --allow wrong-imag")
        .fails_with(&["[invalid-argument]", "did you mean \"wrong-image\""]);
}

#[test]
fn parts_of_a_merge_patch_that_are_ignored() {
    let twice = merge("Widget", "{a: 1}\nspec: {b: 1}");
    assert_hazard("repeated-key", "kustomization.yaml:8", WIDGET, &twice, ("}\n    spec: {b", ", b"));
    let whole = merge("Widget", "{a: 1}\n$patch: replace");
    assert_hazard(
        "input-dropped",
        "kustomization.yaml:8",
        WIDGET,
        &whole,
        ("}\n    $patch: replace", ", $patch: replace}"),
    );
}

#[test]
fn entries_of_a_patch_that_have_no_effect_or_another_one() {
    let containers = |entry: &str| merge("Deployment", &format!("{{template: {{spec: {{containers: [{entry}]}}}}}}"));
    let replaced = containers("{name: app, $patch: replace, tty: true}");
    assert_hazard("input-dropped", "kustomization.yaml:7", WEB, &replaced, ("$patch: replace, ", ""));
    let with_port = WEB.replace("name: app,", "name: app, ports: [{containerPort: 53, protocol: UDP}],");
    let port = containers("{name: app, ports: [{containerPort: 53, name: dns}]}");
    assert_hazard(
        "missing-merge-key",
        "kustomization.yaml:7",
        &with_port,
        &port,
        ("name: dns", "name: dns, protocol: UDP"),
    );
    let null = patch("Widget", "kind: Widget\nmetadata: {name: w, labels: {a: null}}");
    assert_hazard("value-changed", "kustomization.yaml:6", WIDGET, &null, ("target: {kind: Widget}\n  ", ""));
    let no_dash = patch("Widget", "- op: add\n  path: /a\n  op: add\n  path: /b");
    assert_hazard("repeated-key", "kustomization.yaml:7", WIDGET, &no_dash, ("/a\n      op", "/a\n    - op"));
}

#[test]
fn only_the_first_directive_in_a_list_can_be_that_of_the_list() {
    let entries = "[{name: app, $patch: replace, tty: true}, {$patch: replace}]";
    let patch = merge("Deployment", &format!("{{template: {{spec: {{containers: {entries}}}}}}}"));
    let sandbox = Sandbox::with(&[("r.yaml", WEB), ("kustomization.yaml", &format!("resources: [r.yaml]\n{patch}\n"))]);
    let built = sandbox.sh("inlay build --allow all").ok().stdout;
    assert!(built.contains("containers:\n      - name: app\n        tty: true\n"), "{built}");
}

#[test]
fn labels_and_then_a_step_on_one_resource_count_its_size_right() {
    let kustomization = "resources: [r.yaml]\ncommonLabels: {a: b}\nreplicas: [{name: web, count: 2}]\n";
    let built = Sandbox::with(&[("r.yaml", WEB), ("kustomization.yaml", kustomization)]).sh("inlay build").ok();
    assert!(built.stdout.contains("replicas: 2"), "{}", built.stdout);
}

#[test]
fn a_patch_that_repeats_its_kind_is_for_the_first() {
    let patch = "apiVersion: v1\nkind: ConfigMap\nkind: Other\nmetadata: {name: a, name: b}\ndata: {a: c}\n";
    let sandbox = Sandbox::with(&[
        ("r.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\ndata: {a: b}\n"),
        ("p.yaml", patch),
        ("kustomization.yaml", "resources: [r.yaml]\npatches: [{path: p.yaml}]\n"),
    ]);
    let expected = "apiVersion: v1\ndata:\n  a: c\nkind: ConfigMap\nmetadata:\n  name: a\n";
    assert_eq!(sandbox.sh("inlay build --allow repeated-key").ok().stdout, expected);
}
