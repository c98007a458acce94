//! The actions that a snapshot speaks of. They are in the file, so that its walks stay the same when
//! the driver gains an action, or this tool draws in another way.

use super::pins::PinnedWalks;
use super::{Pins, Snapshot};
use crate::collections::{CollectVec, SortedSet};
use crate::data::{ArgumentGenerator, Datum, SampleValues, Shape};
use crate::exec::{Drawn, Executor};
use crate::model::variant_of;
use crate::random::Random;
use crate::report::Difference;
use crate::text::stable_hash;
use rustc_hash::FxHashMap;

const DRAWS: usize = 96;
const MOST_OF_A_KIND: usize = 40;
const MOST_WITH_LIMITS: usize = 96;
/// With more kinds than this, each gets fewer actions, down to this part of the usual number.
const MOST_FULL_KINDS: usize = 32;
const LEAST_SHARE: usize = 4;
const LONGEST_NAME: usize = 72;
const LONGEST_LINE: usize = 800;

/// The actions that a snapshot's walks choose from, grouped by kind.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pool(pub Vec<Kind>);

/// The actions of one variant, or those that it gained at one time. They have a section of the file to themselves.
#[derive(Clone, Debug, PartialEq)]
pub struct Kind {
    /// The variant's name. If that is taken, it is the name of one of the actions.
    pub name: String,
    /// Many walks keep to the first few.
    pub actions: Vec<String>,
    /// It came after the file was first written.
    pub is_added: bool,
    /// It starts the system anew, as a constructor does. Most walks leave it out, so that they build something.
    pub resets: bool,
}

/// Tells which kind of a pool an action belongs to.
pub struct Owners<'p>(FxHashMap<&'p str, &'p str>);

impl<'p> Owners<'p> {
    /// An action that the pool does not list goes with its variant. So does the name of a mask.
    pub fn of(&self, action: &str) -> Option<&'p str> {
        self.0.get(action).or_else(|| self.0.get(variant_of(action))).copied()
    }

    /// The kind of a sequence's last action.
    pub fn of_last(&self, actions: &[String]) -> Option<&'p str> {
        self.of(actions.last()?)
    }
}

impl Pool {
    /// The pool of today's driver. Of drawn actions, the plainest come first.
    pub fn of(executor: &Executor) -> Self {
        let Some(drawn) = &executor.drawn else {
            return Self::listing(executor.vocabulary.actions());
        };
        let (shape, effort) = (&*drawn.shape, executor.options.effort);
        let mut pool = Self::listing(&SampleValues::full().names(shape));
        let kinds = pool.0.len().clamp(MOST_FULL_KINDS, LEAST_SHARE * MOST_FULL_KINDS);
        let scaled = |usual: usize| effort * usual * MOST_FULL_KINDS / kinds;
        // With one sample of each argument, more combinations of `Some` and `None` fit than with all the samples.
        let plainest = SampleValues::default().names(shape);
        for Kind { name, actions, .. } in &mut pool.0 {
            add_draws(shape, actions, &scaled);
            add_limits(drawn, actions, scaled(MOST_WITH_LIMITS));
            let mut known = SortedSet::from_iter(actions.iter().map(|it| family(executor, it)));
            let own = plainest.iter().filter(|it| variant_of(it) == name.as_str());
            actions.extend(own.filter(|it| known.insert(family(executor, it))).cloned());
        }
        pool
    }

    pub fn listing(names: &[String]) -> Self {
        let mut pool = Self::default();
        let variants = names.chunk_by(|a, b| variant_of(a) == variant_of(b));
        variants.for_each(|actions| pool.add(actions.to_vec(), false));
        pool
    }

    fn add(&mut self, actions: Vec<String>, is_added: bool) {
        let variant = actions.first().map(|it| variant_of(it));
        let mut names = variant.into_iter().chain(actions.iter().map(String::as_str));
        let Some(name) = names.find(|name| !self.has_kind(name)) else { return };
        let kind = Kind { name: name.to_owned(), actions, is_added, resets: false };
        self.0.insert(self.0.partition_point(|it| it.name < kind.name), kind);
    }

    pub fn names(&self) -> impl Iterator<Item = &String> {
        self.0.iter().flat_map(|it| &it.actions)
    }

    pub fn has_kind(&self, name: &str) -> bool {
        self.0.iter().any(|it| it.name == name)
    }

