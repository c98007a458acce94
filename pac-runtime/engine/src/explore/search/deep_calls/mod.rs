//! Tries the calls that lie deep in a workflow in other ways than the shortest.
//!
//! The shortest way to close a claim drafts it for one cent, and takes no step that it can do without. A random walk that
//! drafts a large claim, or has it sent back once, seldom gets to its end. So the shortest way is changed a little at a
//! time, while the rest of it keeps the steps connected: [`arguments`] changes its values, and [`steps`] adds calls.

mod arguments;
mod steps;

use crate::collections::{CollectVec, Order};
use crate::data::{Datum, Shape, Walk};
use crate::exec::{Executor, Stop};
use crate::explore::effort::Effort;
use crate::explore::shrink::delete_steps;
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

/// The changes to one way, under way.
struct Variations<'v, 'o> {
    executor: &'v mut Executor<'o>,
    generator: &'v WalkGenerator<Drawn>,
    shape: Rc<Shape>,
    /// The current stage tries nothing further once the run has had this many executions.
    limit: usize,
}

/// Runs about `most` sequences with other arguments, and as many with more steps, those of the deepest calls first. It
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
    let most_steps = variations.executor.max_len();
    Ok(in_turn(kept).into_iter().filter(|it| it.len() <= most_steps).take(MOST_KEPT).collect_vec())
}

fn last_kind(way: &[Datum]) -> Option<usize> {
    way.last().map(Datum::index)
}

/// The first walk of each list, then the second of each, and so on.
fn in_turn(lists: Vec<Vec<Walk>>) -> Vec<Walk> {
    let mut ranked = lists.into_iter().flat_map(|it| it.into_iter().enumerate()).collect_vec();
    ranked.order_by_key(|it| it.0);
    ranked.into_iter().map(|it| it.1).collect_vec()
}

impl Variations<'_, '_> {
    /// The way to each deep call's success, the longest first. Each is the shortest that the run has seen, less the
    /// steps that it can do without.
    fn shortest_ways(&mut self) -> Result<Vec<Walk>, Stop> {
        let (mut ways, mut stop) = (Vec::new(), None);
        for (outcome, word) in self.executor.shortest_ways(LONGEST_SEEN) {
            if outcome != Outcome::Ok || word.len() < *STEPS.start() {
                continue;
            }
            let mut start = self.executor.data(&word);
            let last = start.split_off(word.len() - 1);
            let start = delete_steps(start, TRIES_FOR_A_STEP * word.len(), |start| {
                let walks =
                    (stop.is_none() && !self.is_spent()).then(|| [[start, &last].concat()])?;
                let successes = self.successes(&walks).map_err(|it| stop = Some(it)).ok()?;
                (successes == [true]).then(|| start.to_vec())
            });
            ways.push([start, last].concat());
        }
        ways.retain(|way| STEPS.contains(&way.len()));
        ways.order_by_key(|way| Reverse(way.len()));
        stop.map_or(Ok(ways), Err)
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

    /// Runs each walk, and says whether it gets to its last step and that is ok.
    fn successes(&mut self, walks: &[Walk]) -> Result<Vec<bool>, Stop> {
        let outcomes = self.outcomes(walks)?;
        Ok(walks
            .iter()
            .zip(outcomes)
            .map(|(walk, it)| it.get(walk.len() - 1) == Some(&true))
            .collect_vec())
    }

    /// Those of `walks` whose last step is ok.
    fn successful(&mut self, walks: Vec<Walk>) -> Result<Vec<Walk>, Stop> {
        let successes = self.successes(&walks)?;
        Ok(walks.into_iter().zip(successes).filter(|it| it.1).map(|it| it.0).collect_vec())
    }
}
