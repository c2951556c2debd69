//! Reads a field by the types of Cluster API's CRDs, which take no number for a string.

use crate::diagnostic::{Code, ConfigLocation, Diagnostic, Result, did_you_mean};
use crate::krm::{ResourceId, Resources, Role};
use crate::yaml::{self, Shape, Tree, Value};

const GROUP: &str = "cluster.x-k8s.io";

/// Returns the resources of a kind, without a kustomization's patches, which are partial, and without encrypted
/// ones.
pub fn whole_resources(resources: &Resources, kind: &str) -> Vec<ResourceId> {
    let mut ids = resources.of_kind(kind);
    ids.retain(|&id| resources.resource(id).role() == Role::Ordinary);
    ids
}

/// Returns the resources of one of Cluster API's own kinds. Other groups have a `Cluster` too.
pub fn find_all(resources: &Resources, kind: &str) -> Vec<ResourceId> {
    let mut ids = whole_resources(resources, kind);
    ids.retain(|&id| resources.identity(id).group() == GROUP);
    ids
}

/// A string, with its location for messages.
#[derive(Clone, Debug)]
pub struct LocatedText {
    pub text: String,
    pub location: ConfigLocation,
}

/// A field of a resource, with methods that read it as a type or fail with its location.
#[derive(Clone)]
pub struct FieldReader<'t> {
    pub tree: &'t Tree,
    pub location: ConfigLocation,
    /// Whether the resource is v1beta1, and not v1beta2.
    pub is_v1beta1: bool,
}

impl<'t> FieldReader<'t> {
    pub fn of_template(resources: &'t Resources, id: ResourceId) -> Self {
        let identity = resources.identity(id);
        let location = ConfigLocation::new(&format!("{} {}", identity.kind, identity.name), resources.root(id));
        Self { tree: &resources.tree, location, is_v1beta1: identity.version() == "v1beta1" }
    }

    /// Starts at the root of a Cluster or a ClusterClass, and checks its version.
    pub fn of_resource(resources: &'t Resources, id: ResourceId) -> Result<Self> {
        let identity = resources.identity(id);
        let field = Self::of_template(resources, id);
        if !["v1beta1", "v1beta2"].contains(&identity.version()) {
            let message = format!("{} is not a version of Cluster API that Inlay reads", identity.api_version);
            return Err(field.location.diagnostic(Code::InvalidClusterClass, message).hint("write v1beta1 or v1beta2"));
        }
        Ok(field)
    }

    fn child(&self, step: impl std::fmt::Display, node: yaml::NodeId) -> Self {
        Self { location: self.location.part(step, node), ..*self }
    }

    fn expected(&self, what: &str) -> Diagnostic {
        self.location.diagnostic(
            Code::InvalidClusterClass,
            format!("expected {what}, but found {}", self.tree.describe(self.location.node)),
        )
    }

    fn ensure(&self, shape: Shape) -> Result<()> {
        if self.tree.shape(self.location.node) == shape { Ok(()) } else { Err(self.expected(shape.describe())) }
    }

    fn fault(&self, error: yaml::Error) -> Diagnostic {
        self.location.diagnostic(Code::InvalidClusterClass, error.to_string())
    }

    /// Returns the value of a key. A null counts as missing, since the API server drops it.
    pub fn get(&self, key: &str) -> Result<Option<Self>> {
        self.ensure(Shape::Map)?;
        let node = self.tree.get_unique(self.location.node, key).map_err(|error| self.fault(error))?;
        Ok(node.filter(|&node| !self.tree.is_null(node)).map(|node| self.child(key, node)))
    }

    pub fn at(&self, keys: &[&str]) -> Result<Option<Self>> {
        keys.iter().try_fold(Some(self.clone()), |field, key| field.map_or(Ok(None), |field| field.get(key)))
    }

    pub fn require(&self, key: &str) -> Result<Self> {
        self.get(key)?.ok_or_else(|| {
            self.location
                .diagnostic(Code::InvalidClusterClass, format!("`{key}` is missing, and Cluster API requires it"))
        })
    }

    /// Returns the value of a required key that is `old` in v1beta1 and `new` in v1beta2.
    pub fn require_either(&self, old: &str, new: &str) -> Result<Self> {
        let (own, other, version) = if self.is_v1beta1 { (old, new, "v1beta2") } else { (new, old, "v1beta1") };
        let is_mixed = self.get(other)?.is_some();
        self.require(own)
            .map_err(|error| if is_mixed { error.hint(format!("`{other}` belongs to {version}")) } else { error })
    }

