//! Does a harmless change hide a bug that comes in the same commit?

use super::{Project, changes};
use anyhow::{Context, Result};
use serde_json::Value;
use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    project: Project,
    /// Each file is a JSON object of edits by name. An edit is a list of pairs: a text in the source, and what replaces it
    bugs: PathBuf,
    harmless: PathBuf,
}

type Replacement = (String, String);

fn read(path: &Path) -> Result<BTreeMap<String, Vec<Replacement>>> {
    serde_json::from_slice(&fs::read(path)?)
        .with_context(|| format!("could not read {}", path.display()))
}

fn result_with(project: &Project, edits: &[Replacement]) -> Result<Value> {
    let files = walkdir::WalkDir::new(project.package.join("src")).into_iter().flatten();
    let originals = Vec::from_iter(
        files.filter_map(|it| Some((fs::read_to_string(it.path()).ok()?, it.into_path()))),
    );
    let mut edited = originals.clone();
    for (from, to) in edits {
        let (text, _) = edited
            .iter_mut()
            .find(|it| it.0.contains(from))
            .with_context(|| format!("no file has `{from}`"))?;
        *text = text.replacen(from, to, 1);
    }
    let write = |files: &[(String, PathBuf)]| {
        files.iter().try_for_each(|(text, path)| fs::write(path, text))
    };
    write(&edited)?;
    let result = project.result(&[]);
    write(&originals)?;
    result
}

/// What a result tells with its old value: the id of each change, and each warning.
fn told(result: &Value) -> Vec<&Value> {
    let ids = changes(result).iter().map(|it| &it["id"]).filter(|it| !it.is_null());
    ids.chain(result["warnings"].as_array().into_iter().flatten()).collect()
}

pub fn run(Args { project, bugs, harmless }: &Args) -> Result<()> {
    let (bugs, mut counts) = (read(bugs)?, [0, 0]);
    println!(
        "| harmless change | bug | both are told | changes | the bug's first |\n|---|---|---|---|---|"
    );
    for (name, harmless) in read(harmless)? {
        let alone = result_with(project, &harmless)?;
        for (bug, edits) in &bugs {
            let both = result_with(project, &[&edits[..], &harmless].concat())?;
            let is_news = |it: &&Value| !it["id"].is_null() && !told(&alone).contains(&&it["id"]);
            let first = changes(&both).iter().find(is_news);
            let is_told = first.is_some()
                && !told(&alone).is_empty()
                && told(&alone).iter().all(|it| told(&both).contains(it));
            let first = first.map_or(both["verdict"].to_string(), |it| {
                let steps = it["actions"].as_array().map_or(0, Vec::len);
                format!(
                    "{steps} steps: {} was {}, now {}",
                    it["field"], it["expected"], it["observed"]
                )
            });
            println!("| {name} | {bug} | {is_told} | {} | {first:.150} |", changes(&both).len());
            counts = [counts[0] + usize::from(is_told), counts[1] + 1];
        }
    }
    println!("\nboth changes are told in {} of {}", counts[0], counts[1]);
    Ok(())
}
