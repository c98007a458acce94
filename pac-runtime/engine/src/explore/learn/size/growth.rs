//! Looks for a few steps whose repetition keeps reaching new states, as in a counter or a stack.

use crate::collections::{CollectVec, Order, SortedSet};
use crate::exec::{Executor, Stop};
use crate::explore::findings::Growth;
use crate::model::{NodeId, Symbol, Word};

/// A suspect must show different states after each of these many repeats. They are multiples of
/// 12, so that a counter which wraps at 2, 3, 4 or 6 looks the same at each.
const REPEATS: [usize; 3] = [12, 24, 36];
const LONGEST_UNIT: usize = 4;
const DEEPEST_STATES: usize = 6;
const MOST_SUSPECTS: usize = 6;
const MOST_DRAINS: usize = 64;
/// To count the states takes steps in the square of their number, and in the sequence form the cube.
const MOST_COUNTED: usize = 300;
const MOST_COUNTS: usize = 3;
const RECHECKS: usize = 200;

/// In the sequence form no answer is otherwise asked for twice, so random ones look like states.
pub fn recheck(executor: &mut Executor, states: &[NodeId]) -> Result<(), Stop> {
    if executor.form().answers_prefixes() {
        return Ok(());
    }
    let known = (states.iter().flat_map(|&node| executor.tree.children(node)))
        .filter(|&node| executor.tree.label(node).is_known());
    let words: Vec<Word> = known.take(RECHECKS).map(|node| executor.tree.word(node)).collect_vec();
    executor.execute(&words).map(drop)
}

/// Counts up to `enough` states. Each repeat that was tried reached a new one.
pub fn find(
    executor: &mut Executor,
    states: &[NodeId],
    enough: usize,
) -> Result<Option<Growth>, Stop> {
    // What was counted up usually shows when some action counts it down again.
    let mut drains: Word = Symbol::all(executor.action_count()).collect_vec();
    drains.dedup_by_key(|symbol| executor.kinds.of(executor.real(*symbol)));
    drains.truncate(MOST_DRAINS);
    let mut counts = 0;
    for (after, unit) in suspects(executor, states) {
        let pumped = |times: usize| [after.clone(), unit.repeat(times)].concat();
        for &drain in &drains {
            if count(executor, &REPEATS, &pumped, drain)? < REPEATS.len() {
                continue;
            }
            let most = enough.min(if executor.form().answers_prefixes() {
                MOST_COUNTED
            } else {
                MOST_COUNTED / 2
            });
            let states = count(executor, &(1..=most).collect_vec(), &pumped, drain)?;
            if states == most {
                return Ok(Some(Growth { after, unit, states }));
            }
            counts += 1;
            if counts == MOST_COUNTS {
                return Ok(None);
            }
        }
    }
    Ok(None)
}

/// How many different states these numbers of repeats reach, as far as `drain` shows.
fn count(
    executor: &mut Executor,
    repeats: &[usize],
    pumped: &dyn Fn(usize) -> Word,
    drain: Symbol,
) -> Result<usize, Stop> {
    let starts: Vec<Word> = repeats.iter().map(|&times| pumped(times)).collect_vec();
    let drained = |start: &Word, times: usize| [&start[..], &vec![drain; times]].concat();
    if !executor.form().answers_prefixes() {
        let drains: SortedSet<usize> =
            repeats.iter().flat_map(|&times| [times, times + 1]).collect();
        let words =
            starts.iter().flat_map(|start| drains.iter().map(|&times| drained(start, times)));
        executor.ask(words.collect_vec())?;
        let nodes: Vec<NodeId> =
            starts.iter().filter_map(|word| executor.tree.find(NodeId::ROOT, word)).collect_vec();
        return Ok(executor.tree.count_apart(&nodes));
    }
    let longest = starts[starts.len() - 1].len() + 4;
    let words: Vec<Word> = starts.iter().map(|start| drained(start, longest)).collect_vec();
    if words.iter().any(|word| word.len() > executor.max_len()) {
        return Ok(0);
    }
    let answers = executor.execute(&words)?;
    let ending = |(answer, start): (&Vec<_>, &Word)| {
        answer.get(start.len()..).filter(|rest| !rest.is_empty()).map(<[_]>::to_vec)
    };
    Ok(answers.iter().zip(&starts).filter_map(ending).collect::<SortedSet<_>>().len())
}

/// The stretches that the deepest states' access sequences repeat, short and early ones first.
fn suspects(executor: &Executor, states: &[NodeId]) -> Vec<(Word, Word)> {
    let mut deepest = states.to_vec();
    deepest.order_by_key(|&node| std::cmp::Reverse(executor.tree.depth(node)));
    let mut suspects: Vec<(Word, Word)> = Vec::new();
    for word in deepest.iter().take(DEEPEST_STATES).map(|&node| executor.tree.word(node)) {
        for length in 1..=LONGEST_UNIT {
            for (start, unit) in word.windows(length).enumerate() {
                let is_repeated = word[start + length..].windows(length).any(|later| later == unit);
                if is_repeated && !word[..start].windows(length).any(|earlier| earlier == unit) {
                    suspects.push((word[..start].to_vec(), unit.to_vec()));
                }
            }
        }
    }
    let repeats_at_once = |(after, unit): &(Word, Word)| {
        (executor.tree.find(NodeId::ROOT, &[&after[..], unit, unit].concat()))
            .is_some_and(|node| states.contains(&node))
    };
    suspects.order_by_key(|suspect| {
        (!repeats_at_once(suspect), suspect.1.len(), suspect.0.len(), suspect.clone())
    });
    suspects.dedup();
    suspects.truncate(MOST_SUSPECTS);
    suspects
}
