//! Tries the calls that lie deep in a workflow in other ways than the shortest.
//!
//! The shortest way to close a claim drafts it for one cent, and takes no step that it can do without. A random walk that
//! drafts a large claim, or has it sent back once, seldom gets to its end. So the shortest way is changed a little at a
//! time, while the rest of it keeps the steps connected: [`arguments`] changes its values, [`steps`] adds calls,
//! [`rounds`] repeats it, and [`limits`] finds the amounts at which its last call starts to fail.

mod arguments;
mod limits;
mod rounds;
mod steps;

use crate::collections::{CollectVec, Order, SortedSet};
use crate::data::{Datum, Shape, Walk};
use crate::exec::{Executor, Stop};
use crate::explore::effort::Effort;
use crate::explore::shrink::shorten_way;
use crate::explore::walk::{Drawn, WalkGenerator};
use crate::model::Outcome;
use crate::system::Wants;
use rounds::Capped;
use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::rc::Rc;
use steps::inserting;

/// Random walks often take a shorter way, with all sorts of arguments.
const STEPS: RangeInclusive<usize> = 3..=24;
/// A longer sequence is not shortened to a way.
const LONGEST_SEEN: usize = 120;
/// How many executions may go into shortening a way, for each of its steps.
const TRIES_FOR_A_STEP: usize = 6;
const MOST_KEPT: usize = 72;
const MOST_LIMITS: usize = 24;

/// The changes to one way, under way.
struct Variations<'v, 'o> {
    executor: &'v mut Executor<'o>,
    generator: &'v WalkGenerator<Drawn>,
    shape: Rc<Shape>,
    /// The current stage tries nothing further once the run has had this many executions.
    limit: usize,
    /// The rounds so far whose last step was refused.
    capped: Vec<Capped>,
}

/// Varies the way to each deep call that has not been varied yet, the deepest first. It keeps a few sequences for each
/// call, for a snapshot, that show what its arguments and the other calls do to it.
pub fn vary_deep_calls(executor: &mut Executor, effort: Effort) -> Result<(), Stop> {
    let (Some(generator), Some(drawn), true) =
        (WalkGenerator::drawn(executor), &executor.drawn, executor.form().answers_prefixes())
    else {
        return Ok(());
    };
    let (rare_calls, shape) = (drawn.rare_calls.clone(), Rc::clone(generator.shape()));
    let varied = drawn.varied_calls.iter().map(|it| last_kind(it)).collect();
    let kept = executor.beside_budget(|executor| {
        Variations { executor, generator: &generator, shape, limit: 0, capped: Vec::new() }.run(
            effort,
            &rare_calls,
            &varied,
        )
    })?;
    if let Some(drawn) = &mut executor.drawn {
        drawn.varied_calls.extend(kept);
    }
    Ok(())
}

fn last_kind(way: &[Datum]) -> Option<usize> {
    way.last().map(Datum::index)
}

/// Whether `walk`, whose steps had these `outcomes`, got to its last step and that was ok.
fn ends_well(walk: &[Datum], outcomes: &[bool]) -> bool {
    outcomes.get(walk.len() - 1) == Some(&true)
}

/// The first item of each list, then the second of each, and so on.
fn in_turn<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let mut ranked = lists.into_iter().flat_map(|it| it.into_iter().enumerate()).collect_vec();
    ranked.order_by_key(|it| it.0);
    ranked.into_iter().map(|it| it.1).collect_vec()
}

