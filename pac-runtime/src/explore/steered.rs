//! The default sampler: separate, infer, close and draw, until nothing surprises the model.

use super::basis::Basis;
use super::closing::{Closing, Task};
use super::effort;
use super::separate::separate;
use super::tours::{Guide, Tours};
use super::walks::Walks;
use crate::Learner;
use crate::infer::{self, Inferred};
use crate::lab::{Halt, Lab};
use crate::model::{Form, Machine, Symbol, Word};
use crate::random::Random;

/// How far exploration got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    /// The budget ran out while closing.
    Unclosed,
    /// Closing finished, and then the budget ran out while drawing.
    Closed,
    /// A whole round of draws brought no surprise.
    Settled,
    TooManyStates,
    /// The learner's guess is far past `max_states`, though that many were not told apart.
    Sprawling,
    TooManyOutputs,
}

pub struct Explorer {
    basis: Basis,
    closing: Closing,
    tours: Tours,
    random: Random,
    /// Not yet run.
    scenarios: Vec<Word>,
    /// Closing has finished for the latest model.
    closed: bool,
    /// Multiplies the draws in a round.
    pub thoroughness: usize,
    /// Each model so far, and the executions that it had behind it.
    pub history: Vec<(usize, Machine)>,
}

impl Explorer {
    pub fn new(actions: usize, scenarios: Vec<Word>, random: Random) -> Self {
        Self {
            basis: Basis::new(actions),
            closing: Closing::default(),
            tours: Tours::default(),
            random,
            scenarios,
            closed: false,
            thoroughness: 1,
            history: Vec::new(),
        }
    }

    /// States that observations have told apart.
    pub fn proven_states(&self) -> usize {
        self.basis.size()
    }

    /// Explores until the model settles or can't go on. `reserve` says how many executions to
    /// leave for the hold-out of a model with so many transitions. Only faults and errors halt.
    pub fn explore(
        &mut self,
        lab: &mut Lab,
        reserve: &dyn Fn(usize) -> usize,
    ) -> Result<(Inferred, Stage), Halt> {
        let ceiling = lab.limit;
        let refined = self.refine(lab, ceiling, reserve);
        lab.limit = ceiling;
        let stage = match refined {
            Ok(found) => return Ok(found),
            Err(Halt::Budget) if self.closed => Stage::Closed,
            Err(Halt::Budget) => Stage::Unclosed,
            Err(Halt::TooManyStates) => Stage::TooManyStates,
            Err(Halt::TooManyOutputs) => Stage::TooManyOutputs,
            Err(halt) => return Err(halt),
        };
        let closed_model = self.history.last().map(|(_, machine)| machine.clone());
        let model = self.infer(lab, false);
        // The very last draws may have changed the model, and the new one is not closed.
        let is_stale = stage == Stage::Closed && closed_model.as_ref() != Some(&model.machine);
        Ok((model, if is_stale { Stage::Unclosed } else { stage }))
    }

    fn refine(
        &mut self,
        lab: &mut Lab,
        ceiling: usize,
        reserve: &dyn Fn(usize) -> usize,
    ) -> Result<(Inferred, Stage), Halt> {
        loop {
            self.closed = false;
            let held_back = reserve(self.basis.size() * lab.action_count());
            lab.limit = ceiling.saturating_sub(held_back);
            self.run_scenarios(lab)?;
            let previous = self.history.last().map(|(_, machine)| machine);
            let is_separated = separate(lab, &mut self.basis, previous)?;
            let model = self.infer(lab, is_separated);
            if model.machine.state_count() > 2 * lab.options.state_limit() + 10 {
                return Ok((model, Stage::Sprawling));
            }
            let transitions = model.machine.state_count() * lab.action_count();
            let draws =
                self.thoroughness * effort::draws(lab.options, transitions, self.history.len());
            let walks = Walks::new(&model.machine, lab.max_len());
            // When surprises can't be traced to their cause, they are cheaper to learn in bulk.
            let mut check =
                Check { lab, machine: &model.machine, stops_early: is_separated, surprised: false };
            self.close(&mut check, &model, &walks, draws + held_back)?;
            if check.surprised {
                continue;
            }
            self.closed = true;
            check.lab.announce("drawing", draws + held_back);
            let size = effort::batch(check.lab.options);
            for _ in 0..draws.div_ceil(size) {
                let batch: Vec<Word> = (0..size).map(|_| walks.draw(&mut self.random)).collect();
                if !check.goes_on(batch)? {
                    break;
                }
            }
            if !check.surprised {
                return Ok((model, Stage::Settled));
            }
        }
    }

