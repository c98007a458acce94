//! A model as DOT. AALpy reads by line, so each statement has its own, and each state a label.

use super::escape::encode;
use pac_runtime::__private::model::{Form, Model, Outcome, Reply, StateId, Symbol};

/// Graphviz refuses a quoted piece of 16 KiB, and a character takes up to four bytes.
const PIECE_CHARS: usize = 4_000;

struct Arrow {
    from: StateId,
    symbol: Symbol,
    to: StateId,
    /// `None` in a DFA, whose states carry the replies.
    reply: Option<Reply>,
}

pub fn write(model: &Model) -> String {
    let (form, arrows) = (model.machine.form(), arrows(model));
    let plain_ok = Reply::new(Outcome::Ok);
    let is_acceptor = arrows.iter().all(|arrow| arrow.reply.as_ref() == Some(&plain_ok));
    let shape = if is_acceptor { "doublecircle" } else { "circle" };

    let mut lines = vec![header(model)];
    for state in model.machine.states() {
        let attributes = match form {
            Form::Steps => format!("shape={shape}"),
            Form::Sequences => verdict(model.verdict(state)),
        };
        lines.push(format!("{0} [label=\"{0}\", {attributes}]", node(state)));
    }
    if arrows.iter().any(|arrow| arrow.to == StateId::DEAD) {
        let shape = if is_acceptor { shape } else { "box" };
        lines.push(format!("{0} [label=\"{0}\", shape={shape}]", node(StateId::DEAD)));
    }
    lines.push(format!("__start0 -> {}", node(StateId::START)));
    for Arrow { from, symbol, to, reply } in arrows {
        let input = encode(model.vocabulary.name(symbol), &['/']);
        let attributes = match reply.filter(|_| !is_acceptor) {
            Some(reply) => step(&input, &reply),
            None => format!("label={}", quoted(&input)),
        };
        lines.push(format!("{} -> {} [{attributes}]", node(from), node(to)));
    }
    format!("digraph model {{\n  {};\n}}\n", lines.join(";\n  "))
}

/// Every transition but those that mean the same when they are missing.
fn arrows(model: &Model) -> Vec<Arrow> {
    let machine = &model.machine;
    let missing = Reply::new(Outcome::Refused).ending(true);
    let arrow = |from, symbol| {
        let to = machine.step(from, symbol).target;
        if machine.form() == Form::Sequences {
            return (to != StateId::DEAD).then_some(Arrow { from, symbol, to, reply: None });
        }
        let reply = model.reply(from, symbol).filter(|reply| *reply != missing)?;
        let to = if reply.ends() { StateId::DEAD } else { to };
        Some(Arrow { from, symbol, to, reply: Some(reply) })
    };
    let pairs = machine.states().flat_map(|from| machine.symbols().map(move |s| (from, s)));
    pairs.filter_map(|(from, symbol)| arrow(from, symbol)).collect()
}

/// What edges can't say rides on the start marker, whose line AALpy skips unless it holds `->`.
fn header(model: &Model) -> String {
    let form = match model.machine.form() {
        Form::Steps => "steps",
        Form::Sequences => "sequences",
    };
    let names = model.vocabulary.actions().iter().map(|name| encode(name, &['/', '>']));
    let actions = quoted(&names.collect::<Vec<_>>().join("/"));
    format!("__start0 [label=\"\", shape=none, pac_form={form}, pac_actions={actions}]")
}

fn node(state: StateId) -> String {
    if state == StateId::DEAD { "end".to_owned() } else { format!("s{}", state.index()) }
}

fn step(input: &str, reply: &Reply) -> String {
    let label = |output: &str| quoted(&format!("{input}/{}", encode(output, &[])));
    let is_ok = reply.outcome() == Outcome::Ok;
    if let Some(output) = reply.output().filter(|_| is_ok && !reply.ends()) {
        return format!("label={}", label(output));
    }
    let sequel = if reply.ends() { "ends" } else { "continues" };
    let style = if is_ok { "" } else { ", style=dashed" };
    format!("label={}, pac_reply={sequel}{style}", label(&reply.to_string()))
}

fn verdict(reply: Option<Reply>) -> String {
    let reply = reply.unwrap_or(Reply::new(Outcome::Refused));
    let shape = if reply.outcome() == Outcome::Ok { "doublecircle" } else { "circle" };
    if reply == Reply::new(Outcome::Ok) || reply == Reply::new(Outcome::Refused) {
        return format!("shape={shape}");
    }
    let text = quoted(&encode(&reply.to_string(), &['>']));
    let ends = if reply.ends() { ", pac_reply=ends" } else { "" };
    format!("shape={shape}, pac_verdict={text}{ends}")
}

fn quoted(encoded: &str) -> String {
    let mut text = String::from('"');
    let (mut length, mut in_escape) = (0, false);
    for c in encoded.chars() {
        if length >= PIECE_CHARS && !in_escape {
            text.push_str("\" + \"");
            length = 0;
        }
        in_escape = c == '\\' && !in_escape;
        length += 1;
        text.push(c);
    }
    text + "\""
}
