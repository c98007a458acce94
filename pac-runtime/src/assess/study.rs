//! The one place that chooses explorers and runs them.

use crate::explore::{
    Blind, Closer, Closure, Drawer, Effort, Explorer, Findings, Hunter, Proposal, Stage, Surveyor,
    follow_view,
};
use crate::holdout::{self, Look};
use crate::lab::{Halt, Lab};
use crate::model::{Label, Machine, Paths, StateId, Word};
use crate::random::Random;
use crate::rules::Focus;
use crate::{Claim, Error, Sampler};

/// An explorer that learns something from its hold-out gets another, this many times at most.
const MOST_LOOKS: u32 = 6;
/// A model is learned this many times at most, each time with more samples of drawn arguments.
const MOST_PALETTES: usize = 3;
/// The fewest and most executions to spend on finding a shorter way to a panic.
const CHASING: (usize, usize) = (3_000, 20_000);
/// The most to spend on a model in which to find the shortest way to break a rule.
const SKETCHING: usize = 50_000;

/// What an explorer found, and how its last exam went.
pub struct Measured {
    pub findings: Findings,
    pub look: Option<Look>,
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

pub struct Study {
    effort: Effort,
    random: Random,
    looks: u32,
    /// Kept, so that a snapshot can take it further.
    closer: Option<Closer>,
}

impl Study {
    pub fn new(lab: &Lab, effort: Effort) -> Self {
        Self { effort, random: Random::new(lab.options.seed), looks: 0, closer: None }
    }

    /// `claim` is the weakest that will do.
    pub fn measure(&mut self, lab: &mut Lab, claim: Claim) -> Result<Measured, Halt> {
        let has_model = claim != Claim::Faults && lab.options.sampler == Sampler::Steered;
        let Some(mut drawer) = Drawer::new(lab, self.effort, has_model, &mut self.random) else {
            return self.learn(lab, claim);
        };
        let given = scenarios(lab, |lab, names| lab.word(names))?;
        drawer.open(lab, &given)?;
        let mut palettes = 0;
        loop {
            palettes += 1;
            if palettes > MOST_PALETTES {
                drawer.fill_palette();
            }
            lab.repaint(drawer.palette()).map_err(Halt::Error)?;
            let measured = self.learn(lab, claim)?;
            if !drawer.follow_up(lab, measured.closed())? {
                return Ok(Measured { drawn_walks: drawer.walks(), ..measured });
            }
        }
    }

    fn learn(&mut self, lab: &mut Lab, claim: Claim) -> Result<Measured, Halt> {
        let (scenarios, effort) =
            (scenarios(lab, |lab, names| lab.modelled_word(names))?, self.effort);
        if lab.options.sampler != Sampler::Steered {
            let mut blind = Blind::new(lab, scenarios, &mut self.random);
            return self.examine(lab, &mut blind, |delta, _| delta);
        }
        if claim == Claim::Faults {
            let mut hunter = Hunter::whole_run(effort, scenarios, self.fork());
            let measured = self.run(lab, &mut hunter)?;
            return follow_view(lab, effort).map(|()| measured);
        }
        let mut hunter = Hunter::opening(effort, self.fork());
        self.run(lab, &mut hunter)?;
        follow_view(lab, effort)?;
        if lab.has_open_palette() && claim != Claim::Closed {
            let mut closer = Closer::outlining(lab, effort, scenarios.clone(), self.fork());
            let closure = closer.close_unscored(lab)?;
            let mut surveyor = Surveyor::new(effort, scenarios, &closure, self.fork());
            return self.run(lab, &mut surveyor);
        }
        let mut closer = Closer::new(lab, effort, scenarios.clone(), self.fork());
        let mut measured = self.run(lab, &mut closer)?;
        // With too many pairs its states were few, and a survey's outline would have as many pairs.
        let goes_on = |it: &&Closure| it.stage.is_too_large() && it.stage != Stage::TooManyPairs;
        if let Some(closure) = measured.closure().filter(goes_on) {
            if claim == Claim::Closed {
                if closer.widen(lab) {
                    measured = self.run(lab, &mut closer)?;
                }
            } else {
                let mut surveyor = Surveyor::new(effort, scenarios, closure, self.fork());
                measured = self.run(lab, &mut surveyor)?;
                // What guards can't predict may yet be a machine of some hundreds of states.
                let falls_short = |look: &Look| look.score.lower < lab.options.threshold();
                if measured.look.as_ref().is_none_or(falls_short) && closer.widen_hopefully(lab) {
                    measured = Some(self.run(lab, &mut closer)?)
                        .filter(|it| it.closed().is_some())
                        .unwrap_or(measured);
                }
            }
        }
        self.closer = Some(closer);
        Ok(measured)
    }

