//! The sequences that a snapshot vouches for.
//!
//! This recipe, with the ties that `Paths` and `Separators` break, is part of the file format: the
//! file says that these sequences were seen, and does not list them. Changing it takes a new format version.

use super::Automaton;
use crate::collections::{CollectVec, SortedSet};
use crate::model::{Form, Paths, Separators, StateId, Symbol, Word};
use crate::text::stable_hash;

const FEW_REPEATS: usize = 6;

/// The sequences that were executed before an automaton was written, and are executed again to
/// compare with it. Each list is sorted.
pub(super) struct Checks {
    /// Each transition, then each sequence that tells its target from another state. Together they
    /// expose any change that adds no state.
    pub core: Vec<Word>,
    /// Pairs of actions and repeated loops, which expose the commonest added states.
    pub wider: Vec<Word>,
}

/// Whether a wider check repeats a loop. A run may repeat its own loops less often than a file did.
pub(super) fn is_loop(check: &[Symbol]) -> bool {
    check.chunk_by(|a, b| a == b).any(|run| run.len() >= FEW_REPEATS)
}

impl Checks {
    /// Whether the answer to `word` was seen, and not only inferred.
    pub fn cover(&self, word: &[Symbol], form: Form) -> bool {
        [&self.core, &self.wider].into_iter().any(|checks| {
            let next = checks.get(checks.partition_point(|check| &check[..] < word));
            next.is_some_and(|check| form.covers(check, word))
        })
    }
}

impl Automaton {
    pub(super) fn checks(&self) -> Checks {
        let machine = &self.model.machine;
        let (paths, separators) = (Paths::new(machine, StateId::START), Separators::new(machine));
        let identifiers: Vec<Vec<Word>> =
            machine.states().map(|state| separators.identifiers(state)).collect_vec();
        let (mut core, mut wider) = (Vec::new(), Vec::new());
        core.extend(identifiers[0].iter().cloned().chain([Word::new()]));
        for state in machine.states() {
            let access = paths.to(state).unwrap_or_default();
            let exits: Vec<Word> = machine
                .symbols()
                .filter(|&s| machine.step(state, s).target != state)
                .map(|s| vec![s])
                .collect_vec();
            for symbol in machine.symbols() {
                let (step, target) =
                    ([&access, &[symbol][..]].concat(), machine.step(state, symbol).target);
                if let Some(identifiers) = identifiers.get(target.index()) {
                    core.extend(
                        identifiers.iter().map(|identifier| [&step[..], identifier].concat()),
                    );
                    let seconds = machine.symbols().filter(|_| self.repeats.is_some());
                    wider.extend(seconds.map(|second| [&step, &[second][..]].concat()));
                }
                let repeats = self.repeats.filter(|_| target == state);
                for times in repeats.into_iter().flat_map(|many| [FEW_REPEATS, many]) {
                    let looped = [access.clone(), vec![symbol; times]].concat();
                    wider.extend(
                        exits
                            .iter()
                            .map(|exit| [&looped[..], exit].concat())
                            .chain([looped.clone()]),
                    );
                }
                core.push(step);
            }
        }
        let usable = |words: Vec<Word>| {
            words.into_iter().filter_map(|word| self.vouched(word)).collect::<SortedSet<_>>()
        };
        let core = usable(core);
        Checks {
            wider: usable(wider).difference(&core).cloned().collect_vec(),
            core: core.into_iter().collect_vec(),
        }
    }

    /// As much of `word` as the model speaks of and `depth` allows.
    fn vouched(&self, mut word: Word) -> Option<Word> {
        let (machine, depth) = (&self.model.machine, self.depth.unwrap_or(usize::MAX));
        if machine.form().labels_states() {
            return (word.len() <= depth
                && machine.verdict(machine.run(StateId::START, &word)).is_known())
            .then_some(word);
        }
        word.truncate(
            machine.predict(&word).iter().take_while(|label| label.is_known()).count().min(depth),
        );
        Some(word)
    }

    /// Covers every check and its answers. A file before version 3 has it in its `checks` line.
    pub(in crate::snapshot) fn fingerprint(&self) -> u64 {
        let Checks { core, wider } = self.checks();
        let names = [self.model.vocabulary.actions(), self.model.vocabulary.outputs()].concat();
        let mix = |hash: u64, number: u32| {
            (hash ^ u64::from(number)).wrapping_mul(0x100_0000_01b3).rotate_left(23)
        };
        core.iter().chain(&wider).fold(stable_hash(&names.join("\0")), |hash, word| {
            let numbers = word.iter().map(|symbol| symbol.0).chain([u32::MAX]);
            numbers
                .chain(self.model.machine.predict(word).iter().map(|label| label.0))
                .fold(hash, mix)
        })
    }
}
