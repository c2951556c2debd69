//! Generates the fields of a kustomization.

use super::repository::{Layer, block, indented};
use super::resources::{Known, WORKLOADS, container, data, labels_and_annotations, scalar};

pub fn pairs(layer: &mut Layer) -> &'static str {
    layer.pick(&["{app: a}", "{app: b, team: '1'}", "{team: 'yes'}", "{team: c, tier: ''}", "{example.test/owner: d}"])
}

pub fn generators(layer: &mut Layer) {
    layer.list("configMapGenerator", 3, 1, |layer| Some(generator(layer, "ConfigMap")));
    layer.list("secretGenerator", 4, 1, |layer| Some(generator(layer, "Secret")));
    if layer.one_in(8) {
        let options = generator_options(layer);
        layer.text += &format!("generatorOptions: {options}\n");
    }
}

fn generator_options(layer: &mut Layer) -> String {
    let flags = layer.pick(&["", "disableNameSuffixHash: true, ", "immutable: true, "]);
    format!("{{{flags}{}: {}}}", layer.pick(&["labels", "annotations"]), pairs(layer))
}

pub fn generator(layer: &mut Layer, kind: &'static str) -> String {
    let app = layer.any_of(&[]).filter(|_| !layer.one_in(4));
    let (name, namespace) =
        app.as_ref().map_or((format!("made-{}", layer.folder), ""), |app| (app.name.clone(), app.namespace));
    let mut text = format!("name: {name}\n");
    if !namespace.is_empty() {
        text += &format!("namespace: {namespace}\n");
    }
    if layer.known.iter().any(|known| known.kind == kind && known.name == name) {
        text += layer.pick(&["behavior: merge\n", "behavior: merge\n", "behavior: replace\n"]);
    } else {
        let home = app.map_or(layer.folder.clone(), |app| app.layer);
        layer.known.push(Known { api_version: "v1", kind, name, namespace, layer: home });
    }
    text += layer.pick(&[
        "",
        "literals: [k=1, 'q=\"a b\"', e=, 'h=<a=b>']\n",
        "literals:\n- |\n  m=a\n  b\n- t=true\n- d=2001-01-02\n",
    ]);
    if layer.one_in(3) {
        let file = layer.file("\u{feff}A=1\n  B= 'b' \n# comment\n\nC\n=d\nD=a=b");
        text += &if layer.one_in(3) { format!("env: {file}\n") } else { format!("envs: [{file}]\n") };
    }
    if layer.one_in(3) {
        let content = layer.pick(&[
            "",
            "short",
            " a\n\n",
            "a \n\tb\n",
            "fifty-one bytes give sixty-eight of base64, and more than that wraps\n",
        ]);
        let file = layer.file(content);
        text += &format!("files: [{}{file}]\n", layer.maybe("key="));
    }
    if kind == "Secret" && layer.one_in(3) {
        text += "type: kubernetes.io/tls\n";
    }
    if layer.one_in(4) {
        text += &format!("options: {}\n", generator_options(layer));
    }
    text
}

pub fn transformers(layer: &mut Layer) {
    for (key, choices) in [
        ("namespace", ["shop", "prod", "default"]),
        ("namePrefix", ["p-", "q-", "a"]),
        ("nameSuffix", ["-s", "-t", ".v"]),
    ] {
        if layer.one_in(4) {
            let value = layer.pick(&choices);
            layer.text += &format!("{key}: {value}\n");
        }
    }
    for key in ["commonLabels", "commonAnnotations"] {
        if layer.one_in(5) {
            let pairs = pairs(layer);
            layer.text += &format!("{key}: {pairs}\n");
        }
    }
    layer.list("labels", 4, 2, |layer| {
        let options = layer.pick(&[
            "",
            "includeSelectors: true",
            "includeTemplates: true",
            "fields: [{kind: Widget, path: spec/labels, create: true}]",
            "fields: [{kind: Service, path: metadata/labels, create: true}]",
        ]);
        Some(format!("pairs: {}\n{options}", pairs(layer)))
    });
    let key = layer.pick(&["images", "images", "imageTags"]);
    layer.list(key, 4, 3, |layer| Some(image(layer)));
    layer.list("replicas", 6, 2, |layer| {
        Some(format!("name: {}\n{}", layer.any_of(&["Deployment", "StatefulSet"])?.name, layer.maybe("count: 7")))
    });
    layer.list("patches", 2, 3, patch);
    layer.list("patchesStrategicMerge", 6, 2, |layer| {
        let target = layer.any_of(&[])?;
        let patch = merge_patch(layer, &target);
        Some(if layer.one_in(2) { block(&patch) } else { layer.file(&patch) })
    });
    layer.list("patchesJson6902", 8, 2, |layer| {
        let target = layer.any_of(&[])?;
        let patch = json_patch(layer, &target);
        Some(format!("target: {{kind: {}, name: {}}}\n{}", target.kind, target.name, patch_source(layer, &patch)))
    });
    layer.list("replacements", 4, 2, |layer| {
        let replacement = replacement(layer)?;
        Some(if layer.one_in(4) { format!("path: {}", layer.file(&replacement)) } else { replacement })
    });
    schemas(layer);
    if layer.folder.len() != 4 || layer.folder == "topa" {
        vars(layer);
    }
}

