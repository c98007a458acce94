//! Builds a package's test binaries, and runs their tests one to a process.

use anyhow::Result;
use serde_json::Value;
use std::fs;
use std::hash::{DefaultHasher, Hasher};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

/// An edit may allocate without end.
const MOST_MEMORY: &str = "--as=6000000000";

pub struct Binary {
    /// The target's name.
    pub name: String,
    pub path: PathBuf,
    pub digest: u64,
}

/// Those of the named integration tests, or all. `None` if the package does not compile.
pub fn build(
    package: &Path,
    only: &[String],
    variables: &[(&str, String)],
) -> Result<Option<Vec<Binary>>> {
    let mut cargo = Command::new("cargo");
    cargo.args(["test", "--no-run", "--message-format=json"]).current_dir(package);
    cargo.envs(variables.iter().cloned());
    cargo.args(only.iter().map(|name| format!("--test={name}")));
    let output = cargo.args(only.is_empty().then_some("--tests")).output()?;
    if !output.status.success() {
        return Ok(None);
    }
    let mut binaries = Vec::new();
    for message in serde_json::Deserializer::from_slice(&output.stdout).into_iter::<Value>() {
        let message = message?;
        let (path, target) = (message["executable"].as_str(), &message["target"]);
        let Some((path, name)) = path.zip(target["name"].as_str()) else { continue };
        let name = if target["kind"][0] == "test" { name } else { "lib" }.to_owned();
        let mut hasher = DefaultHasher::new();
        hasher.write(&fs::read(path)?);
        binaries.push(Binary { name, path: path.into(), digest: hasher.finish() });
    }
    Ok(Some(binaries))
}

impl Binary {
    pub fn tests(&self) -> Result<Vec<String>> {
        let listing = Command::new(&self.path).args(["--list", "--format=terse"]).output()?;
        let name = |line: &str| line.strip_suffix(": test").map(str::to_owned);
        Ok(String::from_utf8(listing.stdout)?.lines().filter_map(name).collect())
    }

    /// As `cargo pac` names a recorded test.
    pub fn label(target: &str, test: &str) -> String {
        if target == "lib" { test.to_owned() } else { format!("{test} (test/{target})") }
    }

    /// How long the test took, if it passed within `limit`.
    pub fn run(
        &self,
        package: &Path,
        test: &str,
        limit: Duration,
        variables: &[(&str, String)],
    ) -> Result<Option<Duration>> {
        let mut command = Command::new("timeout");
        command.args(["--signal=KILL", &limit.as_secs_f64().to_string(), "prlimit", MOST_MEMORY]);
        command.arg(&self.path).args(["--exact", test]).current_dir(package);
        command.env("CARGO_MANIFEST_DIR", package).envs(variables.iter().cloned());
        // What one edit made a property test save must not help it to catch the next.
        command.env("PROPTEST_DISABLE_FAILURE_PERSISTENCE", "1").env("PROPTEST_RNG_SEED", "1");
        command.env("PROPTEST_MAX_SHRINK_ITERS", "0").env("RUST_BACKTRACE", "0");
        let started = Instant::now();
        let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status()?;
        Ok(status.success().then(|| started.elapsed()))
    }
}
