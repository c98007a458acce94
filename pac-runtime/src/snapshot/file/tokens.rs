//! The words of a line: bare ones, and users' text, as a JSON string or between backticks.

use crate::collections::CollectVec;
use crate::json;
use crate::model::{Outcome, Reply};

/// A word of a line: a keyword or a number, or else users' text without its quotes.
#[derive(Debug, PartialEq)]
pub(super) enum Token<'t> {
    Bare(&'t str),
    Quoted(String),
}
use Token::{Bare, Quoted};

pub(super) fn tokens(mut line: &str) -> Result<Vec<Token<'_>>, String> {
    let mut tokens = Vec::new();
    while !line.is_empty() {
        let end = if line.starts_with('"') {
            let (text, end) = first_string(line).ok_or("this is not a whole JSON string")?;
            tokens.push(Quoted(text));
            end
        } else if let Some(rest) = line.strip_prefix('`') {
            let (text, _) = rest.split_once('`').ok_or("this backtick is never closed")?;
            tokens.push(Quoted(text.to_owned()));
            text.len() + 2
        } else {
            let end = line.find(char::is_whitespace).unwrap_or(line.len());
            tokens.push(Bare(&line[..end]));
            end
        };
        line = line[end..].trim_start();
    }
    Ok(tokens)
}

/// The text of the JSON string that `line` starts with, and where that ends.
fn first_string(line: &str) -> Option<(String, usize)> {
    let mut is_escaped = false;
    let closes = |letter| {
        let is_end = letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        is_end
    };
    let end = line[1..].find(closes)? + 2;
    Some((json::unquoted(&line[..end])?, end))
}

pub(super) fn number<T: std::str::FromStr>(text: &str) -> Result<T, String> {
    text.parse().map_err(|_| format!("expected a number, not `{}`", crate::text::printable(text)))
}

/// `None` for `unknown`, and for the nothing that a DFA's transition has.
pub(super) fn reply(tokens: &[Token]) -> Result<Option<Reply>, String> {
    let outcome =
        |name| Outcome::named(name).map(Reply::new).ok_or("expected `ok`, `refused` or `skipped`");
    match tokens {
        [] | [Bare("unknown")] => Ok(None),
        [Bare(name)] => Ok(Some(outcome(name)?)),
        [Bare(name), Quoted(output)] => Ok(Some(outcome(name)?.with_output(output))),
        _ => Err("expected an outcome, and at most one quoted output".to_owned()),
    }
}

/// The strings that `tokens` start with, and the rest.
pub(super) fn names<'a, 't>(tokens: &'a [Token<'t>]) -> (Vec<String>, &'a [Token<'t>]) {
    let name = |token: &Token| if let Quoted(name) = token { Some(name.clone()) } else { None };
    let names: Vec<String> = tokens.iter().map_while(name).collect_vec();
    let rest = &tokens[names.len()..];
    (names, rest)
}

/// `Debug` text is often full of quotes, which JSON would make hard to read.
pub(super) fn quoted(text: &str) -> String {
    match text.contains(['"', '\\']) && !text.contains(|it: char| it == '`' || it.is_control()) {
        true => format!("`{text}`"),
        false => json::quoted(text),
    }
}

/// The line that has these tokens, as it is written.
pub(super) fn line_text(tokens: &[Token]) -> String {
    let text = |token: &Token| match token {
        Bare(word) => (*word).to_owned(),
        Quoted(text) => quoted(text),
    };
    tokens.iter().map(text).collect_vec().join(" ")
}

pub(super) fn all_quoted(texts: &[impl AsRef<str>]) -> String {
    texts.iter().map(|text| quoted(text.as_ref())).collect_vec().join(" ")
}

pub(super) fn reply_text(reply: Option<&Reply>) -> String {
    let Some(reply) = reply else { return "unknown".to_owned() };
    reply.output().map_or(reply.outcome().to_string(), |output| {
        format!("{} {}", reply.outcome(), quoted(output))
    })
}
