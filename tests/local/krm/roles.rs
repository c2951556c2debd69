//! Which documents of a repository an edit reaches.

use crate::support::{Sandbox, call};

const WEB: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: web\n";
const ENCRYPTED: &str = "\
apiVersion: v1
kind: Secret
metadata:
  name: db
data:
  key: ENC[AES256_GCM,data:AA==,type:str]
sops:
  mac: ENC[AES256_GCM,data:AA==,type:str]
  encrypted_regex: ^data$
";
const OVERLAY: &str = "\
resources: [../base, both.yaml]
patches: [{path: ./more.yaml}, {path: both.yaml}]
patchesStrategicMerge: [../common/old.yaml]
transformers: [plugin.yaml]
configMapGenerator: [{name: c, files: [key=input.yaml]}]
";

fn repository() -> Sandbox {
    let sandbox = Sandbox::with(&[
        (
            "app/base/kustomization.yaml",
            "apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources: [web.yaml]\n",
        ),
        ("app/live/kustomization.yaml", OVERLAY),
        (
            "app/live/plugin.yaml",
            "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\npath: named.yaml\n",
        ),
        ("app/live/values.yaml", "a: b\n"),
        (
            "app/flux/kustomization.yaml",
            "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: f}\n",
        ),
    ]);
    for name in ["base/web", "live/more", "live/both", "live/named", "live/input", "common/old"] {
        sandbox.write(format!("app/{name}.yaml"), WEB);
    }
    sandbox
}

/// The files that a patch with this target would change, and the summary.
fn reached(sandbox: &Sandbox, target: &str, paths: &str) -> (String, String) {
    sandbox
        .write("configs/c.yaml", format!("kind: ApplyPatches\npatches: [{{target: {target}, patch: {{seen: 1}}}}]\n"));
    let outcome = sandbox.sh(&format!("inlay apply -c configs/c.yaml --diff {paths}")).ok();
    let files: Vec<_> =
        outcome.stdout.lines().filter_map(|line| line.strip_prefix("+++ b/app/")?.strip_suffix(".yaml")).collect();
    (files.join(" "), outcome.stderr)
}

#[test]
fn a_wide_selector_reaches_only_resources_and_says_what_it_passed_over() {
    let (files, summary) = reached(&repository(), "{}", "app");
    assert_eq!(files, "base/web flux/kustomization live/both");
    let expected = "passed over 8 documents: 3 of kustomize's own, 4 that kustomize takes as a patch or an input, 1 with no kind\n";
    assert!(summary.ends_with(expected), "{summary}");
}

#[test]
fn the_others_are_reached_by_naming_them() {
    let sandbox = repository();
    for (target, paths, expected) in [
        ("{group: kustomize.config.k8s.io}", "app", "base/kustomization live/kustomization"),
        ("{kind: Kustomization}", "app/base app/live", "base/kustomization"),
        ("{kind: PatchTransformer}", "app", "live/plugin"),
        ("{kind: Deployment}", "app/live app/live/more.yaml", "live/both live/more"),
        ("{file: '../app/live/[mv]*'}", "app", "live/more live/values"),
        ("{file: '**/common', kind: Deployment}", "$PWD/app", "common/old"),
        (
            "{file: '../app/*/kustomization.yaml', kind: Kustomization, fieldSelector: patches}",
            "app",
            "live/kustomization",
        ),
    ] {
        assert_eq!(reached(&sandbox, target, paths).0, expected, "{target}");
    }
    let (_, printed) = reached(&sandbox, "{file: app/live/more.yaml}", "app");
    assert!(printed.contains("no file matches, from the config's folder"), "{printed}");
}

#[test]
fn roles_hold_for_the_items_that_kpt_sends() {
    let item =
        |text: &str, path: &str| format!("{text}  annotations:\n    internal.config.kubernetes.io/path: {path}\n");
    let items = [
        item("patches: [{path: more.yaml}]\nmetadata:\n", "a/kustomization.yaml"),
        item(WEB, "a/more.yaml"),
        item(WEB, "more.yaml"),
    ];
    let outcome =
        call("apply-patches", &items.join("---\n"), "kind: ApplyPatches\npatches: [{target: {}, patch: {seen: 1}}]")
            .ok();
    assert_eq!(outcome.stdout.matches("  seen: 1\n").count(), 1, "{}", outcome.stdout);
    assert!(
        outcome.stdout.contains("path: more.yaml\n  seen: 1\n") && outcome.stdout.contains("passed over 2 documents")
    );
}

