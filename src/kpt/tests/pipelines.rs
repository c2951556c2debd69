//! Which steps run, in what order, and on which resources.

use super::{KPTFILE, TestPackage, config_map, documents, kptfile, marked, set_step, yaml};

/// Renders, and returns for each `exec` step its last word and the names of its items other than Kptfiles.
fn recorded(package: &TestPackage) -> Vec<(String, Vec<String>)> {
    let mut calls = Vec::new();
    let record = |words: &[&str], input: String| {
        let list = yaml(&input);
        let items = list["items"].as_sequence().unwrap().iter().filter(|item| item["kind"] != "Kptfile");
        let names = items.map(|item| item["metadata"]["name"].as_str().unwrap().into());
        calls.push((words[words.len() - 1].into(), names.collect()));
        input
    };
    package.render_with(&[], record).ok();
    calls
}

#[test]
fn subpackages_go_first_unless_the_root_says_otherwise() {
    let parents_first = "{name: shop, annotations: {kpt.dev/bfs-rendering: 'true'}}";
    for (metadata, order, winner) in [
        ("{name: shop}", "deep(deep) a(deep) b(b) root(deep b)", "root"),
        (parents_first, "root(deep b) a(deep) b(b) deep(deep)", "deep"),
    ] {
        let package =
            TestPackage::with(&[("pkg/a/x/map.yaml", &marked("deep", "old")), ("pkg/b/map.yaml", &marked("b", "old"))]);
        for (folder, name) in [("pkg", "root"), ("pkg/a", "a"), ("pkg/a/x", "deep"), ("pkg/b", "b")] {
            let text = kptfile(&[&set_step(name), &format!("exec: record {name}")]);
            package.write(format!("{folder}/Kptfile"), text.replace("{name: shop}", metadata));
        }
        let calls: Vec<_> =
            recorded(&package).iter().map(|(step, names)| format!("{step}({})", names.join(" "))).collect();
        assert_eq!(calls.join(" "), order);
        assert_eq!(package.read("pkg/a/x/map.yaml"), marked("deep", winner));
    }
}

#[test]
fn files_are_picked_as_kpt_picks_them() {
    let package = TestPackage::with(&[
        ("pkg/Kptfile", &kptfile(&["exec: record"])),
        ("pkg/.krmignore", "\u{feff}skip*\r\n!skip-not.yaml\r\nignored/\r\nKptfile\r\n"),
        ("pkg/.gitignore", "git.yaml\n"),
        ("pkg/plain/.krmignore", "*\n"),
        ("pkg/ignored/sub/Kptfile", KPTFILE),
        ("pkg/empty.yaml", "# Nothing.\n---\nnull\n"),
    ]);
    let files = ".hidden/a.yaml git.yaml plain/b.yml skip.yaml skip-not.yaml ignored/c.yaml ignored/sub/skip.yaml d.YAML .git/e.yaml";
    for file in files.split(' ') {
        package.write(format!("pkg/{file}"), config_map(file, ""));
    }
    assert_eq!(
        recorded(&package).remove(0).1,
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
            format!("{{exec: record, {choice}}}"),
        ];
        let package = TestPackage::with(&[("pkg/all.yaml", &all.join("---\n")), ("pkg/c.yaml", &marked("c", "old"))]);
        package.write("pkg/Kptfile", kptfile(&[&steps[0], &steps[1]]));
        assert_eq!(recorded(&package).remove(0).1, chosen, "{choice}");
        let after = documents(&format!("{}---\n{}", package.read("pkg/all.yaml"), package.read("pkg/c.yaml")));
        let set: Vec<_> =
            after.iter().filter(|map| map["data"]["k"] == "new").map(|map| &map["metadata"]["name"]).collect();
        assert_eq!((after.len(), set.len()), (3, chosen.len()), "{choice}");
        assert!(set.iter().zip(chosen).all(|(set, chosen)| set == chosen), "{choice}");
    }
}

#[test]
fn an_edit_to_the_kptfile_counts_from_the_next_render() {
    let second = "image: apply-setters\n    configMap:\n      j: first # kpt-set: ${k}";
    let package = TestPackage::with(&[("pkg/Kptfile", &kptfile(&[&set_step("second"), second]))]);
    package.write("pkg/a.yaml", marked("a", "old").replace("{k}", "{j}"));
    for value in ["k: first ", "k: second "] {
        package.render(&[]).ok();
        assert!(package.read("pkg/a.yaml").contains(value));
    }
}

#[test]
fn a_config_is_tooling_only_while_it_runs() {
    let patch = "apiVersion: inlay.krm/v1\nkind: ApplyPatches\nmetadata: {name: p}\n\
                 patches:\n- {target: {name: setters}, patch: [{op: add, path: /data/j, value: z}]}\n";
    let steps = ["{image: apply-setters, configPath: setters.yaml}", "{image: apply-patches, configPath: p.yaml}"];
    let package = TestPackage::with(&[
        ("pkg/Kptfile", &kptfile(&steps)),
        ("pkg/p.yaml", patch),
        ("pkg/a.yaml", &marked("a", "old")),
    ]);
    package.write("pkg/setters.yaml", config_map("setters", "data: {k: new}\n"));
    package.render(&[]).ok();
    assert_eq!(package.read("pkg/setters.yaml"), config_map("setters", "data: {k: new, j: z}\n"));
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
    let package = TestPackage::with(&[("pkg/Kptfile", KPTFILE)]);
    for kind in ["integer", "string"] {
        package.write(format!("pkg/{kind}/Kptfile"), kptfile(&[&set_step("1")]));
        package.write(format!("pkg/{kind}/crd.yaml"), crd(kind));
        package.write(format!("pkg/{kind}/thing.yaml"), thing);
    }
    package.render(&[]).ok();
    assert_eq!(package.read("pkg/integer/thing.yaml"), thing.replace('0', "1"));
    assert_eq!(package.read("pkg/string/thing.yaml"), thing.replace('0', "\"1\""));
}
