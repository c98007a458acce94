//! Looks for a way to make an action succeed, from a place that the system has reached.

use super::view::REPEATS;
use crate::collections::{CollectVec, Order};
use crate::exec::{Executor, Stop};
use crate::explore::shrink::delete_steps;
use crate::explore::walk::{Listed, WalkGenerator, walk_length};
use crate::model::{Label, NodeId, Symbol, Word};
use crate::random::Random;
use crate::system::Wants;

const PLACES: usize = 64;
const DEEPEST_PLACE: usize = 128;
/// Walks from a place come in batches of these sizes, until one succeeds.
const BATCHES: [usize; 4] = [4, 12, 48, 192];
const MOST_DELETIONS: usize = 40;
const MOST_ATTEMPTS: usize = 64;
/// Last, each action is repeated this often.
const WAIT: usize = 1_100;
/// Following the view repeats cycles very often. This many of the places that it got to are tried too.
const DEEP_PLACES: usize = 8;

/// Checks a `possible` rule where there is no closed model, by searching for a walk on which the rule's
/// action succeeds. That action is the *goal*.
pub struct ReachabilitySearch {
    /// The place of the rule among all.
    rule: usize,
    random: Random,
    /// The actions that would be the goal if they succeeded.
    attempts: Word,
    /// A shortest sequence that was seen to reach the goal. Its end may do so from elsewhere too.
    known_way: Word,
}

impl ReachabilitySearch {
    pub fn new(executor: &mut Executor, rule: usize) -> Self {
        let Executor { monitor, vocabulary, tree, statistics, .. } = executor;
        let mut roles = |symbol, label| monitor.rules[rule].roles(vocabulary, symbol, label);
        let attempts = Symbol::all(statistics.outcomes.len())
            .filter(|&symbol| roles(symbol, Label::OK).is_attempt)
            .take(MOST_ATTEMPTS)
            .collect_vec();
        let nearest = tree
            .answered()
            .filter(|&it| {
                tree.label(it).is_ok() && roles(tree.symbol(it), tree.label(it)).is_action
            })
            .min_by_key(|&it| tree.depth(it));
        let known_way = nearest.map_or(Word::new(), |node| tree.word(node));
        Self { rule, random: Random::new(executor.options.seed), attempts, known_way }
    }

    /// Whether any action so far could be the goal.
    pub fn has_attempts(&self) -> bool {
        !self.attempts.is_empty()
    }

    /// Whether some walk from `place` makes the goal succeed. There must be attempts, and no `max_len`.
    pub fn recovers(&mut self, executor: &mut Executor, place: &[Symbol]) -> Result<bool, Stop> {
        let generator = WalkGenerator::listed(executor);
        for size in BATCHES {
            let words: Vec<Word> = (0..size).map(|_| self.go_on(&generator, place)).collect_vec();
            if self.reaches_goal(executor, &words, place.len())? {
                return Ok(true);
            }
        }
        // The way back may be to wait.
        let waits = Symbol::all(executor.action_count().min(MOST_ATTEMPTS));
        let ends = [&self.attempts[..1], &self.known_way];
        let word = |symbol, end: &[Symbol]| [place, &[symbol; WAIT], end].concat();
        let words: Vec<Word> = waits.flat_map(|it| ends.map(|end| word(it, end))).collect_vec();
        self.reaches_goal(executor, &words, place.len())
    }

    fn go_on(&mut self, generator: &WalkGenerator<Listed>, place: &[Symbol]) -> Word {
        let Self { random, attempts, known_way, .. } = self;
        let steps = if random.one_in(2) { random.below(3) } else { walk_length(random) };
        let mut word = generator.extend(place.to_vec(), steps, random);
        word.extend(&known_way[random.below(known_way.len() + 1).saturating_sub(1)..]);
        word.extend(random.pick(attempts).filter(|_| known_way.is_empty() || random.one_in(2)));
        word
    }

    /// Runs `words`, and says whether the goal succeeds in one of them, at step `from` or later.
    fn reaches_goal(
        &self,
        executor: &mut Executor,
        words: &[Word],
        from: usize,
    ) -> Result<bool, Stop> {
        let is_whole = !executor.form().answers_prefixes();
        let cases = executor.run(words, Wants::REPLIES)?;
        let watched = &mut executor.monitor.rules[self.rule];
        Ok(cases.iter().any(|case| {
            (from..case.word.len()).any(|step| {
                let label = case.answer[if is_whole { 0 } else { step }];
                label.is_ok()
                    && watched.roles(&executor.vocabulary, case.word[step], label).is_action
            })
        }))
    }

    /// Tries a sample of the places that exploration reached. `Ok` is their number, and `Err` a
    /// short way to one from which no walk recovered.
    pub fn sample(&mut self, executor: &mut Executor) -> Result<Result<usize, Word>, Stop> {
        let tree = &executor.tree;
        let is_place = |&node: &NodeId| {
            tree.depth(node) <= DEEPEST_PLACE && executor.form().goes_on(tree.label(node))
        };
        let nodes: Vec<NodeId> =
            NodeId::all(tree.node_count()).skip(1).filter(is_place).collect_vec();
        let drawn = (0..PLACES).filter_map(|_| self.random.pick(&nodes).map(|&it| tree.word(it)));
        let is_deep = |&node: &NodeId| {
            tree.depth(node) == REPEATS && executor.form().goes_on(tree.label(node))
        };
        let deep = NodeId::all(tree.node_count())
            .filter(is_deep)
            .take(DEEP_PLACES)
            .map(|it| tree.word(it));
        let mut places: Vec<Word> = drawn.chain(deep).chain([Word::new()]).collect_vec();
        places.order_by(|a, b| (a.len(), a).cmp(&(b.len(), b)));
        places.dedup();
        for place in &places {
            if !self.recovers(executor, place)? {
                return self.shorten(executor, place.clone()).map(Err);
            }
        }
        Ok(Ok(places.len()))
    }

    fn shorten(&mut self, executor: &mut Executor, place: Word) -> Result<Word, Stop> {
        let mut stop = None;
        let tries = if place.len() > DEEPEST_PLACE { 0 } else { MOST_DELETIONS };
        let mut is_stuck = |candidate: &[Symbol]| -> Result<bool, Stop> {
            let answer = executor.execute(&[candidate.to_vec()])?.concat();
            let is_place = answer.last().is_none_or(|&last| executor.form().goes_on(last));
            Ok(is_place && !self.recovers(executor, candidate)?)
        };
        let shorter = delete_steps(place, tries, |candidate| {
            if stop.is_none() {
                match is_stuck(candidate) {
                    Ok(true) => return Some(candidate.to_vec()),
                    Ok(false) => {}
                    Err(reason) => stop = Some(reason),
                }
            }
            None
        });
        stop.map_or(Ok(shorter), Err)
    }
}
