//! The few values of each argument that stand for all the others in a model.
//!
//! An argument starts with one sample. If a drawn value gives an outcome that no sample gives, that
//! value is added.

use super::{Datum, Shape, Variant};
use crate::collections::{CollectVec, SortedMap, SortedSet};

/// An argument that needs more than this is taken to need them all.
const MOST_VALUES: usize = 7;
/// The most combinations of one variant's drawn arguments: in a closed model, and in any other.
const MOST_EXACT: usize = 64;
const MOST_SAMPLED: usize = 9;

/// One drawn argument, by the variants and fields that lead to it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Slot(Vec<(usize, usize)>);

/// What is known of one argument whose value matters to the system.
#[derive(Clone, Default, PartialEq)]
struct SlotValues {
    /// The values that were added to the usual samples.
    found: Vec<Datum>,
    /// No few values stand for all.
    is_open: bool,
}

/// The sample values of each drawn argument. Their combinations are the actions of the model.
#[derive(Clone, Default, PartialEq)]
pub struct SampleValues {
    /// The arguments that are known to matter.
    slots: SortedMap<Slot, SlotValues>,
    /// Every argument is taken to matter.
    is_full: bool,
    /// Sequences whose actions are samples as they are, since only those arguments together succeed.
    sequences: Vec<Vec<Datum>>,
}

impl Shape {
    /// A range counts as one argument, since its ends depend on each other.
    fn variants(&self) -> Option<&[Variant]> {
        match self {
            Self::Choice(variants) if !variants[0].is_ordered => Some(variants),
            _ => None,
        }
    }

    /// A few small values. The first is not empty or zero, which tend to do nothing.
    fn samples(&self) -> Vec<Datum> {
        let mut samples: Vec<Datum> = match self {
            Self::Number(numbers) => numbers.samples().into_iter().map(Datum::Number).collect_vec(),
            Self::Real(reals) => reals.samples().into_iter().map(Datum::real).collect_vec(),
            Self::List { examples, .. } if !examples.is_empty() => {
                examples.iter().take(3).cloned().collect_vec()
            }
            Self::List { item, len, .. } => {
                let items = item.samples();
                let lengths = len.samples().into_iter().cycle().take(3).enumerate();
                let list = |(nth, len): (usize, i128)| {
                    let from_next = items.iter().cycle().skip(nth + 1);
                    Datum::List(from_next.take(len as usize).cloned().collect_vec())
                };
                lengths.map(list).collect_vec()
            }
            Self::Choice(variants) if variants[0].is_ordered => {
                let ends = variants[0].fields[0].samples();
                let range = |(start, end): (usize, usize)| {
                    Some(Datum::Variant(0, vec![ends.get(start)?.clone(), ends.get(end)?.clone()]))
                };
                let ranges =
                    [(1, 0), (0, 2), (1, 2), (0, 1), (2, 0), (0, 0)].into_iter().filter_map(range);
                ranges.filter(|range| self.admits(range)).take(3).collect_vec()
            }
            _ => return SampleValues::full().actions(self),
        };
        samples.dedup();
        samples
    }

    /// The drawn arguments of the action `datum`.
    pub fn slots(&self, datum: &Datum) -> Vec<Slot> {
        if matches!(self, Self::Listed(_)) {
            return Vec::new();
        }
        if self.variants().is_none() {
            return vec![Slot(Vec::new())];
        }
        let of_field = |(at, part)| {
            let inner = self.of_part(datum, at).slots(part).into_iter();
            inner.map(move |Slot(path)| Slot([vec![(datum.index(), at)], path].concat()))
        };
        datum.parts().iter().enumerate().flat_map(of_field).collect_vec()
    }

    /// `datum` with every drawn argument alike. Actions with one family differ only in data.
    pub fn family(&self, datum: &Datum) -> Datum {
        self.slots(datum)
            .iter()
            .fold(datum.clone(), |datum, slot| slot.set(&datum, Datum::Listed(0)))
    }
}

