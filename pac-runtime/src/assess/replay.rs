//! Runs one given sequence, and nothing else.

use super::Plan;
use super::faults::note;
use crate::Error;
use crate::exec::Executed;
use crate::model::{Form, Reply, Word};
use crate::report::{FaultNote, FaultSort};
use crate::system::Wants;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// What came of one sequence.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replay {
    pub form: Form,
    /// For each step that finished, its reply; or, in the sequence form, the verdict so far.
    pub replies: Vec<Reply>,
    /// What went wrong, if anything did.
    pub fault: Option<FaultNote>,
    /// A panic of the last step that `may_panic` excused. A whole run may have found it to be a fault.
    pub excused: Option<FaultNote>,
    /// For the `LINE:COLUMN` of each `first_valid`, the example that it took.
    pub examples: BTreeMap<String, String>,
}

impl Plan {
    /// With `each_prefix`, replies have their values, and the sequence form is asked after every step.
    pub fn replay(&self, names: &[impl AsRef<str>], each_prefix: bool) -> Result<Replay, Error> {
        self.options.validate()?;
        let mut executor = self.executor(&self.options)?;
        let word = executor.word(names).map_err(Error::Options)?;
        let form = executor.form();
        let first =
            if !form.answers_prefixes() && each_prefix { word.len().min(1) } else { word.len() };
        let mut replay = Replay {
            form,
            replies: Vec::new(),
            fault: None,
            excused: None,
            examples: BTreeMap::new(),
        };
        for prefix in (first..=word.len()).map(|steps| Word::from(&word[..steps])) {
            // With its view too, in case it is the view that panics.
            let wants = Wants { values: each_prefix, ..Wants::VIEWS };
            for executed in executor.probe(&[prefix], wants, self.options.retry_timeout(), None)? {
                executed.faults.iter().for_each(|fault| executor.note_fault(fault, true));
                replay.replies.extend(executor.replies(&executed.case));
            }
            if let Some(found) = executor.faults.unknown().first() {
                replay.replies.pop_if(|last| *last == form.panicked());
                replay.fault = Some(note(&executor, &found.kind, &found.witness));
                break;
            }
        }
        let excused =
            executor.faults.excused().into_iter().find(|it| it.witness.len() == word.len());
        replay.excused = excused.map(|it| note(&executor, &it.kind, &it.witness));
        Ok(Replay { examples: crate::drive::examples_taken(), ..replay })
    }

    /// Whether the witness of a fatal fault runs without one now. If it still crashes, so does this.
    pub fn is_fixed(&self, fault: &FaultNote) -> Result<bool, Error> {
        /// An answer that varies may stay the same for many runs.
        const RUNS: usize = 256;
        let mut executor = self.executor(&self.options)?;
        let words = vec![executor.word(&fault.witness).map_err(Error::Options)?; RUNS];
        let runs = if fault.kind == FaultSort::Nondeterminism { RUNS } else { 1 };
        let mut done = 0;
        while done < runs {
            let all =
                executor.probe(&words[done..runs], Wants::VIEWS, self.options.timeout, None)?;
            done += all.len();
            if all.iter().any(Executed::has_fatal_fault) {
                return Ok(false);
            }
        }
        Ok(true)
    }
}
