//! Flux Kustomizations.

use super::targets::{build, flux, flux_from, git_repository, list, map, names};
use crate::support::external::yaml;
use crate::support::{Sandbox, Value};

const ENCRYPTED: &str = "ENC[AES256_GCM,data:3q2+7w==,iv:AA==,tag:AA==,type:str]";

fn secret(name: &str, rest: &str) -> String {
    format!("---\napiVersion: v1\nkind: Secret\nmetadata: {{name: {name}, namespace: flux-system}}\n{rest}\n")
}

/// Returns a repository whose target `:apps` has this `postBuild`, and deploys one ConfigMap with this data.
fn substituting(post_build: &str, data: &str) -> Sandbox {
    let object = flux("apps", &format!("path: ./apps, postBuild: {{{post_build}}}"));
    Sandbox::with(&[("cluster/apps.yaml", &object), ("apps/web.yaml", &map("web", data))])
}

#[track_caller]
fn data(sandbox: &Sandbox, arguments: &str) -> Value {
    build(sandbox, arguments).remove(0)["data"].clone()
}

#[test]
fn a_missing_kustomization_is_generated_in_the_order_of_the_names() {
    let sandbox = Sandbox::with(&[
        ("cluster/apps.yaml", &(flux("apps", "path: apps/") + &flux("empty", "path: ./empty"))),
        (".gitignore", "local.yaml\n"),
        ("empty/README.md", ""),
        ("apps/.hidden/a.yml", &map("hidden", "")),
        ("apps/.sops.yaml", "creation_rules: []\n"),
        ("apps/.sourceignore", "old/\n!old/kept.yaml\n"),
        ("apps/a.json", "{}"),
        ("apps/local.yaml", "password: hunter2\n"),
        ("apps/old/gone.yaml", &map("gone", "")),
        ("apps/old/kept.yaml", &map("kept", "")),
        ("apps/sub/kustomization.yaml", "resources: [../../shared.yaml]\n"),
        ("apps/sub/unlisted.yaml", &map("unlisted", "")),
        ("apps/z.yaml", &map("a-last", "")),
        ("shared.yaml", &map("shared", "")),
    ]);
    assert_eq!(list(&sandbox), ["cluster:flux-system/apps", "cluster:flux-system/empty"]);
    assert_eq!(names(&build(&sandbox, ":apps")), ["hidden", "kept", "shared", "a-last"]);
    assert!(build(&sandbox, ":empty").is_empty());
    sandbox.write("empty/kustomization.yaml", "resources:\n# - later.yaml\n");
    assert!(build(&sandbox, ":empty").is_empty());
    sandbox.write("apps/values.yaml", "replicas: 2\n");
    sandbox.sh("inlay build :apps").fails_with(&["apps/values.yaml:1", "[not-a-resource]"]);
}

#[test]
fn a_build_reads_nothing_that_its_source_lacks() {
    let sandbox = Sandbox::with(&[
        ("outside.yaml", &map("outside", "")),
        ("repo/cluster/apps.yaml", &flux("apps", "path: ./apps")),
        ("repo/apps/kustomization.yaml", "resources: [../../outside.yaml]\n"),
        ("repo/apps/logo.png", "picture"),
    ]);
    sandbox.sh("cd repo && inlay build :apps").fails_with(&["outside the repository"]);
    sandbox.write("repo/apps/kustomization.yaml", "configMapGenerator: [{name: logo, files: [logo.png]}]\n");
    sandbox.sh("cd repo && inlay build :apps").fails_with(&["Flux omits it"]);
    sandbox.write("repo/cluster/source.yaml", git_repository("flux-system", "ignore: '/docs'"));
    sandbox.sh("cd repo && inlay build :apps").ok();
}

#[test]
fn charts_plugins_and_additions_fail_as_they_do_in_the_controller() {
    for text in [
        "helmCharts: [{name: redis}]",
        "patches: [{target: {kind: Pod}, patch: [{op: remove, path: /spec}]}]",
        "patches: [{target: {kind: Pod}, patch: '- {op: remove, path: \"/spec/containers/[name=web]\"}'}]",
        "transformers: ['{apiVersion: inlay.krm/v1, kind: ApplySetters, metadata: {name: a}}']",
        "generators: ['{apiVersion: example.test/v1, kind: Maker, metadata: {name: a}}']",
    ] {
        let sandbox = Sandbox::with(&[
            ("cluster/apps.yaml", &flux("apps", "path: ./apps")),
            ("apps/kustomization.yaml", &format!("{text}\nresources: [pod.yaml]\n")),
            ("apps/pod.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [{name: web}]}\n"),
        ]);
        let outcome = sandbox.sh("inlay build :apps --enable-helm");
        outcome.fails_with(&["Flux", "apps/kustomization.yaml:1", "[build-failed]"]);
    }
}

