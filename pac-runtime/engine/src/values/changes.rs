//! Divides the difference between two replies into distinct changes, so that one can't hide another.

use crate::collections::{CollectVec, Order};
use crate::debug_text::{Node, NodeKind};
use crate::model::{Outcome, Reply};
use crate::text::contrast;
use crate::variants::serde_variants;

/// Stands for the value of a field on the side that lacks it.
pub const NO_SUCH_FIELD: &str = "no such field";
/// These variants are in the results of unrelated methods, so a change between them is told by its place.
const STANDARD_VARIANTS: [&str; 4] = ["Some", "None", "Ok", "Err"];

/// What a change is a change of. Reports list them in this order, which puts the likeliest bugs first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aspect {
    /// Whether the step is ok, refused or skipped, or ends the sequence.
    Outcome,
    Value,
    /// The words of a message.
    Wording,
    /// Which fields a struct has.
    Fields,
}

serde_variants!(Aspect { Outcome = "outcome", Value = "value", Wording = "wording", Fields = "fields" });

/// One way in which a reply differs from the reply that the same step got before.
#[derive(Clone, Debug, PartialEq)]
pub struct Change {
    pub aspect: Aspect,
    /// Changes with equal keys are one change, in whichever sequence they show.
    pub key: String,
    /// The innermost field that holds it, such as `Order.total`.
    pub field: Option<String>,
    /// The value of that field, or else the whole answer.
    pub was: String,
    pub now: String,
}

impl Change {
    /// For a step of this `kind` that went another way. Both ways are given in words. Refusals for two reasons are two changes.
    pub fn of_outcome(kind: &str, ways: [Option<&Reply>; 2], [was, now]: [String; 2]) -> Self {
        let ways = ways.map(|it| it.map(|it| (it.outcome(), it.ends(), reason(it))));
        Self { aspect: Aspect::Outcome, key: format!("{kind} {ways:?}"), field: None, was, now }
    }

    /// All the changes from one reply of a step of this `kind` to another. There is at least one, unless they are equal.
    pub fn between(kind: &str, was: Option<&Reply>, now: Option<&Reply>) -> Vec<Self> {
        let whole = Reply::describe_pair(was, now).into();
        let is_alike =
            |(a, b): &(&Reply, &Reply)| (a.outcome(), a.ends()) == (b.outcome(), b.ends());
        let Some(replies) = was.zip(now).filter(is_alike) else {
            return (was != now).then(|| Self::of_outcome(kind, [was, now], whole)).collect_vec();
        };
        let mut changes = Vec::new();
        for part in [Reply::output, Reply::value] {
            let texts = <[_; 2]>::from(replies).map(|it| part(it).unwrap_or_default());
            let nodes = texts.map(Node::parse);
            let place = Place { path: kind.to_owned(), field: None, shown: whole.clone() };
            Comparer { texts, changes: &mut changes }.compare(nodes.each_ref(), &place);
        }
        changes
    }
}

/// Why a step was refused: the variant of its error, or the first words of its message, which seldom hold data.
pub fn reason(reply: &Reply) -> String {
    const MOST_WORDS: usize = 3;
    let text = reply.value().or(reply.output()).filter(|_| reply.outcome() != Outcome::Ok);
    let whole = Node::parse(text.unwrap_or_default());
    let mut node = &whole;
    while let ([inner], true) = (&node.parts[..], STANDARD_VARIANTS.contains(&node.head)) {
        node = inner;
    }
    let words = node.head.trim_matches('"').split(' ');
    let words = words.take_while(|it| it.chars().all(char::is_alphabetic));
    words.take(MOST_WORDS).collect_vec().join(" ")
}

/// Each field of one struct with the same field of the other. One that only has a new name is known by its place.
fn paired_fields<'n, 't>([was, now]: [&'n Node<'t>; 2]) -> Vec<[Option<&'n Node<'t>>; 2]> {
    let like = |part: &Node, among: &Node| among.parts.iter().position(|it| it.field == part.field);
    let (mut pairs, mut is_paired) = (Vec::new(), vec![false; now.parts.len()]);
    for (nth, old) in was.parts.iter().enumerate() {
        let is_renamed = || now.parts.get(nth).is_some_and(|new| like(new, was).is_none());
        let place = like(old, now).or_else(|| is_renamed().then_some(nth));
        if let Some(place) = place {
            is_paired[place] = true;
        }
        pairs.push([Some(old), place.map(|it| &now.parts[it])]);
    }
    let added = now.parts.iter().zip(is_paired).filter(|it| !it.1 && like(it.0, was).is_none());
    pairs.extend(added.map(|it| [None, Some(it.0)]));
    pairs
}

/// Where two nodes lie in their values.
#[derive(Clone)]
struct Place {
    /// From the innermost field, or else from the kind of action.
    path: String,
    field: Option<String>,
    /// What a change here shows as its old and its new value.
    shown: [String; 2],
}

/// Compares the trees of two texts.
struct Comparer<'c> {
    texts: [&'c str; 2],
    changes: &'c mut Vec<Change>,
}

