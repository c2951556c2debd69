//! Inlay's additions keep the rule on bytes: real kustomize refuses each, or builds it to the same output.

use crate::support::Sandbox;

/// Holds values that kustomize changes when it prints them for a function.
const RESOURCES: &str = "apiVersion: v1
kind: ConfigMap
metadata: {name: a, labels: {y: yes}, annotations: {n: 1.50}}
data:
  number: 010
  day: 2001-01-02
  text: >
    folded
      more
  flow: {empty: , list: [1]}
  bare:
---
apiVersion: v1
kind: Pod
metadata: {name: web}
spec:
  volumes: [{name: a, configMap: {name: a}}, {name: g, configMap: {name: g}}]
  containers:
  - name: app
    args: [--zone=a]
    image: 'web:1' # kpt-set: web:${tag}
";
const BASE: &str =
    "resources: [r.yaml]\nnamePrefix: p-\nconfigMapGenerator: [{name: g, literals: ['a.json={\"b\": 1}']}]\n";

/// Returns a kustomization with these lines and a file `f.yaml`, below an overlay that patches everything again.
fn overlay(lines: &str, file: &str) -> Sandbox {
    let top = "resources: [../app]\nsortOptions: {order: fifo}\nbuildMetadata: [originAnnotations]\n\
               patches: [{target: {version: v1}, patch: '{kind: A, metadata: {name: a, labels: {b: c}}}'}]\n";
    Sandbox::with(&[
        ("base/r.yaml", RESOURCES),
        ("base/kustomization.yaml", BASE),
        ("app/kustomization.yaml", &format!("resources: [../base]\n{lines}\n")),
        ("app/f.yaml", file),
        ("app/more/r.yaml", &RESOURCES.replace("{name: a,", "{name: b,").replace("{name: web}", "{name: b}")),
        (
            "app/p.yaml",
            "- {op: add, path: /spec/hostPID, value: yes}\n- {op: add, path: /n, value: [1.10, ~, 2001-01-02]}\n",
        ),
        ("top/kustomization.yaml", top),
    ])
}

#[test]
fn a_config_gives_the_bytes_that_kustomize_gets_from_the_exec_function() {
    let head = "apiVersion: inlay.krm/v1\nmetadata: {name: f, annotations: {config.kubernetes.io/function: 'exec: {path: inlay}'}}";
    let patch = |name, patch| format!("kind: PatchTransformer\ntarget: {{name: {name}}}\n{patch}");
    let hash = "{kind: PatchTransformer, target: {kind: ConfigMap}, patch: {metadata: {annotations: {kustomize.config.k8s.io/needs-hash: 'true'}}}}";
    for (list, body) in [
        ("transformers", patch("web", "patch: {spec: {hostname: 1.10}}")),
        ("transformers", patch("web", "path: p.yaml")),
        ("transformers", patch("a", "patch: [{op: replace, path: /metadata/name, value: new}]")),
        ("transformers", patch("g", "patch: [{op: add, path: /data/a.json/c, value: {z: 1, a: 2}}]")),
        ("transformers", patch("a", "patch: {$patch: delete}")),
        ("transformers", "kind: SetImages\nimages: [{name: web, newTag: v2}]".into()),
        ("transformers", "kind: ApplyReplacements\nreplacements: [{source: {name: a, fieldPath: data.number}, targets: [{select: {name: web}, fieldPaths: [spec.containers.0.args], options: {prefix: --zone=}}]}]".into()),
        ("transformers", "kind: Pipeline\nresources: [more]".into()),
        ("generators", format!("kind: Pipeline\nresources: [more]\nsteps: [{{kind: ApplySetters, setters: {{tag: 1.10}}}}, {hash}]")),
    ] {
        let sandbox = overlay(&format!("{list}: [f.yaml]"), &format!("{head}\n{body}\n"));
        let theirs = sandbox.sh("kustomize build --enable-alpha-plugins --enable-exec top").ok().stdout;
        assert_eq!(sandbox.sh("inlay build --allow all top").ok().stdout, theirs, "{body}");
    }
}

#[test]
fn kustomize_refuses_what_inlays_functions_run() {
    let patch = |rest| format!("patches: [{{target: {{name: web}}, {rest}}}]");
    let operation = |operation| format!("patches: [{{target: {{name: web}}, patch: '- {{{operation}}}'}}]");
    let target = "select: {name: web}, fieldPaths: [spec.containers.0.args.0]";
    let formatted = format!("[{{sources: {{a: {{name: a}}}}, format: '${{a}}', targets: [{{{target}}}]}}]");
    let builtin = |kind, rest: &str| format!("apiVersion: builtin\nmetadata: {{name: f}}\nkind: {kind}\n{rest}\n");
    for (lines, file) in [
        (patch("patch: {spec: {hostname: a}}"), String::new()),
        (patch("name: a, path: p.yaml"), String::new()),
        (patch("reject: [{name: other}], path: p.yaml"), String::new()),
        (
            patch("options: {ifAbsent: true}, path: f.yaml"),
            "{kind: Pod, metadata: {name: web}, spec: {hostname: a}}".into(),
        ),
        (operation("op: addAll, path: /spec/containers/0/args/-, value: [a]"), String::new()),
        (operation("op: remove, path: \"/spec/containers/[name=app]/args\""), String::new()),
        (operation("op: remove, path: /spec/containers/*/args"), String::new()),
        (operation("op: remove, path: /data/a.json/b").replace("web", "g"), String::new()),
        (
            format!("replacements: [{{source: {{name: a}}, targets: [{{{target}, options: {{prefix: --}}}}]}}]"),
            String::new(),
        ),
        (format!("replacements: [{{source: {{labelSelector: y=yes}}, targets: [{{{target}}}]}}]"), String::new()),
        ("replacements: [{path: f.yaml}]".into(), formatted.clone()),
        ("transformers: [f.yaml]".into(), builtin("ReplacementTransformer", &format!("replacements: {formatted}"))),
        (
            "transformers: [f.yaml]".into(),
            builtin("PatchTransformer", "target: {name: web}\npatch: {spec: {hostname: a}}"),
        ),
    ] {
        let sandbox = overlay(&lines, &file);
        sandbox.sh("kustomize build top").fails_with(&["Error"]);
        sandbox.sh("inlay build --allow all top").ok();
    }
}

#[test]
fn what_only_looks_like_an_addition_gives_kustomizes_bytes() {
    for (name, operation) in [
        ("nothing", "op: addAll, path: /a/-, value: [a]"),
        ("a", "op: add, path: \"/data/[a=b]\", value: 1"),
        ("a", "op: replace, path: /data/*, value: 1"),
    ] {
        let sandbox = overlay(&format!("patches: [{{target: {{name: {name}}}, patch: '- {{{operation}}}'}}]"), "");
        let theirs = sandbox.sh("kustomize build top").ok().stdout;
        assert_eq!(sandbox.sh("inlay build --allow all top").ok().stdout, theirs, "{operation}");
    }
}