    fn families(&self, executor: &Executor) -> SortedSet<Result<Datum, String>> {
        self.names().map(|it| family(executor, it)).collect()
    }

    /// A generator of walks over all its kinds.
    pub(crate) fn walks(&self, starts: Vec<Vec<String>>, depth: Option<usize>) -> PinnedWalks<'_> {
        PinnedWalks::new(self.0.iter().collect_vec(), starts, depth)
    }

    pub fn owners(&self) -> Owners<'_> {
        let mut owners = FxHashMap::default();
        for Kind { name, actions, .. } in &self.0 {
            owners.extend(actions.iter().chain([name]).map(|it| (it.as_str(), name.as_str())));
        }
        Owners(owners)
    }

    /// Today's actions that differ from all of these in more than a drawn argument. A model may have combinations
    /// that no pool has, and those don't count, since no new snapshot would cover them either.
    pub(crate) fn lacks(&self, executor: &Executor) -> Vec<String> {
        let mut known = self.families(executor);
        let today = executor.vocabulary.actions().iter();
        let mut lacking =
            today.filter(|it| known.insert(family(executor, it))).cloned().collect_vec();
        if !lacking.is_empty() {
            let offered = Self::of(executor).families(executor);
            lacking.retain(|it| offered.contains(&family(executor, it)));
        }
        lacking
    }
}

impl Snapshot {
    /// Its pool, with kinds of their own for the actions that the driver has gained, and for the new limits of the
    /// variants that have `changes`. More actions in a kind that is there would change every walk.
    pub(crate) fn extended_actions(&self, executor: &Executor, changes: &[Difference]) -> Pool {
        let (known, mut pool) = (self.actions.families(executor), self.actions.clone());
        // A start goes with the kind of its last action, and must stay in the walks that have it.
        let ends = self.pins.iter().flat_map(Pins::starts).filter_map(|it| it.last());
        let taken = SortedSet::from_iter(self.actions.names().chain(ends).map(String::as_str));
        let is_new_limit = |name: &str| {
            changes.iter().any(|it| it.variant() == variant_of(name)) && !taken.contains(name)
        };
        for Kind { mut actions, .. } in Pool::of(executor).0 {
            actions.retain(|it| !known.contains(&family(executor, it)) || is_new_limit(it));
            pool.add(actions, true);
        }
        pool
    }
}

/// What is left of an action without its drawn arguments.
fn family(executor: &Executor, name: &str) -> Result<Datum, String> {
    let drawn =
        executor.drawn.as_ref().and_then(|it| Some(it.shape.family(&it.shape.parse(name)?)));
    drawn.ok_or_else(|| name.to_owned())
}

/// No seed of the test has a say, so that every run writes the same file. `scaled` adjusts a usual number to this driver.
fn add_draws(shape: &Shape, names: &mut Vec<String>, scaled: &dyn Fn(usize) -> usize) {
    let Some(sample) = shape.parse(&names[0]) else { return };
    let mut random = Random::new(stable_hash(variant_of(&names[0])));
    for nth in 0..scaled(DRAWS) {
        // The samples have three keys, and scattered ones seldom meet: so the next smallest follow.
        let mut generator = if nth < DRAWS / 4 {
            ArgumentGenerator::plain()
        } else {
            ArgumentGenerator::new(&mut random)
        };
        let name = shape.short_name(&generator.draw_variant(shape, sample.index(), &mut random));
        let has_room =
            names.len() < scaled(MOST_OF_A_KIND) && names.concat().len() < scaled(LONGEST_LINE);
        if has_room && name.len() <= LONGEST_NAME && !names.contains(&name) {
            names.push(name);
        }
    }
}

/// Each argument in turn on both sides of the limits that the run found, in other spellings, and at round values.
fn add_limits(drawn: &Drawn, names: &mut Vec<String>, most: usize) {
    let Drawn { shape, sample_values, .. } = drawn;
    let mut families = SortedSet::new();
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
            found.extend(inner.other_spellings(slot.get(&sample)).into_iter().map(named));
            round.extend(inner.round_values(slot.get(&sample)).into_iter().map(named));
        }
    }
    for name in found.into_iter().chain(round).filter(|name| name.len() <= LONGEST_NAME) {
        if names.len() < most && !names.contains(&name) {
            names.push(name);
        }
    }
}
