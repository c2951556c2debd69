//! `inlay build` with real helm, git and Docker, beside real kustomize.

use crate::support::{Outcome, Sandbox};

const MAP: &str = "apiVersion: v1\ndata:\n  zone: north\nkind: ConfigMap\nmetadata:\n  name: map\n";
const CHART: &str = "apiVersion: v2\nname: web\nversion: 1.0.0\n";
/// Prints all that helm was given.
const TEMPLATE: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}-{{ .Release.Namespace }}\n\
    data:\n  values: {{ toJson .Values | quote }}\n  kube: {{ .Capabilities.KubeVersion }}\n";

/// `same ARGUMENTS` compares the two tools, and `commit FOLDER` commits a folder's files.
const PRELUDE: &str = r#"
export XDG_CACHE_HOME=$PWD/cache GIT_CONFIG_GLOBAL=$PWD/gitconfig NO_PROXY=127.0.0.1
unset INLAY_FETCH
printf '[user]\nname=t\nemail=t@example.test\n[protocol "file"]\nallow=always\n[init]\ndefaultBranch=main\n' > gitconfig
commit() { git -C "$1" init -q && git -C "$1" add . && git -C "$1" commit -qm change; }
same() {
  kustomize build "$@" > want
  test -s want
  inlay build --fetch --image-pull-policy Never "$@" | diff want -
}
"#;

fn sh(sandbox: &Sandbox, script: &str) -> Outcome {
    sandbox.sh(&format!("{PRELUDE}{script}"))
}

fn add_chart(sandbox: &Sandbox, folder: &str, values: &str) {
    for (name, text) in [("Chart.yaml", CHART), ("values.yaml", values), ("templates/map.yaml", TEMPLATE)] {
        sandbox.write(format!("{folder}/charts/web/{name}"), text);
    }
}

fn function(name: &str, spec: &str) -> String {
    format!(
        "apiVersion: example.test/v1\nkind: F\nmetadata:\n  name: {name}\n  annotations:\n    config.kubernetes.io/function: '{spec}'\n"
    )
}

#[test]
fn values_are_merged_as_kustomize_merges_them() {
    let values = "quoted: '1'\nword: no\nday: 2001-01-02\nnull1: null\nbare:\nflow: {a: , b: 1.50}\nmap: {a: 1, b: 2}\n\
        list: [{name: a, x: 1}]\nanchor: &x {a: 1}\nalias: *x\nmerged: {<<: *x, b: 2}\nbig: 12345678901\ntext: >\n  a\n   b\n";
    let inline =
        "{quoted: 3, flag: yes, map: {b: null, c: 3}, list: [{name: a}], anchor: {b: 2}, new: {a: null, b: []}}";
    for merge in ["override", "merge", "replace"] {
        for file in ["", "valuesFile: own.yaml,", "additionalValuesFiles: [own.yaml],"] {
            let chart = format!("{{name: web, releaseName: r, {file} valuesMerge: {merge}, valuesInline: {inline}}}");
            let sandbox = Sandbox::with(&[
                ("kustomization.yaml", &format!("helmCharts: [{chart}]")),
                ("own.yaml", "map: {a: null, z: on}\nword:\n"),
            ]);
            add_chart(&sandbox, ".", values);
            sh(&sandbox, "same --enable-helm --helm-kube-version 1.29.0").ok();
        }
    }
}

#[test]
fn charts_take_namespaces_and_origins_as_under_kustomize() {
    let generator =
        "{apiVersion: builtin, kind: HelmChartInflationGenerator, metadata: {name: g}, name: web, releaseName: g}";
    let sandbox = Sandbox::with(&[
        ("all/kustomization.yaml", "{namespace: all, resources: [../a, ../base], buildMetadata: [originAnnotations]}"),
        ("a/kustomization.yaml", "{namespace: a, resources: [../base], components: [../part], generators: [g.yaml]}"),
        ("a/g.yaml", generator),
        ("base/kustomization.yaml", "helmCharts: [{name: web, releaseName: base}]"),
        (
            "part/kustomization.yaml",
            "{kind: Component, helmChartInflationGenerator: [{chartName: web, releaseName: p}]}",
        ),
    ]);
    for folder in ["a", "base", "part"] {
        add_chart(&sandbox, folder, "a: 1");
    }
    sh(&sandbox, "same --enable-helm all").ok();
}

