//! The one door to the system. It counts executions against the budget, puts every answer in
//! the observation tree, and turns what goes wrong into a [`Stop`].

mod drawn;
mod progress;
mod record;
mod reference;
mod rules;
mod statistics;
mod sub_alphabet;
mod views;
mod walks;

pub use drawn::Drawn;
pub use progress::{FAULT_NEWS, PROGRESS_PREFIX, fault_news};
pub use reference::Reference;
pub use statistics::Statistics;

use crate::data::SampleValues;
use crate::model::{Case, Form, Kinds, Label, Reply, ReplyClasses, Symbol, Tree, Vocabulary, Word};
use crate::options::{Clock, MOST_ACTIONS, Options};
use crate::rules::Monitor;
use crate::system::{
    ActionNames, Breach, Execution, Failure, Journal, Panic, Pool, Replica, Source, Variation,
    Wants, experiment, list_actions,
};
use crate::values::{Asked, MaskLearner, Rerun};
use crate::{Error, text};
use progress::Progress;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;
use sub_alphabet::SubAlphabet;
use views::Views;

/// Sequences run between two decisions. It does not depend on the number of threads, which is
/// why results don't.
pub const BATCH: usize = 64;
pub const MOST_OUTPUTS: usize = 2_000;

/// Why work stopped before it was done.
#[derive(Debug)]
pub enum Stop {
    Budget,
    TooManyStates,
    TooManyOutputs,
    Fault(Fault),
    Error(Error),
}

impl Stop {
    /// For callers that handle faults and set no limit.
    pub fn into_error(self) -> Error {
        match self {
            Self::Error(error) => error,
            other => Error::Options(format!("the run stopped at a limit: {other:?}")),
        }
    }
}

#[derive(Clone, Debug)]
pub struct Fault {
    /// Up to and including the step that went wrong.
    pub word: Word,
    pub kind: FaultKind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum FaultKind {
    Panic(Panic),
    Hang {
        in_reset: bool,
    },
    Breach(Box<Breach>),
    TwoAnswers {
        first: Label,
        second: Label,
    },
    /// The rule at this place.
    Broken(usize),
    /// The answers of our system and of its reference, in words.
    Differs {
        ours: String,
        theirs: String,
    },
}

/// Hears every execution: the steps that ran, and their labels.
pub type Tap =
    Arc<dyn Fn(&Vocabulary, Form, &[Symbol], &[Label]) -> Result<(), Error> + Send + Sync>;

/// Ways to watch a run. None of them changes its result.
#[derive(Clone, Default)]
pub struct Instruments {
    pub tap: Option<Tap>,
    pub journal: Option<PathBuf>,
    /// Print progress under this name when the system is slow.
    pub progress: Option<String>,
}

pub struct Executor<'o> {
    pub options: &'o Options,
    pub tree: Tree,
    pub vocabulary: Vocabulary,
    pub statistics: Statistics,
    pub kinds: Rc<Kinds>,
    /// Set by [`Self::settle_reply_classes`].
    pub reply_classes: ReplyClasses,
    /// The answers in the latest execution, even if it ended in a fault.
    pub latest: Case,
    /// Set if the driver's arguments are drawn.
    pub drawn: Option<Drawn>,
    pub monitor: Monitor,
    /// It is asked every sequence too.
    pub reference: Option<Reference>,
    /// For reruns that are no part of the pipeline, and that no budget counts.
    pub replica: Replica,
    /// While this is set no panic stops, and one at this place gets this label.
    pub tolerated: Option<(String, Label)>,
    /// What a shrinker's executions ask for: views, in case it is the view that panics.
    pub probing: Wants,
    /// The number of executions at which work stops.
    limit: usize,
    sub_alphabet: Option<SubAlphabet>,
    views: Views,
    source: Arc<dyn Source>,
    action_names: ActionNames,
    pool: Pool,
    instruments: Instruments,
    progress: Progress,
}

