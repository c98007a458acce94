//! Which of the driver's actions a call stands for.

use super::log::{Invocation, Meaning};
use std::collections::HashMap;

#[derive(Debug, PartialEq)]
pub enum Match<'a> {
    Action(&'a str),
    /// A `&self` method that no action is named for.
    Harmless,
    /// With the call, as a person would write it.
    Unknown(String),
}

pub struct Matcher<'a> {
    /// Each action and its fields' text, under its folded name.
    by_name: HashMap<String, Vec<(&'a str, &'a str)>>,
}

/// An action's name without case and underscores, and whatever follows the name.
fn split(action: &str) -> (String, &str) {
    let end = action.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(action.len());
    (action[..end].replace('_', "").to_lowercase(), &action[end..])
}

impl<'a> Matcher<'a> {
    pub fn new(actions: &'a [String]) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for action in actions {
            // An action that is a string has quotes in its `Debug` text.
            let (name, fields) = split(action.trim_matches('"'));
            by_name.entry(name).or_default().push((action.as_str(), fields));
        }
        Self { by_name }
    }

    fn named(&self, text: &str) -> &[(&'a str, &'a str)] {
        self.by_name.get(&split(text.trim_matches('"')).0).map_or(&[], Vec::as_slice)
    }

    pub fn find(&self, call: &Invocation) -> Match<'a> {
        let arguments: Vec<&str> =
            call.arguments.iter().map(|text| text.as_deref().unwrap_or("_")).collect();
        if let Meaning::Action(template) = &call.meaning {
            let wanted = fill(template, &arguments);
            let found = self.named(&wanted).iter().find(|(action, _)| *action == wanted);
            return found.map_or(Match::Unknown(wanted), |(action, _)| Match::Action(action));
        }
        let named = self.named(&call.method);
        let mut fitting = named.iter().filter(|(_, fields)| fits(fields, &arguments));
        match (fitting.next(), fitting.next()) {
            (Some((action, _)), None) => Match::Action(action),
            _ if named.is_empty() && call.meaning == Meaning::Reads => Match::Harmless,
            _ => Match::Unknown(format!("{}({})", call.method, arguments.join(", "))),
        }
    }
}

/// Whether `fields` is nothing, or `(1, 2)` or ` { a: 1, b: 2 }` for the arguments 1 and 2.
fn fits(fields: &str, arguments: &[&str]) -> bool {
    let Some(named) = fields.strip_prefix(" { ") else {
        return fields.is_empty() || fields == format!("({})", arguments.join(", "));
    };
    let rest = arguments.iter().try_fold(named, |rest, argument| {
        let rest = rest.split_once(": ")?.1.strip_prefix(argument)?;
        (rest == " }" || rest.starts_with(", ")).then_some(rest)
    });
    rest == Some(" }")
}

fn fill(template: &str, arguments: &[&str]) -> String {
    let mut pieces = template.split('{');
    let start = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(start, |text, piece| {
        let filled = piece.split_once('}').and_then(|(position, rest)| {
            Some(format!("{}{rest}", arguments.get(position.parse::<usize>().ok()?)?))
        });
        text + &filled.unwrap_or_else(|| format!("{{{piece}"))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_matches_by_name_and_by_the_arguments_that_the_action_has() {
        let actions =
            ["LogIn", "Enter(1)", "Enter(12)", "Move { x: 1, y: 2 }", "\"stop\""].map(String::from);
        let matcher = Matcher::new(&actions);
        let find = |method: &'static str, meaning, arguments: &[&str]| {
            let arguments = arguments.iter().map(|text| Some(text.to_string())).collect();
            matcher.find(&Invocation { method: method.into(), meaning, arguments })
        };
        let unknown = |call: &str| Match::Unknown(call.to_owned());
        assert_eq!(find("log_in", Meaning::Mutates, &["7"]), Match::Action("LogIn"));
        assert_eq!(find("stop", Meaning::Reads, &[]), Match::Action("\"stop\""));
        assert_eq!(find("enter", Meaning::Mutates, &["12"]), Match::Action("Enter(12)"));
        assert_eq!(find("move", Meaning::Mutates, &["1", "2"]), Match::Action(&actions[3]));
        assert_eq!(find("move", Meaning::Mutates, &["1"]), unknown("move(1)"));
        assert_eq!(find("enter", Meaning::Reads, &["3"]), unknown("enter(3)"));
        assert_eq!(find("len", Meaning::Reads, &[]), Match::Harmless);
        let mapped = Meaning::Action("Move { x: {1}, y: {0} }".into());
        assert_eq!(find("go", mapped, &["2", "1"]), Match::Action(&actions[3]));
    }
}
