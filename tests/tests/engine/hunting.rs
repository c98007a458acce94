//! What hides from closing: counters on cycles, triples of steps, and faults far from the start.

use pac_runtime::{Action, Adequacy, Claim, Error, Verdict};
use pac_tests::counters::Counted;
use pac_tests::mutants::{run_and_keep, triples_taken};
use pac_tests::{black_box, generate};
use std::mem::replace;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::Duration;

#[derive(Action, Clone, Copy, Debug)]
enum Session {
    Connect,
    BadLogin,
    GoodLogin,
    Disconnect,
    Query,
}

#[derive(Default)]
struct Account {
    is_connected: bool,
    is_logged_in: bool,
    has_failed: bool,
    failures: u32,
}

/// Five connections in a row with a bad login lock the account.
fn lockout(account: &mut Account, op: Session) -> bool {
    let is_waiting = account.is_connected && !account.is_logged_in;
    match op {
        Session::Connect if !account.is_connected => {
            (account.is_connected, account.has_failed) = (true, false);
        }
        Session::BadLogin if is_waiting => {
            account.failures += u32::from(!replace(&mut account.has_failed, true));
            return false;
        }
        Session::GoodLogin if is_waiting && account.failures < 5 => {
            (account.is_logged_in, account.failures) = (true, 0);
        }
        Session::Disconnect if account.is_connected => {
            (account.is_connected, account.is_logged_in) = (false, false);
        }
        Session::Query if account.is_logged_in => {}
        _ => return false,
    }
    true
}

#[derive(Action, Clone, Copy, Debug)]
enum Transaction {
    Begin,
    Write,
    Commit,
    Abort,
}

#[derive(Default)]
struct Log {
    is_open: bool,
    has_written: bool,
    commits: u32,
}

/// Five commits that wrote something use up a quota.
fn quota(log: &mut Log, op: Transaction) -> bool {
    match op {
        Transaction::Begin if log.is_open || log.commits >= 5 => return false,
        Transaction::Begin => (log.is_open, log.has_written) = (true, false),
        _ if !log.is_open => return false,
        Transaction::Write => log.has_written = true,
        Transaction::Commit => {
            (log.is_open, log.commits) = (false, log.commits + u32::from(log.has_written));
        }
        Transaction::Abort => log.is_open = false,
    }
    true
}

fn overflow((is_open, writes): &mut (bool, u8), op: Transaction) -> bool {
    match op {
        Transaction::Begin => !replace(is_open, true),
        Transaction::Commit | Transaction::Abort => replace(is_open, false),
        Transaction::Write => {
            *writes = writes.checked_add(u8::from(*is_open)).expect("an overflow");
            *is_open
        }
    }
}

#[test]
fn a_lockout_and_a_quota_are_in_the_model() {
    let report = Adequacy::steps(Session::all, Account::default, lockout).run().unwrap();
    assert!(report.passed() && report.states == 17, "{report}");
    let report = Adequacy::steps(Transaction::all, Log::default, quota).run().unwrap();
    assert!(report.passed() && report.states == 16, "{report}");
    let whole = |ops: &[Transaction]| {
        ops.iter().scan(Log::default(), |log, &op| Some(quota(log, op))).all(|is_ok| is_ok)
    };
    assert_eq!(Adequacy::sequences(Transaction::all, whole).run().unwrap().states, 16);
}

#[test]
fn a_counter_on_any_cycle_of_up_to_four_steps_is_found() {
    for (length, seed) in [(1, 0), (2, 0), (3, 0), (4, 0), (4, 1)] {
        let counted = Counted::new(length, 5, true, seed);
        let report = counted.test().run().unwrap();
        assert!(report.states > counted.plain_states(), "{length}, {seed}: {report}");
    }
}

#[test]
fn the_256th_write_is_a_fault_under_every_claim() {
    for claim in [Claim::Closed, Claim::Faults] {
        let test = Adequacy::steps(Transaction::all, || (false, 0), overflow);
        let report = test.claim(claim).run().unwrap();
        assert!(report.reason.starts_with("`Begin, Write ×256` panics"), "{report}");
    }
}

#[test]
fn every_triple_of_steps_is_tried() {
    for truth in [generate::dense(8, 5, 4, 1), generate::narrow(10, 7, 1)] {
        let (report, executions) = run_and_keep(black_box(&truth));
        assert_eq!(triples_taken(&truth.machine, &executions), 1.0, "{report}");
    }
}

#[test]
fn the_order_of_the_actions_changes_nothing() {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let rotating = || {
        let mut all = Transaction::all();
        all.rotate_left(CALLS.fetch_add(1, Relaxed) % 4);
        all
    };
    let asserting = |log: &mut Log, op| (quota(log, op), assert!(log.commits < 4)).0;
    for step in [quota, asserting] {
        let listed = Adequacy::steps(Transaction::all, Log::default, step).run().unwrap();
        assert_eq!(Adequacy::steps(rotating, Log::default, step).threads(2).run().unwrap(), listed);
    }
    let drifting = Adequacy::sequences(|| vec![CALLS.fetch_add(1, Relaxed)], |_| true);
    assert!(drifting.run().unwrap_err().to_string().contains("must be the same on every call"));
}

#[test]
fn a_driver_that_lets_only_the_first_steps_run_does_not_pass() {
    for (steps, claim) in [(1, Claim::Approximate), (1, Claim::Faults), (3, Claim::Approximate)] {
        let step =
            |left: &mut u32, _| left.checked_sub(1).map(|less| *left = less).map(Ok::<_, ()>);
        let test = Adequacy::steps(Transaction::all, move || steps, step);
        let report = test.claim(claim).run().unwrap();
        assert_eq!(report.verdict, Verdict::Inconclusive, "{report}");
    }
}

#[test]
fn only_hunting_is_unscored_and_can_not_be_starved_or_given_a_models_job() {
    let hunt = || Adequacy::steps(Transaction::all, Log::default, quota).claim(Claim::Faults);
    let report = hunt().run().unwrap();
    assert_eq!((report.verdict, report.bcr, report.passed()), (Verdict::Unscored, None, true));
    assert_eq!(hunt().trials(2).run().unwrap().verdict, Verdict::Unscored);
    assert_eq!(hunt().budget(50).run().unwrap().verdict, Verdict::Inconclusive);
    for test in [hunt().max_states(9), hunt().min_states(3)] {
        assert!(matches!(test.run(), Err(Error::Options(_))));
    }
}

#[test]
fn a_long_sequence_of_slow_steps_is_no_hang() {
    let slow = |_: &mut (), _| std::thread::sleep(Duration::from_millis(1));
    let test = Adequacy::steps(bool::all, || (), slow).timeout(Duration::from_millis(400));
    assert_eq!(test.replay(&["true"; 1_500]).len(), 1_500);
}
