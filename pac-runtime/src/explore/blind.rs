//! The samplers that never look at the model. They reach only what random sequences reach.

use crate::Sampler;
use crate::model::{Symbol, Word};
use crate::options::Options;
use crate::random::Random;
use std::collections::HashSet;

/// The paper's longest sequence.
const DEFAULT_MAX_LEN: usize = 13;

/// The training set and the hold-out, each half of the budget. `scenarios` are part of the first.
pub fn two_sets(
    options: &Options,
    actions: usize,
    scenarios: Vec<Word>,
    random: &mut Random,
) -> (Vec<Word>, Vec<Word>) {
    let max_len = options.max_len.unwrap_or(DEFAULT_MAX_LEN);
    let wanted = options.execution_limit().saturating_sub(scenarios.len());
    let mut drawn = match options.sampler {
        Sampler::Paper => unique(wanted, actions, max_len, &scenarios, random),
        _ => (0..wanted).map(|_| word(random.between(1, max_len), actions, random)).collect(),
    };
    let held_out = ((drawn.len() + scenarios.len()) / 2).min(drawn.len());
    let hold_out = drawn.split_off(drawn.len() - held_out);
    ([scenarios, drawn].concat(), hold_out)
}

fn word(length: usize, actions: usize, random: &mut Random) -> Word {
    (0..length).map(|_| Symbol::new(random.below(actions))).collect()
}

/// `wanted` different words that are not `taken`, in random order; or all that there are.
fn unique(
    wanted: usize,
    actions: usize,
    max_len: usize,
    taken: &[Word],
    random: &mut Random,
) -> Vec<Word> {
    let mut seen: HashSet<Word> = taken.iter().cloned().collect();
    let unused = |length: usize| {
        actions.saturating_pow(length as u32)
            - seen.iter().filter(|word| word.len() == length).count()
    };
    let mut lengths: Vec<(usize, usize)> = (1..=max_len)
        .map(|length| (length, unused(length)))
        .filter(|&(_, left)| left > 0)
        .collect();
    let mut words = Vec::new();
    while words.len() < wanted && !lengths.is_empty() {
        let place = random.below(lengths.len());
        let candidate = word(lengths[place].0, actions, random);
        if seen.insert(candidate.clone()) {
            words.push(candidate);
            lengths[place].1 -= 1;
            if lengths[place].1 == 0 {
                lengths.remove(place);
            }
        }
    }
    // Short words run out early, so without this they would all be in the training set.
    random.shuffle(&mut words);
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn paper(actions: usize, max_len: Option<usize>) -> (Vec<Word>, Vec<Word>) {
        let options = Options { sampler: Sampler::Paper, max_len, ..Options::default() };
        two_sets(&options, actions, vec![vec![Symbol(0)]], &mut Random::new(1))
    }

    #[test]
    fn the_papers_sets_are_unique_disjoint_and_of_its_size() {
        let (a, b) = paper(18, None);
        assert_eq!((a.len(), b.len(), &a[0]), (42_410, 42_410, &vec![Symbol(0)]));
        assert_eq!(a.iter().chain(&b).collect::<HashSet<_>>().len(), 84_820);
        assert_eq!(a.iter().chain(&b).map(Vec::len).max(), Some(13));
    }

    #[test]
    fn a_small_alphabet_is_split_whole() {
        let (a, b) = paper(2, Some(3));
        assert_eq!((a.len(), b.len()), (7, 7));
    }
}
