//! The patches of a ClusterClass, read as they are, whether or not Cluster API would admit them.

use super::{FieldReader, LocatedText, WorkerKind};
use crate::diagnostic::{Code, ConfigLocation, Result};
use crate::yaml::Value;

/// One entry of a class's `patches`.
pub struct ClassPatch {
    pub location: ConfigLocation,
    pub name: LocatedText,
    pub description: Option<LocatedText>,
    pub enabled_if: Option<LocatedText>,
    pub definitions: Vec<PatchDefinition>,
    pub external: Option<External>,
}

/// The `external` of a patch, which a runtime extension carries out.
pub struct External {
    pub discovers_variables: bool,
}

/// One entry of a patch's `definitions`.
pub struct PatchDefinition {
    pub location: ConfigLocation,
    pub selector: PatchSelector,
    pub operations: Vec<PatchOperation>,
}

pub struct PatchSelector {
    pub location: ConfigLocation,
    pub api_version: String,
    pub kind: String,
    pub infrastructure: bool,
    pub control_plane: bool,
    pub workers: Vec<(WorkerKind, LocatedText)>,
}

/// One entry of a definition's `jsonPatches`.
pub struct PatchOperation {
    pub location: ConfigLocation,
    pub op: LocatedText,
    pub path: LocatedText,
    /// The keys and indexes of the path, unescaped.
    pub tokens: Vec<String>,
    /// The value to write. A `remove` has none.
    pub source: Option<OperationValue>,
}

/// An operation's `value`, `valueFrom.variable` or `valueFrom.template`.
pub enum OperationValue {
    Literal(Value, ConfigLocation),
    Variable(LocatedText),
    Template(LocatedText),
}

impl ClassPatch {
    /// Reads a list of patches. The location of each includes its name.
    pub fn read_all(list: &FieldReader) -> Result<Vec<Self>> {
        let read = |(index, item): (usize, FieldReader)| {
            let location =
                list.location.part(format_args!("[{index}] ({})", item.name("name")?.text), item.location.node);
            Self::read(&FieldReader { location, ..item })
        };
        list.items()?.into_iter().enumerate().map(read).collect()
    }

    fn read(field: &FieldReader) -> Result<Self> {
        field.only(&["name", "description", "enabledIf", "definitions", "external"])?;
        let patch = Self {
            location: field.location.clone(),
            name: field.name("name")?,
            description: field.text_at(&["description"])?,
            enabled_if: field.get("enabledIf")?.map(|field| field.text()).transpose()?,
            definitions: field.each(&["definitions"], PatchDefinition::read)?,
            external: field.get("external")?.as_ref().map(External::read).transpose()?,
        };
        if patch.definitions.is_empty() == patch.external.is_none() {
            return Err(field.location.diagnostic(
                Code::InvalidClusterClass,
                "a patch needs either one or more `definitions`, or `external`",
            ));
        }
        Ok(patch)
    }
}

impl External {
    fn read(field: &FieldReader) -> Result<Self> {
        let [generate, validate] = if field.is_v1beta1 {
            ["generateExtension", "validateExtension"]
        } else {
            ["generatePatchesExtension", "validateTopologyExtension"]
        };
        let discover = "discoverVariablesExtension";
        field.only(&[generate, validate, discover, "settings"])?;
        let has = |key| field.text_at(&[key]).map(|name| name.is_some());
        if !has(generate)? && !has(validate)? {
            return Err(field.location.diagnostic(
                Code::InvalidClusterClass,
                format!("an external patch needs `{generate}` or `{validate}`"),
            ));
        }
        Ok(Self { discovers_variables: has(discover)? })
    }
}

impl PatchDefinition {
    fn read(field: &FieldReader) -> Result<Self> {
        field.only(&["selector", "jsonPatches"])?;
        Ok(Self {
            location: field.location.clone(),
            selector: PatchSelector::read(&field.require("selector")?)?,
            operations: field.each(&["jsonPatches"], PatchOperation::read)?,
        })
    }
}

impl PatchSelector {
    fn read(field: &FieldReader) -> Result<Self> {
        field.only(&["apiVersion", "kind", "matchResources"])?;
        let roles = field.require("matchResources")?;
        let [deployments, pools] = WorkerKind::ALL.map(WorkerKind::selector_key);
        roles.only(&["controlPlane", "infrastructureCluster", deployments, pools])?;
        let mut workers = Vec::new();
        for kind in WorkerKind::ALL {
            if let Some(classes) = roles.get(kind.selector_key())? {
                classes.only(&["names"])?;
            }
            workers.extend(roles.each(&[kind.selector_key(), "names"], |name| Ok((kind, name.text()?)))?);
        }
        Ok(Self {
            location: field.location.clone(),
            api_version: field.name("apiVersion")?.text,
            kind: field.name("kind")?.text,
            infrastructure: roles.flag("infrastructureCluster")?,
            control_plane: roles.flag("controlPlane")?,
            workers,
        })
    }
}

impl PatchOperation {
    fn read(field: &FieldReader) -> Result<Self> {
        let op = field.name("op")?;
        let path = field.require("path")?.text()?;
        let takes_value = ["add", "addAll", "replace"].contains(&op.text.as_str());
        // For `move` and `copy`, the operation's name is the better complaint.
        if takes_value || op.text == "remove" {
            field.only(&["op", "path", "value", "valueFrom"])?;
        }
        let source = takes_value.then(|| OperationValue::read(field)).transpose()?;
        let tokens = path.text.split('/').skip(1).map(|token| token.replace("~1", "/").replace("~0", "~")).collect();
        Ok(Self { location: field.location.clone(), op, path, tokens, source })
    }

    /// Whether the operation's path is `keys`, or a prefix of them.
    pub fn covers<T: AsRef<str>>(&self, keys: &[T]) -> bool {
        self.tokens.len() <= keys.len() && self.meets(keys)
    }

    /// Whether the operation's path is `keys`, or starts with them.
    pub fn is_within<T: AsRef<str>>(&self, keys: &[T]) -> bool {
        self.tokens.len() >= keys.len() && self.meets(keys)
    }

    /// Whether either of the operation's path and `keys` is a prefix of the other.
    pub fn meets<T: AsRef<str>>(&self, keys: &[T]) -> bool {
        self.tokens.iter().zip(keys).all(|(token, key)| token == key.as_ref())
    }
}

impl OperationValue {
    fn read(operation: &FieldReader) -> Result<Self> {
        let from = match (operation.get("value")?, operation.get("valueFrom")?) {
            (Some(value), None) => return Ok(Self::Literal(value.value()?, value.location)),
            (None, Some(from)) => from,
            _ => {
                return Err(operation.location.diagnostic(
                    Code::InvalidClusterClass,
                    "the operation needs just one of `value`, not null, and `valueFrom`",
                ));
            }
        };
        from.only(&["variable", "template"])?;
        match (from.text_at(&["variable"])?, from.text_at(&["template"])?) {
            (Some(variable), None) => Ok(Self::Variable(variable)),
            (None, Some(template)) => Ok(Self::Template(template)),
            _ => Err(from
                .location
                .diagnostic(Code::InvalidClusterClass, "`valueFrom` needs just one of `variable` and `template`")),
        }
    }
}
