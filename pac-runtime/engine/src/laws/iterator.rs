//! The law of iterators: every way to take their items agrees with `next`, and so does each size hint.

use super::check::text;
use super::{Check, Violation};
use crate::collections::CollectVec;
use std::fmt::Debug;
use std::ops::Range;

/// Of a longer iterator, only the first hints are checked.
const MOST_ITEMS: usize = 400;
/// A sample takes one in this many of the scripts.
const SAMPLE_STRIDE: usize = 9;

/// Two items in a random order come the same way so many times with a chance of one in a trillion.
const STEADY_PASSES: usize = 40;

/// An iterator whose items are given as their `Debug` text.
pub trait Items {
    fn sizes(&self) -> Sizes;
    /// `None` if the iterator lacks that call.
    fn take_one(&mut self, call: Call) -> Option<Option<String>>;
    fn finish(self: Box<Self>, ending: Ending) -> Option<Vec<String>>;
}

/// What an iterator says of the items that it has left.
#[derive(Clone, Copy)]
pub struct Sizes {
    hint: (usize, Option<usize>),
    /// Only an `ExactSizeIterator` has this.
    len: Option<usize>,
}

/// A call that takes one item.
#[derive(Clone, Copy)]
pub enum Call {
    Next,
    NextBack,
    Nth(usize),
    NthBack(usize),
}

/// A call that consumes the iterator.
#[derive(Clone, Copy)]
pub enum Ending {
    Count,
    Last,
    Fold,
    Rfold,
}

/// The calls of a `DoubleEndedIterator`, for code that does not know whether `I` is one.
pub struct Backwards<I: Iterator> {
    next_back: fn(&mut I) -> Option<I::Item>,
    nth_back: fn(&mut I, usize) -> Option<I::Item>,
    rfold: fn(I) -> Vec<String>,
}

impl<I: DoubleEndedIterator<Item: Debug>> Default for Backwards<I> {
    fn default() -> Self {
        Self {
            next_back: I::next_back,
            nth_back: I::nth_back,
            rfold: |it| it.rfold(Vec::new(), pushed),
        }
    }
}

fn pushed(mut texts: Vec<String>, item: impl Debug) -> Vec<String> {
    texts.push(text(&item));
    texts
}

/// An iterator, its calls from the back if it has those, and its `len` if it has that.
impl<I: Iterator<Item: Debug>> Items for (I, Option<Backwards<I>>, Option<fn(&I) -> usize>) {
    fn sizes(&self) -> Sizes {
        let hint @ (least, most) = self.0.size_hint();
        // The standard `len` panics at a hint that is not exact, and that is reported as the hint's fault.
        let len = self.2.map(|len| if most == Some(least) { len(&self.0) } else { least });
        Sizes { hint, len }
    }

    fn take_one(&mut self, call: Call) -> Option<Option<String>> {
        let (items, back, _) = self;
        let item = match call {
            Call::Next => items.next(),
            Call::Nth(nth) => items.nth(nth),
            Call::NextBack => (back.as_ref()?.next_back)(items),
            Call::NthBack(nth) => (back.as_ref()?.nth_back)(items, nth),
        };
        Some(item.map(|it| text(&it)))
    }

    fn finish(self: Box<Self>, ending: Ending) -> Option<Vec<String>> {
        let (items, back, _) = *self;
        Some(match ending {
            Ending::Count => vec![items.count().to_string()],
            Ending::Last => items.last().into_iter().fold(Vec::new(), pushed),
            Ending::Fold => items.fold(Vec::new(), pushed),
            Ending::Rfold => (back?.rfold)(items),
        })
    }
}

/// Some calls, and then one that consumes the iterator.
type Script = (Vec<Call>, Option<Ending>);

/// The ways to go through an iterator of `len` items, of which only those are made whose place `is_taken`.
fn scripts(len: usize, is_taken: &dyn Fn(usize) -> bool) -> Vec<Script> {
    use {Call::*, Ending::*};
    let (half, last) = (len / 2, len.saturating_sub(1));
    let (mut all, mut nth) = (Vec::new(), 0);
    let mut add = |start: &[Call], repeated: &[Call], ending| {
        if is_taken(nth) {
            let rest = repeated.iter().cycle().take(len + 1);
            all.push((start.iter().chain(rest).copied().collect_vec(), ending));
        }
        nth += 1;
    };
    for start in [&[][..], &[Next], &[NextBack]] {
        for ending in [Count, Last, Fold, Rfold] {
            add(start, &[], Some(ending));
        }
    }
    let starts: [&[Call]; 12] = [
        &[Nth(0)],
        &[Nth(1)],
        &[Nth(half)],
        &[Nth(last)],
        &[Nth(len)],
        &[Next, Nth(half)],
        &[NextBack],
        &[NextBack, Nth(last)],
        &[NthBack(1)],
        &[NthBack(half)],
        &[NthBack(len)],
        &[Next, NthBack(last)],
    ];
    for start in starts {
        add(start, &[Next], None);
    }
    for repeated in [&[NextBack][..], &[Next, NextBack], &[NextBack, NextBack, Next]] {
        add(&[], repeated, None);
    }
    all
}