impl<'c> Comparer<'c> {
    fn text(&self, side: usize, node: &Node) -> &'c str {
        &self.texts[side][node.span.clone()]
    }

    fn add(&mut self, aspect: Aspect, key: String, place: &Place) {
        let [was, now] = place.shown.clone();
        if self.changes.iter().all(|it| it.key != key) {
            self.changes.push(Change { aspect, key, field: place.field.clone(), was, now });
        }
    }

    fn compare(&mut self, [was, now]: [&Node; 2], place: &Place) {
        if self.text(0, was) == self.text(1, now) {
            return;
        }
        let has_fields = |node: &Node| node.parts.first().is_some_and(|it| it.field.is_some());
        let is_variant = |node: &Node| {
            node.head.starts_with(char::is_uppercase) && !STANDARD_VARIANTS.contains(&node.head)
        };
        if was.head != now.head && is_variant(was) && is_variant(now) {
            let key = format!("{} {} {}", place.field.as_deref().unwrap_or(""), was.head, now.head);
            self.add(Aspect::Value, key, place);
            // It may only have been renamed.
            let fields =
                |node: &Node| node.parts.iter().map(|it| it.field.map(str::to_owned)).collect_vec();
            if has_fields(was) && fields(was).iter().any(|it| fields(now).contains(it)) {
                self.compare_fields([was, now], place);
            } else if fields(was) == fields(now) {
                self.compare_parts([was, now], place);
            }
        } else if was.head == now.head && has_fields(was) && has_fields(now) {
            self.compare_fields([was, now], place);
        } else if was.head.starts_with('"') && now.head.starts_with('"') {
            self.compare_strings([was.head, now.head], place);
        } else if self.have_like_parts([was, now]) {
            self.compare_parts([was, now], place);
        } else if was.head == now.head
            && [was.kind, now.kind] == [NodeKind::Record; 2]
            && was.parts.len() != now.parts.len()
        {
            self.add(Aspect::Fields, format!("{} parts", place.path), place);
            self.compare_parts([was, now], place);
        } else {
            self.add(Aspect::Value, place.path.clone(), place);
        }
    }

    fn compare_parts(&mut self, [was, now]: [&Node; 2], place: &Place) {
        for (nth, (old, new)) in was.parts.iter().zip(&now.parts).enumerate() {
            let mut inner = place.clone();
            was.descend(nth, &mut inner.path);
            self.compare([old, new], &inner);
        }
    }

    /// Whether each part of one stands for the same thing as the part of the other in its place.
    fn have_like_parts(&self, [was, now]: [&Node; 2]) -> bool {
        let parts =
            |side, node: &Node| node.parts.iter().map(|it| self.text(side, it)).collect_vec();
        let mut parts = [parts(0, was), parts(1, now)];
        if was.kind != NodeKind::Record {
            parts.iter_mut().for_each(|it| it.order());
        }
        (was.head, was.parts.len()) == (now.head, now.parts.len()) && parts[0] != parts[1]
    }

    fn compare_fields(&mut self, structs: [&Node; 2], outer: &Place) {
        let mut is_told = false;
        for parts in paired_fields(structs) {
            let names = parts.map(|it| it.map(|it| it.field.unwrap_or("..")));
            let path = format!("{}.{}", structs[0].head, names[0].or(names[1]).unwrap_or_default());
            let showing = |shown| Place { field: Some(path.clone()), path: path.clone(), shown };
            if let [Some(was), Some(now)] = names
                && was != now
            {
                let place = showing([was, now].map(|it| format!("called `{it}`")));
                self.add(Aspect::Fields, format!("{path} name"), &place);
                is_told = true;
            }
            let texts =
                [0, 1].map(|side| parts[side].map_or(NO_SUCH_FIELD, |it| self.text(side, it)));
            if texts[0] == texts[1] {
                continue;
            }
            is_told = true;
            let place = showing(contrast(texts.map(str::to_owned)));
            match parts {
                [Some(was), Some(now)] => self.compare([was, now], &place),
                _ => self.add(Aspect::Fields, format!("{path} exists"), &place),
            }
        }
        if !is_told && structs[0].head == structs[1].head {
            self.add(Aspect::Fields, format!("{} order", structs[0].head), outer);
        }
    }

    /// A message that is reworded in the same way is one change, whichever actions give it.
    fn compare_strings(&mut self, strings: [&str; 2], place: &Place) {
        let pieces = |is_part: fn(char) -> bool| {
            strings.map(|it| it.split(|it| !is_part(it)).filter(|it| !it.is_empty()).collect_vec())
        };
        let (words, numbers) = (pieces(char::is_alphabetic), pieces(char::is_numeric));
        let only = |side: usize| {
            words[side].iter().filter(|it| !words[1 - side].contains(it)).collect_vec()
        };
        // Two messages that share no word, or that hold a drawn text, may be any data.
        let is_reworded = words[0] != words[1] && strings.iter().all(|it| it.contains(' '));
        if is_reworded {
            let is_message =
                words.iter().flatten().all(|it| it.is_ascii()) && only(0).len() < words[0].len();
            let key = match is_message {
                true => format!("{:?} {:?}", only(0), only(1)),
                false => format!("{} words", place.path),
            };
            self.add(Aspect::Wording, key, place);
        }
        if !is_reworded || numbers[0] != numbers[1] {
            self.add(Aspect::Value, place.path.clone(), place);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Aspect::{Fields, Value, Wording};
    use super::*;

    fn changes(kind: &str, was: &str, now: &str) -> Vec<Change> {
        let [was, now] = [was, now].map(|it| Reply::new(Outcome::Ok).with_value(Some(it.into())));
        Change::between(kind, Some(&was), Some(&now))
    }

    #[test]
    fn a_new_field_and_a_rewording_hide_no_other_change() {
        let all = changes(
            "Get",
            r#"Some(Order { total: Money(12), why: "card was declined", lines: [Line { n: 1 }] })"#,
            r#"Some(Order { note: None, total: Money(3), why: "card was refused", lines: [Line { n: 2 }] })"#,
        );
        let told = Vec::from_iter(
            all.iter().map(|it| (it.aspect, it.field.as_deref().unwrap(), &*it.was, &*it.now)),
        );
        assert_eq!(
            told,
            [
                (Value, "Order.total", "Money(12)", "Money(3)"),
                (Wording, "Order.why", r#""card was declined""#, r#""card was refused""#),
                (Value, "Line.n", "1", "2"),
                (Fields, "Order.note", NO_SUCH_FIELD, "None"),
            ]
        );
    }

    #[test]
    fn one_change_has_one_key_wherever_it_shows() {
        let key = |kind, was, now| changes(kind, was, now).remove(0).key;
        assert_eq!(
            key("Get", "Some(O { a: 1 })", "Some(O { a: 2 })"),
            key("All", "[O { a: 7 }]", "[O { a: 9 }]")
        );
        assert_eq!(key("Pay", "Err(Gone)", "Err(Lost)"), key("Ship", "Err(Gone)", "Err(Lost)"));
        assert_eq!(
            key("Pay", r#""no order 1""#, r#""no sale 1""#),
            key("Ship", r#""no order 2""#, r#""no sale 2""#)
        );
        assert_ne!(key("Len", "1", "2"), key("Capacity", "1", "2"));
        assert_ne!(key("Pair", "(1, 1)", "(2, 1)"), key("Pair", "(1, 1)", "(1, 2)"));
    }

    #[test]
    fn a_new_name_or_a_longer_tuple_hides_no_value() {
        for (was, renamed, wrong) in [
            ("Bill { total: 1 }", "Invoice { total: 1 }", "Invoice { total: 2 }"),
            ("Err(Short(1))", "Err(Lacking(1))", "Err(Lacking(2))"),
            ("Bill { total: 1 }", "Bill { sum: 1 }", "Bill { sum: 2 }"),
            ("(1, 1)", "(1, 1, true)", "(2, 1, true)"),
        ] {
            assert_eq!([renamed, wrong].map(|now| changes("Get", was, now).len()), [1, 2], "{was}");
        }
    }

    #[test]
    fn refusals_for_two_reasons_are_two_changes() {
        let key = |error: &str| {
            let now = Reply::new(Outcome::Refused).with_value(Some(error.into()));
            Change::between("Put", Some(&Reply::new(Outcome::Ok)), Some(&now)).remove(0).key
        };
        assert_ne!(key("Err(Zero)"), key("Err(Full)"));
        assert_ne!(key(r#"Err("key is zero")"#), key(r#"Err("no room")"#));
        assert_eq!(key("Err(Full { at: 1 })"), key("Err(Full { at: 2 })"));
        assert_eq!(key(r#"Err("no room for 1 item")"#), key(r#"Err("no room for 2 items")"#));
    }

    #[test]
    fn a_number_that_changes_in_a_reworded_message_counts_too() {
        let all = changes("Pay", r#""over the limit of 3""#, r#""past the limit of 4""#);
        assert_eq!(Vec::from_iter(all.iter().map(|it| it.aspect)), [Wording, Value]);
    }

    #[test]
    fn any_two_replies_that_differ_have_a_change() {
        let texts = [
            "",
            "1",
            "[1, 2]",
            "[2, 1]",
            "[1,2]",
            "A { a: 1, b: 2 }",
            "A { b: 2, a: 1 }",
            "A { a: 1, a: 2 }",
            "A { a: 1, a: 3 }",
            "A {a: 1, b: 2}",
            "A(1)",
            "A[1]",
            "A",
            r#""a b""#,
            r#""a, b""#,
            "A { a: 1, b",
        ];
        for (was, now) in texts.iter().flat_map(|was| texts.iter().map(move |now| (was, now))) {
            assert_eq!(changes("Get", was, now).is_empty(), was == now, "{was} and {now}");
        }
        let [ok, refused] = [Outcome::Ok, Outcome::Refused].map(Reply::new);
        assert_eq!(Change::between("Get", Some(&ok), Some(&refused))[0].aspect, Aspect::Outcome);
        assert_eq!(Change::between("Get", Some(&ok), None)[0].now, "nothing");
    }
}
