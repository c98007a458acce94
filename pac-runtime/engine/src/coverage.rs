//! Tells which regions of the code under test an execution ran, in a build that `cargo pac` has instrumented.
//!
//! The compiler gives only some regions a counter. It derives the others, as an `else` is its `if` less the
//! first branch. So a region is a sum of counters here, each with a factor.

use crate::collections::CollectVec;
use crate::sync::lock;
use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// A counter, by its place among all those of the binary, and its factor in a region's count.
pub type Term = (u32, i32);

/// The regions that guide one test. `cargo pac` reads them from the test's binary, and passes them on as text.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct RegionTable {
    /// Where the counters are in the binary, before it is loaded.
    pub address: usize,
    pub regions: Vec<Vec<Term>>,
}

impl fmt::Display for RegionTable {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.address)?;
        for terms in &self.regions {
            writeln!(f)?;
            terms.iter().try_for_each(|(counter, factor)| write!(f, "{factor}*{counter} "))?;
        }
        Ok(())
    }
}

impl RegionTable {
    pub fn parse(text: &str) -> Option<Self> {
        let term = |text: &str| {
            let (factor, counter) = text.split_once('*')?;
            Some((counter.parse().ok()?, factor.parse().ok()?))
        };
        let mut lines = text.lines();
        let address = lines.next()?.parse().ok()?;
        let regions = lines.map(|line| line.split_whitespace().map(term).collect());
        Some(Self { address, regions: regions.collect::<Option<_>>()? })
    }
}

/// A region that an execution ran, and roughly how often.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Hit {
    pub region: u32,
    /// 1, 2 and 3 stand for themselves, and each further value for the next power of two.
    pub magnitude: u8,
}

impl Hit {
    /// Every magnitude is below this.
    pub const MAGNITUDES: usize = 11;
}

/// Reads the counters of this process. It never changes them, since the report is made from their totals.
#[derive(Debug)]
pub struct Meter {
    counters: &'static [AtomicU64],
    region_count: usize,
    /// Each counter that a region needs, with those regions and its factor in each.
    watched: Vec<(usize, Vec<(usize, i64)>)>,
    /// By counter, its value at the last reading.
    last: Mutex<Vec<u64>>,
}

impl Meter {
    /// `Err` says why this process can't read its own counters.
    pub fn of_this_process(RegionTable { address, regions }: RegionTable) -> Result<Self, String> {
        let count = regions.iter().flatten().map(|term| term.0 as usize + 1).max().unwrap_or(0);
        Ok(Self::new(pac_world::counters(address, count)?, regions))
    }

    pub fn new(counters: &'static [AtomicU64], regions: Vec<Vec<Term>>) -> Self {
        let mut users = vec![Vec::new(); counters.len()];
        for (region, terms) in regions.iter().enumerate() {
            terms.iter().for_each(|term| users[term.0 as usize].push((region, term.1.into())));
        }
        let watched = users.into_iter().enumerate().filter(|it| !it.1.is_empty()).collect_vec();
        Self {
            counters,
            region_count: regions.len(),
            watched,
            last: Mutex::new(vec![0; counters.len()]),
        }
    }

    /// The regions that have run since the last reading, in order. The first reading covers the whole process.
    ///
    /// This runs after every sequence, unoptimised, where iterator adapters would take most of the time.
    pub fn read(&self) -> Vec<Hit> {
        let (mut last, mut counts) = (lock(&self.last), vec![0i64; self.region_count]);
        let (last, counts, mut hits) = (&mut last[..], &mut counts[..], Vec::new());
        for (counter, users) in &self.watched {
            let now = self.counters[*counter].load(Relaxed);
            if now != last[*counter] {
                let rise = now.wrapping_sub(last[*counter]) as i64;
                last[*counter] = now;
                for &(region, factor) in users {
                    counts[region] = counts[region].wrapping_add(rise.wrapping_mul(factor));
                }
            }
        }
        let mut region = 0;
        while region < counts.len() {
            let count = counts[region];
            if count > 0 {
                let magnitude =
                    if count <= 3 { count as u8 } else { 2 + count.min(256).ilog2() as u8 };
                hits.push(Hit { region: region as u32, magnitude });
            }
            region += 1;
        }
        hits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_branch_without_a_counter_is_seen_by_what_the_others_leave() {
        static COUNTERS: [AtomicU64; 2] = [const { AtomicU64::new(0) }; 2];
        let table = RegionTable::parse("64\n1*0 \n1*1 \n1*0 -1*1 ").unwrap();
        assert_eq!(RegionTable::parse(&table.to_string()).as_ref(), Some(&table));
        let meter = Meter::new(&COUNTERS, table.regions);
        let run = |calls, first_branch| {
            COUNTERS[0].fetch_add(calls, Relaxed);
            COUNTERS[1].fetch_add(first_branch, Relaxed);
            Vec::from_iter(meter.read().iter().map(|it| (it.region, it.magnitude)))
        };
        assert_eq!(run(2, 2), [(0, 2), (1, 2)]);
        assert_eq!(run(9, 0), [(0, 5), (2, 5)]);
        assert_eq!(run(0, 0), []);
    }
}
