//! Orders each kind's actions so that those which succeed come first. Many pinned walks keep to the first few, and
//! a step that is refused shows little and leads nowhere.

use super::{Sequence, run};
use crate::collections::{CollectVec, Order, SortedSet};
use crate::exec::{Executor, Stop};
use crate::snapshot::Snapshot;
use crate::system::Wants;
use rustc_hash::FxHashSet;

/// An action may succeed only after one that the first round has moved forward.
const ROUNDS: usize = 2;
const WALKS_OF_A_ROUND: usize = 192;
/// A kind with fewer actions that succeed also gets those that the search found to, up to this many letters of them.
const ENOUGH_SUCCESSES: usize = 12;
const MOST_FOUND_LETTERS: usize = 2_400;

/// Reorders the actions of the kinds that are `new`. `starts` are the sequences that the search found to lead deep into the system.
pub(super) fn favour(
    executor: &mut Executor,
    snapshot: &mut Snapshot,
    new: &SortedSet<String>,
    starts: &[Sequence],
) -> Result<(), Stop> {
    let (found, mut seen) = (successes(executor, starts)?, FxHashSet::default());
    for _ in 0..ROUNDS {
        let walks = snapshot.actions.walks(starts.to_vec(), snapshot.depth).walks(WALKS_OF_A_ROUND);
        seen.extend(successes(executor, &walks)?);
        let owners = snapshot.actions.owners();
        let found = found.iter().map(|it| (owners.of(it).map(str::to_owned), it)).collect_vec();
        for kind in snapshot.actions.0.iter_mut().filter(|it| new.contains(&it.name)) {
            let succeeding = kind.actions.iter().filter(|it| seen.contains(*it)).count();
            let (mut room, lacking) =
                (MOST_FOUND_LETTERS, ENOUGH_SUCCESSES.saturating_sub(succeeding));
            let own = found
                .iter()
                .filter(|it| it.0.as_ref() == Some(&kind.name) && !kind.actions.contains(it.1));
            let fitting = own
                .map(|it| it.1.clone())
                .filter(|it| room.checked_sub(it.len()).map(|left| room = left).is_some());
            let added = fitting.take(lacking).collect_vec();
            seen.extend(added.clone());
            kind.actions.extend(added);
            kind.actions.order_by_key(|it| !seen.contains(it));
        }
    }
    Ok(())
}

/// Each action that is ok somewhere in `sequences`, once, in the order in which they come.
fn successes(executor: &mut Executor, sequences: &[Sequence]) -> Result<Vec<String>, Stop> {
    let (cases, mut seen) = (run(executor, sequences, Wants::REPLIES)?, FxHashSet::default());
    let steps =
        cases.iter().flat_map(|it| executor.form().replied(&it.word).iter().zip(&it.answer));
    let ok = steps.filter(|(symbol, label)| label.is_ok() && seen.insert(**symbol));
    Ok(ok.map(|it| executor.vocabulary.name(*it.0).to_owned()).collect_vec())
}
