//! Runs batches of sequences on worker threads, while the calling thread watches for hangs.

use super::setup::Setup;
use super::{Execution, Failure, Journal, Source, System, Wants, Watch};
use crate::model::{Outcome, Reply, Word};
use crate::options::Options;
use crate::panics::Origin;
use crate::sync::lock;
use pac_world::World;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// A worker has the stack of a main thread, so that code which runs in a program does not overflow here.
const STACK_BYTES: usize = 8 << 20;
const LONGEST_TICK: Duration = Duration::from_millis(100);
/// A longer sequence gets the timeout anew for each stretch of this many steps, so that a long
/// walk on a slow system is no hang.
const STEPS_PER_TIMEOUT: usize = 100;

/// The name and the stack size of a thread that runs a driver.
pub(super) fn driver_thread() -> thread::Builder {
    thread::Builder::new().name(crate::recorder::DRIVER_THREAD.to_owned()).stack_size(STACK_BYTES)
}

/// The recorder's log, which a driver writes to from inside the sandbox. It must exist beforehand.
fn recorder_log() -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os(crate::recorder::LOG_VARIABLE)?);
    std::fs::File::options().append(true).create(true).open(&path).ok().map(|_| path)
}

/// How a batch of sequences is run, and what ends it early.
#[derive(Clone)]
pub struct Batch {
    pub wants: Wants,
    /// How long one sequence may take.
    pub timeout: Duration,
    /// If this is set, a sequence that timed out is run once more, and may take this long.
    pub retry_timeout: Option<Duration>,
    /// The batch ends at a panic whose place is not among these, so that it is dealt with at once.
    /// `None` lets every panic pass.
    pub seen_panics: Option<Vec<String>>,
    /// No sequence but the first is begun after this.
    pub deadline: Option<Instant>,
}

impl Batch {
    /// A batch that only a failure ends early, and that retries nothing.
    pub fn new(wants: Wants, timeout: Duration) -> Self {
        Self { wants, timeout, retry_timeout: None, seen_panics: None, deadline: None }
    }

    fn ends_at(&self, execution: &Execution) -> bool {
        let is_unseen = |place| self.seen_panics.as_ref().is_some_and(|it| !it.contains(place));
        execution.failure.is_some() || execution.panics.iter().any(|(_, it)| is_unseen(&it.place))
    }

    fn is_late(&self) -> bool {
        self.deadline.is_some_and(|it| Instant::now() >= it)
    }
}

/// Runs `word` up to the first step that is avoided, and adds the panics of the system's threads.
fn execute(system: &mut dyn System, word: &Word, watch: &Watch) -> Execution {
    let setup @ Setup { form, avoidance, expected_panics, .. } = &*watch.setup;
    let avoided = avoidance.first_in(word.iter().map(|&symbol| setup.name(symbol)));
    let mut execution = Execution::default();
    if avoided.is_none() || form.answers_prefixes() {
        let word = &word[..avoided.unwrap_or(word.len())];
        watch.begin(word);
        execution = system.execute(word);
    }
    let of_threads = crate::panics::take_thread_panics(watch.world().id());
    // A thread's panic often makes the driver's thread panic too, through `join` or a poisoned lock.
    let is_passed_on = |message: &str| {
        execution.panics.iter().any(|(_, it)| {
            matches!(it.origin, Origin::Allowed { .. } | Origin::Declared)
                && (it.message == message || it.message.ends_with("Any { .. }"))
        })
    };
    let steps = form.answered(word, execution.replies.len()).len();
    let is_fault = |it: &super::Panic| !is_passed_on(&it.message) && !it.is_among(expected_panics);
    if let Some(panic) = of_threads.into_iter().find(is_fault) {
        execution.panics.retain(|(_, it)| it.origin != Origin::Step);
        execution.panics.push((steps, panic));
    }
    if avoided.is_some()
        && execution.failure.is_none()
        && !execution.replies.last().is_some_and(Reply::ends)
    {
        execution.replies.push(Reply::new(Outcome::Skipped).ending(form.answers_prefixes()));
        execution.was_avoided = true;
    }
    execution
}

/// A thread that runs one copy of the system.
struct Worker {
    jobs: Sender<(Vec<Word>, Batch)>,
    done: Receiver<()>,
    watch: Arc<Watch>,
    thread: JoinHandle<()>,
}

