//! Machines with many actions, nearly all of which fall into one trap.

use pac_engine::model::{Form, Label, Machine, Model, Paths, StateId, Symbol, Transition, Word};
use pac_runtime::Verdict;
use pac_tests::mutants::{caught, mutants, run_and_keep};
use pac_tests::{black_box, generate, learned, with_snapshot};
use std::collections::BTreeSet;

#[test]
fn every_transition_is_checked_for_far_less_than_all_pairs() {
    let truth = generate::with_trap(12, 60, 1);
    let (report, executions) = run_and_keep(black_box(&truth));
    assert!(report.passed() && learned(&report, &truth), "{report}");
    assert!(report.to_string().contains("do not start with a step into a dead end"), "{report}");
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
fn a_flag_that_only_a_far_step_reads_is_found_out() {
    for seed in 0..4 {
        let truth = generate::with_far_flag(60, 30, seed);
        let report = black_box(&truth).run().unwrap();
        assert!(report.passed() && learned(&report, &truth), "seed {seed}: {report}");
    }
}

/// Those that start within `room` steps, and not with a fatal one.
fn untried_pairs(machine: &Machine, executions: &[Word], room: usize) -> usize {
    let mut tried = BTreeSet::new();
    for word in executions {
        let mut state = StateId::START;
        for pair in word.windows(2) {
            tried.insert((state, pair[0], pair[1]));
            state = machine.step(state, pair[0]).target;
        }
    }
    let (live, paths) = (machine.live_steps(), Paths::new(machine, StateId::START));
    let near = machine.states().filter(|&it| paths.to(it).is_some_and(|way| way.len() <= room));
    let firsts = near.flat_map(|state| live[state.index()].iter().map(move |&it| (state, it)));
    let pairs = firsts.flat_map(|(state, it)| machine.symbols().map(move |next| (state, it, next)));
    pairs.filter(|pair| !tried.contains(pair)).count()
}

#[test]
fn each_live_step_is_followed_by_each_action_however_that_is_fatal() {
    let Model { machine: plain, mut vocabulary } = generate::with_trap(40, 60, 5);
    let (count, trap) = (plain.state_count(), plain.states().find(|&it| plain.is_trap(it)));
    let label = vocabulary.label(&Form::Steps.dead_end());
    let ends = Transition { target: StateId::DEAD, label };
    let other_trap = Transition { target: StateId::new(count), label: Label::REFUSED };
    let mut machine = Machine::new(Form::Steps, count + 1, 60);
    for (state, symbol) in plain.states().flat_map(|it| plain.symbols().map(move |s| (it, s))) {
        let step = plain.step(state, symbol);
        let is_fatal = Some(step.target) == trap && Some(state) != trap;
        let step = match (state.index() + symbol.index()) % 20 {
            0 if is_fatal => ends,
            1 if is_fatal => other_trap,
            // With these, triples are too dear to make up for a missing pair.
            2 if is_fatal => Transition { target: state, label: Label::OK },
            _ => step,
        };
        machine.set(state, symbol, step);
        machine.set(other_trap.target, symbol, other_trap);
    }
    let truth = Model::new(&machine, &vocabulary);
    let (report, executions) = run_and_keep(black_box(&truth));
    assert!(report.to_string().contains("all pairs of actions from each state that"), "{report}");
    assert_eq!(untried_pairs(&truth.machine, &executions, usize::MAX), 0);
}

#[test]
fn under_max_len_each_pair_that_fits_is_tried() {
    for seed in 0..4 {
        let truth = generate::with_trap(25, 24, seed);
        let (report, executions) = run_and_keep(black_box(&truth).max_len(14));
        assert!(report.passed(), "{report}");
        assert_eq!(untried_pairs(&truth.machine, &executions, 12), 0, "seed {seed}");
    }
}

#[test]
fn past_a_limit_the_pairs_are_not_tried() {
    let report = black_box(&generate::dense(60, 100, 30, 1)).max_states(20).run().unwrap();
    assert_eq!(report.verdict, Verdict::Inadequate);
    assert!(report.to_string().contains("before it had listed every state"), "{report}");
    let report = black_box(&generate::dense(3, 2_000, 2, 1)).run().unwrap();
    assert!(report.reason.contains("too many pairs") && report.executions < 50_000, "{report}");
}
