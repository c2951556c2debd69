//! `set`, `unset` and `set-image` with `--in`.

use crate::support::{Outcome, Sandbox, files_under, read};

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  template:
    spec:
      containers:
      - name: app
        image: shop/web:1
        args: [--quiet, --port=80]
        env:
        - {name: A, value: a}
        - {name: B, value: b}
        envFrom: [{configMapRef: {name: settings}}]
";
const HEADER: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n";
const APP: &str = "spec.template.spec.containers[name=app]";

/// A base with two overlays. `prod` has these lines too, and may use these files.
fn shop(prod: &str, files: &[(&str, &str)]) -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("base/web.yaml", WEB),
        ("base/kustomization.yaml", "resources: [web.yaml]\nconfigMapGenerator: [{name: settings, envs: [a.env]}]\n"),
        ("base/a.env", "ZONE=north\nLEVEL=info\n"),
        ("prod/kustomization.yaml", &format!("resources: [../base]\n{prod}")),
        ("test/kustomization.yaml", "resources: [../base]\n"),
    ]);
    for (name, text) in files {
        sandbox.write(name, text);
    }
    sandbox
}

/// Runs a script, and returns its outcome with each changed file's name and changed lines.
fn edit(sandbox: &Sandbox, script: &str) -> (Outcome, String) {
    let files: Vec<_> = files_under(sandbox.path()).into_iter().map(|file| (read(&file), file)).collect();
    let outcome = sandbox.sh(script);
    let mut changes = String::new();
    for (old, file) in files.iter().filter(|(old, file)| *old != read(file)) {
        changes += &format!("{}\n", file.strip_prefix(sandbox.path()).unwrap().display());
        let new = read(file);
        let diff = similar::TextDiff::from_lines(old, &new);
        let lines = diff.iter_all_changes().filter(|line| line.tag() != similar::ChangeTag::Equal);
        changes.extend(lines.map(|line| format!("{}{}\n", line.tag(), line.value().trim_end_matches('\n'))));
    }
    (outcome, changes)
}

/// Insists on the changed lines, and that a second `set` changes nothing.
#[track_caller]
fn check(sandbox: &Sandbox, command: &str, expected: &str) -> String {
    let (outcome, changes) = edit(sandbox, &format!("inlay {command}"));
    let stderr = outcome.ok().stderr;
    assert_eq!(changes, expected, "{command}");
    if command.starts_with("set") {
        let (outcome, changes) = edit(sandbox, &format!("inlay {command}"));
        assert!(outcome.ok().stderr.contains("nothing changed") && changes.is_empty(), "{command}: {changes}");
    }
    stderr
}

#[track_caller]
fn refuse(sandbox: &Sandbox, command: &str, texts: &[&str]) {
    let (outcome, changes) = edit(sandbox, &format!("inlay {command}"));
    outcome.fails_with(texts);
    assert_eq!(changes, "");
}

/// Returns the expected changes for lines that are added to the kustomization of `prod`.
fn added(lines: &str) -> String {
    lines.lines().fold("prod/kustomization.yaml\n".into(), |text, line| format!("{text}+{line}\n"))
}

fn merge_patch(header: &str, body: &str) -> String {
    added(
        &[header, body]
            .concat()
            .lines()
            .fold("patches:\n- patch: |-\n".to_owned(), |all, it| format!("{all}    {it}\n")),
    )
}

#[test]
fn the_deciding_line_is_edited_in_each_form() {
    let replicas = "set spec.replicas 12 --in prod";
    let inline = "patches:\n- patch: |\n    apiVersion: apps/v1\n    kind: Deployment\n    metadata: {name: web}\n";
    let json = "patches:\n- target: {kind: Deployment}\n  patch: ";
    for (prod, line) in [
        ("replicas:\n- name: web\n", "  count: 5 # peak"),
        (inline, "    spec: {replicas: 5}"),
        (&format!("{json}|\n"), "    - {op: replace, path: /spec/replicas, value: 5}"),
        (
            "patches:\n- target: {kind: Deployment}\n",
            r#"  patch: '[{"op": "replace", "path": "/spec/replicas", "value": 5}]'"#,
        ),
    ] {
        let expected = format!("prod/kustomization.yaml\n-{line}\n+{}\n", line.replace('5', "12"));
        check(&shop(&format!("{prod}{line}\n"), &[]), replicas, &expected);
    }
}

