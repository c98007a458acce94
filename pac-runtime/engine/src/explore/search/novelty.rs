//! Goes on from whatever is new until little is. This explores a system that is too large to close.

use crate::collections::{CollectVec, SortedMap};
use crate::exec::{Executor, Stop};
use crate::explore::corpus::{Corpus, Group, ReplyFeatures};
use crate::explore::effort::Effort;
use crate::explore::walk::{Listed, Spread, WalkGenerator, walk_length};
use crate::guards::Walk;
use crate::model::{Kind, Paths, StateId, Symbol, Word};
use crate::random::Random;

const FEWEST_ROUNDS: usize = 4;
const MOST_ROUNDS: usize = 64;
/// A lead is followed by every action if there are at most this many, and else by one of each kind.
const MOST_FOLLOWERS: usize = 64;
const LONG_LEAD: usize = 256;
const STEPS_AFTER_LEAD: usize = 6;
const MOST_CROSSING_ROUNDS: usize = 4;
const LONGEST_CROSSING: usize = 16;
/// In the sequence form each step of a walk takes an execution, so walks have at most this many.
const LONGEST_SEQUENCE_WALK: usize = 24;

/// Runs rounds of random walks from the sequences in its corpus, which grows with each new feature.
pub struct NoveltySearch {
    effort: Effort,
    pub features: ReplyFeatures,
    pub corpus: Corpus,
    generator: WalkGenerator<Listed>,
    /// The walks so far, which guards can be learned from.
    pub walks: Vec<Walk>,
    pub longest_walk: usize,
    rounds: usize,
    /// The executions that have followed leads.
    followers: usize,
}

impl NoveltySearch {
    /// Fills the corpus with `seeds`, and with the shortest way to each reply that was seen so far.
    pub fn start(
        executor: &mut Executor,
        effort: Effort,
        features: ReplyFeatures,
        seeds: impl Iterator<Item = Word>,
    ) -> Result<Self, Stop> {
        let mut search = Self {
            effort,
            features,
            corpus: Corpus::default(),
            generator: WalkGenerator::listed(executor),
            walks: Vec::new(),
            longest_walk: 0,
            rounds: 0,
            followers: 0,
        };
        seeds.for_each(|seed| search.corpus.seed(Group::State, seed));
        let found = first_replies(executor).into_iter().map(|word| (word.len() - 1, word));
        search.walk(executor, found.map(|(from, word)| (word, from)).collect_vec())?;
        Ok(search)
    }

    /// Walks until little is new, or until the reply classes no longer fit. `thoroughness` multiplies
    /// the fewest rounds.
    pub fn run(
        &mut self,
        executor: &mut Executor,
        thoroughness: usize,
        random: &mut Random,
    ) -> Result<(), Stop> {
        let (round, quiet) = (self.effort.round, self.effort.quiet * executor.options.eps.min(0.1));
        let (fewest, most) = (FEWEST_ROUNDS * thoroughness, self.rounds + MOST_ROUNDS);
        while !executor.reply_classes.is_outgrown() {
            executor
                .announce("looking for new behaviour", fewest.saturating_sub(self.rounds) * round);
            self.follow_leads(executor, random)?;
            let draw = |_| Self::draw(executor, &self.generator, &self.corpus, random);
            let words = (0..round).map(draw).collect_vec();
            let novel = self.walk(executor, words)?;
            self.rounds += 1;
            if self.rounds == 1 {
                self.look_deeper(executor, random)?;
            }
            let is_quiet = novel as f64 <= quiet * round as f64 && !self.corpus.has_leads();
            if (is_quiet && self.rounds >= fewest) || self.rounds >= most {
                break;
            }
        }
        Ok(())
    }

    /// A walk of a round, and the step from which it is random. Half of them start from `corpus`.
    pub fn draw(
        executor: &Executor,
        generator: &WalkGenerator<Listed>,
        corpus: &Corpus,
        random: &mut Random,
    ) -> (Word, usize) {
        let start = if random.one_in(2) { corpus.pick(random) } else { Word::new() };
        let (from, mut steps) = (start.len(), walk_length(random));
        if !executor.form().answers_prefixes() {
            steps = steps.min(LONGEST_SEQUENCE_WALK);
        }
        (generator.extend(start, steps, random), from)
    }

    /// Each word comes with the step from which it is random. Returns how many showed something new.
    fn walk(&mut self, executor: &mut Executor, words: Vec<(Word, usize)>) -> Result<usize, Stop> {
        let (words, froms): (Vec<Word>, Vec<usize>) = words.into_iter().unzip();
        let mut novel = 0;
        for (case, from) in executor.walk(&words)?.into_iter().zip(froms) {
            novel += usize::from(self.features.add(&mut self.corpus, &case));
            self.walks.push(Walk { case, from });
        }
        Ok(novel)
    }

