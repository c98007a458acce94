//! A quick lower bound on the states: end many random walks alike, and count the different answers.

use crate::exec::{Executor, Stop};
use crate::explore::walk::Swarm;
use crate::model::{Label, NodeId, Word};
use crate::order::Order;
use crate::random::Random;
use std::cmp::Reverse;
use std::collections::BTreeMap;

const LONGEST_START: usize = 32;
const ENDING_STEPS: usize = 32;
/// Many endings show little, as when one soon clears the system. So this many are tried on a few
/// walks, and only those that tell most apart are run on the rest.
const AUDITIONS: usize = 12;
const FEW_WALKS: usize = 24;
const MOST_ENDINGS: usize = 4;
const MOST_WALKS: usize = 2_500;

/// Walks that no ending has told apart.
type Group = Vec<Word>;

/// How many states were told apart. It stops at `enough`. The walks take the kinds of action that
/// the ways to `states` do, since those build up whatever the system holds.
pub fn take(
    executor: &mut Executor,
    states: &[NodeId],
    enough: usize,
    random: &mut Random,
) -> Result<usize, Stop> {
    let room = executor.max_len().saturating_sub(ENDING_STEPS).min(LONGEST_START);
    if !executor.form().answers_prefixes() || room == 0 {
        return Ok(0);
    }
    let swarm = Swarm::new(executor);
    let builders =
        swarm.like(&Word::from_iter(states.iter().flat_map(|&node| executor.tree.word(node))));
    let mut walks = |count: usize| -> Group {
        (0..count)
            .map(|_| {
                let longest = random.between(1, room);
                builders.walk(random.between(1, longest), random)
            })
            .collect()
    };
    let (few, many) = (walks(FEW_WALKS), walks((4 * enough).min(MOST_WALKS)));
    let (mut endings, mut most) = (Vec::new(), 0);
    for nth in 1..=AUDITIONS {
        let ending = swarm.walk(ENDING_STEPS, random);
        let told = split(executor, vec![few.clone()], &ending)?.len();
        endings.push((told, ending));
        most = most.max(told);
        // Where random walks meet so few states, more of them would prove little.
        if 2 * AUDITIONS * most < nth * FEW_WALKS && nth >= AUDITIONS / 3 {
            return Ok(most);
        }
    }
    endings.order_by_key(|(told, _)| Reverse(*told));
    let mut groups = vec![many];
    for (_, ending) in endings.iter().take(MOST_ENDINGS) {
        groups = split(executor, groups, ending)?;
        if groups.len() >= enough || 4 * groups.len() < enough {
            break;
        }
    }
    Ok(groups.len())
}

fn split(executor: &mut Executor, groups: Vec<Group>, ending: &Word) -> Result<Vec<Group>, Stop> {
    let (alone, alike): (Vec<_>, Vec<_>) = groups.into_iter().partition(|group| group.len() == 1);
    let walks: Vec<(usize, Word)> = (alike.into_iter().enumerate())
        .flat_map(|(group, walks)| walks.into_iter().map(move |walk| (group, walk)))
        .collect();
    let words: Vec<Word> = walks.iter().map(|(_, walk)| [walk, &ending[..]].concat()).collect();
    let mut parts = BTreeMap::<(usize, Vec<Label>), Group>::new();
    for ((group, walk), answer) in walks.into_iter().zip(executor.execute(&words)?) {
        // A walk that ended is in no state.
        if answer.len() > walk.len() {
            parts.entry((group, answer[walk.len()..].to_vec())).or_default().push(walk);
        }
    }
    Ok(alone.into_iter().chain(parts.into_values()).collect())
}
