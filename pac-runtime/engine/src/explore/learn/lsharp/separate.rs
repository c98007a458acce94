//! Asks the system to tell states apart before the learner may merge them. Evidence alone merges
//! states that differ only deep down, and one wrong merge breeds false states.

use super::basis::{Basis, Branch, EdgeId, Frontier};
use super::counterexample;
use super::fingerprint::Fingerprinter;
use crate::collections::{CollectVec, Order, SortedMap};
use crate::exec::{Executor, Stop};
use crate::model::{Label, Machine, NodeId, StateId, Symbol, Tree, Word};
use std::cmp::Reverse;
use std::collections::VecDeque;

/// Past this many states, nodes get fingerprints. Below it, a guess at each target takes fewer steps.
const MOST_WITHOUT_FINGERPRINTS: usize = 1_000;

/// The limits past which a system counts as having too many states.
#[derive(Clone, Copy)]
pub struct Limits {
    pub states: usize,
    /// How many more wrong predictions may be traced to their cause. A learner that has this limit
    /// does not raise the one on states by itself.
    pub mistakes: Option<usize>,
    /// Give up at a mistake that takes thousands of repeats to show. Every later question would take as many steps.
    pub stops_at_counter: bool,
    /// The action whose repeats it gave up at.
    pub counter: Option<Symbol>,
}

/// Grows the basis until each of its transitions has one target, and the machine that they make
/// agrees with the whole tree. Returns false if `max_len` stopped it short of that.
pub fn separate(
    executor: &mut Executor,
    basis: &mut Basis,
    previous: Option<&Machine>,
    limits: &mut Limits,
) -> Result<bool, Stop> {
    let mut previous = previous.cloned();
    executor.ask(vec![Word::new()])?;
    loop {
        identify(executor, basis, previous.as_ref(), limits.states)?;
        let hypothesis = basis.hypothesis(&executor.tree);
        executor.challenge(&hypothesis)?;
        let Some(conflict) = counterexample::shortest(&executor.tree, &hypothesis) else {
            return Ok(basis.frontier().all(|(_, frontier)| frontier.candidates.len() == 1));
        };
        let word = executor.tree.word(conflict);
        if limits.stops_at_counter
            && let Some((repeated, shorter)) = counterexample::with_fewer_repeats(&word)
        {
            executor.ask(vec![shorter.clone()])?;
            if executor.tree.answer(&shorter).is_some_and(|it| it != hypothesis.predict(&shorter)) {
                continue;
            }
            limits.counter = Some(repeated);
            return Err(Stop::TooManyStates);
        }
        if let Some(left) = &mut limits.mistakes {
            *left = left.checked_sub(1).ok_or(Stop::TooManyStates)?;
        }
        if !counterexample::blame(executor, basis, &hypothesis, conflict)? {
            return Ok(false);
        }
        previous = Some(hypothesis);
    }
}

fn identify(
    executor: &mut Executor,
    basis: &mut Basis,
    previous: Option<&Machine>,
    most_states: usize,
) -> Result<(), Stop> {
    loop {
        // One more than the limit may be the rejecting sink, which is not counted.
        if basis.size() > most_states + 1 {
            return Err(Stop::TooManyStates);
        }
        if executor.options.max_len.is_none() {
            basis.find_trap(&executor.tree);
            start_fingerprinting(executor, basis)?;
        }
        if basis.promote(&executor.tree) {
            continue;
        }
        let asked = executor.ask(extensions(executor, basis, previous));
        basis.extend(&executor.tree);
        asked?;
        if basis.frontier().any(|(_, frontier)| frontier.candidates.is_empty()) {
            continue;
        }
        if !narrow(executor, basis)? {
            return Ok(());
        }
    }
}

/// Gives nodes fingerprints once the basis is large. A machine with a trap gets none, since nearly
/// every walk would fall into it at once.
fn start_fingerprinting(executor: &mut Executor, basis: &mut Basis) -> Result<(), Stop> {
    let is_due = basis.size() > MOST_WITHOUT_FINGERPRINTS + 1 && basis.fingerprinter().is_none();
    if is_due && executor.form().answers_prefixes() && basis.trap().is_none() {
        let fingerprinter = Fingerprinter::new(executor.action_count());
        executor.ask(basis.fingerprint_words(&fingerprinter, &executor.tree))?;
        basis.fingerprint_with(fingerprinter, &executor.tree);
    }
    Ok(())
}

