//! The one door to the system. It counts executions against the budget, puts every answer in
//! the observation tree, and turns what goes wrong into a [`Halt`].

mod progress;
mod trace_writer;

pub use progress::PROGRESS_PREFIX;
pub use trace_writer::TraceWriter;

use crate::model::{Conflict, Form, Label, Outcome, Symbol, Tree, Vocabulary, Word};
use crate::options::{MOST_ACTIONS, Options};
use crate::system::{Breach, Execution, Failure, Journal, Panic, Pool, Source, catch_panic};
use crate::{Error, text};
use progress::Progress;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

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

/// Facts about all the executions so far.
#[derive(Default)]
pub struct Tally {
    pub executions: usize,
    pub steps: usize,
    /// Confirmed or not. Each has left a thread behind.
    pub hangs: usize,
    pub any_refused: bool,
    /// By action: it was ok, or was part of an accepted sequence.
    pub succeeded: Vec<bool>,
    pub swallowed: Option<(Word, Panic)>,
}

pub struct Lab<'o> {
    pub options: &'o Options,
    pub tree: Tree,
    pub vocabulary: Vocabulary,
    pub tally: Tally,
    /// The number of executions at which work halts.
    pub limit: usize,
    /// The labels of the latest execution, even if it ended in a fault.
    pub latest: Vec<Label>,
    /// While this is set no panic halts, and one at this place gets this label.
    pub tolerated: Option<(String, Label)>,
    /// Some of the tree is from an earlier run, and may be out of date.
    pub holds_old_answers: bool,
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
        let vocabulary = alphabet(&names)?;
        let journal = instruments.journal.as_ref().map(|path| {
            Journal::create(path, vocabulary.actions()).map_err(|error| Error::file(path, error))
        });
        Ok(Self {
            options,
            tree: Tree::new(source.form()),
            tally: Tally { succeeded: vec![false; vocabulary.actions().len()], ..Tally::default() },
            vocabulary,
            limit: options.execution_limit(),
            latest: Vec::new(),
            tolerated: None,
            holds_old_answers: false,
            source: Arc::clone(&source),
            pool: Pool::new(source, options.refusal, options.threads, journal.transpose()?),
            tap: instruments.tap.clone(),
            progress: Progress::new(instruments.progress.clone()),
        })
    }

    pub fn form(&self) -> Form {
        self.tree.form()
    }

    pub fn action_count(&self) -> usize {
        self.vocabulary.actions().len()
    }

    pub fn max_len(&self) -> usize {
        self.options.max_len.unwrap_or(usize::MAX)
    }

    pub fn remaining(&self) -> usize {
        self.limit.saturating_sub(self.tally.executions)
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

    /// Executes those of `words` that are within `max_len` and not yet answered by the tree.
    pub fn ask(&mut self, mut words: Vec<Word>) -> Result<(), Halt> {
        words.retain(|word| word.len() <= self.max_len() && self.tree.answer(word).is_none());
        self.train(&words)
    }

    /// As [`Self::ask`], but only what the system said in this run counts as an answer.
    pub fn verify(&mut self, mut words: Vec<Word>) -> Result<(), Halt> {
        if !self.holds_old_answers {
            return self.ask(words);
        }
        words.retain(|word| word.len() <= self.max_len());
        self.train(&words)
    }

    /// Executes every word, known or not, and gives the labels of each.
    pub fn execute(&mut self, words: &[Word]) -> Result<Vec<Vec<Label>>, Halt> {
        let allowed = words.len().min(self.remaining());
        let mut answers = Vec::with_capacity(allowed);
        while answers.len() < allowed {
            for mut execution in self.run(&words[answers.len()..allowed], self.options.timeout) {
                let word = &words[answers.len()];
                if matches!(execution.failure, Some(Failure::Hang { .. })) {
                    execution = self.run_one(word, self.options.timeout.saturating_mul(HANG_RETRY));
                }
                answers.push(self.record(word, execution)?);
            }
        }
        if allowed < words.len() {
            return Err(Halt::Budget);
        }
        Ok(answers)
    }

    /// Exploration calls this between batches. A hold-out does not: its size is fixed.
    pub fn check_outputs(&self) -> Result<(), Halt> {
        if self.vocabulary.outputs().len() > MOST_OUTPUTS {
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
        let execution = self.run_one(word, timeout);
        match self.record(word, execution) {
            Err(Halt::Fault(fault)) => Some(fault),
            _ => None,
        }
    }

    fn run(&mut self, words: &[Word], timeout: Duration) -> Vec<Execution> {
        let Self { pool, progress, tally, .. } = self;
        progress.tick(tally.executions);
        pool.run(words, timeout, &mut |finished| progress.tick(tally.executions + finished))
    }

    fn run_one(&mut self, word: &Word, timeout: Duration) -> Execution {
        self.run(std::slice::from_ref(word), timeout).pop().unwrap_or_default()
    }

    fn record(&mut self, word: &[Symbol], execution: Execution) -> Result<Vec<Label>, Halt> {
        self.tally.executions += 1;
        let mut labels = Vec::with_capacity(execution.replies.len() + 1);
        for reply in &execution.replies {
            labels.push(self.vocabulary.label(reply));
        }
        let halt = execution.failure.and_then(|failure| self.interpret(failure, word, &mut labels));
        let ran = self.first_steps(word, labels.len());
        self.latest.clone_from(&labels);
        self.count(ran, &labels);
        if let (None, Some(panic)) = (&self.tally.swallowed, execution.swallowed) {
            self.tally.swallowed = Some((ran.to_vec(), panic));
        }
        if let Some(tap) = &self.tap {
            tap(&self.vocabulary, self.form(), ran, &labels).map_err(Halt::Error)?;
        }
        if let Some(halt) = halt {
            return Err(halt);
        }
        match self.tree.insert(ran, &labels) {
            Ok(_) => Ok(labels),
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
        if self.options.expected_panics.iter().any(|text| panic.message.contains(text)) {
            return Some(refusal);
        }
        self.tolerated
            .as_ref()
            .map(|(place, label)| if *place == panic.place { *label } else { refusal })
    }

    fn count(&mut self, ran: &[Symbol], labels: &[Label]) {
        let tally = &mut self.tally;
        tally.steps += ran.len();
        for (step, symbol) in ran.iter().enumerate() {
            // A verdict on a whole sequence stands for each of its steps.
            if labels.get(step).or(labels.last()).is_some_and(|label| label.is_ok()) {
                tally.succeeded[symbol.index()] = true;
            }
        }
        tally.any_refused = tally.any_refused || labels.iter().any(|label| label.is_refused());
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
