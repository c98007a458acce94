//! Finds a short test for each gap: a set-up that fills the object, the call, and an observer
//! that shows what the call did.

use super::gaps::{CallCounts, Gap, Situation};
use super::methods::{Effect, Methods, Step};
use super::runner::{Actions, Execution, Runner};
use crate::suites::suggestion::{Suggestion, Title};
use anyhow::Result;
use pac_engine::model::variant_of;
use pac_engine::random::Random;
use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

const MOST_STEPS: usize = 8;
const SET_UP_STEPS: usize = 3;
const MOST_GAPS_TRIED: usize = 60;
const TRIES: usize = 100;
const FEW_SET_UPS: usize = 10;
/// Observers are compared on this many states, each at most this many steps deep.
const STATES: usize = 10;
const STATE_DEPTH: usize = 12;
/// An action with a longer name is seldom easy to read.
const LONGEST_ACTION: usize = 48;
const MOST_CALLS: usize = 100;
/// A value that is longer than this tells a reader no more.
const TELLING_VALUE: usize = 24;

/// A sequence that fills a gap, and may be chosen as a suggestion.
struct Candidate {
    gap: Gap,
    actions: Actions,
    /// The index of the action that fills the gap. Those after it show what it did.
    step: usize,
    execution: Execution,
    /// Whether the observer sees a change after that action.
    changes: bool,
    /// All the gaps that the action fills.
    fills: Vec<Gap>,
}

impl Candidate {
    fn into_suggestion(self, methods: &Methods) -> Suggestion {
        let Self { gap, actions, step, execution, changes, .. } = self;
        Suggestion {
            actions,
            replies: execution.replies.iter().map(ToString::to_string).collect(),
            step,
            is_ok: gap.is_ok,
            panics: execution.calls().any(|call| call.has_panicked),
            changes,
            title: Title::Gap {
                method: methods.name(gap.method).to_owned(),
                when: gap.when(methods).replace("that was ", ""),
            },
        }
    }
}

/// Searches for suggestions by running the driver, since guards have no states to plan with.
pub struct Suggester<'a> {
    runner: &'a mut Runner,
    gaps: &'a [Gap],
    walks: Vec<&'a Actions>,
    /// The actions of the simple walks, by variant.
    samples: BTreeMap<&'a str, Vec<&'a String>>,
    /// The action that shows most of the object, and leaves it as it is.
    observer: Option<String>,
    /// Sequences that put a few things in the object.
    set_ups: Vec<Actions>,
    random: Random,
}

impl<'a> Suggester<'a> {
    /// `starts` are sequences to rare methods and outcomes, which the `simple` walks may miss.
    pub fn new(
        runner: &'a mut Runner,
        gaps: &'a [Gap],
        simple: &'a [Actions],
        starts: &'a [Actions],
        seed: u64,
    ) -> Self {
        let mut samples = BTreeMap::<_, Vec<_>>::new();
        for action in simple.iter().flatten().filter(|it| it.len() <= LONGEST_ACTION) {
            samples.entry(variant_of(action)).or_default().push(action);
        }
        let (walks, random) = (simple.iter().chain(starts).collect(), Random::new(seed));
        Self { runner, gaps, walks, samples, observer: None, set_ups: Vec::new(), random }
    }

    /// Gives at most `most` suggestions, the most useful first.
    pub fn suggest(mut self, most: usize) -> Result<Vec<Suggestion>> {
        let start = |walk: &&Actions| walk.iter().take(STATE_DEPTH).cloned().collect();
        let observers = self.observers(self.walks.iter().take(STATES).map(start).collect())?;
        self.set_ups = self.best_set_ups(&observers)?;
        // The set-ups differ only in their arguments, which a mere size does not show.
        let filled = self.set_ups.iter().take(STATES).cloned().collect();
        self.observer = self.observers(filled)?.into_iter().chain(observers).next();
        let mut open = self.gaps.to_vec();
        open.truncate(MOST_GAPS_TRIED.max(most));
        let mut all = Vec::new();
        for walk in self.walks.clone() {
            let execution = self.runner.run(walk)?;
            let counts = CallCounts::of(&self.runner.methods, &execution.traces);
            for gap in open.extract_if(.., |gap| counts.fills(gap)).collect::<Vec<_>>() {
                let fills = |methods: &Methods, it: &Execution| {
                    CallCounts::of(methods, &it.traces).fills(&gap)
                };
                let witness = self.runner.shrink(walk.clone(), fills)?;
                all.extend(self.best_candidate(gap, witness)?);
            }
        }
        let (mut chosen, mut filled) = (Vec::new(), BTreeSet::new());
        while chosen.len() < most {
            all.retain(|candidate| !filled.contains(&candidate.gap));
            let worth = |candidate: &Candidate| {
                let new = candidate.fills.iter().filter(|gap| !filled.contains(*gap));
                (new.map(Gap::weight).sum::<usize>(), candidate.changes, Reverse(candidate.gap))
            };
            let Some(best) = (0..all.len()).max_by_key(|&at| worth(&all[at])) else { break };
            filled.extend(all[best].fills.iter().copied());
            chosen.push(all.swap_remove(best).into_suggestion(&self.runner.methods));
        }
        Ok(chosen)
    }

