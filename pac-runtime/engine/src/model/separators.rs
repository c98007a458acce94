//! For each pair of states, a shortest sequence that tells them apart.

use super::{Machine, StateId, Symbol, Transition, Word};
use crate::collections::{CollectVec, Order, SortedSet};

const NEVER: u32 = u32::MAX;

/// A shortest separating sequence for each pair of a machine's states. Ties go to the earlier
/// action. It takes 2n² bytes, and n²·k time for each step of the longest separator.
pub struct Separators<'m> {
    machine: &'m Machine,
    /// Of each pair's separator, in a triangle.
    lengths: Vec<u32>,
    unusual: Unusual,
}

impl<'m> Separators<'m> {
    pub fn new(machine: &'m Machine) -> Self {
        let lengths = vec![NEVER; row_start(machine.state_count())];
        let mut this = Self { machine, lengths, unusual: Unusual::of(machine) };
        // Rows in which every pair is split are not looked at again.
        let mut open: Vec<StateId> = machine.states().collect_vec();
        for length in 0.. {
            let mut has_split = false;
            open.retain(|&p| {
                let mut stays_open = false;
                for (cell, q) in (row_start(p.index())..).zip(StateId::all(p.index())) {
                    if this.lengths[cell] != NEVER {
                        continue;
                    }
                    let splits = match length {
                        0 => machine.verdict(p).contradicts(machine.verdict(q)),
                        _ => this.first_step(p, q, length).is_some(),
                    };
                    if splits {
                        (this.lengths[cell], has_split) = (length, true);
                    } else {
                        stays_open = true;
                    }
                }
                stays_open
            });
            if !has_split && length > 0 {
                break;
            }
        }
        this
    }

    /// The first step of a separator of this length. All shorter separators must be known.
    fn first_step(&self, p: StateId, q: StateId, length: u32) -> Option<Symbol> {
        self.unusual.find(p, q, |symbol| {
            let (left, right) = (self.machine.step(p, symbol), self.machine.step(q, symbol));
            match length {
                1 => left.label.contradicts(right.label),
                _ => self.length(left.target, right.target) < length,
            }
        })
    }

    #[inline(always)]
    fn length(&self, p: StateId, q: StateId) -> u32 {
        let (low, high) = if p.0 < q.0 { (p, q) } else { (q, p) };
        if low.0 == high.0 || high.0 == StateId::DEAD.0 {
            return NEVER;
        }
        self.lengths[row_start(high.index()) + low.index()]
    }

    pub fn exists(&self, p: StateId, q: StateId) -> bool {
        self.length(p, q) != NEVER
    }

    pub fn between(&self, p: StateId, q: StateId) -> Option<Word> {
        self.exists(p, q).then(|| self.steps(p, q).collect_vec())
    }

    /// The pair must have a separator.
    fn steps(&self, mut p: StateId, mut q: StateId) -> impl Iterator<Item = Symbol> {
        (1..=self.length(p, q)).rev().map_while(move |length| {
            let symbol = self.first_step(p, q, length)?;
            (p, q) = (self.machine.step(p, symbol).target, self.machine.step(q, symbol).target);
            Some(symbol)
        })
    }

    /// Distinct sequences that together tell `state` from every other state, longest first.
    pub fn identifiers(&self, state: StateId) -> Vec<Word> {
        let (mut words, mut word) = (SortedSet::new(), Word::new());
        for other in self.machine.states().filter(|&other| self.exists(state, other)) {
            word.clear();
            word.extend(self.steps(state, other));
            if !words.contains(&word) {
                words.insert(word.clone());
            }
        }
        let mut words = words.collect_vec();
        words.order_by_key(|word| std::cmp::Reverse(word.len()));
        words
    }
}

/// For each state, a bit for each action that does not do there what it does in most states. Two
/// states can differ only on those, which in a wide machine are few.
struct Unusual {
    bits: Vec<u64>,
    per_state: usize,
}

impl Unusual {
    fn of(machine: &Machine) -> Self {
        let per_state = machine.action_count().div_ceil(64);
        let mut bits = vec![0; per_state * machine.state_count()];
        for symbol in machine.symbols() {
            // Boyer and Moore's vote. Where there is no majority, any winner will do.
            let (mut usual, mut lead) = (Transition::UNKNOWN, 0);
            for step in machine.states().map(|state| machine.step(state, symbol)) {
                usual = if lead == 0 { step } else { usual };
                lead += if step == usual { 1 } else { -1 };
            }
            for state in machine.states().filter(|&it| machine.step(it, symbol) != usual) {
                bits[state.index() * per_state + symbol.index() / 64] |= 1 << (symbol.index() % 64);
            }
        }
        Self { bits, per_state }
    }

    /// The first action that is unusual in `p` or `q`, and `splits` them.
    #[inline(always)]
    fn find(&self, p: StateId, q: StateId, splits: impl Fn(Symbol) -> bool) -> Option<Symbol> {
        let (p, q) = (p.index() * self.per_state, q.index() * self.per_state);
        for nth in 0..self.per_state {
            let mut left = self.bits[p + nth] | self.bits[q + nth];
            while left != 0 {
                let symbol = Symbol::new(64 * nth + left.trailing_zeros() as usize);
                if splits(symbol) {
                    return Some(symbol);
                }
                left &= left - 1;
            }
        }
        None
    }
}

#[inline(always)]
fn row_start(row: usize) -> usize {
    row * row.saturating_sub(1) / 2
}