pub fn image(layer: &mut Layer) -> String {
    let name = layer.pick(&["shop/web", "reg.example.test:5000/shop/web", "proxy", "shop/.*", "shop/web:1"]);
    let change = layer.pick(&[
        "newTag: '2'",
        "newName: mirror/web",
        "digest: 'sha256:def'",
        "newTag: v3, digest: 'sha256:def'",
        "tagSuffix: -slim",
        "newName: proxy, newTag: v4",
    ]);
    format!("{{name: '{name}', {change}}}")
}

fn vars(layer: &mut Layer) {
    let name = if layer.folder == "top" { "NAME" } else { "SIZE" };
    if layer.folder.len() <= 4
        && layer.one_in(4)
        && let Some(Known { api_version, kind, name: resource, .. }) =
            layer.any_of(&["ConfigMap", "Deployment", "Widget"])
    {
        let path = match kind {
            "Deployment" => layer.pick(&["spec.template.spec.containers[0].name", "metadata.name"]),
            "Widget" => layer.pick(&["spec.parts[0].size", "spec.base", "spec.parts.[name=p].zone"]),
            _ => "",
        };
        let reference = format!("objref: {{apiVersion: {api_version}, kind: {kind}, name: {resource}}}");
        layer.entries("vars", &[format!("name: {name}\n{reference}\nfieldref: {{fieldPath: '{path}'}}")]);
    }
}

fn schemas(layer: &mut Layer) {
    layer.list("configurations", 6, 2, |layer| {
        let config = layer.pick(&[
            "nameReference:\n- kind: Secret\n  version: v1\n  fieldSpecs: [{kind: Widget, path: spec/secret/name}]\n",
            "nameReference:\n- kind: Service\n  fieldSpecs: [{kind: Widget, path: spec/secret}]\n",
            "namespace: [{kind: Widget, path: spec/secret/namespace, create: true}]\n",
            "commonLabels: [{kind: Rollout, path: spec/selector/matchLabels, create: true}]\n",
            "commonLabels: [{kind: Widget, path: metadata/labels, create: true}]\n",
            "labels: [{kind: Widget, path: 'spec/parts[]/labels', create: true}]\ntemplateLabels: [{kind: Rollout, path: spec/template/metadata/labels}]\n",
            "images: [{kind: Widget, path: spec/image}]\nreplicas: [{kind: Rollout, path: spec/replicas, create: true}]\n",
            "namePrefix: [{kind: Widget, path: spec/parts/name}]\nnameSuffix: [{kind: Widget, path: spec/image}]\n",
            "varReference: [{kind: Widget, path: spec/free}]\ncommonAnnotations: [{kind: Widget, path: spec/base}]\n",
        ]);
        Some(layer.file(config))
    });
    layer.list("crds", 20, 1, |layer| {
        Some(layer.file(
            "example.test/v1.Widget:\n  Schema:\n    properties:\n      apiVersion: {type: string}\n      kind: {type: string}\n      \
             metadata: {}\n      spec: {$ref: WidgetSpec}\nWidgetSpec:\n  Schema:\n    properties:\n      \
             secret: {x-kubernetes-object-ref-api-version: v1, x-kubernetes-object-ref-kind: Secret}\n      \
             base: {x-kubernetes-label-selector: ''}\n      image: {x-kubernetes-identity: ''}\n",
        ))
    });
}

pub fn top_options(layer: &mut Layer) {
    layer.list("buildMetadata", 5, 3, |layer| {
        Some(layer.pick(&["originAnnotations", "transformerAnnotations", "managedByLabel"]).into())
    });
    if layer.one_in(5) {
        let options = layer.pick(&[
            "{order: fifo}",
            "{order: legacy}",
            "{order: legacy, legacySortOptions: {orderFirst: [Widget, Service], orderLast: [Deployment]}}",
        ]);
        layer.text += &format!("sortOptions: {options}\n");
    }
    // A file of definitions is left out, since Inlay adds those to the built-in ones and kustomize may not.
    let more = layer.pick(&[
        "",
        "",
        "",
        "openapi: {version: v1.21.2}\n",
        "metadata: {name: top}\nhelmGlobals: {chartHome: c}\n",
    ]);
    layer.text += more;
}

