//! The builder behind the attribute.

use crate::assess::{Plan, Replay};
use crate::collections::CollectVec;
use crate::model::Form;
use crate::rules::RuleSource;
use crate::store::Stored;
use crate::system::{Driver, Source};
use crate::{
    Actions, Claim, Clock, Error, IntoReply, Learner, Randomness, Refusal, Report, Run, Sampler,
};
use std::fmt::{self, Debug};
use std::path::PathBuf;
use std::time::Duration;

/// An adequacy test, built without the attribute. Each option has the meaning and the default that
/// it has on [`pac_adequate`](crate::pac_adequate).
///
/// The functions run on a thread of ours, so that a hang can be reported. They must be `Send` and
/// `'static`; the system and its actions need not be `Send`. The first argument of each form says which
/// [`Actions`] there are, and is usually the `all` of an [`Action`](crate::Action) type.
///
/// ```
/// use pac_runtime::{Action, Adequacy};
///
/// #[derive(Action, Clone, Debug)]
/// enum Op { Push, Pop }
///
/// let report = Adequacy::steps(Op::all, Vec::new, |stack, op| match op {
///     Op::Push if stack.len() == 3 => false,
///     Op::Push => { stack.push(0); true }
///     Op::Pop => stack.pop().is_some(),
/// })
/// .max_states(4)
/// .run()?;
///
/// assert!(report.passed(), "{report}");
/// assert_eq!(report.states, 4);
/// # Ok::<(), pac_runtime::Error>(())
/// ```
#[derive(Clone)]
#[must_use = "nothing is tested until `run` is called"]
pub struct Adequacy {
    #[doc(hidden)]
    pub plan: Plan,
}

impl Adequacy {
    /// The step form: `step` applies one action to a system, which `init` builds afresh for each sequence.
    pub fn steps<A, S, R>(
        actions: impl Into<Actions<A>>,
        init: impl Fn() -> S + Send + Sync + 'static,
        step: impl Fn(&mut S, A) -> R + Send + Sync + 'static,
    ) -> Self
    where
        A: Clone + Debug + 'static,
        R: IntoReply,
    {
        Self::script(actions, move |run| {
            let mut system = init();
            while let Some(action) = run.next() {
                run.report(step(&mut system, action));
            }
        })
    }

    /// The sequence form: `judge` gives one verdict on a whole sequence.
    pub fn sequences<A, R>(
        actions: impl Into<Actions<A>>,
        judge: impl Fn(&[A]) -> R + Send + Sync + 'static,
    ) -> Self
    where
        A: Clone + Debug + 'static,
        R: IntoReply,
    {
        let script = move |run: &mut Run<A>| {
            let sequence = run.whole();
            run.report(judge(&sequence));
        };
        Self::of(Driver::new(Form::Sequences, actions.into(), script))
    }

