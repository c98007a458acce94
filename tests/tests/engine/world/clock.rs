use super::{calling, once};
use crate::snapshots::Stored;
use pac_runtime::{Action, Adequacy, Claim, Clock, Learner, TimeStep, Verdict, clock, reply};
use std::sync::mpsc::RecvTimeoutError::Timeout;
use std::sync::{Condvar, Mutex, mpsc};
use std::thread;
use std::time::{Duration, Instant, SystemTime};

const YEAR: Duration = Duration::from_secs(365 * 86_400);

/// How far `work` moves the simulated clock.
fn time_of(work: fn()) -> String {
    let timed = move || {
        let start = Instant::now();
        work();
        start.elapsed()
    };
    once(calling(timed).clock(Clock::Simulated))
}

#[test]
fn time_stands_still_and_a_wait_moves_it_at_once() {
    let waits: [fn(); 6] = [
        || thread::sleep(YEAR),
        || clock::advance(YEAR),
        || thread::park_timeout(YEAR),
        || {
            let (_sender, receiver) = mpsc::channel::<()>();
            assert!(receiver.recv_timeout(YEAR).is_err())
        },
        || drop(Condvar::new().wait_timeout(Mutex::new(()).lock().unwrap(), YEAR)),
        // The wait outlives the only thread that could end it.
        || {
            thread::spawn(|| thread::sleep(Duration::from_millis(20)));
            thread::park_timeout(YEAR);
        },
    ];
    for (nth, wait) in waits.into_iter().enumerate() {
        assert_eq!(time_of(wait), format!("{YEAR:?}"), "{nth}");
    }
    assert_eq!(time_of(|| ()), "0ns");
}

#[test]
fn a_sleep_lets_a_busy_thread_finish_and_does_not_wait_for_an_idle_one() {
    let polling = || {
        let (sender, receiver) = mpsc::channel::<()>();
        let idle = thread::spawn(move || receiver.recv_timeout(2 * YEAR));
        let busy = thread::spawn(|| thread::sleep(Duration::from_millis(1)));
        thread::sleep(YEAR);
        assert!(busy.is_finished() && !idle.is_finished());
        drop(sender);
    };
    assert_eq!(time_of(polling), format!("{YEAR:?}"));
}

#[test]
fn the_driver_is_never_behind_a_thread_that_it_has_waited_for() {
    fn stamp(length: Duration) -> Instant {
        thread::sleep(length);
        Instant::now()
    }
    let waits: [fn(); 5] = [
        || drop(thread::spawn(|| thread::spawn(|| stamp(YEAR)).join()).join()),
        || assert_eq!(thread::spawn(|| stamp(YEAR)).join().unwrap(), Instant::now()),
        || assert_eq!(thread::scope(|it| it.spawn(|| stamp(YEAR)).join().unwrap()), Instant::now()),
        || {
            let (sender, receiver) = mpsc::channel();
            thread::spawn(move || [0, 1].map(|_| sender.send(stamp(YEAR / 2))));
            assert_eq!(receiver.recv().unwrap(), Instant::now());
            assert_eq!(receiver.recv_timeout(YEAR).unwrap(), Instant::now());
        },
        // A thread that ticks meanwhile changes nothing.
        || {
            let (_sender, receiver) = mpsc::channel::<()>();
            thread::spawn(move || while receiver.recv_timeout(YEAR / 7) == Err(Timeout) {});
            thread::spawn(|| stamp(YEAR)).join().unwrap();
        },
    ];
    for (nth, wait) in waits.into_iter().enumerate() {
        (0..20).for_each(|_| assert_eq!(time_of(wait), format!("{YEAR:?}"), "{nth}"));
    }
}

#[test]
fn a_thread_wakes_when_the_clock_reaches_its_deadline_and_not_before() {
    let sweeps = || {
        let (sender, receiver) = mpsc::channel();
        let millisecond = Duration::from_millis(1);
        let sweeper = std::iter::repeat_with(move || thread::sleep(2 * millisecond));
        thread::spawn(move || sweeper.map_while(|()| sender.send(()).ok()).count());
        let waits: [fn(Duration); 3] = [clock::advance, clock::advance, |it| thread::sleep(6 * it)];
        waits.map(|wait| (wait(millisecond), receiver.try_iter().count()).1)
    };
    (0..20).for_each(|_| assert_eq!(once(calling(sweeps).clock(Clock::Simulated)), "[0, 1, 3]"));
}

#[test]
fn one_advance_fires_the_timers_in_their_order() {
    let race = || {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || (thread::sleep(YEAR), sender.send(())));
        let waiter = thread::spawn(move || (receiver.recv_timeout(2 * YEAR), clock::elapsed()));
        clock::advance(3 * YEAR);
        waiter.join().unwrap() == (Ok(()), YEAR)
    };
    (0..20).for_each(|_| assert_eq!(once(calling(race).clock(Clock::Simulated)), "true"));
}

#[test]
fn a_thread_that_joins_itself_panics_as_it_does_on_the_real_clock() {
    let join = || {
        let (sender, receiver) = mpsc::channel::<thread::JoinHandle<()>>();
        let (_alive, ended) = mpsc::channel::<()>();
        let own = move || drop((_alive, receiver.recv().unwrap().join()));
        sender.send(thread::spawn(own)).unwrap();
        _ = ended.recv();
    };
    let report = calling(join).clock(Clock::Simulated).max_faults(1).run().unwrap();
    assert!(report.reason.contains("failed to join thread"), "{report}");
}

