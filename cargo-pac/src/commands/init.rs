//! `cargo pac init`: write a driver.

use crate::exit::Exit;
use crate::init::{Project, Written};
use crate::terminal::{self, GOOD};
use crate::workspace::CargoFlags;
use anyhow::{Result, bail};
use pac_engine::text::{counted, list, printable};

const MOST_LISTED: usize = 40;

#[derive(clap::Args)]
pub struct Args {
    /// A type of this package, or the path of one in a dependency; without it, list those with state
    #[arg(value_name = "TYPE")]
    name: Option<String>,

    /// Add an action for each method that a driver does not call, and keep its edits
    #[arg(long)]
    update: bool,

    #[command(flatten)]
    cargo: CargoFlags,
}

pub fn run(args: &Args) -> Result<Exit> {
    let project = Project::open(&args.cargo)?;
    let lines = match (&args.name, args.update) {
        (name, true) => {
            project.update(name.as_deref())?.iter().flat_map(|it| updated(&project, it)).collect()
        }
        (Some(name), false) => created(&project, &project.create(name)?),
        (None, false) => {
            return terminal::show(&listing(&project.stateful_types()?)?).map(|()| Exit::Passed);
        }
    };
    project.backup.keep();
    terminal::show(&lines.join("\n"))?;
    Ok(Exit::Passed)
}

fn listing(types: &[(String, usize)]) -> Result<String> {
    let Some((first, _)) = types.first() else {
        bail!(
            "neither this package's library nor a dependency exports a type whose methods change it"
        )
    };
    let width =
        types.iter().take(MOST_LISTED).map(|(path, _)| path.chars().count()).max().unwrap_or(0);
    let rows = types
        .iter()
        .take(MOST_LISTED)
        .map(|(path, count)| format!("{path:width$}  {}\n", counted(*count, "method")));
    let more =
        (types.len() > MOST_LISTED).then(|| format!("and {} more\n", types.len() - MOST_LISTED));
    Ok(rows.chain(more).collect::<String>()
        + &format!("\nTo write a driver for one: cargo pac init {first}"))
}

fn step(verb: &str, text: &str) -> String {
    format!("{GOOD}{verb:>7}{GOOD:#} {}", printable(text))
}

fn described(project: &Project, Written { path, coverage, .. }: &Written) -> String {
    let path = path.strip_prefix(project.folder()).unwrap_or(path).display();
    coverage
        .as_ref()
        .map_or(path.to_string(), |coverage| format!("{path}, which {}", coverage.describe()))
}

fn created(project: &Project, written: &Written) -> Vec<String> {
    let added =
        written.has_added_runtime.then(|| step("Added", "pac-runtime to the dev-dependencies"));
    let next = format!(
        "\nIts calls will run with your rights, so read it first. Then: cargo pac {}",
        written.test
    );
    added.into_iter().chain([step("Wrote", &described(project, written)), next]).collect()
}

fn updated(project: &Project, written: &Written) -> Vec<String> {
    match &written.added[..] {
        [] => vec![step("Kept", &described(project, written))],
        added => vec![
            step("Updated", &described(project, written)),
            step(
                "Added",
                &format!(
                    "{}; read those calls, and then run `cargo pac accept {}`",
                    list(added, 12),
                    written.test
                ),
            ),
        ],
    }
}
