//! The laws of one state. Each is a method, which the attribute calls with the expressions of its line.

use super::Violation;
use super::iterator::Passes;
use crate::collections::{CollectVec, Order};
use crate::panics::Panic;
use crate::text::{contrast, counted};
use crate::values::digested;
use std::cmp::Ordering;
use std::fmt::{Debug, Display};
use std::hash::{Hash, Hasher};
use std::str::FromStr;

/// No more items of an iterator are counted or compared, since it may have no end.
const MOST_ITEMS: usize = 5_000;

/// One check of one law. If no method is called, the law did not apply.
#[derive(Default)]
pub struct Check {
    /// The source of each expression in the law's line.
    pub(super) source: &'static [&'static str],
    /// `Some` once the law has applied.
    pub(super) found: Option<Option<Violation>>,
    pub(super) cost: usize,
    pub(super) passes: Passes,
    /// What a `keeps` law saw before the step.
    kept: Option<Vec<String>>,
    /// The line's expressions are being evaluated. A panic in them does not break the law.
    is_preparing: bool,
}

/// What an invariant gives.
#[diagnostic::on_unimplemented(
    message = "an invariant gives a `bool` or a `Result`, and not `{Self}`"
)]
pub trait Holds {
    /// Its text if it does not hold, and the code that asserts `$1`.
    fn failure(self) -> Option<(String, &'static str)>;
}

impl Holds for bool {
    fn failure(self) -> Option<(String, &'static str)> {
        (!self).then(|| ("false".to_owned(), "assert!($1);"))
    }
}

impl<T, E: Debug> Holds for Result<T, E> {
    fn failure(self) -> Option<(String, &'static str)> {
        Some((text(&Err::<(), _>(self.err()?)), "($1).unwrap();"))
    }
}

/// What a value gives a hasher. Rust lets a hasher tell two writes from one, so they are kept apart.
#[derive(Default)]
struct Writes(Vec<Vec<u8>>);

impl Hasher for Writes {
    fn write(&mut self, bytes: &[u8]) {
        self.0.push(bytes.to_vec());
    }

    fn finish(&self) -> u64 {
        0
    }
}

/// Its `Debug` text, with a hash in place of a long end. Each `$` is doubled, as a template wants it.
pub(super) fn text(value: &dyn Debug) -> String {
    let text = digested(value);
    if text.contains('$') { text.replace('$', "$$") } else { text }
}

/// `None` if there are too many.
fn texts(items: impl IntoIterator<Item: Debug>) -> Option<Vec<String>> {
    let all = items.into_iter().take(MOST_ITEMS).map(|it| text(&it)).collect_vec();
    (all.len() < MOST_ITEMS).then_some(all)
}

fn sorted(mut texts: Vec<String>) -> Vec<String> {
    texts.order();
    texts
}

fn contrasted(lists: [&[String]; 2]) -> [String; 2] {
    contrast(lists.map(|it| format!("[{}]", it.join(", "))))
}

/// Plain Rust for the sorted texts of the items of `$0`.
const SORTED_SOURCE: &str = "{ let mut all: Vec<_> = $0.into_iter().map(|it| format!(\"{it:?}\")).collect(); all.sort(); all }";

impl Check {
    /// `turn` chooses among the ways in which a law can be checked. Without one, all are taken.
    pub(crate) fn new(source: &'static [&'static str], turn: Option<usize>) -> Self {
        Self { source, passes: Passes::new(turn), ..Self::default() }
    }

    /// `None` if the law did not apply. The number is its cost.
    pub(crate) fn finish(self) -> Option<(usize, Option<Violation>)> {
        Some((self.cost + 1, self.found?))
    }

    pub(crate) fn has_kept(&self) -> bool {
        self.kept.is_some()
    }

    /// Says that the law applied. If it did not hold, `broken` gives the two sides in words, and an
    /// assertion. In both, `$0` stands for the law's first expression.
    pub fn expect(&mut self, holds: bool, broken: &dyn Fn() -> (String, String)) {
        let found = self.found.get_or_insert(None);
        if !holds && found.is_none() {
            let (sides, assertion) = broken();
            let [sides, assertion] = [sides, assertion].map(|it| filled(&it, self.source));
            *found = Some(Violation { sides, assertion, ..Violation::default() });
        }
    }

    pub fn is_broken(&self) -> bool {
        matches!(self.found, Some(Some(_)))
    }

