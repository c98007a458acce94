//! Which runs of steps to delete from a sequence, and in what order.

use std::ops::Range;

/// The runs to delete from `len` steps, from the one of this size and start on. Sizes halve, until there are at
/// most `short` steps. Then every run is tried, since a sequence may go round a cycle of which no part can be left
/// out alone.
pub(super) fn runs(
    len: usize,
    short: usize,
    (size, start): (usize, usize),
) -> impl Iterator<Item = Range<usize>> {
    let smaller = move |&size: &usize| {
        Some(if size <= short && len <= 4 * short { size.saturating_sub(1) } else { size / 2 })
    };
    let sizes = std::iter::successors(Some(size.min(len)), smaller).take_while(|&size| size > 0);
    sizes.flat_map(move |it| {
        let starts = if it == size { start } else { 0 }..=len - it;
        starts
            .step_by(if len <= short { 1 } else { it.div_ceil(2) })
            .map(move |start| start..start + it)
    })
}

/// The `short` for a sequence that is likely to have cycles.
pub(super) const SHORT_WITH_CYCLES: usize = 23;

/// Deletes runs of steps, long ones first, while `retry` says that the rest will do. `retry` returns the candidate
/// up to the last step that matters, and is called at most `tries` times.
pub fn delete_steps<T: Clone>(
    mut steps: Vec<T>,
    mut tries: usize,
    mut retry: impl FnMut(&[T]) -> Option<Vec<T>>,
) -> Vec<T> {
    let (mut from, mut before) = ((steps.len(), 0), steps.len());
    loop {
        let mut left = runs(steps.len(), SHORT_WITH_CYCLES, from).take(tries);
        let found = left.find_map(|run| {
            tries -= 1;
            Some((retry(&[&steps[..run.start], &steps[run.end..]].concat())?, run))
        });
        match found {
            Some((shorter, run)) => (steps, from) = (shorter, (run.len(), run.start)),
            None if steps.len() == before => return steps,
            None => (from, before) = ((steps.len(), 0), steps.len()),
        }
    }
}

/// As [`delete_steps`], for a way whose last step must stay. `will_do` judges each shorter way, until it fails.
pub fn shorten_way<T: Clone, E>(
    way: &[T],
    tries: usize,
    mut will_do: impl FnMut(Vec<T>) -> Result<bool, E>,
) -> Result<Vec<T>, E> {
    let (start, last) = way.split_at(way.len().saturating_sub(1));
    let mut outcome = Ok(false);
    let start = delete_steps(start.to_vec(), tries, |start| {
        if outcome.is_ok() {
            outcome = will_do([start, last].concat());
        }
        matches!(outcome, Ok(true)).then(|| start.to_vec())
    });
    outcome.map(|_| [&start, last].concat())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deletion_reaches_a_minimum_and_keeps_to_its_tries() {
        let holds_both =
            |steps: &[u32]| (steps.contains(&17) && steps.contains(&83)).then(|| steps.to_vec());
        assert_eq!(delete_steps((0..200).collect(), 1_000, holds_both), [17, 83]);
        let mut calls = 0;
        delete_steps((0..200).collect(), 5, |_: &[u32]| {
            calls += 1;
            None
        });
        assert_eq!(calls, 5);
    }

    #[test]
    fn a_way_keeps_its_last_step_and_an_error_ends_its_shortening() {
        assert_eq!(
            shorten_way(&[1, 2, 3, 4], 99, |it| Ok::<_, ()>(it.contains(&2))),
            Ok(vec![2, 4])
        );
        assert_eq!(shorten_way(&[1, 2, 3, 4], 99, |it| Err(it.len())), Err(1));
    }
}
