//! Replaces each secret in a text by the name of its variable.

use super::parts::{has_key, password_in, secret_parts};
use super::variables::{is_secret_only_by_its_key, secrets};
use std::cmp::Reverse;
use std::env;
use std::ffi::OsString;
use std::fmt::Debug;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError, RwLock};

/// A shorter secret is replaced only where it is a whole word, and never if it is a number.
const SHORTEST_DISTINCT: usize = 8;
const SHORTEST_REPLACED: usize = 4;
/// The default passwords of test databases. They hide nothing, and are words that actions and messages have too.
const WELL_KNOWN: [&str; 10] = [
    "admin", "changeme", "example", "guest", "mysql", "password", "postgres", "root", "secret",
    "test",
];

/// A text that belongs to this machine, such as a secret, and the name that is shown in its place.
///
/// It has no `Debug`, since the text must never be shown.
#[derive(Clone, PartialEq)]
pub struct Placeholder {
    /// Such as `${API_TOKEN}`.
    pub name: String,
    pub text: String,
}

/// One for each way in which a secret can be written. The longest text comes first, so that a whole
/// URL is replaced before its password.
static PLACEHOLDERS: RwLock<Vec<Placeholder>> = RwLock::new(Vec::new());

impl Placeholder {
    /// What stood for the first secret of `now` in `was`, if the two are otherwise alike around it.
    /// A snapshot of version 2 holds a secret as it was then.
    pub fn former(was: &str, now: &str) -> Option<Self> {
        let names = placeholders().into_iter().map(|it| it.name);
        let (at, name) = names.filter_map(|name| Some((now.find(&name)?, name))).min()?;
        let (before, after) = (&now[..at], &now[at + name.len()..]);
        let rest = was.strip_prefix(before)?;
        let text =
            &rest[..after.chars().next().map_or(Some(rest.len()), |next| rest.find(next))?];
        (text.len() >= SHORTEST_REPLACED).then(|| Self { name, text: text.to_owned() })
    }
}

/// The `Debug` text of a string, a path or a slice, without the quotes or brackets around it.
pub fn unquoted<T: Debug + ?Sized>(value: &T) -> String {
    let quoted = format!("{value:?}");
    quoted[1..quoted.len() - 1].to_owned()
}

