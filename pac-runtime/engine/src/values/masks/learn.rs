//! Finds the narrowest masks that make the reruns of a sequence equal to its first run.

use super::items::Items;
use super::render::{Ids, Renderer};
use super::words::Words;
use super::{Mask, Masks, Places, add};
use crate::model::Reply;
use crate::order::Order;
use crate::text::stable_hash;
use crate::values::{Asked, Node, Sort};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// A string that needs more masks for its words than this gets one for the whole of it.
const MOST_WORD_MASKS: usize = 64;
/// Of the texts that never moved in a masked place, the shortest so many are still compared.
const MOST_STEADY: usize = 32;
const LONGEST_STEADY: usize = 80;
/// Shorter random texts are often equal by chance.
const SHORTEST_SEEDED_ID: usize = 6;
/// Where the cause is not known, a shorter text may be a time or an address. A uuid has 32 digits.
const SHORTEST_OTHER_ID: usize = 32;

/// Another run of a sequence, in which something was varied on purpose.
pub struct Rerun {
    pub replies: Vec<Reply>,
    /// What was varied is the seed of the system's randomness.
    pub is_reseeded: bool,
}

impl Rerun {
    /// How many of its first replies went as those of `first` did. Later values follow from another
    /// history, so they say nothing about masks.
    pub fn alike(&self, first: &[Reply]) -> usize {
        let is_alike =
            |(a, b): &(&Reply, &Reply)| a.outcome() == b.outcome() && a.output() == b.output();
        first.iter().zip(&self.replies).take_while(is_alike).count()
    }

    /// Whether the random numbers decide how a step of this sequence goes.
    pub fn shows_random_outcome(&self, first: &[Reply]) -> bool {
        self.is_reseeded && self.alike(first) < first.len().min(self.replies.len())
    }
}

/// The texts that stood in one masked place.
#[derive(Default)]
struct Texts {
    /// The same in every rerun of their sequence.
    steady: BTreeSet<String>,
    /// By their hashes.
    moved: HashSet<u64>,
}

/// Masks, and what it takes to go on refining them.
#[derive(Default)]
pub struct MaskLearner {
    pub masks: Masks,
    /// By kind and path.
    texts: BTreeMap<(String, String), Texts>,
}

impl MaskLearner {
    /// Hears of some sequences: each one's first replies, and those reruns that differ from them.
    pub fn learn(&mut self, runs: &[(Asked, &[Reply], &[Rerun])]) {
        for is_reseeded in [false, true] {
            for &(asked, first, reruns) in runs {
                for rerun in reruns.iter().filter(|it| it.is_reseeded == is_reseeded) {
                    while self.mask_a_difference(asked, first, rerun) {}
                }
            }
        }
        if !self.masks.kinds.is_empty() {
            runs.iter().for_each(|&(asked, first, reruns)| self.note_texts(asked, first, reruns));
            self.keep_steady_texts();
        }
    }

    /// Masks the first value that differs. False if none does. Each call leaves out more, so a loop ends.
    fn mask_a_difference(&mut self, asked: Asked, first: &[Reply], rerun: &Rerun) -> bool {
        let (mut ids, none) = (<[Ids; 2]>::default(), Places::new());
        for (nth, reply) in first.iter().enumerate().take(rerun.alike(first)) {
            let values =
                [reply, &rerun.replies[nth]].map(|it| it.telling_value().unwrap_or_default());
            let kind = asked.kind(nth);
            let places = self.masks.kinds.get(&*kind).unwrap_or(&none);
            if values[0] == values[1] && places.values().all(|it| it.mask != Mask::Id) {
                continue;
            }
            let known = ids.each_ref().map(|it| it.texts().len());
            let [a, b] =
                [0, 1].map(|side| Renderer::new(places, &mut ids[side]).value(values[side]));
            if a == b {
                continue;
            }
            let ids = [0, 1].map(|side| {
                let mut earlier = Ids::default();
                ids[side].texts()[..known[side]].iter().for_each(|id| _ = earlier.intern(id));
                earlier
            });
            let nodes = values.map(Node::parse);
            let mut search = Search { places, values, ids, is_reseeded: rerun.is_reseeded };
            let found = search.moved([vec![&nodes[0]], vec![&nodes[1]]], "");
            let found = found.or_else(|| search.reordered([vec![&nodes[0]], vec![&nodes[1]]], ""));
            // What is left is that ids within the value are equal in one run and not in the other.
            let id = places.iter().find(|(_, it)| it.mask == Mask::Id).map(|it| it.0.clone());
            let (path, mask) = found.unwrap_or((id.unwrap_or_default(), Mask::Whole));
            let mask = if places.contains_key(&path) { Mask::Whole } else { mask };
            let places = self.masks.kinds.entry(kind.into_owned()).or_default();
            return add(places, &path, mask.into()) || add(places, "", Mask::Whole.into());
        }
        false
    }

    fn note_texts(&mut self, asked: Asked, first: &[Reply], reruns: &[Rerun]) {
        let known = reruns.iter().map(|it| it.alike(first)).min().unwrap_or(first.len());
        for (nth, own) in first.iter().enumerate().take(known) {
            let kind = asked.kind(nth);
            let Some(places) = self.masks.kinds.get(&*kind) else { continue };
            let masked = |reply: &Reply| {
                let mut ids = Ids::default();
                let mut renderer = Renderer::new(places, &mut ids);
                renderer.masked = Some(Vec::new());
                renderer.value(reply.telling_value().unwrap_or_default());
                BTreeSet::from_iter(renderer.masked.unwrap_or_default())
            };
            let replies = reruns.iter().map(|it| &it.replies[nth]).chain([own]);
            let runs: Vec<BTreeSet<(String, String)>> = replies.map(masked).collect();
            for seen @ (path, text) in runs.iter().flatten() {
                let texts = self.texts.entry((kind.to_string(), path.clone())).or_default();
                if runs.iter().any(|run| !run.contains(seen)) {
                    texts.moved.insert(stable_hash(text));
                } else if text.len() <= LONGEST_STEADY {
                    texts.steady.insert(text.clone());
                }
            }
        }
    }

