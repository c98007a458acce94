//! The lines of a package's library that each ordinary test runs. It takes cargo-llvm-cov, and
//! LLVM's tools in `LLVM_PROFDATA` and `LLVM_COV`.

use super::UNEDITED_LIMIT;
use super::tests::{self, Binary};
use anyhow::{Context, Result, ensure};
use pac_runtime::__protocol::MARK;
use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;
use std::{env, fs};

pub type Lines = BTreeSet<(String, usize)>;

fn output(command: &mut Command) -> Result<String> {
    let output = command.output()?;
    ensure!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}

/// By the test's label, for those that pass.
pub fn by_test(package: &Path) -> Result<BTreeMap<String, Lines>> {
    let tool = |name| env::var(name).map(Command::new).with_context(|| format!("set {name}"));
    let shown = output(Command::new("cargo").args(["llvm-cov", "show-env"]).current_dir(package))?;
    let pairs = shown.lines().filter_map(|line| line.split_once('='));
    let mut variables: Vec<_> =
        pairs.map(|(name, it)| (name, it.trim_matches('\'').to_owned())).collect();
    // Cargo can't tell an instrumented build from a plain one.
    let touch = || fs::File::open(package.join("src/lib.rs"))?.set_modified(SystemTime::now());
    touch()?;
    let (folder, mut all) = (tempfile::tempdir()?, BTreeMap::new());
    let [raw, merged] = ["raw", "merged"].map(|name| folder.path().join(name));
    variables.push(("LLVM_PROFILE_FILE", raw.display().to_string()));
    for binary in tests::build(package, &[], &variables)?.context("it does not compile")? {
        for test in binary.tests()?.iter().filter(|test| !test.ends_with(MARK)) {
            if binary.run(package, test, UNEDITED_LIMIT, &variables)?.is_some() {
                output(
                    tool("LLVM_PROFDATA")?.args(["merge", "-sparse", "-o"]).args([&merged, &raw]),
                )?;
                let mut export = tool("LLVM_COV")?;
                export.args(["export", "-format=lcov", "-skip-functions", "-instr-profile"]);
                let lcov = output(export.args([&merged, &binary.path]))?;
                all.insert(Binary::label(&binary.name, test), hit(&lcov, &package.join("src")));
            }
        }
    }
    Ok(touch().map(|()| all)?)
}

/// Those under `source`, before a file's unit tests.
fn hit(lcov: &str, source: &Path) -> Lines {
    let (mut lines, mut file, mut end) = (Lines::new(), "", 0);
    for line in lcov.lines() {
        if let Some(path) = line.strip_prefix("SF:") {
            let text =
                fs::read_to_string(path).ok().filter(|_| Path::new(path).starts_with(source));
            let is_code = |line: &&str| !line.starts_with("mod test");
            (file, end) = (path, text.unwrap_or_default().lines().take_while(is_code).count());
        } else if let Some((number, count)) =
            line.strip_prefix("DA:").and_then(|it| it.split_once(','))
        {
            let number = number.parse().ok().filter(|&number| number <= end && count != "0");
            lines.extend(number.map(|number| (file.to_owned(), number)));
        }
    }
    lines
}
