//! Finds and ends every process that this one started, directly or not.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::hash::{BuildHasher, RandomState};
use std::process::Command;
use std::sync::LazyLock;
use std::thread;
use std::time::{Duration, Instant};
use sysinfo::{
    Pid, Process, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, Signal, System, UpdateKind,
};

/// How long a process gets to end by itself, and then how long the kill gets to work.
const GRACE: Duration = Duration::from_secs(2);
const POLL: Duration = Duration::from_millis(20);

const MARK_VARIABLE: &str = "PAC_STARTED_BY";
/// A process id alone may be that of an earlier run, or of one in another container.
static MARK: LazyLock<String> =
    LazyLock::new(|| format!("{}-{:x}", std::process::id(), RandomState::new().hash_one(())));

/// Lets the command's descendants be found even when their parents have gone. Builds are not
/// marked, since they may start a server that other builds share, such as sccache.
pub fn mark(command: &mut Command) -> &mut Command {
    command.env(MARK_VARIABLE, &*MARK)
}

/// Tells one process from all others. Ids are used again, but not with the same start time.
#[derive(PartialEq, Eq, Hash)]
struct Identity(Pid, u64);

impl Identity {
    fn of(process: &Process) -> Self {
        Self(process.pid(), process.start_time())
    }
}

/// Asks each once to end, and kills those that have not when the grace is over.
pub fn end_all() {
    let (began, mut system, mut asked) = (Instant::now(), System::new(), HashSet::new());
    let details = ProcessRefreshKind::nothing().without_tasks().with_environ(UpdateKind::Always);
    while began.elapsed() < 2 * GRACE {
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, details);
        let living = living(&system, &asked);
        if living.is_empty() {
            return;
        }
        for process in living {
            let is_new = asked.insert(Identity::of(process));
            // Windows has no way to ask.
            if began.elapsed() >= GRACE || is_new && process.kill_with(Signal::Term).is_none() {
                process.kill();
            }
        }
        thread::sleep(POLL);
    }
}

/// Our own children's families come first, each parent before its children, so that no test lives
/// to blame its system for a child that we ended.
fn living<'s>(system: &'s System, known: &HashSet<Identity>) -> Vec<&'s Process> {
    let mut children: HashMap<Option<Pid>, Vec<&Process>> = HashMap::new();
    for process in system.processes().values() {
        children.entry(process.parent()).or_default().push(process);
    }
    let mark = OsString::from(format!("{MARK_VARIABLE}={}", *MARK));
    let is_ours = |process: &&Process| {
        process.environ().contains(&mark) || known.contains(&Identity::of(process))
    };
    let mut pending: Vec<&Process> = system.processes().values().filter(is_ours).collect();
    let us = system.process(Pid::from_u32(std::process::id()));
    pending.extend(us.into_iter().flat_map(|us| children_of(us, &children)));

    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    while let Some(process) = pending.pop() {
        if seen.insert(process.pid()) {
            pending.extend(children_of(process, &children));
            found.extend((process.status() != ProcessStatus::Zombie).then_some(process));
        }
    }
    found
}

fn children_of<'s>(
    parent: &Process,
    by_parent: &HashMap<Option<Pid>, Vec<&'s Process>>,
) -> impl Iterator<Item = &'s Process> {
    // On Windows an orphan keeps its parent's id, which a later process may have been given.
    let is_later = |child: &&Process| child.start_time() >= parent.start_time();
    by_parent.get(&Some(parent.pid())).into_iter().flatten().copied().filter(is_later)
}
