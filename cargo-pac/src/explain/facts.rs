//! A view's `Debug` text as facts with names, and an action's as its arguments.

use pac_engine::debug_text::{Node, NodeKind, quoted_length};
use std::collections::{BTreeMap, BTreeSet};

const LONGEST_NAME: usize = 32;
const LONGEST_WORD: usize = 24;

/// The numbers, words and collections in one view, each by its name.
#[derive(Default)]
pub struct Facts {
    pub numbers: BTreeMap<String, i64>,
    pub words: BTreeMap<String, String>,
    /// By a phrase such as "in `items`", the texts of a collection's items.
    pub members: BTreeMap<String, BTreeSet<String>>,
}

impl Facts {
    /// `sources` are the expressions that the view was made of.
    pub fn read(text: &str, sources: &[String]) -> Self {
        let (root, mut facts) = (Node::parse(text), Self::default());
        match sources {
            [only] => facts.add(text, &root, &short(only)),
            [_, _, ..] if root.parts.len() == sources.len() => {
                for (nth, (part, source)) in root.parts.iter().zip(sources).enumerate() {
                    let name = short(source);
                    let is_shared = sources.iter().filter(|it| short(it) == name).count() > 1;
                    let is_named = !is_shared && !name.is_empty();
                    facts.add(text, part, &if is_named { name } else { format!("view.{nth}") });
                }
            }
            _ => facts.add(text, &root, ""),
        }
        facts
    }

    fn add(&mut self, text: &str, node: &Node, path: &str) {
        let name = if path.is_empty() { "view" } else { path };
        let size = match path {
            "" => "len".to_owned(),
            _ if path.ends_with("()") && path.contains("iter") => format!("{path}.count()"),
            _ => format!("{path}.len()"),
        };
        let own = |node: &Node| text[node.span.clone()].to_owned();
        match (node.kind, &node.parts[..]) {
            (NodeKind::Leaf, _) => {
                if let Ok(number) = node.head.parse() {
                    self.numbers.insert(name.to_owned(), number);
                    return;
                }
                self.numbers.extend(length(node.head).map(|it| (size, it)));
                if node.head.len() <= LONGEST_WORD && node.head != ".." {
                    self.words.insert(name.to_owned(), node.head.to_owned());
                }
            }
            (NodeKind::List | NodeKind::Set, items) => {
                self.numbers.insert(size, items.len() as i64);
                let mut note = |place: &str, item| {
                    self.members.entry(format!("{place} `{name}`")).or_default().insert(own(item));
                };
                for item in items {
                    match &item.parts[..] {
                        [key, .., value]
                            if item.head.is_empty() && item.kind == NodeKind::Record =>
                        {
                            note("a key of", key);
                            note("a value of", value);
                        }
                        _ => note("in", item),
                    }
                }
            }
            (NodeKind::Record, parts) => {
                for (nth, part) in parts.iter().enumerate() {
                    match part.field {
                        Some(field) if path.is_empty() => self.add(text, part, field),
                        Some(field) => self.add(text, part, &format!("{path}.{field}")),
                        None if parts.len() == 1 => self.add(text, part, path),
                        None => self.add(text, part, &format!("{name}.{nth}")),
                    }
                }
                if !node.head.is_empty() {
                    let inner = self
                        .words
                        .remove(name)
                        .filter(|_| parts.iter().all(|it| it.kind == NodeKind::Leaf));
                    let word =
                        inner.map_or(node.head.to_owned(), |it| format!("{}({it})", node.head));
                    self.words.insert(name.to_owned(), word);
                }
            }
        }
    }
}

/// `map.iter()` for `map.iter().map(..).collect()`, and `len()` for `rx.map(|it| it.len())`. Empty
/// if it has no such short name.
fn short(source: &str) -> String {
    // A struct literal's fields name themselves.
    if source.ends_with('}') && matches!(syn::parse_str(source), Ok(syn::Expr::Struct(_))) {
        return String::new();
    }
    let source = source.split_whitespace().collect::<Vec<_>>().join(" ").replace(" . ", ".");
    let source = source.trim_start_matches(['&', '*', ' ']);
    let source = source.strip_suffix(".clone()").unwrap_or(source);
    let short = match source.find("()") {
        Some(at) if source.contains("collect") => Some(&source[..at + 2]),
        _ if source.contains('|') => source
            .strip_suffix(')')
            .and_then(|it| it.rsplit('.').next())
            .filter(|it| it.ends_with("()")),
        _ => Some(source),
    };
    let fits = |it: &&str| {
        it.len() <= LONGEST_NAME
            && !it.contains('`')
            && it.matches('(').count() == it.matches(')').count()
    };
    short.filter(fits).unwrap_or_default().to_owned()
}

fn length(leaf: &str) -> Option<i64> {
    let inside = leaf.trim_start_matches('b').strip_prefix('"')?;
    Some(quoted_length(inside.strip_suffix('"').unwrap_or(inside)).into())
}

/// One argument of an action, as a sentence can speak of it.
pub struct Argument {
    /// Such as "its argument".
    pub name: String,
    pub text: String,
    /// The argument's value if it is a number, or its length if it is a string or a list.
    pub number: Option<i64>,
    pub is_length: bool,
}

pub fn arguments(action: &str) -> Vec<Argument> {
    const ORDINALS: [&str; 3] = ["first ", "second ", "third "];
    let root = Node::parse(action);
    let argument = |(part, ordinal): (&Node, &str)| {
        let mut inner = part;
        while let (NodeKind::Record, [only]) = (inner.kind, &inner.parts[..]) {
            inner = only;
        }
        let size = length(inner.head)
            .or((inner.kind == NodeKind::List).then_some(inner.parts.len() as i64));
        let clamped = |number: i128| number.clamp(i64::MIN.into(), i64::MAX.into()) as i64;
        Argument {
            name: match part.field {
                Some(field) => format!("its `{field}`"),
                None => format!("its {}argument", if root.parts.len() > 1 { ordinal } else { "" }),
            },
            text: action[part.span.clone()].to_owned(),
            number: size.or(inner.head.parse().ok().map(clamped)),
            is_length: size.is_some(),
        }
    };
    root.parts.iter().zip(ORDINALS).map(argument).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn facts_are_named_by_field_or_by_the_source_of_the_view() {
        let facts =
            Facts::read(r#"S { saved: Some(2), mode: Some(Fast), keys: {1: "a"}, s: "hi" }"#, &[]);
        assert_eq!(
            format!("{:?}", facts.numbers),
            r#"{"keys.len()": 1, "s.len()": 2, "saved": 2}"#
        );
        assert_eq!((&*facts.words["saved"], &*facts.words["mode"]), ("Some", "Some(Fast)"));
        assert!(facts.members["a key of `keys`"].contains("1"));
        let sources =
            ["m . len()", "m.iter().map(|it| it.0).collect::<Vec<_>>()"].map(String::from);
        let facts = Facts::read("(1, [7])", &sources);
        assert_eq!((facts.numbers["m.len()"], facts.members["in `m.iter()`"].len()), (1, 1));
        let literal = ["Seen { len : m.len(), keys : m.keys().collect::<Vec<_>>() }".to_owned()];
        assert_eq!(Facts::read("Seen { len: 1, keys: [7] }", &literal).numbers["len"], 1);
    }
}
