//! Values, as snapshots pin them and references compare them.

use crate::snapshots::Stored;
use pac_runtime::{Action, Adequacy, Claim, Learner, Reply, Verdict, reply};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::time::{Duration, Instant, SystemTime};

#[derive(Action, Clone, Debug)]
enum Op {
    Insert(u8, String),
    Remove(u8),
    List,
}

type Map = BTreeMap<u8, String>;

fn step(map: &mut Map, op: Op) -> Reply {
    match op {
        Op::Insert(key, text) => reply!(map.insert(key, text)),
        Op::Remove(key) => reply!(map.remove(&key)),
        Op::List => reply!(map),
    }
}

/// `list` stands in for what `List` returns.
fn map(list: impl Fn(&Map) -> Reply + Send + Sync + 'static) -> Adequacy {
    let step = move |map: &mut Map, op| if let Op::List = op { list(map) } else { step(map, op) };
    Adequacy::steps(Op::all, Map::new, step).claim(Claim::Faults)
}

fn sound() -> Adequacy {
    map(|map| reply!(map))
}

/// It lists only so many entries.
fn cut(most: usize) -> Adequacy {
    map(move |map| reply!(map.iter().take(most).collect::<BTreeMap<_, _>>()))
}

/// Its size, which is `off` by so much, among things that differ from run to run.
fn noisy(off: usize) -> Adequacy {
    map(move |map| {
        let hashed: HashMap<_, _> = map.iter().collect();
        let times = (Instant::now(), SystemTime::now());
        reply!((map.len() + off, &hashed, &raw const *Box::new(0), times))
    })
    .learner(Learner::Active)
}

fn cell(offset: u32) -> Adequacy {
    let step = move |cell: &mut Option<u32>, puts: Option<bool>| match puts {
        Some(is_high) => reply!(cell.insert(u32::from(is_high))),
        None => reply!(cell.take().map(|value| value + offset)),
    };
    Adequacy::steps(Option::<bool>::all, || None, step)
}

#[test]
fn a_value_adds_no_states_and_a_wrong_one_is_a_change() {
    let stored = Stored::of(cell(0).max_states(2));
    assert!(stored.text().contains("state 1 via"), "{}", stored.text());
    let report = stored.run(cell(1));
    assert_eq!(report.verdict, Verdict::Changed);
    assert!(report.reason.starts_with("`Some(false), None`: was Some(0), now Some(1)"), "{report}");
}

#[test]
fn a_snapshot_needs_no_closed_model() {
    let whole = |test: Adequacy| test.claim(Claim::Approximate).learner(Learner::Active);
    let stored = Stored::of(whole(sound()));
    assert_eq!(stored.run(whole(sound()).seed(1)).claim, Some(Claim::Approximate));
    let report = stored.run(whole(cut(1)));
    assert_eq!(report.verdict, Verdict::Changed);
    assert!(report.reason.starts_with("`Insert("), "{report}");
}

#[test]
fn a_change_that_no_example_shows_is_caught_by_a_digest() {
    let stored = Stored::of(sound());
    assert!(stored.text().lines().count() < 500);
    let report = stored.run(cut(8));
    assert_eq!(report.verdict, Verdict::Changed);
    assert!(report.reason.contains("only a hash"), "{report}");
    let witness: Vec<&str> = report.witness.iter().flatten().map(String::as_str).collect();
    let differing = sound().reference(cut(8));
    assert!(
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| differing.replay(&witness)))
            .is_err()
    );
}

#[test]
fn accepting_under_another_seed_keeps_every_byte() {
    let stored = Stored::of(sound());
    assert_eq!(stored.text(), stored.accept(sound().seed(7).threads(2)));
}

#[test]
fn an_added_action_leaves_the_pins_in_force() {
    #[derive(Action, Clone, Debug)]
    enum Wider {
        Clear,
        Insert(u8, String),
        Remove(u8),
        List,
    }
    let wider = |most: usize| {
        let step = move |map: &mut Map, op| match op {
            Wider::Clear => reply!(map.clear()),
            Wider::Insert(key, text) => step(map, Op::Insert(key, text)),
            Wider::Remove(key) => step(map, Op::Remove(key)),
            Wider::List => reply!(map.iter().take(most).collect::<BTreeMap<_, _>>()),
        };
        Adequacy::steps(Wider::all, Map::new, step).claim(Claim::Faults)
    };
    let stored = Stored::of(sound());
    let report = stored.run(wider(usize::MAX));
    assert!(report.passed() && report.to_string().contains("does not cover `Clear`"), "{report}");
    assert_eq!(stored.run(wider(8)).verdict, Verdict::Changed);
}

