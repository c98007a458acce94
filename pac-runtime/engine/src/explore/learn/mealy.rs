//! The explorer of the closed claim: separate, question and draw, until nothing surprises the model.

use super::equivalence::{EquivalenceOracle, Hypothesis};
use super::lsharp::{Basis, Limits, separate};
use super::model_walks::Walks;
use super::size;
use super::wide::{are_all_pairs_affordable, weight};
use crate::collections::CollectVec;
use crate::exec::{Executor, Stop};
use crate::explore::effort::Effort;
use crate::explore::explorer::{Explorer, Proposal, finished};
use crate::explore::findings::{Closure, Findings, Size, Stage};
use crate::holdout::{HoldOutPlan, HoldOutResult, Metric, fewest_cases};
use crate::infer::{self, Inferred};
use crate::model::{Machine, Paths, StateId, Symbol, Word};
use crate::options::ALWAYS_CLOSED_STATES;
use crate::random::Random;

/// At this many states, or transitions, it is worth asking whether closing can succeed at all.
const EARLY_STATES: usize = 24;
const EARLY_TRANSITIONS: usize = 600;
/// Where arguments are data, a control model takes the first sign of it past this many transitions.
const CONTROL_TRANSITIONS: usize = 800;
/// States × actions², past which closing is not tried unless the test gives a limit of its own.
const MOST_PAIRS: usize = 10_000_000;
/// Past `max_states`, closing goes on only to count the states, and only while that is quick.
const MOST_PAIRS_AFTER_FAILURE: usize = 250_000;

/// Where closing must succeed, or is the only way on, it goes on to this many states or transitions.
const WIDENED_STATES: usize = 1_000;
const WIDENED_TRANSITIONS: usize = 40_000;
/// On the off chance, it goes on to fewer, and through only so many wrong models.
const HOPEFUL_TRANSITIONS: usize = 8_000;
const HOPEFUL_MISTAKES: usize = 40;

/// What a learner must find out before it gives up on a system as too large.
#[derive(Clone, Copy, PartialEq)]
enum Proof {
    /// That it has more states than may be closed.
    StateCount,
    /// Only which actions build up its data.
    Builders,
    Nothing,
}

/// Learns one automaton of the whole system, by asking it questions. That is a Mealy machine, or a DFA
/// in the sequence form. It can be resumed, to take in later executions or to go on to more states.
pub struct MealyLearner {
    limits: Limits,
    /// The number of states at which to pause, and see whether there are too many.
    pause_at: usize,
    proof: Proof,
    basis: Basis,
    oracle: EquivalenceOracle,
    /// The user's scenarios that have not yet been run.
    scenarios: Vec<Word>,
    stage: Stage,
    size: Size,
    history: Vec<(usize, Machine)>,
}

impl Explorer for MealyLearner {
    fn explore(&mut self, executor: &mut Executor, delta: f64) -> Result<Proposal, Stop> {
        let (effort, eps, left) = (self.oracle.effort, executor.options.eps, executor.remaining());
        // Each of the two classes needs the fewest cases, and chance gives one of them less than half.
        let needed = (3.2 * fewest_cases(eps, delta)) as usize;
        let most = left.div_ceil(3).max(needed.min(3 * left / 5));
        let cases = |transitions| effort.cases(transitions, eps, delta);
        let closure = self.close(executor, &|transitions| cases(transitions).min(most))?;
        let machine = &closure.machine;
        let hold_out_plan = (!closure.stage.is_too_large()).then(|| HoldOutPlan {
            predictor: Box::new(machine.clone()),
            distribution: Box::new(Walks::new(machine, executor.max_len())),
            size: cases(weight(machine)).min(executor.remaining()),
            metric: Metric::given(executor.statistics.any_refused),
        });
        Ok(Proposal { findings: Findings::Closure(Box::new(closure)), hold_out_plan })
    }

    /// A mistake is in the tree now, and the next model will be free of it.
    fn can_improve(&mut self, executor: &Executor, look: &HoldOutResult) -> bool {
        self.stage == Stage::Settled
            && executor.remaining() >= 6 * look.hold_out_plan.size
            && !look.mistakes().is_empty()
    }
}

