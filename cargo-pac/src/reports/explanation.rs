//! `cargo pac explain`: one screen for each test.

use super::content;
use crate::explain::Explanation;
use crate::gate::TestResult;
use crate::terminal::{BAD, GOOD};
use pac_engine::text::{counted, list, printable, shell_word};
use pac_runtime::__protocol::describe_laws;
use serde_json::{Value, json};

const MOST_STATES: usize = 12;
const MOST_SENTENCES: usize = 30;

pub fn screen(result: &TestResult) -> String {
    let (report, blank) = (&result.report, Explanation::default());
    let explanation = result.explanation.as_ref().unwrap_or(&blank);
    let style = if report.passed() { GOOD } else { BAD };
    let standing = report.beside_claim(report.verdict);
    let mut lines = vec![format!(
        "{style}{standing}{style:#} {}{}",
        printable(&report.name),
        printable(&basis(result, explanation))
    )];
    let mut block = |label: &str, texts: &[String]| {
        for (nth, text) in texts.iter().enumerate() {
            lines.push(format!("  {:<9} {}", if nth == 0 { label } else { "" }, printable(text)));
        }
    };
    block("look at", &explanation.oddities);
    if !explanation.states.is_empty() {
        block("states", &[list(&explanation.states, MOST_STATES)]);
    }
    let mut actions = explanation.actions.clone();
    if actions.len() > MOST_SENTENCES {
        let more = actions.split_off(MOST_SENTENCES).len();
        actions.push(format!("and {more} more, which --html shows"));
    }
    block("actions", &actions);
    let rules = report.details.rules.iter().map(|note| format!("`{}` {}", note.rule, note.finding));
    block("rules", &Vec::from_iter(rules));
    block("laws", &Vec::from_iter(describe_laws(&report.details.laws)));
    block("not a law", &Vec::from_iter(explanation.laws.iter().filter_map(|it| it.broken.clone())));
    block("warning", &report.warnings);
    block("next", &Vec::from_iter(advice(explanation)));
    if !explanation.offers.is_empty() {
        lines.push(format!("\n{}\n\n{}", invitation(explanation), pasted(explanation)));
    }
    lines.extend(offered_laws(explanation).map(|laws| format!("\n{LAW_INVITATION}\n\n{laws}")));
    lines.join("\n")
}

pub const LAW_INVITATION: &str = "These laws held in every check, but nothing promises them. To enforce one, paste it into `laws = [..]` in place of its `offer(..)`:";

/// A line for each offer that held, if any did.
pub fn offered_laws(explanation: &Explanation) -> Option<String> {
    let held = explanation.laws.iter().filter(|it| it.broken.is_none());
    let lines = Vec::from_iter(
        held.map(|it| format!("    {}, // {}", printable(&it.law), counted(it.checks, "check"))),
    );
    (!lines.is_empty()).then(|| lines.join("\n"))
}

fn basis(result: &TestResult, explanation: &Explanation) -> String {
    match (explanation.states.len(), explanation.walks) {
        _ if !result.report.passed() => format!(": {}", result.report.reason),
        (0, 0) => ": there is nothing to say of single steps, since the driver judges whole sequences and the states are too many to list".to_owned(),
        (0, walks) => format!(": the conditions below were learned from half of {}, and checked on the other half. They are simpler than the test's model, and one that says \"mostly\" may be a coincidence", counted(walks, "random sequence")),
        _ => format!(": {} states", content::states(&result.report)),
    }
}

fn advice(explanation: &Explanation) -> Option<String> {
    let could_help = !explanation.has_view && !explanation.is_program && explanation.walks > 0;
    could_help.then(|| {
        "add `view = debug` to the attribute, so that the conditions can name the system's own fields"
            .to_owned()
    })
}

/// The sentence that introduces the rules on offer.
pub fn invitation(explanation: &Explanation) -> String {
    let basis = match explanation.walks {
        0 => "hold in every state of the model",
        _ => "held in all the random sequences, though other sequences may break them",
    };
    let verb = if explanation.is_program { "Pass" } else { "Paste into the attribute" };
    format!("The rules below {basis}. Nothing enforces them. {verb} those that you mean:")
}

/// The rules on offer, as the attribute or `assess` takes them.
pub fn pasted(explanation: &Explanation) -> String {
    let offers = explanation.offers.iter().map(|offer| printable(offer));
    match explanation.is_program {
        true => {
            offers.map(|it| format!("--rule {}", shell_word(&it))).collect::<Vec<_>>().join("\n")
        }
        false => {
            format!("rules = [\n{}]", offers.map(|it| format!("    {it},\n")).collect::<String>())
        }
    }
}

pub fn as_json(result: &TestResult) -> Value {
    let explanation = result.explanation.clone().map(|it| Explanation { sketch: None, ..it });
    let report = &result.report;
    json!({
        "package": result.package,
        "target": result.target,
        "name": report.name,
        "verdict": report.verdict,
        "claim": report.claim,
        "rules": report.details.rules,
        "explanation": explanation,
    })
}