#[test]
fn a_patch_of_the_overlay_takes_the_value() {
    let sandbox = shop("patches: [{path: p.yaml}]\n", &[("prod/p.yaml", &format!("{HEADER}spec:\n  paused: true\n"))]);
    check(&sandbox, "set spec.replicas 3 --in prod", "prod/p.yaml\n+  replicas: 3\n");
    // kustomize would move B to the front if the patch did not name A.
    let containers = "+  template:\n+    spec:\n+      containers:\n+      - name: app\n";
    let expected = format!(
        "prod/p.yaml\n{containers}+        env:\n+        - name: A\n+        - name: B\n+          value: x\n"
    );
    check(&sandbox, &format!("set '{APP}.env[name=B].value' x --in prod"), &expected);
    let expected = "prod/p.yaml\n+        - name: C\n+          value: \"1\"\n";
    check(&sandbox, &format!("set '{APP}.env[name=C].value' 1 --create --in prod"), expected);
    check(&sandbox, &format!("set '{APP}.env[name=C].value' 2 --if-absent --in prod"), "");
    check(&sandbox, "unset spec.paused --in prod", "prod/p.yaml\n-  paused: true\n");
    check(&sandbox, "unset spec.replicas --in prod", "prod/p.yaml\n-  replicas: 3\n+  replicas: null\n");
}

#[test]
fn a_new_patch_merges_where_it_can() {
    check(&shop("", &[]), "set spec.replicas 3 --in prod", &added("replicas:\n- name: web\n  count: 3"));
    let sandbox = shop("namePrefix: prod-\nnamespace: shop\n", &[]);
    let expected = merge_patch(HEADER, "spec:\n  paused: true");
    check(&sandbox, "set spec.paused true --create --name prod-web --in prod", &expected);
    check(&sandbox, "set spec.minReadySeconds 5 --create --name web --in prod", &added("      minReadySeconds: 5"));
    sandbox.sh("inlay unset spec.paused --in prod; inlay unset spec.minReadySeconds --in prod").ok();
    assert_eq!(sandbox.read("prod/kustomization.yaml"), "resources: [../base]\nnamePrefix: prod-\nnamespace: shop\n");
}

#[test]
fn a_list_with_no_merge_key_gets_a_json_patch() {
    let sandbox = shop("", &[]);
    let start = "patches:\n- target:\n    kind: Deployment\n    name: web\n  patch: |-\n";
    let operation =
        |op: &str, path: &str| format!("    - op: {op}\n      path: /spec/template/spec/containers/0/{path}\n");
    let (test, replace) = (operation("test", "name"), operation("replace", "args/1"));
    let expected = added(&format!("{start}{test}      value: app\n{replace}      value: --port=81"));
    check(&sandbox, &format!("set --in prod -- '{APP}.args[1]' --port=81"), &expected);
    check(&sandbox, &format!("unset '{APP}.args[0]' --in prod"), &added(&operation("remove", "args/0")));
    assert_eq!(sandbox.sh("inlay build prod | grep -e ' --'").ok().stdout, "        - --port=81\n");
}

#[test]
fn resources_that_change_alike_share_one_patch() {
    let services = ["a", "b", "c"]
        .map(|name| format!("apiVersion: v1\nkind: Service\nmetadata: {{name: {name}}}\nspec: {{type: NodePort}}\n"));
    let sandbox = shop("", &[("base/web.yaml", &services.join("---\n"))]);
    let patch = "    apiVersion: v1\n    kind: Service\n    metadata:\n      name: a\n    spec:\n      type: ClusterIP";
    let expected = added(&format!("patches:\n- target:\n    kind: Service\n    name: a|b\n  patch: |-\n{patch}"));
    let all = shop("", &[("base/web.yaml", &services[..2].join("---\n"))]);
    check(&all, "set spec.type ClusterIP --in prod", &expected.replace("+    name: a|b\n", ""));
    check(&sandbox, "set spec.type ClusterIP --name 'a|b' --in prod", &expected);
    // That line now serves two resources.
    let expected = added(
        "- patch: |-\n    apiVersion: v1\n    kind: Service\n    metadata:\n      name: b\n    spec:\n      type: LoadBalancer",
    );
    check(&sandbox, "set spec.type LoadBalancer --name b --in prod", &expected);
}

