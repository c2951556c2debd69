//! Stock kustomize, given what `inlay schema merge` prints.

use crate::support::{Sandbox, documents, shared};

#[test]
fn kustomize_merges_the_containers_of_custom_and_built_in_kinds() {
    let both = |containers: &str| {
        [("argoproj.io/v1alpha1", "Rollout"), ("apps/v1", "Deployment")]
            .map(|(version, kind)| {
                format!(
                    "apiVersion: {version}\nkind: {kind}\nmetadata:\n  name: web\n\
                     spec:\n  template:\n    spec:\n      containers: {containers}\n"
                )
            })
            .join("---\n")
    };
    let merged = &documents("[{name: web, image: 'web:2', args: [serve]}, {name: proxy, image: 'proxy:1'}]")[0];
    for file in ["rollout-crd.yaml", "rollouts-only-openapi.json"] {
        let sandbox = Sandbox::with(&[
            ("kustomization.yaml", "resources: [web.yaml]\npatches: [{path: patch.yaml}]\nopenapi: {path: all.json}\n"),
            ("web.yaml", &both("[{name: web, image: 'web:1', args: [serve]}, {name: proxy, image: 'proxy:1'}]")),
            ("patch.yaml", &both("[{name: web, image: 'web:2'}]")),
        ]);
        let schema = shared("data/argo-rollouts").join(file);
        let built = sandbox.sh(&format!("inlay schema merge '{}' > all.json && kustomize build", schema.display()));
        let built = documents(&built.ok().stdout);
        assert_eq!(built.len(), 2);
        for resource in built {
            assert_eq!(&resource["spec"]["template"]["spec"]["containers"], merged, "{file}: {:?}", resource["kind"]);
        }
    }
}
