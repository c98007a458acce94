//! What does `cargo pac init` and one short run find in published crates, with no line written?
//!
//! The cases are a JSON file, such as those in `benchmarks/cases`. A case with a `buggy` version is a
//! reported bug. It counts as found if a fault's text has all that it `shows`, and no fault of the `fixed`
//! version has. For any other case, all faults are printed, to be read.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;
use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

/// Which crates to try, and where.
#[derive(Clone, clap::Args)]
pub struct Cases {
    pub file: PathBuf,
    /// Where the scratch crates are made. A driver that is there already is kept
    pub folder: PathBuf,
    /// Only the crates with these names
    pub only: Vec<String>,
    /// A build of cargo-pac
    #[arg(long, default_value = "target/release/cargo-pac")]
    pub cargo_pac: PathBuf,
}

impl Cases {
    pub fn read(&self) -> Result<Vec<Case>> {
        let mut cases: Vec<Case> = serde_json::from_slice(&fs::read(&self.file)?)
            .with_context(|| format!("could not read {}", self.file.display()))?;
        cases.retain(|it| self.only.is_empty() || self.only.contains(&it.name));
        Ok(cases)
    }

    /// The same crates for another build of cargo-pac, in a folder of their own.
    pub fn released(&self, cargo_pac: &Path) -> Self {
        let (folder, cargo_pac) = (self.folder.join("released"), cargo_pac.to_owned());
        Self { folder, cargo_pac, ..self.clone() }
    }
}

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    cases: Cases,
    #[arg(long, default_value_t = 1)]
    seeds: u64,
    /// For each run, after its build
    #[arg(long, default_value_t = 10)]
    seconds: u32,
    /// Only write the drivers, so that they can be read before they are run
    #[arg(long)]
    write_only: bool,
}

#[derive(Deserialize)]
pub struct Case {
    #[serde(rename = "crate")]
    pub name: String,
    pub type_path: String,
    buggy: Option<String>,
    pub fixed: String,
    #[serde(default)]
    features: Vec<String>,
    default_features: Option<bool>,
    /// The parts of the text of the fault that is the reported bug.
    shows: Option<Shows>,
}

#[derive(Deserialize)]
struct Shows(Vec<String>);

impl Shows {
    fn fits(&self, fault: &str) -> bool {
        self.0.iter().all(|it| fault.contains(it))
    }
}

/// A package with one dependency, and the driver that `init` wrote for it.
pub struct Scratch<'a> {
    args: &'a Cases,
    pub folder: PathBuf,
}

impl<'a> Scratch<'a> {
    pub fn new(args: &'a Cases, case: &Case, version: &str) -> Result<Self> {
        let name = format!("try-{}-{}", case.name, version.replace(['.', '+'], "-"));
        let kind = case.type_path.rsplit(':').next().unwrap_or_default();
        let scratch = Self {
            args,
            folder: args.folder.join(format!("{name}-{kind}{}", case.features.concat())),
        };
        if scratch.folder.join("tests").exists() {
            return Ok(scratch);
        }
        let manifest = format!(
            "[workspace]\n[package]\nname = \"{name}\"\nedition = \"2024\"\n[profile.dev]\ndebug = false\nincremental = false\n\
             [dependencies]\n{} = {{ version = \"={version}\", features = {:?}, default-features = {} }}\n",
            case.name,
            case.features,
            case.default_features.unwrap_or(true)
        );
        fs::create_dir_all(scratch.folder.join("src"))?;
        fs::write(scratch.folder.join("Cargo.toml"), manifest)?;
        fs::write(scratch.folder.join("src/lib.rs"), "")?;
        let output = scratch.pac()?.args(["init", &case.type_path]).output()?;
        let said = String::from_utf8_lossy(&output.stderr);
        ensure!(
            output.status.success(),
            "{}",
            said.lines().find(|it| it.starts_with("error")).unwrap_or("init failed")
        );
        Ok(scratch)
    }

    pub fn pac(&self) -> Result<Command> {
        let mut command =
            Command::new(self.args.cargo_pac.canonicalize().context("build cargo-pac first")?);
        command.arg("pac").current_dir(&self.folder).env_remove("CI");
        command.env("CARGO_TARGET_DIR", self.target_folder()?);
        Ok(command)
    }

    pub fn target_folder(&self) -> Result<PathBuf> {
        Ok(std::path::absolute(self.args.folder.join("target"))?)
    }

    pub fn driver(&self) -> Result<PathBuf> {
        Ok(self.folder.join("tests").read_dir()?.next().context("no driver")??.path())
    }

