//! `inlay cluster render`.

use super::fixture::{CLASS, HOSTS, PLANE, REST, crd, render, template, with_operations, with_patches, yaml};
use crate::support::{Sandbox, documents};

#[test]
fn values_go_through_json() {
    let operations = r#"{op: add, path: @/a, valueFrom: {template: "{{ .count }}"}}
        {op: add, path: @/b, valueFrom: {template: "{{ quote .count }}"}}
        {op: add, path: @/c, valueFrom: {template: "{y: 0644, k: 1, k: off}"}}
        {op: add, path: @/d, valueFrom: {template: "{{ .no.such }}"}}
        {op: add, path: "@/map/*", valueFrom: {variable: "open[1]"}}
        {op: add, path: @/list/00, value: first}
        {op: add, path: @/rows/-, value: [whole]}
        {op: remove, path: @/file}"#;
    let outcome = render(&with_operations(PLANE, operations), "").ok();
    let expected = "{a: 1000000, b: '1e+06', c: {'true': 420, k: false}, d: <no value>, map: {'*': b},
        list: [first, old], rows: [[old], [whole]]}";
    assert_eq!(template(&outcome, "controlPlane")["spec"], yaml(expected));
    assert_eq!(outcome.stderr.matches("warning:").count(), 1);
    assert!(outcome.stderr.contains("`.no.such` has no value") && outcome.stdout.contains("old] # kept"));
}

#[test]
fn a_condition_holds_only_for_the_boolean_true() {
    for (condition, holds) in
        [("yes", true), (" true # so", true), ("\"true\"", false), ("{{ .a.b }}", false), ("1", false)]
    {
        let definition = format!("{{selector: {PLANE}, jsonPatches: [{{op: remove, path: @/file}}]}}");
        let sandbox = with_patches(&format!("- {{name: p, enabledIf: '{condition}', definitions: [{definition}]}}"));
        assert_eq!(
            template(&render(&sandbox, "--strict").ok(), "controlPlane")["spec"]["file"].is_null(),
            holds,
            "{condition}"
        );
    }
}

#[test]
fn operations_have_none_of_our_additions() {
    for (operation, message) in [
        ("{op: add, path: @/file/a, value: c}", "into a string"),
        ("{op: add, path: @/no/a, value: c}", "makes no parents"),
        ("{op: add, path: @/lsit/-, value: c}", "did you mean \"list\""),
        ("{op: replace, path: @/list/-, value: c}", "takes only `0`"),
        ("{op: remove, path: @/list/*}", "takes only `0`"),
        ("{op: add, path: @/list/-, value: []}", "inlay cluster expand"),
        ("{op: add, path: @/a, value: c, createParents: true}", "no key \"createParents\""),
        ("{op: add, path: @/a, value: null}", "not null"),
        ("{op: add, path: @/map/1, value: c}", "no index 1"),
        ("{op: copy, path: @/a, from: @/list}", "no operation \"copy\""),
        ("{op: add, path: @/a, valueFrom: {variable: builtin}}", "no variable \"builtin\""),
        ("{op: add, path: @/a, valueFrom: {variable: builtin.cluster.nmae}}", "\"builtin.cluster.name\"?"),
        ("{op: add, path: @/a, valueFrom: {variable: builtin.controlPlane.replicas}}", "no value for this use"),
        ("{op: add, path: @/a, valueFrom: {variable: 'open[2]'}}", "no item [2]"),
        ("{op: add, path: @/a, valueFrom: {template: 'a: b: c'}}", "not YAML"),
    ] {
        render(&with_operations(PLANE, operation), "").fails_with(&[message, "class.yaml:30:"]);
    }
}

