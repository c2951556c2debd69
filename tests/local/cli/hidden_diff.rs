//! With `--check`, a diff shows no Secret's value. Each value that must stay hidden holds "sesame".

use crate::support::Sandbox;

const SECRET: &str = "apiVersion: v1\nkind: Secret\nmetadata:\n  name: db\n";
const MARKED: &str = "  namespace: old # kpt-set: ${ns}\n";

/// Gives the diff, once it is known that the plain one shows a secret and this one does not.
#[track_caller]
fn hidden(files: &[(&str, &str)], arguments: &str) -> String {
    let sandbox = Sandbox::with(files);
    assert!(sandbox.sh(&format!("inlay {arguments} --diff")).ok().stdout.contains("sesame"), "{files:?}");
    let outcome = sandbox.sh(&format!("inlay {arguments} --diff --check")).fails_with(&["would change"]);
    assert!(!outcome.stdout.contains("sesame"), "{}", outcome.stdout);
    outcome.stdout
}

#[test]
fn only_the_secret_values_are_hidden() {
    let text = format!(
        "{SECRET}{MARKED}stringData:\n  password: sesame # kpt-set: ${{password}}\n  # token: sesame\n  key: |\n    sesame\n\
        ---\nkind: K\nsize: 1 # kpt-set: ${{size}}\n# Prose.\n"
    );
    let diff = hidden(&[("a.yaml", &text)], "apply --set ns=new --set password=sesame2 --set size=2 .");
    let expected = "\
--- a/a.yaml
+++ b/a.yaml
@@ -2,13 +2,13 @@
 kind: Secret
 metadata:
   name: db
-  namespace: old # kpt-set: ${ns}
+  namespace: new # kpt-set: ${ns}
 stringData:
-  password: <hidden>
+  password: <hidden>
   # <hidden>
   key: <hidden>
     <hidden>
 ---
 kind: K
-size: 1 # kpt-set: ${size}
+size: 2 # kpt-set: ${size}
 # Prose.
";
    assert_eq!(diff, expected);
}

#[test]
fn a_secret_is_hidden_in_any_form() {
    for text in [
        format!("{SECRET}{MARKED}data: {{a: sesame12, b: sesame34}}"),
        format!("{SECRET}{MARKED}stringData:\n  kind: \"one\n    sesame\"\n").replace('\n', "\r\n"),
        format!("\u{feff}{SECRET}{MARKED}  annotations:\n    applied: '{{\"data\": \"sesame\"}}'\n"),
        format!("{SECRET}{MARKED}stringData: # sesame\n  a: # sesame\n"),
        format!("kind: List\nitems:\n- kind: K\n{MARKED}  a: &a sesame\n- kind: Secret\n  data: {{a: *a}}\n"),
        format!("kind: K\nspec:\n{MARKED}  text: |\n    data: {{a: sesame}}\n    kind: Secret\n"),
        format!("kind: Kustomization\nmetadata:\n{MARKED}secretGenerator:\n- literals: [a=sesame]\n"),
        format!("kind: K\nmetadata:\n{MARKED}---\n# data: {{a: sesame}}\n# kind: Secret\n"),
    ] {
        for path in [".", "< a.yaml"] {
            assert!(hidden(&[("a.yaml", &text)], &format!("apply --set ns=new {path}")).contains("+  namespace: new"));
        }
    }
    let json = r#"{"kind": "Secret", "metadata": {"name": "db"}, "stringData": {"a": "sesame"}}"#;
    hidden(&[("a.json", json)], "set metadata.name x .");
}

#[test]
fn what_the_run_knows_to_be_secret_is_hidden() {
    let secret = format!("{SECRET}stringData: {{a: sesame}}\n");
    let generator = "secretGenerator: [{name: a, files: [input.yaml]}]\n";
    let input = "sesame: sesame\nb: old # kpt-set: ${b}\n";
    hidden(&[("kustomization.yaml", generator), ("input.yaml", input)], "apply --set b=sesame .");

    let copy = "kind: ApplyReplacements\nreplacements:\n- source: {kind: Secret, fieldPath: stringData.a}\n  \
        targets: [{select: {kind: K}, fieldPaths: [spec.a]}]\n";
    let files = [("c.yaml", copy), ("a.yaml", &secret), ("k.yaml", "kind: K\nspec: {a: old-sesame}\n")];
    assert!(hidden(&files, "apply -c c.yaml .").contains(" kind: K\n-spec: {a: <hidden>\n"));

    let delete = "kind: ApplyPatches\npatches: [{target: {name: db}, patch: {$patch: delete}}]\n";
    hidden(&[("c.yaml", delete), ("a.yaml", &secret)], "apply -c c.yaml a.yaml");
    hidden(&[("a.yaml", &secret)], "set kind ConfigMap a.yaml");
    hidden(&[("a.yaml", &secret)], "eval --image-pull-policy Never --exec 'sed s/a.yaml/b.yaml/' .");
}

