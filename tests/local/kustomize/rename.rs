//! Renames, and the references that follow them.

use crate::support::Sandbox;

const WEB: &str = "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 1}\n";
const SETTINGS: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: web}\ndata: {a: b}\n";
const BASE: (&str, &str) = ("base/kustomization.yaml", "resources: [web.yaml]\n");

/// Runs a rename of `web` to `store`. In `files`, a `@` stands for a name that must follow, and all else must stay.
#[track_caller]
fn renames(files: &[(&str, &str)], arguments: &str) -> String {
    let sandbox = Sandbox::new();
    for (name, text) in files {
        sandbox.write(name, text.replace('@', "web"));
    }
    let printed = sandbox.sh(&format!("inlay set metadata.name store {arguments}")).ok().stderr;
    for (name, text) in files {
        assert_eq!(sandbox.read(name), text.replace('@', "store"), "{name}");
    }
    printed
}

#[track_caller]
fn refuses(files: &[(&str, &str)], arguments: &str, texts: &[&str]) {
    let sandbox = Sandbox::with(files);
    sandbox.sh(&format!("inlay set metadata.name store {arguments}")).fails_with(texts);
    for (name, text) in files {
        assert_eq!(sandbox.read(name), *text, "{name}");
    }
}

fn renamed(document: &str) -> String {
    document.replace("name: web", "name: @")
}

fn scaler(namespace: &str, kind: &str, name: &str) -> String {
    format!(
        "apiVersion: autoscaling/v2\nkind: HorizontalPodAutoscaler\nmetadata: {{name: {}, namespace: {namespace}}}\n\
         spec:\n  scaleTargetRef: {{kind: {kind}, name: {name}}}\n",
        kind.to_lowercase()
    )
}

fn pod(reference: &str) -> String {
    format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: job}}\nspec:\n  volumes: [{{name: web, configMap: {{name: {reference}}}}}]\n"
    )
}

#[test]
fn each_kind_of_selector_follows() {
    let prod = r#"resources: [../base]
namePrefix: prod-
patchesStrategicMerge: [scale.yaml]
patches:
- patch: |
    apiVersion: apps/v1
    kind: Deployment
    metadata:
      name: @ # inline
    spec: {paused: true}
- target: {kind: Deployment, name: api|@}
  patch: '[{"op": "test", "path": "/metadata/name", "value": "@"}]'
- target: {kind: ConfigMap, name: web}
  patch: '{kind: ConfigMap, metadata: {name: web}, data: {c: d}}'
replicas: [{name: @, count: 2}]
replacements:
- path: copy.yaml
vars:
- {name: APP, objref: {apiVersion: apps/v1, kind: Deployment, name: @}}
transformers: [more.yaml]
"#;
    let copy = "source: {kind: Deployment, name: @}\ntargets: [{select: {kind: ConfigMap, name: web}, fieldPaths: [data.a]}]\n";
    let more = "apiVersion: builtin\nkind: PatchTransformer\nmetadata: {name: web}\ntarget: {kind: Deployment, name: prod-@}\n\
                patch: '[{\"op\": \"add\", \"path\": \"/spec/minReadySeconds\", \"value\": 1}]'\n";
    let files = [
        ("base/kustomization.yaml", "resources: [web.yaml, settings.yaml]\n"),
        ("base/web.yaml", &renamed(WEB)),
        ("base/settings.yaml", SETTINGS),
        ("prod/kustomization.yaml", prod),
        ("prod/scale.yaml", &renamed(WEB).replace('\n', "\r\n")),
        ("prod/copy.yaml", copy),
        ("prod/more.yaml", more),
        ("top/kustomization.yaml", "resources: [../prod]\nreplicas: [{name: prod-@, count: 3}]\n"),
    ];
    renames(&files, "--kind Deployment --strict .");
}

#[test]
fn references_in_patches_and_generators_follow() {
    let prod = r#"resources: [../base]
configMapGenerator: [{name: @, behavior: merge, literals: [c=web]}]
secretGenerator: [{name: web, literals: [c=d]}]
patches:
- target: {kind: Pod}
  patch: |
    - {op: add, path: /spec/volumes/-, value: {name: b, configMap: {name: @}}}
    - {op: add, path: /spec/volumes/-, value: {name: c, secret: {secretName: web}}}
    - {op: replace, path: /spec/volumes/0/configMap/name, value: @}
"#;
    let files = [
        ("base/kustomization.yaml", "resources: [web.yaml, pod.yaml]\n"),
        ("base/web.yaml", &renamed(SETTINGS)),
        ("base/pod.yaml", &pod("@")),
        ("prod/kustomization.yaml", prod),
    ];
    renames(&files, "--kind ConfigMap --strict .");
}