/// How far a check has got. Each pass is over a new iterator.
#[derive(Default)]
pub struct Passes {
    turn: Option<usize>,
    /// What `next` gave in the first pass.
    items: Option<Vec<String>>,
    waiting: Vec<Script>,
    /// A difference from the first pass, and how many more passes by `next` must repeat the first.
    /// If one does not, the order of the items varies, and the difference is no violation.
    suspect: Option<(Violation, usize)>,
    /// The one that is being followed.
    current: Option<Script>,
}

impl Passes {
    pub(super) fn new(turn: Option<usize>) -> Self {
        Self { turn, ..Self::default() }
    }

    /// Plain Rust for the pass that is being made, if one of its calls panics.
    pub(super) fn in_progress(&self) -> Option<String> {
        let (calls, ending) = self.current.as_ref()?;
        let calls = String::from_iter(
            calls.iter().map(|it| format!("items.{}; items.size_hint(); ", it.source())),
        );
        let ending = ending.map_or("", |it| match it {
            Ending::Count => "items.count();",
            Ending::Last => "items.last();",
            Ending::Fold => "items.fold((), |(), _| ());",
            Ending::Rfold => "items.rfold((), |(), _| ());",
        });
        Some(format!("match $0 {{ mut items => {{ {calls}{ending} }} }}"))
    }
}

impl Call {
    fn source(self) -> String {
        match self {
            Self::Next => "next()".to_owned(),
            Self::NextBack => "next_back()".to_owned(),
            Self::Nth(nth) => format!("nth({nth})"),
            Self::NthBack(nth) => format!("nth_back({nth})"),
        }
    }

    /// The place of the item that it should give, of those that are `left`.
    fn take(self, left: &mut Range<usize>) -> Option<usize> {
        match self {
            Self::Next => left.next(),
            Self::NextBack => left.next_back(),
            Self::Nth(nth) => left.nth(nth),
            Self::NthBack(nth) => left.nth_back(nth),
        }
    }
}

impl Check {
    /// Whether the law's line must be run again, to give it a new iterator.
    pub(crate) fn wants_another_pass(&self) -> bool {
        (self.passes.suspect.is_some() || !self.passes.waiting.is_empty()) && !self.is_broken()
    }

    /// One pass over the iterator.
    pub fn iterator(&mut self, mut items: Box<dyn Items + '_>) {
        let Some(all) = self.passes.items.take() else {
            return self.first_pass(&mut *items);
        };
        self.cost += all.len() + 1;
        if let Some((violation, passes)) = self.passes.suspect.take() {
            let is_same = (0..=all.len())
                .all(|nth| items.take_one(Call::Next).flatten().as_ref() == all.get(nth));
            match (is_same, passes) {
                (false, _) => self.passes.waiting.clear(),
                (true, 0) => self.found = Some(Some(violation)),
                (true, _) => self.passes.suspect = Some((violation, passes - 1)),
            }
        } else if let Some(script) = self.passes.waiting.pop() {
            self.passes.current = Some(script.clone());
            self.follow(&script, items, &all);
            self.passes.suspect =
                self.found.as_mut().and_then(Option::take).map(|it| (it, STEADY_PASSES));
        }
        self.passes.items = Some(all);
    }

    fn first_pass(&mut self, items: &mut dyn Items) {
        self.passes.current = Some((vec![Call::Next; 3], Some(Ending::Fold)));
        let (mut hints, mut all) = (vec![items.sizes()], Vec::new());
        while let Some(item) =
            (all.len() < MOST_ITEMS).then(|| items.take_one(Call::Next)).flatten().flatten()
        {
            all.push(item);
            hints.push(items.sizes());
        }
        self.cost += all.len();
        let (is_whole, calls) = (all.len() < MOST_ITEMS, vec![Call::Next; all.len()]);
        for (taken, &sizes) in hints.iter().enumerate() {
            let left = all.len() - taken;
            if is_whole || sizes.hint.1.is_some_and(|most| most < left) {
                self.expect_hint(sizes, left, &calls[..taken]);
            }
        }
        let turn = self.passes.turn;
        let is_taken = |nth: usize| {
            is_whole && turn.is_none_or(|turn| nth % SAMPLE_STRIDE == turn % SAMPLE_STRIDE)
        };
        self.passes.waiting = scripts(all.len(), &is_taken);
        self.passes.waiting.reverse();
        self.passes.items = Some(all);
    }

