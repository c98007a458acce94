//! The parts of values that differ between two runs of one sequence, and so are not compared.
//!
//! A snapshot stores a blur, and digests of the text that it gives. So the paths and that text are
//! part of the file format.

use super::node::{Node, Sort};
use super::signs::Signs;
use crate::text;
use std::borrow::Cow;
use std::collections::BTreeMap;

/// After this many tries at finding what differs, the whole value is left out.
const MOST_PASSES: usize = 4;
const MOST_NAMED: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Haze {
    /// The items of a collection are compared, but not their order.
    Unordered,
    Hidden,
}

type Places = BTreeMap<String, Haze>;

/// By kind of action, and then by the path into its values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Blur(BTreeMap<String, Places>);

impl Blur {
    pub fn places(&self) -> impl Iterator<Item = (&str, &str, Haze)> {
        (self.0.iter()).flat_map(|(kind, places)| {
            places.iter().map(move |(path, &haze)| (&**kind, &**path, haze))
        })
    }

    pub fn add(&mut self, kind: &str, path: &str, haze: Haze) {
        let places = self.0.entry(kind.to_owned()).or_default();
        let known = places.entry(path.to_owned()).or_insert(haze);
        *known = haze.max(*known);
    }

    /// `value` with `_` for what is hidden, and with what is unordered sorted.
    pub fn apply<'v>(&self, kind: &str, value: &'v str) -> Cow<'v, str> {
        match self.0.get(kind) {
            Some(places) => render(places, value, &Node::parse(value), &mut String::new()).into(),
            None => value.into(),
        }
    }

    /// Leaves out whatever looks like an address, the time of day or this process's id.
    pub fn suspect(&mut self, kind: &str, value: &str) {
        fn search(signs: &Signs, node: &Node, path: &mut String, found: &mut Vec<String>) {
            if signs.show_in(node) {
                return found.push(path.clone());
            }
            for (nth, part) in node.parts.iter().enumerate() {
                within(node, nth, path, |path| search(signs, part, path, found));
            }
        }
        if !Signs::may_show_in(value) {
            return;
        }
        let mut found = Vec::new();
        search(&Signs::now(), &Node::parse(value), &mut String::new(), &mut found);
        found.iter().for_each(|path| self.add(kind, path, Haze::Hidden));
    }

    /// Hears that two runs of one sequence gave these values, and from now on takes them for one.
    pub fn learn(&mut self, kind: &str, first: &str, second: &str) {
        for pass in 0.. {
            if self.apply(kind, first) == self.apply(kind, second) {
                return;
            }
            if pass == MOST_PASSES {
                return self.add(kind, "", Haze::Hidden);
            }
            let places = self.0.entry(kind.to_owned()).or_default();
            let nodes = [first, second].map(Node::parse);
            reconcile(places, [(first, &nodes[0]), (second, &nodes[1])], &mut String::new());
        }
    }

    /// What a report says of it. `None` if nothing is left out.
    pub fn describe(&self) -> Option<String> {
        let name = |(kind, path, haze): (&str, &str, Haze)| match (path, haze) {
            (_, Haze::Unordered) => format!("the order in `{kind}{path}`"),
            ("", Haze::Hidden) => format!("the whole value of `{kind}`"),
            (_, Haze::Hidden) => format!("`{kind}{path}`"),
        };
        let mut names: Vec<String> = self.places().map(name).collect();
        if names.len() > MOST_NAMED {
            let more = text::counted(names.split_off(MOST_NAMED).len(), "more place");
            names.push(more);
        }
        (!names.is_empty()).then(|| {
            format!(
                "left out of the values, since it differs from run to run: {}",
                names.join(", ")
            )
        })
    }
}

fn within<T>(node: &Node, nth: usize, path: &mut String, work: impl FnOnce(&mut String) -> T) -> T {
    let outer = path.len();
    node.descend(nth, path);
    let result = work(path);
    path.truncate(outer);
    result
}

