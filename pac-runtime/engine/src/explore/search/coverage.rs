//! Searches for faults by mutating the sequences that reach new code, as a fuzzer does.
//!
//! It runs once the score is known, so a machine that can't measure coverage gets the same score.

use crate::collections::{CollectVec, Order};
use crate::coverage::Hit;
use crate::exec::{Executor, FirstReach, Stop};
use crate::explore::corpus::{Corpus, Group, Interest, Sighting};
use crate::explore::walk::{Drawn, Listed, WalkGenerator};
use crate::explore::{Effort, shrink::delete_steps};
use crate::laws::Checking;
use crate::model::{Case, Symbol, Word};
use crate::random::Random;
use crate::system::Wants;
use rustc_hash::FxHashSet;
use std::time::Instant;

/// A test's own search ends after this many rounds in a row that reach no new code.
const QUIET_ROUNDS: usize = 12;
/// It also ends when it has added this part to the steps of the run.
const STEP_SHARE: usize = 5;
/// Or this larger part, as long as one of the last few rounds has reached new code.
const FRUITFUL_STEP_SHARE: usize = 3;
const FRUITFUL_ROUNDS: usize = 3;
/// Mutants tend to grow their arguments, and those take time. So many bytes of an action count as one more step.
const BYTES_OF_A_STEP: usize = 128;
/// The most rounds for the ways that only an earlier search had found.
const ROUNDS_AFTER_RECOVERY: usize = 3;
/// Without coverage, the stored sequences are mutated for so many rounds.
const BLIND_ROUNDS: usize = 2;
/// A sequence that reaches new code gets this many mutants at once.
const MUTANTS_OF_A_FIND: usize = 24;
/// The tries at deleting its steps, and then as many at simplifying its arguments.
const TRIMMING_TRIES: usize = 24;
const FINAL_TRIMMING_TRIES: usize = 64;
/// An action of more bytes has thousands of simpler forms, which take longer to list than the search can afford.
const LONGEST_SIMPLIFIED: usize = 256;
/// One mutant in this many is a new walk, and one is also run with the laws.
const FRESH: usize = 8;
/// A deadline drops the mutants that are being run together, so those are at most this part of the ones before.
const LOST_SHARE: usize = 16;

/// The `fewest_steps` of a region that one sequence ran differently on two runs. It would steer the search by chance.
const UNSTEADY: [usize; Hit::MAGNITUDES] = [0; Hit::MAGNITUDES];

/// Makes mutants, of whichever sort the driver's actions are.
enum Mutator {
    Drawn(WalkGenerator<Drawn>),
    Listed(WalkGenerator<Listed>),
}

/// A sequence that was the first to reach some region.
struct Find {
    word: Word,
    regions: Vec<u32>,
}

/// The search, with all the code that it has reached.
pub struct CoverageSearch {
    effort: Effort,
    /// It measures nothing, and only mutates the stored sequences.
    is_blind: bool,
    mutator: Mutator,
    random: Random,
    corpus: Corpus,
    /// What the run had reached before this search began.
    earlier: Vec<FirstReach>,
    reached: FxHashSet<u32>,
    /// By region and magnitude, the fewest steps in which the corpus shows it. A sequence has thousands of hits
    /// and nearly all are known, so they are looked up here first.
    fewest_steps: Vec<[usize; Hit::MAGNITUDES]>,
    finds: Vec<Find>,
    /// How many of the finds are of the test's own corpus, and how many have had their mutants.
    stored: usize,
    followed: usize,
    /// What the long arguments of the mutants so far count as.
    further_steps: usize,
    mutants_run: usize,
    /// When a mutant last reached new code. It is only reported, and decides nothing.
    pub last_find: Option<Instant>,
}

impl CoverageSearch {
    /// Runs the test's own corpus, and then the `others` that earlier searches have left.
    pub fn start(
        executor: &mut Executor,
        effort: Effort,
        others: &[Vec<String>],
    ) -> Result<Self, Stop> {
        Self::start_as(executor, effort, others, executor.options.meter.is_none())
    }

