//! Systems that are too large to close.

use crate::faults::Op;
use crate::growth::{both_forms, unbounded};
use pac_engine::random::Random;
use pac_runtime::{
    Action, Actions, Adequacy, Claim, IntoReply, Outcome, Refusal, Reply, Report, Run, Verdict,
};
use pac_tests::beside::{Beside, Data};
use pac_tests::{black_box, generate, learned, ssh};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

fn stack() -> Adequacy {
    Adequacy::steps(Op::all, || 0, unbounded)
}

#[track_caller]
fn assert_is(report: &Report, verdict: Verdict, claim: Claim) {
    assert_eq!((report.verdict, report.claim), (verdict, Some(claim)), "{report}");
}

/// The number in the next step's "`option = number`".
#[track_caller]
fn advised<T: std::str::FromStr>(report: &Report, option: &str) -> T {
    let step = report.details.next_step.as_deref().unwrap_or_default();
    let number =
        step.split(&format!("`{option} = ")).nth(1).and_then(|rest| rest.split('`').next());
    number.and_then(|number| number.parse().ok()).unwrap_or_else(|| panic!("{report}"))
}

#[test]
fn a_stack_passes_with_both_bounds_in_both_forms() {
    for test in both_forms() {
        let report = test.run().unwrap();
        assert_is(&report, Verdict::Adequate, Claim::Approximate);
        assert!(report.bcr_lower > Some(0.95) && report.novelty_upper < Some(0.1), "{report}");
        assert!(report.details.baseline < Some(0.9) && report.warnings.is_empty(), "{report}");
        assert!(report.to_string().contains("repeating `Push` keeps"), "{report}");
    }
    assert_eq!(stack().run().unwrap(), stack().threads(3).run().unwrap());
}

#[test]
fn whatever_needs_a_closed_model_refuses_the_weaker_claim() {
    for (test, advice) in [
        (stack().claim(Claim::Closed), "remove `claim = closed`"),
        (stack().max_states(200), "remove `max_states`"),
    ] {
        let report = test.run().unwrap();
        assert_is(&report, Verdict::Inadequate, Claim::Closed);
        assert!(report.bcr.is_none() && report.to_string().contains(advice), "{report}");
    }
}

#[test]
fn no_pass_comes_before_the_last_state_of_a_protocol_beside_data() {
    for (protocol, data, refusal) in [
        (ssh::truth(), Data::Stack, Refusal::Continues),
        (ssh::truth(), Data::Stack, Refusal::Ends),
        (generate::narrow(25, 6, 1), Data::Stack, Refusal::Ends),
        (generate::narrow(20, 8, 2), Data::Set, Refusal::Continues),
    ] {
        let sound = Beside { protocol, data, refusal, has_panic: false };
        let (report, has_seen_all) = sound.run(|test| test);
        assert_is(&report, Verdict::Adequate, Claim::Approximate);
        assert!(has_seen_all, "{report}");
        let (report, _) = Beside { has_panic: true, ..sound }.run(|test| test);
        assert_eq!(report.verdict, Verdict::Fault, "{report}");
    }
}

/// `count` slots that each hold one item, beside a handshake of 10 steps. `check` sees the slots and
/// the handshake's stage after each step.
fn slots(count: usize, check: fn(&[bool], usize)) -> Adequacy {
    #[derive(Clone, Copy)]
    enum Call {
        Put(usize),
        Take(usize),
        Send(usize),
    }
    /// Each call is a kind of its own, as each method of a type is.
    impl std::fmt::Debug for Call {
        fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
            match self {
                Self::Put(slot) => write!(f, "Put{slot}"),
                Self::Take(slot) => write!(f, "Take{slot}"),
                Self::Send(message) => write!(f, "Send{message}"),
            }
        }
    }
    const STEPS: [usize; 10] = [3, 1, 2, 1, 0, 2, 3, 3, 1, 0];
    let calls = move || {
        let of_slots = (0..count).flat_map(|slot| [Call::Put(slot), Call::Take(slot)]);
        of_slots.chain((0..4).map(Call::Send)).collect()
    };
    let step = move |(slots, stage): &mut (Vec<bool>, usize), call| {
        let is_ok = match call {
            Call::Put(slot) => !std::mem::replace(&mut slots[slot], true),
            Call::Take(slot) => std::mem::take(&mut slots[slot]),
            Call::Send(message) => {
                let is_next = STEPS.get(*stage) == Some(&message);
                *stage = if is_next { *stage + 1 } else { 0 };
                is_next
            }
        };
        check(slots, *stage);
        is_ok
    };
    Adequacy::steps(Actions::listed(calls), move || (vec![false; count], 0), step)
}

