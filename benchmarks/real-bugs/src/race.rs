//! Counts the steps before the first panic, for cargo-pac and for random testing.

use pac_runtime::__private::random::Random;
use pac_runtime::{Action, Adequacy, Error, IntoReply, Verdict};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};

const RANDOM_SEEDS: u64 = 1_001;
const MOST_RANDOM_WALKS: usize = 20_000;
const LONGEST_RANDOM_WALK: usize = 40;

#[derive(Default)]
struct Tally {
    steps: AtomicUsize,
    has_panicked: AtomicBool,
}

/// A system whose steps are counted until one of them panics.
struct Counted<S>(Option<S>, Arc<Tally>);

impl<S: Default> Counted<S> {
    fn new(tally: &Arc<Tally>) -> Self {
        Self(Some(S::default()), Arc::clone(tally))
    }

    fn next(&mut self) -> &mut S {
        self.1.steps.fetch_add(usize::from(!self.1.has_panicked.load(Relaxed)), Relaxed);
        self.0.get_or_insert_default()
    }
}

impl<S> Drop for Counted<S> {
    /// A second panic, from the system's destructor, would abort.
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.1.has_panicked.store(true, Relaxed);
            std::mem::forget(self.0.take());
        }
    }
}

fn median(mut values: Vec<usize>) -> Option<usize> {
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}

/// Uniform sequences of 1 to 40 actions.
fn random_steps<S: Default, A: Action, R>(step: fn(&mut S, A) -> R, seed: u64) -> usize {
    let (actions, mut random, tally) = (A::all(), Random::new(seed), Arc::default());
    let mut walk = || {
        let mut system = Counted::new(&tally);
        for _ in 0..random.between(1, LONGEST_RANDOM_WALK) {
            step(system.next(), actions[random.below(actions.len())].clone());
        }
    };
    for _ in 0..MOST_RANDOM_WALKS {
        if catch_unwind(AssertUnwindSafe(&mut walk)).is_err() {
            break;
        }
    }
    tally.steps.load(Relaxed)
}

/// Prints a row, and gives the ratio of the medians if the bug was found.
pub fn race<S: Default + 'static, A: Action + 'static, R: IntoReply + 'static>(
    name: &str,
    step: fn(&mut S, A) -> R,
    seeds: u64,
) -> Result<Option<f64>, Error> {
    let (mut found, mut passed) = (Vec::new(), 0);
    for seed in 0..seeds {
        let tally = Arc::<Tally>::default();
        let shared = Arc::clone(&tally);
        let counted = move |system: &mut Counted<S>, action| step(system.next(), action);
        let report =
            Adequacy::steps(A::all, move || Counted::new(&shared), counted).seed(seed).run()?;
        found.extend((report.verdict == Verdict::Fault).then(|| tally.steps.load(Relaxed)));
        passed += u64::from(report.passed());
    }
    print!("| {name} | {} | {passed} |", found.len());
    let Some(ours) = median(found) else {
        println!(" | | |");
        return Ok(None);
    };
    let theirs = median((0..RANDOM_SEEDS).map(|seed| random_steps(step, seed)).collect());
    let ratio = ours as f64 / theirs.unwrap_or(1) as f64;
    println!(" {ours} | {} | {ratio:.2} |", theirs.unwrap_or(1));
    Ok(Some(ratio))
}
