//! `inlay edit`: which lines change. `tests/e2e/kustomize_edit.rs` compares the builds with kustomize's.

use crate::support::{Outcome, Sandbox};

const WEB: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 1}\n";
const SCALE: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 3}\n";
const FILE: &str = "app/kustomization.yaml";

fn sandbox(kustomization: &str) -> Sandbox {
    Sandbox::with(&[
        (FILE, kustomization),
        ("app/a.yaml", ""),
        ("app/b.yaml", ""),
        ("app/.hidden.yaml", ""),
        ("app/scale.yaml", SCALE),
        ("app/app.env", "ZONE=north\n"),
        ("base/kustomization.yaml", "resources: [web.yaml]\n"),
        ("base/web.yaml", WEB),
    ])
}

fn edit(sandbox: &Sandbox, arguments: &str) -> Outcome {
    sandbox.sh(&format!("cd app; inlay edit {arguments}"))
}

/// Checks an edit on the file as it is given, and as Windows editors save it.
#[track_caller]
fn check(before: &str, arguments: &str, after: &str) {
    let windows = |text: &str| format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    let saved = (before.lines().count() > 1).then(|| (windows(before), windows(after)));
    for (before, after) in [(before.to_owned(), after.to_owned())].into_iter().chain(saved) {
        let sandbox = sandbox(&before);
        edit(&sandbox, arguments).ok();
        assert_eq!(sandbox.read(FILE), after, "{arguments}");
    }
}

/// Checks that a call leaves the file as it is, and returns its outcome.
#[track_caller]
fn unchanged(kustomization: &str, arguments: &str) -> Outcome {
    let sandbox = sandbox(kustomization);
    let outcome = edit(&sandbox, arguments);
    assert_eq!(sandbox.read(FILE), kustomization, "{arguments}");
    outcome
}

#[test]
fn a_resource_goes_in_its_sorted_place_or_else_at_the_end() {
    for (before, after) in [
        (
            "resources:\n  - a.yaml # one\n  # Two.\n  - c\n",
            "resources:\n  - a.yaml # one\n  - b.yaml\n  # Two.\n  - c\n",
        ),
        ("resources:\n- ./a\n- C\n- d\n", "resources:\n- ./a\n- b.yaml\n- C\n- d\n"),
        ("resources: [z, a] # mine\n", "resources: [z, a, b.yaml] # mine\n"),
        ("resources: [a, z]\nsortOptions: {order: fifo}\n", "resources: [a, z, b.yaml]\nsortOptions: {order: fifo}\n"),
        ("# Empty.\n", "# Empty.\nresources:\n- b.yaml\n"),
        ("resources:\n", "resources:\n- b.yaml\n"),
        ("Resources:\n- a\n", "Resources:\n- a\n- b.yaml\n"),
        ("{\"resources\": [\"a\"]}\n", "{\"resources\": [\"a\", \"b.yaml\"]}\n"),
    ] {
        check(before, "add resource b.yaml", after);
    }
    check("resources: [b.yaml]\n", "add resource '*.yaml'", "resources: [a.yaml, b.yaml, scale.yaml]\n");
    check("components: [z]\n", "add component ../base", "components: [z, ../base]\n");
    check("resources: []\n", "add resource file:///repo//app", "resources: [file:///repo//app]\n");
    assert!(unchanged("bases: [./a.yaml]\n", "add resource a.yaml").ok().stderr.contains("[entry-exists]"));
}

#[test]
fn a_removed_entry_takes_only_its_own_comments() {
    let before = "resources:\n  # Databases\n  - a # first\n  - b\n  # - old\n  - c\n  # About d.\n  - d\n  - e\n";
    check(before, "remove resource a c d", "resources:\n  # Databases\n  - b\n  # - old\n  - e\n");
    check("namespace: x\ncommonLabels:\n  a: b\nnamePrefix: p\n", "remove label a", "namespace: x\nnamePrefix: p\n");
    check("resources:\n- a\n", "remove resource '*'", "resources: []\n");
    let missed = unchanged("resources: [./web.yaml]\n", "remove resource web.yaml").ok();
    assert!(missed.stderr.contains("did you mean \"./web.yaml\"?"), "{}", missed.stderr);
    unchanged("resources: [a]\n", "remove resource b --strict").fails_with(&["[missing-entry]"]);
}

