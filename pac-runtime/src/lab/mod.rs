//! The one door to the system. It counts executions against the budget, puts every answer in
//! the observation tree, and turns what goes wrong into a [`Halt`].

mod lens;
mod progress;
mod tally;
mod views;
mod walks;

pub use progress::{FAULT_NEWS, PROGRESS_PREFIX, fault_news};
pub use tally::Tally;

use crate::model::{
    Case, Conflict, Form, Gists, Kinds, Label, Outcome, Symbol, Tree, Vocabulary, Word,
};
use crate::options::{MOST_ACTIONS, Options};
use crate::system::{
    Breach, Execution, Failure, Journal, Panic, Pool, Source, catch_panic, in_order_of_name,
};
use crate::{Error, text};
use lens::Lens;
use progress::Progress;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;
use views::Views;

/// Sequences run between two decisions. It does not depend on the number of threads, which is
/// why results don't.
pub const BATCH: usize = 64;
pub const MOST_OUTPUTS: usize = 2_000;
/// A sequence that timed out is run again with this many times the timeout.
pub const HANG_RETRY: u32 = 2;

/// Why work stopped before it was done.
#[derive(Debug)]
pub enum Halt {
    Budget,
    TooManyStates,
    TooManyOutputs,
    Fault(Fault),
    Error(Error),
}

impl Halt {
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
    Hang { in_reset: bool },
    Breach(Box<Breach>),
    TwoAnswers { first: Label, second: Label },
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

pub struct Lab<'o> {
    pub options: &'o Options,
    pub tree: Tree,
    pub vocabulary: Vocabulary,
    pub tally: Tally,
    pub kinds: Rc<Kinds>,
    /// Set by [`Self::settle_gists`].
    pub gists: Gists,
    /// The labels of the latest execution, even if it ended in a fault.
    pub latest: Vec<Label>,
    /// While this is set no panic halts, and one at this place gets this label.
    pub tolerated: Option<(String, Label)>,
    /// The number of executions at which work halts.
    limit: usize,
    lens: Option<Lens>,
    views: Views,
    source: Arc<dyn Source>,
    pool: Pool,
    tap: Option<Tap>,
    progress: Progress,
}

impl<'o> Lab<'o> {
    pub fn new(
        source: Arc<dyn Source>,
        options: &'o Options,
        instruments: &Instruments,
    ) -> Result<Self, Error> {
        let mut names = Vec::new();
        catch_panic(&mut || names = source.actions()).map_err(|Panic { message, place }| {
            Error::Driver(format!("listing the actions panicked at {place}: {message}"))
        })?;
        let names = in_order_of_name(names);
        let vocabulary = alphabet(&names)?;
        let journal = instruments.journal.as_ref().map(|path| {
            Journal::create(path, vocabulary.actions()).map_err(|error| Error::file(path, error))
        });
        Ok(Self {
            options,
            tree: Tree::new(source.form()),
            tally: Tally::new(names.len()),
            kinds: Rc::new(Kinds::new(&names)),
            gists: Gists::default(),
            lens: None,
            views: Views::default(),
            vocabulary,
            limit: options.execution_limit(),
            latest: Vec::new(),
            tolerated: None,
            source: Arc::clone(&source),
            pool: Pool::new(source, names, options.refusal, options.threads, journal.transpose()?),
            tap: instruments.tap.clone(),
            progress: Progress::new(instruments.progress.clone()),
        })
    }

    pub fn form(&self) -> Form {
        self.tree.form()
    }

    pub fn action_count(&self) -> usize {
        self.lens.as_ref().map_or(self.vocabulary.actions().len(), Lens::action_count)
    }

    pub fn max_len(&self) -> usize {
        self.options.max_len.unwrap_or(usize::MAX)
    }

    pub fn remaining(&self) -> usize {
        self.limit.saturating_sub(self.tally.executions)
    }

