//! The one place that chooses explorers and runs them.

use crate::exec::{Executor, Stop};
use crate::explore::{
    ArgumentSearch, Blind, Closure, Effort, Explorer, Findings, MealyLearner, NoveltySearch,
    Proposal, RandomSearch, Stage, follow_view,
};
use crate::holdout::{self, HoldOutResult};
use crate::model::{Label, Machine, Paths, StateId, Word};
use crate::random::Random;
use crate::rules::Focus;
use crate::{Claim, Error, Sampler};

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

pub struct Pipeline {
    effort: Effort,
    random: Random,
    looks: u32,
    /// Kept, so that a snapshot can take it further.
    mealy: Option<MealyLearner>,
}

impl Pipeline {
    pub fn new(executor: &Executor, effort: Effort) -> Self {
        Self { effort, random: Random::new(executor.options.seed), looks: 0, mealy: None }
    }

    /// `claim` is the weakest that will do.
    pub fn measure(&mut self, executor: &mut Executor, claim: Claim) -> Result<Measured, Stop> {
        let has_model = claim != Claim::Faults && executor.options.sampler == Sampler::Steered;
        let Some(mut argument_search) =
            ArgumentSearch::new(executor, self.effort, has_model, &mut self.random)
        else {
            return self.learn(executor, claim);
        };
        let given = scenarios(executor, |executor, names| executor.word(names))?;
        argument_search.open(executor, &given)?;
        let mut samplings = 0;
        loop {
            samplings += 1;
            if samplings > MOST_SAMPLINGS {
                argument_search.fill_sample_values();
            }
            executor.set_sample_values(argument_search.sample_values()).map_err(Stop::Error)?;
            let measured = self.learn(executor, claim)?;
            if !argument_search.follow_up(executor, measured.closed())? {
                return Ok(Measured { drawn_walks: argument_search.walks(), ..measured });
            }
        }
    }

    fn learn(&mut self, executor: &mut Executor, claim: Claim) -> Result<Measured, Stop> {
        let (scenarios, effort) =
            (scenarios(executor, |executor, names| executor.modelled_word(names))?, self.effort);
        if executor.options.sampler != Sampler::Steered {
            let mut blind = Blind::new(executor, scenarios, &mut self.random);
            return self.examine(executor, &mut blind, |delta, _| delta);
        }
        if claim == Claim::Faults {
            let mut random_search = RandomSearch::whole_run(effort, scenarios, self.fork());
            let measured = self.run(executor, &mut random_search)?;
            return follow_view(executor, effort).map(|()| measured);
        }
        let mut random_search = RandomSearch::opening(effort, self.fork());
        self.run(executor, &mut random_search)?;
        follow_view(executor, effort)?;
        if executor.has_open_sample_values() && claim != Claim::Closed {
            let mut mealy =
                MealyLearner::outlining(executor, effort, scenarios.clone(), self.fork());
            let closure = mealy.close_unscored(executor)?;
            let mut novelty_search = NoveltySearch::new(effort, scenarios, &closure, self.fork());
            return self.run(executor, &mut novelty_search);
        }
        let mut mealy = MealyLearner::new(executor, effort, scenarios.clone(), self.fork());
        let mut measured = self.run(executor, &mut mealy)?;
        // With too many pairs its states were few, and a survey's control model would have as many pairs.
        let goes_on = |it: &&Closure| it.stage.is_too_large() && it.stage != Stage::TooManyPairs;
        if let Some(closure) = measured.closure().filter(goes_on) {
            if claim == Claim::Closed {
                if mealy.widen(executor) {
                    measured = self.run(executor, &mut mealy)?;
                }
            } else {
                let mut novelty_search =
                    NoveltySearch::new(effort, scenarios, closure, self.fork());
                measured = self.run(executor, &mut novelty_search)?;
                // What guards can't predict may yet be a machine of some hundreds of states.
                let falls_short =
                    |look: &HoldOutResult| look.score.lower < executor.options.threshold();
                if measured.look.as_ref().is_none_or(falls_short) && mealy.widen_hopefully(executor)
                {
                    measured = Some(self.run(executor, &mut mealy)?)
                        .filter(|it| it.closed().is_some())
                        .unwrap_or(measured);
                }
            }
        }
        self.mealy = Some(mealy);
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
            let delta = share(executor.options.delta, self.looks + 1);
            let Proposal { findings, hold_out_plan } =
                executor.recalling(|executor| explorer.explore(executor, delta))?;
            let look = match hold_out_plan.map(|hold_out_plan| {
                HoldOutResult::take(hold_out_plan, executor, delta, &mut self.random)
            }) {
                None | Some(Err(Stop::Budget)) => None,
                Some(look) => Some(look?),
            };
            self.looks += u32::from(look.is_some());
            if !look
                .as_ref()
                .is_some_and(|look| self.looks < last && explorer.can_improve(executor, look))
            {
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

    /// Learns on, with the panic at `place` as one more reply, and reads the shortest way to it off
    /// the model. `witness` is a longer way.
    pub fn chase(&self, executor: &mut Executor, witness: &Word, place: &str) -> Option<Word> {
        let reply = executor.form().dead_end().with_output("panic");
        let label = executor.vocabulary.label(&reply);
        executor.tolerated = Some((place.to_owned(), label));
        let executions = (4 * executor.statistics.executions).clamp(CHASING.0, CHASING.1);
        let closure = self.learn_on(executor, vec![witness.clone()], executions);
        executor.tolerated = None;
        shortest_to(&closure?.machine, label)
    }

    /// Learns on, with no rule enforced.
    pub fn sketch(&self, executor: &mut Executor, scenarios: Vec<Word>) -> Option<Closure> {
        let focus = std::mem::replace(&mut executor.monitor.focus, Focus::Nothing);
        let closure = self.learn_on(executor, scenarios, SKETCHING);
        executor.monitor.focus = focus;
        closure
    }

    fn learn_on(
        &self,
        executor: &mut Executor,
        scenarios: Vec<Word>,
        executions: usize,
    ) -> Option<Closure> {
        let random = Random::new(executor.options.seed);
        let mut mealy = MealyLearner::new(executor, self.effort.shallow(), scenarios, random);
        executor
            .spending(executions.min(executor.remaining()), |executor| {
                mealy.close_unscored(executor)
            })
            .ok()
    }
}

fn shortest_to(machine: &Machine, label: Label) -> Option<Word> {
    let paths = Paths::new(machine, StateId::START);
    paths.order().iter().find_map(|&state| {
        let symbol =
            machine.symbols().find(|&symbol| machine.step(state, symbol).label == label)?;
        Some([paths.to(state)?, vec![symbol]].concat())
    })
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
