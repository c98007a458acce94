//! Finds the secret parts of a value that has a structure, such as a URL or a connection string.

use std::ops::Range;

/// This many letters and digits in a row make a value a secret, whatever its name.
const SHORTEST_KEY: usize = 20;

/// What ends one field of a value that has several.
pub(super) const FIELD_ENDS: [char; 16] =
    [' ', '\t', '\r', '\n', ',', ';', '&', '?', '=', ':', '"', '\'', '\\', '{', '}', '|'];
/// Such as `xoxb-` or `sk_live_`.
const LONGEST_PREFIX: usize = 8;

/// The password in a URL such as `postgres://user:password@host`.
pub(super) fn password_in(value: &str) -> Option<&str> {
    let authority = value.split_once("://")?.1.split(['/', '?', '#']).next()?;
    Some(authority.rsplit_once('@')?.0.split_once(':')?.1).filter(|it| !it.is_empty())
}

/// Whether `text` has a run of letters and digits that only a generated key would have.
pub(super) fn has_key(text: &str) -> bool {
    let is_key = |run: &str| {
        run.len() >= SHORTEST_KEY
            && run.contains(char::is_numeric)
            && run.contains(char::is_alphabetic)
    };
    text.split(|it: char| !it.is_ascii_alphanumeric()).any(is_key)
}

/// Where the secret parts of a value are. The rest is its structure, which the system may parse: a
/// URL's scheme and host, the names in `user=..;password=..` or in JSON, or a prefix such as `Bearer `.
pub(super) fn secret_parts(value: &str) -> Vec<Range<usize>> {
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
