//! What has been seen, as classes of step, and the shortest way to each.
//!
//! A step is in several classes, one or more of each sort. Counts and sizes are known only by
//! their order of magnitude, and each sort gets an equal share of the walks, so a counter that
//! keeps growing can't starve the rest.

use crate::exec::Executor;
use crate::model::{Case, Kinds, Label, Machine, NodeId, StateId, Symbol, Word};
use crate::order::Order;
use crate::random::Random;
use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

/// Only a new reply is worth a longer way than this.
const LONGEST_WAY: usize = 128;
/// More successes of a kind than this are all one class.
const MOST_COUNTED: i32 = 64;
/// A reply class is rare if its action gives it less than once in this many times.
const RARE: usize = 6;

#[derive(Clone, Copy, PartialEq)]
enum Sort {
    /// A kind and a reply class.
    Reply,
    /// Those, in a state of the control model.
    State,
    /// Those, after the latest rare success.
    Context,
    /// A kind, and how often it has succeeded.
    Count,
    /// A field of the view, and its size.
    View,
}

const SORTS: usize = Sort::View as usize + 1;

#[derive(Clone)]
pub struct Atlas {
    kinds: Rc<Kinds>,
    control_model: Rc<Machine>,
    /// By action, the reply classes that it often gives. Any other success is rare.
    common: Rc<[Vec<Label>]>,
    /// For each class, its place among the ways of its sort, if it has one.
    seen: HashMap<u64, Option<usize>>,
    ways: [Vec<Word>; SORTS],
    /// Ways to what may be a door to more, and so should be followed by every action.
    leads: Vec<Word>,
    /// Classes of the sort `Reply`.
    replies: usize,
}

struct Sighting {
    sort: Sort,
    class: u64,
    /// The steps that lead to it and leave the system usable.
    steps: usize,
    is_lead: bool,
}

impl Atlas {
    pub fn new(kinds: Rc<Kinds>, control_model: Rc<Machine>, common: Rc<[Vec<Label>]>) -> Self {
        let (seen, ways, leads) = Default::default();
        Self { kinds, control_model, common, seen, ways, leads, replies: 0 }
    }

    fn classify(&self, case: &Case, sight: &mut dyn FnMut(Sighting)) {
        let (mut state, mut context) = (StateId::START, u64::MAX);
        let mut successes = vec![0; self.kinds.count()];
        for (step, (&symbol, &reply_class)) in case.word.iter().zip(&case.answer).enumerate() {
            let (kind, steps) = (self.kinds.of(symbol), step + usize::from(!reply_class.ends()));
            let reply = u64::from(kind.0) << 32 | u64::from(reply_class.0);
            let is_telling =
                reply_class.is_ok() && !self.common[symbol.index()].contains(&reply_class);
            let mut note = |sort: Sort, what: u64, when: u64, is_lead: bool| {
                let class = mix(mix(sort as u64, what), when);
                sight(Sighting { sort, class, steps, is_lead: is_lead && !reply_class.ends() });
            };
            note(Sort::Reply, reply, 0, true);
            note(Sort::State, reply, state.0.into(), false);
            note(Sort::Context, reply, context, is_telling);
            if reply_class.is_ok() && successes[kind.index()] < MOST_COUNTED {
                successes[kind.index()] += 1;
                if (successes[kind.index()] as u32).is_power_of_two() {
                    note(Sort::Count, kind.0.into(), magnitude(successes[kind.index()]), false);
                }
            }
            if let Some(view) = case.view(step + 1) {
                let before = case.view(step);
                for &(field, number) in &view.numbers {
                    if before.is_none_or(|before| before.number(field) != number) {
                        note(Sort::View, field.0, magnitude(number), false);
                    }
                }
            }
            state = self.control_model.follow(state, symbol, reply_class);
            context = if is_telling { reply } else { context };
        }
    }

    pub fn is_novel(&self, case: &Case) -> bool {
        let mut is_novel = false;
        self.classify(case, &mut |sighting| is_novel |= !self.seen.contains_key(&sighting.class));
        is_novel
    }