fn render_parts(places: &Places, text: &str, node: &Node, path: &mut String) -> Vec<String> {
    let part = |(nth, part)| within(node, nth, path, |path| render(places, text, part, path));
    node.parts.iter().enumerate().map(part).collect()
}

fn render(places: &Places, text: &str, node: &Node, path: &mut String) -> String {
    let haze = places.get(path.as_str()).copied();
    if haze == Some(Haze::Hidden) {
        return "_".to_owned();
    }
    let mut parts = render_parts(places, text, node, path);
    if haze == Some(Haze::Unordered) && node.sort == Sort::Collection {
        parts.sort_unstable();
    }
    let (mut rendered, mut at) = (String::new(), node.span.start);
    for (part, new) in node.parts.iter().zip(&parts) {
        rendered.extend([&text[at..part.span.start], new]);
        at = part.span.end;
    }
    rendered + &text[at..node.span.end]
}

/// Adds the narrowest places that explain why the two differ.
fn reconcile(places: &mut Places, pair: [(&str, &Node); 2], path: &mut String) {
    let [(first_text, first), (second_text, second)] = pair;
    if render(places, first_text, first, path) == render(places, second_text, second, path) {
        return;
    }
    let outline = |node: &Node| (node.sort, node.parts.len());
    if first.sort == Sort::Leaf || first.head != second.head || outline(first) != outline(second) {
        places.insert(path.clone(), Haze::Hidden);
        return;
    }
    let mut items = pair.map(|(text, node)| render_parts(places, text, node, path));
    items.iter_mut().for_each(|items| items.sort_unstable());
    if first.sort == Sort::Collection && items[0] == items[1] {
        places.insert(path.clone(), Haze::Unordered);
        return;
    }
    for (nth, (a, b)) in first.parts.iter().zip(&second.parts).enumerate() {
        within(first, nth, path, |path| {
            reconcile(places, [(first_text, a), (second_text, b)], path)
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn only_what_varied_is_left_out() {
        let mut blur = Blur::default();
        blur.learn("Get", "Some(Job { id: 1, took: 3µs })", "Some(Job { id: 1, took: 4µs })");
        blur.learn("All", r#"({"a": 1, "b": 2}, [1, 2])"#, r#"({"b": 2, "a": 1}, [1, 2])"#);
        assert_eq!(
            blur.apply("Get", "Some(Job { id: 7, took: 1s })"),
            "Some(Job { id: 7, took: _ })"
        );
        assert_eq!(
            blur.apply("All", r#"({"z": 1, "c": 2}, [2, 1])"#),
            r#"({"c": 2, "z": 1}, [2, 1])"#
        );
        assert_eq!(blur.apply("Len", "3µs"), "3µs");
        assert!(blur.describe().unwrap().ends_with("the order in `All.0`, `Get.Some.took`"));
    }

    #[test]
    fn any_two_texts_can_be_taken_for_one_and_an_idle_blur_changes_none() {
        let pieces = [
            "(", ")", "[", "]", "{", "}", " {", ",", ": ", ":", " ", "\"", "\\", "'", "é", "A", "1",
        ];
        let mut random = Random::new(0);
        for _ in 0..3_000 {
            let [first, second]: [String; 2] = std::array::from_fn(|_| {
                (0..random.below(12)).map(|_| pieces[random.below(pieces.len())]).collect()
            });
            let mut blur = Blur::default();
            blur.add("K", ".nowhere", Haze::Hidden);
            assert_eq!(blur.apply("K", &first), first);
            blur.learn("K", &first, &second);
            assert_eq!(blur.apply("K", &first), blur.apply("K", &second));
        }
        let (mut blur, deep) = (Blur::default(), "[".repeat(20_000));
        blur.learn("K", &deep, "[]");
        assert_eq!(blur.apply("K", &deep), "_");
    }
}
