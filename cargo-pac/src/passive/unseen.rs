//! Scores a test file that is no independent sample: each different trace once, and by a model
//! that was learned without the training trace that it may be a copy of.

use super::training::{Training, is_right};
use crate::formats::traces::Sample;
use anyhow::Result;
use pac_engine::holdout::Confusion;
use pac_engine::model::Case;

/// Each costs a run of the learner.
const FOLDS: usize = 10;
/// Sorted traces are dealt to the folds in this many runs, so that near copies share a fold.
const RUNS: usize = 100;

pub fn count(trained: Training, different: &[&Case]) -> Result<Confusion> {
    let Training { sample, machine, vocabulary, learn } = trained;
    let (form, training) = (machine.form(), longest_traces(sample));
    let fold_of = |place: usize| place * RUNS.min(training.len()) / training.len() % FOLDS;
    let (mut fresh, mut shared) = (Vec::new(), vec![Vec::new(); FOLDS]);
    let mut is_source = vec![false; training.len()];
    for &case in different {
        let Some(answer) = sample.tree.answer(&case.word) else {
            fresh.push(case);
            continue;
        };
        let word = form.answered(&case.word, answer.len());
        let first = training.partition_point(|trace| trace.word[..] < *word);
        let answers = |trace: &Case| form.answers_prefixes() && trace.word.starts_with(word);
        let last = first + training[first + 1..].partition_point(answers);
        is_source[first..=last].fill(true);
        shared[fold_of(first)].push(case);
    }

    let mut counts = vec![Confusion::count(fresh, |case| is_right(machine, case))];
    for (fold, cases) in shared.into_iter().enumerate().filter(|(_, cases)| !cases.is_empty()) {
        let kept = (0..training.len()).filter(|&place| !is_source[place] || fold_of(place) != fold);
        let rest = Sample::of(form, kept.map(|place| (&training[place], 1)), vocabulary)?;
        let blind = (rest.traces() > 0).then(|| learn(&rest));
        counts.push(Confusion::count(cases, |case| {
            is_right(machine, case) && blind.as_ref().is_some_and(|blind| is_right(blind, case))
        }));
    }
    Ok(counts.into_iter().sum())
}

/// The different training traces, sorted, less those that another one answers.
fn longest_traces(sample: &Sample) -> Vec<Case> {
    let mut traces: Vec<Case> = sample.cases().map(|(case, _)| case).collect();
    traces.sort_by(|a, b| b.word.cmp(&a.word));
    if sample.tree.form().answers_prefixes() {
        traces.dedup_by(|shorter, longer| longer.word.starts_with(&shorter.word));
    }
    traces.reverse();
    traces
}
