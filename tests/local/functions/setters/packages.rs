//! `inlay apply --set` in a kpt package is never undone by the next render.

use super::message_count;
use crate::support::Sandbox;

const MARKED: &str = "apiVersion: a.test/v1\nkind: Thing\nmetadata: {name: web}\nsize: 1 # kpt-set: ${size}\n";
const INLINE: &str = "{image: apply-setters, configMap: {size: \"1\"}}";
const BY_PATH: &str = "{image: apply-setters, configPath: c.yaml}";
const BY_REFERENCE: &str = "{image: apply-setters, configRef: {kind: ConfigMap, name: c}}";

fn kptfile(steps: &str) -> String {
    format!("apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {{name: p}}\npipeline:\n  mutators: [{steps}]\n")
}

fn config(kind: &str, rest: &str) -> String {
    let version = if kind == "ApplySetters" { "inlay.krm/v1" } else { "v1" };
    format!("apiVersion: {version}\nkind: {kind}\nmetadata: {{name: c}}\n{rest}\n")
}

fn package(steps: &str, config: &str) -> Sandbox {
    Sandbox::with(&[("p/Kptfile", &kptfile(steps)), ("p/c.yaml", config), ("p/web.yaml", MARKED)])
}

const DECLARED: &str = "variables: [{name: size, schema: {openAPIV3Schema: {type: integer, default: 1, maximum: 5}}}]";

#[test]
fn the_value_also_goes_into_the_packages_config() {
    for (steps, config) in [
        (INLINE, config("ConfigMap", "")),
        (BY_PATH, config("ConfigMap", "data:\n  size: 1 # why")),
        (BY_PATH, config("ConfigMap", "data:\n  size: 1 # kpt-set: ${size}")),
        (BY_REFERENCE, config("Other", "---") + &config("ConfigMap", "data: {size: 1}")),
        (BY_PATH, config("Settings", "data: {size: 1}")),
        (BY_PATH, config("ApplySetters", DECLARED)),
    ] {
        for command in ["apply --set size=3 --set size=2", "render --set size=2"] {
            let sandbox = package(steps, &config);
            let outcome = sandbox.sh(&format!("inlay {command} p; inlay render --check p")).ok();
            assert_eq!((message_count(&outcome), sandbox.read("p/web.yaml")), (0, MARKED.replace(": 1", ": 2")));
        }
    }
    let sandbox = package(INLINE, &config("ConfigMap", ""));
    sandbox.sh("inlay apply --set size=2 p").ok();
    assert_eq!(sandbox.read("p/Kptfile"), kptfile(&INLINE.replace('1', "2")));
}

#[test]
fn a_config_that_is_not_among_the_files_is_an_error_with_two_ways_out() {
    for way_out in ["apply --set size=2 p/web.yaml p/c.yaml", "render --set size=2 p"] {
        let sandbox = package(BY_PATH, &config("ConfigMap", "data: {size: 1}"));
        let hint = "add p/c.yaml to the paths, or use `inlay render --set size=VALUE p`";
        sandbox.sh("inlay apply --set size=2 p/web.yaml").fails_with(&[hint]);
        sandbox.sh("inlay apply --diff --set size=2 p/web.yaml").fails_with(&[hint]);
        assert_eq!(sandbox.read("p/web.yaml"), MARKED);
        sandbox.sh(&format!("inlay {way_out}; inlay render --check p")).ok();
        assert!(sandbox.read("p/web.yaml").contains("size: 2"));
    }
}

#[test]
fn the_list_reads_a_config_of_any_kind_and_by_reference() {
    for (steps, kind) in [(BY_PATH, "Settings"), (BY_REFERENCE, "ConfigMap")] {
        let listed = package(steps, &config(kind, "data: {size: 77}")).sh("inlay list-setters p").ok();
        assert!(listed.stdout.contains("77") && listed.stderr.is_empty(), "{listed:?}");
    }
}

#[test]
fn printing_leaves_the_config_alone() {
    let outcome = package(BY_PATH, &config("ConfigMap", "data: {size: 1}"))
        .sh("inlay apply --stdout --set size=2 p/web.yaml p/c.yaml")
        .ok();
    assert!(outcome.stdout.contains("size: 2 #") && outcome.stdout.contains("{size: 1}"), "{}", outcome.stdout);
    assert!(outcome.stderr.contains("note: the next render would undo \"size\""));
}

#[test]
fn a_parent_package_has_the_last_word() {
    let sandbox = package(INLINE, &config("ConfigMap", ""));
    sandbox.write("Kptfile", kptfile(INLINE));
    sandbox.sh("inlay apply --set size=2 p").fails_with(&["add Kptfile to the paths"]);
    sandbox.sh("inlay apply --set size=2 .; inlay render --check .; inlay render --check p").ok();
    assert!(sandbox.read("p/web.yaml").contains("size: 2"));
}

#[test]
fn a_nested_package_has_the_last_word_where_parents_render_first() {
    let sandbox = package(INLINE, &config("ConfigMap", ""));
    let annotated = "{name: p, annotations: {kpt.dev/bfs-rendering: 'true'}}";
    sandbox.write("Kptfile", kptfile(INLINE).replace("{name: p}", annotated));
    sandbox.sh("inlay apply --set size=2 p/web.yaml").fails_with(&["add p/Kptfile to the paths"]);
    sandbox.sh("inlay apply --set size=2 p; inlay render .; grep 'size: 2' p/web.yaml").ok();
}

#[test]
fn a_value_that_no_render_would_touch_is_set_quietly() {
    let selective = INLINE.replace("}}", "}, selectors: [{name: db}]}");
    for (steps, ignored, set) in [(&*selective, "", "size=2"), (INLINE, "web.yaml\n", "size=2"), (INLINE, "", "size=1")]
    {
        let sandbox = package(steps, &config("ConfigMap", ""));
        sandbox.write("p/.krmignore", ignored);
        assert_eq!(message_count(&sandbox.sh(&format!("inlay apply --set {set} p/web.yaml")).ok()), 0);
    }
}

#[test]
fn a_value_that_the_config_cannot_keep_is_refused() {
    package(BY_PATH, &config("ApplySetters", DECLARED)).sh("inlay apply --set size=9 p").fails_with(&["at most 5"]);
    let marked = package(BY_PATH, &config("ConfigMap", "data:\n  size: 1 # kpt-set: ${count}"));
    marked.sh("inlay apply --set size=2 p").fails_with(&["set \"count\" instead"]);
    marked.sh("inlay apply --set count=2 p; inlay render p; grep 'size: 2' p/web.yaml").ok();

    let steps = format!("{{image: apply-replacements, configPath: r.yaml}}, {BY_PATH}");
    let sandbox = package(&steps, &config("ConfigMap", "data: {size: '1', wanted: '1'}"));
    let replacement = "apiVersion: fn.kpt.dev/v1alpha1\nkind: ApplyReplacements\nmetadata: {name: r}\nreplacements:\n\
        - source: {name: c, fieldPath: data.wanted}\n  targets: [{select: {name: c}, fieldPaths: [data.size]}]\n";
    sandbox.write("p/r.yaml", replacement);
    sandbox
        .sh("inlay apply --set size=2 p")
        .fails_with(&["a replacement in p/r.yaml", "change the field that the replacement reads"]);
    sandbox.sh("inlay set data.wanted 2 --name c p; inlay render p; grep 'size: 2' p/web.yaml").ok();
}
