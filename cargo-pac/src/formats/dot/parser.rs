//! DOT's grammar, by recursive descent.

use super::error::{LineError, error_at};
use super::graph::{Attributes, Edge, Graph, Key, Node, Value};
use super::lexer::{Lexer, Token};
use pac_engine::text::grouped;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::rc::Rc;

const MOST_NESTING: usize = 64;
const MOST_NODES: usize = 100_000;
const MOST_EDGES: usize = 2_000_000;
/// Defaults and subgraphs repeat a label, so a small file can stand for a great deal of text.
const MOST_ATTRIBUTE_BYTES: usize = 256 << 20;
/// What each member of a reopened subgraph counts for, against that limit.
const MEMBER_BYTES: usize = 64;
const UNDIRECTED: &str = "the graph is undirected; a machine needs `digraph` and `->`";

pub fn parse(text: &str) -> Result<Graph, LineError> {
    let mut lexer = Lexer::new(text);
    let (token, line) = lexer.token()?;
    let parser = Parser {
        lexer,
        token,
        line,
        graph: Graph::default(),
        numbers: HashMap::new(),
        mentions: Vec::new(),
        attribute_bytes: 0,
        subgraphs: HashMap::new(),
        blocks: 0,
        strict: None,
    };
    parser.file()
}

/// The attributes that new nodes and edges start with.
#[derive(Clone, Default)]
struct Defaults {
    node: Attributes,
    edge: Attributes,
}

/// The graph or subgraph whose statements are being read.
#[derive(Clone, Default)]
struct Scope {
    defaults: Defaults,
    own: Subgraph,
    depth: usize,
}

/// What a subgraph still has when its name opens it again.
#[derive(Clone, Default)]
struct Subgraph {
    id: usize,
    /// The defaults that the subgraph set itself, without those that it inherited.
    defaults: Defaults,
    members: Vec<usize>,
}

/// Builds a [`Graph`] by recursive descent, looking one token ahead.
struct Parser<'t> {
    lexer: Lexer<'t>,
    token: Token,
    line: usize,
    graph: Graph,
    numbers: HashMap<Rc<str>, usize>,
    /// Each use of a node in the current outermost statement. An edge's end is a range of these.
    mentions: Vec<usize>,
    attribute_bytes: usize,
    /// The named subgraphs, by their parent's id and their name.
    subgraphs: HashMap<(usize, Rc<str>), Subgraph>,
    blocks: usize,
    /// In a strict graph, the one edge between two nodes.
    strict: Option<HashMap<(usize, usize), usize>>,
}