#[test]
fn functions_and_plugins_give_kustomizes_bytes() {
    let long = "word ".repeat(30);
    let pod = format!(
        "apiVersion: v1\nkind: Pod\nmetadata: {{name: pod}}\nspec:\n  a: yes\n  b: 1.50\n  c: '3'\n  long: {long}end\n  volumes: [{{configMap: {{name: made}}}}]\n"
    );
    let generated = "echo '{apiVersion: v1, kind: ConfigMap, data: {a: b}, metadata: {name: made, annotations: {kustomize.config.k8s.io/needs-hash: true}}}'";
    for script in [
        "cat",
        "sed 's/^\\( *\\)name: p-map/&-2/; s/word word end/short/'",
        "sed '/^functionConfig/,$d; /^items/a - {apiVersion: v1, kind: Secret, metadata: {name: added}}'",
        "yq -o json 'del(.items[0]) | del(.metadata.annotations) | del(.items[0].metadata.annotations)'",
        "cat > /dev/null; cat map.yaml",
    ] {
        for metadata in ["", "originAnnotations, transformerAnnotations"] {
            let base = "{resources: [map.yaml, pod.yaml], namePrefix: p-, generators: [make.yaml], transformers: [edit.yaml, legacy.yaml]}";
            let top = format!(
                "{{resources: [../base], nameSuffix: -s, sortOptions: {{order: fifo}}, buildMetadata: [{metadata}]}}"
            );
            let sandbox = Sandbox::with(&[
                ("top/kustomization.yaml", &top),
                ("base/kustomization.yaml", base),
                ("base/map.yaml", MAP),
                ("base/pod.yaml", &pod),
                ("base/make.yaml", &function("make", "exec: {path: ./make}")),
                ("base/make", &format!("#!/bin/sh\n{generated}\n")),
                ("base/edit.yaml", &function("edit", "exec: {path: ./edit}")),
                ("base/edit", &format!("#!/bin/sh\n{script}\n")),
                (
                    "base/legacy.yaml",
                    "{apiVersion: example.test/v1, kind: Sed, metadata: {name: s}, argsOneLiner: s/north/south/}",
                ),
                (
                    "example.test/v1/sed/Sed",
                    "#!/bin/sh\ncat > \"$KUSTOMIZE_PLUGIN_HOME/seen\"; sed \"$2\" \"$KUSTOMIZE_PLUGIN_HOME/seen\"\n",
                ),
            ]);
            let compare = "chmod +x base/make base/edit example.test/v1/sed/Sed; export KUSTOMIZE_PLUGIN_HOME=$PWD
                same --enable-alpha-plugins --enable-exec top
                INLAY_ALLOW=function-skipped same --enable-alpha-plugins top";
            let outcome = sh(&sandbox, compare);
            assert_eq!(outcome.status, Some(0), "{script} [{metadata}]\n{}{}", outcome.stderr, outcome.stdout);
        }
    }
}

#[test]
fn a_container_gets_kustomizes_arguments() {
    let spec = "container: {image: edit, network: true, envs: [Z=1, B=x=y, HOME], mounts: [{type: bind, src: bin, dst: /d, rw: true}]}";
    let sandbox = Sandbox::with(&[
        ("kustomization.yaml", "{resources: [map.yaml], transformers: [fn.yaml]}"),
        ("map.yaml", MAP),
        ("fn.yaml", &function("f", spec)),
        ("bin/docker", "#!/bin/sh\necho \"$*\" | sed 's/ -a [A-Z]*//g; s/ --pull never --name [^ ]*//' >> log\ncat\n"),
    ]);
    let script = "chmod +x bin/docker; export PATH=$PWD/bin:$PATH KRM_FN_RUNTIME=docker
        same --enable-alpha-plugins --network --as-current-user -e Z=2 -e Q --mount type=bind,src=data,dst=/n
        test $(wc -l < log) = 2; diff <(head -1 log) <(tail -1 log)";
    sh(&sandbox, script).ok();
}

