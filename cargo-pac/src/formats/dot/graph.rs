//! A parsed graph, with defaults applied and subgraphs flattened.

use std::rc::Rc;

/// The attributes that bear on behaviour. Others are dropped, so defaults are cheap to copy.
#[derive(Clone, Copy, PartialEq)]
pub enum Key {
    Label,
    Shape,
    Style,
    Peripheries,
    Initial,
    Form,
    Actions,
    Reply,
    Verdict,
}

impl Key {
    pub fn named(name: &str) -> Option<Self> {
        Some(match name {
            "label" => Self::Label,
            "shape" => Self::Shape,
            "style" => Self::Style,
            "peripheries" => Self::Peripheries,
            "initial" => Self::Initial,
            "pac_form" => Self::Form,
            "pac_actions" => Self::Actions,
            "pac_reply" => Self::Reply,
            "pac_verdict" => Self::Verdict,
            _ => return None,
        })
    }
}

/// The value of one attribute.
#[derive(Clone)]
pub struct Value {
    pub text: Rc<str>,
    pub is_html: bool,
}

/// The attributes of a node or an edge.
#[derive(Clone, Default)]
pub struct Attributes(Vec<(Key, Value)>);

impl Attributes {
    pub fn set(&mut self, key: Key, value: Value) {
        self.0.retain(|(old, _)| *old != key);
        self.0.push((key, value));
    }

    pub fn update(&mut self, newer: &Self) {
        for (key, value) in &newer.0 {
            self.set(*key, value.clone());
        }
    }

    pub fn get(&self, key: Key) -> Option<&Value> {
        self.0.iter().find(|(found, _)| *found == key).map(|(_, value)| value)
    }

    /// Empty if the attribute is not set.
    pub fn text(&self, key: Key) -> &str {
        self.get(key).map_or("", |value| value.text.trim())
    }

    pub fn is_one_of(&self, key: Key, values: &[&str]) -> bool {
        values.iter().any(|value| self.text(key).eq_ignore_ascii_case(value))
    }

    pub fn bytes(&self) -> usize {
        self.0.iter().map(|(_, value)| value.text.len()).sum()
    }
}

/// A node of the graph, which may be a state or only point at the start.
pub struct Node {
    pub name: String,
    pub attributes: Attributes,
    /// Where it was last declared, or else first named.
    pub line: usize,
}

/// An edge of the graph, whose label may name several transitions.
pub struct Edge {
    /// An index into [`Graph::nodes`], as is `to`.
    pub from: usize,
    pub to: usize,
    pub attributes: Rc<Attributes>,
    pub line: usize,
}

/// The nodes and edges of a DOT file, before they are read as a machine.
#[derive(Default)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// Where `digraph` stands.
    pub line: usize,
    /// The lines of the first edge of a strict graph to lose its label, and of the one that took its place.
    pub replaced: Option<(usize, usize)>,
}

impl Graph {
    /// A strict graph has one edge between two nodes, which takes the attributes of any later one.
    pub fn restate(&mut self, edge: usize, given: &Attributes, line: usize) {
        let edge = &mut self.edges[edge];
        if given.get(Key::Label).is_some()
            && given.text(Key::Label) != edge.attributes.text(Key::Label)
        {
            self.replaced.get_or_insert((edge.line, line));
        }
        Rc::make_mut(&mut edge.attributes).update(given);
    }
}
