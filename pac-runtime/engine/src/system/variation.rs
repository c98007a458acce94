//! What an experiment varies on purpose.

use crate::collections::CollectVec;
use crate::options::{Options, Randomness};
use crate::secrets;

/// What a rerun does otherwise than the first run. Addresses vary in every rerun, and so does hash order unless one says otherwise.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Variation {
    #[default]
    None,
    /// The date, the time zone, the temporary folder and the process, in the `n`th way. Every second
    /// way gives the secrets other values too.
    Surroundings(u32),
    /// The same as `Surroundings`, but `std`'s hash tables have the same orders in every such rerun of the same sequences.
    SameHashKeys(u32),
    /// The seed of the system's randomness, in the `n`th way.
    Seed(u32),
}

impl Variation {
    /// One in which each secret has another value of the same form.
    pub const OTHER_SECRETS: Self = Self::Surroundings(2);

    /// `count` of each kind that can matter under `options`.
    pub fn series(count: u32, options: &Options) -> Vec<Self> {
        let kinds = if options.random == Randomness::Seeded { 2 } else { 1 };
        (1..=count)
            .flat_map(|n| [Self::Surroundings(n), Self::Seed(n)].into_iter().take(kinds))
            .collect_vec()
    }

    /// The world of a driver that runs under this variation, in a process of its own or in the test's.
    pub fn world(self, options: &Options, shares_process: bool) -> pac_world::Settings {
        let (shifts, seed) = match self {
            Self::None => (0, options.seed),
            Self::Surroundings(n) | Self::SameHashKeys(n) => (n, options.seed),
            // The same whatever the test's seed, so that every run can repeat a snapshot's experiments.
            Self::Seed(n) => (0, u64::from(n) << 32),
        };
        pac_world::Settings {
            sandbox: options.sandbox,
            clock: options.clock,
            random_seed: (options.random == Randomness::Seeded).then_some(seed),
            hash_seed: matches!(self, Self::SameHashKeys(_)).then_some(0),
            clock_shifts: shifts,
            imitates_process: shares_process && shifts > 0,
            scratch_parent: options.scratch_parent.clone(),
        }
    }

    /// The environment variables to set for a process that runs under this variation.
    pub fn variables(self) -> Vec<(String, String)> {
        let (Self::Surroundings(n) | Self::SameHashKeys(n)) = self else { return Vec::new() };
        let (zone, mut variables) = match n % 2 {
            1 => ("EAST-9:30", Vec::new()),
            _ => ("WEST+7", secrets::stand_ins(n % 4 == 2)),
        };
        variables.push(("TZ".to_owned(), zone.to_owned()));
        variables
    }
}
