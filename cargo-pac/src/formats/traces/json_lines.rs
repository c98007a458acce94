//! Our own trace files: one JSON object a line.

use super::{Lines, Reader};
use pac_engine::model::{Form, Label};
use pac_runtime::__tooling::store::Trace;
use pac_runtime::Error;

pub(super) fn read(lines: &mut Lines, reader: &mut Reader) -> Result<(), Error> {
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
    }
    Ok(())
}
