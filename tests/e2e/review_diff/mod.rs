//! `inlay diff` in repositories that real git has made.

mod causes;
mod forms;
mod gitops;
mod revisions;
mod risks;
mod statuses;

use serde_json::Value;

use crate::support::{Outcome, Sandbox};

const WEB: &str = "\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 1
  selector: {matchLabels: {app: web}}
  template:
    metadata: {labels: {app: web}}
    spec:
      containers:
      - name: app
        image: shop/web:1
        args: [--port=80]
        env:
        - {name: LEVEL, value: info}
        - {name: TOKEN, value: none}
";
const CLAIM: &str = "apiVersion: v1\nkind: PersistentVolumeClaim\nmetadata: {name: data}\n";
const SHOP: [(&str, &str); 5] = [
    ("base/web.yaml", WEB),
    ("base/claim.yaml", CLAIM),
    ("base/kustomization.yaml", "resources:\n- web.yaml\n"),
    ("prod/kustomization.yaml", "resources:\n- ../base\nreplicas:\n- {name: web, count: 5}\n"),
    ("test/kustomization.yaml", "resources:\n- ../base\n"),
];
/// Keeps the user's own settings of git out, and defines `commit`.
const PRELUDE: &str = "export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1 GIT_CEILING_DIRECTORIES=$(dirname $PWD)
    commit() { git add -A && git -c user.name=t -c user.email=t@example.test commit -qm \"${1:-work}\"; }";

struct Repository(Sandbox);

impl Repository {
    /// Commits the shop on the branch `main`, with these files besides its own or in their place.
    fn with(files: &[(&str, &str)]) -> Self {
        let repository = Self(Sandbox::with(&[&SHOP, files].concat()));
        repository.sh("git init -qb main; commit").ok();
        repository
    }

    fn sh(&self, script: &str) -> Outcome {
        self.0.sh(&format!("{PRELUDE}\n{script}"))
    }

    /// Runs a script that ends in an `inlay diff`, and returns the `targets` of its JSON.
    fn report(&self, script: &str) -> Vec<Value> {
        let outcome = self.sh(&script.replace("inlay diff", "inlay diff --output json"));
        let report: Value = serde_json::from_str(&outcome.stdout).unwrap_or_else(|_| panic!("{outcome:?}"));
        report["targets"].as_array().unwrap().clone()
    }

    /// Returns a line for each change: its target, its operation, its field or else its resource, and its cause.
    fn changes(&self, script: &str) -> Vec<String> {
        let line = |target: &Value, change: &Value| {
            let what = if change["field"] == "" { &change["resource"] } else { &change["field"] };
            let side = if change["side"] == "old" { " old" } else { "" };
            let [target, op, what, file] = [&target["target"], &change["op"], what, &change["file"]].map(text);
            format!("{target} {op} {what} {file}:{}{side}", change["line"])
        };
        let report = self.report(script);
        report.iter().flat_map(|target| items(&target["changes"]).map(move |change| line(target, change))).collect()
    }

    /// Returns a line for each target: its name, its status and the codes of its risks.
    fn statuses(&self, script: &str) -> Vec<String> {
        let line = |target: &Value| {
            let risks = items(&target["risks"]).map(|risk| &risk["code"]);
            [&target["target"], &target["status"]].into_iter().chain(risks).map(text).collect::<Vec<_>>().join(" ")
        };
        self.report(script).iter().map(line).collect()
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or("none")
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}