#[test]
fn only_a_wide_edit_of_labels_passes_over_an_encrypted_document() {
    let sandbox = Sandbox::with(&[("app/db.yaml", ENCRYPTED), ("app/web.yaml", WEB)]);
    let printed = sandbox.sh("inlay set metadata.labels.a b --create app").ok().stderr;
    assert!(
        printed.starts_with("warning: ") && printed.ends_with("passed over 1 document encrypted with SOPS\n"),
        "{printed}"
    );
    for line in [
        "set metadata.name x --name db app",
        "unset data app/db.yaml",
        "set metadata.name x app",
        "set metadata.labels.a c --create app/db.yaml",
    ] {
        sandbox.sh(&format!("inlay {line}")).fails_with(&["SOPS"]);
    }
    sandbox.sh("inlay set metadata.namespace x --create --field-selector '!sops' --strict app").ok();
    // What changes nothing there is no edit to pass over.
    sandbox.sh("inlay set metadata.name db --strict app/db.yaml").ok();
    sandbox.write("c.yaml", "kind: ApplyReplacements\nreplacements: [{source: {name: db, fieldPath: data.key}, targets: [{select: {name: web}}]}]");
    sandbox.sh("inlay apply -c c.yaml app").fails_with(&["ciphertext"]);
    assert_eq!(sandbox.read("app/db.yaml"), ENCRYPTED);
}

#[test]
fn patch_files_are_known_however_a_kustomization_comes_to_them() {
    let builtin = "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\npath: patch.yaml\n";
    let ours =
        "apiVersion: inlay.krm/v1\nkind: Pipeline\nsteps: [{kind: ApplyPatches, patches: [{path: patch.yaml}]}]\n";
    for entry in [
        "transformers: [ours.yaml]".to_string(),
        format!("transformers: [{builtin:?}]"),
        "transformers: [configs]".into(),
        "patches: [{path: z-link.yaml}]".into(),
    ] {
        let sandbox = Sandbox::with(&[("web.yaml", WEB), ("patch.yaml", WEB), ("ours.yaml", ours)]);
        sandbox.write("kustomization.yaml", format!("resources: [web.yaml]\n{entry}\n"));
        sandbox.write("configs/kustomization.yaml", "resources: [builtin.yaml]\n");
        sandbox.write("configs/builtin.yaml", builtin);
        sandbox.sh("ln -s patch.yaml z-link.yaml; inlay set metadata.labels.a b --create .").ok();
        assert!(sandbox.read("web.yaml").contains("a: b") && sandbox.read("patch.yaml") == WEB, "{entry}");
        assert_eq!(sandbox.read("configs/builtin.yaml") == builtin, entry.contains("configs"));
    }
}

#[test]
fn the_input_of_a_secret_generator_is_hidden() {
    let generator = "secretGenerator: [{name: s, files: [login.yaml]}]\n";
    let sandbox = Sandbox::with(&[("kustomization.yaml", generator), ("login.yaml", "pw: tr0ub # kpt-set: ${pw}\n")]);
    for script in ["inlay list-setters .", "INLAY_LOG=1 inlay apply --set pw=tr0ub4dor --explain -o json ."] {
        let outcome = sandbox.sh(script).ok();
        let printed = outcome.stdout + &outcome.stderr;
        assert!(printed.contains("<hidden>") && !printed.contains("tr0ub"), "{printed}");
    }
    sandbox.write("a.yaml", "pw: 'tr0ub");
    assert!(!sandbox.sh("inlay list-setters .").fails_with(&["a.yaml"]).stderr.contains("tr0ub"));
}

#[test]
fn an_encrypted_document_in_a_string_is_refused() {
    let encrypted = ENCRYPTED.replace("name: db", "name: db # kpt-set: ${name}");
    for text in [encrypted.clone(), format!("{encrypted}---\n{encrypted}")] {
        let outcome = call(
            "apply-setters",
            &format!("kind: ConfigMap\ndata: {{s.yaml: {text:?}}}"),
            "kind: ConfigMap\ndata: {name: new}",
        )
        .fails_with(&["in this string is encrypted"]);
        assert!(!outcome.stdout.contains("name: new #"));
    }
}

#[test]
fn an_external_function_that_changes_a_patch_file_gets_a_note() {
    let resource = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: a\ndata:\n  k: old\n";
    let kustomization = "resources: [a.yaml]\npatches: [{path: p.yaml}]\n";
    let sandbox =
        Sandbox::with(&[("o/kustomization.yaml", kustomization), ("o/a.yaml", resource), ("o/p.yaml", resource)]);
    let stderr = sandbox.sh("inlay eval --exec 'sed s/old/new/' o").ok().stderr;
    assert!(stderr.starts_with("note: the function changes a document that kustomize takes as a patch"), "{stderr}");
    assert!(stderr.contains("o/p.yaml:1") && !stderr.contains("more place"), "{stderr}");
}
