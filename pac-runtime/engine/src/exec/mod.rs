//! The executor, through which every other part runs sequences on the system under test. It counts
//! executions against the budget, puts every answer in the observation tree, and collects the faults.

mod budget;
mod documented;
mod drawn;
mod fault;
mod faults;
mod first_reaches;
mod last_steps;
mod laws;
mod progress;
mod queries;
mod record;
mod reference;
mod rules;
mod run;
mod statistics;
mod sub_alphabet;
mod views;
mod walks;

pub use budget::Budget;
pub use drawn::Drawn;
pub use fault::{Cause, Fault, FaultKind};
pub use faults::{Faults, Found};
pub use first_reaches::FirstReach;
pub use laws::LawMonitor;
pub use progress::{FAULT_NEWS, PROGRESS_PREFIX, fault_news};
pub use reference::Reference;
pub use run::{Executed, Interrupted};
pub use statistics::{Outcomes, Statistics, SuccessRate};

use crate::collections::CollectVec;
use crate::data::SampleValues;
use crate::literals::Literals;
use crate::model::MOST_ACTIONS;
use crate::model::{Form, Kinds, Label, Reply, ReplyClasses, Symbol, Tree, Vocabulary};
use crate::options::{Clock, Options};
use crate::rules::Monitor;
use crate::system::{Journal, Pool, Replica, Source, Variation, Wants, experiment, list_actions};
use crate::values::{MaskLearner, NamedSequence, Rerun};
use crate::{Error, text};
use first_reaches::FirstReaches;
use progress::Progress;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Instant;
use sub_alphabet::SubAlphabet;
use views::Views;

/// Sequences run between two decisions. It does not depend on the number of threads, which is
/// why results don't.
pub const BATCH: usize = 64;

/// Why work stopped before it was done.
#[derive(Debug)]
pub enum Stop {
    /// The executions or the time ran out.
    Budget,
    TooManyStates,
    TooManyOutputs,
    /// There was a [fatal](FaultKind::is_fatal) fault, or there are `max_faults` of them.
    Faults,
    Error(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

impl Stop {
    /// Makes an error of any stop, for a caller that handles faults itself and sets no limit.
    pub fn into_error(self) -> Error {
        match self {
            Self::Error(error) => error,
            other => Error::Options(format!("the run stopped at a limit: {other:?}")),
        }
    }
}

/// Hears every execution: the steps that ran, and their labels.
pub type Tap = Arc<dyn Fn(&Vocabulary, Form, &[Symbol], &[Label]) + Send + Sync>;

/// Ways to watch a run. None of them changes its result.
#[derive(Clone, Default)]
pub struct Instruments {
    pub tap: Option<Tap>,
    pub journal: Option<PathBuf>,
    /// Print progress under this name when the system is slow.
    pub progress: Option<String>,
}

/// Hears of a fault when it is first seen, and gives a line for the progress output.
pub type FaultListener<'l> = Box<dyn Fn(&Found) -> String + 'l>;

/// One run's access to the system under test, and all that the run has seen of it.
pub struct Executor<'o> {
    pub options: &'o Options,
    pub tree: Tree,
    pub vocabulary: Vocabulary,
    pub statistics: Statistics,
    pub kinds: Arc<Kinds>,
    /// Set by [`Self::settle_reply_classes`].
    pub reply_classes: ReplyClasses,
    pub faults: Faults,
    pub on_new_fault: Option<FaultListener<'o>>,
    pub budget: Budget,
    /// Set once a sequence has had two different views. No more are taken, and the search goes on,
    /// since the cause may be a fault.
    pub unsteady_view: Option<Error>,
    /// Set if the driver's arguments are drawn.
    pub drawn: Option<Drawn>,
    /// The sequences of the test's committed corpus, by the names that their actions have today.
    pub corpus: Vec<Vec<String>>,
    /// Set where coverage is measured, until the search for new code takes it and reads the counters itself.
    first_reaches: Option<FirstReaches>,
    pub monitor: Monitor,
    pub laws: LawMonitor,
    /// Another system, which is asked every sequence too.
    pub reference: Option<Reference>,
    /// A second copy of the system, for the reruns of experiments. No budget counts those.
    pub replica: Replica,
    /// The sequences that faults cut short: those that lost few steps, and those that lost many.
    interrupted: [Vec<Interrupted>; 2],
    sub_alphabet: Option<SubAlphabet>,
    views: Views,
    source: Arc<dyn Source>,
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
        let vocabulary = alphabet(&names)?;
        let pool = pool(&source, &names, options, instruments)?;
        let tree = Tree::new(source.form());
        let rules = options.rules.iter().map(|rule| rule.read(&names, shape.is_some()));
        let monitor = Monitor::new(rules.collect::<Result<_, _>>()?);
        let drawn = shape.map(|shape| {
            let literals = Rc::new(Literals::read_lazily(
                options.sources.clone(),
                options.sandbox && options.missing_sandbox().is_none(),
            ));
            Drawn::new(Rc::new(shape), literals, SampleValues::full(), &names, tree.clone())
        });
        Ok(Self {
            options,
            drawn: drawn.transpose()?,
            tree,
            corpus: Vec::new(),
            first_reaches: options.meter.as_ref().map(|_| FirstReaches::default()),
            monitor,
            laws: LawMonitor::new(&options.laws),
            statistics: Statistics::new(names.len()),
            kinds: Arc::new(Kinds::new(&names)),
            reply_classes: ReplyClasses::default(),
            sub_alphabet: None,
            views: Views::default(),
            vocabulary,
            budget: Budget::new(options.execution_limit()),
            faults: Faults::default(),
            on_new_fault: None,
            unsteady_view: None,
            reference: None,
            replica: Replica::new(Arc::clone(&source), options),
            interrupted: Default::default(),
            source,
            pool,
            instruments: instruments.clone(),
            progress: Progress::new(instruments.progress.clone()),
        })
    }

