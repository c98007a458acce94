//! Finds the independent parts of a system, such as each of many small queues.
//!
//! The states of such parts multiply, so the whole is too large to close, though each part has only
//! a few. Closing the whole shows only two or three parts for each costly attempt. So each part is
//! found by experiment, and closed by itself.

use super::mealy::MealyLearner;
use crate::collections::{CollectVec, SortedSet};
use crate::exec::{Executor, Stop};
use crate::explore::effort::Effort;
use crate::explore::findings::Stage;
use crate::model::{Kind, Symbol, Word};
use crate::random::Random;

/// With more kinds of action than this, a system may well be made of parts.
pub const MANY_KINDS: usize = 32;
/// What takes more actions than this is no small part, and is left to the control model.
const MOST_ACTIONS: usize = 24;

/// Some actions that change each other's replies, and the replies of no others.
pub struct Part {
    /// The first of them changes the part's initial state.
    pub actions: Word,
    /// The shortest way to each of its states. It is empty if the part holds too much data to close.
    pub ways: Vec<Word>,
}

/// The parts of the system. It takes an execution for each kind and action, and closes each part.
pub fn find(
    executor: &mut Executor,
    effort: Effort,
    random: &mut Random,
) -> Result<Vec<Part>, Stop> {
    let (mut parts, mut met) = (Vec::new(), SortedSet::new());
    // A verdict on a whole sequence does not say which step it depends on.
    if !executor.form().answers_prefixes() {
        return Ok(parts);
    }
    for kind in Kind::all(executor.kinds.count()) {
        if !met.contains(&kind) {
            let (first, mut kinds) = (executor.kinds.actions(kind)[0], SortedSet::new());
            parts.extend(grow(executor, effort, first, &mut kinds, random)?);
            met.extend(kinds);
        }
    }
    Ok(parts)
}

/// The part that `first` changes, if there is one. In turn, it closes a model over `kinds`, and adds
/// the kinds whose replies depend on that model's state.
fn grow(
    executor: &mut Executor,
    effort: Effort,
    first: Symbol,
    kinds: &mut SortedSet<Kind>,
    random: &mut Random,
) -> Result<Option<Part>, Stop> {
    let (mut part, mut ways) = (None, vec![vec![first]]);
    loop {
        let affected = affected_kinds(executor, &ways)?;
        if affected.is_subset(kinds) {
            return Ok(part);
        }
        kinds.extend(affected.into_iter().chain([executor.kinds.of(first)]));
        let is_own = |symbol: &Symbol| kinds.contains(&executor.kinds.of(*symbol));
        let own: Word = Symbol::all(executor.action_count()).filter(is_own).collect_vec();
        if own.len() > MOST_ACTIONS {
            return Ok(None);
        }
        let closure;
        (closure, ways) = MealyLearner::map_out(executor, effort, &[], &own, random.fork())?;
        if matches!(closure.stage, Stage::Unclosed | Stage::Closed) {
            return Err(Stop::Budget);
        }
        if closure.stage.is_too_large() {
            // The other actions stay in the control model, since they may be a protocol's.
            let builders = closure.size.builders.into_iter().next();
            return Ok(builders.map(|actions| Part { actions, ways: Vec::new() }));
        }
        let others = own.iter().copied().filter(|&it| it != first);
        part = Some(Part {
            actions: [first].into_iter().chain(others).collect_vec(),
            ways: ways.clone(),
        });
    }
}

/// The kinds with an action that gets another reply after one of `ways` than as the first step.
fn affected_kinds(executor: &mut Executor, ways: &[Word]) -> Result<SortedSet<Kind>, Stop> {
    let actions = Symbol::all(executor.action_count());
    let mut replies_after = |way: &[Symbol]| -> Result<_, Stop> {
        let words: Vec<Word> = actions.clone().map(|it| [way, &[it]].concat()).collect_vec();
        executor.execute(&executor.unanswered(words.clone()))?;
        let reply = |word: &Word| executor.tree.answer(word)?.get(way.len()).copied();
        Ok(words.iter().map(reply).collect_vec())
    };
    let (at_start, mut differing) = (replies_after(&[])?, Word::new());
    for way in ways {
        let replies = replies_after(way)?;
        let differs = |it: &Symbol| {
            replies[it.index()].is_some_and(|reply| Some(reply) != at_start[it.index()])
        };
        differing.extend(actions.clone().filter(differs));
    }
    Ok(differing.into_iter().map(|symbol| executor.kinds.of(symbol)).collect())
}
