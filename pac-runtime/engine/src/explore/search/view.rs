//! Follows up each step that changes the view, though every reply may be the same. It only adds
//! executions, which the budget pays for, so no view can make a pass easier.

use crate::collections::{CollectVec, Order};
use crate::exec::{Executor, Stop};
use crate::explore::corpus::{Corpus, Group, add_views};
use crate::explore::effort::Effort;
use crate::explore::explorer::finished;
use crate::explore::walk::WalkGenerator;
use crate::model::{Case, Field, Symbol, Word, variant_of};
use crate::random::Random;
use crate::system::Wants;
use std::collections::HashSet;

const FIRST_WALKS: usize = 64;
const FIRST_STEPS: usize = 100;
/// A place is followed by every action if there are at most this many, and else by a sample.
pub const MOST_FOLLOWERS: usize = 64;
/// Random steps at the end, for what the view does not show.
const TAIL: usize = 4;
/// A cycle that keeps a field moving is repeated this often, and then followed by some actions.
pub const REPEATS: usize = 2_100;
const LONGEST_CYCLE: usize = 4;
/// A number with fewer values than this is no counter.
const COUNTED_VALUES: usize = 8;
/// The last steps of this many ways to a counter's first values are tried as its cycle.
const WAYS_TO_COUNT: usize = 6;
/// It takes at most this share of what is left of the budget.
const BUDGET_SHARE: usize = 8;

/// Follows the view with the model's actions.
pub fn follow_view(executor: &mut Executor, effort: Effort) -> Result<(), Stop> {
    let actions = Symbol::all(executor.action_count()).collect_vec();
    follow(executor, effort, actions, true).map(drop)
}

/// Follows the view with `actions`, and gives each execution in which an action first got some reply.
pub fn follow(
    executor: &mut Executor,
    effort: Effort,
    actions: Word,
    repeats_cycles: bool,
) -> Result<Vec<Case>, Stop> {
    if executor.has_views() != Some(true) {
        return Ok(Vec::new());
    }
    let mut search = ViewSearch {
        // A stream of its own, so that all else is drawn as it would be with no view.
        random: Random::new(executor.options.seed),
        corpus: Corpus::default(),
        most_of_field: effort.view_round / 8,
        most_steps: effort.view_steps,
        after_repeats: effort.after_repeats,
        actions,
        replies: HashSet::new(),
        telling: Vec::new(),
    };
    let work = |executor: &mut Executor| {
        search.open(executor)?;
        search.spread(executor, effort.view_round / 2)?;
        if repeats_cycles {
            search.repeat_cycles(executor)?;
            search.spread(executor, effort.view_round / 8)?;
        }
        Ok(())
    };
    executor.announce("following the view", 0);
    finished(executor.spending(executor.remaining() / BUDGET_SHARE, work))?;
    Ok(search.telling)
}

/// Tries every action after each sequence that gave a field of the view a new value.
struct ViewSearch {
    random: Random,
    corpus: Corpus,
    /// The most values of one field that are followed up.
    most_of_field: usize,
    most_steps: usize,
    after_repeats: usize,
    actions: Word,
    /// Each variant and label that was seen. `telling` has the execution that first showed each.
    replies: HashSet<(String, u32)>,
    telling: Vec<Case>,
}

impl ViewSearch {
    /// Runs each of `endings` after `way`. The views along that way are the same each time, so they are not taken.
    fn run(
        &mut self,
        executor: &mut Executor,
        way: &[Symbol],
        endings: &[Word],
    ) -> Result<Vec<Case>, Stop> {
        let mut words = endings.iter().map(|ending| [way, ending].concat()).collect_vec();
        words.iter_mut().for_each(|word| word.truncate(executor.max_len()));
        let unviewed_steps = way.len().min(executor.max_len());
        let cases = executor.run(&words, Wants { unviewed_steps, ..Wants::VIEWS })?;
        for case in &cases {
            add_views(&mut self.corpus, case);
            let known = self.replies.len();
            let steps = case.word.iter().zip(&case.answer).rev().take(TAIL + 1);
            self.replies.extend(steps.map(|(&symbol, label)| {
                (variant_of(executor.vocabulary.name(symbol)).to_owned(), label.0)
            }));
            self.telling.extend((self.replies.len() > known).then(|| case.clone()));
        }
        Ok(cases)
    }