    /// Each is also followed by every action, since it may only lead to what is new.
    fn run_scenarios(&mut self, lab: &mut Lab) -> Result<(), Halt> {
        let (scenarios, actions) =
            (std::mem::take(&mut self.scenarios), Symbol::all(lab.action_count()));
        lab.ask(scenarios.clone())?;
        scenarios.iter().try_for_each(|scenario| {
            lab.ask(actions.clone().map(|symbol| [scenario, &[symbol][..]].concat()).collect())
        })
    }

    /// The active learner needs no merging, unless something stopped it separating every state.
    fn infer(&mut self, lab: &Lab, is_separated: bool) -> Inferred {
        let known = self.basis.known();
        let model = match lab.options.learner {
            Learner::Active if is_separated => Inferred {
                machine: self.basis.hypothesis(&lab.tree),
                nodes: known.states,
                hurried: false,
            },
            _ => infer::edsm(&lab.tree, lab.action_count(), &known),
        };
        self.history.push((lab.tally.executions, model.machine.clone()));
        model
    }

    fn close(
        &mut self,
        check: &mut Check,
        model: &Inferred,
        walks: &Walks,
        later: usize,
    ) -> Result<(), Halt> {
        let jobs = self.closing.jobs(model, check.lab.options.learner);
        let size = effort::batch(check.lab.options);
        let actions = check.lab.action_count();
        check
            .lab
            .announce("closing", later + jobs.iter().map(|job| job.size(actions)).sum::<usize>());
        if check.lab.options.learner == Learner::Active && model.machine.form() == Form::Steps {
            let guide = Guide::new(&model.machine, walks, check.lab.max_len());
            loop {
                let batch: Vec<Word> =
                    std::iter::from_fn(|| self.tours.next(&guide, &mut self.random))
                        .take(size)
                        .collect();
                if batch.is_empty() {
                    break;
                }
                let goes_on = check.goes_on(batch)?;
                self.tours.conclude(!goes_on);
                if !goes_on {
                    return Ok(());
                }
            }
        }
        let mut waiting: Vec<Word> = Vec::new();
        let mut tasks: Vec<Task> = Vec::new();
        for (place, job) in jobs.iter().enumerate() {
            waiting.extend(job.questions(
                model,
                walks,
                &check.lab.tree,
                check.lab.options,
                &mut self.random,
            ));
            tasks.push(job.task);
            if waiting.len() < size && place + 1 < jobs.len() {
                continue;
            }
            for batch in std::mem::take(&mut waiting).chunks(size) {
                if !check.goes_on(batch.to_vec())? {
                    return Ok(());
                }
            }
            tasks.drain(..).for_each(|task| self.closing.finish(task));
        }
        Ok(())
    }
}

/// Puts questions to the system, and compares its answers with a model's.
struct Check<'a, 'o> {
    lab: &'a mut Lab<'o>,
    machine: &'a Machine,
    stops_early: bool,
    surprised: bool,
}

impl Check<'_, '_> {
    fn goes_on(&mut self, mut batch: Vec<Word>) -> Result<bool, Halt> {
        batch.retain(|word| self.lab.tree.answer(word).is_none());
        let answers = self.lab.execute(&batch)?;
        self.lab.check_outputs()?;
        self.surprised |=
            batch.iter().zip(&answers).any(|(word, answer)| *answer != self.machine.predict(word));
        Ok(!(self.surprised && self.stops_early))
    }
}
