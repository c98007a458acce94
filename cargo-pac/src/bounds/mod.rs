//! How many random tests are enough, worked out before any is run.
//!
//! Every bound is unrounded and never NaN. One that `f64` can't hold is infinite.
//!
//! The `README.md` beside this file has the method.

mod bell;
mod rare_class;

use bell::ln_bell;
pub use pac_runtime::__tooling::{Goal, counting};
pub use rare_class::{Pilot, RareShare};

/// Blumer et al.'s bound, with Walkinshaw's VC dimension of n·log2(n) for n states.
pub fn vc(states: u64, goal: Goal) -> f64 {
    let dimension = states as f64 * (states as f64).log2();
    // The logarithms are of quotients, so that a tiny eps or delta does not overflow on the way.
    let for_confidence = 4.0 * (1.0 - goal.delta.log2());
    let for_class = 8.0 * dimension * (13f64.log2() - goal.eps.max(f64::from_bits(1)).log2());
    (for_confidence + for_class) / goal.eps
}

/// One hypothesis for each partition of the full prefix tree.
pub fn version_space(alphabet: u64, max_len: u64, goal: Goal) -> f64 {
    goal.tests_for(ln_bell(prefix_tree_size(alphabet, max_len)))
}

/// The number of sequences of at most `max_len` actions.
fn prefix_tree_size(alphabet: u64, max_len: u64) -> f64 {
    if alphabet == 1 {
        return max_len as f64 + 1.0;
    }
    let leaves = (alphabet as f64).powf(max_len as f64);
    (leaves + (leaves - 1.0) / (alphabet as f64 - 1.0)).round()
}

#[cfg(test)]
mod tests {
    use super::*;
    use pac_engine::holdout::{Confusion, Metric};

    pub const GOAL: Goal = Goal { eps: 0.1, delta: 0.1 };

    #[track_caller]
    pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
        assert!((found - expected).abs() <= tolerance, "{found} is not {expected}");
    }

    #[test]
    fn the_version_space_example_matches_the_paper() {
        assert_eq!(prefix_tree_size(3, 7), 3280.0);
        assert_near(ln_bell(3280.0), 17_778.679_8, 5e-5);
        assert_near(version_space(3, 7, GOAL), 177_809.82, 5e-3);
    }

    #[test]
    fn bell_3280_is_a_tenth_of_what_the_paper_prints() {
        let digits = ln_bell(3280.0) / std::f64::consts::LN_10;
        assert_eq!(digits.floor(), 7721.0);
        assert_near(10f64.powf(digits.fract()), 1.52, 5e-3);
    }

    #[test]
    fn the_vc_examples_match_the_paper() {
        assert_near(vc(300, GOAL), 1_387_031.87, 5e-3);
        assert_near(vc(300, Goal { eps: 0.4, ..GOAL }), 248_012.14, 5e-3);
        assert_near(vc(19, GOAL), 45_515.25, 5e-3);
    }

    #[test]
    fn the_papers_matrix_has_high_accuracy_and_a_low_bcr() {
        let matrix = Confusion {
            true_positives: 5,
            false_negatives: 3,
            true_negatives: 42_397,
            false_positives: 5,
        };
        assert_near(matrix.estimate(Metric::given(true)).unwrap(), 0.8124, 5e-5);
        assert_near(matrix.accuracy().unwrap(), 0.9998, 5e-5);
    }

    #[test]
    fn a_tree_holds_every_sequence_up_to_its_depth() {
        assert_eq!(prefix_tree_size(1, 7), 8.0);
        assert_eq!(prefix_tree_size(5, 0), 1.0);
        assert_eq!(prefix_tree_size(10, 12), 1_111_111_111_111.0);
    }

    #[test]
    fn a_bound_past_f64_is_infinite_and_never_nan() {
        assert!(version_space(10, 300, GOAL).is_finite());
        assert!(vc(u64::MAX, Goal { delta: 5e-324, ..GOAL }).is_finite());
        assert_eq!(version_space(10, 307, GOAL), f64::INFINITY);
        assert_eq!(version_space(u64::MAX, u64::MAX, GOAL), f64::INFINITY);
        assert_eq!(vc(1, Goal { eps: 0.0, ..GOAL }), f64::INFINITY);
    }
}