#[test]
fn images_are_sorted_only_where_their_order_decides_the_build() {
    let before = "images:\n- name: web # ours\n  newTag: '1'   # pinned\n- name: db\n  newName: mirror/db\n";
    check(before, "set image web:1.10", &before.replace("'1'", "'1.10'"));
    check(before, "set image 'db=*:2' api:3", &format!("{before}  newTag: \"2\"\n- name: api\n  newTag: \"3\"\n"));
    let chained = "images:\n- name: db\n  newName: web\n- name: web # ours\n  newTag: '1'   # pinned\n";
    check(before, "set image db=web", chained);
}

#[test]
fn what_the_user_gives_stays_text() {
    let labels = "resources: [a]\ncommonLabels:\n  \"on\": \"yes\"\n  x: \"007\"\n";
    check("resources: [a]\n", "add label on:yes x:007", labels);
    check("nameprefix: a # ours\n", "set nameprefix 1", "namePrefix: \"1\" # ours\n");
    let patch = "patches:\n- patch: |-\n    - op: remove # why\n      path: /a\n  target:\n    kind: K\n";
    check("", "add patch --kind K --patch $'- op: remove # why\\n  path: /a'", patch);
}

#[test]
fn a_refused_edit_changes_nothing_and_shows_no_secret() {
    unchanged("bases: [a]\n", "fix base").fails_with(&["run it in base"]);
    let secret = "secretGenerator:\n- {name: s, literals: [token=hunter2]}\n";
    for (kustomization, arguments, expected) in [
        ("resources: []\n", "add resource a.yaml sclae.yaml", "did you mean \"scale.yaml\"?"),
        ("resources: []\n", "set image web:", "has an empty part"),
        ("commonLabels: {a: b}\n", "add label c:d a:e", "--force"),
        ("labels: [{pairs: {a: b}}]\n", "remove label a", "under `labels`"),
        ("resorces: []\n", "set namespace x", "kustomization.yaml:1"),
        ("- a\n", "set namespace x", "not a mapping"),
        ("namespace: a\nnamespace: b\n", "set namespace x", "[repeated-key]"),
        (secret, "add secret s --from-literal token=hunter3", "twice"),
        (secret, "add secret s --from-literal hunter3", "KEY=VALUE"),
        (secret, "add secret s --from-literal b=hunter3 --type kubernetes.io/tls", "has the type"),
        (secret, "set secret s --from-literal tokne=hunter3", "did you mean \"token\"?"),
        (secret, "add secret s --from-file nothing --from-literal b=hunter3", "[missing-file]"),
    ] {
        let stderr = unchanged(kustomization, arguments).fails_with(&[expected]).stderr;
        assert!(!stderr.contains("hunter"), "{stderr}");
    }
    Sandbox::new().sh("inlay edit set namespace x").fails_with(&["has no kustomization.yaml"]);
    let explained = edit(&sandbox(secret), "set secret s --from-literal token=hunter3 --explain").ok().stderr;
    assert!(explained.contains("<hidden>") && !explained.contains("hunter"), "{explained}");
}

#[test]
fn diff_and_check_write_nothing() {
    for arguments in ["set namespace x", "fix"] {
        assert!(unchanged("bases: [../base]\n", &format!("{arguments} --diff")).ok().stdout.contains("\n+"));
        unchanged("bases: [../base]\n", &format!("{arguments} --check")).fails_with(&["would change"]);
        unchanged("namespace: x\n", &format!("{arguments} --check")).ok();
    }
}

#[test]
fn fix_moves_fields_with_their_comments_and_layout() {
    let before = "\
resources:
  - a.yaml

# Shared.
bases: # by all
- ../base   # the shop

commonLabels:
  # On call.
  team: shop   # ours
patchesStrategicMerge:
- scale.yaml   # peak

# Loose.

- |- # inline
  apiVersion: apps/v1
  kind: Deployment
  metadata: {name: web}
patches:
  - {target: {kind: None}, path: scale.yaml}
configMapGenerator:
  - name: settings
    env: app.env
imageTags: []
";
    let after = "\
resources:
  - a.yaml
  # Shared.
  # by all
  - ../base   # the shop

labels:
  - pairs:
      # On call.
      team: shop   # ours
    includeSelectors: true
patches:
  - path: scale.yaml   # peak

  # Loose.

  - patch: |- # inline
      apiVersion: apps/v1
      kind: Deployment
      metadata: {name: web}
  - {target: {kind: None}, path: scale.yaml}
configMapGenerator:
  - name: settings
    envs:
      - app.env
";
    check(before, "fix", after);
    assert_eq!(unchanged(after, "fix").ok().stderr, "nothing changed\n");
    check("bases: [../base] # b\nresources: [a.yaml]\n", "fix", "resources:\n- a.yaml\n# b\n- ../base\n");
    let chart = "helmChartInflationGenerator:\n- chartName: web # ours\n  chartHome: vendor\n";
    check(chart, "fix", "helmCharts:\n- name: web # ours\nhelmGlobals:\n  chartHome: vendor\n");
}

