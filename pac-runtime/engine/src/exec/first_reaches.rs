//! Remembers which sequences of a run first reached each region of the code.
//!
//! A later, shorter run reaches that code only if the corpus has a way there, whichever search found it.

use super::Executor;
use crate::collections::CollectVec;
use crate::model::Word;

/// The counters are read after so many sequences, since a reading costs as much as several of those.
const SEQUENCES_OF_A_READING: usize = 64;
/// A longer sequence has no place in a committed file.
const LONGEST_KEPT: usize = 512;

/// Some sequences that ran one after another, and the regions that nothing before them had reached.
pub struct FirstReach {
    /// By the names of their actions, since the symbols change with the sample values.
    pub sequences: Vec<Vec<String>>,
    pub regions: Vec<u32>,
}

/// The [`FirstReach`]es of a run, oldest first.
#[derive(Default)]
pub(super) struct FirstReaches {
    all: Vec<FirstReach>,
    /// The sequences since the last reading.
    latest: Vec<Word>,
    /// By region.
    is_reached: Vec<bool>,
}

impl Executor<'_> {
    /// For `words` that have just been run.
    pub(super) fn note_reaches(&mut self, words: &[Word]) {
        let Some(FirstReaches { latest, .. }) = &mut self.first_reaches else { return };
        latest.extend(words.iter().filter(|it| it.len() <= LONGEST_KEPT).cloned());
        if latest.len() >= SEQUENCES_OF_A_READING {
            self.read_reaches();
        }
    }

    pub(super) fn read_reaches(&mut self) {
        let (Some(reaches), Some(meter)) = (&mut self.first_reaches, &self.options.meter) else {
            return;
        };
        let (words, hits) = (std::mem::take(&mut reaches.latest), meter.read());
        let count = hits.last().map_or(0, |it| it.region as usize + 1);
        reaches.is_reached.resize(count.max(reaches.is_reached.len()), false);
        let (is_reached, mut regions) = (&mut reaches.is_reached[..], Vec::new());
        for hit in &hits {
            if !std::mem::replace(&mut is_reached[hit.region as usize], true) {
                regions.push(hit.region);
            }
        }
        if !regions.is_empty() {
            let sequences = words.iter().map(|it| self.vocabulary.names(it)).collect_vec();
            reaches.all.push(FirstReach { sequences, regions });
        }
    }

    /// All so far. From here on, the caller reads the counters itself.
    pub fn take_first_reaches(&mut self) -> Vec<FirstReach> {
        self.read_reaches();
        self.first_reaches.take().map_or(Vec::new(), |it| it.all)
    }
}