    /// Draws another action of the same variant.
    fn similar_action(&mut self, action: &str) -> String {
        let samples = self.samples.get(variant_of(action)).map_or(&[][..], Vec::as_slice);
        self.random.pick(samples).map_or(action.to_owned(), |it| (*it).clone())
    }

    fn count(&self, execution: &Execution, test: fn(Effect) -> bool) -> usize {
        execution.calls().filter(|call| test(self.runner.methods.effect(call.method))).count()
    }

    /// Finds, for each variant, an action that tells some of the states apart and changes none.
    /// The best comes first.
    fn observers(&mut self, states: Vec<Actions>) -> Result<Actions> {
        let candidates = self.samples.values().flat_map(|samples| samples.iter().take(4).copied());
        let mut best = BTreeMap::new();
        for action in candidates.collect::<BTreeSet<_>>() {
            let alone = self.runner.run(&vec![action.clone()])?;
            if alone.replies.is_empty() || self.count(&alone, Effect::is_change) > 0 {
                continue;
            }
            let (mut seen, mut is_repeatable) = (BTreeSet::new(), true);
            for state in &states {
                let twice = [&state[..], &[action.clone(), action.clone()]].concat();
                let [first, again] = [self.runner.run(&twice)?, self.runner.run(&twice)?];
                let reply = first.reply(state.len());
                is_repeatable &= [first, again].iter().all(|it| it.reply(state.len() + 1) == reply);
                // The way to a state may end in a fault.
                seen.extend((!reply.is_empty()).then_some(reply));
            }
            let lengths = || seen.iter().map(String::len);
            let growth = lengths().max().unwrap_or(0).saturating_sub(alone.reply(0).len());
            let name = Reverse(variant_of(action).len());
            let rating = (seen.len(), growth > 0, name, growth, action);
            if is_repeatable && seen.len() > 1 {
                let own = best.entry(variant_of(action)).or_insert(rating);
                *own = rating.max(*own);
            }
        }
        let ratings = BTreeSet::from_iter(best.into_values());
        Ok(ratings.into_iter().rev().map(|(.., action)| action.clone()).collect())
    }

    /// Draws set-ups from the plainest variant that adds to what the observers show.
    fn best_set_ups(&mut self, observers: &Actions) -> Result<Vec<Actions>> {
        let mut best = None;
        for variant in self.samples.keys().copied().collect::<Vec<_>>() {
            let tried = self.set_ups_of(variant, observers, FEW_SET_UPS)?;
            let Some((_, _, execution)) = tried.first() else { continue };
            let is_tested = execution.calls().all(|call| {
                let is_its =
                    |gap: &Gap| gap.method == call.method && gap.situation == Situation::Any;
                !self.runner.methods.effect(call.method).is_change()
                    || !self.gaps.iter().any(is_its)
            });
            let length =
                tried.iter().flat_map(|it| &it.0).map(String::len).sum::<usize>() / tried.len();
            best =
                best.max(Some((tried.iter().any(|it| it.1), is_tested, Reverse(length), variant)));
        }
        let Some((.., variant)) = best else { return Ok(Vec::new()) };
        Ok(self.set_ups_of(variant, observers, TRIES)?.into_iter().map(|it| it.0).collect())
    }

