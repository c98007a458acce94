//! Answers kept in a file, so that a long run can be resumed.

mod file;
mod resume;
#[cfg(test)]
mod tests;

use file::CacheFile;
use pac_engine::Error;
use pac_engine::model::{Form, Label, Reply, Symbol, Tree, Vocabulary, Word};
use pac_engine::sync::lock;
use pac_engine::system::{Execution, FailedExit, Failure, Source, System, Watch, in_order_of_name};
use pac_engine::text::{stable_hash, without_bom};
use pac_runtime::__protocol::Trace;
use pac_runtime::__tooling::Plan;
use pac_runtime::__tooling::store::Header;
use std::fs::File;
use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

const HEADER: Header = Header { kind: "cache", version: 1 };

/// A source that notes each answer as it comes, and can give those of earlier runs.
#[derive(Clone)]
pub struct Cache {
    inner: Arc<dyn Source>,
    state: Arc<Mutex<State>>,
}

/// The answers of earlier runs, and which of them this run has used.
struct State {
    file: CacheFile,
    vocabulary: Vocabulary,
    /// Only what earlier runs saw. This run's repeats must reach the system, to show flakiness.
    earlier: Tree,
    stored: Vec<Word>,
    recalled: Vec<Word>,
    may_recall: bool,
    is_stale: bool,
}

impl Cache {
    /// `identity` is whatever is known to change when the system does, such as its command line. Answers to
    /// another identity are dropped. So is a last line that a kill cut short.
    pub fn open(plan: &Plan, path: &Path, identity: &str) -> Result<Self, Error> {
        plan.options.validate()?;
        let inner = Arc::clone(&plan.source);
        let identity =
            stable_hash(&format!("{identity}\0{:?}\0{:?}", inner.actions(), plan.options.refusal));
        let failed = |error| Error::file(path, error);
        let file =
            File::options().read(true).append(true).create(true).open(path).map_err(failed)?;
        if matches!(file.try_lock(), Err(std::fs::TryLockError::WouldBlock)) {
            return Err(Error::file(path, "another run is using this cache"));
        }
        let preamble = format!("{HEADER}\nsystem {identity:016x}\n");
        let mut state = State {
            file: CacheFile::new(
                path.to_owned(),
                file.try_clone().map_err(failed)?,
                preamble.clone(),
            ),
            vocabulary: Vocabulary::with_actions(in_order_of_name(inner.actions())),
            earlier: Tree::new(inner.form()),
            stored: Vec::new(),
            recalled: Vec::new(),
            may_recall: false,
            is_stale: false,
        };
        state.load(&file, path, &preamble)?;
        Ok(Self { inner, state: Arc::new(Mutex::new(state)) })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.state)
    }

    fn stored(&self) -> Vec<Word> {
        self.state().stored.clone()
    }

    /// The sequences that were answered from the file.
    fn recalled(&self) -> Vec<Word> {
        self.state().recalled.clone()
    }

    /// The file is of another system, or the system has contradicted it.
    fn is_stale(&self) -> bool {
        self.state().is_stale
    }

    fn distrust(&self) {
        self.state().is_stale = true;
    }

    /// Forgets all answers. The file keeps them until the system has given enough new ones.
    fn clear(&self) {
        let state = &mut *self.state();
        (state.earlier, state.stored, state.recalled, state.is_stale) =
            (Tree::new(state.earlier.form()), Vec::new(), Vec::new(), false);
        state.file.supersede();
    }

    /// An answer that can't be written does not end the run, so ask when that is over.
    pub fn written(&self) -> Result<(), Error> {
        self.state().file.written()
    }
}

