//! A protocol with data beside it. Random walks predict such a system well, and see little of it.

use pac_engine::model::{Model, Paths, StateId, Symbol};
use pac_runtime::{Adequacy, Refusal, Report};
use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Data {
    /// Of no bound.
    Stack,
    /// Of up to 16 keys.
    Set,
}

#[derive(Clone)]
enum Op {
    Step(Symbol, String),
    Add(Option<u32>),
    Remove(Option<u32>),
}

impl fmt::Debug for Op {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Step(_, name) => f.write_str(name),
            Self::Add(None) => f.write_str("Push"),
            Self::Remove(None) => f.write_str("Pop"),
            Self::Add(Some(key)) => write!(f, "Insert({key})"),
            Self::Remove(Some(key)) => write!(f, "Remove({key})"),
        }
    }
}

#[derive(Clone)]
pub struct Beside {
    pub protocol: Model,
    pub data: Data,
    pub refusal: Refusal,
    /// Removing something panics in the protocol's farthest state.
    pub has_panic: bool,
}

impl Beside {
    /// The report, and whether every state of the protocol was entered.
    pub fn run(&self, options: impl FnOnce(Adequacy) -> Adequacy) -> (Report, bool) {
        let (Self { protocol, data, has_panic, .. }, machine) =
            (self.clone(), &self.protocol.machine);
        let last = *Paths::new(machine, StateId::START).order().last().expect("it has a state");
        let entered: Arc<[AtomicBool]> =
            machine.states().map(|it| (it == StateId::START).into()).collect();
        let keys: Vec<_> =
            if data == Data::Stack { vec![None] } else { (0..16).map(Some).collect() };
        let steps =
            machine.symbols().map(|it| Op::Step(it, protocol.vocabulary.name(it).to_owned()));
        let others = keys.into_iter().flat_map(|key| [Op::Add(key), Op::Remove(key)]);
        let actions: Vec<Op> = steps.chain(others).collect();
        let noted = Arc::clone(&entered);
        let step = move |(state, items): &mut (StateId, BTreeSet<u32>), op| match op {
            Op::Add(key) => items.insert(key.unwrap_or(items.len() as u32)) || key.is_some(),
            Op::Remove(key) => {
                let was_there = key.map(|key| items.remove(&key));
                let was_there = was_there.unwrap_or_else(|| items.pop_last().is_some());
                assert!(!(has_panic && was_there && *state == last), "the planted panic");
                was_there
            }
            Op::Step(symbol, _) => {
                let step = protocol.machine.step(*state, symbol);
                *state = step.target;
                noted[state.index()].store(true, Relaxed);
                step.label.is_ok()
            }
        };
        let test = Adequacy::steps(
            pac_runtime::Actions::listed(move || actions.clone()),
            || (StateId::START, BTreeSet::new()),
            step,
        );
        let report = options(test.refusal(self.refusal)).run().expect("the options are valid");
        (report, entered.iter().all(|it| it.load(Relaxed)))
    }
}
