//! The part of a system that does close: all that is left when the actions that make it large are
//! set aside, and outputs are cut to their reply classes.
//!
//! Random walks never get through a long protocol. With a stack beside it, neither does closing,
//! which is lost among the stack's depths. So the protocol is closed without the stack.

use super::mealy::MealyLearner;
use super::parts::{self, MANY_KINDS};
use crate::collections::{CollectVec, Order};
use crate::exec::{Executor, Stop};
use crate::explore::effort::Effort;
use crate::explore::findings::{Size, Stage};
use crate::model::{Label, Machine, StateId, Symbol, Transition, Word};
use crate::random::Random;

/// Each execution of [`ControlModel::ways_with_data`] begins with a step of each group that was set aside. With more
/// groups than this, that would take more steps than the rest of the run.
const MOST_GROUPS_WITH_DATA: usize = 24;

/// A closed model of a system without the actions that build up data. Reports call it the *outline*.
pub struct ControlModel {
    /// It has every action. One that it knows nothing of has no label, and changes nothing.
    pub machine: Machine,
    /// The groups of actions that it leaves out.
    pub set_aside: Vec<Word>,
    /// The ways to the states of the independent parts that it leaves out.
    pub ways_in_parts: Vec<Word>,
}

impl ControlModel {
    /// Sets actions aside until the rest closes, beginning with the groups in `set_aside`. `size` is what closing
    /// the whole system found, if it was too large. Gives `None` if the rest is a protocol that is too large by
    /// itself, and stops if the budget runs out.
    pub fn learn(
        executor: &mut Executor,
        effort: Effort,
        scenarios: &[Word],
        set_aside: Vec<Word>,
        size: Option<&Size>,
        random: &mut Random,
    ) -> Result<Option<Self>, Stop> {
        let blank = widened(executor, &Machine::new(executor.form(), 1, 0), &[]);
        let mut this = Self { machine: blank, set_aside, ways_in_parts: Vec::new() };
        // It may be only the outputs that are too many.
        let mut size = size.filter(|_| executor.vocabulary.outputs().is_empty()).cloned();
        // Where arguments are data, an attempt stops at the first sign of more, and so is cheap.
        let are_attempts_dear =
            executor.kinds.count() > MANY_KINDS && !executor.has_open_sample_values();
        let mut has_sought_parts = false;
        loop {
            if let Some(Size { builders, .. }) = size {
                let seeks_parts = (are_attempts_dear || builders.is_empty())
                    && !std::mem::replace(&mut has_sought_parts, true);
                if !(seeks_parts && this.set_parts_aside(executor, effort, random)?) {
                    if builders.is_empty() {
                        return Ok(None);
                    }
                    // Each try costs as much as a small model, so a type with many growing kinds loses them in heaps.
                    let heap = this.set_aside.len().max(1);
                    this.set_aside.extend(builders.into_iter().take(heap));
                }
            }
            let kept = this.kept(executor);
            if kept.is_empty() {
                return Ok(Some(this));
            }
            let narrow = |word: &Word| {
                word.iter()
                    .filter_map(|it| kept.binary_search(it).ok().map(Symbol::new))
                    .collect_vec()
            };
            let scenarios = scenarios.iter().map(narrow).collect_vec();
            let closure = executor.narrowed(&[], &kept, |executor| {
                MealyLearner::for_control_model(executor, effort, scenarios, random.fork())
                    .close_unscored(executor)
            })?;
            match closure.stage {
                Stage::Settled => {
                    this.machine = widened(executor, &closure.machine, &kept);
                    return Ok(Some(this));
                }
                Stage::Unclosed | Stage::Closed => return Err(Stop::Budget),
                _ => size = Some(closure.size),
            }
        }
    }

    /// Sets aside the system's independent parts. False if it does not have several.
    fn set_parts_aside(
        &mut self,
        executor: &mut Executor,
        effort: Effort,
        random: &mut Random,
    ) -> Result<bool, Stop> {
        let mut parts = parts::find(executor, effort, random)?;
        parts.order_by_key(|part| part.ways.len());
        let [.., second, largest] = &parts[..] else { return Ok(false) };
        // A part with more states than any other may be a protocol, which guards need a model of.
        let stays = if largest.ways.len() > second.ways.len() { parts.pop() } else { None };
        let mut kept = self.kept(executor);
        kept.retain(|symbol| stays.as_ref().is_none_or(|part| !part.actions.contains(symbol)));
        for mut part in parts {
            // Parts may share an action, such as one that asks whether all are empty.
            part.actions.retain(|symbol| kept.contains(symbol));
            kept.retain(|symbol| !part.actions.contains(symbol));
            self.set_aside.extend(Some(part.actions).filter(|it| !it.is_empty()));
            self.ways_in_parts.extend(part.ways.into_iter().filter(|way| !way.is_empty()));
        }
        Ok(true)
    }

    /// The actions that are not set aside, in order.
    fn kept(&self, executor: &Executor) -> Word {
        let is_kept = |symbol: &Symbol| !self.set_aside.iter().any(|group| group.contains(symbol));
        Symbol::all(executor.action_count()).filter(is_kept).collect_vec()
    }

    /// The ways to the states that the kept actions reach once each group that was set aside has
    /// had a step. A protocol may wait for data, and then the control model never enters it.
    pub fn ways_with_data(
        &self,
        executor: &mut Executor,
        effort: Effort,
        random: &mut Random,
    ) -> Result<Vec<Word>, Stop> {
        let start: Word = self.set_aside.iter().map(|group| group[0]).collect_vec();
        let kept = self.kept(executor);
        if !(1..=MOST_GROUPS_WITH_DATA).contains(&start.len())
            || kept.is_empty()
            || executor.options.max_len.is_some()
        {
            return Ok(Vec::new());
        }
        if executor.execute(std::slice::from_ref(&start))?.concat().iter().any(|label| label.ends())
        {
            return Ok(Vec::new());
        }
        let is_last_of_budget = executor.remaining() <= effort.most_mapping;
        let (closure, ways) = executor
            .spending(executor.remaining().min(effort.most_mapping), |it| {
                MealyLearner::map_out(it, effort, &start, &kept, random.fork())
            })?;
        let is_starved = closure.stage == Stage::Unclosed && is_last_of_budget;
        if is_starved { Err(Stop::Budget) } else { Ok(ways) }
    }
}

/// `machine`, which has only the actions `kept`, over them all.
fn widened(executor: &Executor, machine: &Machine, kept: &[Symbol]) -> Machine {
    let mut wide = Machine::new(machine.form(), machine.state_count(), executor.action_count());
    let sink = machine.rejecting_sink();
    // Such as `Pop` with `Push` set aside: it is fatal in the control model, but need not be in the system.
    let is_always_fatal = |&symbol: &Symbol| {
        machine.states().map(|state| machine.step(state, symbol)).all(|step| {
            !step.label.is_ok() && (step.target == StateId::DEAD || Some(step.target) == sink)
        })
    };
    for symbol in wide.symbols() {
        let own =
            kept.binary_search(&symbol).ok().map(Symbol::new).filter(|it| !is_always_fatal(it));
        for state in machine.states() {
            let unknown = Transition { target: state, label: Label::UNKNOWN };
            wide.set(state, symbol, own.map_or(unknown, |own| machine.step(state, own)));
        }
    }
    wide
}