    pub fn items(&self) -> Result<Vec<Self>> {
        self.ensure(Shape::List)?;
        self.tree.spend(self.tree.len(self.location.node) * size_of::<Self>()).map_err(|error| self.fault(error))?;
        let items = self.tree.items(self.location.node).enumerate();
        Ok(items.map(|(index, node)| self.child(format_args!("[{index}]"), node)).collect())
    }

    /// Reads each item of a list, which may be missing.
    pub fn each<T>(&self, keys: &[&str], read: impl Fn(&Self) -> Result<T>) -> Result<Vec<T>> {
        self.at(keys)?.map_or(Ok(Vec::new()), |list| list.items()?.iter().map(read).collect())
    }

    pub fn entries(&self) -> Result<Vec<(String, Self)>> {
        self.ensure(Shape::Map)?;
        let entry = |(key, node)| {
            let key = self.tree.text(key).ok_or_else(|| self.fault(yaml::Error::CollectionAsKey))?;
            Ok((key.to_string(), self.child(&key, node)))
        };
        self.tree.entries(self.location.node).map(entry).collect()
    }

    /// Refuses any key but these. The API server would drop it, and with it what it was meant to do.
    pub fn only(&self, keys: &[&str]) -> Result<()> {
        let unknown = self.entries()?.into_iter().find(|(key, _)| !keys.contains(&key.as_str()));
        unknown.map_or(Ok(()), |(key, field)| {
            Err(field
                .location
                .diagnostic(Code::InvalidClusterClass, format!("Cluster API has no key {key:?} here"))
                .hint(did_you_mean(&key, keys, "keys")))
        })
    }

    pub fn text(&self) -> Result<LocatedText> {
        let text = self.tree.text(self.location.node).filter(|_| self.tree.is_string(self.location.node));
        let text = text.ok_or_else(|| self.expected("a string").hint("put it in quotes"))?;
        self.tree.spend(text.len()).map_err(|error| self.fault(error))?;
        Ok(LocatedText { text: text.into_owned(), location: self.location.clone() })
    }

    /// Returns the string at a path. An empty one counts as missing, as in Go.
    pub fn text_at(&self, keys: &[&str]) -> Result<Option<LocatedText>> {
        Ok(self.at(keys)?.map(|field| field.text()).transpose()?.filter(|found| !found.text.is_empty()))
    }

    /// Returns a required string that must not be empty.
    pub fn name(&self, key: &str) -> Result<LocatedText> {
        let name = self.require(key)?.text()?;
        if name.text.is_empty() {
            Err(name.location.diagnostic(Code::InvalidClusterClass, format!("`{key}` must not be empty")))
        } else {
            Ok(name)
        }
    }

    pub fn flag(&self, key: &str) -> Result<bool> {
        let Some(field) = self.get(key)? else { return Ok(false) };
        self.tree
            .scalar(field.location.node)
            .and_then(|scalar| scalar.as_bool())
            .ok_or_else(|| field.expected("true or false"))
    }

    pub fn count(&self, key: &str) -> Result<Option<usize>> {
        let Some(field) = self.get(key)? else { return Ok(None) };
        let count = self.tree.scalar(field.location.node).and_then(|scalar| scalar.as_int()?.try_into().ok());
        count.map(Some).ok_or_else(|| field.expected("a whole number, 0 or more"))
    }

    pub fn value(&self) -> Result<Value> {
        let value = self.tree.bare_value(self.location.node).map_err(|error| self.fault(error))?;
        match value.repeated_key() {
            Some(key) => Err(self.fault(yaml::Error::RepeatedKey(key.into()))),
            None => Ok(value),
        }
    }
}

/// Refuses the second of two equal names.
pub fn check_unique<'n>(names: impl IntoIterator<Item = &'n LocatedText>, what: &str) -> Result<()> {
    let mut seen = rustc_hash::FxHashSet::default();
    names.into_iter().find(|name| !seen.insert(&name.text)).map_or(Ok(()), |again| {
        Err(again
            .location
            .diagnostic(Code::InvalidClusterClass, format!("the {what} {:?} stands twice", again.text))
            .hint("rename or remove one"))
    })
}
