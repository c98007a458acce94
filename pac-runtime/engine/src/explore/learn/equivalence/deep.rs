//! The checks that go beyond closing. They look for states that take several particular steps, or
//! very many, to show.

use super::after_loops::after_loops;
use super::check::ConformanceCheck;
use super::cycles::Cycles;
use super::distant_pairs::DistantPairs;
use super::moving_walks::moving_walks;
use super::triples::{self, Triples};
use crate::exec::{Executor, Stop};
use crate::explore::effort::Effort;
use crate::explore::explorer::finished;
use crate::explore::findings::Depth;
use crate::explore::learn::model_walks::Walks;
use crate::explore::learn::wide::{live_transitions, weight};
use crate::explore::walk::WalkGenerator;
use crate::model::{Machine, Word};
use crate::random::Random;

/// Distant pairs may add this share to the steps so far.
const DISTANT_SHARE: usize = 8;
/// With no trap, distant pairs are tried only if at most this many transitions change the state.
const MOST_MOVES: usize = 500;
/// Deeper checks may take a wide machine up to this many executions for each transition, and some more.
const WIDE_EXECUTIONS: (usize, usize) = (10, 15_000);
/// However much the owed checks took, the others may add this share to the executions so far.
const LEAST_SHARE: usize = 32;
/// The hold-out takes this many cases for each live transition.
const HELD_BACK: usize = 2;

/// The executions that checks which are not owed may still take.
pub fn affordable(executor: &Executor, machine: &Machine) -> usize {
    if live_transitions(machine).is_none() {
        return usize::MAX;
    }
    let transitions = machine.state_count() * machine.action_count();
    let spent = executor.statistics.executions + HELD_BACK * weight(machine);
    let left = (WIDE_EXECUTIONS.0 * transitions + WIDE_EXECUTIONS.1).saturating_sub(spent);
    left.max(spent / LEAST_SHARE)
}

/// The deep checks of one model.
pub struct DeepChecks<'c, 'm> {
    pub machine: &'m Machine,
    pub walks: &'m Walks,
    /// The machine is wide, and its fatal steps were presumed to enter one trap.
    pub has_trap: bool,
    pub effort: &'c Effort,
    pub check: &'c mut ConformanceCheck<'m>,
    pub random: &'c mut Random,
    /// How far the checks have got.
    pub depth: &'c mut Depth,
}

impl DeepChecks<'_, '_> {
    /// Runs the checks in the order of their cost, until one brings a surprise.
    pub fn run(&mut self, executor: &mut Executor) -> Result<(), Stop> {
        let Self { machine, effort, .. } = *self;
        if effort.long_walks == 0 {
            return Ok(());
        }
        *self.depth = Depth::default();
        executor.announce("looking for faults", 0);
        let long = WalkGenerator::listed(executor).long_walks_along(
            machine,
            effort.long_walks,
            self.random,
        );
        let longest = long.iter().map(Vec::len).max().unwrap_or(0);
        if !self.check.all(executor, &mut long.into_iter())? {
            return Ok(());
        }
        self.depth.longest_walk = longest;
        if effort.tries_triples() && !(self.try_paths(executor)? && self.try_triples(executor)?) {
            return Ok(());
        }
        executor.announce("repeating short cycles", 0);
        let mut cycles =
            Cycles::new(machine, effort.cycle_steps, executor.max_len(), self.random.fork());
        self.check.all(executor, &mut cycles)?;
        self.depth.cycle_repeats = cycles.repeats_of_all();
        Ok(())
    }

    /// Tries walks of which every step moves, exits after all loops, and distant pairs. False if there was a surprise.
    fn try_paths(&mut self, executor: &mut Executor) -> Result<bool, Stop> {
        let (Self { machine, walks, has_trap, check, random, .. }, max_len) =
            (self, executor.max_len());
        let cut = |mut word: Word| {
            word.truncate(max_len);
            word
        };
        let mut actions = machine.live_steps();
        if !*has_trap {
            let moving = moving_walks(machine, walks, random);
            if !check.all(executor, &mut moving.into_iter().map(cut))? {
                return Ok(false);
            }
            for (state, actions) in machine.states().zip(&mut actions) {
                actions.retain(|&symbol| machine.step(state, symbol).target != state);
            }
            let moves: usize = actions.iter().map(Vec::len).sum();
            // Where only the end of a sequence is answered, each pair would take an execution.
            if moves > MOST_MOVES || !machine.form().answers_prefixes() {
                return Ok(true);
            }
            let exits = after_loops(machine, walks, &actions);
            if !check.all(executor, &mut exits.into_iter().map(cut))? {
                return Ok(false);
            }
        }
        let mut pairs = DistantPairs::new(machine, walks, &actions, random.fork());
        pairs.strike_known(&executor.tree);
        let mut left = executor.statistics.steps / DISTANT_SHARE;
        let fits = |word: &Word| left.checked_sub(word.len()).map(|rest| left = rest).is_some();
        check.all(executor, &mut pairs.map(cut).take_while(fits))
    }

    /// Tries the triples of actions, if they are affordable. False if there was a surprise.
    fn try_triples(&mut self, executor: &mut Executor) -> Result<bool, Stop> {
        let Self { machine, walks, effort, check, random, depth, .. } = self;
        if !machine.form().answers_prefixes() {
            let Some(words) = triples::as_sequences(machine, executor.max_len()) else {
                return Ok(true);
            };
            executor.announce("trying triples of actions", words.len());
            let goes_on = check.all(executor, &mut words.into_iter())?;
            depth.triples = goes_on.then_some(1.0);
            return Ok(goes_on);
        }
        let triples = Triples::new(machine, executor, effort.triple_steps, random.fork());
        let Some(mut triples) =
            triples.filter(|it| it.executions() <= affordable(executor, machine))
        else {
            return Ok(true);
        };
        let mut pairs = triples.lone_pairs().into_iter().map(|mut word| {
            walks.pad(&mut word, random);
            word
        });
        if !check.all(executor, &mut pairs)? {
            return Ok(false);
        }
        executor.announce("trying triples of actions", triples.executions());
        // Part of the budget stays for the cycles.
        let share = executor.remaining() - executor.remaining() / 4;
        let all = |executor: &mut Executor| check.all(executor, &mut triples).map(drop);
        let is_whole = finished(executor.spending(share, all))?;
        depth.is_cut = !is_whole;
        depth.triples = is_whole.then(|| triples.share_tried());
        Ok(!check.is_surprised())
    }
}
