//! `inlay list`, the names of targets, and which objects become targets.

use crate::support::{Sandbox, Value, documents};

/// Returns a Flux Kustomization in `flux-system` whose source is the repository. `spec` holds entries in flow style.
pub fn flux(name: &str, spec: &str) -> String {
    flux_from(name, "{kind: GitRepository, name: flux-system}", spec)
}

pub fn flux_from(name: &str, source: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\n\
         metadata: {{name: '{name}', namespace: flux-system}}\nspec: {{sourceRef: {source}, {spec}}}\n"
    )
}

pub fn git_repository(name: &str, spec: &str) -> String {
    format!(
        "---\napiVersion: source.toolkit.fluxcd.io/v1\nkind: GitRepository\n\
         metadata: {{name: {name}, namespace: flux-system}}\nspec: {{{spec}}}\n"
    )
}

/// Returns a ConfigMap whose `data`, in flow style, is on its fifth line.
pub fn map(name: &str, data: &str) -> String {
    format!("---\napiVersion: v1\nkind: ConfigMap\nmetadata: {{name: '{name}'}}\ndata: {{{data}}}\n")
}

#[track_caller]
pub fn build(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    documents(&sandbox.sh(&format!("inlay build {arguments}")).ok().stdout)
}

pub fn names(resources: &[Value]) -> Vec<&str> {
    resources.iter().map(|resource| resource["metadata"]["name"].as_str().unwrap()).collect()
}

#[track_caller]
pub fn list(sandbox: &Sandbox) -> Vec<String> {
    sandbox.sh("inlay list").ok().stdout.lines().map(String::from).collect()
}

fn shop() -> Sandbox {
    Sandbox::with(&[
        ("base/kustomization.yaml", "resources: []\n"),
        ("tls/kustomization.yaml", "kind: Component\nresources: []\n"),
        ("eu/kustomization.yaml", "resources: [../base, 'https://me:hunter2@git.example.test/a/b.git//c']\n"),
        ("prod/kustomization.yaml", "resources: [../eu]\ncomponents: [../tls]\n"),
        ("test/kustomization.yaml", "resources: [../base]\n"),
    ])
}

#[test]
fn json_gives_the_bases_and_the_components_at_any_depth() {
    let printed = shop().sh("inlay list prod -o json").ok().stdout;
    let report: serde_json::Value = serde_json::from_str(&printed).unwrap();
    let [prod] = &report["targets"].as_array().unwrap()[..] else { panic!("{printed}") };
    assert_eq!(
        (&prod["bases"][0], &prod["bases"][1], &prod["components"][0]),
        (&"base".into(), &"eu".into(), &"tls".into())
    );
    assert!(printed.contains("git.example.test/a/b.git") && !printed.contains("hunter2"), "{printed}");
}

#[test]
fn a_name_stays_within_its_label_and_its_line() {
    let sandbox = Sandbox::with(&[("a\"]) --> x\n%%`<b>/kustomization.yaml", "resources: []\n")]);
    let expected = "flowchart LR\n  n0([\"a#34;#93;#41;#32;--#62;#32;x#10;#37;#37;#96;#60;b#62;\"])\n";
    assert_eq!(sandbox.sh("inlay list -o mermaid").ok().stdout, expected);
    assert_eq!(list(&sandbox).len(), 1);
}

fn two_clusters() -> Sandbox {
    Sandbox::with(&[
        ("apps/kustomization.yaml", "resources: [web.yaml]\n"),
        ("apps/web.yaml", &map("web", "zone: '${ZONE}'")),
        ("clusters/east/apps.yaml", &flux("apps", "path: ./apps, postBuild: {substitute: {ZONE: east}}")),
        ("clusters/west/apps.yaml", &flux("apps", "path: ./apps, postBuild: {substitute: {ZONE: west}}")),
    ])
}

#[test]
fn clusters_on_one_path_are_told_apart_by_their_folders() {
    let sandbox = two_clusters();
    assert_eq!(list(&sandbox), ["clusters/east:flux-system/apps", "clusters/west:flux-system/apps"]);
    assert_eq!(sandbox.sh("inlay list clusters/west").ok().stdout, "clusters/west:flux-system/apps\n");
    assert_eq!(build(&sandbox, "./clusters/west/:apps")[0]["data"]["zone"], "west");
    sandbox.sh("inlay build :apps").fails_with(&["2 targets", "clusters/east:flux-system/apps", "[unknown-target]"]);
    sandbox.sh("inlay build :aps").fails_with(&["did you mean \"clusters/east:flux-system/apps\"?"]);
    sandbox.sh("inlay build apps --var ZONE=x").fails_with(&["for a Flux target"]);
}

