//! Charts, functions, legacy plugins and remote files in `inlay build`, with scripts in place of helm and Docker.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use crate::support::{Outcome, Sandbox};

const MAP: &str = "apiVersion: v1\ndata:\n  kept: a\n  zone: north\nkind: ConfigMap\nmetadata:\n  name: map\n";
const EXEC: &str = "--enable-alpha-plugins --enable-exec";
const HELM: &str = "--enable-helm --helm-command ./helm.sh";

/// Logs its arguments and its values, and prints one ConfigMap that is named after the namespace.
const HELM_SCRIPT: &str = r#"#!/bin/sh
[ "$1" = version ] && exec echo "${VERSION:-v3.1.0}"
echo "$*" | sed "s,$PWD/,,g; s,-f [^ ]*,-f FILE,g" >> log
[ "$1" = pull ] && mkdir -p "$4/web" && exec touch "$4/web/values.yaml"
name=none
while [ $# -gt 0 ]; do
  case $1 in -f) cat "$2" >> values;; --namespace) name=$2;; esac
  shift
done
echo "{apiVersion: v1, kind: ConfigMap, metadata: {name: $name}}"
"#;

/// Runs a script, once the sandbox's own scripts are executable.
fn build(sandbox: &Sandbox, script: &str) -> Outcome {
    sandbox.sh(&format!("chmod +x *.sh || true; unset INLAY_FETCH; export NO_PROXY=127.0.0.1; {script}"))
}

fn with_chart(kustomization: &str, values: &str) -> Sandbox {
    Sandbox::with(&[
        ("kustomization.yaml", kustomization),
        ("charts/web/values.yaml", values),
        ("helm.sh", HELM_SCRIPT),
    ])
}

/// Makes a kustomization that has the function `spec` under `list`. `script` is the body of `fn.sh`.
fn with_function(list: &str, spec: &str, script: &str) -> Sandbox {
    let config = format!(
        "apiVersion: example.test/v1\nkind: Edit\nmetadata:\n  name: edit\n  annotations:\n    config.kubernetes.io/function: |\n      {spec}\n"
    );
    Sandbox::with(&[
        ("kustomization.yaml", &format!("resources: [map.yaml]\n{list}: [fn.yaml]\n")),
        ("map.yaml", MAP),
        ("fn.yaml", &config),
        ("fn.sh", &format!("#!/bin/sh\n{script}\n")),
    ])
}

#[test]
fn a_chart_needs_its_flag_and_a_recent_helm() {
    let sandbox = with_chart("helmCharts: [{name: web}]", "a: 1");
    build(&sandbox, "inlay build").fails_with(&["[needs-flag]", "--enable-helm", "kustomization.yaml:1"]);
    build(&sandbox, &format!("VERSION=v2.17.0 inlay build {HELM}")).fails_with(&["[helm-failed]", "2.17.0"]);
    build(&sandbox, "inlay build --enable-helm --helm-command ./none").fails_with(&["cannot run ./none"]);
}

#[test]
fn a_charts_keys_come_before_the_flags() {
    let sandbox = with_chart("helmCharts: [{name: web, releaseName: r, kubeVersion: '1.30', skipHooks: true}]", "a: 1");
    build(&sandbox, &format!("inlay build {HELM} --helm-kube-version 1.20 --helm-api-versions a/v1")).ok();
    assert_eq!(
        sandbox.read("log"),
        "template r charts/web -f FILE --api-versions a/v1 --kube-version 1.30 --no-hooks\n"
    );
}

#[test]
fn a_name_cannot_become_an_option_of_helm() {
    let sandbox = with_chart("helmCharts: [{name: web, releaseName: --help}]", "a: 1");
    build(&sandbox, &format!("inlay build {HELM}")).fails_with(&["for an option"]);
}

#[test]
fn inline_values_are_merged_as_the_chart_asks() {
    for (merge, expected) in [
        ("override", "list:\n- 2\nmap:\n  a: 2\n  b: 1\n"),
        ("merge", "gone: 1\nlist:\n- 1\nmap:\n  a: \"1\"\n  b: 1\n"),
        ("replace", "gone: null\nlist:\n- 2\nmap:\n  a: 2\n"),
    ] {
        let chart =
            format!("{{name: web, valuesMerge: {merge}, valuesInline: {{map: {{a: 2}}, list: [2], gone: null}}}}");
        let sandbox = with_chart(&format!("helmCharts: [{chart}]"), "map: {a: '1', b: 1}\nlist: [1]\ngone: 1\n");
        build(&sandbox, &format!("inlay build {HELM}")).ok();
        assert_eq!(sandbox.read("values"), expected, "{merge}");
    }
}