#[test]
fn what_varies_is_left_out_and_named_and_the_rest_is_still_pinned() {
    let stored = Stored::of(noisy(0));
    let report = stored.run(noisy(0).seed(1).threads(2));
    assert!(report.passed() && report.warnings.is_empty(), "{report}");
    let named = "run: `List.2`; `List.3.0.tv_nsec`; `List.3.0.tv_sec`; `List.3.1.tv_nsec`; `List.3.1.tv_sec`; the order in `List.1`";
    assert!(report.to_string().contains(named), "{report}");
    assert_eq!(stored.run(noisy(1)).verdict, Verdict::Changed);
}

#[test]
fn values_that_are_turned_off_are_not_pinned_and_turning_them_off_is_no_match() {
    let stored = Stored::of(cell(0).values(false));
    assert!(stored.run(cell(1).values(false)).passed());
    let report = stored.run(cell(1));
    assert!(report.passed() && report.to_string().contains("the snapshot holds none"), "{report}");
    stored.accept(cell(0));
    assert!(!stored.run(cell(1).values(false)).passed());
}

#[test]
fn a_reference_gives_the_shortest_sequence_and_both_answers() {
    assert_eq!(
        cut(1).reference(sound()).run().unwrap().reason,
        r#"`Insert(0, ""), Insert(1, ""), List` gives {0: ""}, but the reference gives {0: "", 1: ""}"#
    );
    assert!(cut(1).reference(sound()).values(false).run().unwrap().passed());
    let report = cell(0).reference(cell(3)).run().unwrap();
    assert_eq!(report.witness.unwrap()[1..], ["None"]);
}

#[test]
fn a_reference_is_not_held_to_what_varies() {
    let report = noisy(0).reference(noisy(0)).run().unwrap();
    assert!(report.passed() && report.to_string().contains("left out of the values"), "{report}");
    assert_eq!(noisy(0).reference(noisy(1)).run().unwrap().witness.unwrap(), ["List"]);
}

#[test]
fn a_reference_that_panics_or_has_other_actions_is_no_agreement() {
    let report = sound().reference(map(|_| panic!("unwritten"))).run().unwrap();
    assert!(report.verdict == Verdict::Fault && report.reason.contains("unwritten"), "{report}");
    let error = sound().reference(cell(0)).run().unwrap_err().to_string();
    assert!(error.contains("the reference has no action"), "{error}");
}

#[test]
fn no_damage_to_pins_panics_or_goes_unnoticed() {
    crate::snapshots::assert_damage_is_noticed(
        &Stored::of(sound().learner(Learner::Active)).text(),
    );
}

#[test]
fn a_limit_that_moves_is_a_change() {
    #[derive(Action, Clone, Debug)]
    enum Op {
        Send(u32),
        Write(Vec<u8>),
    }
    let limited = |[most, longest, counted]: [usize; 3]| {
        let step = move |is_on: &mut bool, op| match op {
            Op::Send(number) => {
                reply!(std::mem::replace(is_on, !*is_on) && number as usize <= most)
            }
            Op::Write(bytes) => {
                reply!((bytes.len() <= longest).then_some(bytes.len().min(counted)))
            }
        };
        Adequacy::steps(Op::all, bool::default, step)
    };
    let stored = Stored::of(limited([50, 64, 999]));
    for limits in [[49, 64, 999], [51, 64, 999], [50, 128, 999], [50, 63, 999], [50, 64, 32]] {
        assert_eq!(
            stored.run(limited(limits).claim(Claim::Faults)).verdict,
            Verdict::Changed,
            "{limits:?}"
        );
    }

    // A limit that is accepted is pinned on both sides, and the other action keeps its lines.
    let before = stored.text();
    let after = stored.accept(limited([750, 64, 999]));
    let write = before.split("\n\n").find(|it| it.starts_with("kind \"Write\"")).unwrap();
    assert!(after.contains(write), "{before}\n{after}");
    for most in [749, 751] {
        let report = stored.run(limited([most, 64, 999]).claim(Claim::Faults));
        assert_eq!(report.verdict, Verdict::Changed, "{after}");
    }
}

#[test]
fn a_steady_value_is_not_taken_for_a_time_or_an_address() {
    let steady = |off: u32| {
        map(move |map| {
            let sum =
                map.keys().fold(7u32, |sum, &key| (sum ^ u32::from(key)).wrapping_mul(0x0100_0193));
            reply!((sum ^ off, format!("{:#x}, due 2026-03-01", (1u64 << 32) + u64::from(sum))))
        })
    };
    let stored = Stored::of(steady(0));
    assert!(!stored.text().contains("varies"), "{}", stored.text());
    assert_eq!(stored.run(steady(1)).verdict, Verdict::Changed);
}

