//! What every format says, before any markup.

use crate::gate::{Aggregate, Summary, TestResult};
use pac_engine::text::{grouped, percent, printable, rate, shell_word, whole_percent};
use pac_runtime::__protocol::{Fact, Topic};
use pac_runtime::{Claim, Report, Verdict};

pub const CAVEAT: &str = "A pass says that the behaviour is well explored, not that it is correct.";

/// The topics of the facts that come first: what went wrong, and then what never ran.
const LEADING: [Topic; 10] = [
    Topic::Failed,
    Topic::Fault,
    Topic::Change,
    Topic::Next,
    Topic::AsRust,
    Topic::Rerun,
    Topic::Known,
    Topic::Warning,
    Topic::Code,
    Topic::NeverRan,
];

pub const FIGURES: [&str; 6] = ["BCR", "at least", "needed", "code", "states", "sequences"];

/// The cells under [`FIGURES`].
pub fn figures(result: &TestResult) -> [String; 6] {
    let report = &result.report;
    [
        score(report.bcr),
        score(report.bcr_lower),
        score((report.claim != Some(Claim::Faults)).then(|| result.threshold())),
        code(result),
        states(report),
        grouped(report.executions),
    ]
}

/// A score as a table's cell.
pub fn score(value: Option<f64>) -> String {
    value.map_or("-".to_owned(), rate)
}

/// The share of its type's lines that the test ran.
pub fn code(result: &TestResult) -> String {
    result.code.as_ref().map_or("-".to_owned(), |code| whole_percent(code.share()))
}

/// What the test ran of its type's code, and what it did not.
pub fn coverage(result: &TestResult) -> Vec<Fact> {
    let mut facts = Vec::from_iter(result.api.iter().map(|api| (Topic::Api, api.describe())));
    facts.extend(result.code.iter().map(|code| (Topic::Code, code.describe())));
    facts.extend(
        result.code.iter().filter_map(|code| Some((Topic::NeverRan, code.describe_unreached()?))),
    );
    facts.extend(result.unmeasured.iter().map(|why| (Topic::Code, format!("not measured: {why}"))));
    facts.into_iter().map(|(label, fact)| (label, printable(&fact).into_owned())).collect()
}

/// The number of states. Where a system has too many to list, only a lower bound is known.
pub fn states(report: &Report) -> String {
    match report.claim {
        claim if claim == Some(Claim::Faults) || report.states == 0 => "-".to_owned(),
        Some(Claim::Approximate) => format!("at least {}", grouped(report.states)),
        _ => grouped(report.states),
    }
}

/// Why a test failed, if its score alone looks like a pass. It goes wherever that score does.
pub fn despite_score(result: &TestResult) -> Option<String> {
    let failure = result.failures().into_iter().next()?;
    let prefix = format!("{}: ", result.report.verdict);
    let reason = match result.report.verdict {
        Verdict::Changed => "behaviour changed",
        _ => failure.strip_prefix(&prefix).unwrap_or(&failure),
    };
    result.report.has_passing_score().then(|| format!("fails despite its score: {reason}"))
}

/// What each claim that was made means, a line for each.
pub fn claims(summary: &Summary) -> Vec<&'static str> {
    let meanings = [
        (
            Claim::Closed,
            "closed: one automaton has every state that was found, and predicts new sequences from each of them.",
        ),
        (
            Claim::Approximate,
            "approximate: the system has too many states to list. A model predicts single steps of new random sequences, and few of those show behaviour that the search had not seen.",
        ),
        (Claim::Faults, "faults: random sequences looked for faults, and nothing was scored."),
    ];
    let is_made = |claim| summary.results.iter().any(|result| result.report.claim == Some(claim));
    meanings.into_iter().filter_map(|(claim, meaning)| is_made(claim).then_some(meaning)).collect()
}

/// [`status`] and the claim.
pub fn standing(result: &TestResult) -> String {
    result.report.beside_claim(status(result))
}

/// The verdict, unless that would make a failure look like a pass.
pub fn status(result: &TestResult) -> String {
    if result.report.passed() && !result.passed() {
        return "stopped".to_owned();
    }
    result.report.verdict.to_string()
}

/// The gate's failures and the report's facts, each on one line.
pub fn facts(result: &TestResult) -> Vec<Fact> {
    let report = &result.report;
    let mut facts: Vec<_> = result.failures().into_iter().map(|why| (Topic::Failed, why)).collect();
    if report.passed() {
        let verdict =
            if report.verdict == Verdict::Unscored { Topic::Unscored } else { Topic::Adequate };
        facts.push((verdict, printable(&report.reason).into_owned()));
    }
    facts.extend(report.facts());
    facts.extend(plain_command(result).map(|command| (Topic::AsRust, command)));
    facts.extend(coverage(result));
    facts.sort_by_key(|(label, _)| {
        LEADING.iter().position(|it| it == label).unwrap_or(LEADING.len())
    });
    facts
}

/// Those of the [`facts`] that lead, and the rest.
pub fn facts_in_two(result: &TestResult) -> (Vec<Fact>, Vec<Fact>) {
    facts(result).into_iter().partition(|(label, _)| LEADING.contains(label))
}

/// The command that prints its faults as plain tests, if they have such a form.
pub fn plain_command(result: &TestResult) -> Option<String> {
    result.has_plain_test.then(|| format!("{} --rust", replay_command(result)))
}

/// The start of the command that runs one sequence on its driver.
pub fn replay_command(result: &TestResult) -> String {
    let flags = result.build_flags.as_ref().map_or(String::new(), |it| format!("{it} "));
    printable(&format!("cargo pac replay {flags}{}", shell_word(&result.report.name))).into_owned()
}

/// The test that replays the witness, with no control character but its line ends.
pub fn replay(result: &TestResult) -> Option<String> {
    let lines = result.report.details.test.as_ref()?.lines().map(printable);
    Some(lines.collect::<Vec<_>>().join("\n"))
}

/// [`facts`] and [`replay`] as plain text.
pub fn plain(result: &TestResult) -> String {
    let facts = facts(result).into_iter().map(|(label, fact)| format!("{label:<9} {fact}"));
    facts.chain(replay(result).map(|test| format!("\n{test}"))).collect::<Vec<_>>().join("\n")
}

/// A line for each package, if there are several, and one for them all.
pub fn aggregates(summary: &Summary) -> Vec<String> {
    if summary.results.is_empty() {
        return Vec::new();
    }
    let packages = summary.packages.iter().filter(|_| summary.packages.len() > 1);
    packages.chain([&summary.total]).map(aggregate).collect()
}

fn aggregate(group: &Aggregate) -> String {
    let mut line = format!("{}: {} of {} pass", printable(&group.name), group.passed, group.tests);
    if let Some(bound) = group.weakest_bound {
        line += &format!(", weakest bound {}", rate(bound));
    }
    match group.joint_confidence.filter(|_| group.tests > 1) {
        Some(0.0) => line + "; each bound holds alone, and --suite-delta makes them hold together",
        Some(joint) => line + &format!("; all bounds hold with {} confidence", percent(joint)),
        None => line,
    }
}
