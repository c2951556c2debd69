use super::fixture::{HOSTS, REST, with_operations, yaml};
use crate::support::{Value, call, command, run};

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
fn apply_patches_warns_of_a_template_that_another_role_shares() {
    let items = with_operations(HOSTS, APPEND).read("class.yaml") + "---\n" + REST;
    let stderr = |selector: &str| {
        let definition = format!("{{selector: {selector}, jsonPatches: [{{op: add, path: /spec/a, value: b}}]}}");
        call("apply-patches", &items, &format!("kind: ApplyPatches\npatches: [{{definitions: [{definition}]}}]"))
            .ok()
            .stderr
    };
    let warning = stderr(HOSTS);
    assert!(
        warning.starts_with("warning: the patch also reaches \"controlPlane\"")
            && warning.contains("inlay cluster render")
    );
    assert_eq!(stderr(&HOSTS.replace("{machine", "{controlPlane: true, machine")), "");
}
