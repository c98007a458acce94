//! The sequence that a driver is playing. Every form of driver is a loop over this.

use super::repertoire::Repertoire;
use super::{Execution, Failure, IntoReply, Panic, Watch};
use crate::model::{Outcome, Reply, Symbol, Word};
use crate::options::Refusal;
use crate::values::{conceal, excerpt};
use std::fmt::Debug;
use std::sync::Arc;

/// One sequence of actions, for a driver that owns its loop.
///
/// Take each action with [`next`](Iterator::next), and [`report`](Self::report) how it went before
/// taking another. Returning before `next` has given `None` ends the sequence there.
///
/// ```
/// use pac_runtime::{Action, Adequacy, Run};
///
/// #[derive(Action, Clone, Debug)]
/// enum Op { Lock, Unlock }
///
/// fn mutex(run: &mut Run<Op>) {
///     let mutex = std::sync::Mutex::new(());
///     let mut guard = None; // borrows `mutex`, so the two can't share a struct
///     while let Some(op) = run.next() {
///         run.report(match op {
///             Op::Lock => mutex.try_lock().map(|held| guard = Some(held)).is_ok(),
///             Op::Unlock => guard.take().is_some(),
///         });
///     }
/// }
///
/// assert_eq!(Adequacy::script(Op::all, mutex).run()?.states, 2);
/// # Ok::<(), pac_runtime::Error>(())
/// ```
pub struct Run<A> {
    pub(super) repertoire: Repertoire<A>,
    pub(super) tape: Tape,
}

#[warn(missing_docs)]
impl<A> Run<A> {
    pub(super) fn new(repertoire: Repertoire<A>, refusal: Refusal, watch: Arc<Watch>) -> Self {
        let tape = Tape {
            refusal,
            watch,
            word: Word::new(),
            replies: Vec::new(),
            views: Vec::new(),
            allowed: Vec::new(),
            phase: Phase::Ready,
            misuse: None,
        };
        Self { repertoire, tape }
    }

    /// Makes ready to play `word`. `Err` is the name of an action that the driver does not have.
    pub(super) fn load(&mut self, word: &[Symbol]) -> Result<(), String> {
        self.tape.load(word);
        word.iter().try_for_each(|&symbol| self.repertoire.prepare(symbol, &self.tape.watch))
    }

    /// Says how the action that was last taken went.
    pub fn report(&mut self, result: impl IntoReply) {
        self.tape.report(result.into_reply());
    }

    /// Shows the engine the system's inside, as it is now. Call it before the first step, and after
    /// each. It must be the same on every run of a sequence.
    ///
    /// A view helps to explore and to predict a system that is too large to close. It is never
    /// what is scored. Only its first 2 KiB of `Debug` text are read.
    pub fn view(&mut self, view: impl Debug) {
        self.tape.view(&view);
    }

    #[doc(hidden)]
    pub fn wants_view(&self) -> bool {
        self.tape.wants_view()
    }

    /// All the actions at once, to be answered by one `report`.
    #[doc(hidden)]
    pub fn whole(&mut self) -> Vec<A>
    where
        A: Clone,
    {
        self.tape.take_whole().iter().map(|&symbol| self.repertoire.action(symbol)).collect()
    }
}

impl<A: Clone> Iterator for Run<A> {
    type Item = A;

    fn next(&mut self) -> Option<A> {
        self.tape.next().map(|symbol| self.repertoire.action(symbol))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Ready,
    AwaitingStep,
    AwaitingWhole,
    Exhausted,
}

/// The part of a [`Run`] that is not generic, and so is optimised along with this crate.
pub(super) struct Tape {
    refusal: Refusal,
    watch: Arc<Watch>,
    word: Word,
    replies: Vec<Reply>,
    views: Vec<(usize, String)>,
    allowed: Vec<(usize, Panic)>,
    phase: Phase,
    misuse: Option<&'static str>,
}

const MOST_VIEW_BYTES: usize = 2 << 10;
/// A view may grow with each step, so a long sequence is viewed only in this many last steps.
const VIEWED_STEPS: usize = 128;

const MISSING_REPORT: &str = "an action from `run.next()` got no `run.report(..)`";

impl Tape {
    fn load(&mut self, word: &[Symbol]) {
        self.word.clear();
        self.word.extend_from_slice(word);
        self.replies = Vec::with_capacity(word.len());
        (self.phase, self.misuse) = (Phase::Ready, None);
    }

