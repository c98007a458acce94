//! The collections of `std` keep every law that suits them, so none of these may find a fault.

use pac_runtime::drive::Counted;
use pac_runtime::{Action, Reply, pac_adequate, reply};
use std::collections::{BTreeMap, BTreeSet, BinaryHeap, HashMap, HashSet, LinkedList, VecDeque};

#[derive(Action, Clone, Debug)]
enum Op {
    Extend(Vec<u8>),
    Remove(u8),
    Find(u8),
    Len,
    Clear,
    Clone,
    Swap,
}

/// A test of a collection and a spare. `$item` makes an item of a number, and `$has` says whether the
/// collection has that.
macro_rules! collection {
    ($name:ident, ($all:ident, $spare:ident): $type:ty, $item:expr, $has:expr, $remove:expr, [$($law:tt)*]) => {
        #[pac_adequate(
            claim = faults,
            learner = active,
            laws = [
                length($all.len(), $all.iter()),
                emptiness($all.is_empty(), $all.len()),
                iterator($all.iter()),
                iterator($all.clone().into_iter()),
                keeps_items($all.iter(), on = Op::Clone),
                changes_nothing(Op::Clone),
                resets(Op::Clear, without = Op::Swap),
                split_input(Op::Extend(_)),
                drops(),
                $($law)*
            ],
        )]
        fn $name(($all, $spare): &mut ($type, $type), op: Op) -> Reply {
            let item = |number: u8| $item(Counted::new(number.into()));
            match op {
                Op::Extend(numbers) => reply!($all.extend(numbers.into_iter().map(item))),
                Op::Remove(number) => reply!($remove($all, Counted::new(number.into()))),
                Op::Find(number) => reply!($has(&*$all, Counted::new(number.into()))),
                Op::Len => reply!($all.len()),
                Op::Clear => reply!($all.clear()),
                Op::Clone => reply!(*$all = $all.clone()),
                Op::Swap => reply!(std::mem::swap($all, $spare)),
            }
        }
    };
}

macro_rules! sequence {
    ($name:ident: $type:ident::$pop:ident) => {
        collection!($name, (all, spare): $type<Counted>, std::convert::identity,
            |all: &$type<Counted>, item| all.contains(&item), |all: &mut $type<Counted>, _| all.$pop(),
            [equality(all, spare), hash(all, spare), order(all, spare), equal_clone(all),
                equal_items(all == spare, all.iter(), spare.iter()), each(all.iter(), |item| all.contains(item))]);
    };
}

macro_rules! keyed {
    ($name:ident, ($all:ident, $spare:ident): $type:ty, $item:expr, [$($law:tt)*]) => {
        collection!($name, ($all, $spare): $type, $item,
            |all: &$type, key: Counted| all.get(&key).is_some(), |all: &mut $type, key: Counted| all.remove(&key),
            [equality($all, $spare), equal_clone($all), equal_items($all == $spare, $all.iter(), $spare.iter()), $($law)*]);
    };
}

fn entry(key: Counted) -> (Counted, Counted) {
    (key.clone(), key)
}

sequence!(vec: Vec::pop);
sequence!(vec_deque: VecDeque::pop_front);
sequence!(linked_list: LinkedList::pop_front);
keyed!(b_tree_map, (all, spare): BTreeMap<Counted, Counted>, entry,
    [hash(all, spare), order(all, spare), agrees(all.first_key_value(), all.iter().next())]);
keyed!(b_tree_set, (all, spare): BTreeSet<Counted>, std::convert::identity,
    [hash(all, spare), order(all, spare), iterator(all.union(spare)), iterator(all.difference(spare))]);
keyed!(hash_map, (all, spare): HashMap<Counted, Counted>, entry, [iterator(all.clone().drain())]);
keyed!(hash_set, (all, spare): HashSet<Counted>, std::convert::identity,
    [iterator(all.union(spare)), iterator(all.symmetric_difference(spare))]);
collection!(binary_heap, (all, spare): BinaryHeap<Counted>, std::convert::identity,
    |all: &BinaryHeap<Counted>, item| all.peek() == Some(&item), |all: &mut BinaryHeap<Counted>, _| all.pop(),
    [agrees(all.peek(), all.iter().max())]);
