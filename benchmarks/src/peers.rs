//! `cargo pac infer` and FlexFringe, side by side on files in Abbadingo's format.

use crate::cost::{Cost, Ours, measure};
use anyhow::{Context, Result};
use serde_json::Value;
use std::collections::{HashMap, HashSet};
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf, absolute};

#[derive(clap::Args)]
pub struct Args {
    /// Training files. NAME.test beside NAME.train is its test file
    #[arg(required = true)]
    problems: Vec<PathBuf>,
    #[command(flatten)]
    ours: Ours,
    /// FlexFringe and its options, with absolute paths. It runs once on each problem
    #[arg(last = true)]
    peer: Vec<String>,
}

/// The machine in FlexFringe's JSON output.
struct PeerModel {
    accepting: HashSet<String>,
    edges: HashMap<(String, String), String>,
    states: usize,
}

impl PeerModel {
    const START: &str = "-1";

    fn read(path: &Path) -> Result<Self> {
        let json: Value = serde_json::from_slice(&fs::read(path)?)?;
        let list = |name: &str| json[name].as_array().context("the peer's model lacks a list");
        let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        // Counts are keyed by a label's place in `types`, not by the label.
        let positive = list("types")?.iter().position(|label| label == "1");
        let positive = positive.context("the peer saw no accepted sequence")?.to_string();
        let accepts = |node: &&Value| node["data"]["final_counts"][&positive].as_u64() > Some(0);
        let edge = |e: &Value| ((text(&e["source"]), text(&e["name"])), text(&e["target"]));
        Ok(Self {
            accepting: list("nodes")?.iter().filter(accepts).map(|n| text(&n["id"])).collect(),
            edges: list("edges")?.iter().map(edge).collect(),
            states: list("nodes")?.len(),
        })
    }

    fn accepts<'a>(&self, mut word: impl Iterator<Item = &'a str>) -> bool {
        let step = |state, symbol: &str| self.edges.get(&(state, symbol.to_owned())).cloned();
        word.try_fold(Self::START.to_owned(), step).is_some_and(|end| self.accepting.contains(&end))
    }

    fn bcr(&self, test: &Path) -> Result<f64> {
        let (mut right, mut all) = ([0.0; 2], [0.0; 2]);
        for line in fs::read_to_string(test)?.lines().skip(1) {
            let mut words = line.split_whitespace();
            let Some(accepted) = words.next().map(|label| label == "1") else { continue };
            all[usize::from(accepted)] += 1.0;
            right[usize::from(accepted)] += f64::from(self.accepts(words.skip(1)) == accepted);
        }
        Ok((right[0] / all[0] + right[1] / all[1]) / 2.0)
    }
}

fn cells(cost: Cost, states: impl std::fmt::Display, bcr: Option<f64>) -> String {
    let bcr = bcr.map_or("-".to_owned(), |bcr| format!("{bcr:.3}"));
    format!("{:.3} s, {:.1} MiB, {states} states, BCR {bcr}", cost.seconds, cost.mebibytes)
}

pub fn run(args: &Args) -> Result<()> {
    for problem in &args.problems {
        let train = absolute(problem)?;
        let test = Some(train.with_extension("test")).filter(|test| test.exists());
        // The peer's run only learns, so ours is measured without the test file too.
        let (ours, report) = args.ours.infer(&[train.as_os_str()])?;
        let score = |test: &PathBuf| {
            let (_, report) =
                args.ours.infer(&[train.as_ref(), "--test".as_ref(), test.as_ref()])?;
            report["bcr"].as_f64().context("the report has no BCR")
        };
        let bcr = test.as_ref().map(score).transpose()?;
        println!("{}\n  cargo-pac  {}", problem.display(), cells(ours, &report["states"], bcr));
        if args.peer.is_empty() {
            continue;
        }
        let folder = tempfile::tempdir()?;
        let mut command: Vec<_> = args.peer.iter().map(OsStr::new).collect();
        command.extend(["--outputfile".as_ref(), "model".as_ref(), train.as_os_str()]);
        let (peer, _) = measure(&command, folder.path())?;
        let model = PeerModel::read(&folder.path().join("model.final.json"))?;
        let bcr = test.map(|test| model.bcr(&test)).transpose()?;
        println!("  peer       {}", cells(peer, model.states, bcr));
        let (time, memory) = (peer.seconds / ours.seconds, peer.mebibytes / ours.mebibytes);
        println!("  the peer takes {time:.0} times the time and {memory:.1} times the memory");
    }
    Ok(())
}
