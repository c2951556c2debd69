//! The four forms of the result, and what must never get into them.

use super::Repository;

const FORMS: [&str; 4] = ["text", "markdown", "patch", "json"];

#[test]
fn a_change_that_is_equal_in_many_targets_is_shown_once() {
    let repository =
        Repository::with(&[("test/kustomization.yaml", "resources: [../base]\nnamePrefix: a-\nnamespace: t\n")]);
    let shown = repository.sh("sed -i 's/web:1/web:2/; s/replicas: 1/replicas: 2/' base/web.yaml; inlay diff").ok();
    let expected = "\
changed: prod, test
  apps/v1 Deployment web, t/a-web
    ~ spec.template.spec.containers[name=app].image: shop/web:1 -> shop/web:2  (base/web.yaml:13)

changed: test
  apps/v1 Deployment t/a-web
    ~ spec.replicas: 1 -> 2  (base/web.yaml:6)

";
    assert_eq!(shown.stdout, expected);
}

#[test]
fn the_patch_turns_the_old_build_into_the_new() {
    let repository = Repository::with(&[]);
    let edits = "sed -i 's/web:1/web:2/; /LEVEL/d' base/web.yaml; echo '- claim.yaml' >> base/kustomization.yaml";
    let apply = "inlay diff --output patch > change; mkdir out; cd out
        for it in prod test; do inlay build --rev HEAD ../$it > $it; done; git init -q; git apply ../change";
    repository.sh(&format!("{edits}; {apply}; for it in prod test; do inlay build ../$it | cmp - $it; done")).ok();
}

#[test]
fn a_secret_is_in_no_form_wherever_it_is_copied_but_its_change_is() {
    let kustomization = "\
resources: [../base, plain.yaml]
secretGenerator: [{name: keys, literals: [token=hunter2, same=constant]}]
replacements:
- source: {kind: Secret, name: plain, fieldPath: stringData.key}
  targets:
  - select: {kind: Deployment}
    fieldPaths: [spec.template.spec.containers.0.env.1.value, spec.template.spec.containers.0.env.0.name]
vars:
- {name: KEY, objref: {apiVersion: v1, kind: Secret, name: plain}, fieldref: {fieldPath: stringData.key}}
";
    let plain = "apiVersion: v1\nkind: Secret\nmetadata: {name: plain}\nstringData: {key: swordfish}\n";
    let repository = Repository::with(&[("test/kustomization.yaml", kustomization), ("test/plain.yaml", plain)]);
    repository.sh("sed -i 's/--port=80/--key=$(KEY)/' base/web.yaml; commit").ok();
    let secrets = ["hunter2", "letmein", "swordfish", "opensesame", "aHVudGVyMg", "bGV0bWVpbg", "Y29uc3RhbnQ"];
    for edit in ["sed -i 's/hunter2/letmein/; s/swordfish/opensesame/' test/*.yaml", "cp -r test dev", "rm -r test"] {
        for form in FORMS {
            let outcome = repository.sh(&format!("[ {form} != text ] || {edit}; inlay diff --output {form}")).ok();
            let shown = outcome.stdout + &outcome.stderr;
            assert!(secrets.iter().all(|secret| !shown.contains(secret)), "{shown}");
            let parts = if edit.starts_with("sed") { &["token", "args", "TOKEN", "<hidden"][..] } else { &["keys"] };
            assert!(parts.iter().all(|part| shown.contains(part)), "{shown}");
        }
    }
}

#[test]
fn a_users_text_cannot_break_out_of_markdown_or_the_terminal() {
    let name = "a`b\n# @all <img>\u{1b}[2J";
    let map = |value: &str| {
        format!(
            "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: \"```\\e[0m\"}}\ndata: {{\"\\n```\": \"{value}\"}}\n"
        )
    };
    let repository = Repository::with(&[
        (&format!("{name}/kustomization.yaml"), "resources: [map.yaml]\n"),
        (&format!("{name}/map.yaml"), &map("```\\n::error::a\\n")),
    ]);
    repository.0.write(format!("{name}/map.yaml"), map("```\\n::error::a\\n```\\r# @all\\u202E\\e[2J\\n"));
    for form in FORMS {
        let shown = repository.sh(&format!("inlay diff --output {form}")).ok().stdout;
        assert!(shown.contains("@all") && !shown.contains(['\u{1b}', '\r', '\u{202e}']), "{shown}");
        assert!(shown.lines().all(|line| !line.trim_start().starts_with("::")), "{shown}");
    }
    let markdown = repository.sh("inlay diff --output markdown").ok().stdout;
    let (outside, code) = markdown.split_once("\n```diff\n").unwrap();
    assert!(outside.ends_with("\n**changed:** `` a`b\\n# @all <img>\\u{1b}[2J ``\n"), "{markdown}");
    let is_inert = |line: &str| line.starts_with(['+', '-', '!', '|']) || line.starts_with("    ");
    assert!(code.strip_suffix("```\n").unwrap().lines().all(is_inert), "{markdown}");
}

