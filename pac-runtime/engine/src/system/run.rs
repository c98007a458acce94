//! The sequence that a driver is playing. Every form of driver is a loop over this.

use super::action_table::ActionTable;
use super::checks::{Checks, Given, Line, Point};
use super::{Execution, Failure, IntoReply, Wants, Watch};
use crate::collections::CollectVec;
use crate::laws::Check;
use crate::model::Picked;
use crate::model::{Form, Outcome, Reply, Symbol, Word};
use crate::panics::{Origin, Panic};
use crate::placeholders::conceal;
use crate::values::excerpt;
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
    pub(super) actions: ActionTable<A>,
    pub(super) playback: Playback,
}

#[warn(missing_docs)]
impl<A> Run<A> {
    pub(super) fn new(actions: ActionTable<A>, watch: Arc<Watch>) -> Self {
        let playback = Playback {
            watch,
            wants: Wants::REPLIES,
            checks: Checks::default(),
            picked: Vec::new(),
            word: Word::new(),
            replies: Vec::new(),
            views: Vec::new(),
            panics: Vec::new(),
            position: Position::Ready,
            misuse: None,
        };
        Self { actions, playback }
    }

    /// Makes ready to play `word`. `Err` is the name of an action that the driver does not have.
    pub(super) fn load(&mut self, word: &[Symbol]) -> Result<(), String> {
        self.playback.load(word);
        let setup = &self.playback.watch.setup;
        let lacking = word.iter().find(|&&symbol| !self.actions.prepare(symbol, setup));
        lacking.map_or(Ok(()), |&symbol| Err(setup.name(symbol)))
    }

    /// Says how the action that was last taken went.
    pub fn report(&mut self, result: impl IntoReply) {
        self.playback.report(result.into_reply());
    }

    /// Shows the engine the system's inside, as it is now. Call it before the first step, and after
    /// each. It must be the same on every run of a sequence.
    ///
    /// A view helps to explore and to predict a system that is too large to close. It is never
    /// what is scored. Only its first 2 KiB of `Debug` text are read.
    pub fn view(&mut self, view: impl Debug) {
        self.view_by(&mut |show| show(&view));
    }

    /// As [`Self::view`]. `look` is called only if a view is wanted, and passes it to its argument.
    #[doc(hidden)]
    pub fn view_by(&mut self, look: Look) {
        self.playback.view(look);
    }

    /// Whether any law is to be checked between these two steps.
    #[doc(hidden)]
    pub fn has_laws_due(&self) -> bool {
        self.playback.point().is_some_and(|it| self.playback.checks.is_due(it.steps_left))
    }

    /// Has `line` report on the system, if its law is to be checked between these two steps.
    #[doc(hidden)]
    pub fn check(&mut self, line: &Line, report: &mut dyn FnMut(&mut Check, Option<A>))
    where
        A: Clone,
    {
        let Self { actions, playback } = self;
        playback
            .check(line, &mut |check, symbol| report(check, symbol.map(|it| actions.action(it))));
    }

    /// All the actions at once, to be answered by one `report`.
    #[doc(hidden)]
    pub fn whole(&mut self) -> Vec<A>
    where
        A: Clone,
    {
        self.playback.take_whole().iter().map(|&symbol| self.actions.action(symbol)).collect_vec()
    }
}

impl<A: Clone> Iterator for Run<A> {
    type Item = A;

    fn next(&mut self) -> Option<A> {
        self.playback.next().map(|symbol| self.actions.action(symbol))
    }
}

/// Takes a view of the system, and passes it to its argument.
type Look<'l> = &'l mut dyn FnMut(&mut dyn FnMut(&dyn Debug));

/// How far the driver is with the sequence: between steps, inside one, or past its end.
#[derive(Clone, Copy, PartialEq)]
enum Position {
    Ready,
    AwaitingStep,
    AwaitingWhole,
    Exhausted,
}

/// The part of a [`Run`] that is not generic, and so is compiled once, with this crate.
pub(super) struct Playback {
    watch: Arc<Watch>,
    wants: Wants,
    checks: Checks,
    picked: Vec<(usize, Picked)>,
    word: Word,
    replies: Vec<Reply>,
    views: Vec<(usize, String)>,
    panics: Vec<(usize, Panic)>,
    position: Position,
    misuse: Option<&'static str>,
}

const MOST_VIEW_BYTES: usize = 2 << 10;
/// A view may grow with each step, so a long sequence is viewed only in this many last steps.
const VIEWED_STEPS: usize = 128;

const MISSING_REPORT: &str = "an action from `run.next()` got no `run.report(..)`";
const MISSING_NEXT: &str = "the driver returned without calling `run.next()`";

impl Playback {
    fn load(&mut self, word: &[Symbol]) {
        self.wants = self.watch.wants();
        self.checks =
            Checks::new(self.wants.laws, word.len() + word.last().map_or(0, |it| it.index()));
        self.word.clear();
        self.word.extend_from_slice(word);
        self.replies = Vec::with_capacity(word.len());
        (self.position, self.misuse) = (Position::Ready, None);
    }

