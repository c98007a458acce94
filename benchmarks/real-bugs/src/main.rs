//! Is each bug found, how short is its witness, and at what cost?
//!
//! `cargo run --release [SEEDS [NAME]]` prints the table; with a name, that bug's verdicts too.
//! With the fixed versions in Cargo.toml, it counts passes.

mod base64_226;
mod generational_arena_30;
mod intmap_85;
mod lru_88;
mod priority_queue_42;
mod race;
mod rangemap_24;
mod slab_100;
mod tokio_4161;

use cpu_time::ProcessTime;
use pac_runtime::{Adequacy, Error, Verdict, driver};

struct Bug {
    name: &'static str,
    driver: Adequacy,
    /// The fewest steps that make the driver fail, by a search of all sequences of small arguments.
    shortest: usize,
    /// More, where a panic of the crate's own lies nearer than the driver's assertion.
    shortest_to_assertion: usize,
}

fn bugs() -> [Bug; 8] {
    let bug =
        |name, driver, shortest| Bug { name, driver, shortest, shortest_to_assertion: shortest };
    [
        bug("base64#226", driver!(base64_226::driver), 6),
        Bug {
            shortest_to_assertion: 3,
            ..bug("generational-arena#30", driver!(generational_arena_30::driver), 2)
        },
        bug("intmap#85", driver!(intmap_85::driver), 2),
        bug("lru#88", driver!(lru_88::driver), 2),
        bug("priority-queue#42", driver!(priority_queue_42::driver), 5),
        bug("rangemap#24", driver!(rangemap_24::driver), 3),
        bug("slab#100", driver!(slab_100::driver), 6),
        bug("tokio#4161", driver!(tokio_4161::driver), 3),
    ]
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let seeds = std::env::args().nth(1).map_or(Ok(10), |text| text.parse())?;
    let name = std::env::args().nth(2);
    println!(
        "| bug | found, of {seeds} | passed | shortest witness | CPU ms | steps to the failure | random testing's | ratio |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    let mut rows = Vec::new();
    for bug in bugs().iter().filter(|bug| name.as_ref().is_none_or(|it| bug.name.contains(it))) {
        rows.extend(row(bug, seeds, name.is_some())?);
    }
    if rows.len() > 1 {
        let (times, ratios): (Vec<f64>, Vec<f64>) = rows.into_iter().unzip();
        let mean = |all: Vec<f64>| all.iter().product::<f64>().powf(1.0 / all.len() as f64);
        println!("| geometric mean | | | | {:.2} | | | {:.2} |", mean(times), mean(ratios));
    }
    Ok(())
}

/// Prints a row. If the bug was found, gives the median milliseconds and the ratio of steps.
fn row(bug: &Bug, seeds: u64, is_verbose: bool) -> Result<Option<(f64, f64)>, Error> {
    let (mut times, mut passed, mut shortest) = (Vec::new(), 0, 0);
    for seed in 0..seeds {
        let started = ProcessTime::now();
        let report = bug.driver.clone().seed(seed).max_faults(1).run()?;
        times.extend((report.verdict == Verdict::Fault).then(|| started.elapsed()));
        passed += usize::from(report.passed());
        let is_assertion = report.reason.contains("assertion");
        let fewest = if is_assertion { bug.shortest_to_assertion } else { bug.shortest };
        shortest += usize::from(report.witness.is_some_and(|it| it.len() <= fewest));
        if is_verbose {
            eprintln!("{} in {} executions: {}", report.verdict, report.executions, report.reason);
        }
    }
    print!("| {} | {} | {passed} | {shortest} |", bug.name, times.len());
    let Some(time) = median(times) else {
        println!(" | | | |");
        return Ok(None);
    };
    let steps = |count: fn(&Adequacy, u64) -> Result<usize, Error>, seeds| {
        let all = (0..seeds).map(|seed| count(&bug.driver, seed)).collect::<Result<_, _>>()?;
        Ok::<_, Error>(median(all).unwrap_or_default())
    };
    let (ours, theirs) = (steps(race::our_steps, seeds)?, steps(race::random_steps, seeds)?);
    let (milliseconds, ratio) = (time.as_secs_f64() * 1e3, ours as f64 / theirs as f64);
    println!(" {milliseconds:.2} | {ours} | {theirs} | {ratio:.2} |");
    Ok(Some((milliseconds, ratio)))
}

fn median<T: Ord + Copy>(mut values: Vec<T>) -> Option<T> {
    values.sort_unstable();
    values.get(values.len() / 2).copied()
}
