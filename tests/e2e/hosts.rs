//! The files that we ship for other hosts: under real pre-commit and Helm, and Argo CD's command alone.

use crate::support::{Sandbox, documents, project, read};

fn shop() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy(&project().join("examples/shop/manifests"), "");
    sandbox.write("inlay.yaml", read(project().join("examples/shop/config/setters.yaml")));
    sandbox
}

#[test]
fn the_argo_cd_plugin_builds_a_kustomization_with_its_parameters_and_writes_nothing() {
    let plugin = &documents(&read(project().join("integrations/argocd/plugin.yaml")))[0];
    let words = plugin["spec"]["generate"]["command"].as_sequence().unwrap().iter();
    let command = words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" ");
    let sandbox = shop();
    let before = sandbox.read("deployment.yaml");
    assert!(sandbox.path().join(plugin["spec"]["discover"]["fileName"].as_str().unwrap()).exists());
    let built = sandbox.sh("kustomize build .").ok().stdout.replace("replicas: 2", "replicas: 3");
    assert_eq!(sandbox.sh(&command).ok().stdout, built.replace("web:1.4", "web:1.5"));
    let parameters = r#"ARGOCD_APP_PARAMETERS='[{"name": "set", "map": {"tag": "2"}}]'"#;
    assert_eq!(sandbox.sh(&format!("{parameters} {command}")).ok().stdout, built.replace("web:1.4", "web:2"));
    assert_eq!(sandbox.read("deployment.yaml"), before);
}

#[test]
fn the_hints_for_a_folder_that_cannot_be_printed_work() {
    let deployment = read(project().join("examples/shop/manifests/deployment.yaml"));
    let chart = Sandbox::with(&[
        ("Chart.yaml", "apiVersion: v2\nname: c\nversion: 1.0.0\n"),
        ("templates/deployment.yaml", &deployment),
    ]);
    for sandbox in [shop(), chart] {
        sandbox
            .write("c.yaml", "kind: ApplyPatches\npatches: [{target: {name: web}, patch: {spec: {paused: true}}}]\n");
        let stderr = sandbox.sh("inlay apply -c c.yaml --stdout .").fails_with(&["hint:"]).stderr;
        let command = stderr.split('`').find(|part| part.ends_with("CONFIG")).unwrap();
        let printed = sandbox.sh(&command.replace("CONFIG", "c.yaml").replace("CHART", ".")).ok().stdout;
        assert_eq!(documents(&printed)[0]["spec"]["paused"], true);
    }
}

const RUN_HOOKS: &str = "cd work; git add .; PRE_COMMIT_HOME=$PWD/../cache pre-commit run >&2";

/// Has `.pre-commit-config.yaml` in the work tree `work` take one hook from our list.
fn with_hook(id: &str, args: &str) -> Sandbox {
    let sandbox = Sandbox::with(&[("hooks/.pre-commit-hooks.yaml", &read(project().join(".pre-commit-hooks.yaml")))]);
    let commit = "git init -q; git add .; git -c user.name=t -c user.email=t@example.test commit -qm t";
    let revision = sandbox.sh(&format!("cd hooks; {commit}; git rev-parse HEAD")).ok().stdout;
    // `system` takes the binary under test, where `rust` would build another.
    let hook = format!("{{id: {id}, language: system, args: [{args}]}}");
    let repository = format!("repo: {:?}, rev: {:?}", sandbox.path().join("hooks"), revision.trim());
    sandbox.write("work/.pre-commit-config.yaml", format!("repos: [{{{repository}, hooks: [{hook}]}}]\n"));
    sandbox.sh(&format!("cd work; {commit}")).ok();
    sandbox
}

#[test]
fn pre_commit_runs_the_hooks_for_each_kind_of_file_that_is_read() {
    const OLD: &str = "tag: old # kpt-set: ${tag}\n";
    const ARGS: &str = "--set, tag=new, deploy";
    for name in ["Kptfile", "Kustomization", "a.yaml", "A.YML"].map(|name| format!("work/deploy/{name}")) {
        let checking = with_hook("inlay-check", ARGS);
        checking.write(&name, OLD);
        checking.sh(RUN_HOOKS).fails_with(&["+tag: new"]);
        assert_eq!(checking.read(&name), OLD);

        let fixing = with_hook("inlay", ARGS);
        fixing.write(&name, OLD);
        fixing.sh(RUN_HOOKS).fails_with(&["files were modified by this hook"]);
        assert_eq!(fixing.read(&name), OLD.replace("old", "new"));
        assert!(fixing.sh(RUN_HOOKS).ok().stderr.contains("Passed"));
    }
    let other = with_hook("inlay", ARGS);
    other.write("work/README.md", "text\n");
    assert!(other.sh(RUN_HOOKS).ok().stderr.contains("Skipped"));
}

#[test]
fn pre_commit_checks_the_targets_even_if_a_commit_only_deletes_a_file() {
    let sandbox = with_hook("inlay-check-targets", "");
    sandbox.copy(&project().join("examples/overlays"), "work");
    assert!(sandbox.sh(RUN_HOOKS).ok().stderr.contains("Passed"));
    sandbox.sh("cd work; git -c user.name=t -c user.email=t@example.test commit -qm t; rm prod/scale.yaml").ok();
    sandbox.sh(RUN_HOOKS).fails_with(&["[missing-file]", "prod/kustomization.yaml"]);
}

#[test]
fn edits_do_not_see_helms_annotation_and_it_survives_them() {
    let map = |name| format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n  annotations: {{own: x}}\n");
    let patches = r#"kind: ApplyPatches
patches:
- {target: {name: a}, patch: [{op: copy, from: /metadata/annotations, path: /data}]}
- {target: {name: b}, patch: [{op: remove, path: /metadata/annotations}]}
- {target: {name: c}, patch: [{op: replace, path: /metadata, value: {name: c}}]}
- {target: {name: d}, patch: [{op: replace, path: /metadata/annotations, value: {other: z}}]}
- {target: {name: e}, patch: {$patch: delete}}
"#;
    let sandbox =
        Sandbox::with(&[("chart/Chart.yaml", "apiVersion: v2\nname: c\nversion: 1.0.0\n"), ("c.yaml", patches)]);
    for name in ["a", "b", "c", "d", "e"] {
        sandbox.write(format!("chart/templates/{name}.yaml"), map(name));
    }
    sandbox.copy(&project().join("integrations/helm"), "plugins");
    let helm =
        "HELM_PLUGINS=$PWD/plugins helm template x chart --post-renderer inlay --post-renderer-args=--config=c.yaml";
    let output = sandbox.sh(helm).ok().stdout;
    let sources: Vec<&str> = output.lines().filter_map(|line| line.strip_prefix("# Source: c/templates/")).collect();
    assert_eq!(sources, ["a.yaml", "b.yaml", "c.yaml", "d.yaml"], "{output}");
    assert!(!output.contains("postrender"), "{output}");
    assert_eq!(documents(&output)[0]["data"], documents("own: x")[0]);
    assert_eq!(documents(&output)[3]["metadata"]["annotations"], documents("other: z")[0]);
}
