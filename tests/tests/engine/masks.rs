//! A mask covers only what an experiment has seen to move.

use crate::snapshots::Stored;
use pac_runtime::{Action, Adequacy, Claim, Handles, Learner, Pick, Reply, Verdict, reply};
use std::collections::HashMap;
use std::fs;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::SystemTime;

#[derive(Action, Clone, Copy, Debug)]
enum Op {
    Next,
    Show,
}

/// A counter that wraps at three. `show` is what `Show` returns.
fn counter(show: impl Fn(u8) -> Reply + Send + Sync + 'static) -> Adequacy {
    let step = move |count: &mut u8, op| match op {
        Op::Next => reply!(*count = (*count + 1) % 3),
        Op::Show => show(*count),
    };
    Adequacy::steps(Op::all, u8::default, step).claim(Claim::Faults).learner(Learner::Active)
}

fn seconds() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().unwrap().as_secs()
}

/// Both a snapshot and a reference pass `test(false)`, and stop `test(true)`. Gives the snapshot.
#[track_caller]
fn assert_edit_is_caught(test: impl Fn(bool) -> Adequacy) -> String {
    let stored = Stored::of(test(false));
    let report = stored.run(test(false).seed(1));
    assert!(report.passed() && !report.to_string().contains("of the comparison"), "{report}");
    assert_eq!(stored.run(test(true)).verdict, Verdict::Changed, "{}", stored.text());
    assert!(test(false).reference(test(false)).run().unwrap().passed());
    assert_eq!(test(true).reference(test(false)).run().unwrap().verdict, Verdict::Fault);
    stored.text()
}

#[test]
fn a_constant_counts_whatever_it_looks_like() {
    let now = seconds();
    let text = assert_edit_is_caught(|is_edited| {
        counter(move |count| reply!(("/tmp/a.rs:3", now + u64::from(is_edited && count == 2))))
    });
    assert!(!text.contains("varies"), "{text}");
}

#[test]
fn a_steady_order_counts() {
    assert_edit_is_caught(|is_edited| {
        let entries = if is_edited { [(2, 0), (1, 0)] } else { [(1, 0), (2, 0)] };
        counter(move |_| reply!(format_args!("{{{:?}, {:?}}}", entries[0], entries[1])))
    });
}

#[test]
fn the_items_of_a_hash_table_count_and_their_order_does_not() {
    assert_edit_is_caught(|is_edited| {
        counter(move |count| {
            let table =
                HashMap::<_, _>::from_iter((0..4).map(|key| (key, count * u8::from(!is_edited))));
            reply!((Vec::from_iter(&table), &table))
        })
    });
}

