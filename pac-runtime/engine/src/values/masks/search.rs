//! Finds the one place that best explains why two values differ.

use super::items::ListSyntax;
use super::middle::Middle;
use super::place::{Mask, Places};
use super::render::{Ids, Renderer, float};
use super::words::Words;
use crate::collections::{CollectVec, Order, SortedMap};
use crate::debug_text::{Node, NodeKind};
use crate::secrets::unquoted;

/// A string that needs more masks for its words than this gets one for all its middle.
const MOST_WORD_MASKS: usize = 64;
/// Shorter random texts are often equal by chance.
const SHORTEST_SEEDED_ID: usize = 6;
/// Where the cause is not known, a shorter text may be a time or an address. A uuid has 32 digits.
const SHORTEST_OTHER_ID: usize = 32;

/// The path and the mask to add to `places`, under which `values` still differ. `ids` are those that
/// each run had shown before.
pub(super) fn narrowest_mask(
    places: &Places,
    values: [&str; 2],
    ids: [Ids; 2],
    is_reseeded: bool,
) -> (String, Mask) {
    let nodes = values.map(Node::parse);
    let mut search = Search { places, values, ids, is_reseeded };
    let found = search.moved([vec![&nodes[0]], vec![&nodes[1]]], "");
    let found = found.or_else(|| search.reordered([vec![&nodes[0]], vec![&nodes[1]]], ""));
    // What is left is that ids within the value are equal in one run and not in the other.
    let id = places.iter().find(|(_, it)| it.mask == Mask::Id).map(|it| it.0.clone());
    let (path, mask) = found.unwrap_or((id.unwrap_or_default(), Mask::Whole));
    let is_raised = places.get(&path).is_some_and(|known| known.mask >= mask);
    (path, if is_raised { Mask::Whole } else { mask })
}

/// All the nodes that one path leads to, in each of two values. Comparing these as multisets needs
/// no guess at which item of one list is which of the other.
type Group<'n> = [Vec<&'n Node<'n>>; 2];

/// A search of two values, from the outside in, for the place where they differ under the masks so
/// far.
struct Search<'s> {
    places: &'s Places,
    values: [&'s str; 2],
    /// Those that each run had shown before this value.
    ids: [Ids; 2],
    is_reseeded: bool,
}

/// Whether the two lists hold other texts, whatever their order.
fn differ([mut a, mut b]: [Vec<String>; 2]) -> bool {
    a.order();
    b.order();
    a != b
}

/// Whether both lists hold the same floats, but for errors of rounding. Two readings of a clock differ by more.
fn are_nearly_equal(texts: &[Vec<&str>; 2]) -> bool {
    const MOST_RELATIVE_ERROR: f64 = 1e-13;
    let [mut a, mut b] =
        texts.each_ref().map(|it| it.iter().filter_map(|it| float(it)).collect_vec());
    a.order_by(f64::total_cmp);
    b.order_by(f64::total_cmp);
    [texts[1].len(), a.len(), b.len()] == [texts[0].len(); 3]
        && a.iter().zip(&b).all(|(a, b)| (a - b).abs() <= MOST_RELATIVE_ERROR * a.abs())
}

/// The parts of the nodes in `group`, grouped by their paths.
fn parts<'n>(group: &Group<'n>, path: &str) -> SortedMap<String, Group<'n>> {
    let (mut all, mut path) = (SortedMap::<String, Group>::new(), path.to_owned());
    for (side, nodes) in group.iter().enumerate() {
        for node in nodes {
            for (nth, part) in node.parts.iter().enumerate() {
                node.within(nth, &mut path, |it| all.get_or_default(it.clone())[side].push(part));
            }
        }
    }
    all
}

