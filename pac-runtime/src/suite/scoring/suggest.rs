//! Chooses the short sequences that add most to a suite. It reads the model, and no hold-out.

use super::coverage::FaultCoverage;
use crate::collections::{CollectVec, Order};
use crate::explore::Walks;
use crate::model::{Label, Machine, Paths, Separators, StateId, Symbol, Tree, Word};
use crate::random::Random;
use pac_engine::infer::{self, Known};

/// A test may be this much longer than the way to the deepest state.
const STEPS_PAST_DEPTH: usize = 12;
/// What one more test costs a reader, in steps. Without it, one-step tests would always win.
pub(super) const STEPS_PER_TEST: f64 = 8.0;
const TRIAL_WALKS: usize = 400;
const CORRECTIONS_TRIED: usize = 12;
/// Each correction that is tried costs an inference.
const MOST_NODES_TO_CORRECT: usize = 5_000;
pub(super) const DRAFTS: usize = 12;
const CHOICES_PER_EXTENSION: usize = 12;
/// A suggestion is no longer, while any that short would add something.
const MOST_STEPS: usize = 8;

/// A sequence that may be suggested: the way to one transition, the transition itself at index
/// `step`, and perhaps a check of where it led.
pub(super) struct Candidate {
    pub word: Word,
    pub step: usize,
}

/// Plans sequences on a model that kill the mutants which a suite leaves alive.
pub(super) struct Suggester<'m> {
    machine: &'m Machine,
    paths: Vec<Paths>,
    separators: Separators<'m>,
    longest: usize,
    max_len: usize,
    random: Random,
}

impl<'m> Suggester<'m> {
    pub fn new(machine: &'m Machine, max_len: usize, random: Random) -> Self {
        let paths = Paths::from_each(machine);
        let depth = paths[0]
            .order()
            .last()
            .and_then(|&deepest| paths[0].to(deepest))
            .map_or(0, |word| word.len());
        Self {
            machine,
            paths,
            separators: Separators::new(machine),
            longest: depth + STEPS_PAST_DEPTH,
            max_len,
            random,
        }
    }

    /// The best short test of one transition, or `None` if nothing is left to find. Steps that change
    /// the state come first, since where they lead is the system's logic.
    pub fn best(&mut self, coverage: &FaultCoverage) -> Option<Candidate> {
        let drafts: Vec<_> =
            (0..DRAFTS).flat_map(|_| self.extensions(coverage, &Word::new())).collect_vec();
        let rated = drafts.into_iter().map(|candidate| {
            let onward = self.onward(&candidate);
            let (moves, gain) = (onward.is_some(), coverage.gain(&candidate.word));
            let word = onward.filter(|it| coverage.gain(it) >= gain).unwrap_or(candidate.word);
            let worth = coverage.gain(&word) / (word.len() as f64 + STEPS_PER_TEST);
            ((word.len() <= MOST_STEPS, moves), worth, Candidate { word, ..candidate })
        });
        let useful = rated.filter(|(_, worth, _)| *worth > 0.0);
        let (.., Candidate { word, step }) =
            useful.max_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)))?;
        // If tests take that step already, the news is in the check.
        let is_new = coverage.gain(&word[..=step]) > 0.0;
        Some(Candidate { step: if is_new { step } else { word.len() - 1 }, word })
    }

    /// If the candidate's step changes the state: the steps up to it, and then as far on as the system
    /// goes. A reader sees there what the step has made possible.
    fn onward(&self, Candidate { word, step }: &Candidate) -> Option<Word> {
        let [from, to] = [*step, step + 1].map(|it| self.machine.run(StateId::START, &word[..it]));
        let moves = from != to && self.machine.step(from, word[*step]).label.is_ok();
        let paths = self.paths.get(to.index()).filter(|_| moves)?;
        let mut onward = [&word[..=*step], &paths.to(*paths.order().last()?)?].concat();
        onward.truncate(MOST_STEPS.max(step + 1).min(self.max_len));
        Some(onward)
    }

    /// Once every single fault would show, a learner may still merge the wrong states. This is the
    /// sequence, of a few that its model gets wrong, that mends most. `None` if there is none.
    pub fn correction(&mut self, suite: &Tree, walks: &Walks) -> Option<Candidate> {
        if suite.node_count() > MOST_NODES_TO_CORRECT {
            return None;
        }
        let (machine, actions) = (self.machine, self.machine.action_count());
        // Labelled by the model, so they are no part of any hold-out.
        let trials: Vec<(Word, Vec<Label>)> = (0..TRIAL_WALKS)
            .map(|_| walks.draw(&mut self.random))
            .map(|word| (word.clone(), machine.predict(&word)))
            .collect_vec();
        let mistakes = |tree: &Tree| -> Vec<Word> {
            let learned = infer::edsm(tree, actions, &Known::default()).machine;
            let up_to_mistake = |(word, labels): &(Word, Vec<Label>)| {
                let step = learned
                    .predict(word)
                    .iter()
                    .zip(labels)
                    .position(|(predicted, label)| predicted != label)?;
                Some(machine.form().answered(word, step + 1).to_vec())
            };
            trials.iter().filter_map(up_to_mistake).collect_vec()
        };
        let mut candidates = mistakes(suite);
        candidates.retain(|word| suite.answer(word).is_none());
        candidates.order_by(|a, b| a.len().cmp(&b.len()).then_with(|| a.cmp(b)));
        candidates.dedup();
        let longest = candidates.first()?.len().max(MOST_STEPS);
        candidates.retain(|word| word.len() <= longest);
        let word = candidates.into_iter().take(CORRECTIONS_TRIED).min_by_key(|word| {
            let mut mended = suite.clone();
            mended
                .insert(word, &machine.predict(word))
                .map_or(usize::MAX, |_| mistakes(&mended).len())
        })?;
        Some(Candidate { step: word.len().saturating_sub(1), word })
    }

    /// Ways to go on: to an open transition, mostly a near one, and then to check where it led.
    pub fn extensions(&mut self, coverage: &FaultCoverage, word: &Word) -> Vec<Candidate> {
        let Some(paths) = self.paths.get(self.machine.run(StateId::START, word).index()) else {
            return Vec::new();
        };
        let transitions = paths
            .order()
            .iter()
            .flat_map(|&state| self.machine.symbols().map(move |symbol| (state, symbol)));
        let open: Vec<(StateId, Symbol, &[StateId])> = transitions
            .filter_map(|(state, symbol)| Some((state, symbol, coverage.survivors(state, symbol)?)))
            .collect_vec();
        let mut extensions = Vec::new();
        for _ in 0..if open.is_empty() { 0 } else { CHOICES_PER_EXTENSION } {
            let among = if self.random.one_in(3) {
                open.len()
            } else {
                open.len().min(2 * self.machine.action_count())
            };
            let (state, symbol, survivors) = open[self.random.below(among)];
            let taken = [word.clone(), paths.to(state).unwrap_or_default(), vec![symbol]].concat();
            let target = self.machine.step(state, symbol).target;
            let check = self
                .random
                .pick(survivors)
                .and_then(|&wrong| self.separators.between(target, wrong));
            let step = taken.len() - 1;
            extensions
                .extend(check.map(|it| Candidate { word: [taken.clone(), it].concat(), step }));
            extensions.push(Candidate { word: taken, step });
        }
        // A first stretch is as long as it has to be.
        extensions.retain(|Candidate { word: longer, .. }| {
            longer.len() <= self.max_len && (word.is_empty() || longer.len() <= self.longest)
        });
        extensions
    }
}
