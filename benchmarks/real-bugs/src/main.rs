//! Is each bug found, how short is its witness, and at what cost, beside proptest-state-machine?
//!
//! `cargo run --release [SEEDS [NAME]]` prints the table, or the row of one bug. Each cell has the seeds that found the
//! bug, those of them that gave a shortest witness, and the median of their CPU time.

mod base64_226;
mod generational_arena_30;
mod intmap_85;
mod lru_88;
mod peer;
mod priority_queue_42;
mod rangemap_24;
mod slab_100;
mod tokio_4161;

use cpu_time::ProcessTime;
use pac_runtime::{Adequacy, Verdict, driver};
use peer::Width;

struct Bug {
    name: &'static str,
    driver: Adequacy,
    peer: fn(Width, u64) -> Option<usize>,
    /// The fewest steps that make the driver fail, by a search of all sequences of small arguments. Where there are
    /// two ways to fail, it is that of the longer.
    shortest: usize,
}

fn bugs() -> [Bug; 8] {
    macro_rules! bug {
        ($name:literal, $module:ident, $shortest:literal) => {
            Bug {
                name: $name,
                driver: driver!($module::driver),
                peer: peer::hunt::<$module::Op>,
                shortest: $shortest,
            }
        };
    }
    [
        bug!("base64#226", base64_226, 6),
        bug!("generational-arena#30", generational_arena_30, 3),
        bug!("intmap#85", intmap_85, 2),
        bug!("lru#88", lru_88, 2),
        bug!("priority-queue#42", priority_queue_42, 5),
        bug!("rangemap#24", rangemap_24, 3),
        bug!("slab#100", slab_100, 6),
        bug!("tokio#4161", tokio_4161, 3),
    ]
}

impl Bug {
    /// The steps of cargo-pac's witness, if it finds the bug.
    fn hunt(&self, seed: u64) -> Option<usize> {
        let report = self.driver.clone().seed(seed).max_faults(1).run();
        let report = report.expect("each driver here can be run");
        report.witness.filter(|_| report.verdict == Verdict::Fault).map(|it| it.len())
    }

    /// Prints one tool's cell. Gives its median milliseconds, if it found the bug.
    fn cell(&self, seeds: u64, hunt: impl Fn(u64) -> Option<usize>) -> Option<f64> {
        let timed = |seed| {
            let started = ProcessTime::now();
            hunt(seed).map(|steps| (started.elapsed(), steps))
        };
        let mut finds = Vec::from_iter((0..seeds).filter_map(timed));
        finds.sort_unstable();
        let shortest = finds.iter().filter(|it| it.1 <= self.shortest).count();
        let median = finds.get(finds.len() / 2).map(|it| it.0.as_secs_f64() * 1e3);
        let time = median.map_or(String::new(), |it| format!(", {it:.2} ms"));
        print!(" {}, {shortest}{time} |", finds.len());
        median
    }
}

fn main() -> Result<(), std::num::ParseIntError> {
    let seeds = std::env::args().nth(1).map_or(Ok(20), |text| text.parse())?;
    let name = std::env::args().nth(2).unwrap_or_default();
    // The peer would print each panic that it meets while it shrinks.
    std::panic::set_hook(Box::new(|_| {}));
    println!("| bug | cargo-pac | proptest-state-machine, wide | narrow |\n|---|---|---|---|");
    let mut ratios = [Vec::new(), Vec::new()];
    for bug in bugs().iter().filter(|bug| bug.name.contains(&name)) {
        print!("| {} |", bug.name);
        let ours = bug.cell(seeds, |seed| bug.hunt(seed));
        for (width, ratios) in [Width::Wide, Width::Narrow].into_iter().zip(&mut ratios) {
            let theirs = bug.cell(seeds, |seed| (bug.peer)(width, seed));
            ratios.extend(ours.zip(theirs).map(|(ours, theirs)| ours / theirs));
        }
        println!();
    }
    let [wide, narrow] = ratios.map(|all| all.iter().product::<f64>().powf(1.0 / all.len() as f64));
    println!(
        "| cargo-pac's CPU over the peer's, in the geometric mean | | {wide:.2} | {narrow:.2} |"
    );
    Ok(())
}
