//! Warns of two names that may be one name, typed in two ways.

use pac_engine::model::Vocabulary;
use pac_engine::text::list;
use std::collections::HashMap;
use unicode_normalization::UnicodeNormalization;

const MOST_SHOWN: usize = 10;

/// A warning for each pair of actions or of outputs that look alike.
pub fn lookalikes(vocabulary: &Vocabulary) -> Vec<String> {
    // A single letter's case counts.
    let action = |name: &str| match String::from_iter(name.nfkc()) {
        letter if letter.len() <= 1 => letter,
        name => name.trim().trim_end_matches('.').to_lowercase(),
    };
    let mut warnings = pairs(vocabulary.actions(), action, "actions");
    warnings.extend(pairs(vocabulary.outputs(), |text| text.nfc().collect(), "outputs"));
    if warnings.len() > MOST_SHOWN {
        let more = warnings.split_off(MOST_SHOWN - 1).len();
        warnings.push(format!("{more} more pairs of names look alike"));
    }
    warnings
}

fn pairs(names: &[String], plain: fn(&str) -> String, what: &str) -> Vec<String> {
    let mut seen = HashMap::new();
    let warning = |name| {
        let both = list(&[seen.insert(plain(String::as_str(name)), name)?, name], 2);
        Some(format!("{both} look alike, but are taken for two {what}"))
    };
    names.iter().filter_map(warning).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use pac_runtime::{Outcome, Reply};

    fn warnings(actions: &[&str], outputs: &[&str]) -> Vec<String> {
        let mut vocabulary = Vocabulary::default();
        for action in actions {
            vocabulary.add_action(action);
        }
        for &output in outputs {
            vocabulary.label(&Reply::new(Outcome::Ok).with_output(output));
        }
        lookalikes(&vocabulary)
    }

    #[test]
    fn each_pair_that_differs_only_in_typing_gets_a_warning() {
        let accented = ["caf\u{e9}", "cafe\u{301}"];
        let found =
            warnings(&["Open", accented[0], " OPEN.", accented[1], "K", "\u{212a}"], &accented);
        assert!(found[0].starts_with("`Open`, ` OPEN.` look alike"), "{found:?}");
        assert!(found.len() == 4 && found[3].ends_with("two outputs"), "{found:?}");
        assert_eq!(warnings(&["K", "k", "Send(1)", "Send(-1)"], &["Yes", "yes"]), [""; 0]);
    }
}