#[test]
fn a_reference_follows_only_in_its_kind_and_namespace_also_on_stdin() {
    let web = WEB.replace("name: web", "name: @, namespace: shop");
    let documents = [
        web,
        scaler("shop", "Deployment", "@"),
        scaler("lab", "Deployment", "web"),
        scaler("shop", "StatefulSet", "web"),
    ];
    let text = documents.join("---\n");
    renames(&[("all.yaml", &text)], "--kind Deployment --strict all.yaml");
    let sandbox = Sandbox::with(&[("all.yaml", &text.replace('@', "web"))]);
    let printed = sandbox.sh("inlay set metadata.name store --kind Deployment < all.yaml").ok().stdout;
    assert_eq!(printed, text.replace('@', "store"));
}

#[test]
fn a_namesake_in_another_app_keeps_its_references() {
    let list = "resources: [web.yaml, pod.yaml]\n";
    let files = [
        ("a/web.yaml", &*renamed(SETTINGS)),
        ("a/pod.yaml", &pod("@")),
        ("b/web.yaml", SETTINGS),
        ("b/pod.yaml", &pod("web")),
        ("a/kustomization.yaml", &format!("namePrefix: a-\n{list}")),
        ("b/kustomization.yaml", &format!("namePrefix: b-\n{list}")),
        ("kustomization.yaml", "resources: [a, b]\n"),
    ];
    for count in [4, 6, 7] {
        renames(&files[..count], "--kind ConfigMap --file a --strict .");
    }
}

#[test]
fn custom_kinds_follow_by_configurations_and_by_convention() {
    let custom = "apiVersion: a.io/v1\nkind: App\nmetadata: {name: web}\nspec:\n  settings: @\n  other: web\n  \
                  valuesFrom: [{kind: ConfigMap, name: @}, {kind: Secret, name: web}]\n  configMapRef: {name: @}\n";
    let role = "apiVersion: rbac.authorization.k8s.io/v1\nkind: Role\nmetadata: {name: web}\nrules:\n\
                - {resources: [configmaps], resourceNames: [@]}\n- {resources: [leases], resourceNames: [web]}\n";
    let files = [
        ("kustomization.yaml", "resources: [web.yaml, app.yaml, role.yaml]\nconfigurations: [names.yaml]\n"),
        ("names.yaml", "nameReference:\n- kind: ConfigMap\n  fieldSpecs: [{kind: App, path: spec/settings}]\n"),
        ("web.yaml", &renamed(SETTINGS)),
        ("app.yaml", custom),
        ("role.yaml", role),
    ];
    renames(&files, "--kind ConfigMap --strict .");
}

#[test]
fn an_alias_that_names_another_resource_keeps_the_old_name() {
    let text = pod("*app").replace("name: job", "name: &app web, labels: {app: *app}");
    let sandbox = Sandbox::with(&[("pod.yaml", &text)]);
    sandbox.sh("inlay set metadata.name store pod.yaml").ok();
    assert_eq!(sandbox.read("pod.yaml"), pod("web").replace("name: job", "name: &app store, labels: {app: *app}"));
}

#[test]
fn an_alias_that_names_the_renamed_resource_leaves_its_anchor() {
    let patch = pod("*app").replace("name: job", "name: job, labels: {app: &app web}");
    let sandbox = Sandbox::with(&[
        ("kustomization.yaml", "resources: [web.yaml, pod.yaml]\npatches: [{path: patch.yaml}]\n"),
        ("web.yaml", SETTINGS),
        ("pod.yaml", &pod("other")),
        ("patch.yaml", &patch),
    ]);
    sandbox.sh("inlay set metadata.name store --kind ConfigMap --strict .").ok();
    assert_eq!(sandbox.read("patch.yaml"), patch.replace("*app", "store"));
}

#[test]
fn overlays_that_do_not_build_here_and_unused_components_follow() {
    let files = [
        BASE,
        ("base/web.yaml", &renamed(WEB)),
        ("prod/kustomization.yaml", "resources: [../base]\nhelmCharts: [{name: a}]\nreplicas: [{name: @, count: 2}]\n"),
        ("extra/kustomization.yaml", "kind: Component\npatches: [{path: scale.yaml}]\n"),
        ("extra/scale.yaml", &renamed(WEB)),
    ];
    renames(&files, "--kind Deployment --strict .");
}

