//! A view leads exploration to what no reply hints at.

use pac_runtime::{Action, Adequacy, Claim, Outcome, Run, Verdict};
use pac_tests::{black_box, generate, glass_box};

#[test]
fn a_silent_secret_is_learned_beside_a_counter() {
    let truth = generate::secret(8, 10, Outcome::Ok, 3);
    assert_eq!(black_box(&truth).run().unwrap().states, 2);
    let report = glass_box(&truth, true).run().unwrap();
    assert_eq!(
        (report.verdict, report.claim, report.states),
        (Verdict::Adequate, Some(Claim::Closed), 10)
    );
}

#[test]
fn what_lies_behind_a_thousand_tries_of_two_steps_is_met() {
    let script = |run: &mut Run<u8>| {
        let (mut is_typed, mut tries) = (false, 0);
        while let Some(action) = run.next() {
            match action {
                0 => is_typed = true,
                1 => tries += u32::from(std::mem::take(&mut is_typed)),
                2 => assert!(std::mem::take(&mut tries) < 1_000, "locked"),
                _ => {}
            }
            run.report(true);
            run.view(tries);
        }
    };
    let report = Adequacy::script(|| (0..6).collect(), script).claim(Claim::Faults).run().unwrap();
    assert!(report.reason.ends_with("locked"), "{report}");
}

#[derive(Action, Clone, Debug)]
enum Pad {
    Key(#[action(range = 0..=9)] u8),
    Open,
}

#[test]
fn drawn_arguments_are_steered_too() {
    let script = |run: &mut Run<Pad>| {
        let mut matched = 0;
        run.view(matched);
        while let Some(action) = run.next() {
            match action {
                Pad::Key(key) if [7, 3, 9, 4, 4, 8, 5, 6].get(matched) == Some(&key) => {
                    matched += 1
                }
                Pad::Key(_) => matched = 0,
                Pad::Open => assert!(matched < 8, "opened"),
            }
            run.report(true);
            run.view(matched);
        }
    };
    let report = Adequacy::script(Pad::all, script).run().unwrap();
    assert_eq!(report.witness.map(|it| it.len()), Some(9));
}

#[test]
fn a_view_that_hides_the_state_takes_nothing_from_the_checks() {
    let run = |view: Option<fn(usize) -> usize>| {
        let script = move |run: &mut Run<bool>| {
            let mut depth = 0usize;
            while let Some(is_push) = run.next() {
                run.report(if is_push { depth < 5 } else { depth > 0 });
                depth = if is_push { 5.min(depth + 1) } else { depth.saturating_sub(1) };
                view.iter().for_each(|view| run.view(view(depth)));
            }
        };
        Adequacy::script(bool::all, script).max_states(4).run().unwrap()
    };
    for report in [run(None), run(Some(|_| 0)), run(Some(|depth| depth % 2))] {
        assert_eq!((report.verdict, report.states), (Verdict::Inadequate, 6), "{report}");
    }
}