#[test]
fn hash_order_within_hash_order_hides_nothing_else() {
    let nested = |off: usize| {
        map(move |map| {
            let letters = |text: &String| Vec::from_iter(HashSet::<char>::from_iter(text.chars()));
            let entry = |(key, text): (&u8, &String)| {
                (*key, (text.len() + off * usize::from(map.len() > 2), letters(text)))
            };
            reply!(Vec::from_iter(HashMap::<_, _>::from_iter(map.iter().map(entry))))
        })
        .learner(Learner::Active)
    };
    let stored = Stored::of(nested(0));
    assert!(stored.run(nested(0)).passed());
    assert_eq!(stored.run(nested(1)).verdict, Verdict::Changed, "{}", stored.text());
    assert_eq!(nested(0).reference(nested(1)).run().unwrap().verdict, Verdict::Fault);
}

#[test]
fn an_inner_variant_that_varies_does_not_hide_its_siblings() {
    #[derive(Action, Clone, Debug)]
    enum Question {
        Age,
        Len,
    }
    #[derive(Action, Clone, Debug)]
    struct Ask(Question);
    let asked = |len: u8| {
        let step = move |born: &mut Instant, Ask(question)| match question {
            Question::Age => reply!(born.elapsed()),
            Question::Len => reply!(len),
        };
        Adequacy::steps(Ask::all, Instant::now, step).claim(Claim::Faults)
    };
    assert_eq!(Stored::of(asked(0)).run(asked(1)).witness.unwrap(), ["Ask(Len)"]);
}

#[test]
fn the_end_of_a_long_value_counts_and_a_lost_value_is_named() {
    let long = |last: u8| reply!([[0; 9_000], [last; 9_000]]);
    assert_ne!(long(1), long(2));
    struct Opaque;
    let report = Stored::of(map(|_| reply!(Some(Opaque)))).run(map(|_| reply!(Some(Opaque))));
    assert!(report.to_string().contains("Opaque>` was returned and gave no value"), "{report}");
    let plain = || Adequacy::steps(bool::all, || (), |(), _| Ok::<u8, ()>(3)).claim(Claim::Faults);
    assert!(Stored::of(plain()).run(plain()).to_string().contains("`reply!(..)` too"));
}

#[test]
fn a_hang_of_the_reference_has_the_steps_that_lead_to_it() {
    let counting = |hangs_at: u8| {
        let step = move |count: &mut u8, ()| {
            *count = count.saturating_add(1);
            if *count == hangs_at {
                std::thread::sleep(Duration::MAX);
            }
        };
        Adequacy::steps(<()>::all, u8::default, step).timeout(Duration::from_millis(300))
    };
    let report = counting(0).reference(counting(3)).run().unwrap();
    assert_eq!(report.witness.unwrap().len(), 3);
}

/// After many steps it flips a coin, once `has_coin` and a value has been asked for. So no search meets that.
fn late_coin(has_coin: bool) -> Adequacy {
    use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

    struct Steps(usize, std::sync::Arc<AtomicBool>);
    impl std::fmt::Debug for Steps {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            self.1.store(true, Relaxed);
            self.0.fmt(f)
        }
    }
    let was_asked = std::sync::Arc::<AtomicBool>::default();
    let step = move |steps: &mut usize, _: bool| {
        *steps += 1;
        let is_lost = has_coin && *steps == 30 && was_asked.load(Relaxed) && rand::random();
        reply!((!is_lost).then(|| Steps(*steps, was_asked.clone())))
    };
    Adequacy::steps(bool::all, || 0, step).claim(pac_runtime::Claim::Faults)
}

#[test]
fn an_outcome_that_varies_only_in_a_snapshots_sequences_is_a_fault() {
    let stored = Stored::of(late_coin(false));
    let compared = stored.run(late_coin(true));
    std::fs::remove_file(&stored.path).unwrap();
    for report in [compared, stored.run(late_coin(true))] {
        assert!(report.reason.starts_with("the system is not deterministic"), "{report}");
    }
}

#[test]
fn only_the_run_that_first_leaves_out_a_value_tells_of_it_unasked() {
    let (stored, is_told) = (Stored::of(noisy(0)), |report: pac_runtime::Report| {
        report.details.urgent_notes.concat().contains("left out of the values")
    });
    assert!(!is_told(stored.run(noisy(0))) && !is_told(stored.accepting(noisy(0))));
    std::fs::remove_file(&stored.path).unwrap();
    assert!(is_told(stored.run(noisy(0))));
}
