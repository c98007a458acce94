//! Goes on with the sequences that faults cut short, so that a common fault does not hide a deep one.

use crate::exec::{Executor, Interrupted, Stop};
use crate::explore::effort::Effort;
use crate::explore::explorer::finished;
use crate::model::variant_of;
use crate::system::Wants;

/// A sequence loses the steps of one more fault in each round.
const MOST_ROUNDS: usize = 8;
/// In the first rounds a short sequence loses only the very action that went wrong. Later, and in a
/// long sequence, it loses all the later actions of that kind.
const SPARING_ROUNDS: usize = 3;
const LONG: usize = 200;

/// Runs each interrupted sequence again, without the step that went wrong and its later repeats.
pub fn search_past_faults(executor: &mut Executor, effort: Effort) -> Result<(), Stop> {
    for round in 0..MOST_ROUNDS {
        let mut words = Vec::new();
        for Interrupted { mut actions, step } in executor.take_interrupted() {
            let mut rest = actions.split_off(step);
            let (faulty, is_sparing) =
                (rest[0].clone(), round < SPARING_ROUNDS && rest.len() < LONG);
            rest.retain(|it| {
                *it != faulty && (is_sparing || variant_of(it) != variant_of(&faulty))
            });
            words.extend(executor.word(&[actions, rest].concat()));
        }
        // The long ones come last, and are the ones that can't be done without.
        words.drain(..words.len().saturating_sub(2 * effort.round));
        executor.announce("searching past the faults", words.len());
        if !finished(executor.beside_budget(|it| it.run(&words, Wants::VIEWS)).map(drop))? {
            break;
        }
    }
    Ok(())
}