#[test]
fn fix_turns_only_a_replace_of_a_missing_key_into_add() {
    let operations = r#"[{"op": "replace", "path": "/spec/replicas", "value": 2}, {"op": "replace", "path": "/spec/paused", "value": true}]"#;
    let fixed = operations.replace(r#""replace", "path": "/spec/paused""#, r#""add", "path": "/spec/paused""#);
    let with = |entry: &str| format!("resources: [../base]\npatches:\n- target: {{kind: Deployment}}\n  {entry}\n");
    check(&with(&format!("patch: '{operations}'")), "fix", &with(&format!("patch: '{fixed}'")));

    let sandbox = sandbox(&with("path: ops.json"));
    sandbox.write("app/ops.json", operations);
    sandbox.write("prod/kustomization.yaml", "resources: [../app]\n");
    let stderr = sandbox.sh("cd prod; inlay edit fix").ok().stderr;
    assert!(stderr.contains("[not-fixed]") && stderr.contains("../app/ops.json:1"), "{stderr}");
    edit(&sandbox, "fix").ok();
    assert_eq!(sandbox.read("app/ops.json"), fixed);
    sandbox.sh("inlay build app").ok();
}

#[test]
fn fix_leaves_what_would_change_a_build_or_cannot_be_checked() {
    // `patchesJson6902` runs after the prefix is added, and `patches` before.
    let late = "patchesJson6902:\n- target: {name: web}\n  patch: '[{\"op\": \"replace\", \"path\": \"/metadata/name\", \"value\": \"x\"}]'\n";
    for (kustomization, expected) in [
        (format!("resources: [../base]\nnamePrefix: p-\n{late}"), "would build to other bytes"),
        ("resources: ['file:///nowhere//app']\ncommonLabels: {a: b}\n".into(), "needs --fetch"),
        ("resources: [../base]\nvars: [{name: A, objref: {kind: Deployment, name: web}}]\n".into(), "left `vars`"),
    ] {
        let stderr = unchanged(&kustomization, "fix").ok().stderr;
        assert!(stderr.starts_with("note: ") && stderr.contains(expected), "{stderr}");
    }

    // The component alone builds to nothing either way, so only its includer shows the change.
    let component = format!("kind: Component\nnamePrefix: p-\n{late}");
    for setup in ["true", "mkdir .git"] {
        let sandbox = sandbox(&component);
        sandbox.write("overlays/prod/kustomization.yaml", "resources: [../../base]\ncomponents: [../../app]\n");
        let stderr = sandbox.sh(&format!("{setup}; cd app; inlay edit fix")).ok().stderr;
        assert!(stderr.contains("../overlays/prod would build to other bytes"), "{stderr}");
        assert_eq!(sandbox.read(FILE), component);
    }
}

#[test]
fn the_link_named_kustomize_takes_three_commands() {
    let sandbox = sandbox("resources: [../base]\n");
    sandbox.sh("ln -s \"$(command -v inlay)\" kustomize").ok();
    assert_eq!(sandbox.sh("./kustomize version").ok().stdout, "v5.8.1\n");
    assert!(sandbox.sh("./kustomize version --short").ok().stdout.starts_with("{v5.8.1 "));
    let json = sandbox.sh("./kustomize version -o json").ok().stdout;
    assert_eq!(serde_json::from_str::<serde_json::Value>(&json).unwrap()["version"], "v5.8.1");
    let built = sandbox.sh("cd app; ../kustomize edit set namesuffix -- -a; ../kustomize build .").ok().stdout;
    assert!(built.contains("name: web-a\n"), "{built}");
    for line in ["./kustomize", "./kustomize apply", "./kustomize create"] {
        assert_eq!(sandbox.sh(line).status, Some(2), "{line}");
    }
}
