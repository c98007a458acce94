//! A quick lower bound on the states: end many random walks alike, and count the different answers.

use crate::collections::{CollectVec, Order, SortedMap};
use crate::exec::{Executor, Stop};
use crate::explore::learn::lsharp::Basis;
use crate::explore::walk::{Spread, WalkGenerator};
use crate::model::{Label, Word};
use crate::random::Random;
use std::cmp::Reverse;

/// A walk has up to this many steps, and its ending has this many. A system with more kinds of action
/// gets a step for each kind, since it may have that many parts to fill and to look at.
const STEPS: usize = 32;
/// Many endings show little, as when one soon clears the system. So this many are tried on a few
/// walks, and only those that tell most apart are run on the rest.
const TRIED_ENDINGS: usize = 12;
const FEW_WALKS: usize = 24;
const MOST_ENDINGS: usize = 4;
const MOST_WALKS: usize = 2_500;

/// Walks that no ending has told apart.
type Group = Vec<Word>;

/// How many states were told apart. It stops at `enough`. The walks take the kinds of action that
/// the ways to the states of `basis` do, since those build up whatever the system holds. Among many
/// kinds the basis shows only a few that do, so every second walk may then take any.
pub fn count_states(
    executor: &mut Executor,
    basis: &Basis,
    enough: usize,
    random: &mut Random,
) -> Result<usize, Stop> {
    let generator = WalkGenerator::listed(executor);
    // A long walk over all kinds would only fall into the trap.
    let steps = if basis.trap().is_some() { STEPS } else { STEPS.max(generator.kind_count()) };
    let steps = steps.min(STEPS.max(executor.max_len() / 2));
    let room = executor.max_len().saturating_sub(steps).min(steps);
    if !executor.form().answers_prefixes() || room == 0 {
        return Ok(0);
    }
    let ways = Word::from_iter(basis.nodes().iter().flat_map(|&node| executor.tree.word(node)));
    let mut builders = generator.imitating(&ways, random);
    let mut walks = |count: usize| -> Group {
        let walk = |nth: usize| {
            let longest = random.between(1, room);
            if steps > STEPS && nth % 2 == 1 {
                return generator.weighted(Spread::Wide, &[], random).walk(longest, random);
            }
            builders.walk(random.between(1, longest), random)
        };
        (0..count).map(walk).collect_vec()
    };
    let (few, many) = (walks(FEW_WALKS), walks((4 * enough).min(MOST_WALKS)));
    let (mut endings, mut most) = (Vec::new(), 0);
    for nth in 1..=TRIED_ENDINGS {
        let ending = generator.extend(Word::new(), steps, random);
        let told = split(executor, vec![few.clone()], &ending)?.len();
        endings.push((told, ending));
        most = most.max(told);
        // Where random walks meet so few states, more of them would prove little.
        if 2 * TRIED_ENDINGS * most < nth * FEW_WALKS && nth >= TRIED_ENDINGS / 3 {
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
        .collect_vec();
    let words: Vec<Word> = walks.iter().map(|(_, walk)| [walk, &ending[..]].concat()).collect_vec();
    let mut parts = SortedMap::<(usize, Vec<Label>), Group>::new();
    for ((group, walk), answer) in walks.into_iter().zip(executor.execute(&words)?) {
        // A walk that ended is in no state.
        if answer.len() > walk.len() {
            parts.get_or_default((group, answer[walk.len()..].to_vec())).push(walk);
        }
    }
    Ok(alone.into_iter().chain(parts.into_values()).collect_vec())
}
