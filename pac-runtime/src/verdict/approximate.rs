//! The rules of the approximate claim, in the order in which they apply.

use super::Verdict::{Adequate, Inconclusive};
use super::{Evidence, Judgement, Surveyed, rules};
use crate::options::{MOST_STATES, Options};
use crate::text::{self, percent, rate};

/// Another run, with another seed or less training, may score this much lower.
const SLACK: f64 = 0.03;
/// A laxer `eps` would be met by a coin.
const LAXEST_EPS: f64 = 0.3;
const ONLY_HUNT: &str = "set `claim = faults`, which looks for faults and gives no score";

pub(super) fn judge(evidence: &Evidence, survey: &Surveyed, options: &Options) -> Judgement {
    if !survey.is_finished || (survey.has_guards && survey.novelty.is_none()) {
        let work = "the system, which has too many states to list, was explored";
        return rules::starved(evidence, options, work);
    }
    if survey.is_out_of_reach {
        return Judgement::new(
            Inconclusive,
            "the system has too many states to list, and so few of its steps lead on that random sequences would see little of it",
            format!(
                "set `max_states = {MOST_STATES}`, to list them all however long that takes; or split its actions among several tests"
            ),
        );
    }
    let Some(novelty) = survey.novelty else {
        return Judgement::new(
            Inconclusive,
            "the system has too many states to list, and there is nothing to predict: no action was ok at one time and refused at another",
            format!(
                "{ONLY_HUNT}; or have the driver return the system's errors and `None`s as refusals"
            ),
        );
    };
    if let Some(reason) = rules::too_few_states(evidence, options) {
        let next_step = match survey.have_samples_closed {
            true => format!(
                "give `scenarios` with the arguments that lead to other states; or, if there are no others, set `min_states = {}`",
                evidence.states
            ),
            false => format!("set `max_states = {MOST_STATES}`, so that the states are counted"),
        };
        return Judgement::new(Inconclusive, reason, next_step);
    }
    if let Some(reason) = rules::missing_class(evidence) {
        let next_step = format!("give `scenarios` that lead to such steps; or {ONLY_HUNT}");
        return Judgement::new(Inconclusive, reason, next_step);
    }
    let (metric, needed) = (evidence.metric.name(), rate(options.threshold()));
    if evidence.score.upper < options.threshold() {
        let most = rate(evidence.score.upper);
        let reason = format!(
            "the system has too many states to list, and the model mispredicts new sequences: {metric} is at most {most}, below {needed}"
        );
        return rules::scored_low(reason, better_guards(evidence, survey), options);
    }
    if evidence.score.lower < options.threshold() {
        let reason = rules::undecided(evidence, options);
        return Judgement::new(Inconclusive, reason, better_guards(evidence, survey));
    }
    if novelty.upper > options.eps {
        let reason = format!(
            "the search has missed too much: up to {} of new sequences show behaviour that it never saw, and the limit is {}",
            text::percent_above(novelty.upper),
            percent(options.eps)
        );
        let less = match survey.has_view {
            Some(true) => "leave ids and hashes out of the `view`",
            _ => "split the actions among several tests",
        };
        return Judgement::new(
            Inconclusive,
            reason,
            format!("{less}; or {}", settle(novelty.upper)),
        );
    }
    let reason = format!(
        "the system has too many states to list, but the model predicts the steps of new sequences: {metric} is at least {needed}"
    );
    Judgement { verdict: Adequate, reason, next_step: None }
}

fn better_guards(evidence: &Evidence, survey: &Surveyed) -> String {
    let weakest = text::list(survey.weakest.as_slice(), 1);
    let better = match survey.has_view {
        Some(false) => format!(
            "let the model see inside, with `view = debug`, or with `view = |system| ..` for the sizes and flags that decide {weakest}; or "
        ),
        Some(true) => {
            format!("add what decides {weakest} to the `view`, as a number or a flag; or ")
        }
        None => String::new(),
    };
    let unobserved = if evidence.outputs > 0 {
        "remove `observe`, since a snapshot compares values without it; or "
    } else {
        ""
    };
    let may_be_finite = evidence.growth.is_none()
        && evidence.open_arguments.is_empty()
        && !survey.have_samples_closed;
    let closing = if may_be_finite {
        "if its states are finite, set `max_states` above their number; or "
    } else {
        ""
    };
    format!("{better}{closing}{unobserved}{}", settle(1.0 - evidence.score.lower))
}

/// Advice to ask for no more than was shown.
fn settle(shortfall: f64) -> String {
    match ((shortfall + SLACK) * 20.0).ceil() / 20.0 {
        eps if eps <= LAXEST_EPS => format!("accept what was shown, with `eps = {eps}`"),
        _ => ONLY_HUNT.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::super::Verdict::Inadequate;
    use super::*;
    use crate::holdout::Interval;
    use crate::verdict::Method;

    fn surveyed(change: impl FnOnce(&mut Surveyed)) -> Evidence {
        let mut survey = Surveyed {
            is_finished: true,
            is_out_of_reach: false,
            have_samples_closed: false,
            has_guards: true,
            novelty: Some(Interval { lower: 0.0, upper: 0.1 }),
            weakest: Some("Get".to_owned()),
            unpredicted: Vec::new(),
            is_repetitive: false,
            has_view: Some(false),
        };
        change(&mut survey);
        Evidence { method: Method::Surveying(survey), states: 101, ..Evidence::flawless() }
    }

    #[test]
    fn both_bounds_must_hold() {
        let (plain, good) = (&Options::default(), || surveyed(|_| ()));
        good().scored(0.9, 1.0).assert_judged(plain, Adequate, "at least 0.900");
        good().scored(0.899, 1.0).assert_judged(plain, Inconclusive, "`view = debug`");
        good().scored(0.8, 0.899).assert_judged(plain, Inadequate, "`eps = 0.25`");
        good().scored(0.5, 0.6).assert_judged(plain, Inadequate, "set `max_states` above");
        good().scored(0.5, 0.6).assert_judged(plain, Inadequate, "`claim = faults`");
        surveyed(|it| it.novelty = Some(Interval { lower: 0.0, upper: 0.101 })).assert_judged(
            plain,
            Inconclusive,
            "up to 10.1% of new sequences",
        );
    }

    #[test]
    fn a_perfect_score_does_not_pass_what_was_cut_short_or_says_nothing() {
        let (plain, tight) =
            (&Options::default(), &Options { budget: Some(9), ..Options::default() });
        surveyed(|it| it.is_finished = false).assert_judged(tight, Inconclusive, "budget = 300000");
        surveyed(|it| it.novelty = None).assert_judged(tight, Inconclusive, "ran out");
        surveyed(|it| (it.novelty, it.has_guards) = (None, false)).assert_judged(
            plain,
            Inconclusive,
            "nothing to predict",
        );
        surveyed(|it| it.is_out_of_reach = true).assert_judged(
            plain,
            Inconclusive,
            "max_states = 5000",
        );
        let many = Options { min_states: 102, ..Options::default() };
        surveyed(|_| ()).assert_judged(&many, Inconclusive, "fewer than min_states");
    }
}