/// What to run for the transitions that are unseen.
fn extensions(executor: &Executor, basis: &Basis, previous: Option<&Machine>) -> Vec<Word> {
    let unseen = basis.edges().filter(|(_, edge)| matches!(edge, Branch::Unseen)).map(|(id, _)| id);
    if let Some(fingerprinter) = basis.fingerprinter() {
        let way = |(state, symbol)| [executor.tree.word(basis.node(state)), vec![symbol]].concat();
        return unseen.flat_map(|id| fingerprinter.words(&way(basis.origin(id)))).collect_vec();
    }
    let mut checks = KnownSeparators::new();
    unseen.map(|id| extension(executor, basis, id, previous, &mut checks)).collect_vec()
}

/// What tells a state from others, by the room for it. Most of a state's transitions share a guess.
type KnownSeparators = SortedMap<(StateId, usize), Word>;

/// A transition's first execution. It goes on to check a guess at the target, which mostly saves a
/// second execution: the trap, or the target in the model before.
fn extension(
    executor: &Executor,
    basis: &Basis,
    id: EdgeId,
    previous: Option<&Machine>,
    checks: &mut KnownSeparators,
) -> Word {
    let (tree, (state, symbol)) = (&executor.tree, basis.origin(id));
    let mut word = tree.word(basis.node(state));
    let guess = previous.filter(|_| executor.form().answers_prefixes()).map(|machine| {
        let remote = machine.run(StateId::START, &word);
        Some(machine.step(remote, symbol).target)
            .filter(|&target| target != remote && target.index() < basis.size())
            .unwrap_or(state)
    });
    word.push(symbol);
    if let Some(guess) = basis.trap().or(guess).filter(|_| !tree.knows(&word)) {
        let room = room(executor, word.len());
        word.extend(
            &*checks.get_or_insert_with((guess, room), || separator(executor, basis, guess, room)),
        );
    }
    word
}

/// The steps that may follow so many.
fn room(executor: &Executor, steps: usize) -> usize {
    executor.options.max_len.map_or(usize::MAX, |most| most.saturating_sub(steps))
}

/// Tells `state` from as many others as any known continuation does.
fn separator(executor: &Executor, basis: &Basis, state: StateId, room: usize) -> Word {
    let rivals =
        StateId::all(basis.size()).filter(|&other| other != state).map(|it| basis.node(it));
    best_separator(&executor.tree, basis.node(state), rivals.collect_vec(), room, None)
        .unwrap_or_default()
}

/// One question for each transition that has several candidates. False if there is none.
fn narrow(executor: &mut Executor, basis: &mut Basis) -> Result<bool, Stop> {
    /// Of twice as many rivals or more, a separator is chosen by about this many.
    const SAMPLED_RIVALS: usize = 10;
    let is_open = |(_, frontier): &(EdgeId, &Frontier)| {
        frontier.candidates.len() > 1 && !frontier.out_of_room
    };
    let ids: Vec<EdgeId> = basis.frontier().filter(is_open).map(|(id, _)| id).collect_vec();
    if ids.is_empty() {
        return Ok(false);
    }
    let tree = &executor.tree;
    let usual = UsualTargets::new(basis, tree, executor.action_count());
    let mut separators: SortedMap<(StateId, usize, &[StateId]), Option<Word>> = SortedMap::new();
    let mut questions = Vec::new();
    for (id, Frontier { node, candidates, .. }) in basis.frontier().filter(is_open) {
        let guess = usual.likeliest(basis.origin(id), tree.label(*node), candidates);
        let room = room(executor, tree.depth(*node));
        let separator = separators.get_or_insert_with((guess, room, candidates), || {
            let rivals =
                candidates.iter().filter(|&&state| state != guess).map(|&state| basis.node(state));
            let best = |stride, fatal| {
                let rivals = rivals.clone().step_by(stride).collect_vec();
                best_separator(tree, basis.node(guess), rivals, room, fatal)
            };
            // What splits a sample mostly splits the rest. With a trap, few continuations split any.
            let quick = match (basis.fatal_reply(), candidates.len() / SAMPLED_RIVALS) {
                (Some(fatal), _) => best(1, Some(fatal)),
                (None, stride @ 2..) => best(stride, None),
                (None, _) => None,
            };
            quick.or_else(|| best(1, None))
        });
        questions.extend(
            separator.as_ref().map(|separator| [&tree.word(*node), &separator[..]].concat()),
        );
    }
    executor.ask(questions)?;
    for id in ids {
        if !basis.narrow(id, &executor.tree) {
            basis.give_up(id);
        }
    }
    Ok(true)
}

