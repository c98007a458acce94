//! `cargo pac replay`: one sequence, step by step.

use crate::cargo::{self, CargoFlags};
use crate::exit::{Exit, NothingRan};
use crate::terminal::{self, BAD};
use crate::workspace::{Selection, Session, Test};
use anyhow::{Result, bail};
use pac_engine::text::printable;
use pac_runtime::__protocol::Replay;

/// The flags of `cargo pac replay`.
#[derive(clap::Args)]
pub struct Args {
    /// The test's name, or enough of it to tell it from the others
    #[arg(value_name = "TEST")]
    name: String,

    /// The actions, by their `Debug` text
    #[arg(value_name = "ACTION")]
    actions: Vec<String>,

    #[command(flatten)]
    cargo: CargoFlags,
}

pub fn run(args: &Args) -> Result<Exit> {
    let selection = Selection {
        filter: Some(args.name.clone()),
        exact: false,
        include_ignored: true,
        cargo: args.cargo.clone(),
    };
    let metadata = cargo::metadata(&args.cargo)?;
    let session = Session::build(&selection, &metadata)?;
    let test = only(session.tests()?, &args.name, &selection)?;
    // Reports separate actions with commas, and people paste them.
    let actions: Vec<String> = args
        .actions
        .iter()
        .map(|action| {
            action.strip_suffix(',').filter(|rest| !rest.is_empty()).unwrap_or(action).to_owned()
        })
        .collect();
    let replay = session.replay(&test, &actions)?;
    terminal::show(&render(&actions, &replay))?;
    Ok(Exit::gate(replay.fault.is_none()))
}

fn only(mut tests: Vec<Test>, name: &str, selection: &Selection) -> Result<Test> {
    let closeness =
        |test: &Test| (test.id.name == name, test.id.name.ends_with(&format!("::{name}")));
    let closest = tests.iter().map(closeness).max();
    tests.retain(|test| Some(closeness(test)) == closest);
    match &tests[..] {
        [] => bail!(NothingRan(selection.explain_none(0))),
        [test] => Ok(test.clone()),
        several => {
            let ids: Vec<String> = several.iter().map(|test| test.id.to_string()).collect();
            bail!(
                "`{name}` could be {}; give the whole name, and -p, --lib or --test",
                ids.join(" or ")
            )
        }
    }
}

fn render(actions: &[String], replay: &Replay) -> String {
    let width = actions.iter().map(|action| printable(action).chars().count()).max().unwrap_or(0);
    let mut lines = Vec::new();
    if !replay.form.answers_prefixes() {
        lines.push("Each line is the verdict on the sequence up to that step.".to_owned());
    }
    for (step, action) in actions.iter().enumerate() {
        let answer = match replay.replies.get(step) {
            Some(reply) => printable(&reply.in_full()).into_owned(),
            None if replay.fault.is_some() && step == replay.replies.len() => {
                format!("{BAD}fault{BAD:#}")
            }
            None => "not run".to_owned(),
        };
        lines.push(format!("{:>3}  {:<width$}  {answer}", step + 1, printable(action)));
    }
    lines.extend(
        replay
            .replies
            .first()
            .filter(|_| actions.is_empty())
            .map(|reply| format!("the empty sequence: {}", printable(&reply.in_full()))),
    );
    lines.extend(
        replay.fault.iter().map(|fault| format!("{BAD}fault{BAD:#}: {}", printable(fault))),
    );
    lines.join("\n")
}