impl Slot {
    pub fn shape<'s>(&self, whole: &'s Shape) -> &'s Shape {
        self.0.iter().fold(whole, |shape, &(variant, at)| {
            shape.variants().map_or(shape, |variants| &variants[variant].fields[at])
        })
    }

    pub fn get<'d>(&self, action: &'d Datum) -> &'d Datum {
        self.0.iter().fold(action, |datum, &(_, at)| &datum.parts()[at])
    }

    pub fn set(&self, action: &Datum, value: Datum) -> Datum {
        let mut changed = action.clone();
        *self.0.iter().fold(&mut changed, |datum, &(_, at)| &mut datum.parts_mut()[at]) = value;
        changed
    }
}

impl SampleValues {
    /// The usual samples of every argument, whether or not it is known to matter.
    pub fn full() -> Self {
        Self { is_full: true, ..Self::default() }
    }

    /// Whether the system may tell apart more actions than a model can have.
    pub fn is_open(&self, shape: &Shape) -> bool {
        let mut is_open = self.is_full || self.has_open_slot();
        if !is_open {
            self.combine(shape, &mut Vec::new(), MOST_EXACT, &mut is_open);
        }
        is_open
    }

    fn has_open_slot(&self) -> bool {
        self.slots.values().any(|known| known.is_open)
    }

    /// The variants that have an argument which matters.
    pub fn telling_variants(&self, shape: &Shape) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        for action in self.actions(shape) {
            if shape.slots(&action).iter().any(|slot| self.is_full || self.slots.contains_key(slot))
            {
                names.push(crate::model::variant_of(&shape.name(&action)).to_owned());
            }
        }
        names.dedup();
        names
    }

    /// The values of this argument that the system was seen to tell from smaller ones.
    pub fn found(&self, slot: &Slot) -> &[Datum] {
        self.slots.get(slot).map_or(&[], |known| &known.found)
    }

    /// No few samples stand for all then, so every argument is taken to matter.
    pub fn add_sequence(&mut self, sequence: Vec<Datum>) {
        self.fill();
        self.sequences.push(sequence);
    }

    pub fn sequences(&self) -> &[Vec<Datum>] {
        &self.sequences
    }

    /// Takes every argument to matter from now on.
    pub fn fill(&mut self) {
        self.is_full = true;
    }

    fn values(&self, slot: &Slot, shape: &Shape) -> Vec<Datum> {
        let mut values = shape.samples();
        match self.slots.get(slot) {
            Some(known) => values.extend(known.found.iter().cloned()),
            None if self.is_full => {}
            None => values.truncate(1),
        }
        values
    }

    /// The value that stands for `value`: the greatest that is no further from zero, as with a
    /// threshold. In an open slot, each stands for itself.
    pub fn stand_in(&self, slot: &Slot, shape: &Shape, value: &Datum) -> Datum {
        let mut values = self.values(slot, shape);
        if values.contains(value) || self.slots.get(slot).is_some_and(|known| known.is_open) {
            return value.clone();
        }
        let (size, first) = (value.magnitude(), values[0].clone());
        values.retain(|it| (size.min(0.0)..=size.max(0.0)).contains(&it.magnitude()));
        let nearness = |a: &Datum, b: &Datum| a.magnitude().abs().total_cmp(&b.magnitude().abs());
        values.into_iter().max_by(nearness).unwrap_or(first)
    }

    /// The action of the model that stands for `action`.
    pub fn stand_in_for(&self, shape: &Shape, action: &Datum) -> Datum {
        if self.sequences.iter().any(|it| it.contains(action)) {
            return action.clone();
        }
        shape.slots(action).iter().fold(action.clone(), |action, slot| {
            slot.set(&action, self.stand_in(slot, slot.shape(shape), slot.get(&action)))
        })
    }

    /// Records that the system tells `value` from the sample that stands for it.
    pub fn add(&mut self, slot: &Slot, shape: &Shape, value: Datum) {
        let is_any_open = self.has_open_slot();
        let is_known = self.slots.contains_key(slot);
        let samples = shape.samples();
        let known = self.slots.get_or_default(slot.clone());
        if !is_known {
            return;
        }
        // A threshold lies some way off. Keys and counts ask for each next value in turn.
        let is_next = |value: &Datum, others: &[Datum]| {
            let reach =
                if let Shape::Number(numbers) = shape { numbers.tick() as f64 } else { 1.0 };
            others.iter().any(|it| (it.magnitude() - value.magnitude()).abs() <= reach)
        };
        let all = [&samples[..], &known.found].concat();
        known.is_open = all.len() >= MOST_VALUES || is_any_open && is_next(&value, &all);
        if known.is_open {
            let mut nth = samples.len();
            known.found.retain(|it| {
                nth += 1;
                !is_next(it, &all[..nth - 1])
            });
            known.found.truncate(2);
        } else if !all.contains(&value) {
            known.found.push(value);
        }
    }

    /// The actions of the model, each once. An argument with few values may repeat among its samples.
    pub fn actions(&self, shape: &Shape) -> Vec<Datum> {
        let most = if self.is_open(shape) { MOST_SAMPLED } else { MOST_EXACT };
        let mut actions = self.combine(shape, &mut Vec::new(), most, &mut false);
        actions.extend(self.sequences.iter().flatten().cloned());
        let mut seen = SortedSet::new();
        actions.retain(|action| seen.insert(action.clone()));
        actions
    }

    pub fn names(&self, shape: &Shape) -> Vec<String> {
        self.actions(shape).iter().map(|action| shape.name(action)).collect_vec()
    }

    /// Combines the values of the arguments under `path`, into about `most` for each variant.
    /// `is_cut` is set if that leaves some combinations out.
    fn combine(
        &self,
        shape: &Shape,
        path: &mut Vec<(usize, usize)>,
        most: usize,
        is_cut: &mut bool,
    ) -> Vec<Datum> {
        if let Shape::Listed(names) = shape {
            return (0..names.len()).map(Datum::Listed).collect_vec();
        }
        let Some(variants) = shape.variants() else {
            return self.values(&Slot(path.clone()), shape);
        };
        let mut all = Vec::new();
        for (index, variant) in variants.iter().enumerate() {
            let (mut rows, mut listed) = (vec![Vec::new()], 1);
            for (at, field) in variant.fields.iter().enumerate() {
                path.push((index, at));
                let values = self.combine(field, path, most, is_cut);
                path.pop();
                let is_listed = matches!(field, Shape::Listed(_));
                listed *= if is_listed { values.len() } else { 1 };
                let is_whole =
                    is_listed || rows.len() == 1 || rows.len() * values.len() <= most * listed;
                *is_cut |= !is_whole;
                rows = if is_whole { product(&rows, &values) } else { diagonal(&rows, &values) };
            }
            all.extend(rows.into_iter().map(|fields| Datum::Variant(index, fields)));
        }
        all
    }
}