impl<'o> Executor<'o> {
    pub fn new(
        source: Arc<dyn Source>,
        options: &'o Options,
        instruments: &Instruments,
    ) -> Result<Self, Error> {
        progress::tell_missing_sandbox(options);
        let (names, shape) = list_actions(&*source)?;
        let (vocabulary, action_names, pool) = cast(&source, &names, options, instruments)?;
        let tree = Tree::new(source.form());
        let rules = options.rules.iter().map(|rule| rule.read(&names, shape.is_some()));
        let monitor = Monitor::new(rules.collect::<Result<_, _>>()?);
        let drawn = shape
            .map(|shape| Drawn::new(Rc::new(shape), SampleValues::full(), &names, tree.clone()));
        Ok(Self {
            options,
            drawn: drawn.transpose()?,
            tree,
            monitor,
            statistics: Statistics::new(names.len()),
            kinds: Rc::new(Kinds::new(&names)),
            reply_classes: ReplyClasses::default(),
            sub_alphabet: None,
            views: Views::default(),
            vocabulary,
            limit: options.execution_limit(),
            latest: Case::default(),
            reference: None,
            replica: Replica::new(Arc::clone(&source), options),
            tolerated: None,
            probing: Wants { views: true, values: false },
            source,
            action_names,
            pool,
            instruments: instruments.clone(),
            progress: Progress::new(instruments.progress.clone()),
        })
    }

    pub fn form(&self) -> Form {
        self.tree.form()
    }

    pub fn action_count(&self) -> usize {
        self.sub_alphabet
            .as_ref()
            .map_or(self.vocabulary.actions().len(), SubAlphabet::action_count)
    }

    pub fn max_len(&self) -> usize {
        self.options.max_len.unwrap_or(usize::MAX)
    }

    pub fn remaining(&self) -> usize {
        self.limit.saturating_sub(self.statistics.executions)
    }

    /// Does `work` on a budget of its own, which may be a part of what remains, or go beyond it.
    pub fn spending<T>(&mut self, executions: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let own = self.statistics.executions.saturating_add(executions);
        let outer = std::mem::replace(&mut self.limit, own);
        let result = work(self);
        self.limit = outer;
        result
    }

