//! The images under `kpt fn eval` and `kpt fn render`.

use crate::support::{Sandbox, documents, project};

const KUSTOMIZATION: &str = "\
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
- thing.yaml
patches:
- target:
    kind: Thing
  patch: |-
    - op: add
      path: /spec/old # kpt-set: ${pointer}
      value: set
";
const THING: &str = "apiVersion: example.test/v1\nkind: Thing\nmetadata:\n  name: a\nspec:\n  size: 1 # note\n";

fn eval(image: &str) -> String {
    format!("kpt fn eval app --image inlay/{image}:dev --image-pull-policy Never --truncate-output=false")
}

fn patches(entries: &str) -> String {
    format!("apiVersion: inlay.krm/v1\nkind: ApplyPatches\nmetadata:\n  name: edits\npatches:\n{entries}\n")
}

/// The shop example, as kpt formats it.
fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&project().join("examples/shop/manifests"), "app");
    sandbox.copy(&project().join("examples/shop/config"), "config");
    sandbox.sh("kpt fn eval app --exec cat").ok();
    sandbox
}

#[test]
fn a_setter_changes_one_line_of_an_inline_patch() {
    let sandbox = Sandbox::with(&[("app/kustomization.yaml", KUSTOMIZATION), ("app/thing.yaml", THING)]);
    sandbox.sh(&format!("{} -- pointer=/spec/new", eval("apply-setters"))).ok();
    assert_eq!(sandbox.read("app/kustomization.yaml"), KUSTOMIZATION.replace("/spec/old", "/spec/new"));
    assert_eq!(sandbox.read("app/thing.yaml"), THING);
}

#[test]
fn each_image_makes_its_one_edit() {
    for (name, old, new) in [
        ("setters", "web:1.4", "web:1.5"),
        ("patches", "=default\n", "=default\n            - --log=json\n            - --metrics\n"),
        ("replacements", "=default", "=shop"),
    ] {
        for image in [&format!("apply-{name}"), "inlay"] {
            let sandbox = shop();
            let before = sandbox.read("app/deployment.yaml");
            sandbox.sh(&format!("{} --fn-config config/{name}.yaml", eval(image))).ok();
            assert_eq!(sandbox.read("app/deployment.yaml"), before.replace(old, new), "{image}");
        }
    }
}

#[test]
fn three_images_render_as_a_pipeline() {
    let sandbox = shop();
    let steps = ["setters", "patches", "replacements"]
        .map(|name| format!("  - image: inlay/apply-{name}:dev\n    configPath: {name}.yaml\n"))
        .concat();
    let kptfile =
        format!("apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\npipeline:\n  mutators:\n{steps}");
    sandbox.write("app/Kptfile", kptfile);
    sandbox.sh("cp -r app direct && cp config/* app && kpt fn render app --image-pull-policy Never").ok();
    sandbox.sh("inlay apply -c config/setters.yaml -c config/patches.yaml -c config/replacements.yaml direct").ok();
    for (file, edit) in [("deployment.yaml", "namespace=shop"), ("kustomization.yaml", "value: 3")] {
        let rendered = sandbox.read(format!("app/{file}"));
        assert!(rendered.contains(edit), "{rendered}");
        assert_eq!(rendered, sandbox.read(format!("direct/{file}")));
    }
}

#[test]
fn a_setter_made_in_an_inline_patch_is_listed_set_and_built() {
    let unmarked = KUSTOMIZATION.replace(" # kpt-set: ${pointer}", "");
    let sandbox = Sandbox::with(&[("app/kustomization.yaml", &unmarked), ("app/thing.yaml", THING)]);
    sandbox.sh(&format!("{} -- pointer=/spec/old", eval("create-setters"))).ok();
    assert_eq!(sandbox.read("app/kustomization.yaml"), KUSTOMIZATION);
    let listed = sandbox.sh(&eval("list-setters")).ok().stderr;
    assert!(listed.contains("Name: pointer, Value: /spec/old, Type: str, Count: 1"), "{listed}");
    sandbox.sh(&format!("{} -- pointer=/spec/new", eval("apply-setters"))).ok();
    assert_eq!(documents(&sandbox.sh("kustomize build app").ok().stdout)[0]["spec"]["new"], "set");
}

#[test]
fn a_failure_shows_why_and_changes_nothing() {
    let config = patches(
        "- target: {kind: Thing}\n  patch: [{op: remove, path: /spec/size}, {op: replace, path: /spek/a, value: 1}]",
    );
    let sandbox = Sandbox::with(&[("app/thing.yaml", THING), ("edits.yaml", &config)]);
    let script = format!("{} --fn-config edits.yaml", eval("apply-patches"));
    sandbox.sh(&script).fails_with(&["[error] example.test/v1/Thing/a", "spek", "thing.yaml", "Exit code: 1"]);
    assert_eq!(sandbox.read("app/thing.yaml"), THING);
}

#[test]
fn a_renamed_resource_stays_in_its_file_and_a_deleted_one_takes_its_file_along() {
    let config = patches(
        "- target: {name: a}\n  patch: [{op: replace, path: /metadata/name, value: c}]\n\
         - target: {name: b}\n  patch: {$patch: delete}",
    );
    let other = THING.replace("name: a", "name: b");
    for selectors in ["", "--match-kind Thing"] {
        let sandbox = Sandbox::with(&[("app/a.yaml", THING), ("app/b.yaml", &other), ("edits.yaml", &config)]);
        sandbox.sh(&format!("{} --fn-config edits.yaml {selectors}", eval("apply-patches"))).ok();
        assert_eq!(sandbox.sh("ls app").ok().stdout, "a.yaml\n");
        assert_eq!(sandbox.read("app/a.yaml"), THING.replace("name: a", "name: c"));
    }
}

#[test]
fn a_container_finds_a_patch_file_among_the_items() {
    let kptfile = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata:\n  name: app\npipeline:\n  mutators:\n  \
                   - image: inlay/apply-patches:dev\n    configPath: fn/edits.yaml\n";
    let patch = "apiVersion: example.test/v1\nkind: Thing\nmetadata:\n  name: any\nspec:\n  size: 2\n";
    let sandbox = Sandbox::with(&[
        ("app/Kptfile", kptfile),
        ("app/thing.yaml", THING),
        ("app/fn/edits.yaml", &patches("- target: {kind: Thing}\n  path: bigger.yaml")),
        ("app/fn/bigger.yaml", patch),
    ]);
    sandbox.sh("kpt fn render app --image-pull-policy Never").ok();
    assert_eq!(sandbox.read("app/thing.yaml"), THING.replace("size: 1", "size: 2"));
    assert_eq!(sandbox.read("app/fn/bigger.yaml"), patch);
}
