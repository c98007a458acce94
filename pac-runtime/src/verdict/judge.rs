//! The rules of the verdict, in the order in which they apply.

use super::Verdict::{Adequate, Inadequate, Inconclusive};
use super::{Evidence, Growth, Judgement};
use crate::Sampler;
use crate::explore::Stage;
use crate::holdout::Score;
use crate::options::Options;
use crate::text::{self, counted, grouped, rate};

const ABSTRACT_OUTPUTS: &str = "observe less: `observe = variant`, or a function that maps each result to one of a few classes";

pub fn judge(evidence: &Evidence, options: &Options) -> Judgement {
    let score = match (options.sampler, evidence.score.estimate) {
        // Its draws are not independent, so the estimate is all that there is.
        (Sampler::Paper, Some(estimate)) => {
            Score { lower: estimate, upper: estimate, ..evidence.score }
        }
        _ => evidence.score,
    };
    too_many_states(evidence, options)
        .or_else(|| shown_bad(evidence, score, options))
        .or_else(|| unfinished(evidence, options))
        .or_else(|| too_few_states(evidence, options))
        .or_else(|| missing_class(evidence, options))
        .unwrap_or_else(|| by_bound(evidence, score, options))
}

fn too_many_states(evidence: &Evidence, options: &Options) -> Option<Judgement> {
    let limit = options.state_limit();
    if evidence.proven_states <= limit {
        return None;
    }
    let proof = format!(
        "observations tell {} states apart, more than max_states = {limit}",
        evidence.proven_states
    );
    let (reason, mut next_step) = match &evidence.growth {
        None => (proof, "raise `max_states` if the system has that many; if not, it keeps state that you did not expect".to_owned()),
        Some(growth) => (format!("the model is still growing: {}; {proof}", describe(growth)), bound_it(growth)),
    };
    if evidence.outputs > limit.max(20) / 2 {
        next_step = format!(
            "outputs took {} values, so {ABSTRACT_OUTPUTS}. Or {next_step}",
            grouped(evidence.outputs)
        );
    }
    Some(Judgement::new(Inadequate, reason, next_step))
}

fn describe(Growth { after, repeating, checked_to }: &Growth) -> String {
    let start =
        if after.is_empty() { String::new() } else { format!("after {}, ", text::sequence(after)) };
    format!(
        "{start}repeating {} keeps reaching new states (checked to {checked_to} repeats), as in a counter or a stack",
        text::sequence(repeating)
    )
}

fn bound_it(growth: &Growth) -> String {
    format!(
        "bound it in the driver, by skipping {} (return `None`) past a small depth; or set `max_len` to accept a finite approximation; or raise `max_states` if the growth does end",
        text::sequence(&growth.repeating)
    )
}

fn more_tests(options: &Options) -> String {
    match options.sampler {
        Sampler::Steered => format!(
            "raise `budget` above {}, or use fewer actions",
            grouped(options.execution_limit())
        ),
        _ => "use the default sampler, which reaches deep states, or raise `budget`".to_owned(),
    }
}

fn shown_bad(evidence: &Evidence, score: Score, options: &Options) -> Option<Judgement> {
    let is_shown = score.upper < options.threshold()
        && score.estimate.is_some()
        && evidence.stage != Some(Stage::TooManyOutputs);
    let reason = format!(
        "the model mispredicts fresh sequences: {} is {}{}, below {}",
        evidence.metric.name(),
        if options.sampler == Sampler::Paper { "" } else { "at most " },
        rate(score.upper),
        rate(options.threshold()),
    );
    is_shown.then(|| Judgement::new(Inadequate, reason, more_tests(options)))
}

