//! `inlay cluster expand`.

use super::fixture::{CLASS, HOSTS, PLANE, crd, render, template, with_operations, with_patches, yaml};
use crate::support::{Outcome, Sandbox};

fn expand(sandbox: &Sandbox, options: &str) -> Outcome {
    sandbox.sh(&format!("inlay cluster expand {options} class.yaml rest.yaml"))
}

fn appending(text: &str) -> Sandbox {
    with_operations(
        PLANE,
        &format!("{{op: add, path: @/list/-, valueFrom: {{template: {}}}}}", serde_json::Value::from(text)),
    )
}

fn list(sandbox: &Sandbox, options: &str) -> crate::support::Value {
    template(&render(sandbox, options).ok(), "controlPlane")["spec"]["list"].clone()
}

#[test]
fn comments_anchors_and_neighbours_stay() {
    let before = format!(
        "# first
- name: p   # its name
  description: 'why'
  definitions:
  - selector: &plane {PLANE}
    jsonPatches:
    - {{op: add,   path: @/a, value: 0644}}
    # the list
    - op: addAll # here
      path: @/list/0
      value:
      - one # 1
      - 'two'
    - {{op: add, path: @/list/-, valueFrom: {{variable: names}}}}
    # the end
    - {{op: add, path: @/b, value: \"b\"}} # last

# second
- name: q
  definitions: [{{selector: *plane, jsonPatches: [{{op: remove, path: @/a}}]}}]"
    );
    let sandbox = with_patches(&before);
    expand(&sandbox, "--check").fails_with(&["would change"]);
    expand(&sandbox, "--strict").ok();
    let after = sandbox.read("class.yaml");
    let kept = [
        "# first\n  - name: p   # its name",
        "&plane",
        "{op: add,   path",
        "\n  \n  # second\n",
        "selector: *plane",
        "'two'",
    ];
    for text in kept.into_iter().chain(["# the list", "# here", "# 1", "# the end", "# last"]) {
        assert_eq!(after.matches(text).count(), 1, "{text} in\n{after}");
    }
    assert!(after.starts_with(CLASS));
    assert_eq!(list(&sandbox, "--set names=[x]"), yaml("[one, two, old, x]"));
    expand(&sandbox, "--check").ok();
}

#[test]
fn what_is_no_append_of_a_list_stays() {
    let templates = [
        "name: a\nlist:\n- b",
        "{{ .host }}:\n- a",
        "{{ dict \"a\" (list 1) | toJson }}",
        "{{ toJson .names | quote }}",
        "{{ join \",\" .names }}",
        "--flag={{ .count }}",
        "'[a]'",
        "{{ define \"x\" }}- a{{ end }}k:\n{{ template \"x\" }}",
        "{{ if .host }}a{{ end }}",
    ];
    let operations = [
        "{op: add, path: @/rows/-, value: [a]}",
        "{op: add, path: @/rows/0, valueFrom: {variable: open}}",
        "{op: add, path: @/map/0, value: [a]}",
        "{op: add, path: @/new, value: [[a]]}\n{op: add, path: @/new/-, value: [b]}",
        "{op: replace, path: @/list, valueFrom: {variable: open}}",
        "{op: add, path: @/list/-, valueFrom: {variable: 'open[0]'}}",
    ];
    for sandbox in templates.map(appending).into_iter().chain(operations.map(|lines| with_operations(PLANE, lines))) {
        assert_eq!(expand(&sandbox, "--check").stderr, "nothing would change\n", "{}", sandbox.read("class.yaml"));
    }
    let sandbox = with_operations(PLANE, "{op: add, path: @/grid, value: []}\n{op: add, path: @/grid/-, value: [a]}");
    sandbox.write("crd.yaml", crd("grid: {type: array, items: {type: array}}"));
    expand(&sandbox, "--check --schema crd.yaml").ok();
    expand(&sandbox, "--check").fails_with(&["would change"]);
}

#[test]
fn what_cannot_be_rewritten_is_refused_and_nothing_is_written() {
    let long = format!("{{{{ if eq .host \"{}\" }}}}\n- a\n{{{{ end }}}}", "x".repeat(240));
    let templates = [
        ("- a\n{{- range .names }}\n- {{ . }}\n{{- end }}", "`range`"),
        ("[{{ range .names }}{{ . }},{{ end }}]", "`range`"),
        ("{{ splitList \",\" .host | toJson }}", "length is not known"),
        ("[{{ join \",\" .names }}]", "length is not known"),
        ("- {{ join \"\\n- \" .names }}", "length is not known"),
        ("- a\n{{ .host }}", "length is not known"),
        ("{{ .names }}", "length is not known"),
        ("- a{{ if .host }}b\n- c{{ end }}", "cannot be told apart"),
        ("{{ if .host }}\n- name: a\n{{ else }}\n- name: b\n{{ end }}\n  value: c", "cannot be told apart"),
        ("- a {{- if .host }}\n- b\n{{- end -}}\n- c", "cannot be told apart"),
        ("{{ $n := 0 }}{{ if .host }}{{ $n = 1 }}\n- a\n{{ end }}\n- {{ $n }}", "changes a variable"),
        ("- {{ toYaml .host }}", "no function `toYaml`"),
        ("- a\n{{ if not .host }}{{ fail \"no\" }}{{ end }}", "would be lost"),
        ("- [a]", "a list itself"),
        (&long, "at most 256"),
    ];
    let many = format!("{{op: addAll, path: @/list/-, value: [{}]}}", "a,".repeat(101));
    let operations = [
        ("{op: add, path: @/list/-, valueFrom: {variable: builtin.cluster.network.pods}}", "builtin list"),
        ("{op: add, path: @/list/-, valueFrom: {variable: open}}", "--max-items"),
        ("{op: addAll, path: @/list/1, value: [a]}", "no index 1"),
        ("{op: addAll, path: @/list, value: [a]}", "does not end at a position"),
        ("{op: addAll, path: @/list/-, valueFrom: {variable: host}}", "nothing shows"),
        ("{op: addAll, path: @/none/-, value: [a]}", "has no such list"),
        (&many, "100 operations"),
    ];
    let operations = operations.map(|(operation, message)| (with_operations(PLANE, operation), message));
    for (sandbox, message) in templates.map(|(text, message)| (appending(text), message)).into_iter().chain(operations)
    {
        let before = sandbox.read("class.yaml");
        expand(&sandbox, "").fails_with(&[message, "class.yaml:"]);
        assert_eq!(sandbox.read("class.yaml"), before);
    }
}

#[test]
fn max_items_is_written_only_where_it_is_missing_and_no_value_breaks_it() {
    let operations = "{op: add, path: @/list/0, valueFrom: {variable: open}}\n{op: add, path: @/list/-, valueFrom: {variable: names}}";
    let sandbox = with_operations(PLANE, operations);
    expand(&sandbox, "--max-items 1").fails_with(&["by its schema, `open` has 2 items"]);
    expand(&sandbox, "--max-items 1000").fails_with(&["1000 patches"]);
    let given = "    class: c\n    variables: [{name: open, value: [a, b, c]}]\n";
    sandbox.write("rest.yaml", sandbox.read("rest.yaml").replace("    class: c\n", given));
    expand(&sandbox, "--max-items 2").fails_with(&["in this Cluster, `open` has 3 items", "rest.yaml:7"]);
    expand(&sandbox, "--max-items 3").ok();
    let head = CLASS.replace("default: [a, b]", "default: [a, b], maxItems: 3");
    assert!(sandbox.read("class.yaml").starts_with(&head));
    assert_eq!(list(&sandbox, "--set names=[x]"), yaml("[a, b, c, old, x]"));
}

#[test]
fn an_empty_list_leaves_nothing() {
    let sandbox = with_operations(HOSTS, "{op: addAll, path: @/none/-, value: []}");
    expand(&sandbox, "--strict").ok();
    assert_eq!(sandbox.read("class.yaml"), CLASS);
}

#[test]
fn the_old_condition_still_shields_the_new_ones() {
    for old in ["{{ if .names }}true{{ end }}", "{{ not (empty .names) }}"] {
        let sandbox = appending("- a\n{{ if gt (len .names) 1 }}- b{{ end }}");
        sandbox.write(
            "class.yaml",
            sandbox.read("class.yaml").replace("- name: p\n", &format!("- name: p\n    enabledIf: '{old}'\n")),
        );
        expand(&sandbox, "--strict").ok();
        let found = ["", "--set names=[x]", "--set names=[x,z]"].map(|options| list(&sandbox, options));
        assert_eq!(found, ["[old]", "[old, a]", "[old, a, b]"].map(yaml));
    }
}

#[test]
fn templates_in_every_form_give_their_items() {
    for (text, expected) in [
        ("- |\n  a\n- |\n  b {{ .host }}", r#"["a\n", "b h"]"#),
        ("- |\n  a {{ .host }}\n{{- if .none }}\n- b\n{{- end }}\n", r#"["a h\n"]"#),
        ("---\n- a\n{{ toYaml .open }}\n- -{{ .host }}", "[a, a, b, -h]"),
        ("{{ index . \"open\" | default list | toJson }}", "[a, b]"),
        ("{{ if index . \"on-off\" }}- a{{ else }}- b{{ end }}", "[b]"),
        ("{{ if .none -}}\n- a\n{{ end -}}\n- b\n-\n- {{ .none | default `` }}", "[b, null, null]"),
        (
            "{{ $h := .host }}{{ if not $h }}{{ fail \"no\" }}{{ end }}\n{{ if $x := upper $h }}\n- {{ $x }}\n{{ end }}",
            "[H]",
        ),
        ("[\n  \"a]\", # one, two\n  {\"k\": \"{{ .host }}\"},\n]", r#"["a]", {k: h}]"#),
    ] {
        let sandbox = appending(text);
        expand(&sandbox, "--strict --max-items 2").ok();
        assert_eq!(
            list(&sandbox, "--set host=h").as_sequence().unwrap()[1..],
            yaml(expected).as_sequence().unwrap()[..],
            "{text}"
        );
    }
}

#[test]
fn a_class_alone_is_expanded_with_a_note_and_other_faults_are_reported() {
    let sandbox = with_operations(PLANE, "{op: add, path: @/list/-, value: [a, b]}\n{op: test, path: @/a, value: b}");
    let outcome = sandbox.sh("inlay cluster expand < class.yaml").ok();
    assert!(outcome.stdout.contains("{op: add, path: /spec/template/spec/list/-, value: b}"), "{}", outcome.stdout);
    for message in
        ["note: the template plane is not among", "warning: Cluster API will still refuse the class", "<stdin>:31"]
    {
        assert!(outcome.stderr.contains(message), "{}", outcome.stderr);
    }
    sandbox.sh("inlay cluster expand rest.yaml").fails_with(&["no ClusterClass"]);
}

#[test]
fn a_class_saved_on_windows_keeps_its_line_ends() {
    let operation = "    - op: add\n      path: @/list/-\n      valueFrom:\n        template: |
          - a: 1\n            b: {{ .count }}\n          {{- if .host }}\n          - c\n          {{- end }}";
    let sandbox =
        with_patches(&format!("- name: p\n  definitions:\n  - selector: {PLANE}\n    jsonPatches:\n{operation}"));
    sandbox.write("class.yaml", sandbox.read("class.yaml").replace('\n', "\r\n"));
    expand(&sandbox, "--strict").ok();
    assert!(!sandbox.read("class.yaml").replace("\r\n", "").contains('\n'));
    assert_eq!(list(&sandbox, "--set host=h"), yaml("[old, {a: 1, b: 1000000}, c]"));
}

#[test]
fn a_raised_bound_stops_render_until_expand_adds_the_patches() {
    let nested = "{type: array, items: {type: array, maxItems: 2, items: {type: string}}}";
    let from = |path: &str, source: &str| format!("{{op: add, path: @/list/{path}, valueFrom: {source}}}\n");
    let (names, last) = ("{variable: names}", "{op: add, path: @/list/-, value: end}");
    let conditional = r#"{template: "- a\n{{ if .count }}\n{{ toYaml .names }}\n{{ end }}\n- b"}"#;
    for (operations, setting, expected) in [
        (from("-", names) + last, "names=[p,q,r,s]", "[old, p, q, r, s, end]"),
        (from("0", names) + last, "names=[p,q,r,s]", "[p, q, r, s, old, end]"),
        (from("-", names) + &from("0", names), "names=[p,q,r]", "[p, q, r, old, p, q, r]"),
        (from("-", conditional), "names=[p,q,r]", "[old, a, p, q, r, b]"),
        (from("-", "{variable: 'my-grid[0]'}"), "my-grid=[[p,q,r]]", "[old, p, q, r]"),
    ] {
        let (sandbox, options) = (with_operations(PLANE, &operations), format!("--set '{setting}'"));
        let edit = |old: &str, new: &str| sandbox.write("class.yaml", sandbox.read("class.yaml").replace(old, new));
        edit(
            "  patches:",
            &format!("  - {{name: my-grid, required: false, schema: {{openAPIV3Schema: {nested}}}}}\n  patches:"),
        );
        edit("- name: p\n", "- name: p\n    enabledIf: '{{ not .host }}'\n");
        expand(&sandbox, "--strict").ok();
        edit("maxItems: 2", "maxItems: 4");
        let refused = render(&sandbox, &options).fails_with(&[
            "its patches add only the first 2",
            "inlay cluster expand",
            "class.yaml:",
        ]);
        assert!(!refused.stderr.contains("warning: "), "{}", refused.stderr);
        assert!(render(&sandbox, "").ok().stderr.starts_with("warning: "));
        expand(&sandbox, "--check").fails_with(&["would change"]);
        expand(&sandbox, "--strict").ok();
        assert_eq!(list(&sandbox, &format!("--strict {options}")), yaml(expected), "{}", sandbox.read("class.yaml"));
        assert_eq!(list(&sandbox, &format!("{options} --set host=h")), yaml("[old]"));
        expand(&sandbox, "--strict --check").ok();
    }
}

#[test]
fn a_removed_bound_must_come_back() {
    let sandbox = with_operations(PLANE, "{op: add, path: @/list/-, valueFrom: {variable: names}}");
    expand(&sandbox, "--strict").ok();
    let before = sandbox.read("class.yaml").replace("maxItems: 2, ", "");
    sandbox.write("class.yaml", &before);
    render(&sandbox, "--set names=[a,b,c]").fails_with(&["`names` has 3 items", "give the list a `maxItems`"]);
    expand(&sandbox, "").fails_with(&["has no `maxItems`", "--max-items"]);
    expand(&sandbox, "--max-items 3").ok();
    assert_eq!(list(&sandbox, "--strict --set names=[a,b,c]"), yaml("[old, a, b, c]"));
    let after = sandbox.read("class.yaml");
    let old_patches = before.split_once("  patches:").unwrap().1;
    assert!(after.contains(&format!("{old_patches}  - name: p-3\n")), "{after}");
}

#[test]
fn a_patch_that_takes_one_item_on_purpose_is_left_alone() {
    for (condition, item) in
        [("{{ if .names }}true{{ end }}", 0), ("{{ if and .open (gt (len .open) 1) }}true{{ end }}", 1)]
    {
        let name = ["names", "open"][item];
        let operation = format!("{{op: add, path: @/list/-, valueFrom: {{variable: '{name}[{item}]'}}}}");
        let definition = format!("{{selector: {PLANE}, jsonPatches: [{operation}]}}");
        let sandbox = with_patches(&format!("- {{name: p, enabledIf: '{condition}', definitions: [{definition}]}}"));
        expand(&sandbox, "--strict --check").ok();
        render(&sandbox, "--strict --set names=[a,b] --set open=[a,b,c]").ok();
    }
}

#[test]
fn comments_in_a_template_go_to_the_operations_of_their_items() {
    for (text, order) in [
        (
            "# head\n- one\n# between\n- two # beside\n# tail\n",
            &["# head", "one", "# between", "# tail", "two # beside"][..],
        ),
        (
            "- one\n{{/* why */}}\n{{ if .host }}\n# inner\n- {{ .host }}\n{{ end }}",
            &["one", "name: p-2", "# why", "# inner"],
        ),
        ("[\n  one, # first\n  # second\n  two,\n]", &["# first", "one", "# second", "two"]),
        ("- k: 'a #b'\n  # last\n- # lead\n  j: two", &["# last", "#b", "# lead", "two"]),
        ("# all\n{{ toYaml .names }}", &["# all", "names[0]"]),
    ] {
        let sandbox = appending(text);
        expand(&sandbox, "--strict").ok();
        let class = sandbox.read("class.yaml");
        let after = class.split_once("jsonPatches").unwrap().1;
        assert!(order.iter().all(|part| after.matches(part).count() == 1), "{after}");
        assert!(order.iter().map(|part| after.find(part)).is_sorted(), "{after}");
    }
    let operation =
        "    - op: add\n      path: @/list/-\n      # from\n      valueFrom:\n        variable: names # which";
    let sandbox =
        with_patches(&format!("- name: p\n  definitions:\n  - selector: {PLANE}\n    jsonPatches:\n{operation}"));
    expand(&sandbox, "--strict").ok();
    assert_eq!(["# from", "# which"].map(|text| sandbox.read("class.yaml").matches(text).count()), [1, 1]);

    let operation =
        r#"{op: add, path: @/list/-, valueFrom: {template: "- a\n# kept\n- b\n{{ if .host }}\n# too\n- c{{ end }}"}}"#;
    let sandbox =
        with_patches(&format!("- {{name: p, definitions: [{{selector: {PLANE}, jsonPatches: [{operation}]}}]}}"));
    expand(&sandbox, "").fails_with(&["a comment would be lost", "block style"]);
    let sandbox = with_operations(PLANE, operation);
    expand(&sandbox, "--strict").ok();
    let after = sandbox.read("class.yaml");
    assert!(after.contains("# kept") && after.contains("# too"), "{after}");
}

#[test]
fn a_list_that_the_crd_defaults_exists() {
    let sandbox = with_operations(PLANE, "{op: add, path: @/zones/-, value: [b, c]}");
    let open = "{type: array, items: {x-kubernetes-preserve-unknown-fields: true}}";
    sandbox.write(
        "crd.yaml",
        crd(&format!("list: {open}, rows: {open}, zones: {{type: array, items: {{type: string}}, default: [a]}}")),
    );
    expand(&sandbox, "").fails_with(&["has no such list"]);
    expand(&sandbox, "--strict --schema crd.yaml").ok();
    assert_eq!(
        template(&render(&sandbox, "--schema crd.yaml").ok(), "controlPlane")["spec"]["zones"],
        yaml("[a, b, c]")
    );
}
