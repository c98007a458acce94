//! The checks that go beyond closing, in the order of their cost.

use super::check::Check;
use super::trap::Site;
use super::{Closer, Depth, cycles, rambles, triples};
use crate::explore::walks::Walks;
use crate::explore::{finished, hunt};
use crate::lab::{Halt, Lab};
use crate::model::Machine;

/// For each live transition of a machine with a trap.
const JOURNEYS: usize = 4;
/// Deeper checks may take a wide machine up to this many executions for each transition, and some more.
const WIDE_EXECUTIONS: (usize, usize) = (10, 15_000);
/// For each live transition: the hold-out's cases.
const HELD_BACK: usize = 2;

fn affordable(lab: &Lab, machine: &Machine) -> usize {
    if super::trap::live_transitions(machine).is_none() {
        return usize::MAX;
    }
    let transitions = machine.state_count() * machine.action_count();
    let spent = lab.tally.executions + HELD_BACK * super::weight(machine);
    (WIDE_EXECUTIONS.0 * transitions + WIDE_EXECUTIONS.1).saturating_sub(spent)
}

impl Closer {
    /// It finds more for its cost than draws do, so it comes before them. False if there was a surprise.
    pub(super) fn tell_lookalikes_apart(
        &mut self,
        lab: &mut Lab,
        check: &mut Check,
        site: Option<&Site>,
        later: usize,
    ) -> Result<bool, Halt> {
        let Some(site) = site.filter(|_| self.effort.tries_triples) else { return Ok(true) };
        // The draws are owed, and this is not.
        let spare = lab.remaining().saturating_sub(later) / 2;
        self.lookalikes.check(lab, check, site, affordable(lab, site.machine).min(spare))
    }

    /// Looks for states that take several particular steps, or very many, to show.
    pub(super) fn deepen(
        &mut self,
        lab: &mut Lab,
        check: &mut Check,
        walks: &Walks,
        site: Option<&Site>,
    ) -> Result<(), Halt> {
        let Self { effort, random, depth, .. } = self;
        let (machine, max_len) = (check.machine(), lab.max_len());
        if effort.long_walks == 0 {
            return Ok(());
        }
        *depth = Depth::default();
        lab.announce("hunting", 0);
        let long = hunt::long_walks(lab, Some(machine), effort.long_walks, random);
        let longest = long.iter().map(Vec::len).max().unwrap_or(0);
        if !check.all(lab, &mut long.into_iter())? {
            return Ok(());
        }
        depth.longest_walk = longest;
        if let Some(site) = site.filter(|_| effort.tries_triples) {
            let count = (JOURNEYS * super::weight(machine)).min(affordable(lab, machine) / 2);
            if !check.all(lab, &mut site.journeys(random).take(count))? {
                return Ok(());
            }
        } else if effort.tries_triples {
            let mut rambles =
                rambles::rambles(machine, walks, random).into_iter().map(|mut word| {
                    word.truncate(max_len);
                    word
                });
            if !check.all(lab, &mut rambles)? {
                return Ok(());
            }
        }
        if effort.tries_triples
            && let Some(mut triples) =
                triples::Triples::new(machine, lab, effort.triple_steps, random.fork())
            && triples.executions() <= affordable(lab, machine)
        {
            let mut pairs = triples.lone_pairs().into_iter().map(|mut word| {
                walks.pad(&mut word, random);
                word
            });
            if !check.all(lab, &mut pairs)? {
                return Ok(());
            }
            lab.announce("trying triples of actions", triples.executions());
            // Part of the budget stays for the cycles.
            let share = lab.remaining() - lab.remaining() / 4;
            let all = |lab: &mut Lab| check.all(lab, &mut triples).map(drop);
            let is_whole = finished(lab.spending(share, all))?;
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
            lab.announce("trying triples of actions", words.len());
            if !check.all(lab, &mut words.into_iter())? {
                return Ok(());
            }
            depth.triples = Some(1.0);
        }
        lab.announce("repeating short cycles", 0);
        let mut cycles = cycles::Cycles::new(machine, effort.cycle_steps, max_len, random.fork());
        check.all(lab, &mut cycles)?;
        depth.cycle_repeats = cycles.repeats_of_all();
        Ok(())
    }
}
