//! The warnings about what has no effect: patches, images, files and references.

use super::{WEB, findings, report, shop};

const SERVICE: &str = "apiVersion: v1\nkind: Service\nmetadata: {name: web}\n";
const COMPONENT: &str = "\
kind: Component
patches:
- {target: {kind: Service}, patch: '- {op: add, path: /spec, value: {}}'}
- {target: {kind: Deploymnet}, patch: '- {op: add, path: /spec/paused, value: true}'}
images: [{name: web, newTag: '2'}]
";
const WITH_COMPONENT: &str = "resources: [../base]\ncomponents: [../part]\n";

#[test]
fn a_components_entry_is_unused_only_if_no_target_uses_it() {
    let sandbox = shop(&[
        ("part/kustomization.yaml", COMPONENT),
        ("test/kustomization.yaml", WITH_COMPONENT),
        ("prod/kustomization.yaml", &WITH_COMPONENT.replace("../base", "../base, service.yaml")),
        ("prod/service.yaml", SERVICE),
    ]);
    let expected = |targets: &str| {
        ["unused-patch part/kustomization.yaml:4", "unused-image part/kustomization.yaml:5"]
            .map(|finding| format!("{finding} {targets}"))
    };
    assert_eq!(findings(&sandbox, ""), expected("prod test"));
    assert_eq!(findings(&sandbox, "test"), expected("test"));
    let hints = [0, 1].map(|index| report(&sandbox, "")["diagnostics"][index]["hint"].clone());
    assert_eq!(hints, ["did you mean \"Deployment\"?", "did you mean \"shop/web\"?"]);

    // A target that is not built may be the one that uses the entries.
    sandbox.write("chart/kustomization.yaml", "helmCharts: [{name: chart}]\ncomponents: [../part]\n");
    assert_eq!(findings(&sandbox, ""), [""; 0]);
}

#[test]
fn a_patch_in_a_plugins_config_or_with_additions_is_checked_too() {
    let kustomization = "\
resources: [../base]
patches:
- {target: {kind: Job}, patch: [{op: add, path: /spec/paused, value: true}]}
- {target: {kind: Deployment}, patch: [{op: add, path: /spec/paused, value: true}]}
transformers: [plugin.yaml]
";
    let plugin = "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: p}\ntarget: {name: gone}\n\
                  patch: '- {op: remove, path: /spec}'\n";
    let sandbox = shop(&[("test/kustomization.yaml", kustomization), ("test/plugin.yaml", plugin)]);
    let expected = ["unused-patch test/kustomization.yaml:3 test", "unused-patch test/plugin.yaml:1 test"];
    assert_eq!(findings(&sandbox, ""), expected);
}

#[test]
fn a_patch_may_wait_for_a_file_that_is_yet_to_be_generated() {
    let sandbox = shop(&[
        ("flux/kustomization.yaml", &COMPONENT.replace("kind: Component", "resources: [generated.yaml]")),
        ("flux/generated.yaml", "# A tool writes this file.\n"),
    ]);
    assert_eq!(findings(&sandbox, ""), [""; 0]);
}

#[test]
fn only_a_manifest_that_nothing_mentions_is_an_unused_file() {
    let sandbox = shop(&[
        ("test/kustomization.yaml", "resources:\n- ../base\n# - optional.yaml\n# - ../base/web.yaml\n"),
        ("test/web.yaml", WEB),
        ("test/patch.json", r#"[{"op": "remove", "path": "/spec"}]"#),
        ("test/optional.yaml", SERVICE),
        ("test/service.example.yaml", SERVICE),
        ("test/output.yaml", &format!("# Generated. DO NOT EDIT.\n{SERVICE}")),
        ("test/kept.yaml", &format!("# inlay: ignore unused-file\n{SERVICE}")),
        ("test/values.yaml", "replicas: 1\n"),
        ("test/skaffold.yaml", "apiVersion: skaffold/v4\nkind: Config\nmetadata: {name: a}\n"),
        ("test/cluster.yaml", "apiVersion: k3d.io/v1alpha5\nkind: Simple\nmetadata: {name: a}\n"),
        ("test/Kptfile", "pipeline: {mutators: [{image: apply-setters, configPath: setters.yaml}]}\n"),
        ("test/setters.yaml", "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: setters}\n"),
        ("test/below/service.yaml", SERVICE),
        ("keys/kustomization.yaml", "generators: [ksops.yaml]\n"),
        ("keys/ksops.yaml", "apiVersion: viaduct.ai/v1\nkind: ksops\nmetadata: {name: k}\nfiles: [./secret.yaml]\n"),
        ("keys/secret.yaml", SERVICE),
    ]);
    assert_eq!(findings(&sandbox, ""), ["unused-file test/patch.json:1 test", "unused-file test/web.yaml:1 test"]);
}

#[test]
fn a_reference_is_stale_if_its_keys_name_the_kind_that_was_renamed() {
    let custom = "\
apiVersion: example.test/v1
kind: Widget
metadata: {name: settings}
spec:
  valuesFrom: [{kind: ConfigMap, name: settings}]
  configMapName: settings
  scaleTargetRef: {name: web}
  targetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  ownerRef: {apiVersion: example.test/v1, kind: Deployment, name: web}
  secretRef: {name: settings}
  title: settings
  configMapRef: {name: settings, namespace: elsewhere}
";
    let kustomization = "resources: [../base, widget.yaml]\nnamespace: shop\nnameSuffix: -prod\n";
    let sandbox = shop(&[("prod/kustomization.yaml", kustomization), ("prod/widget.yaml", custom)]);
    assert_eq!(
        findings(&sandbox, ""),
        [5, 6, 7, 8].map(|line| format!("stale-reference prod/widget.yaml:{line} prod"))
    );
}

#[test]
fn a_hash_is_not_followed_into_another_namespace() {
    let sandbox = shop(&[("base/web.yaml", &WEB.replace("{name: web}", "{name: web, namespace: shop}"))]);
    assert_eq!(findings(&sandbox, ""), ["stale-reference base/web.yaml:13 prod test"]);
}
