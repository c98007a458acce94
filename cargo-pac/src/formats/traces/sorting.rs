//! Puts a large file's traces in order before they reach the tree.
//!
//! Each subtree then lies together in memory. In the file's own order, building and merging a tree
//! that has outgrown the cache would miss it at every step.

use super::sample::{Record, Rejection, Sample};
use pac_engine::model::{Form, Label, Symbol, Vocabulary};
use std::ops::Range;

/// A tree of this size still fits the cache.
const SMALL_TREE: usize = 1 << 16;
/// At 16 bytes each.
const MOST_HELD_STEPS: usize = 1 << 25;

/// Builds a [`Sample`]. It holds a large file's traces back, and adds them in sorted order.
#[derive(Default)]
pub(super) struct SampleBuilder {
    sample: Sample,
    /// These three have an entry for each step.
    symbols: Vec<Symbol>,
    labels: Vec<Label>,
    lines: Vec<usize>,
    /// Each trace's first actions, packed for sorting, and its steps.
    traces: Vec<(u128, Range<usize>)>,
}

impl SampleBuilder {
    pub fn add(&mut self, record: &Record, vocabulary: &Vocabulary) -> Result<(), Rejection> {
        let Record { form, word, labels, lines } = *record;
        let is_small = self.sample.tree.node_count() < SMALL_TREE;
        if is_small || !form.answers_prefixes() || word.is_empty() || word.len() != labels.len() {
            return self.sample.add(record, vocabulary);
        }
        let steps = self.symbols.len()..self.symbols.len() + word.len();
        self.symbols.extend(word);
        self.labels.extend(labels);
        self.lines.extend((0..word.len()).map(|step| lines.get(step).unwrap_or(&lines[0])));
        let symbol = |step| u128::from(word.get(step).map_or(0, |symbol: &Symbol| symbol.0));
        self.traces.push(((0..8).fold(0, |key, step| key << 16 | symbol(step)), steps));
        if self.symbols.len() < MOST_HELD_STEPS { Ok(()) } else { self.flush(vocabulary) }
    }

    /// Adds the traces that are still held back, and leaves the builder empty.
    pub fn finish(&mut self, vocabulary: &Vocabulary) -> Result<Sample, Rejection> {
        self.flush(vocabulary)?;
        Ok(std::mem::take(&mut self.sample))
    }

    fn flush(&mut self, vocabulary: &Vocabulary) -> Result<(), Rejection> {
        let Self { sample, symbols, labels, lines, mut traces } = std::mem::take(self);
        self.sample = sample;
        traces.sort_unstable_by_key(|(key, steps)| (*key, steps.start));
        traces.into_iter().try_for_each(|(_, steps)| {
            let (word, labels) = (&symbols[steps.clone()], &labels[steps.clone()]);
            self.sample
                .add(&Record { form: Form::Steps, word, labels, lines: &lines[steps] }, vocabulary)
        })
    }
}