#[test]
fn the_spec_is_merged_into_the_kustomization() {
    let spec = "path: ./apps, targetNamespace: shop, namePrefix: new-, components: [../extra, ../absent], \
        ignoreMissingComponents: true, images: [{name: web, newTag: '2'}], \
        patches: [{target: {kind: Pod}, patch: '- {op: add, path: /spec/hostname, value: h}'}], \
        commonMetadata: {labels: {team: '${TEAM}'}, annotations: {owner: me}}, postBuild: {substitute: {TEAM: a}}";
    let own = "namespace: old\nnamePrefix: old-\nresources: [pod.yaml]\nimages: [{name: web, newName: shop/web, newTag: '1'}]";
    let sandbox = Sandbox::with(&[
        ("cluster/apps.yaml", &flux("apps", spec)),
        ("apps/kustomization.yaml", own),
        ("apps/pod.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: web}\nspec: {containers: [{image: web}]}\n"),
        ("extra/kustomization.yaml", "kind: Component\nnameSuffix: -x\n"),
    ]);
    let expected = "{apiVersion: v1, kind: Pod, spec: {hostname: h, containers: [{image: 'shop/web:2'}]}, \
        metadata: {name: new-web-x, namespace: shop, annotations: {owner: me}, labels: {team: '${TEAM}', \
        kustomize.toolkit.fluxcd.io/name: apps, kustomize.toolkit.fluxcd.io/namespace: flux-system}}}";
    assert_eq!(build(&sandbox, ":apps"), [yaml(expected)]);
}

#[test]
fn each_expression_gives_what_flux_gives() {
    let table = [
        ("$V $${V} a$$b", "$V ${V} a$b"),
        ("x${U:=d}${U:-d}${U=d}${E:=d}${V:=d}", "xddddabcabc"),
        ("x${U:+d}${U:?d}${U:=${W:=${V}}!}", "xddabcabc!"),
        ("x${#V} ${V^} ${V^^} ${C,} ${C,,}", "x6 Abcabc ABCABC aB ab"),
        ("x${V:1} ${V:1:2} ${V: -2} ${V:9}.", "xbcabc bc abcabc ."),
        ("x${V#a*} ${V##*b} ${V%b*} ${V%%b*} ${V#[a-c]}", "xbcabc c abca a bcabc"),
        ("x${V/a/-} ${V//a/-} ${V/#a/-} ${V/%c/-} ${V/*/-}", "x-bcabc -bc-bc -bcabc abcab- abcabc"),
        ("x${LINES}", "xab"),
    ];
    let entries: Vec<String> =
        table.iter().enumerate().map(|(at, (text, _))| format!("k{at}: \"|\\n{text}\"")).collect();
    let built =
        data(&substituting("substitute: {V: abcabc, E: '', C: AB, LINES: \"a\\nb\"}", &entries.join(", ")), ":apps");
    for (at, (text, expected)) in table.iter().enumerate() {
        assert_eq!(built[format!("k{at}")], format!("|\n{expected}"), "{text}");
    }
    for text in ["${V-d}", "${V+d}", "${a.b}", "${V[0]}", "${}", "${V", "${V:1:-1}"] {
        let outcome = substituting("substitute: {V: abc}", &format!("k: '{text}'")).sh("inlay build :apps");
        outcome.fails_with(&["Flux cannot substitute", "apps/web.yaml:5"]);
    }
}

#[test]
fn a_substituted_value_gets_the_type_of_its_text() {
    let variables = r#"substitute: {NUM: '42', FLAG: 'on', E: '', Q: '"', F: '1.10', L: '[a, b]'}"#;
    let templates =
        "num: '${NUM}', flag: '${FLAG}', e: '${E}', q: '${Q}${NUM}${Q}', f: '${F}', l: '${L}', '${NUM}k': 'no'";
    let expected = yaml("{num: 42, flag: true, e: null, q: '42', f: 1.1, l: [a, b], 42k: 'no'}");
    assert_eq!(data(&substituting(variables, templates), ":apps"), expected);
}

