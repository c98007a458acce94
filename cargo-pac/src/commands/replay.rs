//! `cargo pac replay`: one sequence, step by step.

use crate::cargo::{self, CargoFlags};
use crate::exit::{Exit, NothingRan};
use crate::plain::{Examples, FaultWriter, with_driver};
use crate::rustfmt;
use crate::terminal::{self, BAD};
use crate::workspace::{Selection, Session, Test};
use anyhow::{Result, anyhow, bail};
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

    /// Print the fault as a test of plain calls; with no actions, each of the test's saved faults
    #[arg(long)]
    rust: bool,

    /// Use the build that `cargo pac --no-coverage` makes
    #[arg(long, env = "PAC_NO_COVERAGE", value_parser = clap::builder::FalseyValueParser::new(), hide_env_values = true)]
    no_coverage: bool,
    #[command(flatten)]
    cargo: CargoFlags,
}

pub fn run(args: &Args) -> Result<Exit> {
    let selection = Selection {
        filter: Some(args.name.clone()),
        exact: false,
        include_ignored: true,
        no_coverage: args.no_coverage,
        cargo: args.cargo.clone(),
    };
    let metadata = cargo::metadata(&args.cargo)?;
    let session = Session::build(&selection, &metadata)?;
    let (tests, _) = session.tests()?;
    let test = only(tests, &args.name, &selection)?;
    // Reports separate actions with commas, and people paste them.
    let actions: Vec<String> = args
        .actions
        .iter()
        .map(|action| {
            action.strip_suffix(',').filter(|rest| !rest.is_empty()).unwrap_or(action).to_owned()
        })
        .collect();
    if args.rust {
        return terminal::show(&as_rust(&session, &test, actions)?).map(|()| Exit::Passed);
    }
    let replay = session.replay(&test, &actions)?;
    terminal::show(&render(&actions, &replay))?;
    Ok(Exit::gate(replay.fault.is_none()))
}

/// A test for the fault that `actions` show, or with none for each saved fault, after the imports that they need.
fn as_rust(session: &Session, test: &Test, actions: Vec<String>) -> Result<String> {
    let are_saved = actions.is_empty();
    let witnesses = if are_saved { session.saved_faults(test)? } else { vec![actions] };
    let (mut faults, mut examples) = (Vec::new(), Examples::new());
    for witness in &witnesses {
        let replay = session.replay(test, witness)?;
        let fault = replay.fault.or(replay.excused.filter(|_| are_saved));
        faults.extend(fault.filter(|it| !faults.contains(it)));
        examples.extend(replay.examples);
    }
    if faults.is_empty() {
        match witnesses[..] {
            [] => bail!("this test has no saved fault; run `cargo pac` first, or give the actions"),
            _ => bail!("there is no fault to show: the steps run without one"),
        }
    }
    with_driver(session, test, |index, driver, package| {
        let text = FaultWriter::new(index, driver, examples)
            .file(&faults)
            .map_err(|reason| anyhow!("the fault has no plain form, since {reason}"))?;
        Ok(rustfmt::for_display(package, text))
    })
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
    if let ([], [reply, ..]) = (actions, &replay.replies[..]) {
        lines.push(format!("the empty sequence: {}", printable(&reply.in_full())));
    }
    if let Some(fault) = &replay.fault {
        lines.push(format!("{BAD}fault{BAD:#}: {}", printable(&fault.reason)));
    }
    lines.join("\n")
}
