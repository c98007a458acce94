//! An assessment as a `#[test]`: what generated code calls, and how it talks to `cargo pac`.

pub mod generated;
pub mod protocol;

use crate::assess::Plan;
use crate::verdict::Judgement;
use crate::{Adequacy, Error, Report, Verdict, store, text};
use protocol::{Delivery, Request};
use std::env;

/// Overrides the seed under plain `cargo test`.
const SEED_VARIABLE: &str = "PAC_SEED";

/// Where a test was written.
pub struct Site {
    pub package: String,
    /// The test's name as libtest knows it, less the mark.
    pub name: String,
    /// A `#[should_panic]` test is outside the gate, and owes no result.
    pub gated: bool,
}

/// `Err` is the text of a test that did not pass.
fn run(site: &Site, adequacy: Adequacy) -> Result<String, String> {
    let request = Request::from_environment()?.filter(|_| site.gated);
    let mut plan = adequacy.name(&site.name).plan;
    plan.instruments.progress = Some(site.name.clone());
    let assessed = configure(&mut plan, request.as_ref()).and_then(|()| plan.assess());
    let is_error = assessed.is_err();
    let mut report = assessed.unwrap_or_else(|error| unusable(&plan, &error));
    report.details.reproduce = Some(command(site));
    let text = report.to_string();
    let passed = report.passed();
    if let Some(request) = request {
        let delivery = Delivery::new(report, is_error);
        let json = serde_json::to_string(&delivery).map_err(|error| error.to_string())?;
        let binary = env::current_exe().map_err(|error| error.to_string())?;
        store::write_atomically(&request.result_path(&binary, &site.name), &json)
            .map_err(|error| error.to_string())?;
    }
    if passed { Ok(text) } else { Err(text) }
}

fn configure(plan: &mut Plan, request: Option<&Request>) -> Result<(), Error> {
    if let Ok(seed) = env::var(SEED_VARIABLE) {
        let invalid =
            |_| Error::Options(format!("{SEED_VARIABLE} must be a whole number, but is `{seed}`"));
        plan.options.seed = seed.trim().parse().map_err(invalid)?;
    }
    if let Some(request) = request {
        plan.options.seed = request.seed.unwrap_or(plan.options.seed);
        plan.options.trials = request.trials.unwrap_or(plan.options.trials);
        plan.instruments.journal.clone_from(&request.journal);
    }
    Ok(())
}

fn unusable(plan: &Plan, error: &Error) -> Report {
    let reason = format!("the test could not be run: {error}");
    Report::new(
        &plan.name,
        &plan.options,
        Judgement { verdict: Verdict::Inconclusive, reason, next_step: None },
    )
}

fn command(site: &Site) -> String {
    let seed = env::var(SEED_VARIABLE)
        .map_or(String::new(), |seed| format!("{SEED_VARIABLE}={} ", text::shell_word(&seed)));
    let mark = if site.gated { protocol::MARK } else { "" };
    format!(
        "{seed}cargo test -p {} {}",
        site.package,
        text::shell_word(&format!("{}{mark}", site.name))
    )
}
