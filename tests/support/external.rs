//! An external function whose logic is in the test. It reads and writes with another YAML library, so
//! its output has no comments, no aliases and a layout of its own.

use super::{Outcome, Sandbox, Value, documents};

pub const KPTFILE: &str = "apiVersion: kpt.dev/v1\nkind: Kptfile\nmetadata: {name: shop}\n";

/// A Kptfile with these mutators.
pub fn kptfile(mutators: &[&str]) -> String {
    format!(
        "{KPTFILE}pipeline:\n  mutators:\n{}",
        mutators.iter().map(|step| format!("  - {step}\n")).collect::<String>()
    )
}

pub fn config_map(name: &str, rest: &str) -> String {
    format!("apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {name}\n{rest}")
}

pub fn yaml(text: &str) -> Value {
    documents(text).remove(0)
}

/// Renders the package `pkg`, which gets a Kptfile, with a function that does `edit` to its input's text.
pub fn render_text(sandbox: &Sandbox, edit: impl FnOnce(String) -> String) -> Outcome {
    sandbox.write("pkg/Kptfile", kptfile(&["exec: bash fn.sh"]));
    sandbox.write("fn.sh", "if [ -e output ]; then cat output; rm output; else tee sent; fi");
    sandbox.sh("inlay render --allow-exec --check pkg").ok();
    sandbox.write("output", edit(sandbox.read("sent")));
    sandbox.sh("inlay render --allow-exec pkg")
}

/// The same with a function that does `edit` to the items, the Kptfile aside.
pub fn render_items(sandbox: &Sandbox, edit: impl FnOnce(&mut Vec<Value>)) -> Outcome {
    render_text(sandbox, |sent| {
        let mut list = yaml(&sent);
        let items = list["items"].as_sequence_mut().unwrap();
        let (kptfiles, mut others) = items.drain(..).partition::<Vec<_>, _>(|item| item["kind"] == "Kptfile");
        edit(&mut others);
        items.extend(others.into_iter().chain(kptfiles));
        serde_yaml::to_string(&list).unwrap()
    })
}

/// Says where an item is to go, under the annotation's newer name alone.
pub fn annotate(item: &mut Value, name: &str, text: &str) {
    item["metadata"]["annotations"][format!("internal.config.kubernetes.io/{name}")] = text.into();
}
