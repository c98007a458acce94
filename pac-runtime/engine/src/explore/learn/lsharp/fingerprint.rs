//! In a large machine, every transition is followed by the same two walks. The replies tell most
//! nodes apart by one comparison, where the tree takes a search for each node and each state.

use crate::collections::CollectVec;
use crate::model::{NodeId, Symbol, Tree, Word};
use crate::random::Random;
use std::hash::{DefaultHasher, Hash, Hasher};

const STEPS: usize = 16;

/// The two walks that follow each node.
pub struct Fingerprinter {
    /// They start differently. One alone would confuse the many states that its first step joins.
    walks: [Word; 2],
}

/// A hash of the replies to the fingerprinter's walks. Nodes with different fingerprints are apart.
#[derive(Clone, Copy)]
pub struct Fingerprint(u32);

impl Fingerprinter {
    pub fn new(actions: usize) -> Self {
        let mut random = Random::new(0);
        let walk = |first: usize| {
            let rest = (1..STEPS).map(|_| random.below(actions));
            [first].into_iter().chain(rest).map(Symbol::new).collect_vec()
        };
        Self { walks: [0, actions - 1].map(walk) }
    }

    /// What to run, for the node that `way` reaches to have a fingerprint.
    pub fn words(&self, way: &[Symbol]) -> [Word; 2] {
        self.walks.each_ref().map(|walk| [way, walk].concat())
    }

    /// `None` if the walks have not been run from there.
    pub fn fingerprint(&self, tree: &Tree, from: NodeId) -> Option<Fingerprint> {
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
        Some(Fingerprint(hasher.finish() as u32))
    }
}

#[inline(always)]
pub fn differ(left: Option<Fingerprint>, right: Option<Fingerprint>) -> bool {
    matches!((left, right), (Some(left), Some(right)) if left.0 != right.0)
}
