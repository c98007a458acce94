//! The text of requests and answers.

use crate::json;
use crate::model::{Outcome, Reply};
use crate::system::breach::{Offence, excerpt};
use nojson::{RawJson, RawJsonValue};

pub const RESET: &str = "{\"reset\": true}\n";

pub fn request(action: &str) -> String {
    format!("{{\"action\": {}}}\n", json::quoted(action))
}

fn malformed(line: &[u8], cause: impl Into<String>) -> Offence {
    Offence::Malformed { line: excerpt(line), cause: cause.into() }
}

fn object(line: &[u8]) -> Result<RawJson<'_>, Offence> {
    let text = str::from_utf8(line).map_err(|_| malformed(line, "is not UTF-8"))?;
    match RawJson::parse(text) {
        Ok(json) if json.value().kind().is_object() => Ok(json),
        Ok(_) => Err(malformed(line, "is not a JSON object")),
        Err(error) => {
            Err(malformed(line, format!("is not JSON ({})", json::describe(&error, text))))
        }
    }
}

/// The member of `object` with this key. Of two with one key, the last counts.
fn member<'t, 'j>(object: &'j RawJson<'t>, key: &str) -> Option<RawJsonValue<'t, 'j>> {
    let is_it = |name: RawJsonValue| name.to_unquoted_string_str().is_ok_and(|name| name == key);
    Some(object.value().to_object().ok()?.filter(|&(name, _)| is_it(name)).last()?.1)
}

pub fn reply(line: &[u8]) -> Result<Reply, Offence> {
    let object = object(line)?;
    let outcome = member(&object, "outcome").ok_or_else(|| malformed(line, "has no `outcome`"))?;
    let outcome = outcome.to_unquoted_string_str().ok().and_then(|name| Outcome::named(&name));
    let outcome = outcome.ok_or_else(|| {
        malformed(line, r#"has an `outcome` other than "ok", "refused" or "skipped""#)
    })?;
    let output = member(&object, "output").map_or(Ok(None), Option::<String>::try_from);
    let output = output.map_err(|_| malformed(line, "has an `output` that is not a string"))?;
    Ok(Reply::new(outcome).with_output(pac_engine::secrets::conceal(output.unwrap_or_default())))
}

/// An outcome here is left over from a step.
pub fn reset(line: &[u8]) -> Result<(), Offence> {
    if member(&object(line)?, "outcome").is_some() {
        return Err(Offence::Unasked { line: excerpt(line) });
    }
    Ok(())
}

pub fn first_reset(line: &[u8]) -> Result<(), Offence> {
    reset(line).map_err(|offence| match offence {
        Offence::Unasked { .. } => malformed(line, "has an `outcome`, but a reset takes `{}`"),
        other => other,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_makes_one_line_of_json() {
        assert_eq!(request("a\"\n"), "{\"action\": \"a\\\"\\n\"}\n");
    }

    #[test]
    fn an_answer_is_read_or_its_flaw_is_named() {
        let read = |line: &[u8]| match reply(line) {
            Err(Offence::Malformed { cause, .. }) => cause,
            other => other.unwrap().to_string(),
        };
        assert_eq!(read(br#"{"outcome": "refused", "output": "x", "ms": 3}"#), "refused: x");
        assert_eq!(read(br#"{"outcome": "skipped", "output": null}"#), "skipped");
        assert_eq!(read(b"{}"), "has no `outcome`");
        assert_eq!(read(b"[\"ok\"]"), "is not a JSON object");
        assert_eq!(read(b"\xff"), "is not UTF-8");
        assert!(read(br#"{"outcome": "OK"}"#).contains("other than"));
        assert!(read(br#"{"outcome": "ok", "output": 3}"#).contains("not a string"));
        assert!(read(&[b'['; 10_000]).starts_with("is not JSON"));
    }
}