    fn next(&mut self) -> Option<Symbol> {
        if matches!(self.position, Position::AwaitingStep) {
            self.misuse.get_or_insert(MISSING_REPORT);
        }
        let done = self.replies.len();
        if done == self.word.len()
            || self.misuse.is_some()
            || self.replies.last().is_some_and(Reply::ends)
        {
            self.position = Position::Exhausted;
            return None;
        }
        self.position = Position::AwaitingStep;
        self.watch.begin_step(done + 1);
        // Any picks since the last step were made by a view or a law.
        Picked::take(drop);
        Some(self.word[done])
    }

    /// This counts the step in progress too, since a view is only shown to the steps that begin after it.
    fn steps_begun(&self) -> usize {
        self.replies.len() + usize::from(self.position == Position::AwaitingStep)
    }

    fn view(&mut self, look: Look) {
        let (steps, mut text) = (self.steps_begun(), String::new());
        let is_early = steps < self.wants.unviewed_steps || steps + VIEWED_STEPS < self.word.len();
        if !self.wants.views || is_early {
            return;
        }
        self.views.pop_if(|(earlier, _)| *earlier == steps);
        // Only some executions take views, so a panic here must not change the replies.
        let mut take = || look(&mut |view| text = excerpt(view, MOST_VIEW_BYTES));
        match super::run_unobserved(&mut take) {
            Ok(_) => self.views.push((steps, text)),
            Err(panic) => self.panics.push((steps, Panic { origin: Origin::View, ..panic })),
        }
    }

    /// `None` once a step has ended the sequence, since nothing is promised of the system then.
    fn point(&self) -> Option<Point> {
        let (steps, last) = (self.replies.len(), self.replies.last());
        let has_succeeded = last.is_some_and(|it| it.outcome() == Outcome::Ok);
        (!last.is_some_and(Reply::ends)).then(|| Point {
            steps,
            steps_left: self.word.len() - steps,
            has_succeeded,
        })
    }

    fn check(&mut self, line: &Line, report: &mut dyn FnMut(&mut Check, Option<Symbol>)) {
        let Some(point) = self.point() else { return };
        let symbol = |given| match given {
            Given::None => None,
            Given::Last => Some(self.word[point.steps - 1]),
            Given::Next => Some(self.word[point.steps]),
        };
        self.checks.check(line, point, &mut |check, given| report(check, symbol(given)));
    }

    fn take_whole(&mut self) -> &[Symbol] {
        self.position = Position::AwaitingWhole;
        self.watch.begin_step(self.word.len());
        &self.word
    }

    fn report(&mut self, reply: Reply) {
        if let Some(panic) = super::allowed::take_allowed() {
            let steps = if self.position == Position::AwaitingWhole {
                self.word.len()
            } else {
                self.steps_begun()
            };
            self.panics.push((steps, panic));
        }
        Picked::take(|it| self.picked.push((self.replies.len(), it)));
        let reply = super::stub::with_calls(reply);
        let reply = if self.wants.values { reply } else { reply.with_value(None) };
        let reply = match reply.output().map(|output| conceal(output.to_owned())) {
            Some(output) => reply.with_output(output),
            None => reply,
        };
        pac_world::end_step();
        match self.position {
            Position::AwaitingStep => {
                let ends = self.watch.setup.ends_sequence(&reply);
                self.replies.push(reply.ending(ends));
                self.position = Position::Ready;
            }
            Position::AwaitingWhole => {
                self.replies.push(reply);
                self.position = Position::Exhausted;
            }
            Position::Ready | Position::Exhausted => {
                self.misuse.get_or_insert(
                    "`run.report(..)` was called twice for one action, or with none",
                );
            }
        }
    }

    /// Ends the sequence, and gives all that it showed. `panic` is one that ended the driver.
    pub(super) fn finish(&mut self, panic: Option<Panic>) -> Execution {
        let form = self.watch.setup.form;
        let mid_step = matches!(self.position, Position::AwaitingStep | Position::AwaitingWhole);
        let mut replies = std::mem::take(&mut self.replies);
        if panic.is_none() && mid_step {
            self.misuse.get_or_insert(MISSING_REPORT);
        } else if panic.is_none() && self.position == Position::Ready {
            match replies.pop() {
                Some(last) => replies.push(last.ending(true)),
                None => _ = self.misuse.get_or_insert(MISSING_NEXT),
            }
        }
        if let Some(mut panic) = panic {
            let steps = form.answered(&self.word, replies.len() + usize::from(mid_step)).len();
            let is_declared = panic.is_among(&self.watch.setup.expected_panics);
            // After a panic between two steps, the next one is the first that has no answer.
            let is_cut = match form {
                Form::Steps => {
                    replies.len() < self.word.len() && !replies.last().is_some_and(Reply::ends)
                }
                Form::Sequences => replies.is_empty(),
            };
            let is_refusal = is_declared || panic.is_capacity_overflow();
            replies
                .extend(is_cut.then(|| if is_refusal { form.dead_end() } else { form.panicked() }));
            panic.origin = if is_declared { Origin::Declared } else { Origin::Step };
            panic.is_in_step = self.position == Position::AwaitingStep;
            self.panics.push((steps, panic));
        }
        Execution {
            checks: self.checks.take(self.word.len(), !self.panics.is_empty()),
            picked: std::mem::take(&mut self.picked),
            replies,
            views: std::mem::take(&mut self.views),
            panics: std::mem::take(&mut self.panics),
            failure: self.misuse.map(|rule| Failure::Misuse(rule.to_owned())),
            ..Execution::default()
        }
    }
}
