//! jeffparsons/rangemap#24: touching ranges with one value are not always joined.
use pac_runtime::{Action, Reply, pac_adequate, reply};
use std::ops::Range;

#[derive(Action, Clone, Debug)]
pub enum Op {
    Insert(Range<u32>, bool),
    Remove(Range<u32>),
    Get(u32),
    Gaps(Range<u32>),
}

#[pac_adequate]
pub fn driver(map: &mut rangemap::RangeMap<u32, bool>, op: Op) -> Option<Reply> {
    let reply = match op {
        Op::Insert(range, _) | Op::Remove(range) if range.is_empty() => return None,
        Op::Insert(range, value) => reply!(map.insert(range, value)),
        Op::Remove(range) => reply!(map.remove(range)),
        Op::Get(key) => reply!(map.get(&key)),
        Op::Gaps(range) => reply!(Vec::from_iter(map.gaps(&range))),
    };
    assert!(map.iter().all(|(range, value)| map.get(&range.end) != Some(value)));
    Some(reply)
}
