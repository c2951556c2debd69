//! Generated resources, which refer to each other and hold scalars of every spelling.

use super::repository::{Layer, indented};

/// A resource that later steps can aim at.
#[derive(Clone)]
pub struct Known {
    pub api_version: &'static str,
    pub kind: &'static str,
    pub name: String,
    pub namespace: &'static str,
    /// The folder that brought it in.
    pub layer: String,
}

impl Known {
    /// Returns the lines that identify the resource, up to within its `metadata`.
    pub fn header(&self) -> String {
        let namespace =
            if self.namespace.is_empty() { String::new() } else { format!("  namespace: {}\n", self.namespace) };
        format!("apiVersion: {}\nkind: {}\nmetadata:\n  name: {}\n{namespace}", self.api_version, self.kind, self.name)
    }
}

pub const WORKLOADS: [&str; 4] = ["Deployment", "StatefulSet", "DaemonSet", "Job"];
pub const IMAGES: [&str; 7] = [
    "shop/web:1",
    "shop/web",
    "reg.example.test:5000/shop/web:1.2",
    "regxexample.test:5000/shop/web:2",
    "proxy@sha256:abc",
    "proxy:1@sha256:abc",
    "proxy:1+2",
];

const SCALARS: [&str; 46] = [
    "word",
    "''",
    "",
    "null",
    "~",
    "true",
    "False",
    "yes",
    "'on'",
    "1",
    "'1'",
    "010",
    "08",
    "0x1F",
    "1_000",
    "+1",
    "1.0",
    "1.50",
    "1e3",
    "1e-5",
    "1234567.5",
    "3000000",
    "-0.0",
    "9007199254740993",
    "99999999999999999999",
    "1:30",
    "2001-1-2",
    "2001-01-02T03:04:05.60Z",
    "'2001-01-02'",
    "=",
    "'<<'",
    "'a: b'",
    "'a #b'",
    "'- a'",
    "'@a'",
    "\"a\\tb\"",
    "\"a \\nb\"",
    "\"\\U0001F600 é\"",
    "\"a\\u2028b\"",
    "\"a\\Nb\"",
    "'<a&b>'",
    "$(NAME)",
    "a$$b-$(SIZE)",
    "$(SIZE)",
    "!!str 12",
    "!Ref 12",
];
const BLOCKS: [&str; 8] = [
    "|\n  a\n\n   b",
    "|-\n  a",
    "|+\n  a\n",
    "|2\n   a\n  b",
    ">\n  a\n  b\n\n  c",
    ">\n  a\n    b\n  c",
    ">2-\n    a\n  b\n\n  c",
    ">+\n  a\n",
];
const KEYS: [&str; 12] = ["a", "b", "B", "a2", "a10", "a.b", "_c", "'7'", "on", "é", "a-b", "'x y'"];

/// Returns a scalar that fits on one line.
pub fn scalar(layer: &mut Layer) -> String {
    if layer.one_in(10) {
        let words = (0..layer.random.usize(8..30))
            .map(|_| layer.pick(&["alpha ", "b ", " ", "it's ", "é ", "long-long-word ", "x: "]));
        return format!("\"{}end{}\"", words.collect::<String>(), layer.maybe("\\t"));
    }
    layer.pick(&SCALARS).into()
}

/// Returns the lines of a mapping with values of any shape.
pub fn data(layer: &mut Layer, depth: usize) -> String {
    let mut keys = KEYS;
    layer.random.shuffle(&mut keys);
    let count = layer.random.usize(1..5);
    let entry = |key: &&str| {
        let value = match layer.random.usize(..if depth < 2 { 12 } else { 9 }) {
            0 => layer.pick(&BLOCKS).into(),
            1 => layer.pick(&["{}", "[]", "{k: , l: 1}", "[1, [a], {k: v}]"]).into(),
            9 => format!("\n- {}\n- {}", scalar(layer), indented(&data(layer, depth + 1), 2).trim_start()),
            10 | 11 => format!("\n{}", indented(&data(layer, depth + 1), 2)),
            _ => scalar(layer),
        };
        format!("{key}: {value}\n")
    };
    keys[..count].iter().map(entry).collect()
}

