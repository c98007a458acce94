//! Makes a faulty sequence as short as it can be, within a bounded number of executions.
//!
//! The `README.md` beside this file has the method.

mod runs;
mod shrinker;

pub use runs::{delete_steps, shorten_way};

use crate::collections::CollectVec;
use crate::exec::{BATCH, Cause, Executor, Fault, FaultKind, Found};
use crate::model::{Symbol, Word};
use crate::panics::Origin;
use crate::system::{Breach, Phase, Wants};
use std::time::Duration;

const MOST_DELETIONS: usize = 1_500;
/// Learning a way to a panic takes more executions than this.
const MOST_SHORTER: usize = 2_000;
/// A longer witness is of a counter, which takes minutes to model and has no shorter way.
const LONGEST_CHASED: usize = 200;
/// Each sequence that hangs leaves a thread behind, and takes a timeout to notice.
const MOST_HANGS: usize = 12;
/// So many of those may go to making an argument simpler.
const MOST_SIMPLER_HANGS: usize = 4;
/// Each sequence that fails costs a new start of the program.
const MOST_RESTARTS: usize = 30;
const QUICK_TIMEOUT_DIVISOR: u32 = 25;

/// Gives ways to a fault that take other steps than a sequence which is known to reach it, shortest first.
pub type Shortcuts<'s> = &'s dyn Fn(&mut Executor, &Fault) -> Vec<Word>;

/// Shrinks the witness of `found`, among the executor's faults. False if the fault did not come again.
pub fn shrink(executor: &mut Executor, found: &Found, shortcuts: Shortcuts) -> bool {
    let is_change = matches!(found.kind, FaultKind::Changed(_));
    executor.announce(if is_change { "shrinking a change" } else { "shrinking a fault" }, 0);
    let is_view = found.kind.panic().is_some_and(|it| it.origin == Origin::View);
    let wants = if is_view { Wants::VIEWS } else { Wants::REPLIES };
    let goal = Goal { cause: &found.cause, wants, most_hangs: executor.statistics.hangs + 1 };
    let word = executor.word(&found.witness).unwrap_or_default();
    let fault = Fault { word, kind: found.kind.clone() };
    let shrunk = match &found.kind {
        kind if kind.is_difference() => shrink_difference(executor, found, fault, goal),
        FaultKind::Hang { .. } => Some(shrink_hang(executor, fault)),
        FaultKind::Breach(breach) => Some(shrink_breach(executor, &fault.word, breach)),
        FaultKind::TwoAnswers { .. } => Some(shrink_two_answers(executor, fault)),
        _ => {
            let is_repeated = goal.attempt(executor, &fault.word).is_some();
            is_repeated.then(|| shrink_steady(executor, fault, goal, shortcuts))
        }
    };
    let mut found = found.clone();
    if let Some(Fault { word, kind }) = &shrunk {
        (found.witness, found.kind) = (executor.vocabulary.names(word), kind.clone());
    }
    found.is_shrunk = true;
    executor.faults.replace(&found.cause.clone(), Some(found));
    shrunk.is_some()
}

/// What a shorter sequence must still do.
#[derive(Clone, Copy)]
struct Goal<'c> {
    cause: &'c Cause,
    wants: Wants,
    /// Shrinking ends when there have been more hangs than this in the run.
    most_hangs: usize,
}

impl Goal<'_> {
    fn may_go_on(self, executor: &mut Executor) -> bool {
        executor.statistics.hangs <= self.most_hangs && !executor.budget.is_past_deadline()
    }

    /// The first of `words` that meets the goal, by its place. Other faults on the way are noted.
    fn first_among(self, executor: &mut Executor, words: &[Word]) -> Option<(usize, Fault)> {
        let mut done = 0;
        while done < words.len() && executor.statistics.hangs <= self.most_hangs {
            let timeout = executor.options.timeout;
            for executed in
                executor.probe(&words[done..], self.wants, timeout, Some(self.cause)).ok()?
            {
                for fault in executed.faults.into_iter().filter(|it| !it.kind.is_fatal()) {
                    let (faults, most) = (&executor.faults, executor.options.max_faults);
                    let cause = faults.cause(&fault, &executor.vocabulary);
                    if cause == *self.cause {
                        return Some((done, fault));
                    }
                    if faults.get(&cause).is_some() || faults.unknown().len() < most {
                        executor.note_fault(&fault, false);
                    }
                }
                done += 1;
            }
        }
        None
    }

    fn attempt(self, executor: &mut Executor, word: &Word) -> Option<Fault> {
        self.first_among(executor, std::slice::from_ref(word)).map(|it| it.1)
    }
}

