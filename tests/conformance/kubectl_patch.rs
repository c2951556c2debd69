//! Generated strategic merge patches, beside `kubectl patch --local`.

use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::generated::{Verdict, apply, error_codes, for_seeds, json_documents, judge, pick, yaml};
use crate::support::{command, diff, files_under, read, run, shared};

#[test]
fn merges_as_kubectl_does() {
    let mut files = files_under(shared("data/kube-prometheus"));
    files.retain(|file| ["deployment.yaml", "daemonset.yaml"].iter().any(|end| file.to_str().unwrap().ends_with(end)));
    assert_eq!(files.len(), 6);
    let verdicts = for_seeds(540, |seed| {
        // None of them has a list that merges as a set.
        let text = read(&files[seed as usize % files.len()]).replacen(
            "\nmetadata:\n",
            "\nmetadata:\n  finalizers: [a, b, c]\n",
            1,
        );
        compare(seed, &text)
    });
    judge(&verdicts, 500);
}

fn compare(seed: u64, text: &str) -> Verdict {
    let old = json_documents(text).remove(0);
    let patch = Generator(Rng::with_seed(seed)).workload(&old);
    let arguments = ["patch", "--local", "-f", "-", "-o", "json", "-p", &patch.to_string()];
    let theirs = run(command("kubectl").args(arguments).env("KUBECONFIG", "/dev/null"), text);
    let patches = json!([{"target": {}, "patch": patch}]);
    let ours = apply(&json!({"apiVersion": "inlay.krm/v1", "kind": "ApplyPatches", "patches": patches}), text);
    match (theirs.status, ours.status) {
        (Some(1), Some(1)) => Verdict::BothFail,
        // `--local` asks no API server, so kubectl also writes a request of "no" CPUs, or a container with no image.
        (Some(0), Some(1))
            if error_codes(&ours) == ["invalid-field"] && has_invalid_container(&json_documents(&theirs.stdout)[0]) =>
        {
            Verdict::Stated("the API server refuses the result")
        }
        (Some(0), Some(0)) => {
            let (mut theirs, ours) = (json_documents(&theirs.stdout).remove(0), json_documents(&ours.stdout).remove(0));
            drop_deleted_mappings(&mut theirs, &patch);
            drop_nulls(&mut theirs);
            match theirs == ours {
                true if ours == old => Verdict::NoChange,
                true => Verdict::SameChange,
                false => Verdict::Differs(format!("seed {seed}: {patch}\n{}", diff(&yaml(&theirs), &yaml(&ours)))),
            }
        }
        _ => Verdict::Differs(format!("seed {seed}: {patch}\nkubectl: {}\nours: {}", theirs.stderr, ours.stderr)),
    }
}

fn has_invalid_container(workload: &Value) -> bool {
    let mut containers = workload["spec"]["template"]["spec"]["containers"].as_array().into_iter().flatten();
    containers.any(|container| container["image"].as_str().is_none_or(str::is_empty) || has_bad_quantity(container))
}

fn has_bad_quantity(container: &Value) -> bool {
    let amounts = ["requests", "limits"].map(|key| &container["resources"][key]);
    let mut texts = amounts.into_iter().filter_map(Value::as_object).flat_map(Map::values).filter_map(Value::as_str);
    texts.any(|text| !text.starts_with(|c: char| c.is_ascii_digit()))
}

/// `$patch: delete` leaves `{}` in Kubernetes, where we remove the key as kustomize does.
fn drop_deleted_mappings(result: &mut Value, patch: &Value) {
    match (result, patch) {
        (Value::Object(result), Value::Object(patch)) => {
            result
                .retain(|key, value| *value != json!({}) || patch.get(key).is_none_or(|own| own["$patch"] != "delete"));
            result.iter_mut().for_each(|(key, value)| drop_deleted_mappings(value, patch.get(key).unwrap_or_default()));
        }
        (Value::Array(result), Value::Array(patch)) => {
            for item in result {
                let own = patch.iter().find(|entry| entry["name"] == item["name"]);
                drop_deleted_mappings(item, own.unwrap_or_default());
            }
        }
        _ => {}
    }
}

/// Kubernetes leaves the nulls of a list's new entry in it, where we let no directive through.
fn drop_nulls(result: &mut Value) {
    if let Value::Object(map) = result {
        map.retain(|_, value| !value.is_null());
        map.values_mut().for_each(drop_nulls);
    }
    result.as_array_mut().into_iter().flatten().for_each(drop_nulls);
}

fn merge_key(list: &str) -> Option<&'static str> {
    match list {
        "containers" | "env" | "volumes" => Some("name"),
        "ports" => Some("containerPort"),
        "volumeMounts" => Some("mountPath"),
        _ => None,
    }
}

struct Generator(Rng);

impl Generator {
    fn one_in(&mut self, odds: u8) -> bool {
        self.0.u8(..odds) == 0
    }