impl MealyLearner {
    pub fn new(executor: &Executor, effort: Effort, scenarios: Vec<Word>, random: Random) -> Self {
        Self {
            // Past a low `max_states` too, so as to say how many there are.
            limits: Limits {
                states: executor.options.state_limit().max(ALWAYS_CLOSED_STATES),
                mistakes: None,
                // `max_states` needs the states counted, and over listed actions the snapshot holds the automaton.
                stops_at_counter: executor.drawn.is_some() && executor.options.max_states.is_none(),
                counter: None,
            },
            pause_at: EARLY_STATES.min(4 + EARLY_TRANSITIONS / executor.action_count()),
            proof: Proof::StateCount,
            basis: Basis::new(executor.action_count()),
            oracle: EquivalenceOracle::new(effort, random),
            scenarios,
            stage: Stage::Unclosed,
            size: Size::default(),
            history: Vec::new(),
        }
    }

    /// A learner of a model that only guides other work, and so is tested less.
    pub fn for_control_model(
        executor: &Executor,
        effort: Effort,
        scenarios: Vec<Word>,
        random: Random,
    ) -> Self {
        let is_hasty =
            executor.has_open_sample_values() && executor.options.min_states <= EARLY_STATES / 4;
        let effort = effort.for_control_model(is_hasty, executor.action_count());
        let mut learner = Self::new(executor, effort, scenarios, random);
        if is_hasty {
            learner.proof = Proof::Builders;
            learner.limits.states = learner.limits.states.min(effort.control_states);
        }
        learner
    }

    /// A learner that stops as soon as it has the states that `min_states` asks for.
    pub fn for_few_states(executor: &Executor, effort: Effort, random: Random) -> Self {
        let learner = Self::for_control_model(executor, effort, Vec::new(), random);
        let states = executor.options.min_states;
        let limits = Limits { states, mistakes: Some(usize::MAX), ..learner.limits };
        Self { limits, proof: Proof::Nothing, ..learner }
    }

    /// Learns a model of only these `actions`, from where `start` leaves off. It gives that model's
    /// closure, and the way to each of its states in the real system's actions. Such a model only
    /// suggests places to go, so it keeps to the usual limit on states.
    pub fn map_out(
        executor: &mut Executor,
        effort: Effort,
        start: &[Symbol],
        actions: &[Symbol],
        random: Random,
    ) -> Result<(Closure, Vec<Word>), Stop> {
        let closure = executor.narrowed(start, actions, |executor| {
            let mut learner = Self::for_control_model(executor, effort, Vec::new(), random);
            learner.limits.mistakes = Some(usize::MAX);
            learner.close_unscored(executor)
        })?;
        let real = |way: Word| {
            start.iter().copied().chain(way.iter().map(|it| actions[it.index()])).collect_vec()
        };
        let ways = Paths::access_sequences(&closure.machine).into_iter().map(real).collect_vec();
        Ok((closure, ways))
    }

    /// Lets it go on to as many states as is affordable. False if that can't help.
    pub fn widen(&mut self, executor: &Executor) -> bool {
        let is_cheap = self.basis.trap().is_some();
        self.raise_limit(if is_cheap {
            WIDENED_STATES
        } else {
            WIDENED_TRANSITIONS / executor.action_count()
        })
    }

    /// As [`Self::widen`], for a system that seemed to hold data, and so with little patience.
    pub fn widen_hopefully(&mut self, executor: &Executor) -> bool {
        self.limits.mistakes = Some(HOPEFUL_MISTAKES);
        self.raise_limit(HOPEFUL_TRANSITIONS / executor.action_count())
    }

    /// The limit is not raised for a counter: its states are the dearest to tell apart, and seldom end.
    fn raise_limit(&mut self, states: usize) -> bool {
        let states = states.min(WIDENED_STATES);
        let can_help = self.stage == Stage::TooManyStates
            && !self.size.is_counter()
            && states > self.limits.states.max(self.size.proven);
        if can_help {
            (self.limits.states, self.pause_at) = (states, 0);
        }
        can_help
    }

