//! The machine that a graph draws.

use super::error::{LineError, cited, error_at};
use super::graph::{Attributes, Edge, Graph, Key, Node};
use super::labels::{self, Step};
use super::{escape, start};
use pac_engine::model::{
    Form, Label, MOST_ACTIONS, Machine, Model, Outcome, Reply, StateId, Symbol, Transition,
    Vocabulary,
};
use pac_engine::text::grouped;
use std::collections::HashMap;

/// States times actions: the table is dense, however few edges there are.
const MOST_CELLS: usize = 16_000_000;

pub fn model(graph: &Graph) -> Result<Model, LineError> {
    let drawing = Drawing::new(graph)?;
    let mut vocabulary = Vocabulary::default();
    if let Some(header) = drawing.header {
        let names = header.attributes.text(Key::Actions).split('/').filter(|name| !name.is_empty());
        for name in names {
            add_action(&mut vocabulary, &escape::decode(name), header.line)?;
        }
    }
    let (moves, outputs_line) = drawing.moves(&mut vocabulary)?;
    let (form, entering) = drawing.kind(outputs_line)?;
    let entering: Vec<Label> = entering.iter().map(|reply| vocabulary.label(reply)).collect();

    let (states, actions) = (drawing.states.len(), vocabulary.actions().len());
    if actions == 0 && drawing.header.is_none() {
        return error_at(graph.line, "the machine has no transitions");
    }
    if states * actions > MOST_CELLS {
        let [states, actions, limit] = [states, actions, MOST_CELLS].map(grouped);
        let cause = format!("{states} states times {actions} actions is over the limit of {limit}");
        return error_at(graph.line, cause);
    }
    // One spare row, for a DFA's sink. It is dropped if nothing leads to it.
    let mut machine = Machine::new(form, states + 1, actions);
    for (&(state, symbol), &(Transition { target, label }, _)) in &moves {
        let label = if label.is_known() { label } else { entering[target.index()] };
        machine.set(state, symbol, Transition { target, label });
    }
    let missing = match form {
        Form::Steps => {
            let label = vocabulary.label(&form.dead_end());
            Transition { target: StateId::DEAD, label }
        }
        Form::Sequences => {
            for state in machine.states() {
                machine.set_verdict(state, *entering.get(state.index()).unwrap_or(&Label::REFUSED));
            }
            let is_sink = |&state: &StateId| {
                machine.verdict(state) == Label::REFUSED && machine.is_trap(state)
            };
            let target = machine.states().find(is_sink).unwrap_or(StateId::new(states));
            Transition { target, label: Label::REFUSED }
        }
    };
    for state in machine.states() {
        for symbol in machine.symbols() {
            if machine.step(state, symbol) == Transition::UNKNOWN {
                machine.set(state, symbol, missing);
            }
        }
    }
    Ok(Model::new(&machine, &vocabulary))
}

fn add_action(vocabulary: &mut Vocabulary, name: &str, line: usize) -> Result<Symbol, LineError> {
    let symbol = vocabulary.add_action(name);
    if symbol.index() == MOST_ACTIONS {
        return error_at(line, format!("over the limit of {} actions", grouped(MOST_ACTIONS)));
    }
    Ok(symbol)
}

/// Each transition with its line. The label is unknown where the target state decides it.
type Moves = HashMap<(StateId, Symbol), (Transition, usize)>;

/// A graph whose nodes have been sorted into states and markers.
struct Drawing<'g> {
    graph: &'g Graph,
    /// The node with `pac_form`, in a file that we wrote.
    header: Option<&'g Node>,
    /// The start comes first.
    states: Vec<&'g Node>,
    /// Each node's state. `None` for a node that only points at the start.
    ids: Vec<Option<StateId>>,
}

impl<'g> Drawing<'g> {
    fn new(graph: &'g Graph) -> Result<Self, LineError> {
        let is_marker = start::markers(graph);
        let start = start::state(graph, &is_marker)?;
        let others = (0..graph.nodes.len()).filter(|&node| node != start && !is_marker[node]);
        let (mut states, mut ids) = (Vec::new(), vec![None; graph.nodes.len()]);
        for node in [start].into_iter().chain(others) {
            ids[node] = Some(StateId::new(states.len()));
            states.push(&graph.nodes[node]);
        }
        let header = graph.nodes.iter().find(|node| node.attributes.get(Key::Form).is_some());
        Ok(Self { graph, header, states, ids })
    }

