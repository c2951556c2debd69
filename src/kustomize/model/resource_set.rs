//! The resources that a kustomization has accumulated, in order.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::{Id, Resource};
use crate::diagnostic::{Code, Diagnostic, Result};
use crate::kustomize::context::Context;
use crate::yaml::Origin;

/// The most resources in one kustomization.
const MAX_RESOURCES: usize = 200_000;
/// The most keys and values in all of them.
const MAX_TOTAL_SIZE: usize = 12_000_000;
/// A visit to a resource costs about as much as a look at this many values.
const STEPS_PER_VISIT: usize = 40;

type ByName = FxHashMap<SmolStr, SmallVec<[usize; 2]>>;

#[derive(Clone, Debug, Default)]
pub struct ResourceSet {
    /// A deleted resource leaves a gap, so that the positions in `by_name` stay true.
    slots: Vec<Option<Resource>>,
    /// The resources that have or had each name, so that thousands of patches need no scan each. It may
    /// offer too many, and is made again after a step that visits all resources.
    by_name: Option<ByName>,
    total_size: usize,
    /// Whether `update` has changed an identity since `take_renamed`, so that two resources may share one.
    has_renamed: bool,
}

impl ResourceSet {
    pub fn push(&mut self, resource: Resource) -> Result<()> {
        self.total_size += resource.size;
        if self.slots.len() >= MAX_RESOURCES || self.total_size > MAX_TOTAL_SIZE {
            let message =
                format!("the build goes past the limit of {MAX_RESOURCES} resources, or of {MAX_TOTAL_SIZE} values");
            return Err(
                Diagnostic::new(Code::SizeLimit, message).hint("look for bases that are included many times over")
            );
        }
        if let Some(by_name) = &mut self.by_name {
            add_names(by_name, self.slots.len(), &resource);
        }
        self.slots.push(Some(resource));
        Ok(())
    }

    pub fn append(&mut self, context: &Context, more: Self) -> Result<()> {
        context.charge(STEPS_PER_VISIT * more.slots.len())?;
        if self.slots.is_empty() {
            *self = more;
            return Ok(());
        }
        more.into_resources().try_for_each(|resource| self.push(resource))
    }

    pub fn iter(&self) -> impl Iterator<Item = &Resource> {
        self.slots.iter().flatten()
    }

    /// Starts a step that may change any resource, and counts its work.
    pub fn iter_mut(&mut self, context: &Context) -> Result<impl Iterator<Item = &mut Resource> + use<'_>> {
        context.charge(STEPS_PER_VISIT * (1 + self.slots.len()))?;
        self.by_name = None;
        Ok(self.slots.iter_mut().flatten())
    }

    pub fn into_resources(self) -> impl Iterator<Item = Resource> {
        self.slots.into_iter().flatten()
    }

    pub fn get(&self, position: usize) -> Option<&Resource> {
        self.slots.get(position)?.as_ref()
    }

    /// Returns the positions of the resources that pass a test. With a `name`, it only tests those that have or had it.
    pub fn find(
        &mut self,
        context: &Context,
        name: Option<&str>,
        test: impl Fn(&Resource) -> bool,
    ) -> Result<Vec<usize>> {
        let mut positions: Vec<usize> = match name {
            Some(name) => {
                let by_name = self.by_name.get_or_insert_with(|| index(&self.slots));
                by_name.get(name).map(|positions| positions.to_vec()).unwrap_or_default()
            }
            None => (0..self.slots.len()).collect(),
        };
        context.charge(4 * (1 + positions.len()))?;
        positions.retain(|&position| self.get(position).is_some_and(&test));
        Ok(positions)
    }

    /// Returns the positions of the resources that have or had an identity.
    pub fn find_id(&mut self, context: &Context, id: &Id) -> Result<Vec<usize>> {
        self.find(context, Some(&id.name), |resource| resource.ids().any(|own| own.key() == id.key()))
    }

    /// Edits one resource, which may change its identity. A resource whose root becomes null is deleted.
    pub fn update(
        &mut self,
        context: &Context,
        position: usize,
        edit: impl FnOnce(&mut Resource) -> Result<()>,
    ) -> Result<()> {
        let Some(resource) = self.slots.get_mut(position).and_then(Option::as_mut) else { return Ok(()) };
        let old_size = resource.size;
        context.charge(STEPS_PER_VISIT)?;
        edit(resource).map_err(|error| error.about_built(&resource.id))?;
        self.total_size = (self.total_size + resource.size).saturating_sub(old_size);
        if self.total_size > MAX_TOTAL_SIZE {
            let message = format!("the build goes past the limit of {MAX_TOTAL_SIZE} values");
            return Err(Diagnostic::new(Code::SizeLimit, message).hint("look for a copy that feeds on itself"));
        }
        if resource.root.children().next().is_none() {
            self.slots[position] = None;
            return Ok(());
        }
        let old_id = resource.id.clone();
        resource.refresh_id(context);
        self.has_renamed |= resource.id.key() != old_id.key();
        if let Some(by_name) = self.by_name.as_mut().filter(|_| resource.id.name != old_id.name) {
            add_names(by_name, position, resource);
        }
        Ok(())
    }

    /// Returns whether `update` has changed an identity since the last call.
    pub fn take_renamed(&mut self) -> bool {
        std::mem::take(&mut self.has_renamed)
    }

    /// The number of slots, which is the position that the next resource gets.
    pub fn end(&self) -> usize {
        self.slots.len()
    }

    /// Fails if two resources have one identity. `blame` gives the line to name for the later one's position.
    pub fn ensure_unique(&self, context: &Context, blame: impl Fn(usize, &Resource) -> Origin) -> Result<()> {
        let mut seen = FxHashMap::with_capacity_and_hasher(self.slots.len(), Default::default());
        for (position, resource) in self.slots.iter().enumerate().filter_map(|(at, slot)| Some((at, slot.as_ref()?))) {
            if let Some(first) = seen.insert(resource.id.key(), resource) {
                let place =
                    |it: &Resource| context.sources.file_and_line(it.origin()).unwrap_or_else(|| "a plugin".into());
                let (first, second) = (place(first), place(resource));
                let places =
                    if first == second { format!("both from {first}") } else { format!("from {first} and {second}") };
                let message = format!("the build would hold {} twice, {places}", resource.id.identity());
                return Err(Diagnostic::new(Code::DuplicateResource, message)
                    .at_origin(blame(position, resource))
                    .hint("include it once, or give each its own name or namespace"));
            }
        }
        Ok(())
    }
}

fn index(slots: &[Option<Resource>]) -> ByName {
    let mut by_name = ByName::with_capacity_and_hasher(slots.len(), Default::default());
    for (position, slot) in slots.iter().enumerate() {
        if let Some(resource) = slot {
            add_names(&mut by_name, position, resource);
        }
    }
    by_name
}

fn add_names(by_name: &mut ByName, position: usize, resource: &Resource) {
    for name in resource.history.previous_ids.iter().map(|id| &id.name).chain([&resource.id.name]) {
        let positions = by_name.entry(name.clone()).or_default();
        if let Err(at) = positions.binary_search(&position) {
            positions.insert(at, position);
        }
    }
}
