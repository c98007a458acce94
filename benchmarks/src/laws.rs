//! What do the laws that `init` writes add to the time of a first run?

use crate::first_try::{Case, Cases, Scratch};
use anyhow::{Context, Result};
use std::fs;

/// The driver without its `laws` option, which `init` writes on lines of their own.
fn without_laws(driver: &str) -> Option<String> {
    let (before, rest) = driver.split_once("    laws = [\n")?;
    Some([before, rest.split_once("\n    ],\n")?.1].concat())
}

fn compare(cases: &Cases, case: &Case) -> Result<String> {
    let scratch = Scratch::new(cases, case, &case.fixed)?;
    let file = scratch.driver()?;
    let driver = fs::read_to_string(&file)?;
    let with = scratch.time(&[])?;
    fs::write(&file, without_laws(&driver).context("the driver has no laws")?)?;
    let without = scratch.time(&[]);
    fs::write(&file, driver)?;
    let without = without?;
    Ok(format!("{with:.1} s beside {without:.1} s, or {:.2} times as long", with / without))
}

pub fn run(cases: &Cases) -> Result<()> {
    for case in cases.read()? {
        let row = compare(cases, &case).unwrap_or_else(|error| format!("{error:#}"));
        println!("{}: {row}", case.type_path);
    }
    Ok(())
}
