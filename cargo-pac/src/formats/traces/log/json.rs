//! An event log as JSON: an object for each step, one a line or all in an array. Each key is a column.

use super::table::{Keyed, Table};
use crate::formats::traces::{Lines, Reader};
use pac_runtime::Error;
use serde_json::value::RawValue;
use serde_json::{Deserializer, Map, Value};

const NO_OBJECT: &str = r#"expected a JSON object: a step such as {"case": 1, "action": "Open"}, or a trace such as {"actions": ["Open"], "outcomes": ["ok"]}"#;

pub fn read(lines: &mut Lines, reader: &mut Reader) -> Result<(), Error> {
    let (first_line, text) = lines.whole()?;
    // A comment leaves its line, so that errors name the right one.
    let text = Vec::from_iter(
        text.lines().map(|it| if it.trim_start().starts_with('#') { "" } else { it }),
    )
    .join("\n");
    let events: Result<Vec<&RawValue>, _> = match text.trim_start().starts_with('[') {
        true => serde_json::from_str(&text),
        false => Deserializer::from_str(&text).into_iter().collect(),
    };
    let events = events.map_err(|error| reader.error(first_line + error.line() - 1, &error))?;
    let (mut keyed, mut line, mut done) = (Keyed::default(), first_line, 0);
    for event in events {
        let start = event.get().as_ptr().addr() - text.as_ptr().addr();
        line += text[std::mem::replace(&mut done, start)..start].matches('\n').count();
        let object: Map<String, Value> =
            serde_json::from_str(event.get()).map_err(|_| reader.error(line, NO_OBJECT))?;
        if !object.is_empty() && object.values().all(Value::is_array) {
            return Err(reader.error(line, format!("{NO_OBJECT}, each on a line of its own")));
        }
        let cell = |(key, value)| match value {
            Value::String(text) => (key, text.trim().to_owned()),
            Value::Null => (key, String::new()),
            other => (key, other.to_string()),
        };
        keyed.add(line, object.into_iter().map(cell)).map_err(|cause| reader.error(line, cause))?;
    }
    let Some(header) = keyed.header() else { return Ok(()) };
    super::read(&Table::new(header, &|| keyed.rows()), reader)
}
