//! Narrow protocols with a panic planted deep inside.

use crate::generate;
use pac_engine::model::{Machine, Paths, StateId, Symbol};
use pac_engine::random::Random;
use pac_runtime::{Adequacy, Refusal};
use std::collections::{HashSet, VecDeque};

#[derive(Clone)]
pub struct Planted {
    machine: Machine,
    /// An allowed step that panics.
    trigger: (StateId, Symbol),
    /// If there is one, the trigger panics only after this step, which leaves no other trace.
    arming: Option<(StateId, Symbol)>,
    pub refusal: Refusal,
}

/// The protocol's state, and whether the panic is armed.
type System = (StateId, bool);

impl Planted {
    /// The shortest sequence that panics has `steps` steps, all allowed.
    pub fn new(steps: usize, needs_arming: bool, refusal: Refusal, seed: u64) -> Self {
        let mut random = Random::new(seed);
        loop {
            let machine =
                generate::narrow(random.between(15, 30), random.between(6, 14), random.bits())
                    .machine;
            let edges = machine
                .states()
                .flat_map(|state| machine.symbols().map(move |symbol| (state, symbol)));
            let allowed: Vec<_> = edges
                .filter(|&(state, symbol)| machine.step(state, symbol).label.is_ok())
                .collect();
            let (trigger, arming) =
                (allowed[random.below(allowed.len())], allowed[random.below(allowed.len())]);
            let direct =
                Paths::new(&machine, StateId::START).to(trigger.0).map_or(0, |word| word.len() + 1);
            let planted =
                Self { machine, trigger, arming: needs_arming.then_some(arming), refusal };
            if planted.shortest() == Some(steps) && (direct < steps) == needs_arming {
                return planted;
            }
        }
    }

    pub fn actions(&self) -> u32 {
        self.machine.action_count() as u32
    }

    fn start(&self) -> System {
        (StateId::START, self.arming.is_none())
    }

    /// `None` where the system panics.
    fn step(&self, (state, armed): System, symbol: Symbol) -> Option<(System, bool)> {
        let step = self.machine.step(state, symbol);
        let next = (step.target, armed || self.arming == Some((state, symbol)));
        (!armed || (state, symbol) != self.trigger).then_some((next, step.label.is_ok()))
    }

    fn shortest(&self) -> Option<usize> {
        let (mut queue, mut seen) = (VecDeque::from([(self.start(), 1)]), HashSet::new());
        while let Some((system, steps)) = queue.pop_front() {
            for symbol in self.machine.symbols() {
                let Some((next, _)) = self.step(system, symbol) else { return Some(steps) };
                if seen.insert(next) {
                    queue.push_back((next, steps + 1));
                }
            }
        }
        None
    }

    pub fn panics(&self, actions: &[u32]) -> bool {
        let mut system = self.start();
        for &action in actions {
            match self.step(system, Symbol(action)) {
                None => return true,
                Some((_, false)) if self.refusal == Refusal::Ends => break,
                Some((next, _)) => system = next,
            }
        }
        false
    }

    pub fn test(&self) -> Adequacy {
        let (planted, start, actions) = (self.clone(), self.start(), self.actions());
        let step = move |system: &mut System, action| {
            let (next, is_ok) = planted.step(*system, Symbol(action)).expect("the planted panic");
            *system = next;
            is_ok
        };
        Adequacy::steps(move || (0..actions).collect(), move || start, step).refusal(self.refusal)
    }
}
