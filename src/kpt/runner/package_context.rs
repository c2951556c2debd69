//! `builtins/gen-pkg-context`, which is a part of kpt and so has no image: it puts a ConfigMap with
//! the package's name beside each Kptfile.

use super::SentItem;
use crate::kpt::annotations::{self, DocumentPlace};
use crate::krm::{KPTFILE, LOCAL_CONFIG};
use crate::yaml::Value;

pub(super) const IMAGE: &str = "builtins/gen-pkg-context";
const NAME: &str = "kptfile.kpt.dev";

/// Returns the items that the function outputs: those that it was sent, with a new ConfigMap for each Kptfile.
pub(super) fn output(sent: &[SentItem]) -> Vec<Value> {
    let mut items = Vec::new();
    for (position, SentItem { item, value }) in sent.iter().enumerate() {
        let name = value.get("metadata").and_then(|metadata| metadata.get_text("name")).unwrap_or_default();
        let mut add = |mut value: Value, place: &DocumentPlace, id| {
            annotations::add(&mut value, place, id);
            items.push(value);
        };
        match value.get_text("kind") {
            Some("ConfigMap") if name == NAME => continue,
            Some(KPTFILE) => {
                let folder = item.place.path.rsplit_once('/').map_or(String::new(), |(folder, _)| format!("{folder}/"));
                add(
                    context(name),
                    &DocumentPlace { path: folder + "package-context.yaml", ..item.place.clone() },
                    None,
                );
            }
            _ => {}
        }
        add(value.clone(), &item.place, Some(position + 1));
    }
    items
}

fn context(package: &str) -> Value {
    let annotations = Value::map([(LOCAL_CONFIG, Value::string("true"))]);
    Value::map([
        ("apiVersion", Value::string("v1")),
        ("kind", Value::string("ConfigMap")),
        ("metadata", Value::map([("name", Value::string(NAME)), ("annotations", annotations)])),
        ("data", Value::map([("name", Value::string(package))])),
    ])
}
