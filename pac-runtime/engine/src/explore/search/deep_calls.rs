//! Tries the calls that lie deep in a workflow with other arguments on the way to them.
//!
//! The shortest way to close a claim drafts it for one cent, and a random walk that drafts a large one seldom gets to
//! its end. So each argument of that way is changed in turn, while the others keep the steps connected.

use crate::collections::{CollectVec, Order};
use crate::data::{Datum, Shape, Slot, Walk};
use crate::exec::{Executor, Stop};
use crate::model::Outcome;
use crate::system::Wants;
use std::cmp::Reverse;
use std::ops::RangeInclusive;
use std::rc::Rc;

/// Random walks often take a shorter way, with all sorts of arguments.
const STEPS: RangeInclusive<usize> = 3..=24;
const MOST_KEPT: usize = 48;

/// Arguments that are changed together, each by its step and its place in that action.
type Arguments = Vec<(usize, Slot)>;

/// Runs about `most` sequences, the deepest first. It gives a few for each argument that show what it does.
pub fn vary_deep_calls(executor: &mut Executor, most: usize) -> Result<Vec<Walk>, Stop> {
    let Some(drawn) = executor.drawn.as_ref().filter(|_| executor.form().answers_prefixes()) else {
        return Ok(Vec::new());
    };
    let (shape, literals) = (Rc::clone(&drawn.shape), Rc::clone(&drawn.literals));
    let limit = executor.statistics.executions + most;
    // The tree has lost these if the model's actions were chosen anew.
    successes(executor, &drawn.rare_calls.clone())?;
    let mut ways = executor.shortest_ways(*STEPS.end());
    ways.retain(|(outcome, way)| *outcome == Outcome::Ok && STEPS.contains(&way.len()));
    ways.order_by_key(|(_, way)| Reverse(way.len()));
    let mut kept = Vec::new();
    for (_, way) in ways {
        let way = executor.data(&way);
        for arguments in arguments_of(&shape, &way) {
            if executor.statistics.executions >= limit {
                break;
            }
            let (step, slot) = &arguments[0];
            let values = slot.shape(&shape).likely_limits(slot.get(&way[*step]), &literals);
            let mut walks = values.iter().map(|it| with_value(&way, &arguments, it)).collect_vec();
            walks.retain(|walk| *walk != way && walk.iter().all(|it| shape.is_safe(it)));
            let places = telling(&successes(executor, &walks)?);
            kept.extend(places.into_iter().filter_map(|it| walks.get(it)).cloned());
        }
        // A count of how often the workflow was finished shows only the second time.
        let twice = [[&way[..], &way].concat()];
        if twice[0].len() <= executor.max_len() && successes(executor, &twice)? == [true] {
            kept.extend(twice);
        }
    }
    kept.truncate(MOST_KEPT);
    Ok(kept)
}

/// Each argument alone, and then each group of equal ones, since a later step may have to repeat an amount.
fn arguments_of(shape: &Shape, way: &[Datum]) -> Vec<Arguments> {
    let of_step = |step: usize| shape.slots(&way[step]).into_iter().map(move |slot| (step, slot));
    let all = (0..way.len()).flat_map(of_step).collect_vec();
    let value = |(step, slot): &(usize, Slot)| slot.get(&way[*step]);
    let mut groups = all.iter().map(|it| vec![it.clone()]).collect_vec();
    for first in &all {
        let equal = all.iter().filter(|it| value(it) == value(first)).cloned().collect_vec();
        groups.extend((equal.len() > 1 && equal[0] == *first).then_some(equal));
    }
    groups
}

fn with_value(way: &[Datum], arguments: &Arguments, value: &Datum) -> Walk {
    let mut walk = way.to_vec();
    for (step, slot) in arguments {
        walk[*step] = slot.set(&walk[*step], value.clone());
    }
    walk
}

/// Runs each walk, and says whether it gets to its last step and that is ok.
fn successes(executor: &mut Executor, walks: &[Walk]) -> Result<Vec<bool>, Stop> {
    let cases = executor.run_drawn(walks, Wants::REPLIES)?;
    let is_ok =
        |nth: usize| cases[nth].answer.get(walks[nth].len() - 1).is_some_and(|it| it.is_ok());
    Ok((0..walks.len()).map(is_ok).collect_vec())
}

/// Of rising values, the places of a middling one that succeeds, the largest that does, and the one after that.
fn telling(successes: &[bool]) -> Vec<usize> {
    let places = (0..successes.len()).filter(|&nth| successes[nth]).collect_vec();
    let mut telling =
        places.last().map_or(Vec::new(), |&last| vec![places[places.len() / 2], last, last + 1]);
    telling.dedup();
    telling
}
