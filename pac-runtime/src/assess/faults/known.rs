//! Finds out where a fault that the user has accepted is today.

use super::note;
use crate::Error;
use crate::collections::{CollectVec, SortedSet};
use crate::exec::{Cause, Executor, FaultKind};
use crate::model::Word;
use crate::panics::{Origin, Panic, wording};
use crate::report::{FaultNote, FaultSort};
use crate::system::Wants;

/// A witness is run at most this many times, in case its fault or its message varies.
const MOST_REPLAYS: usize = 8;

/// A fault that the user has accepted.
pub(super) struct Known {
    pub note: FaultNote,
    pub status: Status,
}

/// Whether a known fault still happens.
pub(super) enum Status {
    /// It was seen in this run, or it is fatal and so was avoided.
    Present,
    /// It has no witness, so it is present only if the search meets this cause.
    Awaited(Cause),
    Absent,
}

impl Known {
    pub fn is_present(&self, executor: &Executor) -> bool {
        match &self.status {
            Status::Awaited(cause) => executor.faults.get(cause).is_some(),
            status => matches!(status, Status::Present),
        }
    }
}

/// Runs a known fault's witness. What goes wrong at its last step in the same words is that fault,
/// wherever its line has moved to.
pub(super) fn recognise(
    executor: &mut Executor,
    known: &FaultNote,
    word: Word,
) -> Result<Known, Error> {
    let as_stored = |status| Ok(Known { note: known.clone(), status });
    if known.kind.is_fatal() {
        return as_stored(Status::Present);
    }
    let (words, mut seen, mut notes) = ([word], Vec::new(), Vec::new());
    let mut same = None;
    for _ in 0..MOST_REPLAYS {
        let executed = executor.probe(&words, Wants::VIEWS, executor.options.timeout, None)?;
        let faults = executed.into_iter().flat_map(|it| it.faults);
        for fault in faults.filter(|it| it.word == words[0]) {
            notes.push(note(executor, &fault.kind, &known.witness));
            seen.push(fault);
        }
        same = notes.iter().position(|today| has_same_words(today, known));
        if same.is_some() || seen.iter().any(|it| it.kind.is_fatal()) {
            break;
        }
    }
    let varied = || notes.iter().position(|today| has_same_steady_words(today, known, &notes));
    if let Some(nth) = same.or_else(varied) {
        executor.faults.accept(&seen[nth].kind, &known.witness);
        let note = FaultNote { known: true, message: known.message.clone(), ..notes[nth].clone() };
        return Ok(Known { note, status: Status::Present });
    }
    // These are other faults, which the search may never come by.
    let others = seen.iter().filter(|it| !it.kind.is_fatal());
    others.for_each(|fault| executor.note_fault(fault, false));
    match known.location.clone().filter(|_| known.witness.is_empty()) {
        Some(place) => {
            let panic = Panic::new(known.message.clone(), place, Origin::Thread);
            as_stored(Status::Awaited(executor.faults.accept(&FaultKind::Panic(panic), &[])))
        }
        None => as_stored(Status::Absent),
    }
}

/// The answers in a difference's message may be masked in one run and not in the next, so they don't count.
fn has_same_words(today: &FaultNote, known: &FaultNote) -> bool {
    today.kind == known.kind
        && match today.kind {
            FaultSort::Difference => true,
            FaultSort::Law => today.is_of_law(&known.message),
            _ => wording(&today.message) == wording(&known.message),
        }
}

/// For a panic with words that differ between its `replays`, as those of a random name do. The known
/// message must have all its other words, and no more words than a replay has. If every word varies,
/// only the place is left to go by.
fn has_same_steady_words(today: &FaultNote, known: &FaultNote, replays: &[FaultNote]) -> bool {
    let same_place =
        replays.iter().filter(|it| it.location.is_some() && it.location == today.location);
    let messages = same_place.map(|it| &it.message).collect_vec();
    let (words, stored) = (wording(&today.message), wording(&known.message));
    let is_steady = |word: &&str| messages.iter().all(|it| wording(it).contains(word));
    let steady = SortedSet::from_iter(words.iter().copied().filter(is_steady));
    let length = |message: &str| message.split(|it: char| !it.is_alphanumeric()).count();
    let varies = messages.iter().any(|it| wording(it) != steady);
    let fits = steady.is_subset(&stored) && messages.iter().any(|it| length(it) >= stored.len());
    let is_same_place = today.location == known.location;
    today.kind == known.kind && varies && fits && (is_same_place || !steady.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn is_known(stored: &str, line: u32, replayed: [&str; 2]) -> bool {
        let panic = |message: &str, line| FaultNote {
            location: Some(format!("src/lib.rs:{line}:9")),
            ..FaultNote::new(FaultSort::Panic, message.to_owned(), Vec::new(), String::new())
        };
        let replays = replayed.map(|it| panic(it, line));
        has_same_steady_words(&replays[0], &panic(stored, 1), &replays)
    }

    #[test]
    fn a_message_whose_words_all_vary_is_known_only_in_its_own_place() {
        assert!(is_known("qwzx", 1, ["abcd", "efgh"]));
        assert!(!is_known("jammed", 2, ["abcd", "efgh"]));
    }

    #[test]
    fn one_steady_word_in_common_does_not_make_a_message_known() {
        assert!(is_known("no file qwzx", 2, ["no file abcd", "no file e7gh"]));
        assert!(is_known("no file qwzx", 2, ["no file e7gh", "no file abcd"]));
        assert!(!is_known("no room is left", 2, ["no abcd", "no efgh"]));
        assert!(!is_known("no room", 2, ["no", "no"]));
    }
}
