//! The order in which a model is tested: the systematic questions, then random draws, then the deep checks.

use super::check::ConformanceCheck;
use super::deep::{self, DeepChecks};
use super::distant_pairs::DistantPairs;
use super::questions::{self, QuestionLimits, Questions, Task};
use super::similar_states::SimilarStates;
use super::tours::{Guide, Pairs, Tours};
use super::trap::{TrapTests, WideModel};
use crate::collections::CollectVec;
use crate::exec::{Executor, Stop};
use crate::explore::effort::Effort;
use crate::explore::explorer::finished;
use crate::explore::findings::{Depth, Stage};
use crate::explore::learn::model_walks::Walks;
use crate::explore::learn::wide::weight;
use crate::infer::Inferred;
use crate::model::{StateId, Word};
use crate::random::Random;

/// A model that is to be tested.
pub struct Hypothesis<'m> {
    pub model: &'m Inferred,
    /// L# settled every transition, so a surprise can be traced to its cause.
    pub is_separated: bool,
    /// The state that fatal steps were presumed to enter, if the machine is wide.
    pub trap: Option<StateId>,
    /// The random draws that it must get right.
    pub draws: usize,
    /// The executions that are kept back for its hold-out.
    pub held_back: usize,
}

/// Tests one model after another. States keep their numbers, so it asks each model only what the
/// earlier ones left open.
pub struct EquivalenceOracle {
    pub effort: Effort,
    pub random: Random,
    /// How far the deep checks of the latest model went.
    pub depth: Depth,
    questions: Questions,
    tours: Tours,
    trap_tests: TrapTests,
    similar_states: SimilarStates,
}

impl EquivalenceOracle {
    pub fn new(effort: Effort, random: Random) -> Self {
        let (depth, questions, tours, trap_tests, similar_states) = Default::default();
        Self { effort, random, depth, questions, tours, trap_tests, similar_states }
    }

    /// False if there was a surprise, which is then in the tree. It moves `stage` on as the model
    /// passes each part, so that `stage` is right even if the budget runs out.
    pub fn test(
        &mut self,
        executor: &mut Executor,
        hypothesis: Hypothesis,
        stage: &mut Stage,
    ) -> Result<bool, Stop> {
        let Hypothesis { model, is_separated, trap, draws, held_back } = hypothesis;
        let (machine, later) = (&model.machine, draws + held_back);
        let walks = &Walks::new(machine, executor.max_len());
        // When surprises can't be traced to their cause, they are cheaper to learn in bulk.
        let check = &mut ConformanceCheck::new(machine, self.effort.batch, is_separated);
        let wide = trap.filter(|_| is_separated).map(|trap| {
            let ways = model.nodes.iter().map(|&node| executor.tree.word(node)).collect_vec();
            WideModel { machine, trap, ways }
        });
        let wide = wide.as_ref();
        if wide.map_or(Ok(true), |wide| self.test_trap(executor, check, walks, wide, later))? {
            self.question(executor, check, model, walks, wide, later)?;
        }
        if check.is_surprised() {
            return Ok(false);
        }
        *stage = Stage::Closed;
        // This finds more for its cost than draws do, so it comes first. But only the draws are owed.
        if let Some(wide) = wide.filter(|_| self.effort.tries_triples()) {
            let spare = executor.remaining().saturating_sub(later) / 2;
            let executions = deep::affordable(executor, machine).min(spare);
            if !self.similar_states.check(executor, check, wide, executions)? {
                return Ok(false);
            }
        }
        executor.announce("checking the model on random sequences", later);
        let mut drawn = std::iter::repeat_with(|| walks.draw(&mut self.random)).take(draws);
        check.all(executor, &mut drawn)?;
        if check.is_surprised() {
            return Ok(false);
        }
        *stage = Stage::Settled;
        // The deep checks are owed only as far as the budget goes.
        let Self { effort, random, depth, .. } = self;
        let has_trap = wide.is_some();
        let mut deep = DeepChecks { machine, walks, has_trap, effort, check, random, depth };
        let is_whole = finished(deep.run(executor))?;
        depth.is_cut |= !is_whole;
        Ok(!check.is_surprised())
    }

