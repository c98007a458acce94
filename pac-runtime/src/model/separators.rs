//! For each pair of states, a shortest sequence that tells them apart.

use super::{Machine, StateId, Symbol, Word};

#[derive(Clone, Copy, PartialEq)]
enum Split {
    Never,
    /// A DFA's verdicts differ already.
    Now,
    /// This action is answered differently.
    By(Symbol),
    /// This action leads to a pair that splits sooner.
    After(Symbol),
}

/// Takes n² space, and n²·k time for each step of the longest separator.
pub struct Separators<'m> {
    machine: &'m Machine,
    splits: Vec<Split>,
}

impl<'m> Separators<'m> {
    pub fn new(machine: &'m Machine) -> Self {
        let mut this = Self { machine, splits: vec![Split::Never; machine.state_count().pow(2)] };
        let mut open: Vec<_> =
            machine.states().flat_map(|p| StateId::all(p.index()).map(move |q| (p, q))).collect();
        this.split(&mut open, |_, p, q| {
            machine.verdict(p).contradicts(machine.verdict(q)).then_some(Split::Now)
        });
        this.split(&mut open, |_, p, q| {
            let differs =
                |&s: &Symbol| machine.step(p, s).label.contradicts(machine.step(q, s).label);
            machine.symbols().find(differs).map(Split::By)
        });
        while this.split(&mut open, |this, p, q| {
            let leads =
                |&s: &Symbol| this.exists(machine.step(p, s).target, machine.step(q, s).target);
            machine.symbols().find(leads).map(Split::After)
        }) {}
        this
    }

    /// One level. Its finds are stored only at the end, which keeps every separator shortest.
    fn split(
        &mut self,
        open: &mut Vec<(StateId, StateId)>,
        find: impl Fn(&Self, StateId, StateId) -> Option<Split>,
    ) -> bool {
        let mut found = Vec::new();
        open.retain(|&(p, q)| find(self, p, q).map(|split| found.push((p, q, split))).is_none());
        let states = self.machine.state_count();
        for &(p, q, split) in &found {
            self.splits[p.index() * states + q.index()] = split;
            self.splits[q.index() * states + p.index()] = split;
        }
        !found.is_empty()
    }

    fn get(&self, p: StateId, q: StateId) -> Split {
        if p == StateId::DEAD || q == StateId::DEAD {
            return Split::Never;
        }
        self.splits[p.index() * self.machine.state_count() + q.index()]
    }

    pub fn exists(&self, p: StateId, q: StateId) -> bool {
        !matches!(self.get(p, q), Split::Never)
    }

    pub fn between(&self, mut p: StateId, mut q: StateId) -> Option<Word> {
        let mut word = Word::new();
        loop {
            match self.get(p, q) {
                Split::Never => return None,
                Split::Now => return Some(word),
                Split::By(symbol) => {
                    word.push(symbol);
                    return Some(word);
                }
                Split::After(symbol) => {
                    word.push(symbol);
                    (p, q) =
                        (self.machine.step(p, symbol).target, self.machine.step(q, symbol).target);
                }
            }
        }
    }

    /// Distinct sequences that together tell `state` from every other state, longest first.
    pub fn identifiers(&self, state: StateId) -> Vec<Word> {
        let mut words: Vec<Word> =
            self.machine.states().filter_map(|other| self.between(state, other)).collect();
        words.sort_by(|a, b| b.len().cmp(&a.len()).then_with(|| a.cmp(b)));
        words.dedup();
        words
    }
}
