//! Counts the signs in many values, and leaves out the places where they are the rule.

use super::node::{Node, Sort};
use super::signs::{Sign, Signs};
use super::{Asked, Blur, Haze};
use crate::model::Reply;
use std::collections::BTreeMap;

/// A place is left out if it has a likely sign, for every so many long values with none.
const MOST_MISSES: usize = 3;
/// Of one kind's values that may show a sign, the first so many are searched.
const MOST_SEARCHED: usize = 512;

#[derive(Default)]
struct Count {
    hits: usize,
    misses: usize,
    is_sure: bool,
}

pub struct Suspicion {
    signs: Signs,
    /// By kind: how many values were searched, and the count of each path.
    kinds: BTreeMap<String, (usize, BTreeMap<String, Count>)>,
}

impl Default for Suspicion {
    fn default() -> Self {
        Self { signs: Signs::now(), kinds: BTreeMap::new() }
    }
}

impl Suspicion {
    pub fn hear(&mut self, asked: Asked, replies: &[Reply]) {
        let values = replies.iter().enumerate().filter_map(|(nth, it)| Some((nth, it.value()?)));
        for (nth, value) in values.filter(|(_, value)| Signs::may_show_in(value)) {
            let (searched, counts) = self.kinds.entry(asked.kind(nth).into_owned()).or_default();
            *searched += 1;
            if *searched <= MOST_SEARCHED {
                search(&self.signs, &Node::parse(value), &mut String::new(), counts);
            }
        }
    }

    /// One sequence is too few to go by what is only likely.
    pub fn add_sure(&self, blur: &mut Blur) {
        self.add(blur, |count| count.is_sure);
    }

    pub fn add_all(&self, blur: &mut Blur) {
        self.add(blur, |count| {
            count.is_sure || (count.hits > 0 && MOST_MISSES * count.hits >= count.misses)
        });
    }

    fn add(&self, blur: &mut Blur, is_suspect: fn(&Count) -> bool) {
        for (kind, (_, counts)) in &self.kinds {
            for (path, _) in counts.iter().filter(|(_, count)| is_suspect(count)) {
                blur.add(kind, path, Haze::Hidden);
            }
        }
    }
}

fn search(signs: &Signs, node: &Node, path: &mut String, counts: &mut BTreeMap<String, Count>) {
    let sign = signs.of(node);
    if sign.is_some() || (node.sort == Sort::Leaf && Signs::may_show_in(node.head)) {
        let count = counts.entry(path.clone()).or_default();
        *if sign.is_some() { &mut count.hits } else { &mut count.misses } += 1;
        count.is_sure |= sign == Some(Sign::Sure);
        return;
    }
    for (nth, part) in node.parts.iter().enumerate() {
        node.within(nth, path, |path| search(signs, part, path, counts));
    }
}
