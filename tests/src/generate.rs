//! Random machines, each a function of its seed.

use pac_engine::model::{
    Form, Label, Machine, Model, Paths, Separators, StateId, Symbol, Transition, Vocabulary,
};
use pac_engine::random::Random;
use pac_runtime::{Outcome, Reply};

fn vocabulary(actions: usize) -> Vocabulary {
    Vocabulary::with_actions((0..actions).map(|number| format!("a{number}")))
}

/// A machine in which every action gets `label` and changes nothing.
pub(crate) fn idle(states: usize, actions: usize, label: Label) -> Machine {
    let mut machine = Machine::new(Form::Steps, states, actions);
    for target in machine.states() {
        machine
            .symbols()
            .for_each(|symbol| machine.set(target, symbol, Transition { target, label }));
    }
    machine
}

/// Calls `draw` until it gives a minimal machine of `states` reachable states.
fn minimal(states: usize, mut draw: impl FnMut() -> Model) -> Model {
    loop {
        let model = draw();
        let separators = Separators::new(&model.machine);
        let is_distinct = |p: StateId| StateId::all(p.index()).all(|q| separators.exists(p, q));
        if model.machine.state_count() == states && model.machine.states().all(is_distinct) {
            return model;
        }
    }
}

/// A long, narrow protocol: each state allows one to three actions, one of which leads on to the
/// next state. The others are refused and change nothing.
pub fn narrow(states: usize, actions: usize, seed: u64) -> Model {
    let mut random = Random::new(seed);
    minimal(states, || {
        let mut machine = idle(states, actions, Label::REFUSED);
        for state in machine.states() {
            let mut symbols: Vec<Symbol> = machine.symbols().collect();
            random.shuffle(&mut symbols);
            for (nth, &symbol) in symbols.iter().take(random.between(1, 3)).enumerate() {
                let next = state.index() + 1;
                let target = if nth == 0 && next < states { next } else { random.below(states) };
                machine.set(
                    state,
                    symbol,
                    Transition { target: StateId::new(target), label: Label::OK },
                );
            }
        }
        Model::new(&machine, &vocabulary(actions))
    })
}

/// A Mealy machine with random targets and three outputs, of which one is by far the commonest.
/// About `refusals` of its transitions are refused, and at least one unless that is 0.
pub fn dense(states: usize, actions: usize, refusals: usize, seed: u64) -> Model {
    let mut random = Random::new(seed);
    minimal(states, || {
        let mut vocabulary = vocabulary(actions);
        let mut machine = Machine::new(Form::Steps, states, actions);
        let mut order: Vec<usize> = (0..states * actions).collect();
        random.shuffle(&mut order);
        for (nth, cell) in order.into_iter().enumerate() {
            let output = ["idle", "idle", "idle", "idle", "busy", "done"][random.below(6)];
            let reply = if nth < refusals {
                Reply::new(Outcome::Refused)
            } else {
                Reply::new(Outcome::Ok).with_output(output)
            };
            let transition = Transition {
                target: StateId::new(random.below(states)),
                label: vocabulary.label(&reply),
            };
            machine.set(StateId::new(cell / actions), Symbol::new(cell % actions), transition);
        }
        Model::new(&machine, &vocabulary)
    })
}

/// A PIN pad: `a0` signs in, `a1` is a wrong try, `a2` signs out. `tries` wrong ones in a row lock it.
pub fn lock(tries: usize) -> Model {
    let signed_in = StateId::new(tries + 1);
    let mut machine = idle(tries + 2, 3, Label::REFUSED);
    for state in StateId::all(tries) {
        machine.set(state, Symbol(0), Transition { target: signed_in, label: Label::OK });
        machine.set(
            state,
            Symbol(1),
            Transition { target: StateId(state.0 + 1), label: Label::REFUSED },
        );
    }
    machine.set(signed_in, Symbol(2), Transition { target: StateId::START, label: Label::OK });
    Model::new(&machine, &vocabulary(3))
}

