//! Checks builds of any kustomization and any env file, on files in memory. Nothing is fetched or run.

use std::path::Path;
use std::sync::Arc;

use crate::kustomize::{Builder, Built, Options};
use crate::system::MemoryFileSystem;
use crate::yaml::{Tree, Value};

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, labels: {app: web}}
spec:
  replicas: 1
  template:
    spec:
      containers:
      - {name: app, image: 'web:1', args: [$(V)], envFrom: [{configMapRef: {name: settings}}]}
";
const FILES: [(&str, &str); 6] = [
    ("base/kustomization.yaml", "resources: [web.yaml]\nconfigMapGenerator: [{name: settings, literals: [A=b]}]\n"),
    ("base/web.yaml", WEB),
    ("part/kustomization.yaml", "kind: Component\nnameSuffix: -part\n"),
    ("top/patch.yaml", "{apiVersion: apps/v1, kind: Deployment, metadata: {name: web}, spec: {replicas: 2}}\n"),
    ("top/service.yaml", "{apiVersion: v1, kind: Service, metadata: {name: web}, spec: {ports: [{port: 80}]}}\n"),
    ("top/a.env", "B=c\n"),
];

fn options(more: &[(&str, &[u8])]) -> Options {
    let files = FILES.iter().map(|(path, text)| (*path, text.as_bytes())).chain(more.iter().copied());
    Options::new(Arc::new(MemoryFileSystem::new(files)))
}

/// Returns the printed documents, or the codes of what stopped the build.
fn outcome(builder: &Builder, built: &Built) -> Result<Vec<String>, Vec<&'static str>> {
    let diagnostics = builder.sources().locate_all(built.diagnostics());
    match &built.resources {
        Ok(resources) => Ok(builder.print(resources).into_iter().map(|document| document.text).collect()),
        Err(_) => Err(diagnostics.iter().map(|diagnostic| diagnostic.code.name()).collect()),
    }
}

/// Checks that a kustomization gives YAML or an error, and the same with shared bases and with a history.
pub fn kustomization(data: &[u8]) {
    let options = options(&[("top/kustomization.yaml", data)]);
    let alone = Builder::for_one_build(options.clone());
    let expected = outcome(&alone, &alone.build(Path::new("top")));
    for text in expected.iter().flatten() {
        Tree::default().parse(text.clone()).unwrap_or_else(|error| panic!("{error:?} in {text:?}"));
    }
    let sharing = Builder::new(Options { keeps_history: true, ..options });
    for _ in 0..2 {
        assert_eq!(outcome(&sharing, &sharing.build(Path::new("top"))), expected);
    }
}

/// Checks that each key of an env file has the value, and the origin, of a line that spells it.
pub fn env_file(data: &[u8]) {
    let generator = b"configMapGenerator: [{name: a, envs: [a.env]}]";
    let builder = Builder::for_one_build(options(&[("top/kustomization.yaml", generator), ("top/a.env", data)]));
    let Built { resources: Ok(resources), findings } = builder.build(Path::new("top")) else { return };
    // A hazard says that kustomize drops or alters a value.
    if !findings.is_empty() {
        return;
    }
    let text = String::from_utf8_lossy(data);
    let lines: Vec<&str> = text.strip_prefix('\u{feff}').unwrap_or(&text).split('\n').map(str::trim_start).collect();
    let entries: Vec<(&str, &Value)> = resources[0].root.get("data").into_iter().flat_map(Value::entries).collect();
    assert!(entries.len() <= lines.iter().filter(|line| !line.is_empty() && !line.starts_with('#')).count());
    for (_, value) in entries {
        let line = lines[builder.sources().locate(value.origin).unwrap().line - 1];
        let spelt = line.strip_suffix('\r').unwrap_or(line).split_once('=').unwrap_or_default().1;
        assert_eq!(value.text(), Some(spelt), "{text:?}");
    }
}

#[test]
fn a_kustomization_builds_the_same_with_shared_bases() {
    let lists = ["resources: [../base, service.yaml]\n", "components: [../part]\n", "", "", "", ""];
    let steps = ["namePrefix: a-\n", "patches: [{path: patch.yaml}]\n", "images: [{name: web, newTag: '2'}]\n", "", ""];
    super::sample(kustomization, 300, &[&lists, &steps]);
}

#[test]
fn each_key_of_an_env_file_is_from_its_line() {
    let words = ["A", "b", "=", " ", "#", "\r", "\"", "1"];
    super::sample(env_file, 500, &[&words, &words, &words]);
}
