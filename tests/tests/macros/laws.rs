//! `laws = [..]` and `invariant = ..`: when they are checked, and what counts as one fault.

use crate::planted_bugs::assert_breaks;
use pac_runtime::__tooling::store::Stored;
use pac_runtime::{Action, Adequacy, Claim, Learner, Reply, Report, driver, pac_adequate, reply};
use std::cell::Cell;
use std::collections::HashSet;
use std::hash::{Hash, Hasher};

#[derive(Action, Clone, Debug)]
enum Stream {
    Write(Vec<u8>),
    Read(Vec<u8>),
    Start(#[action(range = 0..=8)] usize),
    Sum,
}

/// A sum of bytes that also counts calls, and a counter that starts each read anew.
#[pac_adequate(laws = [split_input(Stream::Write(_)), split_output(Stream::Read(_)), any_size(Stream::Start(_))])]
#[ignore = "it has faults"]
fn chunked(sum: &mut usize, op: Stream) -> Reply {
    match op {
        Stream::Write(bytes) => reply!(*sum += bytes.len() + 1),
        Stream::Read(buffer) => reply!(Vec::from_iter(0..buffer.len())),
        Stream::Start(size) => reply!(*sum = usize::from(size == 1)),
        Stream::Sum => reply!(sum),
    }
}

fn hunted(test: Adequacy) -> Report {
    test.claim(Claim::Faults).learner(Learner::Active).run().unwrap()
}

#[test]
fn a_stream_must_not_depend_on_its_parts_or_its_buffer() {
    let report = hunted(driver!(chunked));
    let reasons = Vec::from_iter(report.details.faults.iter().map(|it| &*it.reason));
    assert_eq!(
        reasons,
        [
            "`Read([0, 0])` breaks the law `split_output(Stream::Read(_))`: it gives [0, 1], but `Read([0]), Read([0])` gives [0, 0]",
            "`Start(1), Sum` breaks the law `any_size(Stream::Start(_))`: it gives 1, but `Start(2), Sum` gives 0",
            "`Write([0, 0]), Sum` breaks the law `split_input(Stream::Write(_))`: it gives 3, but `Write([0]), Write([0]), Sum` gives 4",
        ]
    );
}

/// The balance is below zero for one step, and the next step of any kind repairs that.
#[pac_adequate(invariant = |(balance, _)| if *balance < 0 { Err(*balance) } else { Ok(()) })]
#[ignore = "it has a fault"]
fn account((balance, steps): &mut (i32, u8), pays_in: bool) {
    *steps = (*steps + 1) % 4;
    *balance = if pays_in || *steps != 3 { 0 } else { -5 };
}

#[test]
fn an_invariant_is_checked_after_each_step() {
    assert_breaks(driver!(account), "invariant", 3, "it gives Err(-5)");
}

/// The law's call changes the system, but only where the sequence has ended.
#[pac_adequate(laws = [agrees(calls.replace(1), 0), length(0, 0..0, on = false)])]
#[ignore = "its second law never applies"]
fn touchy(calls: &mut Cell<u8>, succeeds: bool) -> bool {
    succeeds && calls.get() == 0
}

#[test]
fn a_law_changes_no_reply_and_one_that_never_applies_is_a_warning() {
    let report = hunted(driver!(touchy));
    assert!(report.passed(), "{report}");
    assert!(
        report
            .warnings
            .iter()
            .any(|it| it.contains("`length(0, 0..0, on = false)`: it never applied")),
        "{report}"
    );
}

#[derive(Action, Clone, Copy, Debug)]
enum Tally {
    Add,
    Take,
    Empty,
}

/// Two actions forget to count.
#[pac_adequate(laws = [length(*count, 0..*items)])]
#[ignore = "it has faults"]
fn tally((items, count): &mut (u8, u8), op: Tally) {
    match op {
        Tally::Add if *items < 3 && *count < 9 => (*items, *count) = (*items + 1, *count + 1),
        Tally::Add => {}
        Tally::Take => *items = items.saturating_sub(1),
        Tally::Empty => *items = 0,
    }
}

#[test]
fn each_action_that_keeps_a_wrong_count_is_a_fault_of_its_own() {
    let faults = hunted(driver!(tally)).details.faults;
    let witnesses = Vec::from_iter(faults.iter().map(|it| it.witness.join(" ")));
    assert_eq!(witnesses, ["Add Empty", "Add Take"]);
}

fn halved(number: &u8) -> u8 {
    assert!(*number < 2, "too large");
    number / 2
}

#[pac_adequate(laws = [agrees(halved(count), 0), length(halved(count), 0..0)])]
#[ignore = "it has a fault"]
fn halving(count: &mut u8, adds: bool) {
    *count = count.saturating_add(adds.into());
}

#[test]
fn a_panic_that_two_laws_meet_is_one_fault() {
    let faults = hunted(driver!(halving)).details.faults;
    assert_eq!(Vec::from_iter(faults.iter().map(|it| it.witness.len())), [2]);
}

/// All are equal. The number says where its bytes are split for a hasher, and what length serde is told.
#[derive(Default)]
struct Pair(usize);

impl PartialEq for Pair {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl Hash for Pair {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let (start, end) = [1, 2].split_at(self.0);
        state.write(start);
        state.write(end);
    }
}

impl serde::Serialize for Pair {
    fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        serde::ser::SerializeSeq::end(to.serialize_seq(Some(self.0))?)
    }
}

