//! Documents that an external function adds, removes, renames or moves.

use crate::support::external::{annotate, config_map, kptfile, render_items, render_text, yaml};
use crate::support::{Sandbox, Value, files_under};

fn commented(name: &str) -> String {
    config_map(name, &format!("\ndata:\n      k:   {name} # of {name}\n"))
}

fn stream(names: &[&str]) -> String {
    names.iter().map(|name| commented(name)).collect::<Vec<_>>().join("---\n")
}

fn files(sandbox: &Sandbox) -> Vec<String> {
    let folder = sandbox.path().join("pkg");
    files_under(&folder).iter().map(|file| file.strip_prefix(&folder).unwrap().display().to_string()).collect()
}

fn move_all(items: &mut [Value], path: &str) {
    for item in items {
        annotate(item, "path", path);
    }
}

fn new_item(name: &str, path: &str) -> Value {
    let mut item = yaml(&config_map(name, ""));
    annotate(&mut item, "path", path);
    item
}

#[test]
fn a_removed_document_goes_alone_and_an_emptied_file_with_it() {
    let sandbox = Sandbox::with(&[("pkg/all.yaml", &stream(&["a", "b", "c"])), ("pkg/d.yaml", &commented("d"))]);
    render_items(&sandbox, |items| items.retain(|item| item["data"]["k"] == "a" || item["data"]["k"] == "c")).ok();
    assert_eq!(sandbox.read("pkg/all.yaml"), stream(&["a", "c"]));
    assert_eq!(files(&sandbox), ["Kptfile", "all.yaml"]);
}

#[test]
fn the_index_orders_a_file_and_the_order_of_items_does_not() {
    let sandbox = Sandbox::with(&[("pkg/all.yaml", &stream(&["a", "b", "c"]))]);
    render_items(&sandbox, |items| items.reverse()).ok();
    assert_eq!(sandbox.read("pkg/all.yaml"), stream(&["a", "b", "c"]));
    render_items(&sandbox, |items| annotate(&mut items[0], "index", "7")).ok();
    assert_eq!(sandbox.read("pkg/all.yaml"), stream(&["b", "c", "a"]));
}

#[test]
fn a_moved_document_keeps_its_text() {
    let crlf = |text: String| text.replace('\n', "\r\n");
    let sandbox =
        Sandbox::with(&[("pkg/one.yaml", &stream(&["a", "b", "c"])), ("pkg/two.yaml", &crlf(commented("d")))]);
    render_items(&sandbox, |items| {
        annotate(&mut items[0], "path", "two.yaml");
        annotate(&mut items[2], "path", "new/c.yaml");
        items[2]["data"]["k"] = "z".into();
    })
    .ok();
    assert_eq!(sandbox.read("pkg/one.yaml"), commented("b"));
    assert_eq!(sandbox.read("pkg/two.yaml"), crlf(stream(&["d", "a"])));
    assert_eq!(sandbox.read("pkg/new/c.yaml"), commented("c").replace("   c #", "   z #"));
}

#[test]
fn a_renamed_file_keeps_every_byte_and_two_files_can_swap() {
    let text = format!("# Licence.\n---\n{}---\n# The end.", stream(&["a", "b"]));
    let sandbox = Sandbox::with(&[("pkg/old.yaml", &text)]);
    render_items(&sandbox, |items| move_all(items, "new.yaml")).ok();
    assert_eq!(files(&sandbox), ["Kptfile", "new.yaml"]);
    assert_eq!(sandbox.read("pkg/new.yaml"), text);

    let sandbox = Sandbox::with(&[("pkg/a.yaml", &commented("a")), ("pkg/b.yaml", &commented("b"))]);
    render_items(&sandbox, |items| {
        annotate(&mut items[0], "path", "b.yaml");
        annotate(&mut items[1], "path", "a.yaml");
    })
    .ok();
    assert_eq!([sandbox.read("pkg/a.yaml"), sandbox.read("pkg/b.yaml")], [commented("b"), commented("a")]);
}

