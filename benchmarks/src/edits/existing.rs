//! Does `--existing-tests` rank subsets of a crate's tests as the edits that they catch do, and do
//! its suggestions catch what the tests miss?

use super::edit::Edit;
use super::tests::{self, Binary};
use super::{Catches, lines};
use crate::ranks::spearman;
use anyhow::{Context, Result};
use pac_engine::random::Random;
use pac_runtime::__protocol::MARK;
use serde_json::Value;
use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

/// Of any size, and as many again that hold a quarter of the tests.
const SUBSETS: usize = 40;
const SUGGESTIONS: usize = 10;
const LIMIT: Duration = Duration::from_secs(10);

#[derive(clap::Args)]
pub struct Args {
    /// A copy of a crate, with adequacy tests. Its source is edited in place
    package: PathBuf,
    /// What the `edits` benchmark left for it
    results: PathBuf,
    /// A release build of cargo-pac
    #[arg(long, default_value = "target/release/cargo-pac")]
    cargo_pac: PathBuf,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

pub fn run(args: &Args) -> Result<()> {
    let (package, catches) = (args.package.canonicalize()?, Catches::read(&args.results)?);
    let (lines, mut random) = (lines::by_test(&package)?, Random::new(args.seed));
    let mut tests: Vec<&String> = lines.keys().collect();
    let subset = |nth| {
        let size =
            if nth < SUBSETS { random.between(1, tests.len()) } else { tests.len().div_ceil(4) };
        random.shuffle(&mut tests);
        BTreeSet::from_iter(tests[..size].iter().copied())
    };
    let subsets: Vec<_> = (0..2 * SUBSETS).map(subset).collect();
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, serde_json::to_vec(&subsets)?)?;
    let mut pac = Command::new(args.cargo_pac.canonicalize()?);
    pac.args(["pac", "suggest", "--existing-tests", "--format=json"]).current_dir(&package);
    let output = pac.env("__PAC_SUBSETS", file.path()).stderr(Stdio::null()).output()?;
    let report: Value = serde_json::from_slice(&output.stdout)?;
    let results = report["results"].as_array().context("there are no results")?;

    // A crate with several drivers has the sum of their scores.
    let mut scores = vec![0.0; subsets.len()];
    for result in results {
        let [name, bcr, used, calls] = ["/name", "/suite/bcr", "/suite/calls_used", "/suite/calls"]
            .map(|path| result.pointer(path).unwrap_or(&Value::Null));
        println!("{name}: BCR {bcr}, from {used} of {calls} calls");
        let notes = result["notes"].as_array().into_iter().flatten();
        for own in notes.filter_map(|note| note.as_str()?.strip_prefix("subsets: ")) {
            let own: Vec<Option<f64>> = serde_json::from_str(own)?;
            scores.iter_mut().zip(own).for_each(|(sum, own)| *sum += own.unwrap_or(0.0));
        }
    }
    let caught = |subset: &BTreeSet<&String>| {
        let is_caught = |failed: &&BTreeMap<String, Vec<String>>| {
            failed.iter().any(|(target, tests)| {
                tests.iter().any(|it| subset.contains(&Binary::label(target, it)))
            })
        };
        catches.viable.values().filter(is_caught).count() as f64
    };
    let covered = |subset: &BTreeSet<&String>| {
        BTreeSet::from_iter(subset.iter().flat_map(|it| &lines[*it])).len() as f64
    };
    let caught: Vec<f64> = subsets.iter().map(caught).collect();
    let sizes = subsets.iter().map(|subset| subset.len() as f64).collect();
    for (name, values) in
        [("score", scores), ("lines", subsets.iter().map(covered).collect()), ("tests", sizes)]
    {
        let [any, equal] =
            [0..SUBSETS, SUBSETS..2 * SUBSETS].map(|it| spearman(&values[it.clone()], &caught[it]));
        println!("Spearman of {name}: {any:.2}, and {equal:.2} at equal sizes");
    }
    suggestions(&package, results, &catches, args.seed)
}

/// Pastes the first of each driver's in turn, and runs them on the edits that only a driver caught.
fn suggestions(package: &Path, results: &[Value], catches: &Catches, seed: u64) -> Result<()> {
    let turns = (0..SUGGESTIONS).flat_map(|nth| results.iter().map(move |it| (it, nth)));
    let all = turns
        .filter_map(|(it, nth)| Some((it["target"].as_str()?, it["suite"]["rust"][nth].as_str()?)));
    let (mut files, mut counts) = (BTreeMap::<_, String>::new(), [0, 0]);
    for (target, test) in all.take(SUGGESTIONS) {
        *files.entry(target.trim_start_matches("test/")).or_default() += &format!("\n{test}\n");
        counts[usize::from(test.contains("driver!"))] += 1;
    }
    let targets: Vec<String> = files.keys().map(ToString::to_string).collect();
    let mut originals = Vec::new();
    for (target, tests) in files {
        let path = package.join(format!("tests/{target}.rs"));
        let original = fs::read_to_string(&path)?;
        fs::write(&path, original.clone() + &tests)?;
        originals.push((path, original));
    }
    let failures = || {
        let mut failed = 0;
        for binary in tests::build(package, &targets, &[])?.context("they don't compile")? {
            for test in binary.tests()?.iter().filter(|test| !test.ends_with(MARK)) {
                failed += usize::from(binary.run(package, test, LIMIT, &[])?.is_none());
            }
        }
        anyhow::Ok(failed)
    };
    println!(
        "{} suggestions are plain and {} are replays; {} fail",
        counts[0],
        counts[1],
        failures()?
    );
    let mut edits = Edit::all(package, seed)?;
    edits.retain(|it| catches.is_caught(&it.name, true) && !catches.is_caught(&it.name, false));
    let mut caught = 0;
    for edit in &edits {
        match edit.applied(package, failures)? {
            0 => println!("not caught: {}", edit.name),
            _ => caught += 1,
        }
    }
    println!("they catch {caught} of the {} edits that only a driver caught", edits.len());
    Ok(originals.into_iter().try_for_each(|(path, text)| fs::write(path, text))?)
}
