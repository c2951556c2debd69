//! `inlay render` and `inlay eval`: which steps run, in what order, on what, and with which config.

use crate::support::foreign::{KPTFILE, config_map, kptfile, yaml};
use crate::support::{Sandbox, Value, documents};

fn marked(name: &str, value: &str) -> String {
    config_map(name, &format!("data:\n  k: {value}   # kpt-set: ${{k}}\n"))
}

fn set(value: &str) -> String {
    format!("{{image: apply-setters:v0.2, configMap: {{k: {value}}}}}")
}

/// The names of the items in a ResourceList, less the Kptfiles.
fn names(list: &str) -> Vec<String> {
    let items = yaml(list)["items"].as_sequence().unwrap().clone();
    items
        .iter()
        .filter(|item| item["kind"] != "Kptfile")
        .map(|item| item["metadata"]["name"].as_str().unwrap().into())
        .collect()
}

#[test]
fn subpackages_go_first_unless_the_root_says_otherwise() {
    let parents_first = "{name: shop, annotations: {kpt.dev/bfs-rendering: 'true'}}";
    for (metadata, order, winner) in [("{name: shop}", "a/x a b .", "root"), (parents_first, ". a b a/x", "deep")] {
        let sandbox =
            Sandbox::with(&[("pkg/a/x/map.yaml", &marked("deep", "old")), ("pkg/b/map.yaml", &marked("b", "old"))]);
        for (folder, value) in [(".", "root"), ("a", "a"), ("a/x", "deep")] {
            let text = kptfile(&[&set(value), &format!("exec: bash -c 'echo {folder} >> order; cat'")]);
            sandbox.write(format!("pkg/{folder}/Kptfile"), text.replace("{name: shop}", metadata));
        }
        sandbox.write("pkg/b/Kptfile", kptfile(&["exec: bash -c 'echo b >> order; tee sent'"]));
        sandbox.sh("inlay render --allow-exec pkg").ok();
        assert_eq!(sandbox.read("order").trim().replace('\n', " "), order);
        assert_eq!(names(&sandbox.read("sent")), ["b"]);
        assert_eq!(sandbox.read("pkg/a/x/map.yaml"), marked("deep", winner));
    }
}

#[test]
fn files_are_picked_as_kpt_picks_them() {
    let sandbox = Sandbox::with(&[
        ("pkg/Kptfile", &kptfile(&["exec: tee sent"])),
        ("pkg/.krmignore", "\u{feff}skip*\r\n!skip-not.yaml\r\nignored/\r\nKptfile\r\n"),
        ("pkg/.gitignore", "git.yaml\n"),
        ("pkg/plain/.krmignore", "*\n"),
        ("pkg/ignored/sub/Kptfile", KPTFILE),
        ("pkg/empty.yaml", "# Nothing.\n---\nnull\n"),
    ]);
    let files = ".hidden/a.yaml git.yaml plain/b.yml skip.yaml skip-not.yaml ignored/c.yaml ignored/sub/skip.yaml d.YAML .git/e.yaml";
    files.split(' ').for_each(|file| sandbox.write(format!("pkg/{file}"), config_map(file, "")));
    sandbox.sh("inlay render --allow-exec pkg").ok();
    assert_eq!(
        names(&sandbox.read("sent")),
        ["ignored/sub/skip.yaml", ".hidden/a.yaml", "git.yaml", "plain/b.yml", "skip-not.yaml"]
    );
}

