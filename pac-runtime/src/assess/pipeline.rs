//! The one place that chooses explorers and runs them.

use crate::collections::CollectVec;
use crate::exec::{Executor, Fault, FaultKind, Stop};
use crate::explore::{
    ArgumentSearch, Closure, Container, Effort, Explorer, Findings, GuardLearner, MealyLearner,
    PassiveLearner, Proposal, RandomSearch, Stage, follow_view, search_past_faults,
};
use crate::holdout::{self, HoldOutResult};
use crate::model::{Label, Machine, Paths, StateId, Word};
use crate::random::Random;
use crate::{Claim, Error, Sampler};
use std::time::Instant;

/// An explorer that learns something from its hold-out gets another, this many times at most.
const MOST_LOOKS: u32 = 6;
/// A model is learned this many times at most, each time with more samples of drawn arguments.
const MOST_SAMPLINGS: usize = 3;
/// The fewest and most executions to spend on finding a shorter way to a panic.
const CHASING: (usize, usize) = (3_000, 20_000);
/// The most to spend on a model in which to find the shortest way to break a rule.
const SKETCHING: usize = 50_000;

/// What an explorer found, and how its last hold-out went.
pub struct Measured {
    pub findings: Findings,
    pub look: Option<HoldOutResult>,
    /// How many hold-outs were drawn, by any explorer.
    pub looks: u32,
    /// How many walks had drawn arguments.
    pub drawn_walks: usize,
}

impl Measured {
    /// The model, if it is closed.
    pub fn closed(&self) -> Option<&Machine> {
        self.closure().filter(|closure| closure.stage.is_closed()).map(|closure| &closure.machine)
    }

    pub fn has_closed_every_pair(&self) -> bool {
        self.closure().is_some_and(|it| it.stage.is_closed() && !it.depth.spares_trap)
    }

    /// How far closing got, if it gave up on the number of states or outputs. With too many pairs of
    /// actions, a control model would do no better.
    fn unclosed_for_size(&self) -> Option<&Closure> {
        self.closure().filter(|it| it.stage.is_too_large() && it.stage != Stage::TooManyPairs)
    }

    fn closure(&self) -> Option<&Closure> {
        match &self.findings {
            Findings::Closure(closure) => Some(closure),
            _ => None,
        }
    }

    /// The best automaton that there is, closed or not.
    pub fn machine(&self) -> Option<&Machine> {
        match &self.findings {
            Findings::Sampled(sampled) => Some(&sampled.machine),
            _ => self.closure().map(|closure| &closure.machine),
        }
    }
}

/// Runs the explorers that a claim needs, in their order, and draws a hold-out for each model.
pub struct Pipeline {
    /// Under `--time`, explorers stop here, and leave the rest of the time to the hold-out.
    pub search_deadline: Option<Instant>,
    /// The confidence that all its hold-outs together may spend.
    pub delta: f64,
    pub effort: Effort,
    /// The system was searched in full when its snapshot was written, and is thought to be the same.
    pub is_recheck: bool,
    /// It has only the effort of a recheck, so its first walks may be too few to show that the arguments are data.
    pub is_brief: bool,
    random: Random,
    looks: u32,
    /// Kept, so that a snapshot can take it further.
    mealy: Option<MealyLearner>,
}

impl Pipeline {
    pub fn new(executor: &Executor, effort: Effort) -> Self {
        Self {
            search_deadline: None,
            delta: executor.options.delta,
            effort,
            is_recheck: false,
            is_brief: false,
            random: Random::new(executor.options.seed),
            looks: 0,
            mealy: None,
        }
    }

    /// Searches, learns and scores. `claim` is the weakest that will do.
    pub fn measure(&mut self, executor: &mut Executor, claim: Claim) -> Result<Measured, Stop> {
        let has_model = claim != Claim::Faults && executor.options.sampler == Sampler::Steered;
        let measured = match ArgumentSearch::new(executor, self.effort, has_model, &mut self.random)
        {
            Some(search) => self.learn_with_samples(executor, claim, search)?,
            None => self.learn(executor, claim)?,
        };
        search_past_faults(executor, self.effort)?;
        Ok(measured)
    }

