//! The commands in the files that we ship for Argo CD and pre-commit, without those hosts.

use crate::support::{Sandbox, documents, project, read};

fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&project().join("examples/shop/manifests"), "");
    sandbox.write("inlay.yaml", read(project().join("examples/shop/config/setters.yaml")));
    sandbox
}

#[test]
fn the_argo_cd_plugin_prints_only_manifests_and_writes_nothing() {
    let plugin = &documents(&read(project().join("integrations/argocd/plugin.yaml")))[0];
    let words = plugin["spec"]["generate"]["command"].as_sequence().unwrap().iter();
    let command = words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ");
    let sandbox = shop();
    let before = sandbox.read("deployment.yaml");
    assert!(sandbox.path().join(plugin["spec"]["discover"]["fileName"].as_str().unwrap()).exists());
    assert_eq!(sandbox.sh(&command).ok().stdout, before.replace("web:1.4", "web:1.5"));
    assert_eq!(sandbox.read("deployment.yaml"), before);
}

#[test]
fn the_checking_hook_fails_until_the_fixing_hook_has_run() {
    let hooks = &documents(&read(project().join(".pre-commit-hooks.yaml")))[0];
    let [fix, check] = [0, 1].map(|index| format!("{} -c inlay.yaml .", hooks[index]["entry"].as_str().unwrap()));
    let sandbox = shop();
    assert!(sandbox.sh(&check).fails_with(&["would change"]).stdout.contains("shop/web:1.5"));
    sandbox.sh(&fix).ok();
    assert_eq!(sandbox.sh(&check).ok().stdout, "");
}
