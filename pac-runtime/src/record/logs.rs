//! The logs that `cargo pac` leaves for one package.

use super::Event;
use crate::Error;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

#[derive(Serialize, Deserialize)]
pub struct Recording {
    pub has_feature: bool,
    pub tests: Vec<RecordedTest>,
    /// Under `--existing-tests`, each driver's type, by [`Self::key`].
    pub subjects: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
pub struct RecordedTest {
    pub name: String,
    pub failed: bool,
    /// It does not exist if the test recorded nothing.
    pub log: PathBuf,
    /// Its calls may differ from run to run.
    pub is_unsteady: bool,
}

impl Recording {
    pub fn path(folder: &Path, package: &str) -> PathBuf {
        folder.join(format!("{package}.json"))
    }

    pub fn key(binary: &Path, test: &str) -> String {
        format!("{} {test}", binary.file_name().unwrap_or_default().display())
    }
}

pub fn read_log(log: &Path, hear: &mut dyn FnMut(Event)) -> Result<(), Error> {
    let unreadable = |error| Error::file(log, error);
    let (mut file, mut line) = (BufReader::new(File::open(log).map_err(unreadable)?), Vec::new());
    loop {
        line.clear();
        file.read_until(b'\n', &mut line).map_err(unreadable)?;
        // The process may have ended while one of its threads was writing.
        let Some(whole) = line.strip_suffix(b"\n") else { return Ok(()) };
        let event = str::from_utf8(whole).ok().and_then(Event::parse);
        hear(event.ok_or_else(|| Error::file(log, "a line of the recording is damaged"))?);
    }
}