#[test]
fn a_generators_inputs_are_edited() {
    let generator = "configMapGenerator:\n- name: own\n  envs: [b.env]\n  files: [app.json]\n- name: settings\n  behavior: merge\n  literals:\n  - MODE='fast'\n";
    let files = [("prod/b.env", "\u{feff}A=1\r\n# B\r\nB=2"), ("prod/app.json", "{\n  \"port\": 80\n}\n")];
    let sandbox = shop(generator, &files);
    check(&sandbox, "set data.A '# \"x\"' --in prod", "prod/b.env\n-\u{feff}A=1\r\n+\u{feff}A=# \"x\"\r\n");
    sandbox.sh("inlay set data.C 3 --create --name own --in prod; inlay unset data.B --in prod").ok();
    assert_eq!(sandbox.read("prod/b.env"), "\u{feff}A=# \"x\"\r\n# B\r\nC=3");
    check(&sandbox, "set 'data.[app.json].port' 81 --in prod", "prod/app.json\n-  \"port\": 80\n+  \"port\": 81\n");
    check(&sandbox, "set data.MODE slow --in prod", "prod/kustomization.yaml\n-  - MODE='fast'\n+  - MODE='slow'\n");
    check(&sandbox, "set data.LEVEL debug --in prod", &added("  - LEVEL=debug"));
    check(&sandbox, "unset data.LEVEL --name settings --in base", "base/a.env\n-LEVEL=info\n");
}

#[test]
fn any_text_stays_text() {
    for text in
        ["a: b # c", "\"quoted\"", "'", "two\nlines\n", " padded ", "no", "0123", "2024-01-02", "", "- x\n\n", "é\t"]
    {
        let literal = "configMapGenerator: [{name: settings, behavior: merge, literals: [LEVEL=a]}]\n";
        let env = "configMapGenerator: [{name: settings, behavior: merge, envs: [b.env]}]\n";
        for (prod, field) in
            [("", "data.LEVEL"), (literal, "data.LEVEL"), (env, "data.LEVEL"), ("", &format!("{APP}.args[0]"))]
        {
            let sandbox = shop(prod, &[("prod/b.env", "LEVEL=a\n")]);
            let quoted = shlex::try_quote(text).unwrap();
            sandbox.sh(&format!("inlay set --in prod -- '{field}' {quoted}")).ok();
            let found = sandbox.sh(&format!("inlay build prod | inlay get '{field}' --output json")).ok().stdout;
            assert_eq!(serde_json::from_str::<serde_json::Value>(&found).unwrap()[0]["value"], text, "{prod}");
        }
    }
}

#[test]
fn a_secret_is_written_as_its_source_has_it_and_never_shown() {
    let sandbox =
        shop("secretGenerator:\n- name: keys\n  envs: [keys.env]\n", &[("prod/keys.env", "A=hunter1\nB=hunter3\n")]);
    let shown =
        sandbox.sh("inlay set data.A aHVudGVyMg== --in prod --check --diff --explain").fails_with(&["<hidden>"]);
    assert!(!format!("{shown:?}").contains("hunter") && !format!("{shown:?}").contains("aHVud"), "{shown:?}");
    check(&sandbox, "set data.A aHVudGVyMg== --in prod", "prod/keys.env\n-A=hunter1\n+A=hunter2\n");
    sandbox.write("prod/keys.env", "A=ENC[AES256_GCM,data:x]\nsops_mac=ENC[AES256_GCM,data:y]\n");
    refuse(&sandbox, "set data.A eA== --in prod", &["[encrypted]", "prod/keys.env:2"]);
    sandbox.write("base/web.yaml", format!("{WEB}sops: {{mac: 'ENC[AES256_GCM,data:y]'}}\n"));
    refuse(&sandbox, "set spec.replicas 2 --in test", &["[encrypted]"]);
}

