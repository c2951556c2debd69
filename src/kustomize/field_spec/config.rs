//! The field specs that are in force for each transformer: kustomize's own, and those of `configurations`.

use std::sync::Arc;

use super::{FieldSpec, defaults};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::krm::kustomization::{FieldSpecConfig, Fields, Gvk, Reader, Strictness};
use crate::kustomize::model::KindOrder;
use crate::yaml::Value;

/// A section of a `configurations` file, which holds the field specs of one transformer.
#[derive(Clone, Copy, PartialEq)]
pub enum Section {
    NamePrefix,
    NameSuffix,
    Namespace,
    CommonLabels,
    Labels,
    TemplateLabels,
    CommonAnnotations,
    VarReference,
    Images,
    Replicas,
}

/// The key of each [`Section`] in a `configurations` file, in the same order.
const KEYS: [&str; 10] = [
    "namePrefix",
    "nameSuffix",
    "namespace",
    "commonLabels",
    "labels",
    "templateLabels",
    "commonAnnotations",
    "varReference",
    "images",
    "replicas",
];

#[derive(Clone, Debug, Default)]
pub struct FieldSpecs(pub Vec<FieldSpec>);

impl FieldSpecs {
    pub fn from_configs(configs: &[FieldSpecConfig]) -> Self {
        Self(configs.iter().map(FieldSpec::from_config).collect())
    }

    /// Adds a spec, unless an earlier one has its path and the same kind or a narrower one.
    ///
    /// Returns that earlier spec if it is narrower, because the other kinds are then left out.
    pub fn add(&mut self, new: &FieldSpec) -> Result<Option<&FieldSpec>> {
        let Some(position) = self.0.iter().position(|old| old.path == new.path && new.gvk.selects(&old.gvk)) else {
            self.0.push(new.clone());
            return Ok(None);
        };
        let old = &self.0[position];
        if old.creates != new.creates {
            let origin = if old.origin.position().is_some() { old.origin } else { new.origin };
            let message = format!("two field specs have the path {}, and only one has `create`", new.path);
            return Err(Diagnostic::new(Code::InvalidConfig, message)
                .at_origin(origin)
                .hint("give both the same `create`"));
        }
        Ok(Some(old).filter(|old| old.gvk != new.gvk))
    }

    fn add_all(&mut self, more: &Self) -> Result<()> {
        more.0.iter().try_for_each(|spec| self.add(spec).map(drop))
    }
}

/// The fields that hold the name of a resource of some kind.
#[derive(Clone, Debug)]
pub struct NameReference {
    pub target: Gvk,
    pub referrers: FieldSpecs,
}

#[derive(Clone, Debug, Default)]
pub struct TransformerConfig {
    sets: [FieldSpecs; KEYS.len()],
    pub name_references: Vec<NameReference>,
}

impl TransformerConfig {
    /// Returns kustomize's own specs.
    pub fn builtin() -> &'static Arc<Self> {
        static BUILTIN: std::sync::LazyLock<Arc<TransformerConfig>> = std::sync::LazyLock::new(|| {
            let mut config = defaults::config();
            config.sort();
            Arc::new(config)
        });
        &BUILTIN
    }

    /// Reads a file of `configurations`.
    pub fn read(document: &Value) -> Result<Self> {
        let specs = |fields: &Fields, key| FieldSpecs::from_configs(&fields.list(key, FieldSpecConfig::read));
        let reference =
            |fields: &Fields| NameReference { target: Gvk::read(fields), referrers: specs(fields, "fieldSpecs") };
        let mut config = Reader::read(Strictness::KnownKeys, document, |fields| Self {
            sets: KEYS.map(|key| specs(fields, key)),
            name_references: fields.list("nameReference", reference),
        })?;
        config.sort();
        Ok(config)
    }

    pub fn specs(&self, section: Section) -> &[FieldSpec] {
        &self.sets[section as usize].0
    }

    pub fn specs_mut(&mut self, section: Section) -> &mut FieldSpecs {
        &mut self.sets[section as usize]
    }

    /// Adds the specs of `more` to `config`, where none stands for no specs at all.
    pub fn merge(config: &mut Option<Arc<Self>>, more: &Arc<Self>) -> Result<()> {
        // Nearly every kustomization has just the built-in specs, and merging those again changes nothing.
        if Arc::ptr_eq(more, Self::builtin()) && config.as_ref().is_none_or(|config| Arc::ptr_eq(config, more)) {
            *config = Some(more.clone());
            return Ok(());
        }
        Arc::make_mut(config.get_or_insert_default()).add_all(more)
    }

    pub fn add_all(&mut self, more: &Self) -> Result<()> {
        for (own, more) in self.sets.iter_mut().zip(&more.sets) {
            own.add_all(more)?;
        }
        for reference in &more.name_references {
            match self.name_references.iter_mut().find(|own| own.target == reference.target) {
                Some(own) => own.referrers.add_all(&reference.referrers)?,
                None => self.name_references.push(reference.clone()),
            }
        }
        self.sort();
        Ok(())
    }

    /// Sorts by kind. The order decides which of two overlapping specs a later merge keeps.
    fn sort(&mut self) {
        let order = KindOrder::default();
        for specs in &mut self.sets {
            specs.0.sort_by_cached_key(|spec| order.key(&spec.gvk));
        }
        self.name_references.sort_by_cached_key(|reference| order.key(&reference.target));
    }
}
