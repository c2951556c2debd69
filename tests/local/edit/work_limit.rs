//! Work that is the product of two sizes counts against the work limit, and a run past it changes nothing.

use crate::support::Sandbox;

/// Below the product of two [`LARGE`] sizes, and above what either takes alone.
const LIMIT: usize = 600_000;
const SMALL: usize = 2;
const LARGE: usize = 1000;
const TEST: &str = "[{op: test, path: /spec/x, value: 1}]";

/// A text once for each number, which takes the place of `NUM`.
fn each(count: usize, text: &str) -> String {
    (0..count).map(|number| text.replace("NUM", &number.to_string())).collect()
}

fn resources(count: usize) -> String {
    let metadata = "metadata: {name: app-NUM, labels: {a: b}, annotations: {a: b}}";
    each(count, &format!("---\napiVersion: v1\nkind: K\n{metadata}\nspec:\n  x: 1 # kpt-set: ${{x}}\n  image: web:1\n"))
}

fn pod(count: usize) -> String {
    let containers = each(count, "  - {name: nNUM, image: web}\n");
    format!("apiVersion: v1\nkind: Pod\nmetadata: {{name: one}}\nspec:\n  containers:\n{containers}")
}

/// `manifest` and `config` give a text of a size. Either may be large, but not both.
fn is_counted(command: &str, manifest: impl Fn(usize) -> String, name: &str, config: impl Fn(usize) -> String) {
    for (parts, edits) in [(LARGE, SMALL), (SMALL, LARGE), (LARGE, LARGE)] {
        let sandbox = Sandbox::with(&[("in.yaml", &manifest(parts)), (name, &config(edits))]);
        let outcome = sandbox.sh(&format!("INLAY_WORK_LIMIT={LIMIT} inlay {command}"));
        if parts == edits {
            outcome.fails_with(&[&format!("work limit of {LIMIT} steps"), "INLAY_WORK_LIMIT"]);
            assert_eq!(sandbox.read("in.yaml"), manifest(parts));
        } else {
            assert!(!outcome.stderr.contains("work limit"), "{parts} by {edits}: {}", config(1));
        }
    }
}

/// The config is `head`, and then `part` many times.
fn config_is_counted(manifest: fn(usize) -> String, head: &str, part: &str) {
    let config = |count| format!("{head}\n{}", each(count, &format!("{part}\n")));
    is_counted("apply -c c.yaml in.yaml", manifest, "c.yaml", config);
}

fn patches_are_counted(manifest: fn(usize) -> String, target: &str, patch: &str) {
    config_is_counted(manifest, "kind: ApplyPatches\npatches:", &format!("- {{target: {target}, patch: {patch}}}"));
}

#[test]
fn selectors_that_no_index_serves() {
    for target in ["{name: 'app-(NUM)'}", "{annotationSelector: a!=b}", "{fieldSelector: spec.x=2}"] {
        patches_are_counted(resources, target, TEST);
    }
    let head = format!("kind: ApplyPatches\npatches:\n- target: {{kind: K}}\n  patch: {TEST}\n  reject:");
    config_is_counted(resources, &head, "  - name: otherNUM");
}

#[test]
fn a_selector_that_an_index_serves_is_no_product() {
    let patches = each(LARGE, &format!("- {{target: {{name: app-NUM}}, patch: {TEST}}}\n"));
    let config = format!("kind: ApplyPatches\npatches:\n{patches}");
    let sandbox = Sandbox::with(&[("in.yaml", &resources(LARGE)), ("c.yaml", &config)]);
    sandbox.sh(&format!("INLAY_WORK_LIMIT={LIMIT} inlay apply -c c.yaml in.yaml")).ok();
}

#[test]
fn edits_that_change_nothing() {
    for patch in [TEST, "[{op: remove, path: /spec/gone, optional: true}]", "{spec: {x: 1}}"] {
        patches_are_counted(resources, "{kind: K}", patch);
    }
    let replacement = "- {source: {name: app-0, fieldPath: spec.x}, targets: [{select: {}, fieldPaths: [spec.x]}]}";
    config_is_counted(resources, "kind: ApplyReplacements\nreplacements:", replacement);
}

#[test]
fn passes_over_one_long_list() {
    for patch in [
        "{spec: {containers: [{name: n0, image: newNUM}]}}",
        "[{op: test, path: /spec/containers/*/image, value: web}]",
        "[{op: copy, from: /spec/containers, path: /spec/initContainers}]",
    ] {
        patches_are_counted(pod, "{kind: Pod}", patch);
    }
    let target = "{select: {}, fieldPaths: ['spec.containers.[name=^nNUM$].image']}";
    let replacement = format!("- {{source: {{kind: Pod}}, targets: [{target}]}}");
    config_is_counted(pod, "kind: ApplyReplacements\nreplacements:", &replacement);
}

#[test]
fn steps_of_a_pipeline() {
    for step in ["{kind: ApplySetters, setters: {x: 1}}", "{kind: SetImages, images: [{name: web, newTag: '1'}]}"] {
        // Fewer, since each step passes over the pipeline itself too.
        let config = |count: usize| format!("kind: Pipeline\nsteps:\n{}", each(count / 10, &format!("- {step}\n")));
        is_counted("apply -c c.yaml in.yaml", resources, "c.yaml", config);
    }
}

#[test]
fn setters_that_are_looked_for() {
    is_counted("create-setters $(cat flags) in.yaml", resources, "flags", |count| each(count, "--set sNUM=app-NUM "));
}

