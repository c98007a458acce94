//! Rank correlation.

/// Not a number if either has only one value.
pub fn spearman(first: &[f64], second: &[f64]) -> f64 {
    let (a, b) = (centred_ranks(first), centred_ranks(second));
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    dot(&a, &b) / (dot(&a, &a) * dot(&b, &b)).sqrt()
}

/// Ties share their mean rank.
fn centred_ranks(values: &[f64]) -> Vec<f64> {
    let count = |value: f64, order| {
        values.iter().filter(|other| other.total_cmp(&value) == order).count() as f64
    };
    values
        .iter()
        .map(|&value| {
            (count(value, std::cmp::Ordering::Less) - count(value, std::cmp::Ordering::Greater))
                / 2.0
        })
        .collect()
}