    /// A run that knows nothing of the earlier ones, with its build done.
    pub fn first_run(&self, arguments: &[&str]) -> Result<Command> {
        _ = fs::remove_dir_all(self.folder.join("pac"));
        let built = self.pac()?.args(arguments).arg("--list").output()?;
        ensure!(built.status.success(), "the driver does not build");
        let mut command = self.pac()?;
        command.args(arguments);
        Ok(command)
    }

    /// The seconds that a first run takes after its build.
    pub fn time(&self, arguments: &[&str]) -> Result<f64> {
        let (mut command, started) = (self.first_run(arguments)?, Instant::now());
        command.output()?;
        Ok(started.elapsed().as_secs_f64())
    }

    fn run(&self, seed: u64, seconds: u32) -> Result<Command> {
        let mut command = self.first_run(&[])?;
        command.args([
            format!("--seed={seed}"),
            format!("--time={seconds}s"),
            "--format=json".to_owned(),
        ]);
        Ok(command)
    }

    /// The text of each fault.
    fn faults(&self, seconds: u32) -> Result<Vec<String>> {
        faults_in(&self.run(0, seconds)?.output()?.stdout)
    }

    /// The seconds until a fault with `shows` in it is told. The run is stopped there.
    fn time_to(&self, shows: &Shows, seed: u64, seconds: u32) -> Result<Option<f64>> {
        let result = self.folder.join("result.json");
        let mut child = self
            .run(seed, seconds)?
            .stdout(fs::File::create(&result)?)
            .stderr(Stdio::piped())
            .spawn()?;
        let (started, told) =
            (Instant::now(), BufReader::new(child.stderr.take().context("no output")?));
        let is_told = told.lines().map_while(Result::ok).any(|line| shows.fits(&line));
        let seconds = started.elapsed().as_secs_f64();
        if is_told {
            // At this signal, `cargo pac` ends its test too.
            Command::new("kill").arg(child.id().to_string()).status()?;
        }
        child.wait()?;
        Ok((is_told || faults_in(&fs::read(result)?)?.iter().any(|it| shows.fits(it)))
            .then_some(seconds))
    }
}

/// A test that could not be run counts as a fault.
fn faults_in(json: &[u8]) -> Result<Vec<String>> {
    let summary: Value = serde_json::from_slice(json).context("the run gave no result")?;
    let result = &summary["results"][0];
    let error = Some(result)
        .filter(|it| it["reason"].as_str().is_some_and(|it| it.contains("could not be run")));
    let faults = result["faults"].as_array().into_iter().flatten().chain(error);
    Ok(faults.filter_map(|it| Some(it["reason"].as_str()?.to_owned())).collect())
}

/// Prints what the case gave, and says whether it went as hoped.
fn try_case(args: &Args, case: &Case) -> Result<bool> {
    let buggy = case.buggy.as_ref().map(|it| Scratch::new(&args.cases, case, it)).transpose()?;
    let fixed = Scratch::new(&args.cases, case, &case.fixed);
    if args.write_only {
        return fixed.map(|_| true);
    }
    let (Some(buggy), Some(shows)) = (&buggy, &case.shows) else {
        let faults = buggy.map_or(fixed, Ok)?.faults(args.seconds)?;
        faults.iter().for_each(|fault| println!("    {fault}"));
        return Ok(faults.is_empty());
    };
    let times = (0..args.seeds)
        .map(|seed| buggy.time_to(shows, seed, args.seconds))
        .collect::<Result<Vec<_>>>()?;
    let times = Vec::from_iter(times.into_iter().flatten().filter(|&it| it <= args.seconds.into()));
    let slowest = times.iter().copied().fold(0.0, f64::max);
    println!("    on {} of {} seeds, in at most {slowest:.1} s", times.len(), args.seeds);
    let lingering = if times.is_empty() {
        None
    } else {
        fixed?.faults(args.seconds)?.into_iter().find(|it| shows.fits(it))
    };
    lingering.iter().for_each(|fault| println!("    but the fixed version has it too: {fault}"));
    Ok(lingering.is_none() && 10 * times.len() as u64 >= 9 * args.seeds)
}

pub fn run(args: &Args) -> Result<()> {
    let cases = args.cases.read()?;
    let mut hoped = 0;
    for case in &cases {
        println!("{} {}", case.type_path, case.buggy.as_ref().unwrap_or(&case.fixed));
        match try_case(args, case) {
            Ok(is_as_hoped) => hoped += usize::from(is_as_hoped),
            Err(error) => println!("    {error:#}"),
        }
    }
    println!("\n{hoped} of {} were found; or, where no bug was sought, had no fault", cases.len());
    Ok(())
}
