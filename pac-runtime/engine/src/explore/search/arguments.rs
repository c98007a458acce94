//! Searches for faults with drawn arguments, and finds the few sample values that a model needs.
//!
//! Its executions are beside the budget, which is the model's; but a small budget makes them few.

use super::accumulation::Amounts;
use super::deep_calls::vary_deep_calls;
use super::rare_calls::search_rare_calls;
use super::repeats::{Miss, repeat};
use super::samples::SampleRefiner;
use super::view;
use crate::collections::{CollectVec, Order, SortedMap};
use crate::data::{SampleValues, Walk};
use crate::exec::{BATCH, Executor, Stop, SuccessRate};
use crate::explore::effort::Effort;
use crate::explore::walk::{Drawn, Spread, WalkGenerator};
use crate::model::{Case, Machine, NodeId, Paths, Word};
use crate::random::Random;
use crate::system::{Variation, Wants};
use crate::values::{MaskLearner, NamedSequence};
use std::rc::Rc;

const FIRST_BATCH: usize = 2;
/// The very first walks, one in this many, keep to the smallest values. Most bugs need no others, and
/// their witnesses then need little shrinking.
const PLAIN_SHARE: usize = 16;
/// Walks are cut and carried on this many times, each time with what they have returned so far.
const GENERATIONS: usize = 3;
const LONGEST_STEM: usize = 40;
const BRANCHES: usize = 4;
/// After a model is learned there are this many rounds of walks, and one more for every few kinds.
const LATER_ROUNDS: usize = 4;
const KINDS_PER_ROUND: usize = 4;
/// Under a budget, each stage has at most this share of it in walks.
const BUDGET_SHARE: usize = 8;
const FEWEST_WALKS: usize = 16;

/// Runs walks with drawn arguments, before and after a model is learned over sample values. Where the
/// system tells a drawn argument from the sample that stands for it, the samples are refined.
pub struct ArgumentSearch {
    effort: Effort,
    random: Random,
    generator: WalkGenerator<Drawn>,
    refiner: Option<SampleRefiner>,
    most_walks: usize,
    /// Masks the returned values that vary. Drawing from those would make one run differ from the next.
    learner: MaskLearner,
    walks: usize,
}

impl ArgumentSearch {
    /// `None` if the driver's actions are all listed. With no model to follow, it only hunts.
    pub fn new(
        executor: &Executor,
        effort: Effort,
        has_model: bool,
        random: &mut Random,
    ) -> Option<Self> {
        let generator = WalkGenerator::drawn(executor)?;
        let mut learner = MaskLearner::default();
        // A hash order that no experiment has shown yet must not steer the draws either.
        learner.masks.sorts_braces = true;
        Some(Self {
            effort,
            random: random.fork(),
            refiner: has_model.then(|| SampleRefiner::new(Rc::clone(generator.shape()))),
            generator,
            most_walks: executor
                .options
                .budget
                .map_or(usize::MAX, |budget| FEWEST_WALKS.max(budget / BUDGET_SHARE)),
            learner,
            walks: 0,
        })
    }

    pub fn walks(&self) -> usize {
        self.walks
    }

    /// The samples that stand for every argument that was drawn so far, as far as any can.
    pub fn sample_values(&self) -> SampleValues {
        self.refiner
            .as_ref()
            .map_or_else(SampleValues::full, |refiner| refiner.sample_values.clone())
    }

    /// Gives up on finding a few that stand for all.
    pub fn fill_sample_values(&mut self) {
        if let Some(refiner) = &mut self.refiner {
            refiner.sample_values.fill();
        }
    }

    /// Searches before any model is learned.
    pub fn open(&mut self, executor: &mut Executor, scenarios: &[Word]) -> Result<(), Stop> {
        executor.announce("looking for faults", 0);
        executor.beside_budget(|executor| {
            let (count, mut cases) = (self.effort.first_walks.min(self.most_walks), Vec::new());
            while cases.len() < count {
                // Small batches at first, since most bugs are met early.
                let batch = cases.len()
                    ..count.min(cases.len() + (cases.len() / 4).clamp(FIRST_BATCH, BATCH));
                let walks: Vec<Walk> = batch.map(|nth| self.opening_walk(nth, count)).collect_vec();
                cases.extend(self.run(executor, &walks)?);
            }
            let mut latest = 0..cases.len();
            for _ in 0..GENERATIONS {
                let walks = self.branch(executor, &cases[latest.clone()], count / 2)?;
                cases.extend(self.run(executor, &walks)?);
                latest = latest.end..cases.len();
            }
            let mut given = executor.run(scenarios, Wants::REPLIES)?;
            given.extend(self.follow_view(executor, &cases)?);
            let rare = search_rare_calls(
                executor,
                &self.generator,
                self.effort.rare_round.min(self.most_walks / 2),
            )?;
            let walks = rare.iter().map(|word| executor.data(word)).collect_vec();
            executor.drawn.iter_mut().for_each(|drawn| drawn.rare_calls.clone_from(&walks));
            let rare = executor.run(&rare, Wants::REPLIES)?;
            let Some(refiner) = &mut self.refiner else { return Ok(()) };
            refiner.take(executor, &[&given[..], &cases, &rare].concat())?;
            refiner.add_whole(executor, &rare)?;
            refiner.keep_successes(executor, &cases)
        })
    }