#[test]
fn an_alias_that_the_merge_of_values_drops_is_a_hazard_only_if_it_is_lost() {
    let values = "a: &a {x: 1}\nb: *a\n";
    let run = |keys: &str| {
        build(&with_chart(&format!("helmCharts: [{{name: web, {keys}}}]"), values), &format!("inlay build {HELM}"))
    };
    run("valuesInline: {c: 1}").ok();
    run("valuesInline: {b: {x: 2}}").fails_with(&["[input-dropped]", "kustomization.yaml:1"]);
    run("valuesInline: {c: 1}, valuesFile: charts/web/values.yaml").fails_with(&["[input-dropped]", "values.yaml:2"]);
}

#[test]
fn one_base_renders_its_chart_for_each_namespace_above_it() {
    let sandbox = Sandbox::with(&[
        ("helm.sh", HELM_SCRIPT),
        ("all/kustomization.yaml", "resources: [../a, ../b, ../middle]"),
        ("a/kustomization.yaml", "{namespace: a, resources: [../middle]}"),
        ("b/kustomization.yaml", "{namespace: b, resources: [../middle]}"),
        ("middle/kustomization.yaml", "resources: [../base]"),
        ("base/kustomization.yaml", "helmCharts: [{name: web}]"),
        ("base/charts/web/values.yaml", ""),
    ]);
    let built = build(&sandbox, &format!("inlay build {HELM} all | grep name")).ok();
    assert_eq!(built.stdout, "  name: a\n  name: b\n  name: none\n");
}

#[test]
fn a_missing_chart_is_pulled_once_and_only_on_request() {
    let sandbox = with_chart("helmCharts: [{name: web, version: 1.0.0, repo: 'oci://me:hunter2@charts.test/a/'}]", "");
    let refused = build(&sandbox, &format!("inlay build {HELM}")).fails_with(&["[needs-flag]", "--fetch"]);
    assert!(!refused.stderr.contains("hunter2"), "{}", refused.stderr);
    build(&sandbox, &format!("inlay build {HELM} --fetch; inlay build {HELM}")).ok();
    let pull = "pull --untar --untardir charts/web-1.0.0 oci://me:hunter2@charts.test/a/web --version 1.0.0\n";
    let template = "template --generate-name charts/web-1.0.0/web -f FILE\n";
    assert_eq!(sandbox.read("log"), [pull, template, template].concat());
}

#[test]
fn an_exec_function_needs_both_flags() {
    let sandbox = with_function("transformers", "exec: {path: ./fn.sh}", "sed s/north/south/");
    build(&sandbox, "inlay build --enable-exec").fails_with(&["[needs-flag]", "--enable-alpha-plugins", "fn.yaml:4"]);
    build(&sandbox, "inlay build --enable-alpha-plugins").fails_with(&["[function-skipped]", "--enable-exec"]);
    assert_eq!(build(&sandbox, "inlay build --enable-alpha-plugins --allow function-skipped").ok().stdout, MAP);
    assert_eq!(build(&sandbox, &format!("inlay build {EXEC}")).ok().stdout, MAP.replace("north", "south"));
}

#[test]
fn a_path_on_its_config_that_hides_every_resource_from_an_exec_function_is_a_hazard() {
    let spec = "exec: {path: ./fn.sh}\n    config.kubernetes.io/path: sub/fn.yaml";
    let sandbox = with_function("transformers", spec, "sed s/north/south/");
    build(&sandbox, &format!("inlay build {EXEC}")).fails_with(&["[function-skipped]", "path in sub"]);
    assert_eq!(build(&sandbox, &format!("inlay build {EXEC} --allow function-skipped")).ok().stdout, MAP);
    sandbox.write("map.yaml", format!("{MAP}  annotations: {{config.kubernetes.io/path: sub/map.yaml}}\n"));
    assert_eq!(build(&sandbox, &format!("inlay build {EXEC}")).ok().stdout, MAP.replace("north", "south"));
}

