//! Decides when laws are checked, counts the checks, and checks the laws that relate two sequences.

use super::{Cause, Executed, Executor, Fault, FaultKind};
use crate::Error;
use crate::collections::{CollectVec, SortedSet};
use crate::laws::{Checked, Checking, Law, Relation, Twin, Violation, are_alike, joined_lists};
use crate::model::{Form, Outcome, Reply, Symbol, Word};
use crate::panics::Origin;
use crate::rules::{Pattern, StepTest};
use crate::system::{Batch, Variation, Wants};
use crate::text::{contrast, sequence};
use crate::values::{MaskLearner, NamedSequence};
use rustc_hash::FxHashMap;
use std::iter;
use std::ops::Range;

/// The laws of a state may take this many calls, and one more for each so many steps of the run.
const STATE_ALLOWANCE: (usize, usize) = (150_000, 6);
/// The same for the steps that the laws of sequences take.
const SEQUENCE_ALLOWANCE: (usize, usize) = (16_000, 32);
/// Of the steps that a law is about, the last so many of a sequence are tried.
const MOST_PLACES: usize = 2;
/// A difference is believed after this many reruns, under each of as many variations.
const RERUNS: usize = 5;

/// The laws of a test, and what has been spent on them.
#[derive(Default)]
pub struct LawMonitor {
    /// How often each law has applied.
    pub checks: Vec<usize>,
    /// By law, the tests of its `action` and then its `without`. A law of a state has neither.
    tests: Vec<Vec<StepTest>>,
    /// What those gave, by law and action.
    matches: FxHashMap<(usize, Symbol), [bool; 2]>,
    state_cost: usize,
    sequence_steps: usize,
    turn: usize,
    /// What was seen to move, as answers were compared.
    learner: MaskLearner,
    /// Kinds of action whose answers vary in a way that no mask covers. A comparison ends at one.
    unsteady: SortedSet<String>,
}

/// One of two sequences that a law relates.
struct Side {
    names: Vec<String>,
    /// The steps that differ from the other side's. Those after them are the same.
    changed: Range<usize>,
    replies: Vec<Reply>,
}

impl Side {
    /// Whether an answer that is compared says more than that its step succeeded.
    fn tells_something(&self, relation: Relation) -> bool {
        let from = if relation == Relation::Splits { self.changed.start } else { self.changed.end };
        let tells = |it: &Reply| {
            it.outcome() == Outcome::Refused || it.output().is_some() || it.value().is_some()
        };
        self.replies.iter().skip(from).any(tells)
    }
}

impl LawMonitor {
    pub(super) fn new(laws: &[Law]) -> Self {
        let tests = |law: &Law| {
            let patterns =
                law.of_sequences.iter().flat_map(|it| iter::once(&it.action).chain(&it.without));
            patterns.map(Pattern::test).collect_vec()
        };
        Self {
            checks: vec![0; laws.len()],
            tests: laws.iter().map(tests).collect_vec(),
            ..Self::default()
        }
    }

    /// Empties what is kept by symbol. It must be called when the actions are numbered anew.
    pub(super) fn forget_symbols(&mut self) {
        self.matches.clear();
    }

    /// The first difference between the two: how many of the shared steps lead to it, and both answers.
    fn difference(&self, relation: Relation, sides: [&Side; 2]) -> Option<(usize, [String; 2])> {
        let masked = |side: &Side, from: usize| {
            let names = NamedSequence(Form::Steps, &side.names[from..]);
            self.learner.masks.apply(names, side.replies.get(from..).unwrap_or_default())
        };
        if relation == Relation::Splits {
            let lists =
                sides.map(|it| joined_lists(&masked(it, it.changed.start)[..it.changed.len()]));
            if lists[0] != lists[1] {
                return Some((0, contrast(lists)));
            }
        }
        let [own, others] = sides.map(|it| masked(it, it.changed.end));
        let names = NamedSequence(Form::Steps, &sides[0].names[sides[0].changed.end..]);
        let nth = own.iter().zip(&others).position(|(own, other)| !are_alike(own, other))?;
        let (own, other) = Reply::describe_pair(own.get(nth), others.get(nth));
        (!self.unsteady.contains(&*names.kind(nth))).then_some((nth + 1, [own, other]))
    }
}