pub fn selector(layer: &mut Layer, target: &Known) -> String {
    match layer.random.usize(..8) {
        0 => format!("{{kind: {}}}", target.kind),
        1 => format!("{{kind: {}, name: 'web-.*', namespace: 'default|shop'}}", target.kind),
        2 => format!(
            "{{kind: {}, labelSelector: '{}'}}",
            target.kind,
            layer.pick(&["app", "app in (a,x)", "!team", "tier=front"])
        ),
        3 => format!("{{kind: {}, annotationSelector: owner=shop}}", target.kind),
        _ => format!("{{kind: {}, name: {}}}", target.kind, target.name),
    }
}

fn patch_source(layer: &mut Layer, patch: &str) -> String {
    if layer.one_in(2) { format!("patch: {}", block(patch)) } else { format!("path: {}", layer.file(patch)) }
}

pub fn patch(layer: &mut Layer) -> Option<String> {
    let target = if layer.one_in(2) { layer.any_of(&WORKLOADS) } else { layer.any_of(&[]) }?;
    let selector = selector(layer, &target);
    if layer.one_in(3) {
        let patch = json_patch(layer, &target);
        return Some(format!("target: {selector}\n{}", patch_source(layer, &patch)));
    }
    if layer.one_in(12) {
        let renamed = Known { name: format!("renamed-{}", target.name), ..target.clone() };
        let target = format!("target: {{kind: {}, name: {}}}", target.kind, target.name);
        return Some(format!(
            "{target}\noptions: {{allowNameChange: true}}\n{}",
            patch_source(layer, &renamed.header())
        ));
    }
    let patch = merge_patch(layer, &target);
    Some(format!("{}{}", layer.maybe(&format!("target: {selector}\n")), patch_source(layer, &patch)))
}

pub fn merge_patch(layer: &mut Layer, target: &Known) -> String {
    if layer.one_in(25) {
        layer.known.retain(|known| known.kind != target.kind);
        return target.header() + "$patch: delete\n";
    }
    let metadata = match layer.random.usize(..12) {
        0 => "  labels: {app: null, team: patched}\n  finalizers: [g, h]\n".into(),
        1 => "  annotations: {$patch: replace, new: 1}\n".into(),
        2..=5 => labels_and_annotations(layer),
        _ => String::new(),
    };
    let body = match target.kind {
        "Deployment" | "StatefulSet" | "DaemonSet" | "Job" | "Rollout" => {
            let field = layer.pick(&[
                "",
                "  replicas: 3\n",
                "  replicas: null\n",
                "  selector: {$patch: replace, matchLabels: {z: z}}\n",
            ]);
            format!("spec:\n{field}  template:\n    spec:\n{}\n", indented(&pod_patch(layer, &target.name), 6))
        }
        "Service" => format!(
            "spec:\n  ports: [{}]\n",
            layer.pick(&["{port: 80, name: a}", "{port: 81}", "{port: 80, protocol: TCP}"])
        ),
        "ConfigMap" => format!("data:\n  k: {}\n  n: {}\n", scalar(layer), scalar(layer)),
        "Widget" => format!(
            "spec:\n  {}\n  more:\n{}\n",
            layer.pick(&["parts: [{name: p}]", "base: {k: null, m: }", "free: {$patch: delete}"]),
            indented(&data(layer, 1), 4)
        ),
        _ => String::new(),
    };
    target.header() + &metadata + &body
}

fn pod_patch(layer: &mut Layer, app: &str) -> String {
    let entry = |layer: &mut Layer| match layer.random.usize(..14) {
        0 => "- {name: app-proxy, $patch: delete}\n".into(),
        1 => layer
            .pick(&["- $patch: replace\n", "- {image: keyless}\n", "- {name: app, $patch: replace, tty: true}\n"])
            .into(),
        2 => "- name: app\n  env: [{name: A, $patch: delete}, {name: C, value: 3}]\n".into(),
        3 => format!("- name: app\n  env: [{{name: B, value: {}}}]\n", layer.pick(&["1", "null", "'z'"])),
        4 => "- name: app\n  ports: [{containerPort: 53, protocol: UDP, $patch: delete}]\n".into(),
        5 => "- name: app\n  ports: [{containerPort: 53, name: dns}, {containerPort: 80, protocol: TCP}]\n".into(),
        _ => {
            let name = layer.pick(&["app", "app", "app-proxy", "new"]);
            container(layer, name, app)
        }
    };
    let containers: String = (0..layer.random.usize(1..3)).map(|_| entry(layer)).collect();
    let more = layer.pick(&[
        "",
        "",
        "volumes: [{name: v, configMap: null, emptyDir: {}}, {name: x}]\n",
        "volumes: [{$patch: delete}]\n",
        "topologySpreadConstraints: [{topologyKey: zone, whenUnsatisfiable: DoNotSchedule}]\n",
        "tolerations: [{key: a, value: }]\n",
    ]);
    format!("containers:\n{containers}{more}")
}

