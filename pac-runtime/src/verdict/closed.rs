//! The rules for an automaton, in the order in which they apply.

use super::Verdict::{Adequate, Inadequate, Inconclusive};
use super::rules::{self, more_tests};
use super::{Evidence, Judgement, Method};
use crate::Sampler;
use crate::collections::CollectVec;
use crate::explore::Stage;
use crate::holdout::{Metric, Score};
use crate::options::{MOST_STATES, Options};
use crate::text::{self, counted, grouped, rate};

const ABSTRACT_OUTPUTS: &str = "observe less: `observe = variant`, or a function that maps each result to one of a few classes";
/// More outputs than this are likely to be data, which adds states.
const MANY_OUTPUTS: usize = 50;

pub(super) fn judge(evidence: &Evidence, options: &Options) -> Judgement {
    let score = match (options.sampler, evidence.score.estimate) {
        // Its draws are not independent, so the estimate is all that there is.
        (Sampler::Paper, Some(estimate)) => {
            Score { lower: estimate, upper: estimate, ..evidence.score }
        }
        _ => evidence.score,
    };
    let inconclusive = |reason| Judgement::new(Inconclusive, reason, more_tests(evidence, options));
    too_many_states(evidence, options)
        .or_else(|| too_many_arguments(evidence))
        .or_else(|| shown_bad(evidence, score, options))
        .or_else(|| unfinished(evidence, options))
        .or_else(|| says_nothing(evidence, options))
        .or_else(|| rules::missing_class(evidence).map(inconclusive))
        .or_else(|| shown_good(evidence, score, options))
        .unwrap_or_else(|| inconclusive(rules::undecided(evidence, options)))
}

pub fn too_many_states(evidence: &Evidence, options: &Options) -> Option<Judgement> {
    let proven = evidence.proven_states;
    let excess = match (options.max_states, &evidence.method) {
        (Some(limit), _) if proven > limit => format!("more than max_states = {limit}"),
        (None, Method::Closing(Stage::TooManyStates)) => "too many to list".to_owned(),
        (None, Method::Sampling { .. }) if proven > options.state_limit() => {
            format!("more than max_states = {}", options.state_limit())
        }
        _ => return None,
    };
    let proof = format!("observations tell {} apart, {excess}", counted(proven, "state"));
    let reason = match &evidence.growth {
        Some(growth) => format!("the model is still growing: {growth}; {proof}"),
        None => proof,
    };
    let next_step = match evidence.method {
        Method::Closing(Stage::Closed | Stage::Settled) => format!(
            "set `max_states = {}`, if the system has that many; if not, it keeps state that you did not expect",
            evidence.states.max(proven)
        ),
        Method::Closing(Stage::Unclosed) => {
            format!("remove `max_states`, and {}", more_tests(evidence, options))
        }
        Method::Closing(_) => too_large(evidence, options),
        _ => "use the default sampler, which counts the states".to_owned(),
    };
    Some(Judgement::new(Inadequate, reason, next_step))
}

fn too_many_arguments(evidence: &Evidence) -> Option<Judgement> {
    let applies =
        matches!(evidence.method, Method::Closing(_)) && !evidence.open_arguments.is_empty();
    let kinds = text::list(&evidence.open_arguments, 6);
    applies.then(|| Judgement::new(
        Inconclusive,
        format!("the states can't be listed: what the system does depends on the arguments of {kinds}, in more ways than a few typical values show"),
        format!("{}; or list a few arguments, with `#[action(values = [..])]`", without_demands(evidence)),
    ))
}

fn without_demands(evidence: &Evidence) -> String {
    let demands: Vec<String> = evidence.demands.iter().map(ToString::to_string).collect_vec();
    format!(
        "remove {}, to get the approximate claim, which does not need to list every state",
        demands.join(" and ")
    )
}

/// The ways on from a system that must close and does not.
fn too_large(evidence: &Evidence, options: &Options) -> String {
    let mut ways = vec![match evidence.method {
        Method::Closing(Stage::TooManyPairs) => "split its actions among several tests".to_owned(),
        _ => without_demands(evidence),
    }];
    if evidence.outputs > MANY_OUTPUTS {
        ways.push(format!(
            "as outputs took {} values, {ABSTRACT_OUTPUTS}",
            grouped(evidence.outputs)
        ));
    }
    ways.extend(evidence.growth.iter().map(|growth| {
        let unit = text::sequence(&growth.repeating);
        format!("skip {unit} in the driver past a small size, though such a cap can hide bugs")
    }));
    if options.max_states != Some(MOST_STATES) {
        ways.push(format!(
            "if it is finite, set `max_states = {MOST_STATES}` to list its states however long that takes"
        ));
    }
    ways.join("; or ")
}