#[test]
fn a_real_container_runs() {
    let config = "apiVersion: v1\nkind: ConfigMap\ndata: {name: web, newTag: v2}\nmetadata:\n  name: f\n  annotations:\n    \
        config.kubernetes.io/function: 'container: {image: \"inlay/set-image:dev\"}'\n";
    let sandbox = Sandbox::with(&[
        ("kustomization.yaml", "{resources: [pod.yaml], transformers: [fn.yaml]}"),
        (
            "pod.yaml",
            "{apiVersion: v1, kind: Pod, metadata: {name: p}, spec: {containers: [{name: c, image: 'web:v1'}]}}",
        ),
        ("fn.yaml", config),
    ]);
    // kustomize would pull an image that is missing.
    sh(&sandbox, "docker image inspect inlay/set-image:dev > /dev/null; same --enable-alpha-plugins; grep web:v2 want")
        .ok();
}

/// Makes the files of a repository in `origin.git`, which the script must still commit.
fn with_origin() -> Sandbox {
    Sandbox::with(&[
        ("origin.git/kustomization.yaml", "resources: [base]"),
        ("origin.git/base/kustomization.yaml", "{resources: [../maps], configMapGenerator: [{name: made}]}"),
        ("origin.git/maps/kustomization.yaml", "resources: [map.yaml]"),
        ("origin.git/maps/map.yaml", MAP),
        ("origin.git/part/kustomization.yaml", "{kind: Component, namePrefix: p-}"),
        ("app/map.yaml", MAP),
    ])
}

#[test]
fn remote_bases_give_kustomizes_bytes_and_origins() {
    let script = r#"commit origin.git; git -C origin.git tag v1; url=file://$PWD/origin.git
        for end in '//base?ref=v1' /base '?version=main&timeout=90' "//base/../maps/?ref=$(git -C origin.git rev-parse HEAD)"; do
          echo "{resources: ['$url$end'], components: ['$url//part'], buildMetadata: [originAnnotations, transformerAnnotations]}" > app/kustomization.yaml
          same app
          same "$url$end"
        done"#;
    sh(&with_origin(), script).ok();
}

#[test]
fn a_remote_bases_submodules_and_charts_are_built() {
    let sandbox = with_origin();
    sandbox.write("outer/kustomization.yaml", "{resources: [inner/base], helmCharts: [{name: web, releaseName: r}]}");
    add_chart(&sandbox, "outer", "a: 1");
    let script =
        "commit origin.git; git -C outer init -q; git -C outer submodule -q add ../origin.git inner; commit outer
        same --enable-helm file://$PWD/outer
        rm outer/inner/maps/map.yaml; inlay build --enable-helm --rev HEAD outer | diff want -";
    sh(&sandbox, script).ok();
}

#[test]
fn each_remote_is_fetched_once_and_only_a_commit_is_cached() {
    let sandbox = with_origin();
    let script = r#"commit origin.git; url=file://$PWD/origin.git
        write() { echo "{resources: ['$url//base?ref=$1'], components: ['$url//part?ref=$1']}" > app/kustomization.yaml; }
        write main; GIT_TRACE=$PWD/trace inlay build --fetch app > want
        test $(grep -c 'git fetch' trace) = 1
        if inlay build app; then exit 1; fi
        write $(git -C origin.git rev-parse HEAD); GIT_DIR=$PWD/none GIT_INDEX_FILE=$PWD/index inlay build --fetch app | diff want -
        test ! -e none -a ! -e index
        rm -rf origin.git; inlay build app | diff want -
        test $(ls cache/inlay/git | wc -l) = 1"#;
    sh(&sandbox, script).ok();
}

