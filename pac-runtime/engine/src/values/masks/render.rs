//! Writes a value with its masks applied.

use super::items::{ListSyntax, sort};
use super::middle::Middle;
use super::place::{Mask, Places};
use super::words::{Words, opening};
use crate::collections::CollectVec;
use crate::debug_text::{Node, NodeKind};
use crate::model::Interner;
use std::fmt::Write;

/// The ids that one sequence has shown so far.
pub(super) type Ids = Interner;

/// A part of a value that is left out.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct MaskedPart {
    pub path: String,
    pub text: String,
    /// Of the string that it is a part of.
    pub opening: Option<String>,
}

/// The value of a float's `Debug` text. `None` for any other text, such as an integer's.
pub(super) fn float(text: &str) -> Option<f64> {
    text.parse().ok().filter(|_| text.contains(['.', 'e']))
}

fn rounded(text: &str) -> Option<String> {
    /// Without it, a short decimal that ends in 5 would be rounded up on some runs and down on others.
    const NUDGE: f64 = 1.0 + 3e-12;
    Some(format!("{:?}", format!("{:.8e}", float(text)? * NUDGE).parse::<f64>().ok()?))
}

/// Writes a value's text with the masks of one kind of action applied.
pub(super) struct Renderer<'r> {
    places: &'r Places,
    ids: &'r mut Ids,
    pub sorts_braces: bool,
    /// A steady text is written as it is, though its place is masked.
    pub keeps_steady: bool,
    /// An id that is new gets a number. Where the order is left out, it is written `#` alone.
    pub numbers_ids: bool,
    /// If this is `Some`, it gets each part that is left out.
    pub masked: Option<Vec<MaskedPart>>,
    /// Of the string that is being written.
    opening: Option<String>,
}

impl<'r> Renderer<'r> {
    pub fn new(places: &'r Places, ids: &'r mut Ids) -> Self {
        Self {
            places,
            ids,
            sorts_braces: false,
            keeps_steady: false,
            numbers_ids: true,
            masked: None,
            opening: None,
        }
    }

    pub fn value(&mut self, value: &str) -> String {
        self.part(value, &Node::parse(value), &mut String::new())
    }

    /// The `node` of `value` that is at `path`.
    pub fn part(&mut self, value: &str, node: &Node, path: &mut String) -> String {
        let mut to = String::with_capacity(node.span.len());
        self.write(value, node, path, &mut to);
        to
    }

    /// A word of a string, whose own path is `path`.
    pub fn word(&mut self, word: &str, path: &str) -> String {
        let mut to = String::new();
        if !self.write_masked(word, path, &mut to) {
            to.push_str(word);
        }
        to
    }

    /// False if the text at `path` is not left out.
    fn write_masked(&mut self, text: &str, path: &str, to: &mut String) -> bool {
        let Some(place) = self.places.get(path).filter(|it| it.mask.hides_text()) else {
            return false;
        };
        if place.mask == Mask::Rounded {
            return rounded(text).map(|it| to.push_str(&it)).is_some();
        }
        if let Some(all) = &mut self.masked {
            all.push(MaskedPart {
                path: path.to_owned(),
                text: text.to_owned(),
                opening: self.opening.clone(),
            });
        }
        let is_steady = |it: &str| place.steady.contains(it);
        if self.keeps_steady && (is_steady(text) || self.opening.as_deref().is_some_and(is_steady))
        {
            to.push_str(text);
        } else if place.mask == Mask::Whole {
            to.push('_');
        } else {
            let id = text.trim_matches('"');
            let number =
                if self.numbers_ids { Some(self.ids.intern(id)) } else { self.ids.find(id) };
            to.push('#');
            number.into_iter().for_each(|number| _ = write!(to, "{}", number + 1));
        }
        true
    }

