//! Traces a wrong prediction back to the transition that caused it (Rivest and Schapire, 1993).

use super::basis::Basis;
use crate::exec::{Executor, Stop};
use crate::model::{Machine, NodeId, StateId, Symbol, Tree, Word};

/// The shallowest node whose label `hypothesis` gets wrong. One pass, since parents come first.
pub fn shortest(tree: &Tree, hypothesis: &Machine) -> Option<NodeId> {
    let mut states = Vec::with_capacity(tree.node_count());
    states.push(StateId::START);
    let mut shallowest: Option<NodeId> = None;
    for node in NodeId::all(tree.node_count()).skip(1) {
        let step = hypothesis.step(states[tree.parent(node).index()], tree.symbol(node));
        states.push(step.target);
        if step.label.contradicts(tree.label(node))
            && shallowest.is_none_or(|s| tree.depth(node) < tree.depth(s))
        {
            shallowest = Some(node);
        }
    }
    shallowest
}

/// If `word` repeats a short cycle for thousands of steps: an action of that cycle, and `word` without most of the repeats.
pub fn with_fewer_repeats(word: &[Symbol]) -> Option<(Symbol, Word)> {
    const LONGEST_CYCLE: usize = 4;
    /// Every number up to 8 divides it, so a small counter that wraps around ends where it did.
    const CUT_REPEATS: usize = 1_680;
    (1..=LONGEST_CYCLE).find_map(|period| {
        let (cut, mut run) = (CUT_REPEATS * period, 0);
        let end = (period..word.len()).find(|&at| {
            run = if word[at] == word[at - period] { run + 1 } else { 0 };
            run == cut
        })?;
        Some((word[end], [&word[..=end - cut], &word[end + 1..]].concat()))
    })
}

/// Rules out the target of one transition along `conflict`'s sequence. False if `max_len` forbids
/// the questions that this takes.
///
/// Swapping the first `i` steps for the access sequence of the state that they should reach keeps
/// the conflict at `i = 0`, and loses it at the end. Where it gets lost, step `i` leads elsewhere.
pub fn blame(
    executor: &mut Executor,
    basis: &mut Basis,
    hypothesis: &Machine,
    conflict: NodeId,
) -> Result<bool, Stop> {
    let word = executor.tree.word(conflict);
    // A flaky answer would be taken for a new state, so make sure of it.
    executor.execute(std::slice::from_ref(&word))?;
    let state_after = |steps: usize| hypothesis.run(StateId::START, &word[..steps]);
    let (mut wrong, mut right) = (0, word.len());
    while right - wrong > 1 {
        let middle = wrong.midpoint(right);
        let question =
            [&executor.tree.word(basis.node(state_after(middle))), &word[middle..]].concat();
        executor.ask(vec![question.clone()])?;
        match executor.tree.answer(&question) {
            None => return Ok(false),
            Some(answer) if answer == hypothesis.predict(&question) => right = middle,
            Some(_) => wrong = middle,
        }
    }
    Ok(basis.narrow(basis.id(state_after(wrong), word[wrong]), &executor.tree))
}