impl State {
    fn load(&mut self, mut file: &File, path: &Path, preamble: &str) -> Result<(), Error> {
        let failed = |error| Error::file(path, error);
        let mut reader = BufReader::new(file);
        let (mut bytes, mut whole_lines, mut length) = (Vec::new(), 0, 0);
        for number in 1.. {
            bytes.clear();
            reader.read_until(b'\n', &mut bytes).map_err(failed)?;
            let text = String::from_utf8_lossy(without_bom(&bytes));
            let line = text.trim();
            // Somebody's other file must not be taken for a header that was cut short.
            if !bytes.ends_with(b"\n") && (whole_lines > 0 || preamble.starts_with(line)) {
                break;
            }
            length += bytes.len() as u64;
            match whole_lines {
                _ if line.is_empty() => continue,
                0 => drop(HEADER.body(line, path)?),
                1 => self.is_stale = preamble.lines().nth(1) != Some(line),
                _ if self.is_stale => return Ok(()),
                _ => self.take(line).map_err(|cause| {
                    Error::line(path, number, format!("{cause}; delete the line, or the file"))
                })?,
            }
            whole_lines += 1;
        }
        if whole_lines >= 2 {
            return file.set_len(length).map_err(failed);
        }
        file.set_len(0).and_then(|()| file.write_all(preamble.as_bytes())).map_err(failed)
    }

    fn take(&mut self, line: &str) -> Result<(), String> {
        let trace = Trace::parse(line)?;
        let word = self
            .vocabulary
            .word(&trace.actions)
            .map_err(|name| format!("there is no action `{name}`"))?;
        let replies = trace.replies().ok_or("there is no answer")?;
        let labels: Vec<Label> = replies.iter().map(|reply| self.vocabulary.label(reply)).collect();
        // Two answers: the earlier run met a flaky system, and none of it can be trusted.
        self.is_stale = self.earlier.insert(&word, &labels).is_err();
        self.stored.push(word);
        Ok(())
    }

    fn recall(&mut self, word: &[Symbol]) -> Option<Vec<Reply>> {
        let labels = self.earlier.answer(word).filter(|_| self.may_recall && !word.is_empty())?;
        self.recalled.push(word.to_vec());
        labels.into_iter().map(|label| self.vocabulary.reply(label)).collect()
    }

    fn note(&mut self, word: &[Symbol], replies: &[Reply]) -> Result<(), String> {
        let form = self.earlier.form();
        let labels: Vec<Label> = replies.iter().map(|reply| self.vocabulary.label(reply)).collect();
        let ran = form.answered(word, labels.len());
        let is_known = |steps: usize| self.earlier.answer(&ran[..steps]);
        let known = if form.answers_prefixes() {
            (0..=ran.len()).rev().find_map(is_known)
        } else {
            is_known(ran.len())
        };
        self.is_stale |= known.as_ref().is_some_and(|known| !labels.starts_with(known));
        if self.is_stale {
            return Err("the system has changed since the cache was written".to_owned());
        }
        if known.as_ref() == Some(&labels) {
            return Ok(());
        }
        let trace = Trace::new(&self.vocabulary, form, ran, &labels);
        self.file.add(serde_json::to_string(&trace).map_err(|error| error.to_string())? + "\n");
        Ok(())
    }
}

impl Source for Cache {
    fn form(&self) -> Form {
        self.inner.form()
    }

    fn actions(&self) -> Vec<String> {
        self.inner.actions()
    }

    fn open(&self, watch: Arc<Watch>) -> Box<dyn System> {
        Box::new(Cached { cache: self.clone(), system: self.inner.open(watch) })
    }

    fn allow_recall(&self, is_allowed: bool) {
        self.state().may_recall = is_allowed;
    }

    fn take_failed_exit(&self) -> Option<FailedExit> {
        self.inner.take_failed_exit()
    }
}

/// One copy of the system, which answers from the cache where it may.
struct Cached {
    cache: Cache,
    system: Box<dyn System>,
}

impl System for Cached {
    fn execute(&mut self, word: &[Symbol]) -> Execution {
        if let Some(replies) = self.cache.state().recall(word) {
            return Execution { replies, ..Execution::default() };
        }
        let mut execution = self.system.execute(word);
        if execution.failure.is_none() {
            execution.failure =
                self.cache.state().note(word, &execution.replies).err().map(Failure::Misuse);
        } else {
            self.cache.state().file.note_failure();
        }
        execution
    }
}
