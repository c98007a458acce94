//! Description lengths, as integers so that sums don't depend on their order.

/// A length in 1,024ths of a nat, which is the unit of natural logarithms.
pub(super) type Nats = i64;

pub(super) const NAT: Nats = 1024;

pub(super) fn nats(length: f64) -> Nats {
    (length * NAT as f64).round() as Nats
}

/// The cost of naming one of `options` equally likely things.
pub(super) fn choice(options: usize) -> Nats {
    nats((options.max(1) as f64).ln())
}

/// The cost of a sequence in which each kind of item occurs as often as `counts` says.
pub(super) fn entropy(counts: &[u64]) -> Nats {
    let total = counts.iter().sum::<u64>() as f64;
    let seen = counts.iter().filter(|&&count| count > 0).map(|&count| count as f64);
    nats(seen.map(|count| count * (total / count).ln()).sum())
}

/// The cost of every transition's target. Numbered in order of discovery, each state but the
/// first is the target of one transition that needs no name.
pub(super) fn wiring(states: usize, transitions: usize) -> Nats {
    (transitions + 1).saturating_sub(states) as Nats * choice(states) + states as Nats * NAT
}