impl<'d> serde::Deserialize<'d> for Pair {
    fn deserialize<D: serde::Deserializer<'d>>(from: D) -> Result<Self, D::Error> {
        Ok(Self(Vec::<u8>::deserialize(from)?.len()))
    }
}

#[pac_adequate(laws = [hash(pair, &Pair(0)), serde_round_trip(pair)])]
#[ignore = "it has faults"]
fn pair(pair: &mut Pair, is_split: bool) {
    pair.0 = is_split.into();
}

#[test]
fn what_only_some_hashers_and_formats_would_notice_is_a_fault() {
    let faults = hunted(driver!(pair)).details.faults;
    for end in ["into different writes", "a length of 1, but the items that it writes are 0"] {
        assert!(faults.iter().any(|it| it.reason.ends_with(end)), "{faults:?}");
    }
}

#[derive(Action, Clone, Copy, Debug)]
enum Chore {
    Add,
    Tidy,
    Refuse,
}

/// `Tidy` changes the far end of a long list, and `Refuse` changes a price though it fails.
#[pac_adequate(
    init = (vec![0; 4_000], "$1.50".to_owned()),
    laws = [keeps(list, on = Chore::Tidy), keeps(price, without = Chore::Add)],
)]
#[ignore = "it has faults"]
fn chores((list, price): &mut (Vec<u8>, String), op: Chore) -> bool {
    match op {
        Chore::Add => {}
        Chore::Tidy => list[3_900] = 7,
        Chore::Refuse => price.truncate(2),
    }
    !matches!(op, Chore::Refuse)
}

#[test]
fn a_change_far_into_a_value_and_one_by_a_refused_step_are_faults() {
    let faults = hunted(driver!(chores)).details.faults;
    assert_eq!(Vec::from_iter(faults.iter().map(|it| it.witness.join(" "))), ["Refuse", "Tidy"]);
    assert!(faults[0].reason.contains(r#"`price` gave ["$1.50"] before"#), "{faults:?}");
}

/// No action looks at the items, and their order differs each time that they are given.
#[pac_adequate(laws = [changes_nothing(Chore::Tidy), iterator(HashSet::<u8>::from_iter(0..*items))])]
#[ignore = "its first law has nothing to compare"]
fn blind(items: &mut u8, op: Chore) {
    *items = if matches!(op, Chore::Add) { 2 } else { 0 };
}

#[test]
fn answers_that_say_nothing_are_no_check_and_an_order_that_varies_is_no_fault() {
    let report = hunted(driver!(blind));
    assert!(report.passed(), "{report}");
    assert_eq!(Vec::from_iter(report.details.laws.iter().map(|it| it.checks > 0)), [false, true]);
}

/// Its invariant panics in one place after two steps, and in another after three.
#[pac_adequate(invariant = |steps| {
    assert!(*steps != 2, "two");
    assert!(*steps != 3, "three");
    true
})]
#[ignore = "it has faults"]
fn asserting(steps: &mut u8, is_double: bool) {
    *steps = (*steps + 1 + u8::from(is_double)) % 4;
}

#[test]
fn a_known_panic_of_an_invariant_does_not_cover_its_others() {
    let folder = tempfile::tempdir().unwrap();
    let run = |accept| {
        let (mut test, path) = (driver!(asserting), folder.path().join("faults"));
        test.plan.saved_faults = Some(Stored { accept, ..Stored::new(path) });
        let faults = hunted(test).details.faults;
        Vec::from_iter(faults.into_iter().filter(|it| !it.known).map(|it| it.reason))
    };
    assert!(matches!(&run(true)[..], [only] if only.contains("two")));
    assert!(matches!(&run(true)[..], [only] if only.contains("three")));
    assert_eq!(run(false), [""; 0]);
}

/// It can't take one input in two halves, which no search would come by.
#[pac_adequate(laws = [split_input(Stream::Write(_))])]
#[ignore = "it has a fault"]
fn cut_in_two(last: &mut Vec<u8>, op: Stream) {
    if let Stream::Write(bytes) = op {
        assert!(*last != [77, 201] || bytes != [54, 193]);
        *last = bytes;
    }
}

#[test]
fn a_panic_in_the_sequence_that_a_law_compares_with_is_a_fault() {
    let (mut test, folder) = (driver!(cut_in_two), tempfile::tempdir().unwrap());
    let path = folder.path().join("faults");
    std::fs::write(&path, "pac faults 1\n[\"Write([77, 201, 54, 193])\"]\n").unwrap();
    test.plan.saved_faults = Some(Stored::new(path));
    assert_eq!(hunted(test).witness.unwrap(), ["Write([77, 201])", "Write([54, 193])"]);
}
