//! Decides which variables of the environment are secrets, by their names and their values.

use super::parts::{FIELD_ENDS, has_key, password_in};
use std::env;
use std::path::Path;

/// Lists more variables to keep secret, separated by commas.
const LIST_VARIABLE: &str = "PAC_SECRETS";
/// A name that holds one of these is a secret's, as in `PGPASSWORD` or `SECRET_KEY_BASE`.
const NAME_PARTS: [&str; 10] = [
    "TOKEN",
    "SECRET",
    "PASSWORD",
    "PASSWD",
    "PASSPHRASE",
    "CREDENTIAL",
    "APIKEY",
    "WEBHOOK",
    "AUTHORIZATION",
    "BEARER",
];
/// So is a name whose last word is one of these, as in `STRIPE_KEY`.
const LAST_WORDS: [&str; 13] = [
    "KEY", "KEYS", "PASS", "PWD", "PW", "PIN", "AUTH", "PAT", "JWT", "DSN", "SALT", "COOKIE", "SK",
];
/// Cargo and we set these. They are about the build, whatever a package is called.
const OWN_PREFIXES: [&str; 5] = ["CARGO_PKG_", "CARGO_BIN_", "CARGO_CRATE_", "NEXTEST", "PAC_"];
/// A variable with such a value is a switch.
const SWITCHES: [&str; 10] = ["", "0", "1", "true", "false", "yes", "no", "on", "off", "none"];

fn ends_like_a_secret(name: &str) -> bool {
    NAME_PARTS.iter().any(|part| name.ends_with(part))
        || name.rsplit_once('_').is_some_and(|(_, last)| LAST_WORDS.contains(&last))
}

/// Whether `value` has a field such as `Password=..` or `api_key=..`.
fn has_secret_field(value: &str) -> bool {
    let mut names = value.rsplit('=').skip(1).filter_map(|it| it.rsplit(FIELD_ENDS).next());
    names.any(|name| name.eq_ignore_ascii_case("pwd") || ends_like_a_secret(&name.to_uppercase()))
}

/// Whether its name, or that of one of its fields, says that it is a secret.
fn is_declared(name: &str, value: &str) -> bool {
    let name = name.to_uppercase();
    NAME_PARTS.iter().any(|part| name.contains(part))
        || ends_like_a_secret(&name)
        || password_in(value).is_some()
        || has_secret_field(value)
}

fn is_listed(name: &str) -> bool {
    env::var(LIST_VARIABLE).is_ok_and(|all| all.split(',').any(|it| it.trim() == name))
}

pub(super) fn is_secret_only_by_its_key(name: &str, value: &str) -> bool {
    !is_declared(name, value) && !is_listed(name)
}

fn is_secret(name: &str, value: &str) -> bool {
    let (name, path) = (name.to_uppercase(), Path::new(value));
    // A path may hold a hash, as those of Nix do.
    let is_key = has_key(value) && !path.is_absolute();
    (is_key || is_declared(&name, value))
        && !OWN_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        && !SWITCHES.contains(&value.to_lowercase().as_str())
        && !(path.is_absolute() && path.exists())
}

/// The name and the value of each secret.
pub(super) fn secrets() -> Vec<(String, String)> {
    let text = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    text.filter(|(name, value)| is_listed(name) || is_secret(name, value)).collect()
}

/// A variable that `text` has a placeholder for, and that has no value here. Its name must be that of
/// a secret, since the system's own text may look like a placeholder.
pub fn unset_in(text: &str) -> Option<&str> {
    let mut names = text.split("${").skip(1).filter_map(|rest| rest.split([':', '}']).next());
    names.find(|name| is_secret(name, "any") && env::var_os(name).is_none_or(|it| it.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_told_by_its_name_or_by_its_value() {
        for (name, value) in [
            ("ACME_API_TOKEN", "made-up"),
            ("PGPASSWORD", "hunter2"),
            ("stripe_key", "abcd"),
            ("CARGO_REGISTRY_TOKEN", "made-up"),
            ("DATABASE_URL", "postgres://me:hunter2@db/shop"),
            ("FEED_URL", "https://feed.invalid/v1?api_key=0123456789abcdef01234567"),
            ("AUTHORIZATION", "Bearer made-up"),
            ("DB_CONNECTION", "Server=db;User Id=sa;Password=made-up"),
            ("FEED_URL", "https://feed.invalid/v1?token=made-up"),
            ("LICENCE", "x-0123456789abcdefghijklmn"),
        ] {
            assert!(is_secret(name, value), "{name}");
        }
        for (name, value) in [
            ("USE_AUTH", "true"),
            ("KEY_PREFIX", "users"),
            ("RUST_LOG", "token_service=debug"),
            ("PWD", "/nowhere"),
            ("TOKEN_FILE", env!("CARGO_MANIFEST_DIR")),
            ("DATABASE_URL", "postgres://db:5432/a@b"),
            ("RUSTUP_TOOLCHAIN", "1.89.0-x86_64-unknown-linux-gnu"),
        ] {
            assert!(!is_secret(name, value), "{name}");
        }
    }

    #[test]
    fn the_systems_own_text_is_not_taken_for_a_placeholder() {
        assert_eq!(unset_in("${name} in ${TMPDIR}, ${UNSET_TOKEN:1}"), Some("UNSET_TOKEN"));
    }
}