    /// Turns off the checks beyond closing.
    pub fn stay_shallow(&mut self) {
        self.oracle.effort = self.oracle.effort.shallow();
    }

    /// Learns a model that no hold-out is to follow, and so keeps no executions back.
    pub fn close_unscored(&mut self, executor: &mut Executor) -> Result<Closure, Stop> {
        self.close(executor, &|_| 0)
    }

    /// Explores until the model settles or can't go on. `reserve` says how many executions to
    /// leave for the hold-out of a model with so many transitions.
    fn close(
        &mut self,
        executor: &mut Executor,
        reserve: &dyn Fn(usize) -> usize,
    ) -> Result<Closure, Stop> {
        match self.refine(executor, reserve) {
            Ok(()) => {}
            Err(Stop::Budget) => {
                let closed = self.history.last().map(|(_, machine)| machine.clone());
                // The very last draws may have changed the model, and the new one is not closed.
                if closed != Some(self.infer(executor, false).machine) {
                    self.stage = Stage::Unclosed;
                }
            }
            Err(Stop::TooManyStates) => self.stage = Stage::TooManyStates,
            Err(Stop::TooManyOutputs) => self.stage = Stage::TooManyOutputs,
            Err(stop) => return Err(stop),
        }
        let machine = match self.history.last() {
            Some((_, machine)) if !self.stage.is_too_large() => machine.clone(),
            _ => self.basis.hypothesis(&executor.tree),
        };
        let is_explained = self.size.growth.is_some()
            || self.limits.counter.is_some()
            || self.size.proven > self.limits.states + 1
            || self.has_seen_enough(executor);
        if self.stage.is_too_large() && !is_explained {
            self.measure(executor)?;
        }
        self.size.proven = self.size.proven.max(self.basis.size());
        if self.stage.is_too_large() {
            size::diagnose(&mut self.size, executor, &self.basis);
            if let Some(repeated) = self.limits.counter {
                let actions = executor.kinds.actions(executor.kinds.of(executor.real(repeated)));
                (self.size.is_deep, self.size.builders) = (true, vec![actions.to_vec()]);
            }
            // What holds data does not end at nearly every step.
            if self.basis.trap().is_some() && !self.size.is_counter() {
                self.size.builders.clear();
            }
            if self.size.builders.is_empty()
                && self.limits.mistakes.is_none()
                && self.widen(executor)
            {
                return self.close(executor, reserve);
            }
        }
        let size = self.size.clone();
        self.oracle.depth.spares_trap =
            self.trap_of(&machine).is_some() && !are_all_pairs_affordable(&machine);
        let (stage, depth, repeats) = (self.stage, self.oracle.depth, self.oracle.effort.repeats);
        Ok(Closure { machine, stage, size, depth, repeats, history: self.history.clone() })
    }

    fn refine(
        &mut self,
        executor: &mut Executor,
        reserve: &dyn Fn(usize) -> usize,
    ) -> Result<(), Stop> {
        loop {
            self.stage = Stage::Unclosed;
            let held_back = reserve(self.basis.size() * executor.action_count());
            let share = executor.remaining().saturating_sub(held_back);
            if executor.spending(share, |executor| self.round(executor, held_back))? {
                return Ok(());
            }
        }
    }