#[test]
fn nothing_is_substituted_without_a_variable_or_where_it_is_disabled() {
    let untouched = yaml("k: '${V:=d}$$'");
    assert_eq!(data(&substituting("", "k: '${V:=d}$$'"), ":apps"), untouched);
    assert_eq!(data(&substituting("substituteStrategy: Always", "k: '${V:=d}$$'"), ":apps"), yaml("k: d$"));
    let sandbox = substituting("substitute: {V: v}", "");
    let disabled = "'web', annotations: {kustomize.toolkit.fluxcd.io/substitute: disabled}";
    sandbox.write("apps/web.yaml", map("web", "k: '${V:=d}$$'").replace("'web'", disabled));
    assert_eq!(data(&sandbox, ":apps"), untouched);
}

#[test]
fn an_undefined_variable_is_an_error_at_its_own_line() {
    let sandbox = substituting("substitute: {HOST: a}", "");
    let script = "apiVersion: v1\r\nkind: ConfigMap\r\nmetadata: {name: web}\r\ndata:\r\n  run: |\r\n    one\r\n    to ${HSOT}.\r\n";
    sandbox.write("apps/web.yaml", script);
    sandbox.sh("inlay build :apps").fails_with(&["apps/web.yaml:7", "did you mean HOST?", "[undefined-variable]"]);
    assert_eq!(data(&sandbox, ":apps --allow undefined-variable")["run"], "one\nto .\n");
    assert_eq!(data(&sandbox, ":apps --var HSOT=b")["run"], "one\nto b.\n");
    sandbox.write("apps/web.yaml", map("web", "image: 'web:${TAG}'"));
    sandbox.sh("inlay build :apps").fails_with(&["the variable TAG is not defined"]);
    sandbox.sh("inlay build :apps --allow all").fails_with(&["not valid YAML"]);
}

#[test]
fn variables_come_from_the_output_of_the_same_cluster() {
    let from = "substitute: {C: inline}, substituteFrom: [{kind: ConfigMap, name: x-vars}, {kind: Secret, name: keys}]";
    let sandbox = substituting(from, "a: '${A}', b: '${B}', c: '${C}'");
    let provider = "path: ./vars, targetNamespace: flux-system, namePrefix: x-, postBuild: {substitute: {ZONE: east}}";
    sandbox.write(
        "cluster/vars.yaml",
        flux("vars", provider) + &secret("keys", "data: {B: c2VjcmV0}\nstringData: {C: c}"),
    );
    sandbox.write("other/vars.yaml", flux("vars", &provider.replace("east", "west")));
    sandbox.write("vars/map.yaml", map("vars", "A: 'in-${ZONE}', B: map"));
    assert_eq!(data(&sandbox, ":apps"), yaml("{a: in-east, b: secret, c: inline}"));
    let blamed = sandbox.sh("inlay build :apps --blame").ok().stdout;
    assert!(blamed.contains("b: secret # cluster/vars.yaml:10"), "{blamed}");
    sandbox.write("vars/bad.yaml", "name: x-vars\n");
    sandbox.sh("inlay build :apps").fails_with(&["ConfigMap x-vars does not build", "[target-skipped]"]);
}

#[test]
fn a_value_that_is_encrypted_or_not_in_git_stays_a_variable() {
    let sandbox = substituting("substituteFrom: [{kind: Secret, name: keys}]", "a: '${A}', b: '${B:=d}'");
    let outcome = sandbox.sh("inlay build :apps").ok();
    assert!(outcome.stdout.contains("a: ${A}\n  b: ${B:=d}") && outcome.stderr.contains("[unknown-variable]"));
    sandbox.sh("inlay check --strict").ok();

    sandbox.write(
        "cluster/keys.yaml",
        secret("keys", &format!("stringData: {{A: '{ENCRYPTED}'}}\nsops: {{mac: '{ENCRYPTED}'}}")),
    );
    assert_eq!(data(&sandbox, ":apps"), yaml("{a: '${A}', b: d}"));
    sandbox.write("plain.txt", secret("keys", "stringData: {A: open}"));
    assert_eq!(data(&sandbox, ":apps --with - < plain.txt"), yaml("{a: open, b: d}"));
    sandbox.sh("inlay build :apps --with cluster/apps.yaml").fails_with(&["holds no ConfigMap and no Secret"]);
}