/// Shrinks a fault that comes each time, and is cheap to meet.
fn shrink_steady(executor: &mut Executor, fault: Fault, goal: Goal, shortcuts: Shortcuts) -> Fault {
    let shrunk = shrinker::shrink(executor, fault, goal);
    if executor.drawn.is_some() {
        return shrunk;
    }
    // Deleting steps can't find a shorter way that takes other steps.
    let mut others = match all_shorter(executor, shrunk.word.len()) {
        _ if !goal.may_go_on(executor) => return shrunk,
        Some(all) => all,
        None if executor.statistics.hangs == 0 && shrunk.word.len() <= LONGEST_CHASED => {
            shortcuts(executor, &shrunk)
        }
        None => return shrunk,
    };
    // The tree shows which sequences have run without a panic.
    let is_tried = |word: &Word| {
        shrunk.kind.panic().is_some_and(|it| it.origin == Origin::Step)
            && executor
                .tree
                .answer(word)
                .is_some_and(|it| it.last().is_some_and(|it| it.output() == 0))
    };
    others.retain(|word| word.len() < shrunk.word.len() && !is_tried(word));
    let mut batches = others.chunks(BATCH);
    let shorter =
        batches.find_map(|it| goal.may_go_on(executor).then(|| goal.first_among(executor, it))?);
    shorter.map_or(shrunk, |(_, shorter)| shrinker::shrink(executor, shorter, goal))
}

/// A difference like one that is among the faults is not rerun, so shrinking may drift to a value
/// that only varies. The last run is made without it there, and adds the mask.
fn shrink_difference(
    executor: &mut Executor,
    found: &Found,
    fault: Fault,
    goal: Goal,
) -> Option<Fault> {
    const MOST_ATTEMPTS: usize = 4;
    let listener = executor.on_new_fault.take();
    let attempt = |_| {
        executor.faults.replace(goal.cause, Some(found.clone()));
        let shrunk = shrink_steady(executor, fault.clone(), goal, &|_, _| Vec::new());
        executor.faults.replace(goal.cause, None);
        goal.attempt(executor, &shrunk.word)
    };
    let shrunk = (0..MOST_ATTEMPTS).find_map(attempt);
    executor.on_new_fault = listener;
    shrunk
}

/// Every sequence of fewer steps than `length`, shortest first. `None` if there are too many.
fn all_shorter(executor: &Executor, length: usize) -> Option<Vec<Word>> {
    let mut words = (length > 0).then(Word::new).collect_vec();
    for at in 0.. {
        let Some(word) = words.get(at).filter(|word| word.len() + 1 < length).cloned() else {
            break;
        };
        words
            .extend(Symbol::all(executor.action_count()).map(|next| [&word, &[next][..]].concat()));
        if words.len() > MOST_SHORTER {
            return None;
        }
    }
    Some(words)
}

/// Runs `word` alone, and gives the fault at which a run would end.
fn fatal_fault(executor: &mut Executor, word: &[Symbol], timeout: Duration) -> Option<Fault> {
    let executed = executor.probe(&[word.to_vec()], Wants::VIEWS, timeout, None).ok()?.pop()?;
    executed.faults.into_iter().find(|it| it.kind.is_fatal())
}