#[test]
fn without_git_the_paths_start_at_the_folder_in_which_they_exist() {
    let outer = Sandbox::new();
    outer.copy(two_clusters().path(), "fleet");
    assert_eq!(outer.sh("inlay list fleet").ok().stdout.lines().next(), Some("fleet/clusters/east:flux-system/apps"));
    assert_eq!(build(&outer, "fleet/clusters/east:apps")[0]["data"]["zone"], "east");
}

#[test]
fn overlays_of_shared_objects_are_clusters() {
    let patch = "- {op: replace, path: /spec/path, value: ./b}";
    let sandbox = Sandbox::with(&[
        ("a/map.yaml", &map("a", "")),
        ("b/map.yaml", &map("b", "")),
        ("shared/kustomization.yaml", "resources: [apps.yaml]\n"),
        ("shared/apps.yaml", &flux("apps", "path: ./a")),
        ("east/kustomization.yaml", "resources: [../shared]\n"),
        (
            "west/kustomization.yaml",
            &format!("resources: [../shared]\npatches: [{{target: {{name: apps}}, patch: '{patch}'}}]"),
        ),
    ]);
    assert_eq!(list(&sandbox), ["east", "east:flux-system/apps", "west", "west:flux-system/apps"]);
    assert_eq!(names(&build(&sandbox, "west:apps")), ["b"]);
}

#[test]
fn objects_that_deploy_each_other_end() {
    let sandbox =
        Sandbox::with(&[("a/ks.yaml", &flux("to-b", "path: ./b")), ("b/ks.yaml", &flux("to-a", "path: ./a"))]);
    assert_eq!(list(&sandbox), ["a:flux-system/to-a", "a:flux-system/to-b"]);

    let growing = |name: &str| {
        flux(name, "path: ./loop, postBuild: {substitute: {NAME: NEXT}}").replace("NEXT", &format!("'{name}'"))
    };
    let sandbox = Sandbox::with(&[
        ("start/ks.yaml", &growing("n")),
        ("loop/ks.yaml", &(growing("${NAME}a") + &growing("${NAME}b"))),
    ]);
    let outcome = sandbox.sh("inlay list").ok();
    assert!(outcome.stderr.contains("[size-limit]"), "{}", outcome.stderr);
}

#[test]
fn another_repository_is_no_target_although_its_path_exists_here() {
    let theirs =
        |name: &str, path: &str| flux_from(name, "{kind: GitRepository, name: podinfo}", &format!("path: {path}"));
    let objects = git_repository("podinfo", "url: 'https://git.example.test/team/podinfo'")
        + &theirs("root", "./")
        + &flux("apps", "path: ./deploy");
    let sandbox = Sandbox::with(&[("cluster/all.yaml", &objects), ("deploy/map.yaml", &map("web", ""))]);
    assert_eq!(list(&sandbox), ["cluster:flux-system/apps"]);

    let own = git_repository("flux-system", "url: 'ssh://git@git.example.test/team/fleet.git'")
        + &git_repository("again", "url: 'https://git.example.test/fork/Fleet'")
        + &flux_from("again", "{kind: GitRepository, name: again}", "path: ./deploy");
    sandbox.write("cluster/more.yaml", own + &theirs("deploy", "./deploy"));
    assert_eq!(list(&sandbox), ["cluster:flux-system/again", "cluster:flux-system/apps"]);
}

#[test]
fn a_broken_target_hides_no_other() {
    let child = flux("web", "path: ./web").replace(", namespace: flux-system", "");
    let sandbox = Sandbox::with(&[
        (
            "cluster/good.yaml",
            &(flux("apps", "path: ./apps") + &flux("db", "path: ./db") + &flux("gone", "path: ./gone")),
        ),
        ("cluster/bad.yaml", &flux("bad", "path: [")),
        ("apps/kustomization.yaml", "namespace: shop\nresources: [web.yaml, absent.yaml]\n"),
        ("apps/web.yaml", &child),
        ("web/kustomization.yaml", "resources: []\n"),
        ("db/map.yaml", &map("db", "")),
    ]);
    let outcome = sandbox.sh("inlay list").ok();
    assert_eq!(outcome.stdout, "cluster:flux-system/apps\ncluster:flux-system/db\ncluster:shop/web\n");
    assert!(
        outcome.stderr.contains("cluster/bad.yaml:5") && outcome.stderr.contains("no folder ./gone"),
        "{}",
        outcome.stderr
    );
    assert_eq!(names(&build(&sandbox, ":db")), ["db"]);
    sandbox.sh("inlay why kind :bad").fails_with(&["cluster/bad.yaml:5 cannot be read"]);
    sandbox.sh("inlay build :apps").fails_with(&["apps/absent.yaml does not exist"]);
    sandbox.sh("inlay build :web").ok();
    sandbox.write("apps/kustomization.yaml", "resources: [web.yaml]\npatches: [{path: absent.yaml}]\n");
    sandbox.sh("inlay build :web").fails_with(&["the target that deploys it does not build", "[target-skipped]"]);
}

