//! Small machines with a hidden counter, which only one particular cycle of steps advances.

use crate::generate;
use pac_engine::model::{Machine, StateId, Symbol};
use pac_engine::random::Random;
use pac_runtime::Adequacy;

#[derive(Clone)]
pub struct Counted {
    machine: Machine,
    cycle: Vec<(StateId, Symbol)>,
    /// After this many rounds, `locked` is refused for good.
    rounds: usize,
    locked: (StateId, Symbol),
    /// Any step off the cycle sets the count back to 0.
    resets: bool,
}

impl Counted {
    /// Of 2 to 4 states and 4 to 6 actions.
    pub fn new(length: usize, rounds: usize, resets: bool, seed: u64) -> Self {
        let mut random = Random::new(seed);
        loop {
            let (states, actions) = (random.between(2, 4), random.between(4, 6));
            let machine = generate::narrow(states, actions, random.bits()).machine;
            let mut state = StateId::new(random.below(states));
            let step = |_| {
                let taken = (state, Symbol::new(random.below(actions)));
                state = machine.step(state, taken.1).target;
                taken
            };
            let cycle: Vec<_> = (0..length).map(step).collect();
            let locked = (cycle[random.below(length)].0, Symbol::new(random.below(actions)));
            let is_simple = (1..length).all(|nth| !cycle[..nth].contains(&cycle[nth]));
            let is_round =
                state == cycle[0].0 && machine.live_steps().iter().all(|it| !it.is_empty());
            if is_simple && is_round && machine.step(locked.0, locked.1).label.is_ok() {
                return Self { machine, cycle, rounds, locked, resets };
            }
        }
    }

    /// Those of the machine without its counter.
    pub fn plain_states(&self) -> usize {
        self.machine.state_count()
    }

    pub fn test(&self) -> Adequacy {
        let (Self { machine, cycle, rounds, locked, resets }, actions) =
            (self.clone(), self.machine.action_count() as u32);
        let step = move |(state, done, count): &mut (StateId, usize, usize), action: u32| {
            let taken = (*state, Symbol(action));
            if *count >= rounds && taken == locked {
                return false;
            }
            if taken != cycle[*done] {
                (*done, *count) = (0, if resets && *count < rounds { 0 } else { *count });
            }
            *done += usize::from(taken == cycle[*done]);
            if *done == cycle.len() {
                (*done, *count) = (0, *count + 1);
            }
            *state = machine.step(*state, taken.1).target;
            machine.step(taken.0, taken.1).label.is_ok()
        };
        Adequacy::steps(move || (0..actions).collect(), || (StateId::START, 0, 0), step)
    }
}