    /// For drawn arguments. A model is learned over sample values, and learned again as long as
    /// the search finds a value for which no sample stands. A system that grows, as a heap does, holds data
    /// even if no argument decides an outcome, and no choice of samples would let its model close.
    fn learn_with_samples(
        &mut self,
        executor: &mut Executor,
        claim: Claim,
        mut search: ArgumentSearch,
    ) -> Result<Measured, Stop> {
        let given = scenarios(executor, |executor, names| executor.word(names))?;
        executor.until(self.search_deadline, |executor| search.open(executor, &given))?;
        let lacks_data = self.is_brief && claim != Claim::Faults && !search.seek_data(executor)?;
        if lacks_data && self.is_recheck {
            executor.set_sample_values(search.sample_values())?;
            let mut learner =
                MealyLearner::for_control_model(executor, self.effort, Vec::new(), self.fork());
            if !learner.close_unscored(executor)?.grows() {
                // A closed model takes the full search, since that is what finds the values that it must tell apart.
                return Err(Stop::Budget);
            }
            search.fill_sample_values();
        }
        let mut samplings = 0;
        loop {
            samplings += 1;
            if samplings > MOST_SAMPLINGS {
                search.fill_sample_values();
            }
            executor.set_sample_values(search.sample_values())?;
            let measured = self.learn(executor, claim)?;
            if claim == Claim::Approximate && measured.closure().is_some_and(Closure::grows) {
                search.fill_sample_values();
                continue;
            }
            match search.follow_up(executor, measured.closed()) {
                Ok(true) => {}
                Ok(false) | Err(Stop::Budget) => {
                    return Ok(Measured { drawn_walks: search.walks(), ..measured });
                }
                Err(stop) => return Err(stop),
            }
        }
    }

    /// The method, over the model's own actions.
    fn learn(&mut self, executor: &mut Executor, claim: Claim) -> Result<Measured, Stop> {
        let mut scenarios = scenarios(executor, |executor, names| executor.modelled_word(names))?;
        let sampled = executor.drawn.as_ref().map(|drawn| drawn.sample_values.sequences().to_vec());
        scenarios.extend(sampled.iter().flatten().map(|walk| executor.word_of(walk)));
        if executor.drawn.is_none() && executor.options.sampler == Sampler::Steered {
            scenarios.extend(executor.stored_words());
        }
        if executor.options.sampler != Sampler::Steered {
            return self.learn_passively(executor, scenarios);
        }
        let mut search = match claim {
            Claim::Faults => RandomSearch::whole_run(self.effort, scenarios.clone(), self.fork()),
            _ => RandomSearch::opening(self.effort, self.fork()),
        };
        let searched = self.run(executor, &mut search)?;
        let container = Container::recognise(executor).filter(|_| claim != Claim::Closed);
        if container.is_some() {
            self.effort = self.effort.for_container();
        }
        follow_view(executor, self.effort)?;
        match claim {
            Claim::Faults => Ok(searched),
            Claim::Closed => self.learn_automaton(executor, scenarios),
            _ if executor.has_open_sample_values() => {
                let mut learner = GuardLearner::for_data(
                    executor,
                    self.effort,
                    scenarios,
                    container,
                    &mut self.random,
                )?;
                self.run(executor, &mut learner)
            }
            _ => self.learn_automaton_or_guards(executor, scenarios),
        }
    }

    /// The paper's method: one model from random sequences, and one hold-out with all of `delta`.
    fn learn_passively(
        &mut self,
        executor: &mut Executor,
        scenarios: Vec<Word>,
    ) -> Result<Measured, Stop> {
        let mut learner = PassiveLearner::new(executor, scenarios, &mut self.random);
        self.examine(executor, &mut learner, |delta, _| delta)
    }

    /// For a test that needs a closed model, however many states that takes.
    fn learn_automaton(
        &mut self,
        executor: &mut Executor,
        scenarios: Vec<Word>,
    ) -> Result<Measured, Stop> {
        let mut learner = MealyLearner::new(executor, self.effort, scenarios, self.fork());
        let mut measured = self.run(executor, &mut learner)?;
        if measured.unclosed_for_size().is_some() && learner.widen(executor) {
            measured = self.run(executor, &mut learner)?;
        }
        self.mealy = Some(learner);
        Ok(measured)
    }

    /// Closes a model if the system is small enough, and else learns guards.
    fn learn_automaton_or_guards(
        &mut self,
        executor: &mut Executor,
        scenarios: Vec<Word>,
    ) -> Result<Measured, Stop> {
        let mut learner = MealyLearner::new(executor, self.effort, scenarios.clone(), self.fork());
        let mut measured = self.run(executor, &mut learner)?;
        // Where arguments are drawn, the guards of a system that grows are learned over all the samples.
        let is_final = |closure: &&Closure| executor.drawn.is_none() || !closure.grows();
        if let Some(closure) = measured.unclosed_for_size().filter(is_final) {
            let mut guards = GuardLearner::new(self.effort, scenarios, closure, self.fork());
            measured = self.run(executor, &mut guards)?;
            // What guards can't predict may yet be a machine of some hundreds of states.
            let falls_short =
                |look: &HoldOutResult| look.score.lower < executor.options.threshold();
            if measured.look.as_ref().is_none_or(falls_short) && learner.widen_hopefully(executor) {
                let wider = self.run(executor, &mut learner)?;
                measured = if wider.closed().is_some() { wider } else { measured };
            }
        }
        self.mealy = Some(learner);
        Ok(measured)
    }

