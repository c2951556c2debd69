//! Past a limit: a message that names it, and status 1. Each run has a cap on memory and CPU time.

use crate::support::{Outcome, Sandbox, cap_memory};

const RESOURCE: &str = "kind: K\nlist: [a]\ntag: old # kpt-set: ${tag}\n";

fn capped(sandbox: &Sandbox, script: &str) -> Outcome {
    sandbox.sh(&format!("{}; ulimit -t 30; {script}", cap_memory(1_500_000)))
}

fn apply(manifest: &str, config: &str) -> Outcome {
    capped(&Sandbox::with(&[("in.yaml", manifest), ("config.yaml", config)]), "inlay apply -c config.yaml < in.yaml")
}

fn setters(values: &str) -> String {
    format!("kind: ApplySetters\nsetters: {values}\n")
}

fn patch(patch: &str) -> String {
    format!("kind: ApplyPatches\npatches:\n- target: {{kind: K}}\n  patch: {patch}\n")
}

/// Entries of a mapping, the last of which, `a40`, stands for 2^40 values.
fn doubling_aliases() -> String {
    let level = |n: usize| format!("a{n}: &a{n} [*a{0}, *a{0}]\n", n - 1);
    format!("a0: &a0 [x]\n{}", (1..=40).map(level).collect::<String>())
}

#[test]
fn input_size_is_limited() {
    let sandbox = Sandbox::new();
    std::fs::File::create(sandbox.path().join("large.yaml")).unwrap().set_len((512 << 20) + 1).unwrap();
    for script in ["inlay list-setters large.yaml", "list-setters < large.yaml"] {
        capped(&sandbox, script).fails_with(&["limit of 512 MiB"]);
    }
}

#[test]
fn what_costs_memory_is_counted() {
    for (input, limit) in [
        ("yes -- $'---\\na: 1' | head -c 45000000", "1000000 documents"),
        ("echo [; yes 1,1,1,1,1,1,1,1, | head -c 60000000", "20000000 keys and values"),
        ("echo 'kind: List'; echo items:; yes -- '- a' | head -n 1000001", "1000000 documents"),
        ("yes -- '- !a b' | head -c 20000000", "500000 anchors, tags and merge keys"),
        ("yes -- '- <<: {}' | head -c 20000000", "500000 anchors, tags and merge keys"),
    ] {
        capped(&Sandbox::new(), &format!("inlay list-setters < <({input})")).fails_with(&[limit]);
    }
}

#[test]
fn messages_are_counted() {
    let input = "echo a:; yes -- '- 1 # kpt-set: a' | head -n 1000001";
    capped(&Sandbox::new(), &format!("inlay apply --set a=2 < <({input})")).fails_with(&["limit of 1000000 messages"]);
}

#[test]
fn nesting_is_limited() {
    let indented: String = (0..300).map(|depth| format!("{}a:\n", " ".repeat(depth))).collect();
    for deep in ["[".repeat(100_000), "{a: ".repeat(100_000), "- ".repeat(100_000), "? ".repeat(100_000), indented] {
        apply(&deep, &setters("{}")).fails_with(&["256 levels"]);
        apply(RESOURCE, &deep).fails_with(&["256 levels"]);
    }
    let path = "/a".repeat(300);
    apply(RESOURCE, &patch(&format!("[{{op: add, path: {path}, value: 1, createParents: true}}]")))
        .fails_with(&["256 levels"]);
    let deepest = format!("{}old # kpt-set: ${{tag}}\n", "- ".repeat(255));
    assert_eq!(apply(&deepest, &setters("{tag: new}")).ok().stdout, deepest.replace("old", "new"));
}

#[test]
fn embedding_is_limited() {
    let nested = |levels: usize| -> String {
        let hosts: String = (0..levels).map(|depth| format!("{}a.yaml: |\n", " ".repeat(depth))).collect();
        format!("{hosts}{}tag: old # kpt-set: ${{tag}}\n", " ".repeat(levels))
    };
    assert_eq!(apply(&nested(8), &setters("{tag: new}")).ok().stdout, nested(8).replace("old", "new"));
    apply(&nested(9), &setters("{tag: new}")).fails_with(&["8 levels"]);
}