pub fn container(layer: &mut Layer, name: &str, app: &str) -> String {
    let mut text = format!("- name: {name}\n  image: {}\n", layer.pick(&IMAGES));
    text += layer.maybe("  args: [--a=1, \"--name=$(NAME)\", $(SIZE)]\n");
    text += layer.pick(&[
        "",
        "  ports:\n  - containerPort: 80\n",
        "  ports:\n  - {containerPort: 53, protocol: UDP}\n  - {containerPort: 53, protocol: TCP}\n",
        "  ports:\n  - {containerPort: 80, name: http}\n  - {containerPort: 53, protocol: UDP}\n",
    ]);
    text += layer.pick(&[
        "",
        "  env:\n",
        "  env:\n  - {name: A, value: '1'}\n  - name: B\n    value: x\n",
        "  env:\n  - {name: A, value: a}\n  - name: B\n    value:\n  - {name: A, value: again}\n",
    ]);
    text += layer.maybe(&format!("  envFrom:\n  - configMapRef: {{name: {app}}}\n  - secretRef: {{name: {app}}}\n"));
    text + layer.maybe("  volumeMounts: [{name: v, mountPath: /v}]\n")
}

fn pod(layer: &mut Layer, app: &str) -> String {
    let mut spec = format!("containers:\n{}", container(layer, "app", app));
    if layer.one_in(2) {
        spec += &container(layer, "app-proxy", app);
    }
    if layer.one_in(4) {
        spec += &format!("initContainers:\n{}", container(layer, "init", app));
    }
    spec += layer.maybe(&format!("serviceAccountName: {app}\nimagePullSecrets: [{{name: {app}}}]\n"));
    let volumes = format!(
        "volumes:\n- {{name: v, configMap: {{name: {app}}}}}\n- {{name: w, persistentVolumeClaim: {{claimName: {app}}}}}\n\
         - {{name: i, image: {{reference: proxy}}}}\n"
    );
    spec += layer.pick(&["", "volumes:\n", &volumes]);
    spec += layer.maybe("topologySpreadConstraints: [{topologyKey: zone, labelSelector: {matchLabels: {app: x}}}]\n");
    let metadata = layer.pick(&["", "metadata:\n", "metadata:\n  labels: {app: x}\n  creationTimestamp: null\n"]);
    format!("{metadata}spec:\n{}\n", indented(&spec, 2))
}

const RBAC: &str = "rbac.authorization.k8s.io/v1";
const KINDS: [(&str, &str); 24] = [
    ("apps/v1", "Deployment"),
    ("apps/v1", "StatefulSet"),
    ("apps/v1", "DaemonSet"),
    ("batch/v1", "Job"),
    ("batch/v1", "CronJob"),
    ("v1", "Pod"),
    ("v1", "Service"),
    ("v1", "ConfigMap"),
    ("v1", "Secret"),
    ("v1", "ServiceAccount"),
    ("v1", "PersistentVolumeClaim"),
    ("v1", "Namespace"),
    (RBAC, "Role"),
    (RBAC, "ClusterRole"),
    (RBAC, "RoleBinding"),
    (RBAC, "ClusterRoleBinding"),
    ("networking.k8s.io/v1", "Ingress"),
    ("networking.k8s.io/v1", "NetworkPolicy"),
    ("autoscaling/v2", "HorizontalPodAutoscaler"),
    ("admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration"),
    ("apiregistration.k8s.io/v1", "APIService"),
    ("apiextensions.k8s.io/v1", "CustomResourceDefinition"),
    ("example.test/v1", "Widget"),
    ("argoproj.io/v1alpha1", "Rollout"),
];

