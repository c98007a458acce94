use pac_runtime::{Action, pac_adequate};
use slotmap::{DefaultKey, SlotMap};

/// A number is the place of a key among all that were ever returned.
#[derive(Action, Clone, Copy, Debug)]
pub(super) enum Op {
    Insert,
    Remove(#[action(values = 0..8)] usize),
    Get(#[action(values = 0..8)] usize),
    IsEmpty,
    Clear,
}

pub(super) type System = (SlotMap<DefaultKey, ()>, Vec<DefaultKey>);

#[pac_adequate]
#[ignore = "a benchmark"]
pub(super) fn driver((map, keys): &mut System, op: Op) -> bool {
    match op {
        Op::Insert => keys.push(map.insert(())),
        Op::Remove(at) => return keys.get(at).and_then(|key| map.remove(*key)).is_some(),
        Op::Get(at) => return keys.get(at).and_then(|key| map.get(*key)).is_some(),
        Op::IsEmpty => return map.is_empty(),
        Op::Clear => map.clear(),
    }
    true
}