#[test]
fn objects_with_one_name_are_told_apart_by_their_files_and_their_parents() {
    let sandbox = Sandbox::with(&[("web/map.yaml", &map("web", "zone: '${ZONE}'"))]);
    for zone in ["east", "west"] {
        sandbox.write(format!("clusters/{zone}.yaml"), flux("root", &format!("path: ./{zone}")));
        let web = flux("web", &format!("path: ./web, postBuild: {{substitute: {{ZONE: {zone}}}}}"));
        sandbox.write(format!("{zone}/web.yaml"), web);
    }
    let [east, west] = ["east", "west"].map(|zone| format!("clusters/{zone}.yaml:flux-system/root"));
    let [east_web, west_web] = [&east, &west].map(|root| format!("{root}:flux-system/web"));
    assert_eq!(list(&sandbox), [&*east, &east_web, &west, &west_web]);
    assert_eq!(build(&sandbox, &east_web)[0]["data"]["zone"], "east");
    assert_eq!(build(&sandbox, &west_web)[0]["data"]["zone"], "west");

    let both = flux("root", "path: ./east") + &flux("root", "path: ./west");
    sandbox.sh("rm clusters/west.yaml").ok();
    sandbox.write("clusters/east.yaml", both);
    let second = build(&sandbox, "clusters/east.yaml#2:root");
    assert_eq!(second[0]["spec"]["postBuild"]["substitute"]["ZONE"], "west");
}

#[test]
fn an_object_that_its_chain_deploys_twice_is_one_target() {
    let sandbox = Sandbox::with(&[
        ("cluster/all.yaml", &(flux("flux-system", "path: ./cluster") + &flux("apps", "path: ./cluster/apps"))),
        ("cluster/apps/web.yaml", &flux("web", "path: ./web")),
        ("web/map.yaml", &map("web", "")),
    ]);
    assert_eq!(list(&sandbox), ["apps", "flux-system", "web"].map(|name| format!("cluster:flux-system/{name}")));
}

#[test]
fn a_tenant_whose_repository_has_the_same_name_is_another_repository() {
    let theirs =
        |name: &str, path: &str| flux_from(name, "{kind: GitRepository, name: team}", &format!("path: {path}"));
    let objects = git_repository("flux-system", "url: 'ssh://git@git.example.test/platform/gitops.git'")
        + &git_repository("team", "url: 'https://git.example.test/team/gitops'")
        + &theirs("root", "./")
        + &theirs("absent", "./deploy")
        + &flux("apps", "path: ./apps");
    let sandbox = Sandbox::with(&[("cluster/all.yaml", &objects), ("apps/map.yaml", &map("web", ""))]);
    let outcome = sandbox.sh("inlay list").ok();
    assert_eq!((&*outcome.stdout, &*outcome.stderr), ("cluster:flux-system/apps\n", ""));
}

#[test]
fn a_missing_path_is_no_fault_if_its_source_follows_another_revision() {
    let sandbox = Sandbox::with(&[("cluster/apps.yaml", &flux("apps", "path: ./gone"))]);
    sandbox.write("cluster/source.yaml", git_repository("flux-system", "ref: {branch: trunk}"));
    assert!(sandbox.sh("inlay check 2>&1").stdout.contains("[missing-file]"));
    sandbox.write("cluster/source.yaml", git_repository("flux-system", "ref: {tag: v1}"));
    sandbox.sh("inlay check").ok();
    assert!(sandbox.sh("inlay list").ok().stderr.contains("follows another revision"));
}

#[test]
fn a_hidden_folder_is_searched_where_it_is_named() {
    let sandbox = Sandbox::with(&[
        (".git/HEAD", ""),
        (".archive/old/kustomization.yaml", "resources: [gone.yaml]\n"),
        (".k8s/cluster/apps.yaml", &flux("apps", "path: ./.k8s/apps")),
        (".k8s/apps/web.yaml", &map("web", "")),
        ("prod/kustomization.yaml", "namePrefix: prod-\n"),
    ]);
    assert_eq!(list(&sandbox), ["prod"]);
    assert_eq!(sandbox.sh("inlay list .k8s").ok().stdout, ".k8s/cluster:flux-system/apps\n");
    assert_eq!(names(&build(&sandbox, ".k8s/cluster:flux-system/apps")), ["web"]);
    sandbox.sh("inlay check . .k8s").ok();
    assert!(sandbox.sh("inlay check . .archive").fails_with(&[]).stdout.contains("[missing-file]"));
}
