//! Generates random walks.

mod drawn;
mod listed;

pub use drawn::{Walk, Walker};
pub use listed::{ActionWeights, Odds, Swarm};

use super::Effort;
use crate::exec::Executor;
use crate::model::{Machine, Word};
use crate::random::Random;

pub const LONG_WALK: usize = 2_000;
/// The random steps after a repeated cycle.
const PROBE: usize = 20;
const LONGEST_CYCLE: usize = 4;
/// A cycle is repeated up to one of these many times. The last overflows a byte.
pub const REPEATS: [usize; 8] = [12, 12, 12, 12, 12, 36, 36, 260];

/// The initial state, or as often one of `places`.
fn start(places: &[Word], random: &mut Random) -> Word {
    random.pick(places).filter(|_| random.one_in(2)).cloned().unwrap_or_default()
}

pub fn varied_walks(
    executor: &Executor,
    places: &[Word],
    count: usize,
    random: &mut Random,
) -> Vec<Word> {
    let swarm = Swarm::new(executor);
    let walk = |_| {
        let mut word = start(places, random);
        word.extend(swarm.walk(Swarm::length(random), random));
        word.truncate(executor.max_len());
        word
    };
    (0..count).map(walk).collect()
}

/// Walks of thousands of steps, kept out of the traps that `guide` knows.
pub fn long_walks(
    executor: &Executor,
    guide: Option<&Machine>,
    count: usize,
    random: &mut Random,
) -> Vec<Word> {
    let (swarm, steps) = (Swarm::new(executor), LONG_WALK.min(executor.max_len()));
    let guide = guide.map(|machine| (machine, machine.live_steps()));
    let walk = |nth: usize| {
        let action_weights = if nth == 0 { swarm.even() } else { swarm.action_weights(random) };
        match &guide {
            Some((machine, live)) => action_weights.walk_along(machine, live, steps, random),
            None => action_weights.walk(steps, random),
        }
    };
    (0..count).map(walk).collect()
}

/// Long walks and repeated cycles, for where no closed model can list the cycles.
pub fn last_walks(
    executor: &Executor,
    effort: &Effort,
    guide: Option<&Machine>,
    places: &[Word],
    random: &mut Random,
) -> Vec<Word> {
    let swarm = Swarm::new(executor);
    let even = swarm.even();
    let mut words = long_walks(executor, guide, 2 * effort.long_walks, random);
    let mut steps = 0;
    while steps < effort.cycle_steps {
        let mut word = start(places, random);
        word.extend(even.walk(random.below(LONGEST_CYCLE), random));
        let cycle = even.walk(random.between(1, LONGEST_CYCLE), random);
        word.extend(cycle.repeat(REPEATS[random.below(REPEATS.len())] + random.below(2)));
        word.extend(swarm.walk(PROBE, random));
        word.truncate(executor.max_len());
        steps += word.len();
        words.push(word);
    }
    words
}
