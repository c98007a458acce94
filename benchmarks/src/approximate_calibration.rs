//! Is either bound of the approximate claim wrong in at most delta of runs?

use crate::calibration::Truth;
use anyhow::{Context, Result};
use pac_engine::random::Random;
use pac_runtime::{Action, Adequacy, Learner, Run};

#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value_t = 2_000)]
    runs: u64,
    /// Independent walks from which each run's true figures are taken
    #[arg(long, default_value_t = 10_000)]
    truth_draws: usize,
}

#[derive(Action, Clone, Copy, Debug)]
enum Op {
    Push,
    Pop,
    Probe(#[action(values = [0, 1, 2])] u64),
}

/// Prints as a word that no other has.
struct Surprise(Option<u64>);

impl std::fmt::Debug for Surprise {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.map_or(Ok(()), |number| write!(f, "word{number}"))
    }
}

/// A stack whose probes lie `lies` times in a thousand, and whose view shows something new
/// `surprises` times in ten thousand. A hash of the steps so far decides, which no guard can learn.
fn system(lies: usize, surprises: usize) -> Adequacy {
    Adequacy::script(Op::all, move |run: &mut Run<Op>| {
        let (mut depth, mut hash) = (0u64, 0);
        while let Some(op) = run.next() {
            let (code, is_ok) = match op {
                Op::Push => {
                    depth += 1;
                    (3, true)
                }
                Op::Pop => (4, depth.checked_sub(1).map(|less| depth = less).is_some()),
                Op::Probe(at) => (at, at < depth),
            };
            let mut random = Random::new(hash ^ code);
            hash = random.bits();
            run.report(is_ok != (code < 3 && random.below(1_000) < lies));
            if surprises > 0 {
                run.view(Surprise((random.below(10_000) < surprises).then_some(hash)));
            }
        }
    })
}

pub fn run(args: &Args) -> Result<()> {
    // For each bound and for both: runs whose truth fails the threshold, and whose bound is wrong.
    let mut counts = [[0u64; 2]; 3];
    for run in 0..args.runs {
        let mut random = Random::new(run);
        let surprises = if run % 4 == 0 { random.between(20, 120) } else { 0 };
        // The frugal hold-out is the smaller, so its bounds are the ones more often near the truth.
        let test = system(random.between(40, 220), surprises).learner(Learner::Active).seed(run);
        let Truth { look, fresh } =
            Truth::of(&test, args.truth_draws)?.context("there is no score")?;
        let score = fresh
            .confusion(&*look.hold_out_plan.predictor)
            .estimate(look.hold_out_plan.metric)
            .unwrap_or(0.0);
        let novelty = fresh.novel as f64 / fresh.walks.len() as f64;
        let upper = look.novelty.context("the claim is not approximate")?.upper;
        let eps = test.plan.options.eps;
        let (of_score, of_novelty) =
            ([score < 1.0 - eps, look.score.lower > score], [novelty > eps, upper < novelty]);
        let either = [of_score[0] || of_novelty[0], of_score[1] || of_novelty[1]];
        for (row, seen) in counts.iter_mut().zip([of_score, of_novelty, either]) {
            row.iter_mut().zip(seen).for_each(|(count, is)| *count += u64::from(is));
        }
    }
    println!("| bound | runs | truth fails the threshold | bound wrong |\n|---|---|---|---|");
    for (name, [failing, wrong]) in ["BCR", "novelty", "either"].into_iter().zip(counts) {
        let share = 100.0 * wrong as f64 / args.runs as f64;
        println!("| {name} | {} | {failing} | {wrong} ({share:.1}%) |", args.runs);
    }
    Ok(())
}
