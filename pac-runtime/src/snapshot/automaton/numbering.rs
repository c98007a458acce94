//! Gives a new model's states the numbers that they had in the old snapshot.

use super::Automaton;
use crate::collections::CollectVec;
use crate::model::{Model, Paths, StateId};

pub(super) fn carry_over(previous: Option<&Automaton>, model: &Model) -> Vec<u32> {
    let mut numbers: Vec<Option<u32>> = vec![None; model.machine.state_count()];
    let mut unused = 0;
    if let Some(Automaton { model: old, numbers: old_numbers, .. }) = previous {
        let paths = Paths::new(&old.machine, StateId::START);
        let same_way = |state| {
            let word = model.vocabulary.word(&old.vocabulary.names(&paths.to(state)?)).ok()?;
            Some(model.machine.run(StateId::START, &word))
        };
        let shared: Vec<_> = old
            .machine
            .symbols()
            .filter_map(|s| Some((s, model.vocabulary.symbol(old.vocabulary.name(s))?)))
            .collect_vec();
        let same_replies = |was, now| {
            old.verdict(was) == model.verdict(now)
                && shared.iter().all(|&(a, b)| old.reply(was, a) == model.reply(now, b))
        };
        // The surest matches first. A step added early changes the way to every later state, but
        // not its replies; a changed reply leaves the way to it alone.
        for (needs_way, needs_replies) in [(true, true), (false, true), (true, false)] {
            for (was, &number) in old.machine.states().zip(old_numbers) {
                let way = same_way(was);
                let fits = |&now: &StateId| {
                    numbers[now.index()].is_none()
                        && (!needs_way || way == Some(now))
                        && (!needs_replies || same_replies(was, now))
                };
                if let Some(now) =
                    model.machine.states().find(fits).filter(|_| !numbers.contains(&Some(number)))
                {
                    numbers[now.index()] = Some(number);
                }
            }
        }
        unused = old_numbers.iter().max().map_or(0, |most| most + 1);
    }
    let mut fresh = unused..;
    numbers.into_iter().filter_map(|number| number.or_else(|| fresh.next())).collect_vec()
}
