//! The features of a walk's replies, which define what the approximate claim calls *new*.
//!
//! Counts and sizes are known only by their order of magnitude, so the features run out even where
//! the states do not.

use super::store::{Corpus, Group, Interest, Sighting};
use crate::collections::{CollectVec, SortedMap};
use crate::exec::Executor;
use crate::model::{Case, Kinds, Label, Machine, StateId};
use std::rc::Rc;
use std::sync::Arc;

/// Only a new reply is worth keeping a longer sequence than this.
const LONGEST_KEPT: usize = 128;
/// More successes of a kind than this are all one feature.
const MOST_COUNTED: i32 = 64;
/// A reply class is rare if its action gives it less than once in this many times.
const RARE: usize = 6;

/// Finds the features of each step of a walk, whose labels must be reply classes.
#[derive(Clone)]
pub struct ReplyFeatures {
    pub kinds: Arc<Kinds>,
    pub control_model: Rc<Machine>,
    /// By action, the reply classes that it often gives. Any other success is rare.
    pub common: Rc<[Vec<Label>]>,
}

impl ReplyFeatures {
    /// Whether `case` has a feature that `corpus` lacks.
    pub fn is_novel(&self, corpus: &Corpus, case: &Case) -> bool {
        let mut is_novel = false;
        self.visit(case, &mut |sighting| is_novel |= !corpus.has_seen(&sighting));
        is_novel
    }

    /// Adds the features of `case` to `corpus`, and says whether any was new.
    pub fn add(&self, corpus: &mut Corpus, case: &Case) -> bool {
        let (word, mut is_novel) = (Rc::from(&case.word[..]), false);
        self.visit(case, &mut |sighting| is_novel |= corpus.add(&word, sighting));
        is_novel
    }

    fn visit(&self, case: &Case, sight: &mut dyn FnMut(Sighting)) {
        let (mut state, mut context) = (StateId::START, u64::MAX);
        let mut successes = vec![0; self.kinds.count()];
        for (step, (&symbol, &class)) in case.word.iter().zip(&case.answer).enumerate() {
            // A step that ends the sequence is not kept, since nothing could follow it.
            let (kind, steps) = (self.kinds.of(symbol), step + usize::from(!class.ends()));
            let reply = u64::from(kind.0) << 32 | u64::from(class.0);
            let is_rare = class.is_ok() && !self.common[symbol.index()].contains(&class);
            let mut note = |group: Group, what: u64, when: u64, is_lead: bool| {
                let interest = if group != Group::Reply && steps > LONGEST_KEPT {
                    Interest::None
                } else if is_lead && !class.ends() {
                    Interest::Lead
                } else {
                    Interest::Start
                };
                sight(Sighting { group, feature: mix(mix(0, what), when), steps, interest });
            };
            note(Group::Reply, reply, 0, true);
            note(Group::State, reply, state.0.into(), false);
            note(Group::Context, reply, context, is_rare);
            if class.is_ok() && successes[kind.index()] < MOST_COUNTED {
                successes[kind.index()] += 1;
                if (successes[kind.index()] as u32).is_power_of_two() {
                    note(Group::Count, kind.0.into(), magnitude(successes[kind.index()]), false);
                }
            }
            if let Some(view) = case.view(step + 1) {
                let before = case.view(step);
                for &(field, number) in &view.numbers {
                    if before.is_none_or(|before| before.number(field) != number) {
                        note(Group::Magnitude, field.0, magnitude(number), false);
                    }
                }
            }
            state = self.control_model.follow(state, symbol, class);
            context = if is_rare { reply } else { context };
        }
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
    let mut counts = vec![SortedMap::<Label, usize>::new(); executor.action_count()];
    let Executor { tree, reply_classes, vocabulary, .. } = executor;
    for node in tree.answered() {
        let reply_class = reply_classes.of(vocabulary, tree.symbol(node), tree.label(node));
        *counts[tree.symbol(node).index()].get_or_default(reply_class) += 1;
    }
    let common = |counts: SortedMap<Label, usize>| {
        let all: usize = counts.values().sum();
        counts
            .into_iter()
            .filter(|&(_, count)| RARE * count >= all)
            .map(|(reply_class, _)| reply_class)
            .collect_vec()
    };
    counts.into_iter().map(common).collect()
}