#[test]
fn doubling_aliases_pass_through_but_are_not_expanded() {
    let manifest = format!("{RESOURCE}{}", doubling_aliases());
    assert_eq!(apply(&manifest, &setters("{tag: new}")).ok().stdout, manifest.replace("old", "new"));
    apply(&manifest, &patch("[{op: copy, from: /a40, path: /b}]")).fails_with(&["growth limit"]);
    let as_values: String = doubling_aliases().lines().map(|line| format!("\n  {line}")).collect();
    apply(RESOURCE, &setters(&as_values)).fails_with(&["growth limit"]);
    let marked = Sandbox::with(&[("a.yaml", &format!("{}b: *a40 # kpt-set: ${{b}}\n", doubling_aliases()))]);
    capped(&marked, "inlay list-setters a.yaml").fails_with(&["growth limit"]);
}

#[test]
fn a_list_that_is_copied_into_itself_meets_a_limit() {
    let operations = ["{op: copy, from: /list, path: /list/-}"; 60].join(", ");
    apply(RESOURCE, &patch(&format!("[{operations}]"))).fails_with(&["growth limit"]);
}

#[test]
fn a_replacement_that_feeds_on_itself_meets_a_limit() {
    let step = "- {source: {kind: K, fieldPath: tag}, targets: [{select: {kind: K}, fieldPaths: [tag], options: {pattern: o}}]}\n";
    let manifest = format!("kind: K\ntag: {}\n", "o".repeat(300));
    apply(&manifest, &format!("kind: ApplyReplacements\nreplacements:\n{}", step.repeat(10)))
        .fails_with(&["growth limit"]);
}

#[test]
fn a_template_that_calls_itself_meets_a_limit() {
    let template = r#"{{ define "a" }}{{ template "a" }}{{ end }}{{ template "a" }}"#;
    apply(RESOURCE, &patch(&format!("[{{op: add, path: /a, valueFrom: {{template: '{template}'}}}}]")))
        .fails_with(&["256"]);
}

#[test]
fn a_pipeline_that_names_itself_meets_a_limit() {
    apply(RESOURCE, "kind: Pipeline\nsteps: [{path: config.yaml}, {path: config.yaml}]\n").fails_with(&["8 levels"]);
}

#[test]
fn a_huge_regex_meets_a_limit() {
    let config = "kind: ApplyPatches\npatches: [{target: {name: '((a{99}){99}){99}'}, patch: {a: b}}]\n";
    apply(RESOURCE, config).fails_with(&["limit of 4 MiB"]);
}

#[test]
fn a_pattern_of_thirty_setters() {
    let pattern = (0..30).map(|n| format!("${{s{n}}}")).collect::<Vec<_>>().join("-");
    let text = "a-".repeat(2000);
    apply(&format!("f: {text} # kpt-set: {pattern}!\n"), &setters("{s3: x}")).fails_with(&["does not fit"]);
    apply(&format!("f: {text} # kpt-set: {pattern}\n"), &setters("{s29: x}")).fails_with(&["several ways"]);
}

#[test]
fn a_pattern_that_repeats_a_long_value_meets_a_limit() {
    let manifest = format!("f: x # kpt-set: {}\n", "${a}".repeat(50_000));
    apply(&manifest, &setters(&format!("{{a: {}}}", "x".repeat(200_000)))).fails_with(&["growth limit"]);
}

#[test]
fn a_closed_stdout() {
    let list = format!("kind: ResourceList\nitems:\n{}", "- kind: K\n".repeat(30_000));
    let sandbox = Sandbox::with(&[("list.yaml", &list)]);
    for program in ["list-setters", "inlay apply"] {
        capped(&sandbox, &format!("{program} < list.yaml | true")).fails_with(&["cannot write to stdout"]);
    }
}