#[test]
fn a_new_document_gets_a_file_or_joins_one() {
    let script = config_map("a", "text: |\n  no final line break");
    let sandbox = Sandbox::with(&[("pkg/a.yaml", &script)]);
    render_items(&sandbox, |items| {
        items.push(yaml("{apiVersion: v1, kind: Secret, metadata: {name: key, namespace: shop}}"));
        items.extend([
            new_item("b", "./a.yaml"),
            new_item("c", "c.json"),
            new_item("d", "d.yaml"),
            new_item("e", "d.yaml"),
        ]);
    })
    .ok();
    assert_eq!(files(&sandbox), ["Kptfile", "a.yaml", "c.json", "d.yaml", "shop/secret_key.yaml"]);
    assert_eq!(sandbox.read("pkg/a.yaml"), format!("{}\n---\n{}", script.replace('|', "|-"), config_map("b", "")));
    assert_eq!(sandbox.read("pkg/d.yaml"), format!("{}---\n{}", config_map("d", ""), config_map("e", "")));
    assert_eq!(serde_json::from_str::<Value>(&sandbox.read("pkg/c.json")).unwrap(), yaml(&config_map("c", "")));
}

#[test]
fn a_copy_is_new_wherever_it_stands_and_an_item_without_annotations_is_known_by_its_name() {
    let sandbox = Sandbox::with(&[("pkg/all.yaml", &stream(&["a", "b"]))]);
    render_items(&sandbox, |items| {
        let mut copy = items[0].clone();
        copy["metadata"]["name"] = "copy".into();
        items[1]["metadata"] = yaml("name: b");
        items.insert(0, copy);
    })
    .ok();
    assert_eq!(
        sandbox.read("pkg/all.yaml"),
        format!("{}---\n{}", stream(&["a", "b"]), config_map("copy", "data:\n  k: a\n"))
    );
}

#[test]
fn later_steps_see_what_earlier_ones_added_and_moved() {
    let sandbox =
        Sandbox::with(&[("pkg/sub/a.yaml", &commented("a")), ("pkg/sub/Kptfile", &kptfile(&["exec: bash add.sh"]))]);
    let added = "- {apiVersion: v1, kind: ConfigMap, metadata: {name: new}}\n";
    let marked = "- apiVersion: v1\n  kind: Pod\n  metadata:\n    name: old # kpt-set: ${name}\n";
    sandbox.write("add.sh", format!("sed 's/: a.yaml/: b.yaml/'; echo '{added}{marked}'"));
    let steps = ["{image: apply-setters, configMap: {name: set}}", "{exec: sed s/b.yaml/c.yaml/;s/ConfigMap/Other/}"];
    sandbox.write("pkg/Kptfile", kptfile(&steps));
    sandbox.sh("inlay render --allow-exec pkg").ok();
    assert_eq!(files(&sandbox), ["Kptfile", "sub/Kptfile", "sub/c.yaml", "sub/configmap_new.yaml", "sub/pod_old.yaml"]);
    assert_eq!(sandbox.read("pkg/sub/c.yaml"), commented("a").replace("ConfigMap", "Other"));
    assert_eq!(sandbox.read("pkg/sub/configmap_new.yaml"), config_map("new", "").replace("ConfigMap", "Other"));
    assert!(sandbox.read("pkg/sub/pod_old.yaml").ends_with("name: set # kpt-set: ${name}\n"));
}

#[test]
fn a_function_cannot_delete_or_move_the_kptfile() {
    let empty = "{apiVersion: config.kubernetes.io/v1, kind: ResourceList, items: []}";
    let edits: [&dyn Fn(String) -> String; 2] =
        [&|_| empty.into(), &|sent| sent.replace("path: Kptfile", "path: k.yaml")];
    for edit in edits {
        let sandbox = Sandbox::new();
        assert!(render_text(&sandbox, edit).ok().stderr.contains("warning: "));
        assert_eq!(files(&sandbox), ["Kptfile"]);
    }
}