    /// Adds the `Debug` text of the values that a broken law is about, if they have any.
    pub fn mention(&mut self, values: [Option<&dyn Debug>; 2]) {
        if let (Some(Some(violation)), [Some(a), Some(b)]) = (&mut self.found, values) {
            let [a, b] = contrast([a, b].map(digested));
            violation.sides += &format!("; `Debug` prints the two as {a} and {b}");
        }
    }

    /// For a line whose expressions build values. If that panics, the law does not apply.
    pub fn prepare(&mut self, is_preparing: bool) {
        self.is_preparing = is_preparing;
    }

    /// Says that the line of the law `name` panicked.
    pub(crate) fn panicked(&mut self, name: &str, panic: &Panic) {
        if !self.is_preparing && !self.is_broken() {
            let place = panic.place_in_crate();
            self.found = Some(Some(Violation {
                sides: format!("it panics at {place}: {}", panic.said()),
                assertion: filled(
                    &self.passes.in_progress().unwrap_or(calls_of(name).to_owned()),
                    self.source,
                ),
                twin: None,
                panic_place: Some(place.to_owned()),
            }));
        }
    }

    /// The expressions are the closure's pattern and its body.
    pub fn invariant(&mut self, result: impl Holds) {
        let failure = result.failure();
        self.expect(failure.is_none(), &|| {
            let (gives, assertion) = failure.clone().unwrap_or_default();
            (format!("it gives {gives}"), format!("let $0 = &system; {assertion}"))
        });
    }

    pub fn agrees(&mut self, first: impl Debug, second: impl Debug) {
        let texts = [text(&first), text(&second)];
        self.expect(texts[0] == texts[1], &|| {
            let [first, second] = contrast(texts.clone());
            let assertion = "assert_eq!(format!(\"{:?}\", $0), format!(\"{:?}\", $1));";
            (format!("`$0` is {first}, but `$1` is {second}"), assertion.to_owned())
        });
    }

    pub fn length(&mut self, length: impl TryInto<u64>, items: impl IntoIterator) {
        let (length, mut items, mut count) =
            (length.try_into().unwrap_or(u64::MAX), items.into_iter(), 0);
        // Not by `count`, which an iterator may answer from the very length that is in question.
        while count < MOST_ITEMS && items.next().is_some() {
            count += 1;
        }
        self.cost += count / 8;
        let is_literal = self.source.first().is_some_and(|it| it.parse::<u64>().is_ok());
        self.expect(count as u64 == length.min(MOST_ITEMS as u64), &|| {
            let stated = if is_literal { String::new() } else { format!("`$0` is {length}, but ") };
            let more = if count == MOST_ITEMS { " or more" } else { "" };
            let sides = format!("{stated}`$1` gives {}{more}", counted(count, "item"));
            let assertion = "let mut items = 0; for _ in $1 { items += 1 } assert_eq!($0, items);";
            (sides, assertion.to_owned())
        });
    }

    pub fn emptiness(&mut self, is_empty: bool, length: impl TryInto<u64>) {
        let length = length.try_into().unwrap_or(u64::MAX);
        self.expect(is_empty == (length == 0), &|| {
            (
                format!("`$0` is {is_empty}, but `$1` is {length}"),
                "assert_eq!($0, $1 == 0);".to_owned(),
            )
        });
    }

    pub fn each<I: IntoIterator<Item: Debug>>(
        &mut self,
        items: I,
        mut holds: impl FnMut(I::Item) -> bool,
    ) {
        for item in items.into_iter().take(MOST_ITEMS) {
            let shown = text(&item);
            self.cost += 1;
            // A float that is not a number equals nothing, so no lookup finds it.
            self.expect(holds(item) || shown.contains("NaN"), &|| {
                (
                    format!("`$0` gives {shown}, for which the test is false"),
                    "assert!($0.into_iter().all($1));".to_owned(),
                )
            });
        }
    }

    pub fn equality<T: PartialEq + ?Sized>(&mut self, a: &T, b: &T) {
        let (is_equal, is_reverse_equal, is_unequal) = (a.eq(b), b.eq(a), a.ne(b));
        let assertion = || {
            "let (a, b) = ($0, $1); assert_eq!((a == b, a == b), (b == a, !(a != b)));".to_owned()
        };
        self.expect(is_equal == is_reverse_equal, &|| {
            (format!("`a == b` is {is_equal}, but `b == a` is {is_reverse_equal}"), assertion())
        });
        self.expect(is_equal != is_unequal, &|| {
            (format!("`a == b` and `a != b` are both {is_equal}"), assertion())
        });
    }