#[test]
fn many_independent_parts_pass_and_the_largest_is_still_closed() {
    let report = slots(25, |_, _| {}).run().unwrap();
    assert_is(&report, Verdict::Adequate, Claim::Approximate);
    assert!(report.executions < 150_000, "{report}");
    assert!(report.to_string().contains("the system has 11 states"), "{report}");
}

#[test]
fn a_fault_that_takes_two_of_many_parts_is_found() {
    let report = slots(25, |slots, stage| assert!(!slots[17] || stage < 10)).run().unwrap();
    assert_eq!(report.verdict, Verdict::Fault, "{report}");
}

#[test]
fn a_starved_run_does_not_pass_and_its_advice_will_do() {
    for budget in [1, 100, 300] {
        let report = stack().budget(budget).run().unwrap();
        assert!(!report.passed() && report.executions <= budget, "{report}");
    }
    for test in [stack(), ssh::steps(), ssh::sequences()] {
        let starved = test.clone().budget(300).run().unwrap();
        let report = test.budget(advised(&starved, "budget")).run().unwrap();
        assert!(!starved.passed() && report.passed(), "{report}");
    }
    let tight = ssh::steps().max_states(5).run().unwrap();
    assert_eq!(advised::<usize>(&tight, "max_states"), 19);
    assert!(tight.to_string().contains("; but no pass, as observations tell"), "{tight}");
}

/// A stack whose `Peek` lies when a hash of the steps so far says so.
fn liar(shows_hash: bool) -> Adequacy {
    Adequacy::script(Op::all, move |run: &mut Run<Op>| {
        let (mut depth, mut random) = (0, Random::new(0));
        while let Some(op) = run.next() {
            let lies = op == Op::Peek && random.clone().one_in(2);
            run.report(unbounded(&mut depth, op) != lies);
            random = Random::new(random.bits() ^ op as u64);
            if shows_hash {
                run.view((depth, random.clone().one_in(2)));
            }
        }
    })
}

#[test]
fn what_guards_can_not_predict_fails_until_a_view_shows_it_or_less_is_asked() {
    let report = liar(false).run().unwrap();
    assert_is(&report, Verdict::Inadequate, Claim::Approximate);
    assert!(report.to_string().contains("that decide `Peek`"), "{report}");
    assert!(liar(false).eps(advised(&report, "eps")).run().unwrap().passed());
    assert_is(&liar(true).run().unwrap(), Verdict::Adequate, Claim::Approximate);
}

#[test]
fn a_view_of_a_step_in_progress_does_not_give_its_reply_away() {
    let test = Adequacy::script(Op::all, |run: &mut Run<Op>| {
        let mut random = Random::new(0);
        while let Some(op) = run.next() {
            random = Random::new(random.bits() ^ op as u64);
            let is_ok = random.one_in(2);
            run.view(is_ok);
            run.report(is_ok);
        }
    });
    let report = test.run().unwrap();
    assert!(!report.passed() && report.bcr < Some(0.85), "{report}");
}

