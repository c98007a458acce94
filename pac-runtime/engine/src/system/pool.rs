//! Runs batches of sequences on worker threads, while the calling thread watches for hangs.

use super::{ActionNames, Execution, Failure, Journal, Source, Wants, Watch};
use crate::model::{Form, Word};
use crate::options::{Options, Refusal};
use pac_world::World;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// That of a main thread, so that code which runs in a program does not overflow here.
const STACK_BYTES: usize = 8 << 20;
const LONGEST_TICK: Duration = Duration::from_millis(100);
/// A longer sequence gets the timeout anew for each stretch of this many steps, so that a long
/// walk on a slow system is no hang.
const STEPS_PER_TIMEOUT: usize = 100;

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// For each thread that runs a driver.
pub(super) fn driver_thread() -> thread::Builder {
    thread::Builder::new().name(crate::recorder::DRIVER_THREAD.to_owned()).stack_size(STACK_BYTES)
}

/// The recorder's log, which a driver writes to from inside the sandbox. It must exist beforehand.
fn recorder_log() -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os(crate::recorder::LOG_VARIABLE)?);
    std::fs::File::options().append(true).create(true).open(&path).ok().map(|_| path)
}

/// Sequences to run, and the texts of the panics that do not stop them.
type Job = (Vec<Word>, Vec<String>);

struct Worker {
    jobs: Sender<Job>,
    done: Receiver<()>,
    watch: Arc<Watch>,
    thread: JoinHandle<()>,
}

impl Worker {
    fn spawn(
        source: Arc<dyn Source>,
        refusal: Refusal,
        watch: Arc<Watch>,
    ) -> std::io::Result<Self> {
        let (jobs, inbox) = mpsc::channel::<Job>();
        let (outbox, done) = mpsc::channel();
        let shared = Arc::clone(&watch);
        let work = move || {
            let confined = shared.world().confine(recorder_log().as_deref());
            let mut system = confined.map(|()| {
                source.open(shared.action_names().modelled(), refusal, Arc::clone(&shared))
            });
            for (words, expected) in inbox {
                for word in words.iter().take_while(|_| !shared.is_abandoned()) {
                    shared.begin(word);
                    let execution = match &mut system {
                        Ok(system) => system.execute(word),
                        Err(why) => {
                            Failure::Unusable(format!("could not enter the sandbox: {why}")).into()
                        }
                    };
                    let is_last = execution.ends_batch(&expected);
                    lock(&shared.finished).push(execution);
                    if is_last {
                        break;
                    }
                }
                let _ = outbox.send(());
            }
        };
        Ok(Self { jobs, done, watch, thread: driver_thread().spawn(work)? })
    }

    /// Waits for the job. `Some` if the worker will never finish it.
    fn wait(&self, form: Form, timeout: Duration, tick: &mut dyn FnMut(usize)) -> Option<Failure> {
        let (mut progress, mut since) = ((0, 0, None), Instant::now());
        loop {
            match self.done.recv_timeout(LONGEST_TICK.min(timeout / 4)) {
                Ok(()) => return None,
                Err(RecvTimeoutError::Disconnected) => {
                    return Some(Failure::Misuse("listing the actions panicked".to_owned()));
                }
                Err(RecvTimeoutError::Timeout) => {}
            }
            let (finished, start_timeout) =
                (lock(&self.watch.finished).len(), self.watch.start_timeout());
            tick(finished);
            let stretches = self.watch.steps_begun() / STEPS_PER_TIMEOUT;
            let allowed = if form.answers_prefixes() {
                timeout.max(start_timeout.unwrap_or_default())
            } else {
                // All its steps begin at once.
                timeout.saturating_mul(1 + stretches as u32)
            };
            if progress != (finished, stretches, start_timeout) {
                (progress, since) = ((finished, stretches, start_timeout), Instant::now());
            } else if since.elapsed() >= allowed {
                return Some(self.watch.silence(allowed));
            }
        }
    }
}

pub struct Pool {
    source: Arc<dyn Source>,
    action_names: ActionNames,
    refusal: Refusal,
    threads: usize,
    world: pac_world::Settings,
    journal: Option<Arc<Journal>>,
    idle: Vec<Worker>,
}

impl Pool {
    pub fn new(
        source: Arc<dyn Source>,
        action_names: ActionNames,
        options: &Options,
        world: pac_world::Settings,
        journal: Option<Journal>,
    ) -> Self {
        // One journal can follow only one execution.
        let threads = if journal.is_some() { 1 } else { options.threads };
        let (refusal, journal) = (options.refusal, journal.map(Arc::new));
        Self { source, action_names, refusal, threads, world, journal, idle: Vec::new() }
    }

    pub fn form(&self) -> Form {
        self.source.form()
    }

    /// One execution for each word, in order, up to and including the first that hangs or
    /// ends its batch. `tick` hears how many are finished whenever the wait is long.
    pub fn run(
        &mut self,
        words: &[Word],
        wants: Wants,
        expected_panics: &[String],
        timeout: Duration,
        tick: &mut dyn FnMut(usize),
    ) -> Vec<Execution> {
        let _unrecorded = crate::recorder::Pause::begin();
        let mut busy = Vec::new();
        let mut stopped = None;
        for share in words.chunks(words.len().div_ceil(self.threads).max(1)) {
            match self.worker() {
                Ok(worker) => {
                    worker.watch.want(wants);
                    // A worker that has died is noticed when we wait for it.
                    let _ = worker.jobs.send((share.to_vec(), expected_panics.to_vec()));
                    busy.push((worker, share.len()));
                }
                Err(error) => {
                    stopped = Some(Failure::Unusable(format!("could not start a worker: {error}")));
                    break;
                }
            }
        }
        let mut executions = Vec::with_capacity(words.len());
        let mut busy = busy.into_iter();
        for (worker, share) in busy.by_ref() {
            let failure = worker.wait(self.source.form(), timeout, &mut |finished| {
                tick(executions.len() + finished)
            });
            let mut finished = std::mem::take(&mut *lock(&worker.watch.finished));
            if matches!(failure, Some(Failure::Breach { .. })) {
                // The worker may have seen the program die of our own kill.
                finished.pop_if(|last| last.ends_batch(expected_panics));
            }
            let (is_complete, is_last) = (
                finished.len() == share,
                finished.last().is_some_and(|last| last.ends_batch(expected_panics)),
            );
            executions.extend(finished);
            match failure {
                None if is_last => {
                    self.idle.push(worker);
                    stopped = None;
                    break;
                }
                None => self.idle.push(worker),
                Some(_) if is_complete => worker.watch.abandon(),
                Some(failure) => {
                    worker.watch.abandon();
                    stopped = Some(failure);
                    break;
                }
            }
        }
        busy.for_each(|(worker, _)| worker.watch.abandon());
        executions.extend(stopped.map(Execution::from));
        executions
    }

    fn worker(&mut self) -> std::io::Result<Worker> {
        self.idle.pop().map(Ok).unwrap_or_else(|| {
            let world = World::new(&self.world)?;
            let watch =
                Arc::new(Watch::new(self.action_names.clone(), world, self.journal.clone()));
            Worker::spawn(Arc::clone(&self.source), self.refusal, watch)
        })
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        for Worker { jobs, thread, watch, .. } in self.idle.drain(..) {
            drop(jobs);
            let _ = thread.join();
            watch.world().close();
        }
    }
}