    /// Whether the arguments are data. A short opening may not have shown that, so this goes on for a few more.
    pub fn seek_data(&mut self, executor: &mut Executor) -> Result<bool, Stop> {
        const MOST_OPENINGS: usize = 8;
        for _ in 0..MOST_OPENINGS {
            if self.has_seen_data() {
                break;
            }
            let count = self.effort.first_walks;
            let walks = (count..2 * count).map(|nth| self.opening_walk(nth, count)).collect_vec();
            let cases = self.run(executor, &walks)?;
            self.refine(executor, &cases)?;
        }
        Ok(self.has_seen_data())
    }

    /// Adds the samples that `cases` show to be missing.
    fn refine(&mut self, executor: &mut Executor, cases: &[Case]) -> Result<(), Stop> {
        self.refiner.as_mut().map_or(Ok(()), |refiner| refiner.take(executor, cases))
    }

    fn has_seen_data(&self) -> bool {
        self.sample_values().is_open(self.generator.shape())
    }

    /// The `nth` of the `count` first walks.
    fn opening_walk(&mut self, nth: usize, count: usize) -> Walk {
        let spread = if nth < count / PLAIN_SHARE { Spread::Plain } else { Spread::Wide };
        let (mut walker, steps) = self.generator.opening(nth, spread, &mut self.random);
        walker.walk(steps, &mut self.random)
    }

    /// Searches after a model is learned, from its states and along the sequences that explored it. True if the system
    /// told an argument from the sample that stood for it.
    pub fn follow_up(
        &mut self,
        executor: &mut Executor,
        model: Option<&Machine>,
    ) -> Result<bool, Stop> {
        let rounds = LATER_ROUNDS + self.generator.kind_count() / KINDS_PER_ROUND;
        let count = (rounds * self.effort.drawn_round).min(self.most_walks);
        executor.announce("trying random arguments", count);
        let (before, was_open) = (self.sample_values(), self.has_seen_data());
        let mut walks = model.map_or(Vec::new(), |model| self.at_each_state(executor, model));
        self.random.shuffle(&mut walks);
        walks.truncate(count);
        walks.extend((0..count).map(|_| self.later_walk(executor)).collect_vec());
        walks.extend(self.with_spelt_actions(executor, model, count));
        walks.extend(self.generator.long_walks(self.effort.long_walks, &mut self.random));
        let cycles = self.generator.repeated_cycles(&[], self.effort.cycle_steps, &mut self.random);
        walks.extend(cycles.into_iter().take(count));
        let narrow =
            (self.generator.kind_count() * self.effort.long_walks).min(self.effort.narrow_walks);
        walks.extend((0..narrow).map(|_| self.generator.narrow_walk(&mut self.random)));
        executor.beside_budget(|executor| {
            let (mut misses, mut amounts) = (Vec::new(), Amounts::default());
            for batch in walks.chunks(self.effort.round) {
                let mut cases = self.run(executor, batch)?;
                let branches = self.branch(executor, &cases, batch.len() / 8)?;
                cases.extend(self.run(executor, &branches)?);
                misses.extend(cases.iter().filter_map(|case| Miss::of(executor, case)));
                cases.iter().for_each(|case| amounts.note(executor, case));
                if !was_open {
                    self.refine(executor, &cases)?;
                }
            }
            // After the walks, since they may be the first to get to the end of a workflow.
            vary_deep_calls(executor, self.effort)?;
            repeat(executor, &misses, self.effort)?;
            amounts.repeat(executor, self.effort.success_repeats)?;
            Ok(self.sample_values() != before)
        })
    }

    /// Follows the view with the commonest small arguments, since one that only moves the view is never a sample.
    /// `first` are the walks so far.
    fn follow_view(&self, executor: &mut Executor, first: &[Case]) -> Result<Vec<Case>, Stop> {
        const WALKS: usize = 32;
        executor.run(&[Word::new()], Wants::VIEWS)?;
        if executor.has_views() != Some(true) {
            return Ok(Vec::new());
        }
        let (mut counts, mut random) = (SortedMap::new(), Random::new(executor.options.seed));
        for _ in 0..WALKS {
            for symbol in executor.word_of(&self.generator.simple_walk(&mut random)) {
                *counts.get_or_insert(symbol, 0) += 1;
            }
        }
        let mut actions: Word = counts.keys().copied().collect_vec();
        actions.order_by_key(|symbol| std::cmp::Reverse(counts[symbol]));
        actions.truncate(view::MOST_FOLLOWERS);
        let rates = executor.drawn_success_rates(first, self.generator.kind_count());
        let effort = match SuccessRate::suggest_container(&rates) {
            true => self.effort.for_container(),
            false => self.effort,
        };
        let executions = executor.options.execution_limit();
        executor.spending(executions, |executor| view::follow(executor, effort, actions, false))
    }