fn shown_bad(evidence: &Evidence, score: Score, options: &Options) -> Option<Judgement> {
    let reason = format!(
        "the model mispredicts fresh sequences: {} is {}{}, below {}",
        evidence.metric.name(),
        if options.sampler == Sampler::Paper { "" } else { "at most " },
        rate(score.upper),
        rate(options.threshold()),
    );
    (score.upper < options.threshold() && score.estimate.is_some())
        .then(|| rules::scored_low(reason, more_tests(evidence, options), options))
}

fn unfinished(evidence: &Evidence, options: &Options) -> Option<Judgement> {
    let outputs = || {
        format!(
            "outputs have too many distinct values to learn: {} so far",
            grouped(evidence.outputs)
        )
    };
    let reason = match evidence.method {
        Method::Sampling { has_too_many_outputs: true } => {
            return Some(Judgement::new(Inconclusive, outputs(), ABSTRACT_OUTPUTS));
        }
        Method::Closing(Stage::Unclosed) => {
            let work = "every state was listed, so some may be missing";
            return Some(rules::starved(evidence, options, work));
        }
        Method::Closing(Stage::TooManyOutputs) => outputs(),
        Method::Closing(Stage::TooManyPairs) => format!(
            "{} have too many pairs to try them all from each state",
            counted(evidence.actions, "action")
        ),
        Method::Closing(Stage::TooManyStates | Stage::Sprawling) => {
            format!("the model is still growing, at {}", counted(evidence.states, "state"))
        }
        _ => return None,
    };
    Some(Judgement::new(Inconclusive, reason, too_large(evidence, options)))
}

fn says_nothing(evidence: &Evidence, options: &Options) -> Option<Judgement> {
    const RETURN_ERRORS: &str =
        "return the system's errors from the driver, or learn its outputs with `observe`";
    let never_refuses = evidence.metric == Metric::Accuracy;
    let Some(found) = rules::too_few_states(evidence, options) else {
        // `min_states = 1` accepts a system without states, but not one that is never run.
        let is_clock = evidence.are_actions_alike && never_refuses && evidence.outputs == 0;
        let reason =
            "all actions do the same, and none is refused: only the number of steps matters";
        return (rules::hardly_ran(evidence).filter(|_| evidence.states > 1))
            .or(is_clock.then(|| Judgement::new(Inconclusive, reason, RETURN_ERRORS)));
    };
    Some(match rules::hardly_ran(evidence) {
        Some(cause) => Judgement { reason: format!("{}: {found}", cause.reason), ..cause },
        None if evidence.states == 1 && never_refuses => Judgement::new(
            Inconclusive,
            format!("the driver accepts everything: {found}"),
            format!("{RETURN_ERRORS}; or set `claim = faults`, to only look for faults"),
        ),
        None => Judgement::new(
            Inconclusive,
            found,
            "add the actions that reach the other states, `observe` what tells them apart, or give `scenarios` that lead there",
        ),
    })
}

