//! The paper's use of delta: repeat the whole experiment, and ask how often it is adequate.

use super::snapshots;
use crate::collections::Order;
use crate::holdout::clopper_pearson;
use crate::options::Options;
use crate::random::Random;
use crate::report::{FailedTrial, Trials};
use crate::text::{counted, percent};
use crate::verdict::{Finding, weigh};
use crate::{Claim, Error, Report, Verdict};

/// The first trial has the test's own seed. A fault, a change or a proof of too many states is no
/// matter of chance, so it ends the trials and is the result.
pub(super) fn repeat(
    options: &Options,
    mut trial: impl FnMut(u64) -> Result<Report, Error>,
) -> Result<Report, Error> {
    let mut seeds = Random::new(options.seed);
    let mut reports = Vec::new();
    for number in 0..options.trials {
        // 32 bits, which every JSON reader keeps exactly.
        let report = trial(if number == 0 { options.seed } else { seeds.bits() >> 32 })?;
        let is_certain = matches!(report.verdict, Verdict::Fault | Verdict::Changed)
            || report.details.has_too_many_states;
        if options.trials == 1 || is_certain {
            return Ok(report);
        }
        reports.push(report);
    }
    Ok(combine(reports, options))
}

/// The figures shown are those of the weakest trial that agrees with the verdict, and the warnings
/// those of all.
fn combine(mut reports: Vec<Report>, options: &Options) -> Report {
    let (count, adequate) =
        (reports.len(), reports.iter().filter(|report| report.passed()).count());
    let interval = clopper_pearson(adequate, count, options.delta / 2.0);
    let needed = 1.0 - options.delta;
    // The slack lets 9 of 10 meet 1 - 0.1 in floating point.
    let passed = adequate as f64 / count as f64 >= needed - 1e-12;
    let (executions, steps) =
        reports.iter().fold((0, 0), |sum, r| (sum.0 + r.executions, sum.1 + r.details.steps));
    let strength = |report: &Report| report.bcr_lower.or(report.bcr).unwrap_or(0.0);
    let rank =
        |report: &Report| (report.passed(), report.claim == Some(Claim::Closed) && report.passed());
    reports.order_by(|a, b| {
        rank(a)
            .cmp(&rank(b))
            .then(strength(a).total_cmp(&strength(b)))
            .then(a.states.cmp(&b.states))
    });
    let Report { seed, verdict, reason, bcr_lower, .. } = reports[0].clone();
    let weakest =
        (passed && adequate < count).then_some(FailedTrial { seed, verdict, reason, bcr_lower });
    let mut report = reports.remove(if passed { count - adequate } else { 0 });
    reports.iter().for_each(|other| report.adopt_warnings(other));
    reports.iter().for_each(|other| adopt_writes(&mut report, other));
    let shown_seed = report.seed;

    let share = format!(
        "{adequate} of {} were {}, and {} must be",
        counted(count, "trial"),
        if options.claim == Claim::Faults { Verdict::Unscored } else { Verdict::Adequate },
        percent(needed)
    );
    weigh(&mut report, Finding::Trials { tally: share });
    (report.executions, report.details.steps, report.seed) = (executions, steps, options.seed);
    report.details.trials = Some(Trials {
        count,
        adequate,
        share: adequate as f64 / count as f64,
        lower: interval.lower,
        upper: interval.upper,
        shown_seed: Some(shown_seed),
        weakest,
    });
    report
}

/// The first trial that passes writes a file. The others match it, unless they find a state that it had missed.
fn adopt_writes(report: &mut Report, other: &Report) {
    if snapshots::was_written(other) {
        report.details.snapshot.clone_from(&other.details.snapshot);
        report.details.accepted.extend_from_slice(&other.details.accepted);
    }
    let written =
        other.details.suite.iter().flat_map(|suite| &suite.ratchet).find(|ratchet| ratchet.written);
    if let (Some(suite), Some(written)) = (&mut report.details.suite, written) {
        suite.ratchet = Some(written.clone());
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::Judgement;
    use crate::report::Warning;

    fn outcome_of(verdicts: &[Verdict]) -> (Report, Vec<u64>) {
        let options = Options { trials: verdicts.len(), seed: 7, ..Options::default() };
        let mut seeds = Vec::new();
        let report = repeat(&options, |seed| {
            let mut report = Report::new(
                "t",
                &Options { seed, ..Options::default() },
                Judgement::new(verdicts[seeds.len()], "why", "next"),
            );
            seeds.push(seed);
            (report.executions, report.bcr_lower) = (10, Some(1.0 / seeds.len() as f64));
            Ok(report)
        });
        (report.unwrap(), seeds)
    }

    #[test]
    fn nine_of_ten_pass_and_eight_do_not() {
        let mut verdicts = [Verdict::Adequate; 10];
        verdicts[9] = Verdict::Inconclusive;
        let (report, mut seeds) = outcome_of(&verdicts);
        assert_eq!(
            (report.verdict, report.executions, report.seed, report.bcr_lower),
            (Verdict::Adequate, 100, 7, Some(1.0 / 9.0))
        );
        let trials = report.details.trials.unwrap();
        assert_eq!(
            (trials.adequate, trials.share, trials.lower),
            (9, 0.9, clopper_pearson(9, 10, 0.05).lower)
        );
        seeds.dedup();
        assert_eq!((seeds[0], seeds.len()), (7, 10));
        verdicts[0] = Verdict::Inconclusive;
        assert_eq!(outcome_of(&verdicts).0.verdict, Verdict::Inconclusive);
    }

    #[test]
    fn a_pass_names_the_trial_that_failed() {
        let mut verdicts = [Verdict::Adequate; 10];
        verdicts[0] = Verdict::Inadequate;
        let (report, seeds) = outcome_of(&verdicts);
        let words = format!(
            "the weakest, with seed 7, was inadequate: why. The weakest that passed, with seed {}, follows",
            seeds[9]
        );
        assert!(report.passed() && report.to_string().contains(&words), "{report}");
    }

    #[test]
    fn a_warning_of_any_trial_is_kept_once() {
        let options = Options { trials: 3, ..Options::default() };
        let report = repeat(&options, |seed| {
            let mut report = Report::new("t", &options, Judgement::new(Verdict::Adequate, "", ""));
            if seed != options.seed {
                report.warn(Warning::CaughtPanic, &seed.to_string());
            }
            Ok(report)
        });
        assert_eq!(report.unwrap().warnings.len(), 1);
    }

    #[test]
    fn one_fault_is_the_result_with_its_own_seed() {
        let mut verdicts = [Verdict::Adequate; 20];
        verdicts[3] = Verdict::Fault;
        let (report, seeds) = outcome_of(&verdicts);
        assert_eq!((report.verdict, report.seed, seeds.len()), (Verdict::Fault, seeds[3], 4));
    }
}
