//! Ends a program and its descendants, however this process ends.

use std::process::{Child, Command, ExitStatus};
use std::thread;
use std::time::{Duration, Instant};

/// How long a process gets to exit, once it has reason to.
pub const GRACE: Duration = Duration::from_secs(2);

/// A process group, led by a guard that kills the whole group when its own input ends. Only we
/// hold the other end of that pipe, so the kernel closes it even if we get SIGKILL. That takes no
/// signal handler, which a library has no right to install.
pub struct Group(Child);

impl Group {
    /// Makes `command` start in a new group. `None` where there is no `/bin/sh` to guard one.
    #[cfg(unix)]
    pub fn around(command: &mut Command) -> std::io::Result<Option<Self>> {
        use std::os::unix::process::CommandExt;
        use std::process::Stdio;
        const GUARD: &str = "trap '' HUP INT QUIT TERM; read -r line; kill -s KILL 0";
        let mut guard = Command::new("/bin/sh");
        guard.args(["-c", GUARD, "pac-guard"]).env_clear().process_group(0);
        match guard.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn() {
            Ok(guard) => {
                command.process_group(guard.id().cast_signed());
                Ok(Some(Self(guard)))
            }
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => Ok(None),
            Err(error) => Err(error),
        }
    }

    #[cfg(not(unix))]
    pub fn around(_: &mut Command) -> std::io::Result<Option<Self>> {
        Ok(None)
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        drop(self.0.stdin.take());
        await_status(|| self.0.try_wait().ok().flatten());
    }
}

/// Polls for at most [`GRACE`].
pub fn await_status(mut status: impl FnMut() -> Option<ExitStatus>) -> Option<ExitStatus> {
    let began = Instant::now();
    loop {
        match status() {
            None if began.elapsed() < GRACE => thread::sleep(Duration::from_millis(1)),
            status => return status,
        }
    }
}