    fn write(&mut self, value: &str, node: &Node, path: &mut String, to: &mut String) {
        self.opening = self.has_masks(path).then(|| opening(node)).flatten();
        if self.write_masked(&value[node.span.clone()], path, to) {
            return;
        }
        let is_unordered = self.places.contains_key(path.as_str());
        if node.kind == NodeKind::Leaf {
            return self.write_leaf(value, node, path, to);
        }
        let is_sorted = (is_unordered && node.kind != NodeKind::Record)
            || (self.sorts_braces && node.kind == NodeKind::Set);
        let sorted = is_sorted.then(|| self.sorted_parts(value, node, path));
        let mut at = node.span.start;
        for (nth, part) in node.parts.iter().enumerate() {
            to.push_str(&value[at..part.span.start]);
            match &sorted {
                Some(sorted) => to.push_str(&sorted[nth]),
                None => node.within(nth, path, |path| self.write(value, part, path, to)),
            }
            at = part.span.end;
        }
        to.push_str(&value[at..node.span.end]);
    }

    fn sorted_parts(&mut self, value: &str, node: &Node, path: &mut String) -> Vec<String> {
        let outer = std::mem::replace(&mut self.numbers_ids, false);
        let part = |(nth, part)| node.within(nth, path, |path| self.part(value, part, path));
        let mut parts: Vec<String> = node.parts.iter().enumerate().map(part).collect_vec();
        self.numbers_ids = outer;
        sort(&mut parts);
        parts
    }

    /// The words of the string at `path`. A middle that is left out counts as one.
    pub fn words(&mut self, value: &str, words: &Words, path: &str) -> Vec<String> {
        let each = words.each(value, path);
        let Some((middle, mask)) = Middle::of(self.places, path) else {
            return each.iter().map(|(word, path)| self.word(word, path)).collect_vec();
        };
        let (range, outer) = (middle.range(each.len()), self.numbers_ids);
        let mut texts = each[..range.start].iter().map(|it| self.word(it.0, &it.1)).collect_vec();
        if mask == Mask::Order {
            self.numbers_ids = false;
            texts.extend(each[range.clone()].iter().map(|it| self.word(it.0, &it.1)));
            sort(&mut texts[range.clone()]);
            self.numbers_ids = outer;
        } else {
            texts.push(self.word(&value[middle.span(words)], &middle.path(path)));
        }
        texts.extend(each[range.end..].iter().map(|it| self.word(it.0, &it.1)));
        texts
    }

    /// Whether the value at `path` has a mask, or a word of the string there does.
    fn has_masks(&self, path: &str) -> bool {
        let later = self.places.starting_at(path);
        let mut rests = later.map_while(|(place, _)| place.strip_prefix(path));
        rests.any(|rest| rest.is_empty() || rest.starts_with('"'))
    }

    fn write_leaf(&mut self, value: &str, node: &Node, path: &str, to: &mut String) {
        let is_split = node.head.starts_with('"') && self.has_masks(path);
        let Some(words) = is_split.then(|| Words::of(node)).flatten() else {
            return to.push_str(node.head);
        };
        let middle = Middle::of(self.places, path);
        let items =
            ListSyntax::ALL.into_iter().rfind(|it| self.places.contains_key(&it.path(path)));
        let items = items.filter(|_| middle.is_none());
        let outer = self.numbers_ids;
        self.numbers_ids &= items.is_none();
        let (mut texts, mut spans) = (self.words(value, &words, path), words.spans.clone());
        self.numbers_ids = outer;
        if let Some((middle, _)) = middle {
            let range = middle.range(spans.len());
            let own = range.start..texts.len() - (spans.len() - range.end);
            let joined = format!(" {} ", texts[own.clone()].join(" ").trim());
            let joined = if range.start == 0 { joined.trim_start() } else { &joined };
            let joined = if range.end == spans.len() { joined.trim_end() } else { joined };
            texts.splice(own, [joined.to_owned()]);
            spans.splice(range, [middle.span(&words)]);
        }
        let (mut string, mut at, mut follows_mask) = (String::new(), node.span.start, false);
        for (span, text) in spans.iter().zip(&texts) {
            // Beside a word that is left out, padding would tell its width.
            let (gap, is_masked) = (&value[at..span.start], *text != value[span.clone()]);
            let is_padding = |pair: &(usize, char)| {
                (is_masked || follows_mask) && pair.1 == ' ' && gap[..pair.0].ends_with(' ')
            };
            string.extend(gap.char_indices().filter(|it| !is_padding(it)).map(|it| it.1));
            string.push_str(text);
            (at, follows_mask) = (span.end, is_masked);
        }
        string.push_str(&value[at..node.span.end]);
        to.push_str(&items.map(|it| it.sorted(&string)).unwrap_or(string));
    }
}