fn placeholders_for(secrets: &[(String, String)]) -> Vec<Placeholder> {
    let mut all: Vec<Placeholder> = Vec::new();
    let mut add = |text: String, name: &str| {
        let is_number = text.bytes().all(|it| it.is_ascii_digit());
        let shortest = if is_number { SHORTEST_DISTINCT } else { SHORTEST_REPLACED };
        // A token in CI may be `test`, and must still show as its name.
        let is_default = name.to_uppercase().contains("PASS") && WELL_KNOWN.contains(&&*text);
        if text.len() >= shortest && !is_default {
            // Of two variables with one value, the same one is shown on every machine.
            let key = (Reverse(text.len()), name);
            let at = all.partition_point(|it| (Reverse(it.text.len()), &*it.name) < key);
            if all.get(at).is_none_or(|it| it.text != text) {
                all.insert(at, Placeholder { name: name.to_owned(), text });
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
        // The words around a commit's hash in a commit message are no secret.
        let is_prose = is_secret_only_by_its_key(name, value);
        // The system may parse the value, and give back one part of it.
        for (nth, part) in secret_parts(value).into_iter().map(|it| &value[it]).enumerate() {
            let is_distinct = part.len() >= SHORTEST_DISTINCT && (!is_prose || has_key(part));
            if is_distinct && part != value && Some(part) != password_in(value) {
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
    const LATER_INTERVAL: usize = 4_096;
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    static SEEN: Mutex<Vec<(OsString, OsString)>> = Mutex::new(Vec::new());
    let call = CALLS.fetch_add(1, Relaxed);
    if call < EAGER_CALLS || call.is_multiple_of(LATER_INTERVAL) {
        let mut seen = SEEN.lock().unwrap_or_else(PoisonError::into_inner);
        let now = Vec::from_iter(env::vars_os());
        if *seen != now {
            let placeholders = placeholders_for(&secrets());
            *PLACEHOLDERS.write().unwrap_or_else(PoisonError::into_inner) = placeholders;
            *seen = now;
        }
    }
}

fn with_placeholders<T>(read: impl FnOnce(&[Placeholder]) -> T) -> T {
    refresh();
    read(&PLACEHOLDERS.read().unwrap_or_else(PoisonError::into_inner))
}

/// `text` with `new` wherever `old` is no part of a longer word.
pub fn replace_word(text: &str, old: &str, new: &str) -> String {
    let is_in_word =
        |letter: Option<char>| letter.is_some_and(|it| it.is_alphanumeric() || it == '_');
    let (mut replaced, mut done) = (String::new(), 0);
    for (at, _) in text.match_indices(old) {
        let end = at + old.len();
        // In `Debug` text, the `n` of an escaped line end belongs to no word.
        let is_after_escape =
            ["\\n", "\\r", "\\t", "\\0"].iter().any(|it| text[..at].ends_with(it));
        let starts_word = is_after_escape || !is_in_word(text[..at].chars().next_back());
        if starts_word && !is_in_word(text[end..].chars().next()) {
            replaced.extend([&text[done..at], new]);
            done = end;
        }
    }
    replaced + &text[done..]
}

fn concealed(mut text: String, placeholders: &[Placeholder]) -> String {
    for Placeholder { name, text: secret } in placeholders {
        if text.contains(secret) {
            text = match secret.len() < SHORTEST_DISTINCT {
                true => replace_word(&text, secret, name),
                false => text.replace(secret, name),
            };
        }
    }
    text
}

/// `text` with `${NAME}` in place of the value of each secret variable.
pub fn conceal(text: impl Into<String>) -> String {
    with_placeholders(|placeholders| concealed(text.into(), placeholders))
}

/// Each placeholder that [`conceal`] writes.
pub fn placeholders() -> Vec<Placeholder> {
    with_placeholders(<[Placeholder]>::to_vec)
}

/// The length of the longest text that [`conceal`] replaces.
pub fn longest() -> usize {
    with_placeholders(|all| all.first().map_or(0, |it| it.text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_spelling_shows_as_the_name() {
        let secrets = [
            ("TOKEN", "made\"up-token\n"),
            ("PASS", "boot"),
            ("POSTGRES_PASSWORD", "postgres"),
            ("DB", "db://me:postgres@host"),
            ("API_TOKEN", "test"),
            ("CI_COMMIT_MESSAGE", "Revert Withdraw overflow 0123456789abcdef0123456789abcdef"),
            ("KEYS", "user=bob;password=Made0up0one,xoxb-1111-madeup"),
            ("PIN", "1234"),
            ("URL", "db://me:hunter22@host"),
        ];
        let all =
            placeholders_for(&secrets.map(|(name, value)| (name.to_owned(), value.to_owned())));
        let token = secrets[0].1.trim();
        for (text, shown) in [
            (format!("{:?}", format!("Bearer {token}")), "\"Bearer ${TOKEN}\""),
            (format!("bad x{token}"), "bad x${TOKEN}"),
            (format!("{:?}", token.as_bytes()), "[${TOKEN:bytes}]"),
            ("bob has Made0up0one, 1111-madeup".to_owned(), "bob has ${KEYS:2}, ${KEYS:3}"),
            ("Bearer test".to_owned(), "Bearer ${API_TOKEN}"),
            ("boot, rebooted, 1234".to_owned(), "${PASS}, rebooted, 1234"),
            (format!("{:?}", "bob\nboot"), "\"bob\\n${PASS}\""),
            ("Withdraw(postgres): overflow".to_owned(), "Withdraw(postgres): overflow"),
            ("db://me:hunter22@host with hunter22".to_owned(), "${URL} with ${URL:password}"),
        ] {
            assert_eq!(concealed(text, &all), shown);
        }
    }

    #[test]
    fn a_name_that_is_no_secrets_has_no_former_value() {
        assert!(Placeholder::former("Dear Alice", "Dear ${name}").is_none());
    }
}
