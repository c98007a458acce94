//! Exact binomial confidence bounds (Clopper and Pearson, 1934).
//!
//! The tail is summed term by term and inverted by bisection. Library inverses of the incomplete
//! beta function are wrong in places, some in the unsafe direction.

/// Confidence bounds on a rate. Each bound fails with probability at most the `alpha` that it was
/// made with.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub lower: f64,
    pub upper: f64,
}

pub fn clopper_pearson(successes: usize, trials: usize, alpha: f64) -> Interval {
    Interval {
        lower: lower(successes, trials, alpha),
        upper: 1.0 - lower(trials - successes, trials, alpha),
    }
}

/// The rate at which `successes` or more have probability `alpha`, rounded down.
fn lower(successes: usize, trials: usize, alpha: f64) -> f64 {
    if successes == 0 {
        return 0.0;
    }
    let ln_ways: f64 = (0..successes.min(trials - successes))
        .map(|i| ((trials - i) as f64 / (i + 1) as f64).ln())
        .sum();
    // Up to the observed rate the terms only fall, so the first can't underflow while the sum matters.
    let (mut low, mut high) = (0.0, successes as f64 / trials as f64);
    for _ in 0..60 {
        let rate = f64::midpoint(low, high);
        if upper_tail(successes, trials, ln_ways, rate) > alpha {
            high = rate;
        } else {
            low = rate;
        }
    }
    low
}

fn upper_tail(successes: usize, trials: usize, ln_ways: f64, rate: f64) -> f64 {
    let mut term =
        (ln_ways + successes as f64 * rate.ln() + (trials - successes) as f64 * (-rate).ln_1p())
            .exp();
    let mut tail = term;
    for count in successes..trials {
        term *= (trials - count) as f64 / (count + 1) as f64 * rate / (1.0 - rate);
        if tail + term == tail {
            break;
        }
        tail += term;
    }
    tail
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bounds_match_scipy() {
        // (successes, trials, alpha, beta.ppf(alpha, s, n-s+1), beta.ppf(1-alpha, s+1, n-s))
        let cases = [
            (0, 10, 0.05, 0.0, 0.258865550893),
            (1, 1, 0.05, 0.05, 1.0),
            (1, 2, 0.45, 0.25838015129, 0.74161984871),
            (5, 8, 0.05, 0.289240816502, 0.888887293392),
            (29, 29, 0.05, 0.901855372323, 1.0),
            (28, 29, 0.025, 0.822355704511, 0.999127353116),
            (1, 42410, 0.05, 1.209462e-06, 0.000111852279),
            (42397, 42402, 0.05, 0.999752078877, 0.999953535288),
            (500, 1000, 1e-06, 0.424790507255, 0.575209492745),
            (900000, 1000000, 0.0125, 0.899325604736, 0.90067144621),
            (999, 1000, 1e-09, 0.976332835592, 0.999999999999),
        ];
        for (successes, trials, alpha, lower, upper) in cases {
            let found = clopper_pearson(successes, trials, alpha);
            assert!((found.lower - lower).abs() < 1e-9, "{successes}/{trials}: {found:?}");
            assert!((found.upper - upper).abs() < 1e-9, "{successes}/{trials}: {found:?}");
        }
    }

    #[test]
    fn no_trials_show_nothing() {
        assert_eq!(clopper_pearson(0, 0, 0.05), Interval { lower: 0.0, upper: 1.0 });
    }
}
