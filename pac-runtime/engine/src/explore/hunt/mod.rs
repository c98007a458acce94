//! Hunts for faults with random walks, which find most shallow bugs sooner than learning does.

mod opening;
mod swarm;

pub(super) use swarm::Swarm;

use super::{Effort, Explorer, Findings, Proposal, finished};
use crate::exec::{Executor, Stop};
use crate::model::{Machine, Symbol, Word};
use crate::random::Random;
use opening::Opening;

pub(super) const LONG_WALK: usize = 2_000;
/// The random steps after a repeated cycle.
const PROBE: usize = 20;
/// The first walks take at most this part of the budget.
const FIRST_SHARE: usize = 16;
/// This many of them are run again, to see that replies and views stay the same.
const RECHECKED: usize = 8;
const FIRST_BATCH: usize = 4;
const LONGEST_CYCLE: usize = 4;
/// A cycle is repeated up to one of these many times. The last overflows a byte.
pub(super) const REPEATS: [usize; 8] = [12, 12, 12, 12, 12, 36, 36, 260];
/// Under `claim = faults` there are this many rounds of walks, and one more for every few actions.
const FEWEST_ROUNDS: usize = 8;
const ACTIONS_PER_ROUND: usize = 8;

/// The explorer of `claim = faults`, and the first to run under the other claims.
pub struct RandomSearch {
    effort: Effort,
    scenarios: Vec<Word>,
    random: Random,
    is_whole_run: bool,
}

impl RandomSearch {
    /// Only the first walks.
    pub fn opening(effort: Effort, random: Random) -> Self {
        Self { effort, scenarios: Vec::new(), random, is_whole_run: false }
    }

    pub fn whole_run(effort: Effort, scenarios: Vec<Word>, random: Random) -> Self {
        Self { effort, scenarios, random, is_whole_run: true }
    }

    fn open(&mut self, executor: &mut Executor) -> Result<(), Stop> {
        let count = self.effort.first_walks.min(executor.remaining() / FIRST_SHARE);
        let (mut opening, mut done, mut first) = (Opening::new(executor), 0, Vec::new());
        while done < count {
            // Small batches at first, since each teaches the next.
            let size = done.max(FIRST_BATCH).min(count - done);
            let walks: Vec<Word> = (0..size).map(|_| opening.walk(&mut self.random)).collect();
            executor.observe(&walks)?.iter().for_each(|case| opening.learn(case));
            first.extend(walks.into_iter().take(RECHECKED - first.len()));
            done += size;
        }
        if executor.has_views() == Some(true) || self.is_whole_run {
            executor.observe(&first)?;
        }
        Ok(())
    }

    fn go_on(&mut self, executor: &mut Executor) -> Result<(), Stop> {
        let Self { effort, scenarios, random, .. } = self;
        let actions = executor.action_count();
        let count = effort.round * (FEWEST_ROUNDS + actions / ACTIONS_PER_ROUND);
        executor.announce("hunting", count);
        executor.execute(scenarios)?;
        executor.execute(&Vec::from_iter(Symbol::all(actions).map(|symbol| vec![symbol])))?;
        let walks = varied_walks(executor, scenarios, count, random);
        executor.execute(&walks)?;
        let last = last_walks(executor, effort, None, scenarios, random);
        executor.execute(&last).map(drop)
    }
}

impl Explorer for RandomSearch {
    fn explore(&mut self, executor: &mut Executor, _: f64) -> Result<Proposal, Stop> {
        executor.announce("hunting", 0);
        let hunted = self.open(executor);
        let hunted =
            hunted.and_then(|()| if self.is_whole_run { self.go_on(executor) } else { Ok(()) });
        Ok(Proposal {
            findings: Findings::Hunted { is_finished: finished(hunted)? },
            hold_out_plan: None,
        })
    }
}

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
pub(super) fn long_walks(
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
pub(super) fn last_walks(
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
