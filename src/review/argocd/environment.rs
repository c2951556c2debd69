//! The `$ARGOCD_APP_*` variables, which Argo CD expands in some of an Application's kustomize options.

use super::Settings;
use crate::krm::kustomization::Text;
use crate::review::gitops::{Object, text_at};
use crate::yaml::Value;

const PREFIX: &str = "ARGOCD_APP_";

#[derive(Clone)]
pub struct Environment([(&'static str, String); 6]);

impl Environment {
    pub fn new(object: &Object, settings: &Settings, source: &Value) -> Self {
        Self([
            ("NAME", settings.instance_name(object)),
            ("NAMESPACE", text_at(&object.root, "spec.destination.namespace").to_string()),
            ("PROJECT_NAME", text_at(&object.root, "spec.project").to_string()),
            ("SOURCE_PATH", text_at(source, "path").to_string()),
            ("SOURCE_REPO_URL", text_at(source, "repoURL").to_string()),
            ("SOURCE_TARGET_REVISION", text_at(source, "targetRevision").to_string()),
        ])
    }

    /// Expands `$NAME`, `${NAME}` and `$$`. An unknown name gives nothing.
    pub fn expand(&self, text: &Text) -> Text {
        let (mut expanded, mut rest) = (String::new(), &**text);
        while let Some((before, after)) = rest.split_once('$') {
            let bare = after.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(after.len());
            let (name, length) = match after.strip_prefix('{').and_then(|braced| braced.split_once('}')) {
                Some((name, _)) => (name, name.len() + 2),
                None => (&after[..bare], if after.starts_with('$') { 1 } else { bare }),
            };
            expanded.push_str(before);
            expanded.push_str(match name.strip_prefix(PREFIX) {
                _ if name.is_empty() => "$",
                // The commit is known only when Argo CD syncs, so these stay as they are written.
                Some(name) if name.starts_with("REVISION") => &rest[before.len()..=before.len() + length],
                name => self.0.iter().find(|(known, _)| Some(*known) == name).map_or("", |(_, value)| value),
            });
            rest = &after[length..];
        }
        Text::new(expanded + rest, text.origin)
    }
}
