//! Asks the system to tell states apart before the learner may merge them. Evidence alone merges
//! states that differ only deep down, and one wrong merge breeds false states.

use super::basis::{Basis, Edge, EdgeId, Frontier};
use super::counterexample;
use crate::Learner;
use crate::lab::{Halt, Lab};
use crate::model::{Form, Label, Machine, NodeId, StateId, Symbol, Tree, Word};
use std::collections::{HashMap, VecDeque};

/// Grows the basis until each of its transitions has one target, and the machine that they make
/// agrees with the whole tree. Returns false if `max_len` stopped it short of that.
pub(super) fn separate(
    lab: &mut Lab,
    basis: &mut Basis,
    previous: Option<&Machine>,
) -> Result<bool, Halt> {
    let mut previous = previous.cloned();
    lab.ask(vec![Word::new()])?;
    loop {
        identify(lab, basis, previous.as_ref())?;
        let hypothesis = basis.hypothesis(&lab.tree);
        let Some(conflict) = counterexample::shortest(&lab.tree, &hypothesis) else {
            return Ok(basis.frontier().all(|(_, frontier)| frontier.candidates.len() == 1));
        };
        if !counterexample::blame(lab, basis, &hypothesis, conflict)? {
            return Ok(false);
        }
        previous = Some(hypothesis);
    }
}

fn identify(lab: &mut Lab, basis: &mut Basis, previous: Option<&Machine>) -> Result<(), Halt> {
    loop {
        // One more than the limit may be the rejecting sink, which is not counted.
        if basis.size() > lab.options.state_limit() + 1 {
            return Err(Halt::TooManyStates);
        }
        if basis.promote(&lab.tree) {
            continue;
        }
        let unseen = basis.edges().filter(|(_, edge)| matches!(edge, Edge::Unseen));
        let extensions: Vec<Word> =
            unseen.map(|(id, _)| extension(lab, basis, id, previous)).collect();
        let asked = lab.ask(extensions);
        basis.extend(&lab.tree);
        asked?;
        if basis.frontier().any(|(_, frontier)| frontier.candidates.is_empty()) {
            continue;
        }
        if !narrow(lab, basis)? {
            return Ok(());
        }
    }
}

/// A transition's first execution. The active learner goes on to check its guess at the target,
/// from the model before, which mostly saves a second execution.
fn extension(lab: &Lab, basis: &Basis, id: EdgeId, previous: Option<&Machine>) -> Word {
    let (tree, (state, symbol)) = (&lab.tree, basis.origin(id));
    let mut word = tree.word(basis.node(state));
    let is_worthwhile = lab.options.learner == Learner::Active && lab.form() == Form::Steps;
    let guess = previous.filter(|_| is_worthwhile).map(|machine| {
        let twin = machine.run(StateId::START, &word);
        Some(machine.step(twin, symbol).target)
            .filter(|&target| target != twin && target.index() < basis.size())
            .unwrap_or(state)
    });
    word.push(symbol);
    if let Some(guess) = guess.filter(|_| tree.answer(&word).is_none()) {
        let rivals = StateId::all(basis.size())
            .filter(|&other| other != guess)
            .map(|other| basis.node(other));
        word.extend(
            best_separator(
                tree,
                basis.node(guess),
                rivals.collect(),
                lab.max_len().saturating_sub(word.len()),
            )
            .unwrap_or_default(),
        );
    }
    word
}