fn unfinished(evidence: &Evidence, options: &Options) -> Option<Judgement> {
    let (reason, next_step) = match evidence.stage? {
        Stage::Closed | Stage::Settled => return None,
        Stage::Unclosed => (
            format!(
                "the budget of {} ran out before the model was closed, so states may be missing",
                counted(options.execution_limit(), "execution")
            ),
            more_tests(options),
        ),
        Stage::TooManyOutputs => (
            format!(
                "outputs have too many distinct values to learn: {} so far",
                grouped(evidence.outputs)
            ),
            ABSTRACT_OUTPUTS.to_owned(),
        ),
        Stage::TooManyStates | Stage::Sprawling => (
            format!("the model is still growing, at {}", counted(evidence.states, "state")),
            "lower `max_len`, bound the system in the driver, or raise `max_states`".to_owned(),
        ),
    };
    Some(Judgement::new(Inconclusive, reason, next_step))
}

fn too_few_states(evidence: &Evidence, options: &Options) -> Option<Judgement> {
    if evidence.states >= options.min_states {
        return None;
    }
    let found = format!(
        "found {}, fewer than min_states = {}",
        counted(evidence.states, "state"),
        options.min_states
    );
    let (cause, next_step) = if evidence.never_succeeded.len() == evidence.actions {
        (
            "no action ever succeeded: ",
            "check that the driver builds a usable system, and that the actions include a first step",
        )
    } else if evidence.states == 1 && evidence.metric == crate::holdout::Metric::Accuracy {
        (
            "the driver accepts everything: ",
            "return the system's errors from the driver, or learn its outputs with `observe`",
        )
    } else {
        (
            "",
            "add the actions that reach the other states, `observe` what tells them apart, or give `scenarios` that lead there",
        )
    };
    Some(Judgement::new(Inconclusive, format!("{cause}{found}"), next_step))
}

fn missing_class(evidence: &Evidence, options: &Options) -> Option<Judgement> {
    let class = if evidence.confusion.positives() == 0 { "succeeded" } else { "was refused" };
    let reason = format!("no fresh sequence {class}, so that class is too rare to score");
    evidence
        .score
        .estimate
        .is_none()
        .then(|| Judgement::new(Inconclusive, reason, more_tests(options)))
}