    /// Runs the first walks, which show which fields are counters.
    fn open(&mut self, executor: &mut Executor) -> Result<(), Stop> {
        let generator = WalkGenerator::listed(executor);
        let count = FIRST_WALKS.min(self.most_steps / FIRST_STEPS / 2);
        let walks =
            (0..count).map(|_| generator.extend(Word::new(), FIRST_STEPS, &mut self.random));
        let words = walks.chain([Word::new()]).collect_vec();
        self.run(executor, &[], &words).map(drop)
    }

    /// So many different actions, each with a random tail.
    fn endings(&mut self, followers: usize) -> Vec<Word> {
        self.random.shuffle(&mut self.actions);
        let Self { actions, random, .. } = self;
        let word = |&first: &Symbol| {
            let tail = (0..TAIL).filter_map(|_| random.pick(actions).copied());
            [first].into_iter().chain(tail).collect_vec()
        };
        actions.iter().take(followers).map(word).collect_vec()
    }

    fn spread(&mut self, executor: &mut Executor, most_places: usize) -> Result<(), Stop> {
        let limit = executor.statistics.steps + self.most_steps;
        for _ in 0..most_places {
            let lead = self.corpus.next_lead(self.most_of_field);
            let Some(way) = lead.filter(|_| executor.statistics.steps < limit) else {
                break;
            };
            let affordable = (limit - executor.statistics.steps).div_ceil(way.len() + TAIL);
            let endings = self.endings(MOST_FOLLOWERS.min(affordable));
            self.run(executor, &way, &endings)?;
        }
        Ok(())
    }

    /// Each number with many values, and the shortest ways to some. Those with the fewest values come
    /// first, since they count what is rare.
    fn counters(&self) -> Vec<(Field, Vec<Word>)> {
        let mut groups = self.corpus.groups().collect_vec();
        groups.retain(|&group| self.corpus.feature_count(group) >= COUNTED_VALUES);
        groups.order_by_key(|&group| self.corpus.feature_count(group));
        let counter = |group| {
            let Group::Number(field) = group else { return None };
            let ways = self.corpus.sequences_of(group).filter(|way| !way.is_empty());
            let mut ways: Vec<&[Symbol]> = ways.collect_vec();
            ways.order_by_key(|way| way.len());
            Some((field, ways.iter().take(WAYS_TO_COUNT).map(|way| way.to_vec()).collect_vec()))
        };
        groups.into_iter().filter_map(counter).collect_vec()
    }

    /// To count to a thousand place by place would take a thousand times as many steps.
    fn repeat_cycles(&mut self, executor: &mut Executor) -> Result<(), Stop> {
        let (limit, mut repeated) = (executor.statistics.steps + self.most_steps, Vec::new());
        for (field, ways) in self.counters() {
            let cycles =
                (1..=LONGEST_CYCLE).flat_map(|steps| ways.iter().map(move |way| (way, steps)));
            for (way, steps) in cycles.filter(|(way, steps)| *steps <= way.len()) {
                let cycle = &way[way.len() - steps..];
                if executor.statistics.steps >= limit {
                    return Ok(());
                }
                if self.keeps_moving(executor, field, way, cycle)? {
                    // Fields often move together.
                    let start =
                        way.iter().rposition(|it| !cycle.contains(it)).map_or(0, |at| at + 1);
                    let before = &way[..start];
                    if !repeated.contains(&(before.to_vec(), cycle.to_vec())) {
                        repeated.push((before.to_vec(), cycle.to_vec()));
                        let long = [way, &cycle.repeat(REPEATS)[..]].concat();
                        let endings = self.endings(self.after_repeats);
                        self.run(executor, &long, &endings)?;
                    }
                    break;
                }
            }
        }
        Ok(())
    }

    fn keeps_moving(
        &mut self,
        executor: &mut Executor,
        field: Field,
        way: &Word,
        cycle: &[Symbol],
    ) -> Result<bool, Stop> {
        const TURNS: usize = 8;
        let cases = self.run(executor, way, &[cycle.repeat(TURNS)])?;
        let number = |turn| Some(cases[0].view(way.len() + turn * cycle.len())?.number(field));
        Ok((0..=TURNS).filter_map(number).collect::<HashSet<_>>().len() > TURNS)
    }
}
