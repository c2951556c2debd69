//! What a step's keys and kpt's environment variables mean.

use crate::support::external::{config_map, kptfile};
use crate::support::{Outcome, Sandbox};

const MARKED: &str = "data:\n  k: old # kpt-set: ${k}\n";
const RENDER: &str = "inlay render --allow-exec --image-pull-policy Never pkg";

/// A package with one step, and a mock `docker` that logs its image and changes nothing.
fn with_step(step: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[
        ("pkg/Kptfile", &kptfile(&[step])),
        ("pkg/a.yaml", &config_map("a", MARKED)),
        ("bin/docker", "#!/bin/bash\nprintf %s \"${@: -1}\" > image\nexec cat\n"),
        ("image", ""),
    ]);
    sandbox.sh("chmod +x bin/docker").ok();
    sandbox
}

fn render(sandbox: &Sandbox, variables: &str) -> Outcome {
    sandbox.sh(&format!("PATH=$PWD/bin:$PATH KRM_FN_RUNTIME=$PWD/bin/docker KPT_IMAGE_PREFIX= {variables} {RENDER}"))
}

fn is_set(sandbox: &Sandbox) -> bool {
    sandbox.read("pkg/a.yaml").contains("k: new")
}

#[test]
fn only_images_from_known_registry_paths_run_in_process() {
    let mirror = "KPT_IMAGE_PREFIX=mirror.test/fn/";
    for (prefix, variables, runs_in_process) in [
        ("", "", true),
        ("", mirror, true),
        ("inlay/", "", true),
        ("gcr.io/kpt-fn/", mirror, true),
        ("ghcr.io/kptdev/krm-functions-catalog/", "", true),
        ("mirror.test/fn/", mirror, true),
        ("mirror.test/fn/", "", false),
        ("mirror.test/fn/team/", mirror, false),
        ("gcr.io/kpt-fn-contrib/", "", false),
        ("registry.test/inlay/", "", false),
    ] {
        let image = format!("{prefix}apply-setters:v1");
        let sandbox = with_step(&format!("{{image: '{image}', configMap: {{k: new}}}}"));
        render(&sandbox, variables).ok();
        assert_eq!(is_set(&sandbox), runs_in_process, "{image}");
        assert_eq!(sandbox.read("image"), if runs_in_process { "" } else { &image });
    }
}

#[test]
fn a_mirror_that_cannot_be_pulled_gets_a_hint_that_works() {
    let sandbox = with_step("{image: 'mirror.test/apply-setters:v1', configMap: {k: new}}");
    sandbox.write("bin/docker", "#!/bin/sh\nexit 125\n");
    render(&sandbox, "").fails_with(&["cannot run the image", "set KPT_IMAGE_PREFIX"]);
    render(&sandbox, "KPT_IMAGE_PREFIX=mirror.test").ok();
    assert!(is_set(&sandbox));
}

#[test]
fn the_environment_names_the_registry_path_and_the_engine() {
    let sandbox = with_step("image: set-labels:v1");
    render(&sandbox, "KRM_FN_RUNTIME=Docker KPT_IMAGE_PREFIX=mirror.test:5000/fn").ok();
    assert_eq!(sandbox.read("image"), "mirror.test:5000/fn/set-labels:v1");
    render(&sandbox, "").ok();
    assert_eq!(sandbox.read("image"), "ghcr.io/kptdev/krm-functions-catalog/set-labels:v1");
    for wrong in ["--privileged", "https://mirror.test"] {
        render(&sandbox, &format!("KPT_IMAGE_PREFIX={wrong}")).fails_with(&["KPT_IMAGE_PREFIX", "not a registry path"]);
    }
}

#[test]
fn a_tag_that_is_a_range_is_refused() {
    for range in ["v0.2.x", "1.X", "x", "'~0.2'"] {
        render(&with_step(&format!("{{image: a.test/fn, tag: {range}}}")), "").fails_with(&["is not one tag"]);
    }
    for (step, image) in [
        ("{image: a.test/fn, tag: v0.2}", "a.test/fn:v0.2"),
        ("{image: a.test/fn, tag: 1.2.3-x}", "a.test/fn:1.2.3-x"),
        ("{image: a.test/fn, tag: next}", "a.test/fn:next"),
        ("{image: 'a.test/fn:v0.2.x'}", "a.test/fn:v0.2.x"),
    ] {
        let sandbox = with_step(step);
        render(&sandbox, "").ok();
        assert_eq!(sandbox.read("image"), image);
    }
}