#[test]
fn a_line_that_serves_two_fields_keeps_the_other() {
    let thing = "apiVersion: a.test/v1\nkind: Thing\nmetadata: {name: t}\nspec:\n  a: &n 1\n  b: *n\n";
    let own = || Sandbox::with(&[("kustomization.yaml", "resources: [t.yaml]\n"), ("t.yaml", thing)]);
    check(&own(), "set spec.b 2 --in .", "t.yaml\n-  b: *n\n+  b: 2\n");
    check(&own(), "set 'spec.*' 2 --in .", "t.yaml\n-  a: &n 1\n+  a: &n 2\n");
    let labels = "labels:\n- pairs:\n    team: a\n";
    check(
        &shop(labels, &[]),
        "set metadata.labels.team b --in prod",
        "prod/kustomization.yaml\n-    team: a\n+    team: b\n",
    );
    let patch = "patchesJson6902:\n- target:\n    kind: Deployment\n    name: web\n  patch: |-\n    - op: replace\n      path: /metadata/labels/team\n      value: b";
    let stderr = check(&shop(labels, &[]), "set metadata.labels.team b --name web --in prod", &added(patch));
    assert!(stderr.contains("deprecated") && stderr.contains("prod/kustomization.yaml:4"), "{stderr}");
}

#[test]
fn a_component_is_edited_unless_another_overlay_takes_its_line() {
    let component =
        "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nreplicas:\n- name: web\n  count: 4\n";
    let sandbox = shop("components: [../big]\n", &[("big/kustomization.yaml", component)]);
    check(&sandbox, "set spec.replicas 5 --in prod", "big/kustomization.yaml\n-  count: 4\n+  count: 5\n");
    sandbox.write("test/kustomization.yaml", "resources: [../base]\ncomponents: [../big]\n");
    check(&sandbox, "set spec.replicas 6 --in prod --in test", "big/kustomization.yaml\n-  count: 5\n+  count: 6\n");
    // An overlay that cannot be built here counts too.
    sandbox.write("test/kustomization.yaml", "resources: [../base, gone.yaml]\ncomponents: [../big]\n");
    check(&sandbox, "set spec.replicas 7 --in prod", &added("replicas:\n- name: web\n  count: 7"));
}

#[test]
fn overlays_on_top_follow_and_must_still_build() {
    let files = [
        ("eu/kustomization.yaml", "resources: [../prod]\n"),
        (
            "us/kustomization.yaml",
            "resources: [../prod]\npatches: [{target: {kind: Deployment}, patch: '- {op: remove, path: /spec/replicas}'}]\n",
        ),
    ];
    let sandbox = shop("replicas: [{name: web, count: 2}]\n", &files);
    let stderr = sandbox.sh("inlay set spec.replicas 3 --in prod --explain").ok().stderr;
    let summary = "changed 1 document in 1 file: prod/kustomization.yaml; eu follows; us overrides it\n";
    assert_eq!(stderr, format!("prod/kustomization.yaml:2: spec.replicas: 2 -> 3 (inlay set)\n{summary}"));
    refuse(&sandbox, "unset spec.replicas --in prod", &["us would no longer build", "us/kustomization.yaml:2"]);
    check(&sandbox, "set spec.replicas 9 --in test --in base", "base/web.yaml\n-  replicas: 1\n+  replicas: 9\n");
}

#[test]
fn a_dry_run_writes_nothing() {
    let sandbox = shop("", &[]);
    let (outcome, changes) = edit(&sandbox, "inlay set spec.replicas 3 --in prod --diff");
    assert!(outcome.ok().stdout.contains("+  count: 3") && changes.is_empty());
    refuse(&sandbox, "set spec.replicas 3 --in prod --check", &["would change 1 document"]);
    let report = sandbox.sh("inlay set spec.replicas 3 --in prod --check --output json").fails_with(&[]).stdout;
    let change = &serde_json::from_str::<serde_json::Value>(&report).unwrap()["changes"][0];
    assert_eq!((&change["file"], &change["new"]), (&"prod/kustomization.yaml".into(), &3.into()));
}

#[test]
fn a_replacement_is_followed_to_a_source_that_serves_nothing_else() {
    let target = "  targets:\n  - select: {kind: Deployment}\n    fieldPaths: [spec.template.spec.hostname]\n    options: {create: true}\n";
    let source =
        |name| format!("replacements:\n- source: {{kind: ConfigMap, name: {name}, fieldPath: data.ZONE}}\n{target}");
    let sandbox = shop(&source("settings"), &[]);
    refuse(&sandbox, "set spec.template.spec.hostname x --in prod", &["replacement", "prod/kustomization.yaml:6"]);
    refuse(&sandbox, "set data.ZONE x --in prod", &["spec.template.spec.hostname of", "prod/kustomization.yaml:6"]);
    let local = "configMapGenerator:\n- name: local\n  options: {annotations: {config.kubernetes.io/local-config: 'true'}}\n  envs: [b.env]\n";
    let sandbox = shop(&(source("local") + local), &[("prod/b.env", "ZONE=east\n")]);
    check(&sandbox, "set spec.template.spec.hostname x --in prod", "prod/b.env\n-ZONE=east\n+ZONE=x\n");
}

