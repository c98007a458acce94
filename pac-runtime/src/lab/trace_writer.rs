//! Writes every execution of a run as it happens.

use super::Tap;
use crate::Error;
use crate::store::Trace;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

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
