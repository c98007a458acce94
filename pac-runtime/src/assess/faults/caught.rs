//! A panic that the system caught itself. It is only a warning, so the shrinker of faults never sees it.

use crate::exec::{Executor, Stop};
use crate::explore::shrink::delete_steps;
use crate::model::Word;
use crate::system::Wants;

const MOST_TRIES: usize = 200;

/// Shortens the sequence in which the system first caught a panic, if it has, and gives that sequence.
pub fn shorten_caught_panic(executor: &mut Executor) -> Result<Option<Word>, Stop> {
    let Some(mut caught) = executor.statistics.swallowed.take() else { return Ok(None) };
    let mut stop = None;
    let word = executor.word(&caught.0).ok().map(|word| {
        delete_steps(word, MOST_TRIES, |word| {
            if stop.is_none() {
                stop = executor.beside_budget(|it| it.run(&[word.to_vec()], Wants::REPLIES)).err();
            }
            caught =
                executor.statistics.swallowed.take().filter(|it| it.1.place == caught.1.place)?;
            Some(word.to_vec())
        })
    });
    executor.statistics.swallowed = Some(caught);
    match stop {
        None | Some(Stop::Budget) => Ok(word),
        Some(stop) => Err(stop),
    }
}
