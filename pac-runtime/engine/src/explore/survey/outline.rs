//! The part of a system that does close: all that is left when the actions that make it large are
//! set aside, and outputs are cut to their gists.
//!
//! Random walks never get through a long protocol. With a stack beside it, neither does closing,
//! which is lost among the stack's depths. So the protocol is closed without the stack.

use crate::explore::{Closer, Effort, Size, Stage};
use crate::lab::{Halt, Lab};
use crate::model::{Label, Machine, Paths, StateId, Symbol, Transition, Word};
use crate::random::Random;

pub(super) struct Outline {
    /// Over all actions. One that it knows nothing of has no label, and changes nothing.
    pub machine: Machine,
    pub set_aside: Vec<Word>,
}

impl Outline {
    /// `size` is what closing the whole system found, if it was too large. `None` if what is left is a protocol that
    /// is too large by itself. Halts if the budget runs out.
    pub fn draw(
        lab: &mut Lab,
        effort: Effort,
        scenarios: &[Word],
        size: Option<&Size>,
        random: &mut Random,
    ) -> Result<Option<Self>, Halt> {
        let (mut kept, mut set_aside): (Word, _) =
            (Symbol::all(lab.action_count()).collect(), Vec::new());
        // It may be only the outputs that are too many.
        let mut size = size.filter(|_| lab.vocabulary.outputs().is_empty()).cloned();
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
                let machine = widened(lab, &Machine::new(lab.form(), 1, 0), &kept);
                return Ok(Some(Self { machine, set_aside }));
            }
            let narrow = |word: &Word| {
                word.iter().filter_map(|it| kept.binary_search(it).ok().map(Symbol::new)).collect()
            };
            let scenarios = scenarios.iter().map(narrow).collect();
            let closure = lab.narrowed(&[], &kept, |lab| {
                Closer::outlining(lab, effort, scenarios, random.fork()).close_unscored(lab)
            })?;
            match closure.stage {
                Stage::Settled => {
                    return Ok(Some(Self {
                        machine: widened(lab, &closure.machine, &kept),
                        set_aside,
                    }));
                }
                Stage::Unclosed | Stage::Closed => return Err(Halt::Budget),
                _ => size = Some(closure.size),
            }
        }
    }

    /// The ways to the states that the kept actions reach once each group that was set aside has
    /// had a step. A protocol may wait for data, and then the outline never enters it.
    pub fn ways_with_data(
        &self,
        lab: &mut Lab,
        effort: Effort,
        random: &mut Random,
    ) -> Result<Vec<Word>, Halt> {
        let start: Word = self.set_aside.iter().map(|group| group[0]).collect();
        let is_kept = |symbol: &Symbol| !self.set_aside.iter().any(|group| group.contains(symbol));
        let kept: Word = Symbol::all(lab.action_count()).filter(is_kept).collect();
        if start.is_empty() || kept.is_empty() || lab.options.max_len.is_some() {
            return Ok(Vec::new());
        }
        if lab.execute(std::slice::from_ref(&start))?.concat().iter().any(|label| label.ends()) {
            return Ok(Vec::new());
        }
        let closure = lab.narrowed(&start, &kept, |lab| {
            let mut closer = Closer::outlining(lab, effort, Vec::new(), random.fork());
            closer.never_widen();
            closer.close_unscored(lab)
        })?;
        if closure.stage == Stage::Unclosed {
            return Err(Halt::Budget);
        }
        let paths = Paths::new(&closure.machine, StateId::START);
        let real = |way: Word| {
            start.iter().copied().chain(way.iter().map(|it| kept[it.index()])).collect()
        };
        Ok(paths.order().iter().filter_map(|&state| paths.to(state)).map(real).collect())
    }
}

/// `machine`, which has only the actions `kept`, over them all.
fn widened(lab: &Lab, machine: &Machine, kept: &[Symbol]) -> Machine {
    let mut wide = Machine::new(machine.form(), machine.state_count(), lab.action_count());
    let sink = machine.rejecting_sink();
    // Such as `Pop` with `Push` set aside: it is fatal in the outline, but need not be in the system.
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
