//! Machines with many actions, nearly all of which fall into one trap.

use pac_engine::model::{Form, Label, Machine, Model, StateId, Symbol, Transition};
use pac_runtime::Verdict;
use pac_tests::mutants::{caught, mutants, run_and_keep};
use pac_tests::{black_box, generate, learned, with_snapshot};

#[test]
fn every_transition_is_checked_for_far_less_than_all_pairs() {
    let truth = generate::with_trap(12, 60, 1);
    let (report, executions) = run_and_keep(black_box(&truth));
    assert!(report.passed() && learned(&report, &truth), "{report}");
    assert!(report.to_string().contains("do not start by entering the trap"), "{report}");
    assert!(report.executions <= 10 * 13 * 60 + 20_000, "{report}");
    assert_eq!(caught(&truth.machine, &mutants(&truth, 400, 0), &executions), 1.0);
}

#[test]
fn a_step_with_the_traps_reply_that_goes_elsewhere_is_found_out() {
    let mut truth = generate::with_trap(12, 60, 2);
    let (machine, from) = (&mut truth.machine, StateId(7));
    let symbol =
        machine.symbols().find(|&it| machine.is_trap(machine.step(from, it).target)).unwrap();
    machine.set(from, symbol, Transition { target: StateId(9), ..machine.step(from, symbol) });
    assert!(learned(&black_box(&truth).run().unwrap(), &truth));
}

#[test]
fn a_snapshot_still_vouches_for_the_pairs_that_closing_spared() {
    let (truth, folder) = (generate::with_trap(12, 45, 3), tempfile::tempdir().unwrap());
    let test = || with_snapshot(black_box(&truth), &folder.path().join("wide.snapshot"));
    assert!(test().run().unwrap().passed());
    let (report, executions) = run_and_keep(test());
    assert!(report.passed() && executions.len() > 12 * 40 * 45, "{report}");
}

#[test]
fn a_loop_that_unlocks_one_fatal_action_is_found_out() {
    const BEATS: usize = 30;
    let Model { machine: plain, vocabulary } = generate::with_trap(12, 60, 4);
    let (idle, count) = (StateId(7), plain.state_count());
    let fatal = plain.symbols().filter(|&it| plain.is_trap(plain.step(idle, it).target));
    let fatal: Vec<Symbol> = fatal.collect();
    let mut machine = Machine::new(Form::Steps, count + BEATS, 60);
    for (state, symbol) in machine.states().flat_map(|it| plain.symbols().map(move |s| (it, s))) {
        let like = if state.index() < count { state } else { idle };
        machine.set(state, symbol, plain.step(like, symbol));
    }
    let ok = |target| Transition { target, label: Label::OK };
    let mut at = idle;
    for next in (count..count + BEATS).map(StateId::new) {
        machine.set(std::mem::replace(&mut at, next), fatal[0], ok(next));
    }
    machine.set(at, fatal[0], ok(at));
    machine.set(at, fatal[20], ok(StateId::START));
    let truth = Model::new(&machine, &vocabulary);
    assert!(learned(&black_box(&truth).run().unwrap(), &truth));
}

#[test]
fn past_a_limit_the_pairs_are_not_tried() {
    let report = black_box(&generate::dense(60, 100, 30, 1)).max_states(20).run().unwrap();
    assert_eq!(report.verdict, Verdict::Inadequate);
    assert!(report.to_string().contains("reach     not closed"), "{report}");
    let report = black_box(&generate::dense(3, 2_000, 2, 1)).run().unwrap();
    assert!(report.reason.contains("too many pairs") && report.executions < 50_000, "{report}");
}
