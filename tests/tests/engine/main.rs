//! The engine against systems whose truth is known.

mod active;
mod approximate;
mod changes;
mod containers;
mod drawn;
mod every_fault;
mod faults;
mod first_reaches;
mod growth;
mod hunting;
mod large;
mod learning;
mod masks;
mod rechecks;
mod rules;
mod samplers;
mod serial;
mod services;
mod shrinking;
mod snapshots;
mod steering;
mod stored;
mod suites;
mod textbook;
mod values;
mod verdicts;
mod wide;
mod workflows;
#[cfg(target_os = "linux")]
mod world;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Config::default()
    }
}
