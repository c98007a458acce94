//! Remembers which sequences of a run first reached each region of the code.
//!
//! A later, shorter run reaches that code only if the corpus has a way there, whichever search found it.

use crate::coverage::Meter;
use crate::model::Word;

/// The counters are read after so many sequences, since a reading costs as much as several of those.
const SEQUENCES_OF_A_READING: usize = 64;
/// A longer sequence has no place in a committed file.
const LONGEST_KEPT: usize = 512;

/// Some sequences that ran one after another, and the regions that nothing before them had reached.
pub struct FirstReach {
    pub words: Vec<Word>,
    pub regions: Vec<u32>,
}

/// The [`FirstReach`]es of a run, oldest first.
#[derive(Default)]
pub struct FirstReaches {
    all: Vec<FirstReach>,
    /// The sequences since the last reading.
    latest: Vec<Word>,
    /// By region.
    is_reached: Vec<bool>,
}

impl FirstReaches {
    /// For `words` that have just been run.
    pub(super) fn note(&mut self, words: &[Word], meter: &Meter) {
        self.latest.extend(words.iter().filter(|it| it.len() <= LONGEST_KEPT).cloned());
        if self.latest.len() >= SEQUENCES_OF_A_READING {
            self.read(meter);
        }
    }

    fn read(&mut self, meter: &Meter) {
        let (words, hits) = (std::mem::take(&mut self.latest), meter.read());
        let count = hits.last().map_or(0, |it| it.region as usize + 1);
        self.is_reached.resize(count.max(self.is_reached.len()), false);
        let (is_reached, mut regions) = (&mut self.is_reached[..], Vec::new());
        for hit in &hits {
            if !std::mem::replace(&mut is_reached[hit.region as usize], true) {
                regions.push(hit.region);
            }
        }
        self.all.extend((!regions.is_empty()).then_some(FirstReach { words, regions }));
    }

    pub fn finish(mut self, meter: &Meter) -> Vec<FirstReach> {
        self.read(meter);
        self.all
    }
}
