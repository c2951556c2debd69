//! The source line of each kind of change. Most cases make an unrelated edit too, so that the right line must be chosen.

use super::Repository;

const CONTAINER: &str = "spec.template.spec.containers[name=app]";
const PATCH: &str =
    "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec:\n  paused: true\n  selector: null\n";

/// Returns the changes in the target `test`, less that of an edit to the image.
fn changes(files: &[(&str, &str)], edit: &str) -> Vec<String> {
    let script = format!("sed -i s/web:1/web:2/ base/web.yaml; {edit}\ninlay diff -- test");
    let mut changes = Repository::with(files).changes(&script);
    changes.retain(|change| !change.contains(".image "));
    changes.into_iter().map(|change| change.replace(CONTAINER, "C").replacen("test ", "", 1)).collect()
}

#[test]
fn a_removed_field_or_item_has_its_deleted_line() {
    assert_eq!(changes(&[], "sed -i /replicas/d base/web.yaml"), ["remove spec.replicas base/web.yaml:6 old"]);
    assert_eq!(changes(&[], "sed -i /LEVEL/d base/web.yaml"), ["remove C.env[name=LEVEL] base/web.yaml:16 old"]);
    assert_eq!(changes(&[], "sed -i s/--port=80// base/web.yaml"), ["remove C.args[0] base/web.yaml:14"]);
}

#[test]
fn a_resource_has_the_entry_that_brings_or_brought_it() {
    let claim = "v1 PersistentVolumeClaim data base/kustomization.yaml";
    assert_eq!(changes(&[], "echo '- claim.yaml' >> base/kustomization.yaml"), [format!("add {claim}:3")]);
    let both = [("base/kustomization.yaml", "resources:\n- claim.yaml\n- web.yaml\n")];
    assert_eq!(changes(&both, "sed -i /claim/d base/kustomization.yaml"), [format!("remove {claim}:2 old")]);
}

#[test]
fn a_patch_that_is_newly_named_or_no_longer_has_its_entry() {
    let added = changes(&[("test/p.yaml", PATCH)], "printf 'patches:\\n- path: p.yaml\\n' >> test/kustomization.yaml");
    assert_eq!(added, ["add spec.paused test/kustomization.yaml:4", "remove spec.selector test/kustomization.yaml:4"]);
    let patched =
        [("test/p.yaml", PATCH), ("test/kustomization.yaml", "patches:\n- path: p.yaml\nresources: [../base]\n")];
    assert_eq!(
        changes(&patched, "sed -i 1,2d test/kustomization.yaml"),
        ["remove spec.paused test/kustomization.yaml:2 old", "add spec.selector test/kustomization.yaml:2 old"]
    );
    assert_eq!(changes(&patched, "echo '  replicas: null' >> test/p.yaml"), ["remove spec.replicas test/p.yaml:7"]);
}

#[test]
fn a_patch_with_another_target_has_the_line_of_that_target() {
    let kustomization = "resources: [../base]\npatches:\n- path: p.yaml\n  target:\n    name: other\n";
    let files = [("test/p.yaml", "- {op: remove, path: /spec/replicas}\n"), ("test/kustomization.yaml", kustomization)];
    let edit = "sed -i s/other/web/ test/kustomization.yaml";
    assert_eq!(changes(&files, edit), ["remove spec.replicas test/kustomization.yaml:5"]);
}

#[test]
fn a_copied_value_and_a_hash_have_the_line_of_their_source() {
    let kustomization = "resources: [../base]\nconfigMapGenerator: [{name: conf, envs: [a.env]}]\nreplacements:\n\
        - source: {kind: ConfigMap, fieldPath: data.level}\n  targets:\n  - select: {kind: Deployment}\n    \
        fieldPaths: [spec.template.spec.containers.0.env.0.value]\n";
    let files = [("test/a.env", "zone=a\nlevel=warn\n"), ("test/kustomization.yaml", kustomization)];
    let fields = ["data.level", "metadata.name", "C.env[name=LEVEL].value"];
    assert_eq!(
        changes(&files, "sed -i s/warn/debug/ test/a.env"),
        fields.map(|it| format!("replace {it} test/a.env:2"))
    );
}

