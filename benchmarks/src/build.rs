//! What a user waits for: a cold build with `pac-runtime`, beside one with proptest-state-machine.

use crate::cost::measure;
use anyhow::Result;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

const DRIVER: &str = "#[cfg(test)] #[pac_runtime::pac_adequate]
    fn flag(flag: &mut bool, to: bool) -> bool { std::mem::replace(flag, to) }";

#[derive(clap::Args)]
pub struct Args {
    /// A build of cargo-pac
    #[arg(long, default_value = "target/release/cargo-pac")]
    cargo_pac: PathBuf,
}

/// The seconds that `command` takes in a new crate, once its dependencies are downloaded.
fn cold(name: &str, dependency: &str, library: &str, command: &[&OsStr]) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let root = folder.path();
    fs::create_dir(root.join("src"))?;
    fs::write(root.join("src/lib.rs"), library)?;
    let package = "[package]\nname = \"user\"\nedition = \"2024\"\n[dev-dependencies]\n";
    fs::write(root.join("Cargo.toml"), format!("{package}{dependency}\n"))?;
    measure(&["cargo", "fetch"].map(OsStr::new), root)?;
    // A crate from a registry is never built incrementally, as one from a path is.
    let plain = ["env", "CARGO_INCREMENTAL=0", "CARGO_TARGET_DIR=target"].map(OsStr::new);
    let started = Instant::now();
    let (cost, _) = measure(&[&plain, command].concat(), root)?;
    let seconds = started.elapsed().as_secs_f64();
    println!("{name}: {seconds:.1} s, and {:.1} s of CPU", cost.seconds);
    Ok(seconds)
}

pub fn run(args: &Args) -> Result<()> {
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).join("../pac-runtime");
    let ours = format!("pac-runtime = {{ path = {} }}", serde_json::to_string(&runtime)?);
    let build = ["cargo", "test", "--no-run"].map(OsStr::new);
    let pac = args.cargo_pac.canonicalize()?;
    let peer = cold("proptest-state-machine", "proptest-state-machine = \"*\"", "", &build)?;
    let debug = cold("pac-runtime", &ours, DRIVER, &build)?;
    let first =
        cold("the first `cargo pac`", &ours, DRIVER, &[pac.as_os_str(), OsStr::new("pac")])?;
    println!(
        "{:.2} times the peer's, and `cargo pac` {:.2} times that",
        debug / peer,
        first / debug
    );
    Ok(())
}
