//! Generated replacements, beside `kustomize build`.

use fastrand::Rng;
use serde_json::{Value, json};

use crate::generated::{Verdict, apply, error_codes, for_seeds, json_documents, judge, pick, yaml};
use crate::support::{Outcome, Sandbox, command, diff, files_under, read, run, shared};

#[test]
fn replaces_as_kustomize_does() {
    let mut files = files_under(shared("data/kube-prometheus"));
    let ends = ["-deployment.yaml", "-daemonset.yaml", "-service.yaml", "Exporter-clusterRoleBinding.yaml"];
    files.retain(|file| ends.iter().any(|end| file.to_str().unwrap().ends_with(end)));
    let stream = files.iter().map(read).collect::<Vec<_>>().join("---\n");
    let resources = json_documents(&stream);
    judge(&for_seeds(400, |seed| compare(seed, &stream, &resources)), 150);
}

fn compare(seed: u64, stream: &str, old: &[Value]) -> Verdict {
    let replacement = replacement(&mut Rng::with_seed(seed), old);
    let config = json!({"apiVersion": "inlay.krm/v1", "kind": "ApplyReplacements", "replacements": [replacement]});
    let ours = apply(&config, stream);
    let verdict = compare_with_kustomize(&replacement, &ours, stream, old);
    let Verdict::Differs(how) = verdict else { return verdict };
    if let Some(spelt_out) = with_rejects_spelt_out(&replacement, old)
        && !matches!(compare_with_kustomize(&spelt_out, &ours, stream, old), Verdict::Differs(_))
    {
        return Verdict::Stated("a `reject` entry rejects by both its kind and its labels");
    }
    Verdict::Differs(format!("seed {seed}: {replacement}\n{how}"))
}

fn compare_with_kustomize(replacement: &Value, ours: &Outcome, stream: &str, old: &[Value]) -> Verdict {
    let kustomization =
        json!({"resources": ["all.yaml"], "replacements": [replacement], "sortOptions": {"order": "fifo"}});
    let sandbox = Sandbox::with(&[("all.yaml", stream), ("kustomization.yaml", &kustomization.to_string())]);
    let theirs = run(command("kustomize").arg("build").arg(sandbox.path()), "");
    let how = match (theirs.status, ours.status) {
        (Some(1), Some(1)) => return Verdict::BothFail,
        (Some(1), Some(0))
            if theirs.stderr.contains("as a !!int") && replacement.to_string().contains("targetPort") =>
        {
            return Verdict::Stated("an int-or-string takes a name in place of a number");
        }
        (Some(0), Some(1)) if error_codes(ours) == ["invalid-field"] => {
            return Verdict::Stated("the API server refuses the result");
        }
        (Some(0), Some(1)) if error_codes(ours) == ["partial-reject"] => {
            return Verdict::Stated("only a part of a `reject` entry holds");
        }
        (Some(0), Some(0)) => match (json_documents(&theirs.stdout), json_documents(&ours.stdout)) {
            (theirs, ours) if theirs != ours => diff(&yaml(&theirs.into()), &yaml(&ours.into())),
            (_, ours) => return if ours == old { Verdict::NoChange } else { Verdict::SameChange },
        },
        _ => format!("kustomize: {}\nours: {}", theirs.stderr, ours.stderr),
    };
    if ours.stderr.contains("[inexact-match]") {
        return Verdict::Stated("kustomize also takes an item whose key only resembles the path's");
    }
    Verdict::Differs(how)
}

/// Turns a `reject` entry that has a kind and labels into one entry for each resource that has both, which
/// kustomize and Inlay read alike.
fn with_rejects_spelt_out(replacement: &Value, resources: &[Value]) -> Option<Value> {
    let entry = &replacement["targets"][0]["reject"][0];
    let labels = entry["labelSelector"].as_str()?;
    let has_both = |resource: &&Value| {
        let component = resource["metadata"]["labels"]["app.kubernetes.io/component"].as_str().unwrap();
        resource["kind"] == entry["kind"] && labels.contains(&format!("({component},"))
    };
    let by_name = |resource: &Value| json!({"kind": resource["kind"], "name": resource["metadata"]["name"]});
    let mut spelt_out = replacement.clone();
    spelt_out["targets"][0]["reject"] = resources.iter().filter(has_both).map(by_name).collect();
    Some(spelt_out)
}