#[test]
fn selectors_compare_exact_text_in_process_and_out() {
    let all = [marked("a", "old"), marked("ab", "old").replace("ab\n", "ab\n  namespace: default\n  labels: {n: 1}\n")];
    for (choice, chosen) in [
        ("selectors: [{name: a}, {kind: ConfigMap}]", &["a", "ab", "c"][..]),
        ("selectors: [{name: a}]", &["a"]),
        ("selectors: [{name: 'a.*'}]", &[]),
        ("selectors: [{namespace: default}]", &["ab"]),
        ("selectors: [{apiVersion: v1, labels: {n: '1'}}]", &["ab"]),
        ("selectors: [{annotations: {config.kubernetes.io/path: c.yaml}}]", &["c"]),
        ("selectors: [{}], exclude: [{}, {name: ab}]", &["a", "c"]),
    ] {
        let steps = [
            format!("{{image: apply-setters, configMap: {{k: new}}, {choice}}}"),
            format!("{{exec: tee sent, {choice}}}"),
        ];
        let sandbox = Sandbox::with(&[("pkg/all.yaml", &all.join("---\n")), ("pkg/c.yaml", &marked("c", "old"))]);
        sandbox.write("pkg/Kptfile", kptfile(&[&steps[0], &steps[1]]));
        sandbox.sh("inlay render --allow-exec pkg").ok();
        assert_eq!(names(&sandbox.read("sent")), chosen, "{choice}");
        let after = documents(&format!("{}---\n{}", sandbox.read("pkg/all.yaml"), sandbox.read("pkg/c.yaml")));
        let set: Vec<_> =
            after.iter().filter(|map| map["data"]["k"] == "new").map(|map| &map["metadata"]["name"]).collect();
        assert_eq!((after.len(), set.len()), (3, chosen.len()), "{choice}");
        assert!(set.iter().zip(chosen).all(|(set, chosen)| set == chosen), "{choice}");
    }
}

#[test]
fn a_function_gets_its_arguments_as_words_and_its_config_as_it_is_now() {
    let steps = [
        &set("new"),
        r#"{exec: "tee '$HOME |' a\\ b # comment", configPath: ./config.yaml, exclude: [{name: config}]}"#,
        "{exec: tee pairs, configMap: {a: 1.10, b: yes, c: null, d: \"x: #\\ny\"}}",
        "{exec: tee none, configMap: {}}",
    ];
    let sandbox = Sandbox::with(&[("pkg/Kptfile", &kptfile(&steps)), ("pkg/config.yaml", &marked("config", "old"))]);
    sandbox.sh("inlay render --allow-exec pkg").ok();
    assert_eq!(sandbox.read("$HOME |"), sandbox.read("a b"));
    let config = |file| yaml(&sandbox.read(file))["functionConfig"].clone();
    assert_eq!(config("a b")["data"]["k"], "new");
    assert_eq!(config("pairs")["data"], yaml("{a: '1.10', b: 'yes', c: '', d: \"x: #\\ny\"}"));
    assert_eq!(config("none"), Value::Null);
}

#[test]
fn an_edit_to_the_kptfile_counts_from_the_next_render() {
    let second = "image: apply-setters\n    configMap:\n      j: first # kpt-set: ${k}";
    let sandbox = Sandbox::with(&[("pkg/Kptfile", &kptfile(&[&set("second"), second]))]);
    sandbox.write("pkg/a.yaml", marked("a", "old").replace("{k}", "{j}"));
    for value in ["k: first ", "k: second "] {
        sandbox.sh("inlay render pkg").ok();
        assert!(sandbox.read("pkg/a.yaml").contains(value));
    }
}

#[test]
fn our_functions_run_in_process_and_the_summary_says_so() {
    let patch = "apiVersion: inlay.krm/v1\nkind: ApplyPatches\nmetadata: {name: p}\npatches:\n- {path: patch.yaml}\n";
    let steps = [
        "{image: 'gcr.io/kpt-fn/create-setters@sha256:00', configMap: {k: old}}",
        "{image: inlay/inlay:dev, configMap: {k: new}}",
        "{image: inlay/apply-patches, configPath: edits/config.yaml}",
        "image: builtins/gen-pkg-context",
    ];
    let sandbox = Sandbox::with(&[
        ("pkg/Kptfile", KPTFILE),
        ("pkg/sub/Kptfile", &kptfile(&steps).replace("k: old}", "k: old}, selectors: [{name: a}]")),
        ("pkg/sub/a.yaml", &config_map("a", "data:\n  k: old\n")),
        ("pkg/sub/edits/config.yaml", patch),
        ("pkg/sub/edits/patch.yaml", &config_map("a", "data: {more: z}\n")),
    ]);
    let said = sandbox.sh("KRM_FN_RUNTIME=false inlay render pkg").ok().stderr;
    assert!(said.contains("in-process") && said.contains("create-setters") && said.contains("apply-patches"), "{said}");
    assert_eq!(sandbox.read("pkg/sub/a.yaml"), config_map("a", "data:\n  k: new # kpt-set: ${k}\n  more: z\n"));
    assert_eq!(yaml(&sandbox.read("pkg/sub/package-context.yaml"))["data"], yaml("name: shop"));
    sandbox.sh("KRM_FN_RUNTIME=false inlay render --no-builtin pkg").fails_with(&["exit status: 1"]);
}

