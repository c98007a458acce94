//! The laws that relate two sequences: how the second is made from the first, and when their answers agree.

use crate::collections::CollectVec;
use crate::data::{Datum, Shape};
use crate::debug_text::{Node, NodeKind};
use crate::model::{Outcome, Reply};

/// The sizes that [`Relation::AnySize`] tries in place of the drawn one.
const SIZES: [i128; 4] = [1, 2, 3, 64];
/// A list of at most this many items is split at each place, and a longer one at three.
const MOST_SPLIT_EVERYWHERE: usize = 9;
/// Two floats agree if they differ by less than this share, since rounding depends on the order of operations.
const ROUNDING: f64 = 1e-12;

/// What may be done to one step of a sequence, with no effect on the answers after it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Relation {
    /// It succeeds, and may be left out.
    ChangesNothing,
    /// It is refused, and may be left out.
    RefusalChangesNothing,
    /// It may be left out, with all that came before it.
    Resets,
    /// Its last list or text may be given in two parts, in two such steps.
    Splits,
    /// Its first number may be any other that is not zero.
    AnySize,
}

/// What stands in the second sequence for one step of the first.
pub struct Twin {
    /// The steps before it stay.
    pub keeps_start: bool,
    pub steps: Vec<Datum>,
}

impl Relation {
    /// How the step must go for the law to apply.
    pub fn outcome(self) -> Outcome {
        if self == Self::RefusalChangesNothing { Outcome::Refused } else { Outcome::Ok }
    }

    /// `drawn` is the step, if the driver's actions are drawn.
    pub fn twins(self, drawn: Option<(&Shape, &Datum)>) -> Vec<Twin> {
        let replaced = match (self, drawn) {
            (Self::Splits, Some((shape, action))) => split(shape, action),
            (Self::AnySize, Some((shape, action))) => resized(shape, action),
            (Self::Splits | Self::AnySize, None) => Vec::new(),
            _ => vec![Vec::new()],
        };
        replaced
            .into_iter()
            .map(|steps| Twin { keeps_start: self != Self::Resets, steps })
            .collect_vec()
    }
}

/// `action` with `field` at the place `at`, if its type allows that.
fn with_field(shape: &Shape, action: &Datum, at: usize, field: Datum) -> Option<Datum> {
    let mut fields = action.parts().to_vec();
    fields[at] = field;
    Some(Datum::Variant(action.index(), fields)).filter(|it| shape.is_safe(it))
}

fn split(shape: &Shape, action: &Datum) -> Vec<Vec<Datum>> {
    let Some(at) = action.parts().iter().rposition(|it| matches!(it, Datum::List(_))) else {
        return Vec::new();
    };
    let items = action.parts()[at].parts();
    let is_tried = |cut: &usize| {
        items.len() <= MOST_SPLIT_EVERYWHERE || [1, items.len() / 2, items.len() - 1].contains(cut)
    };
    let halves = |cut| {
        [&items[..cut], &items[cut..]]
            .into_iter()
            .map(|it| with_field(shape, action, at, Datum::List(it.to_vec())))
            .collect()
    };
    (1..items.len()).filter(is_tried).filter_map(halves).collect_vec()
}

fn resized(shape: &Shape, action: &Datum) -> Vec<Vec<Datum>> {
    let at = action.parts().iter().position(|it| matches!(it, Datum::Number(_)));
    let Some((at, size @ 1..)) = at.map(|at| (at, action.parts()[at].as_number())) else {
        return Vec::new();
    };
    let others = SIZES.into_iter().filter(|&it| it != size);
    others
        .filter_map(|it| Some(vec![with_field(shape, action, at, Datum::Number(it))?]))
        .collect_vec()
}

/// The items of the last list in the value of each of `replies`, as one list. That is the buffer which a call
/// filled, or the calls that its stubs got.
pub fn joined_lists(replies: &[Reply]) -> String {
    fn last_list<'n, 't>(node: &'n Node<'t>) -> Option<&'n Node<'t>> {
        if node.kind == NodeKind::List {
            Some(node)
        } else {
            node.parts.iter().rev().find_map(last_list)
        }
    }
    let mut items = Vec::new();
    for value in replies.iter().filter_map(Reply::value) {
        let tree = Node::parse(value);
        items.extend(
            last_list(&tree).into_iter().flat_map(|it| &it.parts).map(|it| &value[it.span.clone()]),
        );
    }
    format!("[{}]", items.join(", "))
}

/// Whether two replies are the same, but for the rounding of floats.
pub fn are_alike(first: &Reply, second: &Reply) -> bool {
    // The text with its floats cut out, and those floats.
    let apart = |reply: &Reply| {
        let (text, mut rest, mut floats, mut end) =
            (reply.telling_value().unwrap_or_default(), String::new(), Vec::new(), 0);
        Node::parse(text).visit_leaves(&mut |leaf| {
            if let Some(float) =
                leaf.head.parse::<f64>().ok().filter(|_| leaf.head.contains(['.', 'e']))
            {
                rest.extend([&text[end..leaf.span.end - leaf.head.len()], "\0"]);
                floats.push(float);
                end = leaf.span.end;
            }
        });
        (rest + &text[end..], floats)
    };
    let is_near = |(a, b): (&f64, &f64)| (a - b).abs() <= ROUNDING * a.abs().max(1.0);
    first == second
        || (first.outcome(), first.output()) == (second.outcome(), second.output()) && {
            let (first, second) = (apart(first), apart(second));
            first.0 == second.0 && first.1.iter().zip(&second.1).all(is_near)
        }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply(value: &str) -> Reply {
        Reply::new(Outcome::Ok).with_value(Some(value.into()))
    }

    #[test]
    fn floats_may_differ_by_rounding_and_integers_may_not() {
        assert!(are_alike(&reply("Some((0.3, 1))"), &reply("Some((0.30000000000000004, 1))")));
        for [a, b] in [
            ["0.0", "NaN"],
            ["\"1.10\"", "\"1.1\""],
            ["1e-10", "-1e-10"],
            ["1700000000.0", "1700000001.0"],
        ] {
            assert!(!are_alike(&reply(a), &reply(b)), "{a}");
        }
        assert!(!are_alike(&reply("18446744073709551615"), &reply("18446744073709551614")));
    }

    #[test]
    fn the_last_list_of_each_value_is_joined() {
        let parts =
            [reply("([9], [print('a')])"), reply("()"), reply("Ok((1, [print('b'), bell()]))")];
        assert_eq!(joined_lists(&parts), "[print('a'), print('b'), bell()]");
    }
}