impl Search<'_> {
    fn renderer(&mut self, side: usize) -> Renderer<'_> {
        let mut renderer = Renderer::new(self.places, &mut self.ids[side]);
        renderer.numbers_ids = false;
        renderer
    }

    fn is_equal(&mut self, group: &Group, path: &str) -> bool {
        !differ([0, 1].map(|side| {
            let (value, mut renderer) = (self.values[side], self.renderer(side));
            group[side]
                .iter()
                .map(|it| renderer.part(value, it, &mut path.to_owned()))
                .collect_vec()
        }))
    }

    /// The mask for a place where these texts stand.
    fn mask_for(&self, texts: &[Vec<&str>; 2]) -> Mask {
        let is_id = |text: &&str| match self.is_reseeded {
            true => text.len() >= SHORTEST_SEEDED_ID,
            false => {
                text.len() >= SHORTEST_OTHER_ID
                    && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_".contains(&it))
            }
        };
        let has_id =
            |side: usize| texts[side].iter().any(|it| is_id(it) && !texts[1 - side].contains(it));
        if has_id(0) && has_id(1) { Mask::Id } else { Mask::Whole }
    }

    /// The innermost place that holds other things in the two values, in whatever order.
    fn moved(&mut self, group: Group, path: &str) -> Option<(String, Mask)> {
        if self.is_equal(&group, path) {
            return None;
        }
        let outline = |node: &&Node| match Words::of(node) {
            Some(_) => "\"".to_owned(),
            None => format!("{} {} {}", node.kind as u8, node.head, node.parts.len()),
        };
        let is_masked = self.places.get(path).is_some_and(|it| it.mask.hides_text());
        if is_masked || differ(group.each_ref().map(|it| it.iter().map(outline).collect_vec())) {
            return Some((path.to_owned(), self.mask_for_group(&group)));
        }
        let mut inner = parts(&group, path).into_iter();
        inner
            .find_map(|(path, group)| self.moved(group, &path))
            .or_else(|| self.moved_word(&group, path))
    }

    fn mask_for_group(&self, group: &Group) -> Mask {
        let texts = |side: usize| {
            group[side].iter().map(|it| &self.values[side][it.span.clone()]).collect_vec()
        };
        // Random bytes are an id too.
        let is_flat = |node: &&Node| node.parts.iter().all(|part| part.kind == NodeKind::Leaf);
        if are_nearly_equal(&[0, 1].map(texts)) {
            Mask::Rounded
        } else if group.iter().flatten().all(is_flat) {
            self.mask_for(&[0, 1].map(texts))
        } else {
            Mask::Whole
        }
    }

    fn moved_word(&mut self, group: &Group, path: &str) -> Option<(String, Mask)> {
        let mut words = SortedMap::<String, [Vec<&str>; 2]>::new();
        let (mut patterns, mut all): ([Vec<String>; 2], [Vec<String>; 2]) = Default::default();
        for (side, value) in self.values.into_iter().enumerate() {
            for string in group[side].iter().filter_map(|node| Words::of(node)) {
                all[side].extend(self.renderer(side).words(value, &string, path));
                for (word, path) in string.each(value, path) {
                    words.get_or_default(path)[side].push(word);
                }
                patterns[side].push(string.pattern);
            }
        }
        if !differ(all) {
            return None;
        }
        let start = format!("{path}\"");
        let has_middle = Middle::of(self.places, path).is_some_and(|it| it.1.hides_text());
        let masked = self.places.keys().filter(|it| it.starts_with(&start)).count();
        let mut moved = words.into_iter().filter(|(path, texts)| {
            let shown = |side: usize| {
                texts[side].iter().map(|it| self.renderer(side).word(it, path)).collect_vec()
            };
            differ([0, 1].map(shown))
        });
        // Uuids first. Until they are masked, there is no telling whether other words have only changed places.
        let (first, uuids) = (moved.next(), moved.find(|(path, _)| path.ends_with('"')));
        let is_by_place = !differ(patterns) && !has_middle && masked < MOST_WORD_MASKS;
        Some(match uuids.or(first).filter(|(path, _)| is_by_place || path.ends_with('"')) {
            Some((path, texts)) => (path, self.mask_for(&texts)),
            None => self.middle(group, path, Self::mask_for),
        })
    }

    /// A mask for all but the first and last words that the strings of both runs have in common.
    fn middle(
        &mut self,
        group: &Group,
        path: &str,
        mask_for: impl Fn(&Self, &[Vec<&str>; 2]) -> Mask,
    ) -> (String, Mask) {
        let strings =
            group.each_ref().map(|it| it.iter().filter_map(|it| Words::of(it)).collect_vec());
        let words = [0, 1].map(|side| {
            let (value, mut renderer) = (self.values[side], self.renderer(side));
            let each = |string: &Words| {
                string
                    .each(value, path)
                    .iter()
                    .map(|(word, path)| renderer.word(word, path))
                    .collect_vec()
            };
            strings[side].iter().map(each).collect_vec()
        });
        let known = Middle::of(self.places, path);
        let mut middle = Middle::common(&words, known.map(|it| it.0));
        // An experiment's temporary folder lies inside this machine's, which therefore never moves.
        let folder = unquoted(&std::env::temp_dir());
        for string in &strings[0] {
            if let Some(at) = self.values[0][string.inner.clone()].find(&folder) {
                middle = middle.starting_by(string, string.inner.start + at);
            }
        }
        let texts = [0, 1].map(|side| {
            strings[side].iter().map(|it| &self.values[side][middle.span(it)]).collect_vec()
        });
        let mask = mask_for(self, &texts).max(known.map_or(Mask::Order, |it| it.1));
        (middle.path(path), mask)
    }

    /// The innermost place that differs, where each place holds the same things in both values.
    fn reordered(&mut self, group: Group, path: &str) -> Option<(String, Mask)> {
        if self.is_equal(&group, path) {
            return None;
        }
        let inner =
            parts(&group, path).into_iter().find_map(|(path, it)| self.reordered(it, &path));
        if inner.is_some() {
            return inner;
        }
        // In a string, the order of its items is tried before that of all its words.
        let is_string = group[0].iter().any(|it| Words::of(it).is_some());
        let mut items = ListSyntax::ALL.map(|it| it.path(path)).into_iter();
        let items = items.find(|it| is_string && !self.places.contains_key(it));
        let is_collection =
            group[0].iter().any(|it| matches!(it.kind, NodeKind::List | NodeKind::Set));
        Some(match items {
            Some(items) => (items, Mask::Order),
            None if is_string => self.middle(&group, path, |_, _| Mask::Order),
            None => (path.to_owned(), if is_collection { Mask::Order } else { Mask::Whole }),
        })
    }
}
