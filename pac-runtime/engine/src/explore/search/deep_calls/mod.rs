//! Tries the calls that lie deep in a workflow in other ways than the shortest.
//!
//! The shortest way to close a claim drafts it for one cent, and takes no step that it can do without. A random walk that
//! drafts a large claim, or has it sent back once, seldom gets to its end. So the shortest way is changed a little at a
//! time, while the rest of it keeps the steps connected: [`arguments`] changes its values, [`steps`] adds calls, and
//! [`limits`] finds the amounts at which its last call starts to fail.

mod arguments;
mod limits;
mod steps;

use crate::collections::{CollectVec, Order};
use crate::data::{Datum, Shape, Walk};
use crate::exec::{Executor, Stop};
use crate::explore::effort::Effort;
use crate::explore::shrink::shorten_way;
use crate::explore::walk::{Drawn, WalkGenerator};
use crate::model::Outcome;
use crate::system::Wants;
use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::rc::Rc;

/// Random walks often take a shorter way, with all sorts of arguments.
const STEPS: RangeInclusive<usize> = 3..=24;
/// A longer sequence is not shortened to a way.
const LONGEST_SEEN: usize = 120;
/// How many executions may go into shortening a way, for each of its steps.
const TRIES_FOR_A_STEP: usize = 6;
const MOST_KEPT: usize = 72;
const MOST_LIMITS: usize = 16;

/// The changes to one way, under way.
struct Variations<'v, 'o> {
    executor: &'v mut Executor<'o>,
    generator: &'v WalkGenerator<Drawn>,
    shape: Rc<Shape>,
    /// The current stage tries nothing further once the run has had this many executions.
    limit: usize,
}

/// Runs about `most` sequences with other arguments, as many with more steps, and as many in search of limits, those of the deepest calls first. It
/// gives a few for each call that show what its arguments, and the other calls, do to it.
pub fn vary_deep_calls(
    executor: &mut Executor,
    generator: &WalkGenerator<Drawn>,
    effort: Effort,
    most: usize,
) -> Result<Vec<Walk>, Stop> {
    let Some(drawn) = executor.drawn.as_ref().filter(|_| executor.form().answers_prefixes()) else {
        return Ok(Vec::new());
    };
    let (rare_calls, end) = (drawn.rare_calls.clone(), executor.statistics.executions + most);
    // The tree has lost these if the model's actions were chosen anew.
    executor.run_drawn(&rare_calls, Wants::REPLIES)?;
    let shape = Rc::clone(generator.shape());
    let (mut variations, mut kept) =
        (Variations { executor, generator, shape, limit: end }, Vec::new());
    let ways = variations.shortest_ways()?;
    variations.limit = variations.executor.statistics.executions + most;
    for way in &ways {
        let mut own = variations.with_other_arguments(way)?;
        own.splice(..0, variations.twice(way)?);
        kept.push(own);
    }
    variations.limit = variations.executor.statistics.executions + most;
    for (way, kept) in ways.iter().zip(&mut kept) {
        let is_rare = rare_calls.iter().any(|it| last_kind(it) == last_kind(way));
        let mut own = if is_rare && !variations.is_spent() {
            variations.with_more_steps(way, &ways, effort)?
        } else {
            Vec::new()
        };
        if effort.completes_ways {
            own.extend(variations.with_enabling_steps(way)?);
        }
        *kept = in_turn(vec![own, std::mem::take(kept)]);
    }
    variations.limit = variations.executor.statistics.executions + most;
    let mut limits = Vec::new();
    for way in ways.iter().filter(|_| effort.completes_ways) {
        limits.push(variations.exact_limits(way)?);
    }
    let fits = |walk: &Walk| walk.len() <= variations.executor.max_len();
    let limits = in_turn(limits).into_iter().take(MOST_LIMITS).flatten().filter(fits);
    Ok(in_turn(kept).into_iter().filter(fits).take(MOST_KEPT).chain(limits).collect_vec())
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
    /// The way to each deep call's success, the longest first. Each is the shortest that the run has seen, less the
    /// steps that it can do without.
    fn shortest_ways(&mut self) -> Result<Vec<Walk>, Stop> {
        let mut ways = Vec::new();
        for (outcome, word) in self.executor.shortest_ways(LONGEST_SEEN) {
            if outcome == Outcome::Ok && word.len() >= *STEPS.start() {
                let way = self.executor.data(&word);
                let succeeds =
                    |walk| Ok::<_, Stop>(!self.is_spent() && self.successes(&[walk])?[0]);
                ways.push(shorten_way(&way, TRIES_FOR_A_STEP * way.len(), succeeds)?);
            }
        }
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