    fn start_as(
        executor: &mut Executor,
        effort: Effort,
        others: &[Vec<String>],
        is_blind: bool,
    ) -> Result<Self, Stop> {
        let options = executor.options;
        let mut search = Self {
            effort,
            is_blind,
            mutator: WalkGenerator::drawn(executor)
                .map_or_else(|| Mutator::Listed(WalkGenerator::listed(executor)), Mutator::Drawn),
            random: Random::new(options.seed).fork(),
            corpus: Corpus::default(),
            earlier: executor.take_first_reaches(),
            reached: FxHashSet::default(),
            fewest_steps: Vec::new(),
            finds: Vec::new(),
            stored: 0,
            followed: 0,
            further_steps: 0,
            mutants_run: 0,
            last_find: None,
        };
        let stored = executor.stored_words();
        let others = others.iter().filter_map(|it| executor.word(it).ok()).collect_vec();
        executor.beside_budget(|executor| {
            search.replay(executor, &stored)?;
            search.stored = search.finds.len();
            search.replay(executor, &others)?;
            search.followed = search.finds.len();
            Ok(search)
        })
    }

    fn replay(&mut self, executor: &mut Executor, words: &[Word]) -> Result<(), Stop> {
        if self.is_blind {
            words.iter().for_each(|word| self.corpus.seed(Group::Code, word.clone()));
            return executor
                .run(words, Wants { laws: Checking::Enforced, ..Wants::REPLIES })
                .map(drop);
        }
        // The shortest sequence to a region should be the one that finds it.
        let mut words = words.to_vec();
        words.order_by_key(|word| {
            word.iter().map(|&it| executor.vocabulary.name(it).len()).sum::<usize>()
        });
        executor
            .run(&words, Wants::COVERAGE)?
            .into_iter()
            .try_for_each(|case| self.take(executor, case, false))
    }

    /// Searches for as long as a test can afford.
    pub fn run(&mut self, executor: &mut Executor) -> Result<(), Stop> {
        if self.is_blind && executor.corpus.is_empty() {
            return Ok(());
        }
        if !self.is_blind {
            // Otherwise plain `cargo test` could meet a fault on a commit that `cargo pac` has passed.
            Self::start_as(executor, self.effort, &[], true)?.run(executor)?;
        }
        let (before, mut quiet) = (executor.statistics.steps, 0);
        while quiet < if self.is_blind { BLIND_ROUNDS } else { QUIET_ROUNDS } {
            let share = if quiet < FRUITFUL_ROUNDS { FRUITFUL_STEP_SHARE } else { STEP_SHARE };
            if executor.statistics.steps + self.further_steps >= before + before / share {
                break;
            }
            quiet = if self.round(executor)? { 0 } else { quiet + 1 };
        }
        Ok(())
    }

    /// Finds a way to the code that the run had reached before this search, and that this search has not. Those ways
    /// lie deepest, so they get their mutants too.
    pub fn recover_earlier(&mut self, executor: &mut Executor) -> Result<(), Stop> {
        self.followed = self.finds.len();
        executor.beside_budget(|executor| {
            for nth in (0..self.earlier.len()).rev() {
                let FirstReach { sequences, regions } = &self.earlier[nth];
                if !regions.iter().all(|it| self.reached.contains(it) || self.is_unsteady(*it)) {
                    let words =
                        sequences.iter().filter_map(|it| executor.word(it).ok()).collect_vec();
                    let cases = executor.run(&words, Wants::COVERAGE)?;
                    cases.into_iter().try_for_each(|case| self.take(executor, case, true))?;
                }
            }
            Ok::<_, Stop>(())
        })?;
        for _ in 0..ROUNDS_AFTER_RECOVERY {
            if self.followed < self.finds.len() {
                self.round(executor)?;
            }
        }
        Ok(())
    }

    /// Runs some hundreds of mutants, and says whether any reached new code.
    pub fn round(&mut self, executor: &mut Executor) -> Result<bool, Stop> {
        executor.announce("looking for lines not yet run", 0);
        let (known, size) = (self.finds.len(), self.effort.round);
        let leads = &self.finds
            [self.followed..known.min(self.followed + size.div_ceil(2 * MUTANTS_OF_A_FIND))];
        self.followed += leads.len();
        let mut parents =
            leads.iter().flat_map(|it| vec![it.word.clone(); MUTANTS_OF_A_FIND]).collect_vec();
        parents.extend((parents.len()..size).map(|_| self.pick()).collect_vec());
        let words = parents.iter().map(|parent| self.mutant(executor, parent)).collect_vec();
        let sizes = words.iter().flatten().map(|&it| executor.vocabulary.name(it).len());
        self.further_steps += sizes.map(|it| it / BYTES_OF_A_STEP).sum::<usize>();
        executor.beside_budget(|executor| {
            if self.is_blind {
                return executor.run(&words, Wants::REPLIES).map(|_| false);
            }
            let outcome = self.run_mutants(executor, &words);
            self.last_find = (self.finds.len() > known).then(Instant::now).or(self.last_find);
            outcome.map(|()| self.finds.len() > known)
        })
    }

