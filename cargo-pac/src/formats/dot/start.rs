//! Where a machine starts. DOT has no word for it, so tools draw an arrow from a hidden node.

use super::error::{LineError, cited, error_at};
use super::graph::{Graph, Key};

/// For each node, whether it is there only to point at the start.
pub fn markers(graph: &Graph) -> Vec<bool> {
    let mut takes_part = vec![false; graph.nodes.len()];
    for edge in &graph.edges {
        takes_part[edge.to] = true;
        takes_part[edge.from] |= !edge.attributes.text(Key::Label).is_empty();
    }
    let nodes = graph.nodes.iter().zip(takes_part);
    nodes
        .map(|(node, takes_part)| {
            let is_hidden = node.attributes.is_one_of(Key::Style, &["invis", "invisible"])
                || node.attributes.is_one_of(Key::Shape, &["none", "point", "plain", "plaintext"]);
            node.name.starts_with("__start") || (is_hidden && !takes_part)
        })
        .collect()
}

/// The node of the one start state.
pub fn state(graph: &Graph, is_marker: &[bool]) -> Result<usize, LineError> {
    let name = |node: usize| cited(&graph.nodes[node].name);
    if let Some(edge) = graph.edges.iter().find(|edge| is_marker[edge.to]) {
        let cause = format!("an edge leads to {}, which only marks the start", name(edge.to));
        return error_at(edge.line, cause);
    }
    let pointed = graph.edges.iter().filter(|edge| is_marker[edge.from]);
    let flagged = graph.nodes.iter().enumerate().filter(|&(number, node)| {
        !is_marker[number] && node.attributes.is_one_of(Key::Initial, &["true"])
    });
    let mut starts = pointed
        .map(|edge| (edge.to, edge.line))
        .chain(flagged.map(|(number, node)| (number, node.line)));
    let Some((start, first_line)) = starts.next() else {
        return error_at(graph.line, "the machine has no start state; add `__start0 -> STATE`");
    };
    let Some((other, line)) = starts.find(|&(other, _)| other != start) else { return Ok(start) };
    let [start, other] = [start, other].map(name);
    let both = format!("{start} on line {first_line}, and {other} on line {line}");
    error_at(line, format!("two start states: {both}"))
}