    /// Says whether `case` showed anything new.
    pub fn add(&mut self, case: &Case) -> bool {
        let (mut sightings, known) = (Vec::new(), self.seen.len());
        self.classify(case, &mut |sighting| sightings.push(sighting));
        for Sighting { sort, class, steps, is_lead } in sightings {
            let (ways, way) = (&mut self.ways[sort as usize], &case.word[..steps]);
            let is_near = sort == Sort::Reply || steps <= LONGEST_WAY;
            let entry = self.seen.entry(class);
            self.replies += usize::from(sort == Sort::Reply && matches!(entry, Entry::Vacant(_)));
            match entry.or_default() {
                Some(at) if steps < ways[*at].len() => ways[*at] = way.to_vec(),
                place @ None if is_near => {
                    *place = Some(ways.len());
                    ways.push(way.to_vec());
                    self.leads.extend(is_lead.then(|| way.to_vec()));
                }
                _ => {}
            }
        }
        self.seen.len() > known
    }

    /// Takes `way` for a lead, and for a place to start walks from.
    pub fn add_lead(&mut self, way: Word) {
        self.ways[Sort::State as usize].push(way.clone());
        self.leads.push(way);
    }

    pub fn take_leads(&mut self) -> Vec<Word> {
        let mut leads = std::mem::take(&mut self.leads);
        leads.order();
        leads.dedup();
        leads
    }

    pub fn has_leads(&self) -> bool {
        !self.leads.is_empty()
    }

    /// How many different replies the kinds have given.
    pub fn replies(&self) -> usize {
        self.replies
    }

    /// The shortest way to each reply of each kind.
    pub fn ways_to_replies(&self) -> &[Word] {
        &self.ways[Sort::Reply as usize]
    }

    pub fn places(&self) -> impl Iterator<Item = &Word> {
        self.ways.iter().flatten()
    }

    pub fn place(&self, random: &mut Random) -> Word {
        let sorts: Vec<&Vec<Word>> = self.ways.iter().filter(|ways| !ways.is_empty()).collect();
        random.pick(&sorts).and_then(|ways| random.pick(ways)).cloned().unwrap_or_default()
    }
}

fn mix(hash: u64, part: u64) -> u64 {
    let hash = (hash.rotate_left(29) ^ part).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    hash ^ hash >> 32
}

/// 0, 1, 2 to 3, 4 to 7 and so on, with a sign.
fn magnitude(number: i32) -> u64 {
    u64::from(2 * (u32::BITS - number.unsigned_abs().leading_zeros())) + u64::from(number < 0)
}

/// By action, the reply classes that are not rare in the executions so far.
pub fn common_replies(executor: &mut Executor) -> Rc<[Vec<Label>]> {
    let mut counts = vec![BTreeMap::<Label, usize>::new(); executor.action_count()];
    let Executor { tree, reply_classes, vocabulary, .. } = executor;
    for node in NodeId::all(tree.node_count()).skip(1).filter(|&node| tree.label(node).is_known()) {
        let reply_class = reply_classes.of(vocabulary, tree.symbol(node), tree.label(node));
        *counts[tree.symbol(node).index()].entry(reply_class).or_default() += 1;
    }
    let common = |counts: BTreeMap<Label, usize>| {
        let all: usize = counts.values().sum();
        counts
            .into_iter()
            .filter(|&(_, count)| RARE * count >= all)
            .map(|(reply_class, _)| reply_class)
            .collect()
    };
    counts.into_iter().map(common).collect()
}

/// By kind: it failed more often than not, among these steps.
pub fn picky_kinds(kinds: &Kinds, steps: impl Iterator<Item = (Symbol, Label)>) -> Vec<bool> {
    let mut balance = vec![0i64; kinds.count()];
    for (symbol, label) in steps.filter(|(_, label)| label.is_known()) {
        balance[kinds.of(symbol).index()] += if label.is_ok() { 1 } else { -1 };
    }
    balance.into_iter().map(|balance| balance < 0).collect()
}
