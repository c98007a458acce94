//! Searches for faults with random walks, which find most shallow bugs sooner than learning does.

use super::opening::Opening;
use crate::collections::CollectVec;
use crate::exec::{Executor, Stop};
use crate::explore::effort::Effort;
use crate::explore::explorer::{Explorer, Proposal, finished};
use crate::explore::findings::Findings;
use crate::explore::walk::WalkGenerator;
use crate::model::{Symbol, Word};
use crate::random::Random;
use crate::system::Wants;

/// The first walks take at most this part of the budget.
const FIRST_SHARE: usize = 16;
/// This many of them are run again, to see that replies and views stay the same.
const RECHECKED: usize = 8;
const FIRST_BATCH: usize = 4;
/// Under `claim = faults` there are this many rounds of walks, and one more for every few actions.
const FEWEST_ROUNDS: usize = 8;
const ACTIONS_PER_ROUND: usize = 8;

/// Runs random walks over the listed actions. That is the whole of `claim = faults`, and the first
/// phase under the other claims.
pub struct RandomSearch {
    effort: Effort,
    scenarios: Vec<Word>,
    random: Random,
    is_whole_run: bool,
}

impl RandomSearch {
    /// A search that runs only the first walks.
    pub fn opening(effort: Effort, random: Random) -> Self {
        Self { effort, scenarios: Vec::new(), random, is_whole_run: false }
    }

    /// A search that goes on to thousands of walks, which start from `scenarios` too.
    pub fn whole_run(effort: Effort, scenarios: Vec<Word>, random: Random) -> Self {
        Self { effort, scenarios, random, is_whole_run: true }
    }

    fn open(&mut self, executor: &mut Executor) -> Result<(), Stop> {
        let count = self.effort.first_walks.min(executor.remaining() / FIRST_SHARE);
        let (mut opening, mut done, mut first) = (Opening::new(executor), 0, Vec::new());
        while done < count {
            // Small batches at first, since each teaches the next.
            let size = done.max(FIRST_BATCH).min(count - done);
            let walks: Vec<Word> = (0..size).map(|_| opening.walk(&mut self.random)).collect_vec();
            executor.run(&walks, Wants::VIEWS)?.iter().for_each(|case| opening.learn(case));
            first.extend(walks.into_iter().take(RECHECKED - first.len()));
            done += size;
        }
        if executor.has_views() == Some(true) || self.is_whole_run {
            executor.run(&first, Wants::VIEWS)?;
        }
        Ok(())
    }

    fn go_on(&mut self, executor: &mut Executor) -> Result<(), Stop> {
        let Self { effort, scenarios, random, .. } = self;
        let actions = executor.action_count();
        let count = effort.round * (FEWEST_ROUNDS + actions / ACTIONS_PER_ROUND);
        executor.announce("looking for faults", count);
        executor.execute(scenarios)?;
        executor.execute(&Symbol::all(actions).map(|symbol| vec![symbol]).collect_vec())?;
        let generator = WalkGenerator::listed(executor);
        let mut walks = (0..count).map(|_| generator.walk(scenarios, random)).collect_vec();
        walks.extend(generator.long_walks(2 * effort.long_walks, random));
        walks.extend(generator.repeated_cycles(scenarios, effort.cycle_steps, random));
        executor.execute(&walks).map(drop)
    }
}

impl Explorer for RandomSearch {
    fn explore(&mut self, executor: &mut Executor, _: f64) -> Result<Proposal, Stop> {
        executor.announce("looking for faults", 0);
        let hunted = self.open(executor);
        let hunted =
            hunted.and_then(|()| if self.is_whole_run { self.go_on(executor) } else { Ok(()) });
        Ok(Proposal {
            findings: Findings::Hunted { is_finished: finished(hunted)? },
            hold_out_plan: None,
        })
    }
}
