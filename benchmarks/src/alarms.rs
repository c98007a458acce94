//! Do snapshots of real types stay quiet when their values differ from run to run?

use crate::first_attempts::drivers;
use anyhow::{Result, ensure};
use chrono::{Days, Utc};
use cpu_time::ProcessTime;
use pac_engine::model::{Form, Symbol};
use pac_engine::system::{Execution, Source, System, Watch};
use pac_runtime::{Adequacy, Outcome, Verdict};
use pac_tests::with_snapshot;
use std::collections::HashMap;
use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;
use std::time::{Instant, SystemTime};
use uuid::Uuid;

#[derive(clap::Args)]
pub struct Args {
    /// Runs of each driver, each with a seed and a process of its own
    #[arg(long, default_value_t = 100)]
    seeds: u64,
    /// Run each on a later day, through the `faketime` program
    #[arg(long)]
    faketime: bool,
}

#[derive(clap::Args)]
pub struct Once {
    nth: usize,
    seed: u64,
    snapshot: PathBuf,
}

/// Gives each reply a value: the successes so far, plus `off`, and things that vary: a hash table, an
/// address, the time, today's date, a date a month ahead, and uuids.
struct Noisy<S> {
    inner: S,
    off: usize,
}

impl Source for Noisy<Arc<dyn Source>> {
    fn form(&self) -> Form {
        self.inner.form()
    }

    fn actions(&self) -> Vec<String> {
        self.inner.actions()
    }

    fn may_give_values(&self) -> bool {
        true
    }

    fn open(&self, watch: Arc<Watch>) -> Box<dyn System> {
        let system = self.inner.open(Arc::clone(&watch));
        Box::new(Noisy { inner: (system, watch), off: self.off })
    }
}

impl System for Noisy<(Box<dyn System>, Arc<Watch>)> {
    fn execute(&mut self, word: &[Symbol]) -> Execution {
        let (system, watch) = &mut self.inner;
        let (mut execution, mut successes) = (system.execute(word), self.off);
        let mut counts = HashMap::<usize, usize>::new();
        watch.world().run(|| {
            let session = Uuid::new_v4();
            for (reply, symbol) in
                execution.replies.iter_mut().zip(word).filter(|_| watch.wants().values)
            {
                successes += usize::from(reply.outcome() == Outcome::Ok);
                *counts.entry(symbol.index() % 4).or_default() += 1;
                let (times, today) = ((SystemTime::now(), Instant::now()), Utc::now().date_naive());
                let dates =
                    (today, format!("due on {}", (today + Days::new(30)).format("%a %e %b %Y")));
                let value =
                    (successes, &counts, &raw const *reply, times, dates, session, Uuid::new_v4());
                *reply = reply.clone().with_value(Some(format!("{value:?}").into()));
            }
        });
        execution
    }
}

fn noisy(mut test: Adequacy, off: usize) -> Adequacy {
    test.plan.source = Arc::new(Noisy { inner: test.plan.source, off });
    test
}

pub fn once(Once { nth, seed, snapshot }: &Once) -> Result<()> {
    let test = noisy(drivers()[*nth].1.clone(), 0).seed(*seed).threads(1 + *seed as usize % 3);
    let report = with_snapshot(test, snapshot).run()?;
    ensure!(report.passed(), "{report}");
    Ok(())
}

pub fn run(args: &Args) -> Result<()> {
    println!(
        "| type | lines | writing ÷ the run, in steps | in CPU | false alarms in {} | a wrong count is |\n|---|---|---|---|---|---|",
        args.seeds
    );
    let folder = tempfile::tempdir()?;
    for (nth, (name, test)) in drivers().into_iter().enumerate() {
        let path = folder.path().join(nth.to_string());
        let cost = |test: Adequacy| -> Result<[f64; 2]> {
            let (started, report) = (ProcessTime::now(), test.run()?);
            ensure!(report.passed(), "{report}");
            Ok([report.details.steps as f64, started.elapsed().as_secs_f64()])
        };
        let plain = cost(noisy(test.clone(), 0))?;
        let writing = cost(with_snapshot(noisy(test.clone(), 0), &path))?;
        let [steps, cpu] = [0, 1].map(|nth| writing[nth] / plain[nth] - 1.0);
        let mut alarms = 0;
        for seed in 1..=args.seeds {
            let mut child = Command::new(std::env::current_exe()?);
            if args.faketime {
                child = Command::new("faketime");
                child
                    .args(["--exclude-monotonic", "-f", &format!("+{}h", 211 * seed)])
                    .arg(std::env::current_exe()?);
            }
            child.args(["alarm", &nth.to_string(), &seed.to_string()]).arg(&path);
            alarms += usize::from(!child.status()?.success());
        }
        let wrong: Verdict = with_snapshot(noisy(test, 1), &path).run()?.verdict;
        let lines = std::fs::read_to_string(&path)?.lines().count();
        println!("| {name} | {lines} | {steps:.2} | {cpu:.2} | {alarms} | {wrong} |");
    }
    Ok(())
}