#[test]
fn the_webhook_judges_every_patch_even_one_that_is_off() {
    let patch = |head: &str, selector: &str| {
        format!(
            "- {{{head}, definitions: [{{selector: {selector}, jsonPatches: [{{op: add, path: @/a, value: b}}]}}]}}\n"
        )
    };
    let off = "name: p, enabledIf: 'false'";
    for (patches, message) in [
        (patch(off, PLANE).repeat(2), "stands twice"),
        (patch("name: inline", PLANE), "`inline`"),
        (patch("name: p, enabledIf: true", PLANE), "put it in quotes"),
        (patch(&format!("name: p, enabledIf: {}", "x".repeat(257)), PLANE), "at most 256"),
        (patch("name: p, enabledIf: '{{ now }}'", PLANE), "no function `now`"),
        (patch("name: p, external: {generateExtension: a}", PLANE), "either"),
        (patch(off, &PLANE.replace("true", "false")), "names no role"),
        (patch(off, &PLANE.replace("true", "true, infrastructureCluster: true")), "no template of the infrastructure"),
        (patch(off, &PLANE.replace("v1", "v2")), "no template of the control plane"),
        (patch(off, &HOSTS.replace("'*'", "'*w*'")), "one `*`"),
        (patch(off, &HOSTS.replace("'*'", "w, web")), "\"web\" names no class"),
        (patch(off, &HOSTS.replace("Deployment", "Pool")), "workers.machinePools"),
        (format!("- {{name: p, definitions: [{{selector: {PLANE}, jsonPatches: []}}]}}"), "no empty list"),
    ] {
        render(&with_patches(&patches), "").fails_with(&[message, "class.yaml:2"]);
    }
}

#[test]
fn what_cluster_api_drops_is_taken_back_with_a_warning() {
    let plain = template(&render(&with_patches("  []"), "--strict").ok(), "controlPlane");
    for (operations, field) in [
        ("{op: remove, path: @}", "spec.template.spec"),
        ("{op: replace, path: /spec, value: {}}", "spec.template"),
        ("{op: add, path: /spec/template/metadata/name, value: a}", "spec.template.metadata.name"),
        ("{op: remove, path: /spec/template/metadata/labels/cluster.x-k8s.io~1cluster-name}", "cluster-name"),
        ("{op: add, path: @/version, value: v1}", "spec.template.spec.version"),
    ] {
        let outcome = render(&with_operations(PLANE, operations), "").ok();
        assert_eq!(template(&outcome, "controlPlane"), plain, "{operations}");
        assert!(outcome.stderr.contains("drops the change") && outcome.stderr.contains(field), "{}", outcome.stderr);
    }
    // The class gives a drain timeout, but nothing gives the others.
    let operations = "{op: add, path: @/machineTemplate, value: {nodeDrainTimeout: 2s, nodeDeletionTimeout: 2s}}
        {op: add, path: @/replicas, value: 5}
        {op: replace, path: /spec/template/metadata/labels/from, value: patch}";
    let found = template(&render(&with_operations(PLANE, operations), "").ok(), "controlPlane");
    assert_eq!(found["spec"]["machineTemplate"], yaml("nodeDeletionTimeout: 2s"));
    assert_eq!((&found["spec"]["replicas"], &found["metadata"]), (&yaml("5"), &yaml("labels: {from: patch}")));
    render(&with_operations(HOSTS, "{op: add, path: /spec/template/metadata/labels/a, value: b}"), "")
        .fails_with(&["has no key \"metadata\""]);
}

#[test]
fn a_crd_judges_the_finished_copy() {
    let properties = "list: {type: array, maxItems: 2, items: {type: string}}, mode: {type: string, enum: [fast]},
        rows: {type: array, items: {type: array, items: {type: string}}}, grid: {type: array, items: {type: array, items: {type: integer}}}";
    let run = |operations: &str, options: &str| {
        let sandbox = with_operations(PLANE, operations);
        sandbox.write("crd.yaml", crd(properties));
        render(&sandbox, options)
    };
    let grid =
        run("{op: add, path: @/grid, value: []}\n{op: add, path: @/grid/-, value: [1]}", "--strict --schema crd.yaml");
    assert_eq!(template(&grid.ok(), "controlPlane")["spec"]["grid"], yaml("[[1]]"));
    for (operation, message) in [
        ("{op: add, path: @/mode, value: slow}", "`enum`"),
        ("{op: add, path: @/mdoe, value: fast}", "did you mean `mode`"),
        ("{op: add, path: @/list/-, value: 1}", "type string"),
        ("{op: add, path: @/list, value: [a, b, c]}", "`maxItems`"),
        ("{op: add, path: @/list, value: a}", "type array"),
    ] {
        for options in ["--schema crd.yaml", "crd.yaml"] {
            run(&format!("{operation}\n{{op: replace, path: @/file, value: b}}"), options)
                .fails_with(&[message, "class.yaml:30:"]);
        }
    }
}