#[test]
fn a_path_cannot_leave_its_root() {
    let sandbox = Sandbox::with(&[("in.yaml", RESOURCE), ("outside/p.yaml", "tag: new\n"), ("root/keep", "")]);
    sandbox.sh("ln -s ../outside root/link; ln -s ../outside/p.yaml root/p.yaml").ok();
    let absolute = sandbox.path().join("outside/p.yaml");
    let script = "inlay apply -c root/config.yaml < in.yaml";
    for path in ["../outside/p.yaml", "link/p.yaml", "p.yaml", "../missing.yaml", absolute.to_str().unwrap()] {
        for config in [
            format!("kind: Pipeline\nsteps: [{{path: {path}}}]"),
            format!("kind: Pipeline\nresources: [{path}]"),
            format!("kind: ApplyReplacements\nreplacements: [{{path: {path}}}]"),
            format!("kind: ApplySetters\nschemas: [{{path: {path}}}]"),
            format!("kind: ApplyPatches\npatches: [{{target: {{kind: K}}, path: {path}}}]"),
        ] {
            sandbox.write("root/config.yaml", config);
            capped(&sandbox, script).fails_with(&["leaves the root"]);
        }
    }
    for wider in ["INLAY_ROOT=.", "mkdir .git;"] {
        assert!(capped(&sandbox, &format!("{wider} {script}")).ok().stdout.contains("tag: new"), "{wider}");
    }
}

#[test]
fn wildcards_over_aliases() {
    let level = |n: usize| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}, *a{0}]\n", n - 1);
    let manifest = format!("{RESOURCE}a0: &a0 x\n{}", (1..=16).map(level).collect::<String>());
    apply(&manifest, &patch(&format!("[{{op: replace, path: /a16{}, value: y}}]", "/*".repeat(16))))
        .fails_with(&["limit"]);
    let target = format!("{{select: {{kind: K}}, fieldPaths: [a16{}]}}", ".*".repeat(16));
    apply(&manifest, &format!("kind: ApplyReplacements\nreplacements: [{{sourceValue: y, targets: [{target}]}}]"))
        .fails_with(&["limit"]);
}

#[test]
fn copies_are_counted() {
    let list = |bytes: usize| format!("(echo 'kind: K'; echo 'a: ['; head -c {bytes} <(yes 1,1,1,1,1,1,1,1,); echo ])");
    capped(&Sandbox::new(), &format!("{} | inlay get a", list(17 * 500_001))).fails_with(&["4000000 keys and values"]);
    capped(&Sandbox::new(), &format!("{} | inlay eval --exec cat", list(17 * 1_000_001)))
        .fails_with(&["8000000 keys and values"]);
}

#[test]
fn long_texts_that_repeat_are_counted() {
    let (long, marked) = ("x".repeat(1 << 20), |n| format!("  a{n}: 1 # kpt-set: ${{v}}\n"));
    let items = "1,".repeat(3000);
    for (manifest, command) in [
        (format!("kind: K\nbig: &b {long}\nl: [{}]\n", "*b,".repeat(3000)), "get 'l[*]'".into()),
        (format!("kind: K\n? {long}\n:\n{}", (0..3000).map(marked).collect::<String>()), "apply --set v=2".into()),
        (format!("kind: K\nmetadata: {{name: {long}}}\nl: [{items}]\n"), "set 'l[*]' 2 --check --explain".into()),
        (
            format!("kind: K\na: {}{}{}\n", "[".repeat(250), items.repeat(100), "]".repeat(250)),
            format!("get 'a{}'", "[*]".repeat(250)),
        ),
    ] {
        capped(&Sandbox::with(&[("in.yaml", &manifest)]), &format!("inlay {command} in.yaml")).fails_with(&["limit"]);
    }
}

#[test]
fn patterns_are_counted_together() {
    let entry = |n| format!("- {{target: {{name: 'a|(b{{100}}){{150}}{n}'}}, patch: {{a: 2}}}}\n");
    apply(RESOURCE, &format!("kind: ApplyPatches\npatches:\n{}", (0..1000).map(entry).collect::<String>()))
        .fails_with(&["all patterns together past the limit of 512 MiB"]);
}

#[test]
fn templates_are_counted_together() {
    let entry = "- {target: {kind: K}, patch: {a: 2}, enabledIf: '{{ $_ := repeat 4000000 `x` }}true'}\n";
    apply(RESOURCE, &format!("kind: ApplyPatches\npatches:\n{}", entry.repeat(2000)))
        .fails_with(&["the templates together run past the limit"]);
}

#[test]
fn the_lines_of_a_diff_are_counted() {
    let sandbox = Sandbox::with(&[("in.yaml", &format!("kind: K\na: 1\n{}", "\n".repeat(6_000_000)))]);
    capped(&sandbox, "inlay set a 2 --diff in.yaml").fails_with(&["in.yaml goes past the limit of 6000000 lines"]);
}