fn shrink_breach(executor: &mut Executor, word: &Word, breach: &Breach) -> Fault {
    let unshrunk = |is_elusive| Fault {
        word: word.clone(),
        kind: FaultKind::Breach(Box::new(Breach { is_elusive, ..breach.clone() })),
    };
    if matches!(breach.phase, Phase::Starting(_)) {
        return unshrunk(false);
    }
    let (mut restarts, hangs) = (0, executor.statistics.hangs);
    let mut retry = |candidate: &[_]| {
        if restarts >= MOST_RESTARTS || executor.statistics.hangs > hangs + 1 {
            return None;
        }
        let fault = fatal_fault(executor, candidate, executor.options.timeout)?;
        restarts += 1;
        matches!(&fault.kind, FaultKind::Breach(other) if other.is_like(breach)).then_some(fault)
    };
    let Some(mut fault) = retry(word) else { return unshrunk(true) };
    delete_steps(fault.word.clone(), MOST_DELETIONS, |candidate| {
        fault = retry(candidate)?;
        Some(fault.word.clone())
    });
    fault
}

/// A candidate is run several times, since it may give the same answer twice by chance.
fn shrink_two_answers(executor: &mut Executor, mut fault: Fault) -> Fault {
    const RUNS: usize = 12;
    const MOST_TRIES: usize = 600;
    let (last, hangs) = (fault.word.last().copied(), executor.statistics.hangs);
    delete_steps(fault.word.clone(), MOST_TRIES, |candidate| {
        let may_try = executor.statistics.hangs == hangs && !executor.budget.is_past_deadline();
        let words = vec![candidate.to_vec(); if may_try { RUNS } else { 0 }];
        let all = executor.probe(&words, Wants::REPLIES, executor.options.timeout, None).ok()?;
        let is_same = |it: &Fault| {
            matches!(it.kind, FaultKind::TwoAnswers { .. }) && it.word.last().copied() == last
        };
        fault = all.into_iter().flat_map(|it| it.faults).find(is_same)?;
        Some(fault.word.clone())
    });
    fault
}

/// Tries candidates with a short timeout, and believes the result only if it hangs in earnest.
fn shrink_hang(executor: &mut Executor, fault: Fault) -> Fault {
    let (timeout, cause) =
        (executor.options.timeout, executor.faults.cause(&fault, &executor.vocabulary));
    // On a busy machine a short timeout may pass at any step, so the hang must be at the same kind of action.
    let hangs = |executor: &mut Executor, word: &Word, timeout| {
        let fault = fatal_fault(executor, word, timeout)?;
        (executor.faults.cause(&fault, &executor.vocabulary) == cause).then_some(fault)
    };
    let quickly = |executor: &mut Executor, word: &Word| {
        let may_try = executor.statistics.hangs < MOST_HANGS && !executor.budget.is_past_deadline();
        may_try.then(|| hangs(executor, word, timeout / QUICK_TIMEOUT_DIVISOR)).flatten()
    };
    let shorter = delete_steps(fault.word.clone(), MOST_DELETIONS, |candidate| {
        quickly(executor, &candidate.to_vec()).map(|fault| fault.word)
    });
    // Later runs skip the arguments that are as large as the last step's, so those matter most.
    let mut simpler = shorter.clone();
    for _ in 0..MOST_SIMPLER_HANGS {
        let words = with_simpler_end(executor, &simpler);
        let Some(next) = words.iter().find_map(|word| quickly(executor, word)) else { break };
        simpler = next.word;
    }
    let mut candidates = vec![simpler, shorter];
    candidates.dedup();
    let mut changed = candidates.iter().filter(|it| **it != fault.word);
    changed.find_map(|word| hangs(executor, word, timeout)).unwrap_or(fault)
}

/// `word` with each simpler action in place of its last one.
fn with_simpler_end(executor: &mut Executor, word: &[Symbol]) -> Vec<Word> {
    let (Some(drawn), Some((&last, start))) = (&executor.drawn, word.split_last()) else {
        return Vec::new();
    };
    let simpler = drawn.shape.simpler(drawn.datum(last));
    executor.word_of(&simpler).iter().map(|&it| [start, &[it]].concat()).collect_vec()
}
