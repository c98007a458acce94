//! The part of a system that does close: all that is left when the actions that make it large are
//! set aside, and outputs are cut to their reply classes.
//!
//! Random walks never get through a long protocol. With a stack beside it, neither does closing,
//! which is lost among the stack's depths. So the protocol is closed without the stack.

use crate::exec::{Executor, Stop};
use crate::explore::{Effort, MealyLearner, Size, Stage};
use crate::model::{Label, Machine, Paths, StateId, Symbol, Transition, Word};
use crate::random::Random;

pub struct ControlModel {
    /// Over all actions. One that it knows nothing of has no label, and changes nothing.
    pub machine: Machine,
    pub set_aside: Vec<Word>,
}

impl ControlModel {
    /// `size` is what closing the whole system found, if it was too large. `None` if what is left is a protocol that
    /// is too large by itself. Stops if the budget runs out.
    pub fn draw(
        executor: &mut Executor,
        effort: Effort,
        scenarios: &[Word],
        size: Option<&Size>,
        random: &mut Random,
    ) -> Result<Option<Self>, Stop> {
        let (mut kept, mut set_aside): (Word, _) =
            (Symbol::all(executor.action_count()).collect(), Vec::new());
        // It may be only the outputs that are too many.
        let mut size = size.filter(|_| executor.vocabulary.outputs().is_empty()).cloned();
        loop {
            if let Some(size) = size {
                if size.builders.is_empty() {
                    return Ok(None);
                }
                // Each try costs as much as a small model, so a type with many growing kinds loses them in heaps.
                set_aside.extend(size.builders.into_iter().take(set_aside.len().max(1)));
                kept.retain(|symbol| !set_aside.iter().any(|group: &Word| group.contains(symbol)));
            }
            if kept.is_empty() {
                let machine = widened(executor, &Machine::new(executor.form(), 1, 0), &kept);
                return Ok(Some(Self { machine, set_aside }));
            }
            let narrow = |word: &Word| {
                word.iter().filter_map(|it| kept.binary_search(it).ok().map(Symbol::new)).collect()
            };
            let scenarios = scenarios.iter().map(narrow).collect();
            let closure = executor.narrowed(&[], &kept, |executor| {
                MealyLearner::outlining(executor, effort, scenarios, random.fork())
                    .close_unscored(executor)
            })?;
            match closure.stage {
                Stage::Settled => {
                    return Ok(Some(Self {
                        machine: widened(executor, &closure.machine, &kept),
                        set_aside,
                    }));
                }
                Stage::Unclosed | Stage::Closed => return Err(Stop::Budget),
                _ => size = Some(closure.size),
            }
        }
    }

    /// The ways to the states that the kept actions reach once each group that was set aside has
    /// had a step. A protocol may wait for data, and then the control model never enters it.
    pub fn ways_with_data(
        &self,
        executor: &mut Executor,
        effort: Effort,
        random: &mut Random,
    ) -> Result<Vec<Word>, Stop> {
        let start: Word = self.set_aside.iter().map(|group| group[0]).collect();
        let is_kept = |symbol: &Symbol| !self.set_aside.iter().any(|group| group.contains(symbol));
        let kept: Word = Symbol::all(executor.action_count()).filter(is_kept).collect();
        if start.is_empty() || kept.is_empty() || executor.options.max_len.is_some() {
            return Ok(Vec::new());
        }
        if executor.execute(std::slice::from_ref(&start))?.concat().iter().any(|label| label.ends())
        {
            return Ok(Vec::new());
        }
        let closure = executor.narrowed(&start, &kept, |executor| {
            let mut mealy = MealyLearner::outlining(executor, effort, Vec::new(), random.fork());
            mealy.never_widen();
            mealy.close_unscored(executor)
        })?;
        if closure.stage == Stage::Unclosed {
            return Err(Stop::Budget);
        }
        let paths = Paths::new(&closure.machine, StateId::START);
        let real = |way: Word| {
            start.iter().copied().chain(way.iter().map(|it| kept[it.index()])).collect()
        };
        Ok(paths.order().iter().filter_map(|&state| paths.to(state)).map(real).collect())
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