    /// Does `work` that the budget does not limit.
    pub fn unmetered<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.spending(usize::MAX, work)
    }

    /// As [`Self::unmetered`], and takes nothing from what remains.
    pub fn beside_budget<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let remaining = self.remaining();
        let result = self.unmetered(work);
        self.limit = self.statistics.executions.saturating_add(remaining);
        result
    }

    /// Does `work`, for which answers from an earlier run will do.
    pub fn recalling<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.source.allow_recall(true);
        let result = work(self);
        self.source.allow_recall(false);
        result
    }

    /// Tells the progress line what is happening, and how many executions are known to be left.
    pub fn announce(&mut self, phase: &'static str, left: usize) {
        self.progress.plan(phase, self.statistics.executions + left);
    }

    /// Says now, where progress is shown, that there is a fault.
    pub fn tell_fault(&self, reason: &str, is_saved: bool) {
        self.progress.tell(&fault_news(reason, is_saved));
    }

    /// Executes those of `words` that are within `max_len` and not yet answered by the tree.
    pub fn ask(&mut self, mut words: Vec<Word>) -> Result<(), Stop> {
        words.retain(|word| word.len() <= self.max_len() && !self.tree.knows(word));
        self.train(&words)
    }

    /// As [`Self::ask`], with no limit on executions or outputs.
    pub fn complete(&mut self, mut words: Vec<Word>) -> Result<(), Stop> {
        words.retain(|word| word.len() <= self.max_len() && !self.tree.knows(word));
        self.unmetered(|executor| {
            words.chunks(BATCH).try_for_each(|batch| executor.execute(batch).map(drop))
        })
    }

    /// Executes every word, known or not, and gives the labels of each.
    pub fn execute(&mut self, words: &[Word]) -> Result<Vec<Vec<Label>>, Stop> {
        if self.sub_alphabet.is_some() {
            return self.execute_through_sub_alphabet(words);
        }
        Ok(self.attempt(words)?.into_iter().map(|case| case.answer).collect())
    }

    /// As [`Self::execute`], with the system's views. A case holds only the steps that ran.
    pub fn observe(&mut self, words: &[Word]) -> Result<Vec<Case>, Stop> {
        self.perform(words, Wants { views: true, values: false })
    }

    /// As [`Self::observe`], with no views.
    pub fn attempt(&mut self, words: &[Word]) -> Result<Vec<Case>, Stop> {
        self.perform(words, Wants::default())
    }

    /// Every reply to each word, with its value.
    pub fn transcribe(&mut self, words: &[Word]) -> Result<Vec<Vec<Reply>>, Stop> {
        let cases = self.perform(words, Wants { views: false, values: true })?;
        Ok(cases.iter().map(|case| self.replies(case)).collect())
    }

    /// Reruns `sequences` under each variation, and masks what moves. `first` are their replies so
    /// far. Gives, for each, whether it still differs from run to run.
    pub fn learn_masks(
        &mut self,
        learner: &mut MaskLearner,
        variations: &[Variation],
        sequences: &[Vec<String>],
        first: &[Vec<Reply>],
    ) -> Result<Vec<bool>, Stop> {
        let has_values = first.iter().flatten().any(|reply| reply.telling_value().is_some());
        let matters = |it: &&Variation| has_values || matches!(it, Variation::Seed(_));
        let variations = Vec::from_iter(variations.iter().filter(matters).copied());
        let reruns =
            experiment(&mut self.replica, &variations, sequences, first).map_err(Stop::Error)?;
        let runs: Vec<(Asked, &[Reply], &[Rerun])> = (0..sequences.len())
            .map(|nth| (Asked(self.form(), &sequences[nth]), &first[nth][..], &reruns[nth][..]))
            .collect();
        Ok(learner.learn(&runs))
    }

    pub fn may_give_values(&self) -> bool {
        self.options.has_values && self.source.may_give_values()
    }

    /// Whether the driver has shown a view. `None` if it has no way to.
    pub fn has_views(&self) -> Option<bool> {
        self.source.can_be_viewed().then_some(!self.views.is_empty())
    }

    pub fn perform(&mut self, words: &[Word], wants: Wants) -> Result<Vec<Case>, Stop> {
        let allowed = words.len().min(self.remaining());
        let mut cases = Vec::with_capacity(allowed);
        while cases.len() < allowed {
            let done = cases.len();
            let batch = &words[done..allowed.min(done + BATCH)];
            for mut execution in self.run(batch, wants, self.options.timeout) {
                let word = &words[cases.len()];
                if matches!(execution.failure, Some(Failure::Hang { .. })) {
                    execution = self.run_one(word, wants, self.options.retry_timeout());
                }
                cases.push(self.record(word, execution)?);
            }
            self.check_with_reference(&mut cases[done..], wants)?;
        }
        if allowed < words.len() {
            return Err(Stop::Budget);
        }
        Ok(cases)
    }

    /// Values that only the reference needed are dropped after it.
    fn check_with_reference(&mut self, cases: &mut [Case], wants: Wants) -> Result<(), Stop> {
        if self.tolerated.is_none() {
            self.consult_reference(cases)?;
        }
        cases.iter_mut().filter(|_| !wants.values).for_each(|case| case.values = Vec::new());
        Ok(())
    }

    /// Exploration calls this between batches. A hold-out does not: its size is fixed.
    pub fn check_outputs(&self) -> Result<(), Stop> {
        if self.sub_alphabet.is_none() && self.vocabulary.outputs().len() > MOST_OUTPUTS {
            Err(Stop::TooManyOutputs)
        } else {
            Ok(())
        }
    }

    /// Runs each action once, as the first step of a sequence, if the test has a clock of its own.
    ///
    /// A static such as `LazyLock<Instant>` keeps the time at which it was first used. This makes that
    /// the start of the clock, whatever the seed. [`Local`](crate::system::Local) does the same.
    pub fn initialise_statics(&mut self) -> Result<(), Stop> {
        let actions =
            Symbol::all(self.action_count()).filter(|_| self.options.clock != Clock::Real);
        let words = Vec::from_iter(actions.map(|symbol| vec![symbol]));
        self.beside_budget(|executor| executor.attempt(&words)).map(drop)
    }

    /// Executes every word, to learn from it.
    pub fn train(&mut self, words: &[Word]) -> Result<(), Stop> {
        words
            .chunks(BATCH)
            .try_for_each(|batch| self.execute(batch).and_then(|_| self.check_outputs()))
    }

    /// Executes one word outside the budget, with no retry, and gives its fault if it has one.
    pub fn probe(&mut self, word: &Word, timeout: Duration) -> Option<Fault> {
        let wants = self.probing;
        let execution = self.run_one(word, wants, timeout);
        match self
            .record(word, execution)
            .and_then(|case| self.check_with_reference(&mut [case], wants))
        {
            Err(Stop::Fault(fault)) => Some(fault),
            _ => None,
        }
    }

    /// Runs each word for a person to look at. Nothing is counted or learned, and nothing stops;
    /// but a failure ends the list.
    pub fn inspect(&mut self, words: &[Word], wants: Wants) -> Vec<Execution> {
        let mut executions: Vec<Execution> = Vec::new();
        while executions.len() < words.len() && !executions.last().is_some_and(|it| self.fails(it))
        {
            let batch = &words[executions.len()..words.len().min(executions.len() + BATCH)];
            executions.extend(self.run(batch, wants, self.options.timeout));
        }
        executions
    }

    pub fn fails(&self, execution: &Execution) -> bool {
        execution.failure.as_ref().is_some_and(|failure| match failure {
            Failure::Panic { panic, .. } => {
                !panic.is_among(&self.options.expected_panics) && !panic.is_overflow()
            }
            _ => true,
        })
    }

    pub fn action_type(&self) -> Option<&'static str> {
        self.source.action_type()
    }

    fn run(&mut self, words: &[Word], wants: Wants, timeout: Duration) -> Vec<Execution> {
        let Self { pool, progress, statistics, tolerated, options, reference, .. } = self;
        let any = [String::new()];
        let expected = if tolerated.is_some() { &any } else { &options.expected_panics[..] };
        let values = options.has_values && (wants.values || reference.is_some());
        progress.tick(statistics.executions);
        pool.run(words, Wants { values, ..wants }, expected, timeout, &mut |finished| {
            progress.tick(statistics.executions + finished)
        })
    }

    fn run_one(&mut self, word: &Word, wants: Wants, timeout: Duration) -> Execution {
        self.run(std::slice::from_ref(word), wants, timeout).pop().unwrap_or_default()
    }
}

