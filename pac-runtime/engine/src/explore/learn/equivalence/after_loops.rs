//! Each way out of a state, after all the steps that seem to change nothing there.
//!
//! One such step may enable another, which changes only where a way out leads. That takes four
//! particular steps to show, so triples miss it.

use crate::explore::learn::model_walks::Walks;
use crate::model::{Machine, Paths, StateId, Word};

/// `moves` are, for each state, the actions that lead to another. The loops are taken twice over, so
/// that each two of them come in either order. Each way out is then followed by all that tells its target
/// from the other states.
pub fn after_loops(machine: &Machine, walks: &Walks, moves: &[Word]) -> Vec<Word> {
    let (paths, mut words) = (Paths::new(machine, StateId::START), Vec::new());
    for state in machine.states() {
        let target = |symbol| machine.step(state, symbol).target;
        let loops = Word::from_iter(machine.symbols().filter(|&symbol| target(symbol) == state));
        let Some(way) = paths.to(state).filter(|_| loops.len() > 1) else { continue };
        for &exit in &moves[state.index()] {
            let start = [&way, &loops, &loops, &[exit][..]].concat();
            let checks = walks.identifiers(target(exit)).iter();
            words.extend(checks.map(|check| [&start[..], check].concat()));
        }
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Form, Label, Symbol, Transition};

    #[test]
    fn both_orders_of_two_loops_come_before_the_exit_and_the_check_of_its_target() {
        // Only the last action moves, and only the second state refuses the first action.
        let mut machine = Machine::new(Form::Steps, 2, 3);
        for (from, action) in (0..2).flat_map(|from| (0..3).map(move |action| (from, action))) {
            let label = if (from, action) == (1, 0) { Label::REFUSED } else { Label::OK };
            let target = StateId::new(if action == 2 { 1 - from } else { from });
            machine.set(StateId::new(from), Symbol::new(action), Transition { target, label });
        }
        let moves = [vec![Symbol::new(2)], Word::new()];
        let words = after_loops(&machine, &Walks::new(&machine, usize::MAX), &moves);
        assert_eq!(words, [[0, 1, 0, 1, 2, 0].map(Symbol::new)]);
    }
}