#[test]
fn the_patches_of_flux_and_argo_cd_follow() {
    let patches = "patches: [{target: {kind: Deployment, name: @}, patch: '[{\"op\": \"remove\", \"path\": \"/spec/replicas\"}]'}]";
    let flux = format!(
        "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: web, namespace: flux-system}}\n\
         spec:\n  path: ./base\n  sourceRef: {{kind: GitRepository, name: flux-system}}\n  targetNamespace: shop\n  \
         healthChecks: [{{kind: Deployment, name: @, namespace: shop}}]\n  {patches}\n"
    );
    let argo = "apiVersion: argoproj.io/v1alpha1\nkind: Application\nmetadata: {name: web}\n\
                spec:\n  source:\n    path: base\n    kustomize: {replicas: [{name: @, count: 2}]}\n";
    let files = [BASE, ("base/web.yaml", &renamed(WEB)), ("cluster/flux.yaml", &flux), ("cluster/argo.yaml", argo)];
    renames(&files, "--kind Deployment --strict .");
}

#[test]
fn an_overlay_that_deletes_the_resource_follows_too() {
    let prod = "resources: [../base]\npatches:\n- patch: '{$patch: delete, apiVersion: v1, kind: ConfigMap, metadata: {name: @}}'\n";
    let base = [renamed(SETTINGS), pod("@")].join("---\n");
    let files = [
        BASE,
        ("base/web.yaml", &base),
        ("prod/kustomization.yaml", prod),
        ("test/kustomization.yaml", "resources: [../base]\n"),
    ];
    renames(&files, "--kind ConfigMap --strict .");
}

#[test]
fn a_reference_follows_from_one_flux_kustomization_to_another() {
    let flux = |name: &str, path: &str| {
        format!(
            "apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nmetadata: {{name: {name}}}\n\
             spec: {{path: {path}, targetNamespace: shop, sourceRef: {{kind: GitRepository, name: flux-system}}}}\n"
        )
    };
    let files = [
        ("cluster/flux.yaml", &*[flux("base", "base"), flux("apps", "apps")].join("---\n")),
        BASE,
        ("base/web.yaml", &renamed(SETTINGS)),
        ("apps/job/kustomization.yaml", "resources: [pod.yaml]\n"),
        ("apps/job/pod.yaml", &pod("@")),
    ];
    renames(&files, "--kind ConfigMap -n shop --strict .");
}

/// Each build reads enough files to split its work among threads, which once made the two builders wait on each other.
#[test]
fn many_overlays_of_a_large_base_are_built_again() {
    let sandbox = Sandbox::with(&[("base/web.yaml", WEB)]);
    let mut list = "resources:\n- web.yaml\n".to_owned();
    for number in 0..40 {
        sandbox.write(format!("base/{number}.yaml"), SETTINGS.replace("web", &format!("c{number}")));
        sandbox.write(
            format!("o{number}/kustomization.yaml"),
            "resources: [../base]\nreplicas: [{name: web, count: 2}]\n",
        );
        list += &format!("- {number}.yaml\n");
    }
    sandbox.write("base/kustomization.yaml", list);
    let printed = sandbox.sh("inlay set metadata.name store --kind Deployment .").ok().stderr;
    assert!(printed.starts_with("changed 41 documents"), "{printed}");
}

#[test]
fn what_cannot_follow_is_an_error() {
    let patch = |target: &str| {
        let patch = "'{kind: Any, metadata: {name: any, labels: {a: b}}}'";
        format!("resources: [../base, settings.yaml]\npatches:\n- target: {{{target}}}\n  patch: {patch}\n")
    };
    let by_field = "resources: [../base]\nreplacements:\n- source: {kind: Deployment}\n  \
                    targets: [{select: {kind: Pod}, fieldPaths: ['spec.imagePullSecrets.[name=web].name']}]\n";
    for (prod, arguments, says) in [
        (patch("kind: Deployment, name: w.b"), "--kind Deployment .", "'w.b|store'"),
        (patch("name: web"), "--kind Deployment .", "'web|store'"),
        (patch("kind: Deployment, name: web"), "base", "not among the paths"),
    ] {
        let files =
            [BASE, ("base/web.yaml", WEB), ("prod/settings.yaml", SETTINGS), ("prod/kustomization.yaml", &prod)];
        refuses(&files, arguments, &["prod/kustomization.yaml:3", "rename-breaks-build", says]);
    }
    let pod = pod("other") + "  imagePullSecrets: [{name: web}]\n";
    let base = [WEB.replace("web", "api"), SETTINGS.replace("ConfigMap", "Secret"), pod].join("---\n");
    let files = [BASE, ("base/web.yaml", &base), ("prod/kustomization.yaml", by_field)];
    refuses(&files, "--kind Secret .", &["prod would no longer build", "prod/kustomization.yaml:4"]);
}

