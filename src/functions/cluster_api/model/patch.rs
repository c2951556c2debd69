//! The patches of a ClusterClass, read as they are, whether or not Cluster API would admit them.

use super::{Part, Text, WorkerKind};
use crate::diagnostic::{Code, ConfigLocation, Result};
use crate::yaml::Value;

pub struct Patch {
    pub site: ConfigLocation,
    pub name: Text,
    pub description: Option<Text>,
    pub enabled_if: Option<Text>,
    pub definitions: Vec<Definition>,
    pub external: Option<External>,
}

pub struct External {
    pub discovers_variables: bool,
}

pub struct Definition {
    pub site: ConfigLocation,
    pub selector: Selector,
    pub operations: Vec<Operation>,
}

pub struct Selector {
    pub site: ConfigLocation,
    pub api_version: String,
    pub kind: String,
    pub infrastructure: bool,
    pub control_plane: bool,
    pub workers: Vec<(WorkerKind, Text)>,
}

pub struct Operation {
    pub site: ConfigLocation,
    pub op: Text,
    pub path: Text,
    /// The path's keys and positions.
    pub tokens: Vec<String>,
    /// None for `remove`, which ignores any.
    pub source: Option<Source>,
}

pub enum Source {
    Literal(Value, ConfigLocation),
    Variable(Text),
    Template(Text),
}

impl Patch {
    /// The site of each has its name.
    pub fn read_all(list: &Part) -> Result<Vec<Self>> {
        let read = |(index, item): (usize, Part)| {
            let site = list.site.part(format_args!("[{index}] ({})", item.name("name")?.text), item.site.node);
            Self::read(&Part { site, ..item })
        };
        list.items()?.into_iter().enumerate().map(read).collect()
    }

    fn read(part: &Part) -> Result<Self> {
        part.only(&["name", "description", "enabledIf", "definitions", "external"])?;
        let patch = Self {
            site: part.site.clone(),
            name: part.name("name")?,
            description: part.text_at(&["description"])?,
            enabled_if: part.get("enabledIf")?.map(|part| part.text()).transpose()?,
            definitions: part.each(&["definitions"], Definition::read)?,
            external: part.get("external")?.as_ref().map(External::read).transpose()?,
        };
        if patch.definitions.is_empty() == patch.external.is_none() {
            return Err(part.site.diagnostic(
                Code::InvalidClusterClass,
                "a patch needs either one or more `definitions`, or `external`",
            ));
        }
        Ok(patch)
    }
}

impl External {
    fn read(part: &Part) -> Result<Self> {
        let [generate, validate] = match part.is_old {
            true => ["generateExtension", "validateExtension"],
            false => ["generatePatchesExtension", "validateTopologyExtension"],
        };
        let discover = "discoverVariablesExtension";
        part.only(&[generate, validate, discover, "settings"])?;
        let has = |key| part.text_at(&[key]).map(|name| name.is_some());
        if !has(generate)? && !has(validate)? {
            return Err(part.site.diagnostic(
                Code::InvalidClusterClass,
                format!("an external patch needs `{generate}` or `{validate}`"),
            ));
        }
        Ok(Self { discovers_variables: has(discover)? })
    }
}

impl Definition {
    fn read(part: &Part) -> Result<Self> {
        part.only(&["selector", "jsonPatches"])?;
        Ok(Self {
            site: part.site.clone(),
            selector: Selector::read(&part.require("selector")?)?,
            operations: part.each(&["jsonPatches"], Operation::read)?,
        })
    }
}

impl Selector {
    fn read(part: &Part) -> Result<Self> {
        part.only(&["apiVersion", "kind", "matchResources"])?;
        let roles = part.require("matchResources")?;
        let [deployments, pools] = WorkerKind::ALL.map(WorkerKind::selector_key);
        roles.only(&["controlPlane", "infrastructureCluster", deployments, pools])?;
        let mut workers = Vec::new();
        for kind in WorkerKind::ALL {
            roles.get(kind.selector_key())?.iter().try_for_each(|classes| classes.only(&["names"]))?;
            workers.extend(roles.each(&[kind.selector_key(), "names"], |name| Ok((kind, name.text()?)))?);
        }
        Ok(Self {
            site: part.site.clone(),
            api_version: part.name("apiVersion")?.text,
            kind: part.name("kind")?.text,
            infrastructure: roles.flag("infrastructureCluster")?,
            control_plane: roles.flag("controlPlane")?,
            workers,
        })
    }
}

impl Operation {
    fn read(part: &Part) -> Result<Self> {
        let (op, path) = (part.name("op")?, part.require("path")?.text()?);
        let takes_value = ["add", "addAll", "replace"].contains(&op.text.as_str());
        // For `move` and `copy`, the operation's name is the better complaint.
        if takes_value || op.text == "remove" {
            part.only(&["op", "path", "value", "valueFrom"])?;
        }
        let source = takes_value.then(|| Source::read(part)).transpose()?;
        let tokens = path.text.split('/').skip(1).map(|token| token.replace("~1", "/").replace("~0", "~")).collect();
        Ok(Self { site: part.site.clone(), op, path, tokens, source })
    }

    /// Whether its path is `keys`, or leads to them.
    pub fn covers<T: AsRef<str>>(&self, keys: &[T]) -> bool {
        self.tokens.len() <= keys.len() && self.meets(keys)
    }

    /// Whether its path is `keys`, or goes through them.
    pub fn is_within<T: AsRef<str>>(&self, keys: &[T]) -> bool {
        self.tokens.len() >= keys.len() && self.meets(keys)
    }

    pub fn meets<T: AsRef<str>>(&self, keys: &[T]) -> bool {
        self.tokens.iter().zip(keys).all(|(token, key)| token == key.as_ref())
    }
}

impl Source {
    fn read(operation: &Part) -> Result<Self> {
        let from = match (operation.get("value")?, operation.get("valueFrom")?) {
            (Some(value), None) => return Ok(Self::Literal(value.value()?, value.site)),
            (None, Some(from)) => from,
            _ => {
                return Err(operation.site.diagnostic(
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
                .site
                .diagnostic(Code::InvalidClusterClass, "`valueFrom` needs just one of `variable` and `template`")),
        }
    }
}
