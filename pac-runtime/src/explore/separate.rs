//! Asks the system to tell states apart before the learner may merge them. Evidence alone merges
//! states that differ only deep down, and one wrong merge breeds false states.

use super::basis::{Basis, Edge, EdgeId, Frontier};
use super::counterexample;
use crate::lab::{Halt, Lab};
use crate::model::{Form, Label, NodeId, StateId, Symbol, Tree, Word};
use std::collections::{HashMap, VecDeque};

/// Grows the basis until each of its transitions has one target, and the machine that they make
/// agrees with the whole tree. Returns false if `max_len` stopped it short of that.
pub(super) fn separate(lab: &mut Lab, basis: &mut Basis) -> Result<bool, Halt> {
    lab.ask(vec![Word::new()])?;
    loop {
        identify(lab, basis)?;
        let hypothesis = basis.hypothesis(&lab.tree);
        let Some(conflict) = counterexample::shortest(&lab.tree, &hypothesis) else {
            return Ok(basis.frontier().all(|(_, frontier)| frontier.candidates.len() == 1));
        };
        if !counterexample::blame(lab, basis, &hypothesis, conflict)? {
            return Ok(false);
        }
    }
}

fn identify(lab: &mut Lab, basis: &mut Basis) -> Result<(), Halt> {
    loop {
        // One more than the limit may be the rejecting sink, which is not counted.
        if basis.size() > lab.options.state_limit() + 1 {
            return Err(Halt::TooManyStates);
        }
        if basis.promote(&lab.tree) {
            continue;
        }
        let unseen = basis.edges().filter(|(_, edge)| matches!(edge, Edge::Unseen));
        let extensions: Vec<Word> = unseen.map(|(id, _)| word_of(basis, &lab.tree, id)).collect();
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

fn word_of(basis: &Basis, tree: &Tree, id: EdgeId) -> Word {
    let (state, symbol) = basis.origin(id);
    let mut word = tree.word(basis.node(state));
    word.push(symbol);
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
