//! The features that a view gives: its numbers, their differences from each other and from the
//! arguments, and whether an argument occurs in it.

use super::Walk;
use super::feature_row::FeatureRow;
use crate::collections::{CollectVec, Order, SortedMap, SortedSet};
use crate::model::{ARGUMENTS, Field, View};
use std::cmp::Reverse;

const MOST_NUMBERS: usize = 40;
/// Of those, the ones with the most values are compared.
const MOST_COMPARED: usize = 8;
const MOST_COLLECTIONS: usize = 8;
const SAMPLED_VIEWS: usize = 2_000;

/// The fields of the view that vary most, which are used as features.
pub(super) struct ViewFeatures {
    numbers: Vec<Field>,
    compared: usize,
    collections: Vec<Field>,
}

impl ViewFeatures {
    pub fn new(walks: &[Walk]) -> Self {
        let lasts = walks.iter().filter_map(|walk| walk.case.view(walk.case.word.len()));
        let views: Vec<&View> =
            lasts.step_by(walks.len().div_ceil(SAMPLED_VIEWS).max(1)).collect_vec();
        let mut numbers = SortedMap::<Field, Vec<i32>>::new();
        let mut collections = SortedMap::<Field, usize>::new();
        for view in &views {
            view.numbers.iter().for_each(|&(field, n)| numbers.get_or_default(field).push(n));
            view.members.iter().for_each(|&(field, _)| *collections.get_or_default(field) += 1);
        }
        // A field that is absent is 0, so a variant has two values.
        let variety = |(field, values): (Field, Vec<i32>)| {
            let distinct =
                SortedSet::from_iter(&values).len() + usize::from(values.len() < views.len());
            (distinct > 1).then_some((Reverse(distinct), Reverse(values.len()), field))
        };
        let mut numbers: Vec<_> = numbers.into_iter().filter_map(variety).collect_vec();
        numbers.order();
        let mut collections = collections.collect_vec();
        collections.order_by_key(|&(_, count)| Reverse(count));
        Self {
            compared: numbers
                .iter()
                .take(MOST_COMPARED)
                .filter(|(Reverse(distinct), ..)| *distinct > 2)
                .count(),
            numbers: numbers.into_iter().take(MOST_NUMBERS).map(|(.., field)| field).collect_vec(),
            collections: collections
                .into_iter()
                .take(MOST_COLLECTIONS)
                .map(|it| it.0)
                .collect_vec(),
        }
    }

    pub fn write(
        &self,
        view: Option<&View>,
        sizes: [i32; ARGUMENTS],
        feature_row: &mut FeatureRow,
    ) {
        let blank = View::default();
        let view = view.unwrap_or(&blank);
        let numbers: Vec<i32> = self.numbers.iter().map(|&field| view.number(field)).collect_vec();
        numbers.iter().for_each(|&number| feature_row.number(number));
        for &field in &self.collections {
            sizes.iter().for_each(|&size| feature_row.number(view.holds(field, size).into()));
        }
        let compared = &numbers[..self.compared];
        for (nth, &number) in compared.iter().enumerate() {
            feature_row.number(number.saturating_add(sizes[0]));
            for &other in sizes.iter().chain(&compared[..nth]) {
                feature_row.number(number.saturating_sub(other));
            }
        }
    }
}
