//! A running program and its standard error, shared by the threads that drive, watch and drain it.

use super::group::{GRACE, Group, await_status};
use crate::collections::CollectVec;
use crate::system::WatchedProcess;
use crate::system::breach::{MOST_LOGGING, Offence, excerpt};
use pac_engine::secrets;
use pac_engine::sync::lock;
use std::io::{self, PipeReader, Read};
use std::process::{Child, Command, ExitStatus};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex, mpsc};
use std::thread;

const KEPT_BYTES: usize = 4 << 10;
const KEPT_LINES: usize = 4;

/// One running copy of a program.
pub struct Process {
    child: Mutex<Child>,
    group: Mutex<Option<Group>>,
    /// Bytes on standard error since the latest request.
    logged: AtomicUsize,
    flooded: AtomicBool,
    tail: Mutex<Vec<u8>>,
    /// Disconnects when standard error has ended.
    drained: Mutex<mpsc::Receiver<()>>,
}

impl Process {
    pub(super) fn start(mut command: Command) -> io::Result<Arc<Self>> {
        let (log, its_log) = io::pipe()?;
        let group = Group::around(&mut command)?;
        let (draining, drained) = mpsc::channel();
        let process = Arc::new(Self {
            child: Mutex::new(command.stderr(its_log).spawn()?),
            group: Mutex::new(group),
            logged: AtomicUsize::new(0),
            flooded: AtomicBool::new(false),
            tail: Mutex::default(),
            drained: Mutex::new(drained),
        });
        let shared = Arc::clone(&process);
        let drain = move || {
            shared.drain(log);
            drop(draining);
        };
        let spawned = thread::Builder::new().name("pac-stderr".to_owned()).spawn(drain);
        spawned.inspect_err(|_| process.kill())?;
        Ok(process)
    }

    fn drain(&self, mut log: PipeReader) {
        let mut chunk = [0; 16 << 10];
        loop {
            let count = match log.read(&mut chunk) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                Ok(0) | Err(_) => return,
                Ok(count) => count,
            };
            if self.logged.fetch_add(count, SeqCst) + count > MOST_LOGGING {
                self.flooded.store(true, SeqCst);
                return self.kill();
            }
            let mut tail = lock(&self.tail);
            tail.extend_from_slice(&chunk[..count]);
            let surplus = tail.len().saturating_sub(KEPT_BYTES + secrets::longest());
            tail.drain(..surplus);
        }
    }

    pub(super) fn renew_allowance(&self) {
        self.logged.store(0, SeqCst);
    }

    pub(super) fn has_flooded(&self) -> bool {
        self.flooded.load(SeqCst)
    }

    /// Why its output has ended.
    pub(super) fn await_exit(&self) -> Offence {
        await_status(|| self.status()).map_or(Offence::ClosedOutput, Offence::Exit)
    }
}

impl WatchedProcess for Process {
    fn status(&self) -> Option<ExitStatus> {
        lock(&self.child).try_wait().ok().flatten()
    }

    /// Kills the program and its descendants.
    fn kill(&self) {
        // It may have left the group, or have none.
        let _ = lock(&self.child).kill();
        *lock(&self.group) = None;
        await_status(|| self.status());
    }

    fn last_words(&self) -> Vec<String> {
        self.kill();
        let _ = lock(&self.drained).recv_timeout(GRACE / 4);
        let tail = lock(&self.tail);
        // Where the start was cut off, what is left may begin with the end of a secret.
        let doubtful = if tail.len() > KEPT_BYTES { secrets::longest() } else { 0 };
        let tail = secrets::conceal(String::from_utf8_lossy(&tail)).into_bytes();
        let lines = tail[doubtful.min(tail.len())..]
            .split(|&byte| byte == b'\n')
            .map(excerpt)
            .filter(|line| !line.is_empty());
        let mut lines: Vec<String> = lines.collect_vec();
        lines.split_off(lines.len().saturating_sub(KEPT_LINES))
    }
}
