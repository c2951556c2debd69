//! After `inlay edit`, a kustomization builds to the same bytes as after `kustomize edit`.

use crate::support::Sandbox;

fn workload(name: &str, image: &str) -> String {
    format!(
        "apiVersion: apps/v1\nkind: Deployment\nmetadata: {{name: {name}}}\nspec:\n  template:\n    spec:\n      \
         containers: [{{name: app, image: '{image}'}}]\n"
    )
}

fn config_map(name: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata: {{name: {name}}}\n")
}

fn sandbox() -> Sandbox {
    let builtin =
        |kind: &str, rest: &str| format!("apiVersion: builtin\nkind: {kind}\nmetadata: {{name: x}}\n{rest}\n");
    Sandbox::with(&[
        ("base/kustomization.yaml", "resources: [all.yaml]\nconfigMapGenerator: [{name: shared, literals: [a=1]}]\n"),
        ("base/all.yaml", &[workload("web", "shop/web:1"), workload("db", "host:5000/db:2")].join("---\n")),
        ("extra/kustomization.yaml", "configMapGenerator: [{name: extra, literals: [a=1]}]\n"),
        ("tls/kustomization.yaml", "kind: Component\nnameSuffix: -tls\n"),
        ("audit/kustomization.yaml", "kind: Component\nnameSuffix: -audit\n"),
        ("app/maps/a.yaml", &config_map("a")),
        ("app/maps/b.yaml", &config_map("b")),
        ("app/maps/.hidden.yaml", &config_map("hidden")),
        ("app/z.yaml", &config_map("z")),
        ("app/scale.yaml", "apiVersion: apps/v1\nkind: Deployment\nmetadata: {name: web}\nspec: {replicas: 7}\n"),
        ("app/app.env", "ZONE=north\n"),
        ("app/generator.yaml", &builtin("ConfigMapGenerator", "literals: [g=1]")),
        ("app/prefix.yaml", &builtin("PrefixTransformer", "prefix: t-\nfieldSpecs: [{path: metadata/name}]")),
    ])
}

/// For each text that follows `resources` in the kustomization, the calls to make on it, one at a time.
const CALLS: &[(&str, &[&str])] = &[
    (
        "",
        &[
            "add resource maps/b.yaml ../extra",
            "add resource 'maps/*.yaml' z.yaml",
            "add resource './m*/[a-b].yam?' kustomization.yaml",
            "add resource --no-verify maps/a.yaml",
            "add resource maps/a.yaml nothing.yaml",
            "add base ../extra,maps/a.yaml",
            "add base ../base",
            "add base ../nothing",
            "add component ../tls ../audit ../tls",
            "add component ../nothing",
            "add generator 'gen*'",
            "add generator nothing.yaml",
            "add transformer prefix.yaml",
            "add patch --path scale.yaml",
            "add patch --path scale.yaml --group apps --version v1 --kind Deployment --name db --namespace default",
            "add patch --patch $'- op: add # why\\n  path: /spec/paused\\n  value: true' --kind Deployment \
             --label-selector '!a' --annotation-selector '!b'",
            "add patch --kind Deployment",
            "add patch --path scale.yaml --patch x",
            "add label a:b bare 'c:\"d\"' on:007 a:z",
            "add label --without-selector a:b",
            "add label --without-selector --include-templates=true a:b",
            "add label --include-templates a:b",
            "add label :a",
            "add annotation 'a:b: c # d' \"e:'f'\" x:1,y:2",
            "add buildmetadata originAnnotations,managedByLabel",
            "add buildmetadata other",
            "add configmap m --from-literal a=1,b=2 --from-literal 'c=\"x\"' --from-file app.env,k=z.yaml",
            "add configmap m --from-file 'maps/*' --from-file 'k=ap*' --namespace shop --disableNameSuffixHash",
            "add configmap shared --behavior merge --from-env-file app.env",
            "add configmap shared --behavior=replace --from-literal $'text=a\\nb\\n'",
            "add configmap m",
            "add configmap m --from-file maps",
            "add configmap m --from-file 'k=maps/*'",
            "add configmap m --from-file ../base/all.yaml",
            "add configmap m --from-env-file app.env --from-literal a=1",
            "add configmap m --from-literal a=1 --behavior other",
            "add secret s --from-literal a=1",
            "add secret s --from-env-file app.env --type example.com/own --namespace shop",
            "set namespace -- live",
            "set nameprefix -- 1",
            "set namesuffix -- -b",
            "set nameprefix a b",
            "set label a:b",
            "set annotation example.com/a:b",
            "set annotation 'a b:c'",
            "set buildmetadata transformerAnnotations",
            "set replicas web=3 db=0 web=004",
            "set replicas web",
            "set image shop/web:1.10 host:5000/db@sha256:12",
            "set image shop/web=host:5000/db host:5000/db:9",
            "set image 'shop/web=*:*@*'",
            "set image shop/web",
            "remove resource z.yaml nothing.yaml",
            "remove resource '../*'",
            "remove resource '*' ./z.yaml",
            "remove label a",
            "remove label -i a",
            "remove patch --path scale.yaml",
            "remove configmap m",
        ],
    ),
    (
        "sortOptions: {order: fifo}\nbases: [../extra]\n",
        &["add resource maps/b.yaml maps/a.yaml", "add resource ../extra", "remove resource ../extra", "fix"],
    ),
    (
        "namespace: shop\nnamePrefix: p-\nreplicas: [{name: web, count: 2}]\nbuildMetadata: [originAnnotations]\n\
         transformers: [prefix.yaml]\ncomponents: [../tls]\n",
        &[
            "set namespace ''",
            "set replicas p-web-tls=5 p-db-tls=1",
            "set buildmetadata managedByLabel",
            "add buildmetadata originAnnotations",
            "remove buildmetadata originAnnotations,managedByLabel",
            "remove transformer 'p*'",
            "add component ../audit",
        ],
    ),
    ("namePrefix: p-\nreplicas: [{name: web, count: 2}, {name: db, count: 1}]\n", &["set replicas p-web=5"]),
    (
        "commonLabels: {a: b}\ncommonAnnotations: {a: b}\nlabels:\n- {pairs: {s: t}, includeSelectors: true}\n\
         - {pairs: {t: u}, includeTemplates: true}\n- {pairs: {p: q}}\n",
        &[
            "add label a:c",
            "add label -f a:c",
            "add label --without-selector p:c",
            "add label --force --without-selector p:c t:c",
            "add label --without-selector --include-templates p:c",
            "add annotation a:c",
            "add annotation --force a:c",
            "set label a:c p:c",
            "remove label a",
            "remove label p",
            "remove annotation --ignore-non-existence x,a",
            "fix",
        ],
    ),
    (
        "images:\n- {name: shop/web, newName: mirror/web, newTag: '5', digest: 'sha256:1'}\n\
         imageTags: [{name: 'host:5000/db', tagSuffix: -s}]\n",
        &[
            "set image shop/web:2",
            "set image 'shop/web=*:2'",
            "set image 'shop/web=other:*'",
            "set image 'shop/web@*'",
            "set image shop/web:2 shop/web=other",
            "set image mirror/web:9",
            "set image shop/web:1=other:2",
            "set image host:5000/db:3",
            "set image host:5000/db=shop/web",
        ],
    ),
    (
        "images: [{name: shop/web, newTag: '5'}, {name: shop/web, newName: b}]\n",
        &["set image x:1", "set image shop/web:6"],
    ),
    (
        "patches:\n- path: scale.yaml\n- {path: scale.yaml, target: {name: db}}\n\
         - {patch: '[{\"op\": \"add\", \"path\": \"/x\", \"value\": 1}]', target: {name: z}}\n",
        &[
            "add patch --path scale.yaml",
            "remove patch --path scale.yaml",
            "remove patch --path scale.yaml --name db",
            "remove patch --path scale.yaml --name db --kind Deployment",
            "remove patch --patch '[{\"op\": \"add\", \"path\": \"/x\", \"value\": 1}]' --name z",
        ],
    ),
    (
        "generatorOptions: {labels: {g: h}}\nsecretGenerator: [{name: s, literals: [a=1]}]\nconfigMapGenerator:\n\
         - {name: m, literals: [a=1, b=2]}\n- {name: m, namespace: shop, env: app.env}\n",
        &[
            "add configmap m --from-literal c=3 --namespace default --disableNameSuffixHash",
            "add configmap m --from-literal a=3",
            "add configmap m --from-literal ZONE=south --namespace shop",
            "add configmap m --from-file z.yaml --namespace shop",
            "add secret s --from-literal b=2",
            "set configmap m --from-literal b=5 --from-literal a= --new-namespace lab",
            "set configmap m --from-literal c=5",
            "set configmap m",
            "set secret s --from-literal a=2 --namespace default",
            "set secret t --new-namespace lab",
            "remove configmap m,other",
            "remove configmap m --namespace shop",
            "remove secret s",
            "fix",
        ],
    ),
    (
        "patchesStrategicMerge: [scale.yaml]\n\
         patchesJson6902: [{target: {name: z}, patch: '[{\"op\": \"replace\", \"path\": \"/x\", \"value\": 1}]'}]\n",
        &["fix"],
    ),
];

