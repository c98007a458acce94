//! The checks that go beyond closing, in the order of their cost.

use super::check::Check;
use super::trap::Site;
use super::{cycles, moving_walks, triples};
use crate::exec::{Executor, Stop};
use crate::explore::learn::mealy::{Depth, MealyLearner, weight};
use crate::explore::learn::model_walks::Walks;
use crate::explore::{finished, walk};
use crate::model::Machine;

/// For each live transition of a machine with a trap.
const JOURNEYS: usize = 4;
/// Deeper checks may take a wide machine up to this many executions for each transition, and some more.
const WIDE_EXECUTIONS: (usize, usize) = (10, 15_000);
/// For each live transition: the hold-out's cases.
const HELD_BACK: usize = 2;

fn affordable(executor: &Executor, machine: &Machine) -> usize {
    if super::trap::live_transitions(machine).is_none() {
        return usize::MAX;
    }
    let transitions = machine.state_count() * machine.action_count();
    let spent = executor.statistics.executions + HELD_BACK * weight(machine);
    (WIDE_EXECUTIONS.0 * transitions + WIDE_EXECUTIONS.1).saturating_sub(spent)
}

impl MealyLearner {
    /// It finds more for its cost than draws do, so it comes before them. False if there was a surprise.
    pub(in crate::explore::learn) fn tell_lookalikes_apart(
        &mut self,
        executor: &mut Executor,
        check: &mut Check,
        site: Option<&Site>,
        later: usize,
    ) -> Result<bool, Stop> {
        let Some(site) = site.filter(|_| self.effort.tries_triples) else { return Ok(true) };
        // The draws are owed, and this is not.
        let spare = executor.remaining().saturating_sub(later) / 2;
        self.lookalikes.check(executor, check, site, affordable(executor, site.machine).min(spare))
    }

    /// Looks for states that take several particular steps, or very many, to show.
    pub(in crate::explore::learn) fn deepen(
        &mut self,
        executor: &mut Executor,
        check: &mut Check,
        walks: &Walks,
        site: Option<&Site>,
    ) -> Result<(), Stop> {
        let Self { effort, random, depth, .. } = self;
        let (machine, max_len) = (check.machine(), executor.max_len());
        if effort.long_walks == 0 {
            return Ok(());
        }
        *depth = Depth::default();
        executor.announce("hunting", 0);
        let long = walk::long_walks(executor, Some(machine), effort.long_walks, random);
        let longest = long.iter().map(Vec::len).max().unwrap_or(0);
        if !check.all(executor, &mut long.into_iter())? {
            return Ok(());
        }
        depth.longest_walk = longest;
        if let Some(site) = site.filter(|_| effort.tries_triples) {
            let count = (JOURNEYS * weight(machine)).min(affordable(executor, machine) / 2);
            if !check.all(executor, &mut site.journeys(random).take(count))? {
                return Ok(());
            }
        } else if effort.tries_triples {
            let mut rambles =
                moving_walks::rambles(machine, walks, random).into_iter().map(|mut word| {
                    word.truncate(max_len);
                    word
                });
            if !check.all(executor, &mut rambles)? {
                return Ok(());
            }
        }
        if effort.tries_triples
            && let Some(mut triples) =
                triples::Triples::new(machine, executor, effort.triple_steps, random.fork())
            && triples.executions() <= affordable(executor, machine)
        {
            let mut pairs = triples.lone_pairs().into_iter().map(|mut word| {
                walks.pad(&mut word, random);
                word
            });
            if !check.all(executor, &mut pairs)? {
                return Ok(());
            }
            executor.announce("trying triples of actions", triples.executions());
            // Part of the budget stays for the cycles.
            let share = executor.remaining() - executor.remaining() / 4;
            let all = |executor: &mut Executor| check.all(executor, &mut triples).map(drop);
            let is_whole = finished(executor.spending(share, all))?;
            depth.is_cut = !is_whole;
            depth.triples = is_whole.then(|| triples.share_tried());
            if check.is_surprised() {
                return Ok(());
            }
        }
        if effort.tries_triples
            && !machine.form().answers_prefixes()
            && let Some(words) = triples::as_sequences(machine, max_len)
        {
            executor.announce("trying triples of actions", words.len());
            if !check.all(executor, &mut words.into_iter())? {
                return Ok(());
            }
            depth.triples = Some(1.0);
        }
        executor.announce("repeating short cycles", 0);
        let mut cycles = cycles::Cycles::new(machine, effort.cycle_steps, max_len, random.fork());
        check.all(executor, &mut cycles)?;
        depth.cycle_repeats = cycles.repeats_of_all();
        Ok(())
    }
}