    /// Under a deadline they run in parts, since a slow system may never get through a whole round.
    fn run_mutants(&mut self, executor: &mut Executor, words: &[Word]) -> Result<(), Stop> {
        let mut done = 0;
        while done < words.len() {
            let most =
                executor.budget.deadline.map_or(words.len(), |_| 1 + self.mutants_run / LOST_SHARE);
            let part = &words[done..words.len().min(done + most)];
            let sampled = part.iter().skip(done.next_multiple_of(FRESH) - done).step_by(FRESH);
            executor.run(&sampled.cloned().collect_vec(), Wants::REPLIES)?;
            for case in executor.run(part, Wants::COVERAGE)? {
                self.take(executor, case, true)?;
            }
            done += part.len();
            self.mutants_run += part.len();
        }
        Ok(())
    }

    /// The sequence of a random feature, or as often one of the later finds, which lie deepest.
    fn pick(&mut self) -> Word {
        let from = self.random.below(self.finds.len());
        match self.random.pick(&self.finds[from..]).filter(|_| self.random.one_in(2)) {
            _ if self.random.one_in(FRESH) => Word::new(),
            Some(find) => find.word.clone(),
            None => self.corpus.pick(&mut self.random),
        }
    }

    fn mutant(&mut self, executor: &mut Executor, parent: &Word) -> Word {
        let other = self.pick();
        match &self.mutator {
            Mutator::Listed(generator) => {
                generator.mutant(parent.clone(), &other, &mut self.random)
            }
            Mutator::Drawn(generator) => {
                let walk = generator.mutant(
                    executor.data(parent),
                    &executor.data(&other),
                    &mut self.random,
                );
                executor.word_of(&walk)
            }
        }
    }

    /// Keeps `case` for each feature that is new, or that it shows in fewer steps.
    fn take(&mut self, executor: &mut Executor, case: Case, trims: bool) -> Result<(), Stop> {
        let shortened = self.shortened_by(&case);
        if shortened.is_empty() {
            return Ok(());
        }
        if shortened.iter().any(|&hit| !self.corpus.has_seen(&sighting(hit, 0))) {
            let again = measure(executor, &case.word)?;
            self.make_room_for(&again);
            for (one, other) in [(&case.hits, &again.hits), (&again.hits, &case.hits)] {
                for hit in one.iter().filter(|it| other.binary_search(it).is_err()) {
                    self.fewest_steps[hit.region as usize] = UNSTEADY;
                }
            }
            let new = self
                .steady(&case)
                .map(|it| it.region)
                .filter(|it| !self.reached.contains(it))
                .collect_vec();
            if !new.is_empty() {
                let find =
                    if trims { trimmed(executor, again, &new, TRIMMING_TRIES)? } else { again };
                // The find is kept even if its trimming took the rest of the time.
                let laws = Wants { laws: Checking::Enforced, ..Wants::REPLIES };
                executor.until(None, |it| it.run(std::slice::from_ref(&find.word), laws))?;
                let regions = self.steady(&find).map(|it| it.region).collect_vec();
                self.reached.extend(&regions);
                self.add(&find);
                self.finds.push(Find { word: find.word, regions });
            }
        }
        self.add(&case);
        Ok(())
    }

    fn steady(&self, case: &Case) -> impl Iterator<Item = Hit> {
        case.hits.iter().copied().filter(|it| !self.is_unsteady(it.region))
    }

    fn is_unsteady(&self, region: u32) -> bool {
        self.fewest_steps.get(region as usize) == Some(&UNSTEADY)
    }

    fn make_room_for(&mut self, case: &Case) {
        let regions = case.hits.last().map_or(0, |it| it.region as usize + 1);
        let regions = regions.max(self.fewest_steps.len());
        self.fewest_steps.resize(regions, [usize::MAX; Hit::MAGNITUDES]);
    }