#[test]
fn a_config_is_tooling_only_while_it_runs() {
    let patch = "apiVersion: inlay.krm/v1\nkind: ApplyPatches\nmetadata: {name: p}\n\
                 patches:\n- {target: {name: setters}, patch: [{op: add, path: /data/j, value: z}]}\n";
    let steps = ["{image: apply-setters, configPath: setters.yaml}", "{image: apply-patches, configPath: p.yaml}"];
    let sandbox =
        Sandbox::with(&[("pkg/Kptfile", &kptfile(&steps)), ("pkg/p.yaml", patch), ("pkg/a.yaml", &marked("a", "old"))]);
    sandbox.write("pkg/setters.yaml", config_map("setters", "data: {k: new}\n"));
    sandbox.sh("inlay render pkg").ok();
    assert_eq!(sandbox.read("pkg/setters.yaml"), config_map("setters", "data: {k: new, j: z}\n"));
}

#[test]
fn a_validator_changes_nothing_and_need_not_print() {
    let validators =
        format!("{KPTFILE}pipeline:\n  validators:\n  - {}\n  - exec: 'true'\n  - exec: sed s/old/new/\n", set("new"));
    let sandbox = Sandbox::with(&[("pkg/Kptfile", &validators), ("pkg/a.yaml", &marked("a", "old"))]);
    sandbox.sh("inlay render --allow-exec --check pkg").ok();
    sandbox
        .write("pkg/a.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  priority: 1 # kpt-set: ${k}\n");
    sandbox.sh("inlay render --allow-exec pkg").fails_with(&["validators[0]", "spec.priority"]);
}

#[test]
fn results_and_stderr_are_passed_on() {
    let results = "results: [{message: fine}, {severity: warning, message: odd, field: {path: a.b}}, {severity: error, message: bad}]";
    let sandbox = Sandbox::with(&[("pkg/Kptfile", &kptfile(&["exec: bash fn.sh"]))]);
    sandbox.write("fn.sh", format!("cat; echo '{results}'; printf 'said \\033[2Jso' >&2"));
    let said = sandbox.sh("inlay render --allow-exec pkg").ok().stderr;
    assert!(
        ["note: bash fn.sh: fine", "warning: bash fn.sh: odd (a.b)", "fn.sh: bad", "bash: said "]
            .iter()
            .all(|text| said.contains(text)),
        "{said}"
    );
    assert!(!said.contains('\u{1b}'), "{said}");
    sandbox.sh("inlay render --allow-exec --strict pkg").fails_with(&["error: bash fn.sh: bad"]);
}

