//! The predictor of the approximate claim. For each kind of action, decision trees predict the
//! class of the reply from the earlier steps and the latest view. Like `infer`, this never sees the
//! system.
//!
//! Only addition, multiplication and division of floats are used, which every platform rounds
//! alike.

mod counters;
mod deciding;
mod events;
mod feature_row;
mod features;
mod keys;
mod table;
mod times;
mod training_set;
mod trees;
mod viewed;

pub use training_set::{TrainingSet, Walk};

use crate::collections::{CollectVec, Order};
use crate::holdout::{Mistake, Predictor};
use crate::model::{Case, Label};
use crate::parallel;
use crate::random::Random;
use events::Events;
use features::Features;
use training_set::{ClassRows, Row};
use trees::Forest;

/// One kind has at least, and at most, this part of the steps to learn from.
const SHARES_OF_KIND: (usize, usize) = (30, 4);
/// Steps times features over all forests, for each step to learn from. Both grow with the kinds, so with hundreds
/// of those each forest uses only its strongest features, though never fewer than `FEWEST_FEATURES`.
const CELLS_PER_STEP: usize = 2_667;
const FEWEST_FEATURES: usize = 32;
/// A rare reply weighs as much as a common one, but one step of it at most as this many.
const MOST_WEIGHT: f32 = 4.0;
/// A step's features take a pass over all before it. This bounds the passes for one kind and reply class.
const MOST_HISTORY: usize = 300_000;

/// Predicts the class of a step's reply, by a learned guard for each kind of action.
pub struct Guards {
    features: Features,
    /// By kind.
    guards: Vec<Guard>,
}

/// Predicts the replies to one kind of action.
#[derive(Default)]
struct Guard {
    reply_classes: Vec<Label>,
    /// Each tells one reply class from the others.
    forests: Vec<Forest>,
}

/// How many forests it takes to tell so many reply classes apart. Of two classes, only the first
/// needs one.
fn forests_for(reply_classes: usize) -> usize {
    if reply_classes > 2 { reply_classes } else { reply_classes / 2 }
}

impl Guards {
    pub fn learn(training_set: &TrainingSet, random: &mut Random) -> Self {
        let events = Events::new(training_set);
        let rows = rows(training_set, random);
        let counters = counters::learn(training_set, &events, &rows);
        let features = Features::new(training_set, events, counters, &rows);
        let steps = |of_kind: &Vec<ClassRows>| {
            forests_for(of_kind.len()) * of_kind.iter().map(|(_, rows)| rows.len()).sum::<usize>()
        };
        let steps = rows.iter().map(steps).sum::<usize>();
        let most = (CELLS_PER_STEP * training_set.steps / steps.max(1)).max(FEWEST_FEATURES);
        let guards = parallel::map(training_set.cores, rows, |rows| {
            Guard::learn(training_set, &features, &rows, most)
        });
        Self { features, guards }
    }
}

impl Guard {
    /// `by_reply_class` holds the rows of one kind.
    fn learn(
        training_set: &TrainingSet,
        features: &Features,
        by_reply_class: &[ClassRows],
        most_features: usize,
    ) -> Self {
        let reply_classes: Vec<Label> =
            by_reply_class.iter().map(|(reply_class, _)| *reply_class).collect_vec();
        let most = by_reply_class.iter().map(|(_, rows)| rows.len()).max().unwrap_or(0) as f32;
        let mut rows: Vec<(Row, Label, f32)> = Vec::new();
        for (reply_class, own) in by_reply_class {
            let weight = (most / own.len() as f32).min(MOST_WEIGHT);
            rows.extend(own.iter().map(|&row| (row, *reply_class, weight)));
        }
        rows.order_by_key(|&(row, ..)| row);
        let mut values = Vec::new();
        for of_walk in rows.chunk_by(|a, b| a.0.walk == b.0.walk) {
            let steps: Vec<usize> = of_walk.iter().map(|(row, ..)| row.step).collect_vec();
            features.append(&training_set.walks[of_walk[0].0.walk].case, &steps, &mut values);
        }
        let table = table::columns(&values, features.are_categories());
        let weights: Vec<f32> = rows.iter().map(|&(.., weight)| weight).collect_vec();
        let forest = |reply_class: &Label| {
            let is_it: Vec<bool> = rows.iter().map(|(_, own, _)| own == reply_class).collect_vec();
            Forest::grow(&table, &is_it, &weights, most_features)
        };
        Self {
            forests: reply_classes[..forests_for(reply_classes.len())]
                .iter()
                .map(forest)
                .collect_vec(),
            reply_classes,
        }
    }

    fn predict(&self, values: &[i16]) -> Label {
        let votes = self.forests.iter().map(|forest| forest.vote(values)).chain([0.0]);
        let best = self.reply_classes.iter().zip(votes).max_by(|a, b| a.1.total_cmp(&b.1));
        best.map_or(Label::UNKNOWN, |(reply_class, _)| *reply_class)
    }
}

/// Only the last step is scored. The replies to the others are given.
impl Predictor for Guards {
    fn mistake(&self, case: &Case) -> Option<Mistake> {
        let (&symbol, &got) = case.word.last().zip(case.answer.last())?;
        let mut values = Vec::new();
        self.features.append(case, &[case.word.len() - 1], &mut values);
        let predicted = self.guards[self.features.kinds().of(symbol).index()].predict(&values);
        (predicted != got).then(|| Mistake { word: case.word.clone(), predicted, got })
    }
}

/// For each kind and reply class, a sample of its steps.
fn rows(training_set: &TrainingSet, random: &mut Random) -> Vec<Vec<ClassRows>> {
    let mut all = vec![Vec::<ClassRows>::new(); training_set.kinds.count()];
    let mut scored_steps = vec![0u64; training_set.walks.len()];
    for (walk, Walk { case, from }) in training_set.walks.iter().enumerate() {
        for step in *from..case.word.len() {
            let (symbol, reply_class) = (case.word[step], case.answer[step]);
            if training_set.is_scored[symbol.index()] && reply_class.is_scored() {
                let of_kind = &mut all[training_set.kinds.of(symbol).index()];
                let at = of_kind
                    .iter()
                    .position(|(known, _)| *known == reply_class)
                    .unwrap_or_else(|| {
                        of_kind.push((reply_class, Vec::new()));
                        of_kind.len() - 1
                    });
                scored_steps[walk] += 1;
                of_kind[at].1.push(Row { walk, step });
            }
        }
    }
    let scored = all.iter().filter(|of_kind| !of_kind.is_empty()).count();
    let share = training_set.steps / scored.clamp(SHARES_OF_KIND.1, SHARES_OF_KIND.0);
    for of_kind in &mut all {
        let most = share / of_kind.len().max(1);
        for (_, rows) in of_kind {
            if training_set.is_foreign {
                random.shuffle(rows);
                keep_early(rows);
            } else {
                // A hold-out takes one step of each walk, so a step of a short walk is the likelier.
                rows.order_by_key(|row| (random.bits() >> 32) * scored_steps[row.walk]);
            }
            rows.truncate(most.max(1));
        }
    }
    all
}

/// Keeps the steps with the shortest histories, as many as fit in [`MOST_HISTORY`].
fn keep_early(rows: &mut Vec<Row>) {
    rows.order_by_key(|row| (row.step + 1).ilog2() / 3);
    let mut history = 0;
    rows.retain(|row| {
        history += row.step;
        history <= MOST_HISTORY
    });
}