    /// `None` if the iterator lacks one of the calls.
    fn follow(
        &mut self,
        (calls, ending): &Script,
        mut items: Box<dyn Items + '_>,
        all: &[String],
    ) -> Option<()> {
        let (mut left, or_none) =
            (0..all.len(), |it: Option<&String>| it.map_or("nothing".to_owned(), String::clone));
        for (made, &call) in calls.iter().enumerate() {
            let (given, place) = (items.take_one(call)?, call.take(&mut left));
            let due = place.map(|it| &all[it]);
            self.expect_after(given.as_ref() == due, &calls[..made], &|| {
                let sides = format!(
                    "`{}` gives {}, but going by `next` alone it should give {}",
                    call.source(),
                    or_none(given.as_ref()),
                    or_none(due)
                );
                let due = place.map_or("None".to_owned(), |it| format!("Some(&all[{it}])"));
                (
                    sides,
                    format!(
                        "assert_eq!(items.{}.map(|it| format!(\"{{it:?}}\")).as_ref(), {due});",
                        call.source()
                    ),
                )
            });
            // Nothing is promised of an iterator that has given `None`.
            given?;
            self.expect_hint(items.sizes(), left.len(), &calls[..=made]);
        }
        let (given, rest) = (items.finish((*ending)?)?, &all[left.clone()]);
        let fold = |name| {
            format!(
                "items.{name}(Vec::new(), |mut all, it| {{ all.push(format!(\"{{it:?}}\")); all }})"
            )
        };
        let (name, due, assertion) = match (*ending)? {
            Ending::Count => {
                ("count", vec![rest.len().to_string()], format!("items.count(), {}", rest.len()))
            }
            Ending::Last => {
                let assertion = format!(
                    "items.last().map(|it| format!(\"{{it:?}}\")).as_ref(), all[{left:?}].last()"
                );
                ("last", rest.last().cloned().collect_vec(), assertion)
            }
            Ending::Fold => ("fold", rest.to_vec(), format!("{}, all[{left:?}]", fold("fold"))),
            Ending::Rfold => {
                let assertion = format!(
                    "{}, all[{left:?}].iter().rev().cloned().collect::<Vec<_>>()",
                    fold("rfold")
                );
                ("rfold", rest.iter().rev().cloned().collect_vec(), assertion)
            }
        };
        self.expect_after(given == due, calls, &|| {
            let shown = |texts: &Vec<String>| match ending {
                Some(Ending::Count | Ending::Last) => or_none(texts.first()),
                _ => format!("[{}]", texts.join(", ")),
            };
            let [given, due] = crate::text::contrast([&given, &due].map(shown));
            (
                format!("`{name}` gives {given}, but going by `next` alone it should give {due}"),
                format!("assert_eq!({assertion});"),
            )
        });
        Some(())
    }

    fn expect_hint(&mut self, Sizes { hint, len }: Sizes, left: usize, made: &[Call]) {
        let is_bound = hint.0 <= left && hint.1.is_none_or(|most| left <= most);
        self.expect_after(if len.is_some() { hint == (left, Some(left)) } else { is_bound }, made, &|| {
            let (exact, assertion) = match is_bound {
                true => (", as an `ExactSizeIterator` must know", format!("assert_eq!(items.size_hint(), ({left}, Some({left})));")),
                false => ("", format!("let (least, most) = items.size_hint(); assert!((least..=most.unwrap_or(usize::MAX)).contains(&{left}));")),
            };
            (format!("`size_hint()` is {hint:?}, but the items left are {left}{exact}"), assertion)
        });
        if let Some(len) = len.filter(|_| hint == (left, Some(left))) {
            self.expect_after(len == left, made, &|| {
                let sides = format!("`len()` is {len}, but the items left are {left}");
                (sides, format!("assert_eq!(items.len(), {left});"))
            });
        }
    }

    /// As [`Self::expect`], for what is found once the calls `made` have been made on `items`.
    fn expect_after(&mut self, holds: bool, made: &[Call], broken: &dyn Fn() -> (String, String)) {
        let source = self.source;
        self.expect(holds, &|| {
            let has_temporary = source.iter().any(|it| it.contains("clone()"));
            let ((sides, assertion), made) =
                (broken(), made.iter().map(|it| it.source()).collect_vec());
            let after = if made.is_empty() {
                String::new()
            } else {
                format!("after {}, ", crate::text::sequence(&made))
            };
            let all = "let mut all = Vec::new(); for it in $0 { all.push(format!(\"{it:?}\")) }";
            let all = if assertion.contains("all[") { all } else { "" };
            let made = String::from_iter(made.iter().map(|it| format!("items.{it}; ")));
            // A `match` keeps the temporaries of its expression, such as a clone that it borrows from.
            let assertion = match has_temporary {
                true => format!("{all} match $0 {{ mut items => {{ {made}{assertion} }} }}"),
                false => format!("{all} let mut items = $0; {made}{assertion}"),
            };
            (format!("{after}{sides}"), assertion)
        });
    }
}
