//! What a user waits for: a cold build with `pac-runtime`, beside one with proptest-state-machine; and
//! all that lies between `cargo pac init` and the first verdict.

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
    /// A build of an earlier cargo-pac, whose time to the first verdict is measured too
    #[arg(long)]
    released: Option<PathBuf>,
}

/// The seconds that `command` takes in a new crate, once its dependencies are downloaded.
fn cold(name: &str, dependency: &str, library: &str, command: &[&OsStr]) -> Result<f64> {
    let folder = tempfile::tempdir()?;
    let root = folder.path();
    fs::create_dir(root.join("src"))?;
    fs::write(root.join("src/lib.rs"), library)?;
    let package = "[package]\nname = \"user\"\nedition = \"2024\"\n";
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

fn first_verdict(name: &str, cargo_pac: &Path) -> Result<f64> {
    let script = r#""$0" pac init thunderdome::Arena && "$0" pac"#;
    let cargo_pac = cargo_pac.canonicalize()?;
    let command = [OsStr::new("sh"), OsStr::new("-c"), OsStr::new(script), cargo_pac.as_os_str()];
    cold(name, "[dependencies]\nthunderdome = \"=0.6.1\"", "", &command)
}

pub fn run(args: &Args) -> Result<()> {
    let runtime = Path::new(env!("CARGO_MANIFEST_DIR")).join("../pac-runtime");
    // As `init` writes it.
    let ours = format!(
        "[dev-dependencies]\npac-runtime = {{ path = {}, default-features = false }}",
        serde_json::to_string(&runtime)?
    );
    let theirs = "[dev-dependencies]\nproptest-state-machine = \"*\"";
    let build = ["cargo", "test", "--no-run"].map(OsStr::new);
    let peer = cold("proptest-state-machine", theirs, "", &build)?;
    println!("{:.2} times the peer's", cold("pac-runtime", &ours, DRIVER, &build)? / peer);
    let first = first_verdict("`init` and a first run", &args.cargo_pac)?;
    if let Some(released) = &args.released {
        println!("{:.2} times the release's", first / first_verdict("the release", released)?);
    }
    Ok(())
}
