//! Runs a test in a process of its own under plain `cargo test`.
//!
//! The harness does that to capture a test's output. Any test does it where the C library can't be hooked: nothing there
//! tells the system's threads from those of other tests, so their panics would be missed. On Windows, `process::exit(0)`
//! in a step would also end the whole test binary as a pass.

use super::site::{self, Site};
use super::{TestResult, protocol};
use crate::{message, store};
use pac_world::Scratch;
use std::path::Path;
use std::process::Command;
use std::{env, fs, io};

/// Names the file in which a test that has its own process leaves its result.
pub(super) const RESULT_VARIABLE: &str = "__PAC_RESULT_FILE";
const LIBTEST_OPENING: &str = "running 1 test\n";
const LIBTEST_CLOSING: &str = ".\ntest result: ";

/// How a test ended in another process.
pub(super) struct Ended {
    pub result: TestResult,
    /// What the driver and the system printed.
    pub printed: String,
}

/// The result of `test`. It runs in this process wherever that is safe, and where the binary can't be started again.
pub(super) fn run_where_safe(site: &Site, test: impl FnOnce() -> TestResult) -> TestResult {
    if let Some(file) = env::var_os(RESULT_VARIABLE) {
        crate::panics::own_the_process();
        let json = message::encode(&test()).map_err(|error| error.to_string())?;
        store::write_atomically(Path::new(&file), &json).map_err(|error| error.to_string())?;
        return Ok(String::new());
    }
    if !site.gated || pac_world::has_hooks() {
        return test();
    }
    match run_apart(&site.name) {
        Ok(Ended { result, printed }) => {
            print!("{printed}");
            result
        }
        Err(error) if error.kind() == io::ErrorKind::Unsupported => test(),
        Err(error) => Err(format!("the test could not get a process of its own: {error}")),
    }
}

/// Starts this test binary again, for the test with this `name` alone. The error is `Unsupported` if the system can't
/// start it, as under an emulator.
pub(super) fn run_apart(name: &str) -> io::Result<Ended> {
    let folder = Scratch::new(None)?;
    let file = folder.path().join("result");
    let mut command = Command::new(site::binary());
    command.args(protocol::running_only(name)).arg("--quiet").env(RESULT_VARIABLE, &file);
    let output = command.output().map_err(|it| io::Error::new(io::ErrorKind::Unsupported, it))?;
    let [said, logged] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    let never_ran = || io::Error::other(format!("the test binary did not run the test: {logged}"));
    let said = said.split_once(LIBTEST_OPENING).ok_or_else(never_ran)?.1;
    let said = said.rsplit_once(LIBTEST_CLOSING).map_or(said, |it| it.0);
    let result = fs::read(&file).and_then(message::decode).unwrap_or_else(|_| {
        Err(format!(
            "the test's process ended before it had a result ({}); run `cargo pac` to find the sequence",
            output.status
        ))
    });
    Ok(Ended { result, printed: format!("{said}{logged}") })
}