#[test]
fn a_config_ref_names_one_of_the_packages_own_resources() {
    let setters =
        |namespace: &str, value: &str| config_map("s", &format!("  namespace: {namespace}\ndata: {{k: {value}}}\n"));
    for function in ["image: apply-setters", "exec: apply-setters"] {
        let step =
            |reference: &str| kptfile(&[&format!("{{{function}, configRef: {{kind: ConfigMap, {reference}}}}}")]);
        let sandbox = with_step("image: a/b");
        sandbox.write("pkg/Kptfile", step("name: s"));
        sandbox.write("pkg/sub/Kptfile", kptfile(&[]));
        sandbox.write("pkg/sub/s.yaml", setters("b", "inner"));
        render(&sandbox, "").fails_with(&["ConfigMap s, which is not among", "mutators[0]"]);
        sandbox.write("pkg/s.yaml", format!("{}---\n{}", setters("a", "other"), setters("b", "new")));
        render(&sandbox, "").fails_with(&["matches 2 resources", "`namespace`"]);
        sandbox.write("pkg/Kptfile", step("name: s, namespace: b, apiVersion: v1"));
        render(&sandbox, "").ok();
        assert!(is_set(&sandbox));
    }
}

#[test]
fn a_config_ref_may_name_what_an_earlier_step_generates() {
    let steps = ["exec: bash fn.sh", "{image: apply-setters, configRef: {kind: ConfigMap, name: s}}"];
    let sandbox = with_step("image: a/b");
    sandbox.write("pkg/Kptfile", kptfile(&steps));
    sandbox.write("fn.sh", "cat; echo '- {apiVersion: v1, kind: ConfigMap, metadata: {name: s}, data: {k: new}}'");
    render(&sandbox, "").ok();
    assert!(is_set(&sandbox));
}

#[test]
fn no_hint_advises_a_key_that_is_refused_too() {
    for (keys, stderr, not_advised) in [
        ("when: size(resources) > 1", "CEL", "did you mean"),
        ("When: a", "\"When\"", "when"),
        ("configSource: a", "configSource", "configsource"),
        ("selectors: [{filePath: a}]", "filePath", "filepath"),
        ("configref: {kind: A, name: a}", "write configRef", "write configref"),
        ("configRef: {Kind: A, name: a}", "write kind", "write Kind"),
        ("configRef: {name: a}", "needs a `kind`", "unknown"),
        ("configRef: {kind: A, name: a}, configPath: a.yaml", "more than one of", "unknown"),
    ] {
        let outcome = render(&with_step(&format!("{{image: apply-setters, {keys}}}")), "").fails_with(&[stderr]);
        let mut hints = outcome.stderr.lines().filter(|line| line.contains("hint:"));
        assert!(hints.all(|hint| !hint.contains(not_advised)), "{}", outcome.stderr);
    }
    let sandbox = with_step("{image: apply-setters, configMap: {k: new}, when: ''}");
    render(&sandbox, "").ok();
    assert!(is_set(&sandbox));
}

#[test]
fn the_annotation_for_parents_first_is_read_in_any_case() {
    let sandbox = with_step("{image: apply-setters, configMap: {k: new}}");
    let annotated = "{name: shop, annotations: {kpt.dev/bfs-rendering: 'TRUE'}}";
    sandbox.write(
        "Kptfile",
        kptfile(&["{image: apply-setters, configMap: {k: parent}}"]).replace("{name: shop}", annotated),
    );
    sandbox.sh("inlay render --image-pull-policy Never").ok();
    assert!(is_set(&sandbox));
}

#[test]
fn a_result_that_is_on_stderr_too_is_printed_once() {
    let sandbox = with_step("{exec: apply-setters, configMap: {k: new, unused: a}}");
    let stderr = render(&sandbox, "").ok().stderr;
    assert_eq!((stderr.matches("no marker uses").count(), stderr.matches("hint:").count()), (1, 1), "{stderr}");

    let sandbox = with_step("exec: bash fn.sh");
    let stderr = "[error] v1/ConfigMap/a: too big\\n  at line 7\\nretrying: too big to send\\n";
    sandbox.write(
        "fn.sh",
        format!("cat; echo 'results: [{{severity: error, message: too big}}]'; printf '{stderr}' >&2; exit 1"),
    );
    let stderr =
        render(&sandbox, "").fails_with(&["error: bash fn.sh: too big", "at line 7", "too big to send"]).stderr;
    assert!(!stderr.contains("[error]"), "{stderr}");
}
