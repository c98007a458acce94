//! Which of the selected tests one machine runs.

use super::TestId;
use pac_engine::text::stable_hash;
use serde::{Deserialize, Serialize};
use std::fmt;
use std::str::FromStr;

const MOST_SHARDS: usize = 10_000;

/// One shard of a run, as `--partition` names it.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Partition {
    by_hash: bool,
    /// From 1 to `count`.
    pub index: usize,
    pub count: usize,
}

impl Partition {
    pub const WHOLE: Self = Self { by_hash: false, index: 1, count: 1 };

    /// `position` is the test's among all the selected ones, which are sorted.
    pub fn holds(self, position: usize, test: &TestId) -> bool {
        // The low bits of FNV depend on the low bits of the text alone.
        let hash = || (stable_hash(&test.to_string()) >> 16) as u32 as usize;
        (if self.by_hash { hash() } else { position }) % self.count == self.index - 1
    }

    /// Whether both are shards of the same division of the tests.
    pub fn is_sibling_of(self, other: Self) -> bool {
        Self { index: other.index, ..self } == other
    }
}

impl FromStr for Partition {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parse = || {
            let (kind, share) = text.split_once(':').unwrap_or(("count", text));
            let (index, count) = share.split_once('/')?;
            let (index, count) = (index.parse().ok()?, count.parse().ok()?);
            let is_valid = ["count", "slice", "hash"].contains(&kind)
                && (1..=count).contains(&index)
                && count <= MOST_SHARDS;
            is_valid.then_some(Self { by_hash: kind == "hash", index, count })
        };
        parse().ok_or_else(|| {
            format!("expected M/N, count:M/N or hash:M/N, with 1 <= M <= N <= {MOST_SHARDS}")
        })
    }
}

impl fmt::Display for Partition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}/{}", if self.by_hash { "hash:" } else { "" }, self.index, self.count)
    }
}

impl TryFrom<String> for Partition {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Partition> for String {
    fn from(partition: Partition) -> Self {
        partition.to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_test_is_in_one_shard_and_shards_are_about_even() {
        let test = |n| TestId::new("p", "lib", &format!("t{n}"));
        for kind in ["", "count:", "hash:"] {
            let shards = [1, 2, 3].map(|m| format!("{kind}{m}/3").parse::<Partition>().unwrap());
            for n in 0..300 {
                assert_eq!(shards.iter().filter(|shard| shard.holds(n, &test(n))).count(), 1);
            }
            let sizes = shards.map(|shard| (0..300).filter(|&n| shard.holds(n, &test(n))).count());
            assert!(sizes.iter().all(|size| (70..130).contains(size)), "{sizes:?}");
        }
    }

    /// Shards of different releases must agree, or a test would be run twice or never.
    #[test]
    fn a_tests_hash_and_not_its_position_chooses_its_shard() {
        let test = TestId::new("p", "lib", "t");
        let holder = |kind: &str, position| {
            let shard = |m: &usize| format!("{kind}{m}/1000").parse::<Partition>().unwrap();
            (1..=1000).find(|m| shard(m).holds(position, &test)).unwrap()
        };
        assert_eq!([holder("hash:", 0), holder("hash:", 5), holder("", 5)], [615, 615, 6]);
    }

    #[test]
    fn a_shard_outside_its_count_is_refused() {
        for text in ["0/3", "4/3", "1/0", "1", "round:1/3", "-1/3", "1/99999999"] {
            assert!(text.parse::<Partition>().is_err(), "{text}");
        }
    }
}
