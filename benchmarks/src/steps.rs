//! What the engine adds to a step. The systems are a table and a counter, whose own time is left in.

use anyhow::Result;
use pac_engine::model::{StateId, Symbol};
use pac_runtime::{Action, Adequacy, Claim};
use pac_tests::generate;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

const ROUNDS: usize = 5;

static STEPS: AtomicUsize = AtomicUsize::new(0);

#[derive(Action, Clone, Debug)]
enum Op {
    Add(u8),
    Take(u8),
    Clear,
}

fn table(states: usize, actions: usize) -> Adequacy {
    let machine = generate::dense(states, actions, states / 2, 1).machine;
    let step = move |state: &mut StateId, action: usize| {
        STEPS.fetch_add(1, Relaxed);
        let transition = machine.step(*state, Symbol::new(action));
        *state = transition.target;
        transition.label.is_ok()
    };
    Adequacy::steps(move || (0..actions).collect(), || StateId::START, step)
}

fn counter() -> Adequacy {
    let step = |count: &mut u8, op| {
        STEPS.fetch_add(1, Relaxed);
        let next = match op {
            Op::Add(more) => count.checked_add(more),
            Op::Take(less) => count.checked_sub(less),
            Op::Clear => Some(0),
        };
        next.map(|next| *count = next).is_some()
    };
    Adequacy::steps(Op::all, || 0, step)
}

pub fn run() -> Result<()> {
    let tests = [
        ("closing 20 × 10", table(20, 10)),
        ("closing 100 × 20", table(100, 20)),
        ("hunting 20 × 10", table(20, 10).claim(Claim::Faults)),
        ("hunting with drawn arguments", counter().claim(Claim::Faults)),
        ("guards with drawn arguments", counter()),
    ];
    for (name, test) in tests {
        let mut least = f64::INFINITY;
        for _ in 0..ROUNDS {
            STEPS.store(0, Relaxed);
            let started = cpu_time::ProcessTime::now();
            anyhow::ensure!(test.run()?.passed(), "{name} does not pass");
            least = least.min(started.elapsed().as_secs_f64());
        }
        let steps = STEPS.load(Relaxed);
        println!("{name}: {steps} steps, {:.2} µs of CPU each", 1e6 * least / steps as f64);
    }
    Ok(())
}
