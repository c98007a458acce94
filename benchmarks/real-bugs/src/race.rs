//! Counts the steps up to the first fault, for cargo-pac and for random testing.

use pac_engine::data::Dice;
use pac_engine::explore::Effort;
use pac_engine::lab::{BATCH, Halt, Lab};
use pac_engine::random::Random;
use pac_runtime::__tooling::assess::Study;
use pac_runtime::{Adequacy, Claim, Error};

const MOST_RANDOM_WALKS: usize = 20_000;
const LONGEST_RANDOM_WALK: usize = 40;

pub fn our_steps(driver: &Adequacy, seed: u64) -> Result<usize, Error> {
    steps(driver, seed, |lab| {
        Study::new(lab, Effort::of(lab.options)).measure(lab, Claim::Approximate).map(drop)
    })
}

/// Uniform sequences of 1 to 40 kinds of action. Their arguments are drawn as ours are.
pub fn random_steps(driver: &Adequacy, seed: u64) -> Result<usize, Error> {
    let shape = driver.plan.source.shape().expect("every driver here has drawn arguments");
    let random = &mut Random::new(seed);
    let mut walk = || -> Vec<_> {
        let (mut dice, length) = (Dice::new(random), random.between(1, LONGEST_RANDOM_WALK));
        (0..length).map(|_| dice.draw(&shape, random)).collect()
    };
    steps(driver, seed, |lab| {
        (0..MOST_RANDOM_WALKS / BATCH).try_for_each(|_| {
            let words: Vec<_> = (0..BATCH).map(|_| lab.word_of(&walk())).collect();
            lab.attempt(&words).map(drop)
        })
    })
}

fn steps(
    driver: &Adequacy,
    seed: u64,
    hunt: impl FnOnce(&mut Lab) -> Result<(), Halt>,
) -> Result<usize, Error> {
    let plan = driver.clone().seed(seed).plan;
    let mut lab = Lab::new(plan.source, &plan.options, &plan.instruments)?;
    match hunt(&mut lab) {
        Err(Halt::Error(error)) => Err(error),
        _ => Ok(lab.tally.steps),
    }
}
