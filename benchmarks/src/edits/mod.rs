//! Which of cargo-mutants' edits do a crate's adequacy tests catch, and which its own tests?

mod edit;
pub mod existing;
mod lines;
mod tests;

use anyhow::{Context, Result};
pub use edit::Edit;
use pac_runtime::__protocol::MARK;
use pac_runtime::__tooling::EFFORT_VARIABLE;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;
use tests::Binary;

const UNEDITED_LIMIT: Duration = Duration::from_secs(3_600);
/// A test that takes this many times as long as it did, and a moment more, is taken to hang.
const SLOWDOWN: u32 = 6;
const MOMENT: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Args {
    /// A copy of a crate, with adequacy tests and the files that `cargo pac accept --faults` wrote for them. Its source is edited in place
    package: PathBuf,
    /// Where the result of each edit is kept. Edits that it has are not run again
    results: PathBuf,
    /// How many edits that compile
    #[arg(long, default_value_t = 50)]
    edits: usize,
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// Run only the edits that the adequacy tests missed, with this many times the walks
    #[arg(long)]
    effort: Option<usize>,
    /// Run only these test targets, and replace what they caught
    #[arg(long = "test")]
    targets: Vec<String>,
}

/// By the edit's name, and then by test target, the tests that failed.
#[derive(Default, Serialize, Deserialize)]
pub struct Catches {
    pub viable: BTreeMap<String, BTreeMap<String, Vec<String>>>,
    unviable: Vec<String>,
}

impl Catches {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(serde_json::from_slice(&fs::read(path)?)?)
    }

    /// By an adequacy test, or else by an ordinary one.
    pub fn is_caught(&self, edit: &str, by_driver: bool) -> bool {
        let mut failed = self.viable.get(edit).into_iter().flat_map(|it| it.values().flatten());
        failed.any(|test| test.ends_with(MARK) == by_driver)
    }
}

/// A test binary of the unedited crate, and how long each test that passes takes.
struct Original {
    digest: u64,
    tests: Vec<(String, Duration)>,
}

struct Bench<'a> {
    args: &'a Args,
    package: PathBuf,
    effort: (&'static str, String),
    originals: BTreeMap<String, Original>,
    /// What each file of faults held before any edit.
    faults: Vec<(Vec<u8>, PathBuf)>,
}

impl<'a> Bench<'a> {
    fn new(args: &'a Args) -> Result<Self> {
        let package = args.package.canonicalize()?;
        let effort = (EFFORT_VARIABLE, args.effort.unwrap_or(1).to_string());
        // More effort takes a snapshot with more walks.
        let variables =
            [effort.clone(), ("PAC_ACCEPT", u8::from(args.effort.is_some()).to_string())];
        let mut originals = BTreeMap::new();
        for binary in tests::build(&package, &args.targets, &[])?.context("it does not compile")? {
            let mut tests = Vec::new();
            for test in binary.tests()? {
                match binary.run(&package, &test, UNEDITED_LIMIT, &variables)? {
                    Some(time) => tests.push((test, time)),
                    None => println!("left out, since it fails with no edit: {test}"),
                }
            }
            originals.insert(binary.name, Original { digest: binary.digest, tests });
        }
        let faults = fault_files(&package)
            .map(|path| Ok((fs::read(&path)?, path)))
            .collect::<Result<_>>()?;
        Ok(Self { args, package, effort, originals, faults })
    }

    /// By target, the tests that fail. `None` if the edit does not compile.
    fn attempt(&self, edit: &Edit) -> Result<Option<BTreeMap<String, Vec<String>>>> {
        edit.applied(&self.package, || {
            let binaries = tests::build(&self.package, &self.args.targets, &[])?;
            let failures = |binary: &Binary| Ok((binary.name.clone(), self.failures(binary)?));
            binaries.map(|binaries| binaries.iter().map(failures).collect()).transpose()
        })
    }

    fn failures(&self, binary: &Binary) -> Result<Vec<String>> {
        let (original, mut failed) = (&self.originals[&binary.name], Vec::new());
        let variables = [self.effort.clone(), ("CI", "1".to_owned())];
        for (test, time) in original.tests.iter().filter(|_| binary.digest != original.digest) {
            if binary.run(&self.package, test, *time * SLOWDOWN + MOMENT, &variables)?.is_none() {
                failed.push(test.clone());
            }
        }
        // A saved fault would catch the next edit for free.
        fault_files(&self.package).try_for_each(fs::remove_file)?;
        self.faults.iter().try_for_each(|(text, path)| fs::write(path, text))?;
        Ok(failed)
    }
}

fn fault_files(package: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let files =
        walkdir::WalkDir::new(package.join("pac")).into_iter().flatten().map(|it| it.into_path());
    files.filter(|path| path.extension().is_some_and(|it| it == "faults"))
}

pub fn run(args: &Args) -> Result<()> {
    let bench = Bench::new(args)?;
    let mut catches =
        if args.results.exists() { Catches::read(&args.results)? } else { Catches::default() };
    let (mut sample, mut by_effort) = (Vec::new(), 0);
    for edit in Edit::all(&bench.package, args.seed)? {
        if sample.len() == args.edits {
            break;
        }
        let name = &edit.name;
        if catches.unviable.contains(name) {
            continue;
        }
        if args.effort.is_some() {
            let failed = if catches.is_caught(name, true) { None } else { bench.attempt(&edit)? };
            if failed.is_some_and(|failed| failed.values().any(|tests| !tests.is_empty())) {
                println!("caught only with more effort: {name}");
                by_effort += 1;
            }
        } else if !catches.viable.contains_key(name) || !args.targets.is_empty() {
            match bench.attempt(&edit)? {
                Some(failed) => catches.viable.entry(name.clone()).or_default().extend(failed),
                None => catches.unviable.push(name.clone()),
            }
            fs::write(&args.results, serde_json::to_vec_pretty(&catches)?)?;
        }
        sample.extend(catches.viable.contains_key(name).then_some(edit.name));
    }
    let count = |by_driver| sample.iter().filter(|it| catches.is_caught(it, by_driver)).count();
    for name in sample.iter().filter(|name| !catches.is_caught(name, true)) {
        let others = if catches.is_caught(name, false) { "only by its own" } else { "by none" };
        println!("caught {others}: {name}");
    }
    let (edits, ours, own) = (sample.len(), count(true), count(false));
    println!("of {edits} edits, the adequacy tests catch {ours}, and the crate's own {own}");
    if let Some(effort) = args.effort {
        println!("{effort} times the effort catches {by_effort} more");
    }
    Ok(())
}
