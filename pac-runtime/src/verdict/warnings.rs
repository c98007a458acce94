//! Reasons to trust a result less than its number suggests.

use super::{Evidence, Method};
use crate::Sampler;
use crate::collections::{CollectVec, SortedSet};
use crate::explore::Stage;
use crate::options::Options;
use crate::report::Warning;
use crate::text::{self, counted, grouped, rate};
use crate::values::kind_of;

const MOST_NAMED: usize = 8;
/// How many kinds stand for a list of calls that is too long to name.
const MOST_KINDS: usize = 4;

pub fn warnings(evidence: &Evidence, options: &Options) -> Vec<(Warning, String)> {
    let mut warnings = Vec::new();
    let mut warn = |warning, text| warnings.push((warning, text));
    let is_complete = evidence.method.is_complete();
    let idle = evidence.never_succeeded.iter().filter(|name| !evidence.banned.contains(name));
    let idle = idle.collect_vec();
    if is_complete && !idle.is_empty() {
        let kinds =
            SortedSet::from_iter(idle.iter().map(|it| kind_of(it))).into_iter().collect_vec();
        let names = match idle.len() {
            ..=MOST_NAMED => text::list(&idle, MOST_NAMED),
            _ => format!("some calls of {}", text::list(&kinds, MOST_KINDS)),
        };
        warn(
            Warning::NeverSucceeded,
            format!("{names} never succeeded, so what follows a success is untested"),
        );
    }
    let mistakes = evidence.confusion.false_negatives + evidence.confusion.false_positives;
    if matches!(evidence.method, Method::Closing(stage) if stage.is_closed()) && mistakes > 0 {
        warn(
            Warning::Mispredicted,
            format!(
                "the model is known to be wrong: it mispredicted {} of the new sequences, so states are missing",
                grouped(mistakes)
            ),
        );
    }
    if let Method::Surveying(survey) = &evidence.method
        && !survey.unpredicted.is_empty()
    {
        warn(
            Warning::WeakGuards,
            format!(
                "the model predicts {} little better than a coin would, so the score rests on the other actions",
                text::list(&survey.unpredicted, 8)
            ),
        );
    }
    if matches!(&evidence.method, Method::Surveying(survey) if survey.is_repetitive) {
        warn(
            Warning::WeakGuards,
            "the new sequences mostly repeat a few old ones, so the model may only remember those, and say little of any other".to_owned(),
        );
    }
    if options.sampler != Sampler::Steered {
        warn(
            Warning::BlindSampler,
            format!(
                "the score covers only what the {} sampler reaches, which may be few states",
                options.sampler
            ),
        );
    }
    if let Some(baseline) =
        evidence.baseline.filter(|&baseline| is_complete && baseline >= options.threshold())
    {
        warn(
            Warning::HighBaseline,
            format!(
                "a model with no states scores {} too, so the score says little about state",
                rate(baseline)
            ),
        );
    }
    if evidence.method == Method::Closing(Stage::Closed) {
        warn(
            Warning::ShortBudget,
            "the budget ended the search early, so rare behaviour may be missing".to_owned(),
        );
    }
    if let Some(believed) =
        options.max_states.filter(|&believed| is_complete && 2 * evidence.states < believed)
    {
        warn(
            Warning::FewStates,
            format!(
                "found only {} where max_states = {believed}; some may be out of the actions' reach, or look alike without `observe`",
                counted(evidence.states, "state")
            ),
        );
    }
    if let Some(depth) = options.max_len.filter(|_| options.sampler == Sampler::Steered) {
        warn(Warning::MaxLen, format!("no sequence of more than {depth} steps was tried"));
    }
    warnings
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::holdout::Confusion;

    #[track_caller]
    fn assert_warns(evidence: Evidence, options: Options, words: &[&str]) {
        let warnings = warnings(&evidence, &options);
        assert_eq!(warnings.len(), words.len(), "{warnings:?}");
        assert!(
            warnings.iter().zip(words).all(|((_, text), words)| text.contains(words)),
            "{warnings:?}"
        );
    }

    #[test]
    fn each_cause_gives_its_own_warning() {
        let (good, plain) = (Evidence::flawless, Options::default);
        assert_warns(good(), plain(), &[]);
        assert_warns(
            Evidence { never_succeeded: vec!["Eject".into()], ..good() },
            plain(),
            &["`Eject` never"],
        );
        assert_warns(
            Evidence { baseline: Some(0.9), ..good() },
            plain(),
            &["no states scores 0.900"],
        );
        assert_warns(
            Evidence { method: Method::Closing(Stage::Closed), ..good() },
            plain(),
            &["ended the search early"],
        );
        let confusion = Confusion { false_positives: 2, ..good().confusion };
        assert_warns(Evidence { confusion, ..good() }, plain(), &["mispredicted 2 of"]);
        assert_warns(good(), Options { max_states: Some(10), ..plain() }, &[]);
        assert_warns(good(), Options { max_states: Some(11), ..plain() }, &["only 5 states"]);
        assert_warns(good(), Options { max_len: Some(9), ..plain() }, &["more than 9 steps"]);
        let uniform = Options { sampler: Sampler::Uniform, max_len: Some(9), ..plain() };
        assert_warns(
            Evidence {
                method: Method::Sampling { has_too_many_outputs: false },
                baseline: Some(0.95),
                ..good()
            },
            uniform,
            &["uniform sampler", "no states"],
        );
    }

    #[test]
    fn an_unfinished_run_is_not_blamed_for_what_it_did_not_reach() {
        let unfinished = Evidence {
            method: Method::Closing(Stage::Unclosed),
            never_succeeded: vec!["A".into()],
            baseline: Some(1.0),
            ..Evidence::flawless()
        };
        assert_warns(unfinished, Options { max_states: Some(50), ..Options::default() }, &[]);
    }
}