#[test]
fn a_secret_stays_hidden_wherever_variables_carry_it() {
    let sandbox = substituting("substituteFrom: [{kind: Secret, name: keys}]", "url: 'db://${TOKEN^^}@host'");
    sandbox.write("cluster/keys.yaml", secret("keys", "stringData: {TOKEN: hunter2}"));
    let patch = "[{target: {name: leaf}, patch: '- {op: add, path: /data/b, value: \"${TOKEN}\"}'}]";
    let child = format!("path: ./leaf, patches: {patch}, postBuild: {{substitute: {{PASSED: '${{TOKEN}}'}}}}");
    sandbox.write("apps/z.yaml", flux("child", &child));
    sandbox.write("leaf/map.yaml", map("leaf", "a: 'x${PASSED:1:4}', c: public"));
    assert_eq!(data(&sandbox, ":child"), yaml("{a: xunte, b: hunter2, c: public}"));
    let shown = sandbox.sh("inlay why data :child; inlay why data.url :apps").ok().stdout;
    assert!(shown.contains("public") && !shown.to_lowercase().contains("unte"), "{shown}");

    sandbox.write("cluster/keys.yaml", secret("keys", "stringData: {TOKEN: 'hunter2: ['}"));
    let outcome = sandbox.sh("inlay build :apps").fails_with(&["not valid YAML"]);
    assert!(!outcome.stderr.to_lowercase().contains("hunter2"), "{}", outcome.stderr);
}

/// Each cluster deploys itself, and its own ConfigMap decides which folders its tenants deploy.
#[test]
fn a_fleet_with_variables_in_its_paths_is_followed_from_each_cluster() {
    let from = "postBuild: {substituteFrom: [{kind: ConfigMap, name: info}]}";
    let sandbox = Sandbox::with(&[
        ("tenants/apps.yaml", &flux("apps", "path: './apps/${ENV}'")),
        ("apps/prod/web.yaml", &flux("web", "path: ./web, nameSuffix: -prod")),
        ("apps/test/web.yaml", &flux("web", "path: ./web, nameSuffix: -test")),
        ("web/map.yaml", &map("web", "")),
    ]);
    for name in ["prod", "test"] {
        let sync = flux("flux-system", &format!("path: ./clusters/{name}"));
        sandbox.write(format!("clusters/{name}/flux-system/kustomization.yaml"), "resources: [gotk-sync.yaml]\n");
        sandbox.write(format!("clusters/{name}/flux-system/gotk-sync.yaml"), sync);
        sandbox.write(format!("clusters/{name}/info.yaml"), map("info", &format!("ENV: {name}")));
        sandbox.write(format!("clusters/{name}/tenants.yaml"), flux("tenants", &format!("path: ./tenants, {from}")));
    }
    let of = |cluster: &str| {
        ["apps", "flux-system", "tenants", "web"].map(|name| format!("clusters/{cluster}:flux-system/{name}"))
    };
    assert_eq!(list(&sandbox), [of("prod"), of("test")].concat());
    assert_eq!(names(&build(&sandbox, "clusters/test:web")), ["web-test"]);

    sandbox.sh("rm clusters/test/info.yaml; inlay build clusters/test:apps").fails_with(&["[target-skipped]", "--var"]);
    assert_eq!(names(&build(&sandbox, "clusters/test:apps --var ENV=test")), ["web"]);
}

#[test]
fn an_object_that_patches_itself_is_built_as_patched() {
    let patch = "[{target: {kind: Kustomization}, patch: '- {op: add, path: /spec/postBuild, value: {substitute: {ENV: prod}}}'}]";
    let sandbox = Sandbox::with(&[
        ("cluster/apps.yaml", &flux("apps", "path: './apps/${ENV}'")),
        ("cluster/sync.yaml", &flux("flux-system", &format!("path: ./cluster, patches: {patch}"))),
        ("apps/prod/map.yaml", &map("web", "env: '${ENV}'")),
    ]);
    assert_eq!(data(&sandbox, ":apps"), yaml("env: prod"));
}