pub fn json_patch(layer: &mut Layer, target: &Known) -> String {
    let operation = |layer: &mut Layer| {
        let value = scalar(layer);
        let containers = "/spec/template/spec/containers";
        match (layer.random.usize(..14), WORKLOADS.contains(&target.kind)) {
            (0, _) => format!("- op: add\n  path: /metadata/annotations/a~1b\n  value: {value}\n"),
            (1, _) => format!("- {{op: replace, path: /metadata/name, value: other-{}}}\n", target.name),
            (2, _) => {
                "- {op: copy, from: /metadata/name, path: /copied}\n- {op: move, from: /copied, path: /moved}\n".into()
            }
            (3, _) => format!("- {{op: test, path: /kind, value: {}}}\n", target.kind),
            (4, _) => "- {op: add, path: /metadata/labels, value: {app: j}}\n".into(),
            (5, _) => format!("- op: replace\n  path: /extra\n  value:\n{}\n", indented(&data(layer, 1), 4)),
            (6 | 7, true) => format!(
                "- {{op: add, path: {containers}/{}, value: {{name: j, image: proxy}}}}\n",
                layer.pick(&["-", "0", "-1"])
            ),
            (8, true) => format!("- {{op: replace, path: {containers}/-1/image, value: shop/web}}\n"),
            (9, true) => format!("- {{op: remove, path: {containers}/0/image}}\n"),
            _ => format!("- op: add\n  path: /extra\n  value: {value}\n"),
        }
    };
    (0..layer.random.usize(1..3)).map(|_| operation(layer)).collect()
}

pub fn replacement(layer: &mut Layer) -> Option<String> {
    let from = layer.any_of(&[])?;
    let field = match from.kind {
        "Deployment" => {
            layer.pick(&["spec.template.spec.containers.0.name", "spec.template.spec.containers.-.name", "kind"])
        }
        "Widget" => layer.pick(&["spec.parts.[name=p].size", "spec.base", "spec.parts"]),
        _ => "",
    };
    let source = match layer.random.usize(..6) {
        0 => format!("sourceValue: '{}'", layer.pick(&["text", "5", "true"])),
        1 => format!("source: {{kind: {}, name: {}, options: {{delimiter: '-', index: 1}}}}", from.kind, from.name),
        _ => format!("source: {{kind: {}, name: {}, fieldPath: '{field}'}}", from.kind, from.name),
    };
    let to = if layer.one_in(2) { layer.any_of(&["Deployment", "ConfigMap", "Widget"]) } else { layer.any_of(&[]) }?;
    let (path, options) = match (layer.random.usize(..8), to.kind) {
        (0, _) => ("metadata.annotations.[example.test/copy]", "create: true"),
        (1, _) => ("metadata.labels.app", "create: true"),
        (2, "Deployment") => ("spec.template.spec.containers.*.name", "delimiter: '-', index: 5"),
        (3, "Deployment") => {
            ("spec.template.spec.containers.[name=app].image", "create: true, delimiter: ':', index: 1")
        }
        (4, "Deployment") => ("spec.template.spec.containers.0.command.[=run]", "create: true"),
        (5, "Deployment") => ("spec.template.spec.hostAliases.[ip=1.2.3.4].hostnames.0", "create: true"),
        (2 | 3, "ConfigMap") => (layer.pick(&["data.json.a.b", "data.json.c", "data.yaml.a.b", "data.yaml.l.0"]), ""),
        (4, "ConfigMap") => ("data.url", "create: true, delimiter: ':', index: -1"),
        (2..=5, "Widget") => {
            (layer.pick(&["spec.copy", "spec.image", "spec.parts.[name=q].size", "spec.parts.1"]), "create: true")
        }
        _ => (layer.pick(&["copied", "made.a\\.b"]), "create: true"),
    };
    let reject = layer.pick(&["", "", "", "  reject: [{labelSelector: app=x}, {name: 'p-.*'}]\n"]);
    let select = selector(layer, &to);
    Some(format!(
        "{source}\ntargets:\n- select: {select}\n{reject}  fieldPaths: ['{path}']\n  options: {{{options}}}\n"
    ))
}