    /// Tries each action after each lead, until that gives no new leads.
    fn follow_leads(&mut self, executor: &mut Executor, random: &mut Random) -> Result<(), Stop> {
        let most = self.effort.lead_rounds * self.effort.round;
        while self.corpus.has_leads() && !executor.reply_classes.is_outgrown() {
            let mut words = Vec::new();
            for lead in self.corpus.take_leads() {
                let mut followers: Word = match executor.action_count() {
                    all @ ..=MOST_FOLLOWERS => Symbol::all(all).collect_vec(),
                    _ => Kind::all(executor.kinds.count())
                        .filter_map(|kind| random.pick(executor.kinds.actions(kind)).copied())
                        .collect_vec(),
                };
                if lead.len() > LONG_LEAD && followers.len() > self.effort.after_long_lead {
                    random.shuffle(&mut followers);
                    followers.truncate(self.effort.after_long_lead);
                }
                let is_affordable = self.followers + words.len() < most;
                for symbol in followers.into_iter().filter(|_| is_affordable) {
                    let (start, steps) =
                        ([&lead[..], &[symbol]].concat(), random.below(STEPS_AFTER_LEAD));
                    words.push((self.generator.extend(start, steps, random), lead.len()));
                }
            }
            self.followers += words.len();
            self.walk(executor, words)?;
        }
        Ok(())
    }

    /// Runs long walks, repeated cycles, and walks that the control model keeps out of its traps.
    fn look_deeper(&mut self, executor: &mut Executor, random: &mut Random) -> Result<(), Stop> {
        executor.announce("looking for faults", 0);
        let (Self { effort, generator, .. }, guide) = (&*self, &self.features.control_model);
        let starts: Vec<Word> = self.corpus.sequences().map(<[_]>::to_vec).collect_vec();
        let mut words = generator.long_walks_along(guide, 2 * effort.long_walks, random);
        words.extend(generator.repeated_cycles(&starts, effort.cycle_steps, random));
        let (longest, live) = (words.iter().map(Vec::len).max(), guide.live_steps());
        for _ in 0..effort.round {
            let steps = walk_length(random).min(executor.max_len());
            let mut walker = generator.weighted(Spread::Wide, &[], random);
            words.push(walker.walk_along(guide, &live, steps, random));
        }
        words.extend(self.crossings(executor.max_len(), random));
        self.longest_walk = longest.unwrap_or(0);
        if !executor.form().answers_prefixes() {
            return executor.execute(&words).map(drop);
        }
        for case in executor.walk(&words)? {
            self.features.add(&mut self.corpus, &case);
        }
        Ok(())
    }

    /// The way to each reply, tried from each state of the control model. It often works there too,
    /// and where a refusal ends the sequence, random steps would seldom get that far.
    fn crossings(&self, max_len: usize, random: &mut Random) -> Vec<Word> {
        let control_model = &self.features.control_model;
        let states = &Paths::access_sequences(control_model)[1..];
        let is_aside =
            |symbol: &Symbol| !control_model.step(StateId::START, *symbol).label.is_known();
        let mut pairs: Vec<(&Word, &[Symbol])> = (self.corpus.sequences_of(Group::Reply))
            .filter(|way| way.iter().any(is_aside) && way.len() <= LONGEST_CROSSING)
            .flat_map(|way| states.iter().map(move |state| (state, way)))
            .collect_vec();
        random.shuffle(&mut pairs);
        let cross = |(state, way): (&Word, &[Symbol])| {
            state.iter().chain(way).copied().take(max_len).collect_vec()
        };
        pairs.into_iter().take(MOST_CROSSING_ROUNDS * self.effort.round).map(cross).collect_vec()
    }
}

/// For each action and reply class that any execution so far has shown, the shortest sequence that does.
fn first_replies(executor: &mut Executor) -> Vec<Word> {
    let Executor { tree, reply_classes, vocabulary, .. } = executor;
    let mut shortest = SortedMap::new();
    for node in tree.answered() {
        let reply_class = reply_classes.of(vocabulary, tree.symbol(node), tree.label(node));
        let best = shortest.get_or_insert((tree.symbol(node), reply_class), node);
        if tree.depth(node) < tree.depth(*best) {
            *best = node;
        }
    }
    shortest.into_values().map(|node| tree.word(node)).collect_vec()
}
