//! Takes in one execution: counts it, puts it in a tree, and says what went wrong in it.

use super::{Executed, Executor, Fault, FaultKind};
use crate::collections::CollectVec;
use crate::data::Shape;
use crate::model::{Case, Conflict, Reply, Symbol};
use crate::panics::Origin;
use crate::system::{Execution, Failure};
use crate::{Error, text};

impl Executor<'_> {
    pub(super) fn record(
        &mut self,
        word: &[Symbol],
        execution: Execution,
    ) -> Result<Executed, Error> {
        let Execution {
            replies,
            return_types,
            constant_arguments,
            panics,
            checks,
            picked,
            was_avoided,
            views,
            hits,
            failure,
            swallowed,
        } = execution;
        self.statistics.executions += 1;
        self.statistics.has_value |= return_types.has_value;
        self.statistics.value_bytes += return_types.bytes;
        self.statistics.valued_steps += if return_types.bytes > 0 { replies.len() } else { 0 };
        self.statistics.valueless.extend(return_types.lost);
        self.statistics.constant_arguments.extend(constant_arguments);
        let answer = replies.iter().map(|reply| self.vocabulary.label(reply)).collect_vec();
        let values = match replies.iter().any(|reply| reply.value().is_some()) {
            true => replies.into_iter().map(Reply::into_value).collect_vec(),
            false => Vec::new(),
        };
        let ran = self.form().answered(word, answer.len());
        let mut case = Case { word: ran.to_vec(), answer, views: Vec::new(), picked, values, hits };
        self.statistics.count(ran, &case.answer);
        if let Some(last) = ran
            .last()
            .filter(|_| was_avoided || panics.iter().any(|it| it.1.origin == Origin::Step))
        {
            self.statistics.outcomes[last.index()].has_faulted = true;
        }
        if let (None, Some(panic)) = (&self.statistics.swallowed, swallowed) {
            self.statistics.swallowed = Some((self.vocabulary.names(ran), panic));
        }
        if let Some(tap) = &self.instruments.tap {
            tap(&self.vocabulary, self.form(), ran, &case.answer);
        }
        let mut faults = Vec::new();
        for (steps, panic) in panics {
            let word = &word[..steps.min(word.len())];
            let is_for_want_of_memory = panic.origin == Origin::Step
                && panic.is_capacity_overflow()
                && self.has_argument(word, Shape::has_huge);
            if is_for_want_of_memory {
                self.statistics.overflowed.get_or_insert_with(|| self.vocabulary.names(word));
            } else {
                faults.push(Fault { word: word.to_vec(), kind: FaultKind::Panic(panic) });
            }
        }
        faults.extend(checks.into_iter().filter_map(|it| self.take_check(word, it)));
        if let Some(failure) = failure {
            faults.push(self.fault_of(failure, word, case.answer.len())?);
            return Ok(Executed { case, faults, was_avoided });
        }
        let is_whole = !self.form().answers_prefixes();
        for (steps, nth) in
            self.monitor.check(&self.vocabulary, ran, &case.answer, &case.picked, is_whole)
        {
            let kind = FaultKind::Broken(nth, self.monitor.rules[nth].rule.to_string());
            faults.push(Fault { word: ran[..steps].to_vec(), kind });
        }
        let (tree, known_views) = match &mut self.drawn {
            Some(drawn) if ran.iter().any(|&symbol| self.vocabulary.is_drawn(symbol)) => {
                (&mut drawn.tree, &mut drawn.views)
            }
            _ => (&mut self.tree, &mut self.views),
        };
        match tree.insert(ran, &case.answer) {
            Ok(node) => match known_views.take(tree, &self.vocabulary, node, views) {
                Ok(views) => case.views = views,
                Err(error) => _ = self.unsteady_view.get_or_insert(error),
            },
            Err(Conflict { node, first, second }) => {
                let [first, second] = [first, second].map(|it| self.vocabulary.reply(it));
                let (first, second) = Reply::describe_pair(first.as_ref(), second.as_ref());
                faults.push(Fault {
                    word: tree.word(node),
                    kind: FaultKind::TwoAnswers { first, second },
                });
            }
        }
        Ok(Executed { case, faults, was_avoided })
    }

    /// `Err` if it is the driver that is at fault, and not the system.
    pub(super) fn fault_of(
        &mut self,
        failure: Failure,
        word: &[Symbol],
        replies: usize,
    ) -> Result<Fault, Error> {
        let (steps, kind) = match failure {
            Failure::Hang { steps, in_reset } => {
                self.statistics.hangs += 1;
                (steps, FaultKind::Hang { in_reset })
            }
            Failure::Breach { steps, breach } => (steps, FaultKind::Breach(breach)),
            Failure::Unusable(cause) => return Err(Error::Driver(cause)),
            Failure::NoSuchAction(name) => {
                let name = text::printable(&name);
                return Err(Error::Driver(format!(
                    "the actions must be the same on every call, but `{name}` came only once"
                )));
            }
            Failure::Misuse(rule) => {
                let names = self.vocabulary.names(self.form().answered(word, replies + 1));
                return Err(Error::Driver(format!("{rule}, in {}", text::sequence(&names))));
            }
        };
        Ok(Fault { word: self.form().answered(word, steps).to_vec(), kind })
    }
}
