//! Rules out most merges of a blue node without trying them.
//!
//! One walk of the blue's subtree follows every red state at once. It writes nothing, so threads
//! share the graph, and its loads don't depend on each other, so cache misses overlap. It misses
//! clashes that only a fold brings about: what it lets through must still be scored.

use super::folded_tree::{FoldedTree, NONE, Node};
use crate::collections::CollectVec;
use crate::model::Symbol;

/// Bounds the walk's memory. Deeper clashes are left to the fold.
const DEPTH: usize = 32;
/// Reds in a walk. Threads take whole batches, so the work done doesn't depend on their number.
const BATCH: usize = 128;
/// Starting threads pays if this many visits are still to come.
const WORTH_THREADS: u64 = 200_000;

/// The scratch space of the walk that rules out merges, kept to save allocations.
#[derive(Default)]
pub(super) struct Sieve {
    /// For each depth, the reds that still follow: where each is now, and its place in the batch.
    levels: Vec<[(Node, u8); BATCH]>,
    pending: Vec<(usize, Symbol, Node)>,
}

impl Sieve {
    /// Replaces each of `reds` that clashes with `blue` by [`NONE`]. Returns the work done.
    pub(super) fn sift(
        &mut self,
        graph: &FoldedTree,
        blue: Node,
        reds: &mut [Node],
        threads: usize,
    ) -> u64 {
        let (first, rest) = reds.split_at_mut(reds.len().min(BATCH));
        let work = self.sift_batches(graph, blue, first);
        let batches = rest.len().div_ceil(BATCH);
        if threads < 2 || batches < 2 || work * (batches as u64) < WORTH_THREADS {
            return work + self.sift_batches(graph, blue, rest);
        }
        let share = batches.div_ceil(threads) * BATCH;
        let (own, others) = rest.split_at_mut(share);
        std::thread::scope(|scope| {
            let start = |reds| scope.spawn(move || Self::default().sift_batches(graph, blue, reds));
            let started: Vec<_> = others.chunks_mut(share).map(start).collect_vec();
            let own = self.sift_batches(graph, blue, own);
            let joined = started.into_iter().map(|thread| thread.join());
            let others = joined.map(|work| work.unwrap_or_else(|e| std::panic::resume_unwind(e)));
            work + own + others.sum::<u64>()
        })
    }

    fn sift_batches(&mut self, graph: &FoldedTree, blue: Node, reds: &mut [Node]) -> u64 {
        // Steps clash near the top, if at all. A DFA's labels are mostly at the leaves.
        let depths: &[usize] = if !graph.form.labels_states() { &[1, 3, DEPTH] } else { &[DEPTH] };
        self.levels.resize(DEPTH + 1, [(NONE, 0); BATCH]);
        let mut work = 0;
        for batch in reds.chunks_mut(BATCH) {
            for &depth in depths {
                work += self.walk(graph, blue, batch, depth);
            }
        }
        work
    }

    fn walk(&mut self, graph: &FoldedTree, blue: Node, reds: &mut [Node], limit: usize) -> u64 {
        let mut counts = [0; DEPTH + 1];
        let mut alive = [false; 256];
        for (place, &red) in reds.iter().enumerate() {
            let clash =
                graph.form.labels_states() && graph.label(red).contradicts(graph.label(blue));
            if red != NONE && !clash {
                alive[place] = true;
                self.levels[0][counts[0]] = (red, place as u8);
                counts[0] += 1;
            }
        }
        let (mut left, mut work) = (counts[0], reds.len());
        self.pending.clear();
        self.descend(graph, blue, 0);
        // The last red left is likely to fit, and then its fold would repeat the walk.
        while left > 1
            && let Some((depth, symbol, node)) = self.pending.pop()
        {
            let (above, below) = self.levels.split_at_mut(depth + 1);
            let (sources, targets) = (&above[depth][..counts[depth]], &mut below[0]);
            let (label, mut kept) = (graph.label(node), 0);
            for &(state, place) in sources {
                let fits = &mut alive[place as usize];
                let edge = graph.edge(if *fits { state } else { NONE }, symbol);
                work += edge.passed as usize;
                if label.is_known() {
                    let held = graph.label(edge.label_at);
                    if (held.0 != label.0) & held.is_known() {
                        *fits = false;
                        left -= 1;
                    }
                }
                targets[kept % BATCH] = (edge.target, place);
                kept += (edge.target != NONE) as usize;
            }
            work += sources.len();
            counts[depth + 1] = kept;
            if kept > 0 && depth + 1 < limit {
                self.descend(graph, node, depth + 1);
            }
        }
        for (red, _) in reds.iter_mut().zip(alive).filter(|(_, alive)| !alive) {
            *red = NONE;
        }
        work as u64
    }

    #[inline(always)]
    fn descend(&mut self, graph: &FoldedTree, node: Node, depth: usize) {
        let mut cursor = graph.children(node);
        while let Some((symbol, child)) = graph.next_child(node, &mut cursor) {
            self.pending.push((depth, symbol, child));
        }
    }
}
