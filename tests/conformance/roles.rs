//! Labelling all of a real GitOps repository changes what kustomize builds by that label alone.

use std::path::Path;

use crate::support::{Sandbox, Value, documents, files_under, read, shared};

const LABEL_ALL: &str = "\
kind: ApplyPatches
patches:
- target: {name: .*}
  patch: [{op: add, path: /metadata/labels/team, value: shop, createParents: true}]
";

/// Whether the kustomization in a folder, or any that it builds on, names a remote base.
fn is_local(folder: &Path) -> bool {
    let kustomization = documents(&read(folder.join("kustomization.yaml"))).remove(0);
    let names = ["resources", "bases", "components"].into_iter().filter_map(|key| kustomization[key].as_sequence());
    names
        .flatten()
        .map(|name| folder.join(name.as_str().unwrap()))
        .all(|path| path.is_file() || (path.is_dir() && is_local(&path)))
}

#[test]
fn each_build_gains_the_label_and_nothing_else() {
    let sandbox = Sandbox::with(&[("label.yaml", LABEL_ALL)]);
    sandbox.copy(&shared("data/flux-example"), "repository");
    let files = files_under(sandbox.path().join("repository"));
    let folders = files.iter().filter(|file| file.ends_with("kustomization.yaml")).filter_map(|file| file.parent());
    let build = |folder: &Path| {
        let outcome = sandbox.sh(&format!("kustomize build '{}'", folder.display()));
        (outcome.status == Some(0)).then(|| documents(&outcome.stdout))
    };
    let built: Vec<_> =
        folders.filter(|folder| is_local(folder)).filter_map(|folder| Some((folder, build(folder)?))).collect();
    assert!(built.len() >= 3, "{built:?}");
    sandbox.sh("inlay apply --strict -c label.yaml repository").ok();
    for (folder, mut expected) in built {
        for resource in &mut expected {
            resource["metadata"]["labels"]["team"] = Value::from("shop");
        }
        assert_eq!(build(folder), Some(expected), "{}", folder.display());
    }
}