    /// Does `work` on a budget of its own, which may be a part of what remains, or go beyond it.
    pub fn spending<T>(&mut self, executions: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let own = self.tally.executions.saturating_add(executions);
        let outer = std::mem::replace(&mut self.limit, own);
        let result = work(self);
        self.limit = outer;
        result
    }

    /// Does `work` that the budget does not limit.
    pub fn unmetered<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        self.spending(usize::MAX, work)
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
        self.progress.plan(phase, self.tally.executions + left);
    }

    /// Says now, where progress is shown, that there is a fault.
    pub fn tell_fault(&self, reason: &str, is_saved: bool) {
        self.progress.tell(&fault_news(reason, is_saved));
    }

    /// Executes those of `words` that are within `max_len` and not yet answered by the tree.
    pub fn ask(&mut self, mut words: Vec<Word>) -> Result<(), Halt> {
        words.retain(|word| word.len() <= self.max_len() && self.tree.answer(word).is_none());
        self.train(&words)
    }

    /// Executes every word, known or not, and gives the labels of each.
    pub fn execute(&mut self, words: &[Word]) -> Result<Vec<Vec<Label>>, Halt> {
        if self.lens.is_some() {
            return self.execute_through_lens(words);
        }
        Ok(self.perform(words, false)?.into_iter().map(|case| case.answer).collect())
    }

    /// As [`Self::execute`], with the system's views. A case holds only the steps that ran.
    pub fn observe(&mut self, words: &[Word]) -> Result<Vec<Case>, Halt> {
        self.perform(words, true)
    }

    /// Whether the driver has shown a view. `None` if it has no way to.
    pub fn has_views(&self) -> Option<bool> {
        self.source.can_be_viewed().then_some(!self.views.is_empty())
    }

    fn perform(&mut self, words: &[Word], wants_views: bool) -> Result<Vec<Case>, Halt> {
        let (allowed, timeout) = (words.len().min(self.remaining()), self.options.timeout);
        let mut cases = Vec::with_capacity(allowed);
        while cases.len() < allowed {
            let batch = &words[cases.len()..allowed.min(cases.len() + BATCH)];
            for mut execution in self.run(batch, wants_views, timeout) {
                let word = &words[cases.len()];
                if matches!(execution.failure, Some(Failure::Hang { .. })) {
                    execution = self.run_one(word, wants_views, timeout.saturating_mul(HANG_RETRY));
                }
                cases.push(self.record(word, execution)?);
            }
        }
        if allowed < words.len() {
            return Err(Halt::Budget);
        }
        Ok(cases)
    }

    /// Exploration calls this between batches. A hold-out does not: its size is fixed.
    pub fn check_outputs(&self) -> Result<(), Halt> {
        if self.lens.is_none() && self.vocabulary.outputs().len() > MOST_OUTPUTS {
            Err(Halt::TooManyOutputs)
        } else {
            Ok(())
        }
    }

    /// Executes every word, to learn from it.
    pub fn train(&mut self, words: &[Word]) -> Result<(), Halt> {
        words
            .chunks(BATCH)
            .try_for_each(|batch| self.execute(batch).and_then(|_| self.check_outputs()))
    }

    /// Executes one word outside the budget, with no retry, and gives its fault if it has one.
    pub fn probe(&mut self, word: &Word, timeout: Duration) -> Option<Fault> {
        // With views, in case it is the view that panics.
        let execution = self.run_one(word, true, timeout);
        match self.record(word, execution) {
            Err(Halt::Fault(fault)) => Some(fault),
            _ => None,
        }
    }

    fn run(&mut self, words: &[Word], wants_views: bool, timeout: Duration) -> Vec<Execution> {
        let Self { pool, progress, tally, tolerated, options, .. } = self;
        let any = [String::new()];
        let expected = if tolerated.is_some() { &any } else { &options.expected_panics[..] };
        progress.tick(tally.executions);
        pool.run(words, wants_views, expected, timeout, &mut |finished| {
            progress.tick(tally.executions + finished)
        })
    }

    fn run_one(&mut self, word: &Word, wants_views: bool, timeout: Duration) -> Execution {
        self.run(std::slice::from_ref(word), wants_views, timeout).pop().unwrap_or_default()
    }

    fn record(&mut self, word: &[Symbol], execution: Execution) -> Result<Case, Halt> {
        self.tally.executions += 1;
        let mut labels = Vec::with_capacity(execution.replies.len() + 1);
        for reply in &execution.replies {
            labels.push(self.vocabulary.label(reply));
        }
        let halt = execution.failure.and_then(|failure| self.interpret(failure, word, &mut labels));
        let ran = self.first_steps(word, labels.len());
        self.latest.clone_from(&labels);
        self.tally.count(ran, &labels);
        if let (None, Some(panic)) = (&self.tally.swallowed, execution.swallowed) {
            self.tally.swallowed = Some((ran.to_vec(), panic));
        }
        let stray = execution.stray.filter(|panic| !panic.is_among(&self.options.expected_panics));
        if let (None, Some(panic)) = (&self.tally.stray, stray) {
            self.tally.stray = Some((ran.to_vec(), panic));
        }
        if let Some(tap) = &self.tap {
            tap(&self.vocabulary, self.form(), ran, &labels).map_err(Halt::Error)?;
        }
        if let Some(halt) = halt {
            return Err(halt);
        }
        match self.tree.insert(ran, &labels) {
            Ok(node) => {
                let views = self.views.take(&self.tree, &self.vocabulary, node, execution.views);
                Ok(Case { word: ran.to_vec(), answer: labels, views: views.map_err(Halt::Error)? })
            }
            Err(Conflict { node, first, second }) => {
                let kind = FaultKind::TwoAnswers { first, second };
                Err(Halt::Fault(Fault { word: self.tree.word(node), kind }))
            }
        }
    }

    /// In the sequence form nobody knows how far the driver got, so it is the whole word.
    fn first_steps<'w>(&self, word: &'w [Symbol], steps: usize) -> &'w [Symbol] {
        match self.form() {
            Form::Steps => &word[..steps.min(word.len())],
            Form::Sequences => word,
        }
    }

    /// A panic that was declared becomes one more label. Any other failure halts.
    fn interpret(
        &mut self,
        failure: Failure,
        word: &[Symbol],
        labels: &mut Vec<Label>,
    ) -> Option<Halt> {
        let (steps, kind) = match failure {
            Failure::Panic { panic, mid_step } => {
                if let Some(label) = self.declared(&panic).filter(|_| mid_step) {
                    labels.push(label);
                    return None;
                }
                (labels.len() + usize::from(mid_step), FaultKind::Panic(panic))
            }
            Failure::Hang { steps, in_reset } => {
                self.tally.hangs += 1;
                (steps, FaultKind::Hang { in_reset })
            }
            Failure::Breach { steps, breach } => (steps, FaultKind::Breach(breach)),
            Failure::Unusable(cause) => return Some(Halt::Error(Error::Driver(cause))),
            Failure::Misuse(rule) => {
                let names = self.vocabulary.names(self.first_steps(word, labels.len() + 1));
                return Some(Halt::Error(Error::Driver(format!(
                    "{rule}, in {}",
                    text::sequence(&names)
                ))));
            }
        };
        Some(Halt::Fault(Fault { word: self.first_steps(word, steps).to_vec(), kind }))
    }

    fn declared(&self, panic: &Panic) -> Option<Label> {
        let refusal = Label::new(Outcome::Refused, self.form() == Form::Steps, 0);
        if panic.is_among(&self.options.expected_panics) {
            return Some(refusal);
        }
        self.tolerated
            .as_ref()
            .map(|(place, label)| if *place == panic.place { *label } else { refusal })
    }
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
