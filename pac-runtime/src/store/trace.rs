//! One execution, as a line of a trace file.

use crate::collections::CollectVec;
use crate::model::{Form, Label, Outcome, Reply, Symbol, Vocabulary};
use serde::de::{Error as _, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};
use std::collections::BTreeMap;

/// One sequence and its answers, as a line of a trace file holds them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trace {
    /// The test that it came from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    pub actions: Vec<String>,
    /// One for each step that ran.
    #[serde(default, skip_serializing_if = "Option::is_none", deserialize_with = "outcomes")]
    pub outcomes: Option<Vec<Outcome>>,
    /// The verdict on the whole sequence, in place of `outcomes`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub accepted: Option<bool>,
    /// The whole sequence was skipped.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub skipped: bool,
    /// One for each outcome, or one for the verdict.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub outputs: Option<Vec<Option<String>>>,
    /// No step can follow the last one.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub ended: bool,
    /// The keys of its line that are none of the above.
    #[serde(flatten, skip_serializing)]
    pub other_keys: BTreeMap<String, IgnoredAny>,
}

fn outcomes<'de, D: Deserializer<'de>>(from: D) -> Result<Option<Vec<Outcome>>, D::Error> {
    let read = |word: &String| {
        Outcome::of_word(word)
            .ok_or_else(|| D::Error::unknown_variant(word, &["ok", "refused", "skipped"]))
    };
    Option::<Vec<String>>::deserialize(from)?.map(|it| it.iter().map(read).collect()).transpose()
}

impl Trace {
    /// One line of a trace file. The error is its cause, without the place.
    pub fn parse(line: &str) -> Result<Self, String> {
        if !line.trim_start().starts_with('{') {
            return Err(
                r#"expected a JSON object, such as {"actions": ["Open"], "outcomes": ["ok"]}"#
                    .to_owned(),
            );
        }
        let trace: Self = crate::message::decode(line).map_err(|error| error.to_string())?;
        let (actions, is_whole) = (trace.actions.len(), trace.accepted.is_some() || trace.skipped);
        let replies = if is_whole { 1 } else { trace.outcomes.as_ref().map_or(actions, Vec::len) };
        match (&trace.outcomes, &trace.outputs) {
            (Some(_), _) if is_whole => {
                Err("give `outcomes` or a verdict on the whole sequence, not both".to_owned())
            }
            (Some(outcomes), _)
                if outcomes.len() > actions
                    || (outcomes.len() < actions
                        && outcomes.last() != Some(&Outcome::Refused)
                        && !trace.ended) =>
            {
                Err(format!(
                    "there are {actions} actions and {replies} outcomes; only a refusal may cut a trace short"
                ))
            }
            (_, Some(outputs)) if outputs.len() != replies => {
                Err(format!("there are {} outputs for {replies} outcomes", outputs.len()))
            }
            _ => Ok(trace),
        }
    }

    /// The outcomes with their outputs.
    pub fn replies(&self) -> Option<Vec<Reply>> {
        let outcomes = self.said()?;
        let reply = |(step, &outcome): (usize, &Outcome)| {
            let output = self.outputs.as_ref().and_then(|outputs| outputs.get(step)?.clone());
            let ends = self.ended && self.outcomes.is_some() && step + 1 == outcomes.len();
            Reply::new(outcome).with_output(output.unwrap_or_default()).ending(ends)
        };
        Some(outcomes.iter().enumerate().map(reply).collect_vec())
    }

    /// An outcome for each step that ran, or one for the whole; `None` if the trace gives only actions.
    pub fn said(&self) -> Option<Vec<Outcome>> {
        let verdict =
            self.accepted.map(|accepted| if accepted { Outcome::Ok } else { Outcome::Refused });
        let whole = if self.skipped { Some(Outcome::Skipped) } else { verdict };
        self.outcomes.clone().or(whole.map(|it| vec![it]))
    }

    pub fn new(vocabulary: &Vocabulary, form: Form, word: &[Symbol], labels: &[Label]) -> Self {
        let replies: Vec<Reply> =
            labels.iter().filter_map(|&label| vocabulary.reply(label)).collect_vec();
        let mut trace = Self {
            actions: vocabulary.names(word),
            ended: replies.last().is_some_and(Reply::ends),
            ..Self::default()
        };
        if replies.iter().any(|reply| reply.output().is_some()) {
            trace.outputs =
                Some(replies.iter().map(|reply| reply.output().map(str::to_owned)).collect_vec());
        }
        match (form, replies.first().map(Reply::outcome)) {
            (Form::Steps, _) => {
                trace.outcomes = Some(replies.iter().map(Reply::outcome).collect_vec())
            }
            (Form::Sequences, Some(Outcome::Skipped)) => trace.skipped = true,
            (Form::Sequences, verdict) => {
                trace.accepted = verdict.map(|outcome| outcome == Outcome::Ok)
            }
        }
        trace
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_bad_line_is_refused_with_its_cause_and_column() {
        let deep = format!(r#"{{"x": {}"#, "[".repeat(100_000));
        for (line, cause) in [
            (r#"{"actions": ["é", 1]}"#, "at column 19"),
            (r#"{"actions": [], "actions": ["a"]}"#, "duplicate field `actions`"),
            (r#"{"outcomes": []}"#, "missing field `actions`"),
            (r#"{"actions": ["a"], "outcomes": ["fine"]}"#, "unknown variant `fine`"),
            (r#"{"actions": ["a"]"#, "cut short"),
            (r#"{"actions": ["a"]} x"#, "unexpected character at column 20"),
            (&deep, "(128)"),
        ] {
            let error = Trace::parse(line).unwrap_err();
            assert!(error.contains(cause), "{error}");
        }
    }

    #[test]
    fn escapes_nulls_and_unknown_fields_are_read() {
        let line =
            r#"{"\u0061ctions": ["\ud83d\ude00\/"], "outcomes": null, "name": null, "ms": {}}"#;
        assert_eq!(
            Trace::parse(line),
            Ok(Trace {
                actions: vec!["😀/".into()],
                other_keys: [("ms".into(), IgnoredAny)].into(),
                ..Trace::default()
            })
        );
    }
}
