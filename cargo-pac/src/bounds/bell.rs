//! Bell numbers in log space: how many ways there are to partition a set.

/// Above this size the expansion is within 10^-6 of the true logarithm, or as near as `f64` gets.
const LARGEST_SUMMED: f64 = 1000.0;

/// ln Bell(`size`), for a whole `size`. Its cost does not grow past `LARGEST_SUMMED`.
pub fn ln_bell(size: f64) -> f64 {
    if size <= 1.0 {
        0.0
    } else if size <= LARGEST_SUMMED {
        dobinski(size)
    } else if size.is_finite() {
        moser_wyman(size)
    } else {
        f64::INFINITY
    }
}

/// Bell(n) = Σ k^n / k! / e. The terms peak below k = n, and 40 more leave nothing to add.
fn dobinski(size: f64) -> f64 {
    let mut ln_factorial = 0.0;
    let ln_term = |k: u32| {
        ln_factorial += f64::from(k).ln();
        size * f64::from(k).ln() - ln_factorial
    };
    let ln_terms: Vec<f64> = (1..=size as u32 + 40).map(ln_term).collect();
    let peak = ln_terms.iter().copied().fold(0.0, f64::max);
    peak + ln_terms.iter().map(|term| (term - peak).exp()).sum::<f64>().ln() - 1.0
}

/// The saddle-point expansion, with its first correction.
fn moser_wyman(size: f64) -> f64 {
    let r = lambert_w(size);
    let correction = r * r * (2.0 * r * r + 7.0 * r + 10.0) / (24.0 * (1.0 + r).powi(3)) / size;
    size * (r - 1.0 + 1.0 / r) - 1.0 - r.ln_1p() / 2.0 + (-correction).ln_1p()
}

/// The r with r·e^r = `x`, for a large `x`, by Newton's method on r + ln r = ln x.
fn lambert_w(x: f64) -> f64 {
    (0..8).fold(x.ln(), |r, _| r - (r + r.ln() - x.ln()) / (1.0 + 1.0 / r))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bounds::tests::assert_near;

    #[test]
    fn small_sizes_give_the_bell_numbers() {
        for (size, bell) in [1, 1, 2, 5, 15, 52, 203, 877, 4140].into_iter().enumerate() {
            assert_near(ln_bell(size as f64).exp(), f64::from(bell), 1e-9);
        }
    }

    #[test]
    fn both_methods_match_the_bell_triangle_in_whole_numbers() {
        assert_near(ln_bell(100.0), 266.357_226_409_503, 1e-10);
        assert_near(ln_bell(1000.0), 4_438.176_714_588_284, 1e-9);
        assert_near(ln_bell(1001.0), 4_443.426_670_541_476, 1e-6);
    }

    #[test]
    fn huge_sizes_match_dobinskis_sum_in_scipy() {
        assert_near(ln_bell(1e6), 10_471_203.367_540_08, 1e-6);
        assert_near(ln_bell(1e12), 23_475_929_300_358.06, 0.05);
    }
}
