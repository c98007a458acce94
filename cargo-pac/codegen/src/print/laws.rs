//! Prints `laws = [..]`.

use super::Printer;
use super::actions::Arms;
use super::lines::{Lines, Owner};
use super::scope::Scope;
use crate::plan::{Call, Law, Piece, Plan, Value};

const WIDEST_LINE: usize = 100;
const INDENT: &str = "        ";
/// The laws whose first argument is the pattern of their steps.
const OF_SEQUENCES: [&str; 6] = [
    "any_size",
    "changes_nothing",
    "refusal_changes_nothing",
    "resets",
    "split_input",
    "split_output",
];

impl Arms {
    /// A pattern for the driver's arms at these `places`, as variants of `op`. `None` if none of them is left.
    pub(super) fn pattern(&self, op: &str, places: &[usize]) -> Option<String> {
        let is_among = |owner: &Owner| {
            places.iter().any(|&nth| *owner == Owner::Piece(Piece::Arm(Plan::DRIVER, nth)))
        };
        let each = self.arms.iter().filter(|it| is_among(&it.owner)).map(|arm| {
            match arm.pattern.split_once('(') {
                Some((variant, _)) => format!("{op}::{variant}(..)"),
                None => format!("{op}::{}", arm.pattern),
            }
        });
        Some(Vec::from_iter(each).join(" | ")).filter(|it| !it.is_empty())
    }
}

impl Printer<'_> {
    /// A line for each law. `arms` are the driver's own.
    pub(super) fn laws(&mut self, arms: &Arms) -> Lines {
        let mut lines = Lines::default();
        for (nth, law) in self.plan.laws.iter().enumerate().filter(|it| !it.1.is_dropped) {
            let owner = Owner::Piece(Piece::Law(nth));
            let Some(arguments) = self.owned_by(&owner, |printer| printer.law_arguments(law, arms))
            else {
                continue;
            };
            let (open, close) = if law.is_offer { ("offer(", ")") } else { ("", "") };
            lines.line(
                &owner,
                &wrapped(&format!("{open}{}({}){close},", law.name, arguments.join(", "))),
            );
        }
        lines
    }

    /// `None` if none of the arms that it is about is left.
    fn law_arguments(&mut self, law: &Law, arms: &Arms) -> Option<Vec<String>> {
        let pattern = |places: &[usize]| arms.pattern("Op", places);
        let (mut on, mut scope) = (
            if law.on.is_empty() { None } else { Some(pattern(&law.on)?) },
            Scope { is_driver: true, ..self.scope() },
        );
        let mut arguments = Vec::from_iter(law.values.iter().map(|it| self.value(it, &mut scope)));
        if law.repeats_call {
            let Value::Call(call) = &self.plan.arms()[law.on[0]].steps.front()?.value else {
                return None;
            };
            // The step has met the preconditions.
            let call =
                Value::Call(Box::new(Call { preconditions: Vec::new(), ..(**call).clone() }));
            let code = self.value(&call, &mut scope);
            arguments.push(scope.block(&code));
            on = on.map(|it| {
                if scope.fields.is_empty() {
                    it
                } else {
                    it.replace("..", &format!("{}, ..", scope.bindings()))
                }
            });
        }
        arguments.extend(
            on.map(|on| if OF_SEQUENCES.contains(&law.name) { on } else { format!("on = {on}") }),
        );
        arguments.extend(pattern(&law.without).map(|it| format!("without = {it}")));
        Some(arguments)
    }
}

/// `line`, indented and broken before a `|` or a keyword where it is too wide. rustfmt leaves an attribute as it is.
fn wrapped(line: &str) -> String {
    let marked = line
        .replace(" | Op", "\n| Op")
        .replace(" without =", "\nwithout =")
        .replace(" on =", "\non =");
    let mut text = INDENT.to_owned();
    for (nth, piece) in marked.lines().enumerate() {
        let width = text.lines().last().map_or(0, str::len) + piece.len();
        text += &match nth {
            0 => piece.to_owned(),
            _ if width < WIDEST_LINE => format!(" {piece}"),
            _ => format!("\n{INDENT}    {piece}"),
        };
    }
    text
}