/// Returns what follows the `metadata` of a resource that belongs to `app`.
fn body(layer: &mut Layer, kind: &str, app: &str, namespace: &str) -> String {
    let in_namespace = if namespace.is_empty() { layer.pick(&["default", "other"]) } else { namespace };
    let subjects = format!(
        "subjects:\n- {{kind: ServiceAccount, name: {app}{}}}\n- {{kind: {}, name: default}}\n- {{kind: User, name: {app}}}\n",
        layer.maybe(&format!(", namespace: {in_namespace}")),
        layer.pick(&["ServiceAccount", "Group"]),
    );
    match kind {
        "Deployment" | "StatefulSet" | "DaemonSet" | "Job" | "Rollout" => format!(
            "spec:\n{}{}{}  template:\n{}\n",
            layer.pick(&["", "  replicas: 2\n", "  replicas: '2'\n"]),
            layer.maybe("  selector:\n    matchLabels: {app: x}\n"),
            layer.maybe(&format!("  serviceName: {app}\n  volumeClaimTemplates: [{{metadata: {{name: d}}}}]\n")),
            indented(&pod(layer, app), 4),
        ),
        "CronJob" => format!("spec:\n  jobTemplate:\n    spec:\n      template:\n{}\n", indented(&pod(layer, app), 8)),
        "Pod" => format!("spec:\n  containers:\n{}\n", indented(&container(layer, "app", app), 2)),
        "Service" => format!("spec:\n  ports:\n  - port: 80\n    targetPort: $(SIZE)\n{}", layer.maybe("  selector: {app: x}\n")),
        "ConfigMap" => "data:\n  k: v\n  n: 5\n  url: a:b:c\n  json: '{\"a\": {\"b\": 1}, \"c\": \"<d>\"}'\n  yaml: |\n    a:\n      b: 1 # kept\n    l:\n    - x\n".into(),
        "Secret" => format!("data: {{k: dg==}}\n{}", layer.maybe("type: example.test/t\nstringData: {s: t}\n")),
        "Role" | "ClusterRole" => format!("rules:\n- {{resources: [secrets], resourceNames: [{app}, other], verbs: [get]}}\n"),
        "RoleBinding" | "ClusterRoleBinding" => {
            let role = layer.pick(&["Role", "ClusterRole"]);
            format!("roleRef: {{{}kind: {role}, name: {app}}}\n{subjects}", layer.maybe("apiGroup: rbac.authorization.k8s.io, "))
        }
        "Ingress" => format!("spec:\n  tls: [{{secretName: {app}, hosts: [$(NAME)]}}]\n  defaultBackend: {{service: {{name: {app}}}}}\n"),
        "NetworkPolicy" => "spec:\n  podSelector: {}\n  ingress: [{from: [{podSelector: {matchLabels: {app: p}}}]}]\n".into(),
        "HorizontalPodAutoscaler" => format!("spec:\n  scaleTargetRef: {{kind: Deployment, name: {app}}}\n"),
        "ValidatingWebhookConfiguration" => {
            format!("webhooks:\n- name: w\n  clientConfig:\n    service: {{name: {app}, namespace: {in_namespace}}}\n")
        }
        "APIService" => format!("spec:\n  service: {{name: {app}}}\n"),
        "CustomResourceDefinition" => "spec:\n  conversion: {webhook: {clientConfig: {service: {namespace: a}}}}\n".into(),
        "Widget" => format!(
            "spec:\n  secret: {{name: {app}}}\n  image: proxy\n  parts: [{{name: p, size: 1, zone: n}}, {{name: q}}]\n  \
             base: &base {{k: v}}\n  copy: {{<<: *base, l: w}}\n  free:\n{}\n",
            indented(&data(layer, 0), 4)
        ),
        _ => String::new(),
    }
}

pub fn labels_and_annotations(layer: &mut Layer) -> String {
    let labels = layer.pick(&[
        "",
        "",
        "  labels:\n",
        "  labels: {}\n",
        "  labels: {app: x, tier: '1'}\n",
        "  labels:\n    tier: front\n",
    ]);
    let annotations = match layer.random.usize(..12) {
        0..=2 => format!("  annotations:\n    owner: shop\n    note: {}\n", scalar(layer)),
        3 => layer.pick(&["  annotations: {}\n", "  annotations:\n", "  finalizers: [f, g]\n"]).into(),
        _ => String::new(),
    };
    format!("{labels}{annotations}")
}

/// Writes a file with the resources of one app, and returns its name.
pub fn file(layer: &mut Layer) -> String {
    let app = format!("web-{}", layer.folder);
    let namespace = layer.pick(&["", "", "shop", "default"]);
    let mut kinds = KINDS.to_vec();
    layer.random.shuffle(&mut kinds[1..]);
    kinds.truncate(layer.random.usize(3..10));
    if !kinds.contains(&KINDS[22]) && layer.one_in(2) {
        kinds.push(KINDS[22]);
    }
    let mut documents = Vec::new();
    for (api_version, kind) in kinds {
        if kind == "Namespace" && layer.folder != "top" && layer.folder != "topa" {
            continue;
        }
        let known = Known { api_version, kind, name: app.clone(), namespace, layer: layer.folder.clone() };
        let metadata = if layer.one_in(25) {
            "  annotations: {config.kubernetes.io/local-config: 'true'}\n".into()
        } else {
            labels_and_annotations(layer)
        };
        documents.push(format!("{}{metadata}{}", known.header(), body(layer, kind, &app, namespace)));
        layer.known.push(known);
    }
    if layer.one_in(8) {
        let items =
            documents.drain(layer.random.usize(..2)..).map(|item| format!("- {}\n", indented(&item, 2).trim_start()));
        let list = format!("apiVersion: v1\nkind: List\nitems:\n{}", items.collect::<String>());
        documents.insert(0, list);
    }
    let separator = layer.pick(&["---\n", "--- # next\n", "---\n# nothing\n---\n"]);
    layer.file(&documents.join(separator))
}
