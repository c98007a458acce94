//! What a guard may know before a step: the action, the earlier steps with their replies, and the
//! view. Never the step's own reply, nor anything after it.

use super::TrainingSet;
use super::counters::Counter;
use super::deciding::DecidingEvents;
use super::events::Events;
use super::feature_row::FeatureRow;
use super::keys::{Keys, NO_KEY, StepKeys};
use super::times::TimeFeatures;
use super::training_set::ClassRows;
use super::viewed::ViewFeatures;
use crate::collections::CollectVec;
use crate::model::{ARGUMENTS, Case, Kinds, Machine, StateId, Symbol};

/// The age of what never happened.
const NEVER: i16 = i16::MAX;
/// The category of no event.
const NONE: i16 = -1;
/// The latest events of a sort that are known by name.
const LATEST: usize = 2;

/// Computes the numbers that describe a step to the decision trees.
pub(super) struct Features {
    events: Events,
    keys: Keys,
    /// By kind.
    deciding: Vec<[DecidingEvents; ARGUMENTS]>,
    counters: Vec<Counter>,
    viewed: ViewFeatures,
    times: TimeFeatures,
    control_model: Machine,
    partial: Machine,
    /// By event.
    is_ok: Vec<bool>,
    /// By event: it is a success of a kind that seldom succeeds.
    is_telling: Vec<bool>,
    is_foreign: bool,
    are_categories: Vec<bool>,
}

/// The steps before the one to predict.
struct Past<'p> {
    word: &'p [Symbol],
    events: &'p [usize],
    /// Of those steps, and then of the next.
    keys: &'p [StepKeys],
    next: Symbol,
}

impl Features {
    pub fn new(
        training_set: &TrainingSet,
        events: Events,
        counters: Vec<Counter>,
        rows: &[Vec<ClassRows>],
    ) -> Self {
        let of_events = |is: &dyn Fn(usize) -> bool| {
            let is_known = |event: usize| event < events.all.len();
            (0..events.count()).map(|event| is_known(event) && is(event)).collect_vec()
        };
        let is_ok = of_events(&|event| events.all[event].1.is_ok());
        let is_telling =
            of_events(&|event| is_ok[event] && training_set.is_picky[events.all[event].0.index()]);
        let keys = Keys::new(training_set);
        let mut this = Self {
            deciding: rows
                .iter()
                .map(|it| DecidingEvents::learn(training_set, &events, &keys, it))
                .collect_vec(),
            keys,
            viewed: ViewFeatures::new(training_set.walks),
            times: TimeFeatures::new(&events),
            control_model: training_set.control_model.clone(),
            partial: training_set.partial.clone(),
            is_foreign: training_set.is_foreign,
            are_categories: Vec::new(),
            events,
            counters,
            is_ok,
            is_telling,
        };
        let mut are_categories = Vec::new();
        let feature_row =
            FeatureRow { values: &mut Vec::new(), are_categories: Some(&mut are_categories) };
        this.write(&Case::new(vec![Symbol(0)], Vec::new()), &[0], feature_row);
        this.are_categories = are_categories;
        this
    }

    pub fn kinds(&self) -> &Kinds {
        &self.events.kinds
    }

    /// For each feature, whether it is a category, whose values have no order.
    pub fn are_categories(&self) -> &[bool] {
        &self.are_categories
    }

    /// Appends the features of each of `steps`, which must be in order.
    pub fn append(&self, case: &Case, steps: &[usize], values: &mut Vec<i16>) {
        self.write(case, steps, FeatureRow { values, are_categories: None });
    }