    fn fork(&mut self) -> Random {
        self.random.fork()
    }

    /// All the looks of a study together spend less than `delta`.
    fn run(&mut self, lab: &mut Lab, explorer: &mut dyn Explorer) -> Result<Measured, Halt> {
        self.examine(lab, explorer, holdout::delta_of_look)
    }

    fn examine(
        &mut self,
        lab: &mut Lab,
        explorer: &mut dyn Explorer,
        share: fn(f64, u32) -> f64,
    ) -> Result<Measured, Halt> {
        let last = self.looks + MOST_LOOKS;
        loop {
            let delta = share(lab.options.delta, self.looks + 1);
            let Proposal { findings, exam } = lab.recalling(|lab| explorer.explore(lab, delta))?;
            let look = match exam.map(|exam| Look::take(exam, lab, delta, &mut self.random)) {
                None | Some(Err(Halt::Budget)) => None,
                Some(look) => Some(look?),
            };
            self.looks += u32::from(look.is_some());
            if !look
                .as_ref()
                .is_some_and(|look| self.looks < last && explorer.can_improve(lab, look))
            {
                return Ok(Measured { findings, look, looks: self.looks, drawn_walks: 0 });
            }
        }
    }

    /// The closed model, once it agrees with all that has been executed since. It has a budget of its
    /// own. `None` if it no longer closes.
    pub fn close_again(&mut self, lab: &mut Lab) -> Result<Option<Machine>, Halt> {
        let Some(closer) = &mut self.closer else { return Ok(None) };
        closer.stay_shallow();
        let closure =
            lab.spending(lab.options.execution_limit(), |lab| closer.close_unscored(lab))?;
        Ok(closure.stage.is_closed().then_some(closure.machine))
    }

    /// Learns on, with the panic at `place` as one more reply, and reads the shortest way to it off
    /// the model. `witness` is a longer way.
    pub fn chase(&self, lab: &mut Lab, witness: &Word, place: &str) -> Option<Word> {
        let reply = lab.form().dead_end().with_output("panic");
        let label = lab.vocabulary.label(&reply);
        lab.tolerated = Some((place.to_owned(), label));
        let executions = (4 * lab.tally.executions).clamp(CHASING.0, CHASING.1);
        let closure = self.learn_on(lab, vec![witness.clone()], executions);
        lab.tolerated = None;
        shortest_to(&closure?.machine, label)
    }

    /// Learns on, with no rule enforced.
    pub fn sketch(&self, lab: &mut Lab, scenarios: Vec<Word>) -> Option<Closure> {
        let focus = std::mem::replace(&mut lab.monitor.focus, Focus::Nothing);
        let closure = self.learn_on(lab, scenarios, SKETCHING);
        lab.monitor.focus = focus;
        closure
    }

    fn learn_on(&self, lab: &mut Lab, scenarios: Vec<Word>, executions: usize) -> Option<Closure> {
        let random = Random::new(lab.options.seed);
        let mut closer = Closer::new(lab, self.effort.shallow(), scenarios, random);
        lab.spending(executions.min(lab.remaining()), |lab| closer.close_unscored(lab)).ok()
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
    lab: &mut Lab,
    read: fn(&mut Lab, &[String]) -> Result<Word, String>,
) -> Result<Vec<Word>, Halt> {
    let options = lab.options;
    let word = |(place, names): (usize, &Vec<String>)| {
        let invalid = |cause: String| {
            Halt::Error(Error::Options(format!("in scenario {}, {cause}", place + 1)))
        };
        if options.sampler == Sampler::Steered && names.len() > lab.max_len() {
            return Err(invalid(format!("there are {} steps, more than `max_len`", names.len())));
        }
        read(lab, names).map_err(invalid)
    };
    options.scenarios.iter().enumerate().map(word).collect()
}