    pub fn equal_items(
        &mut self,
        is_equal: bool,
        a: impl IntoIterator<Item: Debug>,
        b: impl IntoIterator<Item: Debug>,
    ) {
        let Some((a, b)) = texts(a).zip(texts(b)) else { return };
        self.cost += a.len() + b.len();
        // A float that is not a number equals nothing, and the two zeros are equal.
        if a.iter().chain(&b).any(|it| it.contains("NaN") || it.contains("-0.0")) {
            return;
        }
        self.expect(is_equal || a != b, &|| {
            (
                format!("`$0` is false, but both have the items {}", contrasted([&a, &b])[0]),
                "assert!($0);".to_owned(),
            )
        });
        let (a, b) = (sorted(a), sorted(b));
        self.expect(!is_equal || a == b, &|| {
            let [a, b] = contrasted([&a, &b]);
            (format!("`$0` is true, but their items are {a} and {b}"), "assert!(!($0));".to_owned())
        });
    }

    pub fn hash<T: PartialEq + Hash + ?Sized>(&mut self, a: &T, b: &T) {
        if a == b {
            let [first, second] = [a, b].map(|value| {
                let mut writes = Writes::default();
                value.hash(&mut writes);
                writes.0
            });
            self.expect(first == second, &|| {
                let assertion = "#[derive(Default)] struct Writes(Vec<Vec<u8>>);
                    impl std::hash::Hasher for Writes { fn write(&mut self, bytes: &[u8]) { self.0.push(bytes.to_vec()) } fn finish(&self) -> u64 { 0 } }
                    fn writes(value: impl std::hash::Hash) -> Vec<Vec<u8>> { let mut writes = Writes::default(); value.hash(&mut writes); writes.0 }
                    let (a, b) = ($0, $1); assert!(a != b || writes(a) == writes(b));";
                let sides = match first.concat() == second.concat() {
                    true => "the two are equal, but split what they give a hasher into different writes",
                    false => "the two are equal, but give a hasher different bytes",
                };
                (sides.to_owned(), assertion.to_owned())
            });
        }
    }

    pub fn partial_order<T: PartialOrd + ?Sized>(&mut self, a: &T, b: &T) {
        let (order, reverse, is_equal) = (a.partial_cmp(b), b.partial_cmp(a), a == b);
        let mut agrees = |holds: bool, other: &dyn Fn() -> String, assertion: &str| {
            self.expect(holds, &|| {
                let sides = format!("`a.partial_cmp(b)` is {order:?}, but {}", other());
                (sides, format!("let (a, b) = ($0, $1); {assertion}"))
            });
        };
        agrees(
            is_equal == (order == Some(Ordering::Equal)),
            &|| format!("`a == b` is {is_equal}"),
            "assert_eq!(a == b, a.partial_cmp(b).is_some_and(|it| it.is_eq()));",
        );
        agrees(
            order == reverse.map(Ordering::reverse),
            &|| format!("`b.partial_cmp(a)` is {reverse:?}"),
            "assert_eq!(a.partial_cmp(b), b.partial_cmp(a).map(|it| it.reverse()));",
        );
    }

    pub fn order<T: Ord + ?Sized>(&mut self, a: &T, b: &T) {
        self.partial_order(a, b);
        let (total, partial) = (a.cmp(b), a.partial_cmp(b));
        self.expect(partial == Some(total), &|| {
            let assertion = "let (a, b) = ($0, $1); assert_eq!(PartialOrd::partial_cmp(a, b), Some(Ord::cmp(a, b)));";
            (format!("`a.cmp(b)` is {total:?}, but `a.partial_cmp(b)` is {partial:?}"), assertion.to_owned())
        });
    }

    pub fn equal_clone<T: Clone + PartialEq>(&mut self, value: &T) {
        // One that holds a NaN does not equal itself.
        if T::eq(value, value) {
            self.expect(value.clone() == *value, &|| {
                (
                    "it equals itself, but not its clone".to_owned(),
                    "assert!(Clone::clone($0) == *$0);".to_owned(),
                )
            });
        }
    }

