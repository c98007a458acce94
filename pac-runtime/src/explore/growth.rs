//! Finds out why a model has outgrown `max_states`.

use crate::infer::Inferred;
use crate::lab::{Halt, Lab};
use crate::model::{Form, NodeId, Symbol, Word};

/// Multiples of 12, so that a counter which wraps at 2, 3, 4 or 6 looks the same at each.
const REPEATS: [usize; 3] = [12, 24, 36];
const LONGEST_UNIT: usize = 4;
const DEEPEST_STATES: usize = 6;
const MOST_EXECUTIONS: usize = 3_000;
const RECHECKS: usize = 200;

/// After `after`, repeats of `unit` were seen to reach different states, up to `checked_to`.
#[derive(Clone, Debug)]
pub struct Growth {
    pub after: Word,
    pub unit: Word,
    pub checked_to: usize,
}

/// Halts with a fault if the states turn out to be mere noise.
pub fn explain(lab: &mut Lab, model: &Inferred) -> Result<Option<Growth>, Halt> {
    let ceiling = lab.limit;
    // Half of what is left stays for the hold-out.
    lab.limit = lab.tally.executions + MOST_EXECUTIONS.min(lab.remaining() / 2);
    let found = recheck(lab, model).and_then(|()| search(lab, model));
    lab.limit = ceiling;
    match found {
        Err(Halt::Budget | Halt::TooManyOutputs) => Ok(None),
        other => other,
    }
}

/// In the sequence form no answer is otherwise asked for twice, so random ones look like states.
fn recheck(lab: &mut Lab, model: &Inferred) -> Result<(), Halt> {
    let known = model
        .nodes
        .iter()
        .flat_map(|&node| lab.tree.children(node))
        .filter(|&node| lab.tree.label(node).is_known());
    let words: Vec<Word> = known.take(RECHECKS).map(|node| lab.tree.word(node)).collect();
    lab.execute(&words).map(drop)
}

fn search(lab: &mut Lab, model: &Inferred) -> Result<Option<Growth>, Halt> {
    for (after, unit) in suspects(lab, model) {
        let pumped = REPEATS.map(|times| [after.clone(), unit.repeat(times)].concat());
        // What was counted up usually shows when some action counts it down again.
        for symbol in Symbol::all(lab.action_count()) {
            let drains = match lab.form() {
                Form::Steps => vec![REPEATS[2] + 4],
                Form::Sequences => {
                    REPEATS[..2].iter().flat_map(|&times| [times, times + 1, times + 4]).collect()
                }
            };
            lab.ask(
                pumped
                    .iter()
                    .flat_map(|word| {
                        drains.iter().map(|&times| [word.clone(), vec![symbol; times]].concat())
                    })
                    .collect(),
            )?;
            let nodes: Vec<NodeId> =
                pumped.iter().filter_map(|word| lab.tree.find(NodeId::ROOT, word)).collect();
            if lab.tree.count_apart(&nodes) == REPEATS.len() {
                return Ok(Some(Growth { after, unit, checked_to: REPEATS[2] }));
            }
        }
    }
    Ok(None)
}

/// The stretches of the deepest states' access sequences, short and early ones first.
fn suspects(lab: &Lab, model: &Inferred) -> Vec<(Word, Word)> {
    let mut deepest = model.nodes.clone();
    deepest.sort_by_key(|&node| std::cmp::Reverse(lab.tree.depth(node)));
    let mut suspects: Vec<(Word, Word)> = Vec::new();
    for word in deepest.iter().take(DEEPEST_STATES).map(|&node| lab.tree.word(node)) {
        for length in 1..=LONGEST_UNIT {
            for (start, unit) in word.windows(length).enumerate() {
                if word[..start].windows(length).filter(|earlier| *earlier == unit).count() < 2 {
                    suspects.push((word[..start].to_vec(), unit.to_vec()));
                }
            }
        }
    }
    let repeats = |(after, unit): &(Word, Word)| {
        lab.tree
            .find(NodeId::ROOT, &[&after[..], unit, unit].concat())
            .is_some_and(|node| model.nodes.contains(&node))
    };
    suspects.sort_by_cached_key(|suspect| {
        (!repeats(suspect), suspect.1.len(), suspect.0.len(), suspect.clone())
    });
    suspects.dedup();
    suspects
}