#[test]
fn quotes_and_spaces_are_a_cause_where_they_change_a_value() {
    assert_eq!(changes(&[], "sed -i '6s/1/\"1\"/' base/web.yaml"), ["replace spec.replicas base/web.yaml:6"]);
    let spaced = super::WEB.replace("--port=80", "'a b'");
    let edit = "sed -i 's/a b/a  b/' base/web.yaml";
    assert_eq!(changes(&[("base/web.yaml", &spaced)], edit), ["replace C.args[0] base/web.yaml:14"]);
}

#[test]
fn a_new_prefix_causes_both_the_addition_and_the_removal() {
    assert_eq!(
        changes(&[], "echo 'namePrefix: a-' >> test/kustomization.yaml"),
        ["add apps/v1 Deployment a-web", "remove apps/v1 Deployment web"]
            .map(|it| format!("{it} test/kustomization.yaml:3"))
    );
}

#[test]
fn comments_formatting_and_renamed_files_show_nothing() {
    let repository = Repository::with(&[]);
    let edits = "sed -i 's/replicas: 1/replicas:  0x1 # one/; s/info/\"info\"/; s/$/\\r/' base/web.yaml
        git mv base/web.yaml base/app.yaml; echo 'resources: [app.yaml]' > base/kustomization.yaml";
    let outcome = repository.sh(&format!("{edits}; inlay diff --exit-code")).ok();
    assert_eq!(outcome.stdout + &outcome.stderr, "");
}

#[test]
fn a_new_reference_to_a_generated_name_has_its_own_line_although_the_hash_changes_too() {
    let kustomization = "resources: [../base]\nconfigMapGenerator:\n- name: conf\n  literals: [a=one]\n";
    let web = format!("{}        envFrom: [{{configMapRef: {{name: other}}}}]\n", super::WEB);
    let files = [("test/kustomization.yaml", kustomization), ("base/web.yaml", &web)];
    let changes = changes(&files, "sed -i s/one/two/ test/*.yaml; sed -i s/other/conf/ base/web.yaml");
    assert_eq!(changes[2], "replace C.envFrom[0].configMapRef.name base/web.yaml:18");
}

#[test]
fn a_reference_has_the_line_that_renames_or_removes_what_it_names() {
    let kustomization = "resources: [../base]\nconfigMapGenerator:\n- {name: conf, literals: [a=one]}\n";
    let web = format!("{}        envFrom: [{{configMapRef: {{name: conf}}}}]\n", super::WEB);
    let files = [("test/kustomization.yaml", kustomization), ("base/web.yaml", &web)];
    for (edit, line) in [("'$a generatorOptions: {disableNameSuffixHash: true}'", "4"), ("2,3d", "3 old")] {
        let changes = changes(&files, &format!("sed -i {edit} test/kustomization.yaml"));
        let expected = format!("replace C.envFrom[0].configMapRef.name test/kustomization.yaml:{line}");
        assert!(changes.contains(&expected), "{changes:?}");
    }
}

#[test]
fn a_resource_that_a_patch_deletes_has_the_entry_of_that_patch() {
    let patch = "$patch: delete\napiVersion: v1\nkind: Service\nmetadata: {name: web}\n";
    let files = [
        ("base/kustomization.yaml", "resources: [web.yaml, service.yaml]\n"),
        ("base/service.yaml", "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n"),
        ("test/p.yaml", patch),
    ];
    let edit = "echo 'patches: [{path: p.yaml}]' >> test/kustomization.yaml";
    assert_eq!(changes(&files, edit), ["remove v1 Service web test/kustomization.yaml:3"]);
}
