//! Keeps the secrets of the environment out of files and reports.
//!
//! Text from the system under test goes through [`conceal`] as soon as it is taken, so nothing
//! further on ever holds a secret. This uses only `std`, since the recorder is built with it alone.

use std::env;
use std::ffi::OsString;
use std::fmt::Debug;
use std::ops::Range;
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, RwLock};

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
/// A shorter secret is replaced only where it is a whole word, and never if it is a number.
const SHORTEST_DISTINCT: usize = 8;
const SHORTEST_REPLACED: usize = 4;
/// This many letters and digits in a row make a value a secret, whatever its name.
const SHORTEST_KEY: usize = 20;

/// What ends one field of a value that has several.
const FIELD_ENDS: [char; 16] =
    [' ', '\t', '\r', '\n', ',', ';', '&', '?', '=', ':', '"', '\'', '\\', '{', '}', '|'];
/// Such as `xoxb-` or `sk_live_`.
const LONGEST_PREFIX: usize = 8;

/// One way in which a secret can be written, and what is shown in its place.
struct Spelling {
    text: String,
    placeholder: String,
}

/// The longest first, so that a whole URL is replaced before its password.
static SPELLINGS: RwLock<Vec<Spelling>> = RwLock::new(Vec::new());

/// The password in a URL such as `postgres://user:password@host`.
fn password_in(value: &str) -> Option<&str> {
    let authority = value.split_once("://")?.1.split(['/', '?', '#']).next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1).filter(|it| !it.is_empty())
}

/// Whether `text` has a run of letters and digits that only a generated key would have.
fn has_key(text: &str) -> bool {
    let is_key = |run: &str| {
        run.len() >= SHORTEST_KEY
            && run.contains(char::is_numeric)
            && run.contains(char::is_alphabetic)
    };
    text.split(|it: char| !it.is_ascii_alphanumeric()).any(is_key)
}

fn ends_like_a_secret(name: &str) -> bool {
    NAME_PARTS.iter().any(|part| name.ends_with(part))
        || name.rsplit_once('_').is_some_and(|(_, last)| LAST_WORDS.contains(&last))
}

/// Whether `value` has a field such as `Password=..` or `api_key=..`.
fn has_secret_field(value: &str) -> bool {
    let mut names = value.rsplit('=').skip(1).filter_map(|it| it.rsplit(FIELD_ENDS).next());
    names.any(|name| name.eq_ignore_ascii_case("pwd") || ends_like_a_secret(&name.to_uppercase()))
}

fn is_secret(name: &str, value: &str) -> bool {
    let (name, path) = (name.to_uppercase(), Path::new(value));
    let is_named = NAME_PARTS.iter().any(|part| name.contains(part)) || ends_like_a_secret(&name);
    // A path may hold a hash, as those of Nix do.
    let is_key = has_key(value) && !path.is_absolute();
    (is_named || is_key || password_in(value).is_some() || has_secret_field(value))
        && !OWN_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        && !SWITCHES.contains(&value.to_lowercase().as_str())
        && !(path.is_absolute() && path.exists())
}

/// Where the secret parts of a value are. The rest is its structure, which the system may parse: a
/// URL's scheme and host, the names in `user=..;password=..` or in JSON, or a prefix such as `Bearer `.
fn secret_parts(value: &str) -> Vec<Range<usize>> {
    let place = |part: &str| part.as_ptr() as usize - value.as_ptr() as usize;
    let mut parts = Vec::from_iter(password_in(value).map(|it| place(it)..place(it) + it.len()));
    let after_host =
        |(_, rest): (&str, &str)| place(rest) + rest.find(['/', '?']).unwrap_or(rest.len());
    let url = value.split_once("://").filter(|(scheme, _)| !scheme.contains(FIELD_ENDS));
    for field in value[url.map_or(0, after_host)..].split(FIELD_ENDS) {
        let (mut start, end) = (place(field), place(field) + field.len());
        let rest = &value[end..];
        let is_name = rest.starts_with("\":")
            || (rest.starts_with('=') && rest[1..].starts_with(|it| !FIELD_ENDS.contains(&it)))
            || (start == 0
                && rest.starts_with(' ')
                && ["Bearer", "Basic", "Token"].contains(&field));
        let is_database = !parts.is_empty() && url.is_some() && !has_key(field);
        // The `n` of an escaped line end is structure too.
        start += usize::from(value[..start].ends_with('\\') && field.starts_with('n'));
        let is_in_prefix = |it: char| it.is_ascii_lowercase() || it == '_' || it == '-';
        let head = value[start..end].split(|it| !is_in_prefix(it)).next().unwrap_or_default();
        start += head[..head.len().min(LONGEST_PREFIX)].rfind(['_', '-']).map_or(0, |at| at + 1);
        parts.extend((!is_name && !is_database && start < end).then_some(start..end));
    }
    parts
}

/// The name and the value of each secret.
fn secrets() -> Vec<(String, String)> {
    let listed = env::var(LIST_VARIABLE).unwrap_or_default();
    let is_listed = |name: &str| listed.split(',').any(|it| it.trim() == name);
    let text = env::vars_os()
        .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    text.filter(|(name, value)| is_listed(name) || is_secret(name, value)).collect()
}

/// The `Debug` text of a string, a path or a slice, without the quotes or brackets around it.
pub fn unquoted<T: Debug + ?Sized>(value: &T) -> String {
    let quoted = format!("{value:?}");
    quoted[1..quoted.len() - 1].to_owned()
}