impl Executor<'_> {
    /// Which laws a batch of the search checks, if its caller asked for none.
    pub(super) fn sampled_laws(&self) -> Checking {
        let allowed = STATE_ALLOWANCE.0 + self.statistics.steps / STATE_ALLOWANCE.1;
        if !self.options.laws.is_empty() && self.laws.state_cost < allowed {
            Checking::Sample
        } else {
            Checking::Nothing
        }
    }

    /// Which laws are checked in a probe that looks for `sought`, or for any fault.
    pub(super) fn probed_laws(&self, sought: Option<&Cause>) -> Checking {
        let place = |cause: &Cause| self.options.laws.iter().position(|it| it.text == cause.detail);
        sought.map_or(Checking::Enforced, |it| place(it).map_or(Checking::Nothing, Checking::Only))
    }

    /// Counts a check that a worker made in `word`, and gives its fault.
    pub(super) fn take_check(
        &mut self,
        word: &[Symbol],
        Checked { law, steps, cost, violation }: Checked,
    ) -> Option<Fault> {
        self.laws.checks[law] += 1;
        self.laws.state_cost += cost;
        let fault = self.law_fault(law, word[..steps].to_vec(), violation?);
        let is_new = self.faults.is_by_new_action(&fault, &self.vocabulary);
        Some(is_new.then(|| self.first_violation(law, &fault.word)).flatten().unwrap_or(fault))
    }

    /// The fault of the shortest proper beginning of `word` that breaks the law.
    fn first_violation(&mut self, law: usize, word: &[Symbol]) -> Option<Fault> {
        let beginnings = (0..word.len()).map(|steps| word[..steps].to_vec()).collect_vec();
        let wants = Wants { laws: Checking::Only(law), ..Wants::REPLIES };
        let batch = Batch::new(wants, self.options.retry_timeout());
        let mut checks =
            self.execute_batch(&beginnings, &batch).into_iter().flat_map(|it| it.checks);
        let Checked { steps, violation, .. } =
            checks.find(|it| it.law == law && it.violation.is_some())?;
        Some(self.law_fault(law, word[..steps].to_vec(), violation?))
    }

    fn law_fault(&self, law: usize, word: Word, violation: Violation) -> Fault {
        let Law { name, text, .. } = &self.options.laws[law];
        Fault {
            word,
            kind: FaultKind::Law { name, text: text.clone(), violation: Box::new(violation) },
        }
    }

    /// Checks the laws of sequences on some or all of `all`, and adds the faults to those.
    pub(super) fn check_sequences(
        &mut self,
        all: &mut [Executed],
        checking: Checking,
    ) -> Result<(), Error> {
        let is_sample = checking == Checking::Sample;
        let is_wanted = |&(nth, law): &(usize, &Law)| {
            law.of_sequences.is_some() && checking.includes(nth, law.is_offer)
        };
        let laws =
            self.options.laws.iter().enumerate().filter(is_wanted).map(|it| it.0).collect_vec();
        for executed in all.iter_mut().filter(|it| !laws.is_empty() && !it.has_fatal_fault()) {
            let allowed = SEQUENCE_ALLOWANCE.0 + self.statistics.steps / SEQUENCE_ALLOWANCE.1;
            if is_sample && self.laws.sequence_steps > allowed {
                break;
            }
            self.laws.turn += 1;
            let turn = (!checking.is_thorough()).then_some(self.laws.turn / laws.len());
            let only = self.laws.turn % laws.len();
            for &law in if is_sample { &laws[only..=only] } else { &laws[..] } {
                let Some(fault) = self.check_sequence(law, executed, turn)? else { continue };
                executed.faults.push(fault.clone());
                if fault.kind.is_fatal() {
                    return Ok(());
                }
                // It is noted at once, so that the next one like it is not rerun.
                if !self.options.laws[law].is_offer {
                    self.note_fault(&fault, false);
                }
            }
        }
        Ok(())
    }

    /// Compares `executed` with its twins under one law. With a `turn`, only one twin is tried.
    fn check_sequence(
        &mut self,
        law: usize,
        executed: &Executed,
        turn: Option<usize>,
    ) -> Result<Option<Fault>, Error> {
        let Some(relation) = self.options.laws[law].of_sequences.as_ref().map(|it| it.relation)
        else {
            return Ok(None);
        };
        let (mut word, mut places) = (Word::new(), Vec::new());
        for (&symbol, label) in executed.case.word.iter().zip(&executed.case.answer) {
            let [is_action, is_left_out] = self.matches(law, symbol);
            if is_action
                && label.is_scored()
                && label.is_ok() == (relation.outcome() == Outcome::Ok)
            {
                places.push(word.len());
            }
            if is_action || !is_left_out {
                word.push(symbol);
            }
        }
        places.retain(|&at| relation == Relation::Splits || at + 1 < word.len());
        let mut twins: Vec<(usize, Twin)> = Vec::new();
        for &at in places.iter().rev().take(MOST_PLACES) {
            let drawn = self.drawn.as_ref().map(|it| (&*it.shape, it.datum(word[at])));
            twins.extend(relation.twins(drawn).into_iter().map(|twin| (at, twin)));
        }
        let tried =
            turn.and_then(|it| it.checked_rem(twins.len())).map_or(0..twins.len(), |it| it..it + 1);
        for (at, Twin { keeps_start, steps }) in twins.drain(tried) {
            let (start, steps) = (if keeps_start { at } else { 0 }, self.word_of(&steps));
            let other = [&word[..start], &steps, &word[at + 1..]].concat();
            if other.len() > self.max_len() {
                continue;
            }
            let mut sides =
                match self.sides([(&word, at..at + 1), (&other, start..start + steps.len())])? {
                    Ok(sides) => sides,
                    Err(fault) => return Ok(Some(fault)),
                };
            let went_as_due = |it: &Side| {
                it.replies.get(it.changed.clone()).is_some_and(|it| {
                    it.iter().all(|it| it.outcome() == relation.outcome() && !it.ends())
                })
            };
            if sides.iter().all(went_as_due) {
                self.laws.checks[law] +=
                    usize::from(sides.iter().any(|it| it.tells_something(relation)));
                if let Some(violation) = self.violation(law, relation, &word, &mut sides)? {
                    word.truncate(sides[0].names.len());
                    return Ok(Some(self.law_fault(law, word, violation)));
                }
            }
        }
        Ok(None)
    }

    /// Whether the action is one that the law is about, and one that it leaves out.
    fn matches(&mut self, law: usize, symbol: Symbol) -> [bool; 2] {
        let (LawMonitor { tests, matches, .. }, name) =
            (&mut self.laws, self.vocabulary.name(symbol));
        let test = |nth: usize| tests[law].get(nth).is_some_and(|test| test(name));
        *matches.entry((law, symbol)).or_insert_with(|| [0, 1].map(test))
    }

    /// Runs both, outside the budget and the tree. The inner `Err` is a fault that no run can go past.
    fn sides(
        &mut self,
        words: [(&Word, Range<usize>); 2],
    ) -> Result<Result<[Side; 2], Fault>, Error> {
        let wants = Wants { values: self.options.has_values, ..Wants::REPLIES };
        let batch = Batch::new(wants, self.options.retry_timeout());
        let executions = self.execute_batch(&words.each_ref().map(|it| it.0.clone()), &batch);
        let mut replies = Vec::new();
        for ((word, _), execution) in words.iter().zip(executions) {
            self.laws.sequence_steps += word.len() * self.statistics.weight_of_values();
            if let Some(failure) = execution.failure {
                return self.fault_of(failure, word, execution.replies.len()).map(Err);
            }
            // A panic is a fault of its own, so only the steps before it are compared.
            for (steps, panic) in execution.panics {
                if panic.origin == Origin::Step && !panic.is_capacity_overflow() {
                    let word = word[..steps.min(word.len())].to_vec();
                    self.note_fault(&Fault { word, kind: FaultKind::Panic(panic) }, false);
                }
            }
            let mut own = execution.replies;
            own.pop_if(|last| execution.was_avoided || *last == self.form().panicked());
            replies.push(own);
        }
        let mut replies = replies.into_iter();
        Ok(Ok(words.map(|(word, changed)| Side {
            names: self.vocabulary.names(word),
            changed,
            replies: replies.next().unwrap_or_default(),
        })))
    }

    /// The difference that is left once what moves in an experiment is masked. Both sides are cut after it.
    fn violation(
        &mut self,
        law: usize,
        relation: Relation,
        word: &Word,
        sides: &mut [Side; 2],
    ) -> Result<Option<Violation>, Error> {
        let Some((shared, _)) = self.laws.difference(relation, sides.each_ref()) else {
            return Ok(None);
        };
        for side in sides.iter_mut() {
            side.names.truncate(side.changed.end + shared);
            side.replies.truncate(side.names.len());
        }
        let alike =
            self.law_fault(law, word[..sides[0].names.len()].to_vec(), Violation::default());
        if self.faults.get(&self.faults.cause(&alike, &self.vocabulary)).is_none() {
            let copies = || sides.iter().cycle().take(2 * RERUNS);
            let (names, first): (Vec<_>, Vec<_>) =
                copies().map(|it| (it.names.clone(), it.replies.clone())).unzip();
            let variations = Variation::series(RERUNS as u32, self.options);
            let mut learner = std::mem::take(&mut self.laws.learner);
            let varies = self.learn_masks(&mut learner, &variations, &names, &first);
            self.laws.learner = learner;
            if varies?.contains(&true) {
                let kind = NamedSequence(self.form(), &names[0]).kind(names[0].len() - 1);
                self.laws.unsteady.insert(kind.into_owned());
                return Ok(None);
            }
        }
        let found = self.laws.difference(relation, sides.each_ref()).filter(|it| it.0 == shared);
        Ok(found.map(|(_, [own, other])| Violation {
            sides: format!("it gives {own}, but {} gives {other}", sequence(&sides[1].names)),
            twin: Some(sides[1].names.clone()),
            ..Violation::default()
        }))
    }
}