fn kptfile(steps: &str) -> String {
    format!("apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {{name: p}}\npipeline:\n  mutators:\n{steps}")
}

#[test]
fn steps_of_a_package() {
    let step = "  - {image: inlay/apply-setters:dev, configMap: {x: '2'}, selectors: [{name: app-NUM}]}\n";
    is_counted("render .", resources, "Kptfile", |count| kptfile(&each(count, step)));
}

#[test]
fn an_answer_of_lists_in_lists() {
    let render = |depth: usize| {
        let list = format!("{}{}{}", "[".repeat(depth), each(LARGE, "a, "), "]".repeat(depth));
        let manifest = format!("{}  list: {list}\n", resources(1));
        let sandbox = Sandbox::with(&[("in.yaml", &manifest), ("Kptfile", &kptfile("  - exec: cat\n"))]);
        sandbox.sh(&format!("INLAY_WORK_LIMIT={LIMIT} inlay render --allow-exec ."))
    };
    render(2).ok();
    render(200).fails_with(&["work limit"]);
}

#[test]
fn each_foreign_function_has_the_limit_to_itself() {
    let sandbox = Sandbox::with(&[("in.yaml", &resources(100)), ("Kptfile", &kptfile(&"  - exec: cat\n".repeat(30)))]);
    sandbox.sh(&format!("INLAY_WORK_LIMIT={LIMIT} inlay render --allow-exec .")).ok();
    sandbox.sh("INLAY_WORK_LIMIT=10000 inlay render --allow-exec .").fails_with(&["work limit"]);
}

/// One such search alone would take minutes, so it is not begun. These run under the usual limit.
#[test]
fn a_wide_regex_on_a_long_text() {
    let (regex, text) = ("'((a*){900}(.*a){900})'", "a".repeat(200_000));
    let manifest = format!("kind: K\nmetadata: {{name: {text}}}\nspec: {{x: 1, list: [{text}]}}\n");
    let replacement = |target: &str| {
        format!("kind: ApplyReplacements\nreplacements:\n- {{source: {{fieldPath: spec.x}}, targets: [{target}]}}")
    };
    let declared = |rule: &str| {
        let variable = format!("{{name: x, schema: {{openAPIV3Schema: {{type: string, {rule}}}}}}}");
        format!("kind: ApplySetters\nsetters: {{x: {text}}}\nvariables: [{variable}]")
    };
    for config in [
        replacement(&format!("{{select: {{name: {regex}}}, fieldPaths: [spec.x]}}")),
        replacement(&format!("{{select: {{}}, reject: [{{name: {regex}}}], fieldPaths: [spec.x]}}")),
        replacement(&format!("{{select: {{}}, fieldPaths: [metadata.name], options: {{pattern: {regex}}}}}")),
        replacement("{select: {}, fieldPaths: ['spec.list.[=(a*){900}(.*a){900}]']}"),
        declared(&format!("pattern: {regex}")),
        declared(&format!("not: {{pattern: {regex}}}")),
    ] {
        let sandbox = Sandbox::with(&[("in.yaml", &manifest), ("c.yaml", &config)]);
        sandbox.sh("ulimit -t 30; inlay apply -c c.yaml < in.yaml").fails_with(&["limit of", " steps"]);
    }
}

#[test]
fn a_limit_that_is_no_number() {
    for command in ["inlay list-setters", "list-setters"] {
        let outcome = Sandbox::new().sh(&format!("echo 'a: 1' | INLAY_WORK_LIMIT=1e9 {command}"));
        outcome.fails_with(&["INLAY_WORK_LIMIT is \"1e9\"", "only digits"]);
    }
}

#[test]
fn a_limit_beyond_any_count_is_no_limit() {
    Sandbox::new().sh(&format!("echo 'a: 1' | INLAY_WORK_LIMIT={} inlay list-setters", "9".repeat(30))).ok();
}

/// The search for SOPS's rule is the last work of the run, so no later search notices the limit.
#[test]
fn a_command_that_is_cut_short_at_its_very_end_names_the_limit() {
    let plain = "kind: K\nmetadata: {name: a}\nspec: {x: 1}\n";
    let sealed = format!("{plain}sops: {{mac: 'ENC[x]', mac_only_encrypted: true, encrypted_regex: '^data$'}}\n");
    for paths in [".", "a.yaml z.yaml"] {
        let is_done = |limit: &usize| {
            let sandbox = Sandbox::with(&[("a.yaml", plain), ("z.yaml", &sealed)]);
            let outcome = sandbox.sh(&format!("INLAY_WORK_LIMIT={limit} inlay set spec.z 2 --create {paths}"));
            let is_done = sandbox.read("z.yaml").contains("z: 2");
            if !is_done {
                outcome.fails_with(&["work limit"]);
                assert_eq!(sandbox.read("a.yaml"), plain);
            }
            is_done
        };
        assert!((0..1000).step_by(5).find(is_done).is_some_and(|enough| enough > 0));
    }
}

#[test]
fn the_folder_that_versions_come_from_has_the_same_limit() {
    let sandbox = Sandbox::with(&[("from.yaml", &resources(LARGE)), ("in.yaml", &resources(1))]);
    sandbox.sh("INLAY_WORK_LIMIT=1000 inlay set-image --from in.yaml in.yaml").ok();
    sandbox.sh("INLAY_WORK_LIMIT=1000 inlay set-image --from from.yaml in.yaml").fails_with(&["work limit of 1000"]);
}
