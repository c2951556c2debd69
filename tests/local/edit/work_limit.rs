//! Work that is the product of two sizes counts against the work limit, and a run past it changes nothing.

use crate::support::Sandbox;

const SMALL: usize = 2;
/// The size of a large manifest.
const LARGE: usize = 1000;
/// The size of a large config.
const MANY: usize = 100;
/// Work that is a product takes about `MANY / SMALL` times the steps of one large input, which is far more than this.
const HEADROOM: usize = 4;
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

/// Runs a command in a new folder, and returns whether it stayed within the limit. If not, no file has changed.
fn fits(limit: usize, files: &[(&str, &str)], command: &str) -> bool {
    let sandbox = Sandbox::with(files);
    let outcome = sandbox.sh(&format!("INLAY_WORK_LIMIT={limit} inlay {command}"));
    if !outcome.stderr.contains("work limit") {
        return true;
    }
    outcome.fails_with(&[&format!("work limit of {limit} steps"), "INLAY_WORK_LIMIT"]);
    for (name, text) in files {
        assert_eq!(sandbox.read(name), *text);
    }
    false
}

/// Measures the steps of a command, to within a factor of two, so that no test depends on what a step weighs.
fn steps(files: &[(&str, &str)], command: &str) -> usize {
    let limits: Vec<usize> = (0..28).map(|power| 1 << power).collect();
    limits[limits.partition_point(|&limit| !fits(limit, files, command))]
}

/// Asserts that a large manifest with a large config is charged far more than either alone.
fn is_counted(command: &str, manifest: impl Fn(usize) -> String, name: &str, config: impl Fn(usize) -> String) {
    let alone = |parts, edits| steps(&[("in.yaml", &manifest(parts)), (name, &config(edits))], command);
    let limit = HEADROOM * alone(LARGE, SMALL).max(alone(SMALL, MANY));
    assert!(!fits(limit, &[("in.yaml", &manifest(LARGE)), (name, &config(MANY))], command), "{}", config(1));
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
    let steps_for = |count| {
        let patches = each(count, &format!("- {{target: {{name: app-NUM}}, patch: {TEST}}}\n"));
        let config = format!("kind: ApplyPatches\npatches:\n{patches}");
        steps(&[("in.yaml", &resources(count)), ("c.yaml", &config)], "apply -c c.yaml in.yaml")
    };
    assert!(steps_for(2048) <= 2 * 16 * steps_for(128));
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
    // The list is longer, since compiling each regex is work too.
    config_is_counted(|count| pod(8 * count), "kind: ApplyReplacements\nreplacements:", &replacement);
}

#[test]
fn steps_of_a_pipeline() {
    for step in ["{kind: ApplySetters, setters: {x: 1}}", "{kind: SetImages, images: [{name: web, newTag: '1'}]}"] {
        let config = |count: usize| format!("kind: Pipeline\nsteps:\n{}", each(count, &format!("- {step}\n")));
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
    is_counted("render --image-pull-policy Never .", resources, "Kptfile", |count| kptfile(&each(count, step)));
}

#[test]
fn an_answer_of_lists_in_lists() {
    let render = |depth: usize| {
        let list = format!("{}{}{}", "[".repeat(depth), each(LARGE, "a, "), "]".repeat(depth));
        let manifest = format!("{}  list: {list}\n", resources(1));
        steps(
            &[("in.yaml", &manifest), ("Kptfile", &kptfile("  - exec: cat\n"))],
            "render --allow-exec --image-pull-policy Never .",
        )
    };
    assert!(render(200) > HEADROOM * render(2));
}

#[test]
fn each_external_function_has_the_limit_to_itself() {
    let (manifest, command) = (resources(100), "render --allow-exec --image-pull-policy Never .");
    let one = steps(&[("in.yaml", &manifest), ("Kptfile", &kptfile("  - exec: cat\n"))], command);
    let many = kptfile(&"  - exec: cat\n".repeat(10));
    assert!(fits(2 * one, &[("in.yaml", &manifest), ("Kptfile", &many)], command));
    assert!(!fits(one / 2, &[("in.yaml", &manifest), ("Kptfile", &many)], command));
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
fn a_command_with_just_enough_steps_is_complete() {
    let plain = "kind: K\nmetadata: {name: a}\nspec: {x: 1}\n";
    let encrypted = format!("{plain}sops: {{mac: 'ENC[x]', mac_only_encrypted: true, encrypted_regex: '^data$'}}\n");
    let files = [("a.yaml", plain), ("z.yaml", &encrypted)];
    let command = "set spec.z 2 --create .";
    let limits: Vec<usize> = (0..steps(&files, command)).collect();
    let least = limits.partition_point(|&limit| !fits(limit, &files, command));
    let sandbox = Sandbox::with(&files);
    sandbox.sh(&format!("INLAY_WORK_LIMIT={least} inlay {command}")).ok();
    assert!(least > 0 && sandbox.read("z.yaml").contains("z: 2"));
}

#[test]
fn the_folder_that_versions_come_from_has_the_same_limit() {
    let (from, target) = (resources(LARGE), resources(1));
    let files = [("from.yaml", &*from), ("in.yaml", &*target)];
    let limit = steps(&files, "set-image --from in.yaml in.yaml");
    assert!(!fits(limit, &files, "set-image --from from.yaml in.yaml"));
}