    /// The steady hits of `case` that the corpus lacks, or has only in more steps.
    fn shortened_by(&mut self, case: &Case) -> Vec<Hit> {
        self.make_room_for(case);
        let (fewest, steps, mut hits) = (&self.fewest_steps[..], case.word.len(), Vec::new());
        for hit in &case.hits {
            if steps < fewest[hit.region as usize][hit.magnitude as usize] {
                hits.push(*hit);
            }
        }
        hits
    }

    fn add(&mut self, case: &Case) {
        let (word, steps) = (case.word[..].into(), case.word.len());
        for hit in self.shortened_by(case) {
            self.corpus.add(&word, sighting(hit, steps));
            self.fewest_steps[hit.region as usize][usize::from(hit.magnitude)] = steps;
        }
    }

    /// Up to `most` sequences, which together reach what the stored ones do not. `skips_earlier` leaves out the code
    /// that the run had reached before this search.
    pub fn additions(
        &self,
        executor: &mut Executor,
        most: usize,
        skips_earlier: bool,
    ) -> Result<Vec<Word>, Stop> {
        let (stored, others) = self.finds.split_at(self.stored);
        let mut covered =
            FxHashSet::<u32>::from_iter(stored.iter().flat_map(|it| &it.regions).copied());
        covered.extend(self.earlier.iter().filter(|_| skips_earlier).flat_map(|it| &it.regions));
        let mut added = Vec::new();
        // The later finds were the hardest to make, and they pass through much that the earlier ones reach.
        for Find { word, regions } in others.iter().rev() {
            let new = regions.iter().copied().filter(|&it| covered.insert(it)).collect_vec();
            if !new.is_empty() && added.len() < most {
                // People read these, so each loses the steps that reach only what other sequences do.
                let case = Case::new(word.clone(), Vec::new());
                let case =
                    executor.beside_budget(|it| trimmed(it, case, &new, FINAL_TRIMMING_TRIES))?;
                added.push(case.word);
            }
        }
        Ok(added)
    }

    /// All that a later search needs to go on from here.
    pub fn sequences(&self) -> Vec<Word> {
        let mut seen = FxHashSet::default();
        let all = self.finds.iter().map(|it| &it.word[..]).chain(self.corpus.sequences());
        all.filter(|it| seen.insert(*it)).map(<[_]>::to_vec).collect_vec()
    }
}

fn sighting(Hit { region, magnitude }: Hit, steps: usize) -> Sighting {
    let feature = u64::from(region) << 8 | u64::from(magnitude);
    Sighting { group: Group::Code, feature, steps, interest: Interest::Start }
}

fn measure(executor: &mut Executor, word: &[Symbol]) -> Result<Case, Stop> {
    Ok(executor.run(&[word.to_vec()], Wants::COVERAGE)?.pop().unwrap_or_default())
}

/// `case` with fewer steps and simpler arguments, as far as it still reaches all the `wanted` regions, and as far
/// as the time allows.
fn trimmed(
    executor: &mut Executor,
    mut case: Case,
    wanted: &[u32],
    tries: usize,
) -> Result<Case, Stop> {
    let (mut stop, word) = (None, case.word.clone());
    let mut attempt = |executor: &mut Executor, word: &[_]| {
        let tried =
            stop.is_none().then(|| measure(executor, word))?.map_err(|it| stop = Some(it)).ok()?;
        let has = |region: &u32| tried.hits.binary_search_by_key(region, |it| it.region).is_ok();
        wanted.iter().all(has).then(|| {
            case = tried;
            case.word.clone()
        })
    };
    let word = delete_steps(word, tries, |word| attempt(executor, word));
    if let Some(shape) = executor.drawn.as_ref().map(|it| it.shape.clone()) {
        let (mut walk, mut tries) = (executor.data(&word), 0..tries);
        for step in (0..walk.len()).rev() {
            if tries.is_empty() || executor.vocabulary.name(word[step]).len() > LONGEST_SIMPLIFIED {
                continue;
            }
            let mut simpler = shape.simpler(&walk[step]).into_iter();
            while let Some(action) = simpler.next().filter(|_| tries.next().is_some()) {
                let before = std::mem::replace(&mut walk[step], action);
                let word = executor.word_of(&walk);
                match attempt(executor, &word) {
                    Some(_) => simpler = shape.simpler(&walk[step]).into_iter(),
                    None => walk[step] = before,
                }
            }
        }
    }
    stop.filter(|it| !matches!(it, Stop::Budget)).map_or(Ok(case), Err)
}
