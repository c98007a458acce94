//! Tries the rare-class bound on a case that leaves it little slack.
//!
//! The class holds the truth and four rivals. Each rival is wrong on its own part of the rare
//! class, just large enough to put its BCR below 1 − eps. The learner is the worst consistent one:
//! it picks a rival whenever the sample has not refuted them all.

use cargo_pac::bounds::{Goal, Pilot, RareShare};
use pac_engine::random::Random;

const RIVALS: usize = 4;
pub const GOAL: Goal = Goal { eps: 0.1, delta: 0.1 };
/// The part of the rare class on which one rival is wrong.
const BLIND_SPOT: f64 = 2.01 * GOAL.eps;

/// How the number of tests is chosen.
#[derive(Clone, Copy, Debug)]
pub enum Plan {
    Plain,
    GivenShare,
    Pilot { total: usize },
}

pub struct Simulated {
    /// The share of runs that named a number of tests and then missed the goal for BCR.
    pub failed: f64,
    /// The share of runs whose pilot gave no bound.
    pub refused: f64,
    pub median_tests: Option<f64>,
}

pub fn simulate(share: f64, plan: Plan, runs: usize, random: &mut Random) -> Simulated {
    let mut sizes = Vec::new();
    let mut failures = 0;
    for _ in 0..runs {
        let Some(goal) = plain_goal(share, plan, random) else { continue };
        let tests = goal.tests_for((RIVALS as f64 + 1.0).ln()).ceil();
        let mut refuted = [false; RIVALS];
        for _ in 0..rare_cases(share, tests, random) {
            if let Some(rival) = refuted.get_mut((unit(random) / BLIND_SPOT) as usize) {
                *rival = true;
            }
        }
        failures += usize::from(refuted.contains(&false));
        sizes.push(tests);
    }
    sizes.sort_by(f64::total_cmp);
    Simulated {
        failed: failures as f64 / runs as f64,
        refused: (runs - sizes.len()) as f64 / runs as f64,
        median_tests: sizes.get(sizes.len() / 2).copied(),
    }
}

fn plain_goal(share: f64, plan: Plan, random: &mut Random) -> Option<Goal> {
    let known = match plan {
        Plan::Plain => return Some(GOAL),
        Plan::GivenShare => RareShare::Given(share),
        Plan::Pilot { total } => {
            let rare = rare_cases(share, total as f64, random);
            RareShare::Estimated(Pilot::new(rare.min(total - rare), total).ok()?)
        }
    };
    Some(known.plain_goal(GOAL.eps, GOAL.delta))
}

/// A binomial draw. The gaps between rare cases are geometric, so common cases cost no time.
fn rare_cases(share: f64, draws: f64, random: &mut Random) -> usize {
    let mut drawn = 0.0;
    let next_is_within = |_: &usize| {
        drawn += ((-unit(random)).ln_1p() / (-share).ln_1p()).floor() + 1.0;
        drawn <= draws
    };
    (0..).take_while(next_is_within).count()
}

/// Uniform on [0, 1).
fn unit(random: &mut Random) -> f64 {
    (random.bits() >> 11) as f64 / (1u64 << 53) as f64
}

#[cfg(test)]
mod tests {
    use super::*;

    fn failed(share: f64, plan: Plan, runs: usize) -> f64 {
        simulate(share, plan, runs, &mut Random::new(1)).failed
    }

    #[test]
    fn the_plain_bound_fails_for_bcr_when_a_class_is_rare() {
        assert!(failed(0.01, Plan::Plain, 1000) > 0.99);
    }

    #[test]
    fn a_given_share_fails_less_often_than_delta_but_not_much_less() {
        for share in [0.5, 0.01, 1e-6] {
            let failed = failed(share, Plan::GivenShare, 3000);
            assert!((GOAL.delta / 3.0..GOAL.delta).contains(&failed), "{share}: {failed}");
        }
    }

    #[test]
    fn a_pilot_of_any_size_fails_less_often_than_delta() {
        for total in [100, 1000, 20_000] {
            let found = simulate(0.01, Plan::Pilot { total }, 300, &mut Random::new(1));
            assert!(found.failed < GOAL.delta && found.refused < 0.5, "{total}: {}", found.failed);
        }
    }
}
