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
    pub fn risk(self, delta: f64) -> f64 {
        match self {
            Self::Given(_) => 0.0,
            Self::Estimated(_) => delta / 2.0,
        }
    }

    /// No class has a smaller share, but for [`Self::risk`].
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

    pub fn new(rare: usize, total: usize) -> Result<Self, PilotError> {
        if rare > total / 2 {
            Err(PilotError::NotRare)
        } else if rare == 0 {
            Err(PilotError::NoRareCase)
        } else if rare > Self::MOST_RARE {
            Err(PilotError::TooLarge)
        } else {
            Ok(Self { rare, total })
        }
    }
}

impl FromStr for Pilot {
    type Err = PilotError;

    fn from_str(text: &str) -> Result<Self, PilotError> {
        let (rare, total) = text.split_once('/').ok_or(PilotError::Malformed)?;
        let count = |digits: &str| digits.trim().parse().map_err(|_| PilotError::Malformed);
        Self::new(count(rare)?, count(total)?)
    }
}

/// Why a pilot sample can't bound the rarer class's share.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PilotError {
    Malformed,
    NoRareCase,
    NotRare,
    TooLarge,
}

impl std::fmt::Display for PilotError {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Malformed => {
                f.write_str("expected two whole numbers, RARE/TOTAL, such as 8/42410")
            }
            Self::NoRareCase => f.write_str(
                "with no rare case the share may be 0, and no number of tests is enough; \
                 draw a larger pilot",
            ),
            Self::NotRare => {
                f.write_str("RARE counts the rarer class, so it is at most half of TOTAL")
            }
            Self::TooLarge => write!(
                f,
                "RARE is at most {}; give the share itself instead",
                grouped(Pilot::MOST_RARE)
            ),
        }
    }
}

impl std::error::Error for PilotError {}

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
        for (text, error) in [
            ("8", PilotError::Malformed),
            ("-1/9", PilotError::Malformed),
            ("0/0", PilotError::NoRareCase),
            ("0/100", PilotError::NoRareCase),
            ("51/100", PilotError::NotRare),
            ("1/0", PilotError::NotRare),
            ("10000001/99999999", PilotError::TooLarge),
        ] {
            assert_eq!(text.parse::<Pilot>(), Err(error), "{text}");
        }
    }
}