    /// Where one text was seen both to move and to stay, as with the winner of a tie, staying is luck.
    fn keep_steady_texts(&mut self) {
        for ((kind, path), Texts { steady, moved }) in &self.texts {
            let Some(place) = self.masks.kinds.get_mut(kind).and_then(|it| it.get_mut(path)) else {
                continue;
            };
            let is_luck = steady.iter().any(|text| moved.contains(&stable_hash(text)));
            let mut kept = Vec::from_iter(steady.iter().filter(|_| !is_luck));
            kept.order_by_key(|text| text.len());
            place.steady = kept.into_iter().take(MOST_STEADY).cloned().collect();
        }
    }
}

/// All the nodes that one path leads to, in each of two values. Comparing these as multisets needs
/// no guess at which item of one list is which of the other.
type Group<'n> = [Vec<&'n Node<'n>>; 2];

/// Looks for the one place that best explains why two values differ.
struct Search<'s> {
    places: &'s Places,
    values: [&'s str; 2],
    /// Those that each run had shown before this value.
    ids: [Ids; 2],
    is_reseeded: bool,
}

fn differ([mut a, mut b]: [Vec<String>; 2]) -> bool {
    a.order();
    b.order();
    a != b
}

/// By their paths.
fn parts<'n>(group: &Group<'n>, path: &str) -> BTreeMap<String, Group<'n>> {
    let (mut all, mut path) = (BTreeMap::<String, Group>::new(), path.to_owned());
    for (side, nodes) in group.iter().enumerate() {
        for node in nodes {
            for (nth, part) in node.parts.iter().enumerate() {
                node.within(nth, &mut path, |it| {
                    all.entry(it.clone()).or_default()[side].push(part)
                });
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
            group[side].iter().map(|it| renderer.part(value, it, &mut path.to_owned())).collect()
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
            None => format!("{} {} {}", node.sort as u8, node.head, node.parts.len()),
        };
        let is_masked = self.places.get(path).is_some_and(|it| it.mask > Mask::Order);
        if is_masked || differ(group.each_ref().map(|it| it.iter().map(outline).collect())) {
            return Some((path.to_owned(), self.mask_for_group(&group)));
        }
        let mut inner = parts(&group, path).into_iter();
        inner
            .find_map(|(path, group)| self.moved(group, &path))
            .or_else(|| self.moved_word(&group, path))
    }

    fn mask_for_group(&self, group: &Group) -> Mask {
        let texts = |side: usize| {
            group[side].iter().map(|it| &self.values[side][it.span.clone()]).collect()
        };
        // Random bytes are an id too.
        let is_flat = |node: &&Node| node.parts.iter().all(|part| part.sort == Sort::Leaf);
        if group.iter().flatten().all(is_flat) {
            self.mask_for(&[0, 1].map(texts))
        } else {
            Mask::Whole
        }
    }

    fn moved_word(&mut self, group: &Group, path: &str) -> Option<(String, Mask)> {
        let mut words = BTreeMap::<String, [Vec<&str>; 2]>::new();
        let (mut patterns, mut all): ([Vec<String>; 2], [Vec<String>; 2]) = Default::default();
        for (side, value) in self.values.into_iter().enumerate() {
            for string in group[side].iter().filter_map(|node| Words::of(node)) {
                for (word, path) in string.each(value, path) {
                    all[side].push(self.renderer(side).word(word, &path));
                    words.entry(path).or_default()[side].push(word);
                }
                patterns[side].push(string.pattern);
            }
        }
        if !differ(all) {
            return None;
        }
        let start = format!("{path}\"");
        let masked = self.places.keys().filter(|it| it.starts_with(&start)).count();
        let mut moved = words.into_iter().filter(|(path, texts)| {
            let shown = |side: usize| {
                texts[side].iter().map(|it| self.renderer(side).word(it, path)).collect()
            };
            differ([0, 1].map(shown))
        });
        // Uuids first. Until they are masked, there is no telling whether other words have only changed places.
        let (first, uuids) = (moved.next(), moved.find(|(path, _)| path.ends_with('"')));
        let is_by_place = !differ(patterns) && masked < MOST_WORD_MASKS;
        Some(match uuids.or(first).filter(|(path, _)| is_by_place || path.ends_with('"')) {
            Some((path, texts)) => (path, self.mask_for(&texts)),
            None => (path.to_owned(), self.mask_for_group(group)),
        })
    }

    /// The innermost place that differs, where each place holds the same things in both values.
    fn reordered(&mut self, group: Group, path: &str) -> Option<(String, Mask)> {
        if self.is_equal(&group, path) {
            return None;
        }
        let inner =
            parts(&group, path).into_iter().find_map(|(path, it)| self.reordered(it, &path));
        // In a string, the order of its items is tried before that of all its words.
        let is_string = group[0].iter().any(|it| Words::of(it).is_some());
        let mut items = Items::ALL.map(|it| it.path(path)).into_iter();
        let items = items.find(|it| is_string && !self.places.contains_key(it));
        let is_collection = group[0].iter().any(|it| matches!(it.sort, Sort::List | Sort::Set));
        let mask = if is_string || is_collection { Mask::Order } else { Mask::Whole };
        inner.or(Some((items.unwrap_or(path.to_owned()), mask)))
    }
}
