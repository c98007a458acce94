//! The middle of a string whose words can't be told apart by their places, because their number or
//! their order varies. The words before and after it are still compared.

use super::place::{Mask, Places};
use super::words::Words;
use crate::collections::{CollectVec, Order};
use std::ops::Range;

/// All the words of a string but the first `before` and the last `after`.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Middle {
    before: usize,
    after: usize,
}

impl Middle {
    /// The middle that is masked in the string at `path`, and its mask.
    pub fn of(places: &Places, path: &str) -> Option<(Self, Mask)> {
        let start = format!("{path}\"words ");
        let inner = places.starting_at(&start).next().and_then(|(inner, place)| {
            let (before, after) =
                inner.strip_prefix(&start)?.strip_suffix('"')?.split_once("..-")?;
            Some((Self { before: before.parse().ok()?, after: after.parse().ok()? }, place.mask))
        });
        places.get(path).map(|place| (Self::default(), place.mask)).or(inner)
    }

    /// The path of this middle in the string at `path`, such as `.Ok"words 2..-1"`.
    pub fn path(self, path: &str) -> String {
        match self == Self::default() {
            true => path.to_owned(),
            false => format!("{path}\"words {}..-{}\"", self.before, self.after),
        }
    }

    /// What lies between the words that the strings of two runs begin and end with. It is no narrower
    /// than one that is `known`.
    pub fn common(runs: &[Vec<Vec<String>>; 2], known: Option<Self>) -> Self {
        let longest = runs.iter().flatten().map(Vec::len).max().unwrap_or(0);
        let known = known.unwrap_or(Self { before: longest, after: longest });
        let is_common = |middle: Self| {
            let [a, b] = runs.each_ref().map(|strings| {
                let outer = |words: &Vec<String>| {
                    let inner = middle.range(words.len());
                    [&words[..inner.start], &words[inner.end..]].map(|it| it.join(" "))
                };
                let mut all = strings.iter().map(outer).collect_vec();
                all.order();
                all
            });
            a == b
        };
        // At least one word is in the middle.
        let count = |most: usize, middle: &dyn Fn(usize) -> Self| {
            (1..=most).collect_vec().partition_point(|&words| is_common(middle(words)))
        };
        let most = longest.saturating_sub(1);
        let before = count(known.before.min(most), &|before| Self { before, after: 0 });
        Self {
            before,
            after: count(known.after.min(most - before), &|after| Self { before, after }),
        }
    }

    /// Widened, if it must be, to start no later than the place `at` in the whole value.
    pub fn starting_by(self, words: &Words, at: usize) -> Self {
        Self { before: self.before.min(words.spans.partition_point(|it| it.end <= at)), ..self }
    }

    /// Which of `count` words are in it.
    pub fn range(self, count: usize) -> Range<usize> {
        let start = self.before.min(count);
        start..count.saturating_sub(self.after).max(start)
    }

    /// Its place in the whole value, with the signs on both sides of it.
    pub fn span(self, words: &Words) -> Range<usize> {
        let Range { start, end } = self.range(words.spans.len());
        let start = start.checked_sub(1).map_or(words.inner.start, |it| words.spans[it].end);
        start..words.spans.get(end).map_or(words.inner.end, |it| it.start)
    }
}