#[test]
fn a_thread_that_reads_a_pipe_holds_up_a_wait_once_and_not_for_each_timer() {
    let wait = || {
        let (mut reader, _writer) = std::io::pipe().unwrap();
        thread::spawn(move || std::io::Read::read(&mut reader, &mut [0]));
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || sender.send([YEAR / 100; 100].map(thread::sleep)));
        receiver.recv_timeout(2 * YEAR).unwrap();
    };
    assert_eq!(time_of(wait), format!("{YEAR:?}"));
}

#[test]
fn a_driver_that_spins_until_a_thread_has_slept_sees_its_time() {
    let spin = || {
        let sleeper = thread::spawn(|| thread::sleep(Duration::from_millis(1)));
        while !sleeper.is_finished() {
            thread::yield_now();
        }
    };
    assert_eq!(time_of(spin), "1ms");
}

#[test]
fn a_thread_that_notify_one_passed_over_is_still_idle() {
    let pool = || {
        let (lock, jobs) = (Mutex::new(()), Condvar::new());
        thread::scope(|scope| {
            (0..2).for_each(|_| _ = scope.spawn(|| drop(jobs.wait(lock.lock().unwrap()))));
            thread::sleep(YEAR);
            jobs.notify_one();
            // If each of these waited for the other thread, the step would be taken for a hang.
            (0..1_000).for_each(|_| thread::sleep(YEAR / 1_000));
            jobs.notify_all();
        });
    };
    assert_eq!(time_of(pool), format!("{:?}", 2 * YEAR));
}

#[test]
fn a_static_that_keeps_its_first_time_holds_the_start_of_the_clock() {
    static START: std::sync::LazyLock<Instant> = std::sync::LazyLock::new(Instant::now);
    let step = |(): &mut (), wait: Option<TimeStep>| match wait {
        Some(step) => clock::advance(step),
        None => assert_eq!(START.elapsed(), clock::elapsed()),
    };
    let test = Adequacy::steps(Action::all, || (), step).clock(Clock::Simulated);
    let report = test.claim(Claim::Faults).learner(Learner::Active).run().unwrap();
    assert!(report.passed(), "{report}");
}

#[test]
fn a_loop_that_waits_for_the_clock_ends() {
    let spin = || {
        let start = Instant::now();
        while start.elapsed() < Duration::from_secs(2) {}
    };
    assert!(time_of(spin).starts_with("2.00"));
}

#[test]
fn the_systems_threads_share_the_clock_and_other_threads_do_not() {
    let asked = || {
        clock::advance(YEAR);
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            thread::sleep(Duration::from_millis(10));
            sender.send(SystemTime::UNIX_EPOCH.elapsed().unwrap())
        });
        receiver.recv_timeout(YEAR).unwrap()
    };
    assert_eq!(once(calling(asked).clock(Clock::Simulated)), "1924992000.01s");
    let start = Instant::now();
    thread::sleep(Duration::from_millis(1));
    assert!((Duration::from_millis(1)..YEAR).contains(&start.elapsed()));
}

#[test]
fn a_manual_clock_is_read_only_through_its_functions() {
    let read = || {
        let (real, own) = (Instant::now(), clock::instant());
        clock::advance(YEAR);
        (real.elapsed() < YEAR, clock::instant() - own == YEAR, clock::elapsed() == YEAR)
    };
    assert_eq!(once(calling(read).clock(Clock::Manual)), "(true, true, true)");
    let report = calling(read).run().unwrap();
    assert!(report.reason.contains("only in a test with `clock = simulated`"), "{report}");
}

#[derive(Action, Clone, Debug)]
enum Op {
    Grant(Duration),
    Use,
    Wait(TimeStep),
    WaitOnEachRead(TimeStep),
}

/// `is_valid` says whether a lease that ends then may be used.
fn lease(is_valid: fn(Instant) -> bool) -> Adequacy {
    let step = move |until: &mut Option<Instant>, op| match op {
        Op::Grant(length) => {
            reply!(*until = Some(Instant::now() + length + Duration::from_millis(500)))
        }
        Op::Use => reply!(until.is_some_and(is_valid)),
        Op::Wait(step) => reply!(clock::advance(step)),
        Op::WaitOnEachRead(step) => reply!(clock::advance_on_each_read(step)),
    };
    Adequacy::steps(Op::all, || None, step).clock(Clock::Simulated)
}

#[test]
fn guards_learn_an_expiry_and_a_snapshot_pins_its_very_moment() {
    let sound = || lease(|until| Instant::now() < until);
    let stored = Stored::of(sound().claim(Claim::Faults));
    assert_eq!(stored.run(sound().learner(Learner::Active)).verdict, Verdict::Adequate);
    let edited = lease(|until| Instant::now() <= until).claim(Claim::Faults);
    assert_eq!(stored.run(edited).verdict, Verdict::Changed);
}

#[test]
fn the_clock_can_move_between_two_reads_in_one_call() {
    let test = lease(|until| {
        Instant::now() < until
            && until.checked_duration_since(Instant::now()).map(|_| true).unwrap()
    });
    let witness = test.claim(Claim::Faults).run().unwrap().witness.unwrap();
    assert!(witness.len() == 3 && witness[1].starts_with("WaitOnEachRead"), "{witness:?}");
}
