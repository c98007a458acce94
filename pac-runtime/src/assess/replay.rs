//! Runs one given sequence, and nothing else.

use super::{Plan, faults};
use crate::Error;
use crate::exec::Stop;
use crate::model::{Form, Reply, Word};
use crate::system::Wants;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replay {
    pub form: Form,
    /// For each step that finished, its reply; or, in the sequence form, the verdict so far.
    pub replies: Vec<Reply>,
    /// What went wrong, if anything did.
    pub fault: Option<String>,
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
        let mut replay = Replay { form, replies: Vec::new(), fault: None };
        for prefix in (first..=word.len()).map(|steps| Word::from(&word[..steps])) {
            let words = [prefix];
            // With its view too, in case it is the view that panics.
            let stop = executor
                .unmetered(|executor| {
                    executor.perform(&words, Wants { views: true, values: each_prefix })
                })
                .err();
            replay.replies.extend(executor.replies(&executor.latest));
            match stop {
                None => continue,
                Some(Stop::Fault(fault)) => {
                    replay.fault = Some(faults::judge(&executor, &fault).reason)
                }
                Some(other) => return Err(other.into_error()),
            }
            break;
        }
        Ok(replay)
    }
}