    fn next(&mut self) -> Option<Symbol> {
        if matches!(self.phase, Phase::AwaitingStep) {
            self.misuse.get_or_insert(MISSING_REPORT);
        }
        let done = self.replies.len();
        if done == self.word.len()
            || self.misuse.is_some()
            || self.replies.last().is_some_and(Reply::ends)
        {
            self.phase = Phase::Exhausted;
            return None;
        }
        self.phase = Phase::AwaitingStep;
        self.watch.begin_step(done + 1);
        Some(self.word[done])
    }

    /// The one in progress too: a view is only ever shown to the steps that begin after it.
    fn steps_begun(&self) -> usize {
        self.replies.len() + usize::from(self.phase == Phase::AwaitingStep)
    }

    fn wants_view(&self) -> bool {
        self.watch.wants().views && self.steps_begun() + VIEWED_STEPS >= self.word.len()
    }

    fn view(&mut self, view: &dyn Debug) {
        if self.wants_view() {
            let (steps, text) = (self.steps_begun(), excerpt(view, MOST_VIEW_BYTES));
            self.views.pop_if(|(earlier, _)| *earlier == steps);
            self.views.push((steps, text));
        }
    }

    fn take_whole(&mut self) -> &[Symbol] {
        self.phase = Phase::AwaitingWhole;
        self.watch.begin_step(self.word.len());
        &self.word
    }

    fn report(&mut self, reply: Reply) {
        if let Some(panic) = super::allowed::take_allowed() {
            let steps = if self.phase == Phase::AwaitingWhole {
                self.word.len()
            } else {
                self.steps_begun()
            };
            self.allowed.push((steps, panic));
        }
        let reply = if self.watch.wants().values { reply } else { reply.with_value(None) };
        let reply = match reply.output().map(|output| conceal(output.to_owned())) {
            Some(output) => reply.with_output(output),
            None => reply,
        };
        pac_world::end_step();
        match self.phase {
            Phase::AwaitingStep => {
                let ends =
                    matches!((self.refusal, reply.outcome()), (Refusal::Ends, Outcome::Refused));
                self.replies.push(reply.ending(ends));
                self.phase = Phase::Ready;
            }
            Phase::AwaitingWhole => {
                self.replies.push(reply);
                self.phase = Phase::Exhausted;
            }
            Phase::Ready | Phase::Exhausted => {
                self.misuse.get_or_insert(
                    "`run.report(..)` was called twice for one action, or with none",
                );
            }
        }
    }

    pub(super) fn finish(&mut self, panic: Option<Panic>) -> Execution {
        let mid_step = matches!(self.phase, Phase::AwaitingStep | Phase::AwaitingWhole);
        let mut replies = std::mem::take(&mut self.replies);
        if panic.is_none() && mid_step {
            self.misuse.get_or_insert(MISSING_REPORT);
        } else if panic.is_none() && self.phase == Phase::Ready {
            match replies.pop() {
                Some(last) => replies.push(last.ending(true)),
                None => drop(
                    self.misuse.get_or_insert("the driver returned without calling `run.next()`"),
                ),
            }
        }
        let misuse = self.misuse.map(|rule| Failure::Misuse(rule.to_owned()));
        let failure = misuse.or(panic.map(|panic| Failure::Panic { panic, mid_step }));
        Execution {
            replies,
            views: std::mem::take(&mut self.views),
            allowed: std::mem::take(&mut self.allowed),
            failure,
            ..Execution::default()
        }
    }
}
