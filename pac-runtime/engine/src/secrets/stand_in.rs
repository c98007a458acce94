//! Makes up other values for the secrets.

use super::parts::{FIELD_ENDS, password_in, secret_parts};
use super::variables::secrets;

/// Another value for each secret variable, for an experiment that finds what is computed from one.
///
/// If it `keeps_form`, a value keeps its length and its structure, in case the system checks them.
/// Otherwise its length, its punctuation and a prefix such as `sk_live_` change; and a URL with a
/// password gets another user and path, at a host that can't exist.
pub fn stand_ins(keeps_form: bool) -> Vec<(String, String)> {
    let replace = |(name, value): (String, String)| (name, stand_in(&value, keeps_form));
    secrets().into_iter().map(replace).collect()
}

fn stand_in(value: &str, keeps_form: bool) -> String {
    const ALPHABETS: [&str; 5] =
        ["0123456789", "abcdef", "ghijklmnopqrstuvwxyz", "ABCDEF", "GHIJKLMNOPQRSTUVWXYZ"];
    let url = value.split_once("://").filter(|_| password_in(value).is_some());
    if let Some((scheme, _)) = url.filter(|(scheme, _)| !keeps_form && !scheme.contains(FIELD_ENDS))
    {
        let password = stand_in(password_in(value).unwrap_or_default(), false);
        return format!("{scheme}://stand-in:{password}@stand-in.invalid:9/stand-in");
    }
    if !keeps_form && !value.contains(FIELD_ENDS) {
        let letters = value.replace(|it: char| !it.is_ascii_alphanumeric(), "a");
        return format!("ab-{}0a1b-cdef", stand_in(&letters, true));
    }
    let parts = secret_parts(value);
    let other = |(at, letter): (usize, char)| {
        let alphabet = ALPHABETS
            .iter()
            .find(|it| it.contains(letter) && parts.iter().any(|it| it.contains(&at)));
        let mut letters = alphabet.into_iter().flat_map(|it| it.chars().cycle()).skip(at % 64 * 7);
        letters.find(|&it| it != letter).unwrap_or(letter)
    };
    let mut changed: String = value.char_indices().map(other).collect();
    if let Some(last) = parts.last().filter(|_| !keeps_form) {
        changed.insert_str(last.end, "0a1b-cdef");
    }
    changed
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stand_in_differs_in_each_letter_and_can_keep_the_form() {
        for (value, kept) in [
            ("sk_0a9Z-ff00", "sk_-"),
            ("Bearer abc=", "Bearer ="),
            ("user=bob;password=é1", "user=;password=é"),
            ("db://me:pw@host/shop", "db://me:@host/shop"),
            (r#"{"key":"AB\nCD"}"#, r#"{"key":"\n"}"#),
        ] {
            let other = stand_in(value, true);
            let same = value.chars().zip(other.chars()).filter(|(a, b)| a == b);
            assert_eq!(String::from_iter(same.map(|it| it.0)), kept);
            assert!(other.len() == value.len() && stand_in(value, false).len() > value.len());
        }
        assert!(
            stand_in("db://me:pw@host:1/shop", false).ends_with("@stand-in.invalid:9/stand-in")
        );
        assert!(!stand_in("sk_test_a@b", false).contains(['_', '@']));
    }
}