    /// The transitions, and the first line on which an edge has an output.
    fn moves(&self, vocabulary: &mut Vocabulary) -> Result<(Moves, Option<usize>), LineError> {
        let mut moves = Moves::new();
        let (mut with_output, mut without_output) = (None, None);
        for edge in &self.graph.edges {
            let (Some(from), Some(to)) = (self.ids[edge.from], self.ids[edge.to]) else { continue };
            for Step { inputs, output } in self.steps(edge)? {
                let first = if output.is_some() { &mut with_output } else { &mut without_output };
                first.get_or_insert(edge.line);
                if let (Some(with), Some(without)) = (with_output, without_output) {
                    let cause = format!(
                        "mixed kinds of machine: the edge on line {with} has an output, \
                         and the edge on line {without} has none"
                    );
                    return error_at(edge.line, cause);
                }
                let label = match output {
                    Some(text) if edge.attributes.get(Key::Reply).is_some() => {
                        vocabulary.label(&spelled_reply(&text, &edge.attributes, edge.line)?)
                    }
                    Some(text) => vocabulary.label(&Reply::new(Outcome::Ok).with_output(text)),
                    None => Label::UNKNOWN,
                };
                let new =
                    Transition { target: if label.ends() { StateId::DEAD } else { to }, label };
                for input in inputs {
                    let symbol = add_action(vocabulary, &input, edge.line)?;
                    let (old, line) = *moves.entry((from, symbol)).or_insert((new, edge.line));
                    if old != new {
                        let cause = format!(
                            "the machine is not deterministic: state {} has different \
                             transitions for {} on lines {line} and {}",
                            cited(&self.graph.nodes[edge.from].name),
                            cited(&input),
                            edge.line
                        );
                        return error_at(edge.line, cause);
                    }
                }
            }
        }
        Ok((moves, with_output))
    }

    fn steps(&self, edge: &Edge) -> Result<Vec<Step>, LineError> {
        let label = edge.attributes.get(Key::Label);
        label.and_then(|label| labels::steps(label, self.header.is_some())).ok_or_else(|| {
            let [from, to] = [edge.from, edge.to].map(|node| cited(&self.graph.nodes[node].name));
            let cause = format!("the edge from {from} to {to} has no label that names an input");
            LineError { line: edge.line, cause }
        })
    }

    /// The form, and the reply to a step that enters each state and has no output of its own.
    fn kind(&self, outputs_line: Option<usize>) -> Result<(Form, Vec<Reply>), LineError> {
        let all_ok = || Ok((Form::Steps, vec![Reply::new(Outcome::Ok); self.states.len()]));
        let mixed = |node: &Node, what: &str, line: usize| {
            let cause = format!(
                "mixed kinds of machine: {what}, and the edge on line {line} has an output"
            );
            error_at(node.line, cause)
        };
        if let Some(header) = self.header {
            return match (header.attributes.text(Key::Form), outputs_line) {
                ("steps", _) => all_ok(),
                ("sequences", None) => self.verdicts(),
                ("sequences", Some(line)) => mixed(header, "`pac_form` says DFA", line),
                _ => error_at(header.line, "`pac_form` must be `steps` or `sequences`"),
            };
        }
        let outputs: Vec<_> =
            self.states.iter().map(|node| labels::state_output(&node.attributes)).collect();
        let with_output = || self.states.iter().zip(&outputs).filter(|(_, text)| text.is_some());
        if let Some(line) = outputs_line {
            let is_record =
                |node: &Node| node.attributes.is_one_of(Key::Shape, &["record", "Mrecord"]);
            return match with_output().find(|(node, _)| is_record(node)) {
                Some((node, _)) => mixed(node, "this state has an output", line),
                None => all_ok(),
            };
        }
        if let Some((moore, _)) = with_output().next() {
            let reply = |(node, output): (&&Node, &Option<String>)| match output {
                Some(text) => Ok(Reply::new(Outcome::Ok).with_output(text)),
                None => {
                    let [with, without] = [moore, node].map(|node| cited(&node.name));
                    let cause = format!(
                        "mixed kinds of machine: state {with} on line {} has an output, \
                         and state {without} has none",
                        moore.line
                    );
                    error_at(node.line, cause)
                }
            };
            let replies: Result<_, _> = self.states.iter().zip(&outputs).map(reply).collect();
            return Ok((Form::Steps, replies?));
        }
        let accepting = self.states.iter().filter(|node| accepts(node)).count();
        if accepting == 0 || accepting == self.states.len() { all_ok() } else { self.verdicts() }
    }

    fn verdicts(&self) -> Result<(Form, Vec<Reply>), LineError> {
        let verdict = |node: &&Node| match node.attributes.get(Key::Verdict) {
            Some(value) => spelled_reply(&escape::decode(&value.text), &node.attributes, node.line),
            None => Ok(Reply::new(if accepts(node) { Outcome::Ok } else { Outcome::Refused })),
        };
        Ok((Form::Sequences, self.states.iter().map(verdict).collect::<Result<_, _>>()?))
    }
}

fn accepts(node: &Node) -> bool {
    node.attributes.is_one_of(Key::Shape, &["doublecircle", "doubleoctagon"])
        || node.attributes.text(Key::Peripheries) == "2"
}

/// A reply as it is displayed. `pac_reply` says whether it ends the sequence.
fn spelled_reply(text: &str, attributes: &Attributes, line: usize) -> Result<Reply, LineError> {
    let (outcome, output) = text.split_once(": ").unwrap_or((text, ""));
    let Some(outcome) = Outcome::named(outcome) else {
        return error_at(
            line,
            format!("expected `ok`, `refused` or `skipped`, found {}", cited(outcome)),
        );
    };
    let ends = match attributes.text(Key::Reply) {
        "ends" => true,
        "continues" | "" => false,
        _ => return error_at(line, "`pac_reply` must be `continues` or `ends`"),
    };
    Ok(Reply::new(outcome).with_output(output).ending(ends))
}