fn spellings(secrets: &[(String, String)]) -> Vec<Spelling> {
    let mut all: Vec<Spelling> = Vec::new();
    let mut add = |text: String, placeholder: &str| {
        let is_number = text.bytes().all(|it| it.is_ascii_digit());
        if text.len() >= if is_number { SHORTEST_DISTINCT } else { SHORTEST_REPLACED } {
            // Of two variables with one value, the same one is shown on every machine.
            let key = (std::cmp::Reverse(text.len()), placeholder);
            let at = all
                .partition_point(|it| (std::cmp::Reverse(it.text.len()), &*it.placeholder) < key);
            if all.get(at).is_none_or(|it| it.text != text) {
                all.insert(at, Spelling { text, placeholder: placeholder.to_owned() });
            }
        }
    };
    for (name, value) in secrets {
        let (value, plain) = (value.trim(), format!("${{{name}}}"));
        add(unquoted(value), &plain);
        add(value.to_owned(), &plain);
        if value.len() >= SHORTEST_DISTINCT {
            add(unquoted(value.as_bytes()), &format!("${{{name}:bytes}}"));
        }
        if let Some(password) = password_in(value) {
            add(unquoted(password), &format!("${{{name}:password}}"));
        }
        // The system may parse the value, and give back one part of it.
        for (nth, part) in secret_parts(value).into_iter().map(|it| &value[it]).enumerate() {
            if part.len() >= SHORTEST_DISTINCT && part != value && Some(part) != password_in(value)
            {
                add(unquoted(part), &format!("${{{name}:{}}}", nth + 1));
            }
        }
    }
    all
}

/// Reads the environment again if it has changed, as when the system loads a `.env` file. That
/// happens early, so later calls seldom look.
fn refresh() {
    const EAGER_CALLS: usize = 1_024;
    const LATER_INTERVAL: usize = 256;
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    static SEEN: Mutex<Vec<(OsString, OsString)>> = Mutex::new(Vec::new());
    let call = CALLS.fetch_add(1, Relaxed);
    if call < EAGER_CALLS || call.is_multiple_of(LATER_INTERVAL) {
        let (mut seen, now) =
            (SEEN.lock().unwrap_or_else(PoisonError::into_inner), Vec::from_iter(env::vars_os()));
        if *seen != now {
            (*SPELLINGS.write().unwrap_or_else(PoisonError::into_inner), *seen) =
                (spellings(&secrets()), now);
        }
    }
}

fn with_spellings<T>(read: impl FnOnce(&[Spelling]) -> T) -> T {
    refresh();
    read(&SPELLINGS.read().unwrap_or_else(PoisonError::into_inner))
}

/// `text` with `new` wherever `old` is no part of a longer word.
pub fn replace_word(text: &str, old: &str, new: &str) -> String {
    let is_in_word =
        |letter: Option<char>| letter.is_some_and(|it| it.is_alphanumeric() || it == '_');
    let (mut replaced, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(old) {
        let end = at + old.len();
        if !is_in_word(text[..at].chars().next_back()) && !is_in_word(text[end..].chars().next()) {
            replaced.extend([&text[done..at], new]);
            done = end;
        }
    }
    replaced + &text[done..]
}

fn concealed(mut text: String, spellings: &[Spelling]) -> String {
    for Spelling { text: secret, placeholder } in spellings {
        if text.contains(secret) {
            text = match secret.len() < SHORTEST_DISTINCT {
                true => replace_word(&text, secret, placeholder),
                false => text.replace(secret, placeholder),
            };
        }
    }
    text
}

/// `text` with `${NAME}` in place of the value of each secret variable.
pub fn conceal(text: impl Into<String>) -> String {
    with_spellings(|spellings| concealed(text.into(), spellings))
}

/// Each placeholder that [`conceal`] writes, with the text that it stands for.
pub fn placeholders() -> Vec<(String, String)> {
    with_spellings(|all| all.iter().map(|it| (it.placeholder.clone(), it.text.clone())).collect())
}

/// A variable that `text` has a placeholder for, and that has no value here. Its name must be that of
/// a secret, since the system's own text may look like a placeholder.
pub fn unset_in(text: &str) -> Option<&str> {
    let mut names = text.split("${").skip(1).filter_map(|rest| rest.split([':', '}']).next());
    names.find(|name| is_secret(name, "any") && env::var_os(name).is_none_or(|it| it.is_empty()))
}

/// The length of the longest text that [`conceal`] replaces.
pub fn longest() -> usize {
    with_spellings(|all| all.first().map_or(0, |it| it.text.len()))
}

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
        assert_eq!(crate::values::Placeholder::former("Dear Alice", "Dear ${name}"), None);
    }

    #[test]
    fn each_spelling_shows_as_the_name() {
        let secrets = [
            ("TOKEN", "made\"up-token\n"),
            ("PASS", "root"),
            ("KEYS", "user=bob;password=Made0up0one,xoxb-1111-madeup"),
            ("PIN", "1234"),
            ("URL", "db://me:hunter22@host"),
        ];
        let all = spellings(&secrets.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let token = secrets[0].1.trim();
        for (text, shown) in [
            (format!("{:?}", format!("Bearer {token}")), "\"Bearer ${TOKEN}\""),
            (format!("bad x{token}"), "bad x${TOKEN}"),
            (format!("{:?}", token.as_bytes()), "[${TOKEN:bytes}]"),
            ("bob has Made0up0one, 1111-madeup".to_owned(), "bob has ${KEYS:2}, ${KEYS:3}"),
            ("root, uprooted, 1234".to_owned(), "${PASS}, uprooted, 1234"),
            ("db://me:hunter22@host with hunter22".to_owned(), "${URL} with ${URL:password}"),
        ] {
            assert_eq!(concealed(text, &all), shown);
        }
    }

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