#[test]
fn every_change_is_explained_with_its_step() {
    let sandbox = Sandbox::with(&[
        ("pkg/Kptfile", &kptfile(&[&set("new"), "exec: bash fn.sh"])),
        ("pkg/a.yaml", &marked("a", "old")),
        ("pkg/s.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: s}\nstringData: {key: hush-1}\n"),
        (
            "fn.sh",
            "sed 's/hush-1/hush-2/; s/path: a.yaml/path: b.yaml/'; echo '- {apiVersion: v1, kind: Secret, metadata: {name: t}, data: {k: hush}}'",
        ),
    ]);
    let outcome = sandbox.sh("inlay render --allow-exec --explain --output json pkg").ok();
    assert!(!outcome.stdout.contains("hush") && !outcome.stderr.contains("hush"), "{outcome:?}");
    let changes = yaml(&outcome.stdout)["changes"].as_sequence().unwrap().clone();
    assert_eq!(changes.len(), 4, "{}", outcome.stdout);
    assert_eq!([&changes[0]["field"], &changes[0]["old"], &changes[0]["new"]], ["data.k", "old", "new"]);
    assert!(
        changes[1..].iter().all(|change| change["cause"].as_str().unwrap().contains("mutators[1]")),
        "{}",
        outcome.stdout
    );
    assert!(outcome.stderr.contains("pkg/s.yaml:4"), "{}", outcome.stderr);
}

#[test]
fn set_writes_every_config_that_has_the_setter_and_adds_one_that_a_marker_names() {
    let steps = ["{image: apply-setters, configPath: setters.yaml}", "{image: apply-setters, configMap: {k: 1, i: x}}"];
    let sandbox = Sandbox::with(&[
        ("pkg/Kptfile", &kptfile(&steps)),
        ("pkg/setters.yaml", &config_map("setters", "data:\n  k: 'a'\n")),
    ]);
    sandbox.write("pkg/a.yaml", marked("a", "old") + "  j: old # kpt-set: ${j}\n  i: x # kpt-set: ${i}\n");
    sandbox.sh("inlay render --strict --set k=1.10 --set j=no pkg").ok();
    assert_eq!(sandbox.read("pkg/Kptfile"), kptfile(&steps).replace("k: 1,", "k: 1.10,"));
    assert_eq!(sandbox.read("pkg/setters.yaml"), config_map("setters", "data:\n  k: '1.10'\n  j: \"no\"\n"));
    assert_eq!(yaml(&sandbox.read("pkg/a.yaml"))["data"], yaml("{k: '1.10', j: 'no', i: x}"));
    sandbox.sh("inlay render --check pkg").ok();

    sandbox.sh("inlay render --set kk=1 pkg").fails_with(&["\"kk\"", "\"k\""]);
    sandbox.write("pkg/Kptfile", KPTFILE);
    sandbox.sh("inlay render --set k=1 pkg").fails_with(&["no apply-setters step", "inlay apply --set"]);
}

#[test]
fn set_is_refused_if_any_step_would_overwrite_it() {
    let setters = "{image: apply-setters, configPath: setters.yaml}";
    for (steps, culprit) in [
        (["exec: sed s/mine/theirs/", setters], "mutators[0]"),
        ([setters, "exec: sed s/mine/theirs/"], "mutators[1]"),
        ([setters, "{exec: sed s/mine/theirs/, selectors: [{name: a}]}"], "mutators[1]"),
    ] {
        let sandbox = Sandbox::with(&[("pkg/Kptfile", &kptfile(&steps)), ("pkg/a.yaml", &marked("a", "old"))]);
        sandbox.write("pkg/Kptfile", kptfile(&steps).replace("s/mine/", "s/m.ne/"));
        sandbox.write("pkg/setters.yaml", config_map("setters", "data: {k: old}\n"));
        sandbox.sh("inlay render --allow-exec --set k=mine pkg").fails_with(&["--set k", culprit]);
        assert_eq!(sandbox.read("pkg/a.yaml"), marked("a", "old"));
    }
}

#[test]
fn set_is_overwritten_by_a_text_that_only_contains_its_value() {
    let text = config_map("a", "data:\n  k: web:1 # kpt-set: ${name}:${k}\n");
    let sandbox = Sandbox::with(&[("pkg/a.yaml", &text)]);
    sandbox.write("pkg/Kptfile", kptfile(&[&set("1"), "{exec: sed s/web:./web:12/, selectors: [{name: a}]}"]));
    sandbox.sh("inlay render --allow-exec --set k=2 pkg").fails_with(&["--set k in every field", "mutators[1]"]);
    sandbox.write("pkg/Kptfile", kptfile(&[&set("1"), "{image: apply-setters, configMap: {name: shop}}"]));
    sandbox.sh("inlay render --set k=2 pkg").ok();
    assert_eq!(sandbox.read("pkg/a.yaml"), text.replace("web:1", "shop:2"));
}