/// One question for each transition that has several candidates. False if there is none.
fn narrow(lab: &mut Lab, basis: &mut Basis) -> Result<bool, Halt> {
    let open = |basis: &Basis| -> Vec<EdgeId> {
        let is_open = |frontier: &Frontier| frontier.candidates.len() > 1 && !frontier.out_of_room;
        basis.frontier().filter(|(_, frontier)| is_open(frontier)).map(|(id, _)| id).collect()
    };
    let ids = open(basis);
    if ids.is_empty() {
        return Ok(false);
    }
    let tree = &lab.tree;
    let habits = Habits::new(basis, tree);
    let mut separators: HashMap<(StateId, &[StateId], usize), Option<Word>> = HashMap::new();
    let mut questions = Vec::new();
    for (id, Frontier { node, candidates, .. }) in
        basis.frontier().filter(|(id, _)| ids.contains(id))
    {
        let guess = habits.likeliest(basis.origin(id), tree.label(*node), candidates);
        let room =
            lab.options.max_len.map_or(usize::MAX, |most| most.saturating_sub(tree.depth(*node)));
        let separator = separators.entry((guess, candidates, room)).or_insert_with(|| {
            let rivals =
                candidates.iter().filter(|&&state| state != guess).map(|&state| basis.node(state));
            best_separator(tree, basis.node(guess), rivals.collect(), room)
        });
        questions.extend(
            separator.as_ref().map(|separator| [&tree.word(*node), &separator[..]].concat()),
        );
    }
    lab.ask(questions)?;
    for id in ids {
        if !basis.narrow(id, &lab.tree) {
            basis.give_up(id);
        }
    }
    Ok(true)
}

/// Where settled transitions with a given action and reply go. Others mostly go there too.
struct Habits(HashMap<(Symbol, Label, Option<StateId>), usize>);

impl Habits {
    fn new(basis: &Basis, tree: &Tree) -> Self {
        let mut counts = HashMap::new();
        for (id, Frontier { node, candidates, .. }) in basis.frontier() {
            if let [target] = candidates[..] {
                let (state, symbol) = basis.origin(id);
                // `None` is "stays where it was".
                *counts
                    .entry((symbol, tree.label(*node), (target != state).then_some(target)))
                    .or_default() += 1;
            }
        }
        Self(counts)
    }

    fn likeliest(
        &self,
        (state, symbol): (StateId, Symbol),
        label: Label,
        candidates: &[StateId],
    ) -> StateId {
        let votes = |target: &StateId| {
            let elsewhere = (*target != state).then_some(*target);
            (self.0.get(&(symbol, label, elsewhere)).copied().unwrap_or(0), elsewhere.is_none())
        };
        candidates.iter().copied().max_by_key(votes).unwrap_or(state)
    }
}

/// The observed continuation of `guess`, of at most `room` steps, that rules out most `rivals`.
/// Whatever the system answers to it, the guess or some rival is then ruled out.
fn best_separator(tree: &Tree, guess: NodeId, rivals: Vec<NodeId>, room: usize) -> Option<Word> {
    const SEARCH_AFTER_FIRST_FIND: usize = 300;
    let everyone = rivals.len();
    let (mut best, mut most) = (None, 0);
    let mut effort = 0;
    let mut queue = VecDeque::from([(guess, rivals, 0)]);
    'search: while let Some((node, rivals, already)) = queue.pop_front() {
        if tree.depth(node) - tree.depth(guess) >= room {
            break;
        }
        for child in tree.children(node) {
            let mut following: Vec<NodeId> =
                rivals.iter().filter_map(|&r| tree.child(r, tree.symbol(child))).collect();
            let differs = |rival: &NodeId| tree.label(*rival).contradicts(tree.label(child));
            let ruled_out = already + following.iter().filter(|rival| differs(rival)).count();
            if ruled_out > most {
                (best, most) = (Some(child), ruled_out);
            }
            effort += usize::from(best.is_some());
            if most == everyone || effort > SEARCH_AFTER_FIRST_FIND {
                break 'search;
            }
            // A whole-sequence verdict shows only the difference at its very end.
            let carried = if tree.form() == Form::Steps {
                following.retain(|rival| !differs(rival));
                ruled_out
            } else {
                0
            };
            if carried + following.len() > most {
                queue.push_back((child, following, carried));
            }
        }
    }
    best.map(|node| tree.word(node).split_off(tree.depth(guess)))
}
