//! The signals that ask a process to end.

use signal_hook::consts::{SIGINT, SIGTERM};
use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock};
use std::time::Duration;
use std::{io, process, thread};

/// Windows has no way to wait for a signal, so all platforms poll.
const POLL: Duration = Duration::from_millis(20);

/// The latest signal's number, or 0. The handler itself sets it, so no thread has to be quick.
static RECEIVED: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// A signal that asks this process to end.
#[derive(Clone, Copy)]
pub struct Signal(c_int);

impl Signal {
    const ALL: &[Self] = &[
        Self(SIGINT),
        Self(SIGTERM),
        #[cfg(unix)]
        Self(signal_hook::consts::SIGHUP),
        #[cfg(unix)]
        Self(signal_hook::consts::SIGQUIT),
        #[cfg(windows)]
        Self(signal_hook::consts::SIGBREAK),
    ];

    pub fn received() -> Option<Self> {
        let number = RECEIVED.load(Ordering::SeqCst);
        (number != 0).then_some(Self(number as c_int))
    }

    /// Whether the signal is ignored, as under `nohup`. A handler would undo that. Asking the system
    /// takes `unsafe`, so a shell is asked: it inherits what is ignored, and then can't trap it. The
    /// trap also spares a core dump.
    fn is_ignored(self) -> bool {
        let mut shell = process::Command::new("/bin/sh");
        shell.args(["-c", &format!("trap 'exit 1' {0}; kill -{0} $$; exit 0", self.0)]).env_clear();
        cfg!(unix) && shell.output().is_ok_and(|output| output.status.success())
    }

    /// Ends this process by the signal itself, since only that makes a shell stop its script too.
    pub fn die(self) -> ! {
        // A container's first process is immune, and Windows would give 3, which means no test ran.
        if cfg!(unix) && process::id() != 1 {
            let _ = signal_hook::low_level::emulate_default_handler(self.0);
        }
        process::exit(128 + self.0)
    }
}

/// Calls `react` on a thread of its own when the first signal comes.
pub fn on_first(react: fn(Signal)) -> io::Result<()> {
    thread::Builder::new().name("pac-signals".to_owned()).spawn(move || {
        loop {
            match Signal::received() {
                Some(signal) => return react(signal),
                None => thread::sleep(POLL),
            }
        }
    })?;
    for &Signal(number) in Signal::ALL.iter().filter(|signal| !signal.is_ignored()) {
        signal_hook::flag::register_usize(number, Arc::clone(&RECEIVED), number as usize)?;
    }
    Ok(())
}