#[test]
fn a_skipped_generator_is_named_beside_the_error_that_it_causes() {
    let sandbox = with_function("generators", "exec: {path: ./fn.sh}", "");
    sandbox.write("kustomization.yaml", "{generators: [fn.yaml], patches: [{path: map.yaml}]}");
    build(&sandbox, "inlay build --enable-alpha-plugins").fails_with(&["[function-skipped]", "[no-resource]"]);
}

#[test]
fn a_signal_leaves_no_copy_of_the_values() {
    let sandbox = with_chart("helmCharts: [{name: web}]", "a: 1");
    sandbox.write("helm.sh", "#!/bin/sh\nkill $PPID\nexec sleep 60\n");
    let script = format!("mkdir tmp; TMPDIR=$PWD/tmp inlay build {HELM} || echo $?; ls tmp");
    assert_eq!(build(&sandbox, &script).ok().stdout, "143\n");
}

#[test]
fn only_the_values_that_a_function_changes_are_blamed_on_it() {
    let sandbox = with_function("transformers", "exec: {path: ./fn.sh}", "sed 's/north/south/; s/^    name: map/&-2/'");
    let blamed = build(&sandbox, &format!("inlay build {EXEC} --blame")).ok().stdout;
    for line in ["kept: a # map.yaml:3", "zone: south # fn.yaml:4", "name: map-2 # fn.yaml:4"] {
        assert!(blamed.contains(line), "{blamed}");
    }
}

#[test]
fn a_variable_that_kustomize_would_drop_is_a_hazard() {
    let spec = "exec: {path: ./fn.sh, envs: [A=1, B=hunter2=]}";
    let sandbox = with_function("transformers", spec, r#"sed "s/north/x$A$B/""#);
    let refused = build(&sandbox, &format!("inlay build {EXEC}")).fails_with(&["[input-dropped]", "fn.yaml:7"]);
    assert!(!refused.stderr.contains("hunter2"), "{}", refused.stderr);
    let allowed = build(&sandbox, &format!("unset B; inlay build {EXEC} --allow input-dropped")).ok();
    assert_eq!(allowed.stdout, MAP.replace("north", "x1"));
}

#[test]
fn a_function_that_misbehaves_fails_the_build_at_its_config() {
    for (script, expected) in [
        ("echo broken >&2; exit 3", "broken\nerror: the function failed"),
        ("echo '{kind: ResourceList, results: [{message: why}]}'; exit 1", "why\nerror: the function failed"),
        ("echo words", "[invalid-function-output]"),
        ("echo 'a: ['", "[invalid-function-output]"),
        ("cat map.yaml; echo ---; cat map.yaml", "[duplicate-resource]"),
        ("echo kind: ResourceList", "has no `items`"),
        ("echo '# nothing'", "[input-dropped]"),
    ] {
        let sandbox = with_function("transformers", "exec: {path: ./fn.sh}", script);
        let outcome = build(&sandbox, &format!("inlay build {EXEC}")).fails_with(&[expected, "fn.yaml:4"]);
        assert_eq!(outcome.stdout, "");
    }
    let endless = with_function("transformers", "exec: {path: ./fn.sh}", "sleep 60");
    build(&endless, &format!("inlay build {EXEC} --timeout 50ms")).fails_with(&["[function-timeout]"]);
}

#[test]
fn a_validator_may_print_nothing_but_may_change_nothing() {
    let run =
        |script| build(&with_function("validators", "exec: {path: ./fn.sh}", script), &format!("inlay build {EXEC}"));
    assert_eq!(run("true").ok().stdout, MAP);
    assert_eq!(run("cat").ok().stdout, MAP);
    run("sed s/north/south/").fails_with(&["this validator changes"]);
}

#[test]
fn a_container_gets_its_mounts_and_variables() {
    let spec = "container: {image: 'edit:1', envs: [B=2, C], mounts: [{type: bind, src: data, dst: /d}]}";
    let sandbox =
        with_function("transformers", spec, r#"echo "$*" | sed "s,$(pwd -P)/,,; s,inlay-[^ ]*,N," > log; cat"#);
    build(&sandbox, "KRM_FN_RUNTIME=./fn.sh inlay build --enable-alpha-plugins -e A=1 --image-pull-policy Never").ok();
    let expected = "run --rm -i --network none --user nobody --security-opt=no-new-privileges \
        --mount type=bind,source=data,target=/d,readonly \
        -e A=1 -e B=2 -e LOG_TO_STDERR=true -e STRUCTURED_RESULTS=true -e C --pull never --name N edit:1\n";
    assert_eq!(sandbox.read("log"), expected);
}

#[test]
fn a_config_cannot_widen_its_containers_sandbox() {
    for (keys, expected) in [
        ("image: a, network: true", "--network"),
        ("image: --help", "for an option"),
        ("image: a, mounts: [{type: bind, src: a/../.., dst: /d}]", "[path-outside-root]"),
        ("image: a, mounts: [{type: bind, src: /data, dst: /d}]", "[path-outside-root]"),
        ("image: a, mounts: [{type: bind, src: a, dst: '/d,source=/data'}]", "a comma"),
    ] {
        let sandbox = with_function("transformers", &format!("container: {{{keys}}}"), "");
        build(&sandbox, "inlay build --enable-alpha-plugins --image-pull-policy Never")
            .fails_with(&[expected, "fn.yaml:7"]);
    }
}

#[test]
fn a_legacy_generator_gets_its_arguments_and_may_ask_for_a_hash() {
    let plugin = r#"#!/bin/sh
grep -q 'kind: Make' "$1" || exit 1
echo "{apiVersion: v1, kind: ConfigMap, data: {$2: $3}, metadata: {name: m, annotations: {kustomize.config.k8s.io/needs-hash: 'true'}}}"
"#;
    let config =
        "{apiVersion: example.test/v1, kind: Make, metadata: {name: m}, argsOneLiner: \"'a'\", argsFromFile: args}";
    let sandbox =
        Sandbox::with(&[("kustomization.yaml", "generators: [m.yaml]"), ("m.yaml", config), ("args", " b\n")]);
    let command = "KUSTOMIZE_PLUGIN_HOME=$PWD inlay build --enable-alpha-plugins";
    sandbox.sh(command).fails_with(&["no plugin at", "example.test/v1/make/Make"]);
    sandbox.write("example.test/v1/make/Make", plugin);
    let built = sandbox.sh(&format!("chmod +x example.test/v1/make/Make; {command}")).ok();
    assert_eq!(built.stdout, "apiVersion: v1\ndata:\n  a: b\nkind: ConfigMap\nmetadata:\n  name: m-4h2mbtbbt6\n");
}

/// Serves [`MAP`] at `/map.yaml` on a loopback port. Returns the host, and the head of each request so far.
fn serve() -> (String, Arc<Mutex<Vec<String>>>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let host = listener.local_addr().unwrap().to_string();
    let requests = Arc::new(Mutex::new(Vec::new()));
    let log = requests.clone();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<String> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let (status, body) =
                if head[0].starts_with("GET /map.yaml") { ("200 OK", MAP) } else { ("404 Not Found", "") };
            log.lock().unwrap().push(head.join("\n"));
            write!(stream, "HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{body}", body.len())
                .unwrap();
        }
    });
    (host, requests)
}

