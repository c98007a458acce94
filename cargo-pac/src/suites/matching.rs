//! Which of the driver's actions a call stands for.

use pac_engine::recorder::{Invocation, KEY_MARK, Meaning};
use std::collections::HashMap;

/// Finds the action for a recorded call, by its method's name or mapping and by its arguments.
pub struct Matcher<'a> {
    /// Each action and the text of its fields, under its name without case and underscores.
    by_name: HashMap<String, Vec<(&'a str, &'a str)>>,
    /// The field of each action like `Get(7)`, in the driver's order.
    values: Vec<&'a str>,
}

/// For one object, the driver's value that each key stands for, where only the key's hash is known.
#[derive(Clone, Default)]
pub struct Keys<'a>(HashMap<String, &'a str>);

/// An action's name without case and underscores, and whatever follows the name.
fn split(action: &str) -> (String, &str) {
    // An action that is a string has quotes in its `Debug` text.
    let action = action.trim_matches('"');
    let end = action.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(action.len());
    (action[..end].replace('_', "").to_lowercase(), &action[end..])
}

impl<'a> Matcher<'a> {
    pub fn new(actions: &'a [String]) -> Self {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        let mut values = Vec::new();
        for action in actions {
            let (name, fields) = split(action);
            values.extend(fields.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')));
            by_name.entry(name).or_default().push((action.as_str(), fields));
        }
        Self { by_name, values }
    }

    fn named(&self, text: &str) -> &[(&'a str, &'a str)] {
        self.by_name.get(&split(text).0).map_or(&[], Vec::as_slice)
    }

    /// In the sender's driver, the receiver's `close` is `ReceiverClose` or `Close`.
    fn named_for(&self, method: &str) -> &[(&'a str, &'a str)] {
        match self.named(&method.replace("::", "")) {
            [] => self.named(method.rsplit(':').next().unwrap_or_default()),
            prefixed => prefixed,
        }
    }

    /// Whether a sequence can leave the call out: a constructor, a method of something that the
    /// object lent, or a `&self` method that no action is named for.
    pub fn passes_over(&self, call: &Invocation) -> bool {
        match call.meaning {
            Meaning::Builds | Meaning::Lent => true,
            Meaning::Reads => self.named_for(&call.method).is_empty(),
            _ => false,
        }
    }

    /// Gives the action, or else the call as a person would write it. A key that is known only by
    /// its hash takes the first value that fits and is still free.
    pub fn find(&self, call: &Invocation, keys: &mut Keys<'a>) -> Result<&'a str, String> {
        let hashes = || call.arguments.iter().flatten().filter(|text| text.starts_with(KEY_MARK));
        let with = |keys: &Keys<'a>| {
            let text = |argument: &'_ Option<String>| match argument.as_deref() {
                Some(text) if !text.starts_with(KEY_MARK) => text.to_owned(),
                hash => hash.and_then(|hash| keys.0.get(hash)).unwrap_or(&"_").to_string(),
            };
            let texts: Vec<String> = call.arguments.iter().map(text).collect();
            self.find_by_text(call, &texts.iter().map(String::as_str).collect::<Vec<_>>())
        };
        let found = with(keys);
        if found.is_ok() {
            return found;
        }
        let taken: Vec<&str> = keys.0.values().copied().collect();
        for hash in hashes().filter(|&hash| !keys.0.contains_key(hash)) {
            for &value in self.values.iter().filter(|value| !taken.contains(value)) {
                let mut tried = keys.clone();
                tried.0.insert(hash.clone(), value);
                if let found @ Ok(_) = with(&tried) {
                    *keys = tried;
                    return found;
                }
            }
        }
        found
    }

    fn find_by_text(&self, call: &Invocation, arguments: &[&str]) -> Result<&'a str, String> {
        if let Meaning::Action(template) = &call.meaning {
            let wanted = fill(template, arguments);
            let mut actions = self.named(&wanted).iter().map(|(action, _)| *action);
            return actions.find(|action| *action == wanted).ok_or(wanted);
        }
        let named = self.named_for(&call.method);
        let mut fitting = named.iter().filter(|(_, fields)| fits(fields, arguments));
        match (fitting.next(), fitting.next()) {
            (Some((action, _)), None) => Ok(action),
            _ => Err(format!("{}({})", call.method, arguments.join(", "))),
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

/// Puts argument N in place of each `{N}`.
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
            matcher.find(
                &Invocation { method: method.into(), meaning, arguments },
                &mut Keys::default(),
            )
        };
        let unknown = |call: &str| Err(call.to_owned());
        assert_eq!(find("log_in", Meaning::Mutates, &["7"]), Ok("LogIn"));
        assert_eq!(find("stop", Meaning::Reads, &[]), Ok("\"stop\""));
        assert_eq!(find("enter", Meaning::Mutates, &["12"]), Ok("Enter(12)"));
        assert_eq!(find("move", Meaning::Mutates, &["1", "2"]), Ok(&*actions[3]));
        assert_eq!(find("move", Meaning::Mutates, &["1"]), unknown("move(1)"));
        assert_eq!(find("enter", Meaning::Reads, &["3"]), unknown("enter(3)"));
        let getter = |method: &'static str| Invocation {
            method: method.into(),
            meaning: Meaning::Reads,
            arguments: Vec::new(),
        };
        assert!(matcher.passes_over(&getter("len")) && !matcher.passes_over(&getter("stop")));
        let mapped = Meaning::Action("Move { x: {1}, y: {0} }".into());
        assert_eq!(find("go", mapped, &["2", "1"]), Ok(&*actions[3]));
    }

    #[test]
    fn keys_without_text_take_the_drivers_values_in_order_of_first_use() {
        let actions = ["Get(1)", "Get(2)", "Put(1)", "Put(2)"].map(String::from);
        let (matcher, mut keys) = (Matcher::new(&actions), Keys::default());
        let calls = [("put", 'x'), ("get", 'y'), ("get", 'x'), ("put", 'y'), ("put", 'z')];
        let found = calls.map(|(method, key)| {
            let arguments = vec![Some(format!("{KEY_MARK}{key}"))];
            let call = Invocation { method: method.into(), meaning: Meaning::Reads, arguments };
            matcher.find(&call, &mut keys)
        });
        assert_eq!(found[..4], ["Put(1)", "Get(2)", "Get(1)", "Put(2)"].map(Ok));
        assert_eq!(found[4], Err("put(_)".to_owned()));
    }
}
