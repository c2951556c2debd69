//! Accumulates each base once. Bases of one height include none of each other, so they run on several threads.

use std::sync::Mutex;

use super::Accumulation;
use super::steps::Steps;
use crate::diagnostic::Result;
use crate::kustomize::context::{Context, lock};
use crate::kustomize::load::{Graph, NodeIndex};

/// The finished bases.
pub struct Bases(Vec<Mutex<Base>>);

#[derive(Default)]
struct Base {
    accumulation: Accumulation,
    /// How many entries have yet to include it. The last one takes it, which spares a copy and frees its memory.
    users: usize,
}

impl Bases {
    pub fn take(&self, index: NodeIndex) -> Accumulation {
        let mut base = lock(&self.0[index]);
        base.users = base.users.saturating_sub(1);
        if base.users == 0 { std::mem::take(&mut base.accumulation) } else { base.accumulation.clone() }
    }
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
            let mut accumulation = Accumulation::default();
            Steps::new(context, graph, &bases, index).run(&mut accumulation, 0)?;
            lock(&bases.0[index]).accumulation = accumulation;
            Ok(())
        });
        outcomes.into_iter().collect::<Result<()>>()?;
    }
    Ok(bases.take(0))
}
