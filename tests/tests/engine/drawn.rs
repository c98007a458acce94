//! Drawn arguments: what is drawn, and what a model says of it.

use pac_runtime::{
    Action, Adequacy, Claim, Handles, Learner, Pick, PickOr, Report, Verdict, reply,
};
use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

#[derive(Action, Clone, Debug)]
enum Cell {
    Put(String),
    Take,
}

#[derive(Action, Clone, Debug)]
enum Keyed {
    Add(u32),
    Remove(u32),
}

fn assert_is(report: &Report, verdict: Verdict, claim: Claim) {
    assert_eq!((report.verdict, report.claim), (verdict, Some(claim)), "{report}");
}

fn witness(test: Adequacy) -> String {
    let report = test.run().unwrap();
    assert_eq!(report.verdict, Verdict::Fault, "{report}");
    report.witness.unwrap().join(", ")
}

fn set() -> Adequacy {
    Adequacy::steps(Keyed::all, BTreeSet::new, |set, op| match op {
        Keyed::Add(key) => set.insert(key),
        Keyed::Remove(key) => set.remove(&key),
    })
    .learner(Learner::Active)
}

#[test]
fn control_that_ignores_its_data_closes() {
    let cell = Adequacy::steps(Cell::all, Option::default, |cell, op| match op {
        Cell::Put(text) => cell.replace(text).is_none(),
        Cell::Take => cell.take().is_some(),
    });
    let report = cell.max_states(2).run().unwrap();
    assert_is(&report, Verdict::Adequate, Claim::Closed);
    assert_eq!(report.states, 2);
}

#[test]
fn a_threshold_on_an_argument_is_in_the_closed_model() {
    let fuse = Adequacy::steps(Keyed::all, bool::default, |is_blown, op| match op {
        Keyed::Add(load) => !std::mem::replace(is_blown, *is_blown || load > 700),
        Keyed::Remove(_) => std::mem::take(is_blown),
    });
    let report = fuse.run().unwrap();
    assert_is(&report, Verdict::Adequate, Claim::Closed);
    let model = report.details.model.unwrap();
    assert!(model.vocabulary.actions().contains(&"Add(701)".to_owned()));
}

#[test]
fn control_that_depends_on_its_data_is_never_called_closed() {
    let report = set().run().unwrap();
    assert_is(&report, Verdict::Adequate, Claim::Approximate);
    assert!(
        report.to_string().contains("Whether `Add`, `Remove` succeed may depend on"),
        "{report}"
    );
    for demanding in [set().claim(Claim::Closed), set().max_states(500)] {
        assert!(!demanding.run().unwrap().passed());
    }
}

#[test]
fn states_are_counted_where_only_the_samples_close() {
    #[derive(Action, Clone, Debug)]
    enum Op {
        Write(Vec<u8>),
        Seek(u64),
    }
    let file = Adequacy::steps(Op::all, u64::default, |at, op| match op {
        Op::Write(bytes) => (*at < 100).then(|| *at += bytes.len() as u64).is_some(),
        Op::Seek(to) => {
            *at = to;
            true
        }
    });
    let report = file.run().unwrap();
    assert_is(&report, Verdict::Adequate, Claim::Approximate);
    assert!(report.states >= 2 && !report.to_string().contains("`Write([])`,"), "{report}");
}

#[test]
fn the_result_is_the_same_on_any_number_of_threads() {
    assert_eq!(set().threads(1).run().unwrap(), set().threads(3).run().unwrap());
}

#[test]
fn boundaries_are_drawn_and_shrunk_to() {
    fn of<A: Action + 'static>(is_bad: fn(&A) -> bool) -> String {
        witness(Adequacy::steps(A::all, || (), move |(), it| assert!(!is_bad(&it))))
    }
    assert_eq!(of(|&it: &i64| it == i64::MIN), i64::MIN.to_string());
    assert_eq!(of(|&it: &u16| it > 1_000), "1001");
    assert_eq!(of(|it: &f32| it.is_nan()), "NaN");
    assert_eq!(of(|it: &Vec<u8>| it.len() > 2), "[0, 0, 0]");
    assert_eq!(of(|it: &String| !it.is_ascii()), r#""\u{80}""#);
    assert_eq!(of(|it: &Duration| it.as_secs() > 1), "2s");
    assert_eq!(of(|it: &(Option<u8>, [bool; 2])| it.0 > Some(4)), "(Some(5), [false, false])");
}

