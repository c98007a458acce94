//! A model as DOT. AALpy reads by line, so each statement has its own, and each state a label.

use super::escape::{LINE_BREAK, encode};
use pac_engine::model::{Form, Model, Outcome, Reply, StateId, Symbol};

/// Graphviz refuses a quoted piece of 16 KiB, and a character takes up to four bytes.
const PIECE_CHARS: usize = 4_000;

/// Where a step leads that does not end the sequence, and after which nothing was observed.
const UNSEEN: StateId = StateId(StateId::DEAD.0 - 1);

/// One transition that is to be written.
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
    for end in
        [StateId::DEAD, UNSEEN].into_iter().filter(|&end| arrows.iter().any(|it| it.to == end))
    {
        let shape = if is_acceptor { shape } else { "box" };
        lines.push(format!("{0} [label=\"{0}\", shape={shape}]", node(end)));
    }
    lines.push(format!("__start0 -> {}", node(StateId::START)));
    for parallel in arrows.chunk_by(|a, b| (a.from, a.to) == (b.from, b.to)) {
        lines.extend(statements(model, parallel, is_acceptor));
    }
    format!("strict digraph model {{\n  {};\n}}\n", lines.join(";\n  "))
}

/// A statement for each transition, for tools that read by line and take its first label. A strict
/// graph makes them one edge, and the last label of all, which lists them, is the one that is drawn.
fn statements(model: &Model, parallel: &[Arrow], is_acceptor: bool) -> Vec<String> {
    let replies: Vec<Option<&Reply>> =
        parallel.iter().map(|it| it.reply.as_ref().filter(|_| !is_acceptor)).collect();
    let is_spelled =
        |reply: &Reply| reply.outcome() != Outcome::Ok || reply.ends() || reply.output().is_none();
    let label = |(arrow, reply): (&Arrow, &Option<&Reply>), is_spelled: bool| {
        let input = encode(model.vocabulary.name(arrow.symbol), &['/']);
        match (reply, reply.and_then(Reply::output).filter(|_| !is_spelled)) {
            (None, _) => input,
            (_, Some(output)) => format!("{input}/{}", encode(output, &[])),
            (Some(reply), None) => format!("{input}/{}", encode(&reply.to_string(), &[])),
        }
    };
    let sequel =
        |reply: &Reply| if reply.ends() { ", pac_reply=ends" } else { ", pac_reply=continues" };
    let statement = |(nth, step): (usize, (&Arrow, &Option<&Reply>))| {
        let mut spelled = step.1.filter(|reply| is_spelled(reply));
        let mut labels = format!("label={}", quoted(&label(step, spelled.is_some())));
        let is_last = nth + 1 == parallel.len();
        if is_last && nth > 0 {
            spelled = replies.iter().flatten().copied().find(|reply| is_spelled(reply));
            let all: Vec<String> =
                parallel.iter().zip(&replies).map(|it| label(it, spelled.is_some())).collect();
            labels += &format!(", label={}", quoted(&all.join(LINE_BREAK)));
        }
        let never_succeeds =
            replies.iter().all(|it| it.is_some_and(|it| it.outcome() != Outcome::Ok));
        let style = if is_last && never_succeeds { ", style=dashed" } else { "" };
        let (from, to) = (node(step.0.from), node(step.0.to));
        format!("{from} -> {to} [{labels}{}{style}]", spelled.map_or("", sequel))
    };
    parallel.iter().zip(&replies).enumerate().map(statement).collect()
}

/// Every transition but those that mean the same when they are missing.
fn arrows(model: &Model) -> Vec<Arrow> {
    let machine = &model.machine;
    let missing = Form::Steps.dead_end();
    let arrow = |from, symbol| {
        let to = machine.step(from, symbol).target;
        if machine.form().labels_states() {
            return (to != StateId::DEAD).then_some(Arrow { from, symbol, to, reply: None });
        }
        let reply = model.reply(from, symbol).filter(|reply| *reply != missing)?;
        let to = match to {
            _ if reply.ends() => StateId::DEAD,
            StateId::DEAD => UNSEEN,
            _ => to,
        };
        Some(Arrow { from, symbol, to, reply: Some(reply) })
    };
    let pairs = machine.states().flat_map(|from| machine.symbols().map(move |s| (from, s)));
    let mut arrows: Vec<Arrow> = pairs.filter_map(|(from, symbol)| arrow(from, symbol)).collect();
    arrows.sort_by_key(|arrow| (arrow.from, arrow.to));
    arrows
}

/// What edges can't say rides on the start marker, whose line AALpy skips unless it holds `->`.
fn header(model: &Model) -> String {
    let form = model.machine.form().name();
    let names = model.vocabulary.actions().iter().map(|name| encode(name, &['/', '>']));
    let actions = quoted(&names.collect::<Vec<_>>().join("/"));
    format!("__start0 [label=\"\", shape=none, pac_form={form}, pac_actions={actions}]")
}

fn node(state: StateId) -> String {
    match state {
        StateId::DEAD => "end".to_owned(),
        UNSEEN => "unseen".to_owned(),
        _ => format!("s{}", state.index()),
    }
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