impl Worker {
    fn spawn(source: Arc<dyn Source>, watch: Arc<Watch>) -> std::io::Result<Self> {
        let (jobs, inbox) = mpsc::channel::<(Vec<Word>, Batch)>();
        let (outbox, done) = mpsc::channel();
        let shared = Arc::clone(&watch);
        let work = move || {
            shared.world().draw_hash_keys();
            let confined = shared.world().confine(recorder_log().as_deref());
            let mut system = confined.map(|()| source.open(Arc::clone(&shared)));
            for (words, batch) in inbox {
                let meter = shared.setup.meter.as_ref().filter(|_| batch.wants.coverage);
                // What ran before this batch belongs to none of its sequences.
                meter.iter().for_each(|meter| _ = meter.read());
                for word in words.iter().take_while(|_| !shared.is_abandoned()) {
                    let mut execution = match &mut system {
                        Ok(system) => execute(&mut **system, word, &shared),
                        Err(why) => {
                            Failure::Unusable(format!("could not enter the sandbox: {why}")).into()
                        }
                    };
                    execution.hits = meter.map_or(Vec::new(), |meter| meter.read());
                    let is_last = batch.ends_at(&execution) || batch.is_late();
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
    fn wait(&self, timeout: Duration, tick: &mut dyn FnMut(usize)) -> Option<Failure> {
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
            let allowed = if self.watch.setup.form.answers_prefixes() {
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

/// The workers that run one system's sequences.
pub struct Pool {
    source: Arc<dyn Source>,
    setup: Arc<Setup>,
    threads: usize,
    world: pac_world::Settings,
    idle: Vec<Worker>,
}

impl Pool {
    /// A [`Symbol`](crate::model::Symbol) in the pool's sequences is a place in `actions`.
    pub fn new(
        source: Arc<dyn Source>,
        actions: &[String],
        options: &Options,
        world: pac_world::Settings,
        journal: Option<Journal>,
    ) -> Self {
        // One journal can follow only one execution.
        let threads = if journal.is_some() { 1 } else { options.threads };
        let setup = Arc::new(Setup::new(source.form(), actions, options, journal));
        Self { source, setup, threads, world, idle: Vec::new() }
    }

    /// A pool like this one, whose workers are new and run in `world`.
    pub(super) fn in_world(&self, world: pac_world::Settings) -> Self {
        let (source, setup) = (Arc::clone(&self.source), Arc::clone(&self.setup));
        Self { source, setup, threads: self.threads, world, idle: Vec::new() }
    }

    /// Gives the next symbol to the drawn action of this name.
    pub fn add_action(&self, name: String) {
        lock(&self.setup.drawn).push(name);
    }

    /// One execution for each word, in order, up to and including the first that ends the batch.
    /// `tick` hears how many are finished whenever the wait is long.
    pub fn run(
        &mut self,
        words: &[Word],
        batch: &Batch,
        tick: &mut dyn FnMut(usize),
    ) -> Vec<Execution> {
        let _unrecorded = crate::recorder::Pause::begin();
        let mut busy = Vec::new();
        let mut stopped = None;
        // All threads share the counters.
        let threads = if batch.wants.coverage { 1 } else { self.threads };
        for share in words.chunks(words.len().div_ceil(threads).max(1)) {
            match self.worker() {
                Ok(worker) => {
                    worker.watch.want(batch.wants);
                    // A worker that has died is noticed when we wait for it.
                    let _ = worker.jobs.send((share.to_vec(), batch.clone()));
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
            let failure =
                worker.wait(batch.timeout, &mut |finished| tick(executions.len() + finished));
            let mut finished = std::mem::take(&mut *lock(&worker.watch.finished));
            if matches!(failure, Some(Failure::Breach { .. })) {
                // The worker may have seen the program die of our own kill.
                finished.pop_if(|last| last.failure.is_some());
            }
            let (is_complete, is_last) =
                (finished.len() == share, finished.last().is_some_and(|last| batch.ends_at(last)));
            executions.extend(finished);
            match failure {
                None if is_last || !is_complete => {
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
        for (worker, _) in busy {
            // Unless something has failed, the run goes on, and needs no copy left running beside it.
            let is_done = stopped.is_none()
                && executions.last().is_some_and(|it| it.failure.is_none())
                && worker.wait(batch.timeout, &mut |_| {}).is_none();
            lock(&worker.watch.finished).clear();
            if is_done { self.idle.push(worker) } else { worker.watch.abandon() }
        }
        match (stopped, batch.retry_timeout) {
            (Some(Failure::Hang { .. }), Some(timeout)) => {
                let retry = Batch { timeout, retry_timeout: None, ..batch.clone() };
                executions.extend(self.run(&words[executions.len()..][..1], &retry, tick));
            }
            (stopped, _) => executions.extend(stopped.map(Execution::from)),
        }
        executions
    }

    fn worker(&mut self) -> std::io::Result<Worker> {
        self.idle.pop().map(Ok).unwrap_or_else(|| {
            let world = World::new(&self.world)?;
            let watch = Arc::new(Watch::new(Arc::clone(&self.setup), world));
            Worker::spawn(Arc::clone(&self.source), watch)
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
