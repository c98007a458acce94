//! The text of requests and answers.

use super::breach::{Offence, excerpt};
use crate::model::{Outcome, Reply};
use serde_json::{Map, Value};

pub const RESET: &str = "{\"reset\": true}\n";

pub fn request(action: &str) -> String {
    format!("{{\"action\": {}}}\n", Value::from(action))
}

fn malformed(line: &[u8], cause: impl Into<String>) -> Offence {
    Offence::Malformed { line: excerpt(line), cause: cause.into() }
}

fn object(line: &[u8]) -> Result<Map<String, Value>, Offence> {
    let text = str::from_utf8(line).map_err(|_| malformed(line, "is not UTF-8"))?;
    match serde_json::from_str(text) {
        Ok(Value::Object(object)) => Ok(object),
        Ok(_) => Err(malformed(line, "is not a JSON object")),
        Err(error) => Err(malformed(line, format!("is not JSON ({error})"))),
    }
}

pub fn reply(line: &[u8]) -> Result<Reply, Offence> {
    let mut object = object(line)?;
    let outcome = object.get("outcome").ok_or_else(|| malformed(line, "has no `outcome`"))?;
    let outcome = outcome.as_str().and_then(Outcome::named).ok_or_else(|| {
        malformed(line, r#"has an `outcome` other than "ok", "refused" or "skipped""#)
    })?;
    match object.remove("output") {
        None | Some(Value::Null) => Ok(Reply::new(outcome)),
        Some(Value::String(output)) => Ok(Reply::new(outcome).with_output(output)),
        Some(_) => Err(malformed(line, "has an `output` that is not a string")),
    }
}

/// An outcome here is left over from a step.
pub fn reset(line: &[u8]) -> Result<(), Offence> {
    if object(line)?.contains_key("outcome") {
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
