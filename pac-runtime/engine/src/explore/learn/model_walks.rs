//! The distribution of test sequences that a model defines: random walks from each of its states.

use crate::collections::CollectVec;
use crate::exec::{Executor, Stop};
use crate::holdout::{Distribution, HoldOut};
use crate::model::{
    Components, Label, Machine, Paths, Separators, StateId, Symbol, Transition, Word,
};
use crate::random::Random;

const SHORT_WALK: usize = 8;
pub const LONG_WALK: usize = 40;
/// Nothing is expected to happen in a trap, so a walk that falls into one soon stops.
const STEPS_IN_TRAP: usize = 4;

// The odds, as "one in".
/// Users start at the start, so it weighs more than other states, however many those are.
const FROM_START: usize = 4;
/// A first step is often any step, so that every transition gets walks of its own.
const ANY_FIRST_STEP: usize = 3;
/// A later one is seldom any step, so that a walk of `LONG_WALK` may well escape the traps.
const ANY_LATER_STEP: usize = 50;
/// A step that leaves most of the model behind for good comes about once in a walk of middling length.
const POINT_OF_NO_RETURN: usize = 12;
/// An ending that identifies the state shows more, but only a single step tries each action.
const PLAIN_ENDING: usize = 3;
/// For a whole walk, the steps in 8 that ignore what should succeed: from a user who never errs to one who only guesses.
const STRAYING: [usize; 4] = [0, 1, 4, 8];

/// The classes of case, positive and negative, that a last step with this label may be drawn for.
/// An unknown step is tried for both.
fn classes(label: Label) -> impl Iterator<Item = usize> {
    let fits = [label.is_ok(), label.is_refused()];
    (0..fits.len()).filter(move |&class| fits[class] || !label.is_known())
}

/// The ways to end a walk in one class, from one state.
#[derive(Default)]
struct Endings {
    actions: Vec<Symbol>,
    identifiers: Vec<Word>,
    /// With no such action here, the way to the nearest state that has one.
    detour: Option<Word>,
}

/// What a walk may do in one state.
#[derive(Default)]
struct Choices {
    access: Word,
    is_trap: bool,
    /// Steps to another state, not a trap, that are expected to succeed.
    onward: Vec<Symbol>,
    /// Those of them after which most of what can be reached still can.
    lively: Vec<Symbol>,
    /// Steps that enter no trap.
    safe: Vec<Symbol>,
    /// Steps that don't end the sequence.
    continuing: Vec<Symbol>,
    identifiers: Vec<Word>,
    endings: [Endings; 2],
}

/// Draws test sequences from the states of a model, for testing it and for its hold-out.
/// Draws are independent and identically distributed: nothing here changes once it is built.
pub struct Walks {
    machine: Machine,
    choices: Vec<Choices>,
    max_len: usize,
}

impl Distribution for Walks {
    fn hold_out(
        &self,
        executor: &mut Executor,
        size: usize,
        random: &mut Random,
    ) -> Result<HoldOut, Stop> {
        HoldOut::execute(executor, (0..size).map(|_| self.draw(random)).collect_vec())
    }
}

impl Walks {
    pub fn new(machine: &Machine, max_len: usize) -> Self {
        let separators = Separators::new(machine);
        let (paths, components) = (Paths::new(machine, StateId::START), Components::new(machine));
        let traps: Vec<bool> = machine.states().map(|state| machine.is_trap(state)).collect_vec();
        let mut all: Vec<Choices> = Vec::new();
        for state in machine.states() {
            let mut choices = Choices {
                access: paths.to(state).unwrap_or_default(),
                is_trap: traps[state.index()],
                identifiers: separators.identifiers(state),
                ..Choices::default()
            };
            choices.identifiers.retain(|word| !word.is_empty());
            for symbol in machine.symbols() {
                let Transition { target, label } = machine.step(state, symbol);
                for class in classes(label) {
                    choices.endings[class].actions.push(symbol);
                }
                if target == StateId::DEAD {
                    continue;
                }
                choices.continuing.push(symbol);
                if target == state || !traps[target.index()] {
                    choices.safe.push(symbol);
                    if target != state && machine.form().takes_effect(label) {
                        choices.onward.push(symbol);
                        if 2 * components.reach(target) > components.reach(state) {
                            choices.lively.push(symbol);
                        }
                    }
                }
            }
            for word in &choices.identifiers {
                let (last, before) = (word[word.len() - 1], &word[..word.len() - 1]);
                let label = machine.step(machine.run(state, before), last).label;
                for class in classes(label).filter(|_| label.is_known()) {
                    choices.endings[class].identifiers.push(word.clone());
                }
            }
            all.push(choices);
        }
        for class in 0..2 {
            let ends: Vec<bool> =
                all.iter().map(|it| !it.endings[class].actions.is_empty()).collect_vec();
            if !ends.contains(&true) {
                continue;
            }
            for (state, choices) in machine.states().zip(&mut all) {
                choices.endings[class].detour =
                    Paths::nearest(machine, state, |near| ends[near.index()]);
            }
        }
        Self { machine: machine.clone(), choices: all, max_len }
    }

