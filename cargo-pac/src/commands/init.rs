//! `cargo pac init`: write a driver.

use crate::cargo::CargoFlags;
use crate::exit::Exit;
use crate::init::{Project, Sources, Targets, Written};
use crate::terminal::{self, GOOD};
use anyhow::{Result, bail};
use pac_engine::options::Options;
use pac_engine::text::{counted, list, printable};
use std::rc::Rc;

const MOST_LISTED: usize = 40;

/// The flags of `cargo pac init`.
#[derive(clap::Args)]
pub struct Args {
    /// A type of this package, or the path of one in a dependency; without it, list those with state
    #[arg(value_name = "TYPE")]
    name: Option<String>,

    /// Add the methods and variants that a driver's type has gained, and keep the driver's edits
    #[arg(long)]
    update: bool,

    #[command(flatten)]
    cargo: CargoFlags,
}

pub fn run(args: &Args) -> Result<Exit> {
    let last = args.name.as_deref().and_then(|name| name.rsplit("::").next());
    if last.is_some_and(|last| syn::parse_str::<syn::Ident>(last.trim()).is_err()) {
        bail!(
            "`{}` is no type's name; write one such as `Cache` or `lru::LruCache`, with no `<..>`",
            printable(args.name.as_deref().unwrap_or_default())
        );
    }
    let project = Rc::new(Project::open(&args.cargo)?);
    let sources = || Sources::check(&project, Targets::WithTests);
    let lines = match (&args.name, args.update) {
        (name, true) => sources()?
            .update(name.as_deref())?
            .iter()
            .flat_map(|it| updated(&project, it))
            .collect(),
        (Some(name), false) => created(&project, &sources()?.create(name)?),
        (None, false) => {
            let mut types = Sources::check(&project, Targets::WithoutTests)?.stateful_types()?;
            if types.is_empty() {
                // Only a dev-dependency can still have one.
                types = sources()?.stateful_types()?;
            }
            return terminal::show(&listing(&types)?).map(|()| Exit::Passed);
        }
    };
    project.backup.keep();
    terminal::show(&lines.join("\n"))?;
    if let Some(news) = (Options { sandbox: true, ..Options::default() }).missing_sandbox() {
        terminal::warn(&news);
    }
    Ok(Exit::Passed)
}

fn listing(types: &[(String, usize)]) -> Result<String> {
    let Some((first, _)) = types.first() else {
        bail!("neither this package nor a dependency has a type whose methods change it")
    };
    let listed = types.iter().take(MOST_LISTED);
    let width = listed.clone().map(|(path, _)| path.chars().count()).max().unwrap_or(0);
    let rows =
        listed.map(|(path, count)| format!("{path:width$}  {}\n", counted(*count, "method")));
    let more =
        (types.len() > MOST_LISTED).then(|| format!("and {} more\n", types.len() - MOST_LISTED));
    Ok(rows.chain(more).collect::<String>()
        + &format!("\nTo write a driver for one: cargo pac init {first}"))
}

fn step(verb: &str, text: &str) -> String {
    format!("{GOOD}{verb:>7}{GOOD:#} {}", printable(text))
}

fn relative(project: &Project, path: &std::path::Path) -> String {
    path.strip_prefix(project.folder()).unwrap_or(path).display().to_string()
}

fn described(project: &Project, Written { path, coverage, .. }: &Written) -> String {
    let path = relative(project, path);
    coverage
        .as_ref()
        .map_or(path.clone(), |coverage| format!("{path}, which {}", coverage.describe()))
}

fn dependencies(written: &Written) -> impl Iterator<Item = String> {
    written.dependencies.iter().map(|it| step("Added", it))
}

fn created(project: &Project, written: &Written) -> Vec<String> {
    let commands = <crate::cli::Cli as clap::CommandFactory>::command();
    let is_command = written.test == "help" || commands.find_subcommand(&written.test).is_some();
    let next = format!(
        "\nRead the file first, since it calls real code. To run just this test: cargo pac {}{}",
        if is_command { "-- " } else { "" },
        written.test
    );
    let mut wrote = described(project, written);
    if written.laws > 0 {
        wrote += &format!("; it checks {}", counted(written.laws, "law"));
    }
    let mut lines = Vec::from_iter(dependencies(written));
    lines.push(step("Wrote", &wrote));
    if let Some(file) = &written.declared_in {
        lines.push(step("Added", &format!("its `mod` line to {}", relative(project, file))));
    }
    if !written.constants.is_empty() {
        let constants = list(&written.constants, 12);
        lines.push(step("Note", &format!("only one value is tried for {constants}")));
    }
    if !written.undrawn.is_empty() {
        let undrawn = list(&written.undrawn, 12);
        let note = format!("it never passes {undrawn}, since no value was found for a field");
        lines.push(step("Note", &note));
    }
    lines.push(next);
    lines
}

fn updated(project: &Project, written: &Written) -> Vec<String> {
    let Written { added, options, test, .. } = written;
    if added.is_empty() && options.is_empty() {
        return vec![step("Kept", &described(project, written))];
    }
    let mut lines = Vec::from_iter(dependencies(written));
    lines.push(step("Updated", &described(project, written)));
    if !options.is_empty() {
        lines.push(step("Added", &format!("{} to the attribute of `{test}`", list(options, 4))));
    }
    if !added.is_empty() {
        let next = format!(
            "read those calls, run `cargo pac`, and then record their answers with `cargo pac accept {test}`"
        );
        lines.push(step("Added", &format!("{}; {next}", list(added, 12))));
    }
    lines
}
