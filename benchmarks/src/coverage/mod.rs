//! Which of a type's lines does a generated driver reach, beside the crate's own tests and a fuzzer?
//!
//! The lines are those that `cargo pac` counts as the type's code. For the others, LLVM's own tools say which ran, so
//! set `LLVM_PROFDATA` and `LLVM_COV` to those of the LLVM version that rustc has. The fuzzer is libFuzzer, built with
//! cargo-fuzz's flags and no sanitizer. It calls the same driver, for the CPU time that `cargo pac` took.

use crate::first_try::{self, Case, Scratch};
use anyhow::{Context, Result, ensure};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

const INSTRUMENTED: &str = "-Cinstrument-coverage --cap-lints=allow";
const FOR_FUZZING: &str = "-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=4 \
    -Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
    -Cllvm-args=-sanitizer-coverage-trace-compares -Cdebug-assertions -Copt-level=3";
const TARGET: &str = "x86_64-unknown-linux-gnu";

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    cases: first_try::Cases,
    /// A build of an earlier cargo-pac, whose driver is measured too
    #[arg(long)]
    released: Option<PathBuf>,
    /// Measure only our own driver
    #[arg(long)]
    alone: bool,
}

/// By file and line, whether it ran. A file is named from the folder of its package.
type Lines = BTreeMap<(PathBuf, u32), bool>;

/// The lines of `lcov` that lie under `package`.
fn lines(lcov: &str, package: &Path) -> Lines {
    let (mut lines, mut file) = (Lines::new(), None);
    for line in lcov.lines() {
        if let Some(path) = line.strip_prefix("SF:") {
            file = Path::new(path).strip_prefix(package).ok();
        } else if let Some((file, (number, count))) =
            file.zip(line.strip_prefix("DA:").and_then(|it| it.split_once(',')))
        {
            // After a panic, LLVM may give a negative count as a huge one.
            let has_run = count.parse::<i64>().is_ok_and(|it| it > 0);
            lines.extend(number.parse().ok().map(|number| ((file.to_owned(), number), has_run)));
        }
    }
    lines
}

fn output(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(
        output.status.success(),
        "{}",
        said.lines().find(|it| it.starts_with("error")).unwrap_or("it failed")
    );
    Ok(String::from_utf8(output.stdout)?)
}

/// Builds with `arguments` in `folder`, has `run` start each binary, and gives the lines of `package` that ran.
fn by_llvm(
    cargo: &mut Command,
    folder: &Path,
    package: &Path,
    run: impl Fn(&Path, &Path) -> Result<()>,
) -> Result<Lines> {
    let messages =
        output(cargo.args(["--message-format=json", "--target", TARGET]).current_dir(folder))?;
    let executable = |line| {
        Some(PathBuf::from(
            serde_json::from_str::<serde_json::Value>(line).ok()?["executable"].as_str()?,
        ))
    };
    let (binaries, profiles) =
        (Vec::from_iter(messages.lines().filter_map(executable)), tempfile::tempdir()?);
    binaries.iter().try_for_each(|binary| run(binary, &profiles.path().join("%p.profraw")))?;
    let tool = |name| env::var(name).map(Command::new).with_context(|| format!("set {name}"));
    let merged = folder.join("merged.profdata");
    output(
        tool("LLVM_PROFDATA")?.args(["merge", "-sparse", "-o"]).arg(&merged).arg(profiles.path()),
    )?;
    let objects = binaries.iter().flat_map(|it| ["-object".as_ref(), it.as_os_str()]);
    let lcov = output(
        tool("LLVM_COV")?
            .args(["export", "-format=lcov", "-instr-profile"])
            .arg(&merged)
            .args(objects),
    )?;
    Ok(lines(&lcov, package))
}

fn quietly(command: &mut Command) -> Result<()> {
    Ok(command.stdout(Stdio::null()).stderr(Stdio::null()).status().map(drop)?)
}

/// Measures one case.
struct Comparison<'a> {
    args: &'a Args,
    case: &'a Case,
    scratch: Scratch<'a>,
    /// The crate's source, as cargo has unpacked it.
    package: PathBuf,
}