    /// Draws set-ups, and keeps those in which each step shows and none builds a new object. Each
    /// comes with whether the object grows, and with its execution.
    fn set_ups_of(
        &mut self,
        variant: &str,
        observers: &Actions,
        tries: usize,
    ) -> Result<Vec<(Actions, bool, Execution)>> {
        let (idle, mut good) =
            (self.runner.run(&observers.iter().take(1).cloned().collect())?, Vec::new());
        for _ in 0..tries {
            let steps: Actions = (0..SET_UP_STEPS).map(|_| self.similar_action(variant)).collect();
            let observed = steps.iter().flat_map(|step| [step].into_iter().chain(observers));
            let execution =
                self.runner.run(&observers.iter().chain(observed).cloned().collect())?;
            let seen = |nth: usize| {
                (0..observers.len())
                    .map(|observer| execution.reply(nth * (observers.len() + 1) + observer))
                    .collect::<String>()
            };
            let seen: Vec<String> = (0..=SET_UP_STEPS).map(seen).collect();
            let alone = self.runner.run(&steps)?;
            let builds = |it| self.count(it, |effect| effect == Effect::Builds);
            let is_anew = builds(&alone) > builds(&idle);
            if BTreeSet::from_iter(&seen).len() == seen.len() && !is_anew {
                let grows = seen[..SET_UP_STEPS].is_sorted_by(|a, b| a.len() + 2 < b.len());
                good.push((steps, grows, alone));
            }
        }
        Ok(good)
    }

    /// Tries many sequences that end as `witness` does, and keeps the most telling.
    fn best_candidate(&mut self, gap: Gap, witness: Actions) -> Result<Option<Candidate>> {
        let builds = self.runner.methods.effect(gap.method) == Effect::Builds;
        let mut best = None;
        for nth in 0..=TRIES {
            let set_up = self.random.pick(&self.set_ups).cloned().unwrap_or_default();
            let kept = if nth % 2 == 0 { 1 } else { self.random.between(1, witness.len().max(1)) };
            let end = &witness[witness.len().saturating_sub(kept)..];
            let end: Actions = end
                .iter()
                .map(|it| if nth % 4 == 0 { it.clone() } else { self.similar_action(it) })
                .collect();
            let (before, after) = match nth {
                0 => (witness.clone(), Vec::new()),
                _ if builds => (end, set_up.into_iter().take(2).collect()),
                _ => ([set_up, end].concat(), Vec::new()),
            };
            let Some(candidate) = self.candidate(gap, before, after)? else { continue };
            let text = candidate.actions.concat();
            let numbers = text.split(|it: char| !it.is_ascii_digit()).collect::<BTreeSet<_>>();
            let rating = (
                nth > 0,
                Reverse(candidate.step),
                candidate.changes,
                candidate.fills.iter().map(Gap::weight).sum::<usize>(),
                candidate.execution.reply(candidate.step).len().min(TELLING_VALUE),
                numbers.len(),
                Reverse(text.len()),
            );
            if best.as_ref().is_none_or(|(most, _)| rating > *most) {
                best = Some((rating, candidate));
            }
        }
        Ok(best.map(|(_, candidate)| candidate))
    }

    /// Gives `None` unless the last of `before` fills the gap, in a test that is short enough.
    fn candidate(
        &mut self,
        gap: Gap,
        before: Actions,
        after: Actions,
    ) -> Result<Option<Candidate>> {
        let Some((last, earlier)) = before.split_last() else { return Ok(None) };
        let (step, observer) = (earlier.len(), Vec::from_iter(self.observer.clone()));
        let execution = self.runner.run(&before)?;
        let counts = CallCounts::of(&self.runner.methods, &execution.traces);
        let panics = execution.calls().filter(|call| call.has_panicked).count();
        let is_own = |call: &Step| call.has_panicked && call.method == gap.method;
        let may_panic = usize::from(!gap.is_ok && execution.calls().any(is_own));
        if !counts.fills(&gap) || panics > may_panic || execution.calls().count() > MOST_CALLS {
            return Ok(None);
        }
        let first = self.runner.run(&[earlier, &observer].concat())?;
        let around = self.runner.run(&[&before[..], &observer].concat())?;
        let changes = !observer.is_empty() && first.reply(step) != around.reply(step + 1);
        let could_change = |it| self.count(it, |effect| effect != Effect::Reads);
        let is_observed = panics == 0
            && observer.iter().any(|observer| variant_of(observer) != variant_of(last))
            && (changes || could_change(&around) > could_change(&first) || !after.is_empty());
        let start = self.runner.run(&earlier.to_vec())?;
        let start = CallCounts::of(&self.runner.methods, &start.traces);
        let mut fills = self.gaps.to_vec();
        fills.retain(|it| *it == gap || counts.fills(it) && !start.fills(it));
        let actions = if is_observed { [before, after, observer].concat() } else { before };
        let execution = self.runner.run(&actions)?;
        let is_whole = !execution.replies.is_empty() && actions.len() <= MOST_STEPS;
        Ok(is_whole.then_some(Candidate { gap, actions, step, execution, changes, fills }))
    }
}
