//! A deterministic machine on one flat, row-major table.

use super::{Form, Label, Outcome, StateId, Symbol};
use crate::collections::CollectVec;

/// Where one action leads from one state, and what the system answers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Transition {
    /// [`StateId::DEAD`] if the step ends the sequence or was never observed.
    pub target: StateId,
    /// In a DFA, the label of the target state, so both forms predict from transitions alone.
    pub label: Label,
}

impl Transition {
    pub const UNKNOWN: Self = Self { target: StateId::DEAD, label: Label::UNKNOWN };
}

/// A Mealy machine or a DFA, as its [`Form`] says. It holds only integers, and may leave
/// transitions unknown.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Machine {
    form: Form,
    actions: usize,
    table: Vec<Transition>,
    /// A DFA's verdict in each state. Unknown throughout in a Mealy machine.
    verdicts: Vec<Label>,
}

impl Machine {
    /// A machine whose transitions are all unknown. State 0 is the start.
    pub fn new(form: Form, states: usize, actions: usize) -> Self {
        let table = vec![Transition::UNKNOWN; states * actions];
        Self { form, actions, table, verdicts: vec![Label::UNKNOWN; states] }
    }

    pub fn form(&self) -> Form {
        self.form
    }

    pub fn action_count(&self) -> usize {
        self.actions
    }

    /// Every state that has a row. Users are shown [`Self::reported_states`].
    pub fn state_count(&self) -> usize {
        self.verdicts.len()
    }

    pub fn states(&self) -> impl DoubleEndedIterator<Item = StateId> + Clone + use<> {
        StateId::all(self.state_count())
    }

    pub fn symbols(&self) -> impl DoubleEndedIterator<Item = Symbol> + Clone + use<> {
        Symbol::all(self.actions)
    }

    pub fn set(&mut self, state: StateId, symbol: Symbol, transition: Transition) {
        self.table[state.index() * self.actions + symbol.index()] = transition;
    }

    /// Every transition into `state` must carry the same label.
    pub fn set_verdict(&mut self, state: StateId, label: Label) {
        self.verdicts[state.index()] = label;
    }

    #[inline(always)]
    pub fn step(&self, state: StateId, symbol: Symbol) -> Transition {
        if state.0 == StateId::DEAD.0 {
            return Transition::UNKNOWN;
        }
        self.table[state.index() * self.actions + symbol.index()]
    }

    /// Where a step that got `label` leads. The machine stays put if it expected something else.
    pub fn follow(&self, state: StateId, symbol: Symbol, label: Label) -> StateId {
        let step = self.step(state, symbol);
        let is_lost = step.target.0 == StateId::DEAD.0 || step.label.contradicts(label);
        if is_lost { state } else { step.target }
    }

    pub fn verdict(&self, state: StateId) -> Label {
        self.verdicts.get(state.index()).copied().unwrap_or(Label::UNKNOWN)
    }

    pub fn run(&self, from: StateId, word: &[Symbol]) -> StateId {
        word.iter().fold(from, |state, &symbol| self.step(state, symbol).target)
    }

    /// Whether some step of `word` gets one reply from `p` and another from `q`.
    pub fn tells_apart(&self, word: &[Symbol], mut p: StateId, mut q: StateId) -> bool {
        word.iter().any(|&symbol| {
            let (left, right) = (self.step(p, symbol), self.step(q, symbol));
            (p, q) = (left.target, right.target);
            left.label.contradicts(right.label)
        })
    }

    /// What executing `word` should give: a label a step until one ends it, or the one verdict.
    /// A DFA rejects what it does not know; a Mealy machine says that it does not know.
    pub fn predict(&self, word: &[Symbol]) -> Vec<Label> {
        if self.form.labels_states() {
            let verdict = self.verdict(self.run(StateId::START, word));
            return vec![if verdict.is_known() { verdict } else { Label::REFUSED }];
        }
        let mut labels = Vec::with_capacity(word.len());
        let mut state = StateId::START;
        for &symbol in word {
            let Transition { target, label } = self.step(state, symbol);
            labels.push(label);
            if label.ends() {
                break;
            }
            state = target;
        }
        labels
    }

    /// By state, the transitions that enter it.
    pub fn sources(&self) -> Vec<Vec<(StateId, Symbol)>> {
        let mut sources = vec![Vec::new(); self.state_count()];
        for state in self.states() {
            for symbol in self.symbols() {
                if let Some(entries) = sources.get_mut(self.step(state, symbol).target.index()) {
                    entries.push((state, symbol));
                }
            }
        }
        sources
    }

