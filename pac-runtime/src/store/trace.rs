//! One execution, as a line of a trace file.

use crate::Error;
use crate::lab::Tap;
use crate::model::{Form, Label, Outcome, Reply, Symbol, Vocabulary};
use serde::{Deserialize, Serialize};
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    pub actions: Vec<String>,
    /// One for each step that ran.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcomes: Option<Vec<Outcome>>,
    /// The verdict on the whole sequence, in place of `outcomes`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub accepted: Option<bool>,
    /// The whole sequence was skipped.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub skipped: bool,
    /// One for each outcome, or one for the verdict.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outputs: Option<Vec<Option<String>>>,
    /// No step can follow the last one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ended: bool,
}

impl Trace {
    pub fn new(vocabulary: &Vocabulary, form: Form, word: &[Symbol], labels: &[Label]) -> Self {
        let replies: Vec<Reply> =
            labels.iter().filter_map(|&label| vocabulary.reply(label)).collect();
        let mut trace = Self {
            actions: vocabulary.names(word),
            ended: replies.last().is_some_and(Reply::ends),
            ..Self::default()
        };
        if replies.iter().any(|reply| reply.output().is_some()) {
            trace.outputs =
                Some(replies.iter().map(|reply| reply.output().map(str::to_owned)).collect());
        }
        match (form, replies.first().map(Reply::outcome)) {
            (Form::Steps, _) => trace.outcomes = Some(replies.iter().map(Reply::outcome).collect()),
            (Form::Sequences, Some(Outcome::Skipped)) => trace.skipped = true,
            (Form::Sequences, verdict) => {
                trace.accepted = verdict.map(|outcome| outcome == Outcome::Ok)
            }
        }
        trace
    }
}

/// Writes every execution of a run as it happens.
pub struct TraceWriter {
    path: PathBuf,
    file: Mutex<BufWriter<File>>,
}

impl TraceWriter {
    pub fn create(path: &Path) -> Result<Arc<Self>, Error> {
        let file = File::create(path).map_err(|error| Error::file(path, error))?;
        Ok(Arc::new(Self { path: path.to_owned(), file: Mutex::new(BufWriter::new(file)) }))
    }

    pub fn tap(self: &Arc<Self>) -> Tap {
        let writer = Arc::clone(self);
        Arc::new(move |vocabulary, form, word, labels| {
            writer.with_file(|file| {
                serde_json::to_writer(&mut *file, &Trace::new(vocabulary, form, word, labels))?;
                file.write_all(b"\n")
            })
        })
    }

    pub fn flush(&self) -> Result<(), Error> {
        self.with_file(Write::flush)
    }

    fn with_file(
        &self,
        write: impl FnOnce(&mut BufWriter<File>) -> std::io::Result<()>,
    ) -> Result<(), Error> {
        write(&mut self.file.lock().unwrap_or_else(PoisonError::into_inner))
            .map_err(|error| Error::file(&self.path, error))
    }
}