/// A switch, worked by `a0` and `a1`, with a hidden state behind `depth` other actions in a row.
/// Each of those gets `outcome`, right or wrong, and a wrong one starts the secret over.
pub fn secret(depth: usize, actions: usize, outcome: Outcome, seed: u64) -> Model {
    let mut random = Random::new(seed);
    let (hidden, on) = (StateId::new(depth), StateId::new(depth + 1));
    let label = Label::new(outcome, false, 0);
    let mut machine = idle(depth + 2, actions, label);
    for state in StateId::all(depth) {
        machine.symbols().for_each(|symbol| {
            machine.set(state, symbol, Transition { target: StateId::START, label })
        });
        machine.set(state, Symbol(0), Transition { target: on, label: Label::OK });
        machine.set(state, Symbol(1), Transition { target: StateId::START, label: Label::REFUSED });
        machine.set(
            state,
            Symbol::new(random.between(2, actions - 1)),
            Transition { target: StateId(state.0 + 1), label },
        );
    }
    machine.set(on, Symbol(0), Transition { target: on, label: Label::REFUSED });
    machine.set(on, Symbol(1), Transition { target: StateId::START, label: Label::OK });
    for symbol in [Symbol(0), Symbol(1)] {
        machine.set(hidden, symbol, Transition { target: hidden, label: Label::OK });
    }
    Model::new(&machine, &vocabulary(actions))
}

/// A narrow protocol in which a wrong step is answered `error`, as is each step after it.
pub fn with_trap(states: usize, actions: usize, seed: u64) -> Model {
    let Model { machine: narrow, mut vocabulary } = narrow(states, actions, seed);
    let trap = StateId::new(narrow.state_count());
    let label = vocabulary.label(&Reply::new(Outcome::Ok).with_output("error"));
    let mut machine = Machine::new(Form::Steps, narrow.state_count() + 1, actions);
    for (state, symbol) in machine.states().flat_map(|it| narrow.symbols().map(move |s| (it, s))) {
        let live =
            (state != trap).then(|| narrow.step(state, symbol)).filter(|it| it.label.is_ok());
        machine.set(state, symbol, live.unwrap_or(Transition { target: trap, label }));
    }
    Model::new(&machine, &vocabulary)
}

/// A machine [`with_trap`] that has a hidden flag. One transition sets it, any step off the shortest
/// ways from there clears it, and only one step from the farthest state shows it.
pub fn with_far_flag(states: usize, actions: usize, seed: u64) -> Model {
    let Model { machine: plain, mut vocabulary } = with_trap(states, actions, seed);
    let (live, paths, count) = (plain.live_steps(), Paths::from_each(&plain), plain.state_count());
    let depths = paths[0].distances();
    // The flag is set on the way back to a state that a shorter way reaches too.
    let far_pair = |(from, symbol): (StateId, Symbol)| {
        let entered = plain.step(from, symbol).target;
        let far =
            *paths[entered.index()].order().iter().rfind(|it| !live[it.index()].is_empty())?;
        (depths[entered.index()] < depths[from.index()]).then_some((from, symbol, entered, far))
    };
    let (from, symbol, entered, far) = (plain.states())
        .flat_map(|from| live[from.index()].iter().map(move |&it| (from, it)))
        .filter_map(far_pair)
        .max_by_key(|&(.., entered, far)| paths[entered.index()].to(far).map(|way| way.len()))
        .expect("a step leads back");
    let distances = paths[entered.index()].distances();
    let flagged = |state: StateId| StateId::new(count + state.index());
    let mut machine = Machine::new(Form::Steps, 2 * count, actions);
    for (state, symbol) in plain.states().flat_map(|it| plain.symbols().map(move |s| (it, s))) {
        let step = plain.step(state, symbol);
        let keeps_flag = distances[step.target.index()] > distances[state.index()];
        let target = if keeps_flag { flagged(step.target) } else { step.target };
        machine.set(state, symbol, step);
        machine.set(flagged(state), symbol, Transition { target, ..step });
    }
    machine.set(from, symbol, Transition { target: flagged(entered), ..plain.step(from, symbol) });
    let (shows, label) =
        (live[far.index()][0], vocabulary.label(&Reply::new(Outcome::Ok).with_output("flag")));
    machine.set(flagged(far), shows, Transition { label, ..plain.step(far, shows) });
    Model::new(&machine, &vocabulary)
}