    fn run(&mut self, executor: &mut Executor, walks: &[Walk]) -> Result<Vec<Case>, Stop> {
        self.walks += walks.len();
        executor.run_drawn(walks, Wants::REPLIES)
    }

    /// About `count` walks that start as some of `cases` do, and go on with the values returned.
    fn branch(
        &mut self,
        executor: &mut Executor,
        cases: &[Case],
        count: usize,
    ) -> Result<Vec<Walk>, Stop> {
        if !executor.may_give_values() {
            return Ok(Vec::new());
        }
        let stems = count / BRANCHES / executor.statistics.weight_of_values();
        let mut stem = |_| {
            let Case { word, answer, .. } = self.random.pick(cases)?;
            let live = word.len() - usize::from(answer.last()?.ends());
            let longest = self.random.between(1, LONGEST_STEM).min(live);
            (longest > 0).then(|| word[..self.random.between(1, longest)].to_vec())
        };
        let stems: Vec<Word> = (0..stems).filter_map(&mut stem).collect_vec();
        let first = executor.run(&stems, Wants::VALUES)?;
        let first = first.iter().map(|case| executor.replies(case)).collect_vec();
        let names: Vec<Vec<String>> =
            stems.iter().map(|stem| executor.vocabulary.names(stem)).collect_vec();
        executor.learn_masks(&mut self.learner, &[Variation::Surroundings(1)], &names, &first)?;
        let mut walks = Vec::new();
        for ((stem, names), replies) in stems.iter().zip(&names).zip(&first) {
            let masked = self.learner.masks.apply(NamedSequence(executor.form(), names), replies);
            let returned: Vec<String> =
                masked.into_iter().filter_map(|it| Some(it.into_value()?.into())).collect_vec();
            walks.extend(
                (0..BRANCHES).map(|_| {
                    self.generator.branch(executor.data(stem), &returned, &mut self.random)
                }),
            );
        }
        Ok(walks)
    }

    /// Walks with the values that rules spell: at each state, and among other steps.
    fn with_spelt_actions(
        &mut self,
        executor: &Executor,
        model: Option<&Machine>,
        most: usize,
    ) -> Vec<Walk> {
        let (spelt, Self { random, generator, .. }) = (executor.spelt_actions(), self);
        let ways = model.into_iter().flat_map(Paths::access_sequences);
        let mut starts: Vec<Walk> = ways
            .filter(|way| way.len() < executor.max_len())
            .flat_map(|way| {
                spelt.iter().map(move |action| [executor.data(&way), vec![action.clone()]].concat())
            })
            .collect_vec();
        random.shuffle(&mut starts);
        let mut walks: Vec<Walk> =
            starts.into_iter().take(most).map(|it| generator.branch(it, &[], random)).collect_vec();
        for _ in (0..most / 4).filter(|_| !spelt.is_empty()) {
            let mut walk = generator.walk(&[], random);
            for step in &mut walk {
                if let Some(action) = random.pick(&spelt)
                    && random.one_in(4)
                {
                    step.clone_from(action);
                }
            }
            walks.push(walk);
        }
        walks
    }

    /// Walks that try each action with other arguments, at each state of `model`.
    fn at_each_state(&mut self, executor: &Executor, model: &Machine) -> Vec<Walk> {
        let ways = Paths::access_sequences(model).into_iter();
        let pairs: Vec<(Word, _)> = ways
            .flat_map(|way| model.symbols().map(move |symbol| (way.clone(), symbol)))
            .collect_vec();
        let mut walk = |(way, symbol): &(Word, _)| {
            let varied = self.generator.vary(
                executor.data(&[way, &[*symbol][..]].concat()),
                way.len(),
                &mut self.random,
            );
            self.generator.branch(varied, &[], &mut self.random)
        };
        pairs.iter().cycle().take(BRANCHES * pairs.len()).map(&mut walk).collect_vec()
    }

    /// A new walk, which may follow a rare call; or, as often, a sequence that learning ran, with other arguments.
    fn later_walk(&mut self, executor: &Executor) -> Walk {
        const DRAWS: usize = 8;
        let Self { random, generator, .. } = self;
        let mut nodes = (0..DRAWS).map(|_| NodeId::new(random.below(executor.tree.node_count())));
        let explored = nodes.find(|&node| {
            executor.tree.depth(node) <= 2 * LONGEST_STEM && !executor.tree.label(node).ends()
        });
        match explored.filter(|_| random.one_in(2)) {
            Some(node) => {
                let from = random.below(executor.tree.depth(node) + 1);
                generator.branch(
                    generator.vary(executor.data(&executor.tree.word(node)), from, random),
                    &[],
                    random,
                )
            }
            None => {
                generator.walk(executor.drawn.as_ref().map_or(&[], |it| &it.rare_calls), random)
            }
        }
    }
}