    pub fn form(&self) -> Form {
        self.tree.form()
    }

    /// The model's observation tree, and then that of the executions with drawn arguments, if there is one.
    pub fn trees(&self) -> Vec<&Tree> {
        match &self.drawn {
            Some(drawn) => vec![&self.tree, &drawn.tree],
            None => vec![&self.tree],
        }
    }

    pub fn action_count(&self) -> usize {
        self.sub_alphabet
            .as_ref()
            .map_or(self.vocabulary.actions().len(), SubAlphabet::action_count)
    }

    pub fn max_len(&self) -> usize {
        self.options.max_len.unwrap_or(usize::MAX)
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
        self.progress.plan(phase, self.statistics.executions, left);
    }

    /// Has the progress line count the time from `started`, and so many `executions` of an earlier executor.
    pub fn continue_progress(&mut self, started: Instant, executions: usize) {
        self.progress.earlier = (started.elapsed(), executions);
    }

    /// Reruns `sequences` under each variation, and masks what moves. `first` are their replies so
    /// far. Gives, for each, whether it still differs from run to run.
    pub fn learn_masks(
        &mut self,
        learner: &mut MaskLearner,
        variations: &[Variation],
        sequences: &[Vec<String>],
        first: &[Vec<Reply>],
    ) -> Result<Vec<bool>, Error> {
        let has_values = first.iter().flatten().any(|reply| reply.telling_value().is_some());
        let matters = |it: &&Variation| has_values || matches!(it, Variation::Seed(_));
        let variations = variations.iter().filter(matters).copied().collect_vec();
        let reruns = experiment(&mut self.replica, &variations, sequences, first)?;
        let runs: Vec<(NamedSequence, &[Reply], &[Rerun])> = (0..sequences.len())
            .map(|nth| {
                (NamedSequence(self.form(), &sequences[nth]), &first[nth][..], &reruns[nth][..])
            })
            .collect_vec();
        Ok(learner.learn(&runs))
    }

    /// By kind, over the model's actions.
    pub fn success_rates(&self) -> Vec<SuccessRate> {
        let Self { tree, kinds, .. } = self;
        let mut rates = vec![SuccessRate::default(); kinds.count()];
        for node in tree.answered() {
            rates[kinds.of(tree.symbol(node)).index()].count(tree.label(node));
        }
        rates
    }

    pub fn may_give_values(&self) -> bool {
        self.options.has_values && self.source.may_give_values()
    }

    /// Whether the driver has shown a view. `None` if it has no way to.
    pub fn has_views(&self) -> Option<bool> {
        self.source
            .can_be_viewed()
            .then_some(!self.views.is_empty() && self.unsteady_view.is_none())
    }

    /// Runs each action once, as the first step of a sequence, if the test has a clock of its own.
    ///
    /// A static such as `LazyLock<Instant>` keeps the time at which it was first used. This makes that
    /// the start of the clock, whatever the seed. [`Local`](crate::system::Local) does the same.
    pub fn initialise_statics(&mut self) -> Result<(), Stop> {
        let actions =
            Symbol::all(self.action_count()).filter(|_| self.options.clock != Clock::Real);
        let words = actions.map(|symbol| vec![symbol]).collect_vec();
        self.beside_budget(|executor| executor.run(&words, Wants::REPLIES)).map(drop)
    }

    pub fn action_type(&self) -> Option<&'static str> {
        self.source.action_type()
    }
}

/// The workers for a model whose actions have these `names`.
fn pool(
    source: &Arc<dyn Source>,
    names: &[String],
    options: &Options,
    instruments: &Instruments,
) -> Result<Pool, Error> {
    let create = |path| Journal::create(path, names).map_err(|error| Error::file(path, error));
    let journal = instruments.journal.as_deref().map(create).transpose()?;
    let mut world = Variation::None.world(options, true);
    world.hash_seed = options.hash_seed;
    Ok(Pool::new(Arc::clone(source), names, options, world, journal))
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