    fn write(&self, case: &Case, steps: &[usize], mut feature_row: FeatureRow) {
        let events = self.events.of_case(case, steps.last().copied().unwrap_or(0));
        let keys = self.keys.of_case(case, steps.last().map_or(0, |last| last + 1));
        let (mut counts, mut state, mut done) = (vec![0; self.counters.len()], StateId::START, 0);
        let mut within = StateId::START;
        for &step in steps {
            for (earlier, &event) in (done..).zip(&events[done..step]) {
                let (symbol, size) = (case.word[earlier], self.kinds().size(case.word[earlier]));
                let mut nth = 0;
                while nth < counts.len() {
                    counts[nth] = self.counters[nth].after(counts[nth], event, size);
                    nth += 1;
                }
                let known = self.partial.step(within, symbol);
                let agrees = known.label.outcome() == case.answer[earlier].outcome();
                within = if agrees { known.target } else { StateId::DEAD };
                state = self.control_model.follow(state, symbol, case.answer[earlier]);
            }
            done = step;
            let next = case.word[step];
            let arguments = self.kinds().arguments(next);
            let sizes: [i32; ARGUMENTS] =
                std::array::from_fn(|slot| arguments.get(slot).map_or(0, |it| it.size));
            let expected = self.control_model.step(state, next).label;
            // First what is simplest, since the first of equally good features is taken.
            self.viewed.write(case.view(step), sizes, &mut feature_row);
            let known =
                self.partial.step(within, next).label.outcome().map_or(NONE, |it| it as i16);
            let action = if self.is_foreign { NONE } else { next.0 as i16 };
            feature_row.write(&[expected.0 as i16, state.0 as i16, action, known], true);
            sizes.iter().for_each(|&size| feature_row.number(size));
            for &count in &counts {
                for number in
                    [count, count.saturating_sub(sizes[0]), count.saturating_add(sizes[0])]
                {
                    feature_row.number(number);
                }
            }
            let (word, events, keys) = (&case.word[..step], &events[..step], &keys[..=step]);
            let past = Past { word, events, keys, next };
            (0..ARGUMENTS).for_each(|slot| self.write_related(&past, slot, &mut feature_row));
            self.write_history(&past, &mut feature_row);
            self.times.write(self.kinds(), case, keys, &mut feature_row);
        }
    }

    /// The count of each event; and the latest events, of each kind and of a few sorts.
    fn write_history(&self, past: &Past, feature_row: &mut FeatureRow) {
        let mut counts = vec![0i16; self.events.count()];
        let mut of_kind = vec![NONE; self.kinds().count()];
        let mut latest = [[NONE; LATEST]; 3];
        let (mut step, steps) = (0, past.events.len());
        while step < steps {
            let event = past.events[step];
            counts[event] = counts[event].saturating_add(1);
            of_kind[self.kinds().of(past.word[step]).index()] = event as i16;
            latest[0] = [event as i16, latest[0][0]];
            if self.is_ok[event] {
                latest[1] = [event as i16, latest[1][0]];
            }
            if self.is_telling[event] {
                latest[2] = [event as i16, latest[2][0]];
            }
            step += 1;
        }
        feature_row.write(latest.as_flattened(), true);
        feature_row.write(&of_kind, true);
        feature_row.write(&counts, false);
    }

    /// About the earlier steps that share this argument; or, if there is no such argument, the kind.
    fn write_related(&self, past: &Past, slot: usize, feature_row: &mut FeatureRow) {
        let kinds = self.kinds();
        let key = past.keys[past.word.len()].arguments[slot];
        let deciding = &self.deciding[kinds.of(past.next).index()][slot];
        feature_row.write(&[deciding.latest(past.events, past.keys, key).unwrap_or(NONE)], true);
        let mut since = vec![0i16; self.events.count()];
        let mut related = vec![0i16; self.events.count()];
        let mut others = Vec::new();
        let (mut latest, mut found) = ([NONE; LATEST], 0);
        let (mut latest_ok, mut partner_event) = (NONE, None);
        let (mut age, mut age_of_ok, mut other_keys) = (NEVER, NEVER, 0);
        let (mut step, steps) = (past.events.len(), past.events.len());
        while step > 0 {
            step -= 1;
            let (keys, event) = (past.keys[step], past.events[step]);
            let is_related = match key {
                NO_KEY => kinds.of(past.word[step]).0 == kinds.of(past.next).0,
                _ => keys.has(key),
            };
            if is_related {
                related[event] = related[event].saturating_add(1);
                if found < LATEST {
                    latest[found] = event as i16;
                    age = age.min((steps - step) as i16);
                    found += 1;
                }
                if latest_ok == NONE && self.is_ok[event] {
                    (latest_ok, age_of_ok) = (event as i16, (steps - step) as i16);
                }
                // What has happened since to the argument that this one was last given with.
                let [a, b] = keys.arguments;
                if partner_event.is_none() && key != NO_KEY && b != NO_KEY {
                    let partner = if a == key { b } else { a };
                    let later = (step + 1..steps).rev().find(|&at| past.keys[at].has(partner));
                    partner_event = Some(later.map_or(NONE, |at| past.events[at] as i16));
                }
            } else if found == 0 {
                since[event] = since[event].saturating_add(1);
                let first = keys.arguments[0];
                if first != NO_KEY {
                    if first >= others.len() {
                        others.resize(kinds.key_count().max(first + 1), false);
                    }
                    other_keys += i16::from(!std::mem::replace(&mut others[first], true));
                }
            }
        }
        feature_row
            .write(&[latest[0], latest[1], latest_ok, partner_event.unwrap_or(NONE - 1)], true);
        feature_row.write(&[age, age_of_ok, other_keys], false);
        feature_row.write(&since, false);
        feature_row.write(&related, false);
    }
}