#[test]
fn references_follow_a_rename() {
    let sandbox = shop("namePrefix: p-\n", &[]);
    sandbox.sh("inlay set metadata.name p-config --kind ConfigMap --in prod").ok();
    assert_eq!(sandbox.sh("inlay build prod | grep -c 'name: p-config-'").ok().stdout, "2\n");
    sandbox.sh("inlay set metadata.name config --kind ConfigMap --in base").ok();
    assert_eq!(sandbox.sh("inlay build test | grep -c 'name: config-'").ok().stdout, "2\n");
}

#[test]
fn bad_input_changes_nothing() {
    let sandbox = shop("", &[("broken/kustomization.yaml", "resources: [../base, gone.yaml]\n")]);
    refuse(&sandbox, "set spec.replcas 2 --in prod", &["did you mean \"replicas\""]);
    refuse(&sandbox, "set spec.replicas 2 --name wbe --in prod", &["\"web\""]);
    refuse(&sandbox, "set spec.replicas many --in prod", &["[type-mismatch]"]);
    refuse(&sandbox, &format!("unset '{APP}.image' --in prod"), &["[invalid-field]"]);
    refuse(
        &sandbox,
        "set spec.replicas 2 --in prod --in broken",
        &["gone.yaml does not exist", "broken/kustomization.yaml:1"],
    );
    refuse(&sandbox, "set spec.replicas 2 --in .", &["has no kustomization.yaml"]);
    sandbox.write("broken/kustomization.yaml", "resources: ['file:///nowhere/repo.git//base?ref=v1']\n");
    refuse(&sandbox, "set spec.replicas 2 --in broken", &["fetches nothing"]);
}

#[test]
fn an_overlays_folder_means_in_where_its_own_files_have_no_match() {
    let entry = "+replicas:\n+- name: web\n+  count: 3\n";
    check(
        &shop("", &[]),
        "set spec.replicas 3 prod test",
        &format!("prod/kustomization.yaml\n{entry}test/kustomization.yaml\n{entry}"),
    );
    let own = [
        ("test/kustomization.yaml", "resources: [../base, job.yaml]\n"),
        ("test/job.yaml", &WEB.replace("name: web", "name: job")),
    ];
    let edited = "test/job.yaml\n-  replicas: 1\n+  replicas: 3\n";
    check(&shop("", &own), "set spec.replicas 3 test", edited);
    check(
        &shop("", &own),
        "set spec.replicas 3 prod test",
        &format!("prod/kustomization.yaml\n{entry}{edited}test/kustomization.yaml\n{entry}"),
    );
    check(&shop("", &[]), "set-image shop/web:2 prod", &added("images:\n- name: shop/web\n  newTag: \"2\""));
}

#[test]
fn an_overlay_in_a_hidden_folder_is_found_with_its_siblings() {
    let overlay = "resources: [../../base]\npatches: [{path: ../p.yaml}]\n";
    let patch = format!("{HEADER}spec:\n  replicas: 2\n");
    let sandbox = shop(
        "",
        &[(".envs/a/kustomization.yaml", overlay), (".envs/b/kustomization.yaml", overlay), (".envs/p.yaml", &patch)],
    );
    check(
        &sandbox,
        "set spec.replicas 3 --in .envs/a",
        ".envs/a/kustomization.yaml\n+replicas:\n+- name: web\n+  count: 3\n",
    );
}

#[test]
fn an_image_is_found_by_its_earlier_name_and_promoted() {
    let entry = |registry, tag| format!("images:\n- name: shop/web\n  newName: {registry}/web\n{tag}");
    let test = format!("resources: [../base]\n{}", entry("lab.test", "  newTag: v7\n"));
    let sandbox = shop(&entry("live.test", ""), &[("test/kustomization.yaml", &test)]);
    check(&sandbox, "set-image shop/web:v2 --in prod", &added("  newTag: v2"));
    check(&sandbox, "set-image --from test prod", "prod/kustomization.yaml\n-  newTag: v2\n+  newTag: v7\n");
    check(&sandbox, "set-image --from base --in prod", "prod/kustomization.yaml\n-  newTag: v7\n+  newTag: \"1\"\n");
    refuse(&sandbox, "set-image shop/wbe:2 --in prod", &["[image-not-found]"]);
}