#[test]
fn an_artifact_has_its_own_layout_and_only_what_is_copied() {
    let generator = "---\napiVersion: source.extensions.fluxcd.io/v1beta1\nkind: ArtifactGenerator\n\
        metadata: {name: all, namespace: flux-system}\nspec:\n  sources: [{alias: repo, kind: GitRepository, name: flux-system}]\n  \
        artifacts:\n  - name: web\n    copy:\n    - {from: '@repo/lib/common/', to: '@artifact/'}\n    \
        - {from: '@repo/envs/prod/**', to: '@artifact/app/', exclude: ['*.md']}\n    \
        - {from: '@repo/settings.yaml', to: '@artifact/common/renamed.yaml'}\n";
    let sandbox = Sandbox::with(&[
        ("cluster/web.yaml", &(flux_from("web", "{kind: ExternalArtifact, name: web}", "path: ./app") + generator)),
        ("envs/prod/kustomization.yaml", "resources: [../common/map.yaml, ../common/renamed.yaml]\n"),
        ("envs/prod/README.md", "text"),
        ("lib/common/map.yaml", &map("common", "")),
        ("settings.yaml", &map("settings", "a: b")),
    ]);
    assert_eq!(list(&sandbox), ["cluster:flux-system/web"]);
    assert_eq!(names(&build(&sandbox, ":web")), ["common", "settings"]);
    sandbox.write("cluster/app/README.md", "A folder of this name does not make `cluster` the root.");
    assert_eq!(build(&sandbox, "cluster:web").len(), 2);
    assert!(sandbox.sh("inlay build :web --blame").ok().stdout.contains("a: b # settings.yaml:5"));
    sandbox.write("envs/prod/kustomization.yaml", "configMapGenerator: [{name: docs, files: [README.md]}]\n");
    sandbox.sh("inlay build :web").fails_with(&["README.md does not exist"]);
}

const FROM_VARS: &str = "postBuild: {substituteFrom: [{kind: ConfigMap, name: vars}]}";

#[test]
fn each_remote_cluster_has_its_own_objects_and_variables() {
    let remote = |name: &str, path: &str, zone: &str| {
        flux(name, &format!("path: {path}, kubeConfig: {{secretRef: {{name: {zone}}}}}"))
    };
    let sandbox = Sandbox::with(&[
        ("hub/vars.yaml", &map("vars", "ZONE: hub")),
        ("shared/web.yaml", &flux("web", &format!("path: ./web, {FROM_VARS}"))),
        ("web/map.yaml", &map("web", "zone: '${ZONE}'")),
    ]);
    for zone in ["east", "west"] {
        let objects = remote(zone, "./shared", zone) + &remote(&format!("{zone}-vars"), &format!("./{zone}"), zone);
        sandbox.write(format!("hub/{zone}.yaml"), objects);
        sandbox.write(format!("{zone}/vars.yaml"), map("vars", &format!("ZONE: {zone}")));
    }
    for zone in ["east", "west"] {
        assert_eq!(data(&sandbox, &format!("hub:flux-system/{zone}:web"))["zone"], zone);
    }
}

#[test]
fn of_two_sources_with_one_name_the_nearer_counts_and_none_is_guessed() {
    let web = |name: &str| flux(name, &format!("path: ./web, {FROM_VARS}"));
    let sandbox = Sandbox::with(&[
        ("start/roots.yaml", &(flux("dev", "path: ./dev") + &flux("prod", "path: ./prod") + &web("either"))),
        ("dev/all.yaml", &(web("web-dev") + &flux("settings", "path: ./settings"))),
        ("settings/vars.yaml", &map("vars", "ENV: dev")),
        ("prod/all.yaml", &(web("web-prod") + &map("vars", "ENV: prod"))),
        ("web/map.yaml", &map("web", "env: '${ENV}'")),
    ]);
    assert_eq!([":web-dev", ":web-prod"].map(|name| data(&sandbox, name)), ["env: dev", "env: prod"].map(yaml));
    sandbox.sh("inlay build :either").fails_with(&["several targets deploy the ConfigMap vars", "[target-skipped]"]);
}

#[test]
fn a_child_whose_name_has_an_unknown_variable_is_still_a_target() {
    let sandbox = substituting("substituteFrom: [{kind: Secret, name: absent}]", "");
    sandbox.write("apps/child.yaml", flux("web-${ZONE}", "path: ./web"));
    sandbox.write("web/map.yaml", map("web", ""));
    assert_eq!(list(&sandbox), ["cluster:flux-system/apps", "cluster:flux-system/web-${ZONE}"]);
}

