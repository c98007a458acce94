//! Strings and lists of them, as JSON.
//!
//! serde_json must not be linked: its `PartialEq<Value>` for numbers breaks type inference in the
//! tests of any crate that depends on this one.

use crate::collections::CollectVec;
use nojson::{Json, JsonParseError};

pub fn quoted(text: &str) -> String {
    Json(text).to_string()
}

pub fn unquoted(json: &str) -> Option<String> {
    json.parse().ok().map(|Json(text)| text)
}

pub fn list(texts: &[String]) -> String {
    format!("[{}]", texts.iter().map(|text| quoted(text)).collect_vec().join(", "))
}

pub fn unlisted(json: &str) -> Option<Vec<String>> {
    json.parse().ok().map(|Json(texts)| texts)
}

/// What is wrong with one `line`, and where.
pub fn describe(error: &JsonParseError, line: &str) -> String {
    let column = error.get_line_and_column_numbers(line).map_or(1, |(_, column)| column.get());
    match error {
        JsonParseError::InvalidValue { error, .. } => format!("{error} at column {column}"),
        JsonParseError::UnexpectedEos { .. } => format!("the JSON is cut short at column {column}"),
        _ => format!("the JSON has an unexpected character at column {column}"),
    }
}