#[test]
fn a_rule_that_is_not_checked_is_not_mentioned_and_no_value_is_shown() {
    let sandbox = with_patches("  []");
    let rule = "format: hostname, x-kubernetes-validations: [{rule: self != ''}]";
    sandbox.write("class.yaml", sandbox.read("class.yaml").replace("format: hostname", rule));
    assert_eq!(render(&sandbox, "--set host=a").ok().stderr, "");
    for setting in ["count=hunter2", "cuont=hunter2", "names=[hunter2", "count=null"] {
        assert!(!render(&sandbox, &format!("--set '{setting}'")).fails_with(&["--set"]).stderr.contains("hunter2"));
    }
}

#[test]
fn the_cluster_its_class_and_templates_are_found_by_namespace() {
    let placed = |text: &str, namespace: &str| {
        text.replace("metadata: {name:", &format!("metadata: {{namespace: {namespace}, name:"))
    };
    let sandbox = Sandbox::with(&[
        ("a.yaml", &placed(&format!("{CLASS}---\n{REST}"), "a")),
        ("b.yaml", &placed(&format!("{CLASS}---\n{REST}"), "b").replace("old]", "of-b]")),
        ("other.yaml", "apiVersion: postgresql.cnpg.io/v1\nkind: Cluster\nmetadata: {name: k}\nspec: {topology: {}}\n"),
    ]);
    let list = |options: &str| {
        template(&sandbox.sh(&format!("inlay cluster render {options}")).ok(), "controlPlane")["spec"]["list"].clone()
    };
    assert_eq!((list("--cluster b/k ."), list("a.yaml other.yaml")), (yaml("[of-b]"), yaml("[old]")));
    sandbox.sh("inlay cluster render .").fails_with(&["several Clusters", "\"a/k\" and \"b/k\""]);
    sandbox.write("a.yaml", sandbox.read("a.yaml").replace("    class: c\n", "    class: c\n    classNamespace: b\n"));
    assert_eq!(list("--cluster a/k ."), yaml("[of-b]"));
    sandbox.sh("inlay cluster render a.yaml").fails_with(&["the ClusterClass b/c is not among"]);
    sandbox
        .sh("sed 's/name: boot}$/name: boat}/' b.yaml | inlay cluster render")
        .fails_with(&["BootTemplate boot is not among", "b/boat"]);
}

#[test]
fn a_kustomizations_patch_is_no_second_template() {
    let sandbox = with_patches("  []");
    sandbox.write("kustomization.yaml", "resources: [class.yaml, rest.yaml]\npatches: [{path: patch.yaml}]\n");
    sandbox.write("patch.yaml", "apiVersion: i.test/v1\nkind: NetTemplate\nmetadata: {name: net}\nspec: {a: b}\n");
    assert_eq!(sandbox.sh("inlay cluster render .").ok().stdout, render(&sandbox, "").stdout);
}

#[test]
fn the_diff_and_the_explanation_name_the_use() {
    let outcome = render(&with_operations(HOSTS, "{op: add, path: @/list/-, value: new}"), "--diff --explain").ok();
    let last = outcome.stdout.split("+++ b/").last().unwrap();
    assert!(
        last.starts_with("machineDeployments/web/infrastructure\n")
            && last.contains("+spec: {template: {spec: {list: [new]}}}")
    );
    let line = "machineDeployments/web/infrastructure:4: spec.template.spec.list[0]: (none) -> \"new\" (class.yaml:30, spec.patches[0] (p)";
    assert!(outcome.stderr.contains(line), "{}", outcome.stderr);
}

#[test]
fn files_as_people_save_them_render_alike() {
    let sandbox = with_operations(PLANE, "{op: add, path: @/list/-, valueFrom: {template: '{{ .count }}'}}");
    let expected = documents(&render(&sandbox, "").ok().stdout);
    for name in ["class.yaml", "rest.yaml"] {
        sandbox.write(name, format!("\u{feff}{}", sandbox.read(name).trim_end().replace('\n', "\r\n")));
    }
    assert_eq!((documents(&render(&sandbox, "").ok().stdout), 5), (expected.clone(), expected.len()));
    let items: Vec<_> = documents(REST);
    sandbox.write("rest.yaml", serde_json::json!({"apiVersion": "v1", "kind": "List", "items": items}).to_string());
    assert_eq!(documents(&render(&sandbox, "").ok().stdout), expected);
}