#[test]
fn a_setter_that_fills_a_secret_is_hidden_in_other_files_too() {
    let secret = format!("{SECRET}stringData:\n  a: sesame # kpt-set: ${{password}}\n");
    let app = "apiVersion: v1\nkind: K\nmetadata: {name: k}\nurl: db://sesame # kpt-set: db://${password}\n\
        size: 1 # kpt-set: ${size}\n";
    let kptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: p}\npipeline:\n  mutators:\n  \
        - image: apply-setters:v0.2\n    configMap:\n      password: sesame\n      size: 1\n";
    let files = [("a.yaml", &*secret), ("k.yaml", app), ("Kptfile", kptfile)];
    for command in ["apply", "render --image-pull-policy Never"] {
        assert!(hidden(&files, &format!("{command} --set size=2 .")).contains("-size: 1 # kpt-set"));
        hidden(&files, &format!("{command} --set password=sesame2 ."));
    }
}

#[test]
fn a_hunk_that_only_adds_hidden_lines_is_no_patch() {
    let diff = hidden(&[("a.yaml", SECRET)], "set --create stringData.a sesame a.yaml");
    assert!(diff.contains("@@\n! values are hidden here"), "{diff}");
}

#[test]
fn a_secret_generators_file_is_hidden_although_the_kustomization_is_not_read() {
    let input = "apiVersion: v1\nkind: K\nmetadata: {name: k}\na: sesame\nb: old # kpt-set: ${b}\n";
    let kptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: p}\n\
        pipeline: {mutators: [{image: apply-setters, configMap: {b: sesame}}]}\n";
    let plugin = "{apiVersion: builtin, kind: SecretGenerator, metadata: {name: s}, files: [sec/in.yaml]}\n";
    for kustomization in ["secretGenerator: [{name: s, files: [key=sec/in.yaml]}]\n", "generators: [plugin.yaml]\n"] {
        let files = [("f/kustomization.yaml", kustomization), ("f/plugin.yaml", plugin), ("f/sec/in.yaml", input)];
        for paths in ["f/sec", "f/sec/in.yaml", "f --exclude kustomization.yaml"] {
            hidden(&files, &format!("apply --explain --set b=sesame {paths}"));
        }
        let sandbox = Sandbox::with(&files);
        sandbox.write("f/sec/Kptfile", kptfile);
        let rendered = sandbox.sh("inlay render --image-pull-policy Never --check --diff f/sec").fails_with(&[]);
        assert!(rendered.stdout.contains("<hidden>") && !rendered.stdout.contains("sesame"), "{}", rendered.stdout);
        sandbox.write("f/sec/in.yaml", "a: [sesame\n");
        let errors = sandbox.sh("inlay apply f/sec").fails_with(&["in.yaml"]).stderr;
        assert!(!errors.contains("sesame"), "{errors}");
    }
}

#[test]
fn a_value_that_an_earlier_run_copied_from_a_secret_is_hidden() {
    let secret = format!("{SECRET}stringData: {{a: sesame}}\n");
    let target = "kind: K\nspec:\n  a: sesame\n  size: 1 # kpt-set: ${size}\n";
    let copy = |source: &str, options: &str| {
        format!(
            "kind: ApplyReplacements\nreplacements:\n- source: {{kind: Secret, fieldPath: {source}}}\n  \
             targets: [{{select: {{kind: K}}, fieldPaths: [spec.a], options: {{{options}}}}}]\n"
        )
    };
    for options in ["", "ifAbsent: true"] {
        let files = [("c.yaml", &*copy("stringData.a", options)), ("a.yaml", &secret), ("k.yaml", target)];
        hidden(&files, "apply -c c.yaml --set size=2 .");
    }
    // A Secret's name is no secret, so the resource that is given it keeps its diff.
    let sandbox = Sandbox::with(&[("c.yaml", &copy("metadata.name", "")), ("a.yaml", &secret), ("k.yaml", target)]);
    let diff = sandbox.sh("inlay apply -c c.yaml --set size=2 --check --diff .").stdout;
    assert!(diff.contains("+  a: db\n+  size: 2"), "{diff}");
}
