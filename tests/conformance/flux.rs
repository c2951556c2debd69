//! Flux targets beside the flux command, which needs no cluster for a dry run or for `envsubst`.

use serde_json::{Value, json};

use crate::generated::{Verdict, for_seeds, json_documents, judge, pick};
use crate::support::{Outcome, Sandbox, command, diff, run, shared};

fn flux(sandbox: &Sandbox, arguments: &[&str], variables: &[(&str, &str)], stdin: &str) -> Outcome {
    let mut flux = command("flux");
    run(
        flux.args(arguments).env("KUBECONFIG", "/dev/null").envs(variables.iter().copied()).current_dir(sandbox.path()),
        stdin,
    )
}

/// Builds an object with the flux command, which writes into the folder while it runs.
fn dry_run(sandbox: &Sandbox, object: &Value, folder: &str) -> Vec<Value> {
    sandbox.write("object.json", object.to_string());
    let [name, namespace] = ["name", "namespace"].map(|key| object["metadata"][key].as_str().unwrap());
    let arguments = [
        "build",
        "kustomization",
        name,
        "-n",
        namespace,
        "--path",
        folder,
        "--kustomization-file",
        "object.json",
        "--dry-run",
    ];
    json_documents(&flux(sandbox, &arguments, &[], "").ok().stdout)
}

fn is_flux_kustomization(resource: &Value) -> bool {
    resource["apiVersion"] == "kustomize.toolkit.fluxcd.io/v1" && resource["kind"] == "Kustomization"
}

/// Follows a cluster's objects through the flux command's own output, and compares each target. Returns their names.
fn compare_cluster(
    repository: &str,
    cluster: &str,
    files: &[&str],
    folder_of: impl Fn(&Value) -> String,
) -> Vec<String> {
    let sandbox = Sandbox::new();
    let original = shared(&format!("kustomizations/{repository}"));
    sandbox.copy(&original, "");
    let mut pending: Vec<Value> =
        files.iter().flat_map(|file| json_documents(&sandbox.read(format!("{cluster}/{file}")))).collect();
    let mut names = Vec::new();
    while let Some(object) = pending.pop() {
        let [namespace, name] = ["namespace", "name"].map(|key| object["metadata"][key].as_str().unwrap());
        let name = format!("{cluster}:{namespace}/{name}");
        let theirs = dry_run(&sandbox, &object, &folder_of(&object));
        let ours = run(command("inlay").args(["build", &name]).current_dir(&original), "");
        let [ours, expected] =
            [json_documents(&ours.ok().stdout), theirs.clone()].map(|all| format!("{:#}", json!(all)));
        assert!(ours == expected, "{name}:\n{}", diff(&expected, &ours));
        pending.extend(theirs.into_iter().filter(is_flux_kustomization));
        names.push(name);
    }
    names.sort();
    let listed = run(command("inlay").args(["list", cluster]).current_dir(&original), "").ok().stdout;
    assert_eq!(listed.lines().filter(|name| name.contains(':')).collect::<Vec<_>>(), names);
    names
}

fn path_of(object: &Value) -> String {
    object["spec"]["path"].as_str().unwrap().into()
}

#[test]
fn each_target_of_home_ops_has_the_data_of_a_dry_run() {
    assert!(compare_cluster("home-ops", "kubernetes/flux/cluster", &["ks.yaml"], path_of).len() > 70);
}

#[test]
fn each_target_of_the_flux_example_has_the_data_of_a_dry_run() {
    // The flux command knows no artifacts. Here each is a copy of the folder of its name.
    let folder_of =
        |object: &Value| format!("{}/{}", object["spec"]["sourceRef"]["name"].as_str().unwrap(), path_of(object));
    for cluster in ["clusters/staging", "clusters/production"] {
        assert_eq!(compare_cluster("flux-example", cluster, &["apps.yaml", "infrastructure.yaml"], folder_of).len(), 3);
    }
}

