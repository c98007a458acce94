//! The samplers that never look at the model. They reach only what random sequences reach.

use crate::collections::CollectVec;
use crate::exec::{BATCH, Executor, Stop};
use crate::explore::explorer::{Explorer, Proposal};
use crate::explore::findings::{Findings, Sampled};
use crate::holdout::{Distribution, HoldOut, HoldOutPlan, Metric};
use crate::infer::{self, Known};
use crate::model::{Symbol, Word};
use crate::options::{Options, Sampler};
use crate::random::Random;
use std::collections::HashSet;

/// The paper's longest sequence.
const DEFAULT_MAX_LEN: usize = 13;

/// Infers a model from sequences that are all drawn beforehand, under `sampler = uniform` or `paper`.
pub struct PassiveLearner {
    training: Vec<Word>,
    /// It is drawn with the training set, since the paper's two sets are disjoint.
    hold_out: Vec<Word>,
}

/// Sequences that were drawn in advance.
impl Distribution for Vec<Word> {
    fn hold_out(
        &self,
        executor: &mut Executor,
        size: usize,
        _: &mut Random,
    ) -> Result<HoldOut, Stop> {
        HoldOut::execute(executor, self[..size].to_vec())
    }
}

impl PassiveLearner {
    pub fn new(executor: &Executor, scenarios: Vec<Word>, random: &mut Random) -> Self {
        let (training, hold_out) =
            two_sets(executor.options, executor.action_count(), scenarios, random);
        Self { training, hold_out }
    }
}

impl Explorer for PassiveLearner {
    fn explore(&mut self, executor: &mut Executor, _: f64) -> Result<Proposal, Stop> {
        executor.announce("sampling", self.training.len() + self.hold_out.len());
        let train = |batch| executor.execute(batch).and_then(|_| executor.check_outputs());
        let has_too_many_outputs = match self.training.chunks(BATCH).try_for_each(train) {
            Ok(()) | Err(Stop::Budget) => false,
            Err(Stop::TooManyOutputs) => true,
            Err(stop) => return Err(stop),
        };
        let model = infer::edsm(&executor.tree, executor.action_count(), &Known::default());
        let hold_out_plan = (!has_too_many_outputs).then(|| HoldOutPlan {
            predictor: Box::new(model.machine.clone()),
            distribution: Box::new(self.hold_out.clone()),
            size: self.hold_out.len().min(executor.remaining()),
            metric: Metric::given(executor.statistics.any_refused),
        });
        let proven_states = executor.tree.count_apart(&model.nodes);
        let sampled = Sampled { machine: model.machine, proven_states, has_too_many_outputs };
        Ok(Proposal { findings: Findings::Sampled(sampled), hold_out_plan })
    }
}

/// The training set and the hold-out, each half of the budget. `scenarios` are part of the first.
fn two_sets(
    options: &Options,
    actions: usize,
    scenarios: Vec<Word>,
    random: &mut Random,
) -> (Vec<Word>, Vec<Word>) {
    let max_len = options.max_len.unwrap_or(DEFAULT_MAX_LEN);
    let wanted = options.execution_limit().saturating_sub(scenarios.len());
    let mut drawn = match options.sampler {
        Sampler::Paper => unique(wanted, actions, max_len, &scenarios, random),
        _ => (0..wanted).map(|_| word(random.between(1, max_len), actions, random)).collect_vec(),
    };
    let held_out = ((drawn.len() + scenarios.len()) / 2).min(drawn.len());
    let hold_out = drawn.split_off(drawn.len() - held_out);
    ([scenarios, drawn].concat(), hold_out)
}

fn word(length: usize, actions: usize, random: &mut Random) -> Word {
    (0..length).map(|_| Symbol::new(random.below(actions))).collect_vec()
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
        .collect_vec();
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
