//! The targets of Flux and Argo CD.

use super::{CLAIM, Repository};

const ROOT: &str = "clusters/east:flux-system/root";
const SHOP: &str = "clusters/east:flux-system/shop";
const MAP: &str =
    "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata:\n  zone: ${ZONE}\n  url: https://${TOKEN}@db\n";
const KEYS: &str =
    "apiVersion: v1\nkind: Secret\nmetadata: {name: keys, namespace: flux-system}\nstringData: {TOKEN: hunter2}\n";
const APPLICATION: &str = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: shop, namespace: argocd}\nspec:\n  \
    source:\n    repoURL: https://git.example.test/shop.git\n    path: prod\n    kustomize: {images: ['shop/web:7']}\n";

fn flux(name: &str, path: &str) -> String {
    format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}, namespace: flux-system}}\n\
         spec:\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n  path: {path}\n"
    )
}

/// Returns a repository in which the cluster deploys `fleet`, whose output has the object that deploys `shop`.
fn fleet() -> Repository {
    let variables = "  postBuild:\n    substitute: {ZONE: east}\n    substituteFrom: [{kind: Secret, name: keys}]\n";
    Repository::with(&[
        ("clusters/east/root.yaml", &flux("root", "./fleet")),
        ("fleet/kustomization.yaml", "resources:\n- keys.yaml\n- shop.yaml\n"),
        ("fleet/keys.yaml", KEYS),
        ("fleet/shop.yaml", &(flux("shop", "./shop") + variables)),
        ("shop/map.yaml", MAP),
        ("shop/claim.yaml", CLAIM),
    ])
}

#[test]
fn a_variable_changes_the_target_that_uses_it() {
    let repository = fleet();
    let expected = [format!("{ROOT} replace spec.postBuild.substitute.ZONE"), format!("{SHOP} replace data.zone")];
    let expected = expected.map(|change| change + " fleet/shop.yaml:8");
    assert_eq!(repository.changes("sed -i s/east/west/ fleet/shop.yaml; inlay diff"), expected);
    assert_eq!(repository.changes("commit; inlay diff HEAD~ HEAD -- clusters/east"), expected);
}

#[test]
fn a_variable_from_a_secret_is_hidden_where_it_lands() {
    let repository = fleet();
    let changes = repository.changes("sed -i s/hunter2/letmein/ fleet/keys.yaml; inlay diff -- shop");
    assert_eq!(changes, [format!("{SHOP} replace data.url fleet/keys.yaml:4")]);
    repository.sh("echo '  ${TOKEN}: a' >> shop/map.yaml").ok();
    for form in ["text", "markdown", "patch", "json"] {
        let shown = repository.sh(&format!("inlay diff --output {form} 2>&1")).ok().stdout;
        assert!(shown.contains("url") && !shown.contains("hunter2") && !shown.contains("letmein"), "{shown}");
    }
}

#[test]
fn a_new_file_in_a_folder_with_no_kustomization_is_deployed() {
    let changes = fleet().changes("cp base/web.yaml shop; inlay diff");
    assert_eq!(changes, [format!("{SHOP} add apps/v1 Deployment web shop/web.yaml:1")]);
}

#[test]
fn an_object_that_its_parent_drops_takes_its_data_along() {
    let repository = fleet();
    let statuses = repository.statuses("sed -i /shop/d fleet/kustomization.yaml; inlay diff");
    assert!(statuses.contains(&format!("{SHOP} removed data-deleted")), "{statuses:?}");
    let removal = format!("{SHOP} remove v1 PersistentVolumeClaim data fleet/kustomization.yaml:3 old");
    assert!(repository.changes("inlay diff").contains(&removal));
}

#[test]
fn a_broken_object_or_parent_removes_no_target() {
    for (edit, expected) in [
        ("echo '- gone.yaml' >> fleet/kustomization.yaml", [format!("{ROOT} failed"), format!("{SHOP} skipped")]),
        ("sed -i 's,./shop,./shpo,' fleet/shop.yaml", [format!("{ROOT} changed"), format!("{SHOP} failed")]),
    ] {
        let repository = fleet();
        assert_eq!(repository.statuses(&format!("{edit}; inlay diff")), expected);
        repository.sh("inlay diff").fails_with(&["[build-failed]"]);
    }
    let repository = fleet();
    let statuses = repository.statuses("echo 'a: [' >> clusters/east/root.yaml; inlay diff -- clusters");
    assert_eq!(statuses, [format!("{ROOT} failed"), format!("{SHOP} skipped")]);
}

