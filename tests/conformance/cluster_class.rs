//! Cluster API's own ClusterClasses as they are: their patches in `ApplyPatches`, and `inlay cluster`.

use serde_json::{Value, json};

use crate::generated::{apply, json_documents};
use crate::support::{Sandbox, files_under, read, shared};

/// The `spec.template.spec` of each template, in the file's order.
fn patched(mut values: Value) -> [Value; 7] {
    let text = read(shared("data/cluster-api/clusterclass-quick-start.yaml"));
    let class = &json_documents(&text)[0]["spec"];
    values["builtin"] = json!({
        "controlPlane": {"version": "v1.34.0+cp"},
        "machineDeployment": {"version": "v1.33.0+md"},
        "machinePool": {"version": "v1.32.0+mp"},
    });
    let config = json!({
        "apiVersion": "inlay.krm/v1",
        "kind": "ApplyPatches",
        "strict": true,
        "variables": class["variables"],
        "patches": class["patches"],
        "values": values,
    });
    let templates = json_documents(&apply(&config, &text).ok().stdout);
    std::array::from_fn(|index| templates[index + 1]["spec"]["template"]["spec"].clone())
}

fn eviction() -> Value {
    json!({"name": "eviction-hard", "value": "nodefs.available<0%,nodefs.inodesFree<0%,imagefs.available<0%"})
}

#[test]
fn every_patch_renders_when_it_is_switched_on() {
    let [cluster, control_plane, control_machine, worker_machine, pool, worker, pool_worker] = patched(json!({
        "lbImageRepository": "example.test/lb",
        "etcdImageTag": "3.5.3-0",
        "coreDNSImageTag": "v1.8.5",
        "kubeadmControlPlaneMaxSurge": "1",
        "preLoadImages": ["a:1", "b:2"],
        "controlPlaneTaint": false,
        "externalCloudProvider": true,
        "ipv6Primary": true,
        "kubeControlPlaneLogLevel": "2",
        "kubeletLogLevel": "4",
    }));
    assert_eq!(cluster["backend"]["docker"]["loadBalancer"], json!({"imageRepository": "example.test/lb"}));
    // The first two are of one kind, so only matchResources tells them apart.
    for (machine, tag) in [(control_machine, "v1.34.0_cp"), (worker_machine, "v1.33.0_md"), (pool, "v1.32.0_mp")] {
        assert_eq!(machine["backend"]["docker"]["customImage"], format!("kindest/node:{tag}"));
        assert_eq!(machine["backend"]["docker"]["preLoadImages"], json!(["a:1", "b:2"]));
    }
    // So are these, and each argument must come just once.
    let kubelet = json!([eviction(), {"name": "cloud-provider", "value": "external"}, {"name": "v", "value": "4"}]);
    for worker in [worker, pool_worker] {
        assert_eq!(worker["joinConfiguration"]["nodeRegistration"], json!({"kubeletExtraArgs": kubelet}));
    }

    // The stray quote is in the ClusterClass's template.
    assert_eq!(control_plane["rollout"]["strategy"], json!({"rollingUpdate": {"maxSurge": "1\""}}));
    let kubeadm = &control_plane["kubeadmConfigSpec"];
    for phase in ["initConfiguration", "joinConfiguration"] {
        assert_eq!(kubeadm[phase]["nodeRegistration"], json!({"kubeletExtraArgs": kubelet, "taints": []}));
    }
    assert_eq!(kubeadm["initConfiguration"]["localAPIEndpoint"], json!({"advertiseAddress": "::"}));
    let (components, level) = (&kubeadm["clusterConfiguration"], json!({"name": "v", "value": "2"}));
    assert_eq!(components["etcd"], json!({"local": {"imageTag": "3.5.3-0"}}));
    assert_eq!(components["dns"], json!({"imageTag": "v1.8.5"}));
    assert_eq!(components["apiServer"]["extraArgs"][1], level);
    assert_eq!(components["controllerManager"], json!({"extraArgs": [level]}));
    assert_eq!(components["scheduler"], json!({"extraArgs": [level]}));
    let admission = json_documents(kubeadm["files"][0]["content"].as_str().unwrap()).remove(0);
    assert_eq!(admission["plugins"][0]["configuration"]["defaults"]["enforce"], "baseline");
}

#[test]
fn the_defaults_switch_every_condition_off() {
    let [cluster, control_plane, machine, _, _, worker, pool_worker] = patched(json!({}));
    assert_eq!(cluster["backend"]["docker"]["loadBalancer"], json!({"imageRepository": "kindest"}));
    assert_eq!(machine["backend"]["docker"]["preLoadImages"], json!([]));
    assert_eq!(control_plane["rollout"].get("strategy"), None);
    let (kubeadm, untouched) =
        (&control_plane["kubeadmConfigSpec"], json!({"nodeRegistration": {"kubeletExtraArgs": [eviction()]}}));
    assert_eq!(kubeadm["clusterConfiguration"].as_object().unwrap().keys().collect::<Vec<_>>(), ["apiServer"]);
    assert_eq!(kubeadm["initConfiguration"], untouched);
    for spec in [kubeadm, &worker, &pool_worker] {
        assert_eq!(spec["joinConfiguration"], untouched);
    }
}

#[test]
fn every_set_renders_and_has_nothing_to_expand() {
    let (mut sets, sandbox) = (0, Sandbox::new());
    for file in files_under(shared("data/cluster-api")) {
        let mut text = read(&file);
        let of_kind =
            |text: &str, kind: &str| json_documents(text).into_iter().find(|document| document["kind"] == kind);
        let Some(class) = of_kind(&text, "ClusterClass") else { continue };
        if of_kind(&text, "Cluster").is_none() {
            let workers = json!([{"class": "default-worker", "name": "a"}]);
            let topology = json!({
                "classRef": {"name": class["metadata"]["name"]},
                "version": "v1.33.1",
                "workers": {"machineDeployments": workers, "machinePools": workers},
            });
            let cluster = json!({"apiVersion": class["apiVersion"], "kind": "Cluster", "metadata": {"name": "k"}, "spec": {"topology": topology}});
            text += &format!("\n---\n{cluster}\n");
        }
        sandbox.write("set.yaml", &text);
        let crd = shared("data/cluster-api/dockermachinetemplate-crd.yaml");
        let outcome = sandbox.sh(&format!("inlay cluster render --schema '{}' set.yaml", crd.display())).ok();
        let workers = &of_kind(&text, "Cluster").unwrap()["spec"]["topology"]["workers"];
        let count: usize = workers.as_object().unwrap().values().map(|list| list.as_array().unwrap().len()).sum();
        assert_eq!(json_documents(&outcome.stdout).len(), 3 + 2 * count, "{}", file.display());
        let externals = text.matches(" external:").count();
        assert_eq!(outcome.stderr.matches("warning:").count(), externals, "{}: {}", file.display(), outcome.stderr);
        sandbox.sh("inlay cluster expand --strict --check set.yaml").ok();
        sets += 1;
    }
    assert!(sets >= 5);
}
