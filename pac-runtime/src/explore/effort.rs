//! How many random draws each learner spends before it believes a model.

use crate::Learner;
use crate::lab::BATCH;
use crate::options::Options;

const DRAWS_PER_TRANSITION: usize = 8;
const FEWEST_DRAWS: usize = 2_000;
/// The active learner accepts an error of this many transitions' share of the draws.
const TOLERATED_TRANSITIONS: f64 = 5.0;
const ACTIVE_BATCH: usize = 8;

/// The draws that the `nth` model to be tested, from 1, must get right.
pub(super) fn draws(options: &Options, transitions: usize, nth: usize) -> usize {
    match options.learner {
        Learner::Edsm => FEWEST_DRAWS.max(DRAWS_PER_TRANSITION * transitions),
        // A plain `eps` would ask for some tens of draws, and miss whole states.
        Learner::Active => {
            angluin(options.eps.min(TOLERATED_TRANSITIONS / transitions as f64), options.delta, nth)
        }
    }
}

/// Angluin (1987): a model that survives this many draws has an error of at most `eps`, with
/// confidence `1 - delta` over all the models that are tested.
fn angluin(eps: f64, delta: f64, nth: usize) -> usize {
    ((nth as f64 * std::f64::consts::LN_2 - delta.ln()) / eps).ceil() as usize
}

/// Draws after a surprise are of little use, so the learner that saves executions looks often.
pub(super) fn batch(options: &Options) -> usize {
    if options.learner == Learner::Active { ACTIVE_BATCH } else { BATCH }
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_model_faces_ln_2_over_eps_more_draws() {
        assert_eq!([1, 2, 10].map(|nth| super::angluin(0.1, 0.1, nth)), [30, 37, 93]);
    }
}
