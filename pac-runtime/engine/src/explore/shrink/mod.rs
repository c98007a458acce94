//! Makes a faulty sequence as short as it can be, within a bounded number of executions.
//!
//! The `README.md` beside this file has the method.

mod drawn;

use crate::exec::{Executor, Fault, FaultKind};
use crate::model::{Symbol, Word};
use crate::order::Order;
use crate::rules::Focus;
use crate::system::{Breach, Phase};

const MOST_DELETIONS: usize = 1_500;
/// Learning a way to a panic takes more executions than this.
const MOST_SHORTER: usize = 2_000;
const LONG_WITNESS: usize = 64;
/// A longer witness is of a counter, which takes minutes to model and has no shorter way.
const LONGEST_CHASED: usize = 200;
const MOST_THINNED: usize = 256;
/// Each sequence that hangs leaves a thread behind, and takes a timeout to notice.
const MOST_HANGS: usize = 12;
/// Each sequence that fails costs a new start of the program.
const MOST_RESTARTS: usize = 30;
const QUICK_TIMEOUT_DIVISOR: u32 = 25;

/// Deletes runs of steps, long ones first, while `retry` says that the fault is still there.
/// `retry` returns the candidate up to the faulty step, and is called at most `tries` times.
pub fn delete_steps<T: Clone>(
    mut steps: Vec<T>,
    mut tries: usize,
    mut retry: impl FnMut(&[T]) -> Option<Vec<T>>,
) -> Vec<T> {
    const EVERY_SIZE_BELOW: usize = 24;
    loop {
        let before = steps.len();
        let mut size = steps.len();
        while size > 0 {
            let mut start = 0;
            while start + size <= steps.len() && tries > 0 {
                tries -= 1;
                match retry(&[&steps[..start], &steps[start + size..]].concat()) {
                    Some(shorter) => steps = shorter,
                    None => {
                        start += if steps.len() < EVERY_SIZE_BELOW { 1 } else { size.div_ceil(2) }
                    }
                }
            }
            size = if size < EVERY_SIZE_BELOW { size - 1 } else { size / 2 }.min(steps.len());
        }
        if steps.len() == before {
            return steps;
        }
    }
}

/// Finds another way to the fault that a sequence is known to reach.
pub type Chase<'c> = &'c dyn Fn(&mut Executor, &Word) -> Option<Word>;

pub fn shrink(executor: &mut Executor, fault: Fault, chase: Chase) -> Fault {
    executor.announce("shrinking a fault", 0);
    // Another broken rule would hide the fault.
    executor.monitor.focus = match fault.kind {
        FaultKind::Broken(nth) => Focus::One(nth),
        _ => Focus::Nothing,
    };
    let shrunk = match &fault.kind {
        FaultKind::Broken(_) => shrink_steady(executor, fault, Goal::Broken, chase),
        FaultKind::Panic(panic) => {
            let place = panic.place.clone();
            // A view of a broken system may panic first, and so hide a panic that needs no view.
            if executor.has_views().is_some() {
                executor.probing.views = false;
                executor.probing.views =
                    Goal::Panic(&place).attempt(executor, &fault.word).is_none();
            }
            shrink_steady(executor, fault, Goal::Panic(&place), chase)
        }
        FaultKind::Differs { .. } => shrink_difference(executor, fault),
        FaultKind::Hang { .. } => shrink_hang(executor, fault),
        FaultKind::Breach(breach) => shrink_breach(executor, &fault.word, breach),
        // It may not happen again, and the tree already gives its shortest prefix.
        FaultKind::TwoAnswers { .. } => fault,
    };
    executor.monitor.focus = Focus::All;
    shrunk
}

/// What a shorter sequence must still do.
#[derive(Clone, Copy)]
enum Goal<'p> {
    /// The place identifies a panic. Its message may hold values that shrinking changes.
    Panic(&'p str),
    Difference,
    /// The one rule that is in focus.
    Broken,
}

impl Goal<'_> {
    fn is_met_by(self, fault: &Fault) -> bool {
        match (self, &fault.kind) {
            (Self::Panic(place), FaultKind::Panic(panic)) => panic.place == place,
            (Self::Difference, FaultKind::Differs { .. }) => true,
            (Self::Broken, FaultKind::Broken(_)) => true,
            _ => false,
        }
    }

    fn attempt(self, executor: &mut Executor, word: &Word) -> Option<Fault> {
        (executor.statistics.hangs <= 1)
            .then(|| executor.probe(word, executor.options.timeout))?
            .filter(|fault| self.is_met_by(fault))
    }
}