#[test]
fn a_value_that_was_returned_is_drawn() {
    #[derive(Action, Clone, Debug)]
    enum Op {
        Issue,
        Redeem(u64),
    }
    const TOKEN: u64 = 918_273_645_546;
    let tokens = Adequacy::steps(Op::all, bool::default, |is_issued, op| match op {
        Op::Issue => reply!((std::mem::replace(is_issued, true), TOKEN)),
        Op::Redeem(token) => reply!(assert!(!*is_issued || token != TOKEN)),
    });
    assert_eq!(witness(tokens), format!("Issue, Redeem({TOKEN})"));
}

#[test]
fn sizes_are_modest_unless_a_range_asks() {
    #[derive(Action, Clone, Debug)]
    enum Op {
        Reserve(u32),
        At(usize),
        Write(Vec<Vec<u8>>),
        Asked(#[action(range = 10..=1 << 30)] usize),
    }
    let largest = Arc::<[AtomicUsize; 3]>::default();
    let seen = Arc::clone(&largest);
    let step = move |(): &mut (), op| {
        let (nth, size) = match op {
            Op::Reserve(size) => (0, size as usize),
            Op::At(size) => (0, size),
            Op::Write(lists) => (1, lists.concat().len()),
            Op::Asked(size) => (2, size),
        };
        assert!(nth < 2 || size >= 10);
        seen[nth].fetch_max(size, Relaxed) < usize::MAX
    };
    assert!(Adequacy::steps(Op::all, || (), step).claim(Claim::Faults).run().unwrap().passed());
    let [reserved, written, asked] = largest.each_ref().map(|it| it.load(Relaxed));
    assert!((1_000..5_000).contains(&reserved) && (100..5_000).contains(&written));
    assert_eq!(asked, 1 << 30);
}

#[test]
fn a_stale_handle_is_picked() {
    #[derive(Action, Clone, Debug)]
    enum Op {
        Insert,
        Remove(Pick),
    }
    // A slot is used again, so an old key names a newer item.
    type Arena = (Vec<Option<usize>>, Handles<(usize, usize)>);
    let arena = Adequacy::steps(Op::all, Arena::default, |(slots, keys), op| match op {
        Op::Insert => {
            slots.push(None);
            let free = slots.iter().position(Option::is_none).unwrap();
            slots[free] = Some(keys.len());
            reply!(keys.add((free, keys.len())))
        }
        Op::Remove(pick) => reply!(
            keys.get(pick).and_then(|&(slot, id)| slots[slot].take().map(|it| assert_eq!(it, id)))
        ),
    });
    assert_eq!(witness(arena), "Insert, Remove(Pick(0)), Insert, Remove(Pick(0))");
}

#[test]
fn a_name_that_the_type_does_not_admit_is_refused() {
    for (name, cause) in [("Add(-1)", "outside its type"), ("Add(x)", "Add(x)"), ("Ad(1)", "Ad(1)")]
    {
        let error = set().scenario([name]).run().unwrap_err().to_string();
        assert!(error.contains("scenario 1") && error.contains(cause), "{error}");
    }
    assert_eq!(set().replay(&["Add( 4000000000 )", "Remove(4000000000)"]), ["ok", "ok"]);
}

#[test]
fn a_list_made_from_samples_is_said_to_be_one() {
    let some = || Vec::from_iter(Cell::all().into_iter().skip(1));
    let report = Adequacy::steps(some, || (), |(), _| true).claim(Claim::Faults).run().unwrap();
    assert!(report.to_string().contains("no arguments were drawn"), "{report}");
}

#[test]
fn no_pass_comes_before_the_last_state_of_a_protocol_beside_drawn_data() {
    const LAST_STAGE: u8 = 12;
    #[derive(Action, Clone, Debug)]
    enum Op {
        Say(#[action(values = [0, 1, 2, 3, 4, 5])] u8),
        Add(u32),
        Remove(u32),
    }
    // A wrong word starts the protocol again, so random walks don't get through it.
    let step = |(stage, set): &mut (u8, BTreeSet<u32>), op| match op {
        Op::Say(word) => {
            let is_right = word == (*stage * *stage + *stage / 2) % 6;
            *stage = if is_right { LAST_STAGE.min(*stage + 1) } else { 0 };
            is_right
        }
        Op::Add(key) => set.insert(key),
        Op::Remove(key) => {
            let was_there = set.remove(&key);
            assert!(!was_there || *stage < LAST_STAGE, "the planted panic");
            was_there
        }
    };
    let found = witness(Adequacy::steps(Op::all, Default::default, step));
    assert_eq!(found.matches("Say").count(), usize::from(LAST_STAGE), "{found}");
}

#[test]
fn arguments_are_drawn_however_all_is_passed() {
    #[derive(Action, Clone, Debug)]
    struct Tagged(
        #[action(with = |n: u8| (n, std::time::Instant::now()))] (u8, std::time::Instant),
    );

    // Its `Debug` text differs each time that it is built.
    let tagged = Adequacy::steps(Tagged::all, || (), |(), Tagged((tag, _))| tag == 77);
    assert_eq!(tagged.replay(&["Tagged(77)"]), ["ok"]);
    let is_drawn = |list: fn() -> Vec<u8>| {
        Adequacy::steps(list, || (), |(), _| true).plan.source.shape().is_some()
    };
    assert!(is_drawn(|| u8::all().to_vec()) && !is_drawn(|| vec![0, 1, 2]));
}

#[test]
fn a_lost_key_that_is_seldom_found_again_shows_as_two_answers() {
    #[derive(Action, Clone, Debug)]
    enum Table {
        Insert(u32),
        Get(u32),
        Remove(u32),
        WithCapacity(u8),
        Clear,
    }

    for seed in 0..3 {
        let lost_look_ups = AtomicUsize::new(1);
        let step = move |keys: &mut Vec<u32>, op| match op {
            Table::Insert(key) => reply!(keys.push(key)),
            // The table grows at its fourth key, and misplaces the first three.
            Table::Get(key) if keys.len() > 3 && keys[..3].contains(&key) => {
                reply!(lost_look_ups.fetch_add(1, Relaxed).is_multiple_of(1_000))
            }
            Table::Get(key) => reply!(keys.contains(&key)),
            Table::Remove(key) => reply!(keys.retain(|it| *it != key)),
            Table::WithCapacity(room) => reply!(*keys = Vec::with_capacity(room.into())),
            Table::Clear => reply!(keys.clear()),
        };
        let test = Adequacy::steps(Table::all, Vec::new, step).claim(Claim::Faults).seed(seed);
        let report = test.run().unwrap();
        assert!(report.reason.contains("not deterministic"), "{report}");
    }
}

#[derive(Action, Clone, Copy, Debug)]
struct Slot {
    start: u32,
    end: u32,
}

#[derive(Action, Clone, Copy, Debug)]
enum Booking {
    Book(Slot),
}

#[test]
fn a_model_has_valid_arguments_though_equal_samples_are_not() {
    let book = |slots: &mut Vec<Slot>, Booking::Book(slot)| {
        let is_free = slots.iter().all(|it| it.end <= slot.start || slot.end <= it.start);
        (slot.start < slot.end).then(|| pac_runtime::reply!(is_free.then(|| slots.push(slot))))
    };
    let report = Adequacy::steps(Booking::all, Vec::new, book).run().unwrap();
    assert!(report.passed(), "{report}");
}

#[test]
fn a_size_is_never_given_the_large_value_of_another_argument() {
    #[derive(Action, Clone, Debug)]
    enum Op {
        Seek(#[action(range = 0..=1 << 32)] usize),
        Resize(usize),
    }
    let step = |(): &mut (), op| match op {
        Op::Seek(_place) => true,
        Op::Resize(len) => {
            assert!(len <= 4_097, "{len} is too much memory");
            len > 0
        }
    };
    let report = Adequacy::steps(Op::all, || (), step).claim(Claim::Faults).run().unwrap();
    assert!(report.passed(), "{report}");
}

#[test]
fn a_made_up_code_that_is_always_refused_gives_no_warning() {
    #[derive(Action, Clone, Debug)]
    enum Op {
        Issue,
        Redeem(PickOr<u32>),
    }

    let step = |(is_due, codes): &mut (bool, Handles<u32>), op| match op {
        Op::Issue => Some(reply!((!std::mem::replace(is_due, true)).then(|| codes.add(107_919)))),
        Op::Redeem(code) => Some(reply!(code.among(codes)? == 107_919 && std::mem::take(is_due))),
    };
    let report = Adequacy::steps(Op::all, Default::default, step).run().unwrap();
    assert!(report.passed() && report.warnings.is_empty(), "{report}");
}