#[test]
#[cfg(target_os = "linux")]
fn the_date_is_varied_on_purpose_and_the_words_around_it_count() {
    let text = assert_edit_is_caught(|is_edited| {
        counter(move |count| {
            reply!(format!("{} due on day {}", count + u8::from(is_edited), seconds() / 86_400))
        })
    });
    assert!(text.contains(r#"`"0 due on day _"`"#), "{text}");
}

#[test]
#[cfg(target_os = "linux")]
fn the_process_its_temporary_folder_and_its_uptime_are_varied_on_purpose() {
    let text = assert_edit_is_caught(|is_edited| {
        counter(move |_| {
            reply!((std::process::id(), std::env::temp_dir(), std::time::Instant::now(), is_edited))
        })
    });
    assert!(text.contains(r#""(_, _, Instant { tv_sec: _, tv_nsec: _ }, false)""#), "{text}");
}

#[test]
fn a_constant_counts_in_a_place_where_other_values_move() {
    assert_edit_is_caught(|is_edited| {
        counter(move |count| match count {
            0 => reply!(format!("{:?}", uuid::Uuid::new_v4().as_fields().0)),
            _ => reply!(if is_edited { "admin" } else { "guest" }),
        })
    });
}

#[test]
fn an_id_that_should_be_the_same_must_stay_the_same() {
    assert_edit_is_caught(|is_edited| {
        let step = move |id: &mut uuid::Uuid, op| match op {
            Op::Next => reply!(*id = uuid::Uuid::new_v4()),
            Op::Show => reply!(if is_edited { uuid::Uuid::new_v4() } else { *id }),
        };
        Adequacy::steps(Op::all, uuid::Uuid::new_v4, step)
            .claim(Claim::Faults)
            .learner(Learner::Active)
    });
}

#[test]
fn the_current_folder_is_written_by_its_name() {
    let text = assert_edit_is_caught(|is_edited| {
        counter(move |_| {
            reply!(std::env::current_dir().unwrap().join(if is_edited { "b" } else { "a" }))
        })
    });
    assert!(text.contains("${PWD}"), "{text}");
}

#[test]
#[cfg(target_os = "linux")]
fn accepting_drops_a_mask_once_its_value_is_steady_and_not_while_it_moves_seldom() {
    use std::sync::atomic::{AtomicU64, Ordering};
    let stamped = |stamp: fn() -> u64| counter(move |count| reply!((count, stamp())));
    let stored = Stored::of(stamped(seconds));
    let masked = stored.text();
    assert!(masked.contains("varies"), "{masked}");

    // It first moves after more calls than two variations make.
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let seldom = || u64::from(CALLS.fetch_add(1, Ordering::Relaxed) % 9_000 == 8_999);
    assert_eq!(
        stored.accept(stamped(seldom)).matches("varies").count(),
        masked.matches("varies").count()
    );

    let steady = stored.accept(stamped(|| 7));
    assert!(!steady.contains("varies") && !steady.contains("unsteady"), "{steady}");
    assert_eq!(stored.accept(stamped(|| 7)), steady);
    assert_eq!(stored.run(stamped(|| 8)).verdict, Verdict::Changed);
}

#[test]
#[cfg(target_os = "linux")]
fn accepting_takes_back_the_walks_that_have_become_steady() {
    use std::sync::LazyLock;
    let aging = |stamp: fn() -> u64| {
        let step = move |steps: &mut u64, _: Op| {
            *steps += 1;
            reply!(if *steps == 60 { stamp() } else { 0 })
        };
        Adequacy::steps(Op::all, u64::default, step).claim(Claim::Faults).learner(Learner::Active)
    };
    // It is 0 in this run's own surroundings, and not once the process is varied.
    static PROCESS: LazyLock<u32> = LazyLock::new(std::process::id);
    LazyLock::force(&PROCESS);
    let stored = Stored::of(aging(|| u64::from(std::process::id() != *PROCESS)));
    assert!(stored.text().contains("\nunsteady "), "{}", stored.text());
    assert!(!stored.accept(aging(|| 0)).contains("\nunsteady "));
    assert_eq!(stored.run(aging(|| 1)).verdict, Verdict::Changed);
}

#[derive(Action, Clone, Debug)]
enum Chore {
    Add(#[action(range = 0..=5)] u8),
    Choose,
}

/// The urgency of each chore, by its number. `Choose` gives the numbers that `choose` picks.
fn chores(choose: fn(Vec<(usize, u8)>) -> Vec<usize>) -> Adequacy {
    let step = move |all: &mut HashMap<usize, u8>, op| match op {
        Chore::Add(urgency) => reply!(all.insert(all.len(), urgency).is_none()),
        Chore::Choose => reply!(choose(all.clone().into_iter().collect())),
    };
    Adequacy::steps(Chore::all, HashMap::new, step).claim(Claim::Faults).learner(Learner::Active)
}

/// The snapshot of `right` has a mask, passes it on other seeds, and stops each of `wrong` until that is accepted.
#[cfg(target_os = "linux")]
#[track_caller]
fn assert_ties_hide_nothing(right: impl Fn() -> Adequacy, wrong: [Adequacy; 2]) {
    let stored = Stored::of(right());
    let text = stored.text();
    assert!(text.contains("\nvaries \"Choose\"") && text.contains("\nexact "), "{text}");
    assert!((1..4).all(|seed| stored.run(right().seed(seed)).passed()), "{text}");
    for test in wrong {
        assert_eq!(stored.run(test.clone()).verdict, Verdict::Changed, "{text}");
        assert!(stored.accept(test.clone()).contains("\n  changed "));
        assert!(stored.run(test).passed());
        fs::write(&stored.path, &text).unwrap();
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_choice_whose_ties_vary_still_counts_where_there_is_no_tie() {
    let right = || chores(|all| Vec::from_iter(all.iter().max_by_key(|it| it.1).map(|it| it.0)));
    let least = chores(|all| Vec::from_iter(all.iter().min_by_key(|it| it.1).map(|it| it.0)));
    let oldest = chores(|all| Vec::from_iter(all.iter().map(|it| it.0).min()));
    assert_ties_hide_nothing(right, [least, oldest]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_ranking_whose_ties_vary_keeps_its_order_where_there_is_no_tie() {
    fn ranked(mut all: Vec<(usize, u8)>, key: fn(u8) -> u8) -> Vec<usize> {
        all.sort_by_key(|it| key(it.1));
        all.iter().map(|it| it.0).collect()
    }
    let right = || chores(|all| ranked(all, |it| 9 - it));
    let [reversed, unsorted] =
        [chores(|all| ranked(all, |it| it)), chores(|all| ranked(all, |_| 0))];
    assert_ties_hide_nothing(right, [reversed, unsorted]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_choice_whose_ties_are_rare_still_counts_where_there_is_no_tie() {
    #[derive(Action, Clone, Debug)]
    enum Ticket {
        Advance(#[action(range = 0..=1)] usize, #[action(range = 0..=2)] u8),
        LogTime(#[action(range = 0..=1)] usize),
        Survey,
    }
    // A ticket is solved after its three stages in their order. Time can be logged only at the first.
    let desk = |sign: i32| {
        let step = move |tickets: &mut HashMap<usize, (u8, i32)>, op| match op {
            Ticket::Advance(id, stage) => {
                let own = &mut tickets.entry(id).or_default().0;
                reply!((*own == stage).then(|| *own += 1))
            }
            Ticket::LogTime(id) => {
                reply!(tickets.get_mut(&id).filter(|it| it.0 == 1).map(|it| it.1 += 1))
            }
            Ticket::Survey => {
                let solved = tickets.iter().filter(|it| it.1.0 == 3);
                reply!(solved.max_by_key(|it| sign * it.1.1).map(|it| it.0))
            }
        };
        Adequacy::steps(Ticket::all, HashMap::new, step)
            .claim(Claim::Faults)
            .learner(Learner::Active)
    };
    let stored = Stored::of(desk(1));
    assert!(stored.run(desk(1).seed(1)).passed(), "{}", stored.text());
    assert_eq!(stored.run(desk(-1)).verdict, Verdict::Changed, "{}", stored.text());
}

#[test]
#[cfg(target_os = "linux")]
fn a_choice_by_a_count_is_compared_after_one_more_round_of_its_workflow() {
    #[derive(Action, Clone, Debug)]
    enum Work {
        Hire,
        Draft(Pick),
        Submit(Pick),
        Approve(Pick),
        Busiest,
    }
    // The teams by their numbers, the count of each one's approved claims, and each claim's team and stage.
    type Office = (Handles<usize>, HashMap<usize, i32>, Handles<(usize, u8)>);
    let office = |sign: i32| {
        let step = move |(teams, approved, claims): &mut Office, op| {
            let mut advance = |pick, stage| {
                let claim = claims.get_mut(pick).filter(|it| it.1 == stage)?;
                claim.1 += 1;
                Some(claim.0)
            };
            Some(match op {
                Work::Hire => reply!(teams.add(teams.len())),
                Work::Draft(team) => reply!(claims.add((*teams.get(team)?, 0))),
                Work::Submit(claim) => reply!(advance(claim, 0).is_some()),
                Work::Approve(claim) => reply!(
                    advance(claim, 1).map(|it| *approved.entry(it).or_default() += 1).is_some()
                ),
                Work::Busiest => {
                    reply!(approved.iter().max_by_key(|it| sign * it.1).map(|it| it.0))
                }
            })
        };
        Adequacy::steps(Work::all, Office::default, step)
            .claim(Claim::Faults)
            .learner(Learner::Active)
    };
    let stored = Stored::of(office(1));
    assert!(stored.text().contains("\nvaries \"Busiest\""), "{}", stored.text());
    assert_eq!(stored.run(office(-1)).verdict, Verdict::Changed, "{}", stored.text());
}

#[test]
fn a_tie_that_one_answer_nearly_always_wins_raises_no_alarm() {
    let lopsided = || {
        let rooms = || HashMap::<u8, bool>::from_iter((0..20).map(|it| (it, it == 0)));
        let step = |rooms: &mut HashMap<u8, bool>, op| match op {
            Op::Next => reply!(()),
            Op::Show => reply!(u8::from(rooms.values().next() == Some(&true))),
        };
        Adequacy::steps(Op::all, rooms, step).claim(Claim::Faults)
    };
    let stored = Stored::of(lopsided());
    let report = stored.run(lopsided().seed(1));
    assert!(report.passed() && stored.text().contains("\nvaries \"Show\""), "{report}");
}

/// Few walks have 60 steps, so `chance` decides the answer in few of a snapshot's sequences.
fn late_answer(chance: fn() -> bool) -> Adequacy {
    let step = move |steps: &mut u64, _: Op| {
        *steps += 1;
        reply!(u8::from(*steps == 60 && chance()))
    };
    Adequacy::steps(Op::all, u64::default, step).claim(Claim::Faults).learner(Learner::Active)
}

#[test]
fn an_answer_that_begins_to_vary_in_a_few_sequences_is_a_change_unless_it_seldom_does() {
    // Counters stand in for chance, so that the test goes the same way each time.
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let stored = Stored::of(late_answer(|| false));
    let tied =
        stored.run(late_answer(|| CALLS.fetch_add(1, Relaxed).count_ones().is_multiple_of(2)));
    assert_eq!(tied.verdict, Verdict::Changed, "{tied}");
    assert!(tied.to_string().contains("now differ from run to run"), "{tied}");
    let delayed = stored.run(late_answer(|| CALLS.fetch_add(1, Relaxed).is_multiple_of(11)));
    assert!(delayed.passed(), "{delayed}");
}

#[test]
fn a_sum_of_floats_in_hash_order_counts_but_for_its_last_digits() {
    let text = assert_edit_is_caught(|is_edited| {
        let rate = if is_edited { 1.11 } else { 1.1 };
        counter(move |count| {
            let terms =
                HashMap::<_, _>::from_iter((1..20).map(|it| (it, f64::from(it + count) * rate)));
            reply!(terms.values().sum::<f64>())
        })
    });
    assert!(text.contains("\nvaries \"Show\" \"\" rounded\n"), "{text}");
}

#[test]
fn a_value_that_the_clock_decides_in_some_states_gets_no_example_without_its_mask() {
    let timed = counter(|count| {
        let micros = SystemTime::UNIX_EPOCH.elapsed().unwrap().subsec_micros();
        reply!(if count == 2 { micros % 5 } else { count.into() })
    });
    let text = Stored::of(timed).text();
    assert!(text.contains("\nvaries ") && !text.contains("\nexact "), "{text}");
}