/// For a fault that comes each time, and is cheap to meet.
fn shrink_steady(executor: &mut Executor, fault: Fault, goal: Goal, chase: Chase) -> Fault {
    if let Some(shape) = executor.drawn.as_ref().map(|drawn| drawn.shape.clone()) {
        let shrunk = drawn::shrink(executor, shape, fault, goal);
        // A protocol's witness may go round a cycle, of which no part can be left out alone.
        return if matches!(goal, Goal::Broken) { delete(executor, shrunk, goal) } else { shrunk };
    }
    let shrunk = delete(executor, fault, goal);
    // Deleting steps can't find a shorter way that takes other steps.
    if let Some(shorter) = all_shorter(executor, shrunk.word.len()) {
        return first_to_fail(executor, shorter, goal).unwrap_or(shrunk);
    }
    let is_worthwhile = executor.statistics.hangs == 0 && shrunk.word.len() <= LONGEST_CHASED;
    let shortcut = is_worthwhile
        .then(|| chase(executor, &shrunk.word))
        .flatten()
        .filter(|word| word.len() < shrunk.word.len());
    match shortcut.and_then(|word| goal.attempt(executor, &word)) {
        Some(shorter) => delete(executor, shorter, goal),
        None => shrunk,
    }
}

/// Candidates are not rerun, so shrinking may drift to a value that only varies. The last run tells,
/// and adds the mask.
fn shrink_difference(executor: &mut Executor, fault: Fault) -> Fault {
    const MOST_ATTEMPTS: usize = 4;
    let trust = |executor: &mut Executor, is_trusting| {
        executor.reference.iter_mut().for_each(|reference| reference.is_trusting = is_trusting)
    };
    let attempt = |_| {
        trust(executor, true);
        let shrunk = shrink_steady(executor, fault.clone(), Goal::Difference, &|_, _| None);
        trust(executor, false);
        Goal::Difference.attempt(executor, &shrunk.word)
    };
    (0..MOST_ATTEMPTS).find_map(attempt).unwrap_or(fault)
}

/// Every sequence of fewer steps than `length`, shortest first. `None` if there are too many.
fn all_shorter(executor: &Executor, length: usize) -> Option<Vec<Word>> {
    let mut words = Vec::from_iter((length > 0).then(Word::new));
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

/// A sequence that the tree can answer ran without a panic.
fn first_to_fail(executor: &mut Executor, words: Vec<Word>, goal: Goal) -> Option<Fault> {
    words.iter().find_map(|word| {
        let is_open = matches!(goal, Goal::Difference) || !executor.tree.knows(word);
        (is_open && executor.statistics.hangs == 0).then(|| goal.attempt(executor, word)).flatten()
    })
}

fn delete(executor: &mut Executor, fault: Fault, goal: Goal) -> Fault {
    let mut fault = thin(executor, fault, goal);
    delete_steps(fault.word.clone(), MOST_DELETIONS, |candidate| {
        fault = goal.attempt(executor, &candidate.to_vec())?;
        Some(fault.word.clone())
    });
    fault
}

/// What a long walk did not need is scattered all over it, so it goes action by action: all of an
/// action's steps, or all but its first.
fn thin(executor: &mut Executor, mut fault: Fault, goal: Goal) -> Fault {
    let mut actions = fault.word.clone();
    actions.order();
    actions.dedup();
    for kept in [0, 1] {
        for &action in actions.iter().take(MOST_THINNED) {
            let (mut candidate, mut seen) = (fault.word.clone(), 0);
            candidate.retain(|&step| {
                seen += usize::from(step == action);
                step != action || seen <= kept
            });
            let is_worthwhile =
                candidate.len() < fault.word.len() && fault.word.len() > LONG_WITNESS;
            if is_worthwhile {
                fault = goal.attempt(executor, &candidate).unwrap_or(fault);
            }
        }
    }
    fault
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
        let fault = executor.probe(&candidate.to_vec(), executor.options.timeout)?;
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

/// Tries candidates with a short timeout, and believes the result only if it hangs in earnest.
fn shrink_hang(executor: &mut Executor, fault: Fault) -> Fault {
    let timeout = executor.options.timeout;
    let hangs = |executor: &mut Executor, word: &Word, timeout| {
        executor.probe(word, timeout).filter(|fault| matches!(fault.kind, FaultKind::Hang { .. }))
    };
    let shrunk = delete_steps(fault.word.clone(), MOST_DELETIONS, |candidate| {
        let may_try = executor.statistics.hangs < MOST_HANGS;
        may_try
            .then(|| hangs(executor, &candidate.to_vec(), timeout / QUICK_TIMEOUT_DIVISOR))
            .flatten()
            .map(|fault| fault.word)
    });
    if shrunk == fault.word { fault } else { hangs(executor, &shrunk, timeout).unwrap_or(fault) }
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
}