#[test]
fn a_path_must_be_free_and_in_the_package() {
    for (path, why) in [
        ("../out.yaml", "leaves the package"),
        ("a/../../out.yaml", "leaves the package"),
        ("/out.yaml", "leaves the package"),
        ("away/out.yaml", "through a link"),
        ("dangling.yaml", "through a link"),
        (".git/config", "git's own"),
        ("ignored.yaml", "not one of the package's"),
        ("README.md", "not one of the package's"),
        ("folder", "not one of the package's"),
        ("README.md/a.yaml", "README.md/a.yaml"),
        ("new.yaml/a.yaml", "new.yaml"),
    ] {
        let sandbox = Sandbox::with(&[("pkg/a.yaml", &commented("a")), ("pkg/.krmignore", "ignored.yaml\n")]);
        sandbox.sh("mkdir out pkg/folder; cd pkg; touch ignored.yaml README.md; ln -s ../out away; ln -s ../no dangling.yaml").ok();
        render_items(&sandbox, |items| {
            items[0]["data"]["k"] = "z".into();
            items.extend([new_item("new", "new.yaml"), new_item("b", path)]);
        })
        .fails_with(&[why, "pkg/Kptfile", "mutators[0]"]);
        assert_eq!(sandbox.read("pkg/a.yaml"), commented("a"));
        assert_eq!(files(&sandbox), [".krmignore", "Kptfile", "README.md", "a.yaml", "ignored.yaml"]);
        assert!(files_under(sandbox.path().join("out")).is_empty());
    }
}

#[test]
fn a_link_out_of_the_package_is_read_but_not_written() {
    let sandbox = Sandbox::with(&[("common.yaml", &commented("a")), ("pkg/b.yaml", &commented("b"))]);
    sandbox.sh("ln -s ../common.yaml pkg/a.yaml; ln -s b.yaml pkg/also-b.yaml").ok();
    render_items(&sandbox, |items| {
        assert_eq!(items.len(), 2);
        items[1]["data"]["k"] = items[0]["data"]["k"].clone();
    })
    .ok();
    assert!(sandbox.read("pkg/b.yaml").contains("a # of b"));
    render_items(&sandbox, |items| items[0]["data"]["k"] = "z".into()).fails_with(&["a.yaml", "link"]);
    assert_eq!(sandbox.read("common.yaml"), commented("a"));
}

#[test]
fn an_encrypted_file_moves_whole_or_not_at_all() {
    let encrypted = ["a", "b"].map(|name| config_map(name, "data:\n  k: ENC[x]\nsops:\n  mac: ENC[m]\n")).join("---\n");
    let sandbox = Sandbox::with(&[("pkg/encrypted.yaml", &encrypted)]);
    let refused: [fn(&mut Vec<Value>); 4] = [
        |items| move_all(items, "encrypted.json"),
        |items| annotate(&mut items[0], "path", "other.yaml"),
        |items| annotate(&mut items[0], "index", "5"),
        |items| items.push(new_item("c", "encrypted.yaml")),
    ];
    for edit in refused {
        render_items(&sandbox, edit).fails_with(&["SOPS"]);
    }
    render_text(&sandbox, |sent| sent.replace("  data:\n", "  # New.\n  data:\n"))
        .fails_with(&["the step's `exclude`"]);
    sandbox.write("pkg/Kptfile", kptfile(&["{exec: cat none, selectors: [{name: a}]}"]));
    sandbox.write("none", "{kind: ResourceList, items: []}");
    sandbox.sh("inlay render --allow-exec --strict pkg").fails_with(&["SOPS"]);

    render_items(&sandbox, |items| move_all(items, "new.yaml")).ok();
    assert_eq!(sandbox.read("pkg/new.yaml"), encrypted);
}