#[test]
fn a_misspelt_variable_in_a_condition_is_a_warning() {
    let class = |condition: &str| {
        let definition = format!("{{selector: {PLANE}, jsonPatches: [{{op: add, path: @/a, value: 1}}]}}");
        with_patches(&format!("- {{name: p, enabledIf: '{condition}', definitions: [{definition}]}}"))
    };
    render(&class("{{ .hots }}"), "--strict").fails_with(&["no variable \"hots\"", "did you mean \"host\"?"]);
    for right in ["{{ .host }}", "{{ with .builtin }}{{ .hots }}{{ end }}", "{{ (.builtin).hots }}"] {
        render(&class(right), "--strict").ok();
    }
}

#[test]
fn a_crd_defaults_and_judges_the_template_before_any_patch() {
    let run = |list: &str, operations: &str| {
        let sandbox = with_operations(PLANE, operations);
        let rows = "rows: {type: array, items: {type: array, items: {type: string}}}";
        let disk = "disk: {type: object, default: {}, properties: {size: {type: integer, default: 8}}}";
        sandbox
            .write("crd.yaml", crd(&format!("list: {{type: array, items: {{type: string}}, {list}}}, {rows}, {disk}")));
        render(&sandbox, "--strict --schema crd.yaml")
    };
    let outcome = run("minItems: 1", "{op: add, path: @/list/-, value: new}").ok();
    assert_eq!(template(&outcome, "controlPlane")["spec"]["disk"], yaml("size: 8"));
    let outcome = run("minItems: 1", "{op: replace, path: @/disk/size, value: 9}").ok();
    assert_eq!(template(&outcome, "controlPlane")["spec"]["disk"], yaml("size: 9"));
    run("minItems: 2", "{op: add, path: @/list/-, value: new}").fails_with(&[
        "the template itself",
        "`minItems`",
        "rest.yaml:21",
    ]);
}

#[test]
fn declarations_and_versions_are_held_to_cluster_apis_rules() {
    let with = |old: &str, new: &str| {
        let sandbox = with_patches("  []");
        for name in ["class.yaml", "rest.yaml"] {
            sandbox.write(name, sandbox.read(name).replace(old, new));
        }
        render(&sandbox, "")
    };
    let nested = |schema: &str| with("{type: boolean}", &format!("{{type: object, properties: {{a: {schema}}}}}"));
    for (wrong, message, right) in [
        ("{type: object, additionalProperties: false}", "is a boolean", "{type: object}"),
        (
            "{type: object, additionalProperties: true}",
            "is a boolean",
            "{type: object, x-kubernetes-preserve-unknown-fields: true}",
        ),
        (
            "{type: object, properties: {b: {type: string}}, additionalProperties: {type: string}}",
            "both",
            "{type: object, additionalProperties: {type: string}}",
        ),
        ("{type: number, minimum: 0.5}", "fraction", "{type: number, minimum: 1.0}"),
        ("{type: number, anyOf: [{maximum: 1.5}]}", "fraction", "{type: number, anyOf: [{maximum: 2}]}"),
        ("{type: integer, multipleOf: 2}", "`multipleOf`", "{type: integer}"),
        ("{type: string, enum: [a, 1.5]}", "put it in quotes", "{type: string, enum: [a, '1.5']}"),
        (
            "{type: array, items: {type: integer, enum: ['1']}}",
            "`on-off.a[*]`",
            "{type: array, items: {type: integer, enum: [1]}}",
        ),
        ("{type: integer, example: a}", "`example`", "{type: integer, example: 1}"),
        ("{description: a}", "no `type`", "{x-kubernetes-int-or-string: true}"),
        ("{type: array}", "no `items`", "{type: array, items: {type: string}}"),
    ] {
        nested(wrong).fails_with(&[message, "variable `on-off`", "class.yaml:23"]);
        assert_eq!(nested(right).ok().stderr, "");
    }
    with("on-off, required: false,", "on-off,").fails_with(&["has no `required`", "class.yaml:23"]);
    for version in ["v1.33", "'1'", "v1.33.01"] {
        with("v1.33.0", version).fails_with(&["all three numbers", "rest.yaml:7"]);
    }
    with("v1.33.0", "1.33.0-rc.1+a").ok();
}
