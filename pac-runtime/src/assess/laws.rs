//! Says how often each law was checked, and tries the laws that are only on offer.

use super::faults::note;
use crate::Report;
use crate::collections::CollectVec;
use crate::exec::{Executor, FaultKind};
use crate::explore::shrink::delete_steps;
use crate::model::Word;
use crate::report::{LawNote, Offer, Warning};
use crate::system::Wants;
use pac_engine::laws::Checking;

/// A broken offer's witness loses steps in at most this many tries.
const MOST_DELETIONS: usize = 300;

/// `is_whole` says that the run got to its end, so that a law which never applied had its chance.
pub(super) fn mention(executor: &Executor, is_whole: bool, report: &mut Report) {
    let enforced =
        executor.options.laws.iter().zip(&executor.laws.checks).filter(|it| !it.0.is_offer);
    for (law, &checks) in enforced {
        let is_broken = report.details.faults.iter().any(|it| it.is_of_law(&law.text));
        if checks == 0 && is_whole && report.passed() {
            report.warn(
                Warning::UntriggeredRule,
                &format!("nothing triggered `{}`: it never applied", law.text),
            );
        }
        report.details.laws.push(LawNote {
            name: law.name.to_owned(),
            law: law.text.clone(),
            checks,
            is_broken,
        });
    }
}

/// Checks each offer on `words`. One that never applied is left out.
pub(super) fn try_offers(executor: &mut Executor, words: &[Word]) -> Vec<Offer> {
    let laws = &executor.options.laws;
    let mut broken: Vec<Option<Word>> = vec![None; laws.len()];
    let words = words.iter().filter(|_| laws.iter().any(|it| it.is_offer));
    for word in words {
        for (text, _, witness) in faults_in(executor, word, Checking::Offers) {
            if let Some(nth) = laws.iter().position(|it| it.text == text) {
                broken[nth].get_or_insert(witness);
            }
        }
    }
    let mut offers = Vec::new();
    for (nth, law) in laws.iter().enumerate().filter(|it| it.1.is_offer) {
        let (checks, mut kind) = (executor.laws.checks[nth], None);
        let mut retry = |word: &[_]| {
            let found = faults_in(executor, &word.to_vec(), Checking::Only(nth))
                .into_iter()
                .find(|it| it.0 == law.text)?;
            kind = Some(found.1);
            Some(found.2)
        };
        let witness = broken[nth]
            .as_ref()
            .and_then(|it| retry(it))
            .map(|it| delete_steps(it, MOST_DELETIONS, retry));
        let reason = witness
            .zip(kind)
            .map(|(word, kind)| note(executor, &kind, &executor.vocabulary.names(&word)).reason);
        let is_decided = checks > 0 && reason.is_some() == broken[nth].is_some();
        offers.extend(is_decided.then(|| Offer { law: law.text.clone(), checks, broken: reason }));
    }
    offers
}

/// The text of each law that `word` breaks, with the fault and its witness.
fn faults_in(
    executor: &mut Executor,
    word: &Word,
    laws: Checking,
) -> Vec<(String, FaultKind, Word)> {
    let (wants, timeout) = (Wants { laws, ..Wants::REPLIES }, executor.options.timeout);
    let executed =
        executor.probe(std::slice::from_ref(word), wants, timeout, None).unwrap_or_default();
    let faults = executed.into_iter().flat_map(|it| it.faults);
    faults.filter_map(|it| Some((it.kind.law()?.0.to_owned(), it.kind, it.word))).collect_vec()
}