fn shown_good(evidence: &Evidence, score: Score, options: &Options) -> Option<Judgement> {
    let (metric, needed) = (evidence.metric.name(), rate(options.threshold()));
    let depth = options.max_len.map_or(String::new(), |depth| format!(" of up to {depth} steps"));
    let reason =
        format!("the model predicts fresh sequences{depth}: {metric} is at least {needed}");
    (score.lower >= options.threshold()).then_some(Judgement {
        verdict: Adequate,
        reason,
        next_step: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::holdout::Confusion;
    use crate::verdict::{Demand, NamedGrowth};

    fn good() -> Evidence {
        Evidence::flawless()
    }

    fn at(stage: Stage) -> Evidence {
        Evidence { method: Method::Closing(stage), ..good() }
    }

    #[test]
    fn the_bounds_decide_and_the_threshold_itself_passes() {
        let options = &Options { eps: 0.25, budget: Some(900), ..Options::default() };
        good().scored(0.75, 1.0).assert_judged(options, Adequate, "at least 0.750");
        good().scored(0.749, 1.0).assert_judged(options, Inconclusive, "between 0.749 and 1.000");
        good().scored(0.5, 0.75).assert_judged(options, Inconclusive, "`budget = 300000`");
        good().scored(0.5, 0.749).assert_judged(options, Inadequate, "at most 0.749");
        let hurried = &Options { time: Some(std::time::Duration::from_secs(1)), ..options.clone() };
        good().scored(0.5, 0.749).assert_judged(hurried, Inconclusive, "a longer `--time`");
    }

    #[test]
    fn the_paper_sampler_is_judged_on_its_estimate() {
        let options = &Options { sampler: Sampler::Paper, ..Options::default() };
        let blind =
            || Evidence { method: Method::Sampling { has_too_many_outputs: false }, ..good() };
        blind().scored(0.84, 1.0).assert_judged(options, Adequate, "");
        let words = "is 0.750, below 0.900 | use the default";
        blind().scored(0.5, 1.0).assert_judged(options, Inadequate, words);
    }

    #[test]
    fn a_perfect_score_does_not_pass_an_unfinished_model() {
        let plain = &Options::default();
        at(Stage::Closed).assert_judged(plain, Adequate, "");
        at(Stage::Unclosed).assert_judged(plain, Inconclusive, "before every state was listed");
        at(Stage::Sprawling).assert_judged(plain, Inconclusive, "still growing");
        at(Stage::TooManyOutputs).assert_judged(plain, Inconclusive, "too many distinct values");
        at(Stage::TooManyPairs).assert_judged(plain, Inconclusive, "too many pairs");
        at(Stage::TooManyStates).assert_judged(plain, Inadequate, "too many to list");
    }

    #[test]
    fn only_proven_states_count_against_max_states() {
        let five = &Options { max_states: Some(5), ..Options::default() };
        Evidence { states: 50, ..good() }.assert_judged(five, Adequate, "");
        let words = "6 states apart, more than max_states = 5 | set `max_states = 6`";
        Evidence { proven_states: 6, ..good() }.assert_judged(five, Inadequate, words);
    }

    #[test]
    fn growth_is_explained_by_its_sequence_and_by_its_outputs() {
        let growth = NamedGrowth {
            after: vec!["Open".into()],
            repeating: vec!["Push".into()],
            checked_to: 36,
        };
        let growing = |outputs| Evidence {
            demands: vec![Demand::Claim, Demand::Suite],
            growth: Some(growth.clone()),
            outputs,
            ..at(Stage::TooManyStates)
        };
        let plain = &Options::default();
        growing(0).assert_judged(plain, Inadequate, "after `Open`, repeating `Push`");
        growing(0).assert_judged(plain, Inadequate, "| remove `claim = closed` and the suite");
        growing(50).assert_judged(plain, Inadequate, "list every state; or skip `Push`");
        growing(51).assert_judged(plain, Inadequate, "as outputs took 51 values");
    }

    #[test]
    fn too_few_states_are_explained() {
        let (plain, one) = (&Options::default(), Evidence { states: 1, ..good() });
        let refuses = Evidence { actions: 1, never_succeeded: vec!["A".into()], ..one.clone() };
        let accepts = |states| Evidence { metric: Metric::Accuracy, states, ..good() };
        refuses.assert_judged(plain, Inconclusive, "no action ever succeeded");
        accepts(1).assert_judged(plain, Inconclusive, "accepts everything");
        one.assert_judged(plain, Inconclusive, "add the actions");
        accepts(2).assert_judged(plain, Adequate, "");
        let three = Options { min_states: 3, ..Options::default() };
        accepts(2).assert_judged(&three, Inconclusive, "add the actions");
    }

    #[test]
    fn an_empty_class_never_passes_however_lax_the_threshold() {
        let lax = &Options { eps: 0.9, ..Options::default() };
        let with = |true_positives, true_negatives| {
            let confusion = Confusion { true_positives, true_negatives, ..Confusion::default() };
            Evidence { confusion, score: confusion.score(Metric::Bcr, 0.1), ..good() }
        };
        with(900, 0).assert_judged(lax, Inconclusive, "was refused");
        with(0, 900).assert_judged(lax, Inconclusive, "succeeded");
    }
}