    /// The script form: `script` builds the system and owns the loop. See [`Run`].
    pub fn script<A: Clone + Debug + 'static>(
        actions: impl Into<Actions<A>>,
        script: impl Fn(&mut Run<A>) + Send + Sync + 'static,
    ) -> Self {
        Self::of(Driver::new(Form::Steps, actions.into(), script))
    }

    #[doc(hidden)]
    pub fn of(source: impl Source + 'static) -> Self {
        Self { plan: Plan::new(source) }
    }

    /// The name in the report.
    pub fn name(mut self, name: impl Into<String>) -> Self {
        self.plan.name = name.into();
        self
    }

    /// Pass when BCR is at least `1 - eps`. The default is 0.1.
    pub fn eps(mut self, eps: f64) -> Self {
        self.plan.options.eps = eps;
        self
    }

    /// Demand confidence `1 - delta`. The default is 0.1.
    pub fn delta(mut self, delta: f64) -> Self {
        self.plan.options.delta = delta;
        self
    }

    /// The most states that the system is believed to have, a rejecting sink not counted. Without
    /// it, a system that is too large to close gets [`Claim::Approximate`].
    pub fn max_states(mut self, states: usize) -> Self {
        self.plan.options.max_states = Some(states);
        self
    }

    /// The fewest states that must be found. The default is 2.
    pub fn min_states(mut self, states: usize) -> Self {
        self.plan.options.min_states = states;
        self
    }

    /// Run no sequence longer than this. The model is then a finite approximation.
    pub fn max_len(mut self, steps: usize) -> Self {
        self.plan.options.max_len = Some(steps);
        self
    }

    /// The most executions to spend on the model and its hold-out. Without it, the effort follows
    /// the size of the system.
    pub fn budget(mut self, executions: usize) -> Self {
        self.plan.options.budget = Some(executions);
        self
    }

    /// End the run when it has found this many faults. The default is 50; with 1, it ends at the first.
    pub fn max_faults(mut self, faults: usize) -> Self {
        self.plan.options.max_faults = faults;
        self
    }

    /// The seed of all random choices. The default is 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.plan.options.seed = seed;
        self
    }

    /// [`Claim::Closed`] refuses the approximate claim, and [`Claim::Faults`] only hunts. The
    /// default, [`Claim::Approximate`], still closes the model wherever it can.
    pub fn claim(mut self, claim: Claim) -> Self {
        self.plan.options.claim = claim;
        self
    }

    /// Where sequences come from.
    pub fn sampler(mut self, sampler: Sampler) -> Self {
        self.plan.options.sampler = sampler;
        self
    }

    /// How hard to look for a mistake in the model.
    pub fn learner(mut self, learner: Learner) -> Self {
        self.plan.options.learner = learner;
        self
    }

    /// Whether a sequence goes on after a refused step.
    pub fn refusal(mut self, refusal: Refusal) -> Self {
        self.plan.options.refusal = refusal;
        self
    }

    /// A panic whose message contains `text` is a refusal, and ends the sequence. Call it once for each such panic.
    pub fn expect_panic(mut self, text: impl Into<String>) -> Self {
        self.plan.options.expected_panics.push(text.into());
        self
    }

    /// Silences the warning of this name, such as `never-succeeded`. Call it once for each.
    pub fn allow(mut self, warning: impl Into<String>) -> Self {
        self.plan.options.allowed.push(warning.into());
        self
    }

    /// Adds a sequence of your own, by the names of its actions, to the training set.
    pub fn scenario<S: Into<String>>(mut self, names: impl IntoIterator<Item = S>) -> Self {
        self.plan.options.scenarios.push(names.into_iter().map(Into::into).collect_vec());
        self
    }

    /// Adds a rule, written as in the attribute but with the names of actions. Breaking it is a fault.
    ///
    /// ```
    /// # use pac_runtime::{Adequacy, Verdict};
    /// let door = Adequacy::steps(|| vec![0, 1], || false, |is_open, key| {
    ///     *is_open |= key == 1;
    ///     true
    /// });
    /// let report = door.rule("only(0, after = 1)").run()?;
    /// assert_eq!((report.verdict, report.witness.unwrap()), (Verdict::Fault, vec!["0".into()]));
    /// # Ok::<(), pac_runtime::Error>(())
    /// ```
    pub fn rule(mut self, rule: impl Into<String>) -> Self {
        self.plan.options.rules.push(RuleSource::Text(rule.into()));
        self
    }

    /// How long one execution may take, or each 100 steps of a longer one. The default is 5 seconds.
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.plan.options.timeout = timeout;
        self
    }

    /// How many executions run at once. The result is the same for any number.
    pub fn threads(mut self, threads: usize) -> Self {
        self.plan.options.threads = threads;
        self
    }

    /// Repeat the whole experiment, and pass when at least `1 - delta` of the trials are adequate.
    pub fn trials(mut self, trials: usize) -> Self {
        self.plan.options.trials = trials;
        self
    }

    /// Compare behaviour with this file, which is meant to be committed. If it is missing it is
    /// written, except in CI. To accept a change, delete it.
    pub fn snapshot(mut self, path: impl Into<PathBuf>) -> Self {
        self.plan.snapshot = Some(Stored::new(path.into()));
        self
    }

    /// A second driver over the same actions, on its own system. Each sequence is run on both, and
    /// a difference in a reply or in a [value](crate::reply) is a fault. Its options are not used.
    ///
    /// ```
    /// use pac_runtime::{Action, Adequacy, Verdict, reply};
    /// use std::collections::VecDeque;
    ///
    /// #[derive(Action, Clone, Debug)]
    /// enum Op { Push(u8), Pop }
    ///
    /// let queue = Adequacy::steps(Op::all, VecDeque::new, |queue, op| match op {
    ///     Op::Push(item) => reply!(queue.push_back(item)),
    ///     Op::Pop => reply!(queue.pop_front()),
    /// });
    /// let stack = Adequacy::steps(Op::all, Vec::new, |stack, op| match op {
    ///     Op::Push(item) => reply!(stack.push(item)),
    ///     Op::Pop => reply!(stack.pop()),
    /// });
    /// let report = queue.reference(stack).run()?;
    /// assert_eq!((report.verdict, report.witness.unwrap().len()), (Verdict::Fault, 3));
    /// # Ok::<(), pac_runtime::Error>(())
    /// ```
    pub fn reference(mut self, reference: Self) -> Self {
        self.plan.reference = Some(reference.plan.source);
        self
    }

    /// Whether values are pinned and compared. They are, by default.
    pub fn values(mut self, are_used: bool) -> Self {
        self.plan.options.has_values = are_used;
        self
    }

    /// Whether the system, with its threads and its child processes, may write only in a scratch
    /// folder and may open no socket. `std::env::temp_dir()` is then that folder. Linux enforces it.
    pub fn sandbox(mut self, is_wanted: bool) -> Self {
        self.plan.options.sandbox = is_wanted;
        self
    }

    /// Which clock the system reads. See [`clock`](crate::clock).
    pub fn clock(mut self, clock: Clock) -> Self {
        self.plan.options.clock = clock;
        self
    }

    /// Where the system's random numbers come from.
    pub fn random(mut self, random: Randomness) -> Self {
        self.plan.options.random = random;
        self
    }

    /// Explores the system, infers a model, and scores it on fresh sequences.
    ///
    /// # Errors
    /// If an option is out of range, the driver is misused, or a stored file can't be used.
    /// Whatever the system itself does is a verdict in the report.
    pub fn run(&self) -> Result<Report, Error> {
        self.plan.assess()
    }

    /// Runs one sequence, given by the names of its actions, for use in an ordinary test.
    ///
    /// Returns each step's reply as text: `ok`, `refused` or `skipped`, then `: ` and the output if
    /// there is one. The sequence form has one reply, for the whole.
    ///
    /// ```
    /// # use pac_runtime::{Action, Adequacy};
    /// let switch = Adequacy::steps(bool::all, || false, |on, to| std::mem::replace(on, to) != to);
    /// assert_eq!(switch.replay(&["true", "true"]), ["ok", "refused"]);
    /// ```
    ///
    /// # Panics
    /// If the system panics, hangs, breaks a rule or differs from its reference, or a name is no action.
    #[track_caller]
    pub fn replay(&self, names: &[&str]) -> Vec<String> {
        crate::recorder::note_replay(self.plan.recorded, &self.plan.name, names);
        match self.plan.replay(names, false) {
            Ok(Replay { fault: None, replies, .. }) => {
                replies.iter().map(ToString::to_string).collect_vec()
            }
            Ok(Replay { fault: Some(fault), .. }) => panic!("{}", fault.reason),
            Err(error) => panic!("{error}"),
        }
    }
}

impl Debug for Adequacy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Adequacy").field("name", &self.plan.name).finish_non_exhaustive()
    }
}