#[test]
fn a_secret_stays_out_of_names_keys_and_the_errors_of_children() {
    for token in ["hunter2", "qzx"] {
        let sandbox = substituting("substituteFrom: [{kind: Secret, name: keys}]", "'key-${T}': a");
        sandbox.write("cluster/keys.yaml", secret("keys", &format!("stringData: {{T: {token}}}")));
        let patch = "[{target: {name: leaf}, patch: '- {op: remove, path: /data/${T}}'}]";
        let children = flux("named-${T}", "path: ./leaf, commonMetadata: {labels: {owner: '${T}', '${T}': a}}")
            + &flux("broken", &format!("path: ./leaf, patches: {patch}"));
        sandbox.write("apps/children.yaml", children);
        sandbox.write("leaf/map.yaml", map("leaf", "a: b"));
        assert_eq!(list(&sandbox)[2], "cluster:flux-system/named-${T}");
        assert_eq!(build(&sandbox, "':named-${T}'")[0]["metadata"]["labels"]["owner"], token);
        for (arguments, shown) in [
            ("list -o json", "named-${T}"),
            ("check", "cannot remove /data/<hidden>"),
            ("why data :apps", "<hidden>: a"),
            ("why data.absent :apps --kind ConfigMap", "<hidden>"),
            ("why metadata :apps --name absent", "<hidden>"),
            ("why spec.path :apps", "flux-system/<hidden>"),
            ("why metadata ':named-${T}'", "owner: <hidden>"),
        ] {
            let printed = sandbox.sh(&format!("inlay {arguments} 2>&1")).stdout;
            assert!(printed.contains(shown) && !printed.contains(token), "{arguments}: {printed}");
        }
    }
}

#[test]
fn a_secret_stays_out_of_kinds_and_groups() {
    let sandbox = substituting("substituteFrom: [{kind: Secret, name: keys}]", "");
    sandbox.write("cluster/keys.yaml", secret("keys", "stringData: {T: hunter2}"));
    sandbox.write("apps/web.yaml", "apiVersion: ${T}.test/v1\nkind: K${T}\nmetadata: {name: web, lables: {a: b}}\n");
    for arguments in [
        "why metadata.name :apps",
        "why metadata.name :apps -o json",
        "why spec.absent :apps",
        "why metadata :apps --kind Absent",
        "check",
    ] {
        let printed = sandbox.sh(&format!("inlay {arguments} 2>&1")).stdout;
        assert!(printed.contains("<hidden>") && !printed.contains("hunter2"), "{arguments}: {printed}");
    }
}

#[test]
fn variables_cannot_give_two_resources_one_name() {
    let sandbox = substituting("substitute: {NAME: web}", "");
    sandbox.write("apps/zone.yaml", map("${NAME}", ""));
    sandbox.sh("inlay build :apps").fails_with(&["apps/zone.yaml:4", "[duplicate-resource]"]);
}

#[test]
fn a_field_of_the_wrong_shape_is_an_error() {
    for spec in ["path: [./apps]", "path: ./apps, postBuild: {substitute: [A=b]}", "path: ./apps, commonMetadata: a"] {
        let sandbox = Sandbox::with(&[("cluster/apps.yaml", &flux("apps", spec)), ("apps/map.yaml", &map("web", ""))]);
        sandbox.sh("inlay build :apps").fails_with(&["cluster/apps.yaml:5", "must be"]);
    }
}

#[test]
fn a_patch_that_is_encrypted_whole_makes_the_target_skipped() {
    let patch = format!("kind: {ENCRYPTED}\nmetadata:\n  name: {ENCRYPTED}\nsops:\n  mac: {ENCRYPTED}\n");
    let sandbox = Sandbox::with(&[
        ("cluster/apps.yaml", &flux("apps", "path: ./apps, decryption: {provider: sops}")),
        ("apps/kustomization.yaml", "resources: [map.yaml]\npatches: [{path: patch.yaml}]\n"),
        ("apps/map.yaml", &map("web", "")),
        ("apps/patch.yaml", &patch),
    ]);
    sandbox.sh("inlay build :apps").fails_with(&["apps/kustomization.yaml:2", "[target-skipped]"]);
}

#[test]
fn a_part_of_a_password_is_not_shown_as_an_undefined_variable() {
    let sandbox = substituting("substitute: {HOST: a}", "");
    sandbox.write("apps/web.yaml", secret("web", "stringData:\n  a: x${hunter2}y\n  b: ${token}\n  c: db-${PORT}"));
    for command in ["check", "build :apps"] {
        let outcome = sandbox.sh(&format!("inlay {command}")).fails_with(&[]);
        let printed = outcome.stdout + &outcome.stderr;
        assert!(["<hidden> is not", "token is not", "PORT is not"].iter().all(|it| printed.contains(it)), "{printed}");
        assert!(!printed.contains("hunter2"), "{printed}");
    }
}
