//! Counts the steps up to the first fault, for cargo-pac and for random testing.

use pac_engine::data::ArgumentGenerator;
use pac_engine::exec::{BATCH, Executor, Stop};
use pac_engine::explore::Effort;
use pac_engine::random::Random;
use pac_engine::system::Wants;
use pac_runtime::__tooling::Pipeline;
use pac_runtime::{Adequacy, Claim, Error};

const MOST_RANDOM_WALKS: usize = 20_000;
const LONGEST_RANDOM_WALK: usize = 40;

pub fn our_steps(driver: &Adequacy, seed: u64) -> Result<usize, Error> {
    steps(driver, seed, |executor| {
        Pipeline::new(executor, Effort::of(executor.options))
            .measure(executor, Claim::Approximate)
            .map(drop)
    })
}

/// Uniform sequences of 1 to 40 kinds of action. Their arguments are drawn as ours are.
pub fn random_steps(driver: &Adequacy, seed: u64) -> Result<usize, Error> {
    let shape = driver.plan.source.shape().expect("every driver here has drawn arguments");
    let random = &mut Random::new(seed);
    let mut walk = || -> Vec<_> {
        let (mut generator, length) =
            (ArgumentGenerator::new(random), random.between(1, LONGEST_RANDOM_WALK));
        (0..length).map(|_| generator.draw(&shape, random)).collect()
    };
    steps(driver, seed, |executor| {
        (0..MOST_RANDOM_WALKS / BATCH).try_for_each(|_| {
            let words: Vec<_> = (0..BATCH).map(|_| executor.word_of(&walk())).collect();
            executor.run(&words, Wants::REPLIES).map(drop)
        })
    })
}

fn steps(
    driver: &Adequacy,
    seed: u64,
    hunt: impl FnOnce(&mut Executor) -> Result<(), Stop>,
) -> Result<usize, Error> {
    let plan = driver.clone().seed(seed).max_faults(1).plan;
    let mut executor = Executor::new(plan.source, &plan.options, &plan.instruments)?;
    match hunt(&mut executor) {
        Err(Stop::Error(error)) => Err(error),
        _ => Ok(executor.statistics.steps),
    }
}
