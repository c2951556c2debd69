//! `RenderCluster` and `ExpandClusterClass` as functions, and `matchResources` in `ApplyPatches`.

use super::fixture::{CLASS, HOSTS, REST, with_operations, yaml};
use crate::support::external::kptfile;
use crate::support::{Outcome, Value, call, command, documents, run};

const APPEND: &str = "{op: add, path: @/list/-, valueFrom: {variable: open}}";

fn copies(list: &Value) -> Vec<&Value> {
    let items = list["items"].as_sequence().unwrap().iter();
    items.filter(|item| !item["metadata"]["annotations"]["inlay.krm/use"].is_null()).collect()
}

#[test]
fn a_pipeline_expands_and_then_renders() {
    let items = with_operations(HOSTS, APPEND).read("class.yaml") + "---\n" + REST;
    let config = "kind: Pipeline\nsteps:
- {kind: ExpandClusterClass, maxItems: 3}
- {kind: RenderCluster, strict: true, cluster: k, values: {open: [x, '1', z]}}";
    let list = yaml(&call("inlay", &items, config).ok().stdout);
    assert_eq!((list["items"].as_sequence().unwrap().len(), copies(&list).len()), (11, 5));
    assert_eq!(copies(&list)[4]["spec"]["template"]["spec"]["list"], yaml("[x, '1', z]"));
    let refused = call("inlay", &items, "kind: RenderCluster").fails_with(&["inlay cluster expand"]);
    assert!(copies(&yaml(&refused.stdout)).is_empty());
}

#[test]
fn under_kpt_the_copies_are_local_files_that_a_second_run_replaces() {
    let placed = |text: &str, file: &str| {
        let annotations = format!("\nmetadata: {{annotations: {{internal.config.kubernetes.io/path: {file}}}, name:");
        text.replace("\nmetadata: {name:", &annotations)
    };
    let operation =
        "{op: add, path: @/list/-, valueFrom: {template: '{{ .builtin.cluster.metadata.annotations | empty }}'}}";
    let class = with_operations(HOSTS, operation).read("class.yaml");
    let items = placed(&class, "class.yaml") + "---\n" + &placed(REST, "east/rest.yaml");
    let first = call("inlay", &items, "kind: RenderCluster").ok().stdout;
    let second = yaml(&run(&mut command("inlay"), &first).ok().stdout);
    assert_eq!(second["items"], yaml(&first)["items"]);
    assert_eq!(copies(&second)[4]["spec"]["template"]["spec"]["list"], yaml("[true]"));
    let annotations = &copies(&second)[1]["metadata"]["annotations"];
    assert_eq!(annotations["internal.config.kubernetes.io/path"], "east/rendered/k/controlPlane.yaml");
    assert_eq!(annotations["config.kubernetes.io/local-config"], "true");
}

#[test]
fn a_copy_is_never_printed_or_deployed_beside_its_template() {
    let sandbox = with_operations(HOSTS, "{op: add, path: @/list/-, value: new}");
    sandbox.write("config", "kind: RenderCluster\n");
    let items = sandbox.read("class.yaml") + "---\n" + REST;
    for command in
        ["inlay apply -c config --stdout .", "(cat class.yaml; echo ---; cat rest.yaml) | inlay apply -c config"]
    {
        assert_eq!(documents(&sandbox.sh(command).ok().stdout), documents(&items));
    }
    let list = yaml(&call("inlay", &items, "kind: RenderCluster").ok().stdout);
    let local =
        copies(&list).into_iter().map(|copy| &copy["metadata"]["annotations"]["config.kubernetes.io/local-config"]);
    assert_eq!(Vec::from_iter(local), ["true"; 5]);
}

fn patch_hosts(items: &str, selector: &str) -> Outcome {
    let definition = format!("{{selector: {selector}, jsonPatches: [{{op: add, path: /spec/a, value: b}}]}}");
    call("apply-patches", items, &format!("kind: ApplyPatches\npatches: [{{definitions: [{definition}]}}]"))
}

#[test]
fn apply_patches_refuses_a_template_that_another_role_shares() {
    let items = with_operations(HOSTS, APPEND).read("class.yaml") + "---\n" + REST;
    patch_hosts(&items, HOSTS).fails_with(&["would also reach \"controlPlane\"", "select them all"]);
    assert_eq!(patch_hosts(&items, &HOSTS.replace("{machine", "{controlPlane: true, machine")).ok().stderr, "");
}

#[test]
fn without_a_class_apply_patches_refuses_to_choose_among_templates() {
    let items =
        format!("{REST}---\napiVersion: i.test/v1\nkind: HostTemplate\nmetadata: {{name: other}}\nspec: {{}}\n");
    let patched = |outcome: Outcome| {
        let list = yaml(&outcome.ok().stdout);
        list["items"].as_sequence().unwrap().iter().filter(|item| item["spec"]["a"] == "b").count()
    };
    patch_hosts(&items, HOSTS).fails_with(&["cannot choose among \"host\" and \"other\"", "add the ClusterClass"]);
    assert_eq!(patched(patch_hosts(&items, "{apiVersion: i.test/v1, kind: HostTemplate}")), 2);
    let class = CLASS.replace("name: host}}", "name: other}}");
    assert_eq!(patched(patch_hosts(&format!("{class}---\n{items}"), HOSTS)), 1);
}

#[test]
fn inlay_render_puts_the_copies_where_kpt_does_and_does_not_pile_them_up() {
    let sandbox = with_operations(HOSTS, "{op: add, path: @/list/-, value: new}");
    sandbox.write("Kptfile", kptfile(&["{image: inlay, configPath: config.yaml}"]));
    sandbox.write("config.yaml", "apiVersion: inlay.krm/v1\nkind: RenderCluster\nmetadata: {name: r}\n");
    sandbox.sh("inlay render --image-pull-policy Never && inlay render --image-pull-policy Never --check").ok();
    sandbox.sh("sed s/new/newer/ class.yaml > new && mv new class.yaml && inlay render --image-pull-policy Never").ok();
    let copies = documents(&sandbox.read("rendered/k/machineDeployments/web/infrastructure.yaml"));
    assert_eq!((copies.len(), &copies[0]["spec"]["template"]["spec"]["list"]), (1, &yaml("[newer]")));
}
