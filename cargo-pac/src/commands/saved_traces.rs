//! `--save-traces`: every execution of a run, as JSON Lines.

use crate::terminal;
use anyhow::Result;
use pac_engine::exec::Tap;
use pac_engine::files;
use pac_engine::sync::lock;
use pac_runtime::__protocol::Trace;
use pac_runtime::Error;
use std::fs::{self, File};
use std::io::{self, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

/// Writes each execution to a file as it happens. Clones write to the same file.
#[derive(Clone)]
pub struct SavedTraces(Arc<Mutex<State>>);

/// What the clones of a [`SavedTraces`] share.
struct State {
    path: PathBuf,
    /// Opened for the first trace. An error waits here until the verdict has been shown.
    sink: Option<io::Result<Sink>>,
    has_answer: bool,
}

/// The open file that traces are added to.
struct Sink {
    file: File,
    /// The file has no name, and stands in for one with earlier content until the run is over.
    is_draft: bool,
}

impl Sink {
    fn open(path: &Path) -> io::Result<Self> {
        let target = files::resolve(path);
        let path = if path.exists() { path } else { &target };
        let is_in_use = |found: fs::Metadata| {
            found.is_file() && (found.len() > 0 || files::is_own_stream(path))
        };
        let folder = target.parent().unwrap_or(&target);
        if fs::metadata(path).is_ok_and(is_in_use) {
            let file = tempfile::tempfile_in(folder).or_else(|_| tempfile::tempfile())?;
            return Ok(Self { file, is_draft: true });
        }
        if !path.exists() && !folder.exists() {
            fs::create_dir_all(folder)?;
        }
        Ok(Self { file: File::create(path)?, is_draft: false })
    }

    /// One write for the whole line, so that a run which is stopped leaves whole traces.
    fn add(&mut self, trace: &Trace) -> io::Result<()> {
        self.file.write_all((serde_json::to_string(trace)? + "\n").as_bytes())
    }
}

impl SavedTraces {
    pub fn new(path: &Path) -> Self {
        Self(Arc::new(Mutex::new(State { path: path.to_owned(), sink: None, has_answer: false })))
    }

    pub fn tap(&self) -> Tap {
        let traces = self.clone();
        Arc::new(move |vocabulary, form, word, labels| {
            let State { path, sink, has_answer } = &mut *lock(&traces.0);
            *has_answer |= !labels.is_empty();
            if let Ok(open) = sink.get_or_insert_with(|| Sink::open(path))
                && let Err(error) = open.add(&Trace::new(vocabulary, form, word, labels))
            {
                *sink = Some(Err(error));
            }
        })
    }

    /// For a run that reached a verdict. Any other leaves an earlier file as it was.
    pub fn finish(self) -> Result<()> {
        let State { path, sink, has_answer } = &mut *lock(&self.0);
        let failed = |error| Error::file(path, error);
        let Sink { mut file, is_draft } =
            sink.take().unwrap_or_else(|| Sink::open(path)).map_err(failed)?;
        if is_draft && *has_answer {
            file.rewind().map_err(failed)?;
            files::copy_atomically(path, &mut file)?;
        } else if is_draft {
            terminal::note(&format!("{} was not replaced: no step was answered", path.display()));
        }
        Ok(())
    }
}