#[test]
fn a_view_that_differs_between_two_runs_is_an_error_under_any_claim() {
    static RUNS: AtomicUsize = AtomicUsize::new(0);
    let test = Adequacy::script(bool::all, |run: &mut Run<bool>| {
        let mut is_on = false;
        while let Some(to) = run.next() {
            run.report(std::mem::replace(&mut is_on, to) != to);
            run.view(("run", RUNS.fetch_add(1, Relaxed)));
        }
    });
    for claim in [Claim::Closed, Claim::Faults] {
        let error = test.clone().claim(claim).run().unwrap_err().to_string();
        assert!(error.starts_with("the view differs between two runs of `"), "{error}");
        assert!(error.contains(r#"first `("run", "#), "{error}");
    }
}

#[test]
fn values_alone_earn_no_score_and_the_advice_passes() {
    let count = |calls: &mut u32, op: Op| {
        *calls += u32::from(op == Op::Push);
        Reply::new(Outcome::Ok).with_output(calls.to_string())
    };
    let test = Adequacy::steps(Op::all, || 0, count);
    let report = test.run().unwrap();
    assert_is(&report, Verdict::Inconclusive, Claim::Approximate);
    assert_eq!(advised::<String>(&report, "claim"), "faults");
    assert!(test.claim(Claim::Faults).run().unwrap().passed());
}

#[test]
fn a_length_that_was_small_at_first_is_not_taken_for_a_status_code() {
    let step = |depth: &mut u32, op: Op| match op {
        Op::Peek => Reply::new(Outcome::Ok).with_output(depth.to_string()),
        _ => unbounded(depth, op).into_reply(),
    };
    let report = Adequacy::steps(Op::all, || 0, step).budget(30_000).run().unwrap();
    assert_is(&report, Verdict::Adequate, Claim::Approximate);
}

#[test]
fn a_protocol_of_more_than_a_hundred_states_can_still_close() {
    // In most, one action seems to build up data, and the claim is then the approximate one.
    let truths = (0..20).map(|seed| generate::narrow(110, 6, seed));
    let mut runs = truths.map(|truth| (black_box(&truth).run().unwrap(), truth));
    let (report, truth) = runs.find(|(report, _)| report.claim == Some(Claim::Closed)).unwrap();
    assert_is(&report, Verdict::Adequate, Claim::Closed);
    assert!(learned(&report, &truth), "{report}");
}

/// A handshake of 12 steps over the commands 0 to 7, which panics at its end. 8 pushes and 9 pops.
/// `reply` makes the answer to a step of the handshake from its stage, or from `None` for a wrong one.
fn handshake(needs_data: bool, reply: fn(Option<usize>) -> Reply) -> Adequacy {
    #[derive(Clone, Debug)]
    enum Call {
        Command(usize),
        Pop,
    }
    const STEPS: [usize; 12] = [3, 1, 4, 1, 5, 2, 6, 5, 3, 1, 4, 7];
    let calls = || (0..=8).map(Call::Command).chain([Call::Pop]).collect();
    let step = move |(stage, depth): &mut (usize, u32), call| match call {
        Call::Command(8) => unbounded(depth, Op::Push).into_reply(),
        Call::Pop => unbounded(depth, Op::Pop).into_reply(),
        Call::Command(command)
            if command == STEPS[*stage] && (*stage > 0 || *depth > 0 || !needs_data) =>
        {
            *stage += 1;
            assert!(*stage < STEPS.len(), "the end of the handshake");
            reply(Some(*stage))
        }
        Call::Command(_) => reply(None),
    };
    Adequacy::steps(pac_runtime::Actions::listed(calls), || (0, 0), step)
}

#[test]
fn a_protocol_is_followed_to_its_end_behind_data_and_through_status_codes() {
    let outcome = |stage: Option<usize>| stage.is_some().into_reply();
    let code = |stage: Option<usize>| {
        Reply::new(Outcome::Ok).with_output(stage.map_or(503, |it| 200 + it).to_string())
    };
    for reply in [outcome, code] {
        for (needs_data, refusal) in
            [(false, Refusal::Continues), (true, Refusal::Continues), (true, Refusal::Ends)]
        {
            let report = handshake(needs_data, reply).refusal(refusal).run().unwrap();
            assert!(report.reason.contains("the end of the handshake"), "{report}");
        }
    }
}

#[test]
fn guards_that_may_only_remember_their_walks_get_a_warning() {
    let toss = |hash: &mut u64, (): ()| {
        *hash = (*hash ^ *hash >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15).wrapping_add(1);
        *hash >> 63 == 0
    };
    let report = Adequacy::steps(|| vec![()], || 1, toss).run().unwrap();
    assert!(report.to_string().contains("may only remember those"), "{report}");
    assert!(!stack().run().unwrap().to_string().contains("[weak-guards]"));
}
