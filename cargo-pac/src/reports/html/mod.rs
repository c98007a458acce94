//! One page that needs no network.

mod curve;
mod source;

use super::content::{self, CAVEAT, FIGURES};
use super::explanation::{LAW_INVITATION, invitation, offered_laws, pasted};
use crate::diagram::{self, Marks};
use crate::gate::{Summary, TestResult};
use anyhow::Result;
use askama::Template;
use pac_engine::model::StateId;
use pac_engine::text::{grouped, printable, sequence};
use pac_runtime::__protocol::Topic;
use pac_runtime::Report;

/// Diagrams are added, failures first, until they fill this much.
const MOST_DIAGRAM_BYTES: usize = 4 << 20;
/// Of a longer witness, the last steps.
const MOST_STEPS: usize = 40;
/// A browser lays out only the open sections.
const MOST_OPEN: usize = 3;

/// The HTML report.
#[derive(Template)]
#[template(path = "page.html")]
struct Page<'s> {
    summary: &'s Summary,
    tests: Vec<Section<'s>>,
}

/// The part of the page that is about one test.
struct Section<'s> {
    result: &'s TestResult,
    is_open: bool,
    /// In the order of [`Marks::witnesses`].
    witnesses: Vec<String>,
    diagram: Option<String>,
    curve: Option<curve::Chart>,
    listings: Vec<source::Listing<'s>>,
}

pub fn render(summary: &Summary) -> Result<String> {
    let (mut tests, mut bytes) = (Vec::new(), 0);
    for (place, result) in summary.results.iter().enumerate() {
        let explanation = result.explanation.as_ref();
        let names = explanation.map_or(Vec::new(), |it| it.states.clone());
        let marks = Marks { names, ..marks(&result.report) };
        let model =
            result.report.details.model.as_ref().or(explanation.and_then(|it| it.sketch.as_ref()));
        let model = model.filter(|_| bytes < MOST_DIAGRAM_BYTES);
        let diagram = model.map(|model| diagram::inline_svg(model, &marks));
        bytes += diagram.as_ref().map_or(0, String::len);
        tests.push(Section {
            result,
            is_open: place == 0 || place < MOST_OPEN && !result.passed(),
            witnesses: marks.witnesses.iter().map(|witness| sequence(witness)).collect(),
            diagram,
            listings: result.code.as_ref().map_or(Vec::new(), source::listings),
            curve: curve::Chart::new(&result.report.details.curve, result.threshold()),
        });
    }
    Ok(Page { summary, tests }.render()?)
}

fn marks(report: &Report) -> Marks {
    let mut witnesses: Vec<_> = report.witness.iter().cloned().collect();
    for difference in &report.details.differences {
        if !witnesses.contains(&difference.actions) {
            witnesses.push(difference.actions.clone());
        }
    }
    let mut marks = Marks { witnesses, ..Marks::default() };
    if let Some((suite, model)) = report.details.suite.as_ref().zip(report.details.model.as_ref()) {
        let transition = |(state, action): &(u32, String)| {
            Some((StateId(*state), model.vocabulary.symbol(action)?))
        };
        marks.untested_states = suite.untested.states.iter().copied().map(StateId).collect();
        marks.untested_transitions =
            suite.untested.transitions.iter().filter_map(transition).collect();
    }
    marks
}

/// A message as HTML, with what it quotes in backticks as code.
fn prose(text: &str) -> String {
    let text = diagram::escape(text);
    if text.matches('`').count() % 2 == 1 || text.contains("``") {
        return text;
    }
    let part = |(place, part): (usize, &str)| match place % 2 {
        0 => part.to_owned(),
        _ => format!("<code>{part}</code>"),
    };
    text.split('`').enumerate().map(part).collect()
}
