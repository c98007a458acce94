//! How well a changed snapshot is told, and how well two merge.

pub mod hidden;
pub mod merges;
pub mod told;

use anyhow::{Context, Result};
use serde_json::Value;
use std::path::PathBuf;
use std::process::{Command, Stdio};

/// A run that an edit has made slower than this is stopped.
const MOST_SECONDS: &str = "120";

/// A package to edit, and the tool that tests it.
#[derive(clap::Args)]
pub struct Project {
    /// A copy of a crate with adequacy tests, whose snapshots are committed to git. Its source is edited in place
    package: PathBuf,
    /// A build of cargo-pac
    #[arg(long, default_value = "target/release/cargo-pac")]
    cargo_pac: PathBuf,
}

impl Project {
    /// Under `cargo pac` with these arguments, the first result that fails, or else the first. It is null if the run gave none.
    fn result(&self, arguments: &[&str]) -> Result<Value> {
        let mut pac = Command::new("timeout");
        pac.arg(MOST_SECONDS).arg(self.cargo_pac.canonicalize().context("build cargo-pac first")?);
        pac.args(["pac", "--format=json"]).args(arguments).current_dir(&self.package);
        let output = pac.stderr(Stdio::null()).output()?;
        // A saved fault would catch the next edit for free.
        for git in [["checkout", "--quiet", "--", "pac"], ["clean", "--quiet", "--force", "pac"]] {
            Command::new("git").args(git).current_dir(&self.package).status()?;
        }
        let results =
            serde_json::from_slice::<Value>(&output.stdout).unwrap_or_default()["results"].take();
        let failing =
            results.as_array().and_then(|all| all.iter().find(|it| it["passed"] == false));
        Ok(failing.unwrap_or(&results[0]).clone())
    }
}

/// The changes of a result that is `changed`.
fn changes(result: &Value) -> &[Value] {
    result["differences"].as_array().filter(|_| result["verdict"] == "changed").map_or(&[], |it| it)
}