impl Comparison<'_> {
    fn cargo(&self, arguments: &[&str], rustflags: &str, target_folder: &str) -> Result<Command> {
        let mut cargo = Command::new("cargo");
        cargo.args(arguments).env("RUSTFLAGS", rustflags).env_remove("CI");
        cargo.env(
            "CARGO_TARGET_DIR",
            std::path::absolute(self.args.cases.folder.join(target_folder))?,
        );
        Ok(cargo)
    }

    fn tests_in(&self, folder: &Path, package: &Path) -> Result<Lines> {
        let mut cargo =
            self.cargo(&["test", "--tests", "--no-run"], INSTRUMENTED, "instrumented")?;
        by_llvm(&mut cargo, folder, package, |binary, profile| {
            quietly(Command::new(binary).current_dir(folder).env("LLVM_PROFILE_FILE", profile))
        })
    }

    /// Those that are published with the crate.
    fn own_tests(&self) -> Result<Lines> {
        let copy =
            std::path::absolute(self.args.cases.folder.join(format!("own-{}", self.case.name)))?;
        if !copy.exists() {
            output(Command::new("cp").arg("-r").args([&self.package, &copy]))?;
        }
        self.tests_in(&copy, &copy)
    }

    fn released(&self, cargo_pac: &Path) -> Result<Lines> {
        let cases = self.args.cases.released(cargo_pac);
        let scratch = Scratch::new(&cases, self.case, &self.case.fixed)?;
        _ = fs::remove_dir_all(scratch.folder.join("pac"));
        self.tests_in(&scratch.folder, &self.package)
    }

    fn fuzzer(&self, seconds: f64) -> Result<Lines> {
        let (from, folder) =
            (&self.scratch.folder, self.args.cases.folder.join(format!("fuzz-{}", self.case.name)));
        let driver = fs::read_to_string(self.scratch.driver()?)?;
        let (start, end) =
            driver.find("#[pac_adequate(").zip(driver.find(")]\nfn ")).context("no attribute")?;
        let init = driver[start..end].split_once("init = ").and_then(|it| it.1.split(",\n").next());
        let init = init.map_or("Default::default()", |it| it.split(", view").next().unwrap_or(it));
        let function = driver[end + ")]\nfn ".len()..].split('(').next().unwrap_or_default();
        let source = format!(
            "#![no_main]\n{}{}\nmacro_rules! fresh_system {{ () => {{ {init} }} }}\n\
             macro_rules! step {{ ($system:expr, $op:expr) => {{ {function}($system, $op) }} }}\n{}",
            &driver[..start],
            &driver[end + ")]".len()..],
            include_str!("target.rs.in")
        );
        let engine = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("pac-runtime/engine");
        let manifest =
            fs::read_to_string(from.join("Cargo.toml"))?.replace("[dev-dependencies]", "");
        _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(folder.join("src"))?;
        fs::create_dir_all(folder.join("corpus"))?;
        fs::write(
            folder.join("Cargo.toml"),
            format!("{manifest}libfuzzer-sys = \"0.4\"\npac-engine.path = {engine:?}\n"),
        )?;
        fs::write(folder.join("src/main.rs"), source)?;
        let mut cargo =
            self.cargo(&["build"], &format!("{INSTRUMENTED} {FOR_FUZZING}"), "fuzzing")?;
        by_llvm(&mut cargo, &folder, &self.package, |binary, profile| {
            let fuzzer = |arguments: &[&str], profile: &Path| {
                quietly(
                    Command::new(binary)
                        .arg("corpus")
                        .args(arguments)
                        .current_dir(&folder)
                        .env("LLVM_PROFILE_FILE", profile),
                )
            };
            fuzzer(
                &["-seed=1", &format!("-max_total_time={:.0}", seconds.ceil())],
                Path::new("/dev/null"),
            )?;
            fuzzer(&["-runs=0"], profile)
        })
    }
}

fn compare(args: &Args, case: &Case) -> Result<String> {
    let scratch = Scratch::new(&args.cases, case, &case.fixed)?;
    let seconds = scratch.time(&["--lcov=lcov.info"])?;
    let lcov = fs::read_to_string(scratch.folder.join("lcov.info"))?;
    let file = Path::new(
        lcov.lines().find_map(|it| it.strip_prefix("SF:")).context("nothing was measured")?,
    );
    let package = file
        .ancestors()
        .find(|it| it.join("Cargo.toml").exists())
        .context("no package")?
        .to_owned();
    let ours = lines(&lcov, &package);
    let counted = BTreeSet::from_iter(ours.keys().cloned());
    let reached = |lines: Result<Lines>| match lines {
        Ok(lines) => lines
            .iter()
            .filter(|(line, has_run)| **has_run && counted.contains(line))
            .count()
            .to_string(),
        Err(error) => format!("none ({error:#})"),
    };
    let mut row = format!("{} lines; ours {} in {seconds:.1} s", counted.len(), reached(Ok(ours)));
    if !args.alone {
        row += &format!(", beside {:.1} s unmeasured", scratch.time(&["--no-coverage"])?);
        let comparison = Comparison { args, case, scratch, package };
        row.extend(
            args.released
                .iter()
                .map(|it| format!("; released {}", reached(comparison.released(it)))),
        );
        row += &format!(
            "; own tests {}; fuzzer {}",
            reached(comparison.own_tests()),
            reached(comparison.fuzzer(seconds))
        );
    }
    Ok(row)
}

pub fn run(args: &Args) -> Result<()> {
    for case in args.cases.read()? {
        println!(
            "{}: {}",
            case.type_path,
            compare(args, &case).unwrap_or_else(|error| format!("{error:#}"))
        );
    }
    Ok(())
}
