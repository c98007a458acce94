//! What a signal does to a run: end its processes, remove its folder, and die of that signal.
//!
//! Children stay in our process group, where cargo can ask for a passphrase and Ctrl-Z stops them
//! all. They are looked for only when a signal has come.

mod backup;
mod descendants;
mod signals;

use anyhow::{Context, Result, bail};
use pac_engine::sync::lock;
use signals::Signal;
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Output, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, OnceLock};
use std::thread;
use tempfile::TempDir;

pub use backup::Backup;
pub use descendants::mark;

/// The scratch folders. Cleaning up holds the lock for good, so that no process starts meanwhile.
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// What the command still has to say if it is stopped.
static LAST_WORDS: OnceLock<Box<dyn Fn() + Send + Sync>> = OnceLock::new();

/// Has `say` called once a signal has ended the run's processes.
pub fn on_stop(say: impl Fn() + Send + Sync + 'static) {
    let _ = LAST_WORDS.set(Box::new(say));
}

/// A temporary folder that only this user can read. Signals are handled from the first one on.
pub struct Scratch(TempDir);

impl Scratch {
    pub fn new() -> Result<Self> {
        handle_signals()?;
        let mut folders = lock(&FOLDERS);
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let parent = std::path::absolute(std::env::temp_dir())?;
        let folder = builder
            .prefix("cargo-pac-")
            .tempdir_in(parent)
            .context("could not make a temporary folder")?;
        folders.push(folder.path().to_owned());
        Ok(Self(folder))
    }

    /// It is absolute, so it holds in a test's working directory too.
    pub fn path(&self) -> &Path {
        self.0.path()
    }
}

/// Starts to keep what the user's files held before this command changed them.
pub fn backup() -> Result<Backup> {
    handle_signals().map(|()| Backup(()))
}

fn handle_signals() -> Result<()> {
    static IS_HANDLING: AtomicBool = AtomicBool::new(false);
    match IS_HANDLING.swap(true, Ordering::SeqCst) {
        true => Ok(()),
        false => signals::on_first(clean_up).context("could not handle signals"),
    }
}

fn clean_up(signal: Signal) {
    let folders = lock(&FOLDERS);
    descendants::end_all();
    let _no_more_writing = backup::restore();
    for folder in folders.iter() {
        let _ = std::fs::remove_dir_all(folder);
    }
    LAST_WORDS.get().into_iter().for_each(|say| say());
    signal.die();
}

/// Never returns once a signal has come. A child that died of it must not be taken for a crash.
pub fn stop_if_signalled() {
    while Signal::received().is_some() {
        thread::park();
    }
}

/// [`Command`]'s ways to run, of which none starts a process or returns after a signal.
pub trait Interruptible {
    /// Wait for it with [`wait`].
    fn start(&mut self) -> io::Result<Child>;

    fn run(&mut self) -> io::Result<ExitStatus> {
        wait(self.start()?)
    }

    /// Standard error is captured only if the command pipes it.
    fn capture(&mut self) -> io::Result<Output>;

    /// Standard output, without its last line break. A failure is an error in the program's own words.
    fn read_output(&mut self) -> Result<String>;
}

impl Interruptible for Command {
    fn start(&mut self) -> io::Result<Child> {
        stop_if_signalled();
        let _no_cleaning_up = lock(&FOLDERS);
        self.spawn()
    }

    fn capture(&mut self) -> io::Result<Output> {
        let output = self.stdout(Stdio::piped()).start()?.wait_with_output();
        stop_if_signalled();
        output
    }

    fn read_output(&mut self) -> Result<String> {
        let program = self.get_program().display().to_string();
        let output = self.stdin(Stdio::null()).stderr(Stdio::piped()).capture();
        let Output { status, stdout, stderr } =
            output.with_context(|| format!("could not run {program}"))?;
        match String::from_utf8_lossy(&stderr).trim() {
            _ if status.success() => {}
            "" => bail!("{program} failed ({status})"),
            said => bail!("{}", said.trim_start_matches("error: ").trim_start_matches("fatal: ")),
        }
        Ok(String::from_utf8_lossy(&stdout).trim_end_matches(['\r', '\n']).to_owned())
    }
}

pub fn wait(mut child: Child) -> io::Result<ExitStatus> {
    let status = child.wait();
    stop_if_signalled();
    status
}