    /// No action leads from this state to another.
    pub fn is_trap(&self, state: StateId) -> bool {
        self.symbols()
            .all(|symbol| [state, StateId::DEAD].contains(&self.step(state, symbol).target))
    }

    /// For each state, the actions that neither end the sequence nor enter a trap. A trap has none.
    pub fn live_steps(&self) -> Vec<Vec<Symbol>> {
        let traps: Vec<bool> = self.states().map(|state| self.is_trap(state)).collect_vec();
        // A machine of one state is all trap, and all that there is to walk in.
        let is_live = |target: StateId| match traps.get(target.index()) {
            Some(&is_trap) => !is_trap || traps.len() == 1,
            None => false,
        };
        let steps =
            |state| self.symbols().filter(|&s| is_live(self.step(state, s).target)).collect_vec();
        self.states().map(steps).collect_vec()
    }

    /// A trap in which nothing succeeds, and which only a failure enters.
    pub fn rejecting_sink(&self) -> Option<StateId> {
        let mut entered_by_success = vec![false; self.state_count()];
        for transition in self.table.iter().filter(|t| t.label.is_ok() && t.target != StateId::DEAD)
        {
            entered_by_success[transition.target.index()] = true;
        }
        self.states().skip(1).find(|&state| {
            !entered_by_success[state.index()]
                && self.is_trap(state)
                && self.symbols().all(|symbol| !self.step(state, symbol).label.is_ok())
        })
    }

    /// A DFA's rejecting sink, which only spells out "refused for good". A Mealy machine's is a
    /// state that the system is really in, such as a lock.
    pub fn implied_sink(&self) -> Option<StateId> {
        if self.form.labels_states() { self.rejecting_sink() } else { None }
    }

    /// In the sequence form, a step succeeds if the sequence may yet be accepted. `sink` is the
    /// [`implied_sink`](Self::implied_sink), which takes a search to find.
    pub fn outcome(&self, step: Transition, sink: Option<StateId>) -> Option<Outcome> {
        let is_lost = step.target == StateId::DEAD || Some(step.target) == sink;
        match self.form {
            Form::Steps => step.label.outcome(),
            Form::Sequences => Some(if is_lost { Outcome::Refused } else { Outcome::Ok }),
        }
    }

    pub fn reported_states(&self) -> usize {
        self.state_count() - usize::from(self.implied_sink().is_some())
    }

    pub fn without_outputs(&self) -> Self {
        self.clone()
            .relabelled(|label| label.outcome().map_or(label, |it| Label::new(it, label.ends(), 0)))
    }

    /// With `change` applied to each label, state by state.
    pub fn relabelled(mut self, mut change: impl FnMut(Label) -> Label) -> Self {
        for (state, verdict) in self.verdicts.iter_mut().enumerate() {
            *verdict = change(*verdict);
            for transition in &mut self.table[state * self.actions..][..self.actions] {
                transition.label = change(transition.label);
            }
        }
        self
    }

    /// The machine whose action `i` does what `actions[i]` does in this one.
    pub fn with_actions(&self, actions: &[Symbol]) -> Self {
        let row = |state| actions.iter().map(move |&symbol| self.step(state, symbol));
        let (table, verdicts) = (self.states().flat_map(row).collect_vec(), self.verdicts.clone());
        Self { form: self.form, actions: actions.len(), table, verdicts }
    }

    /// The machine whose state `i` is `order[i]`. `order` must hold every reachable state.
    pub fn renumbered(&self, order: &[StateId]) -> Self {
        let mut numbers = vec![StateId::DEAD; self.state_count()];
        for (number, old) in order.iter().enumerate() {
            numbers[old.index()] = StateId::new(number);
        }
        let mut renumbered = Self::new(self.form, order.len(), self.actions);
        for (new, &old) in StateId::all(order.len()).zip(order) {
            renumbered.set_verdict(new, self.verdict(old));
            for symbol in self.symbols() {
                let Transition { target, label } = self.step(old, symbol);
                let target = numbers.get(target.index()).copied().unwrap_or(StateId::DEAD);
                renumbered.set(new, symbol, Transition { target, label });
            }
        }
        renumbered
    }
}
