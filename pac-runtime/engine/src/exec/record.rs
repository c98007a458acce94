//! Takes in one execution: counts it, puts it in a tree, and says whether it stops the work.

use super::{Executor, Fault, FaultKind, Stop};
use crate::data::Shape;
use crate::model::{Case, Conflict, Label, Outcome, Reply, Symbol, variant_of};
use crate::system::{Execution, Failure, Panic};
use crate::{Error, text};

impl Executor<'_> {
    pub(super) fn record(&mut self, word: &[Symbol], execution: Execution) -> Result<Case, Stop> {
        self.statistics.executions += 1;
        self.statistics.has_value |= execution.sightings.has_value;
        self.statistics.valueless.extend(execution.sightings.lost);
        let mut labels = Vec::with_capacity(execution.replies.len() + 1);
        for reply in &execution.replies {
            labels.push(self.vocabulary.label(reply));
        }
        let values = match execution.replies.iter().any(|reply| reply.value().is_some()) {
            true => execution.replies.into_iter().map(Reply::into_value).collect(),
            false => Vec::new(),
        };
        let stop = execution.failure.and_then(|failure| self.interpret(failure, word, &mut labels));
        let ran = self.form().answered(word, labels.len());
        self.latest.answer.clone_from(&labels);
        self.latest.values.clone_from(&values);
        self.statistics.count(ran, &labels);
        for (steps, panic) in execution.allowed {
            self.note_allowed(&panic, &word[..steps.min(word.len())]);
        }
        if let (None, Some(panic)) = (&self.statistics.swallowed, execution.swallowed) {
            self.statistics.swallowed = Some((self.vocabulary.names(ran), panic));
        }
        let stray = execution.stray.filter(|panic| !panic.is_among(&self.options.expected_panics));
        if let (None, Some(panic)) = (&self.statistics.stray, stray) {
            self.statistics.stray = Some((self.vocabulary.names(ran), panic));
        }
        if let Some(tap) = &self.instruments.tap {
            tap(&self.vocabulary, self.form(), ran, &labels).map_err(Stop::Error)?;
        }
        if let Some(stop) = stop {
            return Err(stop);
        }
        let is_whole = !self.form().answers_prefixes();
        if let Some((steps, nth)) = self.monitor.check(&self.vocabulary, ran, &labels, is_whole) {
            let kind = FaultKind::Broken(nth);
            return Err(Stop::Fault(Fault { word: ran[..steps].to_vec(), kind }));
        }
        let (tree, views) = match &mut self.drawn {
            Some(drawn) if ran.iter().any(|&symbol| self.vocabulary.is_drawn(symbol)) => {
                (&mut drawn.tree, &mut drawn.views)
            }
            _ => (&mut self.tree, &mut self.views),
        };
        match tree.insert(ran, &labels) {
            Ok(node) => {
                let views = views.take(tree, &self.vocabulary, node, execution.views);
                let views = views.map_err(Stop::Error)?;
                Ok(Case { word: ran.to_vec(), answer: labels, views, values })
            }
            Err(Conflict { node, first, second }) => {
                let kind = FaultKind::TwoAnswers { first, second };
                Err(Stop::Fault(Fault { word: tree.word(node), kind }))
            }
        }
    }

    fn note_allowed(&mut self, panic: &Panic, word: &[Symbol]) {
        let kind = word.last().map_or("", |&last| variant_of(self.vocabulary.name(last)));
        let (key, steps) = ((kind.to_owned(), panic.place.clone()), word.len());
        let letters = word.iter().map(|&symbol| self.vocabulary.name(symbol).len());
        let is_shorter = |(known, _): &(Vec<String>, _)| {
            steps <= known.len() && (steps, letters.sum()) < (known.len(), known.concat().len())
        };
        if self.statistics.allowed.get(&key).is_none_or(is_shorter) {
            self.statistics.allowed.insert(key, (self.vocabulary.names(word), panic.said()));
        }
    }

    /// A panic that was declared becomes one more label. Any other failure stops.
    fn interpret(
        &mut self,
        failure: Failure,
        word: &[Symbol],
        labels: &mut Vec<Label>,
    ) -> Option<Stop> {
        let unusable = |cause| Some(Stop::Error(Error::Driver(cause)));
        let (steps, kind) = match failure {
            Failure::Panic { panic, mid_step } => {
                let steps = labels.len() + usize::from(mid_step);
                if let Some(label) =
                    self.declared(&panic, self.form().answered(word, steps)).filter(|_| mid_step)
                {
                    labels.push(label);
                    return None;
                }
                (steps, FaultKind::Panic(panic))
            }
            Failure::Hang { steps, in_reset } => {
                self.statistics.hangs += 1;
                (steps, FaultKind::Hang { in_reset })
            }
            Failure::Breach { steps, breach } => (steps, FaultKind::Breach(breach)),
            Failure::Unusable(cause) => return unusable(cause),
            Failure::NoSuchAction(name) => {
                let name = text::printable(&name);
                return unusable(format!(
                    "the actions must be the same on every call, but `{name}` came only once"
                ));
            }
            Failure::Misuse(rule) => {
                let names = self.vocabulary.names(self.form().answered(word, labels.len() + 1));
                return unusable(format!("{rule}, in {}", text::sequence(&names)));
            }
        };
        Some(Stop::Fault(Fault { word: self.form().answered(word, steps).to_vec(), kind }))
    }

    fn declared(&mut self, panic: &Panic, word: &[Symbol]) -> Option<Label> {
        let refusal = Label::new(Outcome::Refused, self.form().answers_prefixes(), 0);
        if panic.is_among(&self.options.expected_panics) {
            self.note_allowed(panic, word);
            return Some(refusal);
        }
        if panic.is_overflow() && self.has_argument(word, Shape::has_huge) {
            self.statistics.overflowed.get_or_insert_with(|| self.vocabulary.names(word));
            return Some(refusal);
        }
        self.tolerated
            .as_ref()
            .map(|(place, label)| if *place == panic.place { *label } else { refusal })
    }
}
