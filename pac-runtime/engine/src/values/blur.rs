//! The parts of values that differ between two runs of one sequence, and so are not compared.
//!
//! A snapshot stores a blur, and digests of the text that it gives. So the paths and that text are
//! part of the file format.

use super::node::{Node, Sort};
use crate::order::Order;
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
        // What was seen to vary inside it is a matter of chance, and would make files differ.
        let is_inside =
            |other: &str| other.strip_prefix(path).is_some_and(|rest| rest.starts_with(['.', '[']));
        places.retain(|other, _| haze != Haze::Hidden || !is_inside(other));
    }

    /// `value` with `_` for what is hidden, and with sets, maps and what is unordered sorted.
    pub fn apply<'v>(&self, kind: &str, value: &'v str) -> Cow<'v, str> {
        match self.0.get(kind) {
            None if !value.contains('{') => value.into(),
            places => {
                let (none, node) = (Places::new(), Node::parse(value));
                rendered(places.unwrap_or(&none), value, &node, &mut String::new()).into()
            }
        }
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
                "left out of the values, since it differs from run to run or looks as if it will: {}",
                names.join(", ")
            )
        })
    }
}

fn rendered(places: &Places, text: &str, node: &Node, path: &mut String) -> String {
    let mut to = String::with_capacity(node.span.len());
    render(places, text, node, path, &mut to);
    to
}

/// Each part's text and its place, with numbers in their natural order.
fn sorted_parts(
    places: &Places,
    text: &str,
    node: &Node,
    path: &mut String,
) -> Vec<(String, usize)> {
    let part =
        |(nth, part)| (node.within(nth, path, |path| rendered(places, text, part, path)), nth);
    let mut parts: Vec<(String, usize)> = node.parts.iter().enumerate().map(part).collect();
    let digits = |text: &str| text.bytes().take_while(u8::is_ascii_digit).count();
    parts.order_by(|(a, _), (b, _)| (digits(a), a).cmp(&(digits(b), b)));
    parts
}

fn render(places: &Places, text: &str, node: &Node, path: &mut String, to: &mut String) {
    let haze = places.get(path.as_str()).copied();
    if haze == Some(Haze::Hidden) {
        return to.push('_');
    }
    let is_sorted =
        node.sort == Sort::Set || (node.sort == Sort::List && haze == Some(Haze::Unordered));
    let (sorted, mut at) =
        (is_sorted.then(|| sorted_parts(places, text, node, path)), node.span.start);
    for (nth, part) in node.parts.iter().enumerate() {
        to.push_str(&text[at..part.span.start]);
        match &sorted {
            Some(sorted) => to.push_str(&sorted[nth].0),
            None => node.within(nth, path, |path| render(places, text, part, path, to)),
        }
        at = part.span.end;
    }
    to.push_str(&text[at..node.span.end]);
}

/// Adds the narrowest places that explain why the two differ.
fn reconcile(places: &mut Places, pair: [(&str, &Node); 2], path: &mut String) {
    let [(first_text, first), (second_text, second)] = pair;
    if rendered(places, first_text, first, path) == rendered(places, second_text, second, path) {
        return;
    }
    let outline = |node: &Node| (node.sort, node.parts.len());
    if first.sort == Sort::Leaf || first.head != second.head || outline(first) != outline(second) {
        places.insert(path.clone(), Haze::Hidden);
        return;
    }
    let mut items = pair.map(|(text, node)| sorted_parts(places, text, node, path));
    let likeness = |[ours, theirs]: &[Vec<(String, usize)>; 2]| -> usize {
        let shared = |(a, b): (&(String, _), &(String, _))| {
            a.0.bytes().zip(b.0.bytes()).take_while(|(a, b)| a == b).count()
        };
        ours.iter().zip(theirs).map(shared).sum()
    };
    let mut in_place = items.clone();
    in_place.iter_mut().for_each(|items| items.order_by_key(|&(_, nth)| nth));
    // Items that differ inside as well as in their order still start alike, as with their keys.
    match first.sort {
        Sort::Set => {}
        Sort::List
            if places.contains_key(path.as_str()) || likeness(&items) > likeness(&in_place) =>
        {
            places.insert(path.clone(), Haze::Unordered);
        }
        _ => items = in_place,
    }
    for (&(_, a), &(_, b)) in items[0].iter().zip(&items[1]) {
        let pair = [(first_text, &first.parts[a]), (second_text, &second.parts[b])];
        first.within(a, path, |path| reconcile(places, pair, path));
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
        blur.learn(
            "All",
            "([(1, 5s, [3, 4]), (2, 6s, [])], [1, 2])",
            "([(2, 7s, []), (1, 4s, [4, 3])], [1, 2])",
        );
        assert_eq!(
            blur.apply("Get", "Some(Job { id: 7, took: 1s })"),
            "Some(Job { id: 7, took: _ })"
        );
        assert_eq!(
            blur.apply("All", "([(9, 1s, [8, 7]), (3, 1s, [])], [2, 1])"),
            "([(3, _, []), (9, _, [7, 8])], [2, 1])"
        );
        assert_eq!(blur.apply("Any", "{10: {2, 1}, 9: {}}"), "{9: {}, 10: {1, 2}}");
        assert_eq!(blur.apply("Len", "3µs"), "3µs");
        assert!(
            blur.describe()
                .unwrap()
                .ends_with("`All.0[].1`, the order in `All.0[].2`, `Get.Some.took`")
        );
    }

    #[test]
    fn any_two_texts_can_be_taken_for_one_and_an_idle_blur_only_sorts_sets() {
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
            assert!(blur.apply("K", &first) == first || first.contains('{'));
            blur.learn("K", &first, &second);
            assert_eq!(blur.apply("K", &first), blur.apply("K", &second));
        }
        let (mut blur, deep) = (Blur::default(), "[".repeat(20_000));
        blur.learn("K", &deep, "[]");
        assert_eq!(blur.apply("K", &deep), "_");
    }
}
