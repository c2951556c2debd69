//! kustomize's and the catalog's configs against `kustomize build`, on seeded cases.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::generated::{Verdict, for_seeds, json_documents, judge, pick, yaml};
use crate::support::{Sandbox, call, documents};

const NAMES: [&str; 7] = ["web", "web-proxy", "shop/web", "a.b/web", "axb/web", "localhost:5000/web", "localhost"];

fn image(rng: &mut Rng) -> String {
    let tag = pick(rng, &["", ":1", ":1.20", ":5000", ":{STAMP}", ":${TAG}"]);
    let digest = if rng.u8(..4) == 0 { format!("@sha256:{}", "a".repeat(64)) } else { String::new() };
    format!("{}{tag}{digest}", pick(rng, &NAMES))
}

fn pod(rng: &mut Rng) -> Value {
    let mut list = || json!([{"name": "a", "image": image(rng)}, {"name": "b", "image": image(rng)}, {"name": "c"}]);
    let mut pod = json!({"containers": list(), "initContainers": list(), "ephemeralContainers": list()});
    pod["volumes"] = json!([{"name": "v", "image": {"reference": image(rng)}}, {"name": "w", "emptyDir": {}}]);
    pod
}

fn resources(rng: &mut Rng) -> String {
    let specs = [
        ("v1", "Pod", pod(rng)),
        ("apps/v1", "Deployment", json!({"template": {"spec": pod(rng)}})),
        ("batch/v1", "CronJob", json!({"jobTemplate": {"spec": {"template": {"spec": pod(rng)}}}})),
        ("apiextensions.k8s.io/v1", "CustomResourceDefinition", pod(rng)),
        (
            "example.test/v1",
            "Thing",
            json!({"image": image(rng), "steps": [{"image": image(rng), "pod": pod(rng)}], "a/b": image(rng), "text": yaml(&pod(rng))}),
        ),
    ];
    let resource =
        |(version, kind, spec)| json!({"apiVersion": version, "kind": kind, "metadata": {"name": "a"}, "spec": spec});
    specs.map(|spec| yaml(&resource(spec))).join("---\n")
}

fn entry(rng: &mut Rng) -> Value {
    let names = [&NAMES[..], &["web:1", ".*/web", "web.*", "(web|localhost)", "nowhere"]].concat();
    let mut entry = json!({"name": pick(rng, &names)});
    let digest = format!("sha256:{}", "b".repeat(64));
    let values: [(&str, &[&str]); 3] =
        [("newName", &["new", "host:443/new"]), ("newTag", &["2", "2.10", "true"]), ("digest", &[&digest])];
    let given = rng.usize(1..8);
    for (_, (key, choices)) in values.into_iter().enumerate().filter(|(at, _)| given >> at & 1 == 1) {
        entry[key] = json!(pick(rng, choices));
    }
    entry
}

fn field_specs(rng: &mut Rng) -> Value {
    let path =
        pick(rng, &["spec/image", "spec/steps[]/image", "spec/steps/image", r"spec/a\/b", "spec/steps", "spec/no"]);
    let mut spec =
        pick(rng, &[json!({}), json!({"kind": "Thing"}), json!({"group": "example.test", "version": "v2"})]).clone();
    spec["path"] = json!(path);
    json!([spec, {"path": "spec/volumes[]/image/reference"}, {"path": "spec/template/spec/volumes[]/image/reference"}])
}

fn case(seed: u64) -> Verdict {
    let rng = &mut Rng::with_seed(seed);
    let (resources, entry, specs) = (resources(rng), entry(rng), field_specs(rng));
    // The catalog's config takes a tag or a digest, but not both.
    let mut by_catalog = entry.clone();
    if entry.get("digest").is_some() {
        by_catalog.as_object_mut().unwrap().remove("newTag");
    }
    let transformer = |entry: &Value| json!({"apiVersion": "builtin", "kind": "ImageTagTransformer", "metadata": {"name": "a"}, "imageTag": entry, "fieldSpecs": specs});
    let (ours, theirs) = match seed % 4 {
        0 => (json!({"kind": "ImageTagTransformer", "imageTag": entry}), json!({"images": [entry]})),
        1 => (json!({"kind": "ConfigMap", "data": by_catalog}), json!({"images": [by_catalog]})),
        2 => (transformer(&entry), json!({"transformers": [yaml(&transformer(&entry))]})),
        _ => (
            json!({"kind": "SetImage", "image": by_catalog, "additionalImageFields": [specs[0]]}),
            json!({"transformers": [yaml(&transformer(&by_catalog))]}),
        ),
    };
    let kustomization = format!("resources: [all.yaml]\nsortOptions: {{order: fifo}}\n{}", yaml(&theirs));
    let built =
        Sandbox::with(&[("kustomization.yaml", &kustomization), ("all.yaml", &resources)]).sh("kustomize build");
    let edited = call("set-image", &resources, &yaml(&ours));
    if built.status != Some(0) && edited.status == Some(1) {
        return Verdict::BothFail;
    }
    let items = serde_json::to_value(&documents(&edited.stdout)[0]["items"]).unwrap();
    match json_documents(&built.stdout) {
        expected if edited.status != Some(0) || items != json!(expected) => {
            Verdict::Differs(format!("seed {seed}: {ours}\n{}{}", built.stderr, edited.stderr))
        }
        expected if expected == json_documents(&resources) => Verdict::NoChange,
        _ => Verdict::SameChange,
    }
}

#[test]
fn agrees_with_kustomize_build() {
    judge(&for_seeds(240, case), 150);
}