    fn workload(&mut self, old: &Value) -> Value {
        let mut metadata = json!({"labels": self.mapping(old["metadata"]["labels"].as_object().unwrap(), None)});
        match self.0.u8(..6) {
            0 => metadata["finalizers"] = json!([pick(&mut self.0, &["c", "d"]), pick(&mut self.0, &["a", "e"])]),
            1 => metadata["$deleteFromPrimitiveList/finalizers"] = json!([pick(&mut self.0, &["a", "b", "z"])]),
            2 => {
                let mut order = ["a", "b", "c", "d"];
                self.0.shuffle(&mut order);
                metadata["finalizers"] = json!(["d"]);
                metadata["$setElementOrder/finalizers"] = json!(order);
            }
            _ => {}
        }
        let spec = self.mapping(old["spec"]["template"]["spec"].as_object().unwrap(), None);
        json!({"metadata": metadata, "spec": {"template": {"spec": spec}}})
    }

    /// `key` is the merge key, if the mapping is an entry of a list.
    fn mapping(&mut self, old: &Map<String, Value>, key: Option<&str>) -> Value {
        let mut patch = json!({});
        for (name, value) in old {
            match (value, merge_key(name)) {
                _ if key == Some(name) => patch[name] = value.clone(),
                // A second key of its list, so a stated difference.
                _ if name == "protocol" => {}
                _ if self.one_in(25) => patch[name] = Value::Null,
                (Value::Array(items), Some(key)) if !self.one_in(4) => self.keyed_list(&mut patch, name, key, items),
                (_, None) if self.one_in(3) => patch[name] = self.value(value),
                _ => {}
            }
        }
        if old.contains_key("image") && !old.contains_key("env") && self.one_in(3) {
            patch["env"] = json!([self.new_entry("env", 0), {"name": "gone", "$patch": "delete"}]);
        }
        if self.one_in(8) {
            patch["absent"] = Value::Null;
        }
        patch
    }

    fn value(&mut self, old: &Value) -> Value {
        match old {
            Value::Object(old) => match self.0.u8(..8) {
                0 => json!({"$patch": "delete"}),
                1 => old.clone().into_iter().skip(1).chain([("$patch".into(), json!("replace"))]).collect(),
                2 => json!({"$retainKeys": old.keys().skip(1).collect::<Vec<_>>()}),
                _ => self.mapping(old, None),
            },
            Value::Array(old) => old.iter().rev().filter(|_| self.0.bool()).cloned().collect(),
            Value::Bool(old) => json!(!old),
            Value::Number(_) => json!(self.0.u16(1..)),
            _ => json!(pick(&mut self.0, &["new", "007", "no", "1.10", "", "a: b", "two\nlines\n", "null"])),
        }
    }

    fn keyed_list(&mut self, patch: &mut Value, name: &str, key: &str, old: &[Value]) {
        let mut entries: Vec<Value> = (0..self.0.u8(..3)).map(|number| self.new_entry(name, number)).collect();
        if self.one_in(12) {
            entries.extend([old[0].clone(), json!({"$patch": "replace"})]);
            patch[name] = entries.into();
            return;
        }
        let mut untouched = Vec::new();
        for item in old {
            match self.0.u8(..6) {
                0 => entries.push(json!({key: item[key], "$patch": "delete"})),
                1 if name == "volumes" => {
                    entries.push(json!({key: item[key], "$retainKeys": [key, "nfs"], "nfs": {"path": "/"}}));
                }
                1..4 => entries.push(self.mapping(item.as_object().unwrap(), Some(key))),
                _ => untouched.push(json!({key: item[key]})),
            }
        }
        self.0.shuffle(&mut entries);
        if self.one_in(3) {
            let kept = entries.iter().filter(|entry| entry["$patch"] != "delete");
            let mut order: Vec<Value> = kept.map(|entry| json!({key: entry[key]})).collect();
            for entry in untouched {
                if self.0.bool() {
                    order.insert(self.0.usize(..=order.len()), entry);
                }
            }
            if !order.is_empty() {
                patch[format!("$setElementOrder/{name}")] = order.into();
            }
        } else if self.one_in(60) {
            entries.push(json!({"keyless": true}));
        }
        if !entries.is_empty() {
            patch[name] = entries.into();
        }
    }

    fn new_entry(&mut self, list: &str, number: u8) -> Value {
        let name = format!("new-{number}");
        match list {
            "containers" => json!({"name": name, "image": "a:1", "args": ["-v"], "command": null}),
            "env" => json!({"name": name, "value": self.value(&Value::Null)}),
            "volumes" => json!({"name": name, "emptyDir": {}}),
            "ports" => json!({"containerPort": 100 + number}),
            _ => json!({"name": name, "mountPath": format!("/{name}")}),
        }
    }
}
