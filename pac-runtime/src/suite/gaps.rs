//! What a suite leaves out of a closed model, and what a suggestion checks, in words.

use crate::model::{Label, Machine, Paths, StateId, Symbol, Vocabulary};
use crate::order::Order;
use crate::{Outcome, text};

const MOST_NAMED: usize = 12;
const MOST_GAPS: usize = 100;
const MOST_STEPS_IN_NAME: usize = 3;

/// The widest first.
pub(super) fn describe(
    machine: &Machine,
    vocabulary: &Vocabulary,
    untaken: &[(StateId, Symbol)],
) -> Vec<String> {
    let mut missed = vec![Vec::new(); machine.action_count()];
    untaken.iter().for_each(|&(state, symbol)| missed[symbol.index()].push(state));
    let (mut uncalled, mut by_outcome, mut by_state) = (Vec::new(), Vec::new(), Vec::new());
    for (symbol, missed) in machine.symbols().zip(missed).filter(|(_, it)| !it.is_empty()) {
        let name = vocabulary.name(symbol);
        let is_all_missed = |is: fn(Label) -> bool| {
            let has = |state: &StateId| is(machine.step(*state, symbol).label);
            let count = missed.iter().copied().filter(has).count();
            count > 0 && count == machine.states().filter(has).count()
        };
        if is_all_missed(Label::is_scored) {
            uncalled.push(name);
        } else if is_all_missed(Label::is_refused) {
            by_outcome.push(format!("`{name}` is never refused"));
        } else if is_all_missed(Label::is_ok) {
            by_outcome.push(format!("`{name}` is only ever refused"));
        } else {
            by_state.extend(missed.iter().map(|&state| (state, name)));
        }
    }
    by_state.order_by_key(|&(state, _)| state);
    let paths = Paths::new(machine, StateId::START);
    let in_state = |(state, name): (StateId, &str)| match paths.to(state).unwrap_or_default() {
        way if way.is_empty() => format!("no test calls `{name}` at the start"),
        way => format!("no test calls `{name}` after {}", text::sequence(&vocabulary.names(&way))),
    };
    let uncalled = (!uncalled.is_empty())
        .then(|| format!("no test calls {}", text::list(&uncalled, MOST_NAMED)));
    let all = uncalled.into_iter().chain(by_outcome).chain(by_state.into_iter().map(in_state));
    all.take(MOST_GAPS).collect()
}

/// For a test of the last of `actions`. A long way there is told from others by its hash.
pub(super) fn name(actions: &[String], outcome: Option<Outcome>) -> String {
    let words: Vec<String> = actions.iter().map(|action| snake_case(action)).collect();
    let Some((last, before)) = words.split_last() else { return "starts".to_owned() };
    let said = match outcome {
        Some(Outcome::Ok) => "succeeds",
        Some(Outcome::Refused) => "is_refused",
        _ => "is_skipped",
    };
    let way = before[before.len().saturating_sub(MOST_STEPS_IN_NAME)..].join("_");
    match before.len() {
        0 => format!("{last}_{said}_at_first"),
        1..=MOST_STEPS_IN_NAME => format!("{last}_{said}_after_{way}"),
        _ => {
            let hash = text::stable_hash(&actions.join("\0")) & 0xffff;
            format!("{last}_{said}_after_{way}_{hash:04x}")
        }
    }
}

/// With a number, if it is `taken`.
pub fn name_apart(name: String, taken: &[String]) -> String {
    let mut numbered = (2..).map(|number| format!("{name}_{number}"));
    if taken.contains(&name) {
        numbered.find(|it| !taken.contains(it)).unwrap_or(name)
    } else {
        name
    }
}

/// `log_in_7` for `LogIn(7)`. It is a part of a Rust name, whatever the text.
pub fn snake_case(text: &str) -> String {
    let (mut spaced, mut before) = (String::new(), ' ');
    for letter in text.chars() {
        if letter.is_ascii_uppercase() && before.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
        before = letter;
    }
    let words = Vec::from_iter(spaced.split_whitespace());
    if words.is_empty() { "step".to_owned() } else { words.join("_") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_says_what_is_checked_and_is_an_identifier() {
        let named = |actions: &[&str], outcome| {
            name(&Vec::from_iter(actions.iter().map(ToString::to_string)), Some(outcome))
        };
        assert_eq!(named(&["LogIn { pin: 7 }"], Outcome::Ok), "log_in_pin_7_succeeds_at_first");
        assert_eq!(named(&["\"é\"", "Ship"], Outcome::Refused), "ship_is_refused_after_step");
        assert_ne!(
            named(&["A", "B", "B", "B", "C"], Outcome::Ok),
            named(&["Z", "B", "B", "B", "C"], Outcome::Ok)
        );
        assert_eq!(name_apart("a".into(), &["a".into(), "a_2".into()]), "a_3");
    }
}