#[test]
fn a_variable_that_loses_its_value_fails_its_target() {
    let repository = fleet();
    assert_eq!(repository.statuses("sed -i s/ZONE/ZNOE/ shop/map.yaml; inlay diff"), [format!("{SHOP} failed")]);
    assert_eq!(repository.statuses("inlay diff --var ZNOE=west"), [format!("{SHOP} changed")]);
    assert_eq!(repository.statuses("commit; echo '  a: b' >> shop/map.yaml; inlay diff"), [format!("{SHOP} changed")]);
}

#[test]
fn a_new_object_that_gives_no_target_is_a_warning() {
    let repository = fleet();
    repository.0.write("clusters/east/more.yaml", flux("more", "./absent"));
    assert!(repository.sh("inlay diff").ok().stderr.contains("clusters/east/more.yaml:6"));
}

#[test]
fn an_applications_override_decides_what_changes() {
    let repository = Repository::with(&[("argo/shop.yaml", APPLICATION)]);
    assert_eq!(repository.statuses("sed -i s/web:1/web:2/ base/web.yaml; inlay diff"), ["test changed"]);
    assert_eq!(
        repository.changes("sed -i s/web:7/web:8/ argo/shop.yaml; inlay diff -- argo"),
        ["argo:argocd/shop replace spec.template.spec.containers[name=app].image argo/shop.yaml:8"]
    );
}

#[test]
fn an_application_that_loses_its_folder_fails_and_one_that_leaves_the_repository_is_skipped() {
    let repository = Repository::with(&[("argo/shop.yaml", APPLICATION)]);
    for (edit, status) in [
        ("rm -r prod", "failed"),
        ("sed -i s/prod/prdo/ argo/*", "failed"),
        ("sed -i 's/prod/a/; s/shop.git/b/' argo/*", "skipped"),
    ] {
        let statuses = repository.statuses(&format!("git checkout -q .; {edit}; inlay diff"));
        assert_eq!(statuses, [format!("argo:argocd/shop {status}")], "{edit}");
    }
}

#[test]
fn an_object_with_a_new_name_risks_its_data_and_has_the_line_of_that_name() {
    let repository = fleet();
    let script =
        "sed -i 's/name: shop/name: store/' fleet/shop.yaml; echo '  a: b' >> shop/map.yaml; inlay diff -- shop";
    let statuses = [format!("{SHOP} removed data-deleted"), "clusters/east:flux-system/store added".into()];
    assert_eq!(repository.statuses(script), statuses);
    let changes = repository.changes("inlay diff -- shop");
    assert!(changes.len() == 4 && changes.iter().all(|it| it.ends_with(" fleet/shop.yaml:3")), "{changes:?}");
}

#[test]
fn an_object_risks_its_data_if_it_leaves_for_another_cluster_and_not_if_its_cluster_moves() {
    let repository = Repository::with(&[
        ("clusters/east/shop.yaml", &flux("shop", "./shop")),
        ("clusters/east/web.yaml", &flux("web", "./prod")),
        ("clusters/west/web.yaml", &flux("web", "./test")),
        ("shop/claim.yaml", CLAIM),
    ]);
    let statuses = repository.statuses("mv clusters/east/shop.yaml clusters/west; inlay diff");
    assert_eq!(statuses[0], format!("{SHOP} removed data-deleted"));
    let statuses = repository.statuses("git clean -qf; git checkout -q .; mv clusters/east clusters/north; inlay diff");
    assert_eq!(statuses[0], format!("{SHOP} removed"));
}

#[test]
fn a_file_that_only_a_plugins_config_names_changes_its_target() {
    let config =
        "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: a}\npath: ../a.yaml\ntarget: {name: web}\n";
    let repository = Repository::with(&[
        ("clusters/east/shop.yaml", &flux("shop", "./test")),
        ("test/kustomization.yaml", "resources: [../base]\ntransformers: [config.yaml]\n"),
        ("test/config.yaml", config),
        ("a.yaml", "- {op: add, path: /spec/paused, value: true}\n"),
    ]);
    let changes = repository.changes("sed -i s/true/false/ a.yaml; inlay diff");
    assert_eq!(changes, [format!("{SHOP} replace spec.paused a.yaml:1")]);
}

#[test]
fn an_object_is_removed_although_one_of_its_name_stays_in_another_namespace() {
    let other = flux("shop", "./test").replace("namespace: flux-system", "namespace: b");
    let repository =
        Repository::with(&[("clusters/east/all.yaml", &format!("{other}---\n{}", flux("shop", "./prod")))]);
    repository.0.write("clusters/east/all.yaml", other);
    assert_eq!(repository.statuses("inlay diff -- clusters"), [format!("{SHOP} removed")]);
}
