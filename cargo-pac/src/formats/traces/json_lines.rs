//! Our own trace files: one JSON object a line.

use super::{Lines, Reader};
use pac_runtime::__private::model::{Form, Label};
use pac_runtime::__private::store::Trace;
use pac_runtime::{Error, Reply};

pub(super) fn read(lines: &mut Lines, reader: &mut Reader) -> Result<(), Error> {
    while let Some((number, line)) = lines.next()? {
        let trace = Trace::parse(line).map_err(|cause| reader.error(number, cause))?;
        let outcomes = trace.said().ok_or_else(|| {
            reader.error(
                number,
                "there is neither `outcomes` nor `accepted`, so there is nothing to learn",
            )
        })?;
        let (form, steps) = if trace.outcomes.is_some() {
            (Form::Steps, outcomes.len())
        } else {
            (Form::Sequences, trace.actions.len())
        };
        trace.actions[..steps].iter().for_each(|name| reader.push(name));
        let label = |(step, &outcome)| {
            let output = trace
                .outputs
                .as_ref()
                .and_then(|outputs: &Vec<Option<String>>| outputs.get(step).cloned().flatten());
            let ends = trace.ended && form == Form::Steps && step + 1 == steps;
            reader
                .vocabulary
                .label(&Reply::new(outcome).with_output(output.unwrap_or_default()).ending(ends))
        };
        let labels: Vec<Label> = outcomes.iter().enumerate().map(label).collect();
        reader.finish(form, &labels, &[number])?;
    }
    Ok(())
}