fn by_bound(evidence: &Evidence, score: Score, options: &Options) -> Judgement {
    let (metric, needed) = (evidence.metric.name(), rate(options.threshold()));
    if score.lower >= options.threshold() {
        let depth =
            options.max_len.map_or(String::new(), |depth| format!(" of up to {depth} steps"));
        let reason =
            format!("the model predicts fresh sequences{depth}: {metric} is at least {needed}");
        return Judgement { verdict: Adequate, reason, next_step: None };
    }
    let reason = format!(
        "{metric} is between {} and {}, on {} ok and {} refused cases, and must be shown to be at least {needed}",
        rate(score.lower),
        rate(score.upper),
        grouped(evidence.confusion.positives()),
        grouped(evidence.confusion.negatives()),
    );
    Judgement::new(Inconclusive, reason, more_tests(options))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Verdict;
    use crate::holdout::{Confusion, Metric};

    fn scored(lower: f64, upper: f64) -> Evidence {
        Evidence {
            score: Score { estimate: Some(f64::midpoint(lower, upper)), lower, upper },
            ..Evidence::flawless()
        }
    }

    #[track_caller]
    fn assert_judged(evidence: &Evidence, options: &Options, verdict: Verdict, words: &str) {
        let judgement = judge(evidence, options);
        assert_eq!(judgement.verdict, verdict, "{judgement:?}");
        let said = format!("{} | {}", judgement.reason, judgement.next_step.unwrap_or_default());
        assert!(said.contains(words), "{said}");
    }

    #[test]
    fn the_bounds_decide_and_the_threshold_itself_passes() {
        let options = Options { eps: 0.25, ..Options::default() };
        assert_judged(&scored(0.75, 1.0), &options, Adequate, "at least 0.750");
        assert_judged(&scored(0.749, 1.0), &options, Inconclusive, "between 0.749 and 1.000");
        assert_judged(&scored(0.5, 0.75), &options, Inconclusive, "raise `budget` above 150,000");
        assert_judged(&scored(0.5, 0.749), &options, Inadequate, "at most 0.749");
    }

    #[test]
    fn the_paper_sampler_is_judged_on_its_estimate() {
        let options = Options { sampler: Sampler::Paper, ..Options::default() };
        assert_judged(&Evidence { stage: None, ..scored(0.84, 1.0) }, &options, Adequate, "");
        assert_judged(
            &Evidence { stage: None, ..scored(0.5, 1.0) },
            &options,
            Inadequate,
            "is 0.750, below 0.900 | use the default",
        );
    }

    #[test]
    fn a_perfect_score_does_not_pass_an_unfinished_model() {
        let at = |stage| Evidence { stage: Some(stage), ..Evidence::flawless() };
        assert_judged(&at(Stage::Closed), &Options::default(), Adequate, "");
        assert_judged(
            &at(Stage::Unclosed),
            &Options::default(),
            Inconclusive,
            "before the model was closed",
        );
        assert_judged(&at(Stage::Sprawling), &Options::default(), Inconclusive, "still growing");
        assert_judged(
            &at(Stage::TooManyOutputs),
            &Options::default(),
            Inconclusive,
            "too many distinct values",
        );
        let unlearnable = Evidence { stage: Some(Stage::TooManyOutputs), ..scored(0.0, 0.1) };
        assert_judged(&unlearnable, &Options::default(), Inconclusive, "too many distinct values");
    }

    #[test]
    fn only_proven_states_count_against_max_states() {
        let options = Options { max_states: Some(5), ..Options::default() };
        assert_judged(&Evidence { states: 50, ..Evidence::flawless() }, &options, Adequate, "");
        assert_judged(
            &Evidence { proven_states: 6, ..Evidence::flawless() },
            &options,
            Inadequate,
            "6 states apart",
        );
    }

    #[test]
    fn growth_is_explained_by_its_sequence_and_by_its_outputs() {
        let growth =
            Growth { after: vec!["Open".into()], repeating: vec!["Push".into()], checked_to: 36 };
        let growing = |outputs| Evidence {
            proven_states: 101,
            growth: Some(growth.clone()),
            outputs,
            ..Evidence::flawless()
        };
        assert_judged(
            &growing(0),
            &Options::default(),
            Inadequate,
            "after `Open`, repeating `Push`",
        );
        assert_judged(
            &growing(50),
            &Options::default(),
            Inadequate,
            "| bound it in the driver, by skipping `Push`",
        );
        assert_judged(&growing(51), &Options::default(), Inadequate, "| outputs took 51 values");
    }

    #[test]
    fn too_few_states_are_explained() {
        let one = Evidence { states: 1, ..Evidence::flawless() };
        let refuses = Evidence { actions: 1, never_succeeded: vec!["A".into()], ..one.clone() };
        let accepts = Evidence { metric: Metric::Accuracy, ..one.clone() };
        assert_judged(&refuses, &Options::default(), Inconclusive, "no action ever succeeded");
        assert_judged(&accepts, &Options::default(), Inconclusive, "accepts everything");
        assert_judged(&one, &Options::default(), Inconclusive, "add the actions");
        assert_judged(
            &Evidence { states: 2, ..accepts.clone() },
            &Options::default(),
            Adequate,
            "",
        );
        assert_judged(
            &Evidence { states: 2, ..accepts },
            &Options { min_states: 3, ..Options::default() },
            Inconclusive,
            "add the actions",
        );
    }

    #[test]
    fn an_empty_class_never_passes_however_lax_the_threshold() {
        let lax = Options { eps: 0.9, ..Options::default() };
        let with = |confusion: Confusion| Evidence {
            confusion,
            score: confusion.score(Metric::Bcr, 0.1),
            ..Evidence::flawless()
        };
        assert_judged(
            &with(Confusion { true_positives: 900, ..Confusion::default() }),
            &lax,
            Inconclusive,
            "was refused",
        );
        assert_judged(
            &with(Confusion { true_negatives: 900, ..Confusion::default() }),
            &lax,
            Inconclusive,
            "succeeded",
        );
    }
}
