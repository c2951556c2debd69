//! Accumulates each base once. Bases of one height include none of each other, so they run on several threads.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use super::Accumulation;
use super::steps::Steps;
use crate::diagnostic::{Diagnostic, Result};
use crate::kustomize::Dialect;
use crate::kustomize::context::{Context, lock};
use crate::kustomize::load::{Graph, NodeIndex};

/// The finished bases of one build.
pub struct Bases(Vec<Mutex<Base>>);

#[derive(Default)]
struct Base {
    accumulation: Arc<Accumulation>,
    /// How many entries have yet to include it. The last one takes it, which spares a copy and frees its memory.
    users: usize,
}

impl Bases {
    pub fn take(&self, index: NodeIndex) -> Accumulation {
        let accumulation = {
            let mut base = lock(&self.0[index]);
            base.users = base.users.saturating_sub(1);
            if base.users == 0 { std::mem::take(&mut base.accumulation) } else { base.accumulation.clone() }
        };
        Arc::unwrap_or_clone(accumulation)
    }
}

/// The finished bases of all builds so far, so that a base runs once however many targets include it.
#[derive(Default)]
pub struct BaseCache(Mutex<FxHashMap<CacheKey, Arc<OnceLock<CachedBase>>>>);

impl BaseCache {
    /// Returns a cache with the bases for whose folders `keeps` is true.
    pub fn fork(&self, keeps: impl Fn(&Path) -> bool) -> Self {
        let mut bases = lock(&self.0).clone();
        bases.retain(|key, _| keeps(&key.folder));
        Self(bases.into())
    }
}

/// All that a base's result depends on, besides the files.
#[derive(Clone, PartialEq, Eq, Hash)]
struct CacheKey {
    folder: PathBuf,
    chart_namespace: SmolStr,
    dialect: Dialect,
    restricts_loading: bool,
    view: usize,
}

struct CachedBase {
    accumulation: Result<Arc<Accumulation>>,
    findings: Vec<Diagnostic>,
}

/// Returns what the top kustomization accumulates.
pub fn accumulate(context: &Context, graph: &Graph) -> Result<Accumulation> {
    let bases = Bases(graph.nodes.iter().map(|_| Mutex::default()).collect());
    for node in &graph.nodes {
        // A component runs once for each kustomization that includes it, so its own bases must stay.
        let uses = if node.kustomization.is_component() { usize::MAX } else { 1 };
        for (_, child) in node.children() {
            let mut base = lock(&bases.0[child]);
            base.users = base.users.saturating_add(uses);
        }
    }
    let mut order = graph.load_order.clone();
    order.retain(|&index| index == 0 || !graph.nodes[index].kustomization.is_component());
    order.sort_by_key(|&index| graph.nodes[index].height);
    for level in order.chunk_by(|&a, &b| graph.nodes[a].height == graph.nodes[b].height) {
        let outcomes = context.map_in_parallel(level.to_vec(), |index| -> Result<()> {
            let accumulation = run_or_reuse(context, graph, &bases, index)?;
            lock(&bases.0[index]).accumulation = accumulation;
            Ok(())
        });
        outcomes.into_iter().collect::<Result<()>>()?;
    }
    Ok(bases.take(0))
}

fn run_or_reuse(context: &Context, graph: &Graph, bases: &Bases, index: NodeIndex) -> Result<Arc<Accumulation>> {
    let run = |context: &Context| {
        let mut accumulation = Accumulation::default();
        Steps::new(context, graph, bases, index).run(&mut accumulation, 0).map(|()| Arc::new(accumulation))
    };
    // A schema, `buildMetadata` and setters come from the top, and change what each base gives.
    let is_independent = index != 0
        && context.openapi.get().is_none()
        && graph.nodes[0].kustomization.build_metadata.is_empty()
        && context.options.editing.is_empty();
    let Some(cache) = context.shared.bases.as_ref().filter(|_| is_independent) else { return run(context) };
    let node = &graph.nodes[index];
    let key = CacheKey {
        folder: node.folder.real.clone(),
        chart_namespace: node.chart_namespace.text.clone(),
        dialect: context.options.dialect,
        restricts_loading: context.options.restricts_loading,
        view: context.options.file_system.view_id(),
    };
    let slot = lock(&cache.0).entry(key).or_default().clone();
    let cached = slot.get_or_init(|| {
        let own = context.with_own_findings();
        CachedBase { accumulation: run(&own), findings: own.take_findings() }
    });
    context.report_all(cached.findings.clone());
    cached.accumulation.clone()
}