    /// Makes a model and tests it. False if there was a surprise, and so another is needed.
    fn round(&mut self, executor: &mut Executor, held_back: usize) -> Result<bool, Stop> {
        self.run_scenarios(executor)?;
        let is_separated = self.separate(executor)?;
        let model = self.infer(executor, is_separated);
        let (machine, actions) = (&model.machine, executor.action_count());
        let has_own_limit = executor.options.max_states.or(executor.options.budget).is_some();
        if machine.state_count() > 2 * self.limits.states + 10 {
            self.stage = Stage::Sprawling;
            return Ok(true);
        }
        let pairs = weight(machine).saturating_mul(actions);
        // One more state may be a rejecting sink, which does not count.
        let has_failed =
            executor.options.max_states.is_some_and(|most| self.basis.size() > most + 1);
        if has_failed && pairs > MOST_PAIRS_AFTER_FAILURE {
            self.stage = Stage::TooManyStates;
            return Ok(true);
        }
        if pairs > MOST_PAIRS && !has_own_limit {
            self.stage = Stage::TooManyPairs;
            return Ok(true);
        }
        // With a trap, distant pairs take the place of most draws.
        let drawn = weight(machine) / if self.basis.trap().is_some() { 4 } else { 1 };
        let draws = self.oracle.effort.draws(executor.options, drawn, self.history.len());
        let trap = self.trap_of(machine);
        let hypothesis = Hypothesis { model: &model, is_separated, trap, draws, held_back };
        self.oracle.test(executor, hypothesis, &mut self.stage)
    }

    /// The state that steps were presumed to enter, if it is a trap in `machine`.
    fn trap_of(&self, machine: &Machine) -> Option<StateId> {
        self.basis
            .trap()
            .filter(|&trap| trap.index() < machine.state_count() && machine.is_trap(trap))
    }

    /// Each is also followed by every action, since it may only lead to what is new.
    fn run_scenarios(&mut self, executor: &mut Executor) -> Result<(), Stop> {
        let (scenarios, actions) =
            (std::mem::take(&mut self.scenarios), Symbol::all(executor.action_count()));
        executor.ask(scenarios.clone())?;
        scenarios.iter().try_for_each(|scenario| {
            executor
                .ask(actions.clone().map(|symbol| [scenario, &[symbol][..]].concat()).collect_vec())
        })
    }

    /// Pauses whenever the states have doubled, in case a few cheap experiments can prove that there are too many states.
    fn separate(&mut self, executor: &mut Executor) -> Result<bool, Stop> {
        let is_early = self.pause_at < self.limits.states / 4 * 3;
        let mut limits = self.limits;
        limits.states = if is_early { self.pause_at } else { limits.states };
        let previous = self.history.last().map(|(_, machine)| machine);
        let separated = separate(executor, &mut self.basis, previous, &mut limits);
        self.limits = Limits { states: self.limits.states, ..limits };
        let is_pause = is_early && limits.mistakes != Some(0) && limits.counter.is_none();
        match separated {
            Err(Stop::TooManyStates) if is_pause => {
                self.pause_at = 2 * self.basis.size();
                self.measure(executor)?;
                if self.size.proven > self.limits.states + 1 || self.has_seen_enough(executor) {
                    return Err(Stop::TooManyStates);
                }
                self.separate(executor)
            }
            other => other,
        }
    }

    fn has_seen_enough(&mut self, executor: &Executor) -> bool {
        let transitions = self.basis.size() * executor.action_count();
        if self.proof != Proof::Builders || transitions < CONTROL_TRANSITIONS {
            return self.proof == Proof::Nothing;
        }
        size::diagnose(&mut self.size, executor, &self.basis);
        let only_suggests = self.limits.mistakes.is_some();
        !self.size.builders.is_empty() || (only_suggests && transitions >= 2 * CONTROL_TRANSITIONS)
    }

    /// Tries to tell more states apart than may be closed, with part of what is left of the budget.
    fn measure(&mut self, executor: &mut Executor) -> Result<(), Stop> {
        let Self { size, basis, oracle, limits, .. } = self;
        let experiments = |executor: &mut Executor| {
            size::measure(size, executor, basis, limits.states + 2, &mut oracle.random)
        };
        finished(executor.spending(executor.remaining() / 8, experiments)).map(drop)
    }

    /// EDSM is needed only if something stopped every state from being separated.
    fn infer(&mut self, executor: &Executor, is_separated: bool) -> Inferred {
        let known = self.basis.known();
        let model = if is_separated {
            let machine = self.basis.hypothesis(&executor.tree);
            Inferred { machine, nodes: known.states, hurried: false }
        } else {
            infer::edsm(&executor.tree, executor.action_count(), &known)
        };
        self.history.push((executor.statistics.executions, model.machine.clone()));
        model
    }
}