#[test]
fn eval_runs_one_function_on_files_and_folders() {
    let sandbox = Sandbox::with(&[
        ("app/Kptfile", &kptfile(&[&set("never")])),
        ("app/sub/a.yaml", &marked("a", "old")),
        ("app/values.yaml", "k: old\n"),
        ("other/b.yaml", &marked("b", "old")),
        ("other/c.yaml", &marked("c", "old")),
        (
            "fn.sh",
            "tee sent | sed 's/k: old/k: new/; s/^items:/&\\\n- {apiVersion: v1, kind: Pod, metadata: {name: p}}/'",
        ),
    ]);
    sandbox.sh("inlay eval --exec 'bash fn.sh' app other/b.yaml").ok();
    assert!(sandbox.read("sent").contains("path: sub/a.yaml\n"));
    assert_eq!(yaml(&sandbox.read("sent"))["functionConfig"]["data"], yaml("{}"));
    assert_eq!(
        [sandbox.read("app/sub/a.yaml"), sandbox.read("other/b.yaml")],
        [marked("a", "new"), marked("b", "new")]
    );
    assert_eq!(
        [sandbox.read("app/values.yaml"), sandbox.read("other/c.yaml")],
        ["k: old\n".into(), marked("c", "old")]
    );
    assert_eq!(yaml(&sandbox.read("app/pod_p.yaml"))["kind"], "Pod");

    let printed = sandbox.sh("inlay eval --exec 'bash fn.sh' < other/c.yaml").ok().stdout;
    assert_eq!(printed, marked("c", "new") + "---\napiVersion: v1\nkind: Pod\nmetadata:\n  name: p\n");
    sandbox.sh("inlay eval --image apply-setters other -- k=set").ok();
    assert_eq!(sandbox.read("other/c.yaml"), marked("c", "set"));
    sandbox.sh("inlay eval --strict --exec cat app/values.yaml").fails_with(&["no `kind`", "app/values.yaml"]);
    for usage in
        ["other", "--exec a --image b other", "--exec cat -c other/c.yaml other -- a=b", "--exec cat other -- a"]
    {
        assert_eq!(sandbox.sh(&format!("inlay eval {usage}")).status, Some(2), "{usage}");
    }
}

#[test]
fn a_step_knows_only_the_crds_that_it_is_sent() {
    let crd = |kind: &str| {
        let schema = format!("{{openAPIV3Schema: {{type: object, properties: {{k: {{type: {kind}}}}}}}}}");
        let spec = format!("{{group: a.test, names: {{kind: Thing}}, versions: [{{name: v1, schema: {schema}}}]}}");
        format!(
            "{{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition, metadata: {{name: t}}, spec: {spec}}}"
        )
    };
    let thing = "apiVersion: a.test/v1\nkind: Thing\nmetadata: {name: t}\nk: 0 # kpt-set: ${k}\n";
    let sandbox = Sandbox::with(&[("pkg/Kptfile", KPTFILE)]);
    for kind in ["integer", "string"] {
        sandbox.write(format!("pkg/{kind}/Kptfile"), kptfile(&[&set("1")]));
        sandbox.write(format!("pkg/{kind}/crd.yaml"), crd(kind));
        sandbox.write(format!("pkg/{kind}/thing.yaml"), thing);
    }
    sandbox.sh("inlay render pkg").ok();
    assert_eq!(sandbox.read("pkg/integer/thing.yaml"), thing.replace('0', "1"));
    assert_eq!(sandbox.read("pkg/string/thing.yaml"), thing.replace('0', "\"1\""));
}
