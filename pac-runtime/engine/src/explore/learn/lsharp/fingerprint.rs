//! In a large machine, every transition is followed by the same two walks. The replies tell most
//! nodes apart by one comparison, where the tree takes a search for each node and each state.

use crate::model::{NodeId, Symbol, Tree, Word};
use crate::random::Random;
use std::hash::{DefaultHasher, Hash, Hasher};

const STEPS: usize = 16;

pub struct Marker {
    /// They start differently. One alone would confuse the many states that its first step joins.
    walks: [Word; 2],
}

/// A hash of the replies to the marker's walks. Nodes with different marks are apart.
#[derive(Clone, Copy)]
pub struct Mark(u32);

impl Marker {
    pub fn new(actions: usize) -> Self {
        let mut random = Random::new(0);
        let walk = |first: usize| {
            let rest = (1..STEPS).map(|_| random.below(actions));
            [first].into_iter().chain(rest).map(Symbol::new).collect()
        };
        Self { walks: [0, actions - 1].map(walk) }
    }

    /// What to run, for the node that `way` reaches to have a mark.
    pub fn words(&self, way: &[Symbol]) -> [Word; 2] {
        self.walks.each_ref().map(|walk| [way, walk].concat())
    }

    /// `None` if the walks have not been run from there.
    pub fn mark(&self, tree: &Tree, from: NodeId) -> Option<Mark> {
        let mut hasher = DefaultHasher::new();
        for walk in &self.walks {
            let mut node = from;
            for &symbol in walk {
                node = tree.child(node, symbol).filter(|&it| tree.label(it).is_known())?;
                tree.label(node).hash(&mut hasher);
                if tree.label(node).ends() {
                    break;
                }
            }
        }
        Some(Mark(hasher.finish() as u32))
    }
}

#[inline(always)]
pub fn differ(left: Option<Mark>, right: Option<Mark>) -> bool {
    matches!((left, right), (Some(left), Some(right)) if left.0 != right.0)
}
