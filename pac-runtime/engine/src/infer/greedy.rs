//! Finishes a hypothesis in time linear in the tree, when the data merge too badly to search.

use super::evidence_merger::EvidenceMerger;
use crate::model::StateId;
use std::collections::VecDeque;

/// Work that each blue adds to the allowance for failed merges.
const ALLOWANCE: u64 = 200;

/// Merges each blue into the first red that fits, newest first, while the allowance lasts.
pub(super) fn merge_all(merger: &mut EvidenceMerger) {
    let mut blues = VecDeque::new();
    let mut allowed = merger.work;
    loop {
        blues.extend(merger.changed.drain(..).map(|(blue, _)| blue));
        let Some(blue) = blues.pop_front() else { return };
        if merger.weight(blue).is_none() {
            continue;
        }
        allowed += ALLOWANCE;
        let mut reds = StateId::all(merger.red_count()).rev();
        loop {
            let before = merger.work;
            let Some(red) = reds.next().filter(|_| before < allowed) else {
                break merger.promote(blue);
            };
            if merger.score(blue, red).is_some() {
                merger.merge(blue, red);
                // Each visit of a merge removes a node or follows one that does.
                break allowed += merger.work - before;
            }
        }
    }
}