#[test]
fn a_remote_file_is_fetched_once_and_only_on_request() {
    let (host, requests) = serve();
    let url = format!("http://me:hunter2@{host}/map.yaml");
    let kustomization = format!("resources: ['{url}']\npatches: [{{path: '{url}'}}]\n");
    let sandbox = Sandbox::with(&[("kustomization.yaml", &kustomization)]);
    let refused = build(&sandbox, "inlay build").fails_with(&["[needs-flag]", "--fetch", "kustomization.yaml:1"]);
    assert!(!refused.stderr.contains("hunter2"), "{}", refused.stderr);
    assert_eq!(requests.lock().unwrap().len(), 0);
    assert_eq!(build(&sandbox, "INLAY_FETCH=1 inlay build").ok().stdout, MAP);
    let requests = requests.lock().unwrap();
    assert!(matches!(&requests[..], [head] if head.contains("Basic bWU6aHVudGVyMg==")), "{requests:?}");
}

#[test]
fn a_failed_fetch_shows_no_credentials() {
    let (host, _) = serve();
    let kustomization = format!("resources: ['http://me:hunter2@{host}/none.yaml?token=hunter2']");
    let outcome = build(&Sandbox::with(&[("kustomization.yaml", &kustomization)]), "inlay build --fetch");
    assert!(!outcome.fails_with(&["[fetch-failed]", "404", "/none.yaml"]).stderr.contains("hunter2"));
}
