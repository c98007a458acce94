//! Runs one given sequence, and nothing else.

use super::{Plan, faults};
use crate::lab::{Halt, Lab};
use crate::model::{Form, Reply, Word};
use crate::{Error, text};
use serde::{Deserialize, Serialize};
use std::sync::Arc;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Replay {
    pub form: Form,
    /// For each step that finished, its reply; or, in the sequence form, the verdict so far.
    pub replies: Vec<Reply>,
    /// What went wrong, if anything did.
    pub fault: Option<String>,
}

impl Plan {
    /// With `each_prefix`, the sequence form is asked after every step and not only at the end.
    pub fn replay(&self, names: &[impl AsRef<str>], each_prefix: bool) -> Result<Replay, Error> {
        self.options.validate()?;
        let mut lab = Lab::new(Arc::clone(&self.source), &self.options, &self.instruments)?;
        let unknown = |name| Error::Options(text::unknown_action(name, lab.vocabulary.actions()));
        let word = lab.vocabulary.word(names).map_err(unknown)?;
        let form = lab.form();
        let first =
            if form == Form::Sequences && each_prefix { word.len().min(1) } else { word.len() };
        let mut replay = Replay { form, replies: Vec::new(), fault: None };
        for prefix in (first..=word.len()).map(|steps| Word::from(&word[..steps])) {
            let halt = lab.unmetered(|lab| lab.observe(&[prefix])).err();
            replay
                .replies
                .extend(lab.latest.iter().filter_map(|&label| lab.vocabulary.reply(label)));
            match halt {
                None => continue,
                Some(Halt::Fault(fault)) => replay.fault = Some(faults::judge(&lab, &fault).reason),
                Some(other) => return Err(other.into_error()),
            }
            break;
        }
        Ok(replay)
    }
}