fn replacement(rng: &mut Rng, resources: &[Value]) -> Value {
    let (from, to) = (pick(rng, resources), pick(rng, resources));
    let mut source = json!({"kind": from["kind"], "name": from["metadata"]["name"]});
    match rng.u8(..12) {
        0 => source["name"] = json!(""),
        1 => source["options"] = json!({"delimiter": "-", "index": rng.i8(-1..3)}),
        2..8 => source["fieldPath"] = json!(path(rng, from, false)),
        _ => {}
    }
    let mut target = json!({"select": selector(rng, to), "fieldPaths": [path(rng, to, true)], "options": {}});
    if rng.u8(..3) == 0 {
        let other = pick(rng, resources);
        target["reject"] = json!([selector(rng, other)]);
    }
    if rng.u8(..3) == 0 {
        target["options"] = json!({"delimiter": pick(rng, &["/", ":", "=", "-"]), "index": rng.i8(-1..4)});
    }
    if rng.u8(..3) == 0 {
        target["options"]["create"] = json!(true);
        let new = match to["kind"].as_str().unwrap() {
            "Service" => ["spec.ports.[name=new].appProtocol", "spec.externalIPs.0", "spec.externalIPs.1"],
            "ClusterRoleBinding" => ["subjects.1.name", "subjects.*.apiGroup", "metadata.annotations.[a.b/c]"],
            _ => [
                "spec.template.spec.containers.*.env.[name=NEW].value",
                "spec.template.spec.containers.0.command.0",
                r"spec.template.metadata.annotations.a\.b/c",
            ],
        };
        if rng.bool() {
            target["fieldPaths"] = json!([pick(rng, &new)]);
        }
    }
    match rng.u8(..8) {
        0 => json!({"sourceValue": "literal", "targets": [target]}),
        _ => json!({"source": source, "targets": [target]}),
    }
}

/// A selector that takes the resource, and maybe others.
fn selector(rng: &mut Rng, of: &Value) -> Value {
    let (kind, name) = (&of["kind"], of["metadata"]["name"].as_str().unwrap());
    let component = of["metadata"]["labels"]["app.kubernetes.io/component"].as_str().unwrap();
    match rng.u8(..8) {
        0 => json!({"kind": kind}),
        1 => json!({"name": name}),
        2 => json!({"kind": kind, "name": format!("{}.*", &name[..4])}),
        3 => json!({"kind": kind, "labelSelector": format!("app.kubernetes.io/component in ({component},x)")}),
        4 => json!({"kind": kind, "name": format!("{name}|grafana"), "version": "v1", "namespace": "monitoring"}),
        _ => json!({"kind": kind, "name": name}),
    }
}

/// A path to one of the resource's strings, now and then with a slip. It passes by numbers and
/// identity, where types and renames are stated differences.
fn path(rng: &mut Rng, resource: &Value, is_target: bool) -> String {
    loop {
        let (mut node, mut parts) = (resource, Vec::new());
        loop {
            let (part, child) = match node {
                Value::Object(map) if !map.is_empty() => {
                    let deep = ["spec", "template", "containers"].into_iter().find(|key| map.contains_key(*key));
                    let any = map.keys().nth(rng.usize(..map.len())).unwrap().as_str();
                    let key = deep.filter(|_| rng.bool()).unwrap_or(any);
                    let part =
                        if key.contains('.') && rng.bool() { format!("[{key}]") } else { key.replace('.', "\\.") };
                    (part, &map[key])
                }
                Value::Array(items) if !items.is_empty() => {
                    let index = rng.usize(..items.len());
                    let part = match (rng.u8(..8), &items[index]["name"]) {
                        (0..3, Value::String(name)) => format!("[name={name}]"),
                        (3..5, _) if is_target => "*".into(),
                        (5, _) if rng.u8(..3) == 0 => (items.len() + 1).to_string(),
                        _ => index.to_string(),
                    };
                    (part, &items[index])
                }
                _ => break,
            };
            parts.push(part);
            node = child;
        }
        let is_identity = parts.len() == 1 || (parts.len() == 2 && parts[0] == "metadata");
        if node.is_string() && !is_identity {
            return parts.join(".");
        }
    }
}
