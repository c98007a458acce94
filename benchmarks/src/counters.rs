//! Are counters on cycles of up to four steps found?

use crate::exactness::Seeds;
use anyhow::Result;
use pac_tests::counters::Counted;

const ROUNDS: [usize; 3] = [5, 10, 20];

pub fn run(seeds: &Seeds) -> Result<()> {
    println!("Found, of {} seeds, when it takes {ROUNDS:?} rounds.\n", seeds.seeds);
    println!("| steps in the cycle | 1 | 2 | 3 | 4 |\n|---|---|---|---|---|");
    for (resets, name) in [(false, "the count is kept"), (true, "any other step resets it")] {
        let mut cells = Vec::new();
        for length in 1..=4 {
            let mut counts = Vec::new();
            for rounds in ROUNDS {
                let mut found = 0;
                for seed in 0..seeds.seeds {
                    let counted = Counted::new(length, rounds, resets, seed);
                    let report = counted.test().seed(seed).run()?;
                    found += usize::from(report.states > counted.plain_states());
                }
                counts.push(found.to_string());
            }
            cells.push(counts.join(", "));
        }
        println!("| {name} | {} |", cells.join(" | "));
    }
    Ok(())
}
