//! Keeps secrets out of the answers that are pinned, and the constants that only look like them in.

use super::Runs;
use crate::Error;
use crate::collections::CollectVec;
use crate::exec::Executor;
use crate::model::Reply;
use crate::placeholders::{placeholders_in, restore};
use crate::system::{Answers, Variation, constants};
use crate::values::Rerun;

/// For each sequence, whether it ends in a long value that was never seen with other secrets, because the system refused
/// those. No mask has then covered what it computes from a secret, so the file may hold only a hash of that value.
pub(super) fn unchecked_for_secrets(
    executor: &mut Executor,
    runs: &Runs,
) -> Result<Vec<bool>, Error> {
    const SHORTEST_SECRET: usize = 10;
    if pac_engine::secrets::placeholders().is_empty() {
        return Ok(vec![false; runs.sequences.len()]);
    }
    executor.replica.restart(Variation::OTHER_SECRETS);
    // A crash or a hang leaves the later sequences with no answer.
    let mut answers = executor.replica.transcribe(&runs.sequences)?.into_iter();
    let is_unchecked = |first: &Vec<Reply>| {
        let again =
            Rerun { replies: answers.next().unwrap_or_default().replies, is_reseeded: false };
        let value = first.last().and_then(Reply::value).unwrap_or_default();
        again.alike(first) < first.len() && value.len() >= SHORTEST_SECRET
    };
    Ok(runs.replies.iter().map(is_unchecked).collect_vec())
}

/// A constant that equals a secret here is written as it is, since it would not on another machine.
pub(super) fn restore_constants(executor: &mut Executor, runs: &mut [Runs]) -> Result<(), Error> {
    let placeholders = placeholders_in(runs.iter().flat_map(|it| &it.replies).flatten());
    if !placeholders.is_empty() {
        let sequences = runs.iter().flat_map(|it| it.sequences.clone()).collect_vec();
        let constants = constants(&mut executor.replica, placeholders, &sequences)?;
        runs.iter_mut().flat_map(|it| &mut it.replies).for_each(|it| *it = restore(it, &constants));
    }
    Ok(())
}
