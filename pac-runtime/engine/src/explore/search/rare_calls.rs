//! Finds the way to calls that random walks seldom get right, such as an order that needs stock, a
//! price and a valid discount.
//!
//! It keeps the shortest sequence to each new reply of such a call, goes on from those sequences, and
//! changes one argument of their actions at a time (Pacheco and others, *Feedback-Directed Random Test
//! Generation*, 2007). The test's seed has no say, so every run gives a snapshot the same sequences.

use crate::collections::{CollectVec, SortedSet};
use crate::data::{Datum, Shape, Walk};
use crate::debug_text::Node;
use crate::exec::{Executor, Stop};
use crate::explore::corpus::{Corpus, Group, Interest, Sighting};
use crate::explore::walk::{Drawn, Spread, WalkGenerator};
use crate::model::{Case, Word};
use crate::random::Random;
use crate::system::Wants;
use crate::text::stable_hash;

/// The search ends after this many rounds in a row with nothing new, or after the most.
const QUIET_ROUNDS: usize = 4;
const MOST_ROUNDS: usize = 32;
/// Trying each literal may take as many walks as this many rounds.
const LITERAL_ROUNDS: usize = 8;
const FEWEST_WALKS: usize = 8;
const NEW_STEPS: usize = 16;
/// A step may take the arguments of one of so many steps before it.
const RECENT_STEPS: usize = 3;
const MOST_SEQUENCES: usize = 96;
/// A value gives at most this many features, since a long one may hold any number of names.
const MOST_NAMES: usize = 8;

/// The search for the kinds of action that are rarely ok.
struct RareCallSearch<'g> {
    generator: &'g WalkGenerator<Drawn>,
    random: Random,
    rare: Vec<usize>,
    corpus: Corpus,
    /// Each ends in a rare kind, and needs all its steps for what that one shows.
    found: Vec<Word>,
}

/// Gives the sequences that it found, in the order in which it did. `round` is the number of walks in each round.
pub fn search_rare_calls(
    executor: &mut Executor,
    generator: &WalkGenerator<Drawn>,
    round: usize,
) -> Result<Vec<Word>, Stop> {
    if !executor.form().answers_prefixes() || generator.kind_count() < 2 {
        return Ok(Vec::new());
    }
    let round = round.min(FEWEST_WALKS.max(round / executor.statistics.weight_of_values()));
    let mut search = RareCallSearch {
        generator,
        random: Random::new(0),
        rare: Vec::new(),
        corpus: Corpus::default(),
        found: Vec::new(),
    };
    let walks = (0..round).map(|_| generator.simple_walk(&mut search.random)).collect_vec();
    let mut cases = executor.run_drawn(&walks, Wants::VALUES)?;
    let rates = executor.drawn_success_rates(&cases, generator.kind_count());
    search.rare = (0..rates.len()).filter(|&kind| rates[kind].is_rare()).collect_vec();
    let (mut quiet, rounds) = (0, if search.rare.is_empty() { 0 } else { MOST_ROUNDS });
    let mut has_tried_all = false;
    for _ in 0..rounds {
        let known = search.found.len();
        cases.iter().try_for_each(|case| search.take(executor, case))?;
        quiet = if search.found.len() == known { quiet + 1 } else { 0 };
        let is_stuck = quiet >= QUIET_ROUNDS;
        if is_stuck && has_tried_all || search.found.len() >= MOST_SEQUENCES {
            break;
        }
        has_tried_all |= is_stuck;
        let walks = match is_stuck {
            true => search.last_resorts(executor, LITERAL_ROUNDS * round),
            false => (0..round).map(|_| search.walk(executor)).collect_vec(),
        };
        cases = executor.run_drawn(&walks, Wants::VALUES)?;
    }
    Ok(search.found)
}

fn feature(group: Group, kind: usize, is_ok: bool, what: &str) -> (Group, u64) {
    (group, stable_hash(&format!("{kind} {is_ok} {what}")))
}

fn sighting(&(group, feature): &(Group, u64), steps: usize) -> Sighting {
    Sighting { group, feature, steps, interest: Interest::Start }
}