#[test]
fn an_image_in_helm_values_gets_a_patch() {
    let header = "apiVersion: helm.toolkit.fluxcd.io/v2\nkind: HelmRelease\nmetadata:\n  name: web\n";
    let release = format!("{header}spec:\n  values:\n    image: {{repository: shop/web, tag: v1}}\n");
    let sandbox = shop("", &[("base/web.yaml", &release)]);
    check(
        &sandbox,
        "set-image shop/web:1.10 --in prod",
        &merge_patch(header, "spec:\n  values:\n    image:\n      tag: \"1.10\""),
    );
    sandbox.sh("inlay set-image --from prod test").ok();
    assert_eq!(sandbox.read("test/kustomization.yaml"), sandbox.read("prod/kustomization.yaml"));
    sandbox.write("base/web.yaml", release.replace("v1}", "'${TAG}'}"));
    refuse(&sandbox, "set-image shop/web:v3 --in base", &["placeholder"]);
}

#[test]
fn one_container_of_several_with_an_image_gets_a_patch() {
    let both = format!("{WEB}---\n{}", WEB.replace("name: web", "name: job"));
    check(
        &shop("", &[("base/web.yaml", &both)]),
        "set-image shop/web:v2 --in prod",
        &added("images:\n- name: shop/web\n  newTag: v2"),
    );
    let expected = merge_patch(
        HEADER,
        "spec:\n  template:\n    spec:\n      containers:\n      - name: app\n        image: shop/web:v2",
    );
    check(&shop("", &[("base/web.yaml", &both)]), "set-image shop/web:v2 --name web --in prod", &expected);
    let sandbox = shop("images: [{name: shop/web, newTag: v3}]\n", &[("base/web.yaml", &both)]);
    refuse(
        &sandbox,
        "set-image shop/web:v2 --name web --in prod",
        &["`images`", "Deployment job", "prod/kustomization.yaml:2"],
    );
}

#[test]
fn a_label_for_every_resource_is_one_entry() {
    let expected = added("labels:\n- pairs:\n    team: shop");
    let sandbox = shop("", &[]);
    let stderr = check(&sandbox, "set metadata.labels.team shop --create --in prod", &expected);
    assert_eq!(stderr, "changed 1 document in 1 file: prod/kustomization.yaml\n");
    check(&sandbox, "set metadata.labels.tier web --create --in prod", &added("    tier: web"));
    check(&sandbox, "set metadata.namespace live --create --in prod", &added("namespace: live"));
}

#[test]
fn a_new_patch_is_indented_as_the_kustomization_is() {
    let sandbox = shop("", &[("prod/kustomization.yaml", "resources:\n  - ../base\n")]);
    let stderr =
        sandbox.sh(&format!("inlay set '{APP}.tty' true --create --kind Deployment --in prod --explain")).ok().stderr;
    let end = "            containers:\n              - name: app\n                tty: true\n";
    assert!(sandbox.read("prod/kustomization.yaml").ends_with(end));
    assert!(stderr.starts_with("prod/kustomization.yaml:14: "), "{stderr}");
}

#[test]
fn a_hidden_or_ignored_overlay_keeps_its_value() {
    let component =
        "apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\nreplicas: [{name: web, count: 4}]\n";
    for (folder, file, rule) in [
        (".envs/dev", "README", ""),
        ("local/dev", ".gitignore", "local/"),
        ("local/dev", ".gitignore", "local/dev/*.yaml"),
        ("local/dev", ".krmignore", "dev"),
    ] {
        let sandbox = shop("components: [../big]\n", &[("big/kustomization.yaml", component), (file, rule)]);
        sandbox.write(format!("{folder}/kustomization.yaml"), "resources: [../../base]\ncomponents: [../../big]\n");
        let entry = added("replicas:\n- name: web\n  count: 5");
        check(&sandbox, "set spec.replicas 5 --in prod", &entry);
        sandbox.write("prod/kustomization.yaml", "resources: [../base]\ncomponents: [../big]\n");
        sandbox.write(".git/HEAD", "");
        check(&sandbox, "set spec.replicas 5 --in prod", &entry);
    }
}

