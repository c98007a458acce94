//! Strings and lists of them, as JSON.
//!
//! serde_json must not be linked: its `PartialEq<Value>` for numbers breaks type inference in the
//! tests of any crate that depends on this one.

use nojson::Json;

pub fn quoted(text: &str) -> String {
    Json(text).to_string()
}

pub fn unquoted(json: &str) -> Option<String> {
    json.parse().ok().map(|Json(text)| text)
}

pub fn list(texts: &[String]) -> String {
    format!("[{}]", texts.iter().map(|text| quoted(text)).collect::<Vec<_>>().join(", "))
}

pub fn unlisted(json: &str) -> Option<Vec<String>> {
    json.parse().ok().map(|Json(texts)| texts)
}