    pub fn draw(&self, random: &mut Random) -> Word {
        let start = if random.one_in(FROM_START) { 0 } else { random.below(self.choices.len()) };
        let mut word = self.choices[start].access.clone();
        let longest = if random.one_in(2) { SHORT_WALK } else { LONG_WALK };
        let steps = random.between(0, longest).min(self.max_len.saturating_sub(word.len() + 1));
        let mut states = self.walk(StateId::new(start), steps, &mut word, random);

        let reaches = |state: &StateId, class: usize| {
            self.choices[state.index()].endings[class].detour.is_some()
        };
        let wanted = random.below(2);
        let class = if reaches(&states[0], wanted) { wanted } else { 1 - wanted };
        while states.len() > 1 && !reaches(&states[states.len() - 1], class) {
            states.pop();
            word.pop();
        }
        self.end(states[states.len() - 1], class, &mut word, random);
        word.truncate(self.max_len);
        word
    }

    /// Appends up to `steps` steps to `word`. Returns the states passed, `from` included.
    fn walk(
        &self,
        from: StateId,
        mut steps: usize,
        word: &mut Word,
        random: &mut Random,
    ) -> Vec<StateId> {
        let straying = STRAYING[random.below(STRAYING.len())];
        let mut states = Vec::with_capacity(steps + 1);
        states.push(from);
        let mut state = from;
        while steps > 0 {
            let here = &self.choices[state.index()];
            let anything =
                random.one_in(if states.len() == 1 { ANY_FIRST_STEP } else { ANY_LATER_STEP });
            let pool = if anything || here.safe.is_empty() {
                &here.continuing
            } else if here.onward.is_empty() || random.below(8) < straying {
                &here.safe
            } else if here.lively.is_empty() || random.one_in(POINT_OF_NO_RETURN) {
                &here.onward
            } else {
                &here.lively
            };
            let Some(&symbol) = random.pick(pool) else { break };
            word.push(symbol);
            state = self.machine.step(state, symbol).target;
            states.push(state);
            steps -= 1;
            if self.choices[state.index()].is_trap && !here.is_trap {
                steps = steps.min(STEPS_IN_TRAP);
            }
        }
        states
    }

    fn end(&self, state: StateId, class: usize, word: &mut Word, random: &mut Random) {
        let Some(detour) = &self.choices[state.index()].endings[class].detour else {
            return word.push(Symbol::new(random.below(self.machine.action_count())));
        };
        word.extend(detour);
        let endings = &self.choices[self.machine.run(state, detour).index()].endings[class];
        match random.pick(&endings.identifiers) {
            Some(identifier) if !random.one_in(PLAIN_ENDING) => word.extend(identifier),
            _ => word.extend(random.pick(&endings.actions)),
        }
    }

    /// Appends a sequence that tells `state` from others.
    pub fn identify(&self, state: StateId, word: &mut Word, random: &mut Random) {
        if let Some(identifier) =
            self.choices.get(state.index()).and_then(|here| random.pick(&here.identifiers))
        {
            word.extend(identifier);
        }
    }

    /// Sequences that together tell `state` from every other, longest first.
    pub fn identifiers(&self, state: StateId) -> &[Word] {
        self.choices.get(state.index()).map_or(&[], |it| &it.identifiers)
    }

    /// Lengthens `word` with a check of where it led, and a short walk. Where every step is
    /// answered, those steps cost no execution.
    pub fn pad(&self, word: &mut Word, random: &mut Random) {
        if !self.machine.form().answers_prefixes() {
            return;
        }
        self.identify(self.machine.run(StateId::START, word), word, random);
        let state = self.machine.run(StateId::START, word);
        if state != StateId::DEAD {
            let steps = random.between(0, SHORT_WALK);
            let states = self.walk(state, steps, word, random);
            self.identify(states[states.len() - 1], word, random);
        }
        word.truncate(self.max_len);
    }
}