#[test]
fn markdown_is_cut_to_fit_a_comment_and_keeps_each_section() {
    let map = |value: &str| {
        let data: String = (0..5000).map(|key| format!("  key-{key}: {value}\n")).collect();
        format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: big}}\ndata:\n{data}")
    };
    let repository =
        Repository::with(&[("big/kustomization.yaml", "resources: [map.yaml]\n"), ("big/map.yaml", &map("é"))]);
    repository.0.write("big/map.yaml", map("ü"));
    let markdown = repository.sh("sed -i s/5/6/ prod/kustomization.yaml; inlay diff --output markdown").ok().stdout;
    assert!((50_000..65_536).contains(&markdown.len()), "{}", markdown.len());
    assert!(markdown.contains("spec.replicas: 5 -> 6") && markdown.contains("cut to fit a comment"));
    assert_eq!(markdown.lines().filter(|line| line.starts_with("```")).count(), 4);
}

#[test]
fn only_a_terminal_gets_colours() {
    let repository = Repository::with(&[]);
    repository.sh("sed -i s/5/6/ prod/kustomization.yaml").ok();
    let has_colours = |script: &str| {
        repository.sh(&format!("export TERM=xterm NO_COLOR=; {script}")).ok().stdout.contains("\x1b[33m")
    };
    assert!(has_colours("script -qec 'inlay diff' /dev/null"));
    assert!(!has_colours("NO_COLOR=1 script -qec 'inlay diff' /dev/null"));
    assert!(!has_colours("inlay diff"));
}

#[test]
fn a_new_hash_is_shown_once_whatever_each_target_names_the_resource() {
    let repository = Repository::with(&[
        ("base/kustomization.yaml", "configMapGenerator: [{name: conf, literals: [a=one]}]\n"),
        ("prod/kustomization.yaml", "resources: [../base]\nnamePrefix: a-\n"),
    ]);
    let shown = repository.sh("sed -i s/one/two/ base/kustomization.yaml; inlay diff").ok().stdout;
    let lines: Vec<&str> = shown.lines().filter(|line| !line.contains("ConfigMap")).collect();
    let changes = ["data.a: one -> two", "metadata.name: gets a new hash"];
    let [value, name] = changes.map(|it| format!("    ~ {it}  (base/kustomization.yaml:1)"));
    assert_eq!(lines, ["changed: prod, test", &value, &name, ""]);
}

#[test]
fn a_secret_of_several_lines_in_an_env_file_is_not_shown_as_keys() {
    let repository = Repository::with(&[
        ("test/kustomization.yaml", "secretGenerator: [{name: keys, envs: [a.env]}]\n"),
        ("test/a.env", "a=b\n"),
    ]);
    repository.0.write("test/a.env", "a=b\nkey=-----BEGIN KEY-----\nMIIEvQIBADAN\n-----END KEY-----\n");
    for form in FORMS {
        let shown = repository.sh(&format!("inlay diff --output {form}")).ok().stdout;
        assert!(shown.contains("<hidden") && !shown.contains("MIIE"), "{shown}");
    }
}

#[test]
fn a_long_value_and_a_lost_line_break_can_be_told_from_the_old_ones() {
    let long = "x".repeat(600);
    let map = format!(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: a}}\ndata:\n  a: old{long}\n  b: |\n    c\n    d\n"
    );
    let repository = Repository::with(&[("base/web.yaml", &map), ("prod/kustomization.yaml", "resources: []\n")]);
    let shown = repository.sh("sed -i 's/old/new/; s/|/|-/' base/web.yaml; inlay diff --output markdown").ok().stdout;
    assert!(["oldx", "newx", "d\n        (no line break at the end)\n"].iter().all(|it| shown.contains(it)), "{shown}");
}
