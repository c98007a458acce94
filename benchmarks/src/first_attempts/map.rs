use pac_runtime::{Action, pac_adequate};
use std::collections::BTreeMap;

#[derive(Action, Clone, Copy, Debug)]
pub(super) enum Op {
    Insert(#[action(values = 0..16)] u8),
    Remove(#[action(values = 0..16)] u8),
    Get(#[action(values = 0..16)] u8),
    PopFirst,
    PopLast,
    Clear,
}

pub(super) type System = BTreeMap<u8, ()>;

#[pac_adequate]
#[ignore = "a benchmark"]
pub(super) fn driver(map: &mut System, op: Op) -> bool {
    match op {
        Op::Insert(key) => map.insert(key, ()).is_none(),
        Op::Remove(key) => map.remove(&key).is_some(),
        Op::Get(key) => map.contains_key(&key),
        Op::PopFirst => map.pop_first().is_some(),
        Op::PopLast => map.pop_last().is_some(),
        Op::Clear => {
            map.clear();
            true
        }
    }
}
