//! The rules that more than one claim has.

use super::Verdict::Inconclusive;
use super::{Evidence, Judgement};
use crate::Sampler;
use crate::collections::CollectVec;
use crate::options::Options;
use crate::report::Warning;
use crate::text::{counted, grouped, list, rate};

const MORE_TIME: &str =
    "give it a longer `--time`, or none; or, to only look for faults, set `claim = faults`";

pub(super) fn more_tests(evidence: &Evidence, options: &Options) -> String {
    let ample = evidence.ample_budget;
    match (options.sampler, options.budget) {
        _ if options.time.is_some() => MORE_TIME.to_owned(),
        (Sampler::Steered, Some(_)) => {
            format!("remove `budget`, so that the run sizes itself; or set `budget = {ample}`")
        }
        (Sampler::Steered, None) => format!("set `budget = {ample}`, or use fewer actions"),
        _ => "use the default sampler, which reaches deep states, or raise `budget`".to_owned(),
    }
}

/// `work` is what was not done.
pub(super) fn starved(evidence: &Evidence, options: &Options, work: &str) -> Judgement {
    if options.time.is_some() {
        return out_of_time(work);
    }
    let budget = counted(options.execution_limit(), "sequence");
    let reason = format!("the budget of {budget} ran out before {work}");
    Judgement::new(Inconclusive, reason, more_tests(evidence, options))
}

/// A low score is the test's fault, unless a time limit cut its training short.
pub(super) fn scored_low(reason: String, next_step: String, options: &Options) -> Judgement {
    match options.time {
        Some(_) => {
            Judgement::new(Inconclusive, format!("in the time that it had, {reason}"), MORE_TIME)
        }
        None => Judgement::new(super::Verdict::Inadequate, reason, next_step),
    }
}

/// `work` is what was not done.
pub fn out_of_time(work: &str) -> Judgement {
    Judgement::new(Inconclusive, format!("the time ran out before {work}"), MORE_TIME)
}

/// A driver that hardly lets the system run tests nothing, however well that is predicted.
pub(super) fn hardly_ran(evidence: &Evidence) -> Option<Judgement> {
    let (reason, next_step) = if evidence.never_succeeded.len() == evidence.actions {
        (
            "no action ever succeeded",
            "check that the driver builds a usable system, and that the actions include a first step",
        )
    } else if evidence.most_made < 2 {
        (
            "no sequence got further than one step: all the others were skipped",
            "check that a step leaves the system usable; a value that is taken out must be put back",
        )
    } else {
        return None;
    };
    Some(Judgement::new(Inconclusive, reason, next_step))
}

/// A system that refuses most calls every time is easy to predict, and what those calls do is untested.
pub(super) fn mostly_failing(evidence: &Evidence, options: &Options) -> Option<Judgement> {
    let failing = evidence.fallible.iter().filter(|it| !it.1).map(|it| &it.0).collect_vec();
    let is_meant = options.allowed.iter().any(|it| it == Warning::NeverSucceeded.name());
    let count = evidence.fallible.len();
    (count > 0 && 2 * failing.len() >= count && !is_meant).then(|| {
        let share = match count {
            1 => "the only call that can fail".to_owned(),
            _ => format!("{} of the {count} calls that can fail", failing.len()),
        };
        let (failed, next_step) = match evidence.answers_last_step {
            true => (
                "never ended an accepted sequence",
                "if the driver returns only its last step's result, write it in the step form, and make those calls succeed. \
                 If it judges whole sequences, and none may end so, add `allow = \"never-succeeded\"`",
            ),
            false => (
                "never succeeded",
                "give one of `scenarios` that makes them succeed, or the arguments that they need as `values` or `examples`; \
                 or let `cargo pac fuzz` look for a way. If they are meant to fail, add a `never` rule for each, or `allow = \"never-succeeded\"`",
            ),
        };
        let names = list(&failing, 8);
        let reason = format!("{share} {failed}, so what success leads to is untested: {names}");
        Judgement::new(Inconclusive, reason, next_step)
    })
}

pub(super) fn too_few_states(evidence: &Evidence, options: &Options) -> Option<String> {
    (evidence.states < options.min_states).then(|| {
        let found = counted(evidence.states, "state");
        format!("found {found}, fewer than min_states = {}", options.min_states)
    })
}

pub(super) fn missing_class(evidence: &Evidence) -> Option<String> {
    let class = if evidence.confusion.positives() == 0 { "succeeded" } else { "was refused" };
    let reason = format!("no fresh sequence {class}, so that class is too rare to score");
    evidence.score.estimate.is_none().then_some(reason)
}

pub(super) fn undecided(evidence: &Evidence, options: &Options) -> String {
    format!(
        "{} is between {} and {}, on {} ok and {} refused cases, and must be shown to be at least {}",
        evidence.metric.name(),
        rate(evidence.score.lower),
        rate(evidence.score.upper),
        grouped(evidence.confusion.positives()),
        grouped(evidence.confusion.negatives()),
        rate(options.threshold()),
    )
}
