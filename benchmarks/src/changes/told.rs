//! Which of cargo-mutants' edits does `cargo pac` catch, how well does it tell them, and what does `--against` add?

use super::{Project, changes};
use crate::edits::Edit;
use anyhow::{Result, ensure};
use serde_json::Value;
use std::process::{Command, Stdio};

/// A sequence of more steps is hard to read.
const MOST_STEPS: usize = 12;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: Project,
    /// How many edits that compile
    #[arg(long, default_value_t = 50)]
    edits: usize,
    #[arg(long, default_value_t = 0)]
    seed: u64,
}

/// What became of an edit.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    /// A snapshot caught it, with an old value and a short sequence.
    ToldWell,
    ToldPoorly,
    /// It fails the test otherwise, as by a fault.
    Fails,
    /// The run did not end in time, so nothing is known.
    TooSlow,
    OnlyAgainst,
    Missed,
}

/// `None` if the edited package does not compile.
fn fate(project: &Project) -> Result<Option<Fate>> {
    let mut check = Command::new("cargo");
    if !check
        .args(["check", "--quiet"])
        .current_dir(&project.package)
        .stderr(Stdio::null())
        .status()?
        .success()
    {
        return Ok(None);
    }
    let is_told_well = |it: &Value| {
        !it["aspect"].is_null() && it["actions"].as_array().is_some_and(|it| it.len() <= MOST_STEPS)
    };
    let has_passed =
        |result: &Value| result["verdict"] == "adequate" || result["verdict"] == "unscored";
    let result = project.result(&[])?;
    Ok(Some(match changes(&result) {
        [] if result.is_null() => Fate::TooSlow,
        [] if !has_passed(&result) => Fate::Fails,
        [] if changes(&project.result(&["--against=HEAD"])?).is_empty() => Fate::Missed,
        [] => Fate::OnlyAgainst,
        all if all.iter().any(is_told_well) => Fate::ToldWell,
        _ => Fate::ToldPoorly,
    }))
}

pub fn run(Args { project, edits, seed }: &Args) -> Result<()> {
    let is_green = project.result(&[])?["passed"] == true;
    ensure!(is_green, "the tests fail before any edit, so every edit would count as caught");
    let mut fates = Vec::new();
    for edit in Edit::all(&project.package, *seed)? {
        if fates.len() < *edits
            && let Some(fate) = edit.applied(&project.package, || fate(project))?
        {
            println!("{fate:?}: {}", edit.name);
            fates.push(fate);
        }
    }
    let all = [
        Fate::ToldWell,
        Fate::ToldPoorly,
        Fate::Fails,
        Fate::TooSlow,
        Fate::OnlyAgainst,
        Fate::Missed,
    ];
    let [well, poorly, failing, slow, against, missed] =
        all.map(|fate| fates.iter().filter(|&&it| it == fate).count());
    println!(
        "\nOf {} edits, a snapshot catches {}, of which {well} come with an old value and at most {MOST_STEPS} steps. \
         {failing} fail the test otherwise, {slow} make it too slow, {against} are caught only by --against, and {missed} by nothing.",
        fates.len(),
        well + poorly
    );
    Ok(())
}
