//! Turns a goal for BCR into a goal for plain error.
//!
//! If each class has a share of at least p, then error ≥ 2p·(1 − BCR). So any bound on plain error
//! at 2p·eps is a bound on BCR at eps.

use super::Goal;
use pac_engine::holdout::clopper_pearson;
use pac_engine::text::grouped;
use std::str::FromStr;

/// What is known of the rarer class's share of the draws.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RareShare {
    /// Above 0, and at most a half.
    Given(f64),
    Estimated(Pilot),
}

impl RareShare {
    /// The part of `delta` that is spent on knowing the share.
    fn risk(self, delta: f64) -> f64 {
        match self {
            Self::Given(_) => 0.0,
            Self::Estimated(_) => delta / 2.0,
        }
    }

    /// No class has a smaller share, but for the part of `delta` that is spent on knowing it.
    pub fn at_least(self, delta: f64) -> f64 {
        match self {
            Self::Given(share) => share,
            Self::Estimated(Pilot { rare, total }) => {
                clopper_pearson(rare, total, self.risk(delta)).lower
            }
        }
    }

    /// The goal that gives a BCR of at least `1 - eps`, with confidence `1 - delta`.
    pub fn plain_goal(self, eps: f64, delta: f64) -> Goal {
        Goal { eps: 2.0 * self.at_least(delta) * eps, delta: delta - self.risk(delta) }
    }
}

/// A sample whose size was fixed beforehand, and which holds both classes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pilot {
    rare: usize,
    total: usize,
}

impl Pilot {
    /// The exact confidence bound takes time in proportion to the rare cases.
    const MOST_RARE: usize = 10_000_000;

    /// The error says why such a sample can't bound the rarer class's share.
    pub fn new(rare: usize, total: usize) -> Result<Self, String> {
        if rare > total / 2 {
            Err("RARE counts the rarer class, so it is at most half of TOTAL".to_owned())
        } else if rare == 0 {
            Err("with no rare case the share may be 0, and no number of tests is enough; \
                draw a larger pilot"
                .to_owned())
        } else if rare > Self::MOST_RARE {
            Err(format!(
                "RARE is at most {}; give the share itself instead",
                grouped(Self::MOST_RARE)
            ))
        } else {
            Ok(Self { rare, total })
        }
    }
}

impl FromStr for Pilot {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        const MALFORMED: &str = "expected two whole numbers, RARE/TOTAL, such as 8/42410";
        let (rare, total) = text.split_once('/').ok_or(MALFORMED)?;
        let count = |digits: &str| digits.trim().parse().map_err(|_| MALFORMED);
        Self::new(count(rare)?, count(total)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bounds::tests::{GOAL, assert_near};

    #[test]
    fn balanced_classes_cost_nothing() {
        assert_eq!(RareShare::Given(0.5).plain_goal(0.1, 0.1), GOAL);
    }

    #[test]
    fn a_pilot_spends_half_of_delta_on_scipys_lower_bound() {
        let goal = RareShare::Estimated("8/42410".parse().unwrap()).plain_goal(0.1, 0.1);
        assert_near(goal.eps, 0.2 * 9.386_853_323_5e-5, 1e-13);
        assert_eq!(goal.delta, 0.05);
    }

    #[test]
    fn a_useless_pilot_is_refused_with_its_cause() {
        for (text, cause) in [
            ("8", "two whole numbers"),
            ("-1/9", "two whole numbers"),
            ("0/0", "no rare case"),
            ("0/100", "no rare case"),
            ("51/100", "at most half"),
            ("1/0", "at most half"),
            ("10000001/99999999", "at most 10,000,000"),
        ] {
            assert!(text.parse::<Pilot>().unwrap_err().contains(cause), "{text}");
        }
    }
}