impl Parser<'_> {
    fn advance(&mut self) -> Result<(), LineError> {
        (self.token, self.line) = self.lexer.token()?;
        Ok(())
    }

    fn advance_if(&mut self, found: bool) -> Result<bool, LineError> {
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    fn eat(&mut self, mark: char) -> Result<bool, LineError> {
        self.advance_if(self.token == Token::Mark(mark))
    }

    fn eat_keyword(&mut self, keyword: &str) -> Result<bool, LineError> {
        self.advance_if(self.token.is_keyword(keyword))
    }

    fn expected<T>(&self, what: &str) -> Result<T, LineError> {
        error_at(self.line, format!("expected {what}, found {}", self.token.describe()))
    }

    fn value(&mut self, what: &str) -> Result<Value, LineError> {
        let is_html = matches!(self.token, Token::Html(_));
        let is_quoted = matches!(self.token, Token::Quoted(_));
        let (Token::Bare(text) | Token::Quoted(text) | Token::Html(text)) = &mut self.token else {
            return self.expected(what);
        };
        let mut text = std::mem::take(text);
        self.advance()?;
        while is_quoted && self.eat('+')? {
            let Token::Quoted(more) = &self.token else {
                return self.expected("quoted text after `+`");
            };
            text.push_str(more);
            self.advance()?;
        }
        Ok(Value { text: text.into(), is_html })
    }

    fn file(mut self) -> Result<Graph, LineError> {
        self.strict = self.eat_keyword("strict")?.then(HashMap::new);
        self.graph.line = self.line;
        if self.token.is_keyword("graph") {
            return error_at(self.line, UNDIRECTED);
        }
        if !self.eat_keyword("digraph")? {
            return self.expected("`digraph`");
        }
        self.name()?;
        self.block(&mut Scope::default())?;
        self.eat(';')?;
        if self.token != Token::End {
            return self.expected("the file to end after its one graph");
        }
        Ok(self.graph)
    }

    fn name(&mut self) -> Result<Option<Value>, LineError> {
        (self.token != Token::Mark('{')).then(|| self.value("`{`")).transpose()
    }

    fn block(&mut self, scope: &mut Scope) -> Result<(), LineError> {
        if scope.depth > MOST_NESTING {
            return error_at(self.line, format!("subgraphs nest past the limit of {MOST_NESTING}"));
        }
        if !self.eat('{')? {
            return self.expected("`{`");
        }
        while !self.eat('}')? {
            if !self.eat(';')? {
                self.statement(scope)?;
            }
            if scope.depth == 0 {
                self.mentions.clear();
            }
        }
        Ok(())
    }

    fn statement(&mut self, scope: &mut Scope) -> Result<(), LineError> {
        if self.eat_keyword("node")? {
            let set = self.defaults()?;
            scope.defaults.node.update(&set);
            scope.own.defaults.node.update(&set);
        } else if self.eat_keyword("edge")? {
            let set = self.defaults()?;
            scope.defaults.edge.update(&set);
            scope.own.defaults.edge.update(&set);
        } else if self.eat_keyword("graph")? {
            self.defaults()?;
        } else if let Some(members) = self.subgraph(scope)? {
            self.edges(members, scope)?;
        } else {
            let line = self.line;
            let name = self.value("a statement or `}`")?;
            if self.eat('=')? {
                return self.value("a value").map(drop);
            }
            let nodes = self.nodes(name, line, scope)?;
            if matches!(self.token, Token::Arrow | Token::Dashes) {
                return self.edges(nodes, scope);
            }
            let attributes = self.attributes()?;
            self.spend(attributes.bytes(), nodes.len(), line)?;
            for &node in &self.mentions[nodes] {
                self.graph.nodes[node].attributes.update(&attributes);
                self.graph.nodes[node].line = line;
            }
        }
        Ok(())
    }

    fn subgraph(&mut self, scope: &Scope) -> Result<Option<Range<usize>>, LineError> {
        if !self.eat_keyword("subgraph")? && self.token != Token::Mark('{') {
            return Ok(None);
        }
        let (first, key) =
            (self.mentions.len(), self.name()?.map(|name| (scope.own.id, name.text)));
        self.blocks += 1;
        let earlier = key.as_ref().and_then(|key| self.subgraphs.remove(key));
        let own = earlier.unwrap_or(Subgraph { id: self.blocks, ..Subgraph::default() });
        self.spend(MEMBER_BYTES, own.members.len(), self.line)?;
        self.mentions.extend(&own.members);
        let mut defaults = scope.defaults.clone();
        defaults.node.update(&own.defaults.node);
        defaults.edge.update(&own.defaults.edge);
        let mut inner = Scope { defaults, own, depth: scope.depth + 1 };
        self.block(&mut inner)?;
        if let Some(key) = key {
            let members =
                Vec::from_iter(BTreeSet::from_iter(self.mentions[first..].iter().copied()));
            self.subgraphs.insert(key, Subgraph { members, ..inner.own });
        }
        Ok(Some(first..self.mentions.len()))
    }

    /// `name`, and any that follow it after commas, each without its port.
    fn nodes(
        &mut self,
        mut name: Value,
        line: usize,
        scope: &Scope,
    ) -> Result<Range<usize>, LineError> {
        let first = self.mentions.len();
        loop {
            let known = self.graph.nodes.len();
            let number = *self.numbers.entry(name.text.clone()).or_insert(known);
            if number == MOST_NODES {
                return error_at(line, format!("over the limit of {} nodes", grouped(MOST_NODES)));
            }
            if number == known {
                self.spend(scope.defaults.node.bytes(), 1, line)?;
                let (name, attributes) = (name.text.to_string(), scope.defaults.node.clone());
                self.graph.nodes.push(Node { name, attributes, line });
            }
            self.mentions.push(number);
            while self.eat(':')? {
                self.value("a port")?;
            }
            if !self.eat(',')? {
                return Ok(first..self.mentions.len());
            }
            name = self.value("a node")?;
        }
    }

    /// The rest of a chain that starts at `tails`. It may have no arrow at all.
    fn edges(&mut self, mut tails: Range<usize>, scope: &Scope) -> Result<(), LineError> {
        let mut links = Vec::new();
        while matches!(self.token, Token::Arrow | Token::Dashes) {
            let line = self.line;
            if self.token == Token::Dashes {
                return error_at(line, UNDIRECTED);
            }
            self.advance()?;
            let heads = match self.subgraph(scope)? {
                Some(members) => members,
                None => self.value("a node").and_then(|name| self.nodes(name, line, scope))?,
            };
            links.push((std::mem::replace(&mut tails, heads.clone()), heads, line));
        }
        let (mut attributes, given) = (scope.defaults.edge.clone(), self.attributes()?);
        attributes.update(&given);
        // Our own files are strict only so as to be drawn well, and each statement is a transition.
        let is_ours =
            self.graph.nodes.first().is_some_and(|it| it.attributes.get(Key::Form).is_some());
        let attributes = Rc::new(attributes);
        for (tails, heads, line) in links {
            let count = tails.len().saturating_mul(heads.len());
            if count > MOST_EDGES - self.graph.edges.len() {
                return error_at(line, format!("over the limit of {} edges", grouped(MOST_EDGES)));
            }
            self.spend(attributes.bytes(), count, line)?;
            for &from in &self.mentions[tails] {
                for &to in &self.mentions[heads.clone()] {
                    let (new, attributes) = (self.graph.edges.len(), Rc::clone(&attributes));
                    let strict = self.strict.as_mut().filter(|_| !is_ours);
                    match strict.map_or(new, |edges| *edges.entry((from, to)).or_insert(new)) {
                        known if known < new => self.graph.restate(known, &given, line),
                        _ => self.graph.edges.push(Edge { from, to, attributes, line }),
                    }
                }
            }
        }
        Ok(())
    }

    fn defaults(&mut self) -> Result<Attributes, LineError> {
        if self.token != Token::Mark('[') {
            return self.expected("`[` after `node`, `edge` or `graph`");
        }
        self.attributes()
    }

    fn attributes(&mut self) -> Result<Attributes, LineError> {
        let mut attributes = Attributes::default();
        while self.eat('[')? {
            while !self.eat(']')? {
                let name =
                    self.value("an attribute or `]` (quote a label that is not one word)")?;
                if !self.eat('=')? {
                    return self.expected("`=` (quote a label that is not one word)");
                }
                let value = self.value("a value")?;
                if let Some(key) = Key::named(&name.text) {
                    attributes.set(key, value);
                }
                while self.eat(',')? || self.eat(';')? {}
            }
        }
        Ok(attributes)
    }

    fn spend(&mut self, bytes: usize, copies: usize, line: usize) -> Result<(), LineError> {
        self.attribute_bytes = self.attribute_bytes.saturating_add(bytes.saturating_mul(copies));
        if self.attribute_bytes > MOST_ATTRIBUTE_BYTES {
            let limit = MOST_ATTRIBUTE_BYTES >> 20;
            return error_at(line, format!("the labels add up to over the limit of {limit} MiB"));
        }
        Ok(())
    }
}
