//! The laws of a collection, on a list with one planted bug at a time.

use pac_runtime::drive::Counted;
use pac_runtime::{Action, Adequacy, Reply, Verdict, driver, pac_adequate, reply};
use std::collections::HashSet;
use std::hash::{Hash, Hasher};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Bug {
    #[default]
    None,
    Length,
    Hint,
    Len,
    Nth,
    Back,
    Hash,
    Shrink,
    Clone,
    Clear,
    Leak,
    Refusal,
}

#[derive(Debug, Default)]
struct List {
    items: Vec<Counted>,
    len: usize,
    /// What `pop` has given, which `clear` forgets.
    popped: usize,
    bug: Bug,
}

struct Iter<'l>(std::slice::Iter<'l, Counted>, Bug);

impl<'l> Iterator for Iter<'l> {
    type Item = &'l Counted;

    fn next(&mut self) -> Option<&'l Counted> {
        self.0.next()
    }

    fn nth(&mut self, nth: usize) -> Option<&'l Counted> {
        self.0.nth(if self.1 == Bug::Nth { nth.min(1) } else { nth })
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self.0.len() + usize::from(self.1 == Bug::Hint && self.0.len() == 2);
        (left, Some(left))
    }
}

impl ExactSizeIterator for Iter<'_> {
    fn len(&self) -> usize {
        if self.1 == Bug::Len { self.0.len().min(2) } else { self.0.len() }
    }
}

impl DoubleEndedIterator for Iter<'_> {
    fn next_back(&mut self) -> Option<Self::Item> {
        if self.1 == Bug::Back { self.0.next() } else { self.0.next_back() }
    }
}

impl List {
    fn iter(&self) -> Iter<'_> {
        Iter(self.items.iter(), self.bug)
    }

    fn skipping(&self, count: usize) -> Iter<'_> {
        Iter(self.items[count.min(self.items.len())..].iter(), self.bug)
    }

    fn push(&mut self, item: u16) -> bool {
        let has_room = self.items.len() < 5;
        self.popped += usize::from(!has_room && self.bug == Bug::Refusal);
        self.len += usize::from(has_room);
        self.items.extend(has_room.then(|| Counted::new(item)));
        has_room
    }

    fn pop(&mut self) -> Option<usize> {
        let item = self.items.pop()?;
        self.len -= usize::from(self.bug != Bug::Length || self.len != 3);
        self.popped += 1;
        if self.bug == Bug::Leak && self.len == 1 {
            std::mem::forget(item);
        }
        Some(self.popped)
    }

    fn clear(&mut self) {
        let popped = if self.bug == Bug::Clear { self.popped } else { 0 };
        *self = Self { bug: self.bug, popped, ..Self::default() };
    }

    fn shrink(&mut self) {
        self.items.shrink_to_fit();
        if self.bug == Bug::Shrink && self.len == 2 {
            self.items[0] = self.items[1].clone();
        }
    }
}

impl Clone for List {
    fn clone(&self) -> Self {
        Self {
            items: self.items.clone(),
            popped: if self.bug == Bug::Clone { 0 } else { self.popped },
            ..*self
        }
    }
}

impl PartialEq for List {
    fn eq(&self, other: &Self) -> bool {
        self.items == other.items
    }
}

impl Hash for List {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        (&self.items, self.bug == Bug::Hash && self.popped > 0).hash(hasher);
    }
}

#[derive(Action, Clone, Debug)]
enum Op {
    Push(u16),
    Pop,
    Clear,
    Shrink,
    Clone,
    Capacity,
    Skipping(usize),
    Table,
}

fn step(list: &mut List, op: Op) -> Reply {
    match op {
        Op::Push(item) => reply!(list.push(item)),
        Op::Pop => reply!(list.pop()),
        Op::Clear => reply!(list.clear()),
        Op::Shrink => reply!(list.shrink()),
        Op::Clone => reply!(*list = list.clone()),
        Op::Capacity => reply!(list.items.capacity()),
        Op::Skipping(count) => reply!(list.skipping(count).next()),
        // Its order varies from run to run, which breaks no law.
        Op::Table => reply!(HashSet::<_>::from_iter(list.iter())),
    }
}

