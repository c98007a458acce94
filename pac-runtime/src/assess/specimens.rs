//! Gathers what `cargo pac` makes an explanation of, after the verdict and apart from it.

use super::Plan;
use crate::explore::{Effort, Walker, varied_walks};
use crate::lab::Lab;
use crate::model::{Interner, Label, Paths, Reply, StateId, Word};
use crate::random::Random;
use crate::report::{Specimen, WitnessStep};
use crate::system::{Execution, Failure, Wants};
use crate::{Outcome, Report, Verdict};

/// As many walks as this many rounds have, each from the start or from a state of the model.
const ROUNDS: usize = 3;
const LONGEST_WALK: usize = 48;

impl Plan {
    /// `may_run` is false if the witness would hang, or end a program.
    pub(super) fn add_specimens(&self, lab: &mut Lab, report: &mut Report, may_run: bool) {
        let words = walks(lab, report);
        let mut specimens = report.details.specimens.take().unwrap_or_default();
        specimens.action_type = lab.action_type().map(str::to_owned);
        specimens.never_succeeded = lab.never_succeeded();
        specimens.view_names.clone_from(&self.view_names);
        if let Some(Ok(word)) = report.witness.as_ref().filter(|_| may_run).map(|it| lab.word(it)) {
            specimens.witness = steps(lab, word);
        }
        let (mut actions, mut views) = (Interner::default(), Interner::default());
        for (word, execution) in
            words.iter().zip(lab.inspect(&words, Wants { views: true, values: false }))
        {
            let mut outcomes: Vec<Outcome> = execution.replies.iter().map(Reply::outcome).collect();
            let is_mid_step =
                matches!(execution.failure, Some(Failure::Panic { mid_step: true, .. }));
            outcomes.extend(is_mid_step.then_some(Outcome::Refused));
            let names = lab.vocabulary.names(&word[..outcomes.len().min(word.len())]);
            let labels: Vec<Label> =
                execution.replies.iter().map(|it| lab.vocabulary.label(it)).collect();
            let broken = lab.monitor.check(&lab.vocabulary, &word[..labels.len()], &labels, false);
            if let Some((steps, _)) = broken.filter(|_| report.verdict != Verdict::Fault) {
                specimens.trouble = Some(names[..steps].to_vec());
            } else if lab.fails(&execution) {
                specimens.trouble = Some(names);
                continue;
            }
            specimens.walks.push(Specimen {
                actions: names.iter().map(|name| actions.intern(name)).collect(),
                views: (0..=names.len())
                    .map(|it| view(&execution, it).map(|it| views.intern(it)))
                    .collect(),
                outcomes,
            });
        }
        (specimens.actions, specimens.views) = (actions.texts().to_vec(), views.texts().to_vec());
        report.details.specimens = Some(specimens);
    }
}

fn view(execution: &Execution, steps: usize) -> Option<&str> {
    let at = execution.views.binary_search_by_key(&steps, |(before, _)| *before).ok()?;
    Some(&execution.views[at].1)
}

fn steps(lab: &mut Lab, word: Word) -> Vec<WitnessStep> {
    let executions = lab.inspect(std::slice::from_ref(&word), Wants { views: true, values: true });
    let Some(execution) = executions.first() else { return Vec::new() };
    let first = lab.form().first_replied(word.len());
    let step = |(nth, action): (usize, String)| WitnessStep {
        action,
        reply: nth.checked_sub(first).and_then(|it| execution.replies.get(it)).map(Reply::in_full),
        view: view(execution, nth + 1).map(str::to_owned),
    };
    lab.vocabulary.names(&word).into_iter().enumerate().map(step).collect()
}

/// None where a closed model says all that they could, or where a fault came before any model.
fn walks(lab: &mut Lab, report: &Report) -> Vec<Word> {
    let details = &report.details;
    let closed =
        details.model.as_ref().filter(|_| details.reach.as_ref().is_some_and(|it| it.closed));
    let closed = closed.or(details.specimens.as_ref().and_then(|it| it.sketch.as_ref()));
    let is_wanted = match closed {
        Some(_) => lab.has_views() == Some(true),
        None => report.verdict != Verdict::Fault,
    };
    if !is_wanted || !lab.form().answers_prefixes() {
        return Vec::new();
    }
    let (count, mut random) =
        (ROUNDS * Effort::of(lab.options).round, Random::new(lab.options.seed));
    let guide = closed.or(details.specimens.as_ref().and_then(|it| it.outline.as_ref()));
    let mut places: Vec<Word> = guide.map_or(Vec::new(), |model| {
        let paths = Paths::new(&model.machine, StateId::START);
        paths.order().iter().filter_map(|&state| paths.to(state)).collect()
    });
    let longest = LONGEST_WALK + places.last().map_or(0, Vec::len);
    let mut words = varied_walks(lab, &places, count, &mut random);
    if let Some(shape) = lab.drawn.as_ref().filter(|_| closed.is_none()).map(|it| it.shape.clone())
    {
        let walker = Walker::new(shape, lab.max_len());
        for word in words.iter_mut().step_by(2) {
            *word = lab.word_of(&walker.simple(&mut random));
        }
    }
    words.iter_mut().for_each(|word| word.truncate(longest));
    places.append(&mut words);
    places
}
