//! `set-image` under kpt and as a kustomize transformer, and what kustomize builds of its edits.

use crate::support::{Sandbox, documents};

const POD: &str = "\
apiVersion: v1
kind: Pod
metadata:
  name: web
spec:
  containers:
  - name: web
    image: localhost:5000/web:1.4 # reviewed
";
const CONFIGS: [&str; 4] = [
    "apiVersion: inlay.krm/v1\nkind: SetImages\nimages: [{name: 'localhost:5000/web', newTag: '1.20'}]",
    "apiVersion: inlay.krm/v1\nkind: ImageTagTransformer\nimageTag: {name: '.*/web', newTag: '1.20'}",
    "apiVersion: fn.kpt.dev/v1alpha1\nkind: SetImage\nimage: {name: 'localhost:5000/web', newTag: '1.20'}",
    "apiVersion: v1\nkind: ConfigMap\ndata: {name: 'localhost:5000/web', newTag: '1.20'}",
];

fn built_image(sandbox: &Sandbox, folder: &str) -> String {
    let built = sandbox.sh(&format!("kustomize build --enable-alpha-plugins --enable-exec {folder}")).ok();
    documents(&built.stdout)[0]["spec"]["containers"][0]["image"].as_str().unwrap().into()
}

fn under_kpt(runtime: &str) {
    let edited = POD.replace("1.4", "1.20");
    for config in CONFIGS.map(|config| format!("{config}\nmetadata: {{name: images}}\n")) {
        let sandbox = Sandbox::with(&[("app/pod.yaml", POD), ("images.yaml", &config)]);
        sandbox.sh(&format!("kpt fn eval app {runtime} --fn-config images.yaml")).ok();
        assert_eq!(sandbox.read("app/pod.yaml"), edited, "{config}");
    }
    let sandbox = Sandbox::with(&[("app/pod.yaml", POD)]);
    sandbox.sh(&format!("kpt fn eval app {runtime} -- name=localhost:5000/web newTag=1.20")).ok();
    assert_eq!(sandbox.read("app/pod.yaml"), edited);
    let missed = sandbox.sh(&format!("kpt fn eval app {runtime} -- name=web newTag=2")).ok().stderr;
    assert!(missed.contains("[warning]") && missed.contains("localhost:5000/web"), "{missed}");
}

fn under_kustomize(runtime: &str) {
    for config in CONFIGS {
        let metadata =
            format!("metadata:\n  name: images\n  annotations:\n    config.kubernetes.io/function: '{runtime}'");
        let sandbox = Sandbox::with(&[
            ("kustomization.yaml", "resources: [pod.yaml]\ntransformers: [images.yaml]\n"),
            ("pod.yaml", POD),
            ("images.yaml", &format!("{config}\n{metadata}\n")),
        ]);
        assert_eq!(built_image(&sandbox, "."), "localhost:5000/web:1.20", "{config}");
    }
}

#[test]
fn kpt_runs_the_container() {
    under_kpt("--image inlay/set-image:dev --image-pull-policy Never");
}

#[test]
fn kpt_runs_the_binary() {
    under_kpt("--exec set-image");
}

#[test]
fn kustomize_runs_the_container() {
    under_kustomize("container: {image: \"inlay/set-image:dev\"}");
}

#[test]
fn kustomize_runs_the_binary() {
    under_kustomize("exec: {path: set-image}");
}

#[test]
fn kustomize_fills_a_placeholder_and_kpt_leaves_it_in_its_file() {
    let pod = POD.replace("1.4", "${TAG}");
    let metadata = "metadata:\n  name: a\n  annotations:\n    config.kubernetes.io/function: 'exec: {path: set-image}'";
    let sandbox = Sandbox::with(&[
        ("kustomization.yaml", "resources: [app/pod.yaml]\ntransformers: [images.yaml]\n"),
        ("app/pod.yaml", &pod),
        ("images.yaml", &format!("{}\n{metadata}\n", CONFIGS[0])),
    ]);
    assert_eq!(built_image(&sandbox, "."), "localhost:5000/web:1.20");
    let stderr = sandbox.sh("kpt fn eval app --exec set-image --fn-config images.yaml").ok().stderr;
    assert!(stderr.contains("is a placeholder"), "{stderr}");
    assert_eq!(sandbox.read("app/pod.yaml"), pod);
}

#[test]
fn an_edited_overlay_builds_what_was_asked_for() {
    let pinned = "resources: [../base]\nimages:\n- {name: 'localhost:5000/web', newTag: '1.5'}\n";
    for (overlay, arguments, expected) in [
        (pinned, "localhost:5000/web:1.20 live", "localhost:5000/web:1.20"),
        (pinned, "localhost:5000/web=shop/web live", "shop/web:1.5"),
        (pinned, "localhost:5000/web=shop/web .", "shop/web:1.5"),
        (pinned, "localhost:5000/web=shop/web:2 .", "shop/web:2"),
        ("resources: [../base]\n", "localhost:5000/web:1.20 live/kustomization.yaml", "localhost:5000/web:1.20"),
    ] {
        let sandbox = Sandbox::with(&[
            ("base/kustomization.yaml", "resources: [pod.yaml]\n"),
            ("base/pod.yaml", POD),
            ("live/kustomization.yaml", overlay),
        ]);
        sandbox.sh(&format!("inlay set-image {arguments}")).ok();
        assert_eq!(built_image(&sandbox, "live"), expected, "{arguments}");
    }
}