impl Variations<'_, '_> {
    /// The stages, in their order. The ways to the kinds that are `varied` are left as they are.
    fn run(
        &mut self,
        effort: Effort,
        rare_calls: &[Walk],
        varied: &SortedSet<Option<usize>>,
    ) -> Result<Vec<Walk>, Stop> {
        self.begin_stage(effort);
        // The tree has lost these if the model's actions were chosen anew.
        self.executor.run_drawn(rare_calls, Wants::REPLIES)?;
        let all = self.shortest_ways()?;
        let ways = all.iter().filter(|it| !varied.contains(&last_kind(it))).collect_vec();
        let (mut kept, mut limits) = (Vec::new(), Vec::new());
        self.begin_stage(effort);
        for way in &ways {
            let mut own = self.with_other_arguments(way)?;
            own.splice(..0, self.twice(way)?);
            kept.push(own);
        }
        self.begin_stage(effort);
        let mut plain_ways = Vec::new();
        for way in &ways {
            plain_ways.push(match effort.completes_ways {
                true => self.with_plain_amounts(way)?,
                false => (*way).clone(),
            });
        }
        for ((way, plain), kept) in ways.iter().zip(&plain_ways).zip(&mut kept) {
            let is_rare = rare_calls.iter().any(|it| last_kind(it) == last_kind(way));
            let mut own = match is_rare && !self.is_spent() {
                true => self.with_more_steps([way, plain], &all, effort)?,
                false => Vec::new(),
            };
            if effort.completes_ways {
                own.extend(self.with_enabling_steps(way)?);
            }
            *kept = in_turn(vec![own, std::mem::take(kept)]);
        }
        self.begin_stage(effort);
        for way in plain_ways.iter().filter(|_| effort.completes_ways) {
            limits.push(self.exact_limits(way)?);
        }
        limits.push(self.limits_of_caps()?);
        let fits = |walk: &Walk| walk.len() <= self.executor.max_len();
        let limits = in_turn(limits).into_iter().take(MOST_LIMITS).flatten().filter(fits);
        Ok(in_turn(kept).into_iter().filter(fits).take(MOST_KEPT).chain(limits).collect_vec())
    }

    fn begin_stage(&mut self, effort: Effort) {
        self.limit = self.executor.statistics.executions + effort.deep_walks;
    }

    /// Tries each of the `unreached` kinds after each of `ways`, and adds the new ways that this gives.
    fn extend(&mut self, ways: &mut Vec<Walk>, mut unreached: Vec<usize>) -> Result<(), Stop> {
        let mut next = 0;
        while let Some(way) = ways.get(next).filter(|_| !self.is_spent()).cloned() {
            let actions = unreached.iter().flat_map(|&kind| self.actions_beside(&way, kind, 1));
            let walks = actions.map(|it| inserting(&way, way.len(), &it)).collect_vec();
            for walk in self.successful(walks)? {
                if let Some(nth) = unreached.iter().position(|&it| Some(it) == last_kind(&walk)) {
                    unreached.remove(nth);
                    ways.push(walk);
                }
            }
            next += 1;
        }
        Ok(())
    }

    /// The way to each deep call's success, the longest first. Each is the shortest that the run has seen, less the
    /// steps that it can do without.
    fn shortest_ways(&mut self) -> Result<Vec<Walk>, Stop> {
        let (mut ways, mut unreached) =
            (Vec::new(), (0..self.generator.kind_count()).collect_vec());
        for (outcome, word) in self.executor.shortest_ways(LONGEST_SEEN) {
            let way = self.executor.data(&word);
            unreached.retain(|&it| outcome != Outcome::Ok || Some(it) != last_kind(&way));
            if outcome == Outcome::Ok && way.len() >= *STEPS.start() {
                let succeeds =
                    |walk| Ok::<_, Stop>(!self.is_spent() && self.successes(&[walk])?[0]);
                ways.push(shorten_way(&way, TRIES_FOR_A_STEP * way.len(), succeeds)?);
            }
        }
        self.extend(&mut ways, unreached)?;
        ways.retain(|way| STEPS.contains(&way.len()));
        ways.order_by_key(|way| Reverse(way.len()));
        ways.into_iter().map(|way| self.with_plain_names(way)).collect()
    }

    fn is_spent(&self) -> bool {
        self.executor.statistics.executions >= self.limit
    }

    /// Runs each walk, and says of each of its steps whether that was ok. The list ends where the sequence does.
    fn outcomes(&mut self, walks: &[Walk]) -> Result<Vec<Vec<bool>>, Stop> {
        let most = self.executor.max_len();
        let walks = walks.iter().map(|it| it[..it.len().min(most)].to_vec()).collect_vec();
        let cases = self.executor.run_drawn(&walks, Wants::REPLIES)?;
        Ok(cases
            .iter()
            .map(|case| case.answer.iter().map(|it| it.is_ok()).collect_vec())
            .collect_vec())
    }

    /// Runs each walk, and says whether it [`ends_well`].
    fn successes(&mut self, walks: &[Walk]) -> Result<Vec<bool>, Stop> {
        let outcomes = self.outcomes(walks)?;
        Ok(walks.iter().zip(outcomes).map(|(walk, it)| ends_well(walk, &it)).collect_vec())
    }

    /// Those of `walks` whose last step is ok.
    fn successful(&mut self, walks: Vec<Walk>) -> Result<Vec<Walk>, Stop> {
        let successes = self.successes(&walks)?;
        Ok(walks.into_iter().zip(successes).filter(|it| it.1).map(|it| it.0).collect_vec())
    }
}