#[test]
fn a_secret_that_git_ignores_goes_into_no_patch() {
    let secret =
        "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData:\n  c.yaml: |\n    user: a\n    pass: hunter1\n";
    let sandbox = shop(
        "secretGenerator: [{name: keys, envs: [own.secret]}]\n",
        &[
            ("base/kustomization.yaml", "resources: [s.secret]\n"),
            ("base/s.secret", secret),
            ("prod/own.secret", "A=hunter2\n"),
            (".gitignore", "*.secret\n"),
            (".git/HEAD", ""),
        ],
    );
    let (outcome, changes) = edit(&sandbox, "inlay set 'stringData.[c.yaml].user' b --in prod");
    let stderr = outcome.fails_with(&["git ignores base/s.secret"]).stderr;
    assert!(changes.is_empty() && !stderr.contains("hunter"), "{stderr}");
    // An env file cannot hold two lines.
    refuse(&sandbox, "set data.A YQpi --in prod", &["git ignores prod/own.secret"]);
    check(&sandbox, "set data.A eA== --in prod", "prod/own.secret\n-A=hunter2\n+A=x\n");
    check(&sandbox, "set data.B eQ== --create --name keys --in prod", "prod/own.secret\n+B=y\n");
}

#[test]
fn an_edit_to_the_base_stands_for_the_overlays_only_if_it_is_to_the_same_item() {
    let adding = |position: &str| {
        let path = format!("/spec/template/spec/containers/0/env/{position}");
        format!(
            "patches: [{{target: {{kind: Deployment}}, patch: '- {{op: add, path: {path}, value: {{name: P}}}}'}}]\n"
        )
    };
    refuse(&shop(&adding("0"), &[]), &format!("unset '{APP}.env[0]' --in base --in prod"), &["a command of its own"]);
    let removed = "base/web.yaml\n-        - {name: A, value: a}\n";
    check(&shop(&adding("0"), &[]), &format!("unset '{APP}.env[name=A]' --in base --in prod"), removed);
    let command = format!("set '{APP}.env[name=C].value' c --create --in base --in prod");
    check(&shop(&adding("-"), &[]), &command, "base/web.yaml\n+        - {name: C, value: c}\n");
}

#[test]
fn a_value_that_a_later_step_would_change_is_refused() {
    let sandbox = shop("vars: [{name: WEB, objref: {apiVersion: apps/v1, kind: Deployment, name: web}}]\n", &[]);
    refuse(&sandbox, &format!("set '{APP}.args[0]' '$(WEB)' --in prod"), &["a later step", "a var"]);
}

#[test]
fn a_file_in_a_string_is_patched_whole_with_the_kustomizations_line_ends() {
    let header = "apiVersion: v1\nkind: ConfigMap\n";
    let map = format!("{header}metadata: {{name: c}}\ndata:\n  a.yaml: |\n    # kept\n    port: 80\n");
    let sandbox = shop("", &[("base/web.yaml", &map), ("prod/kustomization.yaml", "resources: [../base]\r\n")]);
    let expected = merge_patch(header, "data:\n  a.yaml: |\n    # kept\n    port: 81\nmetadata:\n  name: c");
    let expected = expected.replace('\n', "\r\n").replacen('\r', "", 1);
    check(&sandbox, "set 'data.[a.yaml].port' 81 --in prod", &expected);
}

#[test]
fn a_source_that_lacks_its_base_gives_its_own_versions_only_to_files() {
    let images = |tag| format!("images:\n- name: shop/web\n  newTag: {tag}\n");
    let sandbox =
        shop(&images("v2"), &[("test/kustomization.yaml", &format!("resources: [../gone]\n{}", images("v7")))]);
    refuse(&sandbox, "set-image --from test --in prod", &["[missing-file]"]);
    refuse(&sandbox, "set-image --strict --from test prod", &["[missing-file]"]);
    let stderr =
        check(&sandbox, "set-image --from test prod", "prod/kustomization.yaml\n-  newTag: v2\n+  newTag: v7\n");
    assert!(stderr.starts_with("warning: only the versions in the files of test are taken"), "{stderr}");
}