fn product(rows: &[Vec<Datum>], values: &[Datum]) -> Vec<Vec<Datum>> {
    let with = |row: &Vec<Datum>, value| [&row[..], std::slice::from_ref(value)].concat();
    // One more than the engine takes, which then says so.
    let most = crate::model::MOST_ACTIONS + 1;
    rows.iter().flat_map(|row| values.iter().map(move |it| with(row, it))).take(most).collect_vec()
}

/// Rows that use each of `rows` and each of `values`, though not each pair of them.
fn diagonal(rows: &[Vec<Datum>], values: &[Datum]) -> Vec<Vec<Datum>> {
    let row = |nth: usize| {
        let value = &values[(nth + nth / values.len()) % values.len()];
        [&rows[nth % rows.len()][..], std::slice::from_ref(value)].concat()
    };
    (0..rows.len().max(values.len())).map(row).collect_vec()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::action::Action;
    use crate::action::fields::{Field, drawn};

    #[test]
    fn an_argument_with_few_values_gives_no_action_twice() {
        let names = |shape: Shape| SampleValues::full().names(&shape);
        assert_eq!(names(drawn(bool::shape())), ["true", "false"]);
        assert_eq!(names(<[bool; 2]>::shape()), ["[true, false]", "[false, true]"]);
        assert_eq!(names(Field::<f64>::new(f64::shape()).range(..=0.5, "").0), ["0.5", "0.0"]);
    }
}