    pub fn text_round_trip<T: Display + FromStr>(&mut self, value: &T) {
        let written = value.to_string();
        let again = written.parse::<T>().ok().map(|it| it.to_string());
        self.expect(again.as_ref() == Some(&written), &|| {
            let result = again.as_ref().map_or("can't be parsed".to_owned(), |it| format!("is read back as {}", text(it)));
            let assertion = "fn reread<T: std::str::FromStr + ToString>(it: &T) -> Option<String> { Some(it.to_string().parse::<T>().ok()?.to_string()) }
                assert_eq!(reread($0), Some($0.to_string()));";
            (format!("it prints as {}, which {result}", text(&written)), assertion.to_owned())
        });
    }

    /// Checks that a step leaves `value` as it was. It is called before the step, and again after it.
    pub fn keeps(&mut self, value: impl Debug) {
        self.compare_with_kept(vec![text(&value)], "format!(\"{:?}\", $0)");
    }

    /// As [`Self::keeps`], for items in any order.
    pub fn keeps_items(&mut self, items: impl IntoIterator<Item: Debug>) {
        if let Some(items) = texts(items) {
            self.compare_with_kept(sorted(items), SORTED_SOURCE);
        }
    }

    fn compare_with_kept(&mut self, now: Vec<String>, source: &str) {
        self.cost += now.len();
        let Some(before) = self.kept.take() else { return self.kept = Some(now) };
        self.expect(before == now, &|| {
            let [before, now] = contrasted([&before, &now]);
            let assertion =
                format!("let before = {source};{}assert_eq!(before, {source});", Self::LAST_STEP);
            (
                format!("`$0` gave {before} before the last step, and gives {now} after it"),
                assertion,
            )
        });
    }

    /// In an assertion, this marks the place of the witness's last step.
    pub const LAST_STEP: &str = " /* the last step */ ";
}

/// Plain Rust that makes the calls of the law `name`, for when one of them has panicked.
fn calls_of(name: &str) -> &'static str {
    match name {
        "invariant" => "let $0 = &system; let _ = $1;",
        "agrees" | "emptiness" => "format!(\"{:?} {:?}\", $0, $1);",
        "length" => "let _ = $0; for _ in $1 {}",
        "each" => "$0.into_iter().all($1);",
        "equal_items" => "let _ = $0; for _ in $1 {} for _ in $2 {}",
        "equality" => "let (a, b) = ($0, $1); let _ = (a == b, b == a, a != b);",
        "hash" => {
            "use std::hash::{BuildHasher, RandomState}; let (a, b) = ($0, $1); let _ = (a == b, RandomState::new().hash_one((a, b)));"
        }
        "partial_order" => {
            "let (a, b) = ($0, $1); let _ = (a == b, a.partial_cmp(b), b.partial_cmp(a));"
        }
        "order" => {
            "let (a, b) = ($0, $1); let _ = (a == b, a.partial_cmp(b), b.partial_cmp(a), Ord::cmp(a, b));"
        }
        "equal_clone" => "let _ = (*$0 == *$0, Clone::clone($0) == *$0);",
        "text_round_trip" => {
            "fn reread<T: std::str::FromStr + ToString>(it: &T) { it.to_string().parse::<T>().map(|it| it.to_string()); } reread($0);"
        }
        "serde_round_trip" => {
            "fn reread<T: serde::Serialize + serde::de::DeserializeOwned>(it: &T) { serde_json::from_str::<T>(&serde_json::to_string(it).unwrap()); } reread($0);"
        }
        "keeps" => "format!(\"{:?}\", $0);",
        _ => "for _ in $0 {}",
    }
}

/// `template` with the `nth` of `source` for each `$nth`, and `$` for each `$$`.
fn filled(template: &str, source: &[&str]) -> String {
    template.split("$$").map(|it| filled_piece(it, source)).collect_vec().join("$")
}

fn filled_piece(template: &str, source: &[&str]) -> String {
    let mut pieces = template.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let nth = piece.chars().next().and_then(|it| it.to_digit(10));
        match nth.and_then(|nth| source.get(nth as usize)) {
            Some(code) => text.extend([&code.replace('\n', " "), &piece[1..]]),
            None => text.extend(["$", piece]),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dollar_in_a_value_is_shown_as_it_is() {
        let mut check = Check::new(&["a", "b"], None);
        check.agrees("$0", "$1");
        check.mention([Some(&"$0"), Some(&"$1")]);
        let sides = check.finish().unwrap().1.unwrap().sides;
        assert_eq!(
            sides,
            r#"`a` is "$0", but `b` is "$1"; `Debug` prints the two as "$0" and "$1""#
        );
    }
}
