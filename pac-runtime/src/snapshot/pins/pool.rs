//! The actions that a snapshot speaks of. They are in the file, so that its walks stay the same when
//! the driver gains an action, or this tool draws in another way.

use crate::data::{ArgumentGenerator, SampleValues, Shape};
use crate::exec::{Drawn, Executor};
use crate::model::variant_of;
use crate::order::Order;
use crate::random::Random;
use crate::text::stable_hash;
use std::collections::BTreeSet;

const DRAWS: usize = 96;
const MOST_OF_A_KIND: usize = 40;
const MOST_WITH_LIMITS: usize = 96;
const LONGEST_NAME: usize = 72;
const MOST_RARE_OF_A_KIND: usize = 20;
const LONGEST_RARE_NAME: usize = 400;
const LONGEST_LINE: usize = 800;

/// The actions that a snapshot's walks choose from, grouped by kind. Of drawn actions, the plainest
/// come first.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pool(pub Vec<Vec<String>>);

impl Pool {
    /// A kind keeps what it had in `previous`, if all of that can still be run and none is lacking.
    pub fn of(executor: &Executor, previous: Option<&Self>) -> Self {
        let Some(drawn) = &executor.drawn else {
            return Self::listing(executor.vocabulary.actions());
        };
        let shape = &*drawn.shape;
        let line = |samples: Vec<String>| {
            let is_whole = |old: &&Vec<String>| {
                old.iter().all(|name| shape.parse(name).is_some_and(|it| shape.admits(&it)))
                    && samples.iter().all(|sample| old.contains(sample))
            };
            let kept = previous.and_then(|previous| previous.0.iter().find(is_whole)).cloned();
            let effort = executor.options.effort;
            kept.unwrap_or_else(|| with_limits(drawn, with_draws(shape, samples, effort), effort))
        };
        let mut lines: Vec<Vec<String>> =
            Self::listing(&SampleValues::full().names(shape)).0.into_iter().map(line).collect();
        lines.order();
        Self(lines)
    }

    /// With the limits that this run found, and the actions that lead to its rare calls. They depend on
    /// the run, so they are added only to a file that changes anyway.
    pub fn with_findings(&self, executor: &Executor) -> Self {
        let Some(drawn) = &executor.drawn else { return self.clone() };
        let line = |names: &Vec<String>| {
            with_rare_calls(drawn, with_limits(drawn, names.clone(), executor.options.effort))
        };
        Self(self.0.iter().map(line).collect())
    }

    pub fn listing(names: &[String]) -> Self {
        Self(
            names.chunk_by(|a, b| variant_of(a) == variant_of(b)).map(<[String]>::to_vec).collect(),
        )
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.iter().flatten()
    }

    /// Today's actions that differ from all of these in more than a drawn argument.
    pub(super) fn lacks(&self, executor: &Executor) -> Vec<String> {
        let family = |name: &String| {
            let drawn = executor
                .drawn
                .as_ref()
                .and_then(|drawn| Some(drawn.shape.family(&drawn.shape.parse(name)?)));
            drawn.ok_or_else(|| name.clone())
        };
        let mut known: BTreeSet<_> = self.names().map(family).collect();
        executor
            .vocabulary
            .actions()
            .iter()
            .filter(|name| known.insert(family(name)))
            .cloned()
            .collect()
    }
}

/// No seed of the test has a say, so that every run writes the same file.
fn with_draws(shape: &Shape, mut names: Vec<String>, effort: usize) -> Vec<String> {
    let Some(sample) = shape.parse(&names[0]) else { return names };
    let mut random = Random::new(stable_hash(variant_of(&names[0])));
    for nth in 0..effort * DRAWS {
        // The samples have three keys, and scattered ones seldom meet: so the next smallest follow.
        let mut generator = if nth < DRAWS / 4 {
            ArgumentGenerator::plain()
        } else {
            ArgumentGenerator::new(&mut random)
        };
        let name = shape.short_name(&generator.draw_variant(shape, sample.index(), &mut random));
        let has_room =
            names.len() < effort * MOST_OF_A_KIND && names.concat().len() < effort * LONGEST_LINE;
        if has_room && name.len() <= LONGEST_NAME && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// Each argument in turn on both sides of the limits that the run found, and at round values.
fn with_limits(drawn: &Drawn, mut names: Vec<String>, effort: usize) -> Vec<String> {
    let Drawn { shape, sample_values, .. } = drawn;
    let mut families = BTreeSet::new();
    let samples = names
        .iter()
        .filter_map(|name| shape.parse(name))
        .filter(|it| families.insert(shape.family(it)));
    let (mut found, mut round) = (Vec::new(), Vec::new());
    for sample in samples {
        for slot in shape.slots(&sample) {
            let (inner, named) =
                (slot.shape(shape), |value| shape.short_name(&slot.set(&sample, value)));
            found.extend(
                sample_values.found(&slot).iter().flat_map(|value| inner.around(value)).map(named),
            );
            round.extend(inner.round_values(slot.get(&sample)).into_iter().map(named));
        }
    }
    for name in found.into_iter().chain(round).filter(|name| name.len() <= LONGEST_NAME) {
        if names.len() < effort * MOST_WITH_LIMITS && !names.contains(&name) {
            names.push(name);
        }
    }
    names
}

/// Those of this kind come first, since many walks keep to the first few.
fn with_rare_calls(drawn: &Drawn, names: Vec<String>) -> Vec<String> {
    let kind = names.first().map(|name| variant_of(name));
    let mut counts: Vec<(String, usize)> = Vec::new();
    // An action that others build on is worth more than one that only ends a sequence.
    for action in
        drawn.rare_calls.iter().flat_map(|walk| walk.iter().chain(&walk[..walk.len() - 1]))
    {
        let name = drawn.shape.short_name(action);
        match counts.iter_mut().find(|it| it.0 == name) {
            Some((_, count)) => *count += 1,
            None => counts.extend(
                (Some(variant_of(&name)) == kind && name.len() <= LONGEST_RARE_NAME)
                    .then_some((name, 1)),
            ),
        }
    }
    counts.order_by_key(|it| std::cmp::Reverse(it.1));
    let first = Vec::from_iter(counts.into_iter().take(MOST_RARE_OF_A_KIND).map(|it| it.0));
    if first.iter().all(|name| names.contains(name)) || names.len() > MOST_WITH_LIMITS {
        return names;
    }
    let rest = Vec::from_iter(names.into_iter().filter(|name| !first.contains(name)));
    [first, rest].concat()
}
