//! Our own trace files: one JSON object a line.

use super::{Lines, Reader};
use pac_engine::model::{Form, Label};
use pac_engine::text::printable;
use pac_runtime::__protocol::Trace;
use pac_runtime::Error;
use std::collections::BTreeMap;

/// At most this many unknown keys get a note.
const MOST_OTHER_KEYS: usize = 10;

pub(super) fn read(lines: &mut Lines, reader: &mut Reader) -> Result<(), Error> {
    let mut other_keys = BTreeMap::new();
    while let Some((number, line)) = lines.next()? {
        let trace = Trace::parse(line).map_err(|cause| reader.error(number, cause))?;
        let replies = trace.replies().ok_or_else(|| {
            reader.error(
                number,
                "there is neither `outcomes` nor `accepted`, so there is nothing to learn",
            )
        })?;
        let (form, steps) = if trace.outcomes.is_some() {
            (Form::Steps, replies.len())
        } else {
            (Form::Sequences, trace.actions.len())
        };
        trace.actions[..steps].iter().for_each(|name| _ = reader.push(name));
        let labels: Vec<Label> =
            replies.iter().map(|reply| reader.vocabulary.label(reply)).collect();
        reader.finish(form, &labels, &[number])?;
        for key in trace.other_keys.into_keys() {
            if other_keys.len() < MOST_OTHER_KEYS {
                other_keys.entry(key).or_insert(number);
            }
        }
    }
    for (key, line) in other_keys {
        reader.note(format!(
            "the key `{:.40}` on line {line} is unknown, and is left out",
            printable(&key)
        ));
    }
    Ok(())
}