macro_rules! lists {
    ($($(#[$attribute:meta])* $name:ident: $bug:ident;)*) => {$(
        #[pac_adequate(
            claim = faults,
            learner = active,
            max_faults = 1,
            init = List { bug: Bug::$bug, ..List::default() },
            laws = [
                length(list.len, list.iter()),
                emptiness(list.items.is_empty(), list.len),
                iterator(list.skipping(count), on = Op::Skipping(count)),
                hash(list, &List { items: list.items.clone(), ..List::default() }),
                equal_clone(list),
                keeps_items(list.iter(), on = Op::Shrink),
                changes_nothing(Op::Clone, without = Op::Capacity),
                refusal_changes_nothing(Op::Push(_)),
                resets(Op::Clear),
                drops(),
                offer(changes_nothing(Op::Pop)),
            ],
        )]
        $(#[$attribute])*
        fn $name(list: &mut List, op: Op) -> Reply {
            step(list, op)
        }
    )*};
}

lists! {
    sound: None;
    #[ignore = "it has a fault"] miscounted: Length;
    #[ignore = "it has a fault"] overpromising: Hint;
    #[ignore = "it has a fault"] capping_len: Len;
    #[ignore = "it has a fault"] skipping_short: Nth;
    #[ignore = "it has a fault"] one_way: Back;
    #[ignore = "it has a fault"] hashing_more: Hash;
    #[ignore = "it has a fault"] overwriting: Shrink;
    #[ignore = "it has a fault"] cloning_less: Clone;
    #[ignore = "it has a fault"] remembering: Clear;
    #[ignore = "it has a fault"] leaking: Leak;
    #[ignore = "it has a fault"] counting_refusals: Refusal;
}

#[track_caller]
pub fn assert_breaks(test: Adequacy, law: &str, steps: usize, sides: &str) {
    let report = test.run().unwrap();
    let fault = report.details.faults.first().unwrap_or_else(|| panic!("{report}"));
    assert_eq!(
        (report.verdict, fault.law.as_deref(), fault.witness.len()),
        (Verdict::Fault, Some(law), steps),
        "{report}"
    );
    assert!(fault.reason.contains(sides), "{report}");
    // It goes into a user's crate, which has none of the engine's helpers.
    assert!(fault.assertion.iter().all(|it| !it.contains("collect_vec")), "{report}");
}

#[test]
fn each_bug_breaks_its_law_in_the_fewest_steps_and_both_sides_are_shown() {
    assert_breaks(driver!(capping_len), "iterator", 4, "`len()` is 2, but the items left are 3");
    assert_breaks(
        driver!(miscounted),
        "length",
        4,
        "`list.len` is 3, but `list.iter()` gives 2 items",
    );
    assert_breaks(
        driver!(overpromising),
        "iterator",
        3,
        "`size_hint()` is (3, Some(3)), but the items left are 2",
    );
    assert_breaks(
        driver!(skipping_short),
        "iterator",
        3,
        "`nth(2)` gives 0, but going by `next` alone it should give nothing",
    );
    assert_breaks(driver!(one_way), "iterator", 3, "but going by `next` alone");
    assert_breaks(
        driver!(hashing_more),
        "hash",
        2,
        "the two are equal, but give a hasher different bytes",
    );
    assert_breaks(driver!(overwriting), "keeps_items", 3, "gave [0, 1] before the last step");
    assert_breaks(driver!(cloning_less), "changes_nothing", 5, "it gives Some(1), but `Push(0), ");
    assert_breaks(
        driver!(remembering),
        "resets",
        5,
        "it gives Some(2), but `Push(0), Pop` gives Some(1)",
    );
    assert_breaks(driver!(leaking), "drops", 3, "2 items made, and 1 never dropped");
    assert_breaks(
        driver!(counting_refusals),
        "refusal_changes_nothing",
        7,
        "it gives Some(2), but",
    );
}

#[test]
fn a_sound_type_has_every_law_checked_and_an_offer_fails_nothing() {
    for seed in 1..4 {
        let report = driver!(sound).seed(seed).run().unwrap();
        assert!(report.passed() && report.warnings.is_empty(), "{report}");
        assert_eq!(report.details.laws.iter().filter(|it| it.checks > 0).count(), 10, "{report}");
    }
}

#[test]
fn explaining_says_whether_an_offer_held() {
    let mut test = driver!(sound);
    test.plan.explains = true;
    let offers = test.run().unwrap().details.sample_runs.unwrap().offers;
    assert!(
        offers[0].broken.as_ref().unwrap().contains("breaks the law `changes_nothing(Op::Pop)`"),
        "{offers:?}"
    );
}