    /// Tests the steps that were presumed to enter the trap. That is dear, and a new state may take
    /// new probes, so the cheap ways to find one come first. False if there was a surprise.
    fn test_trap(
        &mut self,
        executor: &mut Executor,
        check: &mut ConformanceCheck,
        walks: &Walks,
        wide: &WideModel,
        later: usize,
    ) -> Result<bool, Stop> {
        let (Self { trap_tests, random, .. }, machine) = (self, wide.machine);
        let suspects = trap_tests.suspects(wide);
        if !trap_tests.run(executor, check, wide, suspects)? {
            return Ok(false);
        }
        let pairs = DistantPairs::new(machine, walks, &machine.live_steps(), random.fork());
        if !check.all(executor, &mut pairs.take(weight(machine) / 3))? {
            return Ok(false);
        }
        let tests = trap_tests.due(wide, &executor.tree, random);
        executor.announce(
            "trying each action in each known state",
            later + tests.len() * executor.action_count(),
        );
        trap_tests.run(executor, check, wide, tests)
    }

    /// Asks the pairs of actions from each state, and repeats each loop. `later` is the number of
    /// executions that will follow, for the progress line.
    fn question(
        &mut self,
        executor: &mut Executor,
        check: &mut ConformanceCheck,
        model: &Inferred,
        walks: &Walks,
        wide: Option<&WideModel>,
        later: usize,
    ) -> Result<(), Stop> {
        let nearer =
            executor.options.max_len.map(|_| questions::by_shortest_ways(executor, check, model));
        let nearer = nearer.transpose()?;
        let model = nearer.as_ref().unwrap_or(model);
        let Self { effort, random, tours, questions, .. } = self;
        // Under `max_len` a tour may be cut before a pair that a sequence of its own would reach.
        let is_toured = executor.form().answers_prefixes()
            && !(effort.is_exhaustive && executor.options.max_len.is_some());
        let (jobs, actions) = (questions.jobs(model, effort, is_toured), executor.action_count());
        executor.announce(
            "trying each action in each known state",
            later + jobs.iter().map(|job| job.size(actions)).sum::<usize>(),
        );
        if wide.is_some() || is_toured && effort.tries_pairs {
            let pairs = match wide {
                Some(_) => Pairs::Live,
                None if effort.is_exhaustive => Pairs::All,
                None => Pairs::Frugal,
            };
            let mut guide = Guide::new(&model.machine, walks, executor.max_len(), pairs);
            tours.stock(&guide, random);
            // A tour has many steps, and after a surprise they must all be planned again.
            let at_once = effort.batch.div_ceil(8).max(8);
            loop {
                let batch: Vec<Word> = std::iter::from_fn(|| tours.next(&mut guide, random))
                    .take(at_once)
                    .collect_vec();
                if batch.is_empty() && !tours.reopen(&mut guide, &executor.tree) {
                    break;
                }
                let goes_on = check.all(executor, &mut batch.into_iter());
                tours.conclude(!matches!(goes_on, Ok(true)));
                if !goes_on? {
                    return Ok(());
                }
            }
        }
        let limits = QuestionLimits::new(&model.machine, effort.repeats, executor.max_len());
        let mut waiting: Vec<Word> = Vec::new();
        let mut tasks: Vec<Task> = Vec::new();
        for (place, job) in jobs.iter().enumerate() {
            waiting.extend(job.questions(model, walks, executor, limits, random));
            tasks.push(job.task);
            if waiting.len() < effort.batch && place + 1 < jobs.len() {
                continue;
            }
            if !check.all(executor, &mut waiting.drain(..))? {
                return Ok(());
            }
            tasks.drain(..).for_each(|task| questions.finish(task));
        }
        Ok(())
    }
}