    fn fork(&mut self) -> Random {
        self.random.fork()
    }

    /// All the looks of a pipeline together spend less than `delta`.
    fn run(
        &mut self,
        executor: &mut Executor,
        explorer: &mut dyn Explorer,
    ) -> Result<Measured, Stop> {
        self.examine(executor, explorer, holdout::delta_of_look)
    }

    fn examine(
        &mut self,
        executor: &mut Executor,
        explorer: &mut dyn Explorer,
        share: fn(f64, u32) -> f64,
    ) -> Result<Measured, Stop> {
        let last = self.looks + MOST_LOOKS;
        loop {
            let delta = share(self.delta, self.looks + 1);
            let explore =
                |executor: &mut Executor| executor.recalling(|it| explorer.explore(it, delta));
            let Proposal { findings, hold_out_plan } =
                executor.until(self.search_deadline, explore)?;
            let taken =
                hold_out_plan.map(|it| HoldOutResult::take(it, executor, delta, &mut self.random));
            let look = match taken {
                None | Some(Err(Stop::Budget)) => None,
                Some(look) => Some(look?),
            };
            self.looks += u32::from(look.is_some());
            let may_improve = |look| self.looks < last && explorer.can_improve(executor, look);
            if !look.as_ref().is_some_and(may_improve) {
                return Ok(Measured { findings, look, looks: self.looks, drawn_walks: 0 });
            }
        }
    }

    /// The closed model, once it agrees with all that has been executed since. It has a budget of its
    /// own. `None` if it no longer closes.
    pub fn close_again(&mut self, executor: &mut Executor) -> Result<Option<Machine>, Stop> {
        let Some(mealy) = &mut self.mealy else { return Ok(None) };
        mealy.stay_shallow();
        let closure = executor.spending(executor.options.execution_limit(), |executor| {
            mealy.close_unscored(executor)
        })?;
        Ok(closure.stage.is_closed().then_some(closure.machine))
    }

    /// Ways to a fault that a model shows, shortest first. They may be shorter than its witness.
    pub fn shortcuts(&self, executor: &mut Executor, fault: &Fault) -> Vec<Word> {
        let scenarios = vec![fault.word.clone()];
        if let FaultKind::Broken(nth, _) = fault.kind {
            let ways =
                self.sketch(executor, scenarios).map(|it| executor.ways_to_break(&it.machine));
            return ways
                .into_iter()
                .flatten()
                .filter(|it| it.0 == nth)
                .map(|it| it.1)
                .collect_vec();
        }
        let executions = (4 * executor.statistics.executions).clamp(CHASING.0, CHASING.1);
        let panicked = executor.vocabulary.label(&executor.form().panicked());
        self.learn_on(executor, scenarios, executions)
            .map_or(Vec::new(), |it| ways_to(&it.machine, panicked))
    }

    /// A quick model, without the checks that go beyond closing.
    pub fn sketch(&self, executor: &mut Executor, scenarios: Vec<Word>) -> Option<Closure> {
        self.learn_on(executor, scenarios, SKETCHING)
    }

    fn learn_on(
        &self,
        executor: &mut Executor,
        scenarios: Vec<Word>,
        executions: usize,
    ) -> Option<Closure> {
        let random = Random::new(executor.options.seed);
        let mut mealy =
            MealyLearner::new(executor, Effort::of(executor.options).shallow(), scenarios, random);
        executor
            .spending(executions.min(executor.remaining()), |executor| {
                mealy.close_unscored(executor)
            })
            .ok()
    }
}

/// The shortest way to each transition that has `label`, nearest first.
fn ways_to(machine: &Machine, label: Label) -> Vec<Word> {
    let paths = Paths::new(machine, StateId::START);
    let steps =
        paths.order().iter().flat_map(|&state| machine.symbols().map(move |it| (state, it)));
    let steps = steps.filter(|&(state, symbol)| machine.step(state, symbol).label == label);
    steps
        .filter_map(|(state, symbol)| Some([paths.to(state)?, vec![symbol]].concat()))
        .collect_vec()
}

fn scenarios(
    executor: &mut Executor,
    read: fn(&mut Executor, &[String]) -> Result<Word, String>,
) -> Result<Vec<Word>, Stop> {
    let options = executor.options;
    let word = |(place, names): (usize, &Vec<String>)| {
        let invalid = |cause: String| {
            Stop::Error(Error::Options(format!("in scenario {}, {cause}", place + 1)))
        };
        if options.sampler == Sampler::Steered && names.len() > executor.max_len() {
            return Err(invalid(format!("there are {} steps, more than `max_len`", names.len())));
        }
        read(executor, names).map_err(invalid)
    };
    options.scenarios.iter().enumerate().map(word).collect()
}
