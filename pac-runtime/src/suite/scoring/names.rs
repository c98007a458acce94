//! Names for suggested tests.

use crate::collections::CollectVec;
use crate::{Outcome, text};

const MOST_STEPS_IN_NAME: usize = 3;

/// Names a test of the last of `actions`. A hash tells a long way there from others.
pub(super) fn name(actions: &[String], outcome: Option<Outcome>) -> String {
    let words: Vec<String> = actions.iter().map(|action| snake_case(action)).collect_vec();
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

/// Adds a number to the name, if it is `taken`.
pub fn name_apart(name: String, taken: &[String]) -> String {
    let mut numbered = (2..).map(|number| format!("{name}_{number}"));
    if taken.contains(&name) {
        numbered.find(|it| !taken.contains(it)).unwrap_or(name)
    } else {
        name
    }
}

/// Gives `log_in_7` for `LogIn(7)`. The result can be a part of a Rust name, whatever the text.
pub fn snake_case(text: &str) -> String {
    let (mut spaced, mut before) = (String::new(), ' ');
    for letter in text.chars() {
        if letter.is_ascii_uppercase() && before.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if letter.is_ascii_alphanumeric() { letter.to_ascii_lowercase() } else { ' ' });
        before = letter;
    }
    let words = spaced.split_whitespace().collect_vec();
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