#[test]
fn a_remote_cannot_read_outside_its_repository() {
    for change in [
        "ln -sf $PWD/app/map.yaml origin.git/maps/map.yaml",
        "echo \"resources: [$PWD/app/map.yaml]\" > origin.git/maps/kustomization.yaml",
        "echo 'resources: [../..]' > origin.git/maps/kustomization.yaml",
        "echo 'resources: [../base/kustomization.yaml]' > origin.git/maps/kustomization.yaml",
        "ln -s $PWD/app/map.yaml origin.git/maps/charts/web/templates/more.yaml",
    ] {
        let sandbox = with_origin();
        sandbox.write("origin.git/maps/kustomization.yaml", "{resources: [map.yaml], helmCharts: [{name: web}]}");
        add_chart(&sandbox, "origin.git/maps", "a: 1");
        let build = "inlay build --fetch --enable-helm --load-restrictor LoadRestrictionsNone file://$PWD/origin.git";
        sh(&sandbox, &format!("{change}; commit origin.git; {build}")).fails_with(&["[path-outside-root]"]);
    }
}

#[test]
fn a_bad_url_or_ref_is_named() {
    for (end, expected) in [
        ("?ref=--help", "is not a name"),
        ("?ref=none", "[fetch-failed]"),
        ("//bsae", "origin.git//bsae does not exist"),
        ("//..", "[path-outside-root]"),
        ("//maps/map.yaml", "is not a folder"),
    ] {
        let script = format!("commit origin.git; inlay build --fetch \"file://$PWD/origin.git{end}\"");
        sh(&with_origin(), &script).fails_with(&[expected]);
    }
}

#[test]
fn a_revision_is_built_from_its_own_files_links_and_charts() {
    let sandbox = Sandbox::with(&[
        ("repo/app/kustomization.yaml", "{resources: [../link], helmCharts: [{name: web, releaseName: r}]}"),
        ("repo/base/kustomization.yaml", "resources: [map.yaml]"),
        ("repo/base/files/map.yaml", MAP),
    ]);
    add_chart(&sandbox, "repo/app", "a: 1");
    let script = "ln -s base repo/link; ln -s files/map.yaml repo/base/map.yaml; ln -s repo way; commit repo
        kustomize build --enable-helm repo/app > want
        rm -r repo/*; mkdir repo/new; touch repo/new/file; commit repo
        inlay build --enable-helm --rev HEAD~ way/app | diff want -
        cd repo/new; inlay build --enable-helm --rev HEAD~ ../app | diff ../../want -
        test -z \"$(git status --short)\"";
    sh(&sandbox, script).ok();
}

#[test]
fn a_revision_that_cannot_be_built_says_what_to_do() {
    let sandbox = Sandbox::with(&[
        ("repo/exec/kustomization.yaml", "transformers: [fn.yaml]"),
        ("repo/exec/fn.yaml", &function("f", "exec: {path: cat}")),
        ("repo/out/kustomization.yaml", "resources: [../../map.yaml]"),
        ("map.yaml", MAP),
    ]);
    sh(&sandbox, "inlay build --rev HEAD repo").fails_with(&["[unknown-revision]", "run this in a clone"]);
    sh(&sandbox, "commit repo").ok();
    for (arguments, expected) in [
        ("--rev none repo/exec", "no commit \"none\""),
        ("--rev=--all repo/exec", "no commit \"--all\""),
        ("--rev HEAD --enable-alpha-plugins --enable-exec repo/exec", "[needs-work-tree]"),
        ("--rev HEAD --load-restrictor LoadRestrictionsNone repo/out", "outside the repository"),
    ] {
        sh(&sandbox, &format!("inlay build {arguments}")).fails_with(&[expected]);
    }
}