#[test]
fn the_items_of_a_list_are_resources_to_eval() {
    let list = "apiVersion: v1\nkind: List\nitems:\n- {apiVersion: v1, kind: Pod, metadata: {name: a}} # gone\n\
                - {apiVersion: v1, kind: Pod, metadata: {name: b}, x: old} # kept\n";
    let sandbox = Sandbox::with(&[("list.yaml", list)]);
    sandbox.sh("inlay eval --strict --exec \"sed '/name: a,/d; s/old/new/'\" list.yaml").ok();
    assert_eq!(
        sandbox.read("list.yaml"),
        list.replace("- {apiVersion: v1, kind: Pod, metadata: {name: a}} # gone\n", "").replace("old", "new")
    );
}

#[test]
fn a_pipelines_resources_get_files() {
    let pipeline = "apiVersion: inlay.krm/v1\nkind: Pipeline\nmetadata: {name: p}\nresources: [base/a.yaml]\n";
    let sandbox =
        Sandbox::with(&[("pkg/p.yaml", pipeline), ("pkg/base/a.yaml", &commented("a")), ("pkg/.krmignore", "base\n")]);
    sandbox.write("pkg/Kptfile", kptfile(&["{image: inlay/inlay, configPath: p.yaml}"]));
    let stderr = sandbox.sh("inlay render pkg").ok().stderr;
    assert!(stderr.contains("changed 1 document in 1 file: pkg/configmap_a.yaml (new)"), "{stderr}");
    assert_eq!(
        [sandbox.read("pkg/configmap_a.yaml"), sandbox.read("pkg/base/a.yaml")],
        [commented("a"), commented("a")]
    );
}

#[test]
fn a_files_header_stays_on_top() {
    for header in ["# Licence.\n\n", "# Licence.\n---\n", "\u{feff}# Licence.\n\n"] {
        let sandbox = Sandbox::with(&[("pkg/all.yaml", &format!("{header}{}", stream(&["a", "b"])))]);
        render_items(&sandbox, |items| annotate(&mut items[0], "index", "7")).ok();
        assert_eq!(sandbox.read("pkg/all.yaml"), format!("{header}{}", stream(&["b", "a"])));
        render_items(&sandbox, |items| {
            items.insert(0, new_item("new", "all.yaml"));
            for (item, index) in items.iter_mut().zip(["0", "1", "2"]) {
                annotate(item, "index", index);
            }
        })
        .ok();
        assert_eq!(
            sandbox.read("pkg/all.yaml"),
            format!("{header}{}---\n{}", config_map("new", ""), stream(&["b", "a"]))
        );
    }
}

#[test]
fn a_kptfile_takes_no_other_resource() {
    let sandbox = Sandbox::with(&[("pkg/a.yaml", &commented("a"))]);
    for path in ["Kptfile", "sub/Kptfile"] {
        render_items(&sandbox, |items| items.push(new_item("b", path))).fails_with(&["must hold one Kptfile"]);
        render_items(&sandbox, |items| annotate(&mut items[0], "path", path)).fails_with(&["must hold one Kptfile"]);
    }
    let mut new = yaml(&kptfile(&[]));
    new["metadata"]["name"] = "sub".into();
    annotate(&mut new, "path", "sub/Kptfile");
    render_items(&sandbox, |items| items.push(new)).ok();
    assert_eq!(files(&sandbox), ["Kptfile", "a.yaml", "sub/Kptfile"]);
}

#[test]
fn a_json_file_takes_no_second_resource() {
    let json = r#"{"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "a"}}"#;
    let new = "- {apiVersion: v1, kind: Pod, metadata: {name: b, annotations: {config.kubernetes.io/path: a.json}}}";
    let sandbox = Sandbox::with(&[("p/a.json", json), ("fn.sh", &format!("sed 's|^items:|&\\\n{new}|'"))]);
    sandbox.sh("inlay eval --exec 'bash fn.sh' p").fails_with(&["p/a.json can hold only one resource"]);
    assert_eq!(sandbox.read("p/a.json"), json);
}