impl RareCallSearch<'_> {
    /// One or two kept sequences, and then steps that are often rare, or like those that came before.
    fn walk(&mut self, executor: &Executor) -> Walk {
        let Self { generator, random, corpus, rare, .. } = self;
        let starts = random.between(0, 2);
        let mut walk = (0..starts).flat_map(|_| executor.data(&corpus.pick(random))).collect_vec();
        let spread = if random.one_in(2) { Spread::Plain } else { Spread::Modest };
        let (mut walker, stem) = (generator.weighted(spread, &walk, random), walk.clone());
        for _ in 0..NEW_STEPS {
            let (earlier, last) = (random.pick(&stem), stem.last());
            let (kind, recent) =
                (rare[random.below(rare.len())], walk.len().saturating_sub(RECENT_STEPS));
            walk.push(match (random.below(10), earlier.zip(last)) {
                (0, Some((earlier, _))) => earlier.clone(),
                (1, Some((earlier, _))) => walker.mutated(earlier, random),
                (2 | 3, Some((_, last))) => walker.mutated(last, random),
                (4 | 5, _) => walker.step_of(kind, random),
                (6 | 7, _) if !walk.is_empty() => {
                    walker.step_like(kind, &walk[random.between(recent, walk.len() - 1)], random)
                }
                _ => walker.step(random),
            });
        }
        walk.truncate(executor.max_len());
        walk
    }

    /// Walks for the kinds that have yet to succeed: the stored sequences that have one, and up to `most`
    /// that try one literal as its argument, after each of many steps.
    fn last_resorts(&mut self, executor: &mut Executor, most: usize) -> Vec<Walk> {
        let has_succeeded = |kind: usize| {
            self.corpus.has_seen(&sighting(&feature(Group::Reply, kind, true, ""), 0))
        };
        let failing = self.rare.iter().copied().filter(|&kind| !has_succeeded(kind)).collect_vec();
        let stored = executor.stored_words();
        let mut walks = stored.iter().map(|word| executor.data(word)).collect_vec();
        walks.retain(|walk| walk.iter().any(|it| failing.contains(&it.index())));
        for &kind in &failing {
            let actions = self.generator.with_each_literal(kind, &mut self.random);
            for action in actions.into_iter().take(most / failing.len()) {
                let mut walk = self.walk(executor);
                let steps = walk.split_off(walk.len().saturating_sub(NEW_STEPS));
                walk.extend(steps.into_iter().flat_map(|step| [action.clone(), step]));
                walk.truncate(executor.max_len());
                walks.push(walk);
            }
        }
        walks
    }

    /// The features of one step of `case`. Only a rare kind has any.
    fn features(&self, executor: &Executor, case: &Case, step: usize) -> SortedSet<(Group, u64)> {
        let (Some(label), Some(action)) =
            (case.answer.get(step), executor.data(&case.word[step..=step]).pop())
        else {
            return SortedSet::new();
        };
        if !self.rare.contains(&action.index()) || !label.is_scored() || label.ends() {
            return SortedSet::new();
        }
        let feature = |group, what: &str| feature(group, action.index(), label.is_ok(), what);
        let value = case.values.get(step).and_then(Option::as_deref).unwrap_or_default();
        let mut features =
            SortedSet::from_iter(names_in(value).iter().map(|name| feature(Group::Reply, name)));
        features.insert(feature(Group::Reply, ""));
        if label.is_ok() {
            forms(self.generator.shape(), &action, "", &mut |form| {
                _ = features.insert(feature(Group::Argument, form))
            });
        }
        features
    }

    /// Keeps the way to each step of `case` that shows something new.
    fn take(&mut self, executor: &mut Executor, case: &Case) -> Result<(), Stop> {
        for step in 0..case.answer.len() {
            let mut new = self.features(executor, case, step);
            new.retain(|it| !self.corpus.has_seen(&sighting(it, 0)));
            if !new.is_empty() && self.found.len() < MOST_SEQUENCES {
                let word = self.shortened(executor, case, step, &new)?;
                let shared = word[..].into();
                new.iter().for_each(|it| _ = self.corpus.add(&shared, sighting(it, word.len())));
                self.found.push(word);
            }
        }
        Ok(())
    }

    /// The steps of `case` up to `last`, less those without which that one still has the `wanted` features.
    fn shortened(
        &self,
        executor: &mut Executor,
        case: &Case,
        last: usize,
        wanted: &SortedSet<(Group, u64)>,
    ) -> Result<Word, Stop> {
        let mut word = case.word[..=last].to_vec();
        let successes = (0..=last)
            .filter(|&step| step == last || case.answer[step].is_ok())
            .map(|step| case.word[step]);
        let mut attempt = |word: &mut Word, shorter: Word| {
            let cases = executor.run(std::slice::from_ref(&shorter), Wants::VALUES)?;
            if cases.iter().any(|it| {
                it.word.len() == shorter.len()
                    && wanted.is_subset(&self.features(executor, it, shorter.len() - 1))
            }) {
                *word = shorter;
            }
            Ok::<(), Stop>(())
        };
        attempt(&mut word, successes.collect_vec())?;
        for step in (0..word.len() - 1).rev() {
            let shorter = [&word[..step], &word[step + 1..]].concat();
            attempt(&mut word, shorter)?;
        }
        Ok(word)
    }
}

/// The variants and the messages in a value, such as `OutOfStock` or `"bad discount"`. Numbers, keys
/// and ids are data, and would be new without end.
fn names_in(value: &str) -> Vec<String> {
    fn collect(node: &Node, names: &mut SortedSet<String>) {
        let words = node
            .head
            .split(|it: char| it.is_whitespace() || it == '"')
            .filter(|it| it.len() > 1 && it.chars().all(char::is_alphabetic));
        let is_name = node.head.starts_with(char::is_uppercase)
            || node.head.starts_with('"') && node.head.contains(' ');
        let name = words.collect_vec().join(" ");
        names.extend(is_name.then_some(name));
        node.parts.iter().for_each(|child| collect(child, names));
    }
    // They are sorted, since their order in the value may be that of a hash table.
    let mut names = SortedSet::new();
    collect(&Node::parse(value), &mut names);
    names.into_iter().take(MOST_NAMES).collect_vec()
}

/// Visits what sets each part of `datum` apart: its variant, or whether it is none, one or several.
fn forms(shape: &Shape, datum: &Datum, path: &str, visit: &mut dyn FnMut(&str)) {
    let form = match datum {
        Datum::Listed(index) | Datum::Variant(index, _) => *index as i128,
        Datum::Number(number) => *number.clamp(&-1, &2),
        Datum::List(items) => items.len().min(2) as i128,
        Datum::Real(_) => 0,
    };
    visit(&format!("{path}={form}"));
    for (at, part) in datum.parts().iter().enumerate().filter(|_| !shape.is_text()) {
        let place = if matches!(datum, Datum::List(_)) {
            format!("{path}[]")
        } else {
            format!("{path}.{form}.{at}")
        };
        forms(shape.of_part(datum, at), part, &place, visit);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_value_is_known_by_its_variants_and_messages_and_not_by_its_data() {
        let names =
            super::names_in(r#"Err(Invalid { why: "line 7 is empty", sku: Sku("ab"), at: 3 })"#);
        assert_eq!(names, ["Err", "Invalid", "Sku", "line is empty"]);
    }
}