#[test]
fn each_call_builds_as_it_does_after_kustomizes_edit() {
    let sandbox = sandbox();
    let mut refused = 0;
    for (rest, calls) in CALLS {
        let before = format!("# Ours.\nresources:\n- ../base # shared\n- z.yaml\n{rest}");
        for call in *calls {
            let built_after = |program: &str| {
                sandbox.write("app/kustomization.yaml", &before);
                let edit = sandbox.sh(&format!("cd app; {program} edit {call}"));
                ((edit.status == Some(0)).then(|| sandbox.sh("kustomize build app").ok().stdout), edit.stderr)
            };
            let ((theirs, _), (ours, stderr)) = (built_after("kustomize"), built_after("inlay"));
            assert_eq!(ours, theirs, "edit {call}, on:\n{before}\n{stderr}");
            let after = sandbox.read("app/kustomization.yaml");
            assert!(after.starts_with("# Ours.\n") && (ours.is_some() || after == before), "edit {call}:\n{after}");
            refused += usize::from(ours.is_none());
        }
    }
    let total: usize = CALLS.iter().map(|(_, calls)| calls.len()).sum();
    assert!(refused > 0 && refused < total / 3, "both tools refused {refused} of {total} calls");
}

#[test]
fn the_link_fetches_a_remote_base_unless_it_is_told_not_to() {
    let sandbox = sandbox();
    let commit = "git init -q; git add .; git -c user.name=t -c user.email=t@example.test commit -qm t";
    sandbox.sh(&format!("(cd base; {commit}); mkdir bin; ln -s \"$(command -v inlay)\" bin/kustomize")).ok();
    sandbox.write("app/kustomization.yaml", format!("resources: ['file://{}/base']\n", sandbox.path().display()));
    let expected = sandbox.sh("kustomize build base").ok().stdout;
    assert_eq!(sandbox.sh("bin/kustomize build app --load-restrictor LoadRestrictionsNone").ok().stdout, expected);
    for line in ["inlay build app", "bin/kustomize build --fetch=false app", "INLAY_FETCH=0 bin/kustomize build app"] {
        sandbox.sh(line).fails_with(&["[needs-flag]"]);
    }
}
