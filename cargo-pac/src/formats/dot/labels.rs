//! The inputs and outputs that a label names, in each tool's spelling.

use super::escape;
use super::graph::{Attributes, Key, Value};

/// The inputs and the output that one line of an edge's label names.
pub struct Step {
    /// Several, where one edge stands for parallel edges.
    pub inputs: Vec<String>,
    /// `Some` if the label has a place for an output, even an empty one.
    pub output: Option<String>,
}

impl Step {
    fn split(text: &str, decode: impl Fn(&str) -> String) -> Option<Self> {
        let (input, output) = text.split_once('/').map_or((text, None), |(i, o)| (i, Some(o)));
        let input = Some(input.trim()).filter(|input| !input.is_empty())?;
        Some(Self { inputs: vec![decode(input)], output: output.map(|text| decode(text.trim())) })
    }
}

/// `None` if an input is missing. Plain labels are decoded only in the files that we wrote.
pub fn steps(label: &Value, is_encoded: bool) -> Option<Vec<Step>> {
    if !label.is_html && is_encoded {
        let lines = escape::lines(&label.text).into_iter();
        return lines.map(|line| Step::split(line, escape::decode)).collect();
    }
    if !label.is_html {
        return Some(vec![Step::split(&label.text, str::to_owned)?]);
    }
    let mut steps = Vec::new();
    for lines in rows(&label.text) {
        if lines.len() == 1 || lines.iter().all(|line| line.contains('/')) {
            for line in lines.iter().filter(|line| !line.trim().is_empty()) {
                steps.push(Step::split(line, escape::resolve_entities)?);
            }
        } else if lines.iter().any(|line| !line.trim().is_empty()) {
            steps.push(inputs_above_output(&lines)?);
        }
    }
    (!steps.is_empty()).then_some(steps)
}

/// `a | b<br/>output`.
fn inputs_above_output(lines: &[String]) -> Option<Step> {
    let (inputs, output) = lines.split_first()?;
    let inputs: Vec<_> = inputs.split('|').map(|i| escape::resolve_entities(i.trim())).collect();
    let output = Some(escape::resolve_entities(output.join(" ").trim()));
    inputs.iter().all(|input| !input.is_empty()).then_some(Step { inputs, output })
}

/// The lines of each table row, without tags. A label with no table is one row.
fn rows(mut html: &str) -> Vec<Vec<String>> {
    let (mut rows, mut lines, mut line) = (Vec::new(), Vec::new(), String::new());
    while let Some((text, rest)) = html.split_once('<') {
        line.push_str(text);
        let (tag, rest) = rest.split_once('>').unwrap_or((rest, ""));
        let name = tag.split(|c: char| c.is_whitespace() || c == '/').next().unwrap_or("");
        let starts_row = name.eq_ignore_ascii_case("tr");
        if starts_row || name.eq_ignore_ascii_case("br") {
            lines.push(std::mem::take(&mut line));
        }
        if starts_row {
            rows.push(std::mem::take(&mut lines));
        }
        html = rest;
    }
    lines.push(line + html);
    rows.push(lines);
    // A break that only ends the last `input / output` line starts no new one.
    for lines in &mut rows {
        if lines[0].contains('/') && lines.last().is_some_and(|last| last.trim().is_empty()) {
            lines.pop();
        }
    }
    rows
}

/// A Moore state's output: `name|output`, perhaps in braces, or `name / output`.
pub fn state_output(node: &Attributes) -> Option<String> {
    let label = node.get(Key::Label)?;
    let text =
        if label.is_html { rows(&label.text).concat().join(" ") } else { label.text.to_string() };
    let text = text.trim();
    let text = text.strip_prefix('{').and_then(|text| text.strip_suffix('}')).unwrap_or(text);
    let output = text.split_once('|').or_else(|| text.split_once('/'))?.1.trim();
    Some(if label.is_html { escape::resolve_entities(output) } else { output.to_owned() })
}
