//! Rules that a machine keeps, and mutants that break them. It shares no code with the engine's rules.

use pac_engine::model::{Label, Machine, Model, StateId, Symbol, Transition};
use pac_engine::random::Random;
use std::collections::{HashSet, VecDeque};

/// An action, and the reply that it must get. Any success will do for `Label::OK`.
type Event = (Symbol, Label);

fn is_met((action, wanted): Event, (symbol, label): Event) -> bool {
    action == symbol && (wanted == label || (wanted == Label::OK && label.is_ok()))
}

#[derive(Clone, Copy)]
pub struct Law {
    is_never: bool,
    action: Event,
    after: Event,
    until: Option<Event>,
}

impl Law {
    pub fn text(&self, model: &Model) -> String {
        let pattern = |(symbol, label): Event| {
            let reply = model.vocabulary.reply(label).expect("it is a reply of the model");
            let output = reply.output().map_or(String::new(), |it| format!(" / {it:?}"));
            format!("{:?}{output}", model.vocabulary.name(symbol))
        };
        let until = self.until.map_or(String::new(), |it| format!(", until = {}", pattern(it)));
        let sort = if self.is_never { "never" } else { "only" };
        format!("{sort}({}, after = {}{until})", pattern(self.action), pattern(self.after))
    }

    /// The fewest steps that break it.
    pub fn shortest_breach(&self, machine: &Machine) -> Option<usize> {
        let (mut queue, mut seen) = (VecDeque::from([(StateId::START, false, 1)]), HashSet::new());
        while let Some((state, is_after, steps)) = queue.pop_front() {
            for symbol in machine.symbols() {
                let Transition { target, label } = machine.step(state, symbol);
                let event = (symbol, label);
                if is_met(self.action, event) && is_after == self.is_never {
                    return Some(steps);
                }
                let is_after = is_met(self.after, event)
                    || (is_after && !self.until.is_some_and(|it| is_met(it, event)));
                if target != StateId::DEAD && seen.insert((target, is_after)) {
                    queue.push_back((target, is_after, steps + 1));
                }
            }
        }
        None
    }
}

/// Each differs from `truth` in one transition's target or reply, and breaks a law that `truth` keeps.
pub fn lawbreakers(truth: &Model, count: usize, seed: u64) -> Vec<(Model, Law)> {
    let (machine, mut random) = (&truth.machine, Random::new(seed));
    let cell = |random: &mut Random| {
        (
            StateId::new(random.below(machine.state_count())),
            Symbol::new(random.below(machine.action_count())),
        )
    };
    let steps = machine.states().flat_map(|it| {
        machine.symbols().map(move |symbol| (symbol, machine.step(it, symbol).label))
    });
    let mut events: Vec<Event> = steps.filter(|(_, label)| label.is_ok()).collect();
    events.extend(events.clone().into_iter().map(|(symbol, _)| (symbol, Label::OK)));
    events.sort_unstable();
    events.dedup();
    let law = |_| {
        let [action, after, until] = [(); 3].map(|()| events[random.below(events.len())]);
        Law { is_never: random.one_in(2), action, after, until: random.one_in(2).then_some(until) }
    };
    let mut laws: Vec<Law> = (0..200_000)
        .map(law)
        .filter(|it| it.shortest_breach(machine).is_none())
        .take(300)
        .collect();
    let mutant = |_| {
        let ((state, symbol), (other, _)) = (cell(&mut random), cell(&mut random));
        let (own, theirs) = (machine.step(state, symbol), machine.step(other, symbol));
        let step = match own.target {
            StateId::DEAD => theirs,
            _ if random.one_in(2) && !theirs.label.ends() => {
                Transition { label: theirs.label, ..own }
            }
            _ => Transition { target: other, ..own },
        };
        let mut model = truth.clone();
        model.machine.set(state, symbol, step);
        random.shuffle(&mut laws);
        let law = *laws.iter().find(|law| law.shortest_breach(&model.machine).is_some())?;
        Some((model, law))
    };
    (0..100 * count).filter_map(mutant).take(count).collect()
}
