//! The targets of a git revision.

use crate::support::Sandbox;

#[test]
fn a_flux_target_is_built_from_a_revision_in_any_working_directory() {
    let object = "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {name: apps, namespace: flux}\n\
        spec: {sourceRef: {kind: GitRepository, name: flux-system}, path: ./apps, postBuild: {substitute: {ZONE: east}}}\n";
    let map = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {zone: '${ZONE}'}\n";
    let sandbox = Sandbox::with(&[("cluster/apps.yaml", object), ("apps/web.yaml", map)]);
    sandbox.sh("git init -q && git add . && git -c user.name=t -c user.email=t@example.test commit -qm one").ok();
    let built =
        sandbox.sh("rm -r cluster apps/web.yaml && cd apps && inlay build :apps --rev HEAD --blame").ok().stdout;
    assert!(built.contains("zone: east # ../cluster/apps.yaml:4"), "{built}");
    sandbox.sh("inlay build cluster:apps --rev HEAD").ok();
    sandbox.sh("inlay build :apps").fails_with(&["[unknown-target]"]);
}