/// All that depends on which actions the model has.
fn cast(
    source: &Arc<dyn Source>,
    names: &[String],
    options: &Options,
    instruments: &Instruments,
) -> Result<(Vocabulary, ActionNames, Pool), Error> {
    let (vocabulary, action_names) = (alphabet(names)?, ActionNames::new(names));
    let journal = instruments
        .journal
        .as_ref()
        .map(|path| Journal::create(path, names).map_err(|error| Error::file(path, error)));
    let pool = Pool::new(
        Arc::clone(source),
        action_names.clone(),
        options,
        Variation::None.world(options, true),
        journal.transpose()?,
    );
    Ok((vocabulary, action_names, pool))
}

fn alphabet(names: &[String]) -> Result<Vocabulary, Error> {
    if !(1..=MOST_ACTIONS).contains(&names.len()) {
        let count = names.len();
        return Err(Error::Driver(format!(
            "there must be from 1 to {MOST_ACTIONS} actions, but there are {count}"
        )));
    }
    let mut vocabulary = Vocabulary::default();
    for (place, name) in names.iter().enumerate() {
        if vocabulary.add_action(name).index() != place {
            let name = text::printable(name);
            return Err(Error::Driver(format!(
                "two actions are named `{name}`; each needs `Debug` text of its own"
            )));
        }
    }
    Ok(vocabulary)
}