const VARIABLES: [(&str, &str); 5] = [("V", "abcabc"), ("P", "a/b.C/d"), ("E", ""), ("N", "-2"), ("TWO", "2")];

/// Returns an expression that is usually well formed.
fn expression(rng: &mut fastrand::Rng, depth: usize) -> String {
    const WORDS: [&str; 22] = [
        "a", "b", "c", "bc", "*", "*", "?", "/", ".", "1", "2", "9", "-", " ", ":", "[a-b]", "[^a]", "\\/", "\\\\",
        "$$", "$", "#",
    ];
    const OPERATORS: [&str; 22] = [
        "", "", ":=", ":-", "=", ":+", ":?", ":", ":", "^", "^^", ",", ",,", "#", "##", "%", "%%", "/", "//", "/#",
        "/%", "-",
    ];
    let argument = |rng: &mut fastrand::Rng| match rng.usize(..6) {
        0 if depth < 2 => expression(rng, depth + 1),
        _ => (0..rng.usize(1..3)).map(|_| *pick(rng, &WORDS)).collect(),
    };
    let (name, operator) = (pick(rng, &["V", "V", "P", "P", "E", "N", "TWO", "UNSET", "#V"]), *pick(rng, &OPERATORS));
    let arguments = match operator {
        "" | "^" | "^^" | "," | ",," => String::new(),
        ":" => pick(rng, &["1", "0:2", "3:9", "9", "${N}", "${TWO}:${TWO}", "x", " -1", "1::2", "1:"]).to_string(),
        "/" | "//" | "/#" | "/%" if rng.usize(..4) == 0 => argument(rng) + "/",
        "/" | "//" | "/#" | "/%" => format!("{}/{}", argument(rng), argument(rng)),
        _ => argument(rng),
    };
    format!("${{{name}{operator}{arguments}}}")
}

fn compare_substitution(seed: u64) -> Verdict {
    let rng = &mut fastrand::Rng::with_seed(seed);
    let parts = (0..rng.usize(1..4)).map(|_| expression(rng, 0) + *pick(rng, &["", " ", "$", "$$", "$V", "\\", "}"]));
    let text = format!("<{}>", parts.collect::<String>());
    // The text is in a block, where YAML's own rules change nothing. No `}` or `/` follows it in the printed resource.
    let map =
        json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"k": format!("{text}\n")}});
    let substitute: Value = VARIABLES.into_iter().collect();
    let spec = json!({"sourceRef": {"kind": "GitRepository", "name": "flux-system"}, "path": "./app", "postBuild": {"substitute": substitute}});
    let metadata = json!({"name": "app", "namespace": "flux-system"});
    let object = json!({"apiVersion": "kustomize.toolkit.fluxcd.io/v1", "kind": "Kustomization", "metadata": metadata, "spec": spec});
    let sandbox = Sandbox::with(&[("app/map.yaml", &map.to_string()), ("cluster/app.yaml", &object.to_string())]);
    let is_strict = rng.bool();
    let theirs = flux(&sandbox, &["envsubst", &format!("--strict={is_strict}")], &VARIABLES, &format!("{text}\n"));
    let allowed: &[&str] = if is_strict { &[] } else { &["--allow", "undefined-variable"] };
    let ours = run(command("inlay").args(["build", ":app"]).args(allowed).current_dir(sandbox.path()), "");
    match (theirs.status, ours.status) {
        (Some(0), Some(0)) if json_documents(&ours.stdout)[0]["data"]["k"] == theirs.stdout => Verdict::SameChange,
        (Some(1 | 2), Some(1)) => Verdict::BothFail,
        _ => Verdict::Differs(format!(
            "{text}\nflux: {}{}ours: {}{}",
            theirs.stdout, theirs.stderr, ours.stdout, ours.stderr
        )),
    }
}

#[test]
fn substitutes_as_flux_envsubst_does() {
    let count = std::env::var("INLAY_CASES").map_or(600, |text| text.parse().unwrap());
    judge(&for_seeds(count, compare_substitution), count as usize / 3);
}