#[test]
fn a_patch_that_is_lost_with_an_aliased_label_is_an_error() {
    let web = WEB.replace("name: web", "name: &app web, labels: {app: *app}");
    let prod = "resources: [../base]\npatches:\n- target: {labelSelector: app=web}\n  \
                patch: '{kind: Any, metadata: {name: any}, spec: {replicas: 5}}'\n";
    refuses(
        &[BASE, ("base/web.yaml", &web), ("prod/kustomization.yaml", prod)],
        ".",
        &["prod would lose", "kustomization.yaml:4"],
    );
}

#[test]
fn a_shared_reference_to_two_resources_is_an_error() {
    let overlay = "resources: [../base, settings.yaml]\n";
    let files = [
        BASE,
        ("base/web.yaml", &pod("web")),
        ("prod/kustomization.yaml", overlay),
        ("prod/settings.yaml", SETTINGS),
        ("test/kustomization.yaml", overlay),
        ("test/settings.yaml", SETTINGS),
    ];
    refuses(&files, "--file prod/settings.yaml .", &["base/web.yaml:5", "keeps its name"]);
}

#[test]
fn a_name_that_is_taken_is_an_error() {
    let files = [("a.yaml", WEB), ("b.yaml", &WEB.replace("web", "store"))];
    refuses(&files, "--name web .", &["duplicate-resource", "b.yaml:1"]);
}

#[test]
fn a_doubtful_reference_and_a_gained_patch_are_warnings() {
    let files = [BASE, ("base/web.yaml", &renamed(SETTINGS)), ("loose/pod.yaml", &pod("web"))];
    assert!(renames(&files, "--kind ConfigMap .").contains("warning: this reference keeps the old name"));
    let prod = "resources: [../base]\npatches:\n- target: {name: store}\n  patch: '{kind: A, metadata: {name: a}, spec: {replicas: 5}}'\n";
    let printed = renames(&[BASE, ("base/web.yaml", &renamed(WEB)), ("prod/kustomization.yaml", prod)], ".");
    assert!(printed.starts_with("warning: ") && printed.contains("prod/kustomization.yaml:4"), "{printed}");
}

#[test]
fn any_path_that_reaches_the_name_is_a_rename() {
    for arguments in ["'*.name' store", "metadata '{name: store}'"] {
        let prod = "resources: [../base]\nreplicas: [{name: web, count: 2}]\n";
        let sandbox = Sandbox::with(&[BASE, ("base/web.yaml", WEB), ("prod/kustomization.yaml", prod)]);
        sandbox.sh(&format!("inlay set {arguments} --kind Deployment .")).ok();
        assert_eq!(sandbox.read("prod/kustomization.yaml"), prod.replace("web", "store"), "{arguments}");
    }
}

#[test]
fn an_overlay_beside_the_working_directory_counts_outside_git_too() {
    let prod = "namespace: shop\nresources: [../base]\nreplicas: [{name: web, count: 2}]\n";
    let sandbox = Sandbox::with(&[BASE, ("base/web.yaml", WEB), ("prod/kustomization.yaml", prod)]);
    sandbox.sh("cd base && inlay set metadata.name store web.yaml").fails_with(&["../prod/kustomization.yaml:3"]);
    assert_eq!(sandbox.sh("cd base && inlay get metadata.name -n shop web.yaml").ok().stdout, "web\n");
}

#[test]
fn an_overlay_that_needs_the_load_restrictor_lifted_is_checked_too() {
    let web = WEB.replace("name: web", "name: &app web, labels: {app: *app}");
    let prod = "resources: [../base/web.yaml]\npatches:\n- target: {labelSelector: app=web}\n  \
                patch: '[{\"op\": \"add\", \"path\": \"/spec/paused\", \"value\": true}]'\n";
    refuses(&[("base/web.yaml", &web), ("prod/kustomization.yaml", prod)], "--kind Deployment .", &["would lose"]);
}