/// Where settled transitions with a given action and reply go. Others mostly go there too.
struct UsualTargets(Vec<Vec<UsualTarget>>);

/// A reply and a target that `count` settled transitions of one action have.
struct UsualTarget {
    label: Label,
    /// `None` is "stays where it was".
    target: Option<StateId>,
    count: usize,
}

impl UsualTargets {
    fn new(basis: &Basis, tree: &Tree, actions: usize) -> Self {
        let mut all: Vec<Vec<UsualTarget>> = (0..actions).map(|_| Vec::new()).collect_vec();
        for (id, Frontier { node, candidates, .. }) in basis.frontier() {
            if let [target] = candidates[..] {
                let ((state, symbol), label) = (basis.origin(id), tree.label(*node));
                let (usual, target) =
                    (&mut all[symbol.index()], (target != state).then_some(target));
                match usual.iter_mut().find(|it| it.target == target && it.label == label) {
                    Some(it) => it.count += 1,
                    None => usual.push(UsualTarget { label, target, count: 1 }),
                }
            }
        }
        for usual in &mut all {
            usual.order_by_key(|it| (Reverse(it.count), it.target.is_some()));
        }
        Self(all)
    }

    /// `candidates` are in order. With no usual target to go by, it stays, or goes to the newest state.
    fn likeliest(
        &self,
        (state, symbol): (StateId, Symbol),
        label: Label,
        candidates: &[StateId],
    ) -> StateId {
        let usual = self.0[symbol.index()].iter().filter(|it| it.label == label);
        let mut targets = usual.map(|it| it.target.unwrap_or(state)).chain([state]);
        let likeliest = targets.find(|target| candidates.binary_search(target).is_ok());
        likeliest.or(candidates.last().copied()).unwrap_or(state)
    }
}

/// The observed continuation of `guess`, of at most `room` steps, that rules out most `rivals`.
/// Whatever the system answers to it, the guess or some rival is then ruled out. Nothing is sought
/// after the reply `fatal`.
fn best_separator(
    tree: &Tree,
    guess: NodeId,
    rivals: Vec<NodeId>,
    room: usize,
    fatal: Option<Label>,
) -> Option<Word> {
    const SEARCH_AFTER_FIRST_FIND: usize = 300;
    // A whole-sequence verdict shows only the difference at its very end.
    let shows_each_step = tree.form().answers_prefixes();
    let everyone = rivals.len();
    let (mut best, mut most) = (None, 0);
    let mut effort = 0;
    // Each node in the queue has a stretch of `followers`: the rivals' nodes after the same steps.
    let (mut followers, mut cursors) = (rivals, Vec::new());
    let mut queue = VecDeque::from([(guess, 0..everyone, 0)]);
    'search: while let Some((node, rivals, already)) = queue.pop_front() {
        if tree.depth(node) - tree.depth(guess) >= room {
            break;
        }
        // Children are in order, so each rival's are passed over once.
        cursors.clear();
        cursors.extend(followers[rivals].iter().filter_map(|&rival| tree.cursor(rival)));
        for child in tree.children(node) {
            if cursors.is_empty() {
                break;
            }
            let (symbol, label) = (tree.symbol(child), tree.label(child));
            let (start, mut ruled_out) = (followers.len(), already);
            let goes_on = Some(label) != fatal;
            for cursor in &mut cursors {
                let Some(next) = tree.advance(cursor, symbol) else { continue };
                let differs = tree.label(next).contradicts(label);
                ruled_out += usize::from(differs);
                if goes_on && !(differs && shows_each_step) {
                    followers.push(next);
                }
            }
            if ruled_out > most {
                (best, most) = (Some(child), ruled_out);
            }
            effort += usize::from(best.is_some());
            if most == everyone || effort > SEARCH_AFTER_FIRST_FIND {
                break 'search;
            }
            let carried = if shows_each_step { ruled_out } else { 0 };
            if goes_on && carried + followers.len() - start > most {
                queue.push_back((child, start..followers.len(), carried));
            } else {
                followers.truncate(start);
            }
        }
    }
    best.map(|node| tree.word(node).split_off(tree.depth(guess)))
}
