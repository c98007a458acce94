//! Drivers of real types as a new user first writes them: with no caps, and no options.

mod buffer;
mod cache;
mod channel;
mod deque;
mod handles;
mod history;
mod limiter;
mod map;
mod pairs;
mod terminal;

use anyhow::Result;
use cpu_time::ProcessTime;
use pac_runtime::{Adequacy, Claim, Learner, Report, driver};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..))]
    seeds: u64,
    /// With `learner = active`
    #[arg(long)]
    active: bool,
}

pub fn drivers() -> [(&'static str, Adequacy); 10] {
    [
        ("bytes' `BytesMut`", driver!(buffer::driver)),
        ("lru", driver!(cache::driver)),
        ("async-channel", driver!(channel::driver)),
        ("`VecDeque`", driver!(deque::driver)),
        ("slotmap", driver!(handles::driver)),
        ("undo", driver!(history::driver)),
        ("a token bucket", driver!(limiter::driver)),
        ("`BTreeMap`", driver!(map::driver)),
        ("bimap", driver!(pairs::driver)),
        ("vte", driver!(terminal::driver)),
    ]
}

pub fn run(args: &Args) -> Result<()> {
    println!(
        "| type | adequate | least BCR | least bound | baseline | most executions | most CPU |"
    );
    println!("|---|---|---|---|---|---|---|");
    for (name, test) in drivers() {
        let test = if args.active { test.learner(Learner::Active) } else { test };
        let (mut reports, mut slowest) = (Vec::new(), 0f64);
        for seed in 0..args.seeds {
            let started = ProcessTime::now();
            reports.push(test.clone().seed(seed).run()?);
            slowest = slowest.max(started.elapsed().as_secs_f64());
        }
        let least = |figure: fn(&Report) -> Option<f64>| {
            reports.iter().map(|report| figure(report).unwrap_or(0.0)).fold(1.0, f64::min)
        };
        let passes = |report: &&Report| report.passed() && report.claim == Some(Claim::Approximate);
        println!(
            "| {name} | {} of {} | {:.3} | {:.3} | {:.2} | {} | {slowest:.1} s |",
            reports.iter().filter(passes).count(),
            reports.len(),
            least(|report| report.bcr),
            least(|report| report.bcr_lower),
            reports[0].details.baseline.unwrap_or(0.0),
            reports.iter().map(|report| report.executions).max().unwrap_or(0),
        );
    }
    Ok(())
}