#[test]
fn the_patch_of_a_flux_kustomization_follows_into_an_artifact() {
    let flux = r#"apiVersion: source.extensions.fluxcd.io/v1beta1
kind: ArtifactGenerator
metadata: {name: parts, namespace: flux-system}
spec:
  sources: [{alias: all, kind: GitRepository, name: flux-system}]
  artifacts: [{name: apps, copy: [{from: "%all/apps/**", to: "%artifact/"}]}]
---
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: shop, namespace: flux-system}
spec:
  sourceRef: {kind: ExternalArtifact, name: apps}
  path: ./shop
  patches: [{target: {name: web}, patch: '[{"op": "remove", "path": "/spec/replicas"}]'}]
"#
    .replace('%', "@");
    let sandbox = Sandbox::with(&[
        ("cluster/flux.yaml", &flux),
        ("apps/shop/kustomization.yaml", BASE.1),
        ("apps/shop/web.yaml", WEB),
    ]);
    sandbox.sh("inlay set metadata.name store --kind Deployment .").ok();
    assert_eq!(sandbox.read("cluster/flux.yaml"), flux.replace("name: web", "name: store"));
}

#[test]
fn the_references_of_well_known_kinds_follow() {
    let object = |kind: &str, name: &str, spec: &str| {
        format!("apiVersion: argoproj.io/v1alpha1\nkind: {kind}\nmetadata: {{name: {name}}}\nspec: {spec}\n")
    };
    let documents = [
        "apiVersion: v1\nkind: Service\nmetadata: {name: @}\n".into(),
        object("Rollout", "a", "{strategy: {canary: {stableService: @}}, project: web}"),
        object("IngressRoute", "a", "{routes: [{services: [{name: @}], middlewares: [{name: web}]}]}"),
        object("CustomResourceDefinition", "a", "{conversion: {webhook: {clientConfig: {service: {name: @}}}}}"),
    ];
    renames(&[("all.yaml", &documents.join("---\n"))], "--kind Service --strict .");
    let documents = [object("AppProject", "@", "{}"), object("Application", "web", "{project: @}")];
    renames(&[("all.yaml", &documents.join("---\n"))], "--kind AppProject --strict .");
    let rules = "[{group: apps, kind: Deployment, name: @}, {kind: Service, name: web}]";
    let app = object("Application", "web", &format!("{{source: {{path: base}}, ignoreDifferences: {rules}}}"));
    renames(&[BASE, ("base/web.yaml", &renamed(WEB)), ("app.yaml", &app)], "--kind Deployment --strict .");
}

#[test]
fn resources_that_stay_in_a_renamed_namespace_are_a_warning() {
    let namespace = ("namespace.yaml", "apiVersion: v1\nkind: Namespace\nmetadata: {name: @}\n");
    renames(&[namespace], "--strict .");
    let web = WEB.replace("name: web", "name: a, namespace: web");
    let printed = renames(&[namespace, ("web.yaml", &web)], "--kind Namespace .");
    assert!(printed.starts_with("warning: this and any other resource in \"web\" stay"), "{printed}");
}

#[test]
fn a_cluster_wide_custom_kind_is_followed_from_any_namespace() {
    let object = |kind: &str, name: &str, namespace: &str, spec: &str| {
        format!("apiVersion: a.io/v1\nkind: {kind}\nmetadata: {{name: {name}, namespace: {namespace}}}\nspec: {spec}\n")
    };
    for (kind, reference) in [("ClusterIssuer", "@"), ("Issuer", "web")] {
        let user = object("Certificate", "a", "shop", &format!("{{issuerRef: {{kind: {kind}, name: {reference}}}}}"));
        let files = [("issuer.yaml", &*object(kind, "@", "certs", "{}")), ("user.yaml", &user)];
        renames(&files, "--name web --strict .");
    }
}

#[test]
fn a_patch_that_follows_is_not_reported_as_passed_over() {
    let (web, prod) = (renamed(WEB), "resources: [../base]\npatches: [{path: scale.yaml}]\n");
    let files = [BASE, ("base/web.yaml", &web), ("prod/kustomization.yaml", prod), ("prod/scale.yaml", &web)];
    assert_eq!(renames(&files, "."), "changed 2 documents in 2 files: base/web.yaml and prod/scale.yaml\n");
}
